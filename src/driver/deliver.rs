//! Writes a finished compile to the user's files, as llc would have.

use std::ffi::OsStr;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::job::Product;
use super::side_file::SideFile;
use crate::cleanup::{self, Unfinished};
use crate::cli::Arguments;
use crate::output::Format;

#[derive(Debug, thiserror::Error)]
pub enum DeliveryError {
    #[error("cannot open '{}': {source}", .path.display())]
    Open { path: PathBuf, source: io::Error },
    #[error("cannot write '{}': {source}", .path.display())]
    Write { path: PathBuf, source: io::Error },
}

/// `-o`, else the input's name with a new suffix. `-` is standard output.
pub fn output_path(arguments: &Arguments, format: Format) -> PathBuf {
    if let Some(path) = arguments.value("o") {
        return path.into();
    }
    let Some(input) = arguments.inputs.first().filter(|input| *input != "-") else { return "-".into() };
    let input = input.as_bytes();
    let stem = [".ll", ".bc", ".mir"].iter().find_map(|suffix| input.strip_suffix(suffix.as_bytes())).unwrap_or(input);
    OsStr::from_bytes(&[stem, if format == Format::Object { b".o" } else { b".s" }].concat()).into()
}

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Writes all files, or leaves none.
pub fn deliver(product: &Product, arguments: &Arguments, output: &Path) -> Result<(), DeliveryError> {
    let side_files = product.side_files.iter().map(|(kind, bytes)| (kind.path(arguments, output), bytes, Some(*kind)));
    let mut begun = Vec::new();
    let write_all = || {
        let mut opened = Vec::new();
        for (path, bytes, kind) in side_files.chain([(output.to_owned(), &product.output, None)]) {
            let appends = kind == Some(SideFile::Info);
            let guard = (!appends && !is_stdout(&path)).then(|| Unfinished::new(&path));
            let stream = open(&path, appends).map_err(|source| DeliveryError::Open { path: path.clone(), source })?;
            begun.extend(guard.map(|guard| (path.clone(), guard)));
            opened.push((path, stream, bytes));
        }
        // As for llc, a closed stderr is no reason to fail.
        _ = io::stderr().write_all(&product.stderr);
        opened.into_iter().try_for_each(|(path, mut stream, bytes)| {
            stream
                .write_all(bytes)
                .and_then(|()| stream.flush())
                .map_err(|source| DeliveryError::Write { path, source })
        })
    };
    write_all().inspect_err(|_| begun.iter().for_each(|(path, _)| cleanup::remove_output(path)))
}

/// Opens in place, never by renaming: the name may be a pipe, a device or a link.
pub fn open(path: &Path, appends: bool) -> io::Result<Box<dyn Write>> {
    if is_stdout(path) {
        return Ok(Box::new(io::stdout()));
    }
    Ok(Box::new(OpenOptions::new().create(true).write(true).append(appends).truncate(!appends).open(path)?))
}
