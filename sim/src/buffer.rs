//! Global memory, as its owner sees it.

use crate::memory::Written;
use std::ops::Range;
use warpcheck_ir::{Error, Result};

/// The bytes of a global buffer, and which of them have been written.
#[derive(Clone, Debug, Default)]
pub struct Buffer {
    pub(crate) bytes: Vec<u8>,
    pub(crate) written: Written,
}

impl Buffer {
    pub fn filled(bytes: Vec<u8>) -> Buffer {
        Buffer { written: Written::new(bytes.len() as u64, true), bytes }
    }

    /// A buffer that holds zeros, which count as uninitialized.
    pub fn unwritten(len: usize) -> Result<Buffer> {
        let mut bytes = reserve(len)?;
        // Touching the pages now is much cheaper than having the kernel's threads fault them in.
        bytes.resize(len, 0);
        Ok(Buffer { bytes, written: Written::new(len as u64, false) })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// For a back end that writes the buffer and does not say where: all of it then counts as written.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.written = Written::new(self.bytes.len() as u64, true);
        &mut self.bytes
    }

    /// Whether all of these bytes were given or written. A run that does not check for uninitialized values
    /// does not keep track, and counts the whole of any buffer that it may write.
    pub fn is_written(&self, bytes: Range<usize>) -> bool {
        self.written.covers(bytes.start as u64..bytes.end as u64)
    }
}

/// Room for `len` bytes, or an error where the machine has none.
pub(crate) fn reserve(len: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).map_err(|_| Error::unsupported(format!("out of memory for {len} bytes")))?;
    Ok(bytes)
}
