//! The judge as its users meet it: the built binary, run on files in a temporary folder.

mod cache;
mod cases;
mod checkers;
mod class;
mod commands;
#[cfg(target_os = "linux")]
mod containment;
mod docs;
mod html;
mod languages;
mod layout;
mod packages;
mod reports;
mod scoring;
mod shards;
mod snapshots;
mod stress;
mod support;
mod timing;
