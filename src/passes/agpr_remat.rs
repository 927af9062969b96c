//! Makes an AGPR's value again where it is needed, instead of saving it across what clobbers AGPRs.
//!
//! Before: `%0:agpr = V_ACCVGPR_WRITE 12; INLINEASM clobbers; use %0`
//! After:  `INLINEASM clobbers; %1:agpr = V_ACCVGPR_WRITE 12; use %1`
//! Legal because in SSA form a register that is a copy of a constant, or of another register, is so everywhere.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Context, Decline, Outcome};
use crate::analysis::{Edit, Word};
use crate::mir::{BlockId, Inst, InstId, Operand, Place, RegFlags, RegOperand, VReg};
use crate::target::constants::{self, Type};
use crate::target::opcodes;
use crate::target::registers::{RegFile, Shape};

pub fn screen(cx: &Context) -> bool {
    let clobbers = Clobbers::new(cx);
    cx.finds_any(write_directly) || cx.finds_any(|cx, id| remake(cx, id, &clobbers))
}

pub fn run(cx: &mut Context) -> Outcome {
    let clobbers = Clobbers::new(cx);
    cx.rewrite_each(|cx, id| remake(cx, id, &clobbers));
    cx.rewrite_each(write_directly);
    Ok(())
}

/// The calls and the inline asm that take AGPRs.
struct Clobbers {
    /// In layout order.
    insts: Vec<InstId>,
    /// The headers of the loops that hold one.
    loops: HashSet<BlockId>,
}

impl Clobbers {
    fn new(cx: &Context) -> Self {
        let is_fixed_agpr = |operand: RegOperand| operand.physical().is_some() && is_in_agprs(cx, operand);
        let takes_agprs =
            |inst: &Inst| opcodes::is_call(inst) || inst.is_inline_asm() && inst.writes().any(is_fixed_agpr);
        let insts: Vec<_> = cx.insts().filter(|&id| takes_agprs(&cx[id])).collect();
        Self { loops: insts.iter().flat_map(|&id| cx.cfg().loops_around(cx.block_of(id))).collect(), insts }
    }

    fn last_before(&self, cx: &Context, id: InstId) -> Option<InstId> {
        self.insts[..self.insts.partition_point(|&clobber| cx.slot_of(clobber) < cx.slot_of(id))].last().copied()
    }

    /// A value that enters a loop lives through all of it.
    fn separate(&self, cx: &Context, def: InstId, user: InstId) -> bool {
        self.last_before(cx, def) != self.last_before(cx, user)
            || cx.cfg().loops_left(cx.block_of(user), cx.block_of(def)).any(|header| self.loops.contains(&header))
    }
}

fn is_in_agprs(cx: &Context, operand: RegOperand) -> bool {
    cx.shape(operand).is_some_and(|shape| shape.file == RegFile::Agpr)
}

/// Gives the user a fresh copy of each of its AGPR operands that had to outlive a clobber. Later users share it.
fn remake(cx: &Context, user: InstId, clobbers: &Clobbers) -> Option<Edit> {
    if clobbers.insts.is_empty() || cx[user].is_phi() || opcodes::is_terminator(&cx[user]) {
        return None;
    }
    let clobber = clobbers.last_before(cx, user);
    let shares = |&other: &InstId| {
        cx.block_of(other) == cx.block_of(user)
            && cx.slot_of(other) >= cx.slot_of(user)
            && clobbers.last_before(cx, other) == clobber
            && cx.keeps_lanes(Place::Before(user), Place::Before(other))
    };
    let mut edit = Edit::new(cx, format!("made an AGPR value again for {}", cx[user].opcode));
    let mut changed: BTreeMap<InstId, Inst> = BTreeMap::new();
    for reg in cx[user].reads().filter_map(RegOperand::vreg).collect::<BTreeSet<_>>() {
        let def = cx.def(reg).filter(|&def| is_in_agprs(cx, RegOperand::read(reg)) && clobbers.separate(cx, def, user));
        let Some(words) = def.and_then(|def| remakeable(cx, RegOperand::read(reg), def, user)) else { continue };
        let fresh = edit.new_reg(cx.class(reg)?);
        let after = clobber.filter(|&it| cx[it].is_inline_asm() && cx.block_of(it) == cx.block_of(user)).map(|asm| {
            let token = edit.new_reg(cx.class_for(Shape::SGPR));
            let inst = changed.entry(asm).or_insert_with(|| cx[asm].clone());
            inst.operands.push(RegOperand::write(token).with(RegFlags::IMPLICIT).into());
            token
        });
        let definition = build(cx, &mut edit, Place::Before(user), fresh, &words, after);
        edit.insert(Place::Before(user), definition);
        for other in cx.users(reg).into_iter().filter(shares) {
            let inst = changed.entry(other).or_insert_with(|| cx[other].clone());
            *inst = inst.reading_instead(reg, fresh);
        }
    }
    changed.into_iter().for_each(|(id, inst)| edit.replace(id, inst));
    (!edit.steps.is_empty()).then_some(edit)
}

