//! The `tensor` dialect.

mod indexed;
mod slice;

pub use slice::{check_bounds, read_slice, write_slice};

use super::prelude::*;
use super::{linalg, memref};
use crate::lower::Slice;
use crate::lower::{Dataflow, ReassociationGroup};

const CAST: &str = "$source : type($source) to type(result)";
const INSERT: &str = "$source into $dest mixed($offsets,static_offsets) mixed($sizes,static_sizes) \
                      mixed($strides,static_strides) : type($source) into type($dest)";
const INSERT_OPERANDS: &str = "source dest offsets* sizes* strides*";
const PAD: &str = "$source ?nofold low mixed($low,static_low) high mixed($high,static_high) region \
                   : type($source) to type(result)";

pub static OPS: &[OpDef] = &[
    op("tensor.empty", "sizes*", "( $sizes ) : type(result)", empty),
    op("tensor.splat", "value sizes*", "$value { [ $sizes ] }? : type(result)", splat),
    op("tensor.from_elements", "elements*", "$elements : type(result)", from_elements),
    op("tensor.generate", "sizes*", "$sizes region : type(result)", generate),
    terminator("tensor.yield"),
    op("tensor.dim", "source index", "$source , $index : type($source) result:index", dim),
    op("tensor.rank", "source", "$source : type($source) result:index", rank),
    op("tensor.cast", "source", CAST, cast),
    op("tensor.bitcast", "source", CAST, super::arith::bitcast),
    op("tensor.expand_shape", "source sizes*", memref::EXPAND, expand),
    op("tensor.collapse_shape", "source", memref::COLLAPSE, collapse),
    op("tensor.reshape", "source shape", "$source ( $shape ) : functional", reshape),
    op("tensor.pad", "source low* high*", PAD, pad),
    op("tensor.concat", "inputs*", "dim ( $dim ) $inputs : functional", concat),
    op("tensor.extract_slice", "source offsets* sizes* strides*", memref::SLICE, slice::extract),
    custom("tensor.insert_slice", INSERT_OPERANDS, parse_insert_slice, slice::insert),
    op("tensor.parallel_insert_slice", INSERT_OPERANDS, INSERT, |_, op| Err(op.invalid("must end an `scf.forall`")))
        .with_dataflow(Dataflow::WriteOnlyOperand(1)),
    op(
        "tensor.extract",
        "source indices*",
        "$source [ $indices ] : type($source) result:element($source)",
        indexed::extract,
    ),
    op("tensor.insert", "value dest indices*", "$value into $dest [ $indices ] : type($dest,result)", indexed::insert),
    op(
        "tensor.gather",
        "source indices",
        "$source [ $indices ] gather_dims ( $gather_dims ) ?unique : functional",
        indexed::gather,
    ),
    op(
        "tensor.scatter",
        "source dest indices",
        "$source into $dest [ $indices ] scatter_dims ( $scatter_dims ) ?unique : functional",
        indexed::scatter,
    ),
    linalg::pack("tensor.pack"),
    linalg::unpack("tensor.unpack"),
];

fn parse_insert_slice(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, INSERT)?;
    p.format(state, "result:$dest")
}

/// The element and the sizes of the op's result, whose dynamic sizes are the operands `group`.
pub fn result_shape<'a>(cx: &mut Lowering, op: &'a Operation, group: &str) -> Result<(&'a Type, Values)> {
    let ty = op.result_type()?;
    op.require(ty.is_tensor(), "must give a tensor")?;
    let dynamic_sizes = cx.operands(op).indices(group)?;
    check_not_negative(cx, op, "size", &dynamic_sizes);
    Ok((ty.element(), indexing::mixed_list(&mut cx.b, ty.shape(), &dynamic_sizes)?))
}

/// Only the host's code is checked. A thread whose tile lies past the end of a tensor may get a negative size for it,
/// and then does nothing.
fn check_not_negative(cx: &mut Lowering, op: &Operation, what: &str, values: &[Value]) {
    if cx.execution.level != Level::Host {
        return;
    }
    let zero = cx.b.index(0);
    for &value in values {
        let is_negative = cx.b.compare(Compare::LtS, value, zero);
        cx.b.check(is_negative, ir::FindingKind::UndefinedBehavior, || {
            ir::Message::new(format!("`{}` has a negative {what}, %d", op.name), &[value])
        });
    }
}

pub fn empty(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (element, sizes) = result_shape(cx, op, "sizes")?;
    cx.set_result(op, Tensor::undefined(element, &sizes))
}

pub fn splat(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (ty, sizes) = result_shape(cx, op, "sizes")?;
    cx.set_result(op, Tensor::splat(ty, &sizes, &cx.operands(op).scalars_of_type("value", ty)?))
}

