//! Multiplies tiles that are distributed over the lanes of a subgroup, with the instructions that IREE would emit.

use super::Operand;
use crate::dialects::hardware::matrix::Product;
use crate::dialects::hardware::scaled;
use crate::dialects::iree_intrinsic::{Axis, Intrinsic, Variant};
use crate::dialects::prelude::*;
use crate::dialects::vector::reduce::{loop_positions, loop_sizes};
use crate::lower::vector::index_of;

use warpcheck_ir::matrix::Family;

pub fn multiply(cx: &mut Lowering, op: &Operation, intrinsic: &Intrinsic, operands: &[Operand]) -> Result<Val> {
    if cx.execution.level != Level::Thread {
        return Err(op.unsupported("on a lane's operands in code that is not yet spread over lanes"));
    }
    op.require(operands.iter().all(|operand| operand.order.is_sorted()), "cannot permute a lane's operands")?;
    let multiply = if op.result_type()?.is_tensor() { on_tensors } else { on_vectors };
    multiply(cx, op, intrinsic, operands)
}

fn on_vectors(cx: &mut Lowering, op: &Operation, intrinsic: &Intrinsic, operands: &[Operand]) -> Result<Val> {
    let mut values = Vec::new();
    for operand in operands {
        values.push(Vector::of(cx, op, operand.id)?.scalars(cx)?.to_vec());
    }
    let outer = |operand: &Operand| operand.ty.shape()[..operand.loops.len()].to_vec();
    let shapes: Vec<_> = operands.iter().map(outer).collect();
    let sizes = loop_sizes(op, shapes.iter().zip(operands).map(|(shape, operand)| (&shape[..], &operand.loops[..])))?;
    cx.reserve(sizes.iter().fold(1, |iterations: usize, &size| iterations.saturating_mul(size as usize)))?;
    // For each operand, the number of its tile in each iteration.
    let tiles: Vec<_> =
        shapes.iter().zip(operands).map(|(shape, operand)| loop_positions(&sizes, shape, &operand.loops)).collect();
    let acc = operands.len() - 1;
    for (iteration, &target) in tiles[acc].iter().enumerate() {
        let mut registers = Vec::new();
        for (number, operand) in operands.iter().enumerate() {
            let count = operand.tile.count();
            registers.push(values[number][tiles[number][iteration] * count..][..count].to_vec());
        }
        let result = multiply_tiles(cx, op, intrinsic, operands, registers)?;
        values[acc][target * result.len()..][..result.len()].copy_from_slice(&result);
    }
    Ok(values.swap_remove(acc).into())
}

fn on_tensors(cx: &mut Lowering, op: &Operation, intrinsic: &Intrinsic, operands: &[Operand]) -> Result<Val> {
    let mut tensors = arrays::operands(cx, op, &op.operands[..operands.len() - 1])?;
    let acc = arrays::init(cx, op, operands.len() - 1)?;
    let acc = acc.writable(cx)?;
    tensors.push(acc.clone());
    let mut sizes = Values::from_elem(cx.b.index(1), op.required_attr("iterator_types", Attr::array)?.len());
    for (operand, tensor) in operands.iter().zip(&tensors) {
        for (&number, &size) in operand.loops.iter().zip(&tensor.sizes) {
            sizes[number] = size;
        }
    }
    for (operand, tensor) in operands.iter().zip(&tensors) {
        let needed: Values = operand.loops.iter().map(|&number| sizes[number]).collect();
        arrays::check_sizes(cx, op, &tensor.sizes[..needed.len()], &needed)?;
    }
    control::serial_loops(cx, &sizes, &mut |cx, iteration| {
        let mut registers = Vec::new();
        let mut indices = Vec::new();
        for (operand, tensor) in operands.iter().zip(&tensors) {
            let outer = operand.loops.iter().map(|&number| iteration[number]);
            let inner = operand.inner_shape();
            let index = |position| outer.clone().chain(index_of(&mut cx.b, &inner, position)).collect::<Values>();
            indices = (0..operand.tile.count()).map(index).collect();
            registers.push(indices.iter().map(|index| Ok(tensor.get(cx, index)?[0])).collect::<Result<_>>()?);
        }
        let result = multiply_tiles(cx, op, intrinsic, operands, registers)?;
        // The accumulator is the last operand, so `indices` are now its own.
        for (index, value) in indices.iter().zip(result) {
            acc.set(&mut cx.b, index, &[value], None)?;
        }
        Ok(())
    })?;
    Ok(acc.into())
}

