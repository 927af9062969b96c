//! `rllc-tool plugin`: installs the plugin for clang and lld, and prints the flags that load it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use rllc::plugin::Plugin;

#[derive(clap::Args)]
pub struct Arguments {
    /// Gets `rllc-plugin.so`, and a link to rllc
    folder: PathBuf,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let (plugin, folder) = (Plugin::built()?, std::path::absolute(&arguments.folder)?);
    let library = plugin
        .install(&folder, &std::env::current_exe()?.with_file_name("rllc"))
        .with_context(|| format!("cannot install the plugin in '{}'", folder.display()))?;
    writeln!(io::stdout(), "clang   -fplugin={0}\nld.lld  -mllvm -load={0}", library.display())?;
    Ok(ExitCode::SUCCESS)
}
