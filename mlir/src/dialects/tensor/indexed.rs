//! Ops that read or write a tensor at indices.

use crate::dialects::prelude::*;

pub fn extract(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let index = cx.operands(op).indices("indices")?;
    source.check_index(&mut cx.b, &index, None);
    let value = source.get(cx, &index)?;
    cx.set_result(op, value)
}

pub fn insert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let dest = arrays::tensor_init(cx, op, "dest")?;
    let index = cx.operands(op).indices("indices")?;
    let dest = dest.writable(cx)?;
    let value = cx.operands(op).scalars_of_type("value", &dest.element)?;
    parallel::once(cx, |cx| {
        dest.check_index(&mut cx.b, &index, None);
        dest.set(&mut cx.b, &index, &value, None)
    })?;
    cx.set_result(op, dest)
}

/// The slices of an array that start at coordinates along `dims`, which the last dimension of `indices` lists.
struct Slices {
    indices: Tensor,
    dims: Vec<usize>,
    /// The sizes of all slices together: those of `indices` except the last, and those of the array except `dims`.
    sizes: Values,
}

impl Slices {
    fn of(cx: &mut Lowering, op: &Operation, whole: &Tensor, dims: &str) -> Result<Slices> {
        let indices = cx.operands(op).tensor("indices")?;
        let dims = op.dimensions(dims, whole.rank())?;
        let Some((&depth, batch)) = indices.sizes.split_last() else {
            return Err(op.invalid("needs a list of indices"));
        };
        let count = cx.b.index(dims.len() as i64);
        arrays::check_sizes(cx, op, &[depth], &[count])?;
        let rest = (0..whole.rank()).filter(|dim| !dims.contains(dim)).map(|dim| whole.sizes[dim]);
        Ok(Slices { sizes: batch.iter().copied().chain(rest).collect(), indices, dims })
    }

    /// The index in `whole` of an element of the slices.
    fn locate(&self, cx: &mut Lowering, whole: &Tensor, index: &[Value]) -> Result<Values> {
        let (batch, rest) = index.split_at(self.indices.rank() - 1);
        let mut located = Values::new();
        let mut rest = rest.iter().copied();
        for dim in 0..whole.rank() {
            let Some(position) = self.dims.iter().position(|&indexed| indexed == dim) else {
                located.extend(rest.next());
                continue;
            };
            let position = cx.b.index(position as i64);
            located.push(self.indices.get_index(cx, &[batch, &[position]].concat())?);
        }
        whole.check_index(&mut cx.b, &located, None);
        Ok(located)
    }
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let slices = Slices::of(cx, op, &source, "gather_dims")?;
    let mut gathered = Tensor::generate(cx, &source.element, &slices.sizes, |cx, index| {
        let index = slices.locate(cx, &source, index)?;
        source.get(cx, &index)
    })?;
    if op.result_type()?.shape().len() != gathered.rank() {
        let mut sizes = source.sizes.clone();
        let one = cx.b.index(1);
        for &dim in &slices.dims {
            sizes[dim] = one;
        }
        gathered = gathered.reshaped(&mut cx.b, &[&slices.sizes[..slices.indices.rank() - 1], &sizes[..]].concat());
    }
    cx.set_result(op, gathered)
}

pub fn scatter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let dest = arrays::tensor_init(cx, op, "dest")?;
    let slices = Slices::of(cx, op, &dest, "scatter_dims")?;
    let dest = dest.writable(cx)?;
    arrays::check_element_counts(cx, op, &source.sizes, &slices.sizes)?;
    let source = source.reshaped(&mut cx.b, &slices.sizes);
    parallel::for_each(cx, &slices.sizes, |cx, index| {
        let value = source.get(cx, index)?;
        let dest_index = slices.locate(cx, &dest, index)?;
        dest.set(&mut cx.b, &dest_index, &value, None)
    })?;
    cx.set_result(op, dest)
}
