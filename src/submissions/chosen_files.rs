//! The adjustments that say which of an author's files to grade.

use crate::course::Course;
use crate::model::{Adjustment, AuthorKey, Error, People, Result, bail, error};
use crate::people::Directory;
use std::collections::HashMap;

/// The rows with a `file`, by the author whose work they choose from. Every row is checked here, so a
/// faulty one stops the run before it starts.
pub fn chosen_files<'r>(
    people: &People,
    adjustments: &'r [Adjustment],
    course: &Course,
) -> Result<HashMap<AuthorKey, Vec<&'r Adjustment>>> {
    let mut chosen: HashMap<AuthorKey, Vec<&Adjustment>> = HashMap::new();
    if adjustments.is_empty() {
        return Ok(chosen);
    }
    let problems: Vec<&str> = course
        .problems
        .iter()
        .map(|problem| problem.name.as_str())
        .collect();
    let given = Directory::new(people).share_out(adjustments, &problems)?;
    for (person, given) in people.all().iter().zip(given) {
        for row in given
            .iter()
            .map(|given| given.row)
            .filter(|row| row.file.is_some())
        {
            let Some(author) = &person.author else {
                return Err(not_in_the_download(
                    row,
                    &format!("{} handed in nothing", person.label),
                ));
            };
            let rows = chosen.entry(author.clone()).or_default();
            if let Some(other) = rows
                .iter()
                .find(|other| other.problem == row.problem && other.file != row.file)
            {
                bail!(
                    CommandLine,
                    "{}: a group is graded on one file, but {} names another",
                    row.place,
                    other.place
                );
            }
            rows.push(row);
        }
    }
    Ok(chosen)
}

/// The error for a row whose `file` is not among the author's. `what_is_there` says what they do have.
pub fn not_in_the_download(row: &Adjustment, what_is_there: &str) -> Error {
    error!(
        CommandLine,
        "{}: `file` must name one file of the author's in the download, which {} does not: {what_is_there}.\n\
         For work that came by email, unpack the download, and put the file beside the author's others, named as \
         those are. If they have none, put it in a new folder named with their id.",
        row.place,
        row.file.as_deref().unwrap_or_default()
    )
}
