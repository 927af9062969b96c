//! The hash that names an entry.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{env, fs};

pub type Key = blake3::Hash;

#[derive(Clone, Default)]
pub struct KeyBuilder(blake3::Hasher);

impl KeyBuilder {
    /// The length goes first, so that no two lists of fields hash alike.
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(&(bytes.as_ref().len() as u64).to_le_bytes()).update(bytes.as_ref());
        self
    }

    pub fn words(&mut self, words: &[impl AsRef<OsStr>]) -> &mut Self {
        self.bytes(words.len().to_le_bytes());
        words.iter().fold(self, |key, word| key.bytes(word.as_ref().as_bytes()))
    }

    /// Stands for a file's contents, or its absence, without reading it. No write leaves the change time alone.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        let Ok(file) = fs::metadata(path) else { return self.bytes([]) };
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        self.bytes([file.dev(), file.ino(), file.len()].map(u64::to_le_bytes).as_flattened())
            .bytes(times.map(i64::to_le_bytes).as_flattened())
    }

    /// The variables whose names start with `prefix`.
    pub fn environment(&mut self, prefix: &str) -> &mut Self {
        let mut variables: Vec<_> = env::vars_os()
            .filter(|(name, _)| name.as_bytes().starts_with(prefix.as_bytes()))
            .map(<[_; 2]>::from)
            .collect();
        variables.sort();
        self.words(variables.as_flattened())
    }

    pub fn finish(&self) -> Key {
        self.0.finalize()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_border_between_fields_counts() {
        let key = |first, second| KeyBuilder::default().bytes(first).bytes(second).finish();
        assert_ne!(key("ab", "c"), key("a", "bc"));
    }
}
