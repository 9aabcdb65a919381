//! The memory that a running program can reach.

mod bitmap;
mod cells;
mod origins;
mod parts;

pub use bitmap::{Bitmap, Written};
pub use cells::{Cells, MARGIN, Places, Spots, View};
pub use parts::Parts;

use crate::Buffer;
use origins::ByteOrigins;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use warpcheck_ir::{HostBuffer, KernelBuffer, Result, Space, Span, Type};

/// A buffer while the program runs. Its parts lie side by side.
pub struct Region {
    pub space: Space,
    pub name: Arc<str>,
    pub element: Type,
    pub temporary: bool,
    /// The bytes that one lane may address.
    pub size: u64,
    pub parts: Parts,
    pub cells: Cells,
    pub written: Written,
    pub origins: Mutex<ByteOrigins>,
    /// Where the host freed it.
    pub freed: Option<Span>,
}

pub struct Snapshot {
    bytes: Option<Vec<u8>>,
    written: Written,
    origins: ByteOrigins,
}

impl Region {
    pub fn global(name: Arc<str>, element: Type, temporary: bool, buffer: Buffer) -> Region {
        let size = buffer.bytes.len() as u64;
        let (cells, written) = (Cells::new(buffer.bytes), buffer.written);
        let origins = Mutex::default();
        Region {
            space: Space::Global,
            name,
            element,
            temporary,
            size,
            parts: Parts::WHOLE,
            cells,
            written,
            origins,
            freed: None,
        }
    }

    pub fn local(buffer: &KernelBuffer, parts: Parts) -> Result<Region> {
        let bytes = parts.total(buffer.bytes);
        let (cells, written) = (Cells::padded(bytes as usize)?, Written::new(bytes, false));
        let region = Region::global(buffer.name.clone(), buffer.element, buffer.temporary, Buffer::default());
        Ok(Region { space: buffer.space, size: buffer.bytes, parts, cells, written, ..region })
    }

    /// A kernel's own buffers are numbered after the global ones.
    #[inline(always)]
    pub fn numbered<'a>(globals: &'a [Region], locals: &'a [Region], number: u32) -> Option<&'a Region> {
        globals.get(number as usize).or_else(|| locals.get(number as usize - globals.len()))
    }

    /// Whether `bytes` from this offset on are in bounds.
    #[inline(always)]
    pub fn holds(&self, offset: i64, bytes: u32) -> bool {
        (offset as u64) < self.size && offset as u64 + u64::from(bytes) <= self.size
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
        self.written.reset();
        self.origins = Mutex::default();
    }

    /// Marks bytes as defined.
    #[inline]
    pub fn define(&self, bytes: Range<u64>) {
        match self.space {
            _ if self.written.uniform() == Some(true) => {}
            Space::Global => self.written.bitmap().set_own(bytes),
            _ => self.written.put(bytes, true),
        }
    }

    /// What [`Region::restore`] needs to bring the present state back. Its bytes count only `with_bytes`.
    pub fn snapshot(&mut self, with_bytes: bool) -> Result<Snapshot> {
        let mut bytes = None;
        if with_bytes && self.written.uniform() != Some(false) {
            bytes.insert(crate::buffer::reserve(self.size as usize)?).extend_from_slice(self.cells.get_mut());
        }
        let origins = self.origins.get_mut().expect("no thread panics").clone();
        Ok(Snapshot { bytes, written: self.written.clone(), origins })
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        match &snapshot.bytes {
            Some(bytes) => self.cells.get_mut().copy_from_slice(bytes),
            None if snapshot.written.uniform() == Some(false) => self.clear(),
            None => {}
        }
        (self.written, self.origins) = (snapshot.written.clone(), Mutex::new(snapshot.origins.clone()));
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
