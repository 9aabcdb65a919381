//! The memory that a running program can reach, and the shadow memory that says which of it is defined.

mod bitmap;
mod buffer;
mod bytes;
mod defined;
mod origins;
mod pages;
mod parts;
mod region;
mod undo;

pub use bitmap::Bitmap;
pub use buffer::Buffer;
pub use bytes::{Bytes, Group, MARGIN, Offsets, Pointer, Pointers, Readable, View, Writable};
pub use defined::DefinedBytes;
pub use origins::UndefinedByte;
pub use pages::{Pages, split_at_pages};
pub use parts::Parts;
pub use region::Region;
pub use undo::UndoLog;

use bytes::{GlobalBytes, LocalBytes};
use std::sync::{Arc, Mutex};
use warpcheck_ir::{HostBuffer, KernelBuffer, Result, Space, Type};

/// A buffer of the host, which all the workers of a launch share.
pub struct GlobalBuffer {
    pub region: Region,
    pub bytes: GlobalBytes,
    /// Held for the whole of an atomic op on this buffer.
    pub atomic_lock: Mutex<()>,
    /// Present while a launch runs that may have to be run again.
    pub undo: Option<UndoLog>,
}

impl GlobalBuffer {
    pub fn new(name: Arc<str>, element: Type, temporary: bool, contents: Buffer) -> GlobalBuffer {
        let size = contents.bytes.len() as u64;
        let region = Region::new(Space::Global, name, element, size, Parts::WHOLE);
        GlobalBuffer {
            region: Region { temporary, defined: contents.defined, ..region },
            bytes: GlobalBytes::new(contents.bytes),
            atomic_lock: Mutex::new(()),
            undo: None,
        }
    }

    /// A buffer that starts with the program's constant `bytes`.
    pub fn of_data(name: Arc<str>, bytes: Arc<[u8]>) -> GlobalBuffer {
        let size = bytes.len() as u64;
        let region = Region::new(Space::Global, name, Type::I8, size, Parts::WHOLE);
        GlobalBuffer {
            region: Region { defined: DefinedBytes::new(size, true), ..region },
            bytes: GlobalBytes::copy_on_write(bytes),
            atomic_lock: Mutex::new(()),
            undo: None,
        }
    }

    /// Moves the contents out, and leaves none.
    pub fn take(&mut self) -> Buffer {
        Buffer { bytes: self.bytes.take(), defined: std::mem::take(&mut self.region.defined) }
    }

    pub fn put(&mut self, contents: Buffer) {
        self.bytes = GlobalBytes::new(contents.bytes);
        self.region.defined = contents.defined;
    }

    /// What a kernel is specialised on, unless the buffer was freed.
    pub fn description(&self) -> Option<HostBuffer> {
        let Region { size, element, temporary, freed, ref name, .. } = self.region;
        freed.is_none().then(|| HostBuffer { bytes: size, name: name.clone(), element, temporary })
    }
}

/// Workgroup or private memory, which belongs to the worker that runs its workgroup.
pub struct LocalBuffer {
    pub region: Region,
    bytes: LocalBytes,
}

impl LocalBuffer {
    pub fn new(buffer: &KernelBuffer, parts: Parts) -> Result<LocalBuffer> {
        let region = Region::local(buffer, parts);
        Ok(LocalBuffer { bytes: LocalBytes::zeroed(region.total_size() as usize)?, region })
    }

    /// Makes it as it was when new, for the next workgroup.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.region.undefine_all();
    }
}

/// All the buffers that a workgroup can reach. Its own are numbered after the global ones.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub globals: &'a [GlobalBuffer],
    pub locals: &'a [LocalBuffer],
}

impl<'a> Memory<'a> {
    /// Must come before [`Memory::get`] for a write. A launch does this for the buffers that its kernel writes.
    #[inline(always)]
    pub fn make_writable(self, number: u32) {
        if let Some(global) = self.globals.get(number as usize) {
            global.bytes.make_writable();
        }
    }

    #[inline(always)]
    pub fn get(self, number: u32) -> Option<(&'a Region, View<'a>)> {
        if let Some(global) = self.globals.get(number as usize) {
            return Some((&global.region, global.bytes.view()));
        }
        let local = self.locals.get(number as usize - self.globals.len())?;
        Some((&local.region, local.bytes.view()))
    }
}
