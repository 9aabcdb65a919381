//! The `llvm.intr` ops. Each reads its operands by position, so that a call of the intrinsic means the same.

use super::memory::{self, MaskedAddressing};
use super::{bytes, lower_as, pointer, syntax};
use crate::dialects::arith::saturate::saturated;
use crate::dialects::arith::{float, integer};
use crate::dialects::hardware::immediate;
use crate::dialects::math;
use crate::dialects::prelude::*;
use crate::dialects::vector::{elements, rearrange, reduce};
use warpcheck_ir::{FindingKind, Message};

/// The operands, with or without brackets, and then attributes as later versions write them.
const CALLED: &str = "{ ( $arguments ) | $arguments } { , | clauses }* : functional";
const STORED: &str = "{ ( $arguments ) | $arguments } { , | clauses }* : type , type into type";
const MARKER: &str = "{ $size , }? $arguments : type";

const fn called(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "arguments*", CALLED, lower)
}

/// An op that only informs the optimiser or a debugger.
const fn hint(name: &'static str, format: &'static str) -> OpDef {
    op(name, "arguments*", format, |_, _| Ok(()))
}

pub static OPS: &[OpDef] = &[
    called("llvm.intr.fabs", |cx, op| lower_as(cx, op, "math.absf")),
    called("llvm.intr.ceil", |cx, op| lower_as(cx, op, "math.ceil")),
    called("llvm.intr.floor", |cx, op| lower_as(cx, op, "math.floor")),
    called("llvm.intr.trunc", |cx, op| lower_as(cx, op, "math.trunc")),
    called("llvm.intr.round", |cx, op| lower_as(cx, op, "math.round")),
    called("llvm.intr.roundeven", |cx, op| lower_as(cx, op, "math.roundeven")),
    called("llvm.intr.rint", |cx, op| lower_as(cx, op, "math.roundeven")),
    called("llvm.intr.nearbyint", |cx, op| lower_as(cx, op, "math.roundeven")),
    called("llvm.intr.lround", |cx, op| round_to_integer(cx, op, Unary::Round)),
    called("llvm.intr.llround", |cx, op| round_to_integer(cx, op, Unary::Round)),
    called("llvm.intr.lrint", |cx, op| round_to_integer(cx, op, Unary::RoundEven)),
    called("llvm.intr.llrint", |cx, op| round_to_integer(cx, op, Unary::RoundEven)),
    called("llvm.intr.sqrt", |cx, op| lower_as(cx, op, "math.sqrt")),
    called("llvm.intr.exp", |cx, op| lower_as(cx, op, "math.exp")),
    called("llvm.intr.exp2", |cx, op| lower_as(cx, op, "math.exp2")),
    called("llvm.intr.exp10", exp10),
    called("llvm.intr.log", |cx, op| lower_as(cx, op, "math.log")),
    called("llvm.intr.log2", |cx, op| lower_as(cx, op, "math.log2")),
    called("llvm.intr.log10", |cx, op| lower_as(cx, op, "math.log10")),
    called("llvm.intr.sin", |cx, op| lower_as(cx, op, "math.sin")),
    called("llvm.intr.cos", |cx, op| lower_as(cx, op, "math.cos")),
    called("llvm.intr.tan", |cx, op| lower_as(cx, op, "math.tan")),
    called("llvm.intr.asin", |cx, op| lower_as(cx, op, "math.asin")),
    called("llvm.intr.acos", |cx, op| lower_as(cx, op, "math.acos")),
    called("llvm.intr.atan", |cx, op| lower_as(cx, op, "math.atan")),
    called("llvm.intr.sinh", |cx, op| lower_as(cx, op, "math.sinh")),
    called("llvm.intr.cosh", |cx, op| lower_as(cx, op, "math.cosh")),
    called("llvm.intr.tanh", |cx, op| lower_as(cx, op, "math.tanh")),
    called("llvm.intr.sincos", |cx, op| {
        lower_to_pair(cx, op, true, |b, [x]| [Unary::Sin, Unary::Cos].map(|f| b.unary(f, x)))
    }),
    called("llvm.intr.atan2", |cx, op| float(cx, op, Binary::Atan2)),
    called("llvm.intr.pow", |cx, op| float(cx, op, Binary::Pow)),
    called("llvm.intr.powi", |cx, op| lower_as(cx, op, "math.fpowi")),
    called("llvm.intr.ldexp", ldexp),
    called("llvm.intr.copysign", |cx, op| float(cx, op, Binary::CopySign)),
    called("llvm.intr.maxnum", |cx, op| float(cx, op, Binary::MaxNum)),
    called("llvm.intr.minnum", |cx, op| float(cx, op, Binary::MinNum)),
    called("llvm.intr.maximumnum", |cx, op| float(cx, op, Binary::MaxNum)),
    called("llvm.intr.minimumnum", |cx, op| float(cx, op, Binary::MinNum)),
    called("llvm.intr.maximum", |cx, op| float(cx, op, Binary::Maximum)),
    called("llvm.intr.minimum", |cx, op| float(cx, op, Binary::Minimum)),
    called("llvm.intr.fma", reduce::fma),
    called("llvm.intr.fmuladd", reduce::fma),
    called("llvm.intr.is.fpclass", |cx, op| is_of_class(cx, op, immediate(cx, op, 1, "bit")?)),
    called("llvm.intr.smax", |cx, op| integer(cx, op, Binary::MaxS)),
    called("llvm.intr.smin", |cx, op| integer(cx, op, Binary::MinS)),
    called("llvm.intr.umax", |cx, op| integer(cx, op, Binary::MaxU)),
    called("llvm.intr.umin", |cx, op| integer(cx, op, Binary::MinU)),
    called("llvm.intr.abs", absolute),
    called("llvm.intr.ctlz", |cx, op| count_zeros(cx, op, Unary::LeadingZeros)),
    called("llvm.intr.cttz", |cx, op| count_zeros(cx, op, Unary::TrailingZeros)),
    called("llvm.intr.ctpop", |cx, op| on_integer(cx, op, |b, x| b.unary(Unary::CountOnes, x))),
    called("llvm.intr.bitreverse", |cx, op| on_integer(cx, op, |b, x| b.unary(Unary::ReverseBits, x))),
    called("llvm.intr.bswap", |cx, op| on_integer(cx, op, swap_bytes)),
    called("llvm.intr.fshl", |cx, op| funnel_shift(cx, op, true)),
    called("llvm.intr.fshr", |cx, op| funnel_shift(cx, op, false)),
    called("llvm.intr.scmp", |cx, op| three_way(cx, op, Compare::LtS)),
    called("llvm.intr.ucmp", |cx, op| three_way(cx, op, Compare::LtU)),
    called("llvm.intr.sadd.with.overflow", |cx, op| with_overflow(cx, op, Binary::Add, true)),
    called("llvm.intr.uadd.with.overflow", |cx, op| with_overflow(cx, op, Binary::Add, false)),
    called("llvm.intr.ssub.with.overflow", |cx, op| with_overflow(cx, op, Binary::Sub, true)),
    called("llvm.intr.usub.with.overflow", |cx, op| with_overflow(cx, op, Binary::Sub, false)),
    called("llvm.intr.smul.with.overflow", |cx, op| with_overflow(cx, op, Binary::Mul, true)),
    called("llvm.intr.umul.with.overflow", |cx, op| with_overflow(cx, op, Binary::Mul, false)),
    called("llvm.intr.sadd.sat", |cx, op| saturating(cx, op, Binary::Add, true)),
    called("llvm.intr.uadd.sat", |cx, op| saturating(cx, op, Binary::Add, false)),
    called("llvm.intr.ssub.sat", |cx, op| saturating(cx, op, Binary::Sub, true)),
    called("llvm.intr.usub.sat", |cx, op| saturating(cx, op, Binary::Sub, false)),
    called("llvm.intr.sshl.sat", |cx, op| saturating(cx, op, Binary::Shl, true)),
    called("llvm.intr.ushl.sat", |cx, op| saturating(cx, op, Binary::Shl, false)),
    called("llvm.intr.vector.reduce.add", |cx, op| reduction(cx, op, "add")),
    called("llvm.intr.vector.reduce.mul", |cx, op| reduction(cx, op, "mul")),
    called("llvm.intr.vector.reduce.and", |cx, op| reduction(cx, op, "and")),
    called("llvm.intr.vector.reduce.or", |cx, op| reduction(cx, op, "or")),
    called("llvm.intr.vector.reduce.xor", |cx, op| reduction(cx, op, "xor")),
    called("llvm.intr.vector.reduce.smax", |cx, op| reduction(cx, op, "smax")),
    called("llvm.intr.vector.reduce.smin", |cx, op| reduction(cx, op, "smin")),
    called("llvm.intr.vector.reduce.umax", |cx, op| reduction(cx, op, "umax")),
    called("llvm.intr.vector.reduce.umin", |cx, op| reduction(cx, op, "umin")),
    called("llvm.intr.vector.reduce.fadd", |cx, op| reduction(cx, op, "fadd")),
    called("llvm.intr.vector.reduce.fmul", |cx, op| reduction(cx, op, "fmul")),
    called("llvm.intr.vector.reduce.fmax", |cx, op| reduction(cx, op, "fmax")),
    called("llvm.intr.vector.reduce.fmin", |cx, op| reduction(cx, op, "fmin")),
    called("llvm.intr.vector.reduce.fmaximum", |cx, op| reduction(cx, op, "fmaximum")),
    called("llvm.intr.vector.reduce.fminimum", |cx, op| reduction(cx, op, "fminimum")),
    called("llvm.intr.vp.reduce.*", super::calls::predicated_reduction),
    called("llvm.intr.vector.interleave2", elements::interleave),
    called("llvm.intr.vector.deinterleave2", deinterleave),
    op("llvm.intr.stepvector", "", ": type(result)", elements::step),
    op("llvm.intr.experimental.stepvector", "", ": type(result)", elements::step),
    op("llvm.intr.get.active.lane.mask", "arguments*", "$arguments : type , type to type(result)", active_lanes),
    called("llvm.intr.matrix.multiply", reduce::matrix_multiply),
    op(
        "llvm.intr.matrix.transpose",
        "source",
        "$source { , | clauses }* : type($source) into type(result)",
        rearrange::flat_transpose,
    ),
    called("llvm.intr.masked.load", |cx, op| memory::masked_load(cx, op, MaskedAddressing::Consecutive)),
    called("llvm.intr.masked.gather", |cx, op| memory::masked_load(cx, op, MaskedAddressing::Scattered)),
    called("llvm.intr.masked.expandload", |cx, op| memory::masked_load(cx, op, MaskedAddressing::Compressed)),
    op("llvm.intr.masked.store", "arguments*", STORED, |cx, op| {
        memory::masked_store(cx, op, MaskedAddressing::Consecutive)
    }),
    op("llvm.intr.masked.scatter", "arguments*", STORED, |cx, op| {
        memory::masked_store(cx, op, MaskedAddressing::Scattered)
    }),
    called("llvm.intr.masked.compressstore", |cx, op| memory::masked_store(cx, op, MaskedAddressing::Compressed)),
    called("llvm.intr.memcpy", bytes::memcpy),
    called("llvm.intr.memcpy.inline", bytes::memcpy),
    called("llvm.intr.memmove", bytes::memmove),
    called("llvm.intr.memset", bytes::memset),
    called("llvm.intr.memset.inline", bytes::memset),
    custom("llvm.intr.assume", "condition bundles*", syntax::assume, assume),
    op("llvm.intr.expect", "value expected", "$value , $expected : type($value,result)", |cx, op| {
        cx.set_result(op, cx.operands(op).get(0)?)
    }),
    op("llvm.intr.threadlocal.address", "arguments*", CALLED, pointer::space_cast),
    op("llvm.intr.trap", "", "", trap),
    op("llvm.intr.stacksave", "", ": type(result)", super::constant::zero),
    hint("llvm.intr.stackrestore", "$arguments : type"),
    op("llvm.intr.lifetime.start", "arguments*", MARKER, memory::mark_lifetime),
    op("llvm.intr.lifetime.end", "arguments*", MARKER, memory::mark_lifetime),
    hint("llvm.intr.prefetch", CALLED),
    hint("llvm.intr.dbg.value", "$variable { $expression }? = $arguments : type"),
    hint("llvm.intr.dbg.declare", "$variable { $expression }? = $arguments : type"),
    op("llvm.intr.experimental.noalias.scope.decl", "", "$scope", |_, _| Ok(())),
];

