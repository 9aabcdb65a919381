//! Regroups NVIDIA's matrix fragments, so that the fast product finds a row in consecutive lanes.

use super::matrix::Holder;
use crate::step::{Registers, Step};
use fearless_simd::{dispatch, prelude::*, u32x16};

/// Where lane `lane` of the `register`th of a pair goes, among the pair's 64 values in a subgroup of 32.
///
/// NVIDIA's fragments give consecutive rows to every fourth lane; this brings 16 of them side by side.
pub const fn place_in_rows(register: usize, lane: usize) -> usize {
    lane % 4 * 16 + register * 8 + lane / 4
}

/// The holders of 16 rows once [`place_in_rows`] has been applied to each element of rows 0 to 7 paired with that of
/// rows 8 to 15, and those pairs.
pub fn regroup_holders(holders: &[Holder], columns: usize) -> Option<(Vec<Holder>, Vec<[usize; 2]>)> {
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

#[inline(always)]
fn regroup<const INTO_ROWS: bool>(r: &mut Registers, step: &Step) {
    dispatch!(r.level, simd => {
        let file = &mut r.lanes[..];
        let ins = [step.ins[0], step.ins[1]];
        let outs = [step.outs[0], step.outs[1]];
        for chunk in (r.chunks.start / 2..r.chunks.end.div_ceil(2)).map(|pair| 2 * pair) {
            let mut v = [u32x16::splat(simd, 0); 4];
            for i in 0..4 {
                v[i] = u32x16::load_array(simd, file[ins[i / 2].index() + chunk + i % 2].0);
            }
            for _ in 0..2 {
                v = if INTO_ROWS {
                    let (first_even, first_odd) = v[0].deinterleave(v[1]);
                    let (second_even, second_odd) = v[2].deinterleave(v[3]);
                    [first_even, second_even, first_odd, second_odd]
                } else {
                    let (first_low, first_high) = v[0].interleave(v[2]);
                    let (second_low, second_high) = v[1].interleave(v[3]);
                    [first_low, first_high, second_low, second_high]
                };
            }
            for i in 0..4 {
                file[outs[i / 2].index() + chunk + i % 2].0 = v[i].to_array();
            }
        }
    });
}

pub fn into_rows(r: &mut Registers, step: &Step) {
    regroup::<true>(r, step);
}

pub fn out_of_rows(r: &mut Registers, step: &Step) {
    regroup::<false>(r, step);
}
