//! LLVM's own intrinsics. Each `llvm.intr` op reads its operands by position, so that a call of the intrinsic means the same.

mod assertions;
mod floats;
mod integers;
mod masked;
mod operands;
mod vectors;
mod without_op;

pub use assertions::trap;
pub use floats::is_of_class;
pub use operands::{lower_to_pair, on_integer};

use super::{allocate, bytes, lower_as, pointer, syntax};
use crate::dialects::arith::{float, integer};
use crate::dialects::hardware::immediate;
use crate::dialects::prelude::*;
use crate::dialects::vector::{elements, rearrange, reduce};
use masked::MaskedAddressing;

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
    called("llvm.intr.lround", |cx, op| floats::round_to_integer(cx, op, Unary::Round)),
    called("llvm.intr.llround", |cx, op| floats::round_to_integer(cx, op, Unary::Round)),
    called("llvm.intr.lrint", |cx, op| floats::round_to_integer(cx, op, Unary::RoundEven)),
    called("llvm.intr.llrint", |cx, op| floats::round_to_integer(cx, op, Unary::RoundEven)),
    called("llvm.intr.sqrt", |cx, op| lower_as(cx, op, "math.sqrt")),
    called("llvm.intr.exp", |cx, op| lower_as(cx, op, "math.exp")),
    called("llvm.intr.exp2", |cx, op| lower_as(cx, op, "math.exp2")),
    called("llvm.intr.exp10", floats::exp10),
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
    called("llvm.intr.ldexp", floats::ldexp),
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
    called("llvm.intr.abs", integers::absolute),
    called("llvm.intr.ctlz", |cx, op| integers::count_zeros(cx, op, Unary::LeadingZeros)),
    called("llvm.intr.cttz", |cx, op| integers::count_zeros(cx, op, Unary::TrailingZeros)),
    called("llvm.intr.ctpop", |cx, op| on_integer(cx, op, |b, x| b.unary(Unary::CountOnes, x))),
    called("llvm.intr.bitreverse", |cx, op| on_integer(cx, op, |b, x| b.unary(Unary::ReverseBits, x))),
    called("llvm.intr.bswap", |cx, op| on_integer(cx, op, integers::swap_bytes)),
    called("llvm.intr.fshl", |cx, op| integers::funnel_shift(cx, op, true)),
    called("llvm.intr.fshr", |cx, op| integers::funnel_shift(cx, op, false)),
    called("llvm.intr.scmp", |cx, op| integers::three_way(cx, op, Compare::LtS)),
    called("llvm.intr.ucmp", |cx, op| integers::three_way(cx, op, Compare::LtU)),
    called("llvm.intr.sadd.with.overflow", |cx, op| integers::with_overflow(cx, op, Binary::Add, true)),
    called("llvm.intr.uadd.with.overflow", |cx, op| integers::with_overflow(cx, op, Binary::Add, false)),
    called("llvm.intr.ssub.with.overflow", |cx, op| integers::with_overflow(cx, op, Binary::Sub, true)),
    called("llvm.intr.usub.with.overflow", |cx, op| integers::with_overflow(cx, op, Binary::Sub, false)),
    called("llvm.intr.smul.with.overflow", |cx, op| integers::with_overflow(cx, op, Binary::Mul, true)),
    called("llvm.intr.umul.with.overflow", |cx, op| integers::with_overflow(cx, op, Binary::Mul, false)),
    called("llvm.intr.sadd.sat", |cx, op| integers::saturating(cx, op, Binary::Add, true)),
    called("llvm.intr.uadd.sat", |cx, op| integers::saturating(cx, op, Binary::Add, false)),
    called("llvm.intr.ssub.sat", |cx, op| integers::saturating(cx, op, Binary::Sub, true)),
    called("llvm.intr.usub.sat", |cx, op| integers::saturating(cx, op, Binary::Sub, false)),
    called("llvm.intr.sshl.sat", |cx, op| integers::saturating(cx, op, Binary::Shl, true)),
    called("llvm.intr.ushl.sat", |cx, op| integers::saturating(cx, op, Binary::Shl, false)),
    called("llvm.intr.vector.reduce.add", |cx, op| vectors::reduction(cx, op, "add")),
    called("llvm.intr.vector.reduce.mul", |cx, op| vectors::reduction(cx, op, "mul")),
    called("llvm.intr.vector.reduce.and", |cx, op| vectors::reduction(cx, op, "and")),
    called("llvm.intr.vector.reduce.or", |cx, op| vectors::reduction(cx, op, "or")),
    called("llvm.intr.vector.reduce.xor", |cx, op| vectors::reduction(cx, op, "xor")),
    called("llvm.intr.vector.reduce.smax", |cx, op| vectors::reduction(cx, op, "smax")),
    called("llvm.intr.vector.reduce.smin", |cx, op| vectors::reduction(cx, op, "smin")),
    called("llvm.intr.vector.reduce.umax", |cx, op| vectors::reduction(cx, op, "umax")),
    called("llvm.intr.vector.reduce.umin", |cx, op| vectors::reduction(cx, op, "umin")),
    called("llvm.intr.vector.reduce.fadd", |cx, op| vectors::reduction(cx, op, "fadd")),
    called("llvm.intr.vector.reduce.fmul", |cx, op| vectors::reduction(cx, op, "fmul")),
    called("llvm.intr.vector.reduce.fmax", |cx, op| vectors::reduction(cx, op, "fmax")),
    called("llvm.intr.vector.reduce.fmin", |cx, op| vectors::reduction(cx, op, "fmin")),
    called("llvm.intr.vector.reduce.fmaximum", |cx, op| vectors::reduction(cx, op, "fmaximum")),
    called("llvm.intr.vector.reduce.fminimum", |cx, op| vectors::reduction(cx, op, "fminimum")),
    called("llvm.intr.vp.reduce.*", vectors::predicated_reduction),
    called("llvm.intr.vector.interleave2", elements::interleave),
    called("llvm.intr.vector.deinterleave2", vectors::deinterleave),
    op("llvm.intr.stepvector", "", ": type(result)", elements::step),
    op("llvm.intr.experimental.stepvector", "", ": type(result)", elements::step),
    op(
        "llvm.intr.get.active.lane.mask",
        "arguments*",
        "$arguments : type , type to type(result)",
        vectors::active_lanes,
    ),
    called("llvm.intr.matrix.multiply", reduce::matrix_multiply),
    op(
        "llvm.intr.matrix.transpose",
        "source",
        "$source { , | clauses }* : type($source) into type(result)",
        rearrange::flat_transpose,
    ),
    called("llvm.intr.masked.load", |cx, op| masked::load(cx, op, MaskedAddressing::Consecutive)),
    called("llvm.intr.masked.gather", |cx, op| masked::load(cx, op, MaskedAddressing::Scattered)),
    called("llvm.intr.masked.expandload", |cx, op| masked::load(cx, op, MaskedAddressing::Compressed)),
    op("llvm.intr.masked.store", "arguments*", STORED, |cx, op| masked::store(cx, op, MaskedAddressing::Consecutive)),
    op("llvm.intr.masked.scatter", "arguments*", STORED, |cx, op| masked::store(cx, op, MaskedAddressing::Scattered)),
    called("llvm.intr.masked.compressstore", |cx, op| masked::store(cx, op, MaskedAddressing::Compressed)),
    called("llvm.intr.memcpy", bytes::memcpy),
    called("llvm.intr.memcpy.inline", bytes::memcpy),
    called("llvm.intr.memmove", bytes::memmove),
    called("llvm.intr.memset", bytes::memset),
    called("llvm.intr.memset.inline", bytes::memset),
    custom("llvm.intr.assume", "condition bundles*", syntax::assume, assertions::assume),
    op("llvm.intr.expect", "value expected", "$value , $expected : type($value,result)", |cx, op| {
        cx.set_result(op, cx.operands(op).get(0)?)
    }),
    op("llvm.intr.threadlocal.address", "arguments*", CALLED, pointer::space_cast),
    op("llvm.intr.trap", "", "", trap),
    op("llvm.intr.stacksave", "", ": type(result)", super::constant::zero),
    hint("llvm.intr.stackrestore", "$arguments : type"),
    op("llvm.intr.lifetime.start", "arguments*", MARKER, allocate::mark_lifetime),
    op("llvm.intr.lifetime.end", "arguments*", MARKER, allocate::mark_lifetime),
    hint("llvm.intr.prefetch", CALLED),
    hint("llvm.intr.dbg.value", "$variable { $expression }? = $arguments : type"),
    hint("llvm.intr.dbg.declare", "$variable { $expression }? = $arguments : type"),
    op("llvm.intr.experimental.noalias.scope.decl", "", "$scope", |_, _| Ok(())),
];

/// What lowers a call of `llvm.{name}`. The name may have a suffix of types, as in `fma.v4f32`.
pub fn find(name: &str) -> Option<LowerFn> {
    let mut stem = name;
    loop {
        if let Some(lower) = without_op::find(stem).or_else(|| registry().lowering_of(&format!("llvm.intr.{stem}"))) {
            return Some(lower);
        }
        (stem, _) = stem.rsplit_once('.')?;
    }
}
