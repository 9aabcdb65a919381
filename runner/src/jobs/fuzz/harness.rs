//! Runs the kernel on one test case, and asks the oracle.

use super::options::{Fuzz, Oracle};
use super::overflow::may_leave_range;
use super::reduction::{Correction, Reduction};
use super::shapes::{boundary_sizes, resized};
use super::strategy::TestCase;
use crate::array::Array;
use crate::diagnostic::{Error, Finding, Result};
use crate::engine::{Backend, Engine, Output, Report, SimOptions};
use crate::inputs::{Fit, Guess, InputPlan, SizeStyle, Unknowns};
use crate::jobs::case::{CaseContents, ExpectedOutput};
use crate::jobs::compare::Baseline;
use crate::jobs::watch::WatchOutcome;
use crate::kernel::{Kernel, Key};
use crate::numerics::{Comparator, Mismatch};
use warpcheck_ir::{Parameter, ParameterKind};
use warpcheck_sim::Checks;

pub(super) enum TestResult {
    Passed,
    Failed,
    /// The oracle has no answer. These are its own findings, if that is why.
    Inconclusive(Vec<Finding>),
}

/// An input on which the kernel is wrong.
#[derive(Clone, Debug)]
pub struct FailingInput {
    /// IREE's push constants, if warpcheck chose them.
    pub constants: Option<Vec<u32>>,
    /// The name and the values of each argument that has any.
    pub arguments: Vec<(String, Array)>,
}

pub(super) struct Harness<'a> {
    engine: &'a Engine,
    fuzz: &'a Fuzz<'a>,
    /// Inputs are made for the oracle if that is a kernel, and else for the kernel under test.
    fit: Fit<'a>,
    /// The sizes that each group of `fit` takes.
    pub size_options: Vec<Vec<u64>>,
    pub fixed_rows: Option<u64>,
}

/// The kernel and the arrays that a test case stands for.
struct Instance<'a> {
    guess: Guess<'a>,
    arguments: Vec<Array>,
}

