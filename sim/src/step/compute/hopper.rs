//! Sums as an `sm_90` tensor core makes them: each term is cut to a fixed number of bits below the largest one's
//! exponent.
//!
//! The 16 rows of a column are summed side by side, as 32-bit integers. A column that does not fit those, or that has
//! a number which is not finite, is summed again in `f64`.

use super::matrix::Holder;
use super::rows::regroup_holders;
use crate::mask::CHUNK;
use crate::step::{Registers, Step};
use fearless_simd::{Simd, dispatch, f32x16, i32x16, prelude::*};
use warpcheck_ir::Float;
use warpcheck_ir::matrix::{Instruction, Operand};

const KEPT_BITS: i32 = 25;
/// A zero takes no part in choosing the largest exponent.
const EXPONENT_OF_ZERO: i32 = -10_000;
const EXPONENT_OF_NON_FINITE: i32 = 100_000;
/// With the largest exponent within this, no product that matters leaves the normal range of `f32`.
const SAFE_EXPONENT: i32 = 90;

const WARP: usize = 32;
const MAX_TERMS: usize = 16;
/// The most registers that hold B.
const MAX_B_ELEMENTS: usize = 16;

/// An instruction of 16 rows. The step's operands are B, and then A and C as [`super::rows`] regroups them, all as
/// `f32`.
///
/// A result that is narrower than `f32` is rounded to odd, so that converting it rounds only once.
pub struct HopperProduct {
    /// Those that A, B and C had.
    formats: [Float; 3],
    b_elements: usize,
    /// For each `k`, who holds the first row of A. Its element indexes the operands.
    a: Vec<Holder>,
    /// Column by column, where each element of B is among those of a warp, register by register.
    b: Vec<u16>,
    /// For each column, who holds its first row.
    c: Vec<Holder>,
    /// The pairs of elements of A and of C that must first be put into rows.
    pub regrouped: [Vec<[usize; 2]>; 2],
}

impl HopperProduct {
    pub fn new(instruction: &Instruction, formats: [Float; 3]) -> Option<HopperProduct> {
        let n = instruction.n as usize;
        let k = instruction.k as usize;
        let b_elements = instruction.elements(Operand::B) as usize;
        if instruction.m as usize != CHUNK || !k.is_multiple_of(2) || k > MAX_TERMS || b_elements > MAX_B_ELEMENTS {
            return None;
        }
        let (a, a_pairs) = regroup_holders(&instruction.holders(Operand::A), k)?;
        let (c, c_pairs) = regroup_holders(&instruction.holders(Operand::C), n)?;
        let b = instruction.holders(Operand::B);
        let place = |(lane, e): Holder| (e as usize * WARP + lane as usize) as u16;
        Some(HopperProduct {
            formats,
            b_elements,
            a: a[..k].iter().map(|&(lane, e)| (lane, e + b_elements as u32)).collect(),
            b: (0..n).flat_map(|column| b[column..].iter().step_by(n).copied().map(place)).collect(),
            c: c[..n].to_vec(),
            regrouped: [a_pairs, c_pairs],
        })
    }

    pub fn run(&self, r: &mut Registers, step: &Step) {
        dispatch!(r.level, simd => match self.a.len() {
            4 => self.multiply::<_, 4>(simd, r, step),
            8 => self.multiply::<_, 8>(simd, r, step),
            _ => self.multiply::<_, MAX_TERMS>(simd, r, step),
        });
    }

