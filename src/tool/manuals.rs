//! `rllc-tool manuals`: writes the man pages and the shell completions, laid out as under `/usr/share`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, Command, ValueHint};
use clap_complete::Shell;
use rllc::cli;

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as ~/.local/share
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, tool: Command) -> Result<ExitCode> {
    let write = |path: String, contents: Vec<u8>| {
        let path = arguments.folder.join(path);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, contents));
        written.with_context(|| format!("cannot write '{}'", path.display()))
    };
    for mut command in [compiler(), tool.disable_help_subcommand(true)] {
        let name = command.get_name().to_owned();
        for (shell, path) in [
            (Shell::Bash, format!("bash-completion/completions/{name}")),
            (Shell::Zsh, format!("zsh/vendor-completions/_{name}")),
            (Shell::Fish, format!("fish/vendor_completions.d/{name}.fish")),
        ] {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &name, &mut script);
            write(path, script)?;
        }
        for page in [&command].into_iter().chain(command.get_subcommands()) {
            let (page, mut text) = (clap_mangen::Man::new(page.clone()), Vec::new());
            page.render(&mut text)?;
            write(format!("man/man1/{}", page.get_filename()), text)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// rllc's command line is llc's, which clap cannot parse. This only describes it.
fn compiler() -> Command {
    let flags = cli::FLAGS.iter().map(|(flag, summary)| {
        let (name, value) = flag.split_once('=').map_or((*flag, None), |(name, value)| (name, Some(value)));
        let argument = Arg::new(name).long(format!("rllc-{}", name.trim_end_matches('['))).help(summary);
        match value {
            Some(value) if name.ends_with('[') => {
                argument.value_name(value.trim_end_matches(']')).num_args(0..=1).require_equals(true)
            }
            Some(value) => argument.value_name(value),
            None => argument.action(ArgAction::SetTrue),
        }
    });
    let list = |(name, summary): (&str, &str)| format!("{name}: {summary}\n\n");
    let (variables, passes): (String, String) =
        (cli::ENVIRONMENT.iter().copied().map(list).collect(), cli::all_passes().map(list).collect());
    Command::new("rllc")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .disable_help_flag(true)
        .disable_version_flag(true)
        .arg(Arg::new("LLC_ARGUMENT").num_args(0..).value_hint(ValueHint::FilePath).help("Any argument of llc(1)"))
        .args(flags)
        .after_help(format!("Environment:\n\n{variables}Passes, in running order:\n\n{passes}"))
}
