//! Proves that an edit leaves every value that is still read as it was, bit for bit, in any lane.
//!
//! An instruction with a model is compared by its result. One without has to keep its opcode, and is compared by its
//! operands. What the changed instructions read is first taken as given; if that is not enough, it is spelled out too.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::{fmt, io};

use easy_smt::Response;

use super::order;
use super::semantics::Term;
use super::solver::Solver;
use super::terms::{Boundaries, Terms, UNDEFINED, is_copy};
use super::view::{Placed, View, is_same_operation};
use crate::analysis::{Code, Edit};
use crate::mir::{Inst, InstId, Operand, Place, RegOperand, SubReg, VReg};
use crate::target::sdwa::Placeholders;

/// How many instructions before the changed ones are spelled out, try by try.
const DEPTHS: [u32; 3] = [1, 2, 5];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Equivalence {
    Proved,
    NotChecked(String),
    Refuted(String),
}

impl fmt::Display for Equivalence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved => out.write_str("proved"),
            Self::NotChecked(reason) => write!(out, "not checked: {reason}"),
            Self::Refuted(reason) => write!(out, "refuted: {reason}"),
        }
    }
}

/// For the edits of one function.
#[derive(Default)]
pub struct Verifier {
    boundaries: Option<Boundaries>,
}

thread_local!(static SOLVER: RefCell<Solver> = Default::default());

impl Verifier {
    /// Fails only if z3 cannot be run.
    pub fn verify(&mut self, code: &Code, edit: &Edit, placeholders: &Placeholders) -> io::Result<Equivalence> {
        if let Some(premise) = edit.premise {
            return Ok(Equivalence::NotChecked(premise.to_owned()));
        }
        let view = View::new(code, edit);
        if view.is_structural() {
            self.boundaries = None;
            return Ok(Equivalence::NotChecked("it changes the control flow or the calling convention".to_owned()));
        }
        if let Some(verdict) = order::compare(&view) {
            return Ok(verdict);
        }
        let namesakes = view.namesakes();
        let boundaries = self.boundaries.get_or_insert_with(|| boundaries(code));
        let mut verdict = Equivalence::Proved;
        for &old in &view.retired {
            for depth in DEPTHS {
                let mut terms = Terms {
                    view: &view,
                    boundaries,
                    placeholders,
                    expanded: feeding(&view, old, depth),
                    namesakes: &namesakes,
                    is_after: false,
                    is_in_first_lane: false,
                    home: Place::Before(old),
                    numbers: HashMap::new(),
                    doubt: None,
                    depth: 0,
                };
                match compare(&mut terms, old)? {
                    Equivalence::Proved => break,
                    _ if depth < DEPTHS[DEPTHS.len() - 1] => {}
                    refuted @ Equivalence::Refuted(_) => verdict = refuted,
                    unknown => return Ok(unknown),
                }
            }
        }
        Ok(side_effect(&view).filter(|_| verdict == Equivalence::Proved).unwrap_or(verdict))
    }
}

fn boundaries(code: &Code) -> Boundaries {
    let writing = |name: &str, is_exempt: fn(&Inst) -> bool| {
        let writes =
            |inst: &Inst| inst.writes().any(|it| it.physical().is_some_and(|reg| reg.name().starts_with(name)));
        code.insts().filter(|&id| writes(&code[id]) && !is_exempt(&code[id])).map(|id| code.slot_of(id)).collect()
    };
    let is_structured = |inst: &Inst| matches!(inst.name(), "SI_IF" | "SI_ELSE" | "SI_LOOP" | "SI_END_CF");
    Boundaries { exec: writing("exec", is_structured), mode: writing("mode", |_| false) }
}

/// The registers that `old` writes, and those within `depth` instructions before it. Copies do not count.
fn feeding(view: &View, old: InstId, depth: u32) -> HashSet<VReg> {
    let mut found: HashSet<VReg> = view.code[old].writes().filter_map(RegOperand::vreg).collect();
    let mut pending = VecDeque::from([(&view.code[old], depth)]);
    while let Some((inst, depth)) = pending.pop_front() {
        for reg in inst.reads().filter_map(RegOperand::vreg) {
            let Some(def) = view.def_before(reg).map(|def| def.inst).filter(|def| !def.is_phi()) else { continue };
            if let Some(left) = depth.checked_sub(u32::from(!is_copy(def))).filter(|_| found.insert(reg)) {
                pending.push_back((def, left));
            }
        }
    }
    found
}

fn compare(terms: &mut Terms, old: InstId) -> io::Result<Equivalence> {
    let opcode = terms.view.code[old].opcode;
    let Some(pairs) = obligations(terms, old) else {
        return Ok(Equivalence::NotChecked(terms.doubt.take().unwrap_or(format!("{opcode} has no model"))));
    };
    for (before, after) in pairs.into_iter().filter(|(before, _)| before != UNDEFINED) {
        match (SOLVER.with_borrow_mut(|solver| solver.can_differ(&before, &after))?, &terms.doubt) {
            (Response::Unsat, _) => {}
            (Response::Sat, None) => return Ok(Equivalence::Refuted(format!("a value of {opcode} can change"))),
            (Response::Sat, Some(doubt)) => return Ok(Equivalence::NotChecked(doubt.clone())),
            (Response::Unknown, _) => return Ok(Equivalence::NotChecked("the solver ran out of time".to_owned())),
        }
    }
    Ok(Equivalence::Proved)
}

