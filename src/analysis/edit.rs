//! A whole rewrite, put together before any of it is made.

use crate::mir::{BlockId, Bundling, Function, Inst, InstId, PhysReg, Place, RegClass, VReg};

#[derive(Debug, Clone)]
pub enum Step {
    Insert(Place, Inst),
    Replace(InstId, Inst),
    Remove(InstId),
    /// Starts a new block at the place. Instructions keep their identity.
    Split(Place, BlockId),
    /// Makes a block that has one successor its own successor too.
    Loop(BlockId),
    /// Changes the physical registers in which arguments arrive, all at once.
    RenameLiveIns(Vec<(PhysReg, PhysReg)>),
}

/// It is only good for the function as it stands: no other edit may be applied first.
#[derive(Debug, Clone)]
pub struct Edit {
    /// For the report.
    pub description: String,
    pub is_optional: bool,
    /// Why it is right, if the code itself does not show that.
    pub premise: Option<&'static str>,
    pub steps: Vec<Step>,
    pub(super) new_classes: Vec<RegClass>,
    first_new_reg: usize,
}

impl Edit {
    pub fn new(function: &Function, description: impl Into<String>) -> Self {
        let first_new_reg = function.vreg_count();
        Self {
            description: description.into(),
            is_optional: false,
            premise: None,
            steps: Vec::new(),
            new_classes: Vec::new(),
            first_new_reg,
        }
    }

    pub fn new_reg(&mut self, class: RegClass) -> VReg {
        self.new_classes.push(class);
        VReg::from_index(self.first_new_reg + self.new_classes.len() - 1)
    }

    /// The class of a register that this edit makes.
    pub fn new_class(&self, reg: VReg) -> Option<RegClass> {
        self.new_classes.get(reg.index().checked_sub(self.first_new_reg)?).copied()
    }

    /// Instructions for one place end up in the order in which they were given.
    pub fn insert(&mut self, place: Place, inst: Inst) {
        self.steps.push(Step::Insert(place, inst));
    }

    /// Inserts the definition of a new register.
    pub fn define(&mut self, place: Place, class: RegClass, definition: impl FnOnce(VReg) -> Inst) -> VReg {
        let reg = self.new_reg(class);
        self.insert(place, definition(reg));
        reg
    }

    pub fn replace(&mut self, id: InstId, inst: Inst) {
        self.steps.push(Step::Replace(id, inst));
    }

    /// Finishes an edit with a replacement.
    pub fn replacing(mut self, id: InstId, inst: Inst) -> Self {
        self.replace(id, inst);
        self
    }

    pub fn remove(&mut self, id: InstId) {
        self.steps.push(Step::Remove(id));
    }

    /// Whether it would change, or come between, instructions of a bundle.
    pub fn disturbs_bundle(&self, function: &Function) -> bool {
        self.steps.iter().any(|step| match *step {
            Step::Replace(id, _) | Step::Remove(id) => function[id].bundling != Bundling::Alone,
            Step::Insert(Place::Before(id), _) | Step::Split(Place::Before(id), _) => {
                function[id].bundling == Bundling::Inside
            }
            _ => false,
        })
    }

    /// The instructions that it changes, or inserts before.
    pub fn sites(&self) -> impl Iterator<Item = InstId> + '_ {
        self.steps.iter().filter_map(|step| match step {
            Step::Replace(id, _) | Step::Remove(id) | Step::Insert(Place::Before(id), _) => Some(*id),
            _ => None,
        })
    }

    /// Marks an edit of a repair pass as one that llc's output would be right without.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}
