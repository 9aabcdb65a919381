//! Global memory, as the caller of the simulator sees it.

use super::DefinedBytes;
use super::bytes::Allocation;
use std::ops::Range;
use std::ptr::NonNull;
use warpcheck_ir::{Error, Result};

/// The bytes of a global buffer, and which of them have been written.
#[derive(Clone, Debug, Default)]
pub struct Buffer {
    pub(super) bytes: Allocation,
    pub(super) defined: DefinedBytes,
}

impl Buffer {
    pub fn filled(bytes: Vec<u8>) -> Buffer {
        Buffer { defined: DefinedBytes::new(bytes.len() as u64, true), bytes: bytes.into() }
    }

    /// A buffer in the caller's memory, which a run reads and writes in place. [`Buffer::resize`] moves it elsewhere.
    ///
    /// # Safety
    /// The bytes must be initialised, and nothing else may write or free them until the buffer is dropped. If the
    /// buffer is written, they must be writable, and nothing else may read them either.
    #[allow(unsafe_code)]
    pub unsafe fn lent(start: NonNull<u8>, len: usize) -> Buffer {
        // SAFETY: the caller has promised the same.
        let bytes = unsafe { Allocation::lent(start, len) };
        Buffer { bytes, defined: DefinedBytes::new(len as u64, true) }
    }

    /// A buffer that holds zeros, which count as uninitialized.
    pub fn unwritten(len: usize) -> Result<Buffer> {
        Ok(Buffer { bytes: filled_with(len, 0)?.into(), defined: DefinedBytes::new(len as u64, false) })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// For a back end that writes the buffer and does not say where: all of it then counts as written.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.defined = DefinedBytes::new(self.bytes.len() as u64, true);
        &mut self.bytes
    }

    /// Makes the same bytes count as written as in `other`, which has its length.
    pub fn copy_definedness(&mut self, other: &Buffer) {
        assert_eq!(self.bytes.len(), other.bytes.len());
        self.defined = other.defined.clone();
    }

    /// Cuts it to `len` bytes, or adds zeros that count as written.
    pub fn resize(&mut self, len: usize) {
        if len != self.bytes.len() {
            let mut bytes = std::mem::take(&mut self.bytes).into_vec();
            bytes.resize(len, 0);
            self.bytes = bytes.into();
            self.defined = self.defined.resized(len as u64);
        }
    }

    /// Whether all of these bytes were given or written. A run that does not check for uninitialized values
    /// does not keep track, and counts the whole of any buffer that it may write.
    pub fn is_written(&self, bytes: Range<usize>) -> bool {
        self.defined.covers(bytes.start as u64..bytes.end as u64)
    }
}

/// `len` copies of a byte, or an error where the machine has no room for them.
pub(super) fn filled_with<T: Clone>(len: usize, byte: T) -> Result<Vec<T>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).map_err(|_| Error::unsupported(format!("out of memory for {len} bytes")))?;
    // Touching the pages now is much cheaper than having the kernel's threads fault them in.
    bytes.resize(len, byte);
    Ok(bytes)
}
