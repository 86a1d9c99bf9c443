//! Similar pairs: where each stands in the class, and the matched regions side by side.

use crate::model::text::{counted, visible};
use crate::model::{Compared, Excerpt, SimilarPair};
use crate::report::similar::{CAUTION, remarks, shared_outputs, standing};
use maud::{Markup, html};

/// The most pairs shown for a problem. The JSON and the CSV have the rest.
const PAIRS_SHOWN: usize = 200;

pub fn section(pairs: &[SimilarPair], compared: &[Compared]) -> Markup {
    html! {
        p { (CAUTION) }
        @for problem in compared {
            h3 { (visible(&problem.problem)) " " small { (counted(problem.programs, "program")) } }
            (distribution(&problem.distribution))
            p.quiet { "The number of pairs with each score, on a logarithmic scale. Below, the lines that match are shaded; comments are not compared." }
            @for line in remarks(problem) { p { (line) } }
            @for found in pairs.iter().filter(|pair| pair.problem == problem.problem).take(PAIRS_SHOWN) { (pair(found)) }
        }
    }
}

/// A histogram of the pairs' scores. Its scale is logarithmic, as the few pairs on the right are what
/// matters.
fn distribution(counts: &[u64]) -> Markup {
    let height = |count: u64| (count as f64).ln_1p();
    let tallest = height(counts.iter().copied().max().unwrap_or(0).max(1));
    html! {
        .histogram role="img" aria-label="The number of pairs with each score" {
            @for (bar, &count) in counts.iter().enumerate() {
                @let from = bar as f64 / counts.len() as f64;
                div title=(format!("{} from {from}", counted(count as usize, "pair"))) {
                    i style=(format!("height:{:.0}%", 75.0 * height(count) / tallest)) {}
                    small { @if bar % 4 == 0 { (from) } @else { "\u{a0}" } }
                }
            }
        }
    }
}

fn pair(pair: &SimilarPair) -> Markup {
    html! {
        details.pair {
            summary {
                meter value=(pair.score) {} " " b { (format!("{:.2}", pair.score)) } " "
                (visible(&pair.a)) " and " (visible(&pair.b)) " " small { (standing(pair)) }
                @if let Some(outputs) = shared_outputs(pair) { " " span.late { (outputs) } }
            }
            @for [a, b] in &pair.regions { .sides { (excerpt(&pair.a, a)) (excerpt(&pair.b, b)) } }
        }
    }
}

fn excerpt(author: &str, excerpt: &Excerpt) -> Markup {
    html! {
        div {
            small { (visible(format!("{author}: {}", excerpt.file))) }
            pre.code style=(format!("counter-reset:line {}", excerpt.line.saturating_sub(1))) {
                @for (line, number) in excerpt.text.lines().zip(excerpt.line..) {
                    span .matched[!excerpt.unmatched.contains(&number)] { (visible(line.replace('\t', "    "))) } "\n"
                }
            }
        }
    }
}
