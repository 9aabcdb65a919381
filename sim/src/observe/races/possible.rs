//! Lists the races that accesses could have, whatever their masks and their order.
//!
//! Once each of those has been counted as far as a report goes, the accesses need not be looked at any more.

use super::{AccessKind, Log};
use crate::observe::{Key, Regions};
use crate::step::Site;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Space, Span};

/// The races among more classes than this are too many to list.
const MAX_CLASSES: usize = 128;

/// All the accesses that are alike in a report.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AccessClass {
    /// `None` if it is only known as the kernel runs.
    buffer: Option<u32>,
    span: Span,
    kind: AccessKind,
}

impl AccessClass {
    pub fn may_write(&self, buffer: u32) -> bool {
        self.kind.writes() && self.buffer.is_none_or(|own| own == buffer)
    }

    fn race_with(self, other: AccessClass) -> Option<Key> {
        let may_meet = self.buffer.zip(other.buffer).is_none_or(|(own, theirs)| own == theirs);
        (may_meet && self.kind.may_conflict(other.kind)).then(|| Key::of_race(self.span, other.span))
    }
}

/// Those of the sites that may touch this space, with the ones that write first.
pub fn classes_in(sites: &[Site], space: Space) -> Vec<AccessClass> {
    let in_space = sites.iter().filter(|site| site.observed && site.buffer.is_none_or(|(_, own)| own == space));
    let class = |site: &Site| AccessClass {
        buffer: site.buffer.map(|(number, _)| number),
        span: site.span,
        kind: AccessKind::of(site.kind, space),
    };
    let mut seen = FxHashSet::default();
    let mut classes: Vec<AccessClass> = in_space.map(class).filter(|class| seen.insert(*class)).collect();
    classes.sort_by_key(|class| !class.kind.writes());
    classes
}

pub fn keys_between<'a>(some: &'a [AccessClass], others: &'a [AccessClass]) -> impl Iterator<Item = Key> {
    some.iter().flat_map(move |class| others.iter().filter_map(move |&other| class.race_with(other)))
}

/// Some bytes that a thread may touch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ByteInterval {
    buffer: u32,
    start: usize,
    end: usize,
    /// Its position in the list of classes.
    class: usize,
    thread: usize,
}

/// Those of a log of workgroup memory. Where shapes are known, two accesses count only if two threads can meet in them.
pub fn keys_in_log(log: &Log, regions: Regions) -> Option<Vec<Key>> {
    let mut classes = Vec::new();
    let mut without_shape = Vec::new();
    let mut intervals = Vec::new();
    let mut seen = FxHashSet::default();
    for logged in log.accesses().filter(|logged| seen.insert((logged.site_index, logged.buffer, logged.base))) {
        let site = logged.site;
        let class = AccessClass {
            buffer: Some(logged.buffer),
            span: site.span,
            kind: AccessKind::of(site.kind, Space::Workgroup),
        };
        let position = position_or_push(&mut classes, class);
        if classes.len() > MAX_CLASSES {
            return None;
        }
        let lanes = site.demanded(&site.reach);
        let access = logged.by(&lanes, regions);
        if access.ranges_within_reach().is_none() {
            position_or_push(&mut without_shape, class);
            continue;
        }
        access.for_each_address(|thread, start| {
            intervals.push(ByteInterval {
                buffer: logged.buffer,
                start,
                end: start + site.bytes as usize,
                class: position,
                thread,
            });
        });
    }
    intervals.retain(|interval| classes.iter().any(|class| class.may_write(interval.buffer)));
    let mut keys: FxHashSet<Key> = keys_between(&without_shape, &classes).collect();
    add_keys_of_overlaps(intervals, &classes, &mut keys);
    Some(keys.into_iter().collect())
}

/// Sweeps over the intervals from the lowest address to the highest.
fn add_keys_of_overlaps(mut intervals: Vec<ByteInterval>, classes: &[AccessClass], keys: &mut FxHashSet<Key>) {
    intervals.sort_unstable();
    intervals.dedup();
    // The earlier intervals that reach as far as the current one.
    let mut open: Vec<ByteInterval> = Vec::new();
    for interval in intervals {
        open.retain(|earlier| earlier.buffer == interval.buffer && earlier.end > interval.start);
        let of_other_threads = open.iter().filter(|earlier| earlier.thread != interval.thread);
        keys.extend(of_other_threads.filter_map(|earlier| classes[interval.class].race_with(classes[earlier.class])));
        // Two threads stand for all that are alike, since any later thread differs from one of them.
        let alike = || open.iter().filter(|earlier| earlier.end == interval.end && earlier.class == interval.class);
        if alike().count() < 2 && alike().all(|earlier| earlier.thread != interval.thread) {
            open.push(interval);
        }
    }
}

fn position_or_push(classes: &mut Vec<AccessClass>, class: AccessClass) -> usize {
    classes.iter().position(|&known| known == class).unwrap_or_else(|| {
        classes.push(class);
        classes.len() - 1
    })
}
