//! Makes a copy of a program that rounds at random, to measure how much its rounding matters.
//!
//! Each float result that may be inexact moves by a few ULPs, in a direction that a hash of its bits and a seed
//! choose. Exact results stay, so a sum of small integers has no noise at all.

use super::rounding::{Roundings, is_inexact};
use super::tolerance::epsilon;
use crate::array::{max_finite, min_normal};
use crate::diagnostic::Result;
use crate::kernel::Kernel;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Atomic, Binary, Builder, Compare, Expr, Inst, Op, Type, Unary, Value};

/// The step, in ULPs, of an op that stands for many roundings or for a library's approximation.
const COARSE_STEP: i64 = 8;

/// In paired samples, values that differ only in this many low bits are narrowed alike.
const IGNORED_LOW_BITS: u32 = 13;

/// Which results move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jitter {
    /// Those that look inexact, up or down.
    Inexact,
    /// All, up or down. Values of very different sizes can be rounded and still look exact.
    All,
    /// All, away from zero. The errors of a sum of equal values pile up like this.
    Drift,
}

/// One jittered run.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub number: usize,
    pub jitter: Jitter,
    /// In a *paired* sample, 0 for the reference and 1 for the kernel under test. Both then narrow equal values in the
    /// same way, while their other results move independently.
    pub side: Option<u32>,
}

/// The copy of `kernel` that rounds as `sample` says.
pub(super) fn jittered(kernel: &Kernel, roundings: &Roundings, sample: Sample) -> Result<Kernel> {
    let seed = (sample.number as u32 + 1).wrapping_mul(0x9E37_79B9);
    kernel.rewritten(Pass { copier: Copier::new(&kernel.program.host), roundings, sample, seed })
}

struct Pass<'a> {
    copier: Copier<'a>,
    roundings: &'a Roundings,
    sample: Sample,
    seed: u32,
}

impl<'a> Rewrite<'a> for Pass<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<(), warpcheck_ir::Error> {
        match inst.op {
            Op::Pure(Expr::Convert(_, from)) if self.roundings.intermediates.contains(&inst.results[0]) => {
                let from = self.copier.value(from);
                let narrowed = self.narrow_stochastically(from, self.copier.from.type_of(inst.results[0]));
                self.copier.bind(&inst.results, &[narrowed]);
            }
            Op::Reduce { op, value, size, stride } if is_inexact(&inst.op) => {
                // The terms may cancel, so they move as well as their sum.
                let value = self.copier.value(value);
                let value = self.perturb(value, 1, None);
                let total = self.copier.to.reduce(op, value, size, stride);
                let total = self.perturb(total, 2, None);
                self.copier.bind(&inst.results, &[total]);
            }
            _ => {
                self.copy(inst)?;
                if is_inexact(&inst.op) {
                    for &result in &inst.results {
                        self.perturb_result(&inst.op, result);
                    }
                }
            }
        }
        Ok(())
    }
}

