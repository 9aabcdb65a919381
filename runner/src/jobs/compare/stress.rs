//! The *stress draws*, which go beyond the ordinary ones: large values, infinities and indices out of range.
//!
//! This chooses the draws that suit a kernel, and runs the reference on them.

use super::baseline::{Baseline, has_new};
use super::exemptions::{Exemptions, has_smaller_range_than_f32};
use crate::array::{Array, Draw, IntegerUse, Signs};
use crate::diagnostic::Finding;
use crate::engine::Backend;
use crate::inputs::InputPlan;
use crate::kernel::{Kernel, is_scalar};
use crate::numerics::{Comparator, has_long_product};
use std::time::Duration;
use warpcheck_ir::{Binary, Expr, Float, Op, Type, Unary};
use warpcheck_sim::Checks;

/// The most arguments that get infinities, one at a time.
const MAX_INFINITE_ARGUMENTS: usize = 4;
/// Beyond where the exponential of an `f64` overflows.
const LARGE_LIMIT: u32 = 2048;
/// For narrow inputs. `exp(256)` overflows `f32`, and sums of products of values near 16 stay inside `f16`.
const NARROW_LARGE_LIMITS: [u32; 2] = [256, 16];
/// A fault on a stress draw must show again with `CONFIRMATIONS` of `OTHER_SEEDS` seeds.
const CONFIRMATIONS: usize = 2;
const OTHER_SEEDS: u64 = 4;

impl<'a> Baseline<'a> {
    /// Runs the reference on a stress draw. Gives `None` if it stops, or has a finding that is not `known`.
    pub fn under_stress(&self, plan: &InputPlan, draw: Draw, known: &[Finding]) -> Option<Baseline<'a>> {
        let arguments = InputPlan { draw, ..plan.clone() }.arguments().ok()?;
        let mut comparator = Comparator { extreme_inputs: true, caps_noise: false, ..self.comparator.clone() };
        // A loop that ends on ordinary values may be endless on these.
        comparator.options.timeout = Some(Duration::from_secs(2) + 100 * self.reference_time());
        let mut baseline = Baseline::new(self.engine, self.reference, arguments, comparator).ok()?;
        if baseline.execution.stopped() || has_new(&baseline.execution.findings, known) {
            return None;
        }
        baseline.exemptions = Some(Exemptions::new(draw));
        baseline.comparator.options.timeout = self.comparator.options.timeout;
        // A compiler may have been told that there are no infinities, and then they are poison.
        let is_finite = |array: &Array| array.values().all(f64::is_finite);
        if matches!(draw, Draw::Infinities { .. }) || !baseline.execution.outputs.iter().all(|it| is_finite(&it.array))
        {
            baseline.comparator.options.checks = Checks::NONE;
        }
        Some(baseline.with_relative_timeout())
    }

    /// Whether `kernel` is wrong on a stress draw with other seeds too. On such values a near tie can grow into a gross
    /// difference, too rarely for the samples of noise to show it.
    pub fn is_wrong_again(&self, plan: &InputPlan, draw: Draw, kernel: &Kernel, known: &[Finding]) -> bool {
        let is_wrong = |attempt: &u64| {
            let plan = InputPlan { seed: plan.seed.wrapping_add(attempt << 32), ..plan.clone() };
            self.under_stress(&plan, draw, known).is_some_and(|baseline| {
                baseline.run_candidate(kernel, Backend::Sim, None).is_ok_and(|run| run.has_new_fault(known))
            })
        };
        (1..=OTHER_SEEDS).filter(is_wrong).take(CONFIRMATIONS).count() == CONFIRMATIONS
    }
}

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
    let has_narrow = floats.iter().any(|&format| has_smaller_range_than_f32(format));
    let limits = if has_narrow { &NARROW_LARGE_LIMITS[..] } else { &[LARGE_LIMIT] };
    let signs = match floats.len() {
        0 => &[][..],
        1 => &[Signs::Mixed, Signs::Negative],
        _ => &[Signs::Mixed, Signs::Negative, Signs::Alternating],
    };
    limits.iter().flat_map(|&limit| signs.iter().map(move |&signs| Draw::Large { signs, limit })).collect()
}
