//! Plans loads, stores and atomics. They move whole words, which the values are then cut from or packed into.

use super::emitter::{Shadowed, Sym};
use super::planner::Planner;
use super::sites::Payload;
use crate::step::{A, Action, Atomicity, B, Role, SiteKind};
use warpcheck_ir::{Access, Atomic, Binary, Compare, Expr, Inst, Type, Update, Value};

impl Planner<'_, '_> {
    pub(super) fn load(&mut self, inst: &Inst, access: &Access) -> Vec<Shadowed> {
        let ty = self.request.function.type_of(inst.results[0]);
        let count = inst.results.len();
        let load_id = self.sites.ended_loads.id_of(inst);
        let bytes = ty.bytes() * count as u32;
        let role = self.role(false);
        let payload = Payload { load_id, queue: access.queue, role, ..Payload::new(SiteKind::Load, bytes) };
        let words = self.access(access, payload, &[]);
        (0..count).map(|i| self.unpack(&words, ty, i)).collect()
    }

    pub(super) fn store(&mut self, inst: &Inst, access: &Access, values: &[Value], asynchronous: bool) {
        let values = self.get_all(values);
        let bytes = values[0].value.ty.bytes() * values.len() as u32;
        let stored = &self.pack(&values);
        let ended_loads = self.sites.ended_loads.ended_by(inst).to_vec();
        let kind = SiteKind::Store { asynchronous };
        let payload = Payload { stored, queue: access.queue, role: self.role(true), ..Payload::new(kind, bytes) };
        self.access(access, payload, &ended_loads);
    }

    pub(super) fn request(&mut self, access: &Access, bytes: u32, writes: bool) {
        if self.request.instrumentation.counts {
            self.sites.requests.insert((self.span, writes));
            let payload = Payload { role: Role::Request { writes }, ..Payload::new(SiteKind::Load, bytes) };
            self.access(access, payload, &[]);
        }
    }

    fn role(&self, writes: bool) -> Role {
        if self.sites.requests.contains(&(self.span, writes)) { Role::Emulation } else { Role::Plain }
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic) -> Shadowed {
        let Atomic { access, update, value, ordering, failure_ordering, scope, fenced } = *atomic;
        let value = self.get(value);
        let ty = value.value.ty;
        let mut stored = self.pack(&[value]);
        if let Update::CompareExchange { expected } = update {
            stored.extend(self.pack(&[self.get(expected)]));
        }
        let atomicity = Atomicity { update, ty, ordering, failure_ordering, scope, fenced, result_is_polled: true };
        let kind = SiteKind::Atomic(atomicity);
        let payload = Payload { stored: &stored, queue: access.queue, ..Payload::new(kind, ty.bytes()) };
        let old = self.access(&access, payload, &[]);
        self.unpack(&old, ty, 0)
    }

    fn unpack(&mut self, words: &[Shadowed], ty: Type, i: usize) -> Shadowed {
        let first_bit = i * ty.bits() as usize;
        let word = first_bit / 32;
        let source = if ty.bits() == 64 { self.concat(words[word], words[word + 1]) } else { words[word] };
        self.code.shadowed_expr(Expr::Bits(A, (first_bit % 32) as u8), ty, &[source])
    }

    fn pack(&mut self, values: &[Shadowed]) -> Vec<Shadowed> {
        let bits = values[0].value.ty.bits() as usize;
        let mut words = Vec::new();
        if bits == 64 {
            for &value in values {
                words.extend([0, 32].map(|at| self.code.shadowed_expr(Expr::Bits(A, at), Type::I32, &[value])));
            }
        } else {
            for parts in values.chunks(32 / bits) {
                words.push(parts[1..].iter().fold(parts[0], |low, &high| self.concat(low, high)));
            }
        }
        words
    }

    fn concat(&mut self, low: Shadowed, high: Shadowed) -> Shadowed {
        let ty = Type::Int((low.value.ty.bits() + high.value.ty.bits()) as u8);
        self.code.shadowed_expr(Expr::Concat(A, B), ty, &[low, high])
    }

    /// Deals with an access's mask and window, and gives the words that it loads.
    fn access(&mut self, access: &Access, payload: Payload, ended_loads: &[u32]) -> Vec<Shadowed> {
        let buffer = self.get(access.buffer);
        let offset = self.get(access.offset);
        let window = access.window.map(|window| window.map(|end| self.get(end).value));
        let mask = access.mask.map_or(Sym::constant(Type::BOOL, 1).into(), |mask| self.get(mask));
        self.require_defined(mask, "used as a mask");
        let enabled = |planner: &mut Self| {
            planner.require_defined(buffer, "used as an address");
            planner.require_defined(offset, "used as an address");
            for &load in ended_loads {
                planner.traits.has_partial_sync = true;
                planner.code.emit(Action::LoadEnded(load), &[], &[]);
            }
            match window {
                Some(window) => planner.windowed(buffer.value, offset.value, payload, window),
                None => planner.sites_in_part(buffer.value, offset.value, payload),
            }
        };
        self.branch(mask.value, enabled, |_| payload.zeros())
    }

    /// See [`Access::window`].
    fn windowed(&mut self, buffer: Sym, offset: Sym, payload: Payload, [start, end]: [Sym; 2]) -> Vec<Shadowed> {
        let last = self.code.binary(Binary::Sub, end, Sym::constant(Type::I64, payload.bytes.into()));
        let from_start = self.code.compare(Compare::LeS, start, offset);
        let up_to_last = self.code.compare(Compare::LeS, offset, last);
        let inside = self.code.binary(Binary::And, from_start, up_to_last);
        let word_by_word = |planner: &mut Self| {
            if payload.bytes <= 4 || payload.kind.is_atomic() {
                return payload.zeros();
            }
            let mut words = Vec::new();
            for (at, word) in payload.words() {
                let offset = planner.code.binary(Binary::Add, offset, Sym::constant(Type::I64, at.into()));
                words.extend(planner.windowed(buffer, offset, word, [start, end]));
            }
            words
        };
        self.branch(inside, |planner| planner.sites_in_part(buffer, offset, payload), word_by_word)
    }
}
