//! The buffers that hold tensors, and who may write them.

use super::{Source, Tensor};
use crate::lower::{Level, Lowering, MemRef};
use crate::syntax::{MemorySpace, Type};
use warpcheck_ir::{Binary, Error, Result, Value, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct StorageId(usize);

pub(super) struct Storage {
    writes: Writes,
    /// How many values that are still to be used read it.
    holders: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Writes {
    Never,
    WhenUnheld,
    /// It stands for a memref, or for memory that threads share.
    Always,
}

impl Lowering<'_> {
    /// A tensor of the elements of `memref`, which nothing writes from here on.
    pub fn frozen(&mut self, memref: MemRef) -> Tensor {
        self.storage(memref, Writes::Never)
    }

    /// `memref` as a tensor that is always updated in place, so that an op can treat both alike. It is not a value.
    pub fn in_place(&mut self, memref: MemRef) -> Tensor {
        self.storage(memref, Writes::Always)
    }

    fn storage(&mut self, memref: MemRef, writes: Writes) -> Tensor {
        let id = StorageId(self.tensors.storages.len());
        self.tensors.storages.push(Storage { writes, holders: 0 });
        Tensor { element: memref.element.clone(), sizes: memref.sizes.clone(), source: Source::Stored(memref, id) }
    }

    /// A new writable tensor, shared by those who run the code at the current level.
    pub fn temporary(&mut self, element: &Type, sizes: &[Value]) -> Result<Tensor> {
        // Room for the largest size keeps the strides constant.
        let room = |cx: &mut Self, size| match cx.upper_bound(size) {
            Some(bound) if cx.level != Level::Host => cx.b.index(bound.max(0)),
            _ => cx.b.with_constant(Binary::MaxS, size, 0),
        };
        let mut room: Values = sizes.iter().map(|&size| room(self, size)).collect();
        let per_subgroup = self.level == Level::Subgroup;
        if per_subgroup {
            room.insert(0, self.b.index(self.workgroup_threads()?.div_ceil(self.subgroup_size).into()));
        }
        let mut memref = self.allocate("a tensor", self.placement(MemorySpace::Global), element, &room, true)?;
        if per_subgroup {
            let subgroup = self.b.subgroup_id();
            memref.offset = self.b.mul(subgroup, memref.strides.remove(0));
        }
        Ok(self.storage(MemRef { sizes: sizes.into(), ..memref }, Writes::WhenUnheld))
    }

    /// Computes every element of a new tensor, now.
    pub fn generate(
        &mut self,
        element: &Type,
        sizes: &[Value],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Result<Values>,
    ) -> Result<Tensor> {
        let tensor = self.temporary(element, sizes)?;
        self.for_each(sizes, |cx, index| {
            let value = compute(cx, index)?;
            tensor.set(cx, index, &value, None)
        })?;
        Ok(tensor)
    }

    /// A new tensor that holds `scalars` in row-major order. Its sizes are constants.
    pub fn listed(&mut self, element: &Type, sizes: &[Value], scalars: &[Value]) -> Result<Tensor> {
        let first = &scalars[..self.scalar_count(element)?.min(scalars.len())];
        if !first.is_empty() && scalars.chunks(first.len()).all(|other| other == first) {
            return Ok(Tensor::splat(element, sizes, first));
        }
        let tensor = self.temporary(element, sizes)?;
        let memref = tensor.memory().expect("a temporary is in memory");
        self.once(|cx| cx.store_at(memref, memref.offset, scalars, None))?;
        Ok(tensor)
    }

    /// The same elements in a new, row-major temporary.
    pub fn copy_of(&mut self, tensor: &Tensor) -> Result<Tensor> {
        let copy = self.temporary(&tensor.element, &tensor.sizes)?;
        self.write(&copy, tensor).map(|()| copy)
    }

    /// The same elements in memory. To read a few of them, [`Tensor::get`] is cheaper.
    pub fn stored(&mut self, tensor: &Tensor) -> Result<Tensor> {
        if tensor.memory().is_some() { Ok(tensor.clone()) } else { self.writable(tensor) }
    }

    /// The same elements in memory that the caller may change: its own if no value needs that, else a copy.
    /// Get the operand with [`Lowering::take`], so that it does not count as such a value.
    pub fn writable(&mut self, tensor: &Tensor) -> Result<Tensor> {
        match tensor.source {
            _ if self.is_spare(tensor) => Ok(tensor.clone()),
            Source::Undefined { shared: true } if matches!(self.level, Level::Subgroup | Level::Thread) => {
                self.shared_by_threads(tensor)
            }
            _ => self.copy_of(tensor),
        }
    }

    /// [`Lowering::writable`] for several tensors, none of which may change another.
    pub fn all_writable(&mut self, tensors: &[Tensor]) -> Result<Vec<Tensor>> {
        let mut claimed = Vec::new();
        for tensor in tensors {
            let tensor = self.writable(tensor)?;
            self.hold(&tensor, 1);
            claimed.push(tensor);
        }
        claimed.iter().for_each(|tensor| self.hold(tensor, -1));
        Ok(claimed)
    }

    /// Like [`Lowering::writable`], for an op that fills in a part of a parallel loop's shared output. The other
    /// iterations fill in the rest, so a copy would lose their work.
    pub fn writable_with_others(&mut self, tensor: &Tensor) -> Result<Tensor> {
        if self.is_shared_output(tensor) { Ok(tensor.clone()) } else { self.writable(tensor) }
    }

    pub fn is_shared_output(&self, tensor: &Tensor) -> bool {
        tensor.memory().is_some() && self.shared_outputs.iter().any(|output| output.overlaps(tensor))
    }

    /// The same elements in one array for the whole workgroup, of which each thread updates its part in place.
    pub fn shared_by_threads(&mut self, tensor: &Tensor) -> Result<Tensor> {
        let stored = if tensor.memory().is_some() {
            tensor.clone()
        } else {
            self.at_level(Level::Workgroup, |cx| cx.copy_of(tensor))?
        };
        self.tensors.storages[stored.storages()[0].0].writes = Writes::Always;
        Ok(stored)
    }

    /// The elements that `tensor` has now. It is copied if it reads memory that is updated in place.
    pub fn snapshot(&mut self, tensor: &Tensor) -> Result<Tensor> {
        let changes = |&StorageId(id): &StorageId| self.tensors.storages[id].writes == Writes::Always;
        if tensor.storages().iter().any(changes) { self.copy_of(tensor) } else { Ok(tensor.clone()) }
    }

    /// Whether its memory may be overwritten.
    pub(super) fn is_spare(&self, tensor: &Tensor) -> bool {
        let Source::Stored(memref, StorageId(id)) = &tensor.source else { return false };
        let Storage { writes, holders } = self.tensors.storages[*id];
        let repeats = |(&size, &stride)| self.b.as_int(stride) == Some(0) && self.b.as_int(size) != Some(1);
        writes == Writes::Always
            || writes == Writes::WhenUnheld && holders == 0 && !memref.sizes.iter().zip(&memref.strides).any(repeats)
    }

    pub(super) fn hold(&mut self, tensor: &Tensor, change: i32) {
        for StorageId(id) in tensor.storages() {
            let holders = &mut self.tensors.storages[id].holders;
            *holders = holders.saturating_add_signed(change);
        }
    }

    /// Copies `source` over the whole of the writable `target`, whose sizes it has. They may overlap.
    pub fn write(&mut self, target: &Tensor, source: &Tensor) -> Result<()> {
        if source.rank() != target.rank() || source.element != target.element {
            return Err(Error::invalid("the source and the target differ in rank or in element type"));
        }
        if source.is_undefined() || source.resized(&target.sizes).is_same_view(target) {
            return Ok(());
        }
        let source = if source.overlaps(target) { self.copy_of(source)? } else { source.clone() };
        self.for_each(&target.sizes, |cx, index| {
            let value = source.get(cx, index)?;
            target.set(cx, index, &value, None)
        })
    }
}

impl Tensor {
    /// Whether writing `other` may change this one.
    pub(super) fn overlaps(&self, other: &Tensor) -> bool {
        self.storages().iter().any(|storage| other.storages().contains(storage))
    }
}
