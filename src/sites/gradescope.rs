//! Gradescope's exports: `submission_5001/` folders, and a file that says whose each one is.

use super::site::{Site, SiteFile};
use crate::files::listing::Listing;
use crate::files::{decoded, first_bytes};
use crate::model::{Blame, MIB, Moment, OrBlame, Receipt, Result, bail};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub const SITE: Site = Site {
    name: "gradescope",
    read,
    ..Site::USUAL
};

const METADATA: &str = "submission_metadata.yml";
const AUTOGRADER_METADATA: &str = "submission_metadata.json";
/// The largest metadata file that is read. It holds the output of every earlier autograder run, so it is far
/// larger than a settings file.
const MAX_METADATA_BYTES: u64 = 512 * MIB;

#[derive(Deserialize)]
struct Submission {
    #[serde(rename = ":submitters", default)]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":created_at", default)]
    created_at: Option<String>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    student_id: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

#[derive(Deserialize)]
struct AutograderMetadata {
    created_at: Option<Moment>,
    #[serde(default)]
    users: Vec<AutograderUser>,
}

#[derive(Deserialize)]
struct AutograderUser {
    /// The user's own deadline, with any extension.
    assignment: Option<OwnDeadline>,
}

#[derive(Deserialize)]
struct OwnDeadline {
    due_date: Option<Moment>,
}

/// Reads whose each folder is from the metadata. Each member of a group gets the group's folder.
fn read(listing: &Listing) -> Result<Vec<SiteFile>> {
    let Some((_, metadata)) = listing.iter().find(|(name, _)| name == METADATA) else {
        return Ok(Vec::new());
    };
    let mut files = vec![SiteFile {
        path: metadata.clone(),
        is_receipt: true,
        ..SiteFile::default()
    }];
    let submissions = read_metadata(metadata)?;
    if submissions.is_empty() {
        bail!(
            Submission,
            "{METADATA} names no submission; export it again"
        );
    }
    for (folder, submission) in submissions {
        if folder.contains('/') || folder.starts_with('.') || folder.is_empty() {
            bail!(
                Submission,
                "{METADATA} names `{folder}`, which is no folder beside it"
            );
        }
        let time = submission
            .created_at
            .and_then(|time| Moment::parse(&time).ok());
        for submitter in submission.submitters.unwrap_or_default() {
            let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
            // Without an id of their own, namesakes are told apart by their folder.
            let id = given(submitter.student_id)
                .or(given(submitter.email))
                .unwrap_or(folder.clone());
            files.push(SiteFile {
                path: metadata.with_file_name(&folder),
                author: given(submitter.name).unwrap_or(id.clone()),
                id,
                // Gradescope numbers submissions in the order in which they come.
                attempt: folder.clone(),
                receipt: Receipt {
                    time,
                    ..Receipt::default()
                },
                ..SiteFile::default()
            });
        }
    }
    Ok(files)
}

fn read_metadata(path: &Path) -> Result<BTreeMap<String, Submission>> {
    let file = File::open(path).reading(Blame::Submission, path)?;
    let bytes =
        first_bytes(decoded(file), MAX_METADATA_BYTES + 1).reading(Blame::Submission, path)?;
    if bytes.len() as u64 > MAX_METADATA_BYTES {
        bail!(
            Submission,
            "{METADATA} is larger than the limit of {} MiB",
            MAX_METADATA_BYTES / MIB
        );
    }
    // The parser's own limits are off, as a large class exceeds them. The file's size is limited instead.
    let options = serde_saphyr::options! {
        budget: None,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
    };
    let text = String::from_utf8_lossy(&bytes);
    let documents: Vec<BTreeMap<String, Submission>> =
        serde_saphyr::from_multiple_with_options(&text, options)
            .or_blame(Blame::Submission, format_args!("cannot read {METADATA}"))?;
    Ok(documents.into_iter().flatten().collect())
}

/// Reads when the submission came and was due, from the file that lies beside its folder in an autograder.
pub fn receipt_beside(submission: &Path) -> Result<Receipt> {
    let path = submission.with_file_name(AUTOGRADER_METADATA);
    if !submission.ends_with("submission") || !path.is_file() {
        return Ok(Receipt::default());
    }
    let metadata: AutograderMetadata = serde_json::from_reader(BufReader::new(
        File::open(&path).reading(Blame::Machine, &path)?,
    ))
    .reading(Blame::Machine, &path)?;
    let own_deadlines = metadata
        .users
        .into_iter()
        .filter_map(|user| user.assignment?.due_date);
    Ok(Receipt {
        time: metadata.created_at,
        due: own_deadlines.max_by_key(|due| due.clock),
        ..Receipt::default()
    })
}
