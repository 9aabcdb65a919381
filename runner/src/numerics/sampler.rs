//! Measures a kernel's noise on one set of inputs.

use super::errors::Errors;
use super::jitter::{Jitter, Sample, jittered};
use super::rounding::Roundings;
use crate::array::{Array, encode};
use crate::diagnostic::Result;
use crate::engine::{SimOptions, without_checks};
use crate::kernel::{Kernel, Key};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A kernel with its inputs. Its jittered runs are made when they are first needed, and their noise is kept.
pub(crate) struct NoiseSampler<'a> {
    pub kernel: &'a Kernel,
    make_arguments: Box<dyn Fn() -> Result<Vec<Array>> + Send + Sync + 'a>,
    roundings: OnceLock<Roundings>,
    /// By output and by the number of the sample.
    noise: Mutex<FxHashMap<(Key, usize), Errors>>,
}

/// One output of a kernel whose noise can be measured.
#[derive(Clone, Copy)]
pub(crate) struct NoisyOutput<'a> {
    pub sampler: &'a NoiseSampler<'a>,
    pub key: Key,
    /// The output of the run without jitter.
    pub plain: &'a Array,
}

impl<'a> NoiseSampler<'a> {
    pub fn new(kernel: &'a Kernel, make_arguments: impl Fn() -> Result<Vec<Array>> + Send + Sync + 'a) -> Self {
        let make_arguments = Box::new(make_arguments);
        NoiseSampler { kernel, make_arguments, roundings: OnceLock::new(), noise: Mutex::default() }
    }

    /// A fresh copy of the inputs.
    pub fn arguments(&self) -> Result<Vec<Array>> {
        (self.make_arguments)()
    }

    pub fn roundings(&self) -> &Roundings {
        self.roundings.get_or_init(|| Roundings::of(&self.kernel.program.host))
    }
}

impl NoisyOutput<'_> {
    /// How far a jittered run moves this output.
    pub(super) fn noise(&self, sample: Sample, median: f64, options: &SimOptions) -> Result<Errors> {
        let cache = || self.sampler.noise.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(errors) = cache().get(&(self.key, sample.number)) {
            return Ok(errors.clone());
        }
        let errors = match self.jittered_output(sample, options)? {
            Some(moved) => count_noise(&moved, self.plain, median, sample.jitter),
            None => Errors::default(),
        };
        cache().insert((self.key, sample.number), errors.clone());
        Ok(errors)
    }

    /// How far the difference between this output and the `reference`'s moves when both narrow equal values alike.
    ///
    /// A narrowing that both do to the same values cancels, so it hides no fault, however coarse it is.
    pub(super) fn paired_noise(
        &self,
        reference: &NoisyOutput,
        sample: Sample,
        median: f64,
        options: &SimOptions,
    ) -> Result<Errors> {
        let Some(reference_moved) = reference.jittered_output(Sample { side: Some(0), ..sample }, options)? else {
            return Ok(Errors::default());
        };
        let Some(moved) = self.jittered_output(Sample { side: Some(1), ..sample }, options)? else {
            return Ok(Errors::default());
        };
        let net = moved.with_elements(|index| {
            let shift = reference_moved.value(index) - reference.plain.value(index);
            if shift == 0.0 || !shift.is_finite() {
                return moved.bits(index);
            }
            encode(moved.element(), moved.value(index) - shift)
        })?;
        Ok(count_noise(&net, self.plain, median, sample.jitter))
    }

    pub(super) fn narrows_intermediates(&self) -> bool {
        !self.sampler.roundings().intermediates.is_empty()
    }

    /// Nothing if the jitter stopped the run or changed the output's size.
    fn jittered_output(&self, sample: Sample, options: &SimOptions) -> Result<Option<Array>> {
        let kernel = jittered(self.sampler.kernel, self.sampler.roundings(), sample)?;
        let options = without_checks(options);
        let execution = kernel.simulate(self.sampler.arguments()?, &options)?;
        if execution.stopped() {
            return Ok(None);
        }
        let Some(mut output) = execution.outputs.into_iter().find(|output| output.key == self.key) else {
            return Ok(None);
        };
        let has_same_size = output.reinterpret_like(self.plain).is_ok();
        Ok(has_same_size.then_some(output.array))
    }
}

fn count_noise(moved: &Array, plain: &Array, median: f64, jitter: Jitter) -> Errors {
    // A value that becomes or stops being finite counts as noise only on extreme inputs, where rounding may decide the
    // sign of a square root's operand. Ordinary inputs always get `Jitter::Inexact`.
    Errors::count(
        moved,
        plain,
        median,
        #[inline(always)]
        |_, error| error.is_finite() || jitter != Jitter::Inexact,
    )
}
