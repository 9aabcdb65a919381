//! The fast path of the matrix instructions: `f32` sums, taken straight from the registers that hold the fragments.

use super::matrix::Holder;
use super::rows::regroup_holders;
use crate::mask::CHUNK;
use crate::step::{Reg, Registers};
use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use warpcheck_ir::matrix::{Instruction, Operand};

/// The rows of the result that are kept in SIMD registers at a time.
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
        let m = instruction.m as usize;
        let n = instruction.n as usize;
        let k = instruction.k as usize;
        let counts = [Operand::A, Operand::B].map(|operand| instruction.elements(operand));
        let blocks = instruction.blocks as usize;
        Tiling::fit(instruction, [blocks * m, m, n, k], counts[0], [&a, &b, &c]).or_else(|| {
            if instruction.lanes != 32 || m != 16 || blocks != 1 {
                return None;
            }
            let (a, a_pairs) = regroup_holders(&a, k)?;
            let (c, c_pairs) = regroup_holders(&c, n)?;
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
        if !m.is_multiple_of(ROWS) || !n.is_multiple_of(CHUNK) {
            return None;
        }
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
            if !terms_fit || !rows.iter().all(|row| in_a_row(row, row[0])) {
                return None;
            }
            tiles.push(Tile { shifts, sums: rows.map(|row| row[0]) });
        }
        let terms = (0..k).map(|i| [scalars[i], (vectors[i * n].0, vectors[i * n].1 + scalar_regs)]).collect();
        Some(Tiling { lanes: instruction.lanes as usize, terms, scalar_stride, tiles, regrouped: None })
    }

    pub fn place(&self, outs: &[Reg], ins: &[Reg]) -> Tiles {
        let at = |regs: &[Reg], (lane, e): Holder| regs[e as usize].0 * CHUNK as u32 + lane;
        let chunks = |regs: &[Reg], tile: &Tile| tile.sums.map(|holder| at(regs, holder) / CHUNK as u32);
        let place = |tile: &Tile| PlacedTile {
            shifts: tile.shifts,
            before: chunks(&ins[ins.len() - outs.len()..], tile),
            after: chunks(outs, tile),
        };
        Tiles {
            lanes: self.lanes,
            scalar_stride: self.scalar_stride,
            terms: self
                .terms
                .iter()
                .map(|&[scalar, vector]| [at(ins, scalar), at(ins, vector) / CHUNK as u32])
                .collect(),
            tiles: self.tiles.iter().map(place).collect(),
        }
    }
}

/// A [`Tiling`] on real registers. Places count from a subgroup's first lane: scalars' in lanes, and the rest in
/// chunks.
pub struct Tiles {
    lanes: usize,
    scalar_stride: usize,
    terms: Vec<[u32; 2]>,
    tiles: Vec<PlacedTile>,
}

struct PlacedTile {
    shifts: [usize; 2],
    before: [u32; ROWS],
    after: [u32; ROWS],
}

impl Tiles {
    pub fn run(&self, r: &mut Registers) {
        match self.scalar_stride {
            1 => dispatch!(r.level, simd => self.run_on::<_, 1, ROWS>(simd, r)),
            _ => dispatch!(r.level, simd => self.run_on::<_, 4, { 4 * ROWS - 3 }>(simd, r)),
        }
    }

    /// It takes eight sums at a time to keep a processor busy. Where a row is one register, that is two tiles.
    #[inline(always)]
    fn run_on<S: Simd, const STRIDE: usize, const SPAN: usize>(&self, simd: S, r: &mut Registers) {
        if size_of::<S::f32s>() >= size_of::<[f32; CHUNK]>() && self.tiles.len().is_multiple_of(2) {
            self.multiply::<S, STRIDE, SPAN, 2>(simd, r);
        } else {
            self.multiply::<S, STRIDE, SPAN, 1>(simd, r);
        }
    }

    /// Works on `N` tiles at a time. `SPAN` is the lanes from a tile's first scalar to its last.
    #[inline(always)]
    fn multiply<S: Simd, const STRIDE: usize, const SPAN: usize, const N: usize>(&self, simd: S, r: &mut Registers) {
        let firsts = r.active_groups(self.lanes);
        let terms = &self.terms[..];
        let whole_file: &mut [[f32; CHUNK]] = bytemuck::cast_slice_mut(&mut r.lanes);
        for first in firsts {
            let file = &mut whole_file[first / CHUNK..];
            for tiles in self.tiles.as_chunks::<N>().0 {
                let mut sums = [[f32x16::splat(simd, 0.0); ROWS]; N];
                let mut operands = [(&[][..], &[][..]); N];
                for (i, tile) in tiles.iter().enumerate() {
                    for (sum, &chunk) in sums[i].iter_mut().zip(&tile.before) {
                        *sum = f32x16::load_array(simd, file[chunk as usize]);
                    }
                    operands[i] = (&file.as_flattened()[tile.shifts[0]..], &file[tile.shifts[1] / CHUNK..]);
                }
                for &[scalar, vector] in terms {
                    for (sums, (scalars, vectors)) in sums.iter_mut().zip(operands) {
                        let scalars = &scalars[scalar as usize..scalar as usize + SPAN];
                        let vector = f32x16::load_array(simd, vectors[vector as usize]);
                        for (row, sum) in sums.iter_mut().enumerate() {
                            *sum = f32x16::splat(simd, scalars[row * STRIDE]).mul_add_precise(vector, *sum);
                        }
                    }
                }
                for (sums, tile) in sums.iter().zip(tiles) {
                    for (sum, &chunk) in sums.iter().zip(&tile.after) {
                        file[chunk as usize] = sum.to_array();
                    }
                }
            }
        }
    }
}

fn transpose(holders: &[Holder], columns: usize) -> Vec<Holder> {
    (0..columns).flat_map(|column| holders[column..].iter().step_by(columns).copied()).collect()
}
