//! `rllc-tool`: whatever is not a compile. Each subcommand is a module with its `Arguments` and a `run`.

mod cache;
mod passes;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "rllc-tool", version, about = "Shows and checks what rllc does")]
enum Subcommand {
    /// Show or clear the compile cache
    Cache(cache::Arguments),
    /// List the passes, in running order
    Passes,
}

fn main() -> ExitCode {
    let outcome: anyhow::Result<ExitCode> = match Subcommand::parse() {
        Subcommand::Cache(arguments) => cache::run(&arguments),
        Subcommand::Passes => passes::run(),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("rllc-tool: error: {error:#}");
        ExitCode::from(2)
    })
}
