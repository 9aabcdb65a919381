//! What the chips' instructions do. The `amdgpu`, `rocdl`, `nvgpu` and `nvvm` dialects, inline PTX and Triton lower their
//! ops through these modules. This is not a dialect itself.

pub mod address;
pub mod address_space;
pub mod amd_lanes;
pub mod amd_lds;
pub mod amd_matrix;
pub mod amd_mode;
pub mod async_copy;
pub mod barrier;
pub mod bit_ops;
pub mod buffer_resource;
pub mod clock;
pub mod dot;
pub mod dynamic_memory;
pub mod fragment;
pub mod hopper;
mod intrinsic;
pub mod lanes;
pub mod ldmatrix;
pub mod matrix;
pub mod packed;
pub mod ptx_type;
pub mod register;
pub mod scaled;
pub mod swizzle;
mod target;
pub mod workgroup;

pub use intrinsic::{full_name, immediate, mnemonic, respelled};
pub use target::{amd_type, check_target, check_target_feature, check_target_format, chip, no_effect, report};

use super::prelude::*;
use ir::Denormal;

/// Applies a chain of ops, each with a constant as its second operand: `[(And, 3), (Mul, 2)]` is `(value & 3) * 2`.
pub fn with_constants(b: &mut Builder, value: Value, chain: &[(Binary, i64)]) -> Value {
    chain.iter().fold(value, |value, &(op, constant)| b.with_constant(op, value, constant))
}

/// Sets the op's result, an integer of any width, to `value`, truncated or extended with zeros.
pub fn set_integer_result(cx: &mut Lowering, op: &Operation, value: Value) -> Result<()> {
    let value = cx.b.resize(value, op.result_type()?.scalar()?, false);
    cx.set_result(op, value)
}

/// `1 / x`. With `flushes`, a subnormal operand or result is flushed to zero.
pub fn reciprocal(b: &mut Builder, x: Value, flushes: bool) -> Value {
    let denormal = if flushes { Denormal::SignedZero } else { Denormal::Kept };
    let one = b.number(b.type_of(x), 1.0);
    let x = b.flush(x, denormal);
    let quotient = b.binary(Binary::FDiv, one, x);
    b.flush(quotient, denormal)
}
