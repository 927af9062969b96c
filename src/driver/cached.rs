//! A compile that is looked up in the cache first, and kept there afterwards.

use std::path::Path;
use std::{env, fs};

use super::compile::{self, CompileError};
use super::job::{Job, Product};
use super::side_file::SideFile;
use crate::cache::{Key, KeyBuilder, Store};
use crate::cli::Options;
use crate::ir;
use crate::llc::jobs;
use crate::report::{CacheUse, Report};

/// Flags whose text names no file that llc reads, and none that it writes unknown to rllc.
const TEXT_FLAGS: [&str; 21] = [
    "o",
    "O",
    "x",
    "march",
    "mtriple",
    "mcpu",
    "mattr",
    "target-abi",
    "binutils-version",
    "start-before",
    "trap-func",
    "amdgpu-sched-strategy",
    "amdgpu-use-native",
    "split-dwarf-file",
    "split-dwarf-output",
    "pass-remarks",
    "pass-remarks-missed",
    "pass-remarks-analysis",
    "pass-remarks-filter",
    "pass-remarks-format",
    "pass-remarks-output",
];
/// Words in the names of flags that measure the run, or make it write files or open windows.
const WATCHING_WORDS: [&str; 8] = ["time", "stats", "track", "dump", "dot", "view", "export", "log"];

pub fn compile(job: &Job, options: &Options, report: &mut Report) -> Result<Product, CompileError> {
    let Some((store, key)) = options.uses_cache().then(|| Store::of_user().zip(key(job, options))).flatten() else {
        jobs::start(options.jobs);
        return compile::compile(job, options, report);
    };
    if let Some(product) = store.get(&key).and_then(|fields| decode(fields, job, options, report)) {
        return Ok(product);
    }
    report.cache = CacheUse::Miss;
    jobs::start(options.jobs);
    let product = compile::compile(job, options, report)?;
    if report.is_repeatable() && !ir::asm_may_read_files(&job.source.bytes) && is_unchanged(job, options, &key) {
        let report = serde_json::to_vec(report).unwrap_or_default();
        let mut fields = vec![report.as_slice(), &product.output, &product.stderr];
        fields.extend(product.side_files.iter().flat_map(|(kind, contents)| [kind.flag().as_bytes(), contents]));
        _ = store.put(&key, &fields);
    }
    Ok(product)
}

fn decode(fields: Vec<Vec<u8>>, job: &Job, options: &Options, report: &mut Report) -> Option<Product> {
    let mut fields = fields.into_iter();
    let stored_report = fields.next()?;
    let mut product = Product { output: fields.next()?, stderr: fields.next()?, side_files: Vec::new() };
    while let Some(flag) = fields.next() {
        let kind = SideFile::requested(&job.arguments).find(|kind| kind.flag().as_bytes() == flag)?;
        product.side_files.push((kind, fields.next()?));
    }
    if options.report.is_some() {
        *report = Report { llc: report.llc.clone(), ..serde_json::from_slice(&stored_report).ok()? };
    }
    report.cache = CacheUse::Hit;
    Some(product)
}

/// Nothing if the result may depend on more than a key can cover.
fn key(job: &Job, options: &Options) -> Option<Key> {
    if !has_known_effects(job) || env::var_os("LD_PRELOAD").is_some_and(|libraries| !libraries.is_empty()) {
        return None;
    }
    let mut key = KeyBuilder::default();
    job.llc.identify(&mut key)?;
    let own = env::current_exe().ok()?;
    // The path may lead to a newer build than the one that runs.
    key.file("/proc/self/exe").file(&own).file(own.with_file_name(ir::HELPER));
    let mut arguments = job.arguments.clone();
    arguments.set("o", "-");
    key.environment("LLVM_").bytes(options.fingerprint()).words(&arguments.to_words());
    Some(key.words(&[&job.source.name]).bytes(&job.source.bytes).finish())
}

fn has_known_effects(job: &Job) -> bool {
    job.arguments.names().all(|name| {
        let has_plain_value = job.llc.takes_number_or_choice(name)
            || !job.llc.takes_value(name)
                && job.arguments.values(name).all(|value| ["0", "1", "true", "false"].iter().any(|it| value == *it));
        TEXT_FLAGS.contains(&name) || has_plain_value && !name.split('-').any(|word| WATCHING_WORDS.contains(&word))
    })
}

/// llc reads the input for itself, and it or the programs may have been replaced meanwhile.
fn is_unchanged(job: &Job, options: &Options, old: &Key) -> bool {
    let is_same_input = || fs::read(Path::new(&job.source.name)).is_ok_and(|bytes| bytes == *job.source.bytes);
    (!job.source.is_on_disk || is_same_input()) && key(job, options) == Some(*old)
}
