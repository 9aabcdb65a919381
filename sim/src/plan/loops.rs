//! Plans loops: unrolls short ones, and finds the least places that hold what the others carry.

use super::branch::{Place, bare, unflatten};
use super::linear::shared;
use super::origin::Tracked;
use super::sym::{Form, Known, Sym, gcd};
use super::{Action, Class, LoopKind, Planner, Reg, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::range::{Counter, Range};
use warpcheck_ir::{Block, Loop, Op, Type, Value};

/// The most ops that one loop is unrolled to, and that all together are.
const UNROLLED_OPS: usize = 1200;
const UNROLLED_OPS_IN_ALL: usize = 20_000;
/// The most turns in which only some lanes of an unrolled loop take part.
const UNROLLED_EXITS: usize = 4;
/// With fewer workgroups than this, unrolling costs more than it saves.
const UNROLLING_WORKGROUPS: u64 = 4;
/// What a loop is taken to make where that cannot be told.
const USUAL_TURNS: u32 = 32;

#[derive(Default)]
pub struct Memory {
    unrolled: usize,
    /// The places that each loop last needed. Starting from them keeps nested loops from being planned over and over.
    places: FxHashMap<*const Loop, Vec<Place>>,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn loop_op(&mut self, op: &'a Loop) -> Vec<Tracked> {
        let counter = Counter::of(op);
        let carried = self.get_all(&op.initial);
        if counter.is_some_and(|counter| self.is_worth_unrolling(op, counter)) {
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

    /// The fewest and the most turns that a lane makes, if the ranges of the start and the constant bound and step tell.
    fn trips(&self, op: &Loop, counter: Counter, known: impl Fn(Value) -> Option<Range>) -> Option<(usize, usize)> {
        let constant = |value| known(value).filter(|range| range.min == range.max);
        let (start, bound, step) =
            (known(op.initial[counter.index])?, constant(counter.bound)?, constant(counter.step)?);
        counter.ranges(self.setting.function.type_of(counter.bound), start, bound, step).filter(|_| step.min > 0)?;
        let trips =
            |start: i64| Some(usize::try_from(bound.min.checked_sub(start)?.max(0)).ok()?.div_ceil(step.min as usize));
        trips(start.max).zip(trips(start.min))
    }

    fn is_worth_unrolling(&mut self, op: &Loop, counter: Counter) -> bool {
        let known =
            |value| Some(self.get(value).value).filter(|sym| sym.is_known()).and_then(|sym| self.uncut_range(sym));
        let Some((fewest, most)) = self.trips(op, counter, known) else { return false };
        let size = most.saturating_mul(self.unrolled_size(&op.head) + self.unrolled_size(&op.body));
        let pays = size <= UNROLLED_OPS
            && most - fewest <= UNROLLED_EXITS
            && self.loops.unrolled + size <= UNROLLED_OPS_IN_ALL
            && self.setting.launch.workgroups() >= UNROLLING_WORKGROUPS;
        self.loops.unrolled += if pays { size } else { 0 };
        pays || most <= 1
    }

    fn unrolled_size(&self, block: &Block) -> usize {
        let size = |op: &Op| {
            let inner: usize = op.blocks().map(|block| self.unrolled_size(block)).sum();
            let function = self.setting.function;
            let constant =
                |value| function.constant(value).map(|bits| Range::of_constant(function.type_of(value), bits));
            let trips = if let Op::Loop(op) = op {
                Counter::of(op).and_then(|counter| self.trips(op, counter, constant))
            } else {
                None
            };
            1 + trips
                .map(|(_, trips)| trips.saturating_mul(inner))
                .filter(|&size| size <= UNROLLED_OPS)
                .unwrap_or(inner)
        };
        block.insts.iter().map(|inst| size(&inst.op)).sum()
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

        // Unless the loop counts on scalars, lanes may have left it before any of its ops.
        let was_certain = self.certain;
        self.certain &= counter.is_some_and(|counter| {
            carried[2 * counter.index].is_uniform() && self.get(counter.bound).value.is_uniform()
        });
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
            _ if self.waits(op) => LoopKind::Waiting,
            _ => LoopKind::Open,
        };
        self.can_wait |= kind == LoopKind::Waiting;
        let (top, end) = (self.label(), self.label());
        let trips =
            counter.and_then(|counter| self.trips(op, counter, |value| self.uncut_range(self.get(value).value)));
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

    /// Whether the loop's end depends on memory that the kernel writes.
    fn waits(&self, op: &Loop) -> bool {
        let Some(kernel) = self.setting.kernel else { return false };
        let shared = |buffer: Value| {
            let buffer = kernel.function.constant(buffer).map(|number| kernel.buffer(number as u32));
            buffer.is_none_or(|buffer| {
                buffer.is_some_and(|buffer| buffer.usage.writes() && buffer.space != warpcheck_ir::Space::Private)
            })
        };
        let reads_shared =
            |op: &Op| !matches!(op, Op::Store { .. }) && op.access().is_some_and(|access| shared(access.buffer));
        let insts: FxHashMap<Value, &Op> = op
            .head
            .insts
            .iter()
            .chain(&op.body.insts)
            .flat_map(|inst| inst.results.iter().map(|&result| (result, &inst.op)))
            .collect();
        let (mut pending, mut seen) = (vec![op.condition], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            pending.extend(op.head.params.iter().position(|&param| param == value).map(|i| op.body.results[i]));
            let Some(source) = insts.get(&value) else { continue };
            if reads_shared(source) || source.blocks().any(|block| block.any(&reads_shared)) {
                return true;
            }
            source.for_each_operand(|operand| pending.push(operand));
            pending.extend(source.blocks().flat_map(|block| kernel.function.captures(block)));
        }
        false
    }
}

/// Among the steps with which lanes leave a loop, those that save a result.
fn is_blend(step: &Step) -> bool {
    matches!(step.action, Action::Across(_))
}
