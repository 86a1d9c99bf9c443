//! The one problem that a command adds cases to.

use crate::course::{Course, Purpose, Request, load_course};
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
    /// Loads a course that holds only this problem, with the new case if one is named.
    pub(super) fn load(&self, new_case: Option<&str>) -> Result<(Session, Course)> {
        let session = Session::new(self.settings.clone())?;
        let request = session.request(
            &self.cases,
            std::slice::from_ref(&self.problem),
            Purpose::Writing,
        );
        let course = load_course(
            &Request {
                new_case,
                ..request
            },
            &session.unpacker(),
        )?;
        Ok((session, course))
    }
}
