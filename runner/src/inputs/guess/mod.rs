//! Chooses the dynamic sizes, push constants and scalars that the user left out, so that a bad choice is not reported
//! as a fault of the kernel.
//!
//! These numbers are the *unknowns*, and an *assignment* gives them values. A *probe* is a trial run on one assignment.
//! A *misfit* is a finding that depends on an unknown, and an assignment *fits* if it has none.
//!
//! 1. All sizes start equal, and the kernel is run on them (`probe`).
//! 2. If there is a misfit, a local search looks for an assignment that fits (`repair`).
//! 3. Independent sizes (`groups`) are made different, to expose a kernel that confuses two of them.

mod groups;
mod instrument;
mod probe;
mod repair;
mod unknowns;

pub(crate) use probe::Candidate;
pub(crate) use unknowns::{Guess, Unknowns};

use crate::diagnostic::{Error, Result};
use crate::engine::{AvoidedFinding, SimOptions};
use crate::inputs::plan::InputPlan;
use crate::kernel::Kernel;
use groups::independent_groups;
use probe::{Misfit, Probe, Prober};
use unknowns::Unknown;
use warpcheck_ir::FindingKind;

/// A size for each group of dimensions. Consecutive ones differ by more than a common tile. The first is the largest,
/// so a launch that covers it covers the others.
const ROUND_SIZES: [u64; 10] = [64, 32, 48, 16, 56, 24, 40, 8, 12, 4];
/// Primes, so that no tile divides them. The first is more than a subgroup.
const ODD_SIZES: [u64; 12] = [67, 101, 37, 83, 53, 29, 43, 19, 13, 11, 7, 5];
/// Sizes are left out that would give one array more elements than this.
const MAX_ELEMENTS: u64 = 1 << 22;
/// Groups are found at this size if the kernel takes it, since those runs cost next to nothing.
const SMALL_SIZE: u64 = 6;
/// Where two sizes differ by less than this, the one that is subtracted is divided by `SUBTRAHEND_DIVISOR`.
const SMALL_DIFFERENCE: u64 = 8;
const SUBTRAHEND_DIVISOR: u64 = 16;
const MAX_SMALL_PROBES: usize = 512;
const MAX_FULL_PROBES: usize = 32;

/// Which sizes are preferred for dynamic dimensions. Push constants are always odd, since IREE states what they must be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SizeStyle {
    /// For a kernel that may have been written for whole tiles.
    Round,
    /// For a compiler's output, which must take any size. They exercise the tails of its loops.
    Odd,
}

/// Values for the unknowns with which a kernel runs.
#[derive(Clone)]
pub(crate) struct Fit<'a> {
    pub unknowns: Unknowns<'a>,
    pub assignment: Vec<u64>,
    /// The numbers of the sizes, in groups that are independent of each other.
    pub groups: Vec<Vec<usize>>,
    avoided: Option<AvoidedFinding>,
}

impl<'a> Fit<'a> {
    /// Fails if no assignment fits and the findings may be due to the guess. If they are clearly faults of the kernel,
    /// it returns the first assignment, so that the real run reports them.
    pub fn find(
        unknowns: Unknowns<'a>,
        style: SizeStyle,
        options: &SimOptions,
        candidate: Option<&Candidate>,
    ) -> Result<Fit<'a>> {
        let preferred = preferred_sizes(&unknowns, style);
        let mut fit = Fit::uniform(unknowns.clone(), preferred[0]);
        if unknowns.all.is_empty() || (unknowns.all.len() == 1 && !unknowns.has_absolute_scale(0)) {
            return Ok(fit);
        }
        let prober = Prober::new(&unknowns, options, candidate);
        // What stops the first probe stops the real run too, which reports it.
        let Some(first) = prober.probe(&fit.assignment).filter(|probe| !probe.hangs()) else { return Ok(fit) };

