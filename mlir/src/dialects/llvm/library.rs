//! Calls of intrinsics by name, of the C library, and of the math functions of AMD's and NVIDIA's device libraries.

use super::intrinsics::{is_of_class, on_integer};
use super::memory;
use crate::dialects::func::call_function;
use crate::dialects::prelude::*;
use crate::dialects::runtime;

pub fn call(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.attr("callee").is_none() { Err(op.unsupported("through a pointer")) } else { call_function(cx, op) }
}

pub fn call_intrinsic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = op.text("intrin")?;
    runtime::call(cx, op, name).unwrap_or_else(|| Err(op.unsupported(format!("with the intrinsic `{name}`"))))
}

/// What lowers the call `op` of the function `name`, if it is one of these.
pub fn find(op: &Operation, name: &str) -> Option<LowerFn> {
    if let Some(name) = name.strip_prefix("llvm.") {
        return intrinsic(name);
    }
    if let Some(name) = name.strip_prefix("__ocml_") {
        return math(name.rsplit_once('_')?.0.trim_start_matches("native_"));
    }
    if let Some(name) = name.strip_prefix("__nv_") {
        return nvidia_integers(name).or_else(|| c_math(name.trim_start_matches("fast_").trim_end_matches("_rn")));
    }
    let returns_float = op.result_type().and_then(Type::scalar).is_ok_and(ir::Type::is_float);
    c_library(name).or_else(|| if returns_float { c_math(name) } else { None })
}

/// The name may have a suffix of types, as in `fma.v4f32`.
fn intrinsic(name: &str) -> Option<LowerFn> {
    // The calls of masked accesses have other operands than their ops.
    if name.starts_with("masked.") {
        return None;
    }
    let mut stem = name;
    loop {
        if let Some(lower) = registry().lowering_of(&format!("llvm.intr.{stem}")) {
            return Some(lower);
        }
        (stem, _) = stem.rsplit_once('.')?;
    }
}

/// A name of C's, which ends in `f` for a `float`.
fn c_math(name: &str) -> Option<LowerFn> {
    math(name).or_else(|| math(name.strip_suffix(['f', 'd'])?))
}

fn math(name: &str) -> Option<LowerFn> {
    const NAN: i64 = 0b11;
    const INFINITE: i64 = 0b10_0000_0100;
    let op_name = match name {
        "isnan" => return Some(|cx, op| is_of_class(cx, op, NAN)),
        "isinf" => return Some(|cx, op| is_of_class(cx, op, INFINITE)),
        "isfinite" | "finite" => return Some(|cx, op| is_of_class(cx, op, !(NAN | INFINITE))),
        "fmax" => "llvm.intr.maxnum",
        "fmin" => "llvm.intr.minnum",
        "fmod" => "llvm.frem",
        "fadd" | "fsub" | "fmul" | "fdiv" => &format!("llvm.{name}"),
        "fdivide" => "llvm.fdiv",
        "fsqrt" => "math.sqrt",
        "frsqrt" => "math.rsqrt",
        "pown" => "math.fpowi",
        "powr" => "llvm.intr.pow",
        "scalbn" => "llvm.intr.ldexp",
        // The libraries return one of the results through a pointer.
        "sincos" => return None,
        _ => {
            return registry()
                .lowering_of(&format!("llvm.intr.{name}"))
                .or_else(|| registry().lowering_of(&format!("math.{name}")));
        }
    };
    registry().lowering_of(op_name)
}

fn nvidia_integers(name: &str) -> Option<LowerFn> {
    fn count(cx: &mut Lowering, op: &Operation, count: Unary) -> Result<()> {
        on_integer(cx, op, |b, x| {
            let count = b.unary(count, x);
            b.bits(count, 0, ir::Type::I32)
        })
    }
    match name {
        "popc" | "popcll" => Some(|cx, op| count(cx, op, Unary::CountOnes)),
        "clz" | "clzll" => Some(|cx, op| count(cx, op, Unary::LeadingZeros)),
        "brev" | "brevll" => intrinsic("bitreverse"),
        "llabs" => intrinsic("abs"),
        "max" | "llmax" => intrinsic("smax"),
        "min" | "llmin" => intrinsic("smin"),
        "ullmax" => intrinsic("umax"),
        "ullmin" => intrinsic("umin"),
        _ => None,
    }
}

fn c_library(name: &str) -> Option<LowerFn> {
    match name {
        "malloc" | "aligned_alloc" => Some(|cx, op| {
            let bytes = memory::size(cx, op, op.operands.len().saturating_sub(1))?;
            memory::new_buffer(cx, op, bytes, ir::Type::I8)
        }),
        "free" => Some(memory::free),
        _ => None,
    }
}
