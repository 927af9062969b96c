//! Repairs that have to come before instruction selection, on releases that `rllc-ir` cannot serve.
//!
//! They work on the IR as the llc in use prints it, one instruction a line, and only put new instructions in front of
//! an operand. What they leave means the same, but no longer has the shape that llc selects wrongly.

mod constants;
mod in_place;
mod indices;
mod sums;

use std::collections::HashSet;

pub use in_place::hidden_operands;

use super::Rewrite;
use super::outline::Outline;
use crate::mir::ir::{global_name, list_items};
use crate::target::{Defect, Release};

#[derive(Debug)]
pub struct Respelling {
    pub name: &'static str,
    pub summary: &'static str,
    defect: Defect,
    /// `None` for one that is made only in the functions that a MIR pass has given up on.
    may_apply: Option<fn(&Outline) -> bool>,
    /// Changes the instruction, and says what it did.
    apply: fn(&mut Instruction, &mut Writer) -> Option<&'static str>,
}

impl Respelling {
    fn apply_in(&self, function: &str, instruction: &mut Instruction, writer: &mut Writer) -> Option<Rewrite> {
        let description = (self.apply)(instruction, writer)?.into();
        Some(Rewrite { pass: self.name, function: function.into(), description })
    }
}

pub static RESPELLINGS: &[Respelling] = &[
    Respelling {
        name: "ir-narrow-index",
        summary: "Zero-extends a narrow vector index",
        defect: Defect::NarrowIndexSignExtended,
        may_apply: Some(|outline| outline.has_narrow_index),
        apply: indices::widen_index,
    },
    Respelling {
        name: "ir-byte-insert",
        summary: "Widens a short vector of bytes for a write at a dynamic index",
        defect: Defect::ByteInsertClobbersNext,
        may_apply: Some(|outline| outline.indexed_writes.range(..=indices::LONGEST_PACKED_BYTES).next().is_some()),
        apply: indices::widen_bytes,
    },
    Respelling {
        name: "ir-opaque-vector",
        summary: "Keeps a read at a divergent index from becoming a scalar load (on request)",
        defect: Defect::DivergentElementLoadIsScalar,
        may_apply: None,
        apply: indices::hide_vector,
    },
    Respelling {
        name: "ir-opaque-term",
        summary: "Keeps what is not a sum out of a dot product (on request)",
        defect: Defect::AnyOperationJoinsDotProduct,
        may_apply: None,
        apply: sums::hide_terms,
    },
    Respelling {
        name: "ir-zero-minuend",
        summary: "Keeps 0 - x from being taken for -x",
        defect: Defect::SubtractionFromZeroNegates,
        may_apply: Some(|outline| outline.subtracts_from_zero),
        apply: constants::hide_zero_minuend,
    },
    Respelling {
        name: "ir-negative-zero",
        summary: "Keeps a half-precision -0 in a vector from being taken for +0",
        defect: Defect::PackedNegativeZeroDropped,
        may_apply: Some(|outline| outline.has_negative_half_zero),
        apply: constants::hide_negative_zero,
    },
];

/// A pass on IR that a MIR pass has asked for, and the function in which.
pub type Remedy = (&'static str, String);

/// Those that this release needs, and that the module's outline does not rule out.
pub fn screened(outline: Option<&Outline>, release: Release, remedies: &[Remedy]) -> Vec<&'static Respelling> {
    let may_apply = |it: &Respelling| {
        it.may_apply.map_or(remedies.iter().any(|(pass, _)| *pass == it.name), |screen| outline.is_none_or(screen))
    };
    RESPELLINGS.iter().filter(|it| release.has(it.defect) && may_apply(it)).collect()
}

