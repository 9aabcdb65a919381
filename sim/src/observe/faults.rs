//! Puts the faults that the executor and the scheduler meet into words.

use super::{Context, Findings, Key, deadlock};
use crate::exec::{Access, Fault, Observed, Observer};
use crate::mask::Mask;
use crate::plan::{Origin, Origins, Reason};
use crate::step::LoopKind;
use std::cell::RefCell;
use std::sync::RwLock;
use warpcheck_ir::{Finding, FindingKind, Span};

/// Turns faults into findings. It is the only observer of a run with no checks, and then reports hangs and assertions.
#[derive(Clone, Copy)]
pub struct FaultReporter<'a> {
    context: Context<'a>,
    origins: &'a RwLock<Origins>,
    findings: &'a RefCell<Findings>,
    workgroup: u64,
}

impl Observer for FaultReporter<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        self.workgroup = number;
    }

    #[cold]
    fn fault(&mut self, fault: &Fault, lanes: &Mask) -> Observed {
        self.report(fault, lanes);
        Ok(())
    }
}

impl<'a> FaultReporter<'a> {
    pub fn new(
        context: Context<'a>,
        origins: &'a RwLock<Origins>,
        findings: &'a RefCell<Findings>,
    ) -> FaultReporter<'a> {
        FaultReporter { context, origins, findings, workgroup: 0 }
    }

    pub fn report(&self, fault: &Fault, lanes: &Mask) {
        let key = self.key(fault);
        if !self.context.checks.has(key.kind) {
            return;
        }
        let is_of_workgroup = matches!(fault, Fault::MissingThreads { .. } | Fault::Deadlock(_));
        let count = if is_of_workgroup { 1 } else { lanes.count() };
        self.findings.borrow_mut().add(key, count, self.workgroup, || self.describe(key.kind, fault, lanes));
    }

    fn origin(&self, number: u32) -> Origin {
        self.origins.read().expect("no thread panics").get(number).clone()
    }

    fn key(&self, fault: &Fault) -> Key {
        use FindingKind::*;
        match *fault {
            Fault::OutOfBounds(access) => Key::at(OutOfBounds, access.site.span),
            Fault::NoBuffer(site) => Key::at(OutOfBounds, site.span),
            Fault::UseAfterFree { site, .. } | Fault::ReadOnly { site, .. } => Key::at(UndefinedBehavior, site.span),
            Fault::DoubleFree { span, .. } => Key::at(UndefinedBehavior, span),
            Fault::FailedCheck { kind, span, .. } => Key::at(kind, span),
            Fault::UndefinedResult { span, .. } => Key::at(Uninitialized, span),
            Fault::MissingLanes { span, .. } | Fault::MissingThreads { span } => Key::at(BarrierDivergence, span),
            Fault::Deadlock(stalls) => Key::at(Hang, stalls[0].span),
            Fault::EndlessLoop { span, .. } => Key::at(Hang, span),
            Fault::UndefinedUse { origin, span, .. } => {
                let origin = self.origin(origin);
                let kind = match origin.reason {
                    Reason::Taint(cause) => cause.finding(),
                    Reason::Unwritten(_) => Uninitialized,
                };
                Key { kind, span, other: origin.span }
            }
        }
    }

    /// The finding names the first of the lanes.
    fn describe(&self, kind: FindingKind, fault: &Fault, lanes: &Mask) -> Finding {
        let lane = lanes.first().unwrap_or(0);
        let who = self.context.describe_thread(self.workgroup, lane);
        let finding = |message: String| Finding::new(kind, message);
        match *fault {
            Fault::OutOfBounds(access) => out_of_bounds(access, lane, &who),
            Fault::NoBuffer(site) => {
                finding(format!("{who} {} through a pointer that is null or belongs to no buffer", site.kind.verb()))
                    .label(site.span, "")
            }
            Fault::UseAfterFree { site, region, freed } => {
                finding(format!("{who} {} {} after it was freed", site.kind.verb(), region.name))
                    .label(site.span, "used here")
                    .label(freed, "freed here")
            }
            Fault::ReadOnly { site, region, protected } => {
                finding(format!("{who} {} {}, which is read-only", site.kind.verb(), region.name))
                    .label(site.span, "written here")
                    .label(protected, "this makes it read-only")
            }
            Fault::DoubleFree { span, earlier } => finding(format!("{who} frees a buffer twice"))
                .label(span, "freed again here")
                .label(earlier, "first freed here"),
            Fault::FailedCheck { message, span, .. } => finding(format!("{message}, in {who}")).label(span, ""),
            Fault::UndefinedUse { origin, purpose, span } => {
                undefined_use(kind, &self.origin(origin), &who, purpose, span)
            }
            Fault::UndefinedResult { region, byte, span } => {
                let element = region.describe(byte as i64);
                finding(format!("{element} is returned, and nothing has written it")).label(span, "")
            }
            Fault::MissingLanes { present, span } => {
                let all = present + lanes.count();
                finding(format!(
                    "only {present} of a subgroup's {all} lanes reach an op that needs them all; {who} does not"
                ))
                .label(span, "")
            }
            Fault::MissingThreads { span } => {
                let all = self.context.plan.lanes.count();
                let present = all - lanes.count();
                finding(format!("only {present} of a workgroup's {all} threads reach this barrier; {who} does not"))
                    .label(span, "")
                    .hint("every thread must pass it equally often: move it out of the branch or loop, or above the early return")
            }
            Fault::Deadlock(stalls) => deadlock::describe(self.context, stalls, &who),
            Fault::EndlessLoop { kind, span } => {
                let why = match kind {
                    LoopKind::Spin => "waits for a store that no thread is left to make",
                    LoopKind::Open | LoopKind::Counted => "is in a loop that changes nothing",
                };
                finding(format!("{who} {why}")).label(span, "this loop never ends")
            }
        }
    }
}

fn out_of_bounds(access: &Access, lane: usize, who: &str) -> Finding {
    let Access { site, region, .. } = *access;
    let offset = access.offset(lane);
    let first_outside = if offset < 0 { offset } else { offset.max(region.size as i64) };
    let elements = region.size / u64::from(region.element.bytes());
    let message = format!("{who} {} {}, which has {elements}", site.kind.verb(), region.describe(first_outside));
    let label = format!("{} bytes at offset {offset} of {}", site.bytes, region.size);
    Finding::new(FindingKind::OutOfBounds, message).label(site.span, label)
}

fn undefined_use(kind: FindingKind, origin: &Origin, who: &str, purpose: &str, span: Span) -> Finding {
    const UNWRITTEN: &str = "read here, where nothing had been written";
    let (what, how) = match &origin.reason {
        Reason::Taint(cause) => (cause.value().into(), cause.source()),
        Reason::Unwritten(Some(name)) => (format!("an unwritten value of {name}"), UNWRITTEN),
        Reason::Unwritten(None) => ("an unwritten value".into(), UNWRITTEN),
    };
    let finding = Finding::new(kind, format!("{what} is {purpose} by {who}"));
    if span == origin.span {
        return finding.label(span, how);
    }
    finding.label(span, format!("{purpose} here")).label(origin.span, how)
}
