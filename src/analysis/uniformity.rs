//! Proves that all active lanes hold the same value in a vector register.
//!
//! A value is uniform unless something that it depends on differs by lane. So the proof is a search of its
//! dependencies, and whatever is not understood counts as divergent.

use std::collections::HashSet;

use super::{Code, Word};
use crate::mir::{BlockId, Inst, InstId, Operand, PhysReg, RegOperand};
use crate::target::opcodes;
use crate::target::registers::is_exec;

/// What is to be shown of a register, as it is read in a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Claim {
    operand: RegOperand,
    block: BlockId,
    /// An SGPR that holds a bit for each lane is uniform only if the active lanes' bits agree.
    is_lane_mask: bool,
}

/// Keeps what it has proved; good for as long as edits keep the values of registers.
#[derive(Default)]
pub struct Uniformity {
    /// The VGPRs in which uniform arguments arrive.
    uniform_arguments: HashSet<PhysReg>,
    divergent_loops: HashSet<BlockId>,
    /// Blocks where lanes that took different paths may meet.
    joins: HashSet<BlockId>,
    proved: HashSet<Claim>,
}

impl Uniformity {
    pub fn new(code: &Code, uniform_arguments: HashSet<PhysReg>) -> Self {
        let mut uniformity = Self { uniform_arguments, ..Self::default() };
        for id in code.insts() {
            let (inst, block) = (&code[id], code.block_of(id));
            if matches!(inst.name(), "SI_END_CF" | "SI_ELSE") {
                uniformity.joins.insert(block);
            }
            if !opcodes::is_divergent_branch(inst) {
                continue;
            }
            for successor in code.cfg().successors(block) {
                uniformity.divergent_loops.extend(code.cfg().loops_left(block, successor));
                if !code.cfg().dominates(successor, block) {
                    uniformity.joins.insert(successor);
                }
            }
        }
        uniformity
    }

    pub fn is_uniform(&mut self, code: &Code, operand: RegOperand, user: InstId) -> bool {
        let mut pending = vec![Claim { operand: operand.reread(), block: code.block_of(user), is_lane_mask: false }];
        let mut seen = HashSet::new();
        while let Some(claim) = pending.pop() {
            if !self.proved.contains(&claim) && seen.insert(claim) {
                let Some(premises) = self.premises(code, claim) else { return false };
                pending.extend(premises);
            }
        }
        self.proved.extend(seen);
        true
    }

    /// The claims from which this one follows, or `None` if it may be false.
    fn premises(&self, code: &Code, claim: Claim) -> Option<Vec<Claim>> {
        let Claim { operand, block, is_lane_mask } = claim;
        if operand.is_undef() || operand.physical().is_some_and(is_exec) {
            return Some(Vec::new());
        }
        let shape = code.shape(operand);
        if !is_lane_mask && shape.is_some_and(|shape| !shape.is_vector()) {
            return Some(Vec::new());
        }
        if let Some(reg) = operand.physical() {
            return (block == code.blocks()[0].id && self.uniform_arguments.contains(&reg)).then(Vec::new);
        }
        if !is_lane_mask && let Some(words) = shape.map(|shape| shape.words).filter(|&words| words > 1) {
            return (0..words).map(|word| Some(Claim { operand: code.word_of(operand, word)?, ..claim })).collect();
        }

        let def = code.def(operand.vreg()?)?;
        let (inst, home) = (&code[def], code.block_of(def));
        if inst.name() == "IMPLICIT_DEF" || !is_lane_mask && code.constant(&operand.into()).is_some() {
            return Some(Vec::new());
        }
        // Lanes that left a loop on different trips saw different runs of the definition.
        if code.cfg().loops_left(home, block).any(|header| self.divergent_loops.contains(&header)) {
            return None;
        }
        let about = |operand: RegOperand, is_lane_mask| Claim { operand: operand.reread(), block: home, is_lane_mask };
        if inst.is_phi() {
            return self.phi_premises(code, def, claim);
        }
        if !is_lane_mask && let Some((origin, _)) = code.step_back(operand) {
            return Some(if let Word::Computed(source) = origin { vec![about(source, false)] } else { Vec::new() });
        }
        if let Some(source) = opcodes::moved_value(inst) {
            let is_result = |reg: RegOperand| reg.vreg().is_none() && follows_physical_def(code, def, reg);
            return match source {
                Operand::Reg(source) if not_scc(*source).is_none() => Some(Vec::new()),
                Operand::Reg(source) if !is_result(*source) => Some(vec![about(*source, is_lane_mask)]),
                Operand::Reg(source) => (!is_lane_mask && !code.shape(*source)?.is_vector()).then(Vec::new),
                _ => matches!(source.imm(), Some(0 | -1 | 0xffff_ffff)).then(Vec::new),
            };
        }
        if is_lane_mask && inst.name().starts_with("S_") {
            return mask_logic(inst).then(|| inst.reads().filter_map(not_scc).map(|reg| about(reg, true)).collect());
        }
        operand_claims(code, def)
    }

