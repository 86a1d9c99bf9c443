//! A `--FLAG FILE` for each report format, made from their list so that a new one needs no line here.

use crate::report::{FORMATS, Format};
use clap::{Arg, ArgMatches, Command, value_parser};
use std::path::PathBuf;

/// The formats that were asked for, each with its file.
pub struct FileFlags(pub Vec<(&'static Format, PathBuf)>);

impl clap::Args for FileFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |format: &&Format| {
            Arg::new(format.flag)
                .long(format.flag)
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help(format.help)
        };
        command.args(FORMATS.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for FileFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |format: &&'static Format| {
            Some((*format, matches.get_one::<PathBuf>(format.flag)?.clone()))
        };
        Ok(Self(FORMATS.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
