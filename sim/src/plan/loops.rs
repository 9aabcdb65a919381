//! Plans loops: unrolls short ones, and finds the cheapest phis that hold what the others carry.

use super::compaction::LoopSteps;
use super::emitter::{Form, Phi, Shadowed, Sym, gcd};
use super::planner::Planner;
use super::trip_count;
use crate::step::{Action, Class, JumpTarget, LoopKind, Reg, Splitting};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::range::{Inductions, Range, Trips};
use warpcheck_ir::{Binary, Loop, Value};

/// The trip count that is assumed where it cannot be told.
const USUAL_TRIPS: u32 = 32;
/// The most ops that all the loops of a kernel are unrolled to.
const MAX_UNROLLED_OPS_IN_ALL: usize = 20_000;
/// The most iterations of an unrolled loop in which only some lanes take part.
const MAX_PARTIAL_ITERATIONS: u64 = 4;
/// With fewer workgroups than this, unrolling costs more than it saves.
const MIN_WORKGROUPS_TO_UNROLL: u64 = 4;

/// What earlier tries have shown. A loop is planned again whenever a phi of its own or of an outer loop has to widen.
#[derive(Default)]
pub struct LoopMemo {
    unrolled_ops: usize,
    /// The loops that lanes have turned out to leave at different times.
    divergent: FxHashSet<*const Loop>,
    /// Those of them whose lanes change places.
    compacted: FxHashSet<*const Loop>,
    /// The phis that each loop last needed. To start from them keeps the tries from multiplying with the nesting.
    phis: FxHashMap<*const Loop, Vec<Phi>>,
}

/// The register of an induction variable, with the narrower range that it has in the loop's body.
struct BoundedCounter {
    reg: Reg,
    in_body: Range,
}

/// Why a loop has to be planned again.
enum Retry {
    /// With these phis.
    Phis(Vec<Phi>),
    Compacted,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn loop_op(&mut self, op: &'a Loop) -> Vec<Shadowed> {
        let initial = self.get_all(&op.initial);
        if self.is_worth_unrolling(op) {
            return self.unroll(op, initial);
        }
        let inductions = Inductions::of(self.request.function, op);
        let mut phis = None;
        loop {
            match self.detached(|planner| planner.try_loop(op, &inductions, phis.take())) {
                (steps, Ok(results)) => {
                    self.code.append(steps);
                    return Shadowed::unflatten(&results);
                }
                (_, Err(Retry::Phis(wider))) => phis = Some(wider),
                (_, Err(Retry::Compacted)) => _ = self.loops.compacted.insert(op),
            }
        }
    }

    fn is_worth_unrolling(&mut self, op: &Loop) -> bool {
        let function = self.request.function;
        let known_range = |value| self.code.untruncated_range(self.get_if_planned(value).filter(|sym| sym.is_known())?);
        let constant = |value| self.get_if_planned(value)?.as_constant();
        let trips =
            trip_count::counted(function, op, &known_range).or_else(|| trip_count::simulated(function, op, constant));
        let Some(Trips { fewest, most }) = trips else { return false };
        let size = (most as usize).saturating_mul(trip_count::iteration_size(function, op));
        let is_profitable = size <= trip_count::MAX_UNROLLED_OPS
            && most - fewest <= MAX_PARTIAL_ITERATIONS
            && self.loops.unrolled_ops + size <= MAX_UNROLLED_OPS_IN_ALL
            && self.request.launch.workgroups() >= MIN_WORKGROUPS_TO_UNROLL;
        if is_profitable {
            self.loops.unrolled_ops += size;
        }
        is_profitable || most <= 1
    }

    /// Plans one iteration after another of a loop in which it is known when each lane leaves.
    fn unroll(&mut self, op: &'a Loop, mut carried: Vec<Shadowed>) -> Vec<Shadowed> {
        loop {
            self.bind(&op.head.params, &carried);
            let results = self.block(&op.head);
            let condition = self.get(op.condition);
            self.require_defined(condition, "branched on");
            let all_stay = self.code.known_mask(condition.value).is_some_and(|stay| stay.covers(&self.code.reach()));
            if !all_stay {
                let go_on = |planner: &mut Self| {
                    let carried = planner.block(&op.body);
                    planner.unroll(op, carried)
                };
                return self.branch(condition.value, go_on, |_| results);
            }
            carried = self.block(&op.body);
        }
    }

