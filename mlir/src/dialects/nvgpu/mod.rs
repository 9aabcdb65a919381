//! The `nvgpu` dialect: NVIDIA's instructions on MLIR's own types.

pub mod hopper;

use super::hardware::async_copy::FROM_AMPERE;
use super::hardware::matrix::Product;
use super::hardware::{address, async_copy, barrier, check_target, ldmatrix, reciprocal};
use super::prelude::*;
use ir::matrix::{Family, Input};
use ir::{Chips, Op};

pub static OPS: &[OpDef] = &[
    op("nvgpu.mma.sync", "a b c", "( $a , $b , $c ) clauses : functional", mma),
    op("nvgpu.ldmatrix", "memref indices*", "$memref [ $indices ] clauses : type($memref) -> type(result)", ldmatrix),
    op(
        "nvgpu.device_async_copy",
        "target to* source from* present?",
        "$source [ $from ] , $target [ $to ] , $dstElements { , $present }? clauses : type($source) to type($target) \
         result:!nvgpu.device.async.token",
        copy,
    ),
    custom("nvgpu.device_async_create_group", "copies*", parse_group, |cx, op| {
        cx.b.effect(Op::AsyncCommit);
        cx.set_result(op, Val::Token)
    }),
    op("nvgpu.device_async_wait", "group", "$group clauses", |cx, op| {
        barrier::wait_for_copies(&mut cx.b, op, op.int_or("numGroups", 0)?)
    }),
    op("nvgpu.rcp", "value", "$value clauses : type($value,result)", |cx, op| {
        check_target(cx, op, Chips::NVIDIA);
        if let Some(mode) =
            op.optional_attr("rounding", Attr::keyword)?.filter(|mode| !matches!(*mode, "approx" | "rn"))
        {
            return Err(op.unsupported(format!("with the rounding `{mode}`")));
        }
        lower_elementwise(cx, op, |b, [x]| reciprocal(b, x, op.flag("ftz")))
    }),
];

/// With no operands, a name on the next line belongs to the next op.
fn parse_group(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    state.result_types.push(Type::named("nvgpu.device.async.token"));
    if p.on_same_line() { p.format(state, "$copies") } else { Ok(()) }
}

fn mma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let shape = op.required_attr("mmaShape", |attr| attr.ints()?.try_into().ok())?;
    let operands = [cx.operands(op).elements("a")?, cx.operands(op).elements("b")?, cx.operands(op).elements("c")?]
        .map(|values| values.to_vec());
    let mut product = Product::new(cx, op, Family::MmaSync, shape, operands)?;
    if product.signature.input == Input::F32 {
        op.require(op.flag("tf32Enabled"), "multiplies f32 only as tf32, and lacks `tf32Enabled`")?;
        product.signature.input = Input::Tf32;
    }
    // MLIR lowers it with `satfinite`.
    let sums = if product.signature.output.is_float() { product.run(cx, op) } else { product.run_saturating(cx, op) }?;
    cx.set_result(op, sums)
}

fn ldmatrix(cx: &mut Lowering, op: &Operation) -> Result<()> {
    // The other lanes' addresses are not used.
    let tiles = op.int("numTiles")?;
    let lane = cx.b.lane_id();
    let rows = cx.b.index(tiles.wrapping_mul(8));
    let provides_row = cx.b.compare(Compare::LtU, lane, rows);
    let rows = address::element(cx, op, ["memref", "indices"], Some(provides_row))?;
    ldmatrix::load(cx, op, rows, tiles, op.flag("transpose"))
}

fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, FROM_AMPERE);
    let memref = cx.operands(op).memref("target")?;
    let ty = memref.scalar_type()?;
    let scalars = memref.element_scalars()?;
    let count = op.int("dstElements")?;
    let bytes = count.saturating_mul(scalars as i64 * i64::from(ty.bytes()));
    op.require(matches!(bytes, 4 | 8 | 16), "needs to copy 4, 8 or 16 bytes")?;
    let present = op.optional("present").map(|id| cx.operands(op).index(id)).transpose()?;
    let present = present.map(|present| cx.b.with_constant(Binary::Mul, present, scalars as i64));
    let none = cx.b.index(0);
    let reads = present.map(|present| cx.b.compare(Compare::Ne, present, none));
    let addresses =
        [address::element(cx, op, ["source", "from"], reads)?, address::element(cx, op, ["target", "to"], None)?];
    async_copy::copy_async(&mut cx.b, addresses, ty, count * scalars as i64, present);
    cx.set_result(op, Val::Token)
}
