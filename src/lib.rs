//! A drop-in `llc` for AMD GPUs, and a library for writing passes on its Machine IR.
//!
//! | Module | For |
//! |---|---|
//! | [`mir`] | The model of Machine IR, its parser and its printer |
//! | [`target`] | Processors, releases of LLVM, opcodes and register classes |
//! | [`analysis`] | Definitions and uses, control flow, liveness, uniformity, and the [`analysis::Edit`] of a rewrite |
//! | [`check`] | Whether an edit is legal, and equivalent |
//! | [`passes`] | What a [`passes::Pass`] is given, and how one is [registered](passes::register) |
//! | [`driver`] | All of `rllc`, as one function |
//!
//! # Reading MIR
//!
//! ```
//! let text = "name: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = V_MOV_B32_e32 7\n    $vgpr0 = COPY %0\n";
//! let mut module = rllc::mir::Module::parse(text)?;
//! let code = rllc::analysis::Code::new(&mut module.functions[0]).expect("it is in SSA form");
//! let copy = code.insts().last().expect("it has instructions");
//! assert_eq!(code.constant(&code[copy].arguments()[0]), Some(7));
//! # Ok::<(), rllc::mir::ParseError>(())
//! ```
//!
//! # A pass of your own
//!
//! This program is an `rllc` with one more pass, which has the flags, checks, report and cache of the others.
//!
//! ```no_run
#![doc = include_str!("../examples/own_pass.rs")]
//! ```

pub mod analysis;
pub mod check;
pub mod driver;
pub mod mir;
pub mod passes;
pub mod target;

// The rest serves rllc's own programs and tests, and may change at any time.
#[doc(hidden)]
pub mod cache;
#[doc(hidden)]
pub mod cleanup;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod llc;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod plugin;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod split;
