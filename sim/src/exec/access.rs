//! The general path of a load, store or atomic: finds its buffer, checks its bounds, and moves its words.

use super::routed::{self, Addresses, Writers};
use super::{Access, AccessEvent, Fault, Flow, Machine, Observer, lane_by_lane};
use crate::mask::Mask;
use crate::memory::{Region, UndoLog, View};
use crate::step::{Atomicity, LaneOffsets, Route, Shape, Site, SiteKind, Step};
use fearless_simd::dispatch;
use warpcheck_ir::{Binary, Type, Update};

/// What the lanes of an access must share to be moved together.
#[derive(Clone, Copy, PartialEq)]
struct Window {
    buffer: u32,
    /// Where the lanes are too far apart for 32 bits, the part of the offset above [`LaneOffsets::MAX_NEAR`].
    high_offset: Option<i64>,
}

impl<'a, O: Observer> Machine<'a, O> {
    #[inline(never)]
    pub(super) fn access(&mut self, site_index: u32, step: &Step) -> Flow {
        let site = &self.plan.sites[site_index as usize];
        let active = self.r.active;
        let has_high_offsets = site.shape.is_none() && !site.lane_offsets.are_near(self.r, step);
        if let Some(buffer) = self.only_buffer(site, step).filter(|_| !has_high_offsets) {
            return self.access_window(site_index, step, Window { buffer, high_offset: None }, &active);
        }
        let r = &*self.r;
        let window_of = |lane: usize| {
            let buffer =
                if site.buffer_varies { r.of(step.operand(0))[lane] } else { r.scalar(step.operand(0)) as u32 };
            let high_part = || site.lane_offsets.of_lane(r, step, lane) & !i64::from(LaneOffsets::MAX_NEAR);
            Window { buffer, high_offset: has_high_offsets.then(high_part) }
        };
        let windows: smallvec::SmallVec<[_; 1]> = active.group_by(window_of).collect();
        windows.iter().try_for_each(|(window, lanes)| self.access_window(site_index, step, *window, lanes))
    }

    /// The buffer that all the active lanes name, if there is one.
    #[inline(always)]
    fn only_buffer(&self, site: &Site, step: &Step) -> Option<u32> {
        let operand = step.operand(0);
        if !site.buffer_varies {
            return Some(self.r.scalar(operand) as u32);
        }
        let first = self.r.of(operand)[self.r.active.first()?];
        self.r.is_within(operand, first as i32, first as i32).then_some(first)
    }

    fn access_window(&mut self, site_index: u32, step: &Step, window: Window, lanes: &Mask) -> Flow {
        let site = &self.plan.sites[site_index as usize];
        let buffer = window.buffer;
        let Some((region, view)) = self.live_buffer(site, buffer, lanes)? else {
            self.zero_results(site, step, lanes);
            return Ok(());
        };
        let scalar = self.r.scalar(step.operand(1)) as i64;
        let base = scalar.wrapping_add(site.constant).wrapping_add(window.high_offset.unwrap_or(0));
        let event =
            |places| AccessEvent { access: Access { site, site_index, buffer, region, base, places, lanes }, view };
        // A route overwrites all the lanes of a result, and moves no word of three bytes.
        let can_route = lanes.covers(&self.r.active) && site.bytes % 4 != 3;
        if let Some(shape) = site.shape.as_deref().filter(|shape| shape.fits(base, region.size)) {
            return self.transfer(step, &event(shape.places()), can_route.then_some(&shape.route));
        }

        // The route is found now. Even where a whole shape is out of bounds, its active lanes usually are not.
        let mut route = std::mem::take(&mut self.worker.route);
        let r = &*self.r;
        let low_offsets: Vec<i32>;
        let (indices, scale) = if window.high_offset.is_some() {
            let low_part = |lane| site.lane_offsets.of_lane(r, step, lane) as i32 & LaneOffsets::MAX_NEAR;
            low_offsets = (0..r.active_span().end).map(low_part).collect();
            (&low_offsets[..], 1)
        } else {
            (site.indices(r, step), site.lane_offsets.scale())
        };
        let ends =
            dispatch!(r.level, simd => route.take_places(simd, indices, scale, region.parts, r.chunks.clone(), lanes));
        let in_bounds = ends.is_some_and(|ends| region.holds_between(base, ends, site.bytes));
        let event = event(site.shape.as_deref().map_or(route.places.as_slice(), Shape::places));
        let flow = if in_bounds {
            self.transfer(step, &event, can_route.then_some(&route))
        } else {
            self.transfer_out_of_bounds(step, &event)
        };
        self.worker.route = route;
        flow
    }

