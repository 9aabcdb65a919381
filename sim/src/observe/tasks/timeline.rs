//! The tasks of one thread, and the accesses that they have made.

use crate::observe::races::AccessKind;
use rangemap::{RangeMap, RangeSet};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;
use warpcheck_ir::{Space, Span};

/// The most concurrent accesses of one kind that are remembered for a byte. The oldest are the last to be awaited.
const MAX_RECORDS_OF_A_KIND: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TaskAccess {
    pub kind: AccessKind,
    pub span: Span,
    /// The launch whose kernel has `span`, if the access is not the thread's own.
    pub launch: Option<LaunchUse>,
    pub stores_same: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LaunchUse {
    pub span: Span,
    /// Of its [`super::touched::BufferUse`], among those that the host keeps.
    pub index: usize,
}

pub struct Conflict {
    pub earlier: TaskAccess,
    pub byte: u64,
    /// Where the innermost task of each access began. The later one may be in none.
    pub earlier_task: Span,
    pub later_task: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Record {
    access: TaskAccess,
    time: u64,
    task: Span,
}

type Records = SmallVec<[Record; 2]>;

struct BufferRecords {
    space: Space,
    by_byte: RangeMap<u64, Records>,
}

/// A task that has begun and not ended.
struct OpenTask {
    span: Span,
    began: u64,
    /// What was concurrent with its parent.
    outer_concurrent: RangeSet<u64>,
}

/// All that happened before a task's end: the earlier times that were not concurrent with it.
pub struct Token {
    ended: u64,
    concurrent: RangeSet<u64>,
}

#[derive(Default)]
pub struct Timeline {
    now: u64,
    concurrent: RangeSet<u64>,
    open: Vec<OpenTask>,
    /// They are numbered from 1.
    tokens: Vec<Token>,
    /// By buffer. Only accesses within a task are kept, since the others precede all that comes later.
    records: FxHashMap<u32, BufferRecords>,
}

impl Timeline {
    /// Whether an access now could race with an earlier one, or with a later one.
    pub fn is_concurrent(&self) -> bool {
        !self.open.is_empty() || !self.concurrent.is_empty()
    }

    pub fn begin(&mut self, span: Span) {
        self.open.push(OpenTask { span, began: self.now, outer_concurrent: self.concurrent.clone() });
    }

    pub fn end(&mut self) -> Option<Token> {
        let task = self.open.pop()?;
        let concurrent = std::mem::replace(&mut self.concurrent, task.outer_concurrent);
        if task.began < self.now {
            self.concurrent.insert(task.began..self.now);
        }
        Some(Token { ended: self.now, concurrent })
    }

    pub fn end_with_token(&mut self) -> u32 {
        let Some(token) = self.end() else { return 0 };
        self.tokens.push(token);
        self.tokens.len() as u32
    }

    pub fn await_token(&mut self, number: u32) {
        let Some(token) = self.tokens.get((number as usize).wrapping_sub(1)) else { return };
        for preceding in token.concurrent.gaps(&(0..token.ended)) {
            self.concurrent.remove(preceding);
        }
        self.forget_if_sequential();
    }

    pub fn await_children(&mut self) {
        let began = self.open.last().map_or(0, |task| task.began);
        if began < self.now {
            self.concurrent.remove(began..self.now);
        }
        self.forget_if_sequential();
    }

    fn forget_if_sequential(&mut self) {
        if !self.is_concurrent() {
            self.records.clear();
        }
    }

    pub fn forget_buffer(&mut self, buffer: u32) {
        self.records.remove(&buffer);
    }

    pub fn forget_space(&mut self, space: Space) {
        self.records.retain(|_, records| records.space != space);
    }

    /// Records an access, and gives the earlier ones that it races with.
    pub fn record_access(&mut self, buffer: u32, space: Space, bytes: Range<u64>, access: TaskAccess) -> Vec<Conflict> {
        let mut conflicts: Vec<Conflict> = Vec::new();
        if bytes.is_empty() {
            return conflicts;
        }
        let later_task = self.open.last().map(|task| task.span);
        let by_byte = &mut self
            .records
            .entry(buffer)
            .or_insert_with(|| BufferRecords { space, by_byte: RangeMap::new() })
            .by_byte;
        let mut pieces: Vec<(Range<u64>, Records)> = by_byte.gaps(&bytes).map(|gap| (gap, Records::new())).collect();
        for (known, records) in by_byte.overlapping(&bytes) {
            let shared = known.start.max(bytes.start)..known.end.min(bytes.end);
            for record in records.iter().filter(|record| self.concurrent.contains(&record.time)) {
                let agrees = access.stores_same && record.access.kind == AccessKind::Write;
                let is_new = conflicts.iter().all(|conflict| conflict.earlier.span != record.access.span);
                if record.access.kind.may_conflict(access.kind) && !agrees && is_new {
                    conflicts.push(Conflict {
                        earlier: record.access,
                        byte: shared.start,
                        earlier_task: record.task,
                        later_task,
                    });
                }
            }
            pieces.push((shared, records.clone()));
        }

        let Some(task) = later_task else { return conflicts };
        for (piece, mut records) in pieces {
            if access.kind == AccessKind::Write && !access.stores_same {
                overwrite(&mut records, &self.concurrent);
            }
            // Whatever is concurrent with an access that precedes this one is concurrent with this one too.
            records.retain(|record| record.access.kind != access.kind || self.concurrent.contains(&record.time));
            let alike = || records.iter().enumerate().filter(|(_, record)| record.access.kind == access.kind);
            if let Some((newest, _)) = alike().nth(MAX_RECORDS_OF_A_KIND - 1) {
                records.remove(newest);
            }
            records.push(Record { access, time: self.now, task });
            by_byte.insert(piece, records);
        }
        self.now += 1;
        conflicts
    }
}

/// Marks the writes whose value is about to leave memory, so that no later one is excused for storing the same.
fn overwrite(records: &mut Records, concurrent: &RangeSet<u64>) {
    if records.iter().all(|record| record.access.kind != AccessKind::Write) {
        return;
    }
    let mut kept = 0;
    records.retain(|record| {
        if record.access.kind != AccessKind::Overwritten {
            return true;
        }
        kept += usize::from(concurrent.contains(&record.time));
        concurrent.contains(&record.time) && kept < MAX_RECORDS_OF_A_KIND
    });
    for record in records.iter_mut().filter(|record| record.access.kind == AccessKind::Write) {
        record.access.kind = AccessKind::Overwritten;
    }
}
