//! Splits a MIR file into its YAML documents.

mod function;
mod inst;
mod scan;

use std::iter::{Peekable, Zip};
use std::ops::RangeFrom;

pub use scan::{list_items, parenthesized};

use super::Module;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

/// Lines with their numbers.
type Lines<'a> = Peekable<Zip<RangeFrom<usize>, std::str::Lines<'a>>>;

pub(super) fn module(text: &str) -> Result<Module, ParseError> {
    let mut module = Module::default();
    let mut lines: Lines = (1..).zip(text.lines()).peekable();
    while let Some(&(_, line)) = lines.peek() {
        if is_document_start(line) && line[3..].trim_start().starts_with('|') {
            lines.next();
            module.ir = Some(embedded_ir(&mut lines, &mut module.blocks_end_blank));
        } else if is_document_boundary(line) || is_blank_or_comment(line) {
            lines.next();
        } else {
            module.functions.push(function::function(&mut lines, &mut module.blocks_end_blank)?);
        }
    }
    Ok(module)
}

fn embedded_ir(lines: &mut Lines, ends_blank: &mut bool) -> String {
    let mut ir = String::new();
    while let Some((_, line)) = lines.next_if(|(_, line)| is_nested(line)) {
        *ends_blank = line.is_empty();
        ir.push_str(line.strip_prefix("  ").unwrap_or(line));
        ir.push('\n');
    }
    if *ends_blank {
        ir.pop();
    }
    ir
}

fn is_nested(line: &str) -> bool {
    line.is_empty() || line.starts_with([' ', '\t'])
}

fn is_document_start(line: &str) -> bool {
    line.starts_with("---")
}

fn is_document_boundary(line: &str) -> bool {
    is_document_start(line) || line.starts_with("...")
}

fn is_blank_or_comment(line: &str) -> bool {
    matches!(line.trim_start().bytes().next(), None | Some(b'#'))
}