    #[inline(always)]
    fn multiply<S: Simd, const K: usize>(&self, simd: S, r: &mut Registers, step: &Step) {
        const B_SIZE: usize = MAX_B_ELEMENTS * WARP;
        let [a_format, b_format, format] = self.formats;
        let sums_before = &step.ins[step.ins.len() - step.outs.len()..];
        let firsts = r.active_groups(WARP);
        let file: &mut [[f32; CHUNK]] = bytemuck::cast_slice_mut(&mut r.lanes);
        let mut b = [0.0; B_SIZE];
        let mut b_exponents = [0; B_SIZE];
        for first in firsts {
            let chunk = |regs: &[crate::step::Reg], (lane, e): Holder| {
                regs[e as usize].index() + (first + lane as usize) / CHUNK
            };
            for part in 0..self.b_elements * WARP / CHUNK {
                let holder = ((part * CHUNK % WARP) as u32, (part * CHUNK / WARP) as u32);
                let values = f32x16::load_array(simd, file[chunk(&step.ins, holder)]);
                values.store_slice(&mut b[part * CHUNK..][..CHUNK]);
                exponents(simd, b_format, values).store_slice(&mut b_exponents[part * CHUNK..][..CHUNK]);
            }
            let mut a = [f32x16::splat(simd, 0.0); K];
            let mut a_exponents = [i32x16::splat(simd, 0); K];
            for i in 0..K {
                a[i] = f32x16::load_array(simd, file[chunk(&step.ins, self.a[i])]);
                a_exponents[i] = exponents(simd, a_format, a[i]);
            }
            for (places, &holder) in self.b.as_chunks::<K>().0.iter().zip(&self.c) {
                let c = f32x16::load_array(simd, file[chunk(sums_before, holder)]);
                let mut largest = [exponents(simd, format, c); 2];
                for i in 0..K {
                    largest[i % 2] = largest[i % 2].max(a_exponents[i] + b_exponents[usize::from(places[i]) % B_SIZE]);
                }
                let largest = largest[0].max(largest[1]);
                let has_no_terms = largest.simd_lt(EXPONENT_OF_ZERO / 2);
                let largest = has_no_terms.select(i32x16::splat(simd, 0), largest);

                let scale: f32x16<S> = ((i32x16::splat(simd, 127 + KEPT_BITS) - largest) << 23).bitcast();
                let mut halves: [i32x16<S>; 2] = [(c * scale).to_int(), i32x16::splat(simd, 0)];
                for i in 0..K {
                    let term: i32x16<S> = (a[i] * b[usize::from(places[i]) % B_SIZE] * scale).to_int();
                    halves[i % 2] += term;
                }

                let rough = halves[0].to_float::<f32x16<S>>() + halves[1].to_float::<f32x16<S>>();
                let is_negative_zero = c.bitcast::<i32x16<S>>().simd_eq(i32::MIN);
                let is_unusual = largest.abs().simd_gt(SAFE_EXPONENT)
                    | rough.abs().simd_gt(2.1e9)
                    | (has_no_terms & is_negative_zero);
                file[chunk(&step.outs, holder)] = if is_unusual.any_true() {
                    let column = places.map(|place| b[usize::from(place)]);
                    self.exact_column(&a.map(|values| values.to_array()), &column, c.to_array())
                } else {
                    let unit: f32x16<S> = ((largest + (127 - KEPT_BITS)) << 23).bitcast();
                    (truncated(simd, halves[0] + halves[1], format != Float::F32) * unit).to_array()
                };
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn exact_column(&self, a: &[[f32; CHUNK]], b: &[f32], c: [f32; CHUNK]) -> [f32; CHUNK] {
        std::array::from_fn(|row| {
            let terms = a.iter().zip(b).map(|(a, &b)| [f64::from(a[row]), f64::from(b)]);
            exact_sum(self.formats, terms, c[row].into())
        })
    }
}

/// The exponents that numbers have in their own format, where a subnormal has the least normal one.
#[inline(always)]
fn exponents<S: Simd>(simd: S, format: Float, values: f32x16<S>) -> i32x16<S> {
    let magnitudes = values.bitcast::<i32x16<S>>() & i32::MAX;
    let fields = magnitudes >> 23;
    let finite = (fields - 127).max(1 - format.bias());
    let non_zero = fields.simd_eq(0xFF).select(i32x16::splat(simd, EXPONENT_OF_NON_FINITE), finite);
    magnitudes.simd_eq(0).select(i32x16::splat(simd, EXPONENT_OF_ZERO), non_zero)
}

/// Rounds toward zero, or to odd.
#[inline(always)]
fn truncated<S: Simd>(simd: S, sums: i32x16<S>, to_odd: bool) -> f32x16<S> {
    let nearest: f32x16<S> = sums.to_float();
    let back: i32x16<S> = nearest.to_int();
    let bits: i32x16<S> = nearest.bitcast();
    let bits = back.abs().simd_gt(sums.abs()).select(bits - 1, bits);
    let sticky = back.simd_eq(sums).select(i32x16::splat(simd, 0), i32x16::splat(simd, to_odd.into()));
    (bits | sticky).bitcast()
}

/// One element of the result, rounded to its own format.
fn exact_sum(formats: [Float; 3], terms: impl Iterator<Item = [f64; 2]> + Clone, c: f64) -> f32 {
    let exponent = |format: Float, value: f64| match value {
        0.0 => EXPONENT_OF_ZERO,
        _ => ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).max(1 - format.bias()),
    };
    let [a_format, b_format, format] = formats;
    let exponents = terms.clone().map(|[a, b]| exponent(a_format, a) + exponent(b_format, b));
    let largest = exponents.fold(exponent(format, c), i32::max);
    let mut sum = terms.clone().fold(c, |sum, [a, b]| sum + a * b);
    if sum.is_finite() && largest > EXPONENT_OF_ZERO / 2 {
        // The terms become whole numbers, whose sum is exact.
        let scale = 2f64.powi(KEPT_BITS - largest);
        sum = terms.fold((c * scale).trunc() + 0.0, |sum, [a, b]| sum + (a * b * scale).trunc()) / scale;
    }
    let nearest = format.round_f64(sum);
    let overshoots = format == Float::F32 && format.to_f64(nearest).abs() > sum.abs() && sum.abs() < 2f64.powi(128);
    format.to_f64(nearest - u64::from(overshoots)) as f32
}
