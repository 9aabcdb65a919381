//! The kernels that compute each lane from the same lane of their operands.
//!
//! Most are [`eval`] with the op fixed, inside a loop that is compiled once for each instruction set. The last operand
//! of those is a scalar, which is zero where it is not needed.
#![expect(clippy::needless_range_loop, reason = "counted loops are what the compiler reliably unrolls and vectorises")]

use super::registers::{Chunk, Kernel, Registers};
use crate::mask::{CHUNK, Mask};
use crate::plan::{A, B, Formula, Reg, Step};
use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};
use std::cell::Cell;
use std::ops::Range;
use warpcheck_ir::{Binary, Compare, Convert, Expr, Float, Type, Unary, eval};

/// The lanes' register file, through which a result may overwrite an operand.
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

#[inline(always)]
fn map<const N: usize>(r: &mut Registers, step: &Step, f: impl Fn([u32; N], u64) -> u32) {
    dispatch!(r.level, _ => {
        let scalar = r.scalar(step.operand(N));
        let file = File::new(&mut r.lanes, &r.chunks);
        let (out, ins) = (file.get(step.out()), file.all(&step.first[1..]));
        for chunk in 0..file.len() {
            let [result] = apply(&ins, chunk, #[inline(always)] |values| [f(values, scalar)]);
            out[chunk].set(result);
        }
    });
}

#[inline(always)]
fn map_wide<const N: usize, const HALVES: usize>(r: &mut Registers, step: &Step, f: impl Fn([u64; N]) -> u64) {
    dispatch!(r.level, _ => {
        let file = File::new(&mut r.lanes, &r.chunks);
        let ([low, high], ins) = (file.all(&step.outs), file.all::<HALVES>(&step.ins));
        for chunk in 0..file.len() {
            let results = apply(&ins, chunk, #[inline(always)] |halves| {
                let mut values = [0; N];
                for i in 0..N {
                    values[i] = u64::from(halves[2 * i]) | u64::from(halves[2 * i + 1]) << 32;
                }
                let result = f(values);
                [result as u32, (result >> 32) as u32]
            });
            low[chunk].set(results[0]);
            high[chunk].set(results[1]);
        }
    });
}

#[inline(always)]
fn test<const N: usize>(r: &mut Registers, step: &Step, f: impl Fn([u32; N], u32) -> bool) {
    dispatch!(r.level, simd => {
        let scalar = r.scalar(step.operand(N)) as u32;
        // It makes whole words of a mask, as a wider load right after narrower stores has to wait for them.
        let words = r.chunks.start / 4..r.chunks.end.div_ceil(4);
        let file = File::new(&mut r.lanes, &(4 * words.start..4 * words.end));
        let ins: [_; N] = file.all(&step.first[1..]);
        for (word, out) in r.masks[step.out().index()].0[words].iter_mut().enumerate() {
            let (mut four, mut bits) = (ins, 0);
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

/// Makes a kernel for whichever of the listed variants `$value` is, with that variant as the constant `$name`.
macro_rules! kernel_for {
    ($value:expr, $name:ident: $kind:ident [$($variant:ident)*] => $kernel:expr) => {
        match $value {
            $($kind::$variant => {
                const $name: $kind = $kind::$variant;
                Some($kernel as Kernel)
            })*
            #[allow(unreachable_patterns)]
            _ => None,
        }
    };
}

macro_rules! kernel_for_binary {
    ($value:expr, $name:ident => $kernel:expr) => {
        kernel_for!($value, $name: Binary [
            Add Sub Mul MulHighS MulHighU DivS DivU RemS RemU And Or Xor Shl ShrS ShrU MinS MaxS MinU MaxU
            FAdd FSub FMul FDiv Minimum Maximum MinNum MaxNum CopySign Pow
        ] => $kernel)
    };
}

macro_rules! kernel_for_compare {
    ($value:expr, $name:ident => $kernel:expr) => {
        kernel_for!($value, $name: Compare [Eq Ne LtS LeS LtU LeU FEq FLt FLe] => $kernel).expect("all are listed")
    };
}

#[inline(always)]
pub fn binary32(op: Binary, a: u32, b: u32) -> u32 {
    eval::binary(op, if op.is_float() { Type::F32 } else { Type::I32 }, a.into(), b.into()) as u32
}

#[inline(always)]
fn compare32(op: Compare, a: u32, b: u32) -> bool {
    eval::compare(op, if op.is_float() { Type::F32 } else { Type::I32 }, a.into(), b.into())
}

pub fn binary(op: Binary) -> Option<Kernel> {
    kernel_for_binary!(op, OP => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a, b], _| binary32(OP, a, b)))
}

pub fn binary_with_scalar(op: Binary) -> Option<Kernel> {
    kernel_for_binary!(op, OP => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a], b| binary32(OP, a, b as u32)))
}

