//! Collects the bytes of global memory that a launch touches, for the host's tasks.

use crate::exec::{AccessEvent, Observed, Observer};
use crate::observe::races::AccessKind;
use crate::step::{Registers, Step};
use rangemap::RangeSet;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Space, Span};

/// The accesses of one op to one buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Toucher {
    pub buffer: u32,
    pub span: Span,
    pub kind: AccessKind,
}

#[derive(Default)]
pub struct TouchedBytes {
    bytes: FxHashMap<Toucher, RangeSet<u64>>,
    /// The site, the buffer and the base of each access that had a shape and all its lanes. Many workgroups repeat those.
    seen: FxHashSet<(u32, u32, i64)>,
}

impl TouchedBytes {
    pub fn merge(&mut self, other: TouchedBytes) {
        for (source, bytes) in other.bytes {
            self.bytes.entry(source).or_default().extend(bytes);
        }
    }

    pub(super) fn into_sorted(self) -> Vec<(Toucher, RangeSet<u64>)> {
        let mut sources: Vec<_> = self.bytes.into_iter().collect();
        sources.sort_by_key(|(source, _)| (source.span, source.buffer, source.kind as u8));
        sources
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
        let source = Toucher { buffer: access.buffer, span: site.span, kind: AccessKind::between_tasks(site.kind) };
        let bytes = self.bytes.entry(source).or_default();
        access.for_each_range(|range| bytes.insert(range));
        Ok(())
    }
}
