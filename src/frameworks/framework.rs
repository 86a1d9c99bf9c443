//! The list of harnesses, and the search for a framework on this machine.

use super::harness::{Harness, InstalledFramework};
use super::junit::JUnitHarness;
use super::python::PythonHarness;
use crate::building::Builder;
use crate::exec::make_traversable;
use crate::languages::Language;
use crate::model::{Framework, OrBlame, Result};
use std::path::PathBuf;

/// The harness that starts this framework. A teacher's own command needs none.
pub(super) fn harness_of(framework: Framework) -> Option<&'static dyn Harness> {
    match framework {
        Framework::Pytest | Framework::Unittest | Framework::Doctest => Some(&PythonHarness),
        Framework::Junit4 | Framework::Junit5 => Some(&JUnitHarness),
        Framework::Command => None,
    }
}

/// Finds the test files' frameworks on this machine. If one is missing, the error says how to install it.
pub fn find_framework(
    builder: &Builder,
    language: &Language,
    frameworks: &[Framework],
    classpath: &[PathBuf],
) -> Result<InstalledFramework> {
    let toolchain = builder.toolchain(language)?;
    let mut installed = InstalledFramework {
        folder: builder.sandbox.folder()?,
        paths: Vec::new(),
        version: String::new(),
        digest: [0; 32],
    };
    if let Some(harness) = harness_of(frameworks[0]) {
        harness.install(&mut installed, frameworks, &toolchain, classpath)?;
    }
    let folder = installed.folder.path();
    make_traversable(folder, 0o755).writing(folder)?;
    Ok(installed)
}
