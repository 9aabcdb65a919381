//! The host's buffers. A buffer's number is its position here, and is never used again.

use crate::memory::{Buffer, GlobalBuffer};
use std::ops::Range;
use std::sync::Arc;
use warpcheck_ir::{Alloc, Error, HostBuffer, Result, Span, Type};

/// A buffer's number must fit above the offset in an address.
const MAX_BUFFERS: usize = 1 << 23;

pub struct Heap {
    pub buffers: Vec<GlobalBuffer>,
    /// What a kernel is specialised on. `None` for the null buffer and those that were freed.
    pub descriptions: Vec<Option<HostBuffer>>,
    /// The buffers up to this number are the program's arguments.
    last_argument: usize,
    /// The bytes that the program has allocated and not freed.
    allocated: u64,
    limit: u64,
}

impl Heap {
    pub fn new(limit: u64) -> Heap {
        let null = GlobalBuffer::new("the null buffer".into(), Type::I8, false, Buffer::default());
        Heap { buffers: vec![null], descriptions: vec![None], last_argument: 0, allocated: 0, limit }
    }

    fn add(&mut self, buffer: GlobalBuffer) -> u64 {
        self.descriptions.push(buffer.description());
        self.buffers.push(buffer);
        self.buffers.len() as u64 - 1
    }

    /// Arguments come before all other buffers.
    pub fn add_argument(&mut self, name: &str, element: Type, contents: Buffer) -> u64 {
        self.last_argument = self.buffers.len();
        self.add(GlobalBuffer::new(name.into(), element, false, contents))
    }

    pub fn copy_bytes(&self, number: u64, range: Range<u64>) -> Vec<u8> {
        let live = self.buffers.get(number as usize).filter(|buffer| buffer.region.freed.is_none());
        let Some(buffer) = live else { return Vec::new() };
        let end = range.end.min(buffer.region.size);
        buffer.bytes.view().to_vec(range.start.min(end) as usize..end as usize)
    }

    pub fn is_argument(&self, number: usize) -> bool {
        number <= self.last_argument
    }

    pub fn add_data(&mut self, name: Arc<str>, bytes: Arc<[u8]>) -> u64 {
        self.add(GlobalBuffer::of_data(name, bytes))
    }

    pub fn allocate(&mut self, alloc: &Alloc, bytes: u64) -> Result<u64> {
        if (bytes as i64) < 0 {
            return Err(Error::invalid(format!("this allocates a negative size, {} bytes", bytes as i64)));
        }
        self.allocated = self.allocated.saturating_add(bytes);
        if self.allocated > self.limit {
            let message =
                format!("the program's buffers would take {} bytes, past the limit of {}", self.allocated, self.limit);
            return Err(Error::unsupported(message).hint("--max-memory raises it"));
        }
        if self.buffers.len() >= MAX_BUFFERS {
            return Err(Error::unsupported(format!("the program allocates more than {MAX_BUFFERS} buffers")));
        }
        let contents = Buffer::unwritten(bytes as usize)?;
        Ok(self.add(GlobalBuffer::new(alloc.name.clone(), alloc.element, alloc.temporary, contents)))
    }

    /// Gives the place where the buffer was freed before, if it was.
    pub fn free(&mut self, number: usize, span: Span) -> Option<Span> {
        let is_argument = self.is_argument(number);
        let buffer = self.buffers.get_mut(number).filter(|_| number != 0)?;
        self.descriptions[number] = None;
        // The caller still wants to see its arguments.
        if !is_argument {
            self.allocated = self.allocated.saturating_sub(buffer.take().bytes().len() as u64);
        }
        buffer.region.freed.replace(span)
    }
}
