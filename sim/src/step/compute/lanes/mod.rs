//! The step functions that compute each lane from the same lane of their operands.
//!
//! Most are [`warpcheck_ir::eval`] with the op fixed, inside a loop that is compiled once for each instruction set.
//! The last operand of those is a scalar, which is zero where it is not needed.
#![expect(clippy::needless_range_loop, reason = "counted loops are what the compiler reliably unrolls and vectorises")]

use crate::mask::CHUNK;
use crate::step::{Chunk, Reg, Registers, Step, StepFn};
use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};
use std::cell::Cell;
use std::ops::Range;

/// The active chunks of the lanes' register file. It is made of cells, since a result may overwrite an operand.
#[derive(Clone, Copy)]
struct File<'a> {
    /// From the first active chunk of the first register.
    cells: &'a [Cell<Chunk>],
    chunks: usize,
}

impl<'a> File<'a> {
    #[inline(always)]
    fn new(lanes: &'a mut [Chunk], chunks: &Range<usize>) -> File<'a> {
        File {
            cells: Cell::from_mut(&mut lanes[chunks.start..]).as_slice_of_cells(),
            chunks: (chunks.end - chunks.start) as u32 as usize,
        }
    }

    #[inline(always)]
    fn len(self) -> usize {
        self.chunks
    }

    #[inline(always)]
    fn get(self, reg: Reg) -> &'a [Cell<Chunk>] {
        &self.cells[reg.index()..reg.index() + self.chunks]
    }

    #[inline(always)]
    fn all<const N: usize>(self, regs: &[Reg]) -> [&'a [Cell<Chunk>]; N] {
        let mut all = [&self.cells[..0]; N];
        for i in 0..N {
            all[i] = self.get(regs[i]);
        }
        all
    }
}

/// `f` on each lane of one chunk of the operands.
#[inline(always)]
fn apply<const N: usize, const M: usize>(
    ins: &[&[Cell<Chunk>]; N],
    chunk: usize,
    f: impl Fn([u32; N]) -> [u32; M],
) -> [Chunk; M] {
    let mut operands = [[0; CHUNK]; N];
    for i in 0..N {
        operands[i] = ins[i][chunk].get().0;
    }
    let mut results = [Chunk([0; CHUNK]); M];
    for lane in 0..CHUNK {
        let mut values = [0; N];
        for i in 0..N {
            values[i] = operands[i][lane];
        }
        let values = f(values);
        for i in 0..M {
            results[i].0[lane] = values[i];
        }
    }
    results
}

/// Runs `f`, compiled for the widest vectors that the machine has. Unlike `dispatch!`, it keeps the portable code out
/// of line, so that a step function is only a test and a jump.
#[inline(always)]
fn vectorised(r: &mut Registers, step: &Step, f: impl FnOnce(&mut Registers, &Step)) {
    #[inline(never)]
    fn portable(r: &mut Registers, step: &Step, f: impl FnOnce(&mut Registers, &Step)) {
        f(r, step);
    }
    #[cfg(target_arch = "x86_64")]
    match r.level {
        fearless_simd::Level::Avx512(simd) => {
            return simd.vectorize(
                #[inline(always)]
                move || f(r, step),
            );
        }
        fearless_simd::Level::Avx2(simd) => {
            return simd.vectorize(
                #[inline(always)]
                move || f(r, step),
            );
        }
        _ => {}
    }
    portable(r, step, f);
}

/// Runs a step with `N` operands in lanes, and a scalar after them.
#[inline(always)]
fn map<const N: usize>(r: &mut Registers, step: &Step, f: impl Fn([u32; N], u64) -> u32) {
    vectorised(
        r,
        step,
        #[inline(always)]
        move |r, step| {
            let scalar = r.scalar(step.operand(N));
            let file = File::new(&mut r.lanes, &r.chunks);
            let out = file.get(step.out());
            let ins = file.all(&step.inline[1..]);
            for chunk in 0..file.len() {
                let [result] = apply(
                    &ins,
                    chunk,
                    #[inline(always)]
                    |values| [f(values, scalar)],
                );
                out[chunk].set(result);
            }
        },
    );
}

/// Runs a step whose `N` operands and result are each a low and a high register.
#[inline(always)]
fn map_wide<const N: usize, const HALVES: usize>(r: &mut Registers, step: &Step, f: impl Fn([u64; N]) -> u64) {
    map_halves::<HALVES>(
        r,
        step,
        #[inline(always)]
        move |halves| {
            let mut values = [0; N];
            for i in 0..N {
                values[i] = u64::from(halves[2 * i]) | u64::from(halves[2 * i + 1]) << 32;
            }
            let result = f(values);
            [result as u32, (result >> 32) as u32]
        },
    );
}

/// [`map_wide`] for a function that takes and gives the halves as they are, which saves shuffles.
#[inline(always)]
fn map_halves<const HALVES: usize>(r: &mut Registers, step: &Step, f: impl Fn([u32; HALVES]) -> [u32; 2]) {
    vectorised(
        r,
        step,
        #[inline(always)]
        move |r, step| {
            let file = File::new(&mut r.lanes, &r.chunks);
            let [low, high] = file.all(&step.outs);
            let ins = file.all::<HALVES>(&step.ins);
            for chunk in 0..file.len() {
                #[expect(clippy::redundant_closure, reason = "a call through a reference is not always inlined")]
                let results = apply(
                    &ins,
                    chunk,
                    #[inline(always)]
                    |halves| f(halves),
                );
                low[chunk].set(results[0]);
                high[chunk].set(results[1]);
            }
        },
    );
}

/// [`map`] for a step that gives a mask.
#[inline(always)]
fn test<const N: usize>(r: &mut Registers, step: &Step, f: impl Fn([u32; N], u32) -> bool) {
    dispatch!(r.level, simd => {
        let scalar = r.scalar(step.operand(N)) as u32;
        // It makes whole words of a mask, as a wider load right after narrower stores has to wait for them.
        let words = r.chunks.start / 4..r.chunks.end.div_ceil(4);
        let file = File::new(&mut r.lanes, &(4 * words.start..4 * words.end));
        let ins: [_; N] = file.all(&step.inline[1..]);
        for (word, out) in r.masks[step.out().index()].0[words].iter_mut().enumerate() {
            let mut four = ins;
            let mut bits = 0;
            for i in 0..N {
                four[i] = &ins[i][4 * word..][..4];
            }
            for chunk in 0..4 {
                let [holds] = apply(&four, chunk, #[inline(always)] |values| [if f(values, scalar) { u32::MAX } else { 0 }]);
                bits |= mask32x16::from_vector(u32x16::load_array(simd, holds.0).cast_signed()).to_bitmask() << (chunk * CHUNK);
            }
            *out = bits;
        }
    });
}

/// Makes a step function for whichever of the listed variants `$value` is, with that variant as the constant `$name`.
macro_rules! step_fn_for {
    ($value:expr, $name:ident: $kind:ident [$($variant:ident)*] => $function:expr) => {
        match $value {
            $($kind::$variant => {
                const $name: $kind = $kind::$variant;
                Some($function as StepFn)
            })*
            #[allow(unreachable_patterns)]
            _ => None,
        }
    };
}

// These come after the macro, which they use.
mod arithmetic;
mod convert;
mod scalar;
mod select;

pub use arithmetic::*;
pub use convert::*;
pub use scalar::*;
pub use select::*;
