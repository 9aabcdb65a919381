//! Ops that move elements to or from indices that an array lists or a region computes.

use super::{apply_region, inputs_and_outputs};
use crate::dialects::bufferization::final_buffer;
use crate::dialects::prelude::*;
use crate::syntax::OperandRef;

/// Where the slices of a gather or a scatter lie in the `whole` array. The array of slices has the dimensions of a
/// batch, and then the last ones of the whole.
struct Slices {
    indices: Tensor,
    mask: Option<Tensor>,
    /// The dimension of the whole that each of a slice's indices is for.
    dims: Vec<usize>,
    batch_rank: usize,
}

impl Slices {
    /// `inputs` are the op's indices and its mask.
    fn of(cx: &mut Lowering, op: &Operation, inputs: &[ValueId], whole: &Tensor, slices: &Tensor) -> Result<Slices> {
        let mut inputs = arrays::operands(cx, op, inputs)?.into_iter();
        let dims = op.dimensions("dimension_map", whole.rank())?;
        let indices = inputs.next().ok_or_else(|| op.invalid("needs indices"))?;
        let mask = inputs.next();
        let is_permutation = dims.iter().all(|&dim| dim < dims.len());
        op.require(
            is_permutation && slices.rank() + dims.len() >= whole.rank(),
            "has operands whose ranks do not agree",
        )?;
        let batch_rank = slices.rank() + dims.len() - whole.rank();
        let mut index_sizes = Values::from(&slices.sizes[..batch_rank]);
        let depth = cx.b.index(dims.len() as i64);
        if let Some(mask) = &mask {
            arrays::check_sizes(cx, op, &mask.sizes, &index_sizes)?;
        }
        if indices.rank() > batch_rank || dims.len() != 1 {
            index_sizes.push(depth);
        }
        arrays::check_sizes(cx, op, &indices.sizes, &index_sizes)?;
        for (&size, &room) in slices.sizes[batch_rank..].iter().zip(&whole.sizes[dims.len()..]) {
            let is_short = cx.b.compare(Compare::LtS, room, size);
            arrays::check_size(cx, op, is_short, room, size)?;
        }
        Ok(Slices { indices, mask, dims, batch_rank })
    }

    /// Runs `body` on the index in `whole` of an element of the slices, unless it is masked off.
    fn visit(
        &self,
        cx: &mut Lowering,
        whole: &Tensor,
        index: &[Value],
        mut body: impl FnMut(&mut Lowering, &[Value]) -> Result<()>,
    ) -> Result<()> {
        let (batch, within) = index.split_at(self.batch_rank);
        let mut wanted = cx.b.bool(true);
        if let Some(mask) = &self.mask {
            let flag = mask.get(cx, batch)?[0];
            wanted = cx.b.bits(flag, 0, ir::Type::BOOL);
        }
        control::when(cx, wanted, |cx| {
            let mut located = Values::from_elem(cx.b.index(0), self.dims.len());
            for (position, &dim) in (0..).zip(&self.dims) {
                let position = (self.indices.rank() > batch.len()).then(|| cx.b.index(position));
                located[dim] = self.indices.get_index(cx, &[batch, position.as_slice()].concat())?;
            }
            located.extend_from_slice(within);
            whole.check_index(&mut cx.b, &located, None);
            body(cx, &located)
        })
    }
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ([source, inputs @ ..], outputs) = inputs_and_outputs(op, 1)? else { return Err(op.invalid("needs a source")) };
    let source = arrays::operand(cx, op, *source)?;
    let output = arrays::init(cx, op, outputs[0])?;
    let slices = Slices::of(cx, op, inputs, &source, &output)?;
    let output = output.writable(cx)?;
    parallel::for_each(cx, &output.sizes, |cx, index| {
        slices.visit(cx, &source, index, |cx, source_index| {
            let mut value = source.get(cx, source_index)?;
            // Until IREE 3.5, a region combines it with what the output holds.
            if !op.regions.is_empty() {
                let old = output.get(cx, index)?;
                value = apply_region(cx, op, &[&value, &old])?;
            }
            output.set(&mut cx.b, index, &value, None)
        })
    })?;
    arrays::set_outputs(cx, op, outputs, vec![output])
}

/// Slices may overlap, so they are applied in order. With `unique_indices` they may be applied at once, and must not.
pub fn scatter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ([updates, inputs @ ..], outputs) = inputs_and_outputs(op, 1)? else { return Err(op.invalid("needs updates")) };
    let updates = arrays::operand(cx, op, *updates)?;
    let original = arrays::init(cx, op, outputs[0])?;
    let slices = Slices::of(cx, op, inputs, &original, &updates)?;
    let whole = original.writable_or_shared_output(cx)?;
    let (batches, sizes) = updates.sizes.split_at(slices.batch_rank);
    let apply = |cx: &mut Lowering, index: &[Value]| {
        slices.visit(cx, &whole, index, |cx, target| {
            let update = updates.get(cx, index)?;
            let old = whole.get(cx, target)?;
            let value = apply_region(cx, op, &[&update, &old])?;
            whole.set(&mut cx.b, target, &value, None)
        })
    };
    let are_unique = op.attr("unique_indices").is_none() || op.flag("unique_indices");
    let rows = tasks::Iterations::concurrent_if(cx.b.bool(are_unique));
    parallel::for_each(cx, sizes, |cx, within| {
        rows.all(cx, |cx| {
            control::serial_loops(cx, batches, &mut |cx, batch| rows.one(cx, |cx| apply(cx, &[batch, within].concat())))
        })
    })?;
    arrays::set_outputs(cx, op, outputs, vec![whole])
}

/// The index in `array` that the op's region yields for `index`, and what else it yields.
fn mapped(cx: &mut Lowering, op: &Operation, array: &Tensor, index: &[Value]) -> Result<(Values, Values)> {
    let yielded = cx.lower_scalar_region(op.region(0)?, index)?;
    let is_index = |index: &[Value]| index.iter().all(|&value| cx.b.type_of(value) == ir::Type::I64);
    match yielded.split_at_checked(array.rank()) {
        Some((index, rest)) if is_index(index) => Ok((index.into(), rest.into())),
        _ => Err(op.invalid("needs a region that yields an index for each dimension")),
    }
}

pub fn map_store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let input = arrays::operand(cx, op, "input")?;
    let output = match final_buffer(cx, op, "output".resolve(op)?)? {
        Some(buffer) => buffer,
        None => arrays::init(cx, op, "output")?,
    };
    let output = output.writable_or_shared_output(cx)?;
    parallel::for_each(cx, &input.sizes, |cx, index| {
        let (target, mask) = mapped(cx, op, &output, index)?;
        op.require(mask.len() == 1 && cx.b.type_of(mask[0]) == ir::Type::BOOL, "needs a region that yields a mask")?;
        let value = input.get(cx, index)?;
        output.check_index(&mut cx.b, &target, Some(mask[0]));
        output.set(&mut cx.b, &target, &value, Some(mask[0]))
    })?;
    arrays::set_outputs(cx, op, op.group("output"), vec![output])
}

pub fn map_load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let input = arrays::operand(cx, op, "input")?;
    let output = arrays::init(cx, op, "output")?;
    let output = output.writable(cx)?;
    parallel::for_each(cx, &output.sizes, |cx, index| {
        let (source_index, padding) = mapped(cx, op, &input, index)?;
        let inside = input.contains(&mut cx.b, &source_index);
        let value = input.get_or(cx, &source_index, inside, &padding)?;
        output.set(&mut cx.b, index, &value, None)
    })?;
    arrays::set_outputs(cx, op, op.group("output"), vec![output])
}
