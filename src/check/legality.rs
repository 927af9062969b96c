//! The rules that each new instruction has to keep: SSA, register files and widths, the constant bus and literals.
//!
//! llc's own code breaks some of them where a repair is due, so a replacement may keep a fault, but not add one.

use std::collections::HashSet;

use super::view::{Placed, View};
use crate::analysis::{Code, Edit};
use crate::mir::{Inst, Operand, RegOperand};
use crate::target::constants::{self, Type};
use crate::target::registers::{RegFile, Shape};
use crate::target::{SdwaSupport, Target};

type Rule = fn(&View, &Inst, &Target) -> bool;

const RULES: [(Rule, &str); 7] = [
    (keeps_files, "has an operand in the wrong register file"),
    (keeps_widths, "joins registers of different widths"),
    (keeps_ties, "ties registers of different shapes"),
    (keeps_constant_bus, "reads more scalars than the constant bus carries"),
    (keeps_literals, "has a literal that it cannot encode"),
    (keeps_short_encoding, "needs a VGPR as its second source"),
    (keeps_sdwa, "has no SDWA form with these operands"),
];

/// The first rule that the edit would break, in words.
pub fn violation(code: &Code, edit: &Edit, target: &Target) -> Option<String> {
    let view = View::new(code, edit);
    let breaks = |added: &Placed, rule: Rule| {
        !rule(&view, added.inst, target) && added.replaces.is_none_or(|old| rule(&view, &code[old], target))
    };
    let broken = view.added.iter().enumerate().find_map(|(index, added)| {
        let fault = RULES.iter().find(|(rule, _)| breaks(added, *rule)).map(|&(_, fault)| fault);
        Some(format!("{} {}", added.inst.opcode, fault.or_else(|| ssa_fault(&view, index))?))
    });
    broken.or_else(|| whole_edit_fault(&view, target).map(str::to_owned))
}

fn whole_edit_fault(view: &View, target: &Target) -> Option<&'static str> {
    let mut defined = HashSet::new();
    let defines_twice =
        !view.added.iter().flat_map(|it| it.inst.writes()).filter_map(RegOperand::vreg).all(|it| defined.insert(it));
    let mut lost = view.retired.iter().flat_map(|&id| view.code[id].writes()).filter_map(RegOperand::vreg);
    let is_misaligned = |class| {
        Shape::of_class(class).is_some_and(|shape| shape.is_vector() && shape.words > 1)
            && !class.name().contains("align2")
    };
    if defines_twice {
        Some("a register is defined twice")
    } else if lost.any(|reg| view.def_after(reg).is_none() && view.is_read_after(reg)) {
        Some("a register that is still read loses its definition")
    } else {
        (target.has_unified_accumulators() && view.new_classes().any(is_misaligned)).then_some("a tuple is not aligned")
    }
}

fn ssa_fault(view: &View, index: usize) -> Option<&'static str> {
    let (code, added) = (view.code, view.added[index]);
    let mut old_results = added.inst.writes().filter_map(RegOperand::vreg).filter_map(|reg| code.def(reg));
    if old_results.any(|def| !view.is_retired(def)) {
        return Some("defines a register that has a definition");
    }
    if added.inst.is_phi() || added.inst.is_debug() || view.is_structural() {
        return None;
    }
    let (block, slot) = code.locate(added.place);
    let was_read = |reg| added.replaces.is_some_and(|old| code[old].reads().any(|it| it.vreg() == Some(reg)));
    let is_available = |reg| match view.def_after(reg).map(|def| code.locate(def.place)) {
        Some((home, position)) if home == block => position <= slot && !view.defines_later(reg, index),
        Some((home, _)) => code.cfg().dominates(home, block) || !code.cfg().dominates(block, block),
        None => view.is_old(reg),
    };
    let mut reads = added.inst.reads().filter(|read| !read.is_undef()).filter_map(RegOperand::vreg);
    reads.any(|reg| !was_read(reg) && !is_available(reg)).then_some("reads a register before its definition")
}

fn file(view: &View, operand: &Operand) -> Option<RegFile> {
    Some(view.shape(operand.reg()?)?.file)
}

fn is_vector_alu(inst: &Inst) -> bool {
    inst.name().starts_with("V_") && inst.memory.is_empty() && !inst.name().starts_with("V_INDIRECT")
}

