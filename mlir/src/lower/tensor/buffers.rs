//! The buffers behind tensors, with reference counts that say when one may be overwritten.

use super::{Contents, Tensor};
use crate::lower::MemRef;
use warpcheck_ir::Builder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BufferId(usize);

#[derive(Default)]
pub struct Buffers {
    buffers: Vec<Buffer>,
    /// The outputs that the iterations of the open parallel loops share.
    pub shared_outputs: Vec<Tensor>,
}

struct Buffer {
    writable: Writable,
    /// How many live values read it.
    references: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Writable {
    Never,
    WhenUnreferenced,
    /// It stands for a memref, or for memory that threads share.
    Always,
}

impl Buffers {
    /// A tensor of the elements of `memref`, which nothing writes from here on.
    pub fn read_only(&mut self, memref: MemRef) -> Tensor {
        self.add(memref, Writable::Never)
    }

    /// `memref` as a tensor that is always updated in place, so that an op can treat tensors and memrefs alike.
    pub fn in_place(&mut self, memref: MemRef) -> Tensor {
        self.add(memref, Writable::Always)
    }

    /// A tensor that owns `memref`, which may be reused once no live value reads it.
    pub(super) fn owned(&mut self, memref: MemRef) -> Tensor {
        self.add(memref, Writable::WhenUnreferenced)
    }

    fn add(&mut self, memref: MemRef, writable: Writable) -> Tensor {
        let id = BufferId(self.buffers.len());
        self.buffers.push(Buffer { writable, references: 0 });
        Tensor::stored(memref, id)
    }

    pub(in crate::lower) fn retain(&mut self, tensor: &Tensor) {
        for BufferId(id) in tensor.buffers() {
            self.buffers[id].references += 1;
        }
    }

    pub(in crate::lower) fn release(&mut self, tensor: &Tensor) {
        for BufferId(id) in tensor.buffers() {
            let buffer = &mut self.buffers[id];
            buffer.references = buffer.references.saturating_sub(1);
        }
    }

    /// From here on, every update of `tensor` is in place.
    pub(super) fn pin(&mut self, tensor: &Tensor) {
        for BufferId(id) in tensor.buffers() {
            self.buffers[id].writable = Writable::Always;
        }
    }

    /// Whether `tensor` reads memory that may change while it is live.
    pub(super) fn may_change(&self, tensor: &Tensor) -> bool {
        tensor.buffers().iter().any(|&BufferId(id)| self.buffers[id].writable == Writable::Always)
    }

    pub(super) fn can_overwrite(&self, b: &Builder, tensor: &Tensor) -> bool {
        let Contents::Stored(memref, BufferId(id)) = &tensor.contents else { return false };
        let buffer = &self.buffers[*id];
        let is_broadcast = |(&size, &stride)| b.as_int(stride) == Some(0) && b.as_int(size) != Some(1);
        match buffer.writable {
            Writable::Never => false,
            Writable::WhenUnreferenced => {
                buffer.references == 0 && !memref.sizes.iter().zip(&memref.strides).any(is_broadcast)
            }
            Writable::Always => true,
        }
    }

    /// Whether `tensor` is a view of one of the [`Buffers::shared_outputs`].
    pub fn is_shared_output(&self, tensor: &Tensor) -> bool {
        tensor.memory().is_some() && self.shared_outputs.iter().any(|output| output.may_alias(tensor))
    }
}