/// A kernel for a formula with a 64-bit operand or result. Each of those is a low and a high register.
pub fn wide(formula: Formula) -> Option<Kernel> {
    macro_rules! on {
        ($count:literal, |$values:pat_param| $result:expr) => {
            |r: &mut _, s: &_| {
                map_wide::<$count, { 2 * $count }>(
                    r,
                    s,
                    #[inline(always)]
                    |$values| $result,
                )
            }
        };
    }
    match (formula.expr, formula.operands[0], formula.result) {
        (Expr::Binary(op, ..), Type::I64, _) => {
            kernel_for!(op, OP: Binary [Add Sub Mul DivS DivU RemS RemU Shl ShrS ShrU MinS MaxS MinU MaxU] => on!(2, |[a, b]| eval::binary(OP, Type::I64, a, b)))
        }
        (Expr::Binary(op, ..), Type::F64, _) => {
            kernel_for!(op, OP: Binary [FAdd FSub FMul FDiv Minimum Maximum MinNum MaxNum] => on!(2, |[a, b]| eval::binary(OP, Type::F64, a, b)))
        }
        (Expr::Unary(op, _), Type::F64, _) => {
            kernel_for!(op, OP: Unary [Neg Abs Sqrt Rsqrt Exp] => on!(1, |[a]| eval::unary(OP, Type::F64, a)))
        }
        (Expr::Compare(op, ..), Type::F64, _) => {
            kernel_for!(op, OP: Compare [FEq FLt FLe] => on!(2, |[a, b]| eval::compare(OP, Type::F64, a, b).into()))
        }
        (Expr::Fma(..), Type::F64, _) => Some(on!(3, |[a, b, c]| eval::fma(Type::F64, a, b, c))),
        (Expr::Convert(Convert::FloatToFloat, _), Type::F32, Type::F64) => {
            Some(on!(1, |[a]| eval::convert(Convert::FloatToFloat, Type::F32, Type::F64, a)))
        }
        (Expr::Convert(Convert::FloatToFloat, _), Type::F64, Type::F32) => {
            Some(on!(1, |[a]| eval::convert(Convert::FloatToFloat, Type::F64, Type::F32, a)))
        }
        _ => None,
    }
}

/// `a * b + c`, rounded after each.
#[inline(always)]
fn product_plus(add: Binary, a: u32, b: u32, c: u32) -> u32 {
    binary32(add, binary32(if add.is_float() { Binary::FMul } else { Binary::Mul }, a, b), c)
}

pub fn multiply_then_add(add: Binary) -> Kernel {
    kernel_for!(add, OP: Binary [Add FAdd] => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a, b, c], _| product_plus(OP, a, b, c)))
        .expect("it is a sum")
}

pub fn scale_then_add(add: Binary) -> Kernel {
    kernel_for!(add, OP: Binary [Add FAdd] => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a, c], b| product_plus(OP, a, b as u32, c)))
        .expect("it is a sum")
}

pub fn fma(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[a, b, c], _| eval::fma(Type::F32, a.into(), b.into(), c.into()) as u32,
    );
}