    /// The buffer, unless it is gone or never was. Reports each way in which the site may not use it.
    #[inline(always)]
    fn live_buffer(
        &mut self,
        site: &Site,
        number: u32,
        lanes: &Mask,
    ) -> Result<Option<(&'a Region, View<'a>)>, super::Stop> {
        if !matches!(site.kind, SiteKind::Load) {
            self.memory.make_writable(number);
        }
        let Some((region, view)) = self.memory.get(number).filter(|_| number != 0) else {
            self.observer.fault(&Fault::NoBuffer(site), lanes)?;
            return Ok(None);
        };
        if let Some(freed) = region.freed {
            self.observer.fault(&Fault::UseAfterFree { site, region, freed }, lanes)?;
            return Ok(None);
        }
        if let Some(&(freed_by, freed)) = self.workgroup.freed.get(&number)
            && !(freed_by & *lanes).is_empty()
        {
            self.observer.fault(&Fault::UseAfterFree { site, region, freed }, &(freed_by & *lanes))?;
        }
        Ok(Some((region, view)))
    }

    /// Reports the lanes of a write that touch read-only bytes.
    fn check_writable(&mut self, event: &AccessEvent) -> Flow {
        let Access { site, region, .. } = event.access;
        let Some(protected) = region.protected else { return Ok(()) };
        let faulty = event.lanes.filter(|lane| !region.is_unprotected(event.offset(lane), site.bytes));
        if !faulty.is_empty() {
            self.observer.fault(&Fault::ReadOnly { site, region, protected }, &faulty)?;
        }
        Ok(())
    }

    /// An access in which some lanes leave the buffer. Outside it, a load gives 0 and a store is dropped.
    fn transfer_out_of_bounds(&mut self, step: &Step, event: &AccessEvent) -> Flow {
        let inside = event.lanes.filter(|lane| event.region.holds(event.offset(lane), event.site.bytes));
        let outside = *event.lanes - inside;
        if !outside.is_empty() {
            self.zero_results(event.site, step, &outside);
            self.observer.fault(&Fault::OutOfBounds(&event.by(&outside)), &outside)?;
            self.transfer_bytes_inside(step, &event.by(&outside));
        }
        if inside.is_empty() { Ok(()) } else { self.transfer(step, &event.by(&inside), None) }
    }

    /// Moves the words of an access that is in bounds: along its route if it has one, and else lane by lane.
    fn transfer(&mut self, step: &Step, event: &AccessEvent, route: Option<&Route>) -> Flow {
        let site = event.site;
        if self.worker.reverses_atomics && site.kind.is_atomic() && event.lanes.count() > 1 {
            let lanes: Vec<usize> = event.lanes.lanes().collect();
            return lanes.iter().rev().try_for_each(|&lane| self.transfer(step, &event.by(&Mask::of_lane(lane)), None));
        }
        if site.kind.writes() {
            self.check_writable(event)?;
            self.save_for_undo(event);
        }
        if site.observed {
            self.observer.before_access(event, self.r, step)?;
        }

        let r = &mut *self.r;
        let words = site.stored(step).values;
        let addresses = route.map(|route| Addresses { bytes: event.view, base: event.base, route });
        let writers = Writers { lanes: event.lanes, all: false };
        match (site.kind, addresses) {
            (SiteKind::Load, _) if site.uniform => {
                lane_by_lane::load_scalars(&mut r.scalars, &step.outs, event.view, event.base, site.bytes);
            }
            (SiteKind::Load, Some(addresses)) => routed::load(r, &step.outs, addresses, site.bytes),
            (SiteKind::Load, None) => lane_by_lane::load(r, &step.outs, event),
            (SiteKind::Store { .. }, Some(addresses)) => routed::store(r, words, addresses, site.bytes, writers),
            (SiteKind::Store { .. }, None) => lane_by_lane::store(r, words, event),
            (SiteKind::Atomic(atomic), _) => self.atomic(step, event, atomic, addresses),
        }
        self.workgroup.changed_memory |= site.kind.is_store();

        if site.observed {
            self.observer.after_access(event, self.r, step)?;
        }
        Ok(())
    }

