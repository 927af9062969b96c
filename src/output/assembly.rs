//! llc's assembly output, as lines grouped by function.

use std::collections::HashMap;
use std::ops::Range;

use super::{OutputError, Patch, pal, symbol_of};

const CODE_LENGTH: &str = "; codeLenInByte = ";

/// Each byte is held as the character with its number, since names and inline asm need not be UTF-8.
pub struct Assembly {
    lines: Vec<String>,
    /// By symbol.
    functions: HashMap<String, Extent>,
}

struct Extent {
    code: Range<usize>,
    /// From its label to the next function's, and so with its descriptor and statistics.
    all: Range<usize>,
}

impl Assembly {
    pub fn parse(bytes: &[u8]) -> Self {
        let lines: Vec<String> = bytes.split(|&byte| byte == b'\n').map(widen).collect();
        let mut functions = HashMap::new();
        let mut next_label = lines.len();
        for end in (1..lines.len()).rev() {
            let Some(symbol) = sized_function(&lines[end - 1], &lines[end]) else { continue };
            let is_label = |line: &String| line.strip_prefix(symbol).is_some_and(|rest| rest.starts_with(':'));
            let Some(label) = lines[..end - 1].iter().rposition(is_label) else { continue };
            let extent = Extent { code: code_within(&lines, label + 1..end - 1), all: label..next_label.max(end) };
            functions.insert(String::from_utf8_lossy(&narrow(&unquote(symbol))).into_owned(), extent);
            next_label = label;
        }
        Self { lines, functions }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        narrow(&self.lines.join("\n"))
    }

    fn extent(&self, function: &str) -> Result<&Extent, OutputError> {
        let symbol = symbol_of(function);
        let found = self.functions.get(symbol).or_else(|| self.functions.get(&format!(".L{symbol}")));
        found.ok_or_else(|| OutputError::NoFunction(function.into()))
    }

    pub fn code(&self, function: &str) -> Result<&[String], OutputError> {
        Ok(&self.lines[self.extent(function)?.code.clone()])
    }

    /// What follows a function's code: its descriptor and llc's comments on it.
    pub fn trailer(&self, function: &str) -> Result<&[String], OutputError> {
        let extent = self.extent(function)?;
        Ok(&self.lines[extent.code.end..extent.all.end])
    }

    /// The functions' symbols, in the order of the output.
    pub fn symbols(&self) -> Vec<&str> {
        let mut symbols: Vec<&str> = self.functions.keys().map(String::as_str).collect();
        symbols.sort_by_key(|&symbol| self.functions[symbol].all.start);
        symbols
    }

    pub fn code_mut(&mut self, function: &str) -> Result<&mut [String], OutputError> {
        let code = self.extent(function)?.code.clone();
        Ok(&mut self.lines[code])
    }

    /// Replaces the value on each of a function's lines that start with `words`. Says whether that changed any.
    fn set(&mut self, function: &str, words: &str, value: u32) -> Result<bool, OutputError> {
        let all = self.extent(function)?.all.clone();
        let mut changed = false;
        for line in &mut self.lines[all] {
            if let Some(old) = line.trim_start().strip_prefix(words).map(str::trim_start) {
                let new = format!("{}{value}", &line[..line.len() - old.len()]);
                changed |= *line != new;
                *line = new;
            }
        }
        Ok(changed)
    }

    /// What llc takes the function's size to be. Nothing without `-asm-verbose`.
    pub fn code_length(&self, function: &str) -> Option<usize> {
        let lines = &self.lines[self.extent(function).ok()?.all.clone()];
        lines.iter().find_map(|line| line.strip_prefix(CODE_LENGTH))?.parse().ok()
    }

    /// Corrects a function's `codeLenInByte`. Says whether it was wrong.
    pub fn set_code_length(&mut self, function: &str, bytes: u32) -> Result<bool, OutputError> {
        self.set(function, CODE_LENGTH, bytes)
    }

