//! One run of a kernel, on the user's inputs and against the values that they expect.

use crate::array::{Array, Budget, Draw, IntegerUse, Spec, Stream};
use crate::diagnostic::{Error, Result};
use crate::engine::{Engine, Execution};
use crate::inputs::{Fit, Guess, InputPlan, Inputs};
use crate::kernel::{Kernel, Key, conform, element_of, has_unknown_size};
use crate::numerics::{Agreement, Comparator, NoiseSampler, NoisyOutput, Tolerance};
use std::collections::BTreeMap;
use warpcheck_ir::Type;

/// The values that an output must have.
#[derive(Clone, Debug)]
pub struct Expectation {
    pub values: Spec,
    /// The type of the elements, where neither the file nor the kernel names it.
    pub element: Option<Type>,
    /// By default, what the kernel's rounding can explain.
    pub tolerance: Option<Tolerance>,
}

impl From<Spec> for Expectation {
    fn from(values: Spec) -> Expectation {
        Expectation { values, element: None, tolerance: None }
    }
}

/// What goes into a run, and what should come out.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// With none at all, whatever the kernel reads is random. With any, a buffer left out is uninitialized.
    pub inputs: Inputs,
    pub expect: BTreeMap<Key, Expectation>,
}

impl Run {
    /// Gives the argument or binding `number`.
    pub fn input(mut self, number: u32, values: impl Into<Spec>) -> Run {
        self.inputs.insert(number, values.into());
        self
    }

    /// Makes it a finding if `key` does not end with these values.
    pub fn expect(mut self, key: Key, values: impl Into<Spec>) -> Run {
        self.expect.insert(key, Expectation::from(values.into()));
        self
    }
}

/// A [`Run`] with its files read, and its unknown sizes and scalars chosen.
pub(super) struct PreparedRun<'a> {
    pub guess: Guess<'a>,
    pub expected: BTreeMap<Key, Array>,
}

impl Engine {
    /// Runs `kernel` once, and compares its outputs with those that `run` expects.
    pub fn run(&self, kernel: &Kernel, run: &Run) -> Result<Execution> {
        let _progress = self.progress("running", None);
        let PreparedRun { guess, expected } = self.prepare(kernel, run)?;
        let plan = guess.plan();
        let kernel = plan.kernel;
        let arguments = plan.arguments()?;
        let choices = plan.choices(&arguments);
        let mut execution = self.execute(kernel, arguments)?;
        execution.choices = choices;
        execution.coverage.expected_outputs = expected.len();
        if execution.stopped() {
            return Ok(execution);
        }
        let sampler = NoiseSampler::new(kernel, || plan.arguments());
        for (key, want) in expected {
            let parameter = kernel.parameter(key)?;
            let Some(got) = execution.output_mut(key) else { continue };
            got.reinterpret_like(&want).map_err(|error| kernel.error_about(parameter, error))?;
            let Expectation { values, tolerance, .. } = &run.expect[&key];
            let noisy = match values {
                // Values that are typed out are meant exactly.
                Spec::Literal(..) => vec![],
                _ => vec![NoisyOutput { sampler: &sampler, key, plain: &got.array }],
            };
            let comparator = Comparator::new(*tolerance, &self.settings.sim);
            if let Agreement::Differs(mismatch) = comparator.compare(&got.array, &want, &noisy)? {
                let options = &self.settings.sim;
                let finding = mismatch.finding(kernel, got, &want, "those expected", options, || plan.arguments());
                execution.findings.push(finding);
            }
        }
        Ok(execution)
    }

    pub(super) fn prepare<'a>(&self, kernel: &'a Kernel, run: &'a Run) -> Result<PreparedRun<'a>> {
        let mut plan = InputPlan::new(kernel, &run.inputs, &self.settings);
        let mut budget = Budget::new(plan.memory_limit);
        let mut expected = BTreeMap::new();
        for (&key, expectation) in &run.expect {
            let parameter = kernel.parameter(key)?;
            let stream = Stream { seed: plan.seed, number: parameter.number };
            let random = |element, shape: &[u64]| Array::random(element, shape, Draw::Mixed, IntegerUse::Data, stream);
            let want = match &expectation.values {
                Spec::Uninitialized(..) => Err(Error::invalid("it needs values")),
                values => values.make(expectation.element.or(element_of(parameter)), &mut budget, random),
            };
            let want = want.and_then(|want| conform(want, parameter));
            let want = want.map_err(|error| kernel.error_about(parameter, error.about("the expected array")))?;
            if matches!(key, Key::Argument(_)) && has_unknown_size(&parameter.kind) {
                plan.array_types.insert(parameter.number, want.array_type());
            }
            expected.insert(key, want);
        }
        Ok(PreparedRun { guess: Fit::guess_for(&plan, &self.settings.sim)?, expected })
    }
}
