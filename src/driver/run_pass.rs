//! `--rllc-run-pass`: one pass, from MIR to MIR. llc only says which release it is.

use std::ffi::OsString;
use std::path::Path;

use super::editor::Editor;
use super::source::Source;
use super::{Ending, Fatal, release_of, write_file};
use crate::cli::{Arguments, Options};
use crate::llc::Llc;
use crate::mir::Module;
use crate::passes::{self, Pass};
use crate::report::{Report, Verdict};

pub fn run(name: &str, path: &Path, words: &[OsString], options: &Options) -> Result<Ending, Fatal> {
    let passes: Vec<&Pass> = passes::all().filter(|pass| pass.name == name).collect();
    if passes.is_empty() {
        return Err(format!("'{name}' is not a pass on Machine IR; --rllc-help lists the passes").into());
    }
    let llc = Llc::probe(path).map_err(|error| format!("{} {error}", path.display()))?;
    let arguments =
        Arguments::parse(words, |flag| llc.takes_value(flag)).filter(|arguments| arguments.inputs.len() < 2);
    let arguments = arguments.ok_or("--rllc-run-pass needs one input, and a value for each flag")?;
    let source = Source::read(&arguments).map_err(|error| format!("cannot read the input: {error}"))?;
    let located = |error: &dyn std::error::Error| format!("{}: {error}", source.display_name().display());
    let mut module = Module::parse(&String::from_utf8_lossy(&source.bytes)).map_err(|error| located(&error))?;

    let mut stages: Vec<_> = passes.iter().map(|pass| pass.stage).collect();
    stages.dedup();
    let mut editor = Editor::new(passes, release_of(&llc), &arguments, options);
    stages.into_iter().try_for_each(|stage| editor.run(stage, &mut module)).map_err(|error| located(&error))?;
    if let Some(file) = &options.report {
        let outcome = if editor.has_rewritten() { Verdict::Rewritten } else { Verdict::Unchanged };
        let rewrites = editor.pipeline.rewrites.into_iter().map(Into::into).collect();
        let report = Report { release: Some(llc.major), outcome, rewrites, ..Report::new(path) };
        write_file(file, report.to_json().as_bytes())?;
    }
    write_file(Path::new(arguments.value("o").unwrap_or("-".as_ref())), module.to_string().as_bytes())?;
    Ok(Ending::Status(0))
}
