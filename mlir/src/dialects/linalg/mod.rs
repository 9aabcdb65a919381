//! The `linalg` dialect. Each op takes tensors or memrefs.

mod contraction;
mod elementwise;
pub mod nest;
mod relayout;
mod syntax;

pub use elementwise::apply;
pub use relayout::{pack, set_output_to_view, unpack};
pub use syntax::typed_operands;

use super::prelude::*;
use crate::syntax::AffineMap;
use nest::{LoopOperand, stage};

const OPERANDS: &str = "inputs* outputs*";
const SOFTMAX: &str = "dimension ( $dimension ) ins ( $input : type($input) ) outs ( $output : type($output) ) \
                       { -> types(result) }?";

/// An op that is written `ins(…) outs(…) -> …`.
const fn named(name: &'static str, lower: super::LowerFn) -> OpDef {
    custom(name, OPERANDS, syntax::named, lower)
}

pub static OPS: &[OpDef] = &[
    custom("linalg.generic", OPERANDS, syntax::generic, generic),
    terminator("linalg.yield"),
    op("linalg.index", "", "$dim : type(result)", index),
    custom("linalg.map", "inputs* output", syntax::map, map),
    custom("linalg.reduce", "operands*", syntax::reduce, reduce),
    op("linalg.softmax", "input output", SOFTMAX, softmax),
    custom("linalg.transpose", "input output", syntax::rearrangement, relayout::transpose),
    custom("linalg.broadcast", "input output", syntax::rearrangement, relayout::broadcast),
    pack("linalg.pack"),
    unpack("linalg.unpack"),
    named("linalg.fill", elementwise::fill),
    named("linalg.fill_rng_2d", elementwise::fill_randomly),
    named("linalg.copy", elementwise::copy),
    named("linalg.elementwise", elementwise::lower),
    named("linalg.elemwise_unary", elementwise::lower),
    named("linalg.elemwise_binary", elementwise::lower),
    named("linalg.abs", elementwise::lower),
    named("linalg.add", elementwise::lower),
    named("linalg.ceil", elementwise::lower),
    named("linalg.div", elementwise::lower),
    named("linalg.div_unsigned", elementwise::lower),
    named("linalg.erf", elementwise::lower),
    named("linalg.exp", elementwise::lower),
    named("linalg.floor", elementwise::lower),
    named("linalg.log", elementwise::lower),
    named("linalg.max", elementwise::lower),
    named("linalg.min", elementwise::lower),
    named("linalg.mul", elementwise::lower),
    named("linalg.negf", elementwise::lower),
    named("linalg.powf", elementwise::lower),
    named("linalg.reciprocal", elementwise::lower),
    named("linalg.round", elementwise::lower),
    named("linalg.rsqrt", elementwise::lower),
    named("linalg.select", elementwise::lower),
    named("linalg.sqrt", elementwise::lower),
    named("linalg.square", elementwise::lower),
    named("linalg.sub", elementwise::lower),
    named("linalg.tanh", elementwise::lower),
    named("linalg.contract", |cx, op| contraction::contract(cx, op, None)),
    named("linalg.dot", |cx, op| contraction::contract(cx, op, Some(["k", "k", ""]))),
    named("linalg.matvec", |cx, op| contraction::contract(cx, op, Some(["mk", "k", "m"]))),
    named("linalg.vecmat", |cx, op| contraction::contract(cx, op, Some(["k", "kn", "n"]))),
    named("linalg.matmul", |cx, op| contraction::contract(cx, op, Some(["mk", "kn", "mn"]))),
    named("linalg.matmul_unsigned", |cx, op| contraction::contract(cx, op, Some(["mk", "kn", "mn"]))),
    named("linalg.quantized_matmul", |cx, op| contraction::contract(cx, op, Some(["mk", "kn", "mn"]))),
    named("linalg.matmul_transpose_a", |cx, op| contraction::contract(cx, op, Some(["km", "kn", "mn"]))),
    named("linalg.matmul_transpose_b", |cx, op| contraction::contract(cx, op, Some(["mk", "nk", "mn"]))),
    named("linalg.mmt4d", |cx, op| contraction::contract(cx, op, Some(["mkil", "nkjl", "mnij"]))),
    named("linalg.batch_matvec", |cx, op| contraction::contract(cx, op, Some(["bmk", "bk", "bm"]))),
    named("linalg.batch_vecmat", |cx, op| contraction::contract(cx, op, Some(["bk", "bkn", "bn"]))),
    named("linalg.batch_matmul", |cx, op| contraction::contract(cx, op, Some(["bmk", "bkn", "bmn"]))),
    named("linalg.quantized_batch_matmul", |cx, op| contraction::contract(cx, op, Some(["bmk", "bkn", "bmn"]))),
    named("linalg.batch_matmul_transpose_a", |cx, op| contraction::contract(cx, op, Some(["bkm", "bkn", "bmn"]))),
    named("linalg.batch_matmul_transpose_b", |cx, op| contraction::contract(cx, op, Some(["bmk", "bnk", "bmn"]))),
    named("linalg.batch_reduce_matmul", |cx, op| contraction::contract(cx, op, Some(["bmk", "bkn", "mn"]))),
    named("linalg.batch_mmt4d", |cx, op| contraction::contract(cx, op, Some(["bmkil", "bnkjl", "bmnij"]))),
    named("linalg.conv_*", contraction::convolve),
    named("linalg.depthwise_conv_*", contraction::convolve),
    named("linalg.pooling_*", contraction::pool),
];

