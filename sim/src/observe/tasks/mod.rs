//! Finds the races between the tasks of one thread or of the host: iterations of a parallel loop, or asynchronous ops.
//!
//! The simulator runs each task where it stands, so a thread's accesses form one sequence, and each has its position
//! there as its *time*. The thread keeps the set of the times that are *concurrent* with what it does now: those of the
//! tasks that have ended and that it has not awaited. An access races with an earlier one that conflicts and has such
//! a time. See [`warpcheck_ir::Task`].

mod timeline;
mod touched;

pub use touched::TouchedBytes;

use super::races::AccessKind;
use super::{Context, Findings, Key};
use crate::exec::{AccessEvent, Leaving, Observed, Observer};
use crate::mask::{Mask, low_bits};
use crate::memory::{GlobalBuffer, Region};
use crate::step::{Reg, Registers, Step, TaskStep};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;
use timeline::{Conflict, LaunchUse, TaskAccess, Timeline};
use touched::BufferUse;
use warpcheck_ir::{Finding, FindingKind, Space, Span};

pub struct Tasks<'a> {
    context: Context<'a>,
    findings: &'a RefCell<Findings>,
    workgroup: u64,
    /// By workgroup, and then by thread.
    timelines: FxHashMap<u64, Vec<Timeline>>,
    /// What the launches did that the host may still be concurrent with.
    uses: Vec<BufferUse>,
}

impl<'a> Tasks<'a> {
    pub fn new(context: Context<'a>, findings: &'a RefCell<Findings>) -> Tasks<'a> {
        Tasks { context, findings, workgroup: 0, timelines: FxHashMap::default(), uses: Vec::new() }
    }

    fn timelines(&mut self) -> &mut [Timeline] {
        let threads = self.context.plan.threads();
        self.timelines.entry(self.workgroup).or_insert_with(|| (0..threads).map(|_| Timeline::default()).collect())
    }

    /// Whether what the host does now could race with one of its tasks.
    pub fn is_host_concurrent(&mut self) -> bool {
        let is_concurrent = self.timelines()[0].is_concurrent();
        if !is_concurrent {
            self.uses.clear();
        }
        is_concurrent
    }

    /// The host has made a launch, which counts as one access to all that it touched.
    pub fn host_launched(&mut self, touched: TouchedBytes, globals: &[GlobalBuffer], launch: Span) {
        for used in touched.into_uses() {
            let BufferUse { buffer, kind, .. } = used;
            let launch = Some(LaunchUse { span: launch, index: self.uses.len() });
            let task_access = TaskAccess { kind, span: used.first_op(), launch, stores_same: false };
            let ranges = used.ranges();
            self.uses.push(used);
            for bytes in ranges {
                self.record_access(0, buffer, &globals[buffer as usize].region, bytes, task_access);
            }
        }
    }

    /// An access of a launch stands for many ops, of which this names the one that touched `byte`.
    fn at_byte(&self, access: TaskAccess, byte: u64) -> TaskAccess {
        let op = access.launch.and_then(|launch| self.uses[launch.index].op_at(byte));
        TaskAccess { span: op.unwrap_or(access.span), ..access }
    }

    /// To free a buffer counts as a write to all of it.
    pub fn host_freed(&mut self, buffer: u32, region: &Region, span: Span) {
        self.record_access(
            0,
            buffer,
            region,
            0..region.size,
            TaskAccess { kind: AccessKind::Write, span, launch: None, stores_same: false },
        );
    }

    fn record_access(
        &mut self,
        thread: usize,
        buffer: u32,
        region: &Region,
        bytes: Range<u64>,
        task_access: TaskAccess,
    ) {
        for mut conflict in self.timelines()[thread].record_access(buffer, region.space, bytes, task_access) {
            conflict.earlier = self.at_byte(conflict.earlier, conflict.byte);
            let task_access = self.at_byte(task_access, conflict.byte);
            let key = Key::of_race(conflict.earlier.span, task_access.span);
            self.findings
                .borrow_mut()
                .add(key, 1, self.workgroup, || self.describe(thread, region, task_access, &conflict));
        }
    }

    fn describe(&self, thread: usize, region: &Region, later: TaskAccess, conflict: &Conflict) -> Finding {
        let earlier = conflict.earlier;
        let element = region.describe(conflict.byte as i64 - i64::from(region.parts.start(thread)));
        let [earlier_verb, later_verb] = [earlier, later].map(|task_access| verb(task_access.kind));
        let is_loop = conflict.later_task == Some(conflict.earlier_task);
        let message = if is_loop {
            let who = self.context.describe_thread(self.workgroup, thread);
            format!("one iteration {earlier_verb} {element} and another {later_verb} it, in a parallel loop of {who}")
        } else {
            format!(
                "an asynchronous op {earlier_verb} {element} and a later op {later_verb} it, without waiting for that"
            )
        };
        let mut finding =
            Finding::new(FindingKind::DataRace, message).label(later.span, format!("this {later_verb} it"));
        let mut explain = |span: Span, text: String| {
            if finding.labels.iter().all(|label| label.span != span) {
                finding.labels.push(warpcheck_ir::Label { span, text });
            }
        };
        explain(earlier.span, format!("this {earlier_verb} it"));
        for task_access in [later, earlier] {
            if let Some(launch) = task_access.launch {
                explain(launch.span, format!("this launch {} it", verb(task_access.kind)));
            }
        }
        if is_loop {
            explain(conflict.earlier_task, "its iterations may run at once".into());
            return finding.hint("give each iteration its own elements, use an atomic, or make the loop sequential");
        }
        explain(conflict.earlier_task, "this may still be running".into());
        finding.hint("let the later op wait for the token of the earlier one")
    }
}