    /// Patches a kernel's descriptor or header, if it has one. Says whether that changed it.
    pub fn patch_descriptor(&mut self, patch: &Patch) -> Result<bool, OutputError> {
        let mut spellings = patch.setting.spellings().iter();
        spellings.try_fold(false, |changed, words| Ok(changed | self.set(&patch.function, words, patch.value)?))
    }

    pub(super) fn apply(&mut self, patches: &[Patch]) -> Result<(), OutputError> {
        let is_config = |&index: &usize| self.lines[index].starts_with("\t.section\t.AMDGPU.config");
        let records: Vec<usize> = (0..self.lines.len()).filter(is_config).collect();
        for patch in patches {
            self.patch_descriptor(patch)?;
            if let Some(&record) = records.get(patch.position) {
                patch_config(&mut self.lines[record + 1..], patch);
            }
        }
        pal::patch_lines(&mut self.lines, patches)
    }
}

fn widen(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// The bytes that lines of an [`Assembly`] stand for.
pub fn narrow(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

/// Reads the symbol from `.Lfunc_end0:` and `.size k, .Lfunc_end0-k`.
fn sized_function<'a>(end_label: &str, size: &'a str) -> Option<&'a str> {
    let end_label = end_label.strip_suffix(':').filter(|label| label.starts_with(".Lfunc_end"))?;
    Some(size.strip_prefix("\t.size\t")?.split_once(&format!(", {end_label}-"))?.0)
}

fn unquote(symbol: &str) -> String {
    let Some(inner) = symbol.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return symbol.into() };
    let parts: Vec<String> = inner.split("\\\\").map(|part| part.replace("\\\"", "\"").replace("\\n", "\n")).collect();
    parts.join("\\")
}

/// Leaves out the `amd_kernel_code_t` before a kernel's instructions and the descriptor after them.
fn code_within(lines: &[String], body: Range<usize>) -> Range<usize> {
    let find_last = |range: Range<usize>, start: &str| range.rev().find(|&index| lines[index].starts_with(start));
    let start = find_last(body.clone(), "\t.end_amd_kernel_code_t").map_or(body.start, |index| index + 1);
    let descriptor = find_last(start..body.end, "\t.amdhsa_kernel ");
    start..descriptor.and_then(|index| find_last(start..index, "\t.section")).unwrap_or(body.end)
}

/// Mesa's record is pairs of `.long`s: an address, and a value that may be an expression.
fn patch_config(lines: &mut [String], patch: &Patch) {
    let Some(register) = patch.setting.register() else { return };
    let address = format!("\t.long\t{}", register * 4);
    let mut pairs = lines.chunks_exact_mut(2).take_while(|pair| pair[0].starts_with("\t.long\t"));
    if let Some([_, line]) = pairs.find(|pair| pair[0] == address) {
        let old = line.trim_start_matches("\t.long\t");
        *line = match old.parse() {
            Ok(word) => format!("\t.long\t{}", patch.applied_to(word)),
            Err(_) => format!("\t.long\t(({old})&{})|{}", !patch.setting.mask(), patch.bits()),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_found_under_any_name_and_bytes_survive() {
        let text = b"\"a \\\"b\":  ; \xff\n\ts_nop 0\n.Lfunc_end0:\n\t.size\t\"a \\\"b\", .Lfunc_end0-\"a \\\"b\"\n\
                     .Lp:\n\ts_endpgm\n\t.section\t.rodata\n\t.amdhsa_kernel .Lp\n\t.text\n\
                     .Lfunc_end1:\n\t.size\t.Lp, .Lfunc_end1-.Lp\n";
        let assembly = Assembly::parse(text);
        assert_eq!(assembly.code("a \"b").unwrap(), ["\ts_nop 0"]);
        assert_eq!(assembly.code("p").unwrap(), ["\ts_endpgm"]);
        assert_eq!(assembly.to_bytes(), text);
    }
}
