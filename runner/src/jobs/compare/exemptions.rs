//! Which differences count on a stress draw.
//!
//! Right kernels differ on such inputs: one order of a sum overflows, and another does not. So only a gross difference
//! counts, and only in an element that the reference computes safely.

use crate::array::{Array, Draw, encode, max_finite};
use crate::diagnostic::Result;
use crate::engine::{Execution, SimOptions, without_checks};
use crate::kernel::{Kernel, Key};
use crate::numerics::{Roundings, Tolerance, is_sum, median_magnitude};
use std::sync::OnceLock;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Compare, Convert, Expr, Float, Inst, Op, Type, Unary, ValueMap};

/// An error is gross if it is above `GROSS_SHARE * (|value| + median + GROSS_FLOOR)`.
const GROSS_SHARE: f64 = 1.0 / 64.0;
const GROSS_FLOOR: f64 = 1.0 / 16.0;
/// A sum within this factor of overflowing might overflow in another order.
const HEADROOM: f64 = 4.0;

pub(super) fn has_smaller_range_than_f32(format: Float) -> bool {
    format.bias() < Float::F32.bias()
}

/// Knows the elements on which right kernels may differ in one stress draw.
pub(super) struct Exemptions {
    draw: Draw,
    /// Further runs of the reference, which are made when a difference first shows.
    reruns: OnceLock<Result<Vec<Execution>>>,
}

impl Exemptions {
    pub fn new(draw: Draw) -> Exemptions {
        Exemptions { draw, reruns: OnceLock::new() }
    }

    /// The largest error that is not gross in an output like `want`.
    pub fn tolerance(want: &Array) -> Tolerance {
        Tolerance { atol: GROSS_SHARE * (median_magnitude(want) + GROSS_FLOOR), rtol: GROSS_SHARE, signed_zeros: false }
    }

    /// `want`, which is the output `key` of `reference`, with the values of `got` in the elements that are exempt.
    pub fn apply(
        &self,
        reference: &Kernel,
        arguments: &[Array],
        options: &SimOptions,
        key: Key,
        got: &Array,
        want: &Array,
    ) -> Result<Array> {
        let reruns =
            self.reruns.get_or_init(|| self.rerun(reference, arguments, options)).as_ref().map_err(Clone::clone)?;
        let others: Vec<&Array> = reruns.iter().filter_map(|run| run.output(key)).map(|output| &output.array).collect();
        let is_comparable =
            others.iter().all(|other| other.len() == want.len()) && !reruns.iter().any(Execution::stopped);
        let rounds = Roundings::of(&reference.program.host).narrowest.is_some();
        let tolerance = Exemptions::tolerance(want);
        let mut adjusted = want.with_elements(|index| {
            let is_safe = is_comparable
                && want.is_written(index)
                && want.value(index).is_finite()
                && others.iter().all(|other| other.bits(index) == want.bits(index));
            let is_near = rounds && tolerance.admits(want.element(), got.bits(index), want.bits(index));
            if is_safe && !is_near { want.bits(index) } else { got.bits(index) }
        })?;
        // A kernel that writes at an offset leaves the start of its binding unwritten, and so may the other.
        adjusted.buffer.copy_definedness(&want.buffer);
        Ok(adjusted)
    }

    /// Runs the reference in ways that change each element that depends on an overflow or on a planted infinity. The
    /// elements that stay the same are safe to compare.
    fn rerun(&self, reference: &Kernel, arguments: &[Array], options: &SimOptions) -> Result<Vec<Execution>> {
        let options = without_checks(options);
        let copies = || Array::copy_all(arguments);
        let Draw::Infinities { argument } = self.draw else {
            let host = &reference.program.host;
            let poisoning =
                reference.rewritten(PoisonOverflow { copier: Copier::new(host), is_sum: ValueMap::new() })?;
            return Ok(vec![poisoning.simulate(copies()?, &options)?]);
        };
        // With other values in place of the infinities, the elements that depend on those change.
        let index = reference.parameter_index(Key::Argument(argument)).expect("the draw is for this kernel");
        let planted = &arguments[index];
        let rerun = |replacement: f64| {
            let bits = encode(planted.element(), replacement);
            let mut arguments = copies()?;
            arguments[index] =
                planted.with_elements(|at| if planted.value(at).is_finite() { planted.bits(at) } else { bits })?;
            reference.simulate(arguments, &options)
        };
        [0.5, f64::NEG_INFINITY].into_iter().map(rerun).collect()
    }
}

/// Makes a NaN of each value that overflows a format of small range, and of each sum that comes near to that.
/// An infinity could vanish again, as in `1 / x`, where a wider kernel would rightly give another result.
struct PoisonOverflow<'a> {
    copier: Copier<'a>,
    is_sum: ValueMap<bool>,
}

impl<'a> Rewrite<'a> for PoisonOverflow<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<(), warpcheck_ir::Error> {
        for &result in &inst.results {
            self.is_sum[result] = is_sum(&inst.op);
        }
        let Op::Pure(Expr::Convert(Convert::FloatToFloat, from)) = inst.op else { return self.copy(inst) };
        let to = self.copier.from.type_of(inst.results[0]);
        let format = match to {
            Type::Float(format) if has_smaller_range_than_f32(format) => format,
            _ => return self.copy(inst),
        };
        let headroom = if self.is_sum[from] { HEADROOM } else { 1.0 };
        let value = self.copier.value(from);
        let b = &mut self.copier.to;
        let ty = b.type_of(value);
        let limit = b.number(ty, max_finite(format) / headroom);
        let magnitude = b.unary(Unary::Abs, value);
        let overflows = b.compare(Compare::FLt, limit, magnitude);
        let nan = b.number(ty, f64::NAN);
        let poisoned = b.select(overflows, nan, value);
        let narrowed = b.resize(poisoned, to, false);
        self.copier.bind(&inst.results, &[narrowed]);
        Ok(())
    }
}
