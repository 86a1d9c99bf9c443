//! Reads source code as text: its tokens, its words, and the code of a notebook. It knows how each
//! family of languages writes comments and strings, and nothing of compilers.

mod notebook;
mod scan;
mod tokens;

pub use notebook::{Cells, notebook_program};
pub use scan::{mentions, text_of, without_comments, words};
pub use tokens::{LITERAL, Syntax, Token, tokens};
