//! A language as a problem's settings change it, and the compiler flags that follow from that.

use super::language::Language;
use crate::files::write_with_parents;
use crate::model::{Result, Rules};
use std::path::Path;
use std::sync::Arc;

/// Our own files in a build folder. No author's is called this, as names with a dot first are left out.
pub const SUPPORT_FOLDER: &str = ".support";

/// Unoptimised, so that no faulty access or lost block is optimised away.
const SANITIZER_FLAGS: [&str; 7] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-D_GLIBCXX_SANITIZE_VECTOR",
    "-g",
    "-O0",
    "-w",
];
/// An abort is RE whatever exit status a case allows. The rest keeps the report and the memory small.
const SANITIZER_SETTINGS: [&str; 2] = [
    "ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1:detect_stack_use_after_return=0:print_legend=0:quarantine_size_mb=64",
    "UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1",
];

/// `has_own_commands` is false for a program that the problem's `build` and `run` are not meant for.
pub fn for_rules(language: &Arc<Language>, rules: &Rules, has_own_commands: bool) -> Arc<Language> {
    let own_commands = rules.own_commands.clone().filter(|_| has_own_commands);
    if own_commands.is_none() && !rules.ignores_prompts {
        return language.clone();
    }
    let mut adapted = Language::clone(language);
    adapted.own_commands = own_commands;
    adapted.buffers_by_line = rules.ignores_prompts && language.is_c_or_cpp();
    if rules.ignores_prompts && language.name == "python" {
        adapted.environment.push("PYTHONUNBUFFERED=1".into());
    }
    // A header is precompiled for the usual flags, and only counts if nothing comes before it.
    adapted.precompile.clear();
    Arc::new(adapted)
}

impl Language {
    /// The language of a program's second build, if its memory can be checked.
    pub fn with_memory_check(&self) -> Option<Arc<Self>> {
        let mut checked = self.is_c_or_cpp().then(|| self.clone())?;
        checked.checks_memory = true;
        checked.title += " with sanitizers";
        checked
            .environment
            .extend(SANITIZER_SETTINGS.map(String::from));
        checked.precompile.clear();
        Some(Arc::new(checked))
    }

    /// What every compile in this build folder gets after its own flags.
    pub fn added_flags(&self, build: &Path) -> Result<Vec<String>> {
        let mut flags = Vec::new();
        if self.buffers_by_line {
            let header = build.join(SUPPORT_FOLDER).join("terminal.h");
            write_with_parents(&header, include_bytes!("terminal.h"))?;
            flags.extend(["-include".into(), header.to_string_lossy().into()]);
        }
        if self.checks_memory {
            flags.extend(SANITIZER_FLAGS.map(String::from));
        }
        flags.extend_from_slice(&self.last_flags);
        Ok(flags)
    }
}
