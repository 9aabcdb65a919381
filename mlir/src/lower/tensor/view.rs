//! Tensors that show the elements of another in a new arrangement.

use super::{Source, Tensor};
use crate::lower::{Lowering, MemRef};
use std::ops::Range;
use warpcheck_ir::{Binary, Compare, Error, Result, Value, Values};

/// A strided part of an array, with an entry for each dimension of the whole.
#[derive(Clone)]
pub struct Slice {
    pub offsets: Values,
    pub sizes: Values,
    pub strides: Values,
}

impl Slice {
    /// The part with no gaps between its elements.
    pub fn dense(cx: &mut Lowering, offsets: &[Value], sizes: &[Value]) -> Slice {
        Slice { offsets: offsets.into(), sizes: sizes.into(), strides: Values::from_elem(cx.b.index(1), sizes.len()) }
    }
}

impl Tensor {
    /// The tensor of `sizes` whose element at an index is this one's at `locate(index)`.
    pub fn remapped(
        &self,
        sizes: &[Value],
        locate: impl Fn(&mut Lowering, &[Value]) -> Result<Values> + 'static,
    ) -> Tensor {
        match &self.source {
            Source::Undefined { .. } => Tensor::undefined(&self.element, sizes),
            Source::Splat(_) => self.resized(sizes),
            _ => Tensor::lazy(&self.element, sizes, vec![self.clone()], move |cx, sources, index| {
                let index = locate(cx, index)?;
                sources[0].get(cx, &index)
            }),
        }
    }

    /// Another view of the memory that holds it.
    pub fn with_memory(&self, memref: MemRef) -> Tensor {
        let Source::Stored(_, storage) = self.source else { unreachable!("only a stored tensor has views") };
        Tensor { element: memref.element.clone(), sizes: memref.sizes.clone(), source: Source::Stored(memref, storage) }
    }

    /// The part that `slice` names, with the same rank.
    pub fn slice(&self, cx: &mut Lowering, slice: &Slice) -> Result<Tensor> {
        if [&slice.offsets, &slice.sizes, &slice.strides].iter().any(|list| list.len() != self.rank()) {
            return Err(Error::invalid(format!("a slice needs {} offsets, sizes and strides here", self.rank())));
        }
        let Slice { offsets, sizes, strides } = slice.clone();
        let Some(memref) = self.memory() else {
            return Ok(self.remapped(&sizes, move |cx, index| {
                let scaled = pairwise(cx, Binary::Mul, index, &strides);
                Ok(pairwise(cx, Binary::Add, &scaled, &offsets))
            }));
        };
        let (offset, strides) = (cx.position(memref, &offsets)?, pairwise(cx, Binary::Mul, &memref.strides, &strides));
        Ok(self.with_memory(MemRef { offset, sizes, strides, ..memref.clone() }))
    }

    /// The tensor of `sizes` whose dimension `i` runs along this one's `dims[i]`, or repeats where that is `None`.
    /// A dimension that `dims` leaves out stays at 0.
    pub fn rearranged(&self, cx: &mut Lowering, sizes: &[Value], dims: &[Option<usize>]) -> Tensor {
        let (zero, rank, dims) = (cx.b.index(0), self.rank(), dims.to_vec());
        let Some(memref) = self.memory() else {
            return self.remapped(sizes, move |_, index| {
                Ok((0..rank).map(|dim| dims.iter().position(|&d| d == Some(dim)).map_or(zero, |i| index[i])).collect())
            });
        };
        let strides = dims.iter().map(|dim| dim.map_or(zero, |dim| memref.strides[dim])).collect();
        self.with_memory(MemRef { sizes: sizes.into(), strides, ..memref.clone() })
    }

    /// The tensor whose dimension `i` is this one's `dims[i]`. A dimension that `dims` leaves out stays at 0.
    pub fn permuted(&self, cx: &mut Lowering, dims: &[usize]) -> Tensor {
        let sizes: Values = dims.iter().map(|&dim| self.sizes[dim]).collect();
        self.rearranged(cx, &sizes, &dims.iter().copied().map(Some).collect::<Vec<_>>())
    }

