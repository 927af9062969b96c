//! What a pass is given: one function, what is known about it, and the means to change it.

use std::ops::Deref;

use super::{Pass, Rewrite};
use crate::analysis::{Code, Edit};
use crate::mir::ir::{IrFunction, IrIndex};
use crate::mir::{Bundling, InstId, RegClass};
use crate::target::Target;
use crate::target::registers::Shape;
use crate::target::sdwa::Placeholders;

pub struct Context<'a> {
    pub code: Code<'a>,
    pub target: Target,
    pub ir: &'a IrIndex<'a>,
    /// The stand-ins for this function's SDWA inline constants.
    pub placeholders: Placeholders,
    pub(super) pass: Option<&'static Pass>,
    pub(super) rewrites: &'a mut Vec<Rewrite>,
    pub(super) limit: usize,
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

    /// Makes and records a rewrite. Returns false, with nothing changed, once the limit on rewrites is reached.
    pub fn apply(&mut self, edit: Edit) -> bool {
        let Some(pass) = self.pass.filter(|_| self.rewrites.len() < self.limit) else { return false };
        self.rewrites.push(Rewrite {
            pass: pass.name,
            function: self.name.clone(),
            description: edit.description.clone(),
            is_repair: pass.is_repair,
        });
        self.code.apply(edit);
        true
    }
}
