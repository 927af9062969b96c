//! Gives each state of an accumulator one tuple in the chosen file.

use std::collections::{BTreeMap, HashMap};

use super::Reader;
use super::webs::{Input, Webs};
use crate::analysis::{Edit, Word};
use crate::mir::{BlockId, Inst, InstId, Operand, Place, RegOperand, SubReg, VReg};
use crate::passes::{Context, agpr_remat};
use crate::target::registers::{RegFile, Shape};
use crate::target::{constants, matrix, opcodes};

struct Rehoming<'a> {
    cx: &'a Context<'a>,
    webs: &'a Webs,
    edit: Edit,
    /// By state.
    tuples: BTreeMap<usize, (VReg, Shape)>,
    changed: BTreeMap<InstId, Inst>,
    /// Operands that have been made again in a block.
    remade: HashMap<(BlockId, RegOperand), RegOperand>,
}

/// `homes` names the file of each state that moves.
pub fn edit(
    cx: &Context,
    webs: &Webs,
    homes: &BTreeMap<usize, RegFile>,
    readers: &[Reader],
    mut edit: Edit,
) -> Option<Edit> {
    let mut tuple = |(&state, &file): (&usize, &RegFile)| {
        let shape = Shape { file, words: webs.states[state].words.len() as u32 };
        (state, (edit.new_reg(cx.class_for(shape)), shape))
    };
    let tuples = homes.iter().map(&mut tuple).collect();
    let mut work = Rehoming { cx, webs, edit, tuples, changed: BTreeMap::new(), remade: HashMap::new() };
    // The old names are defined first, since what is put at the same place later may read them.
    homes.keys().try_for_each(|&state| work.keep_old_names(state))?;
    for reader in readers.iter().filter(|reader| reader.states.iter().any(|state| homes.contains_key(state))) {
        let operand = work.read_at(reader.place, cx[reader.inst].reg(reader.operand)?, reader.is_shared)?;
        let inst = work.changed.entry(reader.inst).or_insert_with(|| cx[reader.inst].clone());
        let old = inst.reg(reader.operand)?;
        inst.operands[reader.operand] = RegOperand { tied_to: old.tied_to, ..operand }.into();
    }
    homes.keys().try_for_each(|&state| work.define(state))?;
    let Rehoming { mut edit, changed, .. } = work;
    changed.into_iter().for_each(|(id, inst)| edit.replace(id, inst));
    let phis = homes.keys().flat_map(|&state| &webs.states[state].defs).filter(|&&id| cx[id].is_phi());
    phis.for_each(|&id| edit.remove(id));
    Some(edit)
}