/// The lane's new tile of the accumulator, from its tile of each operand.
fn multiply_tiles(
    cx: &mut Lowering,
    op: &Operation,
    intrinsic: &Intrinsic,
    operands: &[Operand],
    mut tiles: Vec<Vec<Value>>,
) -> Result<Vec<Value>> {
    let lhs = &operands[0].tile;
    let acc = operands.len() - 1;
    let along_m = lhs.instructions(Axis::M);
    let along_n = operands[acc].tile.instructions(Axis::N);
    let along_k = lhs.instructions(Axis::K);
    for instruction in 0..along_m * along_n * along_k {
        // Its number along M, N and K, of which K varies fastest.
        let numbers = [instruction / along_k / along_n, instruction / along_k % along_n, instruction % along_k];
        let pick = |(operand, tile): (&Operand, &Vec<Value>)| {
            operand.tile.registers(numbers).into_iter().map(|position| tile[position]).collect()
        };
        let result = lower_intrinsic(cx, op, intrinsic, operands.iter().zip(&tiles).map(pick).collect())?;
        for (at, value) in operands[acc].tile.registers(numbers).into_iter().zip(result) {
            tiles[acc][at] = value;
        }
        cx.reserve(0)?;
    }
    Ok(tiles.swap_remove(acc))
}

/// One intrinsic, on the lane's registers of each operand.
fn lower_intrinsic(
    cx: &mut Lowering,
    op: &Operation,
    intrinsic: &Intrinsic,
    registers: Vec<Vec<Value>>,
) -> Result<Vec<Value>> {
    let unknown = || op.unsupported(format!("on a lane's part of {}, which NVIDIA does not state", intrinsic.name));
    let signature = intrinsic.instruction().ok_or_else(unknown)?;
    let mut a = registers[0].clone();
    let mut b = registers[1].clone();
    let mut c = registers[registers.len() - 1].clone();
    let mut scales = (intrinsic.variant == Variant::Scaled).then(|| [registers[2][0], registers[3][0]]);
    if intrinsic.family == Family::MmaSync {
        // IREE lists the four registers of A by rows, and the instruction takes them by columns.
        let quarters: Vec<_> = a.chunks(a.len().div_ceil(4)).collect();
        a = [0, 2, 1, 3].into_iter().filter_map(|number| quarters.get(number).copied()).flatten().copied().collect();
    } else if intrinsic.column_major {
        // The transpose of `A * B` is `Bᵀ * Aᵀ`.
        std::mem::swap(&mut a, &mut b);
        if let Some(scales) = &mut scales {
            scales.reverse();
        }
    }
    let is_skinny = intrinsic.variant == Variant::Skinny;
    if is_skinny {
        a = whole_rows(&mut cx.b, &a);
        c = c.iter().flat_map(|&value| [value; 2]).collect();
    }
    let steps = (intrinsic.shape[2] / signature.shape[2]) as usize;
    for (a, b) in a.chunks(a.len() / steps).zip(b.chunks(b.len() / steps)) {
        let mut product = Product { signature, a: a.into(), b: b.into(), c, signed: [true; 2], scales: None };
        // IREE's op states one layout for every format, unlike the instruction, so it is scaled here.
        if let Some([scale_a, scale_b]) = scales {
            scaled::scale(&mut cx.b, &mut product.a, scale_a);
            scaled::scale(&mut cx.b, &mut product.b, scale_b);
        }
        c = product.run(cx, op)?;
    }
    Ok(if is_skinny { c.into_iter().step_by(2).collect() } else { c })
}

/// Gives both lanes of a pair the part of a row that they share, so that a dense instruction computes each row twice.
fn whole_rows(b: &mut Builder, half: &[Value]) -> Vec<Value> {
    let lane = b.lane_id();
    let pair = [b.with_constant(Binary::And, lane, !1), b.with_constant(Binary::Or, lane, 1)];
    let mut row = Vec::new();
    for source in pair {
        row.extend(half.iter().map(|&value| b.shuffle(value, source).0));
    }
    row
}
