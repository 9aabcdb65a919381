//! Collects the bytes of global memory that a launch touches, for the host's tasks.

use crate::exec::{AccessEvent, Observed, Observer};
use crate::observe::races::AccessKind;
use crate::step::{Registers, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;
use warpcheck_ir::{Space, Span};

/// The accesses of one op to one buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct OpKey {
    buffer: u32,
    span: Span,
    kind: AccessKind,
}

/// Ranges that are only sorted and joined now and then, which is far quicker than to keep them so.
#[derive(Default)]
struct ByteSet {
    ranges: Vec<Range<u64>>,
    /// How many there were after the last join.
    joined: usize,
}

impl ByteSet {
    const MIN_JOINED: usize = 1 << 12;

    fn insert(&mut self, bytes: Range<u64>) {
        self.ranges.push(bytes);
        if self.ranges.len() > 2 * self.joined + ByteSet::MIN_JOINED {
            self.join();
        }
    }

    fn join(&mut self) {
        self.ranges.sort_by_key(|range| range.start);
        self.ranges.dedup_by(|next, last| {
            let meets = next.start <= last.end;
            if meets {
                last.end = last.end.max(next.end);
            }
            meets
        });
        self.joined = self.ranges.len();
    }
}

/// All the accesses of one kind that a launch made to one buffer. Each op's are often strided where together they are
/// not.
pub(super) struct BufferUse {
    pub buffer: u32,
    pub kind: AccessKind,
    /// In the order of the source.
    ops: Vec<(Span, ByteSet)>,
}

impl BufferUse {
    pub fn ranges(&self) -> Vec<Range<u64>> {
        let ranges = self.ops.iter().flat_map(|(_, bytes)| &bytes.ranges).cloned().collect();
        let mut all = ByteSet { ranges, joined: 0 };
        all.join();
        all.ranges
    }

    pub fn first_op(&self) -> Span {
        self.ops[0].0
    }

    pub fn op_at(&self, byte: u64) -> Option<Span> {
        let has_byte = |bytes: &ByteSet| {
            let after = bytes.ranges.partition_point(|range| range.start <= byte);
            bytes.ranges[..after].last().is_some_and(|range| range.contains(&byte))
        };
        self.ops.iter().find(|(_, bytes)| has_byte(bytes)).map(|&(op, _)| op)
    }
}

#[derive(Default)]
pub struct TouchedBytes {
    bytes: FxHashMap<OpKey, ByteSet>,
    /// The site, the buffer and the base of each access that had a shape and all its lanes. Many workgroups repeat
    /// those.
    seen: FxHashSet<(u32, u32, i64)>,
}

impl TouchedBytes {
    pub fn merge(&mut self, other: TouchedBytes) {
        for (key, bytes) in other.bytes {
            self.bytes.entry(key).or_default().ranges.extend(bytes.ranges);
        }
    }

    pub(super) fn into_uses(self) -> Vec<BufferUse> {
        let mut by_op: Vec<_> = self.bytes.into_iter().collect();
        by_op.sort_by_key(|(key, _)| key.span);
        let mut uses = BTreeMap::new();
        for (OpKey { buffer, span, kind }, mut bytes) in by_op {
            bytes.join();
            let new_use = || BufferUse { buffer, kind, ops: Vec::new() };
            uses.entry((buffer, kind as u8)).or_insert_with(new_use).ops.push((span, bytes));
        }
        uses.into_values().collect()
    }
}

impl Observer for TouchedBytes {
    fn after_access(&mut self, access: &AccessEvent, _: &Registers, _: &Step) -> Observed {
        let site = access.site;
        let is_regular = site.shape.is_some() && access.lanes.covers(&site.reach);
        if access.region.space != Space::Global
            || is_regular && !self.seen.insert((access.site_index, access.buffer, access.base))
        {
            return Ok(());
        }
        let key = OpKey { buffer: access.buffer, span: site.span, kind: AccessKind::between_tasks(site.kind) };
        let bytes = self.bytes.entry(key).or_default();
        access.for_each_range(|range| bytes.insert(range));
        Ok(())
    }
}
