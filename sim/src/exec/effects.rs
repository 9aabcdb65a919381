//! The rarer steps, which stay out of the main loop: those that only tell the observer, and those that print or free.

use super::{Fault, Flow, Machine, Observer, Stop, SyncEvent};
use crate::step::{Action, Step, Text};
use warpcheck_ir::{FindingKind, Message, Space, Span};

impl<O: Observer> Machine<'_, O> {
    #[inline(never)]
    pub(super) fn effect(&mut self, step: &Step) -> Flow {
        let active = &self.r.active;
        match step.action {
            Action::Wait(wait) => self.wait(wait, step)?,
            Action::AsyncCommit => self.observer.sync(SyncEvent::AsyncCommit, active)?,
            Action::AsyncWait(pending) => self.observer.sync(SyncEvent::AsyncWait { pending }, active)?,
            Action::Proxy(sync) => self.observer.sync(SyncEvent::Proxy(sync), active)?,
            Action::Mbarrier(action, span) => {
                self.workgroup.changed_memory = true;
                self.workgroup.mbarriers.update(action, span, self.r, step, self.observer)?;
            }
            Action::LoadEnded(load) => self.observer.sync(SyncEvent::LoadEnded { load }, active)?,
            Action::Fence { ordering, scope, fenced } => {
                self.observer.sync(SyncEvent::Fence { ordering, scope, fenced }, active)?;
            }
            Action::Task(task) => self.observer.task(task, self.r, step),
            Action::EnterBlock(index) => self.observer.enter_block(index, active),
            Action::Free(span) => self.free(step, span)?,
            Action::Renew(buffer) => self.renew(buffer),
            Action::Print(ref text) => {
                for lane in active.lanes() {
                    let line = self.render(text, step, lane);
                    self.worker.printed.push_str(&line);
                }
            }
            Action::Probe { id, ref types } => self.observer.probe(id, types, self.r, step),
            Action::Check { kind, ref text } => {
                let Some(first) = active.first() else { return Ok(()) };
                let message = &self.render(text, step, first);
                self.observer.fault(&Fault::FailedCheck { kind, message, span: text.span }, active)?;
                if kind == FindingKind::Assertion {
                    return Err(Stop::Aborted);
                }
            }
            Action::Use { purpose, span } => self.check_use(step, purpose, span)?,
            Action::Host(index) => return Err(Stop::Host(index)),
            _ => unreachable!("the main loop has the other steps"),
        }
        Ok(())
    }

    fn render(&self, text: &Text, step: &Step, lane: usize) -> String {
        let operands = text.types.iter().zip(step.ins.chunks(2));
        let args = operands.map(|(&ty, halves)| (ty, self.r.wide(halves, lane) & ty.mask()));
        Message::render(&text.format, args).unwrap_or_else(|| text.format.to_string())
    }

    fn check_use(&mut self, step: &Step, purpose: &'static str, span: Span) -> Flow {
        if self.r.is_zero(step.operand(0), self.r.active_span()) {
            return Ok(());
        }
        let origins = self.r.of(step.operand(0));
        let undefined = self.r.active.filter(|lane| origins[lane] != 0);
        for (origin, lanes) in undefined.group_by(|lane| origins[lane]) {
            self.observer.fault(&Fault::UndefinedUse { origin, purpose, span }, &lanes)?;
        }
        Ok(())
    }

    fn free(&mut self, step: &Step, span: Span) -> Flow {
        let numbers = self.r.of(step.operand(0));
        for (number, lanes) in self.r.active.group_by(|lane| numbers[lane]) {
            if self.memory.get(number).is_none_or(|(region, _)| region.space != Space::Private) {
                continue;
            }
            let (freed, earlier) = self.workgroup.freed.get(&number).copied().unwrap_or_default();
            self.workgroup.freed.insert(number, (freed | lanes, span));
            let again = freed & lanes;
            if !again.is_empty() {
                self.observer.fault(&Fault::DoubleFree { span, earlier }, &again)?;
            }
        }
        Ok(())
    }

    fn renew(&mut self, buffer: u32) {
        if let Some((freed, _)) = self.workgroup.freed.get_mut(&buffer) {
            *freed = *freed - self.r.active;
        }
        let (region, _) = self.memory.get(buffer).expect("it is one of the kernel's own");
        self.observer.renew(buffer, region, &self.r.active);
    }
}
