//! Keeps track of which bytes of memory are defined, under the exact checks.

use super::Event;
use crate::exec::Registers;
use crate::mask::Mask;
use crate::memory::Region;
use crate::plan::{Site, SiteKind, Step};
use warpcheck_ir::{Binary, Space, Update};

/// Gives a load's words their origins, and memory those of the words that `writers` store.
///
/// If a kernel's atomic builds on an undefined part of an output, gives a lane that does so and that origin.
pub fn track(r: &mut Registers, step: &Step, event: &Event, writers: &Mask, in_kernel: bool) -> Option<(usize, u32)> {
    let (site, region, words) = (event.site, event.region, event.site.words());
    let word = |place: usize, i: usize| place + 4 * i..place + (4 * i + 4).min(site.bytes as usize);
    let Some(unwritten) = site.origin else {
        define(&Event { lanes: writers, ..*event });
        return None;
    };
    let loaded = step.outs.get(words..).unwrap_or_default();
    for &out in loaded {
        if !event.lanes.covers(&r.active) {
            event.lanes.lanes().for_each(|lane| r.of_mut(out)[lane] = 0);
        } else {
            let lanes = r.span();
            r.of_mut(out)[lanes].fill(0);
        }
    }
    if site.kind.reads() && !event.is_defined() {
        let (defined, origins) = (region.written.bitmap(), region.origins.lock().expect("no thread panics"));
        for (i, &out) in loaded.iter().enumerate() {
            let out = r.of_mut(out);
            event.each_place(|lane, place| {
                let bytes = word(place, i);
                let undefined = !defined.marks(bytes.start) & ((1 << bytes.len()) - 1);
                if undefined != 0 {
                    let origin = origins.get(bytes.start + undefined.trailing_zeros() as usize);
                    out[lane] = if origin == 0 { unwritten } else { origin } | !undefined & 0xF;
                }
            });
        }
    }

    if writers.is_empty() {
        return None;
    }

    // `and` and `or` are how a part of a byte is stored, so they do not count as building on the rest.
    let builds_on_old = matches!(site.kind, SiteKind::Atomic { update: Update::Combine(op), .. } if !matches!(op, Binary::And | Binary::Or));
    let is_output = in_kernel && region.space == Space::Global && !region.temporary;
    let operands = &step.ins[Site::ADDRESS_OPERANDS..];
    let (stored, mut accumulated) = (&operands[operands.len() / 2..], None);
    let written = Event { lanes: writers, ..*event };
    if stored.iter().chain(loaded).all(|&reg| r.is_zero(reg, r.span())) {
        define(&written);
        return None;
    }
    let (defined, mut origins) = (region.written.bitmap(), region.origins.lock().expect("no thread panics"));
    for i in 0..words {
        let (old, new) = (builds_on_old.then(|| r.of(loaded[i])), r.of(stored[i]));
        written.each_place(|lane, place| {
            let mut origin = old.map(|old| old[lane] & !0xFF).filter(|&old| old != 0).unwrap_or(new[lane]);
            if origin != 0 && is_output {
                (accumulated, origin) = (accumulated.or(Some((lane, origin))), 0);
            }
            defined.put_marks(word(place, i), if origin == 0 { 0xF } else { origin & 0xF });
            word(place, i).filter(|_| origin != 0).for_each(|byte| origins.set(byte, origin & !0xFF));
        });
    }
    accumulated
}

fn define(event: &Event) {
    if event.is_amid_defined() {
        return;
    }
    let (region, bytes) = (event.region, u64::from(event.site.bytes));
    match event.ranges_within_reach().filter(|_| event.lanes.covers(&event.site.reach)) {
        Some(ranges) => ranges.for_each(|range| region.define(range)),
        None => event.each_place(|_, place| region.define(place as u64..place as u64 + bytes)),
    }
}

/// Makes the lanes' parts of a private buffer unwritten.
pub fn forget(region: &Region, lanes: &Mask) {
    let mut origins = region.origins.lock().expect("no thread panics");
    for start in lanes.lanes().map(|lane| region.parts.start(lane) as u64) {
        let part = start..start + region.size;
        origins.clear(part.start as usize..part.end as usize);
        region.written.put(part, false);
    }
}
