//! The steps that synchronise, print and report.

use super::{Flow, Machine, Stop};
use crate::check::Monitor;
use crate::mask::{Mask, low_bits};
use crate::plan::{Action, Mode, Step, Text};
use warpcheck_ir::{Finding, FindingKind, Message, Space, Span};

impl Machine<'_, '_> {
    #[inline(never)]
    pub(super) fn effect(&mut self, step: &Step) -> Flow {
        let active = self.r.active;
        match &step.action {
            &Action::SubgroupSync { whole, span } => return self.subgroup_sync(whole, span),
            &Action::Free(span) => return self.free(step, span),
            Action::Renew => self.renew(step),
            Action::AsyncCommit => return self.follow_flight(None),
            &Action::AsyncWait(pending) => return self.follow_flight(Some(pending)),
            &Action::Fence { ordering, scope, fenced } => {
                self.group.history.iter_mut().for_each(|history| history.fence(&active, ordering, scope, fenced));
            }
            Action::Print(text) => {
                let printed: String = active.lanes().map(|lane| self.render(text, step, lane)).collect();
                self.worker.tally.printed.push_str(&printed);
            }
            Action::Check { kind, text } => {
                let what = self.render(text, step, active.first().unwrap_or(0));
                self.fault(*kind, text.span, &active, |who, _| {
                    Finding::new(*kind, format!("{what}, in {who}")).label(text.span, "")
                })?;
                if *kind == FindingKind::Assertion {
                    return Err(Stop::Aborted);
                }
            }
            &Action::Use { purpose, span } => return self.check_use(step, purpose, span),
            &Action::Count(operations) => self.worker.tally.work.operations += operations * active.count(),
            &Action::Host(index) => return Err(Stop::Host(index)),
            _ => unreachable!("the main loop has the other steps"),
        }
        Ok(())
    }

    /// A wait until `pending` groups of asynchronous stores are left, or else the end of a group.
    fn follow_flight(&mut self, pending: Option<u32>) -> Flow {
        let (active, job) = (&self.r.active, self.worker.job);
        match (&mut self.worker.monitor, &mut self.group.history, pending) {
            // The screen keeps one list of groups for all threads. To miss a wait only makes it more wary.
            (Monitor::Screen(screen), _, None) => {
                return (active.covers(&job.lanes) && screen.commit()).then_some(()).ok_or(Stop::Suspect);
            }
            (Monitor::Screen(screen), _, Some(pending)) if active.covers(&job.lanes) => screen.wait(pending),
            (_, Some(history), None) => history.commit(active),
            (_, Some(history), Some(pending)) => history.wait(active, pending),
            _ => {}
        }
        Ok(())
    }

    fn render(&self, text: &Text, step: &Step, lane: usize) -> String {
        let args =
            text.types.iter().zip(step.ins.chunks(2)).map(|(&ty, halves)| (ty, self.r.wide(halves, lane) & ty.mask()));
        Message::render(&text.format, args).unwrap_or_else(|| text.format.to_string())
    }

    /// Reports a fault of `lanes`, if there are any. `describe` is given the first one, in words and by number.
    pub(super) fn fault(
        &mut self,
        kind: FindingKind,
        span: Span,
        lanes: &Mask,
        describe: impl FnOnce(&str, usize) -> Finding,
    ) -> Flow {
        let Some(lane) = lanes.first() else { return Ok(()) };
        let (job, workgroup) = (self.worker.job, self.group.number);
        self.worker.report((kind, span, span), lanes.count(), || describe(&job.describe_thread(workgroup, lane), lane))
    }

    fn check_use(&mut self, step: &Step, purpose: &'static str, span: Span) -> Flow {
        if self.r.is_zero(step.ins[0], self.r.span()) {
            return Ok(());
        }
        let mut undefined = self.r.active.filter(|lane| self.r.of(step.ins[0])[lane] != 0);
        while let Some(lane) = undefined.first() {
            let origins = self.r.of(step.ins[0]);
            let alike = undefined.filter(|other| origins[other] == origins[lane]);
            self.undefined_use(lane, origins[lane], alike.count(), purpose, span)?;
            undefined = undefined - alike;
        }
        Ok(())
    }

    pub(super) fn undefined_use(&mut self, lane: usize, origin: u32, count: u64, purpose: &str, span: Span) -> Flow {
        let (job, workgroup) = (self.worker.job, self.group.number);
        if job.mode == Mode::Screen {
            return Err(Stop::Suspect);
        }
        let origin = job.run.origins.read().expect("no thread panics").get(origin).clone();
        self.worker.report((origin.kind(), span, origin.span), count, || {
            origin.finding(&job.describe_thread(workgroup, lane), purpose, span)
        })
    }

    fn subgroup_sync(&mut self, whole: bool, span: Span) -> Flow {
        let (job, active) = (self.worker.job, self.r.active);
        if active.covers(&job.lanes) {
            self.worker.monitor.subgroups_sync();
            if self.group.history.is_none() {
                return Ok(());
            }
        }
        let size = job.geometry.subgroup_size as usize;
        for first in self.r.active_groups(size) {
            let (here, all) = (active.part(first, size), job.lanes.part(first, size));
            self.group.history.iter_mut().for_each(|history| history.subgroup_sync(first, here, here == all));
            if whole && here != all {
                let missing = Mask::of_range(first..first + size) & (job.lanes - active);
                self.fault(FindingKind::BarrierDivergence, span, &missing, |who, _| {
                    let (here, all) = (here.count_ones(), (all & low_bits(size)).count_ones());
                    let message = format!(
                        "only {here} of a subgroup's {all} lanes reach an op that needs them all; {who} does not"
                    );
                    Finding::new(FindingKind::BarrierDivergence, message).label(span, "")
                })?;
            }
        }
        Ok(())
    }

    /// Each private buffer that the operand names, with the active lanes that name it.
    fn private_buffers(&self, step: &Step) -> Vec<(u32, Mask)> {
        let (numbers, mut remaining, mut buffers) = (self.r.of(step.ins[0]), self.r.active, Vec::new());
        while let Some(number) = remaining.first().map(|lane| numbers[lane]) {
            let lanes = remaining.filter(|lane| numbers[lane] == number);
            buffers
                .extend(self.region(number).filter(|region| region.space == Space::Private).map(|_| (number, lanes)));
            remaining = remaining - lanes;
        }
        buffers
    }

    fn free(&mut self, step: &Step, span: Span) -> Flow {
        for (number, lanes) in self.private_buffers(step) {
            let (freed, earlier) = self.group.freed.get(&number).copied().unwrap_or((Mask::NONE, span));
            self.group.freed.insert(number, (freed | lanes, span));
            self.fault(FindingKind::UndefinedBehavior, span, &(freed & lanes), |who, _| {
                crate::check::double_free(who, span, earlier)
            })?;
        }
        Ok(())
    }

    fn renew(&mut self, step: &Step) {
        let (number, lanes) = (self.r.of(step.ins[0])[self.r.span().start], self.r.active);
        self.group.freed.entry(number).and_modify(|(freed, _)| *freed = *freed - lanes);
        match (&mut self.worker.monitor, self.locals.get(number as usize - self.globals.len())) {
            (Monitor::Screen(screen), _) => screen.renew(number),
            (Monitor::Exact(..), Some(region)) => crate::check::definedness::forget(region, &lanes),
            _ => {}
        }
    }
}
