//! Holds one array against another, allowing for as much as the kernels' own rounding moves it.

use super::Difference;
use super::jitter::{Jitter, Roundings};
use super::noise::{Errors, samples, typical};
use crate::run::align;
use crate::{Array, Checks, Kernel, Key, Result, SimOptions, Tolerance};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Two jittered runs are enough to tell that a large difference is not noise.
const FEWEST_SAMPLES: usize = 2;

/// A kernel on one set of inputs, whose noise is measured when it is first needed.
pub(crate) struct Witness<'a> {
    kernel: &'a Kernel,
    arguments: Box<dyn Fn() -> Result<Vec<Array>> + Send + Sync + 'a>,
    roundings: OnceLock<Roundings>,
    /// By output and by the number of the sample.
    noise: Mutex<FxHashMap<(Key, usize), Errors>>,
}

/// A witness, its key for the output in question, and that output from its plain run.
pub(crate) type Testimony<'a> = (&'a Witness<'a>, Key, &'a Array);

/// What is allowed for in a comparison.
#[derive(Clone)]
pub(crate) struct Judge {
    /// The user's tolerance, which overrides any other.
    pub given: Option<Tolerance>,
    /// Whether the inputs may span many orders of magnitude.
    pub extreme_inputs: bool,
    pub options: SimOptions,
}

/// How an array compares.
pub(crate) enum Ruling {
    Equal,
    Within(Tolerance),
    Differs(Difference),
}

impl<'a> Witness<'a> {
    pub fn new(kernel: &'a Kernel, arguments: impl Fn() -> Result<Vec<Array>> + Send + Sync + 'a) -> Witness<'a> {
        Witness { kernel, arguments: Box::new(arguments), roundings: OnceLock::new(), noise: Mutex::default() }
    }

    pub fn arguments(&self) -> Result<Vec<Array>> {
        (self.arguments)()
    }

    pub fn roundings(&self) -> &Roundings {
        self.roundings.get_or_init(|| Roundings::of(&self.kernel.program.host))
    }

    /// How far a jittered run moves the output `key` from `plain`.
    fn sample(
        &self,
        key: Key,
        plain: &Array,
        typical: f64,
        (number, jitter): (usize, Jitter),
        options: &SimOptions,
    ) -> Result<Errors> {
        let known = || self.noise.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(errors) = known().get(&(key, number)) {
            return Ok(errors.clone());
        }
        let kernel = self.roundings().jittered(self.kernel, jitter, number as u32)?;
        let options = SimOptions { checks: Checks::NONE, ..options.clone() };
        let mut execution = kernel.execute(self.arguments()?, &options, None)?;
        let stopped = execution.stopped();
        let errors = match execution.outputs.iter_mut().find(|output| output.key == key) {
            Some(output) if !stopped => align(output, plain)
                .map(|()| Errors::of_noise(&output.array, plain, typical, jitter))
                .unwrap_or_default(),
            _ => Errors::default(),
        };
        known().insert((key, number), errors.clone());
        Ok(errors)
    }
}

impl Judge {
    /// Compares `got` with `want`. The first of `witnesses` is trusted, and the others only as far as is plausible.
    pub fn rule(&self, got: &Array, want: &Array, witnesses: &[Testimony]) -> Result<Ruling> {
        let ruling =
            |tolerance| Difference::of(got, want, tolerance).map_or(Ruling::Within(tolerance), Ruling::Differs);
        if got.bytes() == want.bytes() && Difference::of(got, want, Tolerance::default()).is_none() {
            return Ok(Ruling::Equal);
        }
        let strict = ruling(self.given.unwrap_or(Tolerance::least(want.element())));
        let Ruling::Differs(difference) = &strict else { return Ok(strict) };
        let rounding = |(witness, ..): &&Testimony| witness.roundings().narrowest.is_some();
        if self.given.is_some() || !witnesses.iter().any(|witness| rounding(&witness)) {
            return Ok(strict);
        }

        let typical = typical(want);
        let roundings: Vec<&Roundings> = witnesses.iter().map(|(witness, ..)| witness.roundings()).collect();
        let errors = Errors::of_difference(got, want, typical, &roundings, self.extreme_inputs);
        let mut noise = Errors::default();
        'sampling: for sample in samples(self.extreme_inputs).into_iter().enumerate() {
            for (index, &(witness, key, plain)) in witnesses.iter().enumerate() {
                let Some(narrowest) = witness.roundings().narrowest else { continue };
                if errors.is_explained_by(&noise) || sample.0 >= FEWEST_SAMPLES && errors.is_far_beyond(&noise) {
                    break 'sampling;
                }
                let moved = witness.sample(key, plain, typical, sample, &self.options)?;
                noise.absorb(&if index == 0 { moved } else { moved.capped(narrowest, want.element()) });
            }
        }
        let tolerance = errors.tolerance(&noise, want.element(), typical);
        let passes = errors.is_explained_by(&noise) && !difference.has_unwritten();
        Ok(if passes { Ruling::Within(tolerance.with_one_step(want.element())) } else { ruling(tolerance) })
    }
}