    /// An optimistic start, which holds the initial values: shadows do not change, floats vary, and integers are
    /// scalars.
    fn guess_phis(&self, op: &Loop, inductions: &Inductions, initial: &[Sym]) -> Vec<Phi> {
        let earlier = self.loops.phis.get(&std::ptr::from_ref(op));
        let guess = |(i, &sym): (usize, &Sym)| {
            let is_shadow = i % Shadowed::PARTS != 0;
            let is_counter = !is_shadow && inductions.step(i / Shadowed::PARTS).is_some();
            let phi = match (earlier.map(|phis| phis[i]), sym.linear()) {
                (Some(phi @ (Phi::Lanes | Phi::Wide)), _) if !is_counter => phi,
                (None | Some(Phi::Same(_)), _) if is_shadow => Phi::Same(sym),
                (_, Some(linear)) if !sym.ty.is_float() || self.code.lanes() == 1 => Phi::Scalar(linear.pattern),
                _ => Phi::Lanes,
            };
            self.code.widen_phi(phi, sym, true)
        };
        initial.iter().enumerate().map(guess).collect()
    }

    /// Plans the loop with these phis, or with a first guess, and gives its results.
    fn try_loop(&mut self, op: &'a Loop, inductions: &Inductions, phis: Option<Vec<Phi>>) -> Result<Vec<Sym>, Retry> {
        let first_own = self.code.register_count();
        let is_compacted = self.loops.compacted.contains(&std::ptr::from_ref(op));
        let outside = is_compacted.then(|| self.enter_compacted(op));
        let outer_is_exact = self.mask_is_exact;
        let results = self.try_loop_inside(op, inductions, phis, first_own);
        self.mask_is_exact = outer_is_exact;
        if let Some(outside) = outside {
            self.leave_compacted(outside);
        }
        results
    }

    /// The loop's own registers are those from `first_own` on.
    fn try_loop_inside(
        &mut self,
        op: &'a Loop,
        inductions: &Inductions,
        phis: Option<Vec<Phi>>,
        first_own: usize,
    ) -> Result<Vec<Sym>, Retry> {
        let initial = &Shadowed::flatten(&self.get_all(&op.initial));
        let mut phis = phis.unwrap_or_else(|| self.guess_phis(op, inductions, initial));
        // In a compacted loop, each try has new copies of the initial values.
        for (phi, &start) in phis.iter_mut().zip(initial).filter(|(phi, _)| matches!(phi, Phi::Same(_))) {
            *phi = Phi::Same(start);
        }
        let carried: Vec<Sym> = phis.iter().zip(initial).map(|(&phi, sym)| self.code.new_phi(phi, sym.ty)).collect();
        self.code.assign(&carried, initial);
        let starts_and_phis = initial.iter().zip(&carried).step_by(Shadowed::PARTS).enumerate();
        let counters: Vec<BoundedCounter> = starts_and_phis
            .filter_map(|(param, (&start, &phi))| self.bound_counter(inductions, param, start, phi))
            .collect();
        self.bind(&op.head.params, &Shadowed::unflatten(&carried));

        // If lanes leave at different times, some may have left before any op of the loop.
        self.mask_is_exact &= !self.loops.divergent.contains(&std::ptr::from_ref(op));
        let (head, (condition, exits)) = self.detached(|planner| planner.head(op));
        let is_uniform = self.code[condition].class == Class::Scalar;
        if !is_uniform && self.mask_is_exact {
            self.loops.divergent.insert(op);
            return Err(Retry::Phis(phis));
        }
        let is_compacted = self.loops.compacted.contains(&std::ptr::from_ref(op));
        let stays_together = is_uniform && !is_compacted;
        let (leaving, results) = if stays_together {
            (Vec::new(), exits)
        } else {
            self.detached(|planner| planner.save_results(&exits, first_own))
        };
        let (body, wider) = self.detached(|planner| planner.body(op, &counters, &carried, &phis));
        if wider != phis {
            return Err(Retry::Phis(wider));
        }

        let steps = LoopSteps { head, condition, leaving, body };
        if stays_together {
            self.emit_uniform_loop(op, inductions, steps);
        } else if !is_compacted && self.trips_vary_widely(inductions) && self.can_compact(op, &steps) {
            return Err(Retry::Compacted);
        } else {
            self.emit_divergent_loop(op, inductions, steps, is_compacted.then_some(first_own));
        }
        self.loops.phis.insert(op, phis);
        Ok(results)
    }

