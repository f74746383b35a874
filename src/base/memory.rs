//! Steers the allocator. Left alone, it would keep freed memory for each thread that once needed it.

use std::sync::atomic::{AtomicBool, Ordering};

static HAS_WORKED: AtomicBool = AtomicBool::new(false);

fn collect(returns_all: bool) {
    // SAFETY: it has no preconditions.
    unsafe { libmimalloc_sys::mi_collect(returns_all) }
}

/// Cheap: lets other threads use what this one has freed.
pub fn after_work() {
    HAS_WORKED.store(true, Ordering::Relaxed);
    collect(false);
}

/// Returns all that is free to the system.
pub fn release() {
    collect(true);
    rayon::spawn_broadcast(|_| collect(true));
}

/// Does [`release`] once after each spell of work.
pub fn when_idle() {
    if HAS_WORKED.swap(false, Ordering::Relaxed) {
        release();
    }
}

/// Lowers the peak of a build or a server. Call it before starting threads.
pub fn keep_little() {
    const KEPT_MILLISECONDS: std::ffi::c_long = 50;
    // SAFETY: both only set an option, while no other thread allocates.
    unsafe {
        libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, KEPT_MILLISECONDS);
        // SQLite's caches would otherwise leave their holes in one heap after another.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Spends memory on speed, for work that jumps about in hundreds of megabytes for minutes. Call it before starting threads.
pub fn keep_much() {
    const FOR_EVER: std::ffi::c_long = -1;
    // SAFETY: one sets an option while no other thread allocates, and the others give advice that the system may refuse.
    unsafe {
        libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, FOR_EVER);
        // The allocator has switched huge pages off, and has mapped its first gigabyte somewhere in this range.
        #[cfg(target_os = "linux")]
        {
            let off: libc::c_ulong = 0;
            libc::prctl(libc::PR_SET_THP_DISABLE, off, off, off, off);
            libc::madvise(std::ptr::null_mut(), isize::MAX as usize, libc::MADV_HUGEPAGE);
        }
    }
}
