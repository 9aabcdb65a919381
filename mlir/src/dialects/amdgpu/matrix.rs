//! MFMA and WMMA on vectors of their own element types.

use crate::dialects::hardware::matrix::Product;
use crate::dialects::hardware::{amd_matrix, packed};
use crate::dialects::prelude::*;
use crate::syntax::Signedness;
use ir::matrix::{Family, Input};

/// `16x16x32`. Before LLVM 22 the sizes are attributes.
fn parse_shape(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "clauses")?;
    if p.sees_number() {
        state.set("m", Attr::Int(p.integer()?, None));
        for (name, size) in ["n", "k"].into_iter().zip(p.word()?.split('x').skip(1)) {
            let size = size.parse().map_err(|_| p.expected("a shape like 16x16x16 before this"))?;
            state.set(name, Attr::Int(size, None));
        }
    }
    Ok(())
}

pub fn parse_product(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse_shape(p, state)?;
    p.format(state, "$a * $b + $c { blgp { = $blgp | ( $blgp ) } }? clauses : type($a) , type($b) , type($c,result)")
}

pub fn parse_sparse(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse_shape(p, state)?;
    p.format(state, "$a * $b + $c sparse ( $indices : type($indices) ) clauses : type($a) , type($b) , type($c,result)")
}

pub fn parse_scaled(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    parse_shape(p, state)?;
    p.format(
        state,
        "( $scales_a [ $scalesIdxA ] * $a ) * ( $scales_b [ $scalesIdxB ] * $b ) + $c \
         : type($scales_a) , type($a) , type($scales_b) , type($b) , type($c,result)",
    )
}

/// Reads the operands `a`, `b` and `c`. An `i32` or an `i64` input holds packed `i8`s.
fn product(cx: &mut Lowering, op: &Operation, family: Family, shape: [i64; 3]) -> Result<Product> {
    let mut input = |name| match cx.operands(op).type_of(name)?.scalar()? {
        ir::Type::I32 | ir::Type::I64 => packed::unpack(cx, op, name, ir::Type::I8),
        _ => Ok(cx.operands(op).elements(name)?.to_vec()),
    };
    let operands = [input("a")?, input("b")?, cx.operands(op).elements("c")?.to_vec()];
    Product::new(cx, op, family, shape, operands)
}

fn mfma_product(cx: &mut Lowering, op: &Operation) -> Result<Product> {
    product(cx, op, Family::Mfma, [op.int("m")?, op.int("n")?, op.int("k")?])
}

pub fn mfma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut product = mfma_product(cx, op)?;
    product.signature.blocks = op.int_or("blocks", 1)?.try_into().unwrap_or(0);
    if op.flag("reducePrecision") && product.signature.input == Input::F32 {
        product.signature.input = Input::Tf32;
    }
    let negated = ["negateA", "negateB", "negateC"].map(|name| op.flag(name));
    op.require(negated == [false; 3] || product.signature.input == Input::F64, "can negate only f64")?;
    product.negate(&mut cx.b, negated);
    let fields = [op.int_or("cbsz", 0)?, op.int_or("abid", 0)?, amd_matrix::blgp(op)?.unwrap_or(0)];
    product.apply_modifiers(&mut cx.b, op, fields)?;
    let sums = product.run(cx, op)?;
    cx.set_result(op, sums)
}

pub fn sparse_mfma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut product = mfma_product(cx, op)?;
    let indices = cx.operands(op).elements("indices")?;
    product.expand_sparse(&mut cx.b, op, &indices, [op.int_or("cbsz", 0)?, op.int_or("abid", 0)?])?;
    let sums = product.run(cx, op)?;
    cx.set_result(op, sums)
}

pub fn scaled_mfma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut product = mfma_product(cx, op)?;
    product.signature.input = Input::F8F6F4;
    let scale = |scales, index| {
        let scale = cx.operands(op).elements(scales)?.get(op.int(index)? as usize).copied();
        scale.ok_or_else(|| op.invalid(format!("has a `{index}` past its scales")))
    };
    let scales = [scale("scales_a", "scalesIdxA")?, scale("scales_b", "scalesIdxB")?];
    product.scales = Some(scales);
    let sums = product.run(cx, op)?;
    cx.set_result(op, sums)
}

pub fn wmma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    // Older versions do not state the shape. K was then always 16, except for 16 `i4`s on RDNA4.
    let has_k_32 = cx.operands(op).type_of("a")? == &Type::vector(&[16], Type::int(4))
        && cx.execution.target.is_some_and(|target| target.generation == ir::Generation::Rdna4);
    let shape = [op.int_or("m", 16)?, op.int_or("n", 16)?, op.int_or("k", if has_k_32 { 32 } else { 16 })?];
    let mut product = product(cx, op, Family::WmmaRdna4, shape)?;
    let signed = |operand, flag| match cx.operands(op).type_of(operand)?.element().kind() {
        TypeKind::Int(_, Signedness::Signless) => Result::Ok(!op.flag(flag)),
        kind => Ok(!matches!(kind, TypeKind::Int(_, Signedness::Unsigned))),
    };
    product.signed = [signed("a", "unsignedA")?, signed("b", "unsignedB")?];
    let sums = product.run_wmma(cx, op, op.flag("subwordOffset"), op.flag("clamp"))?;
    cx.set_result(op, sums)
}
