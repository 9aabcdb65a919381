//! Chains of matrix instructions agree with the simulator, wherever their inputs come from.

use crate::Test;
use crate::rig::{alloc, assert_agree, program};
use warpcheck::gpu::Gpu;
use warpcheck_ir::matrix::{Family, Instruction, Operand, Rounding};
use warpcheck_ir::{Access, Binary, Builder, Compare, Fenced, Float, Geometry, Id, Op, Space, Type, Value};

pub const TESTS: &[Test] = &[("matrix_instructions", matrix_instructions)];

const SUBGROUPS: u32 = 2;
/// More than a loop is unrolled for.
const TURNS: u32 = 17;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    /// Inputs come straight from global memory.
    Direct,
    /// Inputs pass through workgroup memory, in padded rows.
    Tiled,
    /// The same, and the lanes change the accumulator at each turn.
    Rescaled,
    /// Only some subgroups take some turns.
    Divergent,
}

fn matrix_instructions(gpu: &mut Gpu) {
    use {Family::*, Shape::*};
    let fp8 = Type::Float(Float::F8E4M3FNUZ);
    let cases = [
        (Mfma, [16, 16, 16, 1], Type::F16, Type::F32, Tiled),
        (Mfma, [16, 16, 32, 1], fp8, Type::F32, Tiled),
        (Mfma, [32, 32, 16, 1], fp8, Type::F32, Direct),
        (Mfma, [16, 16, 16, 1], Type::BF16, Type::F32, Divergent),
        (Mfma, [4, 4, 1, 16], Type::F32, Type::F32, Direct),
        (Mfma, [16, 16, 4, 1], Type::F64, Type::F64, Tiled),
        (WmmaRdna3, [16, 16, 16, 1], Type::F16, Type::F32, Rescaled),
        (WmmaRdna4, [16, 16, 16, 1], Type::I8, Type::I32, Tiled),
        (MmaSync, [16, 8, 16, 1], Type::F16, Type::F16, Tiled),
        (MmaSync, [16, 8, 16, 1], Type::F16, Type::F32, Direct),
    ];
    for (family, [m, n, k, blocks], input, output, shape) in cases {
        let (lanes, rounding) =
            (if family == Mfma { 64 } else { 32 }, if family == MmaSync { Rounding::Hopper } else { Rounding::Ieee });
        let instruction = Instruction { family, m, n, k, blocks, lanes, input_bits: input.bits(), rounding };
        let mut random = fastrand::Rng::with_seed(k.into());
        // Sums of small whole numbers are the same in any order. Hopper's have one right answer for any.
        let mut numbers = |ty: Type, count: u32| -> Vec<u8> {
            let number = |_| {
                let x = if rounding == Rounding::Hopper { random.f64() * 4.0 - 2.0 } else { random.i32(-3..4).into() };
                let bits = if let Type::Float(format) = ty { format.round_f64(x) } else { x as i64 as u64 };
                bits.to_le_bytes().into_iter().take(ty.bytes() as usize)
            };
            (0..count).flat_map(number).collect()
        };
        let inputs = [(input, TURNS * m * k), (input, TURNS * k * n), (output, m * n)];
        let inputs = inputs.map(|(ty, count)| numbers(ty, SUBGROUPS * blocks * count));
        let geometry = Geometry { grid: [1; 3], block: [SUBGROUPS * lanes, 1, 1], subgroup_size: lanes };
        let program = program(geometry, 3, |b, buffers| chain(b, buffers, instruction, [input, output], shape));
        assert_agree(gpu, &program, &inputs, &format!("{instruction:?} {shape:?}"));
    }
}

