//! A compile that is looked up in the cache first, and kept there afterwards.

use std::{env, fs};

use super::compile::{self, CompileError};
use super::job::{Job, Product};
use super::parts;
use super::side_file::SideFile;
use crate::cache::{Key, KeyBuilder, Store};
use crate::cli::Options;
use crate::llc::jobs;
use crate::report::{CacheUse, Report};
use crate::{ir, limits};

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
    let cache = Cache::open(job, options);
    let entry = cache.as_ref().map(|cache| (cache, cache.module_key()));
    if let Some((product, stored)) = entry.and_then(|(cache, key)| cache.get(&key, options.report.is_some())) {
        *report = Report { llc: report.llc.clone(), cache: CacheUse::Hit, ..stored };
        return Ok(product);
    }
    report.cache = if cache.is_some() { CacheUse::Miss } else { CacheUse::Unused };
    if !job.source.is_mir && !ir::is_bitcode(&job.source.bytes) {
        limits::check_nesting(&job.source.bytes)?;
    }
    jobs::start(options.jobs);
    let llc_before = job.llc.stamp();
    let parts = parts::compile(job, options, cache.as_ref(), report);
    let product = parts.map_or_else(|| compile::compile(job, options, report), Ok);
    // One release's MIR, or its repairs, mean something else to another.
    if job.llc.stamp() != llc_before {
        return Err(CompileError::LlcReplaced(job.llc.path.clone()));
    }
    let product = product?;
    if let Some((cache, key)) = entry.filter(|(cache, _)| cache.may_store()) {
        cache.put(&key, &product, report);
    }
    Ok(product)
}

/// The cache as one call sees it.
pub struct Cache<'a> {
    job: &'a Job<'a>,
    options: &'a Options,
    store: Store,
    /// Of all but the input.
    settings: Key,
}

impl<'a> Cache<'a> {
    fn open(job: &'a Job, options: &'a Options) -> Option<Self> {
        let store = options.uses_cache().then(Store::of_user)??;
        Some(Self { job, options, store, settings: settings_key(job, options)? })
    }

    fn module_key(&self) -> Key {
        let source = &self.job.source;
        KeyBuilder::default().bytes(self.settings.as_bytes()).words(&[&source.name]).bytes(&source.bytes).finish()
    }

    /// A part has no messages, so the input's name is not in it.
    pub fn part_key(&self, fingerprint: &Key) -> Key {
        KeyBuilder::default().bytes(self.settings.as_bytes()).bytes(fingerprint.as_bytes()).finish()
    }

    pub fn get(&self, key: &Key, reads_report: bool) -> Option<(Product, Report)> {
        let mut fields = self.store.get(key)?.into_iter();
        let report = fields.next()?;
        let mut product = Product { output: fields.next()?, stderr: fields.next()?, side_files: Vec::new() };
        while let Some(flag) = fields.next() {
            let kind = SideFile::requested(&self.job.arguments).find(|kind| kind.flag().as_bytes() == flag)?;
            product.side_files.push((kind, fields.next()?));
        }
        Some((product, if reads_report { serde_json::from_slice(&report).ok()? } else { Report::default() }))
    }

    /// To be asked after the compile: llc reads the input for itself, and it or a program may have been replaced.
    pub fn may_store(&self) -> bool {
        let source = &self.job.source;
        (!source.is_on_disk || fs::read(&source.name).is_ok_and(|bytes| bytes == *source.bytes))
            && settings_key(self.job, self.options) == Some(self.settings)
            && !ir::asm_may_read_files(&source.bytes)
    }

    pub fn put(&self, key: &Key, product: &Product, report: &Report) {
        if report.is_repeatable() {
            let report = report.to_json();
            let mut fields = vec![report.as_bytes(), &product.output, &product.stderr];
            fields.extend(product.side_files.iter().flat_map(|(kind, contents)| [kind.flag().as_bytes(), contents]));
            _ = self.store.put(key, &fields);
        }
    }
}

/// Nothing if the result may depend on more than a key can cover.
fn settings_key(job: &Job, options: &Options) -> Option<Key> {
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
    arguments.inputs.clear();
    Some(key.environment("LLVM_").bytes(options.fingerprint()).words(&arguments.to_words()).finish())
}

fn has_known_effects(job: &Job) -> bool {
    job.arguments.names().all(|name| {
        let has_plain_value = job.llc.takes_number_or_choice(name)
            || !job.llc.takes_value(name)
                && job.arguments.values(name).all(|value| ["0", "1", "true", "false"].iter().any(|it| value == *it));
        TEXT_FLAGS.contains(&name) || has_plain_value && !name.split('-').any(|word| WATCHING_WORDS.contains(&word))
    })
}
