//! The embedded shim: which llc it fits, and how it gets there.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, ReadCache, elf};

use crate::llc::Llc;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/shim.so"));
/// As in `22.1`, or empty if the shim is not built.
const LLVM_VERSION: &str = env!("RLLC_PLUGIN_LLVM");

#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("this rllc was built without the plugin, which needs LLVM's headers and a C++ compiler")]
    NotBuilt,
    #[error("the plugin was built for LLVM {LLVM_VERSION}, and this llc is of LLVM {0}")]
    OtherRelease(u32),
}

/// Proof that the shim is built.
#[derive(Debug, Clone, Copy)]
pub struct Plugin(());

impl Plugin {
    pub fn built() -> Result<Self, Mismatch> {
        if LIBRARY.is_empty() { Err(Mismatch::NotBuilt) } else { Ok(Self(())) }
    }

    pub fn of_release(llc: &Llc) -> Result<Self, Mismatch> {
        let is_same = LLVM_VERSION.starts_with(&format!("{}.", llc.major));
        Some(Self::built()?).filter(|_| is_same).ok_or(Mismatch::OtherRelease(llc.major))
    }

    /// Writes the shim for another compiler to load, and gives its path. It starts the `rllc` that is beside it.
    pub fn install(self, folder: &Path, rllc: &Path) -> io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let (library, link) = (folder.join("rllc-plugin.so"), folder.join("rllc"));
        if fs::canonicalize(&link).ok() != Some(fs::canonicalize(rllc)?) {
            if link.is_symlink() {
                fs::remove_file(&link)?;
            }
            symlink(rllc, &link)?;
        }
        // A running compiler may have the old file mapped.
        let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempfile_in(folder)?;
        draft.write_all(LIBRARY)?;
        draft.persist(&library)?;
        Ok(library)
    }

    /// Whether the program links the libLLVM of the shim's headers. A script or a vendor's own build does not.
    pub fn is_sure_to_fit(self, program: &Path) -> bool {
        needs(program, &format!("libLLVM.so.{LLVM_VERSION}")).unwrap_or(false)
    }

    /// Makes a command of llc load the shim, and gives the socket that it will talk to.
    /// The socket ends with llc once the command has been dropped.
    pub fn attach(self, command: &mut Command) -> io::Result<UnixStream> {
        // A file in memory needs no folder that may be written and executed, and leaves nothing behind.
        let mut library = memory_file()?;
        library.write_all(LIBRARY)?;
        let (ours, theirs) = UnixStream::pair()?;
        command.arg(format!("-load=/proc/self/fd/{}", library.as_raw_fd()));
        // The shim defines this flag, so an llc that has not loaded it stops at once.
        command.arg(format!("-rllc-socket={}", theirs.as_raw_fd()));
        let inherited: [OwnedFd; 2] = [library.into(), theirs.into()];
        // SAFETY: `fcntl` is async-signal-safe, and the closure owns the descriptors.
        unsafe {
            command.pre_exec(move || {
                inherited.iter().for_each(|file| _ = libc::fcntl(file.as_raw_fd(), libc::F_SETFD, 0));
                Ok(())
            });
        }
        Ok(ours)
    }
}

fn needs(program: &Path, library: &str) -> Option<bool> {
    let data = ReadCache::new(File::open(program).ok()?);
    let file = ElfFile64::<Endianness, _>::parse(&data).ok()?;
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let (entries, strings) = sections.dynamic(endian, &data).ok()??;
    let strings = sections.strings(endian, &data, strings).ok()?;
    let mut needed = entries.iter().filter(|entry| entry.tag(endian) == elf::DT_NEEDED);
    Some(needed.any(|entry| entry.string(endian, strings) == Ok(library.as_bytes())))
}

#[cfg(target_os = "linux")]
fn memory_file() -> io::Result<File> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name ends in a null, and nothing else owns the new descriptor.
    match unsafe { libc::memfd_create(c"rllc-plugin".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

#[cfg(not(target_os = "linux"))]
fn memory_file() -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
