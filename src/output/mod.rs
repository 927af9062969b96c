//! Reading and patching what llc writes: assembly text and ELF objects.

mod assembly;
mod elf;
pub mod flow;
mod inline_constants;
mod pal;
mod setting;
pub mod statistics;

pub use assembly::{Assembly, narrow};
pub use elf::Elf;
pub use setting::{Patch, Setting};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Assembly,
    Object,
}

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("llc's object file cannot be read: {0}")]
    Elf(#[from] object::Error),
    #[error("llc's output has malformed {0}")]
    Malformed(&'static str),
    #[error("llc's output has no symbol for function '{0}'")]
    NoFunction(String),
}

pub enum Output {
    Assembly(Assembly),
    Object(Elf),
}

/// The code of one function, open to changes that keep its size.
pub enum Code<'a> {
    /// From the line after its label to its last instruction, with labels, comments and directives.
    Lines(&'a mut [String]),
    /// From its first instruction to its last.
    Bytes(&'a mut [u8]),
}

impl Output {
    pub fn parse(bytes: Vec<u8>, format: Format) -> Result<Self, OutputError> {
        Ok(match format {
            Format::Assembly => Self::Assembly(Assembly::parse(&bytes)),
            Format::Object => Self::Object(Elf::parse(bytes)?),
        })
    }

    pub fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::Assembly(assembly) => assembly.to_bytes(),
            Self::Object(elf) => elf.into_bytes(),
        }
    }

    /// Finds a function by its name in MIR. An object has no symbol for one with `private` linkage.
    pub fn code_mut(&mut self, function: &str) -> Result<Code<'_>, OutputError> {
        match self {
            Self::Assembly(assembly) => assembly.code_mut(function).map(Code::Lines),
            Self::Object(elf) => elf.code_mut(function).map(Code::Bytes),
        }
    }

    pub fn apply(&mut self, patches: &[Patch]) -> Result<(), OutputError> {
        match self {
            Self::Assembly(assembly) => assembly.apply(patches),
            Self::Object(elf) => elf.apply(patches),
        }
    }
}

/// LLVM drops a leading byte 1, which asks it not to mangle the name.
pub fn symbol_of(function: &str) -> &str {
    function.strip_prefix('\u{1}').unwrap_or(function)
}
