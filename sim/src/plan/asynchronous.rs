//! Plans mbarriers, the syncs of the async proxy, and the work that a thread offloads to a copy engine.

use super::emitter::{Shadowed, Sym};
use super::planner::Planner;
use crate::step::{Action, Class, LoopKind, Splitting, Wait};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Block, Mbarrier, MbarrierAction, ProxySync, Type};

impl<'a> Planner<'a, '_> {
    pub(super) fn mbarrier(&mut self, op: &Mbarrier) -> Vec<Shadowed> {
        self.traits.has_partial_sync = true;
        self.may_split(Splitting::Subgroups);
        let ins = [op.buffer, op.offset, op.operand].map(|operand| {
            let operand = self.get(operand);
            self.require_defined(operand, "used in an mbarrier");
            self.code.lanes_of(operand.value)
        });
        let span = self.span;
        let waits = matches!(op.action, MbarrierAction::Wait | MbarrierAction::TryWait);
        if waits && !self.has_whole_subgroups() {
            self.may_split(Splitting::Lanes);
        }
        match op.action {
            MbarrierAction::Wait => self.code.emit(Action::Wait(Wait::Mbarrier { may_fail: false, span }), &[], &ins),
            MbarrierAction::TryWait => {
                let succeeded = self.code.new_reg(Class::Mask);
                self.code.emit(Action::Wait(Wait::Mbarrier { may_fail: true, span }), &[succeeded], &ins);
                return vec![Sym::mask(succeeded).into()];
            }
            MbarrierAction::Arrive => {
                let phase = self.code.new_reg(Class::Lanes);
                self.code.emit(Action::Mbarrier(op.action, span), &[phase], &ins);
                return vec![Sym::lanes(Type::I32, phase).into()];
            }
            action => self.code.emit(Action::Mbarrier(action, span), &[], &ins),
        }
        Vec::new()
    }

    pub(super) fn proxy_sync(&mut self, sync: ProxySync) {
        if self.request.instrumentation.finds_races() {
            self.code.emit(Action::Proxy(sync), &[], &[]);
        }
    }

    /// See [`warpcheck_ir::Op::Offload`]. It becomes a loop over the active lanes, in which all lanes are active, and
    /// what the body captures is a scalar.
    pub(super) fn offload(&mut self, body: &'a Block) {
        // This also rules out bundles, whose lanes belong to other workgroups.
        self.may_split(Splitting::Subgroups);
        let span = self.span;
        let captures = self.request.function.captures(body);
        let outer_values = self.get_all(&captures);
        let mut inner_values = Vec::new();
        let mut lanes = Vec::new();
        let mut scalars = Vec::new();
        for &captured in &outer_values {
            self.require_defined(captured, "used in a copy");
            let mut value = captured.value;
            if !value.is_uniform() {
                lanes.extend(self.code.halves_of(value));
                let range = if value.ty == Type::BOOL { Range::of_type(value.ty) } else { Range::default() };
                let scalar = self.code.new_scalar(range, 1);
                scalars.push(scalar);
                value = Sym::scalar(value.ty, scalar);
            }
            inner_values.push(Shadowed::from(value));
        }

        let top = self.code.new_label();
        let end = self.code.new_label();
        self.code.mark(top);
        self.code.emit(Action::NextIssuer { end }, &scalars, &lanes);
        self.bind(&captures, &inner_values);
        self.on_all_lanes(body);
        self.bind(&captures, &outer_values);
        self.code.emit(Action::Repeat { head: top, kind: LoopKind::Counted, trips: 1, span }, &[], &[]);
        self.code.mark(end);
    }

    fn on_all_lanes(&mut self, body: &'a Block) {
        let outer_reach = self.code.reach();
        let outer_is_exact = std::mem::replace(&mut self.mask_is_exact, true);
        // Earlier steps have left their results only in the lanes that were active then.
        let available = self.code.take_available();
        self.code.set_reach(self.code.all_lanes());
        self.is_offloaded = true;

        let lane = self.code.pattern(Type::I64, |lane| lane as i64);
        let lanes = Sym::constant(Type::I64, self.code.lanes() as u64);
        self.bind(&body.params, &[lane.into(), lanes.into()]);
        self.block(body);

        self.is_offloaded = false;
        self.code.set_reach(outer_reach);
        self.code.restore_available(available);
        self.mask_is_exact = outer_is_exact;
    }
}
