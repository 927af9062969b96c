//! What must hold for any bytes. `cargo test` feeds these damaged seeds, and `scripts/fuzz` feeds them libFuzzer's.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::LazyLock;
use std::{env, fs, io::Write};

use rllc::cache::{KeyBuilder, Store};
use rllc::cli::{self, Arguments};
use rllc::ir::{self, Outline};
use rllc::mir::Module;
use rllc::output::statistics::Statistics;
use rllc::output::{Assembly, Elf, Format};
use rllc::passes::{self, Pipeline};
use rllc::split::{self, Bitcode};
use rllc::target::Release;

#[path = "programs.rs"]
pub mod programs;

pub type Target = fn(&[u8]);
pub const TARGETS: [(&str, Target); 6] =
    [("mir", mir), ("arguments", arguments), ("join", join), ("module", module), ("cache", cache), ("passes", rewrite)];
pub const KERNELS: &str = include_str!("seeds/kernels.ll");

/// Neither the parser nor a pass panics, and printing loses no instruction.
fn mir(bytes: &[u8]) {
    let Ok(mut module) = Module::parse(&String::from_utf8_lossy(bytes)) else { return };
    let count = |module: &Module| module.functions.iter().map(|function| function.insts().count()).sum::<usize>();
    if let Ok(again) = Module::parse(&module.to_string()) {
        assert_eq!(count(&again), count(&module));
    }
    let mut pipeline = Pipeline::new(passes::all().collect(), Release::NEWEST, "gfx90a", "");
    for stage in programs::STAGES {
        let result = pipeline.run(stage, &mut module);
        assert!(!result.is_err_and(|error| error.reason.contains("has a fault")));
    }
}

/// A response file gives the words that the command line would, and llc gets back what was read.
fn arguments(bytes: &[u8]) {
    // Only the file made here is to be opened.
    let plain = |word: &[u8]| OsString::from_vec(word.iter().copied().filter(|&byte| byte != b'@').collect());
    let words: Vec<OsString> = bytes.split(|&byte| byte == b' ').map(plain).filter(|word| !word.is_empty()).collect();
    let through_file = |contents: &[u8]| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(contents).unwrap();
        cli::split(vec![format!("@{}", file.path().display()).into()], None)
            .map(|(options, words)| (options.fingerprint(), words))
            .ok()
    };
    through_file(&plain(bytes).into_vec());
    _ = cli::split(Vec::new(), Some(plain(bytes)));
    let escaped =
        words.iter().flat_map(|word| word.as_encoded_bytes().iter().flat_map(|&byte| [b'\\', byte]).chain(*b"\n"));
    let direct = cli::split(words.clone(), None).map(|(options, words)| (options.fingerprint(), words)).ok();
    assert_eq!(through_file(&escaped.collect::<Vec<_>>()), direct);

    let parse = |words: &[OsString]| Arguments::parse(words, |flag| flag.len() % 2 == 0);
    if let Some(first) = direct.and_then(|(_, words)| parse(&words)) {
        assert_eq!(parse(&first.to_words()).unwrap().to_words(), first.to_words());
    }
}

/// An output that can be cut is given back by the join. The other readers of outputs do not panic.
fn join(output: &[u8]) {
    for format in [Format::Assembly, Format::Object] {
        let module = split::Module::read(KERNELS.as_bytes(), None, format).unwrap();
        let pieces = module.pieces();
        if let Some(parts) = module.cut(output, &Vec::from_iter(&pieces)) {
            assert_eq!(module.join(&[&parts[1], &parts[0]]).unwrap(), output);
        }
        let (first, second) = output.split_at(output.len() / 2);
        module.join(&[first, second]);
        module.join(&[output, output]);
    }
    let assembly = Assembly::parse(output);
    Statistics::of_all(&assembly);
    if let Ok(mut object) = Elf::parse(output.to_vec()) {
        _ = object.code_mut("a");
    }
}

/// The readers of IR, text or bitcode, do not panic, and the pieces of a module hold each function once.
fn module(bytes: &[u8]) {
    Outline::of(bytes);
    ir::asm_may_read_files(bytes);
    ir::bitstream::triple(bytes);
    _ = rllc::limits::check_nesting(bytes);
    if let Some(bitcode) = Bitcode::read(bytes) {
        assert_eq!(bitcode.keeping(|_| true), bytes);
        bitcode.keeping(|number| number == 0);
    }
    if let Some(module) = split::Module::read(bytes, None, Format::Assembly) {
        let pieces = module.pieces();
        assert_eq!(module.fingerprints(&pieces).len(), pieces.len());
        let whole = module.source_of(&split::Piece::union(&pieces));
        let again = split::Module::read(&whole, None, Format::Assembly);
        assert!(again.is_none_or(|again| again.pieces().len() == pieces.len()));
    }
}

/// What is stored comes back. Whatever else is in an entry's place is a miss, or has a right checksum.
fn cache(bytes: &[u8]) {
    static FOLDER: LazyLock<std::path::PathBuf> =
        LazyLock::new(|| env::temp_dir().join(format!("rllc-fuzz-{}", std::process::id())));
    let (store, key) = (Store::new(&FOLDER, 1 << 30), KeyBuilder::default().finish());
    let fields: Vec<&[u8]> = bytes.split(|&byte| byte == 0xff).collect();
    store.put(&key, &fields).unwrap();
    assert_eq!(store.get(&key).unwrap(), fields);

    let path = store.path(&key);
    let overwrite = |contents: &[u8]| {
        let mut file = fs::OpenOptions::new().write(true).truncate(true).mode(0o600).open(&path).unwrap();
        file.write_all(contents).unwrap();
    };
    overwrite(bytes);
    assert_eq!(store.get(&key), None);
    overwrite(&[blake3::keyed_hash(key.as_bytes(), bytes).as_bytes(), bytes].concat());
    if let Some(fields) = store.get(&key) {
        assert!(fields.iter().map(|field| field.len() + 8).sum::<usize>() <= bytes.len());
    }
    _ = serde_json::from_slice::<rllc::report::Report>(bytes);
    fs::remove_dir_all(&*FOLDER).unwrap();
}

/// The checker finds no fault with what the passes do to a generated function.
fn rewrite(bytes: &[u8]) {
    let program = programs::generate(bytes);
    if let Err(error) = program.verify() {
        assert!(!["went wrong", "has a fault", "z3"].iter().any(|it| error.reason.contains(it)), "{error}\n{program}");
    }
}
