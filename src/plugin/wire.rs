//! The messages between the shim and rllc: a length, then 32-bit words and counted texts.
//! `shim/wire.h` is the other side.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

pub mod message {
    pub const GREETING: u32 = 0;
    pub const FUNCTION: u32 = 1;
    pub const BODY: u32 = 2;
    pub const INSTRUCTIONS: u32 = 3;
}

/// An operand's first word holds its kind at the top, and a register's flags at the bottom.
pub mod operand {
    pub const KIND_SHIFT: u32 = 24;
    pub const VIRTUAL: u32 = 0;
    pub const PHYSICAL: u32 = 1;
    pub const IMM: u32 = 2;
    pub const EXPLAINED: u32 = 3;
    pub const BLOCK: u32 = 4;
    pub const SUB_REG_INDEX: u32 = 5;
    pub const SPELLED: u32 = 6;
    pub const OPAQUE: u32 = 7;

    pub const HAS_SUB_REG: u32 = 1 << 16;
    pub const HAS_TIE: u32 = 1 << 17;
}

pub mod inst {
    pub const BUNDLE_HEAD: u32 = 1;
    pub const IN_BUNDLE: u32 = 1 << 1;
    pub const HAS_LOCATION: u32 = 1 << 2;
    pub const HAS_EXTRAS: u32 = 1 << 3;
}

#[derive(Clone, Copy)]
pub enum Step {
    SendBody,
    Refuse,
    SetClass,
    AddBlock,
    Move,
    Insert,
    SetRegister,
    Erase,
    SetSuccessors,
    SetLiveIns,
    SetArguments,
}

pub const ABSENT: u32 = u32::MAX;
/// Marks the first use of a name's number, after which its text follows.
pub const NEW_NAME: u32 = 1 << 31;

#[derive(Debug, thiserror::Error)]
#[error("a message from the plugin is malformed")]
pub struct Malformed;

/// `None` once the other side has closed the socket.
pub fn receive(mut socket: &UnixStream) -> io::Result<Option<Vec<u8>>> {
    let mut length = [0; 4];
    match socket.read_exact(&mut length) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        result => result?,
    }
    let mut bytes = vec![0; u32::from_ne_bytes(length) as usize];
    socket.read_exact(&mut bytes)?;
    Ok(Some(bytes))
}

#[derive(Clone)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> Result<u32, Malformed> {
        let (word, rest) = self.0.split_first_chunk().ok_or(Malformed)?;
        self.0 = rest;
        Ok(u32::from_ne_bytes(*word))
    }

    pub fn wide(&mut self) -> Result<i64, Malformed> {
        Ok(i64::from(self.word()?) | i64::from(self.word()?) << 32)
    }

    pub fn text(&mut self) -> Result<Cow<'a, str>, Malformed> {
        let length = self.word()? as usize;
        Ok(String::from_utf8_lossy(self.0.split_off(..length).ok_or(Malformed)?))
    }
}

pub struct Writer(Vec<u8>);

impl Writer {
    pub fn new() -> Self {
        Self(vec![0; 4])
    }

    pub fn step(&mut self, step: Step) -> &mut Self {
        self.word(step as u32)
    }

    pub fn word(&mut self, word: u32) -> &mut Self {
        self.0.extend(word.to_ne_bytes());
        self
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.word(count as u32)
    }

    pub fn wide(&mut self, value: i64) -> &mut Self {
        self.word(value as u32).word((value >> 32) as u32)
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).0.extend(text.as_bytes());
        self
    }

    pub fn send(&mut self, mut socket: &UnixStream) -> io::Result<()> {
        let length = u32::try_from(self.0.len() - 4).map_err(io::Error::other)?;
        self.0[..4].copy_from_slice(&length.to_ne_bytes());
        socket.write_all(&self.0)
    }
}
