//! NVIDIA's `__nv_*` functions, where a module only declares them.

use super::libm;
use super::nvvm::conversion;
use crate::dialects::hardware::with_constants;
use crate::dialects::llvm::intrinsics::{self, on_integer};

use crate::dialects::prelude::*;
use crate::dialects::ptx::{self, Source};
use crate::dialects::scalars::I32;

/// Lowers a call of `__nv_{name}`, if it is known.
pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    if let Some(opcode) = instruction(name) {
        return Some(ptx::call(cx, op, &opcode));
    }
    let lower: LowerFn = match name {
        "ffs" | "ffsll" => |cx, op| on_integer(cx, op, first_set_bit),
        "byte_perm" => byte_permutation,
        "hadd" => |cx, op| libm::average(cx, op, true, false),
        "rhadd" => |cx, op| libm::average(cx, op, true, true),
        "uhadd" => |cx, op| libm::average(cx, op, false, false),
        "urhadd" => |cx, op| libm::average(cx, op, false, true),
        "double2hiint" => |cx, op| lower_elementwise(cx, op, |b, [x]| b.bits(x, 32, I32)),
        "hiloint2double" => |cx, op| lower_elementwise(cx, op, |b, [high, low]| b.concat(&[low, high], ir::Type::F64)),
        "abs" | "iabs" | "llabs" => intrinsics::find("abs")?,
        _ => libm::find_with_suffix(name.trim_start_matches("fast_"))?,
    };
    Some(lower(cx, op))
}

/// The PTX instruction that the function is.
fn instruction(name: &str) -> Option<String> {
    let plain = match name {
        "popc" => "popc.b32",
        "popcll" => "popc.b64",
        "clz" => "clz.b32",
        "clzll" => "clz.b64",
        "brev" => "brev.b32",
        "brevll" => "brev.b64",
        "max" => "max.s32",
        "min" => "min.s32",
        "umax" => "max.u32",
        "umin" => "min.u32",
        "llmax" => "max.s64",
        "llmin" => "min.s64",
        "ullmax" => "max.u64",
        "ullmin" => "min.u64",
        "mulhi" => "mul.hi.s32",
        "umulhi" => "mul.hi.u32",
        "mul64hi" => "mul.hi.s64",
        "umul64hi" => "mul.hi.u64",
        "mul24" => "mul24.lo.s32",
        "umul24" => "mul24.lo.u32",
        "sad" => "sad.s32",
        "usad" => "sad.u32",
        "saturatef" => "cvt.sat.f32.f32",
        "half2float" => "cvt.f32.f16",
        "frsqrt_rn" => "rsqrt.f32",
        "float_as_int" | "float_as_uint" | "int_as_float" | "uint_as_float" | "double2loint" => "mov.b32",
        "double_as_longlong" | "longlong_as_double" => "mov.b64",
        _ => return rounding_instruction(name),
    };
    Some(plain.into())
}

/// For a name that ends in its rounding mode, such as `fadd_rz` or `float2int_rn`.
fn rounding_instruction(name: &str) -> Option<String> {
    let (stem, mode) = name.rsplit_once('_')?;
    let mode = match mode {
        "rn" | "rz" => mode,
        "rd" => "rm",
        "ru" => "rp",
        _ => return None,
    };
    Some(match stem.split_at_checked(1)? {
        _ if stem == "fma" => format!("fma.{mode}.f64"),
        _ if stem.starts_with("fmaf") => format!("fma.{mode}.f32"),
        ("f", op @ ("add" | "sub" | "mul" | "div" | "rcp" | "sqrt")) => format!("{op}.{mode}.f32"),
        ("d", op @ ("add" | "sub" | "mul" | "div" | "rcp" | "sqrt")) => format!("{op}.{mode}.f64"),
        _ => conversion(stem, &[mode])?,
    })
}

/// The position of the lowest set bit, counted from 1, or else 0.
fn first_set_bit(b: &mut Builder, x: Value) -> Value {
    let zeros = b.unary(Unary::TrailingZeros, x);
    let position = with_constants(b, zeros, &[(Binary::Add, 1), (Binary::RemU, i64::from(b.type_of(x).bits()) + 1)]);
    b.bits(position, 0, I32)
}

/// `prmt`, with no copying of signs.
fn byte_permutation(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut sources = ptx::sources(cx, op)?;
    op.require(cx.operands(op).type_of(2)?.scalar()? == I32, "needs a selector of type i32")?;
    if let Source::Values(selectors) = &mut sources[2] {
        for selector in selectors {
            *selector = cx.b.with_constant(Binary::And, *selector, 0x7777);
        }
    }
    ptx::call_with(cx, op, "prmt.b32", sources)
}
