//! All that is known of a buffer, apart from its bytes.

use super::origins::ByteOrigins;
use super::{DefinedBytes, Parts};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use warpcheck_ir::{KernelBuffer, Space, Span, Type};

pub struct Region {
    pub space: Space,
    pub name: Arc<str>,
    pub element: Type,
    /// See [`warpcheck_ir::Alloc::temporary`].
    pub temporary: bool,
    /// The bytes that one lane may address, which are one of the `parts`.
    pub size: u64,
    pub parts: Parts,
    pub defined: DefinedBytes,
    pub(super) origins: Mutex<ByteOrigins>,
    /// Where the host made it read-only.
    pub protected: Option<Span>,
    /// The bytes that may be written although it is `protected`.
    pub unprotected: Vec<Range<u64>>,
    /// Where the host freed it.
    pub freed: Option<Span>,
}

impl Region {
    pub(super) fn new(space: Space, name: Arc<str>, element: Type, size: u64, parts: Parts) -> Region {
        Region {
            space,
            name,
            element,
            temporary: false,
            size,
            parts,
            defined: DefinedBytes::new(parts.total(size), false),
            origins: Mutex::default(),
            protected: None,
            unprotected: Vec::new(),
            freed: None,
        }
    }

    pub fn local(buffer: &KernelBuffer, parts: Parts) -> Region {
        let region = Region::new(buffer.space, buffer.name.clone(), buffer.element, buffer.bytes, parts);
        Region { temporary: buffer.temporary, ..region }
    }

    /// The bytes of all its parts.
    pub fn total_size(&self) -> u64 {
        self.parts.total(self.size)
    }

    /// Whether `bytes` from this offset on are in bounds.
    #[inline(always)]
    pub fn holds(&self, offset: i64, bytes: u32) -> bool {
        (offset as u64) < self.size && offset as u64 + u64::from(bytes) <= self.size
    }

    /// [`Region::holds`] for each offset from `base` that lies between the two `ends`.
    #[inline(always)]
    pub fn holds_between(&self, base: i64, ends: [i32; 2], bytes: u32) -> bool {
        ends.iter().all(|&end| self.holds(base.wrapping_add(end.into()), bytes))
    }

    /// Whether `bytes` from this offset on, which it holds, lie in one of its `unprotected` ranges.
    pub fn is_unprotected(&self, offset: i64, bytes: u32) -> bool {
        let start = offset as u64;
        self.unprotected.iter().any(|range| range.start <= start && start + u64::from(bytes) <= range.end)
    }

    /// Where each byte that is not `defined` came from.
    pub fn origins(&self) -> MutexGuard<'_, ByteOrigins> {
        self.origins.lock().expect("no thread panics")
    }

    #[inline]
    pub fn define(&self, bytes: Range<u64>) {
        if self.defined.is_full() {
            return;
        }
        match self.space {
            Space::Global => self.defined.bitmap().set(bytes),
            Space::Workgroup | Space::Private => self.defined.put_unshared(bytes, true),
        }
    }

    pub(super) fn undefine_all(&mut self) {
        self.defined = DefinedBytes::new(self.total_size(), false);
        self.origins = Mutex::default();
    }

    /// Names the element at a byte offset, for a report.
    pub fn describe(&self, offset: i64) -> String {
        let space = match self.space {
            Space::Global => "",
            Space::Workgroup if self.name.ends_with("workgroup memory") => "",
            Space::Workgroup => " in workgroup memory",
            Space::Private => " in private memory",
        };
        let unit = if self.element == Type::I8 { "byte" } else { "element" };
        let index = offset.div_euclid(self.element.bytes().into());
        format!("{unit} {index} of {}{space}", self.name)
    }
}
