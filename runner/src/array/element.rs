//! Converts between elements, their bits and their bytes.

use fearless_simd::{Level, dispatch};
use warpcheck_ir::{Float, Type};

/// The bits of element `index` of `bytes`, in which each element has whole bytes.
#[inline(always)]
pub(super) fn bits_at(element: Type, bytes: &[u8], index: usize) -> u64 {
    let size = element.bytes() as usize;
    let mut word = [0; 8];
    word[..size].copy_from_slice(&bytes[index * size..][..size]);
    u64::from_le_bytes(word) & element.mask()
}

/// Calls `work` with `element` as a constant if it is a common type, so that its loops are compiled for that type and
/// for the machine's SIMD. `work` must be `#[inline(always)]`.
#[inline(always)]
pub(crate) fn specialised<T>(element: Type, work: impl FnOnce(Type) -> T) -> T {
    macro_rules! specialise_for {
        ($($common:expr),*) => { $(if element == $common { return dispatch!(Level::new(), _ => work($common)); })* };
    }
    specialise_for!(Type::F32, Type::F16, Type::BF16, Type::F64, Type::I8, Type::I32);
    specialise_for!(Type::Float(Float::F8E4M3FN), Type::Float(Float::F8E4M3FNUZ));
    work(element)
}

/// Fills `bytes` with the elements `bits(first)`, `bits(first + 1)` and so on.
#[inline(always)]
pub(crate) fn fill(element: Type, first: usize, bytes: &mut [u8], bits: impl Fn(usize) -> u64) {
    #[inline(always)]
    fn sized<const N: usize>(first: usize, bytes: &mut [u8], mask: u64, bits: impl Fn(usize) -> u64) {
        // Stores to a local block cannot alias what `bits` reads, so the loop vectorises.
        const BLOCK: usize = 64;
        for (slots, first) in bytes.chunks_mut(BLOCK * N).zip((first..).step_by(BLOCK)) {
            let mut block = [[0; N]; BLOCK];
            for (index, slot) in block[..slots.len() / N].iter_mut().enumerate() {
                slot.copy_from_slice(&(bits(first + index) & mask).to_le_bytes()[..N]);
            }
            slots.copy_from_slice(&block.as_flattened()[..slots.len()]);
        }
    }
    match element.bytes() {
        1 => sized::<1>(first, bytes, element.mask(), bits),
        2 => sized::<2>(first, bytes, element.mask(), bits),
        4 => sized::<4>(first, bytes, element.mask(), bits),
        _ => sized::<8>(first, bytes, element.mask(), bits),
    }
}

/// The bits of the value of `element` nearest to `number`.
#[inline(always)]
pub(crate) fn encode(element: Type, number: f64) -> u64 {
    match element {
        Type::Float(format) => format.round_f64(number),
        _ => number as i64 as u64 & element.mask(),
    }
}

#[inline(always)]
pub(crate) fn decode(element: Type, bits: u64) -> f64 {
    match element {
        Type::F32 => Float::F32.to_f64(bits),
        Type::Float(format) => format.to_f64(bits),
        Type::BOOL => bits as f64,
        _ => element.signed(bits) as f64,
    }
}

/// The largest finite value of `format`.
#[inline(always)]
pub(crate) fn max_finite(format: Float) -> f64 {
    format.to_f64(format.largest())
}

/// The smallest positive normal value of `format`.
pub(crate) fn min_normal(format: Float) -> f64 {
    2f64.powi(1 - format.bias())
}
