//! What a search for copied work has found. None of it is shown to a student or changes a grade.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Similarity {
    /// The pairs of similar programs, the most similar first.
    pub similar: Vec<SimilarPair>,
    pub compared: Vec<Compared>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SimilarPair {
    pub problem: String,
    pub a: String,
    pub b: String,
    /// How similar the two are, from 0 to 1.
    pub score: f64,
    /// The percentage of the problem's pairs that score less.
    pub above: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<[Excerpt; 2]>,
    /// The cases on which both print one wrong output that hardly anyone else prints.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub same_wrong_outputs: Vec<String>,
    /// Whether the two have one name, and so may be one person who has taken the course again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub same_name: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Excerpt {
    pub file: String,
    pub line: usize,
    pub text: String,
    /// The numbers of the lines in it that match nothing on the other side.
    pub unmatched: Vec<usize>,
}

/// A summary of the comparison of one problem's programs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Compared {
    pub problem: String,
    pub programs: usize,
    /// The number of pairs in each twentieth of the range of scores.
    pub distribution: Vec<u64>,
    /// Groups of three or more authors who are linked by high scores.
    pub clusters: Vec<Vec<String>>,
    pub too_short: Vec<String>,
    /// The authors who have nothing that could be read as a program for it.
    pub without_code: Vec<String>,
    pub notes: Vec<String>,
}

impl Similarity {
    /// Puts something else in the place of every author that it names.
    pub fn replace_authors(&mut self, replacement: impl Fn(&str) -> String) {
        let in_pairs = self
            .similar
            .iter_mut()
            .flat_map(|pair| [&mut pair.a, &mut pair.b]);
        let in_lists = self.compared.iter_mut().flat_map(|compared| {
            let clustered = compared.clusters.iter_mut().flatten();
            clustered
                .chain(&mut compared.too_short)
                .chain(&mut compared.without_code)
        });
        for author in in_pairs.chain(in_lists) {
            *author = replacement(author);
        }
    }
}