impl Pass<'_> {
    /// Moves a result of `op`, which has been copied.
    fn perturb_result(&mut self, op: &Op, old: Value) {
        let result = self.copier.value(old);
        let moved = match *op {
            _ if !self.copier.to.type_of(result).is_float() => result,
            Op::Pure(Expr::Binary(op @ (Binary::FAdd | Binary::FSub), a, b)) => {
                let a = self.copier.value(a);
                let b = self.copier.value(b);
                let exact = is_exact_sum(&mut self.copier.to, op, a, b, result);
                self.perturb(result, 1, Some(exact))
            }
            Op::Pure(Expr::Binary(Binary::FMul | Binary::FDiv, ..) | Expr::Fma(..)) => self.perturb(result, 1, None),
            Op::Atomic(ref atomic) => return self.perturb_atomic(**atomic, result),
            _ => self.perturb(result, COARSE_STEP, None),
        };
        self.copier.bind(&[old], &[moved]);
    }

    /// Follows an atomic sum by another that adds as much as the first may have lost.
    fn perturb_atomic(&mut self, atomic: Atomic, before: Value) {
        let b = &mut self.copier.to;
        let ty = b.type_of(before);
        let wide = b.widen(before, false);
        let moved = self.perturb(before, 1, None);
        let b = &mut self.copier.to;
        let moved = b.widen(moved, false);
        let noise = b.binary(Binary::FSub, moved, wide);
        let is_number = b.compare(Compare::FEq, noise, noise);
        let zero = b.constant(ty, 0);
        let noise = b.resize(noise, ty, false);
        let value = b.select(is_number, noise, zero);
        let mut op = Op::Atomic(Box::new(atomic.relaxed()));
        op.map_operands(|operand| if operand == atomic.value { value } else { self.copier.value(operand) });
        self.copier.to.push(op, [ty]);
    }

    /// 32 bits that look random, and are the same for the same bits of `value` from `position` up.
    fn hash(&mut self, value: Value, position: u32, seed: u32) -> Value {
        let b = &mut self.copier.to;
        let bits = b.bits(value, position, Type::I32);
        let seeded = b.with_constant(Binary::Xor, bits, seed.into());
        let spread = b.with_constant(Binary::Mul, seeded, 0x2C1B_3C6D);
        let high = b.with_constant(Binary::ShrU, spread, 15);
        let mixed = b.binary(Binary::Xor, spread, high);
        b.with_constant(Binary::Mul, mixed, 0x297A_2D39)
    }

    /// Moves `value` by -3 to 3 times `step` ULPs, unless `exact` holds. Without that, a value counts as exact if the
    /// low third of its mantissa is zero.
    fn perturb(&mut self, value: Value, step: i64, exact: Option<Value>) -> Value {
        let seed = self.seed.rotate_left(self.sample.side.unwrap_or(0));
        let hash = self.hash(value, 0, seed);
        let b = &mut self.copier.to;
        let ty = b.type_of(value);
        let Type::Float(format) = ty else { return value };
        let integer = Type::Int(ty.bits() as u8);
        let mut two_random_bits = |position| {
            let bits = b.bits(hash, position, Type::Int(2));
            b.bits(bits, 0, integer)
        };
        let first = two_random_bits(30);
        let second = two_random_bits(28);
        let steps = if self.sample.jitter == Jitter::Drift { b.int(integer, 1) } else { b.sub(first, second) };
        let steps = b.with_constant(Binary::Mul, steps, if ty == ty.arithmetic() { step } else { 1 });
        let bits = b.bits(value, 0, integer);
        let moved = b.add(bits, steps);
        let moved = b.bits(moved, 0, ty);

        // Zeros, infinities and their near neighbours stay, since a step could make a NaN of them.
        let margin = 3 * COARSE_STEP;
        let magnitude = b.with_constant(Binary::And, bits, (ty.mask() >> 1) as i64);
        let inward = b.with_constant(Binary::Sub, magnitude, margin);
        let room = b.int(integer, format.largest() as i64 - 2 * margin);
        let mut stays = b.compare(Compare::LtU, room, inward);
        if self.sample.jitter == Jitter::Inexact {
            let exact = exact.unwrap_or_else(|| {
                let tail = b.with_constant(Binary::And, bits, (1 << (format.mantissa_bits() / 3)) - 1);
                b.equals(tail, 0)
            });
            stays = b.or(stays, exact);
        }
        b.select(stays, value, moved)
    }

    /// Rounds `value` to `to` at random, with no bias, unless it is exact there.
    fn narrow_stochastically(&mut self, value: Value, to: Type) -> Value {
        let position = if self.sample.side.is_some() { IGNORED_LOW_BITS } else { 0 };
        let hash = self.hash(value, position, self.seed);
        let b = &mut self.copier.to;
        let Type::Float(format) = to else { return value };
        let ty = b.type_of(value);
        let nearest = b.resize(value, to, false);
        let back = b.resize(nearest, ty, false);
        let exact = b.compare(Compare::FEq, back, value);

        // Adds a uniform offset of up to one ULP of `to`, and rounds that.
        let magnitude = b.unary(Unary::Abs, value);
        let least_normal = b.number(ty, min_normal(format));
        let magnitude = b.binary(Binary::MaxNum, magnitude, least_normal);
        let random = b.resize(hash, ty, true);
        // If one kernel has lost a term, only the other has that term's noise. A paired sample halves the offset, so
        // that the noise stays well below the lost term, even in fp8.
        let ulps = if self.sample.side.is_some() { 0.5 } else { 1.0 };
        let scale = b.number(ty, ulps * epsilon(format) / 2f64.powi(31));
        let relative_offset = b.binary(Binary::FMul, random, scale);
        let offset = b.binary(Binary::FMul, magnitude, relative_offset);
        let moved = b.binary(Binary::FAdd, value, offset);
        let moved = b.binary(Binary::CopySign, moved, value);
        let largest = b.number(ty, max_finite(format));
        let moved_size = b.unary(Unary::Abs, moved);
        let in_range = b.compare(Compare::FLe, moved_size, largest);
        let inexact = b.not(exact);
        let moves = b.and(in_range, inexact);
        let moved = b.resize(moved, to, false);
        b.select(moves, moved, nearest)
    }
}

/// Whether both operands can be recovered from their sum or difference.
fn is_exact_sum(b: &mut Builder, op: Binary, x: Value, y: Value, result: Value) -> Value {
    let y = if op == Binary::FSub { b.unary(Unary::Neg, y) } else { y };
    let x_again = b.binary(Binary::FSub, result, y);
    let x_is_recovered = b.compare(Compare::FEq, x_again, x);
    let y_again = b.binary(Binary::FSub, result, x);
    let y_is_recovered = b.compare(Compare::FEq, y_again, y);
    b.and(x_is_recovered, y_is_recovered)
}
