//! `--rllc-report`: what was done, and why.

mod parts;
pub mod tuning;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::mir::SourceLine;
use crate::{ir, passes};

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Report {
    pub llc: String,
    /// Unknown where llc was not asked.
    pub release: Option<u32>,
    /// `mir` or `plugin`, where one has done the work.
    pub transport: Option<String>,
    pub cache: CacheUse,
    /// Into how many the module was split, or 0.
    pub parts: usize,
    pub outcome: Verdict,
    /// Why the call was passed through, fell back or failed.
    pub reason: Option<String>,
    /// Those that are in the output.
    pub rewrites: Vec<Rewrite>,
    /// What was tried and given up, and what was done instead.
    pub detours: Vec<String>,
    /// The kernels that were compiled in several ways.
    pub tuning: Vec<tuning::TunedKernel>,
    /// Under `--rllc-explain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CacheUse {
    #[default]
    Unused,
    Miss,
    /// For some parts of the module.
    Partial,
    Hit,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    PassedThrough,
    Unchanged,
    Rewritten,
    FellBack,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rewrite {
    #[serde(deserialize_with = "read_name")]
    pub pass: Name,
    pub function: String,
    pub description: String,
    pub repair: bool,
    /// Under `--rllc-verify`, for a rewrite of Machine IR: `proved`, or `not checked` and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceLine>,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Explanation {
    pub declined: Vec<passes::Declined>,
    pub functions: Vec<FunctionFacts>,
}

/// What the work on the final output needs to know of a function.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FunctionFacts {
    pub name: String,
    pub processor: String,
    pub features: String,
    pub has_inline_asm: bool,
    /// The upper bound in `amdgpu-waves-per-eu`.
    pub most_waves: Option<u32>,
}

/// An alias, because serde would borrow a field that is spelled `&str` from its input.
pub type Name = &'static str;

pub fn read_name<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Name, D::Error> {
    Ok(crate::mir::Name::from(&*String::deserialize(input)?).as_str())
}

impl From<passes::Rewrite> for Rewrite {
    fn from(rewrite: passes::Rewrite) -> Self {
        let passes::Rewrite { pass, function, description, is_repair, check, source } = rewrite;
        Self { pass, function, description, repair: is_repair, check: check.map(|check| check.to_string()), source }
    }
}

impl From<ir::Rewrite> for Rewrite {
    fn from(ir::Rewrite { pass, function, description }: ir::Rewrite) -> Self {
        let repair = ir::PASSES.iter().all(|other| other.name != pass || other.is_repair);
        Self { pass, function, description, repair, check: None, source: None }
    }
}

impl Report {
    pub fn new(llc: &Path) -> Self {
        Self { llc: llc.display().to_string(), ..Self::default() }
    }

    pub fn conclude(&mut self, outcome: Verdict, reason: impl ToString) {
        (self.outcome, self.reason) = (outcome, Some(reason.to_string()));
    }

    /// Whether no step has failed. One that has may owe it to the machine, and succeed the next time.
    pub fn is_repeatable(&self) -> bool {
        self.outcome != Verdict::FellBack && self.detours.is_empty()
    }

    /// Whether some kernel's second try is in the output.
    pub fn has_tuned(&self) -> bool {
        self.tuning.iter().any(|kernel| kernel.chosen != passes::Choice::default())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report holds only strings, numbers and lists") + "\n"
    }
}
