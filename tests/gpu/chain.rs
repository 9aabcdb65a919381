//! A kernel that multiplies matrices by a chain of matrix instructions.

use crate::programs::{alloc, program};
use warpcheck_ir::matrix::{Family, Instruction, Operand, Rounding};
use warpcheck_ir::{
    Access, Binary, Builder, Compare, Fenced, FindingKind, Geometry, Id, Message, Op, Program, Space, Type, Unary,
    Value,
};

const SUBGROUPS: u32 = 2;
/// Too many for the loop to be unrolled.
const ITERATIONS: u32 = 17;
/// The spare elements at the end of each row in workgroup memory.
const ROW_PADDING: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    /// Inputs come straight from global memory.
    Direct,
    /// Inputs pass through workgroup memory, in padded rows.
    Tiled,
    /// As `Tiled`, and the lanes change the accumulator before each instruction.
    Rescaled,
    /// As `Tiled`, and each subgroup multiplies only in every other iteration.
    Divergent,
    /// As `Tiled`, and the whole workgroup multiplies only in even iterations, after an assertion.
    Guarded,
}

/// A loop that adds the product of a new A and a new B to C in each iteration.
#[derive(Clone, Copy, Debug)]
pub struct Chain {
    instruction: Instruction,
    input: Type,
    output: Type,
    variant: Variant,
    /// How many instructions make up the product, along K and along N.
    along_k: u32,
    along_n: u32,
}

impl Chain {
    pub fn new(family: Family, [m, n, k, blocks]: [u32; 4], input: Type, output: Type, variant: Variant) -> Chain {
        let lanes = if matches!(family, Family::Mfma | Family::Columns) { 64 } else { 32 };
        let rounding = Rounding::Ieee;
        let instruction = Instruction { family, m, n, k, blocks, lanes, input_bits: input.bits(), rounding };
        Chain { instruction, input, output, variant, along_k: 1, along_n: 1 }
    }

    pub fn like_hopper(mut self) -> Chain {
        self.instruction.rounding = Rounding::Hopper;
        self
    }

    pub fn repeated(self, along_k: u32, along_n: u32) -> Chain {
        Chain { along_k, along_n, ..self }
    }

    /// Its buffers are A, B and C. The result replaces C.
    pub fn program(&self) -> Program {
        let geometry = Geometry { grid: [1; 3], block: [self.threads(), 1, 1], subgroup_size: self.instruction.lanes };
        program(geometry, 3, |b, buffers| self.kernel(b, buffers))
    }

    pub fn inputs(&self) -> [Vec<u8>; 3] {
        let mut random = fastrand::Rng::with_seed(self.instruction.k.into());
        [
            self.random_array(&mut random, self.input, ITERATIONS * self.elements(Operand::A)),
            self.random_array(&mut random, self.input, ITERATIONS * self.elements(Operand::B)),
            self.random_array(&mut random, self.output, self.elements(Operand::C)),
        ]
    }

    fn threads(&self) -> u32 {
        SUBGROUPS * self.instruction.lanes
    }

    /// The rows and columns of one block of the whole `operand`.
    fn shape(&self, operand: Operand) -> (u32, u32) {
        let Instruction { n, k, .. } = self.instruction;
        Instruction { n: n * self.along_n, k: k * self.along_k, ..self.instruction }.shape(operand)
    }

    /// The elements of `operand` in all subgroups together.
    fn elements(&self, operand: Operand) -> u32 {
        let (rows, columns) = self.shape(operand);
        SUBGROUPS * self.instruction.blocks * rows * columns
    }

    fn random_array(&self, random: &mut fastrand::Rng, ty: Type, count: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..count {
            let bits = match (ty, self.instruction.rounding) {
                // Hopper's sums have one right answer for any numbers.
                (Type::Float(format), Rounding::Hopper) => format.round_f64(random.f64() * 4.0 - 2.0),
                // Sums of small integers are the same in any order.
                (Type::Float(format), Rounding::Ieee) => format.round_f64(random.i32(-3..4).into()),
                _ => random.u64(..),
            };
            bytes.extend(&bits.to_le_bytes()[..ty.bytes() as usize]);
        }
        bytes
    }

    fn kernel(&self, b: &mut Builder, buffers: &[Value]) {
        let zero = b.index(0);
        let sums = self.offsets(b, Operand::C, self.output, 0, zero);
        let initial: Vec<_> = sums.iter().map(|&at| b.load(Access::new(buffers[2], at), self.output, 1)[0]).collect();
        let bounds = [0, ITERATIONS.into(), 1].map(|bound| b.index(bound));
        let open = b.begin_for(bounds, Compare::LtS, &initial);
        let x = self.load_input(b, Operand::A, buffers[0], open.counter);
        let y = self.load_input(b, Operand::B, buffers[1], open.counter);
        let next = match self.variant {
            Variant::Divergent | Variant::Guarded => {
                let chooser =
                    if self.variant == Variant::Guarded { guard(b, open.carried[0]) } else { b.subgroup_id() };
                let parity = b.with_constant(Binary::And, open.counter, 1);
                let multiplies = b.compare(Compare::Eq, chooser, parity);
                b.begin_block();
                let product = self.multiply(b, &x, &y, &open.carried);
                let then = b.end_block(&product);
                b.begin_block();
                let otherwise = b.end_block(&open.carried);
                b.branch(multiplies, then, otherwise)
            }
            _ => self.multiply(b, &x, &y, &open.carried),
        };
        for (sum, at) in b.end_for(open, &next).into_iter().zip(sums) {
            b.store(Access::new(buffers[2], at), &[sum]);
        }
    }

