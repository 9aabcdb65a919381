//! Runs a kernel on one assignment, and tells the findings that the guess may have caused from the others.

use super::instrument::{Instrumented, compared_values};
use super::unknowns::{Unknown, Unknowns};
use crate::array::Array;
use crate::diagnostic::{Finding, Result};
use crate::engine::{Execution, SimOptions, total_bytes, without_checks};
use crate::inputs::plan::InputPlan;
use crate::inputs::uses::checked_origins;
use crate::kernel::{Kernel, Origins};
use std::cell::OnceCell;
use std::time::Duration;
use warpcheck_ir::{FindingKind, Span, Type, Value};
use warpcheck_sim::Checks;

/// A probe's arguments may take `MAX_GROWTH` times the bytes of the first probe's, and `SPARE_BYTES` more.
const MAX_GROWTH: u64 = 8;
const SPARE_BYTES: u64 = 16 << 20;

/// A second kernel that will run on the same arguments. Its assertions must hold too.
pub(crate) struct Candidate<'a> {
    pub kernel: &'a Kernel,
    pub make_arguments: &'a MakeArguments<'a>,
}

/// Makes a candidate's arguments from the first kernel's, and from its run.
type MakeArguments<'a> = dyn Fn(&[Array], &Execution) -> Result<Vec<Array>> + 'a;

impl Candidate<'_> {
    /// Whether an assertion depends on a scalar or on a dimension.
    pub fn has_preconditions(&self) -> bool {
        !checked_origins(&self.kernel.program.host, scalars_and_sizes(self.kernel), &[FindingKind::Assertion])
            .is_empty()
    }
}

fn scalars_and_sizes(kernel: &Kernel) -> impl Iterator<Item = (usize, Value)> {
    let host = &kernel.program.host;
    host.body.params.iter().copied().filter(|&value| host.type_of(value) != Type::Buffer).enumerate()
}

/// A finding that another assignment might avoid.
#[derive(Clone)]
pub(super) struct Misfit {
    pub kind: FindingKind,
    pub span: Span,
    pub is_in_candidate: bool,
    pub is_precondition: bool,
    /// The numbers of the unknowns that it is computed from.
    pub causes: Vec<usize>,
    /// The causes, and the scalars that decide whether its op runs.
    pub suspects: Vec<usize>,
    /// The two sides of each comparison in the check that failed.
    pub compared: Vec<[i64; 2]>,
    pub count: u64,
}

impl Misfit {
    /// Whether a size or a padding that is computed from the unknowns came out below zero.
    pub fn is_negative_size(&self) -> bool {
        self.kind == FindingKind::UndefinedBehavior && matches!(self.compared[..], [[..0, 0]])
    }
}

/// The outcome of a run on one assignment.
#[derive(Clone)]
pub(super) struct Probe {
    /// A value for every unknown.
    pub values: Vec<u64>,
    pub misfits: Vec<Misfit>,
    /// The kind and the place of every finding.
    findings: Vec<(FindingKind, Span)>,
}

impl Probe {
    pub fn fits(&self) -> bool {
        self.misfits.is_empty()
    }

    pub fn hangs(&self) -> bool {
        self.findings.iter().any(|&(kind, _)| kind == FindingKind::Hang)
    }

    pub fn has_no_more_findings_than(&self, other: &Probe) -> bool {
        self.findings.iter().all(|finding| other.findings.contains(finding))
    }
}

pub(super) struct Prober<'a> {
    pub unknowns: &'a Unknowns<'a>,
    options: SimOptions,
    candidate: Option<&'a Candidate<'a>>,
    /// For the runs after the first. A guess may well make a loop endless.
    timeout: OnceCell<Duration>,
    /// For the arguments of the runs after the first.
    memory_limit: OnceCell<u64>,
}

