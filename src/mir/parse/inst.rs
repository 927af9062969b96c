//! Reads one instruction and its operands.

use std::collections::HashMap;

use super::function::block_number;
use super::scan::{self, Separator};
use crate::mir::function::VRegName;
use crate::mir::operand::FLAG_WORDS;
use crate::mir::{
    Attachment, Bundling, Function, Inst, InstFlags, MemOperand, Opcode, Operand, PhysReg, Reg, RegClass, RegFlags,
    RegOperand, SubReg, VReg,
};

const ATTACHMENT_KEYWORDS: [&str; 9] = [
    "debug-location",
    "debug-instr-number",
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
];

/// What a `%` introduces other than a register, a block or a subregister index.
const OTHER_ENTITIES: [&str; 6] = ["stack", "fixed-stack", "const", "jump-table", "ir", "ir-block"];

/// Finds a function's virtual registers by the names that the text gives them.
#[derive(Default)]
pub(super) struct VRegTable {
    /// Those that are not at the index of their number, as llc's all are.
    displaced: HashMap<VRegName, VReg>,
}

impl VRegTable {
    pub fn find(&mut self, function: &mut Function, text: &str) -> Result<VReg, String> {
        let name = match text.parse::<u32>() {
            Ok(number) if number < 1 << 31 => VRegName::Numbered(number),
            _ if text.starts_with(|first: char| !first.is_ascii_digit()) => VRegName::Named(text.into()),
            _ => return Err(format!("`%{text}` is not a register")),
        };
        if let VRegName::Numbered(number) = name
            && function.vregs.get(number as usize).is_some_and(|info| info.name == name)
        {
            return Ok(VReg(number));
        }
        if let Some(&reg) = self.displaced.get(&name) {
            return Ok(reg);
        }
        let reg = function.declare_vreg(name);
        if name != VRegName::Numbered(reg.0) {
            self.displaced.insert(name, reg);
        }
        Ok(reg)
    }
}

pub(super) fn inst(mut line: &str, function: &mut Function, vregs: &mut VRegTable) -> Result<Inst, String> {
    let mut operands = Vec::with_capacity(line.bytes().filter(|&byte| byte == b',').count() + 2);
    let (mut item, mut separator) = scan::item(&mut line)?;
    while let Some(result) = register(item, function, vregs)? {
        operands.push(result.with(RegFlags::DEF).into());
        if !matches!(separator, Separator::Comma | Separator::Equals) {
            return Err("expected `=` after the results".to_owned());
        }
        (item, separator) = scan::item(&mut line)?;
    }

    // Flags are in lower case, and opcodes start with a capital.
    let start = item.find(|letter: char| letter.is_ascii_uppercase()).ok_or("expected an opcode")?;
    let (flags, (opcode, first_operand)) = (item[..start].trim_end(), scan::word(&item[start..]));
    let mut inst = Inst {
        opcode: Opcode::new(opcode),
        flags: (!flags.is_empty()).then(|| InstFlags::new(flags)),
        operands,
        attachments: Vec::new(),
        memory: Vec::new(),
        bundling: Bundling::Alone,
    };

    item = first_operand.trim_ascii_start();
    let mut is_padded = first_operand.starts_with("  ");
    loop {
        match attachment(item, is_padded) {
            Some(attachment) => push_exact(&mut inst.attachments, attachment),
            None if item.is_empty() && separator != Separator::Comma => {}
            None => inst.operands.push(operand(item, function, vregs)?),
        }
        if separator != Separator::Comma {
            break;
        }
        is_padded = line.starts_with("  ");
        (item, separator) = scan::item(&mut line)?;
    }
    while matches!(separator, Separator::DoubleColon | Separator::Comma) {
        (item, separator) = scan::item(&mut line)?;
        push_exact(&mut inst.memory, MemOperand(item.into()));
    }
    match separator {
        Separator::Equals => return Err("unexpected `=`".to_owned()),
        Separator::BundleStart => inst.bundling = Bundling::Head,
        _ => {}
    }
    Ok(inst)
}

/// Nearly all of these lists hold one item, and `push` alone would make room for four.
fn push_exact<T>(list: &mut Vec<T>, item: T) {
    if list.is_empty() {
        list.reserve_exact(1);
    }
    list.push(item);
}

fn attachment(item: &str, is_padded: bool) -> Option<Attachment> {
    let (keyword, value) = scan::word(item);
    let value = value.strip_prefix(' ').filter(|_| ATTACHMENT_KEYWORDS.contains(&keyword))?;
    Some(Attachment { keyword: keyword.into(), value: value.into(), is_padded })
}

fn operand(text: &str, function: &mut Function, vregs: &mut VRegTable) -> Result<Operand, String> {
    if let Ok(value) = text.parse() {
        return Ok(Operand::Imm(value));
    }
    if let Some(reg) = register(text, function, vregs)? {
        return Ok(reg.into());
    }
    if let Some((block, _)) = text.strip_prefix("%bb.").and_then(block_number) {
        return Ok(Operand::Block(block));
    }
    if let Some(index) = text.strip_prefix("%subreg.") {
        return Ok(SubReg::new(index).into());
    }
    if let Some((value, explanation)) = text.strip_suffix(" */").and_then(|text| text.split_once(" /* "))
        && let Ok(value) = value.parse()
    {
        return Ok(Operand::Explained(value, explanation.into()));
    }
    if text.is_empty() { Err("expected an operand".to_owned()) } else { Ok(Operand::Other(text.into())) }
}

/// `None` if the text is some other kind of operand.
fn register(mut text: &str, function: &mut Function, vregs: &mut VRegTable) -> Result<Option<RegOperand>, String> {
    let mut flags = RegFlags::empty();
    while !text.starts_with(['%', '$']) {
        let (word, rest) = scan::word(text);
        let Some(flag) = flag(word) else { return Ok(None) };
        flags |= flag;
        text = rest.trim_ascii_start();
    }
    let (name, mut rest) = scan::word(&text[1..]);
    let reg = if text.starts_with('$') {
        Reg::Physical(PhysReg::new(name))
    } else if rest.starts_with('.') && (matches!(name, "bb" | "subreg") || OTHER_ENTITIES.contains(&name)) {
        return Ok(None);
    } else {
        Reg::Virtual(vregs.find(function, name)?)
    };

    let mut operand = RegOperand::read(reg).with(flags);
    if let Some((sub, after)) = rest.strip_prefix('.').map(scan::word) {
        (operand.sub, rest) = (Some(SubReg::new(sub)), after);
    }
    if let (Some((class, after)), Reg::Virtual(reg)) = (rest.strip_prefix(':').map(scan::word), reg) {
        function.set_class(reg, RegClass::new(class));
        (operand, rest) = (operand.with(RegFlags::SHOWS_CLASS), after);
    }
    while let Some((inside, after)) = rest.trim_ascii_start().strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        match inside.strip_prefix("tied-def ") {
            Some(index) => operand.tied_to = Some(index.parse().map_err(|_| format!("`{inside}` names no operand"))?),
            None => operand.ty = Some(inside.into()),
        }
        rest = after;
    }
    if rest.is_empty() { Ok(Some(operand)) } else { Err(format!("unexpected `{rest}` after a register")) }
}

fn flag(word: &str) -> Option<RegFlags> {
    match word {
        "implicit" => Some(RegFlags::IMPLICIT),
        "implicit-def" => Some(RegFlags::IMPLICIT | RegFlags::DEF),
        "def" => Some(RegFlags::DEF),
        _ => FLAG_WORDS.iter().find(|(name, _)| *name == word).map(|&(_, flag)| flag),
    }
}