/// The scalar type of the first `count` operands, which must have one type.
pub fn operand_type(cx: &Lowering, op: &Operation, count: usize, is_float: bool) -> Result<ir::Type> {
    let ty = cx.operands(op).type_of(0)?;
    let alike = (1..count).all(|number| cx.operands(op).type_of(number).is_ok_and(|other| other == ty));
    let complaint = if is_float { "needs floats of one type" } else { "needs integers of one type" };
    op.require(alike && ty.scalar()?.is_float() == is_float, complaint)?;
    ty.scalar()
}

/// An op on the integer that is its first operand.
pub fn on_integer(cx: &mut Lowering, op: &Operation, f: impl Fn(&mut Builder, Value) -> Value) -> Result<()> {
    operand_type(cx, op, 1, false)?;
    lower_on_first(cx, op, f)
}

/// An op on its first operand, whose others are flags.
fn lower_on_first(cx: &mut Lowering, op: &Operation, f: impl Fn(&mut Builder, Value) -> Value) -> Result<()> {
    lower_elementwise_on(cx, op, &op.operands[..1], &mut |b, args| Ok(Values::from_elem(f(b, args[0]), 1)))
}

fn absolute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let least = 1 << (operand_type(cx, op, 1, false)?.bits() - 1);
    on_integer_except(cx, op, "is_int_min_poison", least, |b, x| math::absolute(b, [x]))
}

