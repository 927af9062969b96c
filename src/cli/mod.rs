//! The command line: llc's arguments and rllc's own flags.

mod arguments;
mod options;
mod response;

pub use arguments::Arguments;
pub use options::{ENVIRONMENT, FLAGS, Options, TransportChoice, Tuning, UsageError, all_passes, help};
pub use response::expand;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

/// Separates rllc's own flags from llc's, with response files expanded.
/// `defaults` is the value of `RLLC_FLAGS`, which the command line overrides.
pub fn split(words: Vec<OsString>, defaults: Option<OsString>) -> Result<(Options, Vec<OsString>), UsageError> {
    let mut options = Options::default();
    let strangers = options.take_from(response::tokenize(defaults.unwrap_or_default().as_bytes()))?;
    if let Some(word) = strangers.first() {
        return Err(UsageError::NotOurs(word.display().to_string()));
    }
    let for_llc = options.take_from(response::expand(words)?)?;
    Ok((options, for_llc))
}

/// Reads `-name`, `--name` or `-name=value`. `-` alone names a file.
fn split_flag(word: &OsString) -> Option<(String, Option<OsString>)> {
    let text = word.as_bytes().strip_prefix(b"-").filter(|rest| !rest.is_empty())?;
    let mut parts = text.strip_prefix(b"-").unwrap_or(text).splitn(2, |&byte| byte == b'=');
    let name = String::from_utf8_lossy(parts.next()?).into_owned();
    Some((name, parts.next().map(|value| std::ffi::OsStr::from_bytes(value).to_owned())))
}
