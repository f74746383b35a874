//! Stops the tool calls that nobody waits for any more.
//!
//! A call runs on one thread, which calls [`check`] between steps. Work on other threads, such as a
//! build, is shared between calls and is never cancelled.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

static HAS_INPUT_ENDED: AtomicBool = AtomicBool::new(false);
static ARE_ALL_CANCELLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CURRENT: RefCell<Option<Arc<AtomicBool>>> = RefCell::default();
}

#[derive(Debug, thiserror::Error)]
#[error("the call was cancelled")]
pub struct Cancelled;

/// The caller's hold on a call. Dropping it cancels the call.
#[derive(Default)]
pub struct Interest(Arc<AtomicBool>);

impl Interest {
    /// Wraps `work` so that [`check`] fails within it once this is dropped.
    pub fn bind<T, F: FnOnce() -> T>(&self, work: F) -> impl FnOnce() -> T + use<T, F> {
        /// The thread is reused, also after a panic.
        struct Unbind;
        impl Drop for Unbind {
            fn drop(&mut self) {
                CURRENT.set(None);
            }
        }
        let is_cancelled = self.0.clone();
        move || {
            CURRENT.set(Some(is_cancelled));
            let _unbind = Unbind;
            work()
        }
    }
}

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Wraps `work` for a new thread, so that it is cancelled with this thread's call.
pub fn passed_on<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let call = CURRENT.with_borrow(Clone::clone);
    move || {
        CURRENT.set(call);
        work()
    }
}

/// Fails if this thread runs a call that has been cancelled.
pub fn check() -> Result<(), Cancelled> {
    let is_cancelled = |own: &Arc<AtomicBool>| {
        own.load(Ordering::Relaxed) || ARE_ALL_CANCELLED.load(Ordering::Relaxed)
    };
    if CURRENT.with_borrow(|call| call.as_ref().is_some_and(is_cancelled)) {
        return Err(Cancelled);
    }
    Ok(())
}

/// Whether this thread runs a server's call.
#[cfg(unix)]
pub fn is_in_call() -> bool {
    CURRENT.with_borrow(Option::is_some)
}

/// Tells the calls that are left not to wait long for other programs.
pub fn note_end_of_input() {
    HAS_INPUT_ENDED.store(true, Ordering::Relaxed);
}

pub fn has_input_ended() -> bool {
    HAS_INPUT_ENDED.load(Ordering::Relaxed)
}

/// Cancels every call, now and later.
pub fn all() {
    ARE_ALL_CANCELLED.store(true, Ordering::Relaxed);
}