    fn phi_premises(&self, code: &Code, phi: InstId, claim: Claim) -> Option<Vec<Claim>> {
        let block = code.block_of(phi);
        let incoming =
            code[phi].reads().map(|value| RegOperand { sub: value.sub.or(claim.operand.sub), ..value.reread() });
        let is_defined = |value: &RegOperand| {
            code.origins(*value).is_none_or(|words| words.iter().any(|word| *word != Word::Undefined))
        };
        let incoming: Vec<_> = incoming.filter(is_defined).collect();
        let is_one_value = incoming.windows(2).all(|pair| pair[0] == pair[1]);
        let splits_twice = claim.operand.sub.is_some() && code[phi].reads().any(|value| value.sub.is_some());
        let is_known = (is_one_value || !self.joins.contains(&block)) && !splits_twice;
        is_known.then(|| incoming.into_iter().map(|operand| Claim { operand, block, ..claim }).collect())
    }
}

/// What makes the results of an instruction uniform, if it treats each lane alike.
fn operand_claims(code: &Code, id: InstId) -> Option<Vec<Claim>> {
    let is_vcc = |operand: RegOperand| operand.physical().is_some_and(|reg| reg.name().starts_with("vcc"));
    let mut claims = Vec::new();
    // A carry in VCC leads on to the instruction that set it.
    let mut next = Some(id);
    while let Some(id) = next.take() {
        let inst = &code[id];
        let sets_vcc = inst.name() == "COPY" && inst.writes().any(is_vcc);
        let is_tuple = matches!(inst.name(), "REG_SEQUENCE" | "INSERT_SUBREG");
        if !(sets_vcc
            || is_tuple
            || opcodes::is_lanewise(inst)
            || opcodes::is_shared_load(inst)
            || is_indexed_access(inst))
        {
            return None;
        }
        let about = |operand: RegOperand, is_lane_mask| Claim {
            operand: operand.reread(),
            block: code.block_of(id),
            is_lane_mask,
        };
        let arguments: Vec<_> = inst.arguments().iter().filter_map(Operand::reg).collect();
        let is_mask = |at: usize| at + 1 == arguments.len() && (sets_vcc || reads_lane_mask(inst));
        claims.extend(arguments.iter().enumerate().map(|(at, &argument)| about(argument, is_mask(at))));
        for read in inst.implicit_operands().iter().filter_map(Operand::reg).filter(|operand| !operand.is_def()) {
            if is_vcc(read) {
                next = Some(code.preceding(id).find(|&earlier| code[earlier].writes().any(is_vcc))?);
            } else if read.vreg().is_some() {
                claims.push(about(read, false));
            }
        }
    }
    Some(claims)
}

fn not_scc(operand: RegOperand) -> Option<RegOperand> {
    operand.physical().is_none_or(|reg| reg.name() != "scc").then_some(operand)
}

/// Whether a physical register may hold something else than the argument that arrived in it.
fn follows_physical_def(code: &Code, reader: InstId, operand: RegOperand) -> bool {
    code.preceding(reader).any(|id| code[id].writes().any(|written| written.reg == operand.reg))
}

/// Whether the instruction treats each lane's bit alike.
fn mask_logic(inst: &Inst) -> bool {
    let family = inst.name().split('_').nth(1);
    matches!(family, Some("AND" | "OR" | "XOR" | "ANDN2" | "ORN2" | "NAND" | "NOR" | "XNOR" | "NOT" | "CSELECT"))
        && !inst.name().contains("EXEC")
        && inst.arguments().iter().all(|argument| argument.reg().is_some() || matches!(argument.imm(), Some(0 | -1)))
}

/// Whether the last explicit register is a condition or a carry.
fn reads_lane_mask(inst: &Inst) -> bool {
    inst.name().ends_with("_e64")
        && ["V_CNDMASK", "V_ADDC", "V_SUBB"].iter().any(|prefix| inst.name().starts_with(prefix))
}

/// The index is in M0 or an SGPR, so it is the same for all lanes.
fn is_indexed_access(inst: &Inst) -> bool {
    inst.name().starts_with("V_MOVRELS_B32") || inst.name().starts_with("V_INDIRECT_REG_")
}
