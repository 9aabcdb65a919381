//! One run of a kernel, on the user's inputs and against the values that they expect.

use crate::array::{Budget, Draw, Role};
use crate::compare::{Ruling, Witness};
use crate::inputs::{Recipe, element_of, fit, is_open};
use crate::progress::Progress;
use crate::{Array, Engine, Error, Execution, Inputs, Kernel, Key, Output, Result, Spec, Tolerance, Type};
use std::collections::BTreeMap;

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
        self.expect.insert(key, values.into().into());
        self
    }
}

impl Engine {
    /// Runs `kernel` once, and holds its outputs against those that `run` expects.
    pub fn run(&self, kernel: &Kernel, run: &Run) -> Result<Execution> {
        let _progress = Progress::new(self.settings.progress, "running", None);
        let (recipe, expected) = self.prepare(kernel, run)?;
        let arguments = recipe.arguments()?;
        let choices = recipe.choices(&arguments);
        let mut execution = self.execute(kernel, arguments)?;
        execution.notes.extend(choices);
        if execution.stopped() {
            return Ok(execution);
        }
        let witness = Witness::new(kernel, || recipe.arguments());
        for (key, want) in expected {
            let parameter = kernel.parameter(key)?;
            let Some(got) = execution.outputs.iter_mut().find(|output| output.key == key) else { continue };
            align(got, &want).map_err(|error| kernel.blame(parameter, error))?;
            // Values that are typed out are taken at their word.
            let Expectation { values, tolerance, .. } = &run.expect[&key];
            let testimony = (!matches!(values, Spec::Literal(..))).then_some((&witness, key, &got.array));
            if let Ruling::Differs(difference) = self.judge(*tolerance).rule(&got.array, &want, testimony.as_slice())? {
                let mut finding = difference.finding(kernel, got, &want, "those expected");
                difference.trace(&mut finding, (kernel, got), &self.settings.sim, || witness.arguments());
                execution.findings.push(finding);
            }
        }
        Ok(execution)
    }

    /// How to make the arguments of a run, and the arrays that it expects.
    pub(crate) fn prepare<'a>(&self, kernel: &'a Kernel, run: &'a Run) -> Result<(Recipe<'a>, Vec<(Key, Array)>)> {
        let mut recipe = Recipe::new(kernel, &run.inputs, &self.settings);
        let mut budget = Budget::new(recipe.memory_limit);
        let mut expected = Vec::new();
        for (&key, expectation) in &run.expect {
            let parameter = kernel.parameter(key)?;
            let (Key::Argument(number) | Key::Result(number)) = key;
            let random =
                |element, shape: &[u64]| Array::random(element, shape, (Draw::Mixed, Role::Data), recipe.seed, number);
            let want = match &expectation.values {
                Spec::Uninitialized(..) => Err(Error::invalid("it needs values")),
                values => values.make(expectation.element.or(element_of(parameter)), &mut budget, random),
            };
            let want = want.and_then(|want| fit(want, parameter));
            let want = want.map_err(|error| kernel.blame(parameter, error.about("the expected array")))?;
            if key == Key::Argument(number) && is_open(&parameter.kind) {
                recipe.layouts.insert(number, (want.element(), want.shape().to_vec()));
            }
            expected.push((key, want));
        }
        Ok((recipe, expected))
    }
}

/// Views an output's bytes as `want` is laid out.
pub(crate) fn align(got: &mut Output, want: &Array) -> Result<()> {
    if got.array.bytes().len() != want.bytes().len() {
        let (got, want) = (got.array.type_name(), want.type_name());
        return Err(Error::invalid(format!("it holds {got}, which cannot be compared with {want}")));
    }
    let array = std::mem::replace(&mut got.array, Array::scalar(Type::I8, 0));
    got.array = array.viewed(want.element(), want.shape().to_vec(), want.is_packed());
    Ok(())
}