/// The new text and what was changed, which may be nothing.
pub fn respell(ir: &str, respellings: &[&'static Respelling], remedies: &[Remedy]) -> (String, Vec<Rewrite>) {
    let mut writer = Writer::for_text(ir);
    let (mut rewrites, mut function) = (Vec::new(), String::new());
    for line in ir.lines() {
        if line.starts_with("define ") {
            function = line.find(" @").and_then(|at| global_name(&line[at + 1..])).unwrap_or_default().0;
            writer.sums_and_products.clear();
        }
        let made_before = rewrites.len();
        if let Some(mut instruction) = Instruction::read(line) {
            let is_asked_for = |name| remedies.iter().any(|remedy| (remedy.0, &remedy.1) == (name, &function));
            for respelling in respellings.iter().filter(|it| it.may_apply.is_some() || is_asked_for(it.name)) {
                rewrites.extend(respelling.apply_in(&function, &mut instruction, &mut writer));
            }
            if rewrites.len() > made_before {
                writer.line(&instruction.to_string());
                continue;
            }
        }
        writer.line(line);
    }
    if writer.reads_lanes && !ir.contains(&format!("{READ_FIRST_LANE}(")) {
        writer.line(&format!("declare i32 {READ_FIRST_LANE}(i32)"));
    }
    (writer.text, rewrites)
}

/// Newer releases add the type to the name as they read it.
const READ_FIRST_LANE: &str = "@llvm.amdgcn.readfirstlane";

#[derive(Default)]
struct Writer {
    text: String,
    /// Of the names of new values; the module has none that starts with it.
    prefix: String,
    value_count: usize,
    can_read_lanes: bool,
    reads_lanes: bool,
    /// The values of the current function, so far, that are one or the other.
    sums_and_products: HashSet<String>,
}

impl Writer {
    fn for_text(ir: &str) -> Self {
        Self {
            // A lane read without a token would not verify there.
            can_read_lanes: !ir.contains("@llvm.experimental.convergence."),
            prefix: (0..).map(|number| format!("%rllc{number}.")).find(|it| !ir.contains(it)).unwrap_or_default(),
            ..Self::default()
        }
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    /// Writes an instruction, and returns its result as an operand of type `ty`.
    fn value(&mut self, ty: &str, instruction: &str) -> Operand {
        self.value_count += 1;
        let name = format!("{}{}", self.prefix, self.value_count);
        self.line(&format!("  {name} = {instruction}"));
        Operand { ty: ty.to_owned(), value: name }
    }

    /// A 0 that instruction selection cannot see, but the operand folding after it can.
    fn opaque_zero(&mut self) -> Option<Operand> {
        self.reads_lanes |= self.can_read_lanes;
        self.can_read_lanes.then(|| self.value("i32", &format!("call i32 {READ_FIRST_LANE}(i32 0)")))
    }

    /// The same in each element of a value that is shaped like `model`, as the integer type `element`.
    fn opaque_zeros(&mut self, model: &Operand, element: &str) -> Option<Operand> {
        let (length, bits): (u64, u32) = (model.elements()?.0, element.strip_prefix('i')?.parse().ok()?);
        let mut zero = self.opaque_zero()?;
        if bits != 32 {
            zero = self.cast(if bits < 32 { "trunc" } else { "zext" }, &zero, element);
        }
        if model.ty.starts_with('<') {
            let ty = format!("<{length} x {element}>");
            let first = self.value(&ty, &format!("insertelement {ty} poison, {zero}, i32 0"));
            zero = self.value(&ty, &format!("shufflevector {first}, {ty} poison, <{length} x i32> zeroinitializer"));
        }
        Some(zero)
    }

    fn cast(&mut self, cast: &str, operand: &Operand, ty: &str) -> Operand {
        self.value(ty, &format!("{cast} {operand} to {ty}"))
    }
}

#[derive(Clone)]
struct Operand {
    ty: String,
    value: String,
}

impl Operand {
    /// Only for types that are one word or a vector. `None` for others, and for metadata.
    fn read(text: &str) -> Option<Self> {
        let type_length = if text.starts_with('<') { text.find("> ")? + 1 } else { text.find(' ')? };
        Some(Self { ty: text[..type_length].to_owned(), value: text[type_length + 1..].to_owned() })
    }

    /// The number of elements, 1 for a scalar, and their type.
    fn elements(&self) -> Option<(u64, &str)> {
        let Some(vector) = self.ty.strip_prefix('<') else { return Some((1, &self.ty)) };
        let (length, element) = vector.strip_suffix('>')?.split_once(" x ")?;
        Some((length.parse().ok()?, element))
    }

    fn is_constant(&self) -> bool {
        !self.value.starts_with('%')
    }
}

impl std::fmt::Display for Operand {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.ty, self.value)
    }
}

/// One of the few instructions that are respelled.
struct Instruction<'a> {
    /// The indentation and the name.
    result: &'a str,
    opcode: &'a str,
    /// The flags, each followed by a space.
    flags: &'a str,
    /// The operands, then the metadata.
    items: Vec<String>,
}

impl<'a> Instruction<'a> {
    fn read(line: &'a str) -> Option<Self> {
        const FLAGS: [&str; 11] =
            ["nuw", "nsw", "nneg", "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
        let quoted = line.strip_prefix("  %\"").map(|name| Some(name.find('"')? + 5));
        let name_length = quoted.unwrap_or_else(|| line.find(" = "))?;
        let (result, rest) = line.split_at(name_length);
        let (opcode, rest) = rest.strip_prefix(" = ").filter(|_| result.starts_with("  %"))?.split_once(' ')?;
        if !matches!(
            opcode,
            "extractelement" | "insertelement" | "shufflevector" | "fsub" | "add" | "mul" | "zext" | "sext" | "trunc"
        ) {
            return None;
        }
        let (flags, operands) =
            rest.split_at(rest.split(' ').take_while(|it| FLAGS.contains(it)).map(|it| it.len() + 1).sum());
        Some(Self { result, opcode, flags, items: list_items(operands).into_iter().map(str::to_owned).collect() })
    }

    fn operand(&self, at: usize) -> Option<Operand> {
        Operand::read(self.items.get(at)?)
    }

    fn set(&mut self, at: usize, operand: &Operand) {
        self.items[at] = operand.to_string();
    }
}

impl std::fmt::Display for Instruction<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} = {} {}{}", self.result, self.opcode, self.flags, self.items.join(", "))
    }
}
