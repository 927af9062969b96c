//! One page that needs no other file. Its script builds it from embedded JSON, and puts names into text nodes only.

use rllc::output::flow::{self, Flow};
use serde::Serialize;

use super::{Comparison, align, pressure};

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// A function's code from both compilers.
#[derive(Serialize)]
pub struct Listing {
    llc: Side,
    rllc: Side,
    rows: Vec<align::Row>,
}

/// One entry for each label and instruction.
#[derive(Default, Serialize)]
struct Side {
    text: Vec<String>,
    /// Vector registers; unknown at a label.
    live: Vec<Option<u32>>,
    loop_depth: Vec<u32>,
}

impl Listing {
    pub fn new(old: &[String], new: &[String]) -> Self {
        let (llc, rllc) = (Side::new(old), Side::new(new));
        let rows = align::align(&llc.mnemonics(), &rllc.mnemonics());
        Self { llc, rllc, rows }
    }
}

impl Side {
    fn new(code: &[String]) -> Self {
        let flow = Flow::new(code);
        let mut depths = vec![0; flow.blocks.len()];
        flow.loops.iter().for_each(|cycle| cycle.blocks.iter().for_each(|&block| depths[block] = cycle.depth));
        let blocks = pressure::live_registers(&flow).into_iter().zip(depths);
        let mut facts = blocks.flat_map(|(counts, depth)| counts.into_iter().map(move |it| (it, depth))).peekable();
        let mut side = Self::default();
        for line in code {
            let instruction = flow::instruction(line);
            let Some(text) =
                instruction.map(|it| format!("  {it}")).or_else(|| Some(format!("{}:", flow::block_label(line)?)))
            else {
                continue;
            };
            side.text.push(text);
            side.loop_depth.push(facts.peek().map_or(0, |&(_, depth)| depth));
            side.live.push(instruction.and_then(|_| facts.next()).map(|(live, _)| live));
        }
        side
    }

    /// Lines are paired by these, since one rewrite can renumber every register.
    fn mnemonics(&self) -> Vec<&str> {
        self.text.iter().map(|line| line.split_whitespace().next().unwrap_or_default()).collect()
    }
}

pub(super) fn page(comparison: &Comparison) -> serde_json::Result<String> {
    let functions = comparison.modules.iter().flat_map(|module| &module.functions);
    let listings: Vec<_> = functions.map(|function| &function.listing).collect();
    // Only `<` could end the script element, and in JSON it stands only inside strings.
    let data = serde_json::to_string(&(comparison, listings))?.replace('<', "\\u003c");
    // The data goes in last, so that no name in it is taken for a marker.
    Ok(TEMPLATE.replace("{{style}}", STYLE).replace("{{script}}", SCRIPT).replace("{{data}}", &data))
}
