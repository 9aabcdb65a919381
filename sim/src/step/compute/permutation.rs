//! A shuffle whose sources the planner knows.

use crate::mask::CHUNK;
use crate::step::{QUARTER, Registers, Step};
use fearless_simd::{dispatch, prelude::*, u8x16};

/// For every four lanes, the first of four neighbouring sources, and which of their bytes to take.
pub struct Permutation(Vec<(u32, [u8; 4 * QUARTER])>);

impl Permutation {
    /// Gives nothing if some four lanes' sources lie too far apart. A lane with no source gets zero.
    pub fn of(sources: &[Option<usize>]) -> Option<Permutation> {
        let quarter = |sources: &[Option<usize>; QUARTER]| {
            let first = sources.iter().flatten().min().copied().unwrap_or(0);
            let byte = |at: usize| sources[at / 4].map_or(u8::MAX, |source| (4 * (source - first) + at % 4) as u8);
            sources
                .iter()
                .flatten()
                .all(|source| source - first < QUARTER)
                .then(|| (first as u32, std::array::from_fn(byte)))
        };
        sources.as_chunks().0.iter().map(quarter).collect::<Option<_>>().map(Permutation)
    }

    pub fn run(&self, r: &mut Registers, step: &Step) {
        let from = step.operand(0).index() * CHUNK;
        let to = step.out().index() * CHUNK;
        let file: &mut [u32] = bytemuck::cast_slice_mut(&mut r.lanes);
        let chunks = self.0.as_chunks::<{ CHUNK / QUARTER }>().0[r.chunks.clone()].iter().zip(r.chunks.clone());
        dispatch!(r.level, simd => {
            for (quarters, chunk) in chunks {
                let mut moved = [u8x16::splat(simd, 0); CHUNK / QUARTER];
                for (moved, &(first, picks)) in moved.iter_mut().zip(quarters) {
                    let sources = u8x16::from_slice(simd, bytemuck::cast_slice(&file[from + first as usize..][..QUARTER]));
                    *moved = sources.swizzle_dyn_precise(u8x16::load_array(simd, picks));
                }
                let [a, b, c, d] = moved;
                let lanes: [u32; CHUNK] = bytemuck::cast(a.combine(b).combine(c.combine(d)).to_array());
                file[to + chunk * CHUNK..][..CHUNK].copy_from_slice(&lanes);
            }
        });
    }
}
