//! Property tests: what must hold for any scoring, and for any division into shards.

use super::insight::conclude;
use super::merge::merge;
use super::plan::tasks;
use super::score::{grades, max_score};
use super::shard::Shard;
use crate::model::*;
use crate::properties::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// A scoring tree as judge.toml can describe it, and the number of its cases.
fn scoring() -> impl Strategy<Value = (Group, usize)> {
    let group = (
        1..6usize,
        0..1000usize,
        any::<bool>(),
        any::<Option<Index>>(),
    );
    vec(group, 1..5).prop_map(|groups| {
        let mut root = Group::default();
        let mut case_count = 0;
        for (index, (size, tenths, is_shared, required)) in groups.into_iter().enumerate() {
            let points = Points::whole(tenths).share(10);
            let rule = if is_shared {
                Rule::Each(points)
            } else {
                Rule::All(points)
            };
            let mut group =
                Group::of_cases(&format!("g{index}"), case_count..case_count + size, rule);
            if let Some(required) = required.filter(|_| index > 0) {
                group.requires.push(format!("g{}", required.index(index)));
            }
            root.members.push(Member::Group(group));
            case_count += size;
        }
        (root, case_count)
    })
}

fn verdict() -> impl Strategy<Value = Verdict> {
    select(vec![
        Verdict::Ac,
        Verdict::Ac,
        Verdict::Ac,
        Verdict::Wa,
        Verdict::Tle,
        Verdict::Re,
    ])
}

fn score(root: &Group, verdicts: &[Verdict]) -> Points {
    let cases: Vec<CaseResult> = verdicts
        .iter()
        .map(|verdict| CaseResult::new(*verdict, ""))
        .collect();
    grades(root, &cases, &|_, _| unreachable!("no group has a grader")).unwrap()[""]
        .score
        .clone()
}

/// A report in which every author has this verdict and this output on every case of a problem.
fn class_report(problems: &[Problem], authors: &[Author], behaviours: &[(Verdict, u64)]) -> Report {
    let mut report = Report::default();
    for problem in problems {
        let name = problem.name.clone();
        report.problems.push(ProblemSummary {
            name,
            case_count: problem.cases.len(),
            ..ProblemSummary::default()
        });
    }
    for (task, &(verdict, output)) in tasks(problems, authors)
        .iter()
        .zip(behaviours.iter().cycle())
    {
        let problem = &problems[task.problem];
        let case = CaseResult {
            output_digest: (verdict == Verdict::Wa).then_some(output),
            ..CaseResult::new(verdict, "")
        };
        report.results.push(Outcome {
            author: AuthorKey(task.role.key().into()),
            problem: problem.name.clone(),
            verdict,
            cases: vec![case; problem.cases.len()],
            ..Outcome::default()
        });
    }
    report
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn all_right_earns_the_maximum_and_all_wrong_nothing((root, count) in scoring()) {
        prop_assert_eq!(score(&root, &vec![Verdict::Ac; count]), max_score(&root));
        prop_assert!(score(&root, &vec![Verdict::Wa; count]).is_zero());
    }

    #[test]
    fn mending_a_case_never_costs_points((root, count) in scoring(), verdicts in vec(verdict(), 20), mended: Index) {
        let mut verdicts = verdicts[..count].to_vec();
        let before = score(&root, &verdicts);
        verdicts[mended.index(count)] = Verdict::Ac;
        let after = score(&root, &verdicts);
        prop_assert!(Points::default() <= before && before <= after && after <= max_score(&root));
    }

    #[test]
    fn merged_shards_are_the_whole_report(
        case_counts in vec(1..30usize, 1..4),
        author_count in 1..9usize,
        behaviours in vec((verdict(), 0..2u64), 1..12),
        order in (1..7usize).prop_flat_map(|count| Just(Vec::from_iter(1..=count)).prop_shuffle()),
    ) {
        let problem = |(index, count)| {
            Problem { name: format!("p{index}"), cases: vec![Case::default(); count], ..Problem::default() }
        };
        let problems: Vec<Problem> = case_counts.into_iter().enumerate().map(problem).collect();
        let author = |index| {
            let work = problems.iter().map(|problem| (problem.name.clone(), Work::Handed(Source::default())));
            Author { key: AuthorKey(format!("a{index}")), work: work.collect(), ..Author::default() }
        };
        let authors: Vec<Author> = (0..author_count).map(author).collect();
        let mut whole = class_report(&problems, &authors, &behaviours);

        let count = order.len();
        let mut shards = Vec::new();
        for index in order {
            let positions = Shard { index, count }.positions(&tasks(&problems, &authors), &problems);
            let results = positions.iter().map(|&position| whole.results[position].clone()).collect();
            let total_results = whole.results.len();
            let mark = ShardMark { index, count, total_results, positions, plan: String::new() };
            shards.push((index.to_string(), Report { results, shard: Some(mark), ..whole.clone() }));
        }
        conclude(&mut whole);
        super::insight::drop_digests(&mut whole);
        let json = |report: &Report| serde_json::to_string(report).unwrap();
        prop_assert_eq!(json(&merge(shards).unwrap()), json(&whole));
    }
}
