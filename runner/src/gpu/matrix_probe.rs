//! Finds out whether an adapter's cooperative matrices sum products exactly, which no API promises.
//!
//! The factors are 8-bit integers. For `bf16` they are scaled so that the shader makes `f16` subnormals of them.

use super::probe::global_buffer;
use warpcheck_ir::matrix::{Family, Instruction, Operand, Position, Rounding};
use warpcheck_ir::{Access, Binary, Builder, Geometry, Id, Result, Span, SpecialisedKernel, Type, Value};
use warpcheck_sim::Device;

/// It has the longest sums that shaders leave to cooperative matrices.
const INSTRUCTION: Instruction = Instruction {
    family: Family::Mfma,
    m: 16,
    n: 16,
    k: 64,
    blocks: 1,
    lanes: 64,
    input_bits: 8,
    rounding: Rounding::Ieee,
};
/// The least `bf16` that shaders give to cooperative matrices.
const BF16_UNIT: f64 = 1.0 / (1u64 << 32) as f64;
/// A number that none of a program's buffers has.
const BUFFER: u32 = u32::MAX;

/// The `device` must leave instructions on `input`, which is `i32` or `bf16`, to its cooperative matrices.
pub fn sums_are_exact(device: &mut dyn Device, input: Type) -> Result<bool> {
    let before = lane_elements(|_| 0);
    let mut buffers = [before];
    device.launch_once(&kernel(buffers[0].len() as u64, input), &mut buffers)?;
    let sum = |at: Position| (0..INSTRUCTION.k).map(|k| factor(at.row, k) * factor(at.column, k)).sum();
    Ok(buffers[0] == lane_elements(sum))
}

/// An element of a row of A, and of the same column of B. The first lines make the largest sums, and mix large terms
/// with small ones.
fn factor(line: u32, k: u32) -> i32 {
    match line {
        0 => 255,
        1 => -128,
        2 if k.is_multiple_of(16) => 1,
        2 => 255,
        3 if k < INSTRUCTION.k / 2 => 127,
        3 => -127,
        _ => ((line * INSTRUCTION.k + k).wrapping_mul(0x9E37_79B9) >> 16) as i32 % 384 - 128,
    }
}

/// The bytes of each lane's elements of A, B and C in turn, where `c` gives those of C.
fn lane_elements(c: impl Fn(Position) -> i32) -> Vec<u8> {
    let mut elements = Vec::new();
    for lane in 0..INSTRUCTION.lanes {
        let positions =
            |operand| (0..INSTRUCTION.elements(operand)).map(move |e| INSTRUCTION.position(operand, lane, e));
        elements.extend(positions(Operand::A).map(|at| factor(at.row, at.column)));
        elements.extend(positions(Operand::B).map(|at| factor(at.column, at.row)));
        elements.extend(positions(Operand::C).map(&c));
    }
    bytemuck::pod_collect_to_vec(&elements)
}

/// Adds the product of A and B to C, in a buffer of `bytes` that holds [`lane_elements`].
fn kernel(bytes: u64, input: Type) -> SpecialisedKernel {
    let mut b = Builder::default();
    let buffer = b.constant(Type::Buffer, BUFFER.into());
    let lane = b.id(Id::Thread(0));
    let start = b.with_constant(Binary::Mul, lane, bytes as i64 / i64::from(INSTRUCTION.lanes));
    let inputs = INSTRUCTION.elements(Operand::A) as usize;
    let factors = b.load(Access::new(buffer, start), Type::I32, 2 * inputs);
    let sums = Access::new(buffer, b.with_constant(Binary::Add, start, 4 * factors.len() as i64));
    let old = b.load(sums, Type::I32, INSTRUCTION.elements(Operand::C) as usize);
    let new = if input == Type::BF16 {
        multiply_as_bf16(&mut b, &factors, &old)
    } else {
        b.matrix(INSTRUCTION, &factors[..inputs], &factors[inputs..], &old).to_vec()
    };
    b.store(sums, &new);

    SpecialisedKernel {
        name: "matrix_probe".into(),
        span: Span::default(),
        function: b.finish(&[]),
        geometry: Geometry { grid: [1; 3], block: [INSTRUCTION.lanes, 1, 1], subgroup_size: INSTRUCTION.lanes },
        buffers: vec![(BUFFER, global_buffer(Type::I32, bytes))],
    }
}

/// Does the instruction on integers, A's and then B's, by way of `bf16` multiples of [`BF16_UNIT`].
fn multiply_as_bf16(b: &mut Builder, factors: &[Value], sums: &[Value]) -> Vec<Value> {
    let factors = scaled(b, factors, BF16_UNIT, Type::BF16);
    let sums = scaled(b, sums, BF16_UNIT.powi(2), Type::F32);
    let (left, right) = factors.split_at(factors.len() / 2);
    let sums = b.matrix(Instruction { input_bits: 16, ..INSTRUCTION }, left, right, &sums);
    scaled(b, &sums, BF16_UNIT.powi(-2), Type::I32)
}

/// Each of `values` times `scale`, as a `ty`.
fn scaled(b: &mut Builder, values: &[Value], scale: f64, ty: Type) -> Vec<Value> {
    let scale = b.number(Type::F32, scale);
    let mut results = Vec::new();
    for &value in values {
        let float = b.resize(value, Type::F32, true);
        let product = b.binary(Binary::FMul, float, scale);
        results.push(b.resize(product, ty, true));
    }
    results
}
