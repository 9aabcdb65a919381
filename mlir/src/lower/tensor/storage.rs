//! Puts tensors in memory: temporaries, copies, and copy-on-write.

use super::Tensor;
use crate::lower::{Level, Lowering, MemRef, indexing, parallel};
use crate::syntax::{MemorySpace, Type};
use warpcheck_ir::{Binary, Error, Result, Value, Values};

impl Tensor {
    /// A new writable tensor, which the team at the current level shares.
    pub fn temporary(cx: &mut Lowering, element: &Type, sizes: &[Value]) -> Result<Tensor> {
        let level = cx.execution.level;
        let mut capacity = Values::new();
        for &size in sizes {
            capacity.push(match indexing::upper_bound(&cx.b, size) {
                // In a kernel, room for the largest size keeps the strides constant.
                Some(bound) if level != Level::Host => cx.b.index(bound.max(0)),
                _ => cx.b.with_constant(Binary::MaxS, size, 0),
            });
        }
        // Each subgroup gets its own slice of one array in workgroup memory.
        if level == Level::Subgroup {
            let subgroups = cx.execution.workgroup_threads()?.div_ceil(cx.execution.subgroup_size);
            capacity.insert(0, cx.b.index(subgroups.into()));
        }
        let space = cx.execution.allocation_space(MemorySpace::Global);
        let mut memref = MemRef::allocate(&mut cx.b, "a tensor", space, element, &capacity, true)?;
        if level == Level::Subgroup {
            let subgroup = cx.b.subgroup_id();
            memref.offset = cx.b.mul(subgroup, memref.strides.remove(0));
        }
        memref.sizes = sizes.into();
        Ok(cx.buffers.owned(memref))
    }

    /// Computes every element of a new tensor, now.
    pub fn generate<'m>(
        cx: &mut Lowering<'m>,
        element: &Type,
        sizes: &[Value],
        mut compute: impl FnMut(&mut Lowering<'m>, &[Value]) -> Result<Values>,
    ) -> Result<Tensor> {
        let tensor = Tensor::temporary(cx, element, sizes)?;
        parallel::for_each(cx, sizes, |cx, index| {
            let value = compute(cx, index)?;
            tensor.set(&mut cx.b, index, &value, None)
        })?;
        Ok(tensor)
    }

    /// A new tensor that holds `scalars` in row-major order. Its sizes are constants.
    pub fn from_scalars(cx: &mut Lowering, element: &Type, sizes: &[Value], scalars: &[Value]) -> Result<Tensor> {
        let first = &scalars[..cx.budget.scalar_count(element)?.min(scalars.len())];
        if !first.is_empty() && scalars.chunks(first.len()).all(|other| other == first) {
            return Ok(Tensor::splat(element, sizes, first));
        }
        let tensor = Tensor::temporary(cx, element, sizes)?;
        let memref = tensor.memory().expect("a temporary is in memory");
        parallel::once(cx, |cx| memref.store_at(&mut cx.b, memref.offset, scalars, None))?;
        Ok(tensor)
    }

    /// The same elements in a new, row-major temporary.
    pub fn copy(&self, cx: &mut Lowering) -> Result<Tensor> {
        let copy = Tensor::temporary(cx, &self.element, &self.sizes)?;
        copy.copy_from(cx, self)?;
        Ok(copy)
    }

    /// [`Tensor::copy`], as a memref.
    pub fn copy_to_memref(&self, cx: &mut Lowering) -> Result<MemRef> {
        Ok(self.copy(cx)?.memory().expect("a copy is in memory").clone())
    }

    /// Overwrites the whole of this writable tensor with `source`, which has its sizes. They may overlap.
    pub fn copy_from(&self, cx: &mut Lowering, source: &Tensor) -> Result<()> {
        if source.rank() != self.rank() || source.element != self.element {
            return Err(Error::invalid("the source and the target differ in rank or in element type"));
        }
        if source.is_undefined() || source.resized(&self.sizes).is_same_view(self) {
            return Ok(());
        }
        let source = if source.may_alias(self) { source.copy(cx)? } else { source.clone() };
        parallel::for_each(cx, &self.sizes, |cx, index| {
            let value = source.get(cx, index)?;
            self.set(&mut cx.b, index, &value, None)
        })
    }

    /// The same elements in memory. To read a few of them, [`Tensor::get`] is cheaper.
    pub fn materialized(&self, cx: &mut Lowering) -> Result<Tensor> {
        if self.memory().is_some() { Ok(self.clone()) } else { self.writable(cx) }
    }

    /// The same elements in memory that the caller may change: its own if no live value reads that, else a copy.
    /// Get the operand with [`crate::lower::arrays::init`], or it counts as such a value itself.
    pub fn writable(&self, cx: &mut Lowering) -> Result<Tensor> {
        if cx.buffers.can_overwrite(&cx.b, self) {
            Ok(self.clone())
        } else if self.is_unwritten_workgroup_memory() && matches!(cx.execution.level, Level::Subgroup | Level::Thread)
        {
            self.shared_by_workgroup(cx)
        } else {
            self.copy(cx)
        }
    }

    /// [`Tensor::writable`] for several tensors, so that no two of the results alias.
    pub fn all_writable(cx: &mut Lowering, tensors: &[Tensor]) -> Result<Vec<Tensor>> {
        let mut results = Vec::new();
        for tensor in tensors {
            let result = tensor.writable(cx)?;
            cx.buffers.retain(&result);
            results.push(result);
        }
        for result in &results {
            cx.buffers.release(result);
        }
        Ok(results)
    }

    /// Like [`Tensor::writable`], for an op that may fill in a part of a parallel loop's shared output. The other
    /// iterations fill in the rest, so a copy would lose their work.
    pub fn writable_or_shared_output(&self, cx: &mut Lowering) -> Result<Tensor> {
        if cx.buffers.is_shared_output(self) { Ok(self.clone()) } else { self.writable(cx) }
    }

    /// The same elements in one array for the whole workgroup, of which each thread updates its part in place.
    pub fn shared_by_workgroup(&self, cx: &mut Lowering) -> Result<Tensor> {
        let stored = match self.memory() {
            Some(_) => self.clone(),
            None => cx.at_level(Level::Workgroup, |cx| self.copy(cx))?,
        };
        cx.buffers.pin(&stored);
        Ok(stored)
    }

    /// The elements that it has now. It is copied if it reads memory that is updated in place.
    pub fn snapshot(&self, cx: &mut Lowering) -> Result<Tensor> {
        if cx.buffers.may_change(self) { self.copy(cx) } else { Ok(self.clone()) }
    }
}
