//! The one problem that a command adds cases to.

use crate::course::{Course, Purpose};
use crate::engine::{RunSettings, Session};
use crate::model::Result;
use std::path::PathBuf;

pub struct Target {
    /// The folder of problems.
    pub cases: PathBuf,
    pub problem: String,
    pub settings: RunSettings,
}

impl Target {
    /// The course that this returns holds that problem alone.
    pub(super) fn load(&self) -> Result<(Session, Course)> {
        let session = Session::new(self.settings.clone())?;
        let course = session.load(
            &self.cases,
            std::slice::from_ref(&self.problem),
            Purpose::Writing,
        )?;
        Ok((session, course))
    }
}
