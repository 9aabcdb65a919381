//! Chooses the *stress draws*, which go beyond the ordinary ones: large values, infinities and wild indices.

use super::exemptions::has_small_range;
use crate::array::{Draw, IntegerUse, Signs};
use crate::inputs::InputPlan;
use crate::kernel::is_scalar;
use crate::numerics::has_long_product;
use warpcheck_ir::{Binary, Expr, Float, Op, Type, Unary};

/// The most arguments that get infinities, one at a time.
const MAX_INFINITE_ARGUMENTS: usize = 4;
/// Beyond where the exponential of an `f64` overflows.
const LARGE_LIMIT: u32 = 2048;
/// For narrow inputs. The first overflows an exponential in `f32`, and sums of products of the second stay inside `f16`.
const NARROW_LARGE_LIMITS: [u32; 2] = [256, 16];

/// The stress draws that can show something about the kernel of `plan`.
///
/// A tolerance that the user gave is meant for values of ordinary size, so with one there are no large values.
pub(crate) fn stress_draws(plan: &InputPlan, has_given_tolerance: bool) -> Vec<Draw> {
    let program = &plan.kernel.program;
    let uses = plan.integer_uses();
    let mut floats: Vec<Float> = Vec::new();
    let mut float_buffers = Vec::new();
    let mut has_integer_data = false;
    let mut has_indices = false;
    for ((parameter, array_type), usage) in program.parameters.iter().zip(plan.random_types()).zip(uses) {
        match (array_type.map(|it| it.element), usage) {
            (Some(Type::Float(format)), _) => {
                floats.push(format);
                let has_non_finite = !format.to_f64(format.round_f64(f64::INFINITY)).is_finite();
                if has_non_finite && !is_scalar(parameter) {
                    float_buffers.push(parameter.number);
                }
            }
            (Some(Type::Int(2..)), IntegerUse::Data) => has_integer_data = true,
            (Some(Type::Int(2..)), IntegerUse::Below(_)) => has_indices = true,
            _ => {}
        }
    }

    let mut draws = Vec::new();
    if !has_given_tolerance && !has_long_product(&program.host) {
        if program.host.body.any(&is_nonlinear) {
            draws.extend(large_draws(&floats));
        }
        if has_integer_data || !floats.is_empty() {
            draws.push(Draw::Wide);
        }
    }
    draws.extend(float_buffers.into_iter().take(MAX_INFINITE_ARGUMENTS).map(|argument| Draw::Infinities { argument }));
    if has_indices {
        draws.push(Draw::WildIndices);
    }
    draws
}

/// Whether the op treats large floats otherwise than small ones.
fn is_nonlinear(op: &Op) -> bool {
    match *op {
        Op::Pure(Expr::Unary(op, _)) => op.is_float() && op != Unary::Neg,
        Op::Pure(Expr::Binary(op, ..)) | Op::Reduce { op, .. } => {
            op.is_float() && !matches!(op, Binary::FAdd | Binary::FSub | Binary::FMul)
        }
        Op::Pure(Expr::Compare(op, ..)) => op.is_float(),
        _ => false,
    }
}

fn large_draws(floats: &[Float]) -> Vec<Draw> {
    let has_narrow = floats.iter().any(|&format| has_small_range(format));
    let limits = if has_narrow { &NARROW_LARGE_LIMITS[..] } else { &[LARGE_LIMIT] };
    let signs = match floats.len() {
        0 => &[][..],
        1 => &[Signs::Mixed, Signs::Negative],
        _ => &[Signs::Mixed, Signs::Negative, Signs::Alternating],
    };
    limits.iter().flat_map(|&limit| signs.iter().map(move |&signs| Draw::Large { signs, limit })).collect()
}
