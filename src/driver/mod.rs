//! One call of rllc, from its arguments to its exit status.

mod cached;
mod code_size;
mod compile;
mod deliver;
mod editor;
mod ending;
mod ir_stage;
mod job;
mod parts;
mod plain;
mod route;
mod run_pass;
mod self_test;
mod serve;
mod side_file;
mod source;
mod spelling;
mod temps;
mod transport;
mod tune;
mod workaround;

pub use ending::Ending;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::cleanup::{self, Unfinished};
use crate::cli::{self, Arguments, Options};
use crate::llc::{self, Llc};
use crate::report::{Report, Verdict};
use crate::target::Release;
use compile::CompileError;
use deliver::DeliveryError;
use job::{Job, RunError};
use route::PassThrough;
use source::Source;
use temps::Temps;

/// Anything that ends rllc with a message of its own and exit status 1.
type Fatal = Box<dyn std::error::Error>;

/// Does all that the program `rllc` does with these arguments.
pub fn run(words: Vec<OsString>) -> Ending {
    let result = std::panic::catch_unwind(|| try_run(words));
    result.unwrap_or_else(|_| Err("rllc has a fault; --rllc-passes=none avoids it".into())).unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "rllc: error: {error}");
        Ending::Status(1)
    })
}

fn try_run(words: Vec<OsString>) -> Result<Ending, Fatal> {
    if llc::is_nested() {
        return Err("the llc that rllc started is rllc again; set RLLC_LLC to LLVM's llc".into());
    }
    let (options, words) = cli::split(words, std::env::var_os("RLLC_FLAGS"))?;
    if options.help {
        _ = io::stdout().write_all(cli::help().as_bytes());
        return Ok(Ending::Status(0));
    }
    if options.serve {
        return serve::run(&options);
    }
    cleanup::watch_signals()?;
    let path = llc::find()?;
    if let Some(pass) = &options.run_pass {
        return run_pass::run(pass, &path, &words, &options);
    }
    let mut call = Call { report: Report::new(&path), options, path, words, read: None };
    let delivered = call.compile();
    if let Err(error) = &delivered {
        call.report.conclude(Verdict::Failed, error);
        _ = call.write_report();
    }
    match delivered? {
        Some(ending) => Ok(ending),
        None => call.write_report().and_then(|()| call.hand_to_llc()),
    }
}

struct Call {
    options: Options,
    path: PathBuf,
    words: Vec<OsString>,
    report: Report,
    /// Once the input has been read.
    read: Option<(Arguments, Source)>,
}

impl Call {
    /// Gives nothing if the real llc is to answer the call.
    fn compile(&mut self) -> Result<Option<Ending>, Fatal> {
        let saving_failed = |error| format!("cannot write to the folder of --rllc-save-temps: {error}");
        let temps = Temps::new(self.options.save_temps.clone()).map_err(saving_failed)?;
        let mut llc = None;
        let job = match self.accept(&mut llc, &temps) {
            Ok(job) => job,
            Err(PassThrough::TooLarge(error)) => return Err(error.into()),
            Err(reason) => {
                if let PassThrough::Unsupported(problem) = &reason {
                    if self.options.strict {
                        return Err(problem.as_str().into());
                    }
                    _ = writeln!(io::stderr(), "rllc: warning: {problem}; running it unchanged");
                }
                self.report.conclude(Verdict::PassedThrough, reason);
                return Ok(None);
            }
        };

        temps.keep_call(&job, &self.options).map_err(saving_failed)?;
        let output = deliver::output_path(&job.arguments, job.format);
        let _unfinished = (!deliver::is_stdout(&output)).then(|| Unfinished::new(&output));
        let product = match cached::compile(&job, &self.options, &mut self.report) {
            Ok(product) => product,
            Err(CompileError::Llc(error @ RunError::Failed { .. })) => return Ok(self.leave_failure_to_llc(error)),
            Err(error) => {
                if !deliver::is_stdout(&output) {
                    cleanup::remove_output(&output);
                }
                return Err(format!("{}: {error}", job.source.display_name().display()).into());
            }
        };
        self.write_report()?;
        match deliver::deliver(&product, &job.arguments, &output) {
            Ok(()) => Ok(Some(Ending::Status(0))),
            Err(error @ DeliveryError::Open { .. }) => Ok(self.leave_failure_to_llc(error)),
            Err(DeliveryError::Write { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => {
                Ok(Some(Ending::on_closed_pipe(job.release)))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Only llc itself gives its exact messages, and keeps or removes an old output as it would.
    fn leave_failure_to_llc(&mut self, error: impl ToString) -> Option<Ending> {
        self.report.conclude(Verdict::Failed, error);
        None
    }

    /// Decides whether this is a call for rllc, looking no further into it than that takes.
    fn accept<'a>(&mut self, llc: &'a mut Option<Llc>, temps: &'a Temps) -> Result<Job<'a>, PassThrough> {
        if !self.options.selects_any() && !self.options.always_resume {
            return Err(PassThrough::NoPasses);
        }
        let unsupported = |problem: String| PassThrough::Unsupported(format!("{} {problem}", self.path.display()));
        let llc = llc.insert(Llc::probe(&self.path).map_err(|error| unsupported(error.to_string()))?);
        self.report.release = Some(llc.major);
        let arguments = Arguments::parse(&self.words, |flag| llc.takes_value(flag)).ok_or(PassThrough::Malformed)?;
        let format = route::output_format(&arguments)?;
        let source = Source::read(&arguments).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => PassThrough::TooLarge(error),
            _ => PassThrough::Unreadable,
        })?;
        self.read = Some((arguments.clone(), source.clone()));
        let triple = route::triple(&arguments, &source, llc)?;
        let release = self_test::supported_release(llc).map_err(unsupported)?;
        Ok(Job { llc, release, arguments, source, triple, format, temps })
    }

    fn write_report(&self) -> Result<(), Fatal> {
        if let Some(folder) = &self.options.save_temps {
            write_file(&folder.join("report.json"), self.report.to_json().as_bytes())?;
        }
        let Some(mut path) = self.options.report.clone() else { return Ok(()) };
        if path.is_dir() {
            path.push(format!("{}.json", std::process::id()));
        }
        write_file(&path, self.report.to_json().as_bytes())
    }

    fn hand_to_llc(self) -> Result<Ending, Fatal> {
        let result = match self.read.filter(|(_, source)| !source.is_on_disk) {
            Some((arguments, source)) => ending::replay(&self.path, arguments, &source),
            None => Err(ending::become_llc(&self.path, &self.words)),
        };
        result.map_err(|error| format!("cannot run {}: {error}", self.path.display()).into())
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Fatal> {
    let written = deliver::open(path, false).and_then(|mut file| file.write_all(bytes).and_then(|()| file.flush()));
    written.map_err(|source| DeliveryError::Write { path: path.into(), source }.into())
}

/// A newer release is taken to behave as the newest known one.
fn release_of(llc: &Llc) -> Release {
    Release(llc.major).min(Release::NEWEST)
}
