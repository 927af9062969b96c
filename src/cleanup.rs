//! What must not outlive rllc when a signal ends it: child processes, job tokens, temporary and unfinished files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{fs, io, mem, ptr, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

const FATAL_SIGNALS: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ];

pub struct Leftovers {
    /// Not yet reaped, so that no id can have been reused.
    pub children: Vec<u32>,
    /// Each goes back to the jobserver when it is dropped.
    pub tokens: Vec<jobserver::Acquired>,
    folders: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

static LEFTOVERS: Mutex<Leftovers> =
    Mutex::new(Leftovers { children: Vec::new(), tokens: Vec::new(), folders: Vec::new(), outputs: Vec::new() });
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Holds off the cleanup until the guard is dropped. Does not return once a signal has arrived.
pub fn lock() -> MutexGuard<'static, Leftovers> {
    let mut leftovers = LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner);
    match RECEIVED.load(Ordering::SeqCst) {
        0 => leftovers,
        signal => leftovers.clean_and_die(signal as i32),
    }
}

/// From now on, a fatal signal cleans up before it takes effect. One that the caller ignores stays ignored.
pub fn watch_signals() -> io::Result<()> {
    for signal in watched_signals() {
        signal_hook::flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
    }
    let mut signals = Signals::new(watched_signals())?;
    thread::Builder::new().spawn(move || signals.forever().for_each(|_| drop(lock())))?;
    Ok(())
}

/// Gives signals their default effect again, so that none is lost while the process exits or becomes llc.
pub fn stop_watching() {
    // SAFETY: restoring the default action has no precondition.
    watched_signals().for_each(|signal| _ = unsafe { libc::signal(signal, libc::SIG_DFL) });
    drop(lock());
}

fn watched_signals() -> impl Iterator<Item = i32> {
    // SAFETY: with no new action, `sigaction` only fills in the old one, for which all zeroes is a valid value.
    FATAL_SIGNALS.into_iter().filter(|&signal| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction != libc::SIG_IGN
    })
}

/// Ends a child that another thread waits for, unless it has been reaped.
pub fn kill_child(id: u32) {
    let leftovers = lock();
    if leftovers.children.contains(&id) {
        // SAFETY: the id stays that of our own child while the lock is held.
        unsafe { libc::kill(id as libc::pid_t, libc::SIGKILL) };
    }
}

pub fn die_by(signal: i32) -> ! {
    // SAFETY: neither call has a precondition.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    std::process::exit(128 + signal)
}

impl Leftovers {
    fn clean_and_die(&mut self, signal: i32) -> ! {
        for &child in &self.children {
            // SAFETY: the id is that of our own child, and `waitpid` accepts a null status.
            unsafe {
                libc::kill(child as libc::pid_t, libc::SIGKILL);
                libc::waitpid(child as libc::pid_t, ptr::null_mut(), 0);
            }
        }
        self.tokens.clear();
        self.folders.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
        self.outputs.iter().for_each(|output| remove_output(output));
        die_by(signal)
    }
}

/// Like llc, never removes a pipe or a device.
pub fn remove_output(path: &Path) {
    if path.is_file() {
        _ = fs::remove_file(path);
    }
}

/// An output file that a signal removes for as long as this value lives.
pub struct Unfinished(PathBuf);

impl Unfinished {
    pub fn new(path: &Path) -> Self {
        lock().outputs.push(path.into());
        Self(path.into())
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        lock().outputs.retain(|output| *output != self.0);
    }
}

/// A temporary folder that is removed when it is dropped, or by a signal.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut leftovers = lock();
        let path = tempfile::Builder::new().prefix("rllc-").tempdir();
        let path = path.map_err(|error| io::Error::other(format!("no temporary folder can be made: {error}")))?.keep();
        leftovers.folders.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut leftovers = lock();
        _ = fs::remove_dir_all(&self.0);
        leftovers.folders.retain(|folder| *folder != self.0);
    }
}