pub fn unary(op: Unary) -> Option<Kernel> {
    kernel_for!(op, OP: Unary [
        Neg Abs Floor Ceil Trunc Round RoundEven Sqrt Rsqrt Exp Exp2 Log Log2 Log1p Sin Cos Tanh Erf
    ] => |r: &mut _, s: &_| {
        map(r, s, #[inline(always)] |[a], _| eval::unary(OP, Type::F32, a.into()) as u32)
    })
}

pub fn compare(op: Compare) -> Kernel {
    kernel_for_compare!(op, OP => |r: &mut _, s: &_| test(r, s, #[inline(always)] |[a, b], _| compare32(OP, a, b)))
}

pub fn compare_with_scalar(op: Compare, scalar_first: bool) -> Kernel {
    if scalar_first {
        kernel_for_compare!(op, OP => |r: &mut _, s: &_| test(r, s, #[inline(always)] |[b], a| compare32(OP, a, b)))
    } else {
        kernel_for_compare!(op, OP => |r: &mut _, s: &_| test(r, s, #[inline(always)] |[a], b| compare32(OP, a, b)))
    }
}

pub fn convert(op: Convert, from: Type, to: Type) -> Option<Kernel> {
    match (from, to) {
        (Type::I32, Type::F32) => kernel_for!(op, OP: Convert [SignedToFloat UnsignedToFloat] => |r: &mut _, s: &_| {
            map(r, s, #[inline(always)] |[a], _| eval::convert(OP, Type::I32, Type::F32, a.into()) as u32)
        }),
        (Type::F32, Type::I32) if op == Convert::FloatToSigned => Some(truncate_to_signed),
        (Type::F32, Type::Float(to)) => {
            kernel_for!(to, TO: Float [F16 BF16 F8E4M3FN F8E5M2 F8E4M3FNUZ F8E5M2FNUZ] => |r: &mut _, s: &_| {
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
        let (words, low, high) =
            (file.get(step.operand(0)), file.get(step.out()), step.outs.get(1).map(|&out| file.get(out)));
        let apart = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
        let sort = |words: __m256i| _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_shuffle_epi8(words, apart));
        let widen = |halves: [__m128i; 2]| {
            let [first, second]: [f32x8<_>; 2] =
                [_mm256_cvtph_ps(halves[0]).simd_into(avx2), _mm256_cvtph_ps(halves[1]).simd_into(avx2)];
            Chunk(first.combine(second).to_bits().to_array())
        };
        for chunk in 0..file.len() {
            let (first, second) = u32x16::load_array(avx2, words[chunk].get().0).split();
            let (first, second) = (sort(first.into()), sort(second.into()));
            low[chunk].set(widen([_mm256_castsi256_si128(first), _mm256_castsi256_si128(second)]));
            if let Some(high) = high {
                high[chunk].set(widen([_mm256_extracti128_si256::<1>(first), _mm256_extracti128_si256::<1>(second)]));
            }
        }
    }
);

/// A kernel that widens the low `f16` of each word, or both, where the machine has one.
pub fn widen_f16_halves() -> Option<Kernel> {
    #[cfg(target_arch = "x86_64")]
    if fearless_simd::Level::new().as_avx2().is_some() {
        return Some(|r, step| r.level.as_avx2().into_iter().for_each(|avx2| widen_f16_with_f16c(avx2, r, step)));
    }
    None
}

pub fn widen_float(from: Float) -> Option<Kernel> {
    kernel_for!(from, FROM: Float [F16 BF16 F8E4M3FN F8E5M2 F8E4M3FNUZ F8E5M2FNUZ F8E8M0FNU F4E2M1FN] => |r: &mut _, s: &_| {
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

pub fn concat(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[low, high], width| low | high.wrapping_shl(width as u32),
    );
}

/// An origin without its marks, or zero if the bytes in the scalar are all marked as defined.
pub fn origin_of_bytes(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[origin], bytes| if !origin & bytes as u32 == 0 { 0 } else { origin & !0xFF },
    );
}

/// The origin of two values side by side, of which the first has as many bytes as the scalar says.
pub fn concat_origins(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[low, high], bytes| {
            let marks = |origin: u32| if origin == 0 { 0xFF } else { origin };
            let marks = (marks(low) & !(0xFF << (bytes & 7)) | marks(high) << (bytes & 7)) & 0xFF;
            if low | high == 0 { 0 } else { low.max(high) & !0xFF | marks }
        },
    );
}

/// Picks by a mask register, or if there is none, by which lanes are active.
fn choose(r: &mut Registers, mask: Option<Reg>, [out, a, b]: [Reg; 3]) {
    dispatch!(r.level, simd => {
        let mask = mask.map_or(&r.active, |mask| &r.masks[mask.index()]);
        let file = File::new(&mut r.lanes, &r.chunks);
        let (bits, [out, a, b]) = (&mask.chunk_bits()[r.chunks.start..][..file.len()], file.all(&[out, a, b]));
        for chunk in 0..file.len() {
            let (a, b) = (u32x16::load_array(simd, a[chunk].get().0), u32x16::load_array(simd, b[chunk].get().0));
            let chosen = mask32x16::from_bitmask(simd, bits[chunk].into()).to_vector().cast_unsigned();
            out[chunk].set(Chunk((b ^ ((a ^ b) & chosen)).to_array()));
        }
    });
}

pub fn select(r: &mut Registers, step: &Step) {
    choose(r, Some(step.operand(0)), [step.out(), step.operand(1), step.operand(2)]);
}

/// The second operand where the first, under the scalar's low half, is the scalar's high half. Else the third.
pub fn select_by_bits(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[tested, a, b], test| {
            let chosen = if tested & test as u32 == (test >> 32) as u32 { u32::MAX } else { 0 };
            b ^ ((a ^ b) & chosen)
        },
    );
}

/// Copies the active lanes.
pub fn blend(r: &mut Registers, step: &Step) {
    choose(r, None, [step.out(), step.operand(0), step.out()]);
}

pub fn copy(r: &mut Registers, step: &Step) {
    let (to, from) = (step.out().index(), step.operand(0).index());
    r.lanes.copy_within(from + r.chunks.start..from + r.chunks.end, to + r.chunks.start);
}

pub fn mask_to_lanes(r: &mut Registers, step: &Step) {
    dispatch!(r.level, simd => {
        for chunk in r.chunks.clone() {
            let mask = mask32x16::from_bitmask(simd, r.masks[step.operand(0).index()].chunk_bits()[chunk].into());
            r.lanes[step.out().index() + chunk] = Chunk(mask.select(u32x16::splat(simd, 1), u32x16::splat(simd, 0)).to_array());
        }
    });
}

pub fn scalar_to_mask(r: &mut Registers, step: &Step) {
    r.masks[step.out().index()] = if r.scalar(step.operand(0)) & 1 != 0 { Mask::ALL } else { Mask::NONE };
}

pub fn mask_binary(op: Binary) -> Option<Kernel> {
    kernel_for!(op, OP: Binary [And Or Xor] => |r: &mut Registers, step: &Step| {
        let (a, b) = (&r.masks[step.operand(0).index()], &r.masks[step.operand(1).index()]);
        r.masks[step.out().index()] = a.zip(b, |a, b| eval::binary(OP, Type::I64, a, b));
    })
}

pub fn mask_select(r: &mut Registers, step: &Step) {
    let [condition, a, b] = [0, 1, 2].map(|i| r.masks[step.operand(i).index()]);
    r.masks[step.out().index()] = (a & condition) | (b - condition);
}

pub fn blend_mask(r: &mut Registers, step: &Step) {
    let (to, from) = (step.out().index(), step.operand(0).index());
    r.masks[to] = (r.masks[from] & r.active) | (r.masks[to] - r.active);
}

/// A kernel for one of the scalar formulas that hot loops have, which [`scalar`] would have to decode each time.
pub fn scalar_kernel(formula: Formula) -> Option<Kernel> {
    macro_rules! fixed {
        ($expr:expr, $operand:expr, $result:expr) => {
            |r: &mut Registers, step: &Step| {
                let operands = [r.scalar(step.operand(0)), r.scalar(step.operand(1)), 0];
                r.scalars[step.out().index()] =
                    Formula { expr: $expr, operands: [$operand; 3], result: $result }.evaluate(operands) as u64;
            }
        };
    }
    match (formula.expr, formula.operands[0], formula.result) {
        (Expr::Compare(op, ..), Type::I64, _) => {
            kernel_for!(op, OP: Compare [Eq LtS LtU] => fixed!(Expr::Compare(OP, A, B), Type::I64, Type::BOOL))
        }
        (Expr::Compare(op, ..), Type::I32, _) => {
            kernel_for!(op, OP: Compare [Eq LtS LtU] => fixed!(Expr::Compare(OP, A, B), Type::I32, Type::BOOL))
        }
        (Expr::Bits(_, 16), Type::I32, result) if result.bits() == 16 => {
            Some(fixed!(Expr::Bits(A, 16), Type::I32, Type::I16))
        }
        (Expr::Convert(Convert::FloatToFloat, _), Type::Float(from), Type::F32) => {
            kernel_for!(from, FROM: Float [F16 BF16 F8E4M3FN F8E4M3FNUZ] => fixed!(Expr::Convert(Convert::FloatToFloat, A), Type::Float(FROM), Type::F32))
        }
        _ => None,
    }
}

#[inline(never)]
pub fn scalar(r: &mut Registers, step: &Step, formula: &Formula) {
    let operands = [r.scalar(step.operand(0)), r.scalar(step.operand(1)), r.scalar(step.operand(2))];
    r.scalars[step.out().index()] = formula.evaluate(operands) as u64;
}

#[inline(never)]
pub fn lane_by_lane(r: &mut Registers, step: &Step, formula: &Formula) {
    let active = r.active;
    for lane in active.lanes() {
        let operands = [r.wide(&step.ins[0..], lane), r.wide(&step.ins[2..], lane), r.wide(&step.ins[4..], lane)];
        r.set_wide(&step.outs, lane, formula.evaluate(operands) as u64 & formula.result.mask());
    }
}
