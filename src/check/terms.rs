//! The values of registers before and after an edit, as terms over the same inputs.

use std::collections::{HashMap, HashSet};

use super::semantics::{self, Operands, Term, constant};
use super::view::{Placed, View, Word, is_same_operation};
use crate::mir::{Inst, Operand, Place, RegOperand, Slot, SubReg, VReg};
use crate::target::sdwa::Placeholders;

/// Copies are followed this far, and a term that grows longer than this is given up.
const DEEPEST: u32 = 64;
const LONGEST_TERM: usize = 1 << 17;
/// The floats with the operand codes from 240 on, in single and in half precision.
const INLINE_FLOATS: [(f32, u32); 9] = [
    (0.5, 0x3800),
    (-0.5, 0xb800),
    (1.0, 0x3c00),
    (-1.0, 0xbc00),
    (2.0, 0x4000),
    (-2.0, 0xc000),
    (4.0, 0x4400),
    (-4.0, 0xc400),
    (0.159_154_94, 0x3118),
];
pub const UNDEFINED: &str = "(input #xffffffff)";

/// Where EXEC is set outside structured control flow, and where the float mode may be.
#[derive(Default)]
pub struct Boundaries {
    pub exec: Vec<Slot>,
    pub mode: Vec<Slot>,
}

pub struct Terms<'a> {
    pub view: &'a View<'a>,
    pub boundaries: &'a Boundaries,
    pub placeholders: &'a Placeholders,
    /// The registers whose computation is spelled out. Copies always are; anything else is an input.
    pub expanded: HashSet<VReg>,
    pub namesakes: &'a HashMap<Word, Word>,
    pub is_after: bool,
    /// Whether vector values are those of the first active lane, rather than of the lane at hand.
    pub is_in_first_lane: bool,
    /// Where the value that is being compared was computed before the edit.
    pub home: Place,
    /// Inputs and functions, numbered as they come, so that like rewrites give the very same question.
    pub numbers: HashMap<String, u32>,
    /// Why terms that differ need not mean a wrong rewrite.
    pub doubt: Option<String>,
    pub depth: u32,
}

pub fn is_copy(inst: &Inst) -> bool {
    let name = inst.name();
    let is_move = ["S_MOV_B", "V_MOV_B", "AV_MOV_B", "V_ACCVGPR_"].iter().any(|it| name.starts_with(it));
    let is_plain =
        inst.arguments().len() == 1 && inst.reads().all(|it| it.physical().is_none_or(|reg| reg.name() != "m0"));
    matches!(name, "COPY" | "REG_SEQUENCE" | "INSERT_SUBREG" | "IMPLICIT_DEF")
        || is_move && is_plain && !name.contains("16")
}

