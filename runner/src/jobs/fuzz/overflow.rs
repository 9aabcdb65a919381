//! Recognises inputs on which two right kernels may differ, because one order of their arithmetic overflows.

use crate::array::{Array, max_finite};
use crate::kernel::Kernel;
use crate::numerics::Roundings;
use warpcheck_ir::{Binary, Expr, Float, Op, Type};

/// Whether some order of the kernel's sums and products could overflow or underflow on these inputs.
pub(super) fn may_leave_range(kernel: &Kernel, arguments: &[Array]) -> bool {
    let host = &kernel.program.host;
    let Some(narrowest) = Roundings::of(host).narrowest else { return false };
    let multiplies = host.body.any(&|op| {
        matches!(op, Op::Matrix(_) | Op::Pure(Expr::Fma(..) | Expr::Binary(Binary::FMul | Binary::FDiv, ..)))
    });
    let floats = arguments.iter().filter(|array| matches!(array.element(), Type::Float(_)));
    let magnitudes = || floats.clone().flat_map(Array::values).map(f64::abs).filter(|size| size.is_finite());
    // No sum has more terms than the longest dimension.
    let terms = floats.clone().flat_map(|array| array.shape()).max().map_or(1.0, |&size| size as f64);
    let largest = magnitudes().fold(0.0, f64::max);
    let bound = (largest * terms).min(magnitudes().sum()) * if multiplies { largest.max(1.0) } else { 1.0 };
    let least_normal = if narrowest == Float::F64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
    let underflows = multiplies && magnitudes().any(|size| size > 0.0 && size * size < least_normal);
    underflows || bound > max_finite(narrowest).max(max_finite(Float::F16)) / 2.0
}
