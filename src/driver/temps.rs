//! `--rllc-save-temps`: each command that rllc runs, with what went in and came out.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, iter};

use super::job::Job;
use super::side_file::SideFile;
use crate::cli::Options;

const COMMANDS: &str = "commands.sh";

#[derive(Default)]
pub struct Temps {
    folder: Option<PathBuf>,
    steps: AtomicUsize,
}

impl Temps {
    pub fn new(folder: Option<PathBuf>) -> io::Result<Self> {
        if let Some(folder) = &folder {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(COMMANDS), "")?;
        }
        Ok(Self { folder, ..Self::default() })
    }

    /// Keeps the input, and a script that compiles it again wherever the folder is moved.
    pub fn keep_call(&self, job: &Job, options: &Options) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let name = Path::new(&job.source.name).file_name().filter(|&name| name != "-").unwrap_or("stdin".as_ref());
        let input = Path::new("input").join(name);
        fs::create_dir_all(folder.join("input"))?;
        fs::write(folder.join(&input), &job.source.bytes)?;
        let mut arguments = job.arguments.clone();
        arguments.inputs = vec![input.into()];
        arguments.set("o", "replayed");
        SideFile::requested(&job.arguments).for_each(|kind| arguments.set(kind.flag(), kind.flag()));
        let quoted = |words: &[OsString]| words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(&b' ');
        let start = format!(
            "# Made by rllc {} with llc {}. Writes the file `replayed`.\ncd \"$(dirname \"$0\")\" && exec \"${{RLLC:-rllc}}\" ",
            env!("CARGO_PKG_VERSION"),
            job.llc.major
        );
        let (own, llcs) = (quoted(&options.settings), quoted(&arguments.to_words()));
        fs::write(folder.join("replay.sh"), [start.as_bytes(), &own, b" \"$@\" ", &llcs, b"\n"].concat())
    }

    /// Records a command, and returns the name under which its files are saved.
    pub fn begin(&self, step: &str, command: &Command, stdin: Option<&[u8]>) -> io::Result<String> {
        let Some(folder) = &self.folder else { return Ok(step.into()) };
        let step = format!("{}-{step}", self.steps.fetch_add(1, Ordering::Relaxed) + 1);
        let mut words: Vec<Vec<u8>> = iter::once(command.get_program()).chain(command.get_args()).map(quoted).collect();
        if let Some(bytes) = stdin {
            let file = folder.join(format!("{step}.in"));
            fs::write(&file, bytes)?;
            words.extend([b"<".to_vec(), quoted(file.as_os_str())]);
        }
        words.extend([b">".to_vec(), quoted(folder.join(format!("{step}.out")).as_os_str())]);
        let mut commands = fs::OpenOptions::new().append(true).open(folder.join(COMMANDS))?;
        commands.write_all(&[words.join(&b' '), b"\n".to_vec()].concat())?;
        Ok(step)
    }

    pub fn end(&self, step: &str, output: &Output) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        fs::write(folder.join(format!("{step}.out")), &output.stdout)?;
        fs::write(folder.join(format!("{step}.err")), &output.stderr)
    }
}

/// For a reader to paste into a shell.
fn quoted(word: &OsStr) -> Vec<u8> {
    let word = word.as_bytes();
    if !word.is_empty() && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+,./:".contains(byte)) {
        return word.to_vec();
    }
    let parts: Vec<&[u8]> = word.split(|&byte| byte == b'\'').collect();
    [b"'", parts.join(&b"'\\''"[..]).as_slice(), b"'"].concat()
}
