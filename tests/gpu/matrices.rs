//! Chains of matrix instructions agree with the simulator, wherever their inputs come from.

use crate::Test;
use crate::programs::{alloc, assert_agree, program};
use warpcheck::gpu::Gpu;
use warpcheck_ir::matrix::{Family, Instruction, Operand, Rounding};
use warpcheck_ir::{
    Access, Binary, Builder, Compare, Fenced, FindingKind, Float, Geometry, Id, Message, Op, Space, Type, Unary, Value,
};

pub const TESTS: &[Test] = &[("matrix_instructions", matrix_instructions)];

const SUBGROUPS: u32 = 2;
/// Too many for the loop to be unrolled.
const ITERATIONS: u32 = 17;
/// The spare elements at the end of each row in workgroup memory.
const ROW_PADDING: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Variant {
    /// Inputs come straight from global memory.
    Direct,
    /// Inputs pass through workgroup memory, in padded rows.
    Tiled,
    /// As `Tiled`, and the lanes change the accumulator in each iteration.
    Rescaled,
    /// As `Tiled`, and each subgroup multiplies only in every other iteration.
    Divergent,
    /// As `Tiled`, and the whole workgroup multiplies only in even iterations, after an assertion.
    Guarded,
}

/// A loop that adds the product of a new A and a new B to one accumulator in each iteration.
#[derive(Clone, Copy, Debug)]
struct Chain {
    instruction: Instruction,
    input: Type,
    output: Type,
    variant: Variant,
}

fn matrix_instructions(gpu: &mut Gpu) {
    use {Family::*, Variant::*};
    let fp8 = Type::Float(Float::F8E4M3FNUZ);
    let chains = [
        Chain::new(Mfma, [16, 16, 16, 1], Type::F16, Type::F32, Tiled),
        Chain::new(Mfma, [16, 16, 16, 1], Type::F16, Type::F32, Guarded),
        Chain::new(Mfma, [16, 16, 32, 1], fp8, Type::F32, Tiled),
        Chain::new(Mfma, [32, 32, 16, 1], fp8, Type::F32, Direct),
        Chain::new(Mfma, [16, 16, 16, 1], Type::BF16, Type::F32, Divergent),
        Chain::new(Mfma, [4, 4, 1, 16], Type::F32, Type::F32, Direct),
        Chain::new(Mfma, [16, 16, 4, 1], Type::F64, Type::F64, Tiled),
        Chain::new(WmmaRdna3, [16, 16, 16, 1], Type::F16, Type::F32, Rescaled),
        Chain::new(WmmaRdna4, [16, 16, 16, 1], Type::I8, Type::I32, Tiled),
        Chain::new(MmaSync, [16, 8, 16, 1], Type::F16, Type::F16, Tiled),
        Chain::new(MmaSync, [16, 8, 16, 1], Type::F16, Type::F32, Direct),
    ];
    for chain in chains {
        let Instruction { m, n, k, lanes, .. } = chain.instruction;
        let mut random = fastrand::Rng::with_seed(k.into());
        let inputs = [
            chain.random_array(&mut random, chain.input, ITERATIONS * m * k),
            chain.random_array(&mut random, chain.input, ITERATIONS * k * n),
            chain.random_array(&mut random, chain.output, m * n),
        ];
        let geometry = Geometry { grid: [1; 3], block: [SUBGROUPS * lanes, 1, 1], subgroup_size: lanes };
        let program = program(geometry, 3, |b, buffers| chain.kernel(b, buffers));
        assert_agree(gpu, &program, &inputs, &format!("{chain:?}"));
    }
}

impl Chain {
    fn new(family: Family, [m, n, k, blocks]: [u32; 4], input: Type, output: Type, variant: Variant) -> Chain {
        let lanes = if family == Family::Mfma { 64 } else { 32 };
        let rounding = if family == Family::MmaSync { Rounding::Hopper } else { Rounding::Ieee };
        let instruction = Instruction { family, m, n, k, blocks, lanes, input_bits: input.bits(), rounding };
        Chain { instruction, input, output, variant }
    }

    /// The bytes of `count` numbers for each block of each subgroup.
    fn random_array(&self, random: &mut fastrand::Rng, ty: Type, count: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..SUBGROUPS * self.instruction.blocks * count {
            let x = match self.instruction.rounding {
                // Hopper's sums have one right answer for any numbers.
                Rounding::Hopper => random.f64() * 4.0 - 2.0,
                // Sums of small integers are the same in any order.
                Rounding::Ieee => random.i32(-3..4).into(),
            };
            let bits = if let Type::Float(format) = ty { format.round_f64(x) } else { x as i64 as u64 };
            bytes.extend(&bits.to_le_bytes()[..ty.bytes() as usize]);
        }
        bytes
    }