fn verb(kind: AccessKind) -> &'static str {
    match (kind.is_atomic(), kind.writes()) {
        (false, false) => "reads",
        (false, true) => "writes",
        (true, false) => "atomically reads",
        (true, true) => "atomically updates",
    }
}

/// Whether a lane is about to store what memory holds already.
fn stores_same(access: &AccessEvent, registers: &Registers, step: &Step, lane: usize, address: usize) -> bool {
    let site = access.site;
    let is_same = |(i, &word): (usize, &Reg)| {
        let count = (site.bytes as usize - 4 * i).min(4);
        access.view.read_bits(address + 4 * i, count) == u64::from(registers.of(word)[lane]) & low_bits(8 * count)
    };
    site.kind.is_store() && site.stored(step).values.iter().enumerate().all(is_same)
}

impl Observer for Tasks<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        self.workgroup = number;
    }

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        if why != Leaving::Suspended {
            self.timelines.remove(&self.workgroup);
        }
        Ok(())
    }

    fn before_access(&mut self, access: &AccessEvent, registers: &mut Registers, step: &Step) -> Observed {
        // Lowering reuses such a buffer for a value that each iteration has for itself.
        if access.region.temporary && access.region.space != Space::Global {
            return Ok(());
        }
        let kind = AccessKind::between_tasks(access.site.kind);
        for (lane, address) in access.addresses() {
            if self.timelines()[lane].is_concurrent() {
                let stores_same = stores_same(access, registers, step, lane, address);
                let task_access = TaskAccess { kind, span: access.site.span, launch: None, stores_same };
                self.record_access(lane, access.buffer, access.region, access.bytes_at(address), task_access);
            }
        }
        Ok(())
    }

    fn renew(&mut self, buffer: u32, _: &Region, lanes: &Mask) {
        for lane in lanes.lanes() {
            self.timelines()[lane].forget_buffer(buffer);
        }
    }

    fn task(&mut self, task: TaskStep, registers: &mut Registers, step: &Step) {
        let has_scalar_tokens = self.context.plan.threads() == 1;
        let active = registers.active;
        for lane in active.lanes() {
            let timeline = &mut self.timelines()[lane];
            match task {
                TaskStep::Begin(span) => timeline.begin(span),
                TaskStep::Await => timeline.await_token(registers.of(step.operand(0))[lane]),
                TaskStep::AwaitChildren => timeline.await_children(),
                TaskStep::Reuse(buffer) => timeline.forget_buffer(buffer),
                TaskStep::ReuseAll(space) => timeline.forget_space(space),
                TaskStep::End if step.outs.is_empty() => drop(timeline.end()),
                TaskStep::End if has_scalar_tokens => {
                    registers.scalars[step.out().index()] = timeline.end_with_token().into()
                }
                TaskStep::End => registers.of_mut(step.out())[lane] = timeline.end_with_token(),
            }
        }
    }
}
