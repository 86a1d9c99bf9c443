//! The judge as its users meet it: the built binary, run on files in a temporary folder.

#[cfg(target_os = "linux")]
mod as_in_a_shell;
mod cache;
mod cases;
mod checkers;
mod class;
mod commands;
#[cfg(target_os = "linux")]
mod containment;
mod course_faults;
mod docs;
mod downloads;
mod html;
mod languages;
mod layout;
#[cfg(target_os = "linux")]
mod machine_faults;
mod needs_a_look;
mod packages;
mod programs;
mod reports;
mod scoring;
mod shards;
mod snapshots;
mod stress;
mod support;
mod timing;
