//! Makes a program ready to be run by a teacher's unit tests. Each framework is the machine's own;
//! the harnesses in `python/` and `java/` only start it, and pass on what it says.

mod definitions;
mod framework;
mod junit;
mod program;
mod stubs;
mod survey;

pub use framework::InstalledFramework;
pub use program::{Selection, TestProgram};
pub use survey::{framework_of, subject_of};
