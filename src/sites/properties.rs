//! Whatever an author and a file are called, a site's name for them is read back right.

use super::parse_all;
use crate::properties::seeded;
use proptest::prelude::*;

const FILE: &str = r"[A-Za-z0-9é][A-Za-z0-9_ é-]{0,12}\.py";

/// The author, id, late mark and file that a name is read as.
fn read(name: String) -> (String, String, bool, String) {
    let any_file = std::env::current_exe().unwrap();
    let parsed = parse_all(&[(name, any_file)])
        .remove(0)
        .expect("it is a site's name");
    (parsed.author, parsed.id, parsed.late, parsed.file)
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn canvas(author in "[a-zé张]{1,8}(_[a-z]{1,5})?[0-9]?", id: u32, file_id: u32, late: bool, file in FILE) {
        let mark = if late { "_LATE" } else { "" };
        let name = format!("{author}{mark}_{id}_{file_id}_{file}");
        prop_assert_eq!(read(name), (author, id.to_string(), late, file));
    }

    #[test]
    fn moodle(author in "[A-Za-zé张]{1,8}( [A-Za-z'-]{1,8}){0,2}", id: u32, file in FILE) {
        let name = format!("{author}_{id}_assignsubmission_file_{file}");
        prop_assert_eq!(read(name), (author, id.to_string(), false, file));
    }

    #[test]
    fn blackboard(assignment in "[A-Za-z0-9 _]{1,10}", user in "[a-z0-9.]{1,8}", file in FILE) {
        let (author, id, _, inner) = read(format!("{assignment}_{user}_attempt_2026-03-02-14-05-09_{file}"));
        prop_assert_eq!((author, id), (user.clone(), user));
        prop_assert!(inner.ends_with(&file));
    }
}
