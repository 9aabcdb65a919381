//! The memory behind a global buffer, which is either the buffer's own or lent by the caller.

use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// Like a `Vec<u8>` of fixed length. A clone always owns its bytes.
pub struct Allocation {
    pub(super) start: NonNull<u8>,
    pub(super) len: usize,
    /// That of the `Vec` that it was made from. `None` if the memory is lent.
    capacity: Option<usize>,
}

// SAFETY: nothing else reaches the bytes, as with a `Vec<u8>`.
unsafe impl Send for Allocation {}
// SAFETY: a shared reference only reads, except in `GlobalBytes`, which writes by atomics and never makes a slice then.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// # Safety
    /// See [`crate::Buffer::lent`].
    pub unsafe fn lent(start: NonNull<u8>, len: usize) -> Allocation {
        Allocation { start, len, capacity: None }
    }

    pub fn into_vec(self) -> Vec<u8> {
        let Some(capacity) = self.capacity else { return self.to_vec() };
        let parts = ManuallyDrop::new(self);
        // SAFETY: these are the parts of a `Vec`, and `parts` will not free them.
        unsafe { Vec::from_raw_parts(parts.start.as_ptr(), parts.len, capacity) }
    }
}

impl From<Vec<u8>> for Allocation {
    fn from(bytes: Vec<u8>) -> Allocation {
        let mut bytes = ManuallyDrop::new(bytes);
        let start = NonNull::new(bytes.as_mut_ptr()).expect("a `Vec`'s pointer is never null");
        Allocation { start, len: bytes.len(), capacity: Some(bytes.capacity()) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(capacity) = self.capacity {
            // SAFETY: these are the parts of a `Vec`, which nothing else owns.
            drop(unsafe { Vec::from_raw_parts(self.start.as_ptr(), self.len, capacity) });
        }
    }
}

impl Deref for Allocation {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are alive and initialised, and nothing writes them during the borrow.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl DerefMut for Allocation {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are alive and initialised, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl Clone for Allocation {
    fn clone(&self) -> Allocation {
        self.to_vec().into()
    }
}

impl Default for Allocation {
    fn default() -> Allocation {
        Vec::new().into()
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lent_memory_is_written_in_place_and_its_clone_is_not() {
        let mut memory = [1u8, 2, 3];
        // SAFETY: `memory` is not used until `lent` is dropped.
        let mut lent = unsafe { Allocation::lent(NonNull::from(&mut memory).cast(), 3) };
        lent[0] = 7;
        let mut copy = lent.clone();
        copy[1] = 8;
        assert_eq!(lent.into_vec(), [7, 2, 3]);
        assert_eq!(memory, [7, 2, 3]);
        assert_eq!(copy.into_vec(), [7, 8, 3]);
    }
}
