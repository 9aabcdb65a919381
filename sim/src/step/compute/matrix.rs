//! Matrix instructions that [`super::Tiles`] cannot do: other types, and origins.

use crate::mask::bit_length;
use crate::step::{Registers, Step};
use fearless_simd::dispatch;
use warpcheck_ir::matrix::{Instruction, Operand};
use warpcheck_ir::{Float, Type};

/// The columns that are summed side by side.
const STRIP: usize = 8;

/// A lane of a subgroup, and an element of that lane.
pub type Holder = (u32, u32);

/// A matrix instruction whose operands and results are each a low and a high register.
pub struct PlainProduct {
    instruction: Instruction,
    arithmetic: Arithmetic,
    /// For A, B and C, who holds each element, in row-major order.
    holders: [Vec<Holder>; 3],
}

/// Floats of A and B come widened to `f64`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Integers,
    /// With the format of C.
    Exact(Float),
    /// A result is undefined if anything that goes into it is.
    Origins,
}

impl PlainProduct {
    pub fn new(instruction: Instruction, arithmetic: Arithmetic) -> PlainProduct {
        let holders = [Operand::A, Operand::B, Operand::C].map(|operand| instruction.holders(operand));
        PlainProduct { instruction, arithmetic, holders }
    }

    pub fn run(&self, r: &mut Registers, step: &Step) {
        for first in r.active_groups(self.instruction.lanes as usize) {
            multiply(self, r, step, first);
        }
    }
}

/// The product of the subgroup that starts at lane `first`.
fn multiply(product: &PlainProduct, r: &mut Registers, step: &Step, first: usize) {
    let PlainProduct { ref instruction, arithmetic, ref holders } = *product;
    let present = r.active.part(first, instruction.lanes as usize);
    if arithmetic == Arithmetic::Origins {
        let lanes = bit_length(present);
        if step.ins.iter().step_by(2).all(|&reg| r.is_zero(reg, first..first + lanes)) {
            for &out in &step.outs {
                r.of_mut(out)[first..][..lanes].fill(0);
            }
            return;
        }
    }
    let mut regs = &step.ins[..];
    let [a, b, mut sums] = [Operand::A, Operand::B, Operand::C].map(|operand| {
        let own = regs.split_off(..2 * instruction.elements(operand) as usize).expect("the planner counted them");
        let halves: Vec<&[u32]> = own.iter().map(|&reg| &r.of(reg)[first..]).collect();
        let value = |&(lane, e): &Holder| {
            let [low, high] = [0, 1].map(|half| u64::from(halves[2 * e as usize + half][lane as usize]));
            if present >> lane & 1 != 0 { low | high << 32 } else { 0 }
        };
        holders[operand as usize].iter().map(value).collect::<Vec<u64>>()
    });
    let sizes = [instruction.m, instruction.n, instruction.k].map(|size| size as usize);
    dispatch!(r.level, _ => match arithmetic {
        Arithmetic::Origins => {
            accumulate(sizes, &a, &b, &mut sums, #[inline(always)] |origin, x, y| origin.max(x).max(y));
        }
        Arithmetic::Integers => accumulate(sizes, &a, &b, &mut sums, #[inline(always)] |sum, x, y| {
            sum.wrapping_add(x.wrapping_mul(y)) & Type::I32.mask()
        }),
        Arithmetic::Exact(format) => {
            let [a, b] = [&a, &b].map(|bits| bytemuck::cast_slice::<u64, f64>(bits));
            let mut wide = vec![0.0; sums.len()];
            for (wide, &bits) in wide.iter_mut().zip(&sums) {
                *wide = format.to_f64(bits);
            }
            accumulate(sizes, a, b, &mut wide, #[inline(always)] |sum, x, y| x.mul_add(y, sum));
            for (bits, wide) in sums.iter_mut().zip(wide) {
                *bits = format.round_f64(wide);
            }
        }
    });
    for (&(lane, e), bits) in holders[2].iter().zip(sums).filter(|((lane, _), _)| present >> lane & 1 != 0) {
        r.set_wide(&step.outs[2 * e as usize..], first + lane as usize, bits);
    }
}

/// Folds the terms of each row of `a` and column of `b` into its sum, in the order of `k`. Blocks of `m` rows follow
/// each other, each with its own `b`.
#[inline(always)]
fn accumulate<T: Copy, S: Copy>([m, n, k]: [usize; 3], a: &[T], b: &[T], sums: &mut [S], fold: impl Fn(S, T, T) -> S) {
    for (row, (sums, a)) in sums.chunks_exact_mut(n).zip(a.chunks_exact(k)).enumerate() {
        let b = &b[row / m * k * n..][..k * n];
        let (strips, rest) = sums.as_chunks_mut::<STRIP>();
        for (strip, sums) in strips.iter_mut().enumerate() {
            let mut own = *sums;
            for (i, &x) in a.iter().enumerate() {
                let b = &b[i * n + strip * STRIP..][..STRIP];
                for column in 0..STRIP {
                    own[column] = fold(own[column], x, b[column]);
                }
            }
            *sums = own;
        }
        for (sum, column) in rest.iter_mut().zip(n / STRIP * STRIP..) {
            *sum = a.iter().enumerate().fold(*sum, |sum, (i, &x)| fold(sum, x, b[i * n + column]));
        }
    }
}
