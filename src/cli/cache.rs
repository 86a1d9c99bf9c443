//! `judge cache`, which shows the size of the cache or clears it.

use super::console::print_line;
use crate::engine::Cache;
use crate::gradebook::Gate;
use crate::model::{MIB, Result};

#[derive(clap::Args)]
pub struct CacheArguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove every stored build and result
    Clear,
}

pub fn run(arguments: &CacheArguments) -> Result<Gate> {
    if let Some(Action::Clear) = arguments.action
        && let Some(cache) = Cache::open()
    {
        cache.clear()?;
    }
    print_line(description())?;
    Ok(Gate::Passed)
}

pub fn description() -> String {
    match Cache::open().zip(Cache::location()) {
        Some((cache, folder)) => format!(
            "cache: {:.1} of {} MiB in {}",
            cache.size() as f64 / MIB as f64,
            Cache::size_limit() / MIB,
            folder.display()
        ),
        None => "cache: none, as its folder cannot be made; JUDGE_CACHE_DIR moves it".into(),
    }
}
