//! rllc's own flags.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;

use super::split_flag;
use crate::{ir, passes};

#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("unknown flag --rllc-{0}; --rllc-help lists the flags")]
    UnknownFlag(String),
    #[error("unknown pass '{0}'; --rllc-help lists the passes")]
    UnknownPass(String),
    #[error("--rllc-{0} needs a value")]
    MissingValue(String),
    #[error("--rllc-{0} takes no value")]
    UnexpectedValue(String),
    #[error("--rllc-limit needs a number from 0 up, not '{0}'")]
    BadLimit(String),
    #[error("--rllc-transport needs auto, mir or plugin, not '{0}'")]
    BadTransport(String),
    #[error("--rllc-jobs needs a number from 1 up, not '{0}'")]
    BadJobs(String),
    #[error("--rllc-cache needs on or off, not '{0}'")]
    BadCache(String),
    #[error("--rllc-tune takes off, distressed or all, not '{0}'")]
    BadTuning(String),
    #[error("RLLC_FLAGS may hold only --rllc- flags, not '{0}'")]
    NotOurs(String),
    #[error(transparent)]
    Exceeded(#[from] crate::limits::Exceeded),
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum TransportChoice {
    #[default]
    Auto,
    Mir,
    Plugin,
}

/// Which kernels are compiled in several ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tuning {
    Off,
    Distressed,
    All,
}

#[derive(Debug, Default, Clone)]
pub struct Options {
    pub help: bool,
    pub strict: bool,
    pub verify: bool,
    pub explain: bool,
    pub always_resume: bool,
    pub serve: bool,
    pub transport: TransportChoice,
    pub limit: Option<usize>,
    pub keeps_repairs: bool,
    pub run_pass: Option<String>,
    pub report: Option<PathBuf>,
    pub save_temps: Option<PathBuf>,
    pub jobs: Option<usize>,
    /// The flags that were given, one word each, but for those that name files.
    pub settings: Vec<OsString>,
    skips_cache: bool,
    /// `None` leaves the choice to rllc.
    passes: Option<Vec<&'static str>>,
    /// Those of them that `all` did not stand for.
    named: Vec<&'static str>,
    disabled: Vec<&'static str>,
    tuning: Option<Tuning>,
}

/// Each without its `--rllc-`, and what it does.
pub const FLAGS: &[(&str, &str)] = &[
    ("passes=LIST", "Run these passes: names separated by commas, all, or none"),
    ("disable=LIST", "Do not run these passes"),
    ("tune[=WHICH]", "Compile kernels in several ways: off, distressed (the default), or all (the bare flag)"),
    ("limit=N", "Apply only the first N rewrites of Machine IR"),
    ("keep-repairs", "Make every repair despite the limit, which then counts optimizations only"),
    ("verify", "Prove each rewrite equivalent, with z3"),
    ("strict", "Fail instead of falling back to llc's output"),
    ("transport=NAME", "How the passes reach llc: auto, mir or plugin"),
    ("jobs=N", "Run up to N llc processes at once; the default is one for each core"),
    ("cache=on|off", "Whether to use the compile cache; the default is on"),
    ("report=FILE", "Write what was done and why, as JSON; in a folder, one file a call"),
    ("explain", "Add source lines and declined rewrites to the report"),
    ("save-temps=DIR", "Keep every command and intermediate file"),
    ("run-pass=NAME", "Run one pass on a MIR file, and write MIR"),
    ("always-resume", "Go through the whole transport even if nothing is rewritten"),
    ("help", "Print this text"),
];

pub const ENVIRONMENT: &[(&str, &str)] = &[
    ("RLLC_LLC", "The llc to run"),
    ("RLLC_FLAGS", "Flags for every call"),
    ("RLLC_CACHE_DIR", "The folder of the cache"),
    ("RLLC_CACHE_MIB", "The size of the cache, in MiB; the default is 1024"),
];