fn from_elements(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?;
    let values = cx.values.get_all(&op.operands)?;
    let has_count = ty.shaped().and_then(|shaped| shaped.count()) == Some(values.len() as u64);
    op.require(
        has_count && values.iter().all(|value| value.has_type(&cx.b, ty.element())),
        "needs a value for each element",
    )?;
    let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
    let tensor = Tensor::from_scalars(cx, ty.element(), &sizes, &Val::flatten(&values))?;
    cx.set_result(op, tensor)
}

fn generate(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (element, sizes) = result_shape(cx, op, "sizes")?;
    let tensor = Tensor::generate(cx, element, &sizes, |cx, index| cx.lower_scalar_region(op.region(0)?, index))?;
    cx.set_result(op, tensor)
}

fn dim(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let size = memref::size_at(cx, &cx.operands(op).tensor("source")?.sizes, cx.operands(op).index("index")?);
    cx.set_result(op, size)
}

fn rank(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let rank = cx.b.index(cx.operands(op).tensor("source")?.rank() as i64);
    cx.set_result(op, rank)
}

fn cast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let sizes = memref::cast_sizes(cx, &source.sizes, op.result_type()?.shape());
    cx.set_result(op, source.resized(&sizes))
}

fn expand(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let (sizes, groups) = memref::expanded_sizes(cx, op, &source.sizes)?;
    let totals: Values = groups.iter().map(|group| indexing::product(&mut cx.b, &sizes[group.clone()])).collect();
    arrays::check_sizes(cx, op, &source.sizes, &totals)?;
    let groups = ReassociationGroup::expanding(groups);
    let expanded = source.reassociated(&mut cx.b, &sizes, &groups);
    cx.set_result(op, expanded)
}

fn collapse(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let groups = memref::reassociation(op, source.rank())?;
    let sizes: Values = groups.iter().map(|group| indexing::product(&mut cx.b, &source.sizes[group.clone()])).collect();
    let groups = ReassociationGroup::collapsing(groups);
    let collapsed = source.reassociated(&mut cx.b, &sizes, &groups);
    cx.set_result(op, collapsed)
}

fn reshape(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let sizes = memref::listed_sizes(cx, op)?;
    arrays::check_element_counts(cx, op, &source.sizes, &sizes)?;
    let reshaped = source.reshaped(&mut cx.b, &sizes);
    cx.set_result(op, reshaped)
}

fn pad(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let low = mixed_indices(cx, op, "low", "static_low")?;
    let high = mixed_indices(cx, op, "high", "static_high")?;
    op.require([low.len(), high.len()] == [source.rank(); 2], "needs a low and a high padding for each dimension")?;
    // A negative constant is meant, and crops the source.
    let mut dynamic_padding = cx.operands(op).indices("low")?;
    dynamic_padding.extend(cx.operands(op).indices("high")?);
    dynamic_padding.retain(|&mut amount| cx.b.as_constant(amount).is_none());
    check_not_negative(cx, op, "padding", &dynamic_padding);
    let size = |dim: usize| {
        let padding = cx.b.add(low[dim], high[dim]);
        cx.b.add(source.sizes[dim], padding)
    };
    let sizes: Values = (0..source.rank()).map(size).collect();
    let padding_varies = op.region(0)?.arguments().iter().any(|argument| op.uses(argument.id));
    let padded = if padding_varies {
        let padded =
            Tensor::generate(cx, &source.element, &sizes, |cx, index| cx.lower_scalar_region(op.region(0)?, index))?;
        let middle = Slice::dense(&mut cx.b, &low, &source.sizes);
        let middle = padded.slice(&mut cx.b, &middle)?;
        middle.copy_from(cx, &source)?;
        padded
    } else {
        source.padded(&sizes, &low, &cx.lower_scalar_region(op.region(0)?, &low)?)
    };
    cx.set_result(op, padded)
}

fn concat(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut sizes = cx.operands(op).tensor(0)?.sizes;
    let zero = cx.b.index(0);
    let inputs = arrays::operands(cx, op, &op.operands)?;
    let dim = op.dimension("dim", sizes.len())?;
    op.require(inputs.iter().all(|input| input.rank() == sizes.len()), "needs operands of one rank")?;
    sizes[dim] = inputs.iter().fold(zero, |total, input| cx.b.add(total, input.sizes[dim]));
    let whole = Tensor::temporary(cx, &inputs[0].element, &sizes)?;
    let mut offsets = Values::from_elem(zero, sizes.len());
    for input in &inputs {
        sizes[dim] = input.sizes[dim];
        arrays::check_sizes(cx, op, &input.sizes, &sizes)?;
        let part = Slice::dense(&mut cx.b, &offsets, &sizes);
        let part = whole.slice(&mut cx.b, &part)?;
        part.copy_from(cx, input)?;
        offsets[dim] = cx.b.add(offsets[dim], sizes[dim]);
    }
    cx.set_result(op, whole)
}
