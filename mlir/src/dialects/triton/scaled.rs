//! Microscaled formats: pairs of 4-bit floats in a byte, and a scale for each block of elements.

use super::dot::Product;
use super::shapes::{chosen_by_bits, stretched, transposed};
use super::tile::{self, Tile, index_bits, team_of};
use crate::dialects::prelude::*;
use crate::lower::team::Team;
use ir::Float;

const FORMATS: [&str; 7] = ["e4m3", "e5m2", "e2m3", "e3m2", "e2m1", "bf16", "fp16"];

fn numbers(cx: &Lowering, op: &Operation, name: &str) -> Result<Tile> {
    let shape = cx.operands(op).type_of(name)?.shape();
    Ok(Tile::of_numbers(shape, Tile::numbers(cx, op, name, shape)?))
}

fn mapped(tile: &Tile, element: impl FnMut(Value) -> Value) -> Tile {
    Tile::of_numbers(&tile.shape, tile.planes[0].iter().copied().map(element).collect())
}

/// Reads bytes as pairs of `e2m1` along an axis, the low half first. Gives `f32`s.
fn unpacked(cx: &mut Lowering, op: &Operation, bytes: &Tile, axis: usize) -> Result<Tile> {
    let team = team_of(cx, op)?;
    op.require(cx.b.type_of(bytes.planes[0][0]) == ir::Type::I8, "needs bytes that each hold two 4-bit floats")?;
    let mut shape = bytes.shape.clone();
    shape[axis] *= 2;
    team::element_count(&shape)?;
    let bytes = stretched(cx, team, bytes, &shape)?;
    let b = &mut cx.b;
    let halves = [0, 4].map(|position| mapped(&bytes, |byte| b.bits(byte, position, ir::Type::Float(Float::F4E2M1FN))));
    let narrow = chosen_by_bits(b, team, &halves, &[index_bits(&shape)[axis].start]);
    Ok(mapped(&narrow, |value| b.resize(value, ir::Type::F32, true)))
}

/// An operand as `f32`s, where the attribute `format` says what its integers stand for. Pairs lie along `packed_axis`.
fn decoded(cx: &mut Lowering, op: &Operation, tile: &Tile, format: &str, packed_axis: usize) -> Result<Tile> {
    let format = match op.enum_case(format, &FORMATS)? {
        "e2m1" => return unpacked(cx, op, tile, packed_axis),
        "e4m3" => Float::F8E4M3FN,
        "e5m2" => Float::F8E5M2,
        "bf16" => Float::BF16,
        "fp16" => Float::F16,
        other => return Err(op.unsupported(format!("on `{other}`"))),
    };
    let b = &mut cx.b;
    Ok(mapped(tile, |value| {
        let float = if b.type_of(value).is_float() { value } else { b.bits(value, 0, ir::Type::Float(format)) };
        b.resize(float, ir::Type::F32, true)
    }))
}

/// Multiplies each block of `f32`s by its scale, which is a float or a byte with an exponent.
fn scaled(cx: &mut Lowering, op: &Operation, team: Team, values: &Tile, scales: &Tile) -> Result<Tile> {
    let fits = scales.shape.len() == values.shape.len()
        && scales.shape.iter().zip(&values.shape).all(|(few, many)| few <= many);
    op.require(fits, "has scales of the wrong shape")?;
    let b = &mut cx.b;
    let factors = mapped(scales, |scale| {
        let float =
            if b.type_of(scale).is_float() { scale } else { b.bits(scale, 0, ir::Type::Float(Float::F8E8M0FNU)) };
        b.resize(float, ir::Type::F32, true)
    });
    let factors = stretched(cx, team, &factors, &values.shape)?;
    let products = values.planes[0]
        .iter()
        .zip(&factors.planes[0])
        .map(|(&value, &factor)| cx.b.binary(Binary::FMul, value, factor));
    Ok(Tile::of_numbers(&values.shape, products.collect()))
}

fn set_converted_result(cx: &mut Lowering, op: &Operation, tile: &Tile) -> Result<()> {
    let ty = op.result_type()?.scalar()?;
    op.require(ty.is_float(), "gives floats")?;
    mapped(tile, |value| cx.b.resize(value, ty, true)).set_result(cx, op)
}

/// The names of what belongs to one factor of `tt.dot_scaled`.
struct Side {
    operand: &'static str,
    scale: &'static str,
    format: &'static str,
    packs_along_k: &'static str,
    has_k_last: bool,
}

impl Side {
    fn factor(&self, cx: &mut Lowering, op: &Operation) -> Result<Tile> {
        let team = team_of(cx, op)?;
        let tile = numbers(cx, op, self.operand)?;
        let rank = tile.shape.len();
        op.require(rank >= 2, "needs matrices")?;
        let packs_along_k = op.attr(self.packs_along_k).is_none() || op.flag(self.packs_along_k);
        let packed_axis = if packs_along_k == self.has_k_last { rank - 1 } else { rank - 2 };
        let values = decoded(cx, op, &tile, self.format, packed_axis)?;
        if op.optional(self.scale).is_none() {
            return Ok(values);
        }
        let mut scales = numbers(cx, op, self.scale)?;
        // The scales of both factors have K last.
        if !self.has_k_last && scales.shape.len() == rank {
            let order: Vec<usize> = (0..rank - 2).chain([rank - 1, rank - 2]).collect();
            scales = transposed(cx, team, &scales, &order)?;
        }
        scaled(cx, op, team, &values, &scales)
    }
}

pub fn dot(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let left =
        Side { operand: "a", scale: "a_scale", format: "a_elem_type", packs_along_k: "lhs_k_pack", has_k_last: true };
    let right =
        Side { operand: "b", scale: "b_scale", format: "b_elem_type", packs_along_k: "rhs_k_pack", has_k_last: false };
    let product =
        Product { a: left.factor(cx, op)?, b: right.factor(cx, op)?, c: numbers(cx, op, "c")?, is_tf32: false };
    product.run(cx, op)?.set_result(cx, op)
}

fn unpacked_source(cx: &mut Lowering, op: &Operation) -> Result<Tile> {
    let bytes = numbers(cx, op, "source")?;
    unpacked(cx, op, &bytes, tile::axis(op, bytes.shape.len())?)
}

pub fn widen_fp4(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = unpacked_source(cx, op)?;
    set_converted_result(cx, op, &values)
}

fn set_scaled_result(cx: &mut Lowering, op: &Operation, values: &Tile) -> Result<()> {
    let scales = numbers(cx, op, "scale")?;
    let values = scaled(cx, op, team_of(cx, op)?, values, &scales)?;
    set_converted_result(cx, op, &values)
}

pub fn upcast_fp4(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = unpacked_source(cx, op)?;
    set_scaled_result(cx, op, &values)
}

pub fn upcast_fp8(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = numbers(cx, op, "source")?;
    op.require(cx.b.type_of(source.planes[0][0]).is_float(), "needs floats")?;
    let values = mapped(&source, |value| cx.b.resize(value, ir::Type::F32, true));
    set_scaled_result(cx, op, &values)
}

/// `amdg.upcast_mxfp`, whose scales have K last. So has its source, unless its layout is that of a dot's second operand.
pub fn upcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let layout = cx.operands(op).type_of("source")?.shaped().and_then(|shaped| shaped.space.as_ref());
    let has_k_last = layout.and_then(|layout| layout.get("opIdx")?.int()) != Some(1);
    let side = Side { operand: "source", scale: "scale", format: "fp_type", packs_along_k: "k_pack", has_k_last };
    let values = side.factor(cx, op)?;
    set_converted_result(cx, op, &values)
}
