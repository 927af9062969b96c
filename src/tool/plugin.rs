//! `rllc-tool plugin`: installs the plugin for clang and lld, and prints the flags that load it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use rllc::plugin::Plugin;

#[derive(clap::Args)]
pub struct Arguments {
    /// Gets `rllc-plugin.so`, and a link to rllc
    folder: PathBuf,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    for (program, flag) in install(&arguments.folder)? {
        writeln!(io::stdout(), "{program:<8}{flag}")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives each program with the flag that loads the plugin into it.
pub fn install(folder: &Path) -> anyhow::Result<[(&'static str, String); 2]> {
    let (plugin, folder) = (Plugin::built()?, std::path::absolute(folder)?);
    let library = plugin
        .install(&folder, &std::env::current_exe()?.with_file_name("rllc"))
        .with_context(|| format!("cannot install the plugin in '{}'", folder.display()))?;
    Ok([
        ("clang", format!("-fplugin={}", library.display())),
        ("ld.lld", format!("-mllvm -load={}", library.display())),
    ])
}
