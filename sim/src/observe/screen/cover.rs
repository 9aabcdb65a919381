//! Finds the fewest claims that cover a workgroup's log of global memory.

use super::claims::Claim;
use crate::mask::Mask;
use crate::observe::races::{Log, LoggedAccess};
use crate::step::SiteKind;
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::Space;

/// A claim on bytes that are counted from the *anchor* of their buffer: the base of the log's first access to it.
#[derive(Clone)]
pub struct RelativeClaim {
    pub buffer: u32,
    pub bytes: Range<i64>,
    pub claim: Claim,
}

#[derive(Default)]
pub struct Cover {
    pub claims: Vec<RelativeClaim>,
    /// Whether two threads may meet on bytes that are claimed exclusively.
    pub overlaps: bool,
}

/// Plain loads and stores in which each lane has the same address, as in `sum[i] += x`. A thread cannot race with
/// itself, so they count as one access.
struct Repeated<'a> {
    first: LoggedAccess<'a>,
    readers: Mask,
    writers: Mask,
    count: usize,
}

impl Cover {
    pub fn of(log: &Log, anchor: impl Fn(u32) -> i64, claim_for: impl Fn(&LoggedAccess) -> Claim) -> Cover {
        let mut cover = Cover::default();
        let mut repeated: Vec<Repeated> = Vec::new();
        let mut positions = FxHashMap::default();
        for access in log.accesses() {
            let site = access.site;
            let claim = claim_for(&access);
            let lanes = site.demanded(access.lanes());
            let is_plain = claim != Claim::SharedWrite && !site.kind.is_atomic();
            if !is_plain || site.is_offloaded || site.queue.is_some() {
                let lanes_overlap = cover.add(&access, anchor(access.buffer), &lanes, claim);
                cover.overlaps |= lanes_overlap && site.kind.is_narrow_atomic(Space::Global);
                continue;
            }
            let addresses = (access.buffer, access.base, site.bytes, access.places);
            let position = *positions.entry(addresses).or_insert_with(|| {
                repeated.push(Repeated { first: access, readers: Mask::NONE, writers: Mask::NONE, count: 0 });
                repeated.len() - 1
            });
            let same = &mut repeated[position];
            let so_far = if site.kind == SiteKind::Load { &mut same.readers } else { &mut same.writers };
            *so_far = *so_far | lanes;
            same.count += 1;
        }
        for Repeated { first, readers, writers, count } in repeated {
            let anchor = anchor(first.buffer);
            cover.add(&first, anchor, &(readers - writers), Claim::Read);
            // The lanes of a single store have been seen to agree.
            cover.overlaps |= cover.add(&first, anchor, &writers, Claim::Exclusive) && count > 1;
        }
        if !cover.claims.is_sorted_by(|one, next| (one.buffer, one.bytes.end) < (next.buffer, next.bytes.start)) {
            cover.merge();
        }
        cover
    }

    /// Claims the bytes that these lanes have in an access. Tells whether two of them share a byte.
    fn add(&mut self, access: &LoggedAccess, anchor: i64, lanes: &Mask, claim: Claim) -> bool {
        if lanes.is_empty() {
            return false;
        }
        let buffer = access.buffer;
        let base = access.base.wrapping_sub(anchor);
        let footprint = access.footprint_of(lanes);
        let relative =
            |bytes: &Range<i64>| RelativeClaim { buffer, bytes: base + bytes.start..base + bytes.end, claim };
        self.claims.extend(footprint.ranges.iter().map(relative));
        footprint.overlaps
    }

    /// Sweeps over claims that may overlap, and leaves sorted ones that do not.
    fn merge(&mut self) {
        let mut edges = Vec::with_capacity(2 * self.claims.len());
        for RelativeClaim { buffer, bytes, claim } in self.claims.drain(..) {
            edges.push(Edge { buffer, offset: bytes.start, is_start: true, claim });
            edges.push(Edge { buffer, offset: bytes.end, is_start: false, claim });
        }
        edges.sort_by_key(|edge| (edge.buffer, edge.offset, edge.is_start));

        // For each kind, the claims that cover the bytes after the current edge.
        let mut open = [0i32; 3];
        for &[edge, next] in edges.array_windows() {
            open[edge.claim as usize] += if edge.is_start { 1 } else { -1 };
            let bytes = edge.offset..next.offset;
            let claim = match open {
                _ if bytes.is_empty() => continue,
                [0, 0, 0] => continue,
                [_, 0, 0] => Claim::Read,
                [0, _, 0] => Claim::SharedWrite,
                _ => Claim::Exclusive,
            };
            self.overlaps |= claim == Claim::Exclusive && open != [0, 0, 1];
            match self.claims.last_mut() {
                Some(last) if last.buffer == edge.buffer && last.bytes.end == bytes.start && last.claim == claim => {
                    last.bytes.end = bytes.end
                }
                _ => self.claims.push(RelativeClaim { buffer: edge.buffer, bytes, claim }),
            }
        }
    }
}

/// The start or the end of a claim.
#[derive(Clone, Copy)]
struct Edge {
    buffer: u32,
    offset: i64,
    is_start: bool,
    claim: Claim,
}