impl<'a> Prober<'a> {
    pub fn new(unknowns: &'a Unknowns, options: &SimOptions, candidate: Option<&'a Candidate>) -> Prober<'a> {
        // The guess is the same whichever checks the user asked for.
        let options = SimOptions { checks: Checks::ALL, ..options.clone() };
        Prober { unknowns, options, candidate, timeout: OnceCell::new(), memory_limit: OnceCell::new() }
    }

    /// Nothing if the kernel cannot run with these values.
    pub fn probe(&self, assignment: &[u64]) -> Option<Probe> {
        self.try_probe(assignment).ok()
    }

    /// Whether the kernel has no finding on `assignment` that it did not have in `known`.
    pub fn accepts(&self, assignment: &[u64], known: &Probe) -> bool {
        self.probe(assignment).is_some_and(|probe| probe.has_no_more_findings_than(known))
    }

    fn try_probe(&self, assignment: &[u64]) -> Result<Probe> {
        let guess = self.unknowns.assign(assignment, None)?;
        let memory_limit = self.options.memory_limit.min(self.memory_limit.get().copied().unwrap_or(u64::MAX));
        let arguments = InputPlan { memory_limit, ..guess.plan() }.arguments()?;
        self.memory_limit.get_or_init(|| MAX_GROWTH * total_bytes(&arguments) as u64 + SPARE_BYTES);
        let mut probe =
            Probe { values: self.unknowns.completed(assignment, &arguments), misfits: vec![], findings: vec![] };
        let options =
            SimOptions { timeout: self.timeout.get().copied().or(self.options.timeout), ..self.options.clone() };

        let instrumented = Instrumented::new(guess.kernel(), self.unknowns.seeds(guess.kernel()))?;
        let execution = instrumented.kernel.simulate(arguments, &options)?;
        self.timeout.get_or_init(|| Duration::from_secs_f64(2.0 + execution.timing.kernel_ms / 10.0));
        for finding in &execution.findings {
            probe.findings.push((finding.kind, instrumented.site_of(finding).span));
            if let Some(misfit) = self.misfit(finding, &instrumented) {
                probe.misfits.push(misfit);
            }
        }

        if let Some(candidate) = self.candidate.filter(|_| probe.fits()) {
            let arguments = (candidate.make_arguments)(&guess.plan().arguments()?, &execution)?;
            self.probe_candidate(candidate.kernel, arguments, &mut probe)?;
        }
        Ok(probe)
    }

    fn probe_candidate(&self, kernel: &Kernel, arguments: Vec<Array>, probe: &mut Probe) -> Result<()> {
        let instrumented = Instrumented::new(kernel, scalars_and_sizes(kernel).collect())?;
        let options = without_checks(&self.options);
        let everything: Vec<usize> = (0..self.unknowns.all.len()).collect();
        for finding in instrumented.kernel.simulate(arguments, &options)?.findings {
            let site = instrumented.site_of(&finding);
            if finding.kind == FindingKind::Assertion && !site.operands.is_empty() {
                probe.findings.push((finding.kind, site.span));
                probe.misfits.push(Misfit {
                    kind: finding.kind,
                    span: site.span,
                    is_in_candidate: true,
                    is_precondition: true,
                    causes: everything.clone(),
                    suspects: everything.clone(),
                    compared: compared_values(&finding),
                    count: finding.count,
                });
            }
        }
        Ok(())
    }

    fn misfit(&self, finding: &Finding, instrumented: &Instrumented) -> Option<Misfit> {
        let unknowns = self.unknowns;
        let site = instrumented.site_of(finding);
        let numbers = || 0..unknowns.all.len();
        let scalars: Origins =
            numbers().filter(|&number| matches!(unknowns.all[number], Unknown::Scalar { .. })).collect();
        // Lowering folds push constants, so their uses cannot be traced. Any of them may have caused the finding.
        let constants: Origins = numbers().filter(|&number| unknowns.is_constant(number)).collect();
        let causes = match finding.kind {
            FindingKind::OutOfBounds | FindingKind::Assertion => site.operands | constants,
            FindingKind::UndefinedBehavior if site.is_precondition => site.operands | constants,
            FindingKind::UndefinedBehavior | FindingKind::UnsupportedOnTarget => site.operands,
            // Rows overlap if a guessed stride is less than their length.
            FindingKind::DataRace if (site.operands & scalars).intersects(instrumented.factors) => {
                site.operands & scalars
            }
            _ => return None,
        };
        // A size that only guards a fault is no suspect, since a small enough size hides almost any fault.
        let suspects = causes | (site.guards & scalars);
        let list = |origins: Origins| numbers().filter(|&number| origins.contains(number)).collect();
        (!suspects.is_empty()).then(|| Misfit {
            kind: finding.kind,
            span: site.span,
            is_in_candidate: false,
            is_precondition: site.is_precondition,
            causes: list(causes),
            suspects: list(suspects),
            compared: if site.is_check { compared_values(finding) } else { Vec::new() },
            count: finding.count,
        })
    }
}
