//! The operands of gfx950's `f8f6f4` MFMAs, whose layout depends on their format.
//!
//! The lanes form groups of M, and each lane holds 32 elements of one row of A or one column of B. With 4 or 6 bits,
//! group `g` holds the one run from K = `32 * g`, which is the layout of the IR's instruction. With 8 bits, it holds two
//! runs of 16: from `16 * g`, and from `K / 2 + 16 * g`. Either way, its scale is for the block from `32 * g`.

use super::packed::reinterpret_bits;
use super::with_constants;
use crate::dialects::prelude::*;
use Binary::*;
use ir::matrix::Instruction;

/// The lane's elements of A and of B, in the layout of `instruction` and multiplied by their `scales`.
pub fn operands(
    b: &mut Builder,
    instruction: &Instruction,
    mut operands: [Vec<Value>; 2],
    scales: Option<[Value; 2]>,
) -> [Vec<Value>; 2] {
    let has_8_bits = operands.each_ref().map(|values| b.type_of(values[0]).bits() == 8);
    if scales.is_none() && has_8_bits[0] == has_8_bits[1] {
        // The sum does not depend on the order along K.
        return operands;
    }
    for (side, values) in operands.iter_mut().enumerate() {
        if has_8_bits[side] {
            *values = as_one_run(b, instruction, values);
        }
        if let Some(scales) = scales {
            scale(b, values, scales[side]);
        }
    }
    operands
}

/// Fetches the two runs of 16 that make up this lane's run of 32.
fn as_one_run(b: &mut Builder, instruction: &Instruction, values: &[Value]) -> Vec<Value> {
    let group_size = i64::from(instruction.m);
    let groups = i64::from(instruction.lanes / instruction.m);
    let words = reinterpret_bits(b, values, ir::Type::I32);
    let (first_run, second_run) = words.split_at(words.len() / 2);
    let lane = b.lane_id();
    let row = b.with_constant(RemU, lane, group_size);
    let mut fetched = Vec::new();
    for half in 0..2 {
        let run = with_constants(b, lane, &[(DivU, group_size), (Mul, 2), (Add, half)]);
        let first_holder = with_constants(b, run, &[(RemU, groups), (Mul, group_size)]);
        let holder = b.add(first_holder, row);
        let run_in_holder = b.with_constant(DivU, run, groups);
        let is_first_run = b.equals(run_in_holder, 0);
        for (&first, &second) in first_run.iter().zip(second_run) {
            let (first, _) = b.shuffle(first, holder);
            let (second, _) = b.shuffle(second, holder);
            fetched.push(b.select(is_first_run, first, second));
        }
    }
    reinterpret_bits(b, &fetched, b.type_of(values[0]))
}

/// Multiplies `values` by an E8M0 number, which makes them `f32`.
pub fn scale(b: &mut Builder, values: &mut [Value], scale: Value) {
    b.keeping_denormals(|b| {
        let factor = b.resize(scale, ir::Type::F32, false);
        for value in values {
            let wide = b.resize(*value, ir::Type::F32, true);
            *value = b.binary(FMul, wide, factor);
        }
    });
}