fn count_zeros(cx: &mut Lowering, op: &Operation, count: Unary) -> Result<()> {
    on_integer_except(cx, op, "is_zero_poison", 0, |b, x| b.unary(count, x))
}

/// [`on_integer`], where the input `excluded` gives poison if the op has `flag`. A call has that as its second operand.
fn on_integer_except(
    cx: &mut Lowering,
    op: &Operation,
    flag: &str,
    excluded: i64,
    f: impl Fn(&mut Builder, Value) -> Value,
) -> Result<()> {
    let is_set = if op.operands.len() > 1 { cx.operands(op).condition(1)? } else { cx.b.bool(op.flag(flag)) };
    on_integer(cx, op, |b, x| {
        let result = f(b, x);
        let is_excluded = b.equals(x, excluded);
        let is_poison = b.and(is_excluded, is_set);
        b.taint(result, is_poison, ir::Cause::ExcludedOperand)
    })
}

fn swap_bytes(b: &mut Builder, x: Value) -> Value {
    let ty = b.type_of(x);
    let bytes: Values = (0..ty.bits().div_ceil(8)).rev().map(|byte| b.bits(x, byte * 8, ir::Type::I8)).collect();
    b.concat(&bytes, ty)
}

/// Shifts the concatenation of two integers, and keeps its high or its low half.
fn funnel_shift(cx: &mut Lowering, op: &Operation, left: bool) -> Result<()> {
    let ty = operand_type(cx, op, 3, false)?;
    lower_elementwise(cx, op, |b, [high, low, amount]| {
        let width = b.constant(ty, ty.bits().into());
        let amount = b.binary(Binary::RemU, amount, width);
        let rest = b.sub(width, amount);
        let is_unshifted = b.equals(amount, 0);
        let (up, down, kept) = if left { (amount, rest, high) } else { (rest, amount, low) };
        let high = b.binary(Binary::Shl, high, up);
        let low = b.binary(Binary::ShrU, low, down);
        let joined = b.or(high, low);
        b.select(is_unshifted, kept, joined)
    })
}

