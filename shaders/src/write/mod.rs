//! Turns a prepared function into the text of a shader. Each file adds one subject to [`Writer`].

mod atomics;
mod control;
mod expr;
mod matrix;
mod memory;
mod module;
mod report;
mod subgroup;
mod values;

use crate::allocator::Place;
use crate::code::Code;
use crate::facts::Facts;
use crate::library::Library;
use crate::log::Log;
use crate::plan::Plan;
use crate::source_lines::SourceLines;
use matrix::MatrixState;
use memory::LoadedField;
use report::Assertions;
use rustc_hash::FxHashMap;
use warpcheck_ir::{Block, Fenced, Inst, Op, Value};

pub struct Writer<'a> {
    facts: &'a Facts<'a>,
    plan: &'a Plan,
    source: SourceLines<'a>,
    code: Code,
    library: Library,
    log: Log,
    /// In predicated code, the name of the flag that says whether this thread is active.
    active: Option<String>,
    assertions: Assertions,
    /// Where each loaded value of under 32 bits came from, so that a copy of a whole word need not pack it again.
    loaded_fields: FxHashMap<Value, LoadedField>,
    matrices: MatrixState,
}

impl<'a> Writer<'a> {
    pub fn new(facts: &'a Facts<'a>, plan: &'a Plan, source: &'a str) -> Writer<'a> {
        Writer {
            facts,
            plan,
            source: SourceLines::new(source),
            code: Code::default(),
            library: Library::new(facts.adapter),
            log: Log::default(),
            active: None,
            assertions: Assertions::default(),
            loaded_fields: FxHashMap::default(),
            matrices: MatrixState::default(),
        }
    }

    fn block(&mut self, block: &'a Block) {
        self.matrices.forget_staged();
        for (at, inst) in block.insts.iter().enumerate() {
            if let Some(line) = self.source.line_at(inst.span) {
                self.code.comment(&line);
            }
            self.load_tiles_before(inst);
            self.inst(inst, &block.insts[at + 1..]);
        }
        self.matrices.forget_staged();
    }

    fn inst(&mut self, inst: &'a Inst, later: &'a [Inst]) {
        self.fence(self.facts.fences.at(inst));
        let results = &inst.results;
        match &inst.op {
            Op::Pure(expr) => {
                let value = self.expr(*expr, results[0]);
                self.code.define(results[0], &value);
            }
            Op::Load(access) => self.load(access, results),
            Op::Store { access, values, .. } => self.store(access, values),
            Op::Atomic(atomic) => self.atomic(atomic, results[0]),
            Op::Fence { fenced, .. } => self.fence(Fenced { workgroup: true, ..*fenced }),
            Op::Barrier { .. } => self.require_whole_workgroup(inst.span),
            Op::SubgroupSync { .. } | Op::MemberSync { .. } | Op::Probe(_) => {}
            Op::Shuffle { value, lane } => self.shuffle(*value, *lane, results),
            Op::Ballot { predicate } => self.ballot(*predicate, results[0]),
            Op::Reduce { op, value, size, stride } => self.reduce(*op, *value, *size, *stride, results[0]),
            Op::Matrix(op) => self.matrix(op, results, later),
            Op::If(op) => self.branch(op, inst),
            Op::Loop(op) => self.repeat(op, inst),
            Op::Print(message) => self.print(message, inst.span),
            Op::Check { failed, message, .. } => self.assert(*failed, message, inst.span, later),
            Op::Alloc(_)
            | Op::Data { .. }
            | Op::Protect { .. }
            | Op::Unprotect { .. }
            | Op::NamedBarrier(_)
            | Op::Mbarrier(_)
            | Op::Proxy(_)
            | Op::Offload(_)
            | Op::Task(_)
            | Op::Request { .. }
            | Op::Trace(_)
            | Op::Free { .. }
            | Op::Renew { .. }
            | Op::AddToFrame { .. }
            | Op::FreeFrame { .. }
            | Op::AwaitAccesses(_)
            | Op::AsyncCommit
            | Op::AsyncWait { .. }
            | Op::Launch(_) => unreachable!("a prepared kernel has none"),
        }
    }

    /// Orders the kernel's `fenced` memory. WGSL has no fence but a barrier.
    fn fence(&mut self, fenced: Fenced) {
        let orders_spills = fenced.workgroup && self.plan.spills;
        self.barrier(Fenced { global: fenced.global || orders_spills, ..fenced });
    }

    /// Orders the accesses to the array at `place`.
    fn barrier_for(&mut self, place: &Place) {
        self.barrier(Fenced { workgroup: !place.in_storage, global: place.in_storage });
    }

    /// Waits for the workgroup and orders WGSL's workgroup or storage memory. Does nothing if neither is fenced.
    fn barrier(&mut self, fenced: Fenced) {
        if fenced.workgroup {
            self.code.line("workgroupBarrier();");
        }
        if fenced.global {
            self.code.line("storageBarrier();");
        }
    }

    /// `condition`, but false in an inactive thread.
    fn and_active(&self, condition: &str) -> String {
        match &self.active {
            Some(active) => format!("{active} & {condition}"),
            None => condition.to_owned(),
        }
    }
}
