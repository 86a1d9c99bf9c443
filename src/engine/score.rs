//! Computes each group's points from the cases' results, in exact fractions.

use crate::model::{
    CaseResult, Credit, Grade, Group, LegacyRule, Member, Points, Result, Rule, Verdict, bail, text,
};
use std::collections::BTreeMap;

/// Runs a package's grader with these arguments on this input, and returns what it prints.
pub type Grader<'a> = &'a dyn Fn(&[String], &[u8]) -> Result<Vec<u8>>;

/// How far a validator's points may exceed a case's worth, as they were rounded for printing.
const ROUNDING_ALLOWANCE: f64 = 1e-6;

/// The order that a legacy package's `worst_error` goes by.
const WORST_FIRST: [Verdict; 5] = [
    Verdict::Re,
    Verdict::Mle,
    Verdict::Tle,
    Verdict::Ole,
    Verdict::Wa,
];

/// The name of each verdict for a package's grader. A name that it prints maps to the first match here.
const GRADER_VERDICTS: [(&str, Verdict); 6] = [
    ("AC", Verdict::Ac),
    ("WA", Verdict::Wa),
    ("TLE", Verdict::Tle),
    ("RTE", Verdict::Re),
    ("RTE", Verdict::Mle),
    ("WA", Verdict::Ole),
];

/// Returns the most that a group can earn, or zero if it is unbounded because a validator decides the score.
pub fn max_score(group: &Group) -> Points {
    bound_of(group).unwrap_or_default()
}

pub fn has_maximum(group: &Group) -> bool {
    bound_of(group).is_some()
}

fn bound_of(group: &Group) -> Option<Points> {
    match &group.rule {
        Rule::Each(points) | Rule::All(points) | Rule::PassFail(points) => Some(points.clone()),
        Rule::Sum => member_bounds(group, None).sum(),
        Rule::Least => member_bounds(group, None).flatten().min(),
        Rule::Legacy(rule) if rule.best_score.is_some() => rule.best_score.clone(),
        Rule::Legacy(rule) => {
            let per_case = (!rule.validator_scores).then_some(&rule.accept_score);
            Some(aggregate(
                rule,
                member_bounds(group, per_case).collect::<Option<_>>()?,
            ))
        }
    }
}

fn member_bounds(group: &Group, per_case: Option<&Points>) -> impl Iterator<Item = Option<Points>> {
    let counted = group
        .members
        .iter()
        .filter(|member| !is_ignored(member, group));
    counted.map(move |member| match member {
        Member::Group(inner) => bound_of(inner),
        Member::Case(_) => per_case.cloned(),
    })
}

fn least(scores: Vec<Points>) -> Points {
    scores.into_iter().min().unwrap_or_default()
}

/// Whether the member is the sample group of a legacy package that leaves its samples out of the grade.
fn is_ignored(member: &Member, parent: &Group) -> bool {
    let (Member::Group(inner), Rule::Legacy(rule)) = (member, &parent.rule) else {
        return false;
    };
    inner.name == "sample" && rule.has("ignore_sample")
}

fn aggregate(rule: &LegacyRule, scores: Vec<Points>) -> Points {
    let count = scores.len();
    match rule.last_of(&["sum", "avg", "min", "max"]) {
        "min" => least(scores),
        "max" => scores.into_iter().max().unwrap_or_default(),
        "avg" => scores.into_iter().sum::<Points>().share(count),
        _ => scores.into_iter().sum(),
    }
}

/// The grade of each group, by name. The whole problem has the empty name.
pub fn grades(
    root: &Group,
    cases: &[CaseResult],
    grader: Grader,
) -> Result<BTreeMap<String, Grade>> {
    let mut scorer = Scorer {
        root,
        cases,
        grader,
        grades: BTreeMap::new(),
    };
    let mut whole = scorer.grade(root)?;
    // Outside legacy packages, a problem is accepted in part as soon as it scores.
    let is_legacy = matches!(root.rule, Rule::Legacy(_));
    if !is_legacy && !whole.score.is_zero() && whole.score < max_score(root) {
        whole.verdict = Verdict::Ac;
    }
    scorer.grades.insert(String::new(), whole);
    Ok(scorer.grades)
}

/// One case's share of its group's points.
#[derive(Clone)]
pub struct CaseShare {
    pub worth: Points,
    pub lost: Points,
}

