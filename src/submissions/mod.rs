//! From a download to its authors, and from each author's files to their programs. Nothing is built
//! or run here.

mod attempt_files;
mod chosen_files;
mod class;
mod layouts;
mod leftovers;
mod matching;
mod off_limits;
mod problem_names;
#[cfg(test)]
mod properties;
mod tree;
mod work;

pub use chosen_files::not_in_the_download;
pub use class::{Class, HandedIn, load_class};
pub use layouts::layout_names;
