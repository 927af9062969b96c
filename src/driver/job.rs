//! One module with its flags, and the runs of llc that work on it.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use super::side_file::SideFile;
use super::source::Source;
use super::temps::Temps;
use crate::cleanup::Scratch;
use crate::cli::Arguments;
use crate::llc::process::Running;
use crate::llc::{self, Llc};
use crate::output::Format;
use crate::target::Release;

#[derive(Clone)]
pub struct Job<'a> {
    pub llc: &'a Llc,
    pub release: Release,
    pub arguments: Arguments,
    pub source: Source,
    pub triple: String,
    pub format: Format,
    pub temps: &'a Temps,
}

/// All that a successful run of llc leaves behind.
#[derive(Clone, Default)]
pub struct Product {
    pub output: Vec<u8>,
    pub side_files: Vec<(SideFile, Vec<u8>)>,
    pub stderr: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot run llc: {0}")]
    Io(#[from] io::Error),
    #[error("llc failed in the step '{step}' ({status}): {}", first_complaint(.stderr))]
    Failed { step: String, status: ExitStatus, stderr: String },
}

impl RunError {
    /// Whether the input is the cause, rather than the machine or someone's signal.
    pub fn will_recur(&self) -> bool {
        let crashes = [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
        matches!(self, Self::Failed { status, .. } if status.signal().is_none_or(|signal| crashes.contains(&signal)))
    }
}

fn first_complaint(stderr: &str) -> &str {
    let is_complaint = |line: &&str| ["error", "ERROR", "Bad machine code"].iter().any(|word| line.contains(word));
    stderr
        .lines()
        .find(is_complaint)
        .or_else(|| stderr.lines().rfind(|line| line.contains("Running pass")))
        .unwrap_or("")
}

pub struct Run<'a> {
    step: String,
    // Dropped first, so that llc is gone before its folder goes.
    process: Running,
    side_files: Option<(Scratch, Vec<SideFile>)>,
    temps: &'a Temps,
}

impl<'a> Job<'a> {
    /// Starts llc on the source.
    pub fn start(&self, step: &str, mut arguments: Arguments) -> Result<Run<'a>, RunError> {
        let stdin = self.source.attach(&mut arguments);
        self.start_with(step, arguments, stdin)
    }

    /// Starts llc so that it touches none of the user's files.
    pub fn start_with(&self, step: &str, arguments: Arguments, stdin: Option<Arc<[u8]>>) -> Result<Run<'a>, RunError> {
        Ok(self.start_prepared(step, arguments, stdin, |_| Ok(()))?.0)
    }

    /// As [`Self::start_with`], but `prepare` has the command first.
    pub fn start_prepared<T>(
        &self,
        step: &str,
        mut arguments: Arguments,
        stdin: Option<Arc<[u8]>>,
        prepare: impl FnOnce(&mut Command) -> io::Result<T>,
    ) -> Result<(Run<'a>, T), RunError> {
        let kinds: Vec<SideFile> = SideFile::requested(&arguments).collect();
        let side_files = if kinds.is_empty() { None } else { Some((Scratch::new()?, kinds)) };
        if let Some((folder, kinds)) = &side_files {
            kinds.iter().for_each(|kind| arguments.set(kind.flag(), folder.path().join(kind.flag())));
        }
        arguments.set("o", "-");
        let mut command = llc::command(&self.llc.path);
        let prepared = prepare(&mut command)?;
        command.args(arguments.to_words());
        let step = self.temps.begin(step, &command, stdin.as_deref())?;
        Ok((Run { step, process: Running::captured(command, stdin)?, side_files, temps: self.temps }, prepared))
    }
}

impl Run<'_> {
    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn outlasts(&self, patience: Duration) -> bool {
        self.process.outlasts(patience)
    }

    pub fn finish(self) -> Result<Product, RunError> {
        let output = self.process.wait()?;
        self.temps.end(&self.step, &output)?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
            return Err(RunError::Failed { step: self.step, status: output.status, stderr });
        }
        let mut product = Product { output: output.stdout, side_files: Vec::new(), stderr: output.stderr };
        if let Some((folder, kinds)) = &self.side_files {
            for &kind in kinds {
                match fs::read(folder.path().join(kind.flag())) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    contents => product.side_files.push((kind, contents?)),
                }
            }
        }
        Ok(product)
    }
}

impl Product {
    /// Joins the products of two runs that each did a part of the pipeline, as if one had done both.
    pub fn followed_by(mut self, mut next: Self) -> Self {
        // Each run begins by repeating what it has to say about the flags.
        let said: std::collections::HashSet<&[u8]> = lines(&self.stderr).collect();
        let repeated: usize = lines(&next.stderr).take_while(|line| said.contains(line)).map(<[u8]>::len).sum();
        self.stderr.extend(&next.stderr[repeated..]);
        for (kind, mut earlier) in self.side_files {
            match next.side_files.iter_mut().find(|(other, _)| *other == kind) {
                Some((_, contents)) => {
                    earlier.append(contents);
                    *contents = earlier;
                }
                None => next.side_files.push((kind, earlier)),
            }
        }
        Self { stderr: self.stderr, ..next }
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}
