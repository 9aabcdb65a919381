//! Runs the kernel that is being fuzzed on one plan, and asks the oracle.

use super::plan::Plan;
use super::shapes::{Shapes, boundaries, dynamic_dimensions};
use super::{Fuzz, Oracle, Reduction};
use crate::case::Recording;
use crate::compare::{Difference, Judge, Roundings, Trial};
use crate::inputs::Recipe;
use crate::{Array, Backend, Engine, Error, Finding, Float, Kernel, Key, Launch, Report, Result, Type};
use std::borrow::Cow;
use warpcheck_ir::{Binary, Expr, Op, Parameter};

pub(super) enum Outcome {
    Right,
    Wrong,
    /// The oracle has no answer. These are its own findings, if that is why.
    Unproven(Vec<Finding>),
}

pub(super) struct Subject<'a> {
    engine: &'a Engine,
    fuzz: &'a Fuzz<'a>,
    /// For the kernel whose parameters the inputs are made for: the oracle, if that is a kernel.
    recipe: Recipe<'a>,
    shapes: Shapes,
    /// The sizes that each group of `shapes` takes, and last those that push constants take, if they vary.
    pub choices: Vec<Vec<u64>>,
}

impl<'a> Subject<'a> {
    pub fn new(engine: &'a Engine, fuzz: &'a Fuzz, report: &mut Report) -> Result<Subject<'a>> {
        let sizes = boundaries(fuzz.kernel);
        let mut subject = match fuzz.oracle {
            Oracle::Kernel(reference) => {
                let recipe = engine.recipe_for(reference, fuzz.kernel, &fuzz.inputs)?;
                let shapes = Shapes::probed(engine, &recipe);
                Subject { engine, fuzz, recipe, choices: vec![sizes.clone(); shapes.groups.len()], shapes }
            }
            Oracle::Reduction(_) => Subject::of_rows(engine, fuzz, &sizes, report)?,
        };
        if fuzz.vary_constants && subject.recipe.kernel.chosen_constants().is_some() {
            subject.choices.push(sizes);
        }
        Ok(subject)
    }

    /// For a reduction, whose output has the leading dimensions of its input.
    fn of_rows(engine: &'a Engine, fuzz: &'a Fuzz, sizes: &[u64], report: &mut Report) -> Result<Subject<'a>> {
        let recipe = Recipe { fill: true, ..Recipe::new(fuzz.kernel, &fuzz.inputs, &engine.settings) };
        let (input, (_, output)) = (&fuzz.kernel.parameter(Key::Argument(0))?.kind, reduced(fuzz.kernel)?);
        let rank = |kind: &_| if let warpcheck_ir::ParameterKind::Array { shape, .. } = kind { shape.len() } else { 0 };
        let leading = rank(&output.kind).min(rank(input).saturating_sub(1));

        let mut dimensions = dynamic_dimensions(&recipe);
        dimensions.sort_by_key(|&(_, axis)| axis);
        let groups: Vec<Vec<_>> = dimensions.chunk_by(|a, b| a.1 == b.1).map(<[_]>::to_vec).collect();
        let workgroups = fuzz.kernel.launch.grid.map_or(1, |grid| u64::from(grid[0]));
        let mut rows = vec![1, 2, 3, 5, workgroups, workgroups + 1, 2 * workgroups + 1];
        rows.sort_unstable();
        let choices =
            groups.iter().map(|group| if group[0].1 < leading { rows.clone() } else { sizes.to_vec() }).collect();
        let mut subject = Subject { engine, fuzz, recipe, shapes: Shapes { groups }, choices };

        // Where a workgroup takes one row and no more, other numbers of rows would only show a wrong launch.
        if leading == 1 && dimensions.first().is_some_and(|&(_, axis)| axis == 0) {
            let takes = |rows: u64| {
                let sizes: Vec<u64> =
                    (0..subject.choices.len()).map(|group| if group == 0 { rows } else { 1024 }).collect();
                subject.shapes.runs_cleanly(engine, &subject.recipe, &sizes)
            };
            if workgroups <= 64 && takes(workgroups)? && !takes(workgroups + 1)? {
                report
                    .notes
                    .push(format!("the kernel takes one row for each workgroup, so every input has {workgroups}"));
                subject.choices[0] = vec![workgroups];
            }
        }
        Ok(subject)
    }

    pub fn parameters(&self) -> usize {
        self.recipe.kernel.program.parameters.len()
    }

    pub fn check(&self, plan: &Plan) -> Result<Outcome> {
        Ok(self.run(plan, None)?.0)
    }

    /// Reports and saves a plan that fails. Returns its inputs as text.
    pub fn explain(&self, plan: &Plan, report: &mut Report) -> Result<String> {
        Ok(self.run(plan, Some(report))?.1)
    }

    fn run(&self, plan: &Plan, report: Option<&mut Report>) -> Result<(Outcome, String)> {
        let mut sizes = plan.sizes.clone();
        let constants_size = sizes.split_off(self.shapes.groups.len()).pop();
        self.shapes.bound(&mut sizes);
        let first = relowered(
            self.recipe.kernel,
            constants_size.map(|size| Launch { dynamic_size: Some(size), ..Launch::default() }),
        )?;

        let recipe = Recipe { kernel: &first, ..self.shapes.sized(&self.recipe, &sizes) };
        let subnormals = self.engine.settings.backend == Backend::Sim;
        let output = reduced(&first).ok().map(|(key, _)| key);
        let arguments = recipe.arguments_with(|index, element, shape| match self.fuzz.oracle {
            Oracle::Reduction(reduction) if output == Some(Key::Argument(first.program.parameters[index].number)) => {
                Array::from_fn(element, shape, |_| reduction.identity(element))
            }
            _ => plan.fills[index].array(element, shape, subnormals),
        })?;
        let mut inputs = String::new();
        if report.is_some() {
            let given = first.program.parameters.iter().zip(&arguments).filter(|(_, array)| !array.is_unwritten());
            inputs.extend(first.chosen_constants().map(|note| format!("  {note}\n")));
            inputs.extend(given.map(|(parameter, array)| format!("  {}: {}\n", parameter.name, array.summary(32))));
        }
        let outcome = match self.fuzz.oracle {
            Oracle::Reduction(reduction) => self.against_reduction(&first, reduction, &arguments, report)?,
            Oracle::Kernel(_) => {
                let kernel = relowered(self.fuzz.kernel, constants_size.map(|_| first.launch.clone()))?;
                self.against_kernel(&kernel, &first, arguments, report)?
            }
        };
        Ok((outcome, inputs))
    }

    fn against_kernel(
        &self,
        kernel: &Kernel,
        reference: &Kernel,
        arguments: Vec<Array>,
        report: Option<&mut Report>,
    ) -> Result<Outcome> {
        let judge = Judge { extreme_inputs: true, ..self.engine.judge(self.fuzz.tolerance) };
        let trial = Trial::new(self.engine, reference, arguments, judge)?.with_patience();
        if !trial.execution.findings.is_empty() {
            return Ok(Outcome::Unproven(trial.execution.findings));
        }
        let attempt = trial.attempt(kernel, self.engine.settings.backend, None)?;
        if !attempt.is_wrong() {
            return Ok(Outcome::Right);
        }
        if attempt.execution.findings.is_empty()
            && [kernel, reference].iter().any(|kernel| may_leave_range(kernel, &trial.arguments))
        {
            return Ok(Outcome::Unproven(Vec::new()));
        }
        if let Some(report) = report {
            report.runs.push(attempt.execution.timing.clone());
            report.findings = trial.findings(&attempt);
            self.fuzz.save.map_or(Ok(()), |folder| trial.save(&attempt, folder))?;
        }
        Ok(Outcome::Wrong)
    }

    fn against_reduction(
        &self,
        kernel: &Kernel,
        reduction: Reduction,
        arguments: &[Array],
        report: Option<&mut Report>,
    ) -> Result<Outcome> {
        let (key, _) = reduced(kernel)?;
        let copies = || arguments.iter().map(Array::copy).collect::<Result<Vec<_>>>();
        let execution = self.engine.execute(kernel, copies()?)?;
        let got = execution.output(key).filter(|_| !execution.stopped());
        let corrected = got.map(|got| reduction.correct(&arguments[0], &got.array)).transpose()?.flatten();
        if corrected.is_none() && execution.findings.is_empty() {
            return Ok(Outcome::Right);
        }
        let Some(report) = report else { return Ok(Outcome::Wrong) };
        report.record(&execution);
        if let Some((got, (want, tolerance))) = got.zip(corrected.as_ref())
            && let Some(difference) = Difference::of(&got.array, want, *tolerance)
        {
            let mut finding = difference.finding(kernel, got, want, &format!("the `{reduction}` of the row"));
            difference.trace(&mut finding, (kernel, got), &self.engine.settings.sim, copies);
            report.findings.push(finding);
        }
        let expected = corrected.iter().map(|(want, tolerance)| (key, want, Some(*tolerance))).collect();
        let recording = Recording { kernel, backend: self.engine.settings.backend, arguments, expected };
        self.fuzz.save.map_or(Ok(()), |folder| recording.save(folder))?;
        Ok(Outcome::Wrong)
    }
}

