//! A greedy local search, from an assignment that does not fit to one that does.

use super::probe::{Misfit, Probe, Prober};
use super::unknowns::Unknowns;

const MAX_PROBES: usize = 256;
/// Halving stops here. Smaller sizes hide most faults, so only a precondition may ask for them.
const LEAST_SIZE: u64 = 4;
const GREATEST_SIZE: u64 = 1 << 20;

/// Lower is nearer to fitting.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// Failed preconditions count most, since they hide the other misfits.
    preconditions: usize,
    misfits: usize,
    failures: u64,
    /// How far apart the compared values are.
    gap: u64,
}

impl Score {
    fn of(probe: &Probe) -> Score {
        let gaps = probe.misfits.iter().filter_map(|misfit| misfit.compared.first()).map(|[a, b]| a.abs_diff(*b));
        Score {
            preconditions: probe.misfits.iter().filter(|misfit| misfit.is_precondition).count(),
            misfits: probe.misfits.len(),
            failures: probe.misfits.iter().map(|misfit| misfit.count).fold(0, u64::saturating_add),
            gap: gaps.fold(0, u64::saturating_add),
        }
    }
}

/// The best assignment that it finds, which may still not fit.
pub(super) fn repair(prober: &Prober, start: Probe) -> Probe {
    let mut search = Search { prober, tried: vec![start.values.clone()] };
    let mut best = start;
    while !best.fits() {
        let moves = Moves { unknowns: prober.unknowns, probe: &best };
        let tiers = [moves.solving_preconditions(), moves.scaling_together(), moves.scaling_one()];
        match tiers.into_iter().find_map(|tier| search.best_improvement(tier, &best)) {
            Some(better) => best = better,
            None => break,
        }
    }
    best
}

struct Search<'a> {
    prober: &'a Prober<'a>,
    tried: Vec<Vec<u64>>,
}

impl Search<'_> {
    fn best_improvement(&mut self, assignments: Vec<Vec<u64>>, current: &Probe) -> Option<Probe> {
        let mut best: Option<Probe> = None;
        for assignment in assignments {
            if self.tried.len() >= MAX_PROBES || self.tried.contains(&assignment) {
                continue;
            }
            let probe = self.prober.probe(&assignment);
            self.tried.push(assignment);
            let Some(probe) = probe.filter(|probe| !probe.hangs()) else { continue };
            if probe.fits() {
                return Some(probe);
            }
            if Score::of(&probe) < Score::of(best.as_ref().unwrap_or(current)) {
                best = Some(probe);
            }
        }
        best
    }
}

/// The assignments next to that of `probe`.
struct Moves<'a> {
    unknowns: &'a Unknowns<'a>,
    probe: &'a Probe,
}

impl Moves<'_> {
    fn with(&self, numbers: &[usize], change: impl Fn(usize, u64) -> u64) -> Vec<u64> {
        let mut values = self.probe.values.clone();
        for &number in numbers {
            let limit = if self.unknowns.is_size(number) { GREATEST_SIZE } else { u64::MAX };
            values[number] = self.unknowns.nearest(number, change(number, values[number]).min(limit));
        }
        values
    }

    fn suspects(&self) -> Vec<usize> {
        let is_suspect = |number: &usize| self.probe.misfits.iter().any(|misfit| misfit.suspects.contains(number));
        (0..self.probe.values.len()).filter(is_suspect).collect()
    }

    /// Changes one unknown, or all that have one value, so that the two sides of a failed precondition would meet.
    fn solving_preconditions(&self) -> Vec<Vec<u64>> {
        let Some(misfit) = self.probe.misfits.iter().find(|misfit| misfit.is_precondition) else { return Vec::new() };
        let values = &self.probe.values;
        let mut assignments = Vec::new();
        for &number in &misfit.causes {
            let alike: Vec<usize> = (0..values.len()).filter(|&other| values[other] == values[number]).collect();
            for solution in solutions(values[number], misfit) {
                assignments.push(self.with(&[number], |_, _| solution));
                assignments.push(self.with(&alike, |_, _| solution));
            }
        }
        assignments
    }

    fn scaling_together(&self) -> Vec<Vec<u64>> {
        let suspects = self.suspects().into_iter().filter(|&number| self.unknowns.has_absolute_scale(number));
        let (sizes, others): (Vec<usize>, Vec<usize>) = suspects.partition(|&number| self.unknowns.is_size(number));
        vec![
            self.with(&others, |number, value| self.halved(number, value)),
            self.with(&sizes, |_, value| doubled(value)),
            self.with(&sizes, |number, value| self.halved(number, value)),
        ]
    }

    fn scaling_one(&self) -> Vec<Vec<u64>> {
        let mut assignments = Vec::new();
        for number in self.suspects() {
            assignments.push(self.with(&[number], |_, value| doubled(value)));
            if self.unknowns.has_absolute_scale(number) {
                assignments.push(self.with(&[number], |number, value| self.halved(number, value)));
            }
        }
        assignments
    }

    /// An odd size stays odd, so that the search does not hide a fault in the tail of a loop.
    fn halved(&self, number: usize, value: u64) -> u64 {
        match value / 2 {
            half if !self.unknowns.is_size(number) => half,
            half if half < LEAST_SIZE => value,
            half => half | (value & 1),
        }
    }
}

/// An odd value stays odd.
fn doubled(value: u64) -> u64 {
    value.saturating_mul(2).max(1) | (value & 1)
}

/// The values in place of `value` that would make a comparison hold, if one side is linear in it.
fn solutions(value: u64, misfit: &Misfit) -> Vec<u64> {
    let value = i128::from(value);
    let mut solutions = Vec::new();
    for &[a, b] in &misfit.compared {
        for (side, wanted) in [(a, b), (b, a)] {
            let side = i128::from(side);
            let wanted = i128::from(wanted);
            let shifted = value + wanted - side;
            // The last one is for a strict inequality.
            solutions.extend([
                shifted,
                value.saturating_mul(wanted).checked_div(side).unwrap_or(value),
                shifted + (wanted - side).signum(),
            ]);
            if side == wanted {
                solutions.extend([value - 1, value + 1]);
            }
        }
    }
    solutions.into_iter().filter(|&solution| solution > 0).filter_map(|solution| solution.try_into().ok()).collect()
}