fn three_way(cx: &mut Lowering, op: &Operation, less: Compare) -> Result<()> {
    operand_type(cx, op, 2, false)?;
    let ty = op.result_type()?.scalar()?;
    op.require(!ty.is_float(), "gives an integer")?;
    lower_elementwise(cx, op, |b, [x, y]| {
        let [above, below] = [b.compare(less, y, x), b.compare(less, x, y)].map(|holds| b.bits(holds, 0, ty));
        b.sub(above, below)
    })
}

/// An op whose result is a struct of two vectors or numbers.
pub fn lower_to_pair<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    is_float: bool,
    f: impl Fn(&mut Builder, [Value; N]) -> [Value; 2],
) -> Result<()> {
    operand_type(cx, op, N, is_float)?;
    let operands = (0..N).map(|number| cx.operands(op).elements(number)).collect::<Result<Vec<_>>>()?;
    let mut firsts = Vec::new();
    let mut seconds = Vec::new();
    let arguments_at = |at: usize| std::array::from_fn(|number| operands[number][at]);
    for arguments in (0..operands[0].len()).map(arguments_at) {
        let [first, second] = f(&mut cx.b, arguments);
        firsts.push(first);
        seconds.push(second);
    }
    cx.set_result(op, Val::Aggregate([firsts.into(), seconds.into()].into()))
}

