//! Small modules that show defects of llc. They are test cases, whose headers say how to compile them.

use std::fs;

use anyhow::{Context, Result};
use rllc::cleanup::Scratch;
use rllc::report::Report;

use crate::compilers::Compilers;

pub struct Probe {
    /// As on the page of defects.
    pub name: &'static str,
    /// It makes a repair only on a release that has the defect.
    pub pass: &'static str,
    pub symptom: &'static str,
    module: &'static str,
}

macro_rules! probe {
    ($name:literal, $pass:literal, $symptom:literal) => {
        Probe {
            name: $name,
            pass: $pass,
            symptom: $symptom,
            module: include_str!(concat!("../../../tests/cases/", $name, ".ll")),
        }
    };
}

/// Every supported release can read these.
pub static PROBES: &[Probe] = &[
    probe!("sdwa-ashr16-zext", "sdwa-guard", "SDWA extends a 16-bit shift wrongly"),
    probe!("sdwa-sext-into-float", "sdwa-guard", "SDWA drops a sign extension"),
    probe!("movrel-sdwa-crash", "sdwa-guard", "crash on an indexed read beside a shift"),
    probe!("sgpr-const-asm-phys", "sgpr-constant", "illegal copy of a constant to an SGPR"),
    probe!("sgpr-uniform-asm-s", "sgpr-uniform", "an \"s\" operand of inline asm gets a VGPR"),
    probe!("sgpr-uniform-shader-return", "sgpr-uniform", "illegal copy of a shader's result"),
    probe!("sgpr-inreg-caller-mismatch", "inreg-arguments", "caller and callee disagree on inreg"),
    probe!("movrel-offset-dropped", "indexed-offset", "an indexed write loses its offset"),
    probe!("movrel-gisel-i64-unscaled", "indexed-access", "GlobalISel misreads 64-bit elements"),
    probe!("movrel-divergent-index-as-uniform", "ir-opaque-vector", "a divergent index is taken as uniform"),
    probe!("movrel-index-sign-extended", "ir-narrow-index", "a narrow index is sign-extended"),
    probe!("kimm-madak-size", "kimm-operands", "the stated code size is wrong"),
    probe!("packed-literal-as-inline", "packed-constants", "a packed constant is encoded wrongly"),
    probe!("mix-low-zero-sign", "mix-zero-sign", "a product of -0 becomes +0"),
    probe!("fsub-from-zero-negates", "ir-zero-minuend", "0 - x becomes -x"),
];

impl Probe {
    pub fn compile(&self, compilers: &Compilers) -> Result<Report> {
        let flags =
            self.module.lines().find_map(|line| line.strip_prefix("; ARGS: ")).context("it has no ARGS line")?;
        let scratch = Scratch::new()?;
        let path = scratch.path().join("probe.ll");
        fs::write(&path, self.module)?;
        let call = compilers.call(flags.split(' ').map(Into::into).chain([path.into()]).collect())?;
        Ok(compilers.rllc(&call, &["--rllc-strict", "--rllc-cache=off"])?.1)
    }
}
