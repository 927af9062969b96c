//! Which calls rllc compiles, and which it hands to llc as they are.

use super::source::Source;
use crate::cli::Arguments;
use crate::llc::Llc;
use crate::output::Format;

/// Flags that take over the pipeline, show its inside, or would count the passes of each run anew.
const TAKEOVERS: [&str; 15] = [
    "h",
    "version",
    "start-after",
    "stop-before",
    "stop-after",
    "run-pass",
    "debug",
    "debug-only",
    "debug-pass",
    "passes",
    "p",
    "enable-new-pm",
    "compile-twice",
    "time-compilations",
    "save-stats",
];
const TAKEOVER_FAMILIES: [&str; 3] = ["help", "print-", "opt-bisect"];

#[derive(Debug, thiserror::Error)]
pub enum PassThrough {
    #[error("no pass is selected")]
    NoPasses,
    #[error("-{0} is for llc alone")]
    Flag(String),
    #[error("the arguments are malformed")]
    Malformed,
    #[error("the input cannot be read")]
    Unreadable,
    #[error("the target is not amdgcn")]
    OtherTarget,
    #[error("the input is MIR, and there is no -start-before")]
    MirWithoutStart,
    #[error("{0}")]
    Unsupported(String),
    /// Not passed through after all, since a pipe has been drained in part.
    #[error("{0}")]
    TooLarge(std::io::Error),
}

/// Judges the flags, before any input is read.
pub fn output_format(arguments: &Arguments) -> Result<Format, PassThrough> {
    let takes_over = |name: &&str| {
        (TAKEOVERS.contains(name) || TAKEOVER_FAMILIES.iter().any(|family| name.starts_with(family)))
            && arguments.switch(name) == Some(true)
            || *name == "opt-bisect-limit"
    };
    let asks_for_help = ["mcpu", "mattr"].into_iter().find(|name| arguments.values(name).any(|value| value == "help"));
    if let Some(name) = arguments.names().find(takes_over).or(asks_for_help) {
        return Err(PassThrough::Flag(name.into()));
    }
    if arguments.inputs.len() > 1 {
        return Err(PassThrough::Malformed);
    }
    if arguments.value("march").is_some() || arguments.value("mtriple").is_some() {
        check_target(arguments, arguments.text("mtriple").unwrap_or_default())?;
    }
    match arguments.text("filetype") {
        None | Some("asm") => Ok(Format::Assembly),
        Some("obj") => Ok(Format::Object),
        Some(other) => Err(PassThrough::Flag(format!("filetype={other}"))),
    }
}

/// Judges the input, and gives the triple that llc will use.
pub fn triple(arguments: &Arguments, source: &Source, llc: &Llc) -> Result<String, PassThrough> {
    let named = arguments.text("mtriple").map(str::to_owned).or_else(|| source.triple());
    let triple = named.unwrap_or_else(|| llc.default_triple.clone());
    check_target(arguments, &triple)?;
    if source.is_mir && arguments.value("start-before").is_none() {
        return Err(PassThrough::MirWithoutStart);
    }
    Ok(triple)
}

fn check_target(arguments: &Arguments, triple: &str) -> Result<(), PassThrough> {
    let is_amdgcn = arguments.text("march").unwrap_or(triple).split('-').any(|part| part == "amdgcn");
    if is_amdgcn { Ok(()) } else { Err(PassThrough::OtherTarget) }
}
