//! Compiles a class's Java in one confined process, since most of a compile is javac's own start. It
//! only ever saves time: a program that does not compile here is compiled again by itself.

use super::build::Builder;
use super::compiler::{Compiler, Extras};
use super::linking::own_sources;
use super::recipe::Recipe;
use super::workspace::Workspace;
use crate::exec::{Folder, Runner};
use crate::files::write_with_parents;
use crate::model::{Limits, Result};

const SOURCE: &str = "BatchCompiler.java";
const PLAN: &str = "plan.txt";
/// The time that a batch gets for each program, on top of the limit for one compile.
const SECONDS_FOR_EACH: f64 = 0.5;
const JVM: [&str; 6] = [
    "java",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Xss64m",
    "-Xmx1g",
];

impl Builder<'_> {
    /// Compiles recipes of one language together. Returns a folder with a build folder for each, named by
    /// its index, and the indices of those that compiled.
    pub fn compile_batch(
        &self,
        runner: &mut Runner,
        recipes: &[&Recipe],
    ) -> Result<(Folder, Vec<usize>)> {
        let language = &recipes[0].language;
        let defaults = Limits::default();
        let limits = Limits {
            compile_seconds: defaults.compile_seconds + SECONDS_FOR_EACH * recipes.len() as f64,
            ..defaults
        };
        let bare = Recipe {
            language: language.clone(),
            ..Recipe::default()
        };
        let mut compiler = Compiler::new(self.sandbox, &bare, self.toolchain(language)?, &limits)?;
        let root = compiler.folder.path().to_path_buf();
        let mut plan = String::new();
        for (number, recipe) in recipes.iter().enumerate() {
            let workspace = Workspace::lay_out(recipe, &root.join(number.to_string()))?;
            compiler.workspace.bytes += workspace.bytes;
            compiler.workspace.entries += workspace.entries + recipe.files.len();
            // Each program's class path is its own folder, so none can see another's classes.
            let mut words = vec![
                number.to_string(),
                "-cp".into(),
                number.to_string(),
                "-d".into(),
                format!("{number}/classes"),
            ];
            words.extend_from_slice(&language.flags.0);
            let sources = recipe
                .sources
                .iter()
                .map(String::as_str)
                .chain(own_sources(&workspace.libraries));
            words.extend(sources.map(|name| format!("{number}/{name}")));
            if !words.iter().any(|word| word.contains(char::is_control)) {
                plan += &format!("{}\n", words.join("\t"));
            }
        }
        write_with_parents(&root.join(PLAN), plan.as_bytes())?;
        write_with_parents(&root.join(SOURCE), include_bytes!("BatchCompiler.java"))?;
        let command: Vec<String> = JVM
            .iter()
            .chain(&[SOURCE, PLAN])
            .map(|word| word.to_string())
            .collect();
        compiler.run(runner, &command, &Extras::default())?;
        let compiled = (0..recipes.len())
            .filter(|number| root.join(format!("{number}.done")).exists())
            .collect();
        Ok((compiler.folder, compiled))
    }
}