    fn range_of(&self, value: Value) -> Option<Range> {
        Some(self.code.range(self.get_if_planned(value)?))
    }

    fn trips_vary_widely(&self, inductions: &Inductions) -> bool {
        let trips = inductions.trips(&|value| self.range_of(value));
        trips.is_none_or(|Trips { fewest, most }| most - fewest > MAX_PARTIAL_ITERATIONS)
    }

    /// Gives the register of the loop's condition, and the values that leave the loop.
    fn head(&mut self, op: &'a Loop) -> (Reg, Vec<Sym>) {
        let span = self.span;
        let exits = self.block(&op.head);
        self.span = span;
        let condition = self.get(op.condition);
        self.require_defined(condition, "branched on");
        let condition = condition.value;
        let reg = if condition.is_uniform() { self.code.scalar_of(condition) } else { self.code.mask_of(condition) };
        (reg, Shadowed::flatten(&exits))
    }

    /// Gives the phis that the body's results need, and if those are `phis`, hands the results on.
    fn body(&mut self, op: &'a Loop, counters: &[BoundedCounter], carried: &[Sym], phis: &[Phi]) -> Vec<Phi> {
        let narrow = |counter: &BoundedCounter| std::mem::replace(&mut self.code[counter.reg].range, counter.in_body);
        let in_head: Vec<Range> = counters.iter().map(narrow).collect();
        let next = Shadowed::flatten(&self.block(&op.body));
        let wider: Vec<Phi> = phis.iter().zip(&next).map(|(&phi, &sym)| self.code.widen_phi(phi, sym, true)).collect();
        if wider == phis {
            self.code.assign_in_parallel(carried, &next);
        }
        for (counter, range) in counters.iter().zip(in_head) {
            self.code[counter.reg].range = range;
        }
        wider
    }

    /// Sets what is known of a parameter in the loop's head, if it is an induction variable.
    fn bound_counter(&mut self, inductions: &Inductions, param: usize, start: Sym, phi: Sym) -> Option<BoundedCounter> {
        let addends = self.get_all(inductions.step(param)?);
        let outside = &|value| self.range_of(value);
        let ranges = inductions.ranges(param, outside)?;
        let step = inductions.step_range(param, outside)?;
        let most_trips = inductions.trips(outside)?.most.try_into().unwrap_or(i64::MAX);
        let code = &mut self.code;
        match phi.form {
            Form::Lanes(reg) if ranges.in_head.within(code[reg].range) => {
                Some(BoundedCounter { reg: code.with_range(reg, ranges.in_head), in_body: ranges.in_body })
            }
            Form::Linear(linear) => {
                let first_scalar = code.untruncated_range(start).and(start.linear())?.shared();
                let mut multiple = code.multiple(first_scalar.linear()?);
                for addend in addends.iter().map(|addend| addend.value) {
                    let addend = code.untruncated_range(addend).and(addend.linear()).filter(|_| addend.is_uniform())?;
                    multiple = gcd(multiple, code.multiple(addend));
                }
                let travelled = Range::exact(Binary::Mul, step, Range::new(0, most_trips));
                let reached = travelled.and_then(|by| Range::exact(Binary::Add, code.range(first_scalar), by));
                // The counter is `scalar + pattern`, and is in its range for at least one lane that is still in the
                // loop.
                let pattern = code.pattern_of(linear).range;
                let of_scalar =
                    |range: Range| Range::exact(Binary::Sub, range, pattern)?.intersection(reached.unwrap_or_default());
                let in_head = of_scalar(ranges.in_head)?;
                let in_body = of_scalar(ranges.in_body)?;
                code[linear.scalar].multiple = multiple;
                code[linear.scalar].range = in_head;
                Some(BoundedCounter { reg: linear.scalar, in_body })
            }
            _ => None,
        }
    }

