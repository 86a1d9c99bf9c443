//! A problem's settings as students get them. Those that name files are rewritten with the files.

use crate::model::Problem;
use toml::{Table, Value};

/// The keys that students get. Any other stays with staff, and so does one that is added later.
const FOR_STUDENTS: [&str; 34] = [
    "time_limit",
    "memory_limit",
    "output_limit",
    "compile_time_limit",
    "checker_time_limit",
    "compare",
    "tolerance",
    "ignore_case",
    "prompts",
    "exit_status",
    "files",
    "memory_check",
    "allowed_languages",
    "forbid",
    "require",
    "build",
    "run",
    "tests",
    "framework",
    "classpath",
    "test_build",
    "test_command",
    "test_one",
    "input_file",
    "output_file",
    "allow_processes",
    "clean_input",
    "points",
    "scoring",
    "checker",
    "interactor",
    "groups",
    "languages",
    "solver",
];

/// The problem's own table with the course's defaults, and without what concerns hidden cases.
pub fn for_students(config: &Table, problem: &Problem) -> Table {
    let mut table = config.clone();
    table.remove("languages");
    let own = config
        .get("problems")
        .and_then(|problems| problems.get(&problem.name))
        .and_then(Value::as_table);
    table.extend(own.cloned().unwrap_or_default());
    let is_builtin = |value: &Value| {
        value
            .as_str()
            .is_some_and(|name| name.starts_with("builtin:"))
    };
    table
        .retain(|key, value| FOR_STUDENTS.contains(&key) && (key != "solver" || is_builtin(value)));
    if problem.cases.iter().any(|case| case.hidden) {
        drop_hidden_groups(&mut table, problem);
    }
    table
}

fn drop_hidden_groups(table: &mut Table, problem: &Problem) {
    let is_left = |name: &str| {
        let visible = |index: usize| !problem.cases[index].hidden;
        let own = problem
            .scoring
            .groups()
            .into_iter()
            .find(|group| group.name == name);
        let by_folder = problem.cases.iter().any(|case| {
            !case.hidden && case.points.is_some() && case.name.starts_with(&format!("{name}/"))
        });
        own.is_some_and(|group| group.cases().into_iter().any(visible)) || by_folder
    };
    let mut states_points = problem.cases.iter().any(|case| case.points.is_some());
    if let Some(groups) = table.get_mut("groups").and_then(Value::as_table_mut) {
        states_points |= groups.values().any(|group| group.get("points").is_some());
        groups.retain(|name, _| is_left(name));
        for requires in groups
            .iter_mut()
            .filter_map(|(_, group)| group.get_mut("requires")?.as_array_mut())
        {
            requires.retain(|name| name.as_str().is_some_and(is_left));
        }
    }
    // The visible parts alone would no longer add up to the problem's points.
    if states_points {
        table.remove("points");
    }
}

/// A line for each language whose settings name a path, which a student's machine may lack.
pub fn paths_in(languages: &Value) -> Vec<String> {
    let names_a_path = |settings: &Value| {
        let starts_with_a_path = |key: &&str| {
            let command = settings
                .get(key)
                .map(|command| command.get(0).unwrap_or(command));
            let tool = command
                .and_then(Value::as_str)
                .and_then(|line| line.split(' ').next());
            tool.is_some_and(|tool| tool.contains('/') && !tool.starts_with('{'))
        };
        settings.get("read").is_some() || ["compile", "run"].iter().any(starts_with_a_path)
    };
    let tables = languages.as_table().into_iter().flatten();
    tables
        .filter(|(_, settings)| names_a_path(settings))
        .map(|(name, _)| {
            format!("[languages.{name}]: the files that it names, which students will need too")
        })
        .collect()
}
