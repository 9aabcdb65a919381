//! Lists the races that accesses could have, whatever their masks and their order.
//!
//! Once each of those has been counted [often enough](super::Findings::has_enough), the accesses can tell nothing new.

use super::Key;
use super::deferred::Context;
use super::findings::race_key;
use super::log::{Entry, Log};
use super::races::conflict;
use crate::plan::{Site, SiteKind};
use rustc_hash::FxHashSet;
use warpcheck_ir::{Space, Span};

/// Accesses that are alike in a report.
#[derive(Clone, Copy, PartialEq)]
pub struct Party {
    /// `None` if it is only known as the kernel runs.
    buffer: Option<u32>,
    span: Span,
    kind: SiteKind,
}

impl Party {
    fn race_with(self, other: Party) -> Option<Key> {
        let may_meet = self.buffer.zip(other.buffer).is_none_or(|(own, theirs)| own == theirs);
        (may_meet && conflict(self.kind, other.kind)).then(|| race_key(self.span, other.span))
    }
}

pub fn in_global_memory(sites: &[Site]) -> Vec<Party> {
    let global =
        sites.iter().filter(|site| site.watched && site.buffer.is_none_or(|(_, space)| space == Space::Global));
    let party = |site: &Site| Party { buffer: site.buffer.map(|(number, _)| number), span: site.span, kind: site.kind };
    global.map(party).collect()
}

pub fn races_between<'a>(some: &'a [Party], others: &'a [Party]) -> impl Iterator<Item = Key> {
    some.iter().flat_map(move |party| others.iter().filter_map(move |&other| party.race_with(other)))
}

/// Those of a log. Where the places are known, two accesses count only if different threads can touch one byte.
pub fn races_in(log: &Log, context: Context) -> Vec<Key> {
    let (mut parties, mut anywhere, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    // A buffer, a range of its bytes, a party and a thread.
    let mut touches: Vec<(u32, usize, usize, usize, usize)> = Vec::new();
    for entry in log.entries(context.sites) {
        let Entry::Access(access) = entry else { continue };
        if !seen.insert((access.index, access.number, access.base)) {
            continue;
        }
        let party = Party { buffer: Some(access.number), span: access.site.span, kind: access.site.kind };
        let (number, event) =
            (position(&mut parties, party), access.event(context.region(access.number), &access.site.reach));
        if event.ranges_within_reach().is_none() {
            position(&mut anywhere, party);
            continue;
        }
        event.each_place(|thread, place| {
            touches.push((access.number, place, place + event.site.bytes as usize, number, thread))
        });
    }
    let written: Vec<_> = parties.iter().filter(|party| party.kind.writes()).map(|party| party.buffer).collect();
    touches.retain(|&(buffer, ..)| written.contains(&Some(buffer)));
    touches.sort_unstable();
    touches.dedup();

    let mut keys: FxHashSet<Key> = races_between(&anywhere, &parties).collect();
    // Of the earlier touches that reach this far, two threads of each party and end stand for all.
    let mut open: Vec<(u32, usize, usize, usize)> = Vec::new();
    for (buffer, start, end, party, thread) in touches {
        open.retain(|&(same, end, ..)| same == buffer && end > start);
        let others = open.iter().filter(|&&(.., other)| other != thread);
        keys.extend(others.filter_map(|&(_, _, other, _)| parties[party].race_with(parties[other])));
        let alike = || open.iter().filter(|&&(_, until, same, _)| (until, same) == (end, party));
        if alike().count() < 2 && alike().all(|&(.., other)| other != thread) {
            open.push((buffer, end, party, thread));
        }
    }
    keys.into_iter().collect()
}

/// Where `party` is in the list, which gets it if it is new.
fn position(parties: &mut Vec<Party>, party: Party) -> usize {
    parties.iter().position(|&known| known == party).unwrap_or_else(|| {
        parties.push(party);
        parties.len() - 1
    })
}