fn chain(b: &mut Builder, buffers: &[Value], instruction: Instruction, [input, output]: [Type; 2], shape: Shape) {
    let zero = b.index(0);
    let sums = offsets(b, instruction, Operand::C, output, 0, zero);
    let initial: Vec<_> = sums.iter().map(|&at| b.load(Access::new(buffers[2], at), output, 1)[0]).collect();
    let bounds = [0, TURNS.into(), 1].map(|bound| b.index(bound));
    let open = b.begin_for(bounds, Compare::LtS, &initial);
    let [x, y] = [(Operand::A, buffers[0]), (Operand::B, buffers[1])].map(|(role, buffer)| {
        let (rows, columns) = instruction.shape(role);
        let bytes = SUBGROUPS * instruction.blocks * rows * columns * input.bytes();
        let start = b.with_constant(Binary::Mul, open.counter, bytes.into());
        let (buffer, at) = match shape {
            Shape::Direct => (buffer, offsets(b, instruction, role, input, 0, start)),
            _ => (copy(b, (buffer, start), instruction, role, input), offsets(b, instruction, role, input, 4, zero)),
        };
        let load = |at| {
            let element = b.load(Access::new(buffer, at), input, 1)[0];
            if input.is_float() { element } else { b.widen(element, true) }
        };
        at.into_iter().map(load).collect::<Vec<_>>()
    });
    let next = match shape {
        Shape::Divergent => {
            let subgroup = b.subgroup_id();
            let parity = b.with_constant(Binary::And, open.counter, 1);
            let takes_turn = b.compare(Compare::Eq, subgroup, parity);
            b.begin_block();
            let product = b.matrix(instruction, &x, &y, &open.carried);
            let then = b.end_block(&product);
            b.begin_block();
            let otherwise = b.end_block(&open.carried);
            b.branch(takes_turn, then, otherwise)
        }
        Shape::Rescaled => {
            let sizes: Vec<_> = open.carried.iter().map(|&sum| b.unary(warpcheck_ir::Unary::Abs, sum)).collect();
            b.matrix(instruction, &x, &y, &sizes).to_vec()
        }
        _ => b.matrix(instruction, &x, &y, &open.carried).to_vec(),
    };
    for (sum, at) in b.end_for(open, &next).into_iter().zip(sums) {
        b.store(Access::new(buffers[2], at), &[sum]);
    }
}

/// Copies one turn's `role` of every subgroup into workgroup memory, with four spare elements in each row.
fn copy(b: &mut Builder, (from, start): (Value, Value), instruction: Instruction, role: Operand, ty: Type) -> Value {
    let (rows, columns) = instruction.shape(role);
    let (count, size) = (rows * columns / instruction.lanes, i64::from(ty.bytes()));
    let to = alloc(b, Space::Workgroup, SUBGROUPS * rows * (columns + 4) * ty.bytes());
    let thread = b.id(Id::FlatThread);
    let first = b.with_constant(Binary::Mul, thread, i64::from(count) * size);
    let row = b.with_constant(Binary::DivU, thread, (columns / count).into());
    let padding = b.with_constant(Binary::Mul, row, 4 * size);
    let (source, destination) = (b.add(start, first), b.add(first, padding));
    let elements = b.load(Access::new(from, source), ty, count as usize);
    let barrier = Op::Barrier { fenced: Fenced::WORKGROUP, counts_arrivals: false };
    b.effect(barrier.clone());
    b.store(Access::new(to, destination), &elements);
    b.effect(barrier);
    to
}

/// The offset of each of the lane's elements, where the subgroups' matrices lie one after another from `start` on.
fn offsets(
    b: &mut Builder,
    instruction: Instruction,
    role: Operand,
    ty: Type,
    padding: u32,
    start: Value,
) -> Vec<Value> {
    let (rows, columns) = instruction.shape(role);
    let bytes = |lane, e| {
        let at = instruction.position(role, lane, e);
        i64::from(((at.block * rows + at.row) * (columns + padding) + at.column) * ty.bytes())
    };
    let (subgroup, lane) = (b.subgroup_id(), b.lane_id());
    let own =
        b.with_constant(Binary::Mul, subgroup, (instruction.blocks * rows * (columns + padding) * ty.bytes()).into());
    let first = (0..instruction.lanes.ilog2()).fold(b.add(start, own), |sum, position| {
        let bit = b.bits(lane, position, Type::BOOL);
        let bit = b.bits(bit, 0, Type::I64);
        let part = b.with_constant(Binary::Mul, bit, bytes(1 << position, 0));
        b.add(sum, part)
    });
    (0..instruction.elements(role)).map(|e| b.with_constant(Binary::Add, first, bytes(0, e))).collect()
}
