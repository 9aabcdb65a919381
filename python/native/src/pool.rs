//! Runs work without the GIL, and stops it on Ctrl-C.
//!
//! Python notices a signal only on its main thread, so the work goes to a pool while the caller's thread waits.

use crate::outcome::exception;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use warpcheck::{Error, Limits, Result, stack_size};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Zero stands for one for each core.
static THREADS: AtomicUsize = AtomicUsize::new(0);
static POOL: Mutex<Option<Pool>> = Mutex::new(None);

struct Pool {
    threads: Arc<ThreadPool>,
    wanted_size: usize,
    process: u32,
}

#[pyfunction]
pub fn set_threads(count: usize) {
    THREADS.store(count, Relaxed);
}

fn pool() -> Result<Arc<ThreadPool>> {
    let mut current = POOL.lock().expect("no thread panics");
    let wanted_size = THREADS.load(Relaxed);
    let process = std::process::id();
    // The threads do not survive a fork, and to drop their pool would take locks that they may have held.
    std::mem::forget(current.take_if(|pool| pool.process != process));
    if let Some(pool) = current.as_ref().filter(|pool| pool.wanted_size == wanted_size) {
        return Ok(pool.threads.clone());
    }
    let builder = ThreadPoolBuilder::new().num_threads(wanted_size).stack_size(stack_size(Limits::default().nesting));
    let threads = builder.build().map_err(|error| Error::unsupported(format!("cannot start threads: {error}")))?;
    Ok(current.insert(Pool { threads: Arc::new(threads), wanted_size, process }).threads.clone())
}

/// `work` gets a flag that is set when a signal's handler has raised. It has ended by the time that this returns.
pub fn run<T: Send>(py: Python, work: impl FnOnce(Arc<AtomicBool>) -> Result<T> + Send) -> PyResult<T> {
    let pool = pool().map_err(exception)?;
    let interrupt = Arc::new(AtomicBool::new(false));
    let result = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let flag = interrupt.clone();
            scope.spawn(move |_| _ = sender.send(work(flag)));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => return Some(result.map_err(exception)),
                    // The work has panicked, and the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => return None,
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    interrupt.store(true, Relaxed);
                    return Some(Err(raised));
                }
            }
        })
    });
    result.expect("the work has not panicked")
}
