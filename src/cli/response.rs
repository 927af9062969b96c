//! `@file` arguments, read as LLVM reads them on Unix.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use crate::limits::{Exceeded, RESPONSE_BYTES, RESPONSE_FILES, read_at_most};

/// Replaces each `@file` by its words. One that cannot be read, or includes itself, is left for llc to judge.
pub fn expand(words: Vec<OsString>) -> Result<Vec<OsString>, Exceeded> {
    let mut expansion = Expansion::default();
    expansion.add(words)?;
    Ok(expansion.words)
}

#[derive(Default)]
struct Expansion {
    words: Vec<OsString>,
    open: Vec<OsString>,
    files_read: usize,
    bytes_read: u64,
}

impl Expansion {
    fn add(&mut self, words: Vec<OsString>) -> Result<(), Exceeded> {
        for word in words {
            let name = word.as_bytes().strip_prefix(b"@").filter(|_| !self.open.contains(&word));
            let file = name.and_then(|name| File::open(OsStr::from_bytes(name)).ok());
            let Some(text) = file.and_then(|file| read_at_most(file, RESPONSE_BYTES - self.bytes_read).ok()) else {
                self.words.push(word);
                continue;
            };
            let text = text.ok_or(Exceeded::ResponseBytes)?;
            self.bytes_read += text.len() as u64;
            self.files_read += 1;
            if self.files_read > RESPONSE_FILES {
                return Err(Exceeded::ResponseFiles);
            }
            self.open.push(word);
            self.add(tokenize(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)))?;
            self.open.pop();
        }
        Ok(())
    }
}

/// Splits at blanks. Either quote groups, and a backslash escapes the next byte, inside quotes too.
pub fn tokenize(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            b' ' | b'\t' | b'\r' | b'\n' if quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_backslashes_escape() {
        let words = tokenize(b"-o 'a b'\r\n\"it's\"x c\\ d '\\'' \"\"");
        assert_eq!(words, ["-o", "a b", "it'sx", "c d", "'", ""]);
    }

    #[test]
    fn a_file_that_includes_itself_is_expanded_once() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let word = format!("@{}", file.path().display());
        std::fs::write(file.path(), format!("-O2 {word}")).unwrap();
        assert_eq!(expand(vec![word.clone().into()]).unwrap(), ["-O2", &word]);
    }
}