impl<'a> Harness<'a> {
    pub fn new(engine: &'a Engine, fuzz: &'a Fuzz) -> Result<Harness<'a>> {
        let sizes = boundary_sizes(fuzz.kernel);
        let Oracle::Kernel(reference) = fuzz.oracle else { return Harness::for_reduction(engine, fuzz, &sizes) };
        let plan = engine.plan_for_pair(reference, fuzz.kernel, &fuzz.inputs)?;
        let fit = Fit::find(unknowns(fuzz, &plan), SizeStyle::Round, &engine.settings.sim, None)?;
        let size_options = vec![sizes; fit.groups.len()];
        Ok(Harness { engine, fuzz, fit, size_options, fixed_rows: None })
    }

    /// A reduction's output has the leading dimensions of its input, so dimensions are grouped by their axis.
    fn for_reduction(engine: &'a Engine, fuzz: &'a Fuzz, sizes: &[u64]) -> Result<Harness<'a>> {
        let plan = InputPlan { random_inputs: true, ..InputPlan::new(fuzz.kernel, &fuzz.inputs, &engine.settings) };
        let input = fuzz.kernel.parameter(Key::Argument(0))?;
        let output = fuzz.kernel.parameter(reduction_output(fuzz.kernel)?)?;
        let row_axes = rank(output).min(rank(input).saturating_sub(1));

        let unknowns = unknowns(fuzz, &plan);
        // Push constants have no axis, and all get one size.
        let axis_of = |number: usize| unknowns.dimension(number).map_or(usize::MAX, |dimension| dimension.axis);
        let mut numbers: Vec<usize> = (0..unknowns.size_count).collect();
        numbers.sort_by_key(|&number| axis_of(number));
        let groups: Vec<Vec<usize>> = numbers.chunk_by(|&a, &b| axis_of(a) == axis_of(b)).map(<[_]>::to_vec).collect();
        let has_dynamic_rows = row_axes == 1 && numbers.first().is_some_and(|&number| axis_of(number) == 0);
        let workgroups = fuzz.kernel.launch.grid.map_or(1, |grid| u64::from(grid[0]));
        let mut rows = vec![1, 2, 3, 5, workgroups, workgroups + 1, 2 * workgroups + 1];
        rows.sort_unstable();
        let size_options = groups
            .iter()
            .map(|group| if axis_of(group[0]) < row_axes { rows.clone() } else { sizes.to_vec() })
            .collect();
        let mut fit = Fit::uniform(unknowns, 1);
        fit.groups = groups;
        let mut harness = Harness { engine, fuzz, fit, size_options, fixed_rows: None };

        // Where a workgroup takes one row and no more, other numbers of rows would only show a wrong launch.
        if has_dynamic_rows
            && workgroups <= 64
            && harness.takes_rows(workgroups)?
            && !harness.takes_rows(workgroups + 1)?
        {
            harness.fixed_rows = Some(workgroups);
            harness.size_options[0] = vec![workgroups];
        }
        Ok(harness)
    }

    /// Whether the kernel has no finding on this many rows, and writes the whole of each output.
    fn takes_rows(&self, rows: u64) -> Result<bool> {
        let mut sizes = vec![1000; self.size_options.len()];
        sizes[0] = rows;
        let guess = resized(&self.fit, &sizes).guess()?;
        let options = SimOptions { checks: Checks::ALL, ..self.engine.settings.sim.clone() };
        let execution = guess.kernel().simulate(guess.plan().arguments()?, &options)?;
        let is_whole = |output: &Output| !output.written || output.array.is_all_written();
        Ok(execution.findings.is_empty() && execution.outputs.iter().all(is_whole))
    }

    pub fn parameter_count(&self) -> usize {
        self.fit.unknowns.parameter_count()
    }

    pub fn check(&self, case: &TestCase) -> Result<TestResult> {
        self.run(self.instantiate(case)?, None)
    }

    /// Reports and saves a test case that fails.
    pub fn explain(&self, case: &TestCase, report: &mut Report) -> Result<FailingInput> {
        let instance = self.instantiate(case)?;
        let named = instance.guess.kernel().program.parameters.iter().zip(&instance.arguments);
        let given = named.filter(|(_, array)| !array.is_unwritten());
        let input = FailingInput {
            constants: instance.guess.kernel().chosen_constants().map(<[u32]>::to_vec),
            arguments: given.map(|(parameter, array)| (parameter.name.clone(), array.clone())).collect(),
        };
        self.run(instance, Some(report))?;
        Ok(input)
    }

    /// The kernel's values on a test case, if any are watched.
    pub fn watch(&self, case: &TestCase) -> Result<Option<WatchOutcome>> {
        let Some(watch) = &self.fuzz.watch else { return Ok(None) };
        let Instance { guess, arguments } = self.instantiate(case)?;
        let options = &self.engine.settings.sim;
        if let Oracle::Reduction(_) = self.fuzz.oracle {
            return watch.observe(guess.kernel(), arguments, options).map(Some);
        }
        let kernel = self.fuzz.kernel.following(guess.kernel())?;
        let baseline = self.baseline(guess.kernel(), arguments)?;
        let run = baseline.run_candidate(&kernel, Backend::Sim, None)?;
        baseline.watch(&run, watch).map(Some)
    }

    fn baseline<'k>(&'k self, reference: &'k Kernel, arguments: Vec<Array>) -> Result<Baseline<'k>> {
        let options = &self.engine.settings.sim;
        let comparator = Comparator { extreme_inputs: true, ..Comparator::new(self.fuzz.tolerance, options) };
        Ok(Baseline::new(self.engine, reference, arguments, comparator)?.with_relative_timeout())
    }

    fn instantiate(&self, case: &TestCase) -> Result<Instance<'a>> {
        let guess = resized(&self.fit, &case.sizes).guess()?;
        let plan = guess.plan();
        let kernel = plan.kernel;
        let subnormals = self.engine.settings.backend == Backend::Sim;
        let output_index = reduction_output(kernel).ok().and_then(|key| kernel.parameter_index(key));
        let arguments = plan.arguments_with(|index, element, shape| match self.fuzz.oracle {
            Oracle::Reduction(reduction) if output_index == Some(index) => {
                Array::from_fn(element, shape, |_| reduction.identity(element))
            }
            _ => case.contents[index].array(element, shape, subnormals),
        })?;
        Ok(Instance { guess, arguments })
    }

    /// With a `report`, a failure is also reported and saved.
    fn run(&self, Instance { guess, arguments }: Instance, report: Option<&mut Report>) -> Result<TestResult> {
        match self.fuzz.oracle {
            Oracle::Reduction(reduction) => self.against_reduction(guess.kernel(), reduction, &arguments, report),
            Oracle::Kernel(_) => {
                let kernel = self.fuzz.kernel.following(guess.kernel())?;
                self.against_kernel(&kernel, guess.kernel(), arguments, report)
            }
        }
    }

    fn against_kernel(
        &self,
        kernel: &Kernel,
        reference: &Kernel,
        arguments: Vec<Array>,
        report: Option<&mut Report>,
    ) -> Result<TestResult> {
        let settings = &self.engine.settings;
        let baseline = self.baseline(reference, arguments)?;
        if !baseline.execution.findings.is_empty() {
            return Ok(TestResult::Inconclusive(baseline.execution.findings));
        }
        let run = baseline.run_candidate(kernel, settings.backend, None)?;
        if !run.is_wrong() {
            return Ok(TestResult::Passed);
        }
        if run.execution.findings.is_empty()
            && [kernel, reference].iter().any(|kernel| may_leave_range(kernel, &baseline.arguments))
        {
            return Ok(TestResult::Inconclusive(Vec::new()));
        }
        if let Some(report) = report {
            report.runs.push(run.execution.timing.clone());
            report.findings.extend(baseline.findings(&run));
            if let Some(folder) = self.fuzz.save {
                baseline.save(&run, folder)?;
            }
        }
        Ok(TestResult::Failed)
    }

    fn against_reduction(
        &self,
        kernel: &Kernel,
        reduction: Reduction,
        arguments: &[Array],
        report: Option<&mut Report>,
    ) -> Result<TestResult> {
        let settings = &self.engine.settings;
        let key = reduction_output(kernel)?;
        let copies = || Array::copy_all(arguments);
        let execution = self.engine.execute(kernel, copies()?)?;
        let got = if execution.stopped() { None } else { execution.output(key) };
        let correction = match got {
            Some(got) => reduction.correction(&arguments[0], &got.array)?,
            None => None,
        };
        if correction.is_none() && execution.findings.is_empty() {
            return Ok(TestResult::Passed);
        }

        let Some(report) = report else { return Ok(TestResult::Failed) };
        report.record(&execution);
        let mut expected = Vec::new();
        if let Some(got) = got
            && let Some(Correction { want, tolerance }) = &correction
        {
            if let Some(mismatch) = Mismatch::of(&got.array, want, *tolerance) {
                let against = format!("the `{reduction}` of the row");
                report.findings.push(mismatch.finding(kernel, got, want, &against, &settings.sim, copies));
            }
            expected.push(ExpectedOutput { key, array: want, tolerance: Some(*tolerance) });
        }
        if let Some(folder) = self.fuzz.save {
            CaseContents { kernel, backend: settings.backend, arguments, expected }.save(folder)?;
        }
        Ok(TestResult::Failed)
    }
}

fn unknowns<'a>(fuzz: &Fuzz, plan: &InputPlan<'a>) -> Unknowns<'a> {
    if fuzz.vary_constants { Unknowns::of(plan) } else { Unknowns::without_constants(plan) }
}

fn rank(parameter: &Parameter) -> usize {
    if let ParameterKind::Array { shape, .. } = &parameter.kind { shape.len() } else { 0 }
}

/// The first result, or else the first later argument that the kernel writes.
fn reduction_output(kernel: &Kernel) -> Result<Key> {
    if let Some(result) = kernel.program.results.first() {
        return Ok(Key::Result(result.number));
    }
    let written = kernel.program.parameters.iter().skip(1).find(|parameter| parameter.written);
    let message = "a reduction needs an output: a result, or an argument after the first that it writes";
    written.map(|parameter| Key::Argument(parameter.number)).ok_or_else(|| Error::invalid(message))
}
