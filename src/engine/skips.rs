//! Which cases need not be run, given the verdicts of earlier ones. Only earlier cases count, so the
//! outcome is the same in whichever order the runs finish.

use crate::model::{Group, LegacyRule, Member, Problem, Rule, Verdict};
use std::sync::atomic::{AtomicUsize, Ordering};

/// When cases may be skipped, besides where the problem's own scoring says so.
#[derive(Clone, Copy)]
pub struct SkipPolicy {
    pub after_any_failure: bool,
    /// Whether to skip after a timeout, in a group that scores all or nothing.
    pub after_timeouts: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Timeout,
    Failure,
    /// A failure or a skip, in a group that another requires.
    NoPass,
}

/// A rule that watches some cases and covers others. Once a watched case meets the trigger, the covered cases
/// after it are skipped.
struct SkipRule {
    trigger: Trigger,
    reason: String,
}

/// All the rules for skipping one problem's cases.
pub struct SkipRules {
    rules: Vec<SkipRule>,
    /// For each case, the indices of the rules that watch it.
    watching: Vec<Vec<usize>>,
    /// For each case, the indices of the rules that cover it.
    covering: Vec<Vec<usize>>,
}

impl SkipRules {
    pub fn new(problem: &Problem, policy: SkipPolicy) -> Self {
        let count = problem.cases.len();
        let mut skips = Self {
            rules: Vec::new(),
            watching: vec![Vec::new(); count],
            covering: vec![Vec::new(); count],
        };
        if policy.after_any_failure {
            let all: Vec<usize> = (0..count).collect();
            skips.add(
                Trigger::Failure,
                &all,
                &all,
                "not run after a failure, as --fail-fast asks",
            );
        }
        for group in problem.scoring.groups() {
            let cases = group.cases();
            match &group.rule {
                Rule::All(_) | Rule::PassFail(_) if policy.after_timeouts => {
                    let reason = "not run: a timeout has already cost its group's points";
                    skips.add(Trigger::Timeout, &cases, &cases, reason);
                }
                Rule::Legacy(rule) if rule.stop_on_reject => {
                    let reason = "not run: its group stops at the first failure";
                    skips.add(
                        Trigger::Failure,
                        &decisive_cases(group, rule),
                        &cases,
                        reason,
                    );
                }
                _ => {}
            }
            for required in &group.requires {
                let reason = format!("not run: it requires the group {required}");
                skips.add(
                    Trigger::NoPass,
                    &problem.scoring.cases_of(required),
                    &cases,
                    &reason,
                );
            }
        }
        skips
    }

    fn add(&mut self, trigger: Trigger, watched: &[usize], covered: &[usize], reason: &str) {
        let index = self.rules.len();
        self.rules.push(SkipRule {
            trigger,
            reason: reason.into(),
        });
        for &case in watched {
            self.watching[case].push(index);
        }
        for &case in covered {
            self.covering[case].push(index);
        }
    }

    pub fn track(&self) -> Tracker<'_> {
        let triggered_at = self
            .rules
            .iter()
            .map(|_| AtomicUsize::new(usize::MAX))
            .collect();
        Tracker {
            skips: self,
            triggered_at,
        }
    }
}

/// The cases whose failure is sure to reject one of the group's members.
fn decisive_cases(group: &Group, rule: &LegacyRule) -> Vec<usize> {
    let may_forgive = |rule: &LegacyRule| {
        rule.custom_grader || rule.has("always_accept") || rule.has("accept_if_any_accepted")
    };
    let of_member = |member: &Member| match member {
        Member::Case(index) => vec![*index],
        Member::Group(inner) if inner.name == "sample" && rule.has("ignore_sample") => Vec::new(),
        Member::Group(inner) => match &inner.rule {
            Rule::Legacy(inner_rule) if !may_forgive(inner_rule) => {
                decisive_cases(inner, inner_rule)
            }
            _ => Vec::new(),
        },
    };
    group.members.iter().flat_map(of_member).collect()
}

/// Follows one program's verdicts, from any number of threads.
pub struct Tracker<'a> {
    skips: &'a SkipRules,
    /// For each rule, the earliest case that met its trigger.
    triggered_at: Vec<AtomicUsize>,
}

impl<'a> Tracker<'a> {
    pub fn record(&self, case: usize, verdict: Verdict) {
        for &rule in &self.skips.watching[case] {
            let is_met = match self.skips.rules[rule].trigger {
                Trigger::Timeout => verdict == Verdict::Tle,
                Trigger::Failure => verdict.is_failure(),
                Trigger::NoPass => verdict != Verdict::Ac,
            };
            if is_met {
                self.triggered_at[rule].fetch_min(case, Ordering::Relaxed);
            }
        }
    }

    /// Returns why the case should be skipped, given the verdicts recorded so far, or `None` to run it.
    pub fn reason_to_skip(&self, case: usize) -> Option<&'a str> {
        let was_triggered_earlier =
            |rule: &&usize| self.triggered_at[**rule].load(Ordering::Relaxed) < case;
        let rule = self.skips.covering[case]
            .iter()
            .find(was_triggered_earlier)?;
        Some(&self.skips.rules[*rule].reason)
    }
}
