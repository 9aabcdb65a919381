//! `wgmma`: four warps multiply 64 rows by a matrix in workgroup memory. Each warp reads its own operands for its 16 rows.
//!
//! The result is computed at once. The reads stay in flight, for the race check, until their group is waited for.

use super::{at_offset, swizzled, wait_for_groups};
use crate::dialects::arith::saturate::saturated;
use crate::dialects::hardware::matrix::prepare;
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::hardware::{check_target, lanes, with_constants};
use crate::dialects::prelude::*;
use Binary::*;
use ir::matrix::{Family, Input, Instruction, Operand, Rounding};
use ir::{Access, Chips, Generation, Op, ProxySync, Queue, Type};

/// The bytes of a row of A.
const K_BYTES: u32 = 32;
/// The columns that one [`Family::Wgmma`] instruction covers.
const STRIP: u32 = 32;

/// A matrix in workgroup memory. Its numbers are `i32`s, in bytes.
#[derive(Clone, Copy)]
pub struct Descriptor {
    pub start: Pointer,
    pub leading_offset: Value,
    pub stride_offset: Value,
    /// The width of the swizzle, or 16 for none.
    pub width: Value,
    /// Where the swizzle's pattern begins, within 1024 bytes.
    pub origin: Value,
}

impl Descriptor {
    /// Reads the `i64` that the instruction takes.
    pub fn decode(cx: &mut Lowering, bits: Value) -> Result<Descriptor> {
        let b = &mut cx.b;
        let mut field = |position: u32, width: u32, unit| {
            let word = b.bits(bits, position / 32 * 32, Type::I32);
            with_constants(b, word, &[(ShrU, (position % 32).into()), (And, (1 << width) - 1), (Mul, unit)])
        };
        let [address, leading_offset, stride_offset] = [0, 16, 32].map(|position| field(position, 14, 16));
        let origin = field(49, 3, 128);
        let mode = field(62, 2, 1);
        let widest = b.int(Type::I32, 256);
        let swizzled_width = b.binary(ShrU, widest, mode);
        let is_swizzled = b.is_nonzero(mode);
        let none = b.int(Type::I32, 16);
        let width = b.select(is_swizzled, swizzled_width, none);
        let start = shared_window::pointer_at(cx, address)?;
        Ok(Descriptor { start, leading_offset, stride_offset, width, origin })
    }

    /// The address of the element at `k` in the row `outer` of A, or in the column `outer` of B. In memory `k` is
    /// innermost, unless the tile is `transposed`.
    fn address(&self, b: &mut Builder, [outer, k]: [Value; 2], element: Type, transposed: bool) -> Pointer {
        let (row, column) = if transposed { (k, outer) } else { (outer, k) };
        let mut between_rows = self.stride_offset;
        let mut between_columns = self.leading_offset;
        if transposed {
            let is_plain = b.equals(self.width, 16);
            between_rows = b.select(is_plain, self.leading_offset, self.stride_offset);
            between_columns = b.select(is_plain, self.stride_offset, self.leading_offset);
        }
        // The tile is made of blocks of 8 rows, each as wide as the swizzle.
        let byte = b.with_constant(Mul, column, element.bytes().into());
        let width_log2 = b.unary(Unary::TrailingZeros, self.width);
        let last_byte = b.with_constant(Add, self.width, -1);
        let terms = [
            (b.with_constant(And, row, 7), self.width),
            (b.with_constant(ShrU, row, 3), between_rows),
            (b.binary(ShrU, byte, width_log2), between_columns),
        ];
        let mut within = b.and(byte, last_byte);
        for (index, stride) in terms {
            let distance = b.mul(index, stride);
            within = b.add(within, distance);
        }
        let start = b.bits(self.start.offset, 0, Type::I32);
        let offset = b.add(start, within);
        let offset = swizzled(b, offset, self.width, self.origin);
        at_offset(b, self.start, offset)
    }
}

pub enum Source {
    Memory {
        descriptor: Descriptor,
        transposed: bool,
    },
    /// The bits of four registers, in values of any type. Only A can be there.
    Registers(Vec<Value>),
}

/// A or B.
pub struct Factor {
    pub source: Source,
    /// `f32` stands for tf32.
    pub element: Type,
    /// How integers are read.
    pub signed: bool,
    pub negated: bool,
}

