//! The launch settings that rllc corrects, and where each kind of output keeps them.

/// In Mesa's list of registers, the pseudo register that ends each function's record.
pub(super) const LAST_CONFIG_ADDRESS: u32 = 8;
const COMPUTE_PGM_RSRC2: u32 = 0x2e13;
const SPI_PS_INPUT_ENA: u32 = 0xa1b3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    UserSgprCount,
    KernargPreloadLength,
    PixelInputsEnabled,
    /// In lines of 128 bytes. The field has this many bits.
    PrefetchSize(u32),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Patch {
    pub function: String,
    /// How many functions come before it in the output. Mesa's records have no names.
    pub position: usize,
    pub setting: Setting,
    pub value: u32,
}

impl Setting {
    /// The words that precede its value on a line of assembly.
    pub(super) fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::UserSgprCount => {
                &[".amdhsa_user_sgpr_count ", "user_sgpr_count = ", "; COMPUTE_PGM_RSRC2:USER_SGPR: "]
            }
            Self::KernargPreloadLength => &[".amdhsa_user_sgpr_kernarg_preload_length "],
            Self::PixelInputsEnabled => &[],
            Self::PrefetchSize(_) => &[".amdhsa_inst_pref_size "],
        }
    }

    /// The byte offset of its word in a kernel descriptor.
    pub(super) fn descriptor_offset(self) -> Option<usize> {
        match self {
            Self::PrefetchSize(_) => Some(44),
            Self::UserSgprCount => Some(52),
            Self::KernargPreloadLength => Some(56),
            Self::PixelInputsEnabled => None,
        }
    }

    /// The byte offset of its word in an `amd_kernel_code_t`.
    pub(super) fn header_offset(self) -> Option<usize> {
        (self == Self::UserSgprCount).then_some(52)
    }

    /// The number of its hardware register, as PAL gives it. Mesa gives the byte address.
    pub(super) fn register(self) -> Option<u32> {
        match self {
            Self::UserSgprCount => Some(COMPUTE_PGM_RSRC2),
            Self::PixelInputsEnabled => Some(SPI_PS_INPUT_ENA),
            Self::KernargPreloadLength | Self::PrefetchSize(_) => None,
        }
    }

    /// The bits of its word that the setting replaces.
    pub(super) fn mask(self) -> u32 {
        match self {
            Self::UserSgprCount => 0x1f << 1,
            Self::KernargPreloadLength => 0x7f << 16,
            // What is enabled already comes from the front end's PAL metadata, and stays.
            Self::PixelInputsEnabled => 0,
            Self::PrefetchSize(width) => ((1 << width) - 1) << 4,
        }
    }
}

impl Patch {
    pub(super) fn bits(&self) -> u32 {
        match self.setting.mask() {
            0 => self.value,
            mask => self.value << mask.trailing_zeros() & mask,
        }
    }

    pub(super) fn applied_to(&self, word: u32) -> u32 {
        word & !self.setting.mask() | self.bits()
    }
}
