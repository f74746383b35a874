//! Hands freed memory back. The allocator would keep it for each thread that once needed it.

/// Cheap: lets other threads use what this one has freed.
pub fn share_freed() {
    // SAFETY: it has no preconditions.
    unsafe { libmimalloc_sys::mi_collect(false) }
}

/// Also returns all that is free to the system, for a process that is now idle.
pub fn return_freed() {
    // SAFETY: it has no preconditions.
    unsafe { libmimalloc_sys::mi_collect(true) }
}
