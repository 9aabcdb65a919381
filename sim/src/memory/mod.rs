//! The memory that a running program can reach.

mod bitmap;
mod cells;
mod origins;

pub use bitmap::{Bitmap, Written};
pub use cells::{Cells, View};

use crate::Buffer;
use origins::ByteOrigins;
use std::sync::{Arc, Mutex};
use warpcheck_ir::{HostBuffer, KernelBuffer, Result, Space, Span, Type};

/// A buffer while the program runs. A private one holds the bytes of every lane, side by side.
pub struct Region {
    pub space: Space,
    pub name: Arc<str>,
    pub element: Type,
    pub temporary: bool,
    /// The bytes that one lane may address.
    pub size: u64,
    pub cells: Cells,
    pub written: Written,
    pub origins: Mutex<ByteOrigins>,
    /// Where the host freed it.
    pub freed: Option<Span>,
}

impl Region {
    pub fn global(name: Arc<str>, element: Type, temporary: bool, buffer: Buffer) -> Region {
        let size = buffer.bytes.len() as u64;
        let (cells, written) = (Cells::new(buffer.bytes), buffer.written);
        let origins = Mutex::default();
        Region { space: Space::Global, name, element, temporary, size, cells, written, origins, freed: None }
    }

    pub fn local(buffer: &KernelBuffer, lanes: usize) -> Result<Region> {
        let contents = Buffer::unwritten(local_bytes(buffer, lanes) as usize)?;
        let region = Region::global(buffer.name.clone(), buffer.element, buffer.temporary, contents);
        Ok(Region { space: buffer.space, size: buffer.bytes, ..region })
    }

    /// How far apart the lanes' own parts are.
    #[inline(always)]
    pub fn lane_stride(&self) -> u64 {
        if self.space == Space::Private { self.size } else { 0 }
    }

    /// Moves the contents out, and leaves none.
    pub fn take(&mut self) -> Buffer {
        Buffer { bytes: std::mem::take(self.cells.get_mut()), written: std::mem::take(&mut self.written) }
    }

    pub fn put(&mut self, buffer: Buffer) {
        (self.cells, self.written) = (Cells::new(buffer.bytes), buffer.written);
    }

    /// Makes the region as it was when new.
    pub fn clear(&mut self) {
        self.cells.get_mut().fill(0);
        self.written = Written::new(self.cells.get_mut().len() as u64, false);
        self.origins = Mutex::default();
    }

    /// What [`Region::restore`] needs to bring the present contents back.
    pub fn snapshot(&mut self) -> Result<Option<Buffer>> {
        if self.written.uniform() == Some(false) {
            return Ok(None);
        }
        let mut bytes = crate::buffer::reserve(self.size as usize)?;
        bytes.extend_from_slice(self.cells.get_mut());
        Ok(Some(Buffer { bytes, written: self.written.clone() }))
    }

    pub fn restore(&mut self, snapshot: Option<Buffer>) {
        match snapshot {
            Some(contents) => self.put(contents),
            None => self.clear(),
        }
    }

    pub fn as_host_buffer(&self) -> Option<HostBuffer> {
        let Region { size: bytes, element, temporary, .. } = *self;
        self.freed.is_none().then(|| HostBuffer { bytes, name: self.name.clone(), element, temporary })
    }

    /// Names the element at a byte offset, for a report.
    pub fn describe(&self, offset: i64) -> String {
        let bytes = i64::from(self.element.bytes());
        let space = match self.space {
            Space::Global => "",
            Space::Workgroup => " in workgroup memory",
            Space::Private => " in private memory",
        };
        let unit = if bytes == 1 && self.element == Type::I8 { "byte" } else { "element" };
        format!("{unit} {} of {}{space}", offset.div_euclid(bytes), self.name)
    }
}

/// What one workgroup needs for a buffer of the kernel's own.
pub fn local_bytes(buffer: &KernelBuffer, lanes: usize) -> u64 {
    buffer.bytes * if buffer.space == Space::Private { lanes as u64 } else { 1 }
}
