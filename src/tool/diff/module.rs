//! One module, compiled by both programs.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rllc::output::statistics::Statistics;
use rllc::output::{Assembly, flow, narrow};
use serde::Serialize;

use super::html::Listing;
use crate::compilers::{Call, Compilers};

#[derive(Default, Serialize)]
pub struct Module {
    pub path: String,
    pub identical: bool,
    pub llc_error: Option<String>,
    pub rllc_error: Option<String>,
    /// Those that both outputs have.
    pub functions: Vec<Function>,
}

#[derive(Serialize)]
pub struct Function {
    pub name: String,
    /// Whether the instructions differ.
    pub changed: bool,
    pub llc: Statistics,
    pub rllc: Statistics,
    /// How many rewrites each pass made.
    pub rewrites: BTreeMap<&'static str, u32>,
    #[serde(skip)]
    pub listing: Option<Listing>,
}

impl Module {
    pub fn compare(compilers: &Compilers, call: &Call, path: &Path, wants_listings: bool) -> Self {
        let mut call = call.clone();
        // `-` alone would be standard input.
        call.arguments.inputs.push(if path == "-" { "./-".into() } else { path.into() });
        if let Some(processor) = processor_in_name(path).filter(|_| call.arguments.value("mcpu").is_none()) {
            call.arguments.set("mcpu", processor);
        }
        let (stock, ours) = (compilers.stock(&call), compilers.rllc(&call, &[]));
        let (llc_error, rllc_error) = (error_of(&stock), error_of(&ours));
        let mut module = Self { path: path.display().to_string(), llc_error, rllc_error, ..Self::default() };
        let (Ok(stock), Ok((ours, report))) = (stock, ours) else { return module };

        let mut rewrites: BTreeMap<&str, BTreeMap<&str, u32>> = BTreeMap::new();
        for rewrite in &report.rewrites {
            let passes = rewrites.entry(rllc::output::symbol_of(&rewrite.function)).or_default();
            *passes.entry(rewrite.pass).or_default() += 1;
        }
        module.identical = stock.assembly == ours.assembly;
        let (before, after) = (Assembly::parse(&stock.assembly), Assembly::parse(&ours.assembly));
        let compare = |(name, llc): (String, Statistics)| {
            let (old, new) = (before.code(&name).ok()?, after.code(&name).ok()?);
            let changed = !instructions(old).eq(instructions(new));
            let listing = (changed && wants_listings).then(|| Listing::new(&as_text(old), &as_text(new)));
            let rewrites = rewrites.remove(name.as_str()).unwrap_or_default();
            Some(Function { rllc: Statistics::of(&after, &name).ok()?, name, changed, llc, rewrites, listing })
        };
        module.functions = Statistics::of_all(&before).into_iter().filter_map(compare).collect();
        module
    }
}

fn error_of<T>(result: &Result<T>) -> Option<String> {
    result.as_ref().err().map(|error| format!("{error:#}"))
}

fn processor_in_name(path: &Path) -> Option<&str> {
    Path::new(path.file_stem()?).extension()?.to_str().filter(|name| name.starts_with("gfx"))
}

fn instructions(code: &[String]) -> impl Iterator<Item = &str> {
    code.iter().filter_map(|line| flow::instruction(line))
}

fn as_text(code: &[String]) -> Vec<String> {
    code.iter().map(|line| String::from_utf8_lossy(&narrow(line)).into_owned()).collect()
}
