//! JUnit XML: a suite for each result and a test for each case, written as it goes.

use super::details::{Details, headline};
use super::format::Format;
use crate::model::text::visible;
use crate::model::{CaseResult, Outcome, Person, Report, Verdict};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io::{self, Write};

pub const FORMAT: Format = Format {
    flag: "junit",
    help: "JUnit XML, for GitLab and Jenkins",
    is_for_one_student: false,
    write: |report, _, out| write(report, out),
};

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct Test<'a> {
    result: &'a Outcome,
    /// The case; `None` where the whole result is one test.
    case: Option<&'a CaseResult>,
    status: Status,
}

/// The JUnit tests of a result, usually one for each case. A solution with an expected verdict is one test,
/// as its failing cases are meant to fail.
fn tests_of(result: &Outcome) -> Vec<Test<'_>> {
    let status = |verdict: Verdict, fails: bool| match verdict {
        Verdict::Je => Status::Error,
        Verdict::Skip => Status::Skipped,
        _ if fails => Status::Failure,
        _ => Status::Passed,
    };
    if result.expected.is_some()
        || result.cases.is_empty()
        || (result.verdict == Verdict::Je && !result.message.is_empty())
    {
        let verdict = if result.has_judge_error() {
            Verdict::Je
        } else {
            result.verdict
        };
        return vec![Test {
            result,
            case: None,
            status: status(verdict, result.fails()),
        }];
    }
    result
        .cases
        .iter()
        .map(|case| Test {
            result,
            case: Some(case),
            status: status(case.verdict, case.verdict.is_failure()),
        })
        .collect()
}

/// The results that have a verdict to show, which leaves out those with only parts.
fn judged_results(report: &Report) -> impl Iterator<Item = (&Person, &Outcome)> {
    report
        .personal_results()
        .filter(|(_, result)| !result.has_nothing_to_run())
}

type Attribute = (&'static str, String);

/// The attributes of a suite, or of all the suites together.
fn suite_attributes<'a>(
    name: String,
    milliseconds: f64,
    results: impl Iterator<Item = &'a Outcome>,
) -> [Attribute; 6] {
    let tests = results.flat_map(tests_of);
    let statuses: Vec<Status> = tests.map(|test| test.status).collect();
    let count = |status| statuses.iter().filter(|&&other| other == status).count();
    [
        ("name", name),
        ("time", seconds(milliseconds)),
        ("tests", statuses.len().to_string()),
        ("failures", count(Status::Failure).to_string()),
        ("errors", count(Status::Error).to_string()),
        ("skipped", count(Status::Skipped).to_string()),
    ]
}

fn seconds(milliseconds: f64) -> String {
    // The sum of no times is -0.0, which would print with its sign.
    format!("{:.3}", milliseconds.abs() / 1000.0)
}

fn borrowed(attributes: &[Attribute]) -> impl Iterator<Item = (&str, &str)> {
    attributes
        .iter()
        .map(|(name, value)| (*name, value.as_str()))
}

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = Writer::new_with_indent(&mut *out, b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let attributes = suite_attributes(
        "judge".into(),
        report.seconds * 1000.0,
        judged_results(report).map(|(_, result)| result),
    );
    writer
        .create_element("testsuites")
        .with_attributes(borrowed(&attributes))
        .write_inner_content(|writer| {
            for (person, result) in judged_results(report) {
                write_suite(&person.label, result, writer)?;
            }
            Ok(())
        })?;
    writeln!(out)
}

fn write_suite(author: &str, result: &Outcome, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let name = visible(format!("{}/{}", author, result.problem));
    let milliseconds = result.cases.iter().map(|case| case.cpu_ms).sum();
    let attributes = suite_attributes(name, milliseconds, std::iter::once(result));
    writer
        .create_element("testsuite")
        .with_attributes(borrowed(&attributes))
        .write_inner_content(|writer| {
            for test in tests_of(result) {
                write_test(author, test, writer)?;
            }
            Ok(())
        })?;
    Ok(())
}

fn write_test(author: &str, test: Test, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let Test {
        result,
        case,
        status,
    } = test;
    // GitLab drops a test whose name it has seen, so the name says whose it is.
    let mut name = format!("{}/{}", author, result.problem);
    if let Some(case) = case {
        name += &format!("/{}", case.name);
    }
    // Jenkins splits the class at its last dot.
    let class = format!("{}.{}", author, result.problem.replace('.', "_"));
    let attributes = [
        ("classname", visible(class)),
        ("name", visible(name)),
        ("time", seconds(case.map_or(0.0, |case| case.cpu_ms))),
    ];
    let element = writer
        .create_element("testcase")
        .with_attributes(borrowed(&attributes));
    let tag = match status {
        Status::Passed => return element.write_empty().map(drop),
        Status::Failure => "failure",
        Status::Error => "error",
        Status::Skipped => "skipped",
    };
    let (verdict, summary, details) = match case {
        Some(case) => (
            case.verdict,
            case.verdict.meaning().into(),
            Details::of_case(case),
        ),
        None => (
            result.verdict,
            headline(result, result.deciding_case()),
            Details::of_result(result, result.deciding_case()),
        ),
    };
    // GitLab shows only the body.
    let body = format!("{summary}\n{}", details.plain(""));
    let attributes = [("type", verdict.code()), ("message", summary.as_str())];
    element.write_inner_content(|writer| {
        writer
            .create_element(tag)
            .with_attributes(attributes)
            .write_text_content(BytesText::new(&body))?;
        Ok(())
    })?;
    Ok(())
}
