//! How many runs of llc may work at once. The count is the process's, and under make or cargo the whole build's.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::{panic, thread};

use jobserver::{Client, FromEnvErrorKind};

use crate::cleanup;

static REQUESTED: OnceLock<usize> = OnceLock::new();
static POOL: LazyLock<Pool> = LazyLock::new(Pool::new);

struct Pool {
    jobs: usize,
    /// Not counting the job that the process itself stands for.
    spare: AtomicUsize,
    server: Option<Client>,
}

impl Pool {
    fn new() -> Self {
        // SAFETY: the descriptors are checked to be pipes, and `start` runs before rllc has a pipe of its own.
        let found = unsafe { Client::from_env_ext(true) }.client;
        // make hides its server from a recipe without a `+`, and counts on that recipe to be one job.
        let is_hidden = found
            .as_ref()
            .is_err_and(|error| !matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver));
        let cores = || if is_hidden { 1 } else { thread::available_parallelism().map_or(1, usize::from) };
        let jobs = REQUESTED.get().copied().unwrap_or_else(cores);
        Self { jobs, spare: AtomicUsize::new(jobs.saturating_sub(1)), server: found.ok() }
    }
}

/// Sets the number of jobs, or leaves it at the number of cores. Only the first call counts.
pub fn start(jobs: Option<usize>) {
    _ = jobs.map(|jobs| REQUESTED.set(jobs));
    LazyLock::force(&POOL);
}

/// The most that may run at once.
pub fn count() -> usize {
    POOL.jobs
}

/// The right to one more job, until it is dropped.
pub struct Slot(());

impl Slot {
    /// Never waits.
    pub fn take() -> Option<Self> {
        POOL.spare.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |spare| spare.checked_sub(1)).ok()?;
        if let Some(server) = &POOL.server {
            let mut leftovers = cleanup::lock();
            let Ok(Some(token)) = server.try_acquire() else {
                POOL.spare.fetch_add(1, Ordering::SeqCst);
                return None;
            };
            leftovers.tokens.push(token);
        }
        Some(Self(()))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        cleanup::lock().tokens.pop();
        POOL.spare.fetch_add(1, Ordering::SeqCst);
    }
}

/// Works on the items in their order, on the calling thread and on as many more as there are free jobs.
/// `work` may call this again.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
    let work_on_next = || {
        let index = next.fetch_add(1, Ordering::SeqCst);
        let Some(result) = items.get(index).map(&work) else { return false };
        results.lock().unwrap_or_else(PoisonError::into_inner).insert(index, result);
        true
    };
    // Each thread that runs out of work frees a job, the caller too. The last one's job goes back to the caller.
    let slots = Mutex::new(Vec::new());
    let slots = || slots.lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        loop {
            // A job of the build may have come free since the last item.
            let waiting = items.len().saturating_sub(next.load(Ordering::SeqCst) + 1);
            for slot in std::iter::from_fn(Slot::take).take(waiting) {
                slots().push(slot);
                workers.extend(thread::Builder::new().spawn_scoped(scope, || {
                    while work_on_next() {}
                    drop(slots().pop());
                }));
            }
            if !work_on_next() {
                break;
            }
        }
        drop(slots().pop());
        workers.into_iter().for_each(|worker| worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
    });
    results.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_in_nested_calls() {
        let sums = map(&[3, 1, 2], |&count| map(&vec![10; count], |&term| term).iter().sum::<i32>());
        assert_eq!(sums, [30, 10, 20]);
    }
}
