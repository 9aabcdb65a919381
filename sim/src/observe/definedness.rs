//! Keeps the shadow memory of undefined values: gives a load the shadows of its bytes, and memory those of a store.

use super::FaultReporter;
use crate::exec::{Access, AccessEvent, Fault, Observed, Observer, expected_value};
use crate::mask::Mask;
use crate::memory::{Region, UndefinedByte};
use crate::step::{Atomicity, Registers, SiteKind, Step, Words};
use std::ops::Range;
use warpcheck_ir::{Binary, Space, Update};

/// To look through a longer range of the bitmap would take longer than to look at each lane.
const MAX_SCANNED_BYTES: u64 = 1 << 16;

pub struct Definedness<'a> {
    /// For a kernel, what reports an undefined value that reaches an output in a way that the planner cannot see.
    outputs: Option<FaultReporter<'a>>,
}

impl<'a> Definedness<'a> {
    pub fn new(outputs: Option<FaultReporter<'a>>) -> Definedness<'a> {
        Definedness { outputs }
    }

    fn store_shadows(&mut self, access: &Access, r: &Registers, stored: Words, loaded: Words) {
        let Access { site, region, .. } = *access;
        let combines = match site.kind {
            SiteKind::Atomic(Atomicity { update: Update::Combine(op), .. }) => Some(op),
            _ => None,
        };
        // A store to a part of a byte begins with an atomic `and`, which must not count as a use of the rest.
        let builds_on_old = combines.is_some_and(|op| op != Binary::And);
        let old_origins = if builds_on_old { loaded.origins } else { &[] };
        if stored.origins.iter().chain(old_origins).all(|&reg| r.is_zero(reg, r.active_span())) {
            return define(access);
        }
        let reporter = self.outputs.filter(|_| region.space == Space::Global && !region.temporary);
        let purpose = if builds_on_old { "accumulated into" } else { "stored to global memory" };
        let bitmap = region.defined.bitmap();
        let mut origins = region.origins();
        for word in 0..site.words() {
            access.for_each_address(|lane, address| {
                let bytes = word_bytes(access, address, word);
                let old_origin = old_origins.get(word).map_or(0, |&reg| r.of(reg)[lane]);
                let origin = if old_origin != 0 { old_origin } else { r.of(stored.origins[word])[lane] };
                let defined_bits = match combines {
                    _ if old_origin == 0 => r.of(stored.defined_bits[word])[lane],
                    Some(Binary::Or) if r.of(stored.origins[word])[lane] == 0 => {
                        r.of(loaded.defined_bits[word])[lane] | r.of(stored.values[word])[lane]
                    }
                    _ => 0,
                };
                let mut defined_bytes = u32::MAX;
                for (i, (byte, bits)) in bytes.clone().zip(defined_bits.to_le_bytes()).enumerate() {
                    if origin != 0 && bits != u8::MAX {
                        defined_bytes ^= 1 << i;
                        origins.set(byte, UndefinedByte::new(origin, bits));
                    }
                }
                if let Some(reporter) = reporter.filter(|_| defined_bytes != u32::MAX) {
                    reporter.report(&Fault::UndefinedUse { origin, purpose, span: site.span }, &Mask::of_lane(lane));
                    defined_bytes = u32::MAX;
                }
                bitmap.set_word_bits(bytes, defined_bytes & 0xF);
            });
        }
    }
}

impl Observer for Definedness<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        if let Some(reporter) = &mut self.outputs {
            reporter.enter_workgroup(number);
        }
    }

    fn before_access(&mut self, access: &AccessEvent, r: &mut Registers, step: &Step) -> Observed {
        let site = access.site;
        let Some(unwritten) = site.origin else { return Ok(()) };
        load_shadows(access, r, site.loaded(step), unwritten);
        if site.kind.writes() {
            let writers = expected_writers(access, r, step);
            self.store_shadows(&access.by(&writers), r, site.stored(step), site.loaded(step));
        }
        Ok(())
    }

    fn renew(&mut self, _: u32, region: &Region, lanes: &Mask) {
        for lane in lanes.lanes() {
            let start = region.parts.start(lane) as u64;
            region.origins().clear(start..start + region.size);
            region.defined.put_unshared(start..start + region.size, false);
        }
    }

    fn fault(&mut self, fault: &Fault, _: &Mask) -> Observed {
        if let Fault::OutOfBounds(access) = fault
            && access.site.kind.is_store()
        {
            for byte in access.bytes_inside() {
                access.region.define(byte.address as u64..byte.address as u64 + 1);
            }
        }
        Ok(())
    }
}

/// The bytes of one word of the lane at `address`.
fn word_bytes(access: &Access, address: usize, word: usize) -> Range<usize> {
    address + 4 * word..address + (4 * word + 4).min(access.site.bytes as usize)
}

/// The lanes that are about to write. A compare-and-exchange does so only where memory has what it expects.
fn expected_writers(access: &AccessEvent, r: &Registers, step: &Step) -> Mask {
    let SiteKind::Atomic(Atomicity { update: Update::CompareExchange { .. }, ty, .. }) = access.site.kind else {
        return *access.lanes;
    };
    let words = access.site.stored(step).values;
    let succeeds = |&(lane, address): &(usize, usize)| {
        access.view.read_bits(address, ty.bytes() as usize) == expected_value(r, words, ty, lane)
    };
    access.addresses().filter(succeeds).map(|(lane, _)| lane).collect()
}

/// `unwritten` is the origin of a byte to which nothing was ever stored.
fn load_shadows(access: &Access, r: &mut Registers, loaded: Words, unwritten: u32) {
    for &origins in loaded.origins {
        if access.lanes.covers(&r.active) {
            let lanes = r.active_span();
            r.of_mut(origins)[lanes].fill(0);
        } else {
            for lane in access.lanes.lanes() {
                r.of_mut(origins)[lane] = 0;
            }
        }
    }
    if !access.site.kind.reads() || is_defined(access) {
        return;
    }
    let bitmap = access.region.defined.bitmap();
    let origins = access.region.origins();
    for word in 0..loaded.origins.len() {
        access.for_each_address(|lane, address| {
            let bytes = word_bytes(access, address, word);
            let defined_bytes = bitmap.word_bits(bytes.clone());
            let mut origin = 0;
            let mut defined_bits = [u8::MAX; 4];
            for (i, byte) in bytes.enumerate().filter(|(i, _)| defined_bytes >> i & 1 == 0) {
                let shadow = origins.get(byte);
                origin = origin.max(if shadow.origin() == 0 { unwritten } else { shadow.origin() });
                defined_bits[i] = shadow.defined_bits();
            }
            r.of_mut(loaded.origins[word])[lane] = origin;
            r.of_mut(loaded.defined_bits[word])[lane] = u32::from_le_bytes(defined_bits);
        });
    }
}

fn define(access: &Access) {
    if !hull_is_defined(access) {
        access.for_each_range(|bytes| access.region.define(bytes));
    }
}

/// Whether it is quick to see that all the bytes around the access are defined.
fn hull_is_defined(access: &Access) -> bool {
    let defined = &access.region.defined;
    if defined.is_full() {
        return true;
    }
    let hull = access.hull();
    hull.end - hull.start <= MAX_SCANNED_BYTES && defined.covers(hull)
}

/// Whether every byte that the access touches is defined.
pub fn is_defined(access: &Access) -> bool {
    let defined = &access.region.defined;
    hull_is_defined(access)
        || access.ranges_within_reach().is_some_and(|mut ranges| ranges.all(|bytes| defined.covers(bytes)))
        || access.addresses().all(|(_, address)| defined.covers(access.bytes_at(address)))
}
