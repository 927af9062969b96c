//! The source line that an instruction came from.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Inst;
use super::ir::{IrIndex, global_name};

/// For inlined code, the line in the inlined function.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl SourceLine {
    /// Nothing without debug information, or for code that belongs to no one line.
    pub fn of(inst: &Inst, ir: &IrIndex) -> Option<Self> {
        let reference = &*inst.debug_location()?.value;
        // A location that llc made itself is spelled out in place.
        let location = ir.metadata(reference).unwrap_or(reference);
        let line = field(location, "line")?.parse().ok().filter(|&line| line > 0)?;
        let file = ir.metadata(field(ir.metadata(field(location, "scope")?)?, "file")?)?;
        let (file, _) = global_name(&format!("@{}", field(file, "filename")?))?;
        Some(Self { file, line })
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A value in `!DIFile(filename: "a, b.c", directory: "/")`. A quote inside a string is always escaped as `\22`.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let mut is_quoted = false;
    let mut fields = node.split(|character| {
        is_quoted ^= character == '"';
        !is_quoted && matches!(character, '(' | ',' | ')')
    });
    fields.find_map(|field| field.trim_start().strip_prefix(name)?.strip_prefix(": "))
}
