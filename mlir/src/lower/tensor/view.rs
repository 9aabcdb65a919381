//! Tensors that show the elements of another in a new arrangement.

use super::{Contents, Tensor};
use crate::lower::{MemRef, indexing};
use std::ops::Range;
use warpcheck_ir::{Binary, Builder, Compare, Error, Result, Value, Values};

/// A strided part of an array, with an entry for each dimension of the whole.
#[derive(Clone)]
pub struct Slice {
    pub offsets: Values,
    pub sizes: Values,
    pub strides: Values,
}

impl Slice {
    /// A slice with unit strides.
    pub fn dense(b: &mut Builder, offsets: &[Value], sizes: &[Value]) -> Slice {
        Slice { offsets: offsets.into(), sizes: sizes.into(), strides: Values::from_elem(b.index(1), sizes.len()) }
    }
}

/// Dimensions before a reshape and dimensions after it that hold the same elements.
#[derive(Clone)]
pub struct ReassociationGroup {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl ReassociationGroup {
    /// Each old dimension becomes one of the `groups`.
    pub fn expanding(groups: Vec<Range<usize>>) -> Vec<ReassociationGroup> {
        groups.into_iter().enumerate().map(|(dim, new)| ReassociationGroup { old: dim..dim + 1, new }).collect()
    }

    /// Each of the `groups` becomes one new dimension.
    pub fn collapsing(groups: Vec<Range<usize>>) -> Vec<ReassociationGroup> {
        groups.into_iter().enumerate().map(|(dim, old)| ReassociationGroup { old, new: dim..dim + 1 }).collect()
    }
}

impl Tensor {
    /// The tensor of `sizes` whose element at an index is this one's at `source_index(index)`.
    pub fn remapped(
        &self,
        sizes: &[Value],
        source_index: impl Fn(&mut Builder, &[Value]) -> Values + 'static,
    ) -> Tensor {
        match &self.contents {
            Contents::Undefined { .. } => Tensor::undefined(&self.element, sizes),
            Contents::Splat(_) => self.resized(sizes),
            _ => Tensor::lazy(&self.element, sizes, vec![self.clone()], move |cx, sources, index| {
                let index = source_index(&mut cx.b, index);
                sources[0].get(cx, &index)
            }),
        }
    }

    /// Another view of the buffer that holds it.
    pub fn with_memory(&self, memref: MemRef) -> Tensor {
        let Contents::Stored(_, buffer) = self.contents else { unreachable!("only a stored tensor has views") };
        Tensor::stored(memref, buffer)
    }

    /// The part that `slice` names, with the same rank.
    pub fn slice(&self, b: &mut Builder, slice: &Slice) -> Result<Tensor> {
        if [&slice.offsets, &slice.sizes, &slice.strides].iter().any(|list| list.len() != self.rank()) {
            return Err(Error::invalid(format!("a slice needs {} offsets, sizes and strides here", self.rank())));
        }
        let Slice { offsets, sizes, strides } = slice.clone();
        let Some(memref) = self.memory() else {
            return Ok(self.remapped(&sizes, move |b, index| {
                let scaled = pairwise(b, Binary::Mul, index, &strides);
                pairwise(b, Binary::Add, &scaled, &offsets)
            }));
        };
        let offset = memref.position(b, &offsets)?;
        let strides = pairwise(b, Binary::Mul, &memref.strides, &strides);
        Ok(self.with_memory(MemRef { offset, sizes, strides, ..memref.clone() }))
    }

    /// The tensor of `sizes` whose dimension `i` is this one's `dims[i]`, or is a broadcast where that is `None`.
    /// A dimension that `dims` leaves out is read at 0.
    pub fn rearranged(&self, b: &mut Builder, sizes: &[Value], dims: &[Option<usize>]) -> Tensor {
        let zero = b.index(0);
        if let Some(memref) = self.memory() {
            let strides = dims.iter().map(|dim| dim.map_or(zero, |dim| memref.strides[dim])).collect();
            return self.with_memory(MemRef { sizes: sizes.into(), strides, ..memref.clone() });
        }
        let new_dims: Vec<_> = (0..self.rank()).map(|old| dims.iter().position(|&dim| dim == Some(old))).collect();
        self.remapped(sizes, move |_, index| new_dims.iter().map(|new| new.map_or(zero, |new| index[new])).collect())
    }

    /// The tensor whose dimension `i` is this one's `dims[i]`. A dimension that `dims` leaves out is read at 0.
    pub fn permuted(&self, b: &mut Builder, dims: &[usize]) -> Tensor {
        let sizes: Values = dims.iter().map(|&dim| self.sizes[dim]).collect();
        let dims: Vec<_> = dims.iter().copied().map(Some).collect();
        self.rearranged(b, &sizes, &dims)
    }

