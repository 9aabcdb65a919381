//! The program's buffers, which stay on the adapter from one launch to the next.

use super::queue::Queue;
use rustc_hash::FxHashMap;
use warpcheck_ir::Result;
use warpcheck_shaders::padded_size;
use wgpu::BufferUsages;

pub const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// By the buffers' numbers.
#[derive(Default)]
pub struct ResidentBuffers {
    /// Bytes wait here until a shader binds them, so that one that is too large is refused before it is allocated.
    pending: FxHashMap<u32, Vec<u8>>,
    resident: FxHashMap<u32, Resident>,
}

struct Resident {
    buffer: wgpu::Buffer,
    /// Its size on the host, which has no padding.
    bytes: usize,
}

impl ResidentBuffers {
    pub fn insert(&mut self, number: u32, bytes: Vec<u8>) {
        self.remove(number);
        self.pending.insert(number, bytes);
    }

    pub fn remove(&mut self, number: u32) {
        self.pending.remove(&number);
        self.resident.remove(&number);
    }

    /// The adapter's copy of a buffer that was inserted.
    pub fn bind(&mut self, queue: &Queue, number: u32) -> wgpu::Buffer {
        if let Some(bytes) = self.pending.remove(&number) {
            let buffer = queue.allocate(padded_size(bytes.len() as u64), STORAGE);
            // A copy takes whole words.
            let (words, rest) = bytes.as_chunks::<4>();
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            queue.handle.write_buffer(&buffer, 0, words.as_flattened());
            queue.handle.write_buffer(&buffer, 4 * words.len() as u64, &last[..rest.len().next_multiple_of(4)]);
            self.resident.insert(number, Resident { buffer, bytes: bytes.len() });
        }
        self.resident[&number].buffer.clone()
    }

    /// The bytes of a buffer, unless no shader has bound it.
    pub fn read(&self, queue: &Queue, number: u32) -> Result<Option<Vec<u8>>> {
        let Some(Resident { buffer, bytes }) = self.resident.get(&number) else { return Ok(None) };
        let mut contents = queue.read(buffer, buffer.size())?;
        contents.truncate(*bytes);
        Ok(Some(contents))
    }
}
