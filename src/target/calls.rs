//! Where the arguments of a function arrive. See "Non-Kernel Functions" in LLVM's AMDGPU user guide.

use std::ops::Range;

use super::{Defect, Generation, Target};
use crate::mir::PhysReg;
use crate::mir::ir::{IrFunction, IrIndex, list_items, parenthesized};

const ARGUMENT_SGPRS: Range<u32> = 0..30;
const GRAPHICS_ARGUMENT_SGPRS: Range<u32> = 4..30;
const SCRATCH_DESCRIPTOR: Range<u32> = 0..4;
/// v31 holds the work-item ids.
const ARGUMENT_VGPRS: Range<u32> = 0..31;
const QUEUE_POINTER: Range<u32> = 6..8;
/// The inputs that a callee gets unless it has the attribute `amdgpu-no-NAME`, and their SGPRs.
const SPECIAL_INPUTS: [(&str, Range<u32>); 8] = [
    ("dispatch-ptr", 4..6),
    ("queue-ptr", QUEUE_POINTER),
    ("implicitarg-ptr", 8..10),
    ("dispatch-id", 10..12),
    ("workgroup-id-x", 12..13),
    ("workgroup-id-y", 13..14),
    ("workgroup-id-z", 14..15),
    ("lds-kernel-id", 15..16),
];
/// More than fit in registers by far; keeps a huge array from being spelled out.
const MOST_WORDS: u32 = 1 << 12;
const DEEPEST_TYPE: u32 = 64;

/// The SGPRs that take `inreg` arguments, in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ArgumentSgprs(Vec<u32>);

impl ArgumentSgprs {
    /// Those that llc's caller fills. It forgets the scratch descriptor. `None` stands for an unknown callee.
    pub fn of_stock_caller(target: &Target, callee: Option<IrFunction>) -> Self {
        let lacks = |name: &str| callee.is_some_and(|callee| callee.attribute(&format!("amdgpu-no-{name}")).is_some());
        let is_passed = |name: &str| {
            !lacks(name) || target.release.has_cluster_ids() && !lacks(&name.replace("workgroup", "cluster"))
        };
        let is_special =
            |sgpr: &u32| SPECIAL_INPUTS.iter().any(|(name, sgprs)| sgprs.contains(sgpr) && is_passed(name));
        Self(ARGUMENT_SGPRS.filter(|sgpr| !is_special(sgpr)).collect())
    }

    /// Those that both of llc's sides leave free for a callee with these attributes.
    pub fn free(target: &Target, callee: Option<IrFunction>) -> Self {
        let mut sgprs = Self::of_stock_caller(target, callee);
        sgprs.0.retain(|sgpr| target.uses_flat_scratch() || !SCRATCH_DESCRIPTOR.contains(sgpr));
        sgprs
    }

    /// Those that llc's callee reads.
    pub fn of_stock_callee(target: &Target, callee: IrFunction, ir: &IrIndex) -> Self {
        let mut sgprs = Self::free(target, Some(callee));
        let code_object = ir.module_flag("amdhsa_code_object_version").or(ir.module_flag("amdgpu_code_object_version"));
        let code_object = code_object.map_or(target.release.default_code_object(), |version| version / 100);
        if target.release.has(Defect::QueuePointerReused) && code_object >= 5 {
            sgprs.0 = ARGUMENT_SGPRS.filter(|sgpr| sgprs.0.contains(sgpr) || QUEUE_POINTER.contains(sgpr)).collect();
        }
        sgprs
    }

    /// Those of the `amdgpu_gfx` convention, on which both sides agree.
    pub fn of_graphics() -> Self {
        Self(GRAPHICS_ARGUMENT_SGPRS.collect())
    }

    pub fn contains(&self, reg: PhysReg) -> bool {
        reg.numbers_in("sgpr").is_some_and(|sgprs| sgprs.len() == 1 && self.0.contains(&sgprs.start))
    }

    /// The register of each word, given which are `inreg`. `None` for one that goes on the stack.
    pub fn assign(&self, words: impl IntoIterator<Item = bool>) -> Vec<Option<PhysReg>> {
        let mut sgprs = self.0.iter().map(|number| format!("sgpr{number}"));
        let mut vgprs = ARGUMENT_VGPRS.map(|number| format!("vgpr{number}"));
        let mut next = |is_inreg: bool| is_inreg.then(|| sgprs.next()).flatten().or_else(|| vgprs.next());
        words.into_iter().map(|is_inreg| next(is_inreg).as_deref().map(PhysReg::new)).collect()
    }
}

/// Whether the register can carry an argument, rather than a special input.
pub fn is_argument_vgpr(reg: PhysReg) -> bool {
    reg.numbers_in("vgpr").is_some_and(|vgprs| ARGUMENT_VGPRS.contains(&vgprs.start))
}

/// For each register's worth of the parameters, whether it is `inreg`. `None` if a type is not understood.
pub fn parameter_words(function: IrFunction, target: &Target, ir: &IrIndex) -> Option<Vec<bool>> {
    let mut words = Vec::new();
    for parameter in function.parameters().into_iter().filter(|it| *it != "..." && !it.contains(" byval(")) {
        let count = type_words(parameter, target, ir, DEEPEST_TYPE)?;
        words.extend((0..count).map(|_| parameter.split(' ').any(|word| word == "inreg")));
    }
    Some(words)
}

/// How many registers the type at the start of `text` is passed in.
fn type_words(text: &str, target: &Target, ir: &IrIndex, depth: u32) -> Option<u32> {
    let nested = |text: &str| type_words(text, target, ir, depth.checked_sub(1)?);
    let words = match text.as_bytes() {
        [b'<', b'{', ..] => nested(&text[1..])?,
        [b'{', ..] => list_items(parenthesized(text)?.0).into_iter().map(nested).sum::<Option<u32>>()?,
        [b'[' | b'<', ..] => {
            let (count, element) = parenthesized(text)?.0.split_once(" x ")?;
            let count: u32 = count.parse().ok()?;
            let is_packed =
                text.starts_with('<') && scalar_bits(element) == Some(16) && target.generation >= Generation::Gfx8;
            if is_packed { count.div_ceil(2) } else { count.checked_mul(nested(element)?)? }
        }
        [b'%', ..] => nested(ir.named_type(text.split(' ').next()?)?)?,
        _ => scalar_bits(text)?.div_ceil(32),
    };
    (words <= MOST_WORDS).then_some(words)
}

fn scalar_bits(text: &str) -> Option<u32> {
    let mut words = text.split(' ');
    Some(match words.next()? {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        "ptr" => match words.next().and_then(|word| word.strip_prefix("addrspace")) {
            None | Some("(1)" | "(4)") => 64,
            Some("(2)" | "(3)" | "(5)" | "(6)") => 32,
            Some("(8)") => 128,
            Some(_) => return None,
        },
        // A typed pointer, as in LLVM 14, is told by its star.
        _ if text.contains('*') => return None,
        integer => integer.strip_prefix('i')?.parse().ok()?,
    })
}