/// Runs the op's region over operands that have these maps.
fn run_region(cx: &mut Lowering, op: &Operation, operands: [&[ValueId]; 2], maps: Vec<AffineMap>) -> Result<()> {
    let region = op.region(0)?;
    // `linalg.map` passes its output only from LLVM 22 on.
    let skips_output =
        &*op.name == "linalg.map" && region.blocks.first().is_some_and(|block| block.args.len() < maps.len());
    nest::run(cx, op, operands, maps, |cx, index, elements| {
        let elements = &elements[..elements.len() - usize::from(skips_output)];
        let arguments: Vec<Val> = elements.iter().cloned().map(Val::from).collect();
        let yielded = with_loop_index(cx, index, |cx| cx.lower_region(region, &arguments))?;
        Ok(yielded.iter().map(|val| val.ir_values().into()).collect())
    })
}

fn generic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let maps = nest::indexing_maps(op)?.ok_or_else(|| op.invalid("needs the attribute `indexing_maps`"))?;
    if is_copy(op, &maps) {
        // Bufferization leaves many that copy a buffer onto itself, and so do nothing.
        let source = arrays::operand(cx, op, "inputs")?;
        return set_output_to_view(cx, op, "outputs", &source);
    }
    run_region(cx, op, [op.group("inputs"), op.group("outputs")], maps)
}

/// Whether a `linalg.generic` only copies its one input to its one output.
fn is_copy(op: &Operation, maps: &[AffineMap]) -> bool {
    let Some([block]) = op.regions.first().map(|region| &region.blocks[..]) else { return false };
    let yields_input =
        matches!((&block.args[..], &block.ops[..]), ([input, _], [end]) if end.operands[..] == [input.id]);
    let is_identity = |map: &AffineMap| *map == AffineMap::identity(map.dims);
    yields_input && op.group("inputs").len() == 1 && maps.len() == 2 && maps[0] == maps[1] && is_identity(&maps[0])
}

/// The index of the innermost structured op whose region is being lowered.
#[derive(Default)]
struct LoopIndex(Values);

/// Runs `lower` with `index` as what `linalg.index` reads.
pub fn with_loop_index<'m, T>(
    cx: &mut Lowering<'m>,
    index: &[Value],
    lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>,
) -> Result<T> {
    let outer = std::mem::replace(cx.dialect_state.get_or_default(), LoopIndex(index.into()));
    let lowered = lower(cx);
    *cx.dialect_state.get_or_default() = outer;
    lowered
}

pub fn index(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let LoopIndex(index) = cx.dialect_state.get_or_default();
    let value = index[op.dimension("dim", index.len())?];
    cx.set_result(op, value)
}

fn map(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let identity = AffineMap::identity(cx.operands(op).type_of("output")?.shape().len());
    run_region(cx, op, [op.group("inputs"), op.group("output")], vec![identity; op.operands.len()])
}

fn reduce(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let rank = cx.operands(op).type_of(0)?.shape().len();
    let (inputs, outputs) = op.operands.split_at(op.operands.len() / 2);
    let reduced = op.dimensions("dimensions", rank)?;
    let kept = AffineMap::projection(rank, (0..rank).filter(|dim| !reduced.contains(dim)));
    let maps = [vec![AffineMap::identity(rank); inputs.len()], vec![kept; outputs.len()]].concat();
    run_region(cx, op, [inputs, outputs], maps)
}

fn softmax(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let input = arrays::operand(cx, op, "input")?;
    let output = arrays::init(cx, op, "output")?;
    let dim = op.dimension("dimension", input.rank())?;
    let ty = input.element.scalar()?;
    op.require(ty.is_float() && input.element == output.element, "needs floats of one type")?;
    let all: Vec<usize> = (0..input.rank()).collect();
    let rows: Vec<usize> = all.iter().copied().filter(|&other| other != dim).collect();
    let row_sizes: Values = rows.iter().map(|&dim| input.sizes[dim]).collect();
    let [lowest, zero] = [f64::NEG_INFINITY, 0.0]
        .map(|start| LoopOperand::new(Tensor::splat(&input.element, &row_sizes, &[cx.b.number(ty, start)]), &rows));
    let input = LoopOperand::new(input, &all);
    let output = LoopOperand::new(output, &all);
    let largest = stage(cx, op, [&input], lowest, |b, [x], largest| b.binary(Binary::MaxNum, x, largest))?;
    let weights = stage(cx, op, [&input, &largest], output, |b, [x, largest], _| {
        let below = b.binary(Binary::FSub, x, largest);
        b.unary(Unary::Exp, below)
    })?;
    let sum = stage(cx, op, [&weights], zero, |b, [weight], sum| b.binary(Binary::FAdd, weight, sum))?;
    let probabilities = stage(cx, op, [&sum], weights, |b, [sum], weight| b.binary(Binary::FDiv, weight, sum))?;
    arrays::set_outputs(cx, op, op.group("output"), vec![probabilities.array])
}
