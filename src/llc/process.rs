//! Child processes that are fed and drained in the background, and never outlive rllc.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, mem, thread};

use crate::cleanup;

/// With huge pages and a heap that is never trimmed, llc takes half the page faults and about 5% less time.
const MALLOC_SETTINGS: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000:glibc.malloc.tcache_count=1000:\
    glibc.malloc.trim_threshold=0x10000000:glibc.malloc.mmap_threshold=0x2000000";
const TUNABLES: &str = "GLIBC_TUNABLES";

/// The channel carries nothing, and closes with the pipe.
type Drain = Option<(thread::JoinHandle<io::Result<Vec<u8>>>, Receiver<()>)>;

/// Killed if dropped before `wait`.
pub struct Running {
    child: Child,
    stdout: Drain,
    stderr: Drain,
}

impl Running {
    /// Starts a run that the user does not see: its output is captured, and a crash is quick and dumps no core.
    pub fn captured(mut command: Command, stdin: Option<Arc<[u8]>>) -> io::Result<Self> {
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        if env::var_os(TUNABLES).is_none() {
            command.env(TUNABLES, MALLOC_SETTINGS);
        }
        // SAFETY: `setrlimit` is async-signal-safe.
        unsafe {
            command.pre_exec(|| {
                libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                Ok(())
            });
        }
        Self::start(command, stdin)
    }

    /// Starts a command and captures the streams that it has set to pipes.
    /// The calling thread must outlive the child, which the kernel ties to it.
    pub fn start(mut command: Command, stdin: Option<Arc<[u8]>>) -> io::Result<Self> {
        if stdin.is_some() {
            command.stdin(Stdio::piped());
        }
        // SAFETY: `prctl` is a plain system call. It covers SIGKILL, which no handler sees.
        #[cfg(target_os = "linux")]
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        let mut running = {
            let mut leftovers = cleanup::lock();
            let child = command.spawn()?;
            leftovers.children.push(child.id());
            Self { child, stdout: None, stderr: None }
        };
        if let Some((mut pipe, bytes)) = running.child.stdin.take().zip(stdin) {
            // A child that stops reading says why in its exit status.
            thread::Builder::new().spawn(move || pipe.write_all(&bytes))?;
        }
        running.stdout = drain(running.child.stdout.take())?;
        running.stderr = drain(running.child.stderr.take())?;
        Ok(running)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the captured output to end, but no longer than this.
    pub fn outlasts(&self, patience: Duration) -> bool {
        self.stdout.as_ref().is_some_and(|(_, open)| open.recv_timeout(patience) == Err(RecvTimeoutError::Timeout))
    }

    pub fn wait(mut self) -> io::Result<Output> {
        let (stdout, stderr) = (drained(self.stdout.take())?, drained(self.stderr.take())?);
        // SAFETY: the signal information has a valid place to go. WNOWAIT keeps the id ours until `forget` has run.
        while unsafe { libc::waitid(libc::P_PID, self.child.id(), &mut mem::zeroed(), libc::WEXITED | libc::WNOWAIT) }
            != 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        self.forget();
        Ok(Output { status: self.child.wait()?, stdout, stderr })
    }

    fn forget(&self) {
        cleanup::lock().children.retain(|&id| id != self.child.id());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        self.forget();
        _ = self.child.wait();
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<Drain> {
    pipe.map(|mut pipe| {
        let (sender, open) = mpsc::channel();
        let reader = thread::Builder::new().spawn(move || {
            let (mut bytes, _sender) = (Vec::new(), sender);
            pipe.read_to_end(&mut bytes).map(|_| bytes)
        });
        Ok((reader?, open))
    })
    .transpose()
}

fn drained(drain: Drain) -> io::Result<Vec<u8>> {
    drain.map_or(Ok(Vec::new()), |(thread, _)| thread.join().expect("reading a pipe does not panic"))
}
