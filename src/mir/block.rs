//! Basic blocks.

use super::{InstId, Slot};

/// The number in a block's label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Successor {
    pub block: BlockId,
    /// Out of [`Self::CERTAIN`].
    pub probability: Option<u32>,
}

impl Successor {
    pub const CERTAIN: u32 = 1 << 31;
}

#[derive(Debug, Clone)]
pub struct Block {
    pub id: BlockId,
    /// What stands between the number and the colon: the IR block's name, and attributes in parentheses.
    pub label: String,
    /// `None` leaves them to be inferred from the branches.
    pub successors: Option<Vec<Successor>>,
    /// Physical registers, each with its `$` and perhaps a lane mask.
    pub live_ins: Vec<String>,
    pub(super) spacing: Spacing,
    pub(super) first: Option<InstId>,
    pub(super) last: Option<InstId>,
    pub(super) end: Slot,
}

/// White space that differs from release to release.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spacing {
    pub after_empty_successors: bool,
    pub lines_before_code: u32,
    pub lines_after_code: u32,
}

impl Block {
    pub(super) fn new(id: BlockId, label: &str) -> Self {
        Self {
            id,
            label: label.to_owned(),
            successors: None,
            live_ins: Vec::new(),
            spacing: Spacing::default(),
            first: None,
            last: None,
            end: Slot::default(),
        }
    }
}
