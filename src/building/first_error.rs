//! Makes a compiler's message start with its first error, as a beginner reads no further.

use regex_lite::Regex;
use std::sync::LazyLock;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:[^\s:][^:\n]*:\d+(?::\d+)?: (?:fatal )?error: |error(?:\[\w+\])?: )")
});
static NOT_LINKED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?:\S*ld: )?(?<file>[^:\n(]*):?\(\.\S+\): (?<what>undefined reference to .*|multiple definition of [^;\n]*)",
    )
});
/// Matches an error inside a library's template, along with the author's line that led to it.
static IN_A_TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?<place>[^/\s:][^:\n]*:\d+:\d+): +required from here\n(?:[/ ].*\n)*?(?<error>/[^:\n]*:\d+:\d+: error: )(?<what>.*)",
    )
});
/// Matches the errors of Python and Node, which give the place first and the message below the quoted line.
static AT_THE_END: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r#"^ *File "(?<file>[^"]+)", line (?<line>\d+)\n(?<quote>(?: .*\n)*)(?<what>\w*Error: .*)"#,
        r"^Sorry: (?<what>\w*Error: .*) \((?<file>[^()]+), line (?<line>\d+)\)(?<quote>)",
        r"^(?<file>[^:\n]+):(?<line>\d+)\n(?<quote>.*\n.*\n)\n?(?<what>SyntaxError: .*)",
    ]
    .map(pattern)
});

/// Returns the compiler's output, trimmed or reworded so that its first line is the first error.
pub fn leading_with_it(output: &str) -> String {
    if let Some(parts) = AT_THE_END.iter().find_map(|form| form.captures(output)) {
        return format!(
            "{}:{}: {}\n{}",
            &parts["file"], &parts["line"], &parts["what"], &parts["quote"]
        );
    }
    let first_error = ERROR.find(output).map(|error| error.start());
    if let Some(parts) = IN_A_TEMPLATE.captures(output)
        && parts.name("error").map(|error| error.start()) == first_error
    {
        return format!(
            "{}: error: the library code that this line uses does not compile with these types\n{}",
            &parts["place"], &parts["what"]
        );
    }
    match NOT_LINKED.captures(output).filter(|parts| {
        first_error.is_none_or(|start| parts.get(0).is_some_and(|all| all.start() < start))
    }) {
        Some(parts) if parts["file"].is_empty() => format!("error: {}", &parts["what"]),
        Some(parts) => format!("{}: error: {}", &parts["file"], &parts["what"]),
        None => output[first_error.unwrap_or(0)..].into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_says_where_and_what() {
        for (output, first_line) in [
            (
                "a.c: In function 'main':\na.c:1:2: warning: odd\n    1 | x error: y\na.c:3:4: error: no\n",
                "a.c:3:4: error: no",
            ),
            (
                "/usr/bin/ld: /tmp/c.o: in function `main':\na.c:(.text+0x5): undefined reference to `f'\ncollect2: error: ld",
                "a.c: error: undefined reference to `f'",
            ),
            (
                "  File \"a.py\", line 2\n    if x\n        ^\nSyntaxError: expected ':'\n",
                "a.py:2: SyntaxError: expected ':'",
            ),
            (
                "Sorry: IndentationError: unexpected indent (a.py, line 3)",
                "a.py:3: IndentationError: unexpected indent",
            ),
            (
                "/usr/x.h: In instantiation of f:\na.cpp:5:9:   required from here\n/usr/x.h:9:1: error: no match\n",
                "a.cpp:5:9: error: the library code that this line uses does not compile with these types",
            ),
            ("make: *** No rule\n", "make: *** No rule"),
        ] {
            assert_eq!(leading_with_it(output).lines().next(), Some(first_line));
        }
    }
}
