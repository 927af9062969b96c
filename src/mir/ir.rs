//! Looks up what machine passes need to know in the IR that a MIR file embeds.
//!
//! That IR is always llc's own printing: a declaration, a definition's first line and an instruction each take one line.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

pub use super::parse::{list_items, parenthesized};

/// The functions and named types of a module.
#[derive(Debug, Default)]
pub struct IrIndex<'a> {
    text: &'a str,
    functions: HashMap<String, IrFunction<'a>>,
    attribute_groups: HashMap<&'a str, &'a str>,
    types: HashMap<&'a str, &'a str>,
    metadata: OnceCell<HashMap<String, Range<usize>>>,
    address_taken: OnceCell<HashSet<String>>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct IrFunction<'a> {
    /// The words before the name: `define`, the linkage, the calling convention and the result type.
    pub prefix: &'a str,
    parameters: &'a str,
    /// The text after the parameters, which names the attribute group.
    pub suffix: &'a str,
    attributes: &'a str,
    /// Without the line breaks next to its braces.
    pub body: &'a str,
    late_body: Option<&'a dyn IrBody>,
}

/// Both operands are a type and a value.
pub struct IndexedAccess<'a> {
    pub is_write: bool,
    pub vector: &'a str,
    pub index: &'a str,
}

/// The lines of a function that an index has only the signature of.
pub trait IrBody: std::fmt::Debug {
    /// Each call ends with its attributes, as in `call void @f() ; attributes { convergent }`.
    fn text(&self) -> &str;
}

impl<'a> IrIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut index = Self { text, ..Self::default() };
        let mut rest = text;
        while let Some((line, after)) = rest.split_once('\n') {
            rest = after;
            if line.starts_with("define ") || line.starts_with("declare ") {
                let body_length = line.ends_with('{').then(|| memchr::memmem::find(rest.as_bytes(), b"\n}")).flatten();
                let body;
                (body, rest) = rest.split_at(body_length.unwrap_or(0));
                index.functions.extend(IrFunction::read(line, body));
            } else if let Some((id, group)) = line.strip_prefix("attributes ").and_then(|line| line.split_once(" = ")) {
                index.attribute_groups.insert(id, group);
            } else if let Some((name, definition)) = line.split_once(" = type ") {
                index.types.insert(name, definition);
            }
        }
        for function in index.functions.values_mut() {
            function.attributes = group_in(&index.attribute_groups, function.suffix);
        }
        index
    }

    /// Makes the lines of the named function come from `body`, which is asked only if they are read.
    pub fn with_body(mut self, name: &str, body: &'a dyn IrBody) -> Self {
        self.functions.get_mut(name).into_iter().for_each(|function| function.late_body = Some(body));
        self
    }

    pub fn function(&self, name: &str) -> Option<IrFunction<'a>> {
        self.functions.get(name).copied()
    }

    /// Where a part of one of its functions starts in the text.
    pub fn offset_of(&self, part: &'a str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The body of a named struct type such as `%struct.pair`.
    pub fn named_type(&self, name: &str) -> Option<&'a str> {
        self.types.get(name).copied()
    }

    /// The attributes that an instruction's line gives to its call.
    pub fn call_attributes(&self, line: &'a str) -> &'a str {
        let grouped = || group_in(&self.attribute_groups, line.rsplit_once(')').map_or("", |(_, suffix)| suffix));
        line.rsplit_once(" ; attributes ").map_or_else(grouped, |(_, spelled)| spelled)
    }

    /// Whether the function is mentioned other than to define or call it.
    pub fn is_address_taken(&self, name: &str) -> bool {
        let mentioned = || {
            let names = self.text.match_indices('@').filter_map(|(at, _)| global_name(&self.text[at..]));
            names.filter(|(_, after)| !after.starts_with('(')).map(|(name, _)| name).collect()
        };
        self.address_taken.get_or_init(mentioned).contains(name)
    }

    /// The definition of a metadata node such as `!12`.
    pub fn metadata(&self, id: &str) -> Option<&'a str> {
        let nodes = || self.text.lines().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = "));
        let span = |node: &'a str| self.offset_of(node)..self.offset_of(node) + node.len();
        let spans = self.metadata.get_or_init(|| nodes().map(|(id, node)| (id.to_owned(), span(node))).collect());
        self.text.get(spans.get(id)?.clone())
    }

    /// The value of an integer module flag.
    pub fn module_flag(&self, name: &str) -> Option<i64> {
        self.text.rsplit_once(&format!("!\"{name}\", i32 "))?.1.split_once('}')?.0.parse().ok()
    }

    pub fn triple(&self) -> Option<&'a str> {
        Some(self.text.split_once("\ntarget triple = \"")?.1.split_once('"')?.0)
    }
}

