//! The entries of a log, without the masks and the offsets that the sites do not give.
//!
//! A log is hashed and compared at each barrier, so its entries are packed into plain words.

use crate::exec::SyncEvent;
use warpcheck_ir::{Fenced, Span};

#[derive(Clone, Copy)]
pub enum Entry {
    /// It is `masked` if some lanes within the site's reach were not active.
    Access {
        site: u32,
        buffer: u32,
        base: i64,
        masked: bool,
    },
    /// It is `masked` if some lanes of the workgroup took no part.
    Sync {
        event: SyncEvent,
        masked: bool,
    },
    Renew {
        buffer: u32,
    },
    /// Bytes that are read or written, as far as that matters to which of them are defined.
    Bytes {
        buffer: u32,
        start: u32,
        end: u32,
        writes: bool,
    },
}

/// The low byte of an entry's first word says what it is.
const ACCESS: u8 = 0;
const RENEW: u8 = 1;
const BARRIER: u8 = 2;
const SUBGROUPS: u8 = 3;
const ARRIVE: u8 = 4;
const COMPLETE_PHASE: u8 = 5;
const DEPART: u8 = 6;
const ASYNC_COMMIT: u8 = 7;
const ASYNC_WAIT: u8 = 8;
const LOAD_ENDED: u8 = 9;
const ISSUE: u8 = 10;
const BYTES: u8 = 11;

/// An entry in two words. From its lowest bit up, the first has the tag, a flag (`masked` or `writes`) and a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Packed([u64; 2]);

/// The bits of an access's number that hold its buffer. The host cannot allocate more buffers than fit in them.
const BUFFER_BITS: u32 = 24;

impl Packed {
    #[inline(always)]
    fn new(tag: u8, masked: bool, number: u64, second: u64) -> Packed {
        Packed([u64::from(tag) | u64::from(masked) << 8 | number << 9, second])
    }

    #[inline(always)]
    pub fn of(entry: Entry) -> Packed {
        let (event, masked) = match entry {
            Entry::Access { site, buffer, base, masked } => {
                return Packed::new(ACCESS, masked, u64::from(site) << BUFFER_BITS | u64::from(buffer), base as u64);
            }
            Entry::Renew { buffer } => return Packed::new(RENEW, false, buffer.into(), 0),
            Entry::Bytes { buffer, start, end, writes } => {
                return Packed::new(BYTES, writes, buffer.into(), u64::from(start) << 32 | u64::from(end));
            }
            Entry::Sync { event, masked } => (event, masked),
        };
        let sync = |tag, number: u32, second| Packed::new(tag, masked, number.into(), second);
        let fenced_bits = |fenced: Fenced| u32::from(fenced.workgroup) | u32::from(fenced.global) << 1;
        match event {
            SyncEvent::Barrier { fenced, span } => {
                sync(BARRIER, span.call << 2 | fenced_bits(fenced), u64::from(span.start) << 32 | u64::from(span.end))
            }
            SyncEvent::Subgroups => sync(SUBGROUPS, 0, 0),
            SyncEvent::Arrive { barrier, fenced } => sync(ARRIVE, fenced_bits(fenced), barrier.into()),
            SyncEvent::CompletePhase { barrier } => sync(COMPLETE_PHASE, barrier, 0),
            SyncEvent::Depart { barrier } => sync(DEPART, barrier, 0),
            SyncEvent::AsyncCommit => sync(ASYNC_COMMIT, 0, 0),
            SyncEvent::AsyncWait { pending } => sync(ASYNC_WAIT, pending, 0),
            SyncEvent::LoadEnded { load } => sync(LOAD_ENDED, load, 0),
            SyncEvent::Issue => sync(ISSUE, 0, 0),
            SyncEvent::Proxy(_) | SyncEvent::CountOn { .. } => unreachable!("the async proxy is checked without logs"),
            SyncEvent::Fence { .. } => unreachable!("a fence acts through atomics, from which a log takes no order"),
        }
    }

    #[inline(always)]
    pub fn unpack(self) -> Entry {
        let Packed([first, second]) = self;
        let masked = first >> 8 & 1 != 0;
        let number = (first >> 9) as u32;
        let fenced = Fenced { workgroup: number & 1 != 0, global: number & 2 != 0 };
        let event = match first as u8 {
            ACCESS => {
                let site = (first >> 9 >> BUFFER_BITS) as u32;
                return Entry::Access { site, buffer: number % (1 << BUFFER_BITS), base: second as i64, masked };
            }
            RENEW => return Entry::Renew { buffer: number },
            BARRIER => SyncEvent::Barrier {
                fenced,
                span: Span { start: (second >> 32) as u32, end: second as u32, call: number >> 2 },
            },
            BYTES => {
                return Entry::Bytes {
                    buffer: number,
                    start: (second >> 32) as u32,
                    end: second as u32,
                    writes: masked,
                };
            }
            ISSUE => SyncEvent::Issue,
            SUBGROUPS => SyncEvent::Subgroups,
            ARRIVE => SyncEvent::Arrive { barrier: second as u32, fenced },
            COMPLETE_PHASE => SyncEvent::CompletePhase { barrier: number },
            DEPART => SyncEvent::Depart { barrier: number },
            ASYNC_COMMIT => SyncEvent::AsyncCommit,
            ASYNC_WAIT => SyncEvent::AsyncWait { pending: number },
            LOAD_ENDED => SyncEvent::LoadEnded { load: number },
            _ => unreachable!("no entry has such a tag"),
        };
        Entry::Sync { event, masked }
    }

    /// Whether it is a barrier or a subgroup op, which does nothing but order.
    #[inline(always)]
    pub fn only_orders(self) -> bool {
        matches!(self.0[0] as u8, BARRIER | SUBGROUPS)
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Outline(Vec<u64>);

impl Outline {
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Packed) {
        self.0.extend(entry.0);
    }

    pub fn append(&mut self, other: &Outline) {
        self.0.extend(&other.0);
    }

    #[inline(always)]
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = Packed> {
        self.0.as_chunks().0.iter().map(|&words| Packed(words))
    }

    /// Adds its words to `out`, with what `rebase` makes of the buffer and the base of each access.
    pub fn write_rebased(&self, out: &mut Vec<u64>, mut rebase: impl FnMut(u32, i64) -> i64) {
        for entry @ Packed([first, second]) in self.entries() {
            match entry.unpack() {
                Entry::Access { buffer, base, .. } => out.extend([first, rebase(buffer, base) as u64]),
                _ => out.extend([first, second]),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_event_comes_back_as_it_was_packed() {
        let fenced = Fenced::WORKGROUP;
        for event in [
            SyncEvent::Barrier { fenced, span: Span { start: 3, end: u32::MAX, call: 5 } },
            SyncEvent::Subgroups,
            SyncEvent::Arrive { barrier: u32::MAX, fenced },
            SyncEvent::CompletePhase { barrier: u32::MAX },
            SyncEvent::Depart { barrier: 5 },
            SyncEvent::AsyncCommit,
            SyncEvent::Issue,
            SyncEvent::AsyncWait { pending: 2 },
            SyncEvent::LoadEnded { load: 7 },
        ] {
            let unpacked = Packed::of(Entry::Sync { event, masked: true }).unpack();
            assert!(matches!(unpacked, Entry::Sync { event: same, masked: true } if same == event), "{event:?}");
        }
    }
}