fn with_overflow(cx: &mut Lowering, op: &Operation, binary: Binary, signed: bool) -> Result<()> {
    lower_to_pair(cx, op, false, |b, [x, y]| [b.binary(binary, x, y), b.overflows(binary, signed, x, y)])
}

fn saturating(cx: &mut Lowering, op: &Operation, binary: Binary, signed: bool) -> Result<()> {
    operand_type(cx, op, 2, false)?;
    lower_elementwise(cx, op, |b, [x, y]| saturated(b, binary, signed, x, y))
}

fn round_to_integer(cx: &mut Lowering, op: &Operation, round: Unary) -> Result<()> {
    operand_type(cx, op, 1, true)?;
    let ty = op.result_type()?.scalar()?;
    lower_elementwise(cx, op, |b, [x]| {
        let whole = b.unary(round, x);
        b.resize(whole, ty, true)
    })
}

fn exp10(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = operand_type(cx, op, 1, true)?;
    let ten = cx.b.number(ty, 10.0);
    lower_elementwise(cx, op, |b, [x]| b.binary(Binary::Pow, ten, x))
}

/// `ldexp`, in three exact steps, as the whole power of two may lie beyond the type's range.
fn ldexp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = operand_type(cx, op, 1, true)?;
    op.require(!cx.operands(op).type_of(1)?.scalar()?.is_float(), "needs an integer exponent")?;
    let wide = ty.arithmetic();
    let bits = ir::Type::Int(ty.arithmetic().bits() as u8);
    let (bias, fraction) = if wide == ir::Type::F64 { (1023, 52) } else { (127, 23) };
    lower_elementwise(cx, op, |b, [x, exponent]| {
        let mut rest = b.resize(exponent, ir::Type::I64, true);
        let mut steps = [rest; 3];
        for step in &mut steps {
            let low = b.with_constant(Binary::MaxS, rest, 1 - bias);
            *step = b.with_constant(Binary::MinS, low, bias);
            rest = b.sub(rest, *step);
        }
        // The largest step comes last, so that a result below the normal range rounds once.
        let mut scaled = b.widen(x, false);
        for step in steps.into_iter().rev() {
            let biased = b.with_constant(Binary::Add, step, bias);
            let power = b.with_constant(Binary::Shl, biased, fraction);
            let power = b.bits(power, 0, bits);
            let power = b.bits(power, 0, wide);
            scaled = b.binary(Binary::FMul, scaled, power);
        }
        b.resize(scaled, ty, false)
    })
}

/// A class of `llvm.is.fpclass`: where its magnitudes start, as bits, and its bit in the mask for each sign.
struct FloatClass {
    least_magnitude: u64,
    positive_bit: u32,
    negative_bit: u32,
}

/// Lowers `llvm.is.fpclass` with the mask `classes`.
pub fn is_of_class(cx: &mut Lowering, op: &Operation, classes: i64) -> Result<()> {
    let ty = operand_type(cx, op, 1, true)?;
    let result = op.result_type()?.scalar()?;
    let fraction = match ty {
        ir::Type::F64 => 52,
        ir::Type::F32 => 23,
        ir::Type::F16 => 10,
        ir::Type::BF16 => 7,
        _ => return Err(op.unsupported(format!("on `{ty}`"))),
    };
    let infinity = (ty.mask() >> 1) >> fraction << fraction;
    let infinity_class = FloatClass { least_magnitude: infinity, positive_bit: 9, negative_bit: 2 };
    let zero = FloatClass { least_magnitude: 0, positive_bit: 6, negative_bit: 5 };
    let subnormal = FloatClass { least_magnitude: 1, positive_bit: 7, negative_bit: 4 };
    let normal = FloatClass { least_magnitude: 1 << fraction, positive_bit: 8, negative_bit: 3 };
    let signalling_nan = FloatClass { least_magnitude: infinity + 1, positive_bit: 0, negative_bit: 0 };
    let quiet_nan = FloatClass { least_magnitude: infinity | 1 << (fraction - 1), positive_bit: 1, negative_bit: 1 };
    lower_on_first(cx, op, |b, x| {
        let negative = b.bits(x, ty.bits() - 1, ir::Type::BOOL);
        let magnitude = b.bits(x, 0, ir::Type::Int(ty.bits() as u8 - 1));
        let is_selected = |b: &mut Builder, class: &FloatClass| {
            let if_positive = b.bool(classes >> class.positive_bit & 1 != 0);
            let if_negative = b.bool(classes >> class.negative_bit & 1 != 0);
            b.select(negative, if_negative, if_positive)
        };
        let mut holds = is_selected(b, &zero);
        for class in [&subnormal, &normal, &infinity_class, &signalling_nan, &quiet_nan] {
            let least = b.constant(b.type_of(magnitude), class.least_magnitude);
            let selected = is_selected(b, class);
            let is_reached = b.compare(Compare::LeU, least, magnitude);
            holds = b.select(is_reached, selected, holds);
        }
        b.bits(holds, 0, result)
    })
}

