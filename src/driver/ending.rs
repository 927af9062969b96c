//! How a call ends: with a status, by a signal, or in the hands of the real llc.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Stdio;

use super::deliver;
use super::source::Source;
use crate::cli::Arguments;
use crate::llc::process::Running;
use crate::output::Format;
use crate::target::{Defect, Release};
use crate::{cleanup, llc};

const EX_IOERR: i32 = 74;

#[must_use]
pub enum Ending {
    Status(i32),
    Signal(i32),
}

impl Ending {
    pub(super) fn on_closed_pipe(release: Release) -> Self {
        if release.has(Defect::ClosedPipeIsIoError) { Self::Status(EX_IOERR) } else { Self::Signal(libc::SIGPIPE) }
    }

    pub fn exit(self) -> ! {
        cleanup::stop_watching();
        match self {
            Self::Status(status) => std::process::exit(status),
            Self::Signal(signal) => cleanup::die_by(signal),
        }
    }
}

/// Replaces this process. Returns only if that fails.
pub(super) fn become_llc(path: &Path, words: &[OsString]) -> io::Error {
    cleanup::stop_watching();
    llc::command(path).args(words).exec()
}

/// Runs llc on an input that rllc has already drained from a pipe.
pub(super) fn replay(path: &Path, mut arguments: Arguments, source: &Source) -> io::Result<Ending> {
    let mut command = llc::command(path);
    let format = if arguments.text("filetype") == Some("obj") { Format::Object } else { Format::Assembly };
    let output = deliver::output_path(&arguments, format);
    if source.name != "-" {
        arguments.set("o", &output);
        command.stderr(Stdio::piped());
    }
    let _unfinished = (!deliver::is_stdout(&output)).then(|| cleanup::Unfinished::new(&output));
    let stdin = source.attach(&mut arguments);
    command.args(arguments.to_words());
    let result = Running::start(command, stdin)?.wait()?;
    _ = io::stderr().write_all(&source.rename_in(&result.stderr));
    Ok(result.status.signal().map_or(Ending::Status(result.status.code().unwrap_or(1)), Ending::Signal))
}
