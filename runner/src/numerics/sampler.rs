//! Measures a kernel's noise on one set of inputs.

use super::errors::Errors;
use super::jitter::{Jitter, jittered};
use super::rounding::Roundings;
use crate::array::Array;
use crate::diagnostic::Result;
use crate::engine::SimOptions;
use crate::kernel::{Kernel, Key};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, OnceLock, PoisonError};
use warpcheck_sim::Checks;

/// A kernel with its inputs. Its jittered runs are made when they are first needed, and their noise is kept.
pub(crate) struct NoiseSampler<'a> {
    kernel: &'a Kernel,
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

/// One jittered run.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub number: usize,
    pub jitter: Jitter,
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

    /// Nothing if the jitter stopped the run or changed the output's size.
    fn jittered_output(&self, sample: Sample, options: &SimOptions) -> Result<Option<Array>> {
        let kernel = jittered(self.sampler.kernel, self.sampler.roundings(), sample.jitter, sample.number as u32)?;
        let options = SimOptions { checks: Checks::NONE, ..options.clone() };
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
    // A NaN or an infinity that comes or goes is noise only on extreme inputs, which alone get the other kinds of
    // jitter. There, rounding may decide the sign of a square root's operand.
    Errors::count(
        moved,
        plain,
        median,
        #[inline(always)]
        |_, error| error.is_finite() || jitter != Jitter::Inexact,
    )
}