    /// The results of a divergent loop. A lane that leaves must save those that later iterations would overwrite.
    fn save_results(&mut self, exits: &[Sym], first_own: usize) -> Vec<Sym> {
        let mut results = exits.to_vec();
        for result in &mut results {
            let newest_reg = match result.form {
                Form::Linear(linear) => linear.scalar.index(),
                Form::Mask(reg) | Form::Lanes(reg) | Form::Field(reg, _) => reg.index(),
                Form::Wide(low, high) => low.index().max(high.index()),
            };
            if newest_reg >= first_own {
                *result = self.code.new_phi(self.code.widen_phi(Phi::Lanes, *result, false), result.ty);
            }
        }
        self.code.assign_blending(&results, exits);
        results
    }

    fn emit_back_edge(&mut self, op: &Loop, inductions: &Inductions, head: JumpTarget) {
        let kind = if inductions.ends(&|value| self.range_of(value)) {
            LoopKind::Counted
        } else if trip_count::spins(self.request, op) {
            LoopKind::Spin
        } else {
            LoopKind::Open
        };
        if kind == LoopKind::Spin {
            self.traits.spins = true;
            self.may_split(if self.request.independent_lanes { Splitting::Lanes } else { Splitting::Subgroups });
        }
        let trips = match inductions.trips(&|value| self.range_of(value)) {
            // So wide a range comes from the types, and says nothing of the loop.
            Some(Trips { fewest, most }) if most - fewest <= u16::MAX.into() => {
                u32::try_from(fewest.midpoint(most).max(1)).unwrap_or(u32::MAX)
            }
            _ => USUAL_TRIPS,
        };
        self.code.emit(Action::Repeat { head, kind, trips, span: self.span }, &[], &[]);
    }

    fn emit_uniform_loop(&mut self, op: &Loop, inductions: &Inductions, steps: LoopSteps) {
        let top = self.code.new_label();
        let end = self.code.new_label();
        self.code.mark(top);
        self.code.append(steps.head);
        self.code.emit(Action::JumpUnless(end), &[], &[steps.condition]);
        self.code.append(steps.body);
        self.emit_back_edge(op, inductions, top);
        self.code.mark(end);
    }

    /// A compacted loop comes with the first of its own registers.
    fn emit_divergent_loop(&mut self, op: &Loop, inductions: &Inductions, steps: LoopSteps, compacted: Option<usize>) {
        let top = self.code.new_label();
        let end = self.code.new_label();
        // The results must keep their registers through every iteration.
        let results: Vec<Reg> = steps.leaving.iter().filter(|step| step.is_blend()).map(|step| step.outs[0]).collect();
        self.code.emit(Action::Mark(None), &results, &[]);
        if let Some(first_own) = compacted {
            self.emit_compacted(steps, first_own, top, end);
        } else {
            let stay = self.code.new_label();
            self.code.emit(Action::Enter { end }, &[], &[]);
            self.code.mark(top);
            self.code.append(steps.head);
            self.code.emit(Action::Leave { stay }, &[], &[steps.condition]);
            self.code.append(steps.leaving);
            self.code.mark(stay);
            self.code.emit(Action::Else, &[], &[]);
            self.code.append(steps.body);
        }
        self.emit_back_edge(op, inductions, top);
        self.code.mark(end);
        self.code.emit(Action::Join, &[], &[]);
    }
}
