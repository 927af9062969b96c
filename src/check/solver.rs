//! Asks z3 whether two 32-bit terms can differ.

use std::collections::HashMap;
use std::io;

use easy_smt::{Context, ContextBuilder, Response};

/// What the terms may use besides SMT-LIB's bit vectors. The first argument of each names the input or the operation.
const VOCABULARY: [&str; 3] = [
    "(declare-fun input ((_ BitVec 32)) (_ BitVec 32))",
    "(declare-fun opaque ((_ BitVec 32) (_ BitVec 32) (_ BitVec 32) (_ BitVec 32)) (_ BitVec 32))",
    "(define-fun commuting ((f (_ BitVec 32)) (a (_ BitVec 32)) (b (_ BitVec 32)) (c (_ BitVec 32))) (_ BitVec 32) \
        (ite (bvule a b) (opaque f a b c) (opaque f b a c)))",
];
const MILLISECONDS: &str = "-t:5000";

/// The process starts at the first question that needs it, and ends when its input closes.
#[derive(Default)]
pub struct Solver {
    process: Option<Context>,
    answers: HashMap<String, Response>,
}

impl Solver {
    /// `Unsat` means that they are equal for all inputs.
    pub fn can_differ(&mut self, left: &str, right: &str) -> io::Result<Response> {
        if left == right {
            return Ok(Response::Unsat);
        }
        let claim = format!("(distinct {left} {right})");
        if let Some(&answer) = self.answers.get(&claim) {
            return Ok(answer);
        }
        let z3 = match &mut self.process {
            Some(z3) => z3,
            empty => empty.insert(start()?),
        };
        z3.push()?;
        z3.assert(z3.atom(&*claim))?;
        let answer = z3.check()?;
        z3.pop()?;
        self.answers.insert(claim, answer);
        Ok(answer)
    }
}

fn start() -> io::Result<Context> {
    let mut z3 = ContextBuilder::new().solver("z3").solver_args(["-smt2", "-in", MILLISECONDS]).build()?;
    for declaration in VOCABULARY {
        z3.raw_send(z3.atom(declaration))?;
        z3.raw_recv()?;
    }
    Ok(z3)
}
