//! Values that are in VGPRs where an SGPR is required. llc stops with "illegal VGPR to SGPR copy", or prints the VGPR.

pub(super) mod constant;
pub(super) mod inreg;
pub(super) mod restore;
pub(super) mod shield;
pub(super) mod uniform;
mod waterfall;

use super::Context;
use crate::analysis::{Edit, Word};
use crate::mir::{Inst, InstId, Operand, Place, RegOperand, VReg};
use crate::target::registers::{RegFile, Shape};
use crate::target::{constants, inline_asm, opcodes};

/// An operand that reads a vector register but has to be scalar.
#[derive(Debug, Clone, Copy)]
struct Demand {
    position: usize,
    value: RegOperand,
}

fn demands(cx: &Context, id: InstId) -> Vec<Demand> {
    let inst = &cx[id];
    let is_scalar =
        |result: RegOperand| result.physical().is_some() && cx.shape(result).is_some_and(|it| !it.is_vector());
    let copy_source = (inst.name() == "COPY" && inst.reg(0).is_some_and(is_scalar)).then_some(1);
    let demand = |position| {
        let value = inst.reg(position).filter(|value| value.vreg().is_some())?;
        cx.shape(value)?.is_vector().then_some(Demand { position, value })
    };
    let demands: Vec<_> = copy_source.into_iter().chain(inline_asm::scalar_inputs(inst)).filter_map(demand).collect();
    if !demands.is_empty() && takes_any_register(cx, inst) { Vec::new() } else { demands }
}

/// MIR shows the constraint `r` as it shows `s`, but that one is content with a VGPR.
fn takes_any_register(cx: &Context, inst: &Inst) -> bool {
    let Some((text, function)) = inline_asm::text(inst).zip(cx.ir_function()) else { return false };
    let start = format!(" \"{}\", \"", text.trim_start_matches('&').trim_matches('"'));
    let constraints = function.lines().filter_map(|line| line.split_once(&start)?.1.split('"').next());
    let mut codes = constraints.flat_map(|list| list.split(',')).filter(|code| !code.contains('{')).peekable();
    codes.peek().is_some() && !codes.any(|code| code.contains('s'))
}

impl Demand {
    /// Builds the value in SGPRs at `place`: constants by moves, the rest from the first active lane.
    /// Also returns each VGPR that was read with the SGPR that it was read into.
    fn materialize(self, cx: &Context, edit: &mut Edit, place: Place) -> Option<(VReg, Vec<(RegOperand, VReg)>)> {
        let mut lanes_read = Vec::new();
        let mut parts = Vec::new();
        for (at, word) in (0..).zip(cx.origins(self.value)?) {
            let sgpr = edit.new_reg(cx.class_for(Shape::SGPR));
            let definition = match word {
                Word::Undefined => Inst::defining(sgpr, "IMPLICIT_DEF"),
                Word::Constant(value) => opcodes::scalar_move(sgpr, constants::immediate(value)),
                Word::Symbol(symbol) => opcodes::scalar_move(sgpr, symbol),
                Word::Computed(_) => {
                    let mut vgpr = cx.word_of(self.value, at)?;
                    if !cx.is_vgpr(&vgpr.into()) {
                        vgpr =
                            RegOperand::read(edit.define(place, cx.class_for(Shape::VGPR), |it| Inst::copy(it, vgpr)));
                    }
                    lanes_read.push((vgpr, sgpr));
                    opcodes::read_first_lane(sgpr, vgpr)
                }
            };
            edit.insert(place, definition);
            parts.push(RegOperand::read(sgpr));
        }
        let whole = match parts.as_slice() {
            [part] => part.vreg()?,
            _ => {
                let class = cx.class_for(Shape { file: RegFile::Sgpr, words: parts.len() as u32 });
                edit.define(place, class, |tuple| opcodes::tuple(tuple, &parts))
            }
        };
        Some((whole, lanes_read))
    }

    /// Makes `inst`, a copy of the demanding instruction, read the SGPRs instead.
    fn satisfy(self, inst: &mut Inst, scalar: VReg) {
        inst.operands[self.position] =
            Operand::Reg(RegOperand { tied_to: self.value.tied_to, ..RegOperand::read(scalar) });
    }
}

/// The edit that meets the chosen demands of an instruction right before it.
fn meet(cx: &Context, id: InstId, description: &str, mut is_chosen: impl FnMut(Demand) -> bool) -> Option<Edit> {
    let chosen: Vec<_> = demands(cx, id).into_iter().filter(|&demand| is_chosen(demand)).collect();
    chosen.first()?;
    let (mut edit, mut inst) = (Edit::new(cx, description), cx[id].clone());
    for demand in chosen {
        demand.satisfy(&mut inst, demand.materialize(cx, &mut edit, Place::Before(id))?.0);
    }
    Some(edit.replacing(id, inst))
}