impl Terms<'_> {
    fn number(&mut self, name: String) -> Term {
        let next = self.numbers.len() as u32;
        constant(*self.numbers.entry(name).or_insert(next))
    }

    fn input(&mut self, name: String) -> Term {
        format!("(input {})", self.number(name))
    }

    /// An input that each lane has its own of.
    fn lane_input(&mut self, name: String) -> Term {
        self.input(if self.is_in_first_lane { name + " in the first lane" } else { name })
    }

    fn epoch(&self, writes: &[Slot], place: Place) -> usize {
        writes.partition_point(|&write| write < self.view.code.locate(place).1)
    }

    /// One word of an operand, as `reader` sees it.
    pub fn word(&mut self, operand: &Operand, word: u32, reader: Placed) -> Option<Term> {
        let Operand::Reg(read) = operand else {
            return Some(operand.imm().map_or_else(
                || self.input(format!("{operand:?} {word}")),
                |value| constant((value >> (32 * word.min(1))) as u32),
            ));
        };
        let word = word + read.sub.map_or(Some(0..1), SubReg::words)?.start;
        match read.vreg() {
            _ if read.is_undef() => Some(UNDEFINED.to_owned()),
            Some(reg) => self.register(reg, word, reader),
            None => self.physical(*read, word, reader),
        }
    }

    pub fn register(&mut self, reg: VReg, word: u32, reader: Placed) -> Option<Term> {
        let code = self.view.code;
        let def = if self.is_after { self.view.def_after(reg) } else { self.view.def_before(reg) };
        let Some(def) = def else { return Some(self.input(format!("{reg:?} {word}"))) };
        let is_spelled = self.depth < DEEPEST && (def.is_new || is_copy(def.inst) || self.expanded.contains(&reg));
        let computed = if is_spelled && def.inst.reg(0).and_then(RegOperand::vreg) == Some(reg) {
            self.result(def, word)
        } else {
            None
        };
        let namesake = self.namesakes.get(&(reg, word)).copied().filter(|_| self.is_after);
        let keeps_operation = def.replaces.is_some_and(|old| is_same_operation(&code[old], def.inst));
        if computed.is_none() && def.is_new && !keeps_operation && namesake.is_none() {
            self.doubt = Some(format!("{} has no model", def.inst.opcode));
        }
        let is_scalar = self.view.shape(RegOperand::read(reg)).is_some_and(|shape| !shape.is_vector());
        let (reg, word) = namesake.unwrap_or((reg, word));
        let input = if is_scalar { Self::input } else { Self::lane_input };
        let term = computed.unwrap_or_else(|| input(self, format!("{reg:?} {word}")));

        let leaves_loop =
            || code.cfg().loops_left(code.locate(def.place).0, code.locate(reader.place).0).next().is_some();
        let exec = &self.boundaries.exec;
        Some(if is_scalar && !term.starts_with('#') && leaves_loop() {
            // The loop goes on for other lanes, so this is the last trip's value rather than this lane's.
            self.lane_input(format!("{reg:?} {word} after its loop"))
        } else if def.is_new
            && namesake.is_none()
            && !is_scalar
            && self.epoch(exec, def.place) != self.epoch(exec, self.home)
        {
            self.input(format!("{reg:?} {word} under another EXEC"))
        } else {
            term
        })
    }

    /// Only a copy that the edit puts right before the reader is followed.
    fn physical(&mut self, read: RegOperand, word: u32, reader: Placed) -> Option<Term> {
        let sets_it = |it: &&Placed| {
            self.is_after
                && it.place == reader.place
                && it.replaces.is_none()
                && it.inst.writes().any(|def| def.reg == read.reg)
        };
        match self.view.added.iter().rfind(sets_it).filter(|it| !std::ptr::eq(it.inst, reader.inst)) {
            Some(&copy) => self.result(copy, word),
            None => {
                let is_vector = self.view.shape(read).is_some_and(|shape| shape.is_vector());
                let input = if is_vector { Self::lane_input } else { Self::input };
                Some(input(self, format!("{:?} {word} {:?}", read.reg, self.view.code.locate(reader.place))))
            }
        }
    }

    /// One word of the instruction's first result. `None` if it has no model.
    pub fn result(&mut self, def: Placed, word: u32) -> Option<Term> {
        self.depth += 1;
        let term = self.unbounded_result(def, word);
        self.depth -= 1;
        term.filter(|term| term.len() <= LONGEST_TERM)
    }

    fn unbounded_result(&mut self, def: Placed, word: u32) -> Option<Term> {
        if let ("V_READFIRSTLANE_B32", [source], true) = (def.inst.name(), def.inst.arguments(), def.is_new) {
            self.doubt = Some("it rests on a value being uniform, or on the first lane's being meant".to_owned());
            let outer = std::mem::replace(&mut self.is_in_first_lane, true);
            let term = self.word(source, 0, def);
            self.is_in_first_lane = outer;
            return term;
        }
        if !is_copy(def.inst) {
            return semantics::evaluate(def.inst, &mut Reader { terms: self, reader: def });
        }
        let (base, parts) = match (def.inst.name(), def.inst.arguments()) {
            ("REG_SEQUENCE" | "IMPLICIT_DEF", parts) => (None, parts),
            (_, [base, parts @ ..]) => (Some(base), parts),
            _ => return None,
        };
        for part in parts.chunks(2) {
            let [value, Operand::SubRegIndex(index)] = part else { return None };
            if index.words()?.contains(&word) {
                return self.word(value, word - index.words()?.start, def);
            }
        }
        base.map_or(Some(UNDEFINED.to_owned()), |base| self.word(base, word, def))
    }
}

struct Reader<'t, 'a, 'r> {
    terms: &'t mut Terms<'a>,
    reader: Placed<'r>,
}

impl Operands for Reader<'_, '_, '_> {
    fn source(&mut self, operand: &Operand, select: &mut i64, bits: u32) -> Option<Term> {
        let name = operand.reg().and_then(RegOperand::physical).map(|reg| reg.name());
        let stand_in =
            self.terms.placeholders.iter().find(|(it, _)| Some(it.register) == name && it.part as i64 == *select);
        let Some((_, inline)) = stand_in else { return self.terms.word(operand, 0, self.reader) };
        *select = 6;
        Some(constant(match i32::from(inline.code) {
            code @ 128..=192 => (code - 128) as u32,
            code @ 193..=208 => (192 - code) as u32,
            code => {
                let (single, half) = *INLINE_FLOATS.get(usize::try_from(code - 240).ok()?)?;
                if bits == 16 { half } else { single.to_bits() }
            }
        }))
    }

    fn condition(&mut self, operand: Option<&Operand>) -> Option<Term> {
        let is_vcc =
            |it: &&Operand| it.reg().and_then(RegOperand::physical).is_some_and(|reg| reg.name().starts_with("vcc"));
        let mask = operand.or_else(|| self.reader.inst.implicit_operands().iter().find(is_vcc))?;
        let last = self.terms.view.shape(mask.reg()?).map_or(0, |shape| shape.words - 1);
        let (low, high) = (self.terms.word(mask, 0, self.reader)?, self.terms.word(mask, last, self.reader)?);
        let lane = self.terms.lane_input("the lane's number".to_owned());
        Some(format!("(opaque {} {low} {high} {lane})", self.terms.number("a lane's bit".to_owned())))
    }

    fn function(&mut self, name: &str) -> Term {
        let reads_mode = self.reader.inst.reads().any(|it| it.physical().is_some_and(|reg| reg.name() == "mode"));
        let mode = reads_mode.then(|| self.terms.epoch(&self.terms.boundaries.mode, self.reader.place));
        self.terms.number(format!("{name} {mode:?}"))
    }
}
