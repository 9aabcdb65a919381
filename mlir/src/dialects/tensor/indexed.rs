//! Ops that read or write a tensor at indices.

use super::{dimensions, element};
use crate::dialects::prelude::*;
use crate::lower::Tensor;

pub fn extract(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (source, index) = (cx.tensor(op, "source")?, cx.indices(op, "indices")?);
    source.check_index(cx, &index, None);
    let value = source.get(cx, &index)?;
    cx.give(op, value)
}

pub fn insert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (dest, index) = (cx.take(op, "dest")?, cx.indices(op, "indices")?);
    let (dest, value) = (cx.writable(&dest)?, element(cx, op, "value", &dest.element)?);
    cx.once(|cx| {
        dest.check_index(cx, &index, None);
        dest.set(cx, &index, &value, None)
    })?;
    cx.give(op, dest)
}

/// The slices of an array that start at coordinates along `dims`, which the last dimension of `indices` lists.
struct Slices {
    indices: Tensor,
    dims: Vec<usize>,
    /// The sizes of all slices together: those of `indices` but the last, and those of the array but for `dims`.
    sizes: Values,
}

impl Slices {
    fn of(cx: &mut Lowering, op: &Operation, whole: &Tensor, dims: &str) -> Result<Slices> {
        let (indices, dims) = (cx.tensor(op, "indices")?, dimensions(op, dims, whole.rank())?);
        let Some((&depth, batch)) = indices.sizes.split_last() else {
            return Err(op.invalid("needs a list of indices"));
        };
        let count = cx.b.index(dims.len() as i64);
        cx.check_sizes(op, &[depth], &[count])?;
        let rest = (0..whole.rank()).filter(|dim| !dims.contains(dim)).map(|dim| whole.sizes[dim]);
        Ok(Slices { sizes: batch.iter().copied().chain(rest).collect(), indices, dims })
    }

    /// The index in `whole` of an element of the slices.
    fn locate(&self, cx: &mut Lowering, whole: &Tensor, index: &[Value]) -> Result<Values> {
        let (batch, rest) = index.split_at(self.indices.rank() - 1);
        let (mut located, mut rest) = (Values::new(), rest.iter().copied());
        for dim in 0..whole.rank() {
            let Some(position) = self.dims.iter().position(|&indexed| indexed == dim) else {
                located.extend(rest.next());
                continue;
            };
            let position = cx.b.index(position as i64);
            located.push(self.indices.get_index(cx, &[batch, &[position]].concat())?);
        }
        whole.check_index(cx, &located, None);
        Ok(located)
    }
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.tensor(op, "source")?;
    let slices = Slices::of(cx, op, &source, "gather_dims")?;
    let mut gathered = cx.generate(&source.element, &slices.sizes, |cx, index| {
        let index = slices.locate(cx, &source, index)?;
        source.get(cx, &index)
    })?;
    if op.result_type()?.shape().len() != gathered.rank() {
        let (mut sizes, one) = (source.sizes.clone(), cx.b.index(1));
        slices.dims.iter().for_each(|&dim| sizes[dim] = one);
        gathered = gathered.reshaped(cx, &[&slices.sizes[..slices.indices.rank() - 1], &sizes[..]].concat());
    }
    cx.give(op, gathered)
}

pub fn scatter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (source, dest) = (cx.tensor(op, "source")?, cx.take(op, "dest")?);
    let (slices, dest) = (Slices::of(cx, op, &dest, "scatter_dims")?, cx.writable(&dest)?);
    let counts = [cx.product(&source.sizes), cx.product(&slices.sizes)];
    cx.check_sizes(op, &counts[..1], &counts[1..])?;
    let source = source.reshaped(cx, &slices.sizes);
    cx.for_each(&slices.sizes, |cx, index| {
        let (value, place) = (source.get(cx, index)?, slices.locate(cx, &dest, index)?);
        dest.set(cx, &place, &value, None)
    })?;
    cx.give(op, dest)
}
