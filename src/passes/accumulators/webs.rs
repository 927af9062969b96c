//! Finds the MFMAs and PHIs that pass one accumulator on.

use std::collections::{HashMap, HashSet};

use petgraph::unionfind::UnionFind;

use crate::analysis::{Code, Word};
use crate::mir::{BlockId, Inst, InstId, Operand, RegOperand, VReg};
use crate::target::matrix;
use crate::target::registers::RegFile;

/// One state of an accumulator: the result of an MFMA, or of PHIs that each carry a piece of it.
pub struct State {
    pub defs: Vec<InstId>,
    pub words: Vec<Word>,
    /// The addend if it is a register, or what the PHIs get from each predecessor.
    pub inputs: Vec<Input>,
}

pub struct Input {
    pub predecessor: Option<BlockId>,
    pub pieces: Vec<RegOperand>,
    pub words: Vec<Word>,
    /// The state that it is, if any.
    pub state: Option<usize>,
}

pub struct Webs {
    pub states: Vec<State>,
    /// The states that hang together.
    pub webs: Vec<Vec<usize>>,
    /// The state of each word, and its place there.
    pub places: HashMap<Word, (usize, u32)>,
}

impl Webs {
    /// `None` if an MFMA has operands that are not understood.
    pub fn find(code: &Code) -> Option<Self> {
        let mut found = Self { states: Vec::new(), webs: Vec::new(), places: HashMap::new() };
        for id in code.insts().filter(|&id| matrix::is_mfma(&code[id])) {
            found.add(code, vec![id])?;
        }
        let feeds = phis_by_input(code);
        let mut next = 0;
        while let Some(state) = found.states.get(next) {
            let earlier = state.inputs.iter().filter_map(|input| phis_giving(code, &input.words));
            let later = phis_taking(code, &feeds, &state.words);
            for phis in earlier.chain(later).collect::<Vec<_>>() {
                found.add(code, phis);
            }
            next += 1;
        }
        found.connect();
        Some(found)
    }

    /// Adds a state unless a part of it is in another.
    fn add(&mut self, code: &Code, defs: Vec<InstId>) -> Option<()> {
        let results: Vec<_> = defs.iter().map(|&id| code[id].result().map(RegOperand::read)).collect::<Option<_>>()?;
        let words = words_of(code, &results)?;
        let is_new = words.iter().all(|word| !self.places.contains_key(word));
        let is_vector = |&result: &RegOperand| code.shape(result).is_some_and(|shape| shape.file != RegFile::Sgpr);
        if !is_new || !results.iter().all(is_vector) || words.iter().collect::<HashSet<_>>().len() < words.len() {
            return None;
        }
        let input = |predecessor, pieces: Vec<RegOperand>| {
            Some(Input { predecessor, words: words_of(code, &pieces)?, pieces, state: None })
        };
        let first = &code[defs[0]];
        let inputs = if first.is_phi() {
            let from = |block| {
                defs.iter().map(|&id| Some(incoming(&code[id]).find(|it| it.1 == block)?.0)).collect::<Option<_>>()
            };
            incoming(first).map(|(_, block)| input(Some(block), from(block)?)).collect::<Option<_>>()?
        } else {
            first.reg(matrix::ADDEND).into_iter().map(|addend| input(None, vec![addend])).collect::<Option<_>>()?
        };
        self.places.extend(words.iter().cloned().zip((0..).map(|place| (self.states.len(), place))));
        self.states.push(State { defs, words, inputs });
        Some(())
    }

    fn connect(&mut self) {
        let mut sets = UnionFind::new(self.states.len());
        for index in 0..self.states.len() {
            for at in 0..self.states[index].inputs.len() {
                let words = &self.states[index].inputs[at].words;
                let state =
                    self.places.get(&words[0]).map(|place| place.0).filter(|&it| self.states[it].words == *words);
                self.states[index].inputs[at].state = state;
                sets.union(index, state.unwrap_or(index));
            }
        }
        let mut web_of = HashMap::new();
        for index in 0..self.states.len() {
            let web = *web_of.entry(sets.find(index)).or_insert(self.webs.len());
            self.webs.resize_with(self.webs.len().max(web + 1), Vec::new);
            self.webs[web].push(index);
        }
    }
}

/// A PHI's values, each with the block that it comes from.
pub fn incoming(phi: &Inst) -> impl Iterator<Item = (RegOperand, BlockId)> + '_ {
    phi.arguments().chunks_exact(2).filter_map(|pair| match pair {
        [Operand::Reg(value), Operand::Block(block)] => Some((*value, *block)),
        _ => None,
    })
}

fn words_of(code: &Code, pieces: &[RegOperand]) -> Option<Vec<Word>> {
    Some(pieces.iter().map(|&piece| code.origins(piece)).collect::<Option<Vec<_>>>()?.concat())
}

fn holder(word: &Word) -> Option<VReg> {
    match word {
        Word::Computed(holder) => holder.vreg(),
        _ => None,
    }
}

/// The PHIs of one block whose results, one after the other, are these words.
fn phis_giving(code: &Code, words: &[Word]) -> Option<Vec<InstId>> {
    let mut regs: Vec<VReg> = words.iter().map(holder).collect::<Option<_>>()?;
    regs.dedup();
    let phis: Vec<_> = regs.iter().map(|&reg| code.def(reg).filter(|&id| code[id].is_phi())).collect::<Option<_>>()?;
    let is_whole = words_of(code, &regs.into_iter().map(RegOperand::read).collect::<Vec<_>>())? == words;
    (is_whole && phis.iter().all(|&id| code.block_of(id) == code.block_of(phis[0]))).then_some(phis)
}

/// An edge of the control flow graph, a PHI at its end, and the words that the PHI gets along it.
type Feed = ((BlockId, BlockId), InstId, Vec<Word>);

/// By the first of those words.
fn phis_by_input(code: &Code) -> HashMap<Word, Vec<Feed>> {
    let mut feeds: HashMap<Word, Vec<Feed>> = HashMap::new();
    for id in code.insts().filter(|&id| code[id].is_phi()) {
        for (words, from) in incoming(&code[id]).filter_map(|(value, from)| Some((code.origins(value)?, from))) {
            feeds.entry(words[0].clone()).or_default().push(((from, code.block_of(id)), id, words));
        }
    }
    feeds
}

/// Each row of PHIs that gets these words along one edge.
fn phis_taking(code: &Code, feeds: &HashMap<Word, Vec<Feed>>, words: &[Word]) -> Vec<Vec<InstId>> {
    let row = |(edge, first, taken): &Feed| {
        let (mut phis, mut rest) = (vec![*first], words.strip_prefix(taken.as_slice())?);
        while let Some(word) = rest.first() {
            let (_, phi, taken) = feeds.get(word)?.iter().find(|feed| feed.0 == *edge)?;
            rest = rest.strip_prefix(taken.as_slice())?;
            phis.push(*phi);
        }
        Some(phis).filter(|phis| phis.iter().all(|&id| code[id].result().is_some()))
    };
    feeds.get(&words[0]).into_iter().flatten().filter_map(row).collect()
}
