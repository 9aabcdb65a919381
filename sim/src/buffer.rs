//! Global memory, as its owner sees it.

use std::ops::Range;
use warpcheck_ir::{Error, Result};

/// The bytes of a global buffer, and which of them have been written.
#[derive(Clone, Debug)]
pub struct Buffer {
    bytes: Vec<u8>,
    written: bool,
}

impl Buffer {
    pub fn filled(bytes: Vec<u8>) -> Buffer {
        Buffer { bytes, written: true }
    }

    /// A buffer that holds zeros, which count as uninitialized.
    pub fn unwritten(len: usize) -> Result<Buffer> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len).map_err(|_| Error::unsupported(format!("out of memory for {len} bytes")))?;
        // Touching the pages now is much cheaper than having the kernel's threads fault them in.
        bytes.resize(len, 0);
        Ok(Buffer { bytes, written: false })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// For a back end that writes the buffer and does not say where: all of it then counts as written.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.written = true;
        &mut self.bytes
    }

    /// Whether all of these bytes were given or written. A run that does not check for uninitialized values
    /// does not keep track, and counts the whole of any buffer that it may write.
    pub fn is_written(&self, _bytes: Range<usize>) -> bool {
        self.written
    }
}
