//! Compiles the kernels of a module in several runs at once, and takes from the cache those that have not changed.
//!
//! The result must not depend on which kernels share a run. With the plugin it does not, unless a whole run is
//! affected by one of them; such a kernel then gets a run of its own. The MIR transport resumes a whole run for one
//! rewrite, so there the kernels are grouped by the module alone, whatever the jobs and the cache.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cached::Cache;
use super::job::{Job, Product};
use super::source::Source;
use super::transport::PluginTransport;
use super::{compile, ir_stage, tune};
use crate::cache::Key;
use crate::cli::{Options, Tuning};
use crate::ir;
use crate::llc::jobs;
use crate::passes::Pass;
use crate::report::{CacheUse, Report};
use crate::split::{Bitcode, Module, Piece, balance};

/// The flags that are known to leave kernels independent, and the output in the form that the joins know.
const FLAGS: [&str; 24] = [
    "o",
    "O",
    "x",
    "march",
    "mtriple",
    "mcpu",
    "mattr",
    "filetype",
    "relocation-model",
    "code-model",
    "frame-pointer",
    "fp-contract",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "disable-verify",
    "verify-machineinstrs",
    "global-isel",
    "amdhsa-code-object-version",
    "amdgpu-early-inline-all",
    "amdgpu-function-calls",
    "amdgpu-kernarg-preload-count",
    "amdgpu-mfma-vgpr-form",
    "amdgpu-sched-strategy",
    "amdgpu-sdwa-peephole",
];
/// In lines of IR: about what it costs to start llc.
const SMALLEST_RUN: usize = 300;
/// In lines of IR. A smaller module is done sooner whole, with the plain run beside the survey.
const SMALLEST_WITHOUT_PLUGIN: usize = 1500;
/// In lines of IR: enough that the cost of one more run is lost in it.
const LARGE_RUN: usize = 6000;
/// In bytes of function bodies: enough to pay for the run that prints bitcode as text.
const LARGE_BITCODE: usize = 40_000;
/// Each piece's output repeats the module's data, so their number is bounded.
const MOST_PIECES: usize = 256;
const FAILED: &str = "a step of the split failed; compiled the module whole";

struct Part {
    piece: Piece,
    /// Whether it may share a run with others.
    is_free: bool,
    key: Option<Key>,
}

struct Compiled<'a> {
    part: &'a Part,
    product: Product,
    report: Report,
}

struct Split<'a> {
    job: &'a Job<'a>,
    options: &'a Options,
    module: Module<'a>,
    is_given_up: AtomicBool,
    /// Whether a run has failed, perhaps because of the machine.
    has_failed: AtomicBool,
}

/// Gives nothing if the module is to be compiled whole. That gives warnings and errors their order and their lines.
pub fn compile(job: &Job, options: &Options, cache: Option<&Cache>, report: &mut Report) -> Option<Product> {
    if !may_split(job, options) {
        return None;
    }
    let has_plugin = PluginTransport::choose(options, job.llc).ok()?.is_some();
    let printed;
    let module = if ir::is_bitcode(&job.source.bytes) {
        let bitcode = Bitcode::read(&job.source.bytes).filter(|bitcode| bitcode.kernels() > 1)?;
        // Without the plugin, bitcode has to be split like text to give the same code. A line takes over two bytes.
        let least = if has_plugin { LARGE_BITCODE } else { 2 * SMALLEST_WITHOUT_PLUGIN };
        if bitcode.bodies().map(<[u8]>::len).sum::<usize>() < least {
            return None;
        }
        let result = ir_stage::print(job).inspect_err(|_| report.detours.push(FAILED.into()));
        (printed, _) = result.ok().filter(|(_, warnings)| warnings.is_empty())?;
        Module::read(printed.as_bytes(), Some(bitcode), job.format)?
    } else {
        Module::read(&job.source.bytes, None, job.format)?
    };
    let split = Split { job, options, module, is_given_up: false.into(), has_failed: false.into() };
    let parts = split.parts(cache, has_plugin)?;
    let (mut compiled, mut missing) = (Vec::new(), Vec::new());
    for part in &parts {
        let stored = cache.zip(part.key).and_then(|(cache, key)| cache.get(&key, true));
        match stored {
            Some((product, report)) => compiled.push(Compiled { part, product, report }),
            None => missing.push(part),
        }
    }
    let hits = compiled.len();
    let Some(made) = split.compile_runs(&runs(missing)) else {
        if split.has_failed.into_inner() {
            report.detours.push(FAILED.into());
        }
        return None;
    };
    if let Some(cache) = cache.filter(|cache| cache.may_store()) {
        made.iter().for_each(|made| made.part.key.iter().for_each(|key| cache.put(key, &made.product, &made.report)));
    }
    compiled.extend(made);
    compiled.sort_by_key(|compiled| compiled.part.piece.start());
    let output = split.module.join(&Vec::from_iter(compiled.iter().map(|it| it.product.output.as_slice())))?;
    report.parts = compiled.len();
    compiled.into_iter().for_each(|compiled| report.absorb(compiled.report));
    if hits > 0 {
        report.cache = CacheUse::Partial;
    }
    Some(Product { output, ..Product::default() })
}

