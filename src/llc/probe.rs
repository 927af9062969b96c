//! What rllc needs to know about an llc. Asking takes three runs, so the answer is kept on disk.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde::{Deserialize, Serialize};

use super::process::Running;
use super::{command, libraries};
use crate::cache::{self, Key, KeyBuilder};
use crate::cleanup;

/// Of the file that keeps an [`Llc`].
const FORMAT: &str = "3";
/// How the help text shows a value that is a number, or one of a list.
const PLAIN_VALUES: [&str; 7] = ["<int>", "<uint>", "<long>", "<ulong>", "<number>", "<N>", "<value>"];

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
    /// Each as ` name=`, then `#` if the value is a number or one of a list. A map would take longer to load than to use.
    value_flags: String,
    /// The files that hold or choose its code, besides the program. Unknown for one that may only start the real llc.
    libraries: Option<Vec<PathBuf>>,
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
        let mut llc =
            Self::read(path, &String::from_utf8_lossy(&version.stdout), &String::from_utf8_lossy(&help.stdout))
                .filter(|_| version.status.success() && help.status.success())
                .ok_or(ProbeError::NotLlc)?;
        llc.libraries = cache_file(path).and_then(|_| libraries::of(path));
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
            value_flags: value_flags(help)
                .iter()
                .flat_map(|(name, &is_plain)| [" ", name, if is_plain { "=#" } else { "=" }])
                .collect(),
            libraries: None,
        })
    }

    /// Whether a flag that has no `=` consumes the next word.
    pub fn takes_value(&self, flag: &str) -> bool {
        self.value_flags.contains(&format!(" {flag}="))
    }

    pub fn takes_number_or_choice(&self, flag: &str) -> bool {
        self.value_flags.contains(&format!(" {flag}=#"))
    }

    /// Makes a key depend on this build of llc. Gives nothing where that cannot be done.
    pub fn identify(&self, key: &mut KeyBuilder) -> Option<()> {
        // Messages begin with the program's name.
        key.words(&[&self.path]).file(&self.path).environment("LD_");
        self.libraries.as_ref()?.iter().for_each(|library| _ = key.file(library));
        Some(())
    }

    /// Changes when the program or one of its libraries does.
    pub fn stamp(&self) -> Key {
        let mut key = KeyBuilder::default();
        self.identify(&mut key);
        key.finish()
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
fn value_flags(help: &str) -> BTreeMap<String, bool> {
    let (mut with_value, mut bare) = (BTreeMap::new(), HashSet::new());
    for entry in help.lines().filter_map(|line| line.strip_prefix("  -")) {
        let entry = entry.strip_prefix('-').unwrap_or(entry);
        let (name, rest) = entry.split_at(entry.find([' ', '=', '[']).unwrap_or(entry.len()));
        if rest.starts_with("=<") || rest.starts_with(" <") {
            with_value.insert(name.to_owned(), PLAIN_VALUES.iter().any(|kind| rest[1..].starts_with(kind)));
        } else {
            bare.insert(name);
        }
    }
    with_value.retain(|name, _| !bare.contains(name.as_str()));
    with_value
}

/// None for a script, which can run another llc tomorrow without changing itself.
fn cache_file(llc: &Path) -> Option<PathBuf> {
    let mut file = fs::File::open(llc).ok()?;
    let mut magic = [0; 2];
    file.read_exact(&mut magic).ok().filter(|()| &magic != b"#!")?;
    let mut key = KeyBuilder::default();
    key.bytes(FORMAT).bytes(env!("CARGO_PKG_VERSION")).file(llc).environment("LD_");
    Some(cache::folder()?.join(format!("llc-{}.json", &key.finish().to_hex()[..16])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_required_values_consume_a_word() {
        let help = "  -o <file>  - a\n  --mcpu=<cpu>  - b\n    =x  - c\n  --native[=<s>]  - d\n  \
                    --changed  - e\n  --changed=<value>  - e\n  --stats  - f <g>\n";
        assert_eq!(Vec::from_iter(value_flags(help).into_keys()), ["mcpu", "o"]);
    }
}
