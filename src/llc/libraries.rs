//! Which shared libraries hold an llc's code.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use super::command;
use super::process::Running;

/// A program below this size that links no LLVM cannot hold a back end, so it starts some other llc.
const SMALLEST_STATIC_LLC: u64 = 10 << 20;

/// LLVM's libraries as the loader finds them, and the places where a new file would take over from them.
pub fn of(llc: &Path) -> Option<Vec<PathBuf>> {
    let mut command = command(llc);
    // The loader lists the libraries and stops. A static program only prints its version.
    command.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1").stdin(Stdio::null());
    let listing = Running::captured(command, None).ok()?.wait().ok()?.stdout;
    let mut files = llvm_libraries(&String::from_utf8_lossy(&listing));
    if files.is_empty() {
        return (fs::metadata(llc).ok()?.len() >= SMALLEST_STATIC_LLC).then_some(files);
    }
    let names: Vec<PathBuf> = files.iter().filter_map(|file| file.file_name().map(PathBuf::from)).collect();
    for folder in env::var_os("LD_LIBRARY_PATH").iter().flat_map(env::split_paths) {
        files.extend(names.iter().map(|name| folder.join(name)));
    }
    files.push("/etc/ld.so.cache".into());
    Some(files)
}

/// Reads lines like `libLLVM.so.22.1 => /lib/libLLVM.so.22.1 (0x7f00)`.
fn llvm_libraries(listing: &str) -> Vec<PathBuf> {
    let found = listing.lines().filter_map(|line| line.split_once(" => ")).filter(|(name, _)| name.contains("LLVM"));
    let paths = found.filter_map(|(_, place)| Some(place.rsplit_once(" (")?.0));
    paths.map(PathBuf::from).filter(|path| path.is_file()).collect()
}