/// `kernel` with the push constants of `other`, or with those nearest to its dynamic size.
fn relowered(kernel: &Kernel, other: Option<Launch>) -> Result<Cow<'_, Kernel>> {
    let Some(Launch { constants, workload, dynamic_size, .. }) = other else { return Ok(Cow::Borrowed(kernel)) };
    kernel.relaunched(|launch| Launch { constants, workload, dynamic_size, ..launch }).map(Cow::Owned)
}

/// The output of a reduction: the first result, or else the first later argument that the kernel writes.
fn reduced(kernel: &Kernel) -> Result<(Key, &Parameter)> {
    let program = &kernel.program;
    let result = program.results.first().map(|result| (Key::Result(result.number), result));
    let written = program.parameters.iter().skip(1).find(|parameter| parameter.written);
    let missing =
        || Error::invalid("a reduction needs an output: a result, or an argument after the first that it writes");
    result.or(written.map(|parameter| (Key::Argument(parameter.number), parameter))).ok_or_else(missing)
}

/// Whether some order of the kernel's sums and products could overflow or underflow on these inputs.
fn may_leave_range(kernel: &Kernel, arguments: &[Array]) -> bool {
    let host = &kernel.program.host;
    let Some(narrowest) = Roundings::of(host).narrowest else { return false };
    let multiplies = host.body.any(&|op| {
        matches!(op, Op::Matrix(_) | Op::Pure(Expr::Fma(..) | Expr::Binary(Binary::FMul | Binary::FDiv, ..)))
    });
    let floats = arguments.iter().filter(|array| matches!(array.element(), Type::Float(_)));
    let sizes = || floats.clone().flat_map(Array::values).map(f64::abs).filter(|size| size.is_finite());
    // No sum has more terms than the longest dimension.
    let terms = floats.clone().flat_map(|array| array.shape()).max().map_or(1.0, |&size| size as f64);
    let largest = sizes().fold(0.0, f64::max);
    let bound = (largest * terms).min(sizes().sum()) * if multiplies { largest.max(1.0) } else { 1.0 };
    let least_normal = if narrowest == Float::F64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
    let underflows = multiplies && sizes().any(|size| size > 0.0 && size * size < least_normal);
    let greatest = |format: Float| format.to_f64(format.largest());
    underflows || bound > greatest(narrowest).max(greatest(Float::F16)) / 2.0
}