/// The share of each of `count` cases. A case has none where its group's score is not simply added to
/// the others. Without `results`, nothing has run and everything is lost.
pub fn case_shares(
    root: &Group,
    count: usize,
    results: &[CaseResult],
    grades: &BTreeMap<String, Grade>,
) -> Result<Vec<Option<CaseShare>>> {
    let mut shares = vec![None; count];
    let mut pending = vec![root];
    while let Some(group) = pending.pop() {
        let points = match &group.rule {
            Rule::Each(points) | Rule::All(points) | Rule::PassFail(points) => points,
            Rule::Sum => {
                pending.extend(group.members.iter().filter_map(Member::as_group));
                continue;
            }
            Rule::Least | Rule::Legacy(_) => continue,
        };
        let cases = group.cases();
        let worth = points.share(cases.len());
        let earned = grades
            .get(&group.name)
            .map(|grade| grade.score.clone())
            .unwrap_or_default();
        // Where a group is not scored case by case, those that fall short share its loss evenly.
        let falls_short = |index: usize| {
            results
                .get(index)
                .is_none_or(|result| result.verdict != Verdict::Ac || result.credit.is_some())
        };
        let short = cases.iter().filter(|&&index| falls_short(index)).count();
        let even_loss = (points - &earned).share(if short == 0 { cases.len() } else { short });
        let is_scored_by_case = matches!(group.rule, Rule::Each(_)) && !earned.is_zero();
        for index in cases {
            let lost = match results.get(index) {
                _ if short > 0 && !falls_short(index) => Points::default(),
                Some(result) if is_scored_by_case => &worth - &case_score(result, Some(&worth))?,
                _ => even_loss.clone(),
            };
            shares[index] = Some(CaseShare {
                worth: worth.clone(),
                lost,
            });
        }
    }
    Ok(shares)
}

struct Scorer<'a> {
    root: &'a Group,
    cases: &'a [CaseResult],
    grader: Grader<'a>,
    grades: BTreeMap<String, Grade>,
}

impl Scorer<'_> {
    /// Grades a group, and records the grade.
    fn grade(&mut self, group: &Group) -> Result<Grade> {
        let grade = self.apply_rule(group)?;
        self.grades.insert(group.name.clone(), grade.clone());
        Ok(grade)
    }

    fn all_pass(&self, cases: &[usize]) -> bool {
        cases
            .iter()
            .all(|&index| self.cases[index].verdict == Verdict::Ac)
    }

    fn apply_rule(&mut self, group: &Group) -> Result<Grade> {
        let meets_requirements = group
            .requires
            .iter()
            .all(|name| self.all_pass(&self.root.cases_of(name)));
        let is_solved = self.all_pass(&group.cases());
        let score = match &group.rule {
            Rule::Legacy(rule) => return self.legacy(group, rule),
            _ if !meets_requirements => Points::default(),
            Rule::PassFail(points) => {
                self.refuse_credit(group)?;
                if is_solved {
                    points.clone()
                } else {
                    Points::default()
                }
            }
            Rule::Each(points) => self.sum_of_cases(group, &points.share(group.members.len()))?,
            Rule::All(points) => least(self.scores(group, Some(points))?),
            Rule::Sum => self.scores(group, None)?.into_iter().sum(),
            Rule::Least => least(self.scores(group, None)?),
        };
        let verdict = if is_solved { Verdict::Ac } else { Verdict::Wa };
        Ok(Grade { verdict, score })
    }

    /// Fails if a validator scored a case of this pass-fail group, unless the group is the whole problem.
    fn refuse_credit(&self, group: &Group) -> Result<()> {
        if group.name.is_empty() {
            return Ok(());
        }
        for index in group.cases() {
            let case = &self.cases[index];
            if case.credit.is_some() {
                bail!(
                    Course,
                    "the validator scored the case {}, but its group is pass-fail",
                    case.name
                );
            }
        }
        Ok(())
    }

    /// The score of a group whose cases are each worth `worth`.
    fn sum_of_cases(&self, group: &Group, worth: &Points) -> Result<Points> {
        let mut scores = Vec::new();
        // Plain passes are counted rather than added, as adding fractions is slow.
        let mut plain_passes = 0;
        for index in group.cases() {
            let case = &self.cases[index];
            if case.credit.is_some() {
                scores.push(case_score(case, Some(worth))?);
            } else if case.verdict == Verdict::Ac {
                plain_passes += 1;
            }
        }
        scores.push(worth * &Points::whole(plain_passes));
        Ok(scores.into_iter().sum())
    }

    fn scores(&mut self, group: &Group, worth: Option<&Points>) -> Result<Vec<Points>> {
        let score = |member: &Member| match member {
            Member::Case(index) => case_score(&self.cases[*index], worth),
            Member::Group(inner) => Ok(self.grade(inner)?.score),
        };
        group.members.iter().map(score).collect()
    }

    fn legacy(&mut self, group: &Group, rule: &LegacyRule) -> Result<Grade> {
        let mut grades = Vec::new();
        for member in &group.members {
            let grade = match member {
                Member::Group(inner) => self.grade(inner)?,
                Member::Case(index) => legacy_case_grade(&self.cases[*index], rule),
            };
            if grade.verdict == Verdict::Skip || is_ignored(member, group) {
                continue;
            }
            let is_rejected = grade.verdict != Verdict::Ac;
            grades.push(grade);
            if is_rejected && rule.stop_on_reject {
                break;
            }
        }
        let mut grade = if grades.is_empty() {
            Grade {
                verdict: Verdict::Skip,
                score: Points::default(),
            }
        } else if rule.custom_grader {
            self.ask_grader(rule, &grades)?
        } else {
            default_grader(rule, grades)
        };
        if grade.verdict.is_failure() {
            grade.score = rule.reject_score.clone();
        }
        Ok(grade)
    }

    fn ask_grader(&self, rule: &LegacyRule, grades: &[Grade]) -> Result<Grade> {
        let input: String = grades.iter().map(line_for_grader).collect();
        let printed = (self.grader)(&rule.grader_flags, input.as_bytes())?;
        match parse_grade(&String::from_utf8_lossy(&printed)) {
            Some(grade) => Ok(grade),
            None => bail!(
                Course,
                "the grader printed `{}`, not a verdict and a score",
                text::head(&printed, 1)
            ),
        }
    }
}