impl Options {
    /// Applies the `--rllc-` flags among `words`, and returns the other words.
    pub(super) fn take_from(&mut self, words: Vec<OsString>) -> Result<Vec<OsString>, UsageError> {
        let mut others = Vec::new();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let flag =
                split_flag(&word).and_then(|(name, value)| Some((name.strip_prefix("rllc-")?.to_owned(), value)));
            if let Some((name, value)) = flag {
                self.set(name, value, &mut words)?;
            } else if word == "--" {
                others.extend([word].into_iter().chain(words.by_ref()));
            } else {
                others.push(word);
            }
        }
        Ok(others)
    }

    fn set(
        &mut self,
        name: String,
        mut attached: Option<OsString>,
        following: &mut impl Iterator<Item = OsString>,
    ) -> Result<(), UsageError> {
        let mut given = attached.clone();
        let mut value = || {
            let value = attached.take().or_else(|| following.next()).filter(|value| !value.is_empty());
            given.clone_from(&value);
            value.ok_or_else(|| UsageError::MissingValue(name.clone()))
        };
        let text = |value: OsString| value.display().to_string();
        match name.as_str() {
            "help" => self.help = true,
            "explain" => self.explain = true,
            "strict" => self.strict = true,
            "verify" => self.verify = true,
            "keep-repairs" => self.keeps_repairs = true,
            "serve" => self.serve = true,
            "always-resume" => self.always_resume = true,
            "report" => self.report = Some(value()?.into()),
            "save-temps" => self.save_temps = Some(value()?.into()),
            "run-pass" => self.run_pass = Some(text(value()?)),
            "passes" => {
                let list = text(value()?);
                let passes = pass_list(&list)?;
                self.named =
                    passes.iter().copied().filter(|&pass| list.split(',').any(|word| word.trim() == pass)).collect();
                self.passes = Some(passes);
            }
            "disable" => self.disabled.extend(pass_list(&text(value()?))?),
            "transport" => {
                self.transport = match text(value()?).as_str() {
                    "auto" => TransportChoice::Auto,
                    "mir" => TransportChoice::Mir,
                    "plugin" => TransportChoice::Plugin,
                    other => return Err(UsageError::BadTransport(other.into())),
                }
            }
            "tune" => {
                self.tuning = Some(match attached.take().map(text).as_deref() {
                    Some("off") => Tuning::Off,
                    Some("distressed") => Tuning::Distressed,
                    Some("all") | None => Tuning::All,
                    Some(other) => return Err(UsageError::BadTuning(other.into())),
                });
            }
            "limit" => {
                let number = text(value()?);
                self.limit = Some(number.parse().map_err(|_| UsageError::BadLimit(number))?);
            }
            "jobs" => {
                let number = text(value()?);
                self.jobs = Some(number.parse().ok().filter(|&jobs| jobs > 0).ok_or(UsageError::BadJobs(number))?);
            }
            "cache" => {
                self.skips_cache = match text(value()?).as_str() {
                    "on" => false,
                    "off" => true,
                    other => return Err(UsageError::BadCache(other.into())),
                }
            }
            _ => return Err(UsageError::UnknownFlag(name)),
        }
        if !["report", "save-temps"].contains(&name.as_str()) {
            let value = given.map(|value| format!("={}", value.display())).unwrap_or_default();
            self.settings.push(format!("--rllc-{name}{value}").into());
        }
        attached.map_or(Ok(()), |_| Err(UsageError::UnexpectedValue(name)))
    }

    /// Whoever asks for the intermediate files wants a real compile.
    pub fn uses_cache(&self) -> bool {
        !self.skips_cache && self.save_temps.is_none()
    }

    pub fn without_tuning(&self) -> Self {
        Self { tuning: Some(Tuning::Off), ..self.clone() }
    }

    /// Every setting that may change the result.
    pub fn fingerprint(&self) -> String {
        format!("{:?}", Self { report: None, jobs: None, settings: Vec::new(), ..self.clone() })
    }

    pub fn selects(&self, pass: &str) -> bool {
        self.passes.as_ref().is_none_or(|passes| passes.contains(&pass)) && !self.disabled.contains(&pass)
    }

    /// Whether the user asked for the pass, rather than getting it by default.
    pub fn asks_for(&self, pass: &str) -> bool {
        self.passes.is_some() && self.selects(pass)
    }

    /// Whether the pass stands in the list under its own name.
    pub fn names(&self, pass: &str) -> bool {
        self.named.contains(&pass)
    }

    /// A list of passes leaves it on by default only if it names one that tuning uses.
    pub fn tuning(&self) -> Tuning {
        let is_listed = |pass: &passes::Pass| self.passes.as_ref().is_none_or(|list| list.contains(&pass.name));
        match self.tuning {
            Some(tuning) if self.selects_any() => tuning,
            None if passes::all().any(|pass| pass.is_trial && is_listed(pass)) => Tuning::Distressed,
            _ => Tuning::Off,
        }
    }

    pub fn selects_any(&self) -> bool {
        all_passes().any(|(name, _)| self.selects(name))
    }
}

/// Names and summaries, in running order.
pub fn all_passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let on_ir = ir::PASSES.iter().map(|pass| (pass.name, pass.summary));
    let on_ir = on_ir.chain(ir::respell::RESPELLINGS.iter().map(|pass| (pass.name, pass.summary)));
    on_ir.chain(passes::all().map(|pass| (pass.name, pass.summary)))
}

fn pass_list(list: &str) -> Result<Vec<&'static str>, UsageError> {
    let mut passes = Vec::new();
    for word in list.split(',').map(str::trim).filter(|&word| word != "none") {
        let before = passes.len();
        passes.extend(all_passes().map(|(name, _)| name).filter(|&name| word == name || word == "all"));
        if passes.len() == before {
            return Err(UsageError::UnknownPass(word.into()));
        }
    }
    Ok(passes)
}

pub fn help() -> String {
    let mut text = format!(
        "rllc {}: a drop-in llc for AMD GPUs\n\nUsage: rllc [llc's arguments] [flags]\n\nFlags:\n",
        env!("CARGO_PKG_VERSION")
    );
    FLAGS.iter().for_each(|(flag, summary)| _ = writeln!(text, "  --rllc-{flag:<17} {summary}"));
    text += "\nPasses, in running order:\n";
    all_passes().for_each(|(name, summary)| _ = writeln!(text, "  {name:<24} {summary}"));
    text += "\nEnvironment:\n";
    ENVIRONMENT.iter().for_each(|(name, summary)| _ = writeln!(text, "  {name:<24} {summary}"));
    text
}
