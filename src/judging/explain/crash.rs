//! Reads a failed run's signal and error output for what went wrong.

use crate::exec::Exit;
use crate::model::{Hint, Place};
use regex_lite::Regex;
use std::sync::LazyLock;

#[derive(Debug, Default, PartialEq)]
pub struct Crash {
    /// The name of an uncaught exception, or `panic`.
    pub exception: Option<String>,
    pub place: Option<Place>,
    pub hint: Option<Hint>,
    pub out_of_memory: bool,
}

/// How each runtime reports an uncaught exception: `name`, perhaps with `text`, `file` and `line`.
/// The paths of the program's own files have been made relative, which tells them from the
/// runtime's. The first pattern that matches is used.
static REPORTS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    [
// Python, with the last frame that is in the program's own files.
        r#"Traceback \(most recent call last\):\n(?s:.*)  File "(?<file>[^/<"][^"]*)", line (?<line>\d+).*\n(?:[ …].*\n)*(?<name>[\w.]+)(?<text>.*)"#,
// Java, with the first frame outside its base library.
        r#"Exception in thread "[^"]*" (?<name>[\w.$]+)(?<text>.*(?:\n[^\t].*)*(?:\n\tat java\.base/.*)*)(?:\n\tat [^(]*\((?<file>[^:)]+):(?<line>\d+))?"#,
// Node, with the first frame that is in the program's own files.
        r"(?m)^(?<name>\w*Error)\b(?<text>.*)\n(?:\s+at .*\n)*?\s+at (?:.* \()?(?:file://)?(?<file>[^/:()\s][^:()]*\.[cm]?js):(?<line>\d+)",
// Node, with no such frame.
        r"(?m)^(?<name>\w*Error)\b(?<text>.*)\n(?s:.*)^Node\.js v",
// Rust.
        r"thread '[^']*'(?: \(\d+\))? (?<name>panic)ked at (?:\./)?(?<file>[^:]+):(?<line>\d+):\d+:\n(?<text>.*)",
// C++.
        r"terminate called after throwing an instance of '(?<name>[^']+)'(?<text>)",
        // Python or Node with no name for the exception, as when a bare string is thrown.
        r"Traceback \(most recent call last\):|(?m)^Node\.js v\d",
    ]
    .iter()
    .map(|pattern| Regex::new(pattern).expect("the patterns are fixed"))
    .collect()
});

/// An uncaught exception or panic. The parts that its report lacks are empty.
struct Exception<'a> {
    name: &'a str,
    text: &'a str,
    file: &'a str,
    line: &'a str,
}

impl<'a> Exception<'a> {
    fn find(stderr: &'a str) -> Option<Self> {
        let report = REPORTS
            .iter()
            .find_map(|pattern| pattern.captures(stderr))?;
        let part = |name: &str| report.name(name).map(|found| found.as_str());
        Some(Self {
            name: part("name").unwrap_or("an exception"),
            text: part("text").unwrap_or_default(),
            file: part("file").unwrap_or_default(),
            line: part("line").unwrap_or_default(),
        })
    }

    /// Whether it has this name, in whatever package or namespace.
    fn is(&self, kind: &str) -> bool {
        self.name.rsplit(['.', ':']).next() == Some(kind)
    }

    fn says(&self, words: &str) -> bool {
        self.text.contains(words)
    }

    fn is_out_of_memory(&self) -> bool {
        // Java also throws OutOfMemoryError when it cannot start a thread.
        (self.name.ends_with("MemoryError") && !self.says("native thread"))
            || self.is("bad_alloc")
            || self.says("Array buffer allocation failed")
    }

    fn hint(&self) -> Hint {
        if self.is("RecursionError")
            || self.is("StackOverflowError")
            || self.says("Maximum call stack size")
        {
            Hint::StackOverflow
        } else if self.is("ZeroDivisionError")
            || self.says("/ by zero")
            || self.says("divide by zero")
            || self.says("divisor of zero")
            || self.says("Division by zero")
        {
            Hint::DivisionByZero
        } else if self.is("EOFError")
            || self.is("EOFException")
            || (self.is("NoSuchElementException") && self.says("java.util.Scanner"))
        {
            Hint::ReadPastEnd
        } else {
            Hint::UncaughtException
        }
    }
}

pub fn exception_hint(name: &str, text: &str) -> Hint {
    Exception {
        name,
        text,
        file: "",
        line: "",
    }
    .hint()
}

pub fn examine_crash(exit: Exit, stderr: &str) -> Crash {
    let fatal = |text: &str| matches!(exit, Exit::Signal(_)) && stderr.contains(text);
    let mut crash = Crash {
        out_of_memory: fatal("JavaScript heap out of memory") || fatal("memory allocation of "),
        ..Crash::default()
    };
    if fatal("has overflowed its stack") {
        crash.hint = Some(Hint::StackOverflow);
    } else if exit == Exit::Signal(libc::SIGFPE) {
        crash.hint = Some(Hint::DivisionByZero);
    }
    if let Some(exception) = Exception::find(stderr) {
        crash.out_of_memory |= exception.is_out_of_memory();
        crash.exception = Some(exception.name.into());
        crash.place = Place::parse(exception.file, exception.line);
        crash.hint = Some(exception.hint());
    }
    crash
}

#[cfg(test)]
mod tests {
    use super::*;

    fn python(last_line: &str) -> Crash {
        let frames = "  File \"a.py\", line 9, in <module>\n    f()\n  File \"a.py\", line 3, in f\n    x\n  File \"/usr/lib/re.py\", line 80, in g\n    y\n";
        examine_crash(
            Exit::Code(1),
            &format!("Traceback (most recent call last):\n{frames}{last_line}\n"),
        )
    }

    #[test]
    fn the_place_is_the_last_one_in_the_programs_own_files() {
        assert_eq!(
            python("IndexError: list index out of range").place,
            Place::parse("a.py", "3")
        );
    }

    #[test]
    fn each_hint_has_a_trigger_and_a_near_miss() {
        for (hint, trigger, near_miss) in [
            (
                Hint::StackOverflow,
                "RecursionError: maximum recursion depth exceeded",
                "ValueError: RecursionError",
            ),
            (
                Hint::DivisionByZero,
                "ZeroDivisionError: division by zero",
                "OverflowError: too large for division",
            ),
            (
                Hint::ReadPastEnd,
                "EOFError: EOF when reading a line",
                "ValueError: invalid literal for int()",
            ),
        ] {
            assert_eq!(python(trigger).hint, Some(hint));
            assert_eq!(python(near_miss).hint, Some(Hint::UncaughtException));
        }
        assert_eq!(
            examine_crash(Exit::Code(1), "IndexError: my own message\n"),
            Crash::default()
        );
        assert_eq!(
            examine_crash(Exit::Signal(libc::SIGSEGV), ""),
            Crash::default()
        );
    }

    #[test]
    fn an_empty_queue_is_not_the_end_of_input() {
        let java = |frame: &str| {
            let trace = format!(
                "Exception in thread \"main\" java.util.NoSuchElementException\n\tat java.base/{frame}(X.java:1)\n\tat Main.main(Main.java:4)\n"
            );
            examine_crash(Exit::Code(1), &trace)
        };
        assert_eq!(java("java.util.Scanner.next").hint, Some(Hint::ReadPastEnd));
        assert_eq!(
            java("java.util.ArrayDeque.pop").hint,
            Some(Hint::UncaughtException)
        );
        assert_eq!(
            java("java.util.ArrayDeque.pop").place,
            Place::parse("Main.java", "4")
        );
    }
}
