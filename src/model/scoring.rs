//! The tree of groups by which a problem is scored, and the grades that come of it.

use super::points::Points;
use super::verdict::Verdict;

/// A node of a problem's scoring tree. Its members are in case order.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: String,
    pub members: Vec<Member>,
    pub rule: Rule,
    /// Names of groups that must be fully accepted for this one to score.
    pub requires: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Member {
    /// An index into the problem's cases.
    Case(usize),
    Group(Group),
}

/// How a group's score is computed from its members.
#[derive(Clone, Debug, Default)]
pub enum Rule {
    /// The sum of the members. A case is worth what its validator gives it.
    #[default]
    Sum,
    /// The least of the members. A case is worth what its validator gives it.
    Least,
    /// The points are shared evenly among the cases.
    Each(Points),
    /// Every case is worth all the points, and the worst one counts.
    All(Points),
    /// All the points if every case below is accepted, and otherwise none, whatever a validator scores.
    PassFail(Points),
    Legacy(Box<LegacyRule>),
}

/// The scoring settings of a group in a legacy Kattis package.
#[derive(Clone, Debug, Default)]
pub struct LegacyRule {
    pub stop_on_reject: bool,
    pub accept_score: Points,
    pub reject_score: Points,
    pub best_score: Option<Points>,
    /// Whether the validator scores each case, so that `accept_score` is no bound on it.
    pub validator_scores: bool,
    pub custom_grader: bool,
    pub grader_flags: Vec<String>,
}

impl LegacyRule {
    /// Whether this grader flag is set.
    pub fn has(&self, flag: &str) -> bool {
        self.grader_flags.iter().any(|given| given == flag)
    }

    /// Returns whichever of these conflicting grader flags was given last, or the first of `flags`
    /// if none was.
    pub fn last_of<'a>(&'a self, flags: &[&'a str]) -> &'a str {
        self.grader_flags
            .iter()
            .map(String::as_str)
            .rfind(|given| flags.contains(given))
            .unwrap_or(flags[0])
    }
}

impl Group {
    pub fn of_cases(name: &str, cases: impl IntoIterator<Item = usize>, rule: Rule) -> Self {
        Self {
            name: name.into(),
            members: cases.into_iter().map(Member::Case).collect(),
            rule,
            requires: Vec::new(),
        }
    }

    /// Every case below this group.
    pub fn cases(&self) -> Vec<usize> {
        let below = |member: &Member| match member {
            Member::Case(index) => vec![*index],
            Member::Group(group) => group.cases(),
        };
        self.members.iter().flat_map(below).collect()
    }

    /// This group and every one below it.
    pub fn groups(&self) -> Vec<&Group> {
        let mut all = vec![self];
        for member in &self.members {
            if let Member::Group(group) = member {
                all.extend(group.groups());
            }
        }
        all
    }

    /// The cases of the group with this name and of the groups whose names lie below it.
    pub fn cases_of(&self, name: &str) -> Vec<usize> {
        let named = |group: &&Group| {
            group
                .name
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.groups()
            .into_iter()
            .filter(named)
            .flat_map(Group::cases)
            .collect()
    }
}

/// What a checker gave a case, besides its verdict.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    /// A share of the case's worth, from 0 to 1.
    Share(f64),
    Points(f64),
}

/// The verdict and score of a case or a group.
#[derive(Clone, Debug, PartialEq)]
pub struct Grade {
    pub verdict: Verdict,
    pub score: Points,
}

impl Member {
    pub fn as_group(&self) -> Option<&Group> {
        match self {
            Self::Group(group) => Some(group),
            Self::Case(_) => None,
        }
    }
}
