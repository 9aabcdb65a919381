//! Plans loops: unrolls short ones, and finds the least places that hold what the others carry.

use super::branch::{Place, bare, unflatten};
use super::linear::shared;
use super::origin::Tracked;
use super::sym::{Form, Known, Sym, gcd};
use super::turns::{counted_turns, waits};
use super::{Action, Class, LoopKind, Planner, Reg, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::range::{Counter, Range};
use warpcheck_ir::{Loop, Type};

/// What a loop is taken to make where that cannot be told.
const USUAL_TURNS: u32 = 32;

#[derive(Default)]
pub struct Memory {
    /// The ops that unrolling has made.
    pub unrolled: usize,
    /// The loops that lanes have turned out to leave apart.
    divergent: FxHashSet<*const Loop>,
    /// The places that each loop last needed. Starting from them keeps nested loops from being planned over and over.
    places: FxHashMap<*const Loop, Vec<Place>>,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn loop_op(&mut self, op: &'a Loop) -> Vec<Tracked> {
        let counter = Counter::of(op);
        let carried = self.get_all(&op.initial);
        if self.is_worth_unrolling(op) {
            return self.unroll(op, carried);
        }

        let initial = self.flatten(&carried);
        let mut places = self.first_places(op, counter, &initial);
        loop {
            match self.apart(|planner| planner.try_loop(op, counter, &initial, &places)) {
                (steps, Ok(results)) => {
                    self.loops.places.insert(op, places);
                    self.steps.extend(steps);
                    return unflatten(&results);
                }
                (_, Err(wider)) => places = wider,
            }
        }
    }

    /// Plans turn after turn of a loop in which it is known when each lane leaves.
    fn unroll(&mut self, op: &'a Loop, mut carried: Vec<Tracked>) -> Vec<Tracked> {
        loop {
            self.bind(&op.head.params, &carried);
            let (exits, condition) = (self.block(&op.head), self.get(op.condition));
            self.require_defined(condition, "branched on");
            if self.known_mask(condition.value).is_none_or(|stay| !stay.covers(&self.reach)) {
                let go_on = |planner: &mut Self| {
                    let carried = planner.block(&op.body);
                    planner.unroll(op, carried)
                };
                return self.branch(condition.value, go_on, |_| exits);
            }
            carried = self.block(&op.body);
        }
    }

    /// A guess, which must hold the initial values: origins stay as they are, floats vary, and integers are scalars.
    fn first_places(&self, op: &Loop, counter: Option<Counter>, initial: &[Sym]) -> Vec<Place> {
        let last = self.loops.places.get(&std::ptr::from_ref(op));
        let guess = |(i, &sym): (usize, &Sym)| {
            let place = match (last.map(|places| places[i]), sym.linear()) {
                (Some(place @ (Place::Lanes | Place::Wide)), _)
                    if counter.is_none_or(|counter| i != 2 * counter.index) =>
                {
                    place
                }
                (None | Some(Place::Same(_)), _) if i % 2 == 1 => Place::Same(sym),
                (_, Some(linear)) if !sym.ty.is_float() || self.lanes == 1 => Place::Scalar(linear.pattern),
                _ => Place::Lanes,
            };
            self.widen_place(place, sym, true)
        };
        initial.iter().enumerate().map(guess).collect()
    }

    /// Plans the loop with these places and gives its results, or else gives the wider places that it needs.
    fn try_loop(
        &mut self,
        op: &'a Loop,
        counter: Option<Counter>,
        initial: &[Sym],
        places: &[Place],
    ) -> Result<Vec<Sym>, Vec<Place>> {
        let (span, first_inside) = (self.span, self.regs.len());
        let carried: Vec<Sym> = places.iter().zip(initial).map(|(&place, sym)| self.new_place(place, sym.ty)).collect();
        self.assign(&carried, initial, false);
        let bounds = counter
            .and_then(|counter| self.bound_counter(counter, initial[2 * counter.index], carried[2 * counter.index]));
        self.bind(&op.head.params, &unflatten(&carried));

        // If lanes leave the loop apart, they may have done so before any of its ops.
        let was_certain = self.certain;
        self.certain &= !self.loops.divergent.contains(&std::ptr::from_ref(op));
        let (head, (condition, exits)) = self.apart(|planner| {
            let exits = planner.block(&op.head);
            let condition = planner.get(op.condition);
            planner.span = span;
            planner.require_defined(condition, "branched on");
            let condition = if condition.value.is_uniform() {
                planner.scalar_of(condition.value)
            } else {
                planner.mask_of(condition.value)
            };
            (condition, planner.flatten(&exits))
        });
        let together = self.regs[condition.index()].class == Class::Scalar;
        if !together && self.certain {
            self.loops.divergent.insert(op);
            return Err(places.to_vec());
        }
        let (leaving, results) = self.apart(|planner| planner.leave(&exits, together, first_inside));

        let in_head = bounds.map(|(reg, in_body)| (reg, std::mem::replace(&mut self.regs[reg.index()].range, in_body)));
        let (body, wider) = self.apart(|planner| {
            let next = planner.block(&op.body);
            let next = planner.flatten(&next);
            let wider: Vec<Place> =
                places.iter().zip(&next).map(|(&place, &sym)| planner.widen_place(place, sym, true)).collect();
            if wider == places {
                planner.carry(&carried, &next);
            }
            wider
        });
        in_head.into_iter().for_each(|(reg, range)| self.regs[reg.index()].range = range);
        self.certain = was_certain;
        if wider != places {
            return Err(wider);
        }

        let kind = match counter {
            Some(counter) if self.range(self.get(counter.step).value).min > 0 => LoopKind::Counted,
            _ if waits(self.setting, op) => LoopKind::Waiting,
            _ => LoopKind::Open,
        };
        self.can_wait |= kind == LoopKind::Waiting;
        let (top, end) = (self.label(), self.label());
        let trips = counted_turns(self.setting.function, op, |value| self.uncut_range(self.get(value).value));
        let turns =
            trips.map_or(USUAL_TURNS, |(fewest, most)| u32::try_from(fewest.midpoint(most)).unwrap_or(u32::MAX));
        let repeat = bare(Action::Repeat { head: top, kind, turns, span });
        if together {
            self.mark(top);
            self.steps.extend(head);
            self.emit(Action::JumpUnless(end), &[], &[condition]);
            self.steps.extend(body.into_iter().chain([repeat]));
            self.mark(end);
        } else {
            self.divergent_loop([head, leaving, body], condition, repeat, [top, end]);
        }
        Ok(results)
    }

    /// Sets what is known of a counter in the head, and gives its register with its range in the body.
    fn bound_counter(&mut self, counter: Counter, start: Sym, place: Sym) -> Option<(Reg, Range)> {
        let (bound, step) = (self.get(counter.bound).value, self.get(counter.step).value);
        let (head, body) = counter.ranges(start.ty, self.range(start), self.range(bound), self.range(step))?;
        match place.form {
            Form::Lanes(reg) => Some((self.with_range(reg, head), body)),
            Form::Linear(linear) if step.is_uniform() => {
                // Each lane that is still in the loop keeps the scalar within its own distance of the counter.
                let (first, pattern) = (self.uncut_range(start).and(start.linear())?, self.pattern_of(linear).range);
                let lowest = self.range(shared(first));
                let scalar = |range: Range| Some(Range::new(lowest.min, range.max.checked_sub(pattern.min)?));
                let (head, body) = (scalar(head)?, scalar(body)?);
                let step = self.uncut_range(step).and(step.linear())?;
                let multiple = gcd(self.multiple(shared(first).linear()?), self.multiple(step));
                (self.regs[linear.scalar.index()].range, self.regs[linear.scalar.index()].multiple) = (head, multiple);
                Some((linear.scalar, body))
            }
            _ => None,
        }
    }

    /// The loop's results. Lanes that leave apart must first save those that the loop computes.
    fn leave(&mut self, exits: &[Sym], together: bool, first_inside: usize) -> Vec<Sym> {
        let inside = |sym: Sym| match sym.form {
            Form::Linear(linear) => linear.scalar.index() >= first_inside,
            Form::Mask(reg) | Form::Lanes(reg) | Form::Field(reg, _) => reg.index() >= first_inside,
            Form::Wide(low, high) => low.index().max(high.index()) >= first_inside,
        };
        let saved = |&sym: &Sym| {
            if together || !inside(sym) {
                sym
            } else {
                self.new_place(self.widen_place(Place::Lanes, sym, false), sym.ty)
            }
        };
        let results: Vec<Sym> = exits.iter().map(saved).collect();
        self.assign(&results, exits, true);
        results
    }

    /// Moves the next turn's values into their places, all at once.
    fn carry(&mut self, places: &[Sym], next: &[Sym]) {
        let mut moves = self.moves(places, next);
        moves.retain(|(to, from)| to != from);
        let overwritten: FxHashSet<Reg> = moves.iter().map(|&(to, _)| to).collect();
        for (_, from) in moves.iter_mut().filter(|(_, from)| overwritten.contains(from)) {
            let spare = self.new_reg(self.regs[from.index()].class);
            self.copy(spare, std::mem::replace(from, spare));
        }
        moves.into_iter().for_each(|(to, from)| self.copy(to, from));
    }

    fn divergent_loop(
        &mut self,
        [head, leaving, body]: [Vec<Step>; 3],
        condition: Reg,
        repeat: Step,
        [top, end]: [u32; 2],
    ) {
        let results: Vec<Reg> = leaving.iter().filter(|step| is_blend(step)).map(|step| step.outs[0]).collect();
        self.emit(Action::Mark(None), &results, &[]);
        let moved = self.movable(&head, &leaving, &body, condition);
        let places = moved.is_some().then(|| {
            let lane = self.pattern(Type::I32, |lane| lane as i64);
            let (numbers, places) = (self.lanes_of(lane), self.new_reg(Class::Lanes));
            self.copy(places, numbers);
            places
        });
        self.emit(Action::Enter { end }, &[], &[]);
        self.mark(top);
        self.steps.extend(head);
        if let Some((moved, places)) = moved.zip(places) {
            let (blends, preparations): (Vec<Step>, Vec<Step>) = leaving.into_iter().partition(is_blend);
            // A result that all lanes share is saved from its scalar, so that it need not be spread in every turn.
            let source = |step: &Step| match self.regs[step.ins[0].index()].known {
                Known::Spread(scalar) => (false, step.outs[0], scalar),
                _ => (true, step.outs[0], step.ins[0]),
            };
            let mut saved: Vec<(bool, Reg, Reg)> = blends.iter().map(source).collect();
            saved.sort_by_key(|&(in_lanes, ..)| in_lanes);
            let scalars = saved.partition_point(|&(in_lanes, ..)| !in_lanes) as u32;
            let (outs, saved): (Vec<Reg>, Vec<Reg>) = saved.into_iter().map(|(_, out, value)| (out, value)).unzip();
            self.steps.extend(preparations);
            self.emit(Action::Compact { end, scalars }, &outs, &[&[condition, places], &saved[..], &moved].concat());
        } else {
            let stay = self.label();
            self.emit(Action::Leave { stay }, &[], &[condition]);
            self.steps.extend(leaving);
            self.mark(stay);
            self.steps.push(bare(Action::Else));
        }
        self.steps.extend(body.into_iter().chain([repeat]));
        self.mark(end);
        self.steps.push(bare(Action::Join));
    }

    /// If the loop's lanes can change places, the registers that must move with them.
    fn movable(&self, head: &[Step], leaving: &[Step], body: &[Step], condition: Reg) -> Option<Vec<Reg>> {
        let info = |reg: &Reg| &self.regs[reg.index()];
        let blends_lanes = |step: &Step| is_blend(step) && info(&step.outs[0]).class == Class::Lanes;
        let lanewise = |step: &Step| step.action.works_in_place() || matches!(step.action, Action::Count(_));
        if !head.iter().chain(body).all(lanewise) || !leaving.iter().all(|step| blends_lanes(step) || lanewise(step)) {
            return None;
        }
        let written: FxHashSet<Reg> = head.iter().chain(body).flat_map(|step| step.outs.iter().copied()).collect();
        let same_in_all_lanes = |reg: &Reg| match &info(reg).known {
            Known::Lanes(values) => values.iter().all(|&value| value == values[0]),
            Known::Mask(mask) => [crate::mask::Mask::ALL, crate::mask::Mask::NONE].contains(mask),
            _ => info(reg).class == Class::Scalar,
        };
        // What the next steps read before they write it has to move, and must be the loop's own.
        let (mut moved, mut seen) = (Vec::new(), FxHashSet::default());
        for step in body.iter().chain(head).chain(leaving) {
            let read = if blends_lanes(step) { &step.ins[..1] } else { &step.ins[..] };
            moved.extend(read.iter().filter(|&reg| !same_in_all_lanes(reg) && seen.insert(*reg)));
            seen.extend(&step.outs);
        }
        let own = |reg: &Reg| written.contains(reg) && info(reg).class == Class::Lanes;
        (moved.iter().all(own) && head.iter().any(|step| step.outs.contains(&condition))).then_some(moved)
    }
}

/// Among the steps with which lanes leave a loop, those that save a result.
fn is_blend(step: &Step) -> bool {
    matches!(step.action, Action::Across(_))
}