        let mut known = first;
        if let Some(misfit) = known.misfits.first() {
            let has_constants = (0..unknowns.size_count).any(|number| unknowns.is_constant(number));
            let may_need_round_sizes = style == SizeStyle::Odd && !has_constants;
            let with_round_sizes = || Fit::find(unknowns.clone(), SizeStyle::Round, options, candidate);
            // A kernel that goes out of bounds and asserts nothing about its sizes is most often written for whole
            // tiles.
            if may_need_round_sizes && !known.misfits.iter().all(|misfit| misfit.is_precondition) {
                return with_round_sizes();
            }
            let kernel_of = |misfit: &Misfit| match candidate {
                Some(candidate) if misfit.is_in_candidate => candidate.kernel,
                _ => unknowns.plan.kernel,
            };
            let avoided =
                AvoidedFinding { kind: misfit.kind, line: kernel_of(misfit).source.locate(misfit.span, "").line };
            known = repair::repair(&prober, known);
            if may_need_round_sizes && !known.fits() {
                return with_round_sizes();
            }
            if !known.fits() && known.misfits.iter().all(|misfit| is_due_to_guess(&unknowns, misfit)) {
                return Err(ask_for_values(&unknowns, &known.misfits[0], kernel_of(&known.misfits[0])));
            }
            if !known.fits() {
                return Ok(fit);
            }
            fit.assignment = known.values.clone();
            fit.avoided = Some(avoided);
        }
        fit.separate_sizes(&prober, &known, &preferred);
        fit.widen_differences(&prober, &known);
        fit.separate_scalars(&prober, &known);
        Ok(fit)
    }

    /// All sizes in one group, with no run to test them.
    pub fn uniform(unknowns: Unknowns<'a>, size: u64) -> Fit<'a> {
        let sizes: Vec<usize> = (0..unknowns.size_count).collect();
        let groups = if sizes.is_empty() { Vec::new() } else { vec![sizes] };
        Fit { assignment: unknowns.uniform(size), unknowns, groups, avoided: None }
    }

    /// The guess of [`Fit::find`] for one kernel that is run as it stands.
    pub fn guess_for(plan: &InputPlan<'a>, options: &SimOptions) -> Result<Guess<'a>> {
        Fit::find(Unknowns::of(plan), SizeStyle::Round, options, None)?.guess()
    }

    pub fn guess(&self) -> Result<Guess<'a>> {
        self.unknowns.assign(&self.assignment, self.avoided)
    }

    /// The least size of a group.
    pub fn size_of(&self, group: usize) -> u64 {
        self.groups[group].iter().map(|&number| self.assignment[number]).min().unwrap_or(1)
    }

    /// Moves all sizes of a group by one amount, so that the least is near `size`. The result may not fit.
    pub fn resize(&mut self, group: usize, size: u64) {
        let least = self.size_of(group);
        for &number in &self.groups[group] {
            self.assignment[number] = self.unknowns.nearest(number, self.assignment[number] - least + size);
        }
    }

    /// Whether the kernel runs on the assignment with no finding that it may have caused.
    pub fn fits(&self, options: &SimOptions) -> bool {
        Prober::new(&self.unknowns, options, None).probe(&self.assignment).is_some_and(|probe| probe.fits())
    }

    fn separate_sizes(&mut self, prober: &Prober, known: &Probe, preferred: &[u64]) {
        if self.unknowns.size_count < 2 {
            return;
        }
        let small = self.unknowns.uniform(SMALL_SIZE);
        self.groups = match prober.probe(&small) {
            Some(probe) if self.avoided.is_none() && probe.has_no_more_findings_than(known) => {
                independent_groups(prober, &small, known, MAX_SMALL_PROBES)
            }
            _ => independent_groups(prober, &self.assignment, known, MAX_FULL_PROBES),
        };
        self.groups.sort();
        // The first group is resized last, so it keeps the preferred size unless another group could not change.
        let mut sizes = preferred.iter().skip(1);
        for group in (1..self.groups.len()).chain([0]) {
            let is_same_size = |other: usize| other != group && self.size_of(other) == self.size_of(group);
            if !(0..self.groups.len()).any(is_same_size) {
                continue;
            }
            let Some(&size) = sizes.next() else { return };
            let mut resized = self.clone();
            resized.resize(group, size);
            if prober.accepts(&resized.assignment, known) {
                *self = resized;
            }
        }
    }

    /// Shrinks each size that is subtracted from another, as a convolution's window is from its input. With equal
    /// sizes, the result would have one element or none.
    fn widen_differences(&mut self, prober: &Prober, known: &Probe) {
        // Only ops on the host's tensors report a negative size, which is how a subtraction is recognised.
        if self.unknowns.plan.kernel.launch.block.is_some() {
            return;
        }
        for &number in self.groups.iter().filter(|group| group.len() > 1).flatten() {
            let with_size = |size: u64| {
                let mut assignment = self.assignment.clone();
                assignment[number] = self.unknowns.nearest(number, size);
                assignment
            };
            let size = self.assignment[number];
            let larger = prober.probe(&with_size(size + SMALL_DIFFERENCE));
            let is_tight = larger.is_some_and(|probe| probe.misfits.iter().any(Misfit::is_negative_size));
            let smaller = with_size((size / SUBTRAHEND_DIVISOR) | 1);
            if is_tight && prober.accepts(&smaller, known) {
                self.assignment = smaller;
            }
        }
    }

    /// Lowers each scalar that equals an earlier one, if the kernel allows that.
    fn separate_scalars(&mut self, prober: &Prober, known: &Probe) {
        let is_scalar = |number: &usize| matches!(self.unknowns.all[*number], Unknown::Scalar { .. });
        let scalars: Vec<usize> = (0..self.unknowns.all.len()).filter(is_scalar).collect();
        if scalars.len() < 2 {
            return;
        }
        let Some(Probe { mut values, .. }) = prober.probe(&self.assignment) else { return };
        for (position, &number) in scalars.iter().enumerate() {
            let is_taken = |value: u64| scalars[..position].iter().any(|&earlier| values[earlier] == value);
            if !is_taken(values[number]) {
                continue;
            }
            let Some(lower) = (1..values[number]).rev().find(|&value| !is_taken(value)) else { continue };
            let mut changed = values.clone();
            changed[number] = lower;
            if prober.accepts(&changed, known) {
                values = changed;
                self.assignment = values.clone();
            }
        }
    }
}

