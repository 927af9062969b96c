//! `--rllc-report`: what was done, and why.

use std::path::Path;

use serde::Serialize;

use crate::passes;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub llc: String,
    /// Unknown where llc was not asked.
    pub release: Option<u32>,
    /// `mir` or `plugin`, where one has done the work.
    pub transport: Option<&'static str>,
    pub outcome: Verdict,
    /// Why the call was passed through, fell back or failed.
    pub reason: Option<String>,
    /// Those that are in the output.
    pub rewrites: Vec<Rewrite>,
    /// What was tried and given up, and what was done instead.
    pub detours: Vec<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    PassedThrough,
    Unchanged,
    Rewritten,
    FellBack,
    Failed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Rewrite {
    pub pass: &'static str,
    pub function: String,
    pub description: String,
    pub repair: bool,
}

impl From<passes::Rewrite> for Rewrite {
    fn from(rewrite: passes::Rewrite) -> Self {
        let passes::Rewrite { pass, function, description, is_repair } = rewrite;
        Self { pass, function, description, repair: is_repair }
    }
}

impl Report {
    pub fn new(llc: &Path) -> Self {
        Self { llc: llc.display().to_string(), ..Self::default() }
    }

    pub fn conclude(&mut self, outcome: Verdict, reason: impl ToString) {
        (self.outcome, self.reason) = (outcome, Some(reason.to_string()));
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report holds only strings, numbers and lists") + "\n"
    }
}
