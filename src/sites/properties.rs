//! Whatever an author and a file are called, a site's name for them is read back right.

use super::site::Site;
use super::{blackboard, brightspace, canvas, moodle};
use crate::properties::seeded;
use proptest::prelude::*;

const FILE: &str = r"[A-Za-z0-9é][A-Za-z0-9_ é-]{0,12}\.py";
const FULL_NAME: &str = "[A-Za-zé张]{1,8}( [A-Za-z][a-z'-]{0,6}[a-z]){0,2}";

/// The author, id, late mark and file that a name is read as.
fn read(site: &Site, name: String) -> (String, String, bool, String) {
    let any_file = std::env::current_exe().unwrap();
    let file = (site.read)(&[(name, any_file)])
        .unwrap()
        .pop()
        .expect("it is the site's name");
    (file.author, file.id, file.late, file.name)
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn canvas_names(
        author in "[a-zé张]{1,8}(_[a-z]{1,5})?(_?[0-9]{1,2})?",
        id in 1000..9_000_000u32,
        file_id in 1_000_000u32..,
        late: bool,
        file in FILE,
    ) {
        let mark = if late { "_LATE" } else { "" };
        let name = format!("{author}{mark}_{id}_{file_id}_{file}");
        prop_assert_eq!(read(&canvas::SITE, name), (author, id.to_string(), late, file));
    }

    #[test]
    fn canvas_quiz_names(author in "[a-z-]{1,8}_[a-z]{1,8}", id: u32, file_id: u32, file in FILE) {
        let name = format!("{author}{id}_question_555_{file_id}_{file}");
        prop_assert_eq!(read(&canvas::SITE, name), (author, id.to_string(), false, file));
    }

    #[test]
    fn moodle_names(author in FULL_NAME, id: u32, file in FILE) {
        let name = format!("{author}_{id}_assignsubmission_file_{file}");
        prop_assert_eq!(read(&moodle::SITE, name), (author, id.to_string(), false, file));
    }

    #[test]
    fn blackboard_names(assignment in "[A-Za-z0-9 _]{1,10}", user in "[a-z0-9.]{1,8}", file in FILE) {
        let name = format!("{assignment}_{user}_attempt_2026-03-02-14-05-09_{file}");
        prop_assert_eq!(read(&blackboard::SITE, name), (user.clone(), user, false, file));
    }

    #[test]
    fn brightspace_names(author in FULL_NAME, id: u32, number in "([0-9]{7} - )?", file in FILE) {
        let name = format!("{id}-900 - {number}{author} - Mar 2, 2026 205 PM - {file}");
        prop_assert_eq!(read(&brightspace::SITE, name), (author, id.to_string(), false, file));
    }
}
