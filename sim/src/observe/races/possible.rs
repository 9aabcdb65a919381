//! Lists the races that accesses could have, whatever their masks and their order.
//!
//! Once each of those has been counted as far as a report goes, the accesses need not be looked at any more.

use super::{AccessKind, Log};
use crate::observe::{Key, Regions};
use crate::step::Site;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Space, Span};

/// The races among more sources than this are too many to list.
const MAX_SOURCES: usize = 128;

/// All the accesses that are alike in a report.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source {
    /// `None` if it is only known as the kernel runs.
    buffer: Option<u32>,
    span: Span,
    kind: AccessKind,
}

impl Source {
    pub fn may_write(&self, buffer: u32) -> bool {
        self.kind.writes() && self.buffer.is_none_or(|own| own == buffer)
    }

    fn race_with(self, other: Source) -> Option<Key> {
        let may_meet = self.buffer.zip(other.buffer).is_none_or(|(own, theirs)| own == theirs);
        (may_meet && self.kind.may_conflict(other.kind)).then(|| Key::of_race(self.span, other.span))
    }
}

/// Those of the sites that may touch this space, with the ones that write first.
pub fn sources_in(sites: &[Site], space: Space) -> Vec<Source> {
    let in_space = sites.iter().filter(|site| site.observed && site.buffer.is_none_or(|(_, own)| own == space));
    let source = |site: &Site| Source {
        buffer: site.buffer.map(|(number, _)| number),
        span: site.span,
        kind: AccessKind::of(site.kind, space),
    };
    let mut seen = FxHashSet::default();
    let mut sources: Vec<Source> = in_space.map(source).filter(|source| seen.insert(*source)).collect();
    sources.sort_by_key(|source| !source.kind.writes());
    sources
}

pub fn keys_between<'a>(some: &'a [Source], others: &'a [Source]) -> impl Iterator<Item = Key> {
    some.iter().flat_map(move |source| others.iter().filter_map(move |&other| source.race_with(other)))
}

/// Some bytes that a thread may touch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ByteInterval {
    buffer: u32,
    start: usize,
    end: usize,
    /// Its position in the list of sources.
    source: usize,
    thread: usize,
}

/// Those of a log of workgroup memory. Where shapes are known, two accesses count only if two threads can meet in them.
pub fn keys_in_log(log: &Log, regions: Regions) -> Option<Vec<Key>> {
    let mut sources = Vec::new();
    let mut without_shape = Vec::new();
    let mut touches = Vec::new();
    let mut seen = FxHashSet::default();
    for logged in log.accesses().filter(|logged| seen.insert((logged.site_index, logged.buffer, logged.base))) {
        let site = logged.site;
        let source =
            Source { buffer: Some(logged.buffer), span: site.span, kind: AccessKind::of(site.kind, Space::Workgroup) };
        let position = position_or_push(&mut sources, source);
        if sources.len() > MAX_SOURCES {
            return None;
        }
        let lanes = site.demanded(&site.reach);
        let access = logged.by(&lanes, regions);
        if access.ranges_within_reach().is_none() {
            position_or_push(&mut without_shape, source);
            continue;
        }
        access.for_each_address(|thread, start| {
            touches.push(ByteInterval {
                buffer: logged.buffer,
                start,
                end: start + site.bytes as usize,
                source: position,
                thread,
            });
        });
    }
    touches.retain(|touch| sources.iter().any(|source| source.may_write(touch.buffer)));
    let mut keys: FxHashSet<Key> = keys_between(&without_shape, &sources).collect();
    add_keys_of_overlaps(touches, &sources, &mut keys);
    Some(keys.into_iter().collect())
}

/// Sweeps over the touches from the lowest address to the highest.
fn add_keys_of_overlaps(mut touches: Vec<ByteInterval>, sources: &[Source], keys: &mut FxHashSet<Key>) {
    touches.sort_unstable();
    touches.dedup();
    // The earlier touches that reach as far as the current one.
    let mut open: Vec<ByteInterval> = Vec::new();
    for touch in touches {
        open.retain(|earlier| earlier.buffer == touch.buffer && earlier.end > touch.start);
        let of_other_threads = open.iter().filter(|earlier| earlier.thread != touch.thread);
        keys.extend(of_other_threads.filter_map(|earlier| sources[touch.source].race_with(sources[earlier.source])));
        // Two threads stand for all that are alike, since any later thread differs from one of them.
        let alike = || open.iter().filter(|earlier| earlier.end == touch.end && earlier.source == touch.source);
        if alike().count() < 2 && alike().all(|earlier| earlier.thread != touch.thread) {
            open.push(touch);
        }
    }
}

fn position_or_push(sources: &mut Vec<Source>, source: Source) -> usize {
    sources.iter().position(|&known| known == source).unwrap_or_else(|| {
        sources.push(source);
        sources.len() - 1
    })
}