/// The value's words, if each is a constant or is still in a VGPR at the user.
fn remakeable(cx: &Context, value: RegOperand, def: InstId, user: InstId) -> Option<Vec<Word>> {
    let is_read_later = |source: VReg| {
        cx.users(source).into_iter().any(|other| match cx.block_of(other) == cx.block_of(user) {
            true => cx.slot_of(other) >= cx.slot_of(user),
            false => !cx[other].is_phi() && cx.cfg().dominates(cx.block_of(user), cx.block_of(other)),
        })
    };
    let is_at_hand = |word: &Word| match word {
        Word::Computed(source) => cx.is_vgpr(&(*source).into()) && source.vreg().is_some_and(is_read_later),
        _ => true,
    };
    let words = cx.origins(value).filter(|words| words.iter().all(is_at_hand));
    let words = words.or_else(|| cx.decline(user, Decline::ValueNotAtHand))?;
    cx.require(cx.keeps_lanes(Place::Before(def), Place::Before(user)), user, Decline::LanesDiffer)?;
    words.iter().any(|word| *word != Word::Undefined).then_some(words)
}

/// Skips the VGPRs on the way of inline constants into AGPRs.
fn write_directly(cx: &Context, id: InstId) -> Option<Edit> {
    let (result, source) = (cx[id].result()?, opcodes::moved_value(&cx[id])?.reg()?);
    // From an SGPR they would go through a VGPR too.
    let saves_moves =
        |file| file == RegFile::Sgpr || file == RegFile::Vgpr && source.vreg().is_some_and(|it| cx.use_count(it) == 1);
    if !is_in_agprs(cx, RegOperand::read(result)) || !saves_moves(cx.shape(source)?.file) {
        return None;
    }
    let is_inline =
        |word: &Word| word.constant().is_some_and(|value| constants::is_inline(&cx.target, Type::I32, value));
    let words = cx.origins(source).filter(|words| words.iter().all(is_inline))?;
    let mut edit = Edit::new(cx, "wrote inline constants straight into AGPRs");
    let definition = build(cx, &mut edit, Place::Before(id), result, &words, None);
    Some(edit.replacing(id, definition))
}

/// Inserts what leads up to the definition of `result`, and returns that.
/// The writes pretend to read `after`, so that the scheduler does not lift them over the asm that pretends to write it.
pub(super) fn build(
    cx: &Context,
    edit: &mut Edit,
    place: Place,
    result: VReg,
    words: &[Word],
    after: Option<VReg>,
) -> Inst {
    // One VGPR serves all the words that have the same literal.
    let mut staged: HashMap<Operand, Operand> = HashMap::new();
    let mut write = |edit: &mut Edit, agpr: VReg, word: &Word| {
        let mut stage =
            |value: Operand| staged.entry(value.clone()).or_insert_with(|| cx.in_vgpr(edit, place, value)).clone();
        let source = match word {
            Word::Undefined => return Inst::defining(agpr, "IMPLICIT_DEF"),
            Word::Computed(source) => (*source).into(),
            Word::Constant(value) if constants::is_inline(&cx.target, Type::I32, *value) => {
                constants::immediate(*value).into()
            }
            Word::Constant(value) => stage(constants::immediate(*value).into()),
            Word::Symbol(symbol) => stage(symbol.clone()),
        };
        opcodes::vector(agpr, "V_ACCVGPR_WRITE_B32_e64", [source])
            .with_all(after.map(|it| RegOperand::read(it).with(RegFlags::IMPLICIT)))
    };
    if let [word] = words {
        return write(edit, result, word);
    }
    let parts = words.iter().map(|word| {
        let agpr = edit.new_reg(cx.class_for(Shape::AGPR));
        let definition = write(edit, agpr, word);
        edit.insert(place, definition);
        RegOperand::read(agpr)
    });
    opcodes::tuple(result, &parts.collect::<Vec<_>>())
}
