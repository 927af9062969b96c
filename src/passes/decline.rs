//! Rewrites that were considered and not made. They are recorded only under `--rllc-explain`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Context;
use crate::analysis::{Edit, Step};
use crate::mir::{InstId, SourceLine};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Decline {
    #[error("an instruction that reads the byte or word has no SDWA form that can take it")]
    ReaderHasNoSdwaForm,
    #[error("an instruction that reads the byte or word already selects a part of it")]
    AlreadySelected,
    #[error("an SDWA select cannot give this reader the same sign extension, register or lanes")]
    SelectWouldDiffer,
    #[error("a scalar operand would need a move of its own, which costs what the fold saves")]
    MoveCostsAsMuch,
    #[error("keeping the operand in a VGPR through the loop could cost a wave")]
    NoRoomInLoop,
    #[error("this processor has no form of the multiply-add that holds a literal")]
    NoLiteralForm,
    #[error("the form that holds the literal would save no move")]
    SavesNoMove,
    #[error("the form that holds the literal cannot encode the other operands")]
    OperandsDoNotFit,
    #[error("an AGPR operand is saved across a call or inline asm: it is no constant, nor still in a VGPR")]
    ValueNotAtHand,
    #[error("an AGPR operand is saved across a call or inline asm: other lanes may be active where it is needed")]
    LanesDiffer,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Declined {
    pub pass: String,
    pub function: String,
    pub opcode: String,
    pub reason: String,
    pub source: Option<SourceLine>,
}

/// Of the pass that is running. Matchers only read the context, so this is a cell.
pub(super) type Pending = RefCell<BTreeMap<InstId, Decline>>;

impl Context<'_> {
    /// Whether it is worth working out why a rewrite is declined.
    pub fn is_explaining(&self) -> bool {
        self.pending.is_some()
    }

    /// Notes why the instruction is left as it is. The last reason given stands.
    pub fn decline<T>(&self, id: InstId, reason: Decline) -> Option<T> {
        self.pending.as_ref()?.borrow_mut().insert(id, reason);
        None
    }

    pub fn require(&self, is_met: bool, id: InstId, reason: Decline) -> Option<()> {
        if is_met { Some(()) } else { self.decline(id, reason) }
    }

    /// A matcher may turn down one way to rewrite an instruction, and then find another.
    pub(super) fn take_back_declines(&mut self, edit: &Edit) {
        let Some(pending) = &mut self.pending else { return };
        for step in &edit.steps {
            if let Step::Replace(id, _) = step {
                pending.get_mut().remove(id);
            }
        }
    }

    /// What the pass has declined and not gone on to remove.
    pub(super) fn take_declined(&self, pass: &str) -> Vec<Declined> {
        let pending = self.pending.iter().flat_map(RefCell::take).filter(|&(id, _)| !self.is_removed(id));
        let describe = |(id, reason): (InstId, Decline)| Declined {
            pass: pass.into(),
            function: self.name.clone(),
            opcode: self[id].name().into(),
            reason: reason.to_string(),
            source: SourceLine::of(&self[id], self.ir),
        };
        pending.map(describe).collect()
    }
}
