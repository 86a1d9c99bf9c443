//! Writes a course: starts one, adds cases to it, and looks for inputs that deserve to be cases.
//! It returns what it did, and leaves the printing to its caller.

pub mod add;
mod export;
pub mod init;
mod new_case;
mod reference;
pub mod stress;
mod target;

pub use export::export;
pub use target::Target;
