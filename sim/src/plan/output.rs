//! Plans the ops that show values: prints, checks and probes.

use super::planner::Planner;
use crate::step::{Action, Reg, Text};
use warpcheck_ir::{FindingKind, Message, Probe, Type, Value};

impl Planner<'_, '_> {
    pub(super) fn print(&mut self, message: &Message) {
        for &arg in &message.args {
            self.require_defined(self.get(arg), "printed");
        }
        let (text, args) = self.text(message);
        self.code.emit(Action::Print(text), &[], &args);
    }

    pub(super) fn check(&mut self, failed: Value, kind: FindingKind, message: &Message) {
        if !self.request.instrumentation.looks_for(kind) {
            return;
        }
        let failed = self.get(failed);
        if kind == FindingKind::Assertion {
            self.require_defined(failed, "asserted");
        }
        // The message's arguments are only worth putting into lanes once the check has failed.
        let report = |planner: &mut Self| {
            let (text, args) = planner.text(message);
            planner.code.emit(Action::Check { kind, text }, &[], &args);
            Vec::new()
        };
        self.branch(failed.value, report, |_| Vec::new());
    }

    pub(super) fn probe(&mut self, probe: &Probe) {
        if self.request.instrumentation.probes {
            let (types, regs) = self.in_halves(&probe.values);
            self.code.emit(Action::Probe { id: probe.id, types: types.into() }, &[], &regs);
        }
    }

    /// The type of each value, and a low and a high register for each.
    fn in_halves(&mut self, values: &[Value]) -> (Vec<Type>, Vec<Reg>) {
        let values = self.get_all(values);
        let types = values.iter().map(|shadowed| shadowed.value.ty).collect();
        let regs = values.iter().flat_map(|shadowed| self.code.halves_of(shadowed.value)).collect();
        (types, regs)
    }

    fn text(&mut self, message: &Message) -> (Box<Text>, Vec<Reg>) {
        let (types, regs) = self.in_halves(&message.args);
        (Box::new(Text { format: message.format.clone(), types, span: self.span }), regs)
    }
}