fn preferred_sizes(unknowns: &Unknowns, style: SizeStyle) -> Vec<u64> {
    let numbers = 0..unknowns.size_count;
    let is_odd = style == SizeStyle::Odd || numbers.clone().any(|number| unknowns.is_constant(number));
    let sizes: &[u64] = if is_odd { &ODD_SIZES } else { &ROUND_SIZES };
    let dimensions: Vec<_> = numbers.filter_map(|number| unknowns.dimension(number)).collect();
    let rank = dimensions.chunk_by(|a, b| a.index == b.index).map(<[_]>::len).max().unwrap_or(1);
    let mut sizes: Vec<u64> =
        sizes.iter().copied().filter(|size| size.saturating_pow(rank as u32) <= MAX_ELEMENTS).collect();
    sizes.push(2);
    sizes
}

/// Whether a misfit that the search could not remove may still be due to the guess. An access that is out of bounds at
/// every size is the fault of the kernel.
fn is_due_to_guess(unknowns: &Unknowns, misfit: &Misfit) -> bool {
    let only_sizes = misfit.causes.iter().all(|&number| unknowns.is_size(number));
    match misfit.kind {
        _ if misfit.causes.is_empty() => false,
        FindingKind::DataRace => false,
        FindingKind::Assertion => true,
        _ => !only_sizes || (misfit.is_precondition && misfit.causes.len() > 1),
    }
}

fn ask_for_values(unknowns: &Unknowns, misfit: &Misfit, kernel: &Kernel) -> Error {
    let mut names: Vec<String> = misfit.causes.iter().map(|&number| unknowns.name(number)).collect();
    names.dedup();
    let flag = if unknowns.is_constant(misfit.causes[0]) { "--constants" } else { "--input" };
    let label = format!("every choice gave a finding, such as {} here", misfit.kind);
    Error::invalid(format!("warpcheck found no values that fit for {}", names.join(", ")))
        .at(kernel.source.locate(misfit.span, label))
        .hint(format!("give them with `{flag}`"))
}
