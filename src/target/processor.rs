//! What each processor can do.

use super::Release;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    /// And whatever follows it.
    Gfx12,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SdwaSupport {
    None,
    /// Sources are VGPRs, there is no output modifier, and compares write VCC.
    VgprsOnly,
    /// A source may also be an SGPR or an inline constant.
    Scalars,
}

const MARKETING_NAMES: [(&[&str], &str); 3] = [
    (&["tahiti", "pitcairn", "verde", "oland", "hainan", "generic", ""], "gfx600"),
    (&["kaveri", "hawaii", "kabini", "mullins", "bonaire", "generic-hsa"], "gfx700"),
    (&["carrizo", "iceland", "tonga", "tongapro", "fiji", "polaris10", "polaris11", "stoney"], "gfx803"),
];

/// The processor that a function is compiled for, and the LLVM release that compiles it.
#[derive(Debug, Clone)]
pub struct Target {
    pub release: Release,
    pub generation: Generation,
    /// What follows the generation in the processor's name, in hexadecimal: 0x0a for gfx90a, 0x30 for gfx1030.
    model: u32,
    features: String,
    /// Looked up once, since passes ask at every instruction.
    is_sdwa_off: bool,
}

impl Target {
    /// Takes the processor and the features as `-mcpu` and `-mattr` do. Like llc, it takes an unknown name for gfx6.
    pub fn new(release: Release, processor: &str, features: &str) -> Self {
        let alias = MARKETING_NAMES.iter().find(|(names, _)| names.contains(&processor));
        let (major, model) = version(alias.map_or(processor, |(_, name)| name)).unwrap_or((6, 0));
        let generation = match major {
            ..=6 => Generation::Gfx6,
            7 => Generation::Gfx7,
            8 => Generation::Gfx8,
            9 => Generation::Gfx9,
            10 => Generation::Gfx10,
            11 => Generation::Gfx11,
            _ => Generation::Gfx12,
        };
        let target = Self { release, generation, model, features: features.to_owned(), is_sdwa_off: false };
        Self { is_sdwa_off: target.feature("sdwa") == Some(false), ..target }
    }

    /// What the last mention of a feature sets it to.
    fn feature(&self, name: &str) -> Option<bool> {
        let mention = self.features.rsplit(',').find(|mention| mention.trim_start_matches(['+', '-']) == name)?;
        Some(!mention.starts_with('-'))
    }

    pub(super) fn is_cdna3_or_later(&self) -> bool {
        self.generation == Generation::Gfx9 && self.model >= 0x40
    }

    pub fn sdwa(&self) -> SdwaSupport {
        match self.generation {
            _ if self.is_sdwa_off => SdwaSupport::None,
            Generation::Gfx8 => SdwaSupport::VgprsOnly,
            Generation::Gfx9 | Generation::Gfx10 => SdwaSupport::Scalars,
            _ => SdwaSupport::None,
        }
    }

    /// How many different SGPRs and literals one vector instruction may read.
    pub fn constant_bus_limit(&self) -> usize {
        if self.generation >= Generation::Gfx10 { 2 } else { 1 }
    }

    /// Whether the 64-bit vector encodings can carry a literal.
    pub fn has_vop3_literals(&self) -> bool {
        self.generation >= Generation::Gfx10
    }

    /// Whether 1/(2π) is an inline constant.
    pub fn has_inverse_two_pi(&self) -> bool {
        self.generation >= Generation::Gfx8
    }

    /// Whether a 16-bit instruction's short encoding reaches only v0 to v127.
    pub fn has_true16_encodings(&self) -> bool {
        self.generation >= Generation::Gfx11
    }

    /// Whether the two-source 16-bit integer instructions clear the upper half of their result.
    pub fn zeroes_upper_halves(&self) -> bool {
        self.generation <= Generation::Gfx9
    }

    /// Whether `v_madmk_f32` and `v_madak_f32` exist.
    pub fn has_mad_f32_constants(&self) -> bool {
        match self.generation {
            Generation::Gfx10 => self.model < 0x30,
            generation => generation < Generation::Gfx10 && !self.is_cdna3_or_later(),
        }
    }

    pub fn has_mad_f16_constants(&self) -> bool {
        matches!(self.generation, Generation::Gfx8 | Generation::Gfx9)
    }

    pub fn has_fma_f32_constants(&self) -> bool {
        self.generation >= Generation::Gfx10 || self.is_cdna3_or_later()
    }