fn keeps_files(view: &View, inst: &Inst, _: &Target) -> bool {
    let is_vector = |operand: &Operand| file(view, operand).is_some_and(|file| file != RegFile::Sgpr);
    let result = inst.operands.first().filter(|_| inst.result_count() > 0).and_then(|result| file(view, result));
    match inst.name() {
        "COPY" | "REG_SEQUENCE" if inst.result().is_some() => {
            result != Some(RegFile::Sgpr) || !inst.arguments().iter().any(is_vector)
        }
        "V_READFIRSTLANE_B32" => result == Some(RegFile::Sgpr) && inst.arguments().iter().all(is_vector),
        name if name.starts_with("V_CMP") => result.is_none_or(|file| file == RegFile::Sgpr),
        name if name.starts_with("V_ACCVGPR_WRITE") => result != Some(RegFile::Vgpr) && result != Some(RegFile::Sgpr),
        name if name.starts_with("S_") => {
            !inst.operands[..inst.result_count() + inst.arguments().len()].iter().any(is_vector)
        }
        name => !name.starts_with("V_") || name.contains("LANE") || result != Some(RegFile::Sgpr),
    }
}

fn keeps_widths(view: &View, inst: &Inst, _: &Target) -> bool {
    let words = |operand: &Operand| Some(view.shape(operand.reg()?)?.words);
    let agree = |left: Option<u32>, right: Option<u32>| left.zip(right).is_none_or(|(left, right)| left == right);
    match (inst.name(), &inst.operands[..]) {
        ("COPY" | "V_READFIRSTLANE_B32" | "V_MOV_B32_e32" | "S_MOV_B32", [result, source, ..]) => {
            agree(words(result), words(source))
        }
        ("REG_SEQUENCE", [result, parts @ ..]) => parts.chunks(2).all(|part| match part {
            [value, Operand::SubRegIndex(index)] => index.words().is_none_or(|place| {
                agree(words(value), Some(place.len() as u32)) && words(result).is_none_or(|all| place.end <= all)
            }),
            _ => false,
        }),
        _ => true,
    }
}

fn keeps_ties(view: &View, inst: &Inst, _: &Target) -> bool {
    inst.reads().all(|read| {
        let def = read.tied_to.map(|at| inst.reg(at.into()).filter(|def| def.is_def()));
        def.is_none_or(|def| def.is_some_and(|def| view.shape(def).zip(view.shape(read)).is_none_or(|(a, b)| a == b)))
    })
}

/// Modifiers and other settings are small numbers, and so are never taken for literals.
fn literals(inst: &Inst, target: &Target) -> HashSet<u32> {
    let values = inst
        .arguments()
        .iter()
        .filter_map(Operand::imm)
        .filter(|&it| (i32::MIN.into()..=u32::MAX.into()).contains(&it));
    let types: &[Type] = if inst.name().contains("16") { &[Type::F32, Type::F16] } else { &[Type::F32] };
    values
        .map(|value| value as u32)
        .filter(|&value| !types.iter().any(|&ty| constants::is_inline(target, ty, value)))
        .collect()
}

fn keeps_constant_bus(view: &View, inst: &Inst, target: &Target) -> bool {
    let is_scalar = |operand: &RegOperand| match operand.physical().map(|reg| reg.name()) {
        Some(name) if operand.is_implicit() => name.starts_with("vcc") || name == "m0",
        Some(name) if name.starts_with("src_") => true,
        _ => !operand.is_implicit() && view.shape(*operand).is_some_and(|shape| !shape.is_vector()),
    };
    let scalars: HashSet<_> = inst.reads().filter(is_scalar).map(|read| (read.reg, read.sub)).collect();
    !is_vector_alu(inst)
        || inst.name().contains("LANE")
        || scalars.len() + literals(inst, target).len() <= target.constant_bus_limit()
}

fn keeps_literals(_: &View, inst: &Inst, target: &Target) -> bool {
    let has_none = inst.name().ends_with("_sdwa") || inst.name().ends_with("_e64") && !target.has_vop3_literals();
    !is_vector_alu(inst) || literals(inst, target).len() <= usize::from(!has_none)
}

fn keeps_short_encoding(view: &View, inst: &Inst, _: &Target) -> bool {
    let at = match inst.name() {
        name if name.starts_with("V_") && name.contains("MK_F") => 2,
        name if name.starts_with("V_") && (name.contains("AK_F") || name.ends_with("_e32")) => 1,
        _ => return true,
    };
    let is_vgpr = |second: &Operand| second.reg().is_some() && file(view, second) != Some(RegFile::Sgpr);
    inst.arguments().get(at).is_none_or(is_vgpr)
}

fn keeps_sdwa(view: &View, inst: &Inst, target: &Target) -> bool {
    let is_vgpr = |source: &Operand| file(view, source) == Some(RegFile::Vgpr);
    let sources = || inst.arguments().iter().skip(1).step_by(2).take_while(|source| source.reg().is_some());
    !inst.name().ends_with("_sdwa")
        || sources().next().is_some()
            && match target.sdwa() {
                SdwaSupport::None => false,
                SdwaSupport::VgprsOnly => sources().all(is_vgpr),
                SdwaSupport::Scalars => true,
            }
}
