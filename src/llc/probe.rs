//! What rllc needs to know about an llc. Asking takes two runs, so the answer is kept on disk.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::process::Running;
use super::{cleanup, command};

#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    #[error("cannot be run: {0}")]
    Io(#[from] io::Error),
    #[error("does not report an LLVM version and its flags")]
    NotLlc,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Llc {
    #[serde(skip)]
    pub path: PathBuf,
    pub major: u32,
    pub default_triple: String,
    /// Whether the self-test of the transport passed, once it has been run.
    pub self_test: Option<bool>,
    value_flags: BTreeSet<String>,
}

impl Llc {
    pub fn probe(path: &Path) -> Result<Self, ProbeError> {
        let cached = cache_file(path).and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        if let Some(llc) = cached {
            return Ok(Self { path: path.into(), ..llc });
        }
        let ask = |flag| {
            let mut command = command(path);
            command.arg(flag).stdin(Stdio::null());
            Running::captured(command, None)
        };
        let (version, help) = (ask("--version")?, ask("--help-list-hidden")?);
        let (version, help) = (version.wait()?, help.wait()?);
        let llc = Self::read(path, &String::from_utf8_lossy(&version.stdout), &String::from_utf8_lossy(&help.stdout))
            .filter(|_| version.status.success() && help.status.success())
            .ok_or(ProbeError::NotLlc)?;
        llc.remember();
        Ok(llc)
    }

    fn read(path: &Path, version: &str, help: &str) -> Option<Self> {
        let after = |label| version.split_once(label)?.1.split_whitespace().next();
        Some(Self {
            path: path.into(),
            major: after("LLVM version")?.split('.').next()?.parse().ok()?,
            default_triple: after("Default target:").unwrap_or_default().into(),
            self_test: None,
            value_flags: value_flags(help),
        })
    }

    /// Whether a flag that has no `=` consumes the next word.
    pub fn takes_value(&self, flag: &str) -> bool {
        self.value_flags.contains(flag)
    }

    /// Saves the facts for later runs. A cache that cannot be written only costs time.
    pub fn remember(&self) {
        let Some(file) = cache_file(&self.path) else { return };
        let _uninterrupted = cleanup::lock();
        let save = || -> io::Result<()> {
            let folder = file.parent().unwrap_or(&file);
            fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(&serde_json::to_vec(self)?)?;
            draft.persist(&file)?;
            Ok(())
        };
        _ = save();
    }
}

/// Reads `--name=<value>` and `-o <value>`. A value in brackets, or of a flag that is also listed bare, is optional.
fn value_flags(help: &str) -> BTreeSet<String> {
    let (mut with_value, mut bare) = (BTreeSet::new(), HashSet::new());
    for entry in help.lines().filter_map(|line| line.strip_prefix("  -")) {
        let entry = entry.strip_prefix('-').unwrap_or(entry);
        let (name, rest) = entry.split_at(entry.find([' ', '=', '[']).unwrap_or(entry.len()));
        if rest.starts_with("=<") || rest.starts_with(" <") {
            with_value.insert(name.to_owned());
        } else {
            bare.insert(name);
        }
    }
    with_value.retain(|name| !bare.contains(name.as_str()));
    with_value
}

pub(super) fn user_cache_folder() -> Option<PathBuf> {
    folder_in("XDG_CACHE_HOME").or_else(|| Some(folder_in("HOME")?.join(".cache")))
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// None for a script, which can run another llc tomorrow without changing itself.
fn cache_file(llc: &Path) -> Option<PathBuf> {
    let mut file = fs::File::open(llc).ok()?;
    let mut magic = [0; 2];
    file.read_exact(&mut magic).ok().filter(|()| &magic != b"#!")?;
    let facts = file.metadata().ok()?;
    let mut key = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), fs::canonicalize(llc).ok()?, facts.len(), facts.mtime(), facts.mtime_nsec())
        .hash(&mut key);
    let folder = folder_in("RLLC_CACHE_DIR").or_else(|| Some(user_cache_folder()?.join("rllc")))?;
    Some(folder.join(format!("llc-{:016x}.json", key.finish())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_required_values_consume_a_word() {
        let help = "  -o <file>  - a\n  --mcpu=<cpu>  - b\n    =x  - c\n  --native[=<s>]  - d\n  \
                    --changed  - e\n  --changed=<value>  - e\n  --stats  - f <g>\n";
        assert_eq!(Vec::from_iter(value_flags(help)), ["mcpu", "o"]);
    }
}
