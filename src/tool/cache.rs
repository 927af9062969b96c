//! `rllc-tool cache`: shows or clears the compile cache.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use rllc::cache::Store;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum, default_value = "show")]
    action: Action,
}

#[derive(Clone, clap::ValueEnum)]
enum Action {
    /// Print the folder, the number of entries, their size and the limit
    Show,
    /// Remove every entry
    Clear,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let store =
        Store::of_user().context("there is no cache: none of RLLC_CACHE_DIR, XDG_CACHE_HOME and HOME is set")?;
    let folder = store.root().display();
    if matches!(arguments.action, Action::Clear) {
        store.clear().with_context(|| format!("cannot clear '{folder}'"))?;
    }
    let usage = store.usage().with_context(|| format!("cannot read '{folder}'"))?;
    let [size, limit] = [usage.bytes, store.limit].map(|bytes| bytes as f64 / f64::from(1 << 20));
    writeln!(io::stdout(), "folder   {folder}\nentries  {}\nsize     {size:.1} MiB of {limit:.0} MiB", usage.entries)?;
    Ok(ExitCode::SUCCESS)
}