fn line_for_grader(grade: &Grade) -> String {
    let known = GRADER_VERDICTS
        .iter()
        .find(|(_, verdict)| *verdict == grade.verdict);
    let name = known.map_or("JE", |(name, _)| name);
    format!("{name} {}\n", grade.score.to_f64())
}

fn parse_grade(printed: &str) -> Option<Grade> {
    let words: Vec<&str> = printed.split_whitespace().collect();
    let [name, score] = words[..] else {
        return None;
    };
    let &(_, verdict) = GRADER_VERDICTS.iter().find(|(known, _)| *known == name)?;
    let score = Points::parse(score)?;
    Some(Grade { verdict, score })
}

/// Combines the grades of a legacy group's members, where the package has no grader of its own.
fn default_grader(rule: &LegacyRule, grades: Vec<Grade>) -> Grade {
    let mode = rule.last_of(&["worst_error", "first_error", "always_accept"]);
    let any_accepted = grades.iter().any(|grade| grade.verdict == Verdict::Ac);
    let is_forgiven =
        mode == "always_accept" || (rule.has("accept_if_any_accepted") && any_accepted);
    let mut failures = grades
        .iter()
        .map(|grade| grade.verdict)
        .filter(|verdict| *verdict != Verdict::Ac);
    let failure = match mode {
        "worst_error" => {
            failures.min_by_key(|verdict| WORST_FIRST.iter().position(|worse| worse == verdict))
        }
        _ => failures.next(),
    };
    let verdict = failure.filter(|_| !is_forgiven).unwrap_or(Verdict::Ac);
    let scores = grades.into_iter().map(|grade| grade.score).collect();
    Grade {
        verdict,
        score: aggregate(rule, scores),
    }
}

fn legacy_case_grade(case: &CaseResult, rule: &LegacyRule) -> Grade {
    let score = match (case.verdict, case.credit) {
        (Verdict::Ac, Some(Credit::Points(points))) => Points::written_as(points),
        (_, Some(Credit::Share(share))) => &rule.accept_score * &Points::written_as(share),
        (Verdict::Ac, None) => rule.accept_score.clone(),
        _ => rule.reject_score.clone(),
    };
    Grade {
        verdict: case.verdict,
        score,
    }
}

/// Returns a case's score out of `worth`, which is `None` where the score is unbounded.
fn case_score(case: &CaseResult, worth: Option<&Points>) -> Result<Points> {
    let is_too_many =
        |points: f64| worth.is_some_and(|worth| points > worth.to_f64() + ROUNDING_ALLOWANCE);
    Ok(match (case.credit, worth) {
        // A sample is worth nothing, whatever its validator gives.
        (_, Some(worth)) if worth.is_zero() => Points::default(),
        (Some(Credit::Points(points)), _) if points < 0.0 || is_too_many(points) => {
            bail!(
                Course,
                "the validator gave the case {} {points} points, outside what it is worth",
                case.name
            )
        }
        (Some(Credit::Points(points)), Some(worth)) => {
            worth.clone().min(Points::written_as(points))
        }
        (Some(Credit::Points(points)), None) => Points::written_as(points),
        (Some(Credit::Share(share)), Some(worth)) => worth * &Points::written_as(share),
        _ if case.verdict != Verdict::Ac => Points::default(),
        (None, Some(worth)) => worth.clone(),
        (_, None) => {
            bail!(
                Course,
                "the validator wrote no score.txt for the case {}, whose score is unbounded",
                case.name
            )
        }
    })
}
