//! `rllc-tool`: whatever is not a compile. Each subcommand is a module with its `Arguments` and a `run`.

mod bisect;
mod cache;
mod compilers;
mod diff;
mod doctor;
mod explain;
mod manuals;
mod passes;
mod plugin;
mod text;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use rllc::cleanup;

#[derive(Parser)]
#[command(name = "rllc-tool", version, about = "Shows and checks what rllc does")]
enum Subcommand {
    /// Tell what one compile rewrites and declines, and what limits each kernel's occupancy
    Explain(explain::Arguments),
    /// Compare llc with rllc on files and folders
    Diff(diff::Arguments),
    /// Find the rewrite that makes a test fail
    Bisect(bisect::Arguments),
    /// Check the installation, and show which defects of this llc are repaired
    Doctor,
    /// Show or clear the compile cache
    Cache(cache::Arguments),
    /// List the passes, in running order
    Passes,
    /// Install the plugin for clang and lld, and print the flags that load it
    Plugin(plugin::Arguments),
    /// Write the man pages and the shell completions
    Manuals(manuals::Arguments),
}

fn run(subcommand: Subcommand) -> anyhow::Result<ExitCode> {
    cleanup::watch_signals()?;
    match subcommand {
        Subcommand::Explain(arguments) => explain::run(arguments),
        Subcommand::Diff(arguments) => diff::run(arguments),
        Subcommand::Bisect(arguments) => bisect::run(arguments),
        Subcommand::Doctor => doctor::run(),
        Subcommand::Cache(arguments) => cache::run(&arguments),
        Subcommand::Passes => passes::run(),
        Subcommand::Plugin(arguments) => plugin::run(&arguments),
        Subcommand::Manuals(arguments) => manuals::run(&arguments, Subcommand::command()),
    }
}

fn main() -> ExitCode {
    let outcome = run(Subcommand::parse());
    cleanup::stop_watching();
    outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            cleanup::die_by(libc::SIGPIPE);
        }
        eprintln!("rllc-tool: error: {error:#}");
        ExitCode::from(2)
    })
}