impl Rehoming<'_> {
    /// Defines the old results as copies. They go again if nothing is left that reads them.
    fn keep_old_names(&mut self, state: usize) -> Option<()> {
        let (cx, defs) = (self.cx, &self.webs.states[state].defs);
        let place = match cx[defs[0]].is_phi() {
            true => cx.after(cx.insts_in(cx.block_of(defs[0])).take_while(|&id| cx[id].is_phi()).last()?),
            false => cx.after(defs[0]),
        };
        for &def in defs {
            let old = cx[def].result()?;
            let source = self.in_tuple(&cx.origins(RegOperand::read(old))?)?;
            self.edit.insert(place, Inst::copy(old, source));
        }
        Some(())
    }

    fn define(&mut self, state: usize) -> Option<()> {
        let (cx, (tuple, shape)) = (self.cx, self.tuples[&state]);
        let (def, inputs) = (self.webs.states[state].defs[0], &self.webs.states[state].inputs);
        if cx[def].is_phi() {
            let mut phi = Inst::defining(tuple, "PHI");
            for input in inputs {
                let from = input.predecessor?;
                phi = phi.with(self.input(input, shape, cx.before_terminators(from))?).with(Operand::Block(from));
            }
            self.edit.insert(Place::Before(def), phi);
            return Some(());
        }
        let addend =
            inputs.iter().map(|input| self.input(input, shape, Place::Before(def))).collect::<Option<Vec<_>>>()?;
        let inst = self.changed.entry(def).or_insert_with(|| cx[def].clone());
        inst.opcode = matrix::accumulating_in(inst, shape.file);
        inst.operands[0] = RegOperand { reg: tuple.into(), ty: None, ..inst.reg(0)? }.into();
        if let [addend] = addend[..] {
            inst.operands[matrix::ADDEND] = addend.into();
        }
        Some(())
    }

    /// The tuple that holds an input, which is put together at `place` unless it is a state.
    fn input(&mut self, input: &Input, shape: Shape, place: Place) -> Option<VReg> {
        if let Some(state) = input.state {
            return Some(self.tuples.get(&state)?.0);
        }
        let cx = self.cx;
        let tuple = self.edit.new_reg(cx.class_for(shape));
        let constants: Option<Vec<u32>> = input.words.iter().map(Word::constant).collect();
        let definition = match constants {
            Some(_) if shape.file == RegFile::Agpr => {
                agpr_remat::build(cx, &mut self.edit, place, tuple, &input.words, None)
            }
            Some(values) => {
                let in_vgpr = |value| cx.in_vgpr(&mut self.edit, place, constants::immediate(value).into()).reg();
                opcodes::tuple(tuple, &values.into_iter().map(in_vgpr).collect::<Option<Vec<_>>>()?)
            }
            None => {
                let words = input.pieces.iter().flat_map(|&piece| {
                    (0..cx.shape(piece).map_or(0, |shape| shape.words)).map(move |word| cx.word_of(piece, word))
                });
                let words = words.zip(&input.words).map(|(word, origin)| Some(self.best_holder(word?, origin)));
                opcodes::tuple(tuple, &words.collect::<Option<Vec<_>>>()?)
            }
        };
        self.edit.insert(place, definition);
        Some(tuple)
    }

    /// Skips the copies on the way from the vector register in which a word was computed.
    fn best_holder(&self, holder: RegOperand, origin: &Word) -> RegOperand {
        let computed = match origin {
            Word::Computed(source) if self.cx.shape(*source).is_some_and(Shape::is_vector) => *source,
            _ => holder,
        };
        self.in_tuple(std::slice::from_ref(origin)).unwrap_or(computed)
    }

    /// Makes an operand again from the new tuples, in the file that its reader had it in.
    fn read_at(&mut self, place: Place, operand: RegOperand, is_shared: bool) -> Option<RegOperand> {
        let (cx, key) = (self.cx, (self.cx.locate(place).0, operand.reread()));
        if let Some(&known) = self.remade.get(&key).filter(|_| is_shared) {
            return Some(known);
        }
        let origins = cx.origins(operand)?;
        let class = if operand.sub.is_none() { cx.class(operand.vreg()?)? } else { cx.class_for(cx.shape(operand)?) };
        let fresh = self.edit.new_reg(class);
        let definition = match self.in_tuple(&origins) {
            Some(source) => Inst::copy(fresh, source),
            None => {
                let words =
                    (0..).zip(&origins).map(|(at, origin)| Some(self.best_holder(cx.word_of(operand, at)?, origin)));
                opcodes::tuple(fresh, &words.collect::<Option<Vec<_>>>()?)
            }
        };
        self.edit.insert(place, definition);
        if is_shared {
            self.remade.insert(key, RegOperand::read(fresh));
        }
        Some(RegOperand::read(fresh))
    }

    /// The part of a new tuple that is these words. Every release has an index for an aligned power of two.
    fn in_tuple(&self, words: &[Word]) -> Option<RegOperand> {
        let &(state, start) = self.webs.places.get(&words[0])?;
        let (&(tuple, shape), count) = (self.tuples.get(&state)?, words.len() as u32);
        let is_run = self.webs.states[state].words[start as usize..].starts_with(words);
        let sub = (count < shape.words).then(|| SubReg::of_words(start..start + count));
        (is_run && count.is_power_of_two() && start.is_multiple_of(count))
            .then_some(RegOperand { sub, ..RegOperand::read(tuple) })
    }
}
