//! Plans loops: unrolls short ones, and finds the cheapest phis that hold what the others carry.

use super::emitter::{Form, Known, Phi, Shadowed, Sym, gcd};
use super::planner::Planner;
use super::trip_count::{self, Trips};
use crate::mask::Mask;
use crate::step::{Action, Class, LoopKind, Reg, Splitting, Step, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::range::{Counter, Range};
use warpcheck_ir::{Loop, Type};

/// The trip count that is assumed where it cannot be told.
const USUAL_TRIPS: u32 = 32;
/// The most ops that all the loops of a kernel are unrolled to.
const MAX_UNROLLED_OPS_IN_ALL: usize = 20_000;
/// The most iterations of an unrolled loop in which only some lanes take part.
const MAX_PARTIAL_ITERATIONS: usize = 4;
/// With fewer workgroups than this, unrolling costs more than it saves.
const MIN_WORKGROUPS_TO_UNROLL: u64 = 4;

/// What earlier tries have shown. A loop is planned again whenever a phi of its own or of an outer loop has to widen.
#[derive(Default)]
pub struct LoopMemo {
    unrolled_ops: usize,
    /// The loops that lanes have turned out to leave at different times.
    divergent: FxHashSet<*const Loop>,
    /// The phis that each loop last needed. To start from them keeps the tries from multiplying with the nesting.
    phis: FxHashMap<*const Loop, Vec<Phi>>,
}

/// The steps of a loop, before they are put together.
struct LoopSteps {
    head: Vec<Step>,
    /// A scalar if all lanes leave together, and else a mask.
    condition: Reg,
    /// What saves the results of the lanes that leave.
    leaving: Vec<Step>,
    body: Vec<Step>,
}

/// The register of an induction variable, with the narrower range that it has in the loop's body.
struct BoundedCounter {
    reg: Reg,
    in_body: Range,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn loop_op(&mut self, op: &'a Loop) -> Vec<Shadowed> {
        let initial = self.get_all(&op.initial);
        if self.is_worth_unrolling(op) {
            return self.unroll(op, initial);
        }
        let initial = Shadowed::flatten(&initial);
        let mut phis = self.guess_phis(op, &initial);
        loop {
            match self.detached(|planner| planner.try_loop(op, &initial, &phis)) {
                (steps, Ok(results)) => {
                    self.loops.phis.insert(op, phis);
                    self.code.append(steps);
                    return Shadowed::unflatten(&results);
                }
                (_, Err(wider)) => phis = wider,
            }
        }
    }

    fn is_worth_unrolling(&mut self, op: &Loop) -> bool {
        let function = self.request.function;
        let known_range = |value| self.code.uncut_range(self.get_if_planned(value).filter(|sym| sym.is_known())?);
        let constant = |value| self.get_if_planned(value)?.as_constant();
        let trips =
            trip_count::counted(function, op, known_range).or_else(|| trip_count::simulated(function, op, constant));
        let Some(Trips { fewest, most }) = trips else { return false };
        let size = most.saturating_mul(trip_count::iteration_size(function, op));
        let pays = size <= trip_count::MAX_UNROLLED_OPS
            && most - fewest <= MAX_PARTIAL_ITERATIONS
            && self.loops.unrolled_ops + size <= MAX_UNROLLED_OPS_IN_ALL
            && self.request.launch.workgroups() >= MIN_WORKGROUPS_TO_UNROLL;
        if pays {
            self.loops.unrolled_ops += size;
        }
        pays || most <= 1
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

    /// An optimistic start, which holds the initial values: shadows do not change, floats vary, and integers are scalars.
    fn guess_phis(&self, op: &Loop, initial: &[Sym]) -> Vec<Phi> {
        let earlier = self.loops.phis.get(&std::ptr::from_ref(op));
        let counter = Counter::of(op).map(|counter| Shadowed::PARTS * counter.index);
        let guess = |(i, &sym): (usize, &Sym)| {
            let is_shadow = i % Shadowed::PARTS != 0;
            let phi = match (earlier.map(|phis| phis[i]), sym.linear()) {
                (Some(phi @ (Phi::Lanes | Phi::Wide)), _) if counter != Some(i) => phi,
                (None | Some(Phi::Same(_)), _) if is_shadow => Phi::Same(sym),
                (_, Some(linear)) if !sym.ty.is_float() || self.code.lanes() == 1 => Phi::Scalar(linear.pattern),
                _ => Phi::Lanes,
            };
            self.code.widen_phi(phi, sym, true)
        };
        initial.iter().enumerate().map(guess).collect()
    }

    /// Plans the loop with these phis and gives its results, or else gives the phis to try next.
    fn try_loop(&mut self, op: &'a Loop, initial: &[Sym], phis: &[Phi]) -> Result<Vec<Sym>, Vec<Phi>> {
        let first_reg_inside = self.code.register_count();
        let carried: Vec<Sym> = phis.iter().zip(initial).map(|(&phi, sym)| self.code.new_phi(phi, sym.ty)).collect();
        self.code.assign(&carried, initial);
        let counter = Counter::of(op).and_then(|counter| {
            let position = Shadowed::PARTS * counter.index;
            self.bound_counter(counter, initial[position], carried[position])
        });
        self.bind(&op.head.params, &Shadowed::unflatten(&carried));

        // If lanes leave at different times, some may have left before any op of the loop.
        let outer_is_exact = self.mask_is_exact;
        self.mask_is_exact &= !self.loops.divergent.contains(&std::ptr::from_ref(op));
        let (head, (condition, exits)) = self.detached(|planner| planner.head(op));
        let is_uniform = self.code[condition].class == Class::Scalar;
        if !is_uniform && self.mask_is_exact {
            self.loops.divergent.insert(op);
            return Err(phis.to_vec());
        }
        let (leaving, results) = match is_uniform {
            true => (Vec::new(), exits),
            false => self.detached(|planner| planner.save_results(&exits, first_reg_inside)),
        };
        let (body, wider) = self.detached(|planner| planner.body(op, counter, &carried, phis));
        self.mask_is_exact = outer_is_exact;
        if wider != phis {
            return Err(wider);
        }

        let steps = LoopSteps { head, condition, leaving, body };
        if is_uniform {
            self.emit_uniform_loop(op, steps);
        } else {
            self.emit_divergent_loop(op, steps);
        }
        Ok(results)
    }

    /// Gives the register of the loop's condition, and the values that leave the loop.
    fn head(&mut self, op: &'a Loop) -> (Reg, Vec<Sym>) {
        let span = self.span;
        let exits = self.block(&op.head);
        self.span = span;
        let condition = self.get(op.condition);
        self.require_defined(condition, "branched on");
        let reg = match condition.value.is_uniform() {
            true => self.code.scalar_of(condition.value),
            false => self.code.mask_of(condition.value),
        };
        (reg, Shadowed::flatten(&exits))
    }

    /// Gives the phis that the body's results need, and if those are `phis`, hands the results on.
    fn body(&mut self, op: &'a Loop, counter: Option<BoundedCounter>, carried: &[Sym], phis: &[Phi]) -> Vec<Phi> {
        let in_head =
            counter.map(|counter| (counter.reg, std::mem::replace(&mut self.code[counter.reg].range, counter.in_body)));
        let next = Shadowed::flatten(&self.block(&op.body));
        let wider: Vec<Phi> = phis.iter().zip(&next).map(|(&phi, &sym)| self.code.widen_phi(phi, sym, true)).collect();
        if wider == phis {
            self.code.assign_in_parallel(carried, &next);
        }
        if let Some((reg, range)) = in_head {
            self.code[reg].range = range;
        }
        wider
    }

    /// Sets what is known of an induction variable in the loop's head.
    fn bound_counter(&mut self, counter: Counter, start: Sym, phi: Sym) -> Option<BoundedCounter> {
        let bound = self.get(counter.bound).value;
        let step = self.get(counter.step).value;
        let code = &mut self.code;
        let (in_head, in_body) = counter.ranges(start.ty, code.range(start), code.range(bound), code.range(step))?;
        match phi.form {
            Form::Lanes(reg) => Some(BoundedCounter { reg: code.with_range(reg, in_head), in_body }),
            Form::Linear(linear) if step.is_uniform() => {
                // The counter is `scalar + pattern`, and is in its range for at least one lane that is still in the loop.
                let first_scalar = code.uncut_range(start).and(start.linear())?.shared();
                let lowest = code.range(first_scalar).min;
                let least_offset = code.pattern_of(linear).range.min;
                let of_scalar = |range: Range| Some(Range::new(lowest, range.max.checked_sub(least_offset)?));
                let in_head = of_scalar(in_head)?;
                let in_body = of_scalar(in_body)?;
                let step = code.uncut_range(step).and(step.linear())?;
                code[linear.scalar].multiple = gcd(code.multiple(first_scalar.linear()?), code.multiple(step));
                code[linear.scalar].range = in_head;
                Some(BoundedCounter { reg: linear.scalar, in_body })
            }
            _ => None,
        }
    }

    /// The results of a divergent loop. A lane that leaves must save those that later iterations would overwrite.
    fn save_results(&mut self, exits: &[Sym], first_reg_inside: usize) -> Vec<Sym> {
        let mut results = exits.to_vec();
        for result in &mut results {
            let newest_reg = match result.form {
                Form::Linear(linear) => linear.scalar.index(),
                Form::Mask(reg) | Form::Lanes(reg) | Form::Field(reg, _) => reg.index(),
                Form::Wide(low, high) => low.index().max(high.index()),
            };
            if newest_reg >= first_reg_inside {
                *result = self.code.new_phi(self.code.widen_phi(Phi::Lanes, *result, false), result.ty);
            }
        }
        self.code.assign_blending(&results, exits);
        results
    }

    fn emit_back_edge(&mut self, op: &Loop, head: Target) {
        let kind = match Counter::of(op) {
            Some(counter) if self.code.range(self.get(counter.step).value).min > 0 => LoopKind::Counted,
            _ if trip_count::spins(self.request, op) => LoopKind::Spin,
            _ => LoopKind::Open,
        };
        if kind == LoopKind::Spin {
            self.traits.spins = true;
            self.may_split(if self.request.independent_lanes { Splitting::Lanes } else { Splitting::Subgroups });
        }
        let range = |value| self.code.uncut_range(self.get_if_planned(value)?);
        let trips = match trip_count::counted(self.request.function, op, range) {
            Some(Trips { fewest, most }) => u32::try_from(fewest.midpoint(most)).unwrap_or(u32::MAX),
            None => USUAL_TRIPS,
        };
        self.code.emit(Action::Repeat { head, kind, trips, span: self.span }, &[], &[]);
    }

    fn emit_uniform_loop(&mut self, op: &Loop, steps: LoopSteps) {
        let top = self.code.new_label();
        let end = self.code.new_label();
        self.code.mark(top);
        self.code.append(steps.head);
        self.code.emit(Action::JumpUnless(end), &[], &[steps.condition]);
        self.code.append(steps.body);
        self.emit_back_edge(op, top);
        self.code.mark(end);
    }

    fn emit_divergent_loop(&mut self, op: &Loop, steps: LoopSteps) {
        let top = self.code.new_label();
        let end = self.code.new_label();
        // The results must keep their registers through every iteration.
        let results: Vec<Reg> = steps.leaving.iter().filter(|step| is_blend(step)).map(|step| step.outs[0]).collect();
        self.code.emit(Action::Mark(None), &results, &[]);
        let compaction = self.registers_that_move_with_lanes(&steps).map(|moved| (moved, self.lane_numbers()));
        self.code.emit(Action::Enter { end }, &[], &[]);
        self.code.mark(top);
        self.code.append(steps.head);
        if let Some((moved, lane_numbers)) = compaction {
            self.emit_compaction(steps.leaving, [steps.condition, lane_numbers], &moved, end);
        } else {
            let stay = self.code.new_label();
            self.code.emit(Action::Leave { stay }, &[], &[steps.condition]);
            self.code.append(steps.leaving);
            self.code.mark(stay);
            self.code.emit(Action::Else, &[], &[]);
        }
        self.code.append(steps.body);
        self.emit_back_edge(op, top);
        self.code.mark(end);
        self.code.emit(Action::Join, &[], &[]);
    }

    /// A new register that holds each lane's number.
    fn lane_numbers(&mut self) -> Reg {
        let pattern = self.code.pattern(Type::I32, |lane| lane as i64);
        let constant = self.code.lanes_of(pattern);
        let numbers = self.code.new_reg(Class::Lanes);
        self.code.copy(numbers, constant);
        numbers
    }

    /// See [`Action::Compact`], whose first two operands are `leading`.
    fn emit_compaction(&mut self, leaving: Vec<Step>, leading: [Reg; 2], moved: &[Reg], end: Target) {
        let (blends, preparations): (Vec<Step>, Vec<Step>) = leaving.into_iter().partition(is_blend);
        self.code.append(preparations);
        // A result that all lanes share is saved from its scalar, so that it need not be broadcast in every iteration.
        let mut from_scalars = Vec::new();
        let mut from_lanes = Vec::new();
        for blend in &blends {
            match self.code[blend.ins[0]].known {
                Known::Broadcast(scalar) => from_scalars.push((blend.outs[0], scalar)),
                _ => from_lanes.push((blend.outs[0], blend.ins[0])),
            }
        }
        let scalars = from_scalars.len() as u32;
        let (outs, saved): (Vec<Reg>, Vec<Reg>) = from_scalars.into_iter().chain(from_lanes).unzip();
        self.code.emit(Action::Compact { end, scalars }, &outs, &[&leading, &saved[..], moved].concat());
    }

    /// If the loop only computes, so that its lanes can change places, the registers that must move with them.
    fn registers_that_move_with_lanes(&self, steps: &LoopSteps) -> Option<Vec<Reg>> {
        let LoopSteps { head, condition, leaving, body } = steps;
        let saves_result = |step: &Step| matches!(step.action, Action::Blend(Class::Lanes));
        let only_computes = |step: &Step| step.action.works_in_place();
        if !head.iter().chain(body).all(only_computes)
            || !leaving.iter().all(|step| saves_result(step) || only_computes(step))
        {
            return None;
        }
        let is_same_in_all_lanes = |reg: Reg| match &self.code[reg].known {
            Known::Lanes(values) => values.iter().all(|&value| value == values[0]),
            Known::Mask(mask) => [Mask::ALL, Mask::NONE].contains(mask),
            _ => self.code[reg].class == Class::Scalar,
        };
        // What is live where lanes leave has to move: the registers that the next steps read before they write them.
        let mut moved = Vec::new();
        let mut seen = FxHashSet::default();
        for step in body.iter().chain(head).chain(leaving) {
            let read = if saves_result(step) { &step.ins[..1] } else { &step.ins[..] };
            moved.extend(read.iter().filter(|&&reg| !is_same_in_all_lanes(reg) && seen.insert(reg)));
            seen.extend(&step.outs);
        }
        // A register from outside the loop must stay as it is for the steps after it.
        let written: FxHashSet<Reg> = head.iter().chain(body).flat_map(|step| step.outs.iter().copied()).collect();
        let can_move = |reg: &Reg| written.contains(reg) && self.code[*reg].class == Class::Lanes;
        (moved.iter().all(can_move) && head.iter().any(|step| step.outs.contains(condition))).then_some(moved)
    }
}

fn is_blend(step: &Step) -> bool {
    matches!(step.action, Action::Blend(_))
}