/// `wgmma.mma_async`, whose N follows from the accumulator.
pub struct Wgmma {
    pub a: Factor,
    pub b: Factor,
    /// The thread's N / 2 elements of D, each an `f32`, an `f16` or an `i32`.
    pub accumulator: Vec<Value>,
    /// An `i1`, which is PTX's `scale-d`. Where it does not hold, the accumulator is not used.
    pub accumulates: Value,
    pub saturates: bool,
}

impl Wgmma {
    /// Gives the thread's elements of the result.
    pub fn run(&self, cx: &mut Lowering, op: &Operation) -> Result<Vec<Value>> {
        check_target(cx, op, Chips::only(Generation::Hopper));
        op.require(cx.execution.subgroup_size == 32, "needs subgroups of 32 lanes")?;
        let columns = 2 * self.accumulator.len() as u32;
        op.require(
            (8..=256).contains(&columns) && columns.is_multiple_of(8),
            "needs an N that is a multiple of 8, up to 256",
        )?;
        let b = &mut cx.b;
        let output = b.type_of(self.accumulator[0]);
        let (input, instruction) = self.instruction(op, output)?;
        let zero = b.constant(output, 0);
        let addends: Vec<Value> =
            self.accumulator.iter().map(|&value| b.select(self.accumulates, value, zero)).collect();

        b.effect(Op::SubgroupSync { whole: true });
        let a = self.a.elements_of_a(b, &instruction);
        op.require(a.len() == instruction.elements(Operand::A) as usize, "needs four registers of A")?;
        let a = self.a.prepared(b, &a, input);
        let per_strip = instruction.elements(Operand::C) as usize;
        let mut results = Vec::new();
        for (first, addends) in (0..).step_by(STRIP as usize).zip(addends.chunks(per_strip)) {
            let strip = self.b.elements_of_b(b, op, &instruction, first..columns)?;
            let strip = self.b.prepared(b, &strip, input);
            let mut c = if self.saturates { Vec::new() } else { addends.to_vec() };
            c.resize(per_strip, zero);
            for (sum, &addend) in b.matrix(instruction, &a, &strip, &c).into_iter().zip(addends) {
                results.push(if self.saturates { saturated(b, Add, true, sum, addend) } else { sum });
            }
        }
        Ok(results)
    }

    fn instruction(&self, op: &Operation, output: Type) -> Result<(Input, Instruction)> {
        let input = match (Input::of(self.a.element, self.b.element), output) {
            (Some(Input::F32), Type::F32) => Input::Tf32,
            (Some(input @ (Input::F16 | Input::Fp8)), Type::F16 | Type::F32) => input,
            (Some(Input::BF16), Type::F32) => Input::BF16,
            (Some(Input::I8), Type::I32) => Input::I8,
            _ => return Err(op.unsupported(format!("from {} and {} to {output}", self.a.element, self.b.element))),
        };
        let input_bits = input.bits();
        op.require(
            input_bits == 16 || !(self.a.is_transposed() || self.b.is_transposed()),
            "can transpose only f16 and bf16",
        )?;
        op.require(input == Input::I8 || !self.saturates, "can saturate only integers")?;
        let instruction = Instruction {
            family: Family::Wgmma { n_major: self.b.is_transposed() },
            m: 16,
            n: STRIP,
            k: K_BYTES * 8 / input_bits,
            blocks: 1,
            lanes: 32,
            input_bits,
            rounding: if input_bits == 8 { Rounding::Ieee } else { Rounding::Hopper },
        };
        Ok((input, instruction))
    }
}

impl Factor {
    fn is_transposed(&self) -> bool {
        matches!(self.source, Source::Memory { transposed: true, .. })
    }

    fn prepared(&self, b: &mut Builder, elements: &[Value], input: Input) -> Vec<Value> {
        let mut prepared = prepare(b, elements, input, self.signed);
        if self.negated && self.element.is_float() {
            for value in &mut prepared {
                *value = b.unary(Unary::Neg, *value);
            }
        }
        prepared
    }

