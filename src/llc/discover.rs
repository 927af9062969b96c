//! Which llc to run.

use std::iter::once_with;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::probe::Llc;
use crate::cache;

/// Set for every llc that rllc starts, so that a copy of rllc under that name refuses to act as one.
const NESTED: &str = "RLLC_NESTED";
const PREFERRED_RELEASE: &str = include_str!("../../llvm-version.txt");

#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("RLLC_LLC names '{}', which is not a program", .0.display())]
    NotAProgram(PathBuf),
    #[error("RLLC_LLC names rllc itself; it must name LLVM's llc")]
    Itself,
    #[error("no llc was found; install LLVM {} or set RLLC_LLC", PREFERRED_RELEASE.trim())]
    Missing,
}

pub fn is_nested() -> bool {
    env::var_os(NESTED).is_some()
}

pub fn command(path: &Path) -> Command {
    let mut command = Command::new(path);
    command.env(NESTED, "1");
    command
}

/// `RLLC_LLC`, else the preferred release, else `llc` or the newest `llc-N` on `PATH`, else a package's.
pub fn find() -> Result<PathBuf, FindError> {
    let Some(named) = env::var_os("RLLC_LLC").filter(|name| !name.is_empty()).map(PathBuf::from) else {
        return candidates().find(|path| is_other_program(path) && Llc::probe(path).is_ok()).ok_or(FindError::Missing);
    };
    let places = if named.components().count() > 1 { vec![named.clone()] } else { on_path(&named) };
    match places.iter().find(|path| is_other_program(path)) {
        Some(path) => Ok(path.clone()),
        None if places.iter().any(|path| is_program(path)) => Err(FindError::Itself),
        None => Err(FindError::NotAProgram(named)),
    }
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let release = PREFERRED_RELEASE.trim();
    // Where scripts/llvm-bin installs it.
    let installed = [
        Some(PathBuf::from(format!("/usr/lib/llvm-{release}/bin/llc"))),
        cache::user_folder().map(|cache| cache.join(format!("llvm-releases/{release}/bin/llc"))),
    ];
    let preferred = on_path(format!("llc-{release}")).into_iter().chain(installed.into_iter().flatten());
    let numbered_on_path = once_with(|| numbered(on_path(""), "llc-")).flatten();
    preferred.chain(on_path("llc")).chain(numbered_on_path).chain(once_with(off_path).flatten())
}

/// Where conda, ROCm and Debian keep theirs.
fn off_path() -> Vec<PathBuf> {
    let named = |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let rocm = named("ROCM_PATH").into_iter().chain(["/opt/rocm".into()]).chain(numbered(["/opt".into()], "rocm-"));
    let rocm = rocm.flat_map(|root| [root.join("llvm"), root.join("lib/llvm")]);
    let roots = named("CONDA_PREFIX").into_iter().chain(rocm).chain(numbered(["/usr/lib".into()], "llvm-"));
    roots.map(|root| root.join("bin/llc")).collect()
}

fn on_path(name: impl AsRef<Path>) -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).map(|folder| Path::new(".").join(folder).join(&name)).collect()
}

/// The entries whose name is the prefix and a version, newest first.
fn numbered(folders: impl IntoIterator<Item = PathBuf>, prefix: &str) -> Vec<PathBuf> {
    let version =
        |name: &str| name.strip_prefix(prefix)?.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    let entries = folders.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let mut found: Vec<(Vec<u32>, PathBuf)> =
        entries.filter_map(|entry| Some((version(entry.file_name().to_str()?)?, entry.path()))).collect();
    found.sort_by(|first, second| second.0.cmp(&first.0));
    found.into_iter().map(|(_, path)| path).collect()
}

fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

fn is_other_program(path: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    is_program(path) && identity(path) != env::current_exe().ok().and_then(|own| identity(&own))
}
