//! All that differs from one LLVM release to the next.

use std::ops::RangeInclusive;

/// A major version of LLVM.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u32);

/// Something that only some releases do, and that a pass has to repair or allow for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Defect {
    /// `si-fold-operands` folds a literal into an instruction whose K is already one.
    SecondLiteralFolded,
    /// Instruction selection fills an undefined vector with zeros.
    UndefinedVectorZeroed,
    /// An indexed write whose index is in a VGPR loses its constant offset.
    IndexOffsetDropped,
    /// GlobalISel indexes a vector of 64-bit scalars by element, where the hardware counts registers.
    WideIndexUnscaled,
    /// GlobalISel loses the constant that is added to the index of a 64-bit element in VGPRs.
    WideIndexOffsetDropped,
    /// A product that is rounded to half precision has +0 added to it.
    MixAddsPositiveZero,
    /// A vector index of fewer than 32 bits is sign-extended.
    NarrowIndexSignExtended,
    /// A write to a short vector of bytes at a dynamic index changes the next byte too.
    ByteInsertClobbersNext,
    /// `+0 - x` is selected as the negation of `x`.
    SubtractionFromZeroNegates,
    /// A pair of halves whose high one is -0 is selected as a zero extension.
    PackedNegativeZeroDropped,
    /// A packed operand is encoded as an inline constant if its low half is one.
    PackedLiteralTakenAsInline,
    /// The read of a loaded vector at a divergent index becomes a scalar load.
    DivergentElementLoadIsScalar,
    /// `si-peephole-sdwa` does not convert `v_cndmask_b32`.
    SdwaSkipsConditionalMoves,
    /// A chain of byte products becomes a `v_dot4` even where it is joined by something else than an addition.
    AnyOperationJoinsDotProduct,
    /// `si-fold-operands` is seen to turn `x | -1` into `x`. Later releases have the same code, but no known input for it.
    AllOnesOrMisfolded,
    /// A 16-bit multiply-add with a constant is given VGPRs that its encoding cannot name.
    HalfConstantFormOutOfReach,
    /// The C calling convention passes `inreg` in SGPRs, and the two sides count them differently.
    InregMismatch,
    /// From code object 5 on, a callee takes the registers of the queue pointer for arguments.
    QueuePointerReused,
    /// An SDWA operand's sign extension shares its bit with negation.
    SignExtensionIsNegation,
    /// `si-peephole-sdwa` folds a select only into a sole user.
    SdwaSoleUserOnly,
    /// The size of a function counts the K of `fmamk` and `fmaak` twice. That of `madmk` and `madak` it always does.
    FmaConstantCountedTwice,
    /// The descriptor has a prefetch size, which leaves inline asm out.
    PrefetchOmitsInlineAsm,
    /// MIR has no fields for a pixel shader's input masks.
    PixelInputsLost,
    /// The metadata says whether a kernel uses dynamic LDS, and MIR does not.
    DynamicLdsLost,
    /// A frame of any size may be addressed through a base register that is shared between its objects.
    BaseRegistersInSmallFrames,
    /// A resumed llc prints no function before it has compiled all, which reorders its remarks.
    ResumedRemarksReordered,
    /// llc answers a closed pipe with an exit status, instead of dying by SIGPIPE.
    ClosedPipeIsIoError,
}

impl Defect {
    fn releases(self) -> RangeInclusive<u32> {
        match self {
            Self::SecondLiteralFolded | Self::UndefinedVectorZeroed => 14..=14,
            Self::IndexOffsetDropped | Self::SdwaSoleUserOnly => 14..=18,
            Self::WideIndexUnscaled | Self::WideIndexOffsetDropped => 14..=22,
            Self::AllOnesOrMisfolded | Self::NarrowIndexSignExtended | Self::ByteInsertClobbersNext => 14..=15,
            Self::DivergentElementLoadIsScalar => 16..=21,
            Self::PackedNegativeZeroDropped => 14..=22,
            Self::PackedLiteralTakenAsInline => 14..=17,
            Self::MixAddsPositiveZero | Self::SubtractionFromZeroNegates => 17..=22,
            Self::HalfConstantFormOutOfReach => 15..=17,
            Self::InregMismatch | Self::AnyOperationJoinsDotProduct => 18..=22,
            Self::QueuePointerReused => 18..=19,
            Self::SignExtensionIsNegation | Self::SdwaSkipsConditionalMoves | Self::ClosedPipeIsIoError => 14..=20,
            Self::FmaConstantCountedTwice => 14..=17,
            Self::PrefetchOmitsInlineAsm => 21..=22,
            Self::ResumedRemarksReordered => 14..=14,
            Self::PixelInputsLost => 14..=16,
            Self::DynamicLdsLost => 19..=22,
            Self::BaseRegistersInSmallFrames => 20..=22,
        }
    }
}

/// What the 256 bytes before a kernel with preloaded arguments do on firmware that does not preload them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PreloadHeader {
    Nops,
    Trap,
    Loads,
}

impl Release {
    pub const OLDEST: Self = Self(14);
    pub const NEWEST: Self = Self(22);

    pub fn has(self, defect: Defect) -> bool {
        defect.releases().contains(&self.0)
    }

    /// The header of a release that preloads kernel arguments, but leaves that out of MIR.
    pub fn lost_preload_header(self) -> Option<PreloadHeader> {
        match self.0 {
            18 => Some(PreloadHeader::Nops),
            19 => Some(PreloadHeader::Trap),
            20..=21 => Some(PreloadHeader::Loads),
            _ => None,
        }
    }

    /// The code object version of a module that does not name one.
    pub fn default_code_object(self) -> i64 {
        match self.0 {
            ..=17 => 4,
            18..=20 => 5,
            _ => 6,
        }
    }

    /// How many immediates follow the sources of `V_FMA_F16_gfx9_e64`.
    pub fn half_fma_settings(self) -> usize {
        if self.0 <= 15 { 2 } else { 3 }
    }

    /// Whether `SCHED_BARRIER` exists.
    pub fn has_scheduling_fences(self) -> bool {
        self.0 >= 15
    }

    /// Whether a function's attribute can choose any of the scheduler's strategies.
    pub fn has_strategy_attribute(self) -> bool {
        self.0 >= 22
    }

    /// Whether half of a shared register file is kept for AGPRs unless `amdgpu-agpr-alloc` says otherwise.
    pub fn has_agpr_attribute(self) -> bool {
        self.0 >= 21
    }

    /// Whether a callee is given a workgroup id if it may use the cluster id of the same axis.
    pub fn has_cluster_ids(self) -> bool {
        self.0 >= 22
    }
}