    fn elements_of_a(&self, b: &mut Builder, instruction: &Instruction) -> Vec<Value> {
        let (descriptor, transposed) = match &self.source {
            Source::Registers(registers) => return reinterpret_bits(b, registers, self.element),
            &Source::Memory { descriptor, transposed } => (descriptor, transposed),
        };
        let per_register = 4 / self.element.bytes();
        let lane = lanes::id_i32(b);
        let first_row = first_row_of_thread(b);
        let first_k = with_constants(b, lane, &[(And, 3), (Mul, per_register.into())]);
        let run = if transposed { 1 } else { per_register as usize };
        let mut elements = Vec::new();
        for e in (0..instruction.elements(Operand::A)).step_by(run) {
            let of_first_lane = instruction.position(Operand::A, 0, e);
            let row = b.with_constant(Add, first_row, of_first_lane.row.into());
            let k = b.with_constant(Add, first_k, of_first_lane.column.into());
            let address = descriptor.address(b, [row, k], self.element, transposed);
            elements.extend(b.load(in_flight(address, None), self.element, run));
        }
        elements
    }

    /// The strip that begins the `columns`. Those past their end are zero.
    fn elements_of_b(
        &self,
        b: &mut Builder,
        op: &Operation,
        instruction: &Instruction,
        columns: std::ops::Range<u32>,
    ) -> Result<Vec<Value>> {
        let Source::Memory { descriptor, transposed } = self.source else {
            return Err(op.invalid("needs B in workgroup memory"));
        };
        let lane = lanes::id_i32(b);
        let (lane_column, lane_k) = match transposed {
            true => (b.with_constant(And, lane, 16), b.with_constant(And, lane, 15)),
            false => (lane, b.int(Type::I32, 0)),
        };
        let run = (16 / self.element.bytes()) as usize;
        let end = b.int(Type::I32, columns.end.into());
        let mut elements = Vec::new();
        for e in (0..instruction.elements(Operand::B)).step_by(run) {
            let of_first_lane = instruction.position(Operand::B, 0, e);
            let column = b.with_constant(Add, lane_column, (columns.start + of_first_lane.column).into());
            let k = b.with_constant(Add, lane_k, of_first_lane.row.into());
            let exists = (columns.len() < STRIP as usize).then(|| b.compare(Compare::LtU, column, end));
            let address = descriptor.address(b, [column, k], self.element, transposed);
            elements.extend(b.load(in_flight(address, exists), self.element, run));
        }
        Ok(elements)
    }
}

/// The row of the thread's first element of A and of D, as an `i32`.
fn first_row_of_thread(b: &mut Builder) -> Value {
    let warp = b.subgroup_id();
    let warp = b.bits(warp, 0, Type::I32);
    let of_warp = with_constants(b, warp, &[(And, 3), (Mul, 16)]);
    let lane = lanes::id_i32(b);
    let within = b.with_constant(ShrU, lane, 2);
    b.add(of_warp, within)
}

/// The row and the column of the thread's element number `e` of D, as `i64`s.
pub fn accumulator_position(b: &mut Builder, e: i64) -> [Value; 2] {
    let first_row = first_row_of_thread(b);
    let lane = lanes::id_i32(b);
    let row = b.with_constant(Add, first_row, e / 2 % 2 * 8);
    let column = with_constants(b, lane, &[(And, 3), (Mul, 2), (Add, e / 4 * 8 + e % 2)]);
    [row, column].map(|index| b.resize(index, Type::I64, false))
}

fn in_flight(address: Pointer, mask: Option<Value>) -> Access {
    Access { queue: Some(Queue::Wgmma), ..address.access(mask) }
}

/// `wgmma.fence`, which orders only registers.
pub fn fence(b: &mut Builder) {
    b.effect(Op::SubgroupSync { whole: true });
}

/// `wgmma.commit_group`.
pub fn commit(b: &mut Builder) {
    b.effect(Op::Proxy(ProxySync::Commit(Queue::Wgmma)));
}

/// `wgmma.wait_group`. The whole warp waits, so any of its lanes may then release the operands.
pub fn wait(b: &mut Builder, op: &Operation, pending: i64) -> Result<()> {
    wait_for_groups(b, op, Queue::Wgmma, pending, false)?;
    b.effect(Op::SubgroupSync { whole: true });
    Ok(())
}