type Pairs = Vec<(Term, Term)>;

/// The terms, before and after, that have to be equal for `old` to be retired.
fn obligations(terms: &mut Terms, old: InstId) -> Option<Pairs> {
    let view = terms.view;
    let before = Placed { inst: &view.code[old], place: Place::Before(old), is_new: false, replaces: None };
    let after = view.added.iter().find(|it| it.replaces == Some(old)).copied();
    let mut pairs = Pairs::new();
    let mut others = before.inst.writes().skip(1);
    let is_unread = |it: RegOperand| {
        it.physical().is_some_and(|reg| reg.name() == "scc" && !view.code.is_live_at("scc", view.code.after(old)))
    };
    terms.is_after = false;
    let is_modelled = before.inst.result_count() == 1 && others.all(is_unread) && terms.result(before, 0).is_some();
    for result in before.inst.writes().take(if is_modelled { 1 } else { usize::MAX }) {
        for word in 0..words(view, result) {
            match result.vreg() {
                Some(reg) if view.is_read_after(reg) => {
                    pairs.push(on_both_sides(terms, |it| it.register(reg, word, before))?)
                }
                None if is_modelled => {
                    let after = after.filter(|it| it.inst.reg(0).map(|it| it.reg) == Some(result.reg))?;
                    pairs.push(on_both_sides(terms, |it| it.result(if it.is_after { after } else { before }, word))?);
                }
                _ => {}
            }
        }
    }
    match after {
        _ if is_modelled => {}
        Some(after) => pairs.extend(operand_pairs(terms, before, after)?),
        None => pairs.extend(incoming_pairs(terms, before)?),
    }
    Some(pairs)
}

fn words(view: &View, operand: RegOperand) -> u32 {
    view.shape(operand).map_or(1, |shape| shape.words)
}

fn on_both_sides(terms: &mut Terms, term: impl Fn(&mut Terms) -> Option<Term>) -> Option<(Term, Term)> {
    terms.is_after = false;
    let first = term(terms)?;
    terms.is_after = true;
    Some((first, term(terms)?))
}

fn operand_pairs(terms: &mut Terms, before: Placed, after: Placed) -> Option<Pairs> {
    // A register that only orders instructions may be added at the end.
    let is_alike =
        is_same_operation(before.inst, after.inst) && after.inst.operands.len() >= before.inst.operands.len();
    let (view, mut pairs) = (terms.view, is_alike.then(Pairs::new)?);
    for (first, second) in before.inst.operands.iter().zip(&after.inst.operands) {
        let is_read = |operand: &Operand| operand.reg().map_or(operand.imm().is_some(), |reg| !reg.is_def());
        let is_virtual_result = |it: RegOperand| it.is_def() && it.whole_vreg().is_some();
        let is_kept = first.reg().zip(second.reg()).is_some_and(|(a, b)| {
            (a.reg, a.sub) == (b.reg, b.sub)
                || is_virtual_result(a) && is_virtual_result(b) && words(view, a) == words(view, b)
        });
        if is_kept || first == second {
            continue;
        }
        // Another setting is another operation, of which there is no model.
        let register = first.reg().or(second.reg()).filter(|_| is_read(first) && is_read(second))?;
        for word in 0..words(view, register) {
            pairs.push(on_both_sides(terms, |it| {
                if it.is_after { it.word(second, word, after) } else { it.word(first, word, before) }
            })?);
        }
    }
    Some(pairs)
}

/// By induction over the trips of a loop, a PHI equals its heir if it does so on each edge, given that it did so far.
fn incoming_pairs(terms: &mut Terms, phi: Placed) -> Option<Pairs> {
    let result = phi.inst.reg(0).filter(|_| phi.inst.is_phi())?;
    let (part, heir) = terms.view.heir(result)?;
    let start = part.sub.map_or(Some(0..1), SubReg::words)?.start;
    let mut pairs = Pairs::new();
    for old in phi.inst.arguments().chunks(2) {
        let [value, Operand::Block(from)] = old else { return None };
        let new = &heir.arguments().chunks(2).find(|new| new.get(1) == old.get(1))?[0];
        let edge = Placed { place: Place::End(*from), ..phi };
        for word in 0..words(terms.view, result) {
            pairs.push(on_both_sides(terms, |it| {
                if it.is_after { it.word(new, start + word, edge) } else { it.word(value, word, edge) }
            })?);
        }
    }
    Some(pairs)
}

/// Looks at the physical registers that only the new instructions write.
fn side_effect(view: &View) -> Option<Equivalence> {
    let was_written = |reg| view.retired.iter().any(|&old| view.code[old].writes().any(|it| it.reg == reg));
    view.added.iter().find_map(|added| {
        let mut written = added.inst.writes().filter(|it| !was_written(it.reg)).filter_map(RegOperand::physical);
        written.find_map(|reg| match (&reg.name()[..reg.name().len().min(3)], added.place) {
            (name @ ("scc" | "vcc"), place) => view
                .code
                .is_live_at(name, place)
                .then(|| Equivalence::Refuted(format!("it overwrites {reg}, which is in use"))),
            _ => Some(Equivalence::NotChecked(format!("it writes {reg}"))),
        })
    })
}
