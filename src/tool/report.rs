//! The parts of `--rllc-report` that the subcommands read.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rllc::mir::SourceLine;
use rllc::report::FunctionFacts;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Report {
    pub outcome: String,
    pub reason: Option<String>,
    pub transport: Option<String>,
    pub rewrites: Vec<Rewrite>,
    pub detours: Vec<String>,
    #[serde(default)]
    pub explanation: Explanation,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Rewrite {
    pub function: String,
    pub source: Option<SourceLine>,
    pub pass: String,
    pub description: String,
    pub repair: bool,
}

#[derive(Default, Deserialize)]
pub struct Explanation {
    pub declined: Vec<Declined>,
    pub functions: Vec<FunctionFacts>,
}

#[derive(Deserialize)]
pub struct Declined {
    pub function: String,
    pub source: Option<SourceLine>,
    pub pass: String,
    pub opcode: String,
    pub reason: String,
}

impl Report {
    pub fn read(path: &Path) -> Result<Self> {
        let json = fs::read(path).context("rllc wrote no report")?;
        serde_json::from_slice(&json).context("rllc's report cannot be read; is rllc of the same version as rllc-tool?")
    }
}