    /// The same elements in row-major order, under other sizes.
    pub fn reshaped(&self, cx: &mut Lowering, sizes: &[Value]) -> Tensor {
        let groups = matching_groups(cx, &self.sizes, sizes);
        self.regrouped(cx, sizes, &groups)
    }

    /// [`Tensor::reshaped`], given the runs of old dimensions and of new ones that hold the same elements.
    pub fn regrouped(&self, cx: &mut Lowering, sizes: &[Value], groups: &[[Range<usize>; 2]]) -> Tensor {
        if self.is_undefined() {
            return self.resized(sizes);
        }
        if let Some(memref) = self.memory()
            && let Some(strides) = regrouped_strides(cx, memref, sizes, groups)
        {
            return self.with_memory(MemRef { sizes: sizes.into(), strides, ..memref.clone() });
        }
        let (old, new, groups) = (self.sizes.clone(), Values::from(sizes), groups.to_vec());
        self.remapped(sizes, move |cx, index| {
            let mut located = Values::from_elem(cx.b.index(0), old.len());
            for [from, to] in groups.iter().cloned() {
                let flat = cx.linearize(&index[to.clone()], &new[to]);
                located[from.clone()].copy_from_slice(&cx.delinearize(flat, &old[from]));
            }
            Ok(located)
        })
    }

    /// The tensor of `sizes` that holds this one at the offsets `low`, and `padding` round it.
    pub fn padded(&self, sizes: &[Value], low: &[Value], padding: &[Value]) -> Tensor {
        let (whole, low, padding) = (Values::from(sizes), Values::from(low), Values::from(padding));
        Tensor::lazy(&self.element, sizes, vec![self.clone()], move |cx, sources, index| {
            let (source, index) = (&sources[0], pairwise(cx, Binary::Sub, index, &low));
            let mut inside = cx.b.bool(true);
            for dim in 0..index.len() {
                if source.sizes[dim] != whole[dim] || cx.b.as_int(low[dim]) != Some(0) {
                    let within = cx.b.compare(Compare::LtU, index[dim], source.sizes[dim]);
                    inside = cx.b.and(inside, within);
                }
            }
            source.get_or(cx, &index, inside, &padding)
        })
    }
}

fn pairwise(cx: &mut Lowering, op: Binary, a: &[Value], b: &[Value]) -> Values {
    a.iter().zip(b).map(|(&a, &b)| cx.b.binary(op, a, b)).collect()
}

/// Cuts two shapes into the shortest runs that are known to have the same number of elements.
fn matching_groups(cx: &Lowering, old: &[Value], new: &[Value]) -> Vec<[Range<usize>; 2]> {
    let count = |sizes: &[Value]| sizes.iter().try_fold(1i64, |count, &size| count.checked_mul(cx.b.as_int(size)?));
    let (mut groups, mut from, mut to) = (Vec::new(), 0..0, 0..0);
    while let (Some(before), Some(after)) = (count(&old[from.clone()]), count(&new[to.clone()])) {
        if before == after && !(from.is_empty() && to.is_empty()) {
            groups.push([from.clone(), to.clone()]);
            (from.start, to.start) = (from.end, to.end);
        } else if before <= after && from.end < old.len() {
            from.end += 1;
        } else if to.end < new.len() {
            to.end += 1;
        } else {
            break;
        }
    }
    groups.push([from.start..old.len(), to.start..new.len()]);
    groups
}

/// The strides of a reshaped view, if the elements of each run of old dimensions are evenly spaced.
fn regrouped_strides(
    cx: &mut Lowering,
    memref: &MemRef,
    sizes: &[Value],
    groups: &[[Range<usize>; 2]],
) -> Option<Values> {
    let one = cx.b.index(1);
    let mut strides = Values::from_elem(one, sizes.len());
    for [from, to] in groups.iter().cloned() {
        let walked: Vec<usize> = from.filter(|&dim| memref.sizes[dim] != one).collect();
        for pair in walked.windows(2) {
            if cx.b.mul(memref.strides[pair[1]], memref.sizes[pair[1]]) != memref.strides[pair[0]] {
                return None;
            }
        }
        let mut stride = walked.last().map_or(one, |&dim| memref.strides[dim]);
        for dim in to.rev() {
            strides[dim] = stride;
            stride = cx.b.mul(stride, sizes[dim]);
        }
    }
    Some(strides)
}
