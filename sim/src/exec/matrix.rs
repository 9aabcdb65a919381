//! Matrix instructions: a tiled `f32` kernel that works where the operands lie, and a plain one for everything else.

use super::registers::Registers;
use super::subgroup::place_in_rows;
use crate::mask::CHUNK;
use crate::plan::{Reg, Step};
use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use warpcheck_ir::matrix::{Instruction, Operand};
use warpcheck_ir::{Float, Type};

/// A lane of a subgroup, and an element of that lane.
type Holder = (u32, u32);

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
        match self {
            MatrixStep::Tiled(tiling) => tiling.run(r, step),
            MatrixStep::Plain { instruction, arithmetic, holders } => {
                for first in r.active_groups(instruction.lanes as usize) {
                    plain_product(r, step, first, instruction, *arithmetic, holders);
                }
            }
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
        let any = |&reg: &Reg| r.of(reg)[first..][..present].iter().fold(0, |any, origin| any | origin) != 0;
        if !step.ins.iter().step_by(2).any(any) {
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

/// The rows of the result that the kernel keeps in SIMD registers at a time.
const ROWS: usize = 4;

/// An instruction as `sums[i][..] += scalars[i][k] * vectors[k][..]`, where each `[..]` is 16 lanes of one register.
///
/// The step's operands are the registers of the scalars, of the vectors and of the sums.
pub struct Tiling {
    lanes: usize,
    /// For each `k`, the holders of the first tile's first scalar and of its vector. Their elements index the operands.
    terms: Vec<[Holder; 2]>,
    /// The lanes between one row's scalar and the next's.
    scalar_stride: usize,
    tiles: Vec<Tile>,
    /// If the product is taken transposed, the pairs of elements of A and of C that must first be put into rows.
    pub regrouped: Option<[Vec<[usize; 2]>; 2]>,
}

struct Tile {
    /// How many lanes past the first tile's its scalars and its vectors are.
    shifts: [usize; 2],
    sums: [Holder; ROWS],
}

impl Tiling {
    pub fn of(instruction: &Instruction) -> Option<Tiling> {
        let [a, b, c] = [Operand::A, Operand::B, Operand::C].map(|operand| instruction.holders(operand));
        let (m, n, k) = (instruction.m as usize, instruction.n as usize, instruction.k as usize);
        let counts = [Operand::A, Operand::B].map(|operand| instruction.elements(operand));
        let blocks = instruction.blocks as usize;
        Tiling::fit(instruction, [blocks * m, m, n, k], counts[0], [&a, &b, &c]).or_else(|| {
            (instruction.lanes == 32 && m == 16 && blocks == 1).then_some(())?;
            let ((a, a_pairs), (c, c_pairs)) = (regroup(&a, k)?, regroup(&c, n)?);
            let transposed = [transpose(&b, n), transpose(&a, k), transpose(&c, n)];
            let tiling = Tiling::fit(instruction, [n, n, m, k], counts[1], transposed.each_ref().map(Vec::as_slice))?;
            Some(Tiling { regrouped: Some([a_pairs, c_pairs]), ..tiling })
        })
    }

    /// `rows` counts those of all blocks, and `m` those of one.
    fn fit(
        instruction: &Instruction,
        [rows, m, n, k]: [usize; 4],
        scalar_regs: u32,
        [scalars, vectors, sums]: [&[Holder]; 3],
    ) -> Option<Tiling> {
        (m.is_multiple_of(ROWS) && n.is_multiple_of(CHUNK)).then_some(())?;
        let scalar_stride = scalars[k].0.checked_sub(scalars[0].0).filter(|stride| matches!(stride, 1 | 4))? as usize;
        let past = |(lane, e): Holder, lanes: usize| (lane + lanes as u32, e);
        let in_a_row = |holders: &[Holder], start: Holder| {
            start.0.is_multiple_of(CHUNK as u32) && (0..CHUNK).all(|j| holders[j] == past(start, j))
        };
        let mut tiles = Vec::new();
        for (row, column) in
            (0..rows).step_by(ROWS).flat_map(|row| (0..n).step_by(CHUNK).map(move |column| (row, column)))
        {
            let vector = |i: usize| &vectors[(row / m * k + i) * n + column..];
            let shifts = [
                scalars[row * k].0.checked_sub(scalars[0].0)? as usize,
                vector(0)[0].0.checked_sub(vectors[0].0)? as usize,
            ];
            let scalars_fit = |i: usize| {
                (0..ROWS).all(|r| scalars[(row + r) * k + i] == past(scalars[i], shifts[0] + r * scalar_stride))
            };
            let terms_fit = (0..k).all(|i| scalars_fit(i) && in_a_row(vector(i), past(vectors[i * n], shifts[1])));
            let rows: [&[Holder]; ROWS] = std::array::from_fn(|r| &sums[(row + r) * n + column..]);
            (terms_fit && rows.iter().all(|row| in_a_row(row, row[0]))).then_some(())?;
            tiles.push(Tile { shifts, sums: rows.map(|row| row[0]) });
        }
        let terms = (0..k).map(|i| [scalars[i], (vectors[i * n].0, vectors[i * n].1 + scalar_regs)]).collect();
        (k <= MOST_TERMS).then_some(Tiling {
            lanes: instruction.lanes as usize,
            terms,
            scalar_stride,
            tiles,
            regrouped: None,
        })
    }

    fn run(&self, r: &mut Registers, step: &Step) {
        let mut places = [[0; 2]; MOST_TERMS];
        let places = &mut places[..self.terms.len()];
        for (place, term) in places.iter_mut().zip(&self.terms) {
            *place = term.map(|(lane, e)| step.ins[e as usize].0 * CHUNK as u32 + lane);
        }
        match self.scalar_stride {
            1 => dispatch!(r.level, simd => self.multiply::<_, 1>(simd, r, step, places)),
            _ => dispatch!(r.level, simd => self.multiply::<_, 4>(simd, r, step, places)),
        }
    }

    #[inline(always)]
    fn multiply<S: Simd, const STRIDE: usize>(&self, simd: S, r: &mut Registers, step: &Step, places: &[[u32; 2]]) {
        let (firsts, before) = (r.active_groups(self.lanes), &step.ins[step.ins.len() - step.outs.len()..]);
        let file: &mut [f32] = bytemuck::cast_slice_mut(&mut r.lanes);
        for first in firsts {
            for tile in &self.tiles {
                let at = |regs: &[Reg], (lane, e): Holder| regs[e as usize].index() * CHUNK + first + lane as usize;
                let mut sums = [f32x16::splat(simd, 0.0); ROWS];
                for row in 0..ROWS {
                    sums[row] = f32x16::from_slice(simd, &file[at(before, tile.sums[row])..][..CHUNK]);
                }
                let (scalars, vectors) = (&file[first + tile.shifts[0]..], &file[first + tile.shifts[1]..]);
                for &[scalar, vector] in places {
                    let (scalar, vector) = (scalar as usize, vector as usize);
                    let vector = f32x16::from_slice(simd, &vectors[vector..vector + CHUNK]);
                    let scalars = &scalars[scalar..scalar + (ROWS - 1) * STRIDE + 1];
                    for row in 0..ROWS {
                        sums[row] = f32x16::splat(simd, scalars[row * STRIDE]).mul_add_precise(vector, sums[row]);
                    }
                }
                for row in 0..ROWS {
                    sums[row].store_slice(&mut file[at(&step.outs, tile.sums[row])..][..CHUNK]);
                }
            }
        }
    }
}

const MOST_TERMS: usize = 128;

fn transpose(holders: &[Holder], columns: usize) -> Vec<Holder> {
    (0..columns).flat_map(|column| holders[column..].iter().step_by(columns).copied()).collect()
}

/// The holders of 16 rows once [`place_in_rows`] has been applied to each element of rows 0 to 7 paired with that of
/// rows 8 to 15, and those pairs.
fn regroup(holders: &[Holder], columns: usize) -> Option<(Vec<Holder>, Vec<[usize; 2]>)> {
    let mut pairs: Vec<[usize; 2]> =
        (0..columns).map(|at| [at, at + 8 * columns].map(|i| holders[i].1 as usize)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let moved = |&(lane, e): &Holder| {
        let pair = pairs.iter().find(|pair| pair.contains(&(e as usize)))?;
        let place = place_in_rows(usize::from(pair[1] == e as usize), lane as usize);
        Some((place as u32 % 32, pair[place / 32] as u32))
    };
    Some((holders.iter().map(moved).collect::<Option<_>>()?, pairs))
}
