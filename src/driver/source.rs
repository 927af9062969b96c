//! The module to compile, read once.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use crate::cli::Arguments;
use crate::ir::{bitstream, is_bitcode};
use crate::limits::{Exceeded, INPUT_BYTES, read_at_most};

const STDIN_NAME: &str = "<stdin>";

#[derive(Clone)]
pub struct Source {
    /// As the user gave it; `-` for standard input.
    pub name: OsString,
    pub bytes: Arc<[u8]>,
    pub is_mir: bool,
    /// Whether llc finds these bytes under the name. If not, it gets them through a pipe.
    pub is_on_disk: bool,
}

impl Source {
    /// Fails with `FileTooLarge` past the limit.
    pub fn read(arguments: &Arguments) -> io::Result<Self> {
        let name = arguments.inputs.first().map_or(OsStr::new("-"), OsString::as_os_str);
        let bytes = match name == "-" {
            true => read_at_most(io::stdin(), INPUT_BYTES)?,
            false if fs::metadata(name)?.len() > INPUT_BYTES => None,
            false => read_at_most(File::open(name)?, INPUT_BYTES)?,
        };
        let bytes = bytes.ok_or_else(|| io::Error::new(io::ErrorKind::FileTooLarge, Exceeded::Input))?;
        Ok(Self {
            name: name.into(),
            bytes: bytes.into(),
            is_mir: arguments.value("x").map_or(name.as_bytes().ends_with(b".mir"), |language| language == "mir"),
            is_on_disk: name != "-" && Path::new(name).is_file(),
        })
    }

    /// What llc calls it in messages.
    pub fn display_name(&self) -> &OsStr {
        if self.name == "-" { STDIN_NAME.as_ref() } else { &self.name }
    }

    /// Makes `arguments` read this source, and returns what llc then needs on its standard input.
    pub fn attach(&self, arguments: &mut Arguments) -> Option<Arc<[u8]>> {
        if self.is_on_disk {
            return None;
        }
        arguments.inputs.clear();
        if self.is_mir {
            arguments.set("x", "mir");
        }
        Some(Arc::clone(&self.bytes))
    }

    /// Puts the user's name for the source into messages from an llc that read a pipe.
    pub fn rename_in(&self, messages: &[u8]) -> Vec<u8> {
        let mut renamed = Vec::new();
        let mut copied = 0;
        for start in memchr::memmem::find_iter(messages, STDIN_NAME) {
            renamed.extend([&messages[copied..start], self.display_name().as_bytes()].concat());
            copied = start + STDIN_NAME.len();
        }
        renamed.extend(&messages[copied..]);
        renamed
    }

    /// The module's own target triple.
    pub fn triple(&self) -> Option<String> {
        let triple = match is_bitcode(&self.bytes) {
            true => bitstream::triple(&self.bytes)?,
            false => self.bytes.split(|byte| b"\n\r".contains(byte)).find_map(declared_triple)?.to_vec(),
        };
        String::from_utf8(triple).ok().filter(|triple| !triple.is_empty())
    }
}

/// Reads `target triple = "..."`, which may follow other declarations on its line.
fn declared_triple(line: &[u8]) -> Option<&[u8]> {
    let is_declaration = |text: &[u8]| text.iter().filter(|byte| !byte.is_ascii_whitespace()).eq(b"targettriple=");
    let mut parts = line.split(|&byte| byte == b'"');
    loop {
        let (before, quoted) = (parts.next().filter(|text| !text.contains(&b';'))?, parts.next()?);
        if is_declaration(before) {
            return Some(quoted);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triple_is_read_in_any_spacing_but_not_from_a_comment() {
        assert_eq!(declared_triple(b"\ttarget  triple=\"amdgcn\" ; x"), Some(&b"amdgcn"[..]));
        assert_eq!(declared_triple(b"source_filename = \";\" target triple = \"amdgcn\""), Some(&b"amdgcn"[..]));
        assert_eq!(declared_triple(b"; \"x\" target triple = \"amdgcn\""), None);
    }
}
