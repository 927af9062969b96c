//! The files that llc writes beside its output.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cli::Arguments;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SideFile {
    Remarks,
    SplitDwarf,
    TimeTrace,
    /// Statistics and timings, which llc appends to the file.
    Info,
}

impl SideFile {
    pub fn requested(arguments: &Arguments) -> impl Iterator<Item = Self> {
        [Self::Remarks, Self::SplitDwarf, Self::TimeTrace, Self::Info].into_iter().filter(|kind| match kind {
            Self::TimeTrace => arguments.switch("time-trace") == Some(true),
            _ => arguments.value(kind.flag()).is_some(),
        })
    }

    /// The flag that names the file.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Remarks => "pass-remarks-output",
            Self::SplitDwarf => "split-dwarf-output",
            Self::TimeTrace => "time-trace-file",
            Self::Info => "info-output-file",
        }
    }

    /// Where llc would write it, given where the output goes.
    pub fn path(self, arguments: &Arguments, output: &Path) -> PathBuf {
        arguments.value(self.flag()).map(PathBuf::from).unwrap_or_else(|| {
            let mut name = OsString::from(if output == Path::new("-") { Path::new("out") } else { output });
            name.push(".time-trace");
            name.into()
        })
    }

    /// Leaves the files whose parts cannot be joined to the run that ends the pipeline.
    pub fn keep_joinable(arguments: &mut Arguments) {
        arguments.remove(Self::SplitDwarf.flag());
        arguments.remove("time-trace");
        if arguments.value("pass-remarks-format").is_some_and(|format| format != "yaml") {
            arguments.remove(Self::Remarks.flag());
        }
    }
}

/// Brings the YAML remarks on each function together, and keeps their order otherwise.
pub fn group_remarks_by_function(remarks: &mut Vec<u8>) {
    let lines: Vec<&[u8]> = remarks.split_inclusive(|&byte| byte == b'\n').collect();
    let mut ranks = HashMap::new();
    let mut ranked = Vec::new();
    for remark in lines.split_inclusive(|line| line == b"...\n") {
        let (function, next_rank) = (remark.iter().find(|line| line.starts_with(b"Function:")), ranks.len());
        ranked.push((*ranks.entry(function).or_insert(next_rank), remark));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    *remarks = ranked.into_iter().flat_map(|(_, remark)| remark.concat()).collect();
}