    /// Each operand has the elements of its instructions in turn, as from [`Chain::offsets`].
    fn multiply(&self, b: &mut Builder, x: &[Value], y: &[Value], sums: &[Value]) -> Vec<Value> {
        let per_instruction = |operand| self.instruction.elements(operand) as usize;
        let mut results = Vec::new();
        let mut rights = y.chunks(per_instruction(Operand::B));
        for sums in sums.chunks(per_instruction(Operand::C)) {
            let mut sums = sums.to_vec();
            for (left, right) in x.chunks(per_instruction(Operand::A)).zip(&mut rights) {
                if self.variant == Variant::Rescaled {
                    sums = sums.iter().map(|&sum| b.unary(Unary::Abs, sum)).collect();
                }
                sums = b.matrix(self.instruction, left, right, &sums).to_vec();
            }
            results.extend(sums);
        }
        results
    }

    /// The lane's elements of A or B in this `iteration`.
    fn load_input(&self, b: &mut Builder, operand: Operand, global: Value, iteration: Value) -> Vec<Value> {
        let input = self.input;
        let start = b.with_constant(Binary::Mul, iteration, (self.elements(operand) * input.bytes()).into());
        let is_direct = self.variant == Variant::Direct;
        let buffer = if is_direct { global } else { self.copy_to_workgroup(b, Access::new(global, start), operand) };
        let start = if is_direct { start } else { b.index(0) };
        let padding = if is_direct { 0 } else { ROW_PADDING };
        let mut elements = Vec::new();
        for offset in self.offsets(b, operand, input, padding, start) {
            let element = b.load(Access::new(buffer, offset), input, 1)[0];
            elements.push(if input.is_float() { element } else { b.widen(element, operand == Operand::A) });
        }
        elements
    }

    /// Copies every subgroup's `operand`, which start at `from`, to a new workgroup buffer with padded rows.
    fn copy_to_workgroup(&self, b: &mut Builder, from: Access, operand: Operand) -> Value {
        let ty = self.input;
        let (rows, columns) = self.shape(operand);
        let per_thread = rows * columns / self.instruction.lanes;
        let run_length = per_thread.min(columns);
        let to = alloc(b, Space::Workgroup, SUBGROUPS * rows * (columns + ROW_PADDING) * ty.bytes());
        let thread = b.id(Id::FlatThread);
        let barrier = Op::Barrier { fenced: Fenced::WORKGROUP, counts_arrivals: false };
        b.effect(barrier.clone());
        for first_run in (0..rows * columns * SUBGROUPS / run_length).step_by(self.threads() as usize) {
            let run = b.with_constant(Binary::Add, thread, first_run.into());
            let start = b.with_constant(Binary::Mul, run, (run_length * ty.bytes()).into());
            let row = b.with_constant(Binary::DivU, run, (columns / run_length).into());
            let padding = b.with_constant(Binary::Mul, row, (ROW_PADDING * ty.bytes()).into());
            let source = b.add(from.offset, start);
            let destination = b.add(start, padding);
            let elements = b.load(Access::new(from.buffer, source), ty, run_length as usize);
            b.store(Access::new(to, destination), &elements);
        }
        b.effect(barrier);
        to
    }

    /// The offset of each of the lane's elements, where the subgroups' matrices lie one after another from `start` on.
    /// The instructions come down the rows first.
    fn offsets(&self, b: &mut Builder, operand: Operand, ty: Type, padding: u32, start: Value) -> Vec<Value> {
        let instruction = self.instruction;
        let (rows, columns) = self.shape(operand);
        let bytes_to = |row: u32, column: u32| i64::from((row * (columns + padding) + column) * ty.bytes());
        let bytes = |lane, e| {
            let at = instruction.position(operand, lane, e);
            bytes_to(at.block * rows + at.row, at.column)
        };
        let subgroup = b.subgroup_id();
        let lane = b.lane_id();
        let subgroup_offset = b.with_constant(Binary::Mul, subgroup, bytes_to(instruction.blocks * rows, 0));
        // Every layout is linear in the bits of the lane's number.
        let mut first = b.add(start, subgroup_offset);
        for position in 0..instruction.lanes.ilog2() {
            let bit = b.bits(lane, position, Type::BOOL);
            let bit = b.bits(bit, 0, Type::I64);
            let term = b.with_constant(Binary::Mul, bit, bytes(1 << position, 0));
            first = b.add(first, term);
        }

        let (height, width) = instruction.shape(operand);
        let mut offsets = Vec::new();
        for column in (0..columns).step_by(width as usize) {
            for row in (0..rows).step_by(height as usize) {
                for e in 0..instruction.elements(operand) {
                    offsets.push(b.with_constant(Binary::Add, first, bytes_to(row, column) + bytes(0, e)));
                }
            }
        }
        offsets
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