    fn atomic(&mut self, step: &Step, event: &AccessEvent, atomic: Atomicity, addresses: Option<Addresses<View>>) {
        let site = event.site;
        let words = site.stored(step).values;
        let old = &mut self.worker.old_values;
        let global = self.memory.globals.get(event.buffer as usize);
        if global.is_some() && site.shape.is_none() {
            // The updates come one after another, but their cache misses need not.
            event.for_each_address(|_, address| event.view.prefetch(address as i64, &[0]));
        }
        let lock = global.map(|global| global.atomic_lock.lock());
        let only_counts =
            atomic.update == Update::Combine(Binary::Add) && atomic.ty == Type::I32 && step.outs.is_empty();
        if let Some(addresses) = addresses.filter(|_| only_counts) {
            routed::add(self.r, words[0], addresses, Writers { lanes: event.lanes, all: false });
            self.workgroup.changed_memory = true;
            return;
        }
        self.workgroup.changed_memory |= lane_by_lane::update(self.r, words, event, atomic, old);
        drop(lock);

        for (half, &out) in site.loaded(step).values.iter().enumerate() {
            let word = |old: u64| (old >> (32 * half)) as u32;
            if site.uniform {
                self.r.scalars[out.index()] = word(old[0]) as i32 as u64;
            } else if event.lanes.covers(&self.r.active) {
                let lanes = self.r.active_span();
                for (out, &old) in self.r.of_mut(out)[lanes.clone()].iter_mut().zip(&old[lanes]) {
                    *out = word(old);
                }
            } else {
                for lane in event.lanes.lanes() {
                    self.r.of_mut(out)[lane] = word(old[lane]);
                }
            }
        }
    }

    /// Must come before any write to global memory, and before the observer hears of it.
    #[inline(never)]
    pub(super) fn save_for_undo(&self, access: &Access) {
        let Some(global) = self.memory.globals.get(access.buffer as usize) else { return };
        let Some(undo) = global.undo.as_ref().filter(|undo| !undo.has_every_page()) else { return };
        let hull = access.hull();
        if hull.end - hull.start <= UndoLog::CHEAP_RANGE {
            undo.save(global, hull);
        } else {
            access.for_each_range(|bytes| undo.save(global, bytes));
        }
    }

    #[cold]
    fn transfer_bytes_inside(&mut self, step: &Step, event: &AccessEvent) {
        let site = event.site;
        for byte in event.bytes_inside() {
            let word = byte.index / 4;
            let shift = byte.index % 4 * 8;
            if site.kind.is_store() {
                if let Some(global) = self.memory.globals.get(event.buffer as usize)
                    && let Some(undo) = &global.undo
                {
                    undo.save(global, byte.address as u64..byte.address as u64 + 1);
                }
                let value = self.r.of(site.stored(step).values[word])[byte.lane] >> shift;
                event.view.write_bits(byte.address, 1, value.into());
                continue;
            }
            let value = (event.view.read_bits(byte.address, 1) as u32) << shift;
            if site.uniform {
                self.r.scalars[step.outs[word].index()] |= value as i32 as u64;
            } else {
                self.r.of_mut(step.outs[word])[byte.lane] |= value;
            }
        }
    }

    #[cold]
    fn zero_results(&mut self, site: &Site, step: &Step, lanes: &Mask) {
        for (i, &out) in step.outs.iter().enumerate() {
            if site.uniform && i < site.words() {
                self.r.scalars[out.index()] = 0;
                continue;
            }
            for lane in lanes.lanes() {
                self.r.of_mut(out)[lane] = 0;
            }
        }
    }
}
