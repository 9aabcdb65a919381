//! mimalloc, with a flag that says whether an allocation has failed.
#![allow(unsafe_code)]

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicBool, Ordering};

pub static IS_OUT_OF_MEMORY: AtomicBool = AtomicBool::new(false);

/// The command's global allocator. Parsing and planning allocate a lot, and it gives large arrays huge pages.
pub struct Allocator;

#[inline]
fn noting_failure(pointer: *mut u8) -> *mut u8 {
    if pointer.is_null() {
        IS_OUT_OF_MEMORY.store(true, Ordering::Relaxed);
    }
    pointer
}

// SAFETY: each method hands its arguments to mimalloc and returns its answer, so the contracts are the same.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        noting_failure(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        noting_failure(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        noting_failure(unsafe { MiMalloc.realloc(pointer, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }
}
