//! Keeps track of which bytes of memory are defined, under the exact checks.

use super::Event;
use crate::exec::Registers;
use crate::mask::{CHUNK, Mask};
use crate::memory::Region;
use crate::plan::{Reg, Site, SiteKind, Step};
use std::ops::Range;
use warpcheck_ir::{Binary, Space, Update};

/// Gives a load's words their origins, and memory those of the words that `writers` store.
///
/// If a kernel's atomic builds on an undefined part of an output, gives a lane that does so and that origin.
pub fn track(r: &mut Registers, step: &Step, event: &Event, writers: &Mask, in_kernel: bool) -> Option<(usize, u32)> {
    let (site, region, words) = (event.site, event.region, event.site.words());
    let all_of = |place: usize| place as u64..place as u64 + u64::from(site.bytes);
    let word = |place: usize, i: usize| (place + 4 * i) as u64..(place + (4 * i + 4).min(site.bytes as usize)) as u64;
    let Some(unwritten) = site.origin else {
        define(&Event { lanes: writers, ..*event });
        return None;
    };
    let loaded = step.outs.get(words..).unwrap_or_default();
    for &out in loaded {
        if site.buffer_varies {
            event.lanes.lanes().for_each(|lane| r.of_mut(out)[lane] = 0);
        } else {
            let lanes = r.chunks.start * CHUNK..r.chunks.end * CHUNK;
            r.of_mut(out)[lanes].fill(0);
        }
    }
    if site.kind.reads() && !event.is_defined() {
        for (lane, place) in event.places().filter(|&(_, place)| !region.written.covers(all_of(place))) {
            loaded
                .iter()
                .enumerate()
                .for_each(|(i, &out)| r.of_mut(out)[lane] = origin_of(region, word(place, i), unwritten));
        }
    }

    // `and` and `or` are how a part of a byte is stored, so they do not count as building on the rest.
    let builds_on_old = matches!(site.kind, SiteKind::Atomic { update: Update::Combine(op), .. } if !matches!(op, Binary::And | Binary::Or));
    let is_output = in_kernel && region.space == Space::Global && !region.temporary;
    let operands = &step.ins[Site::ADDRESS_OPERANDS..];
    let (stored, mut accumulated) = (&operands[operands.len() / 2..], None);
    let (written, lanes) = (Event { lanes: writers, ..*event }, r.chunks.start * CHUNK..r.chunks.end * CHUNK);
    let is_clean = |&reg: &Reg| r.of(reg)[lanes.clone()].iter().fold(0, |any, origin| any | origin) == 0;
    if writers.is_empty() || stored.iter().chain(loaded).all(is_clean) {
        define(&written);
        return None;
    }
    for (lane, place) in written.places() {
        region.written.put(all_of(place), true);
        for i in 0..words {
            let old = if builds_on_old { r.of(loaded[i])[lane] & !0xFF } else { 0 };
            let origin = if old == 0 { r.of(stored[i])[lane] } else { old };
            if origin != 0 && is_output {
                accumulated = accumulated.or(Some((lane, origin)));
            } else if origin != 0 {
                spoil(region, word(place, i), origin);
            }
        }
    }
    accumulated
}

fn define(event: &Event) {
    let written = &event.region.written;
    match event.ranges_within_reach().filter(|_| event.lanes.covers(&event.site.reach)) {
        _ if written.uniform() == Some(true) => {}
        Some(ranges) => ranges.for_each(|range| written.put(range, true)),
        None => {
            event.each_place(|_, place| written.put(place as u64..place as u64 + u64::from(event.site.bytes), true))
        }
    }
}

fn origin_of(region: &Region, bytes: Range<u64>, unwritten: u32) -> u32 {
    let defined = |byte: &u64| region.written.covers(*byte..byte + 1);
    let Some(first) = bytes.clone().find(|byte| !defined(byte)) else { return 0 };
    let marks = bytes.clone().filter(defined).fold(0, |marks, byte| marks | 1 << (byte - bytes.start));
    region.origins.lock().expect("no thread panics").get(&first).copied().unwrap_or(unwritten) | marks
}

fn spoil(region: &Region, bytes: Range<u64>, origin: u32) {
    let mut origins = region.origins.lock().expect("no thread panics");
    for byte in bytes.clone().filter(|byte| origin >> (byte - bytes.start) & 1 == 0) {
        region.written.put(byte..byte + 1, false);
        origins.insert(byte, origin & !0xFF);
    }
}

/// Makes the lanes' parts of a private buffer unwritten.
pub fn forget(region: &Region, lanes: &Mask) {
    lanes
        .lanes()
        .for_each(|lane| region.written.put(lane as u64 * region.size..(lane as u64 + 1) * region.size, false));
    region.origins.lock().expect("no thread panics").retain(|byte, _| !lanes.has((byte / region.size) as usize));
}
