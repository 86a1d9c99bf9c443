//! Reads the tests of a JUnit XML report. Of one that was cut off, the finished tests count.

use super::records::{CommandReport, Reported};
use crate::model::text;

use quick_xml::events::{BytesStart, Event};

/// How many levels of nested suites go into a test's id.
const DEEPEST_SUITE: usize = 20;
const SUITE_NAME_LENGTH: usize = 200;

fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.try_get_attribute(name).ok().flatten();
    let raw = found.map(|found| String::from_utf8_lossy(&found.value).into_owned());
    unescaped(&raw.unwrap_or_default())
}

fn unescaped(raw: &str) -> String {
    quick_xml::escape::unescape(raw).map_or(raw.into(), Into::into)
}

fn started(element: &BytesStart, suites: &[String]) -> Reported {
    // GoogleTest and CTest mark a test's state by an attribute, and may have no element for it.
    let states = [attribute(element, "status"), attribute(element, "result")];
    let is_one_of = |words: &[&str]| states.iter().any(|state| words.contains(&state.as_str()));
    Reported {
        suite: attribute(element, "classname"),
        groups: suites[..suites.len().min(DEEPEST_SUITE)].join("/"),
        name: attribute(element, "name"),
        seconds: attribute(element, "time").parse().unwrap_or(0.0),
        failure: is_one_of(&["fail", "failed"]).then(String::new),
        is_skipped: is_one_of(&["notrun", "skipped", "suppressed", "disabled"]),
    }
}

pub fn read(text: &str) -> CommandReport {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut report = CommandReport::default();
    let mut suites = Vec::new();
    let mut open: Option<Reported> = None;
    // Some frameworks give the reason as text, in the failure or in the output after it.
    let mut text_after_failure = String::new();
    loop {
        match (reader.read_event(), &mut open) {
            (Ok(Event::Start(element)), open) => match (element.local_name().as_ref(), open) {
                (b"testsuite", _) => {
                    suites.push(text::clip(&attribute(&element, "name"), SUITE_NAME_LENGTH))
                }
                (b"testcase", open) => *open = Some(started(&element, &suites)),
                (b"failure" | b"error", Some(test))
                    if test.failure.as_deref().is_none_or(str::is_empty) =>
                {
                    test.failure = Some(attribute(&element, "message"))
                }
                (b"error", None) => {
                    report.incomplete = Some(format!(
                        "a suite reports an error: {}",
                        attribute(&element, "message")
                    ))
                }
                (b"skipped", Some(test)) => test.is_skipped = true,
                _ => {}
            },
            (Ok(Event::End(element)), open) => {
                let reason = std::mem::take(&mut text_after_failure);
                if let Some(test) = open.as_mut().filter(|_| !reason.trim().is_empty()) {
                    test.failure = Some(reason.trim().into());
                }
                match element.local_name().as_ref() {
                    b"testsuite" => _ = suites.pop(),
                    b"testcase" => report.tests.extend(open.take()),
                    _ => {}
                }
            }
            (Ok(Event::Eof), open) if open.is_none() && suites.is_empty() => return report,
            (Ok(Event::Eof) | Err(_), _) => {
                report.incomplete = Some("the report is cut off, or is not well-formed XML".into());
                return report;
            }
            (Ok(event), Some(test)) if test.failure.as_deref() == Some("") => {
                text_after_failure += &text_of(&event)
            }
            _ => {}
        }
    }
}

fn text_of(event: &Event) -> String {
    match event {
        Event::Text(_) | Event::CData(_) => String::from_utf8_lossy(event).into(),
        Event::GeneralRef(name) => unescaped(&format!("&{};", String::from_utf8_lossy(name))),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_test_with_no_fault_has_passed() {
        let text = r#"<testsuite><testcase name="a"/><testcase name="b"><error message="1 &lt; 2"/></testcase>
            <testcase name="c" status="notrun"/><testcase name="d"><skipped/></testcase>
            <testcase name="f"><failure>a &lt; b</failure></testcase><testcase name="g"><flakyFailure/></testcase><testcase name="e">"#;
        let states: Vec<_> = read(text)
            .tests
            .into_iter()
            .map(|test| (test.failure, test.is_skipped))
            .collect();
        assert!(read(text).incomplete.is_some());
        assert_eq!(
            states,
            [
                (None, false),
                (Some("1 < 2".into()), false),
                (None, true),
                (None, true),
                (Some("a < b".into()), false),
                (None, false)
            ]
        );
    }
}
