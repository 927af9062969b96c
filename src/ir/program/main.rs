//! `rllc-ir`: the IR passes, in a program of their own so that `rllc` need not load libLLVM.

mod builder;
mod lanes;
mod module_io;
mod passes;
mod split;
mod value;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};
use inkwell::context::Context;
use inkwell::module::Module;
use rllc::ir::{PASSES, WATERFALL};

use passes::Unit;
use value::Function;

const NOT_BUILT: &str = "this build has no IR stage; install LLVM 22, then build rllc again";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Rewrites the AMDGPU module on stdin, text or bitcode. Writes it to stdout only if something changed, and lists
/// the rewrites on stderr as PASS, FUNCTION and a description, separated by tabs.
#[derive(Parser)]
#[command(name = "rllc-ir", version)]
struct Options {
    /// Print the major version of the LLVM in use, and exit
    #[arg(long)]
    llvm_version: bool,
    /// Fail unless this is the major version of the LLVM in use
    #[arg(long, value_name = "MAJOR")]
    require_llvm: Option<u32>,
    /// The passes to run, always in the order below [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = pass_names())]
    passes: Option<Vec<String>>,
    /// The processor of functions that have no "target-cpu" attribute
    #[arg(long, value_name = "GFX")]
    mcpu: Option<String>,
    /// The input's name, for messages and for a module without a source_filename
    #[arg(long, default_value = "<stdin>")]
    name: OsString,
    /// Write text instead of bitcode
    #[arg(short = 'S')]
    text: bool,
    /// Build waterfall loops in this function; may be repeated
    #[arg(long, value_name = "FUNCTION")]
    waterfall_in: Vec<OsString>,
}

impl Options {
    fn selects(&self, pass: &str, function: Function) -> bool {
        let enabled = self.passes.as_ref().is_none_or(|names| names.iter().any(|name| name == pass));
        enabled && (pass != WATERFALL || self.waterfall_in.iter().any(|name| name.as_bytes() == function.name()))
    }
}

fn pass_names() -> PossibleValuesParser {
    PossibleValuesParser::new(PASSES.iter().map(|pass| PossibleValue::new(pass.name).help(pass.summary)))
}

fn main() -> ExitCode {
    // A constant, so that without the library nothing refers to it.
    let result = if rllc::ir::IS_BUILT { run(&Options::parse()) } else { Err(NOT_BUILT.into()) };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("rllc-ir: error: {}", error.to_string().trim_end());
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let (major, ..) = inkwell::support::get_llvm_version();
    if options.llvm_version {
        return Ok(writeln!(io::stdout(), "{major}")?);
    }
    if let Some(required) = options.require_llvm.filter(|required| *required != major) {
        return Err(format!("LLVM {required} is required, but this program uses LLVM {major}").into());
    }
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let context = Context::create();
    let module = module_io::read(&context, &input, &options.name)?;
    let log = rewrite(&module, options)?;
    if !log.is_empty() {
        module.verify().map_err(|error| format!("a pass broke the module: {}", error.to_string_lossy()))?;
        module_io::write(&module, options.text, &mut io::stdout().lock())?;
        io::stderr().write_all(log.as_bytes())?;
    }
    Ok(())
}

/// Returns one line for each rewrite.
fn rewrite(module: &Module, options: &Options) -> Result<String> {
    let functions = Function::defined_in(module);
    let is_defined = |name: &OsString| functions.iter().any(|function| function.name() == name.as_bytes());
    if let Some(name) = options.waterfall_in.iter().find(|name| !is_defined(name)) {
        return Err(format!("--waterfall-in: the module defines no function '{}'", name.display()).into());
    }
    let mut log = String::new();
    for function in functions {
        let unit = Unit::new(module, function, options.mcpu.as_deref());
        let name = String::from_utf8_lossy(&function.name()).escape_debug().to_string();
        let may_improve = !function.has_attribute("optnone");
        for pass in PASSES.iter().filter(|pass| (pass.is_repair || may_improve) && options.selects(pass.name, function))
        {
            for description in passes::run(pass.name, &unit).map_err(|error| format!("in '{name}': {error}"))? {
                log += &format!("{}\t{name}\t{description}\n", pass.name);
            }
        }
    }
    Ok(log)
}
