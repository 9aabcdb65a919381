//! Plans the loops whose lanes move together as others leave. See [`Compaction`].
//!
//! In such a loop a lane's position says nothing about its thread. So each value that differs between lanes is first
//! copied to a register of the loop's own, which moves with them, and no access in it has a shape that varies by lane.

use super::emitter::{Known, Shadowed, Sym};
use super::planner::Planner;
use crate::mask::{CHUNK, Mask};
use crate::step::compute::Compaction;
use crate::step::{Action, Class, JumpTarget, Reg, Splitting, Step};
use rustc_hash::FxHashSet;
use warpcheck_ir::{Expr, FindingKind, Loop, Op, Ordering, Type, Update, Value};

/// The steps of a loop, before they are put together.
pub struct LoopSteps {
    pub head: Vec<Step>,
    /// A scalar if all lanes leave together, and else a mask.
    pub condition: Reg,
    /// What saves the results of the lanes that leave.
    pub leaving: Vec<Step>,
    pub body: Vec<Step>,
}

/// What the planner had before it came to a compacted loop.
pub struct OuterState {
    values: Vec<(Value, Shadowed)>,
    reach: Mask,
    home_lanes: Option<Reg>,
}

impl<'a> Planner<'a, '_> {
    /// Whether the lanes of a loop may change places, and would lose nothing by it, given its steps without that.
    pub(super) fn can_compact(&self, op: &Loop, steps: &LoopSteps) -> bool {
        let has_unused_old_values = !self.request.function.body.uses_result_of(&|op| matches!(op, Op::Atomic(_)));
        let depends_on_position = |op: &Op| match op {
            Op::Pure(expr) => matches!(expr, Expr::Id(_) | Expr::SizeOf(_)),
            Op::Load(access) | Op::Store { access, asynchronous: false, .. } => !self.is_shared_by_all(access.buffer),
            // The order of the lanes must not show.
            Op::Atomic(atomic) => {
                let commutes = matches!(atomic.update, Update::Combine(op) if op.commutes());
                let is_unordered = commutes && atomic.ordering == Ordering::Relaxed && has_unused_old_values;
                !(is_unordered && self.is_shared_by_all(atomic.access.buffer))
            }
            Op::Check { kind, .. } => *kind == FindingKind::Assertion,
            Op::If(_) | Op::Loop(_) => false,
            _ => true,
        };
        let prevents_compaction = |step: &Step| match step.action.site().map(|index| self.sites.get(index)) {
            Some(site) => site.queue.is_some() || site.shape.as_ref().is_some_and(|shape| !shape.is_one_place()),
            None => matches!(step.action, Action::LoadEnded(_)),
        };
        !self.request.instrumentation.preserves_accesses
            && self.splitting == Splitting::Never
            && !self.is_offloaded
            && self.code.lanes() > CHUNK
            && !op.head.any(&depends_on_position)
            && !op.body.any(&depends_on_position)
            && !steps.head.iter().chain(&steps.body).any(prevents_compaction)
    }

    /// Gives the loop its own copies of what it takes from outside.
    pub(super) fn enter_compacted(&mut self, op: &Loop) -> OuterState {
        let mut values = Vec::new();
        for value in self.request.function.captures_of_loop(op) {
            let outer = self.get(value);
            let own: Vec<_> = Shadowed::flatten(&[outer]).into_iter().map(|sym| self.code.movable_copy(sym)).collect();
            self.bind(&[value], &Shadowed::unflatten(&own));
            values.push((value, outer));
        }
        let outside = OuterState { values, reach: self.code.reach(), home_lanes: self.home_lanes };
        let home_lanes = self.home_lanes.unwrap_or_else(|| self.lane_numbers());
        self.home_lanes = Some(self.copy_of(home_lanes));
        self.code.set_reach(self.code.all_lanes());
        outside
    }

    pub(super) fn leave_compacted(&mut self, outside: OuterState) {
        for (value, outer) in outside.values {
            self.bind(&[value], &[outer]);
        }
        self.code.set_reach(outside.reach);
        self.home_lanes = outside.home_lanes;
    }

    fn lane_numbers(&mut self) -> Reg {
        let pattern = self.code.pattern(Type::I32, |lane| lane as i64);
        self.code.lanes_of(pattern)
    }

    fn copy_of(&mut self, lanes: Reg) -> Reg {
        let copy = self.code.new_reg(Class::Lanes);
        self.code.copy(copy, lanes);
        copy
    }

    /// Emits all of the loop but its back edge. Its own registers are those from `first_own` on.
    pub(super) fn emit_compacted(&mut self, steps: LoopSteps, first_own: usize, top: JumpTarget, end: JumpTarget) {
        let LoopSteps { mut head, condition, leaving, body } = steps;
        let (blends, preparations): (Vec<Step>, Vec<Step>) = leaving.into_iter().partition(Step::is_blend);
        head.extend(preparations);
        // A result that all lanes share is saved from its scalar, so that it need not be broadcast in every iteration.
        let source = |blend: &Step| match self.code[blend.ins[0]].known {
            Known::Broadcast(scalar) => scalar,
            _ => blend.ins[0],
        };
        let results: Vec<Reg> = blends.iter().map(|blend| blend.outs[0]).collect();
        let saved: Vec<Reg> = blends.iter().map(source).collect();
        // Of the copies of a loop within an unrolled one, some may have a condition that all lanes share.
        let (conversion, condition) = self.detached(|planner| match planner.code[condition].class {
            Class::Scalar => planner.code.mask_of(Sym::scalar(Type::BOOL, condition)),
            _ => condition,
        });
        head.extend(conversion);
        let at_exit = [&saved[..], &[condition]].concat();
        let live_at_top = self.live_registers(
            head.iter().map(operands).chain([(&at_exit[..], &[][..])]).chain(body.iter().map(operands)),
            first_own,
        );
        let live_at_exit =
            self.live_registers(body.iter().chain(&head).map(operands).chain([(&at_exit[..], &[][..])]), first_own);

        let numbers = self.lane_numbers();
        let entered_at = self.copy_of(numbers);
        let all_lanes = self.code.mask_of(Sym::constant(Type::BOOL, 1));
        self.code.emit(Action::Enter { end }, &[], &[]);
        self.emit_compaction(end, [all_lanes, entered_at], &[], &[], &live_at_top);
        self.code.mark(top);
        self.code.append(head);
        self.emit_compaction(end, [condition, entered_at], &results, &saved, &live_at_exit);
        self.code.append(body);
    }

    fn emit_compaction(&mut self, end: JumpTarget, leading: [Reg; 2], results: &[Reg], saved: &[Reg], moved: &[Reg]) {
        let classes = |regs: &[Reg]| regs.iter().map(|&reg| self.code[reg].class).collect();
        let compaction = Box::new(Compaction { saved: classes(saved), moved: classes(moved) });
        self.code.emit(Action::Compact { end, compaction }, results, &[&leading, saved, moved].concat());
    }

    /// The registers that vary by lane, and that these steps read before they write them.
    fn live_registers<'s>(&self, steps: impl Iterator<Item = Operands<'s>>, first_own: usize) -> Vec<Reg> {
        let varies = |reg: Reg| {
            let info = &self.code[reg];
            let is_constant = matches!(info.known, Known::Lanes(_) | Known::Mask(_));
            reg.index() >= first_own && info.class != Class::Scalar && !is_constant
        };
        let mut live = Vec::new();
        let mut seen = FxHashSet::default();
        for (read, written) in steps {
            live.extend(read.iter().filter(|&&reg| varies(reg) && seen.insert(reg)));
            seen.extend(written);
        }
        live
    }
}

/// The registers that a step reads, and those that it writes.
type Operands<'s> = (&'s [Reg], &'s [Reg]);

fn operands(step: &Step) -> Operands<'_> {
    (&step.ins, &step.outs)
}
