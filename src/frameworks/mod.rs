//! Makes a program ready to be run by a teacher's unit tests. Each framework is the machine's own;
//! the harnesses in `python/` and `java/` only start it, and pass on what it says.

mod definitions;
mod framework;
mod harness;
mod jars;
mod junit;
mod program;
mod python;
mod stubs;
mod survey;

pub use framework::find_framework;
pub use harness::{InstalledFramework, Selection};
pub use program::TestProgram;
pub use survey::{
    framework_of, imported_packages, imports_junit_4, resources_named_in, subject_of,
};
