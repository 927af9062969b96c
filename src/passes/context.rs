//! What a pass is given: one function, what is known about it, and the means to change it.

use std::ops::Deref;

use super::{Limit, Pass, Rewrite, decline};
use crate::analysis::{Code, Edit};
use crate::check::{self, Equivalence, Verifier};
use crate::mir::SourceLine;
use crate::mir::ir::{IrFunction, IrIndex};
use crate::mir::{Bundling, InstId, Operand, Place, RegClass, RegOperand, VReg};
use crate::target::budget::Budget;
use crate::target::registers::{RegFile, Shape};
use crate::target::sdwa::Placeholders;
use crate::target::{Target, constants, opcodes};

pub struct Context<'a> {
    pub code: Code<'a>,
    pub target: Target,
    pub ir: &'a IrIndex<'a>,
    /// The stand-ins for this function's SDWA inline constants.
    pub placeholders: Placeholders,
    pub can_patch_output: bool,
    pub(super) pass: Option<&'static Pass>,
    pub(super) rewrites: &'a mut Vec<Rewrite>,
    pub(super) limit: Limit,
    /// `None` unless rewrites are to be proved.
    pub(super) verifier: Option<Verifier>,
    pub(super) solver_error: Option<std::io::Error>,
    /// The rewrites that failed a check, and whether each was a repair.
    pub(super) rejected: Vec<(String, bool)>,
    pub(super) pending: Option<decline::Pending>,
}

impl<'a> Deref for Context<'a> {
    type Target = Code<'a>;

    fn deref(&self) -> &Code<'a> {
        &self.code
    }
}

impl<'a> Context<'a> {
    /// The IR that this function was made from.
    pub fn ir_function(&self) -> Option<IrFunction<'a>> {
        self.ir.function(&self.name)
    }

    pub fn is_kernel(&self) -> bool {
        let convention = self.ir_function().and_then(|function| function.gpu_calling_convention());
        matches!(convention, Some("amdgpu_kernel" | "spir_kernel"))
    }

    pub fn budget(&self) -> Option<Budget> {
        let mut shapes =
            (0..self.vreg_count()).filter_map(|index| self.shape(RegOperand::read(VReg::from_index(index))));
        Some(Budget::of(&self.target, self.ir_function()?, shapes.any(|shape| shape.file == RegFile::Agpr)))
    }

    /// Whether GlobalISel, rather than SelectionDAG, chose the instructions.
    pub fn is_from_global_isel(&self) -> bool {
        self.header.text("selected").is_some_and(|value| value.trim() == "true")
    }

    /// Inserts a move into a new VGPR, and returns the operand that reads it.
    pub fn in_vgpr(&self, edit: &mut Edit, place: Place, value: Operand) -> Operand {
        let value = value.reg().map_or(value, |reg| reg.reread().into());
        edit.define(place, self.class_for(Shape::VGPR), |reg| opcodes::vector_move(reg, value)).into()
    }

    /// The same by an instruction that is no move, so that llc does not fold the value back in.
    pub fn kept_in_vgpr(&self, edit: &mut Edit, place: Place, value: Operand) -> Operand {
        let definition = |reg| match value.imm().map(|value| constants::immediate((value as u32).reverse_bits())) {
            Some(reversed) => opcodes::vector(reg, "V_BFREV_B32_e32", [reversed.into()]),
            None => opcodes::vector(reg, "V_MAX_U32_e64", [value.clone(), value]),
        };
        edit.define(place, self.class_for(Shape::VGPR), definition).into()
    }

    pub fn class_for(&self, shape: Shape) -> RegClass {
        shape.class(&self.target)
    }

    /// The instructions that a pass may change, in layout order.
    pub fn candidates(&self) -> impl Iterator<Item = InstId> + '_ {
        self.insts().filter(|&id| self[id].bundling == Bundling::Alone && !self[id].is_debug())
    }

    pub fn finds_any(&self, find: impl Fn(&Self, InstId) -> Option<Edit>) -> bool {
        self.candidates().any(|id| find(self, id).is_some())
    }

    /// Offers each instruction to `find`, and applies what it returns.
    pub fn rewrite_each(&mut self, mut find: impl FnMut(&Self, InstId) -> Option<Edit>) {
        for id in self.candidates().collect::<Vec<_>>() {
            if !self.is_removed(id)
                && let Some(edit) = find(self, id)
            {
                self.apply(edit);
            }
        }
    }

    /// Whether the limit on rewrites leaves no room for another repair.
    pub fn is_at_limit(&self) -> bool {
        self.limit.forbids(true, self.rewrites)
    }

    /// Whether the named pass has changed this function.
    pub fn has_rewrite_by(&self, pass: &str) -> bool {
        self.rewrites.iter().rev().take_while(|it| it.function == self.name).any(|it| it.pass == pass)
    }

    fn source_line(&self, edit: &Edit) -> Option<SourceLine> {
        edit.sites().find_map(|id| SourceLine::of(&self[id], self.ir))
    }

    fn check(&mut self, edit: &Edit) -> Result<Option<Equivalence>, String> {
        check::violation(&self.code, edit, &self.target).map_or(Ok(()), Err)?;
        match self.verifier.as_mut().map(|verifier| verifier.verify(&self.code, edit, &self.placeholders)).transpose() {
            Ok(Some(Equivalence::Refuted(fault))) => Err(fault),
            Ok(check) => Ok(check),
            Err(error) => {
                self.solver_error = Some(error);
                Ok(None)
            }
        }
    }

    /// Makes and records a rewrite. Returns false, with nothing changed, at the limit on rewrites, at a bundle, or
    /// if it fails a check.
    pub fn apply(&mut self, edit: Edit) -> bool {
        let Some(pass) = self.pass.filter(|_| !edit.disturbs_bundle(self)) else { return false };
        let is_repair = pass.is_repair && !edit.is_optional;
        if self.limit.forbids(is_repair, self.rewrites) {
            return false;
        }
        let check = match self.check(&edit) {
            Ok(check) => check,
            Err(fault) => {
                self.rejected
                    .push((format!("{} went wrong where it {}: {fault}", pass.name, edit.description), is_repair));
                return false;
            }
        };
        self.rewrites.push(Rewrite {
            pass: pass.name,
            function: self.name.clone(),
            description: edit.description.clone(),
            is_repair,
            check,
            source: self.is_explaining().then(|| self.source_line(&edit)).flatten(),
        });
        self.take_back_declines(&edit);
        self.code.apply(edit);
        true
    }
}
