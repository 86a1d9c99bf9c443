//! From a download to its authors, and from each author's files to their programs. Nothing is built
//! or run here.

mod class;
mod handin;
mod matching;
mod problem_names;

pub use class::load_authors;