    /// The lane's elements of A or B in this `iteration`.
    fn load_input(&self, b: &mut Builder, operand: Operand, global: Value, iteration: Value) -> Vec<Value> {
        let Chain { instruction, input, variant, .. } = *self;
        let (rows, columns) = instruction.shape(operand);
        let bytes = SUBGROUPS * instruction.blocks * rows * columns * input.bytes();
        let start = b.with_constant(Binary::Mul, iteration, bytes.into());
        let is_direct = variant == Variant::Direct;
        let buffer = if is_direct {
            global
        } else {
            copy_to_workgroup(b, Access::new(global, start), instruction, operand, input)
        };
        let start = if is_direct { start } else { b.index(0) };
        let padding = if is_direct { 0 } else { ROW_PADDING };
        let mut elements = Vec::new();
        for offset in offsets(b, instruction, operand, input, padding, start) {
            let element = b.load(Access::new(buffer, offset), input, 1)[0];
            elements.push(if input.is_float() { element } else { b.widen(element, true) });
        }
        elements
    }

    /// `buffers` are A, B and C. The result replaces C.
    fn kernel(&self, b: &mut Builder, buffers: &[Value]) {
        let Chain { instruction, output, variant, .. } = *self;
        let zero = b.index(0);
        let sums = offsets(b, instruction, Operand::C, output, 0, zero);
        let initial: Vec<_> = sums.iter().map(|&at| b.load(Access::new(buffers[2], at), output, 1)[0]).collect();
        let bounds = [0, ITERATIONS.into(), 1].map(|bound| b.index(bound));
        let open = b.begin_for(bounds, Compare::LtS, &initial);
        let x = self.load_input(b, Operand::A, buffers[0], open.counter);
        let y = self.load_input(b, Operand::B, buffers[1], open.counter);
        let next = match variant {
            Variant::Divergent | Variant::Guarded => {
                let chooser = if variant == Variant::Guarded { guard(b, open.carried[0]) } else { b.subgroup_id() };
                let parity = b.with_constant(Binary::And, open.counter, 1);
                let multiplies = b.compare(Compare::Eq, chooser, parity);
                b.begin_block();
                let product = b.matrix(instruction, &x, &y, &open.carried);
                let then = b.end_block(&product);
                b.begin_block();
                let otherwise = b.end_block(&open.carried);
                b.branch(multiplies, then, otherwise)
            }
            Variant::Rescaled => {
                let magnitudes: Vec<_> = open.carried.iter().map(|&sum| b.unary(Unary::Abs, sum)).collect();
                b.matrix(instruction, &x, &y, &magnitudes).to_vec()
            }
            Variant::Direct | Variant::Tiled => b.matrix(instruction, &x, &y, &open.carried).to_vec(),
        };
        for (sum, at) in b.end_for(open, &next).into_iter().zip(sums) {
            b.store(Access::new(buffers[2], at), &[sum]);
        }
    }
}

/// Asserts that `sum` is a number, and gives the workgroup's id. naga sees neither as uniform.
fn guard(b: &mut Builder, sum: Value) -> Value {
    let is_number = b.compare(Compare::FEq, sum, sum);
    let no = b.bool(false);
    let failed = b.compare(Compare::Eq, is_number, no);
    b.check(failed, FindingKind::Assertion, || Message::new("not a number", &[]));
    b.id(Id::Workgroup(0))
}

/// Copies every subgroup's `operand`, which start at `from`, to a new workgroup buffer with padded rows.
fn copy_to_workgroup(b: &mut Builder, from: Access, instruction: Instruction, operand: Operand, ty: Type) -> Value {
    let (rows, columns) = instruction.shape(operand);
    let per_thread = rows * columns / instruction.lanes;
    let to = alloc(b, Space::Workgroup, SUBGROUPS * rows * (columns + ROW_PADDING) * ty.bytes());
    let thread = b.id(Id::FlatThread);
    let first = b.with_constant(Binary::Mul, thread, (per_thread * ty.bytes()).into());
    let row = b.with_constant(Binary::DivU, thread, (columns / per_thread).into());
    let padding = b.with_constant(Binary::Mul, row, (ROW_PADDING * ty.bytes()).into());
    let source = b.add(from.offset, first);
    let destination = b.add(first, padding);
    let elements = b.load(Access::new(from.buffer, source), ty, per_thread as usize);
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
    operand: Operand,
    ty: Type,
    padding: u32,
    start: Value,
) -> Vec<Value> {
    let (rows, columns) = instruction.shape(operand);
    let bytes = |lane, e| {
        let at = instruction.position(operand, lane, e);
        i64::from(((at.block * rows + at.row) * (columns + padding) + at.column) * ty.bytes())
    };
    let subgroup = b.subgroup_id();
    let lane = b.lane_id();
    let subgroup_bytes = instruction.blocks * rows * (columns + padding) * ty.bytes();
    let subgroup_offset = b.with_constant(Binary::Mul, subgroup, subgroup_bytes.into());
    // Every layout is linear in the bits of the lane's number.
    let mut first = b.add(start, subgroup_offset);
    for position in 0..instruction.lanes.ilog2() {
        let bit = b.bits(lane, position, Type::BOOL);
        let bit = b.bits(bit, 0, Type::I64);
        let term = b.with_constant(Binary::Mul, bit, bytes(1 << position, 0));
        first = b.add(first, term);
    }
    (0..instruction.elements(operand)).map(|e| b.with_constant(Binary::Add, first, bytes(0, e))).collect()
}
