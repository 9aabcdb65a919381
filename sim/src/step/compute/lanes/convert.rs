//! Conversions between number formats, and the fields of a word.

use super::{Chunk, File, Registers, StepFn, map};
use crate::step::Step;
use fearless_simd::{dispatch, prelude::*, u32x16};
use warpcheck_ir::{Convert, Float, Type, eval};

pub fn convert(op: Convert, from: Type, to: Type) -> Option<StepFn> {
    match (from, to) {
        (Type::I32, Type::F32) => step_fn_for!(op, OP: Convert [SignedToFloat UnsignedToFloat] => |r: &mut _, s: &_| {
            map(r, s, #[inline(always)] |[a], _| eval::convert(OP, Type::I32, Type::F32, a.into()) as u32)
        }),
        (Type::F32, Type::I32) if op == Convert::FloatToSigned => Some(truncate_to_signed),
        (Type::F32, Type::I32) => step_fn_for!(op, OP: Convert [FloatToUnsigned] => |r: &mut _, s: &_| {
            map(r, s, #[inline(always)] |[a], _| eval::convert(OP, Type::F32, Type::I32, a.into()) as u32)
        }),
        (Type::F32, Type::Float(to)) => {
            step_fn_for!(to, TO: Float [F16 BF16 F8E4M3FN F8E5M2 F8E4M3FNUZ F8E5M2FNUZ] => |r: &mut _, s: &_| {
                map(r, s, #[inline(always)] |[a], _| TO.round_f32(f32::from_bits(a)))
            })
        }
        _ => None,
    }
}

/// The compiler does not vectorise a saturating conversion by itself.
fn truncate_to_signed(r: &mut Registers, step: &Step) {
    dispatch!(r.level, simd => {
        let file = File::new(&mut r.lanes, &r.chunks);
        for (out, a) in file.get(step.out()).iter().zip(file.get(step.operand(0))) {
            let floats = fearless_simd::f32x16::from_bits(u32x16::load_array(simd, a.get().0));
            out.set(Chunk(floats.to_int_precise::<fearless_simd::i32x16<_>>().cast_unsigned().to_array()));
        }
    });
}

/// The bits that a field operand picks: its high half is their position, and its low half their mask.
#[inline(always)]
fn pick(word: u32, field: u64) -> u32 {
    word.wrapping_shr((field >> 32) as u32) & field as u32
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// The processor's own conversion, which takes a quarter of the instructions. It fills a register for each half of
    /// the words, if the step has two.
    fn widen_f16_with_f16c(avx2: Avx2, r: &mut Registers, step: &Step) {
        use fearless_simd::f32x8;
        use std::arch::x86_64::*;
        let file = File::new(&mut r.lanes, &r.chunks);
        let words = file.get(step.operand(0));
        let low = file.get(step.out());
        let high = step.outs.get(1).map(|&out| file.get(out));
        let apart = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
        let sort = |words: __m256i| _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_shuffle_epi8(words, apart));
        let widen = |halves: [__m128i; 2]| {
            let [first, second]: [f32x8<_>; 2] =
                [_mm256_cvtph_ps(halves[0]).simd_into(avx2), _mm256_cvtph_ps(halves[1]).simd_into(avx2)];
            Chunk(first.combine(second).to_bits().to_array())
        };
        for chunk in 0..file.len() {
            let (first, second) = u32x16::load_array(avx2, words[chunk].get().0).split();
            let first = sort(first.into());
            let second = sort(second.into());
            low[chunk].set(widen([_mm256_castsi256_si128(first), _mm256_castsi256_si128(second)]));
            if let Some(high) = high {
                high[chunk].set(widen([_mm256_extracti128_si256::<1>(first), _mm256_extracti128_si256::<1>(second)]));
            }
        }
    }
);

/// A step function that widens the low `f16` of each word, or both, where the machine has one.
pub fn widen_f16_halves() -> Option<StepFn> {
    #[cfg(target_arch = "x86_64")]
    if fearless_simd::Level::new().as_avx2().is_some() {
        return Some(|r, step| widen_f16_with_f16c(r.level.as_avx2().expect("the machine has it"), r, step));
    }
    None
}

pub fn widen_float(from: Float) -> Option<StepFn> {
    step_fn_for!(from, FROM: Float [F16 BF16 F8E4M3FN F8E5M2 F8E4M3FNUZ F8E5M2FNUZ F8E8M0FNU F4E2M1FN] => |r: &mut _, s: &_| {
        map(r, s, #[inline(always)] |[a], field| FROM.to_f32(pick(a, field & !0xFFFF_FFFF | Type::Float(FROM).mask())).to_bits())
    })
}

pub fn field(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[a], field| pick(a, field),
    );
}

pub fn signed_field(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[a], field| {
            let sign = (field as u32 >> 1) + 1;
            (pick(a, field) ^ sign).wrapping_sub(sign)
        },
    );
}

/// The 32 bits of a low and a high word from a position up, which is from 1 to 31.
pub fn funnel(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[low, high], at| low.wrapping_shr(at as u32) | high.wrapping_shl(32 - at as u32),
    );
}

pub fn concat(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[low, high], width| low | high.wrapping_shl(width as u32),
    );
}
