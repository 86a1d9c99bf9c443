//! Reads the tests of a JUnit XML report. Of one that was cut off, the finished tests count.

use super::records::Reported;
use quick_xml::events::{BytesStart, Event};

fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.try_get_attribute(name).ok().flatten();
    let raw = found.map(|found| String::from_utf8_lossy(&found.value).into_owned());
    unescaped(&raw.unwrap_or_default())
}

fn unescaped(raw: &str) -> String {
    quick_xml::escape::unescape(raw).map_or(raw.into(), Into::into)
}

fn started(element: &BytesStart) -> Reported {
    // GoogleTest marks a disabled test by an attribute, and has no element for it.
    let states = [attribute(element, "status"), attribute(element, "result")];
    Reported {
        suite: attribute(element, "classname"),
        name: attribute(element, "name"),
        seconds: attribute(element, "time").parse().unwrap_or(0.0),
        failure: None,
        is_skipped: states
            .iter()
            .any(|state| ["notrun", "skipped", "suppressed"].contains(&state.as_str())),
    }
}

pub fn read(text: &str) -> Vec<Reported> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut tests = Vec::new();
    let mut open: Option<Reported> = None;
    loop {
        match (reader.read_event(), &mut open) {
            (Ok(Event::Start(element)), _) if element.name().as_ref() == b"testcase" => {
                open = Some(started(&element))
            }
            (Ok(Event::End(element)), _) if element.name().as_ref() == b"testcase" => {
                tests.extend(open.take())
            }
            (Ok(Event::Start(element)), Some(test)) => match element.name().as_ref() {
                b"failure" | b"error" => {
                    _ = test.failure.get_or_insert(attribute(&element, "message"))
                }
                b"skipped" => test.is_skipped = true,
                _ => {}
            },
            // Some frameworks give the reason as text, in the failure or in the output after it.
            (Ok(Event::Text(text)), Some(test)) if test.failure.as_deref() == Some("") => {
                test.failure = Some(String::from_utf8_lossy(&text).trim().into())
            }
            (Ok(Event::CData(text)), Some(test)) if test.failure.as_deref() == Some("") => {
                test.failure = Some(String::from_utf8_lossy(&text).trim().into())
            }
            (Ok(Event::Eof) | Err(_), _) => return tests,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_test_with_no_fault_has_passed() {
        let text = r#"<testsuite><testcase name="a"/><testcase name="b"><error message="1 &lt; 2"/></testcase>
            <testcase name="c" status="notrun"/><testcase name="d"><skipped/></testcase><testcase name="e">"#;
        let states: Vec<_> = read(text)
            .into_iter()
            .map(|test| (test.failure, test.is_skipped))
            .collect();
        assert_eq!(
            states,
            [
                (None, false),
                (Some("1 < 2".into()), false),
                (None, true),
                (None, true)
            ]
        );
    }
}