    /// The same elements in row-major order, under other sizes.
    pub fn reshaped(&self, b: &mut Builder, sizes: &[Value]) -> Tensor {
        let groups = infer_reassociation(b, &self.sizes, sizes);
        self.reassociated(b, sizes, &groups)
    }

    /// [`Tensor::reshaped`], where the groups of dimensions are known.
    pub fn reassociated(&self, b: &mut Builder, sizes: &[Value], groups: &[ReassociationGroup]) -> Tensor {
        if self.is_undefined() {
            return self.resized(sizes);
        }
        if let Some(memref) = self.memory()
            && let Some(strides) = reassociated_strides(b, memref, sizes, groups)
        {
            return self.with_memory(MemRef { sizes: sizes.into(), strides, ..memref.clone() });
        }
        let old_sizes = self.sizes.clone();
        let new_sizes = Values::from(sizes);
        let groups = groups.to_vec();
        self.remapped(sizes, move |b, index| {
            let mut old_index = Values::from_elem(b.index(0), old_sizes.len());
            for ReassociationGroup { old, new } in groups.iter().cloned() {
                let position = indexing::linearize(b, &index[new.clone()], &new_sizes[new]);
                old_index[old.clone()].copy_from_slice(&indexing::delinearize(b, position, &old_sizes[old]));
            }
            old_index
        })
    }

    /// The tensor of `sizes` that holds this one at the offsets `low`, with `padding` around it.
    pub fn padded(&self, sizes: &[Value], low: &[Value], padding: &[Value]) -> Tensor {
        let padded_sizes = Values::from(sizes);
        let low = Values::from(low);
        let padding = Values::from(padding);
        Tensor::lazy(&self.element, sizes, vec![self.clone()], move |cx, sources, index| {
            let source = &sources[0];
            let index = pairwise(&mut cx.b, Binary::Sub, index, &low);
            let mut inside = cx.b.bool(true);
            for dim in 0..index.len() {
                if source.sizes[dim] != padded_sizes[dim] || cx.b.as_int(low[dim]) != Some(0) {
                    let below = cx.b.compare(Compare::LtU, index[dim], source.sizes[dim]);
                    inside = cx.b.and(inside, below);
                }
            }
            source.get_or(cx, &index, inside, &padding)
        })
    }
}

fn pairwise(b: &mut Builder, op: Binary, left: &[Value], right: &[Value]) -> Values {
    left.iter().zip(right).map(|(&x, &y)| b.binary(op, x, y)).collect()
}

/// Cuts two shapes into the smallest groups that are known to have the same number of elements.
fn infer_reassociation(b: &Builder, old_sizes: &[Value], new_sizes: &[Value]) -> Vec<ReassociationGroup> {
    let count = |sizes: &[Value]| sizes.iter().try_fold(1i64, |count, &size| count.checked_mul(b.as_int(size)?));
    let mut groups = Vec::new();
    let mut old = 0..0;
    let mut new = 0..0;
    while let Some(old_count) = count(&old_sizes[old.clone()])
        && let Some(new_count) = count(&new_sizes[new.clone()])
    {
        if old_count == new_count && !(old.is_empty() && new.is_empty()) {
            groups.push(ReassociationGroup { old: old.clone(), new: new.clone() });
            old.start = old.end;
            new.start = new.end;
        } else if old_count <= new_count && old.end < old_sizes.len() {
            old.end += 1;
        } else if new.end < new_sizes.len() {
            new.end += 1;
        } else {
            break;
        }
    }
    groups.push(ReassociationGroup { old: old.start..old_sizes.len(), new: new.start..new_sizes.len() });
    groups
}

/// The strides of a reshaped view, if the old dimensions of each group are contiguous with each other.
fn reassociated_strides(
    b: &mut Builder,
    memref: &MemRef,
    sizes: &[Value],
    groups: &[ReassociationGroup],
) -> Option<Values> {
    let one = b.index(1);
    let mut strides = Values::from_elem(one, sizes.len());
    for ReassociationGroup { old, new } in groups.iter().cloned() {
        let non_unit: Vec<usize> = old.filter(|&dim| memref.sizes[dim] != one).collect();
        for &[outer, inner] in non_unit.array_windows() {
            if b.mul(memref.strides[inner], memref.sizes[inner]) != memref.strides[outer] {
                return None;
            }
        }
        let mut stride = non_unit.last().map_or(one, |&dim| memref.strides[dim]);
        for dim in new.rev() {
            strides[dim] = stride;
            stride = b.mul(stride, sizes[dim]);
        }
    }
    Some(strides)
}
