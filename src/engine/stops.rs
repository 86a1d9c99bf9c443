//! Which cases need not be run, given the verdicts of earlier ones. Only earlier cases count, so the
//! outcome is the same in whichever order the runs finish.

use crate::model::{Group, LegacyRule, Member, Problem, Rule, Verdict};
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Timeout,
    Failure,
    /// A failure or a skip, in a group that another requires.
    NoPass,
}

/// A case that meets the trigger ends the later cases that the stop covers.
struct Stop {
    trigger: Trigger,
    reason: String,
}

#[derive(Default)]
pub struct Stops {
    stops: Vec<Stop>,
    /// For each case, the stops that it can set off and those that cover it.
    triggers: Vec<Vec<usize>>,
    covers: Vec<Vec<usize>>,
}

impl Stops {
    pub fn new(problem: &Problem, fail_fast: bool, after_timeouts: bool) -> Self {
        let count = problem.cases.len();
        let mut stops = Self { stops: Vec::new(), triggers: vec![Vec::new(); count], covers: vec![Vec::new(); count] };
        if fail_fast {
            let all: Vec<usize> = (0..count).collect();
            stops.add(Trigger::Failure, &all, &all, "not run after a failure, as --fail-fast asks".into());
        }
        for group in problem.scoring.groups() {
            let cases = group.cases();
            match &group.rule {
                Rule::All(_) | Rule::PassFail(_) if after_timeouts => stops.add(
                    Trigger::Timeout,
                    &cases,
                    &cases,
                    "not run: a timeout has already cost its group's points".into(),
                ),
                Rule::Legacy(rule) if rule.stop_on_reject => stops.add(
                    Trigger::Failure,
                    &decisive_cases(group, rule),
                    &cases,
                    "not run: its group stops at the first failure".into(),
                ),
                _ => {}
            }
            for required in &group.requires {
                stops.add(
                    Trigger::NoPass,
                    &problem.scoring.cases_of(required),
                    &cases,
                    format!("not run: it requires the group {required}"),
                );
            }
        }
        stops
    }

    fn add(&mut self, trigger: Trigger, watched: &[usize], covered: &[usize], reason: String) {
        watched.iter().for_each(|&case| self.triggers[case].push(self.stops.len()));
        covered.iter().for_each(|&case| self.covers[case].push(self.stops.len()));
        self.stops.push(Stop { trigger, reason });
    }

    pub fn track(&self) -> Tracker<'_> {
        Tracker { stops: self, set_off_at: self.stops.iter().map(|_| AtomicUsize::new(usize::MAX)).collect() }
    }
}

/// The cases whose failure is sure to reject one of the group's members.
fn decisive_cases(group: &Group, rule: &LegacyRule) -> Vec<usize> {
    let of_member = |member: &Member| match member {
        Member::Case(index) => vec![*index],
        Member::Group(inner) if inner.name == "sample" && rule.has("ignore_sample") => Vec::new(),
        Member::Group(inner @ Group { rule: Rule::Legacy(rule), .. })
            if !(rule.custom_grader || rule.has("always_accept") || rule.has("accept_if_any_accepted")) =>
        {
            decisive_cases(inner, rule)
        }
        Member::Group(_) => Vec::new(),
    };
    group.members.iter().flat_map(of_member).collect()
}

/// The stops as one program sets them off.
pub struct Tracker<'a> {
    stops: &'a Stops,
    set_off_at: Vec<AtomicUsize>,
}

impl<'a> Tracker<'a> {
    pub fn record(&self, case: usize, verdict: Verdict) {
        for &stop in &self.stops.triggers[case] {
            let is_met = match self.stops.stops[stop].trigger {
                Trigger::Timeout => verdict == Verdict::Tle,
                Trigger::Failure => verdict.is_failure(),
                Trigger::NoPass => verdict != Verdict::Ac,
            };
            if is_met {
                self.set_off_at[stop].fetch_min(case, Ordering::Relaxed);
            }
        }
    }

    pub fn reason_to_skip(&self, case: usize) -> Option<&'a str> {
        let stop =
            self.stops.covers[case].iter().find(|&&stop| self.set_off_at[stop].load(Ordering::Relaxed) < case)?;
        Some(&self.stops.stops[*stop].reason)
    }
}
