//! Corrects llc's estimate of a function's size where it counts a K constant twice or guesses at inline asm.
//! The figures that follow from it are `codeLenInByte` and the descriptor's prefetch size.

use std::collections::BTreeMap;

use memchr::memmem;

use super::job::Job;
use super::spelling::quote;
use super::transport::Failure;
use crate::cli::Arguments;
use crate::output::{self, Assembly, Elf, Format, Patch, Setting};
use crate::report::FunctionFacts;
use crate::report::{Report, Rewrite};
use crate::target::{Defect, Generation, Target};

pub const PASS: &str = "kimm-operands";
const PREFETCH_LINE: usize = 128;
/// The padding of a header that the transport has put back as data, which llc does not count.
const PRELOAD_HEADER: &str = "\t.long\t3212836864";
const UNCOUNTED: [&str; 2] = [";;#ASMSTART", PRELOAD_HEADER];
/// Its length depends on the size of what precedes it.
const PADDING: [&str; 1] = ["\t.p2align"];
const K_BYTES: usize = 4;

pub fn correct(job: &Job, functions: &[FunctionFacts], output: &mut Vec<u8>, report: &mut Report) {
    let corrected = match job.format {
        Format::Assembly => correct_assembly(job, functions, output),
        Format::Object => correct_object(job, functions, output),
    };
    match corrected {
        Ok(sizes) => report.rewrites.extend(sizes.into_iter().map(|(function, size)| Rewrite {
            pass: PASS,
            function: function.name.clone(),
            description: format!("corrected the code size to {size} bytes"),
            repair: true,
            check: None,
            source: None,
        })),
        // Inline asm need not assemble, and the estimate harms no code.
        Err(error) => report.detours.push(format!("{error}; kept llc's estimate of the code size")),
    }
}

type Sizes<'a> = Vec<(&'a FunctionFacts, usize)>;

fn correct_object<'a>(job: &Job, functions: &'a [FunctionFacts], output: &mut Vec<u8>) -> Result<Sizes<'a>, Failure> {
    let mut corrected = Vec::new();
    if functions.iter().all(|function| prefetch(job, function, 0).is_none()) {
        return Ok(corrected);
    }
    let mut elf = Elf::parse(output.clone())?;
    for function in functions {
        let Ok(size) = elf.code_mut(&function.name).map(|code| code.len()) else { continue };
        if prefetch(job, function, size).map_or(Ok(false), |patch| elf.patch_descriptor(&patch))? {
            corrected.push((function, size));
        }
    }
    *output = elf.into_bytes();
    Ok(corrected)
}

fn correct_assembly<'a>(job: &Job, functions: &'a [FunctionFacts], output: &mut Vec<u8>) -> Result<Sizes<'a>, Failure> {
    let mut counted_twice = vec!["\tv_madak_", "\tv_madmk_"];
    if job.release.has(Defect::FmaConstantCountedTwice) {
        counted_twice.extend(["\tv_fmaak_", "\tv_fmamk_"]);
    }
    let mut corrected = Vec::new();
    if counted_twice.iter().chain(&UNCOUNTED).all(|mark| memmem::find(output, mark.as_bytes()).is_none()) {
        return Ok(corrected);
    }
    let mut assembly = Assembly::parse(output);
    let (mut sizes, mut by_target) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for function in functions {
        let code = assembly.code(&function.name).unwrap_or_default();
        let count = |marks: &[&str]| code.iter().filter(|line| marks.iter().any(|mark| line.contains(mark))).count();
        let excess = K_BYTES * count(&counted_twice);
        if count(&UNCOUNTED) > 0 || excess > 0 && count(&PADDING) > 0 {
            by_target.entry((&function.processor, &function.features)).or_default().push(function);
        } else if excess > 0 {
            sizes.extend(assembly.code_length(&function.name).map(|size| (function, size.saturating_sub(excess))));
        }
    }
    for group in by_target.values() {
        sizes.extend(measure(job, &assembly, group)?);
    }
    for (function, size) in sizes {
        let patched = prefetch(job, function, size).map_or(Ok(false), |patch| assembly.patch_descriptor(&patch))?;
        if assembly.set_code_length(&function.name, size as u32)? || patched {
            corrected.push((function, size));
        }
    }
    *output = assembly.to_bytes();
    Ok(corrected)
}

/// Has llc assemble functions that share a target, as module-level asm.
fn measure<'a>(job: &Job, assembly: &Assembly, functions: &[&'a FunctionFacts]) -> Result<Sizes<'a>, Failure> {
    let symbol = |index| format!("rllc.measured.{index}");
    let mut text = String::from(".text\n");
    for (index, function) in functions.iter().enumerate() {
        let needs_debug_sections =
            |line: &&String| ["\t.loc\t", "\t.file\t", "\t.cfi_"].iter().any(|start| line.starts_with(start));
        text += &format!(".p2align 8\n{}:\n", symbol(index));
        text.extend(
            assembly
                .code(&function.name)?
                .iter()
                .filter(|line| !needs_debug_sections(line))
                .flat_map(|line| [line, "\n"]),
        );
        text += &format!(".size {0}, .-{0}\n", symbol(index));
    }
    let mut arguments = Arguments::default();
    let (processor, features) = (functions[0].processor.as_str(), functions[0].features.as_str());
    for (flag, value) in [("mtriple", "amdgcn--"), ("mcpu", processor), ("mattr", features), ("filetype", "obj")] {
        arguments.set(flag, value);
    }
    let module = format!("module asm {}\n", quote(output::narrow(&text)));
    let mut elf = Elf::parse(job.start_with("measure", arguments, Some(module.into_bytes().into()))?.finish()?.output)?;
    functions.iter().enumerate().map(|(index, &function)| Ok((function, elf.code_mut(&symbol(index))?.len()))).collect()
}

/// llc leaves inline asm out of the prefetch size, and counts the rest of gfx11's code rightly.
fn prefetch(job: &Job, function: &FunctionFacts, size: usize) -> Option<Patch> {
    let width = match Target::new(job.release, &function.processor, &function.features).generation {
        _ if !function.has_inline_asm || !job.release.has(Defect::PrefetchOmitsInlineAsm) => return None,
        Generation::Gfx11 => 6,
        Generation::Gfx12 => 8,
        _ => return None,
    };
    let value = size.div_ceil(PREFETCH_LINE).min((1 << width) - 1) as u32;
    Some(Patch { function: function.name.clone(), position: 0, setting: Setting::PrefetchSize(width), value })
}