/// What the `vector` dialect calls LLVM's reduction `name`.
pub fn reduction_kind(name: &str) -> Option<&'static str> {
    Some(match name {
        "add" | "fadd" => "add",
        "mul" | "fmul" => "mul",
        "and" => "and",
        "or" => "or",
        "xor" => "xor",
        "smax" => "maxsi",
        "smin" => "minsi",
        "umax" => "maxui",
        "umin" => "minui",
        "fmax" => "maxnumf",
        "fmin" => "minnumf",
        "fmaximum" => "maximumf",
        "fminimum" => "minimumf",
        _ => return None,
    })
}

/// A sum or a product of floats has a start value before its vector.
fn reduction(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    let kind = reduction_kind(name).expect("the table names a reduction");
    let source = Vector::of(cx, op, op.operands.len().saturating_sub(1))?;
    let start = (op.operands.len() > 1).then(|| Vector::of(cx, op, 0)).transpose()?;
    reduce::reduce_all(cx, op, reduce::combiner(kind, source.element.scalar()?)?, source, start, None)
}

fn deinterleave(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let halves = Vector::of(cx, op, 0)?.deinterleaved(cx, op)?;
    cx.set_result(op, Val::Aggregate(halves.map(|half| half.val).into()))
}

fn active_lanes(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let first = memory::size(cx, op, 0)?;
    let end = memory::size(cx, op, 1)?;
    let ty = op.result_type()?;
    op.require(ty.shape().len() == 1 && ty.scalar()? == ir::Type::BOOL, "gives a vector of `i1`")?;
    let least = cx.b.binary(Binary::MinU, first, end);
    let count = cx.b.sub(end, least);
    let mask = Vector::lazy(cx, ty, move |b, index| b.compare(Compare::LtU, index[0], count))?;
    set_vector_results(cx, op, [mask])
}

fn assume(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let holds = cx.operands(op).condition(0)?;
    let failed = cx.b.not(holds);
    cx.b.check(failed, FindingKind::UndefinedBehavior, || Message::text("what is assumed here does not hold"));
    let tags = op.optional_attr("op_bundle_tags", Attr::array)?.unwrap_or_default();
    let sizes = op.optional_attr("op_bundle_sizes", Attr::ints)?.unwrap_or_default();
    let mut first = 1usize;
    for (tag, size) in tags.iter().zip(sizes) {
        if tag.text() == Some("align") && first < op.operands.len() {
            assume_aligned(cx, op, first, size == 3)?;
        }
        first = first.saturating_add(size as usize);
    }
    Ok(())
}

/// Checks the bundle `"align"(pointer, alignment, offset)`, whose operands start at `first`.
fn assume_aligned(cx: &mut Lowering, op: &Operation, first: usize, has_offset: bool) -> Result<()> {
    let mut pointer = cx.operands(op).pointer(first)?;
    if has_offset {
        let offset = memory::size(cx, op, first + 2)?;
        pointer.offset = cx.b.sub(pointer.offset, offset);
    }
    let bytes = memory::size(cx, op, first + 1)?;
    // LLVM ignores any other alignment.
    if let Some(bytes) = cx.b.as_constant(bytes).filter(|bytes| bytes.is_power_of_two()) {
        pointer.check_alignment(&mut cx.b, bytes, None);
    }
    Ok(())
}

pub fn trap(cx: &mut Lowering, _: &Operation) -> Result<()> {
    let always = cx.b.bool(true);
    cx.b.check(always, FindingKind::Assertion, || Message::text("the program traps"));
    Ok(())
}
