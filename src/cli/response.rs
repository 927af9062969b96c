//! `@file` arguments, read as LLVM reads them on Unix.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// Replaces each `@file` by its words. One that cannot be read, or includes itself, is left for llc to judge.
pub fn expand(words: Vec<OsString>) -> Vec<OsString> {
    let mut expanded = Vec::new();
    expand_into(words, &mut Vec::new(), &mut expanded);
    expanded
}

fn expand_into(words: Vec<OsString>, open: &mut Vec<OsString>, expanded: &mut Vec<OsString>) {
    for word in words {
        let name = word.as_bytes().strip_prefix(b"@").filter(|_| !open.contains(&word));
        let Some(text) = name.and_then(|name| fs::read(OsStr::from_bytes(name)).ok()) else {
            expanded.push(word);
            continue;
        };
        open.push(word);
        expand_into(tokenize(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)), open, expanded);
        open.pop();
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
        fs::write(file.path(), format!("-O2 {word}")).unwrap();
        assert_eq!(expand(vec![word.clone().into()]), ["-O2", &word]);
    }
}
