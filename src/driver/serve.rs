//! `--rllc-serve`: the passes for a clang or an lld that has loaded the plugin, which has started this process.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use super::editor::{Editor, chosen_passes};
use super::{Ending, Fatal, write_file};
use crate::cli::{Arguments, Options};
use crate::ir::respell::hidden_operands;
use crate::passes::Unrepairable;
use crate::plugin::{Greeting, ServeError, Server};
use crate::report::{Report, Verdict};
use crate::target::Release;

pub fn run(options: &Options) -> Result<Ending, Fatal> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let host = Greeting::receive(&socket)?;
    let mut arguments = Arguments::default();
    for (flag, value) in [("O", &host.level.to_string()), ("mcpu", &host.processor), ("mattr", &host.features)] {
        arguments.set(flag, value);
    }
    let release = Release(host.major).min(Release::NEWEST);
    let mut pipeline = Editor::new(chosen_passes(&arguments, options), release, &arguments, options).pipeline;
    pipeline.can_patch_output = false;

    let mut report = Report { release: Some(host.major), transport: Some("plugin".into()), ..Report::default() };
    let mut respelled = Vec::new();
    let mut server = Server::new(&socket, &mut pipeline, None);
    server.hide_operands = Box::new(|function, code| {
        let (operands, rewrites) = hidden_operands(function, code, release, |pass| options.selects(pass));
        respelled.extend(rewrites);
        operands
    });
    match server.run(|_, _, _, _| ()) {
        Err(ServeError::Unrepairable(error)) => {
            server.refuse(&with_remedy(&error))?;
            report.conclude(Verdict::Failed, error);
        }
        served => {
            served?;
            server.finish();
            report.rewrites.extend(respelled.into_iter().map(Into::into));
            report.rewrites.extend(pipeline.rewrites.into_iter().map(Into::into));
            report.outcome = if report.rewrites.is_empty() { Verdict::Unchanged } else { Verdict::Rewritten };
        }
    }
    options.report.iter().try_for_each(|path| write_file(path, report.to_json().as_bytes()))?;
    Ok(Ending::Status(0))
}

/// Here rllc cannot compile again with other flags.
fn with_remedy(error: &Unrepairable) -> String {
    let remedy = error.avoided_by.map(|(flag, value)| format!("; llc's flag -{flag}={value} avoids this"));
    format!("{error}{}", remedy.unwrap_or_default())
}