    /// From gfx11 on they exist too, but under other opcodes and for half of the registers.
    pub fn has_fma_f16_constants(&self) -> bool {
        self.generation == Generation::Gfx10
    }

    /// Whether tuples of VGPRs and AGPRs start at an even register, and MFMA can accumulate in either.
    pub fn has_unified_accumulators(&self) -> bool {
        self.generation == Generation::Gfx9 && (self.model == 0x0a || self.is_cdna3_or_later())
    }

    /// Whether scratch memory is reached without the descriptor that otherwise takes s0 to s3.
    pub fn uses_flat_scratch(&self) -> bool {
        self.generation >= Generation::Gfx11
            || self.is_cdna3_or_later()
            || self.generation >= Generation::Gfx9 && self.feature("enable-flat-scratch") == Some(true)
    }

    /// The vector registers of a SIMD, how many are handed out at a time, and the most waves that it runs.
    fn vector_file(&self) -> (u32, u32, u32) {
        let halved = u32::from(!self.is_wave32());
        match (self.generation, self.model) {
            _ if self.has_unified_accumulators() => (512, 8, 8),
            (Generation::Gfx10, ..0x30) => (1024 >> halved, 8 >> halved, 20),
            (Generation::Gfx11, 0x00 | 0x01 | 0x51) | (Generation::Gfx12, 0x00 | 0x01) => {
                (1536 >> halved, 24 >> halved, 16)
            }
            (Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12, _) => (1024 >> halved, 16 >> halved, 16),
            _ => (256, 4, 10),
        }
    }

    /// How many waves with this many vector registers fit a SIMD.
    pub fn waves_with(&self, registers: u32) -> u32 {
        let (file, granule, most_waves) = self.vector_file();
        (file / registers.max(1).next_multiple_of(granule)).clamp(1, most_waves)
    }

    /// How many vector registers each of these waves can have, with the AGPRs where those share the file.
    pub fn registers_for(&self, waves: u32) -> u32 {
        let (file, granule, most_waves) = self.vector_file();
        let addressable = if self.has_unified_accumulators() { 512 } else { 256 };
        (file / waves.clamp(1, most_waves) / granule * granule).min(addressable)
    }

    /// The most VGPRs that a wave can have and leave room for as many waves as `vgprs` does.
    pub fn vgpr_ceiling(&self, vgprs: u32) -> u32 {
        self.registers_for(self.waves_with(vgprs)).min(256)
    }

    /// How many waves a work-group of this many work-items puts on one SIMD.
    pub fn waves_of_group(&self, work_items: u32) -> u32 {
        let simds = if self.generation >= Generation::Gfx10 && self.feature("cumode") == Some(true) { 2 } else { 4 };
        work_items.div_ceil(if self.is_wave32() { 32 } else { 64 }).div_ceil(simds)
    }

    pub fn has_agprs(&self) -> bool {
        self.has_unified_accumulators() || self.generation == Generation::Gfx9 && self.model == 0x08
    }

    /// How many waves with this many SGPRs fit a SIMD.
    pub fn waves_with_sgprs(&self, sgprs: u32) -> u32 {
        let steps: &[u32] = match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => &[48, 56, 64, 72, 80],
            Generation::Gfx8 | Generation::Gfx9 => &[80, 88, 100],
            _ => return self.waves_with(1),
        };
        (10 - steps.partition_point(|&most| most < sgprs) as u32).min(self.waves_with(1))
    }

    /// Whether there is a vector add that has no carry.
    pub fn has_carryless_add(&self) -> bool {
        self.generation >= Generation::Gfx9
    }

    /// As much of VCC as has a bit for each lane.
    pub fn vcc(&self) -> &'static str {
        if self.is_wave32() { "vcc_lo" } else { "vcc" }
    }

    pub fn is_wave32(&self) -> bool {
        self.generation >= Generation::Gfx10 && self.feature("wavefrontsize64") != Some(true)
    }
}

/// Reads `gfx90a` as (9, 0x0a), and `gfx10-3-generic` as (10, 0x30).
fn version(name: &str) -> Option<(u32, u32)> {
    let digits = name.strip_prefix("gfx")?;
    if let Some(family) = digits.strip_suffix("-generic") {
        let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
        return Some((major.parse().ok()?, u32::from(minor.parse::<u8>().ok()?) << 4));
    }
    let (major, model) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    Some((major.parse().ok()?, u32::from_str_radix(model, 16).ok()?))
}
