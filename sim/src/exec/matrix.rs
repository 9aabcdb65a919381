//! Matrix instructions that the tiled kernel cannot do: other types, other roundings, and origins.

use super::Tiling;
use super::registers::Registers;
use crate::plan::Step;

use warpcheck_ir::matrix::{Instruction, Operand};
use warpcheck_ir::{Float, Type};

/// A lane of a subgroup, and an element of that lane.
pub type Holder = (u32, u32);

pub enum MatrixStep {
    Tiled(Tiling),
    /// The operands and results are each a low and a high register.
    Plain {
        instruction: Instruction,
        arithmetic: Arithmetic,
        holders: [Vec<Holder>; 3],
    },
}

/// The types are those of A, B and C.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Exact([Type; 3]),
    Hopper([Type; 3]),
    /// A result is undefined if anything that goes into it is.
    Origins,
}

impl MatrixStep {
    pub fn plain(instruction: Instruction, arithmetic: Arithmetic) -> MatrixStep {
        let holders = [Operand::A, Operand::B, Operand::C].map(|operand| instruction.holders(operand));
        MatrixStep::Plain { instruction, arithmetic, holders }
    }

    pub fn run(&self, r: &mut Registers, step: &Step) {
        let MatrixStep::Plain { instruction, arithmetic, holders } = self else {
            unreachable!("a finished plan has placed its tiles")
        };
        for first in r.active_groups(instruction.lanes as usize) {
            plain_product(r, step, first, instruction, *arithmetic, holders);
        }
    }
}

fn plain_product(
    r: &mut Registers,
    step: &Step,
    first: usize,
    instruction: &Instruction,
    arithmetic: Arithmetic,
    holders: &[Vec<Holder>; 3],
) {
    let (active, lanes) = (r.active, instruction.lanes as usize);
    if arithmetic == Arithmetic::Origins {
        let present = 64 - active.part(first, lanes).leading_zeros() as usize;
        if step.ins.iter().step_by(2).all(|&reg| r.is_zero(reg, first..first + present)) {
            return step.outs.iter().for_each(|&out| r.of_mut(out)[first..][..present].fill(0));
        }
    }
    let mut regs = &step.ins[..];
    let [a, b, c] = [Operand::A, Operand::B, Operand::C].map(|operand| {
        let own = regs.split_off(..2 * instruction.elements(operand) as usize).expect("the planner counted them");
        let value = |&(lane, e): &Holder| {
            let lane = first + lane as usize;
            if active.has(lane) { r.wide(&own[2 * e as usize..], lane) } else { 0 }
        };
        holders[operand as usize].iter().map(value).collect::<Vec<u64>>()
    });
    let (m, n, k) = (instruction.m as usize, instruction.n as usize, instruction.k as usize);
    let factors = |row: usize, column: usize| (0..k).map(move |i| (row * k + i, (row / m * k + i) * n + column));
    let widen = |values: &[u64], ty: Type| values.iter().map(|&bits| Term::new(ty, bits)).collect::<Vec<_>>();
    let terms = match arithmetic {
        Arithmetic::Exact(types) | Arithmetic::Hopper(types) if types[2].is_float() => {
            [widen(&a, types[0]), widen(&b, types[1])]
        }
        _ => Default::default(),
    };
    for (i, &(lane, e)) in holders[2].iter().enumerate().filter(|(_, (lane, _))| active.has(first + *lane as usize)) {
        let pairs = factors(i / n, i % n);
        let floats = pairs.clone().map(|(x, y)| (terms[0][x], terms[1][y]));
        let result = match arithmetic {
            Arithmetic::Origins => pairs.fold(c[i], |origin, (x, y)| origin.max(a[x]).max(b[y])),
            Arithmetic::Hopper([.., Type::Float(format)]) => hopper_sum(floats, format, c[i]),
            Arithmetic::Exact([.., Type::Float(format)]) => {
                format.round_f64(floats.fold(format.to_f64(c[i]), |sum, (x, y)| x.value.mul_add(y.value, sum)))
            }
            _ => pairs.fold(c[i], |sum, (x, y)| sum.wrapping_add(a[x].wrapping_mul(b[y]))) & Type::I32.mask(),
        };
        r.set_wide(&step.outs[2 * e as usize..], first + lane as usize, result);
    }
}

/// A number with the exponent that it has in its own format, where a subnormal has the least normal one.
#[derive(Clone, Copy)]
struct Term {
    value: f64,
    exponent: i32,
}

impl Term {
    fn new(ty: Type, bits: u64) -> Term {
        let Type::Float(format) = ty else { unreachable!("float instructions have float operands") };
        let value = format.to_f64(bits);
        // A zero takes no part in choosing the largest exponent.
        let exponent =
            if value == 0.0 { -10_000 } else { ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).max(1 - format.bias()) };
        Term { value, exponent }
    }
}

/// One fused sum as an `sm_90` tensor core makes it.
fn hopper_sum(factors: impl Iterator<Item = (Term, Term)> + Clone, format: Float, c: u64) -> u64 {
    const KEPT_BITS: i32 = 25;
    let products = factors.map(|(a, b)| Term { value: a.value * b.value, exponent: a.exponent + b.exponent });
    let terms = products.chain([Term::new(Type::Float(format), c)]);
    let (plain, largest) =
        terms.clone().fold((-0.0, i32::MIN), |(sum, largest), term| (sum + term.value, largest.max(term.exponent)));
    if !f64::is_finite(plain) || largest < -1000 {
        return format.round_f64(plain);
    }
    let power_of_two = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    let scale = power_of_two(KEPT_BITS - largest);
    let sum = terms.map(|term| (term.value * scale) as i64).sum::<i64>() as f64 * power_of_two(largest - KEPT_BITS);
    let nearest = format.round_f64(sum);
    let overshoots = format == Float::F32 && format.to_f64(nearest).abs() > sum.abs() && sum.abs() < power_of_two(128);
    nearest - u64::from(overshoots)
}