fn may_split(job: &Job, options: &Options) -> bool {
    job.triple.split('-').any(|word| word == "amdhsa")
        && !job.source.is_mir
        && job.arguments.names().all(|name| FLAGS.contains(&name))
        // The limit counts through the module.
        && options.limit.is_none()
        && !options.always_resume
}

/// Deals parts to runs, the longest first.
fn runs(parts: Vec<&Part>) -> Vec<Vec<&Part>> {
    let (free, bound): (Vec<&Part>, Vec<&Part>) = parts.into_iter().partition(|part| part.is_free);
    let size = |parts: &[&Part]| parts.iter().map(|part| part.piece.size).sum::<usize>();
    let count = match jobs::count() {
        1 => 1,
        // Size is a poor guess at time, so a job that ends early should find more to do.
        jobs => (size(&free) / LARGE_RUN).max(1).next_multiple_of(jobs).min(size(&free) / SMALLEST_RUN),
    };
    let mut runs = balance(free, count, |part| part.piece.size);
    runs.extend(bound.into_iter().map(|part| vec![part]));
    runs.sort_by_key(|run| Reverse(size(run)));
    runs
}

impl Split<'_> {
    fn parts(&self, cache: Option<&Cache>, has_plugin: bool) -> Option<Vec<Part>> {
        let pieces = self.module.pieces();
        let total: usize = pieces.iter().map(|piece| piece.size).sum();
        let may_share = has_plugin && self.options.tuning() != Tuning::All && pieces.len() <= MOST_PIECES;
        // The maxima over callees in the trailer cannot be cut apart.
        let (free, bound): (Vec<_>, Vec<_>) = pieces.into_iter().partition(|piece| may_share && !piece.has_callees);
        let count = bound.iter().map(|piece| piece.size).sum::<usize>().div_ceil(2 * LARGE_RUN) * 2;
        let bound = balance(bound, count.min(MOST_PIECES), |piece| piece.size);
        let free_count = free.len();
        let pieces: Vec<Piece> = free.into_iter().chain(bound.iter().map(Piece::union)).collect();
        if pieces.len() < 2 || total < if has_plugin { 2 * SMALLEST_RUN } else { SMALLEST_WITHOUT_PLUGIN } {
            return None;
        }
        let keys = cache.map(|cache| self.module.fingerprints(&pieces).iter().map(|it| cache.part_key(it)).collect());
        let keys: Vec<Key> = keys.unwrap_or_default();
        let part = |(index, piece)| Part { piece, is_free: index < free_count, key: keys.get(index).copied() };
        Some(pieces.into_iter().enumerate().map(part).collect())
    }

    fn compile_runs<'p>(&self, runs: &[Vec<&'p Part>]) -> Option<Vec<Compiled<'p>>> {
        let results = jobs::map(runs, |run| {
            let compiled = if self.is_given_up.load(Ordering::Relaxed) { None } else { self.compile_run(run) };
            self.is_given_up.fetch_or(compiled.is_none(), Ordering::Relaxed);
            compiled
        });
        Some(results.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn compile_run<'p>(&self, parts: &[&'p Part]) -> Option<Vec<Compiled<'p>>> {
        let is_shared = parts.len() > 1;
        let pieces: Vec<&Piece> = parts.iter().map(|part| &part.piece).collect();
        let bytes = self.module.source_of(&Piece::union(pieces.iter().copied())).into();
        let job = Job { source: Source { bytes, is_on_disk: false, ..self.job.source.clone() }, ..self.job.clone() };
        // A second try compiles the whole run again.
        let options = if is_shared { self.options.without_tuning() } else { self.options.clone() };
        let mut report = Report::default();
        let result = compile::compile(&job, &options, &mut report);
        self.has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
        let product = result.ok().filter(|product| product.stderr.is_empty())?;
        // A detour changes the flags or the transport for all, and the IR stage prints all anew.
        let changed_ir = report.rewrites.iter().any(|rewrite| Pass::named(rewrite.pass).is_none());
        if is_shared && (!report.is_repeatable() || changed_ir) {
            return self.compile_runs(&Vec::from_iter(parts.chunks(parts.len().div_ceil(2)).map(<[_]>::to_vec)));
        }
        let (mut compiled, mut lone) = (Vec::new(), Vec::new());
        for (&part, output) in parts.iter().zip(self.module.cut(&product.output, &pieces)?) {
            let report = report.about(|function| !is_shared || self.module.holds(&part.piece, function));
            let is_rehomed = report.rewrites.iter().any(|rewrite| rewrite.pass == tune::ACCUMULATORS);
            if is_shared && tune::may_improve(&job, self.options.tuning(), &output, is_rehomed) {
                lone.push(vec![part]);
            } else {
                compiled.push(Compiled { part, product: Product { output, ..Product::default() }, report });
            }
        }
        compiled.extend(self.compile_runs(&lone)?);
        Some(compiled)
    }
}
