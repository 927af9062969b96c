//! Registers and the other things that an instruction takes.

use std::ops::Range;

use bitflags::bitflags;

use super::{BlockId, Name};

/// Declares a type that is an interned name, so that names of different things cannot be mixed up.
macro_rules! interned_name {
    ($(#[$doc:meta])* $type:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $type($crate::mir::Name);

        impl $type {
            pub fn new(name: &str) -> Self {
                Self(name.into())
            }

            pub fn name(self) -> &'static str {
                self.0.as_str()
            }
        }

        impl From<$crate::mir::Name> for $type {
            fn from(name: $crate::mir::Name) -> Self {
                Self(name)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }
    };
}
pub(super) use interned_name;

interned_name! {
    /// A physical register or a tuple of them, without the `$`: `exec`, `sgpr4_sgpr5`.
    PhysReg
}

interned_name! {
    /// A register class, or under GlobalISel a bank: `vgpr_32`, `sreg_64_xexec`.
    RegClass
}

interned_name! {
    /// A subregister index: `sub2`, `sub0_sub1`, `hi16`.
    SubReg
}

impl SubReg {
    /// The index that picks these 32-bit words of a tuple.
    pub fn of_words(words: Range<u32>) -> Self {
        Self::new(&words.map(|word| format!("sub{word}")).collect::<Vec<_>>().join("_"))
    }

    /// The 32-bit words that the index picks, unless it splits one.
    pub fn words(self) -> Option<Range<u32>> {
        numbered_run(self.name(), "sub")
    }
}

/// Reads names such as `sub2_sub3` and `sgpr4_sgpr5`.
fn numbered_run(name: &str, prefix: &str) -> Option<Range<u32>> {
    let mut numbers = name.split('_').map(|part| part.strip_prefix(prefix)?.parse::<u16>().ok().map(u32::from));
    let first = numbers.next()??;
    numbers.try_fold(first..first + 1, |run, number| (number? == run.end).then(|| run.start..run.end + 1))
}

impl PhysReg {
    /// The numbers of the registers in a tuple such as `sgpr4_sgpr5`, if their names start with `file`.
    pub fn numbers_in(self, file: &str) -> Option<Range<u32>> {
        numbered_run(self.name(), file)
    }
}

/// A virtual register of one function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(pub(super) u32);

impl VReg {
    /// Dense, from 0 to [`super::Function::vreg_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reg {
    Virtual(VReg),
    Physical(PhysReg),
}

impl From<VReg> for Reg {
    fn from(reg: VReg) -> Self {
        Self::Virtual(reg)
    }
}

impl From<PhysReg> for Reg {
    fn from(reg: PhysReg) -> Self {
        Self::Physical(reg)
    }
}

bitflags! {
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
    pub struct RegFlags: u16 {
        const DEF = 1;
        const IMPLICIT = 1 << 1;
        const INTERNAL = 1 << 2;
        const DEAD = 1 << 3;
        const KILLED = 1 << 4;
        const UNDEF = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const RENAMABLE = 1 << 7;
        const DEBUG_USE = 1 << 8;
        /// The text spells the register's class at this operand.
        const SHOWS_CLASS = 1 << 9;
    }
}

/// The flags that follow `def` or `implicit`, in the order in which llc writes them.
pub(super) const FLAG_WORDS: [(&str, RegFlags); 7] = [
    ("internal", RegFlags::INTERNAL),
    ("dead", RegFlags::DEAD),
    ("killed", RegFlags::KILLED),
    ("undef", RegFlags::UNDEF),
    ("early-clobber", RegFlags::EARLY_CLOBBER),
    ("renamable", RegFlags::RENAMABLE),
    ("debug-use", RegFlags::DEBUG_USE),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegOperand {
    pub reg: Reg,
    pub sub: Option<SubReg>,
    pub flags: RegFlags,
    /// The index of the definition that this use is tied to, where the opcode alone does not say so.
    pub tied_to: Option<u16>,
    /// The GlobalISel type, such as `s32` or `<2 x s16>`.
    pub ty: Option<Name>,
}

impl RegOperand {
    /// An explicit use.
    pub fn read(reg: impl Into<Reg>) -> Self {
        Self { reg: reg.into(), sub: None, flags: RegFlags::empty(), tied_to: None, ty: None }
    }

    /// An explicit definition.
    pub fn write(reg: impl Into<Reg>) -> Self {
        Self::read(reg).with(RegFlags::DEF | RegFlags::SHOWS_CLASS)
    }

    /// An implicit use of the named physical register.
    pub fn implicit(name: &str) -> Self {
        Self::read(PhysReg::new(name)).with(RegFlags::IMPLICIT)
    }

    pub fn with(self, flags: RegFlags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// A plain use of the same register, fit to stand in another instruction.
    pub fn reread(self) -> Self {
        Self { sub: self.sub, ..Self::read(self.reg) }.with(self.flags & RegFlags::UNDEF)
    }

    pub fn is_def(self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    pub fn is_implicit(self) -> bool {
        self.flags.contains(RegFlags::IMPLICIT)
    }

    pub fn is_undef(self) -> bool {
        self.flags.contains(RegFlags::UNDEF)
    }

    pub fn vreg(self) -> Option<VReg> {
        match self.reg {
            Reg::Virtual(reg) => Some(reg),
            Reg::Physical(_) => None,
        }
    }

    /// The virtual register, if the operand means all of it.
    pub fn whole_vreg(self) -> Option<VReg> {
        self.vreg().filter(|_| self.sub.is_none())
    }

    pub fn physical(self) -> Option<PhysReg> {
        match self.reg {
            Reg::Physical(reg) => Some(reg),
            Reg::Virtual(_) => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    /// An immediate with llc's explanation of it, such as inline asm's `1966089 /* reguse:SReg_32 */`.
    Explained(i64, Name),
    Block(BlockId),
    SubRegIndex(SubReg),
    /// A global, a stack object, metadata, a register mask or anything else: kept as written.
    Other(Box<str>),
}

impl Operand {
    pub fn reg(&self) -> Option<RegOperand> {
        match self {
            Self::Reg(reg) => Some(*reg),
            _ => None,
        }
    }

    pub fn imm(&self) -> Option<i64> {
        match self {
            Self::Imm(value) | Self::Explained(value, _) => Some(*value),
            _ => None,
        }
    }

    /// Whether this is the address of a global or an external symbol, with or without target flags.
    pub fn is_symbol(&self) -> bool {
        let Self::Other(text) = self else { return false };
        let unflagged = text.strip_prefix("target-flags(").and_then(|rest| rest.split_once(") "));
        unflagged.map_or(&**text, |(_, rest)| rest).starts_with(['@', '&'])
    }
}

impl From<RegOperand> for Operand {
    fn from(reg: RegOperand) -> Self {
        Self::Reg(reg)
    }
}

impl From<VReg> for Operand {
    fn from(reg: VReg) -> Self {
        RegOperand::read(reg).into()
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Self {
        Self::Imm(value)
    }
}

impl From<SubReg> for Operand {
    fn from(index: SubReg) -> Self {
        Self::SubRegIndex(index)
    }
}