fn group_in<'a>(groups: &HashMap<&str, &'a str>, words: &str) -> &'a str {
    words.split([' ', ',']).find_map(|word| groups.get(word).copied()).unwrap_or_default()
}

/// Reads `@name` or `@"any \22name\22"`, and returns the name and the text after it.
pub fn global_name(text: &str) -> Option<(String, &str)> {
    let text = text.strip_prefix('@')?;
    let Some(quoted) = text.strip_prefix('"') else {
        let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte)).count();
        return Some((text[..length].to_owned(), &text[length..]));
    };
    let (mut escaped, after) = quoted.split_once('"')?;
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = escaped.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let (byte, length) =
            if escape.starts_with('\\') { (b'\\', 1) } else { (u8::from_str_radix(escape.get(..2)?, 16).ok()?, 2) };
        bytes.push(byte);
        escaped = &escape[length..];
    }
    bytes.extend(escaped.as_bytes());
    Some((String::from_utf8_lossy(&bytes).into_owned(), after))
}

impl<'a> IrFunction<'a> {
    fn read(line: &'a str, body: &'a str) -> Option<(String, Self)> {
        let (prefix, rest) = line.split_at(line.find(" @")? + 1);
        let (name, rest) = global_name(rest)?;
        let (parameters, suffix) = parenthesized(rest)?;
        Some((name, Self { prefix, parameters, suffix, attributes: "", body, late_body: None }))
    }

    /// Whether the linkage, the calling convention or the like is this keyword.
    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.prefix.split(' ').any(|word| word == keyword)
    }

    /// `None` for the conventions that are not particular to AMD GPUs.
    pub fn gpu_calling_convention(&self) -> Option<&'a str> {
        self.prefix.split(' ').find(|word| word.starts_with("amdgpu_") || *word == "spir_kernel")
    }

    /// The value of a string attribute, which is empty if it has none.
    pub fn attribute(&self, key: &str) -> Option<&'a str> {
        let (_, rest) = self.attributes.split_once(&format!(" \"{key}\""))?;
        Some(rest.strip_prefix("=\"").and_then(|rest| rest.split_once('"')).map_or("", |(value, _)| value))
    }

    /// All its attributes, in braces, or nothing.
    pub fn attribute_group(&self) -> &'a str {
        self.attributes
    }

    /// Whether the function has an attribute such as `convergent` or `optnone`.
    pub fn is(&self, attribute: &str) -> bool {
        self.attributes.split(' ').any(|word| word == attribute)
    }

    /// Each parameter's type, attributes and name.
    pub fn parameters(&self) -> Vec<&'a str> {
        list_items(self.parameters)
    }

    /// The lines of the body.
    pub fn lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.late_body.map_or(self.body, IrBody::text).lines().map(str::trim_start)
    }

    /// Each `extractelement` and `insertelement` whose index is not a constant.
    pub fn indexed_accesses(&self) -> impl Iterator<Item = IndexedAccess<'a>> + use<'a> {
        self.lines().filter_map(|line| {
            let (opcode, operands) = line.split_once(" = ")?.1.split_once(' ')?;
            let position = ["extractelement", "insertelement"].iter().position(|it| *it == opcode)?;
            let operands = list_items(operands);
            let index = *operands.get(position + 1).filter(|index| index.contains('%'))?;
            Some(IndexedAccess { is_write: position == 1, vector: operands[0], index })
        })
    }
}
