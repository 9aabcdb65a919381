//! Carries out a load, store or atomic: finds its buffer, checks its bounds, moves its words and tells the checks.

use super::shaped::{self, Piece, Writers};
use super::{Flow, Machine, Registers, Route, Stop, transfer};
use crate::check::{Event, Monitor, definedness};
use crate::mask::Mask;
use crate::memory::Region;
use crate::plan::{Reg, Shape, Site, SiteKind, Step};
use warpcheck_ir::{Binary, Space, Type, Update};

/// A buffer's number, and the part of an offset that 32 signed bits do not hold.
type Anchor = (u32, i64);

impl<'a> Machine<'a, '_> {
    #[inline(never)]
    pub(super) fn access(&mut self, index: u32, step: &Step) -> Flow {
        let (site, mut remaining) = (&self.worker.job.plan.sites[index as usize], self.r.active);
        let far = site.wide_offsets && !self.r.is_sign_of(step.operand(3), step.operand(2));
        if !site.buffer_varies && !far {
            return self.access_buffer((index, site), step, (self.r.scalar(step.operand(0)) as u32, 0), &remaining);
        }
        while let Some(leader) = remaining.first() {
            let (r, buffer) = (&*self.r, step.operand(0));
            let anchor_of = |lane: usize| {
                let number = if site.buffer_varies { r.of(buffer)[lane] } else { r.scalar(buffer) as u32 };
                let offset = if far { r.wide(&step.ins[2..], lane) as i64 } else { 0 };
                (number, offset.wrapping_sub((offset as i32).into()))
            };
            let anchor = anchor_of(leader);
            let lanes = remaining.filter(|lane| anchor_of(lane) == anchor);
            self.access_buffer((index, site), step, anchor, &lanes)?;
            remaining = remaining - lanes;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn region(&self, number: u32) -> Option<&'a Region> {
        Region::numbered(self.globals, self.locals, number)
    }

    fn access_buffer(&mut self, (index, site): (u32, &Site), step: &Step, (number, far): Anchor, lanes: &Mask) -> Flow {
        let base = (self.r.scalar(step.operand(1)) as i64).wrapping_add(site.constant).wrapping_add(far);
        let Some(region) = self.region(number).filter(|region| number != 0 && region.freed.is_none()) else {
            self.zero_results(site, step, lanes);
            return self.dead_buffer(site, number, lanes);
        };
        if let Some((freed, span)) = self.group.freed.get(&number).map(|(freed, span)| (*freed & *lanes, *span)) {
            self.use_after_free(site, region, &freed, span)?;
        }
        let routed = lanes.covers(&self.r.active) && site.bytes % 4 != 3;
        let event = |places| Event { site, index, number, region, base, places, lanes };
        if let Some(shape) = site.shape.as_deref().filter(|shape| shape.fits(base, region.size)) {
            return self.transfer(step, &event(shape.places()), routed.then_some(&shape.route));
        }

        // Where a shape does not fit, the lanes that are active usually do.
        let mut route = self.worker.route.take().unwrap_or_else(|| Route::spare(self.worker.job.geometry.threads()));
        let (level, chunks) = (self.r.level, self.r.chunks.clone());
        let offsets =
            site.shape.as_deref().map_or_else(|| bytemuck::cast_slice(self.r.of(step.operand(2))), Shape::offsets);
        route.take_places(level, offsets, chunks.clone(), lanes);
        let fits = route.places.ends().iter().all(|&end| region.holds(base.wrapping_add(end.into()), site.bytes));
        let routed = routed && fits;
        route.add_starts(level, chunks.clone(), region.parts);
        if routed && !matches!(site.kind, SiteKind::Atomic { .. }) {
            route.find_runs(level, chunks, lanes, site.bytes);
        }
        let event = event(site.shape.as_deref().map_or(route.places.offsets(), Shape::places));
        let flow =
            if fits { self.transfer(step, &event, routed.then_some(&route)) } else { self.overstep(step, &event) };
        self.worker.route = Some(route);
        flow
    }

    /// An access in which some lanes may leave the buffer.
    fn overstep(&mut self, step: &Step, event: &Event) -> Flow {
        let inside = event.lanes.filter(|lane| event.region.holds(event.offset(lane), event.site.bytes));
        let outside = Event { lanes: &(*event.lanes - inside), ..*event };
        if !outside.lanes.is_empty() {
            self.zero_results(event.site, step, outside.lanes);
            self.out_of_bounds(&outside)?;
            self.transfer_partly(step, &outside)?;
        }
        if inside.is_empty() { Ok(()) } else { self.transfer(step, &Event { lanes: &inside, ..*event }, None) }
    }

    fn transfer(&mut self, step: &Step, event: &Event, route: Option<&Route>) -> Flow {
        let (site, words, view) = (event.site, words(step), event.region.cells.view());
        if site.watched && matches!(self.worker.monitor, Monitor::Exact(..)) {
            self.check_exactly(step, event)?;
        }
        let r = &mut *self.r;
        let writers = Writers { lanes: event.lanes, all: false, alone: event.region.space != Space::Global };
        match (site.kind, route.map(|route| Piece { view, base: event.base, route })) {
            (SiteKind::Load, _) if site.uniform => {
                transfer::load_scalars(&mut r.scalars, &step.outs, view, event.base, site.bytes)
            }
            (SiteKind::Load, Some(piece)) => shaped::load(r.level, &mut r.lanes, &step.outs, piece, site.bytes),
            (SiteKind::Load, None) => transfer::load_lanes(r, &step.outs, event),
            (SiteKind::Store { .. }, Some(piece)) => {
                shaped::store(r.level, &r.lanes, words, piece, site.bytes, writers)
            }
            (SiteKind::Store { .. }, None) => transfer::store_lanes(r, words, event),
            (SiteKind::Atomic { update: Update::Combine(Binary::Add), ty: Type::I32, .. }, Some(piece))
                if step.outs.is_empty() =>
            {
                let _lock = (!writers.alone).then(|| self.worker.job.atomics.lock());
                shaped::count(&r.lanes, words[0], 2 * r.chunks.start..2 * r.chunks.end, piece, writers);
                self.group.changed_memory = true;
            }
            (SiteKind::Atomic { .. }, _) => self.atomic(step, event),
        }
        self.group.changed_memory |= matches!(site.kind, SiteKind::Store { .. });
        if self.worker.job.count_work {
            self.worker.count_bytes(event);
        }
        if site.watched { screen(&mut self.worker.monitor, self.r, step, event) } else { Ok(()) }
    }

    fn atomic(&mut self, step: &Step, event: &Event) {
        let SiteKind::Atomic { update, ty, .. } = event.site.kind else { return };
        let (words, old) = (words(step), &mut self.worker.old_values);
        let lock = (event.region.space == Space::Global).then(|| self.worker.job.atomics.lock());
        self.group.changed_memory |= transfer::update(self.r, words, event, (update, ty), old);
        drop(lock);
        for (half, &out) in step.outs.iter().take(event.site.words()).enumerate() {
            if event.site.uniform {
                self.r.scalars[out.index()] = (old[0] >> (32 * half)) as i32 as u64;
            } else if !event.lanes.covers(&self.r.active) {
                event.lanes.lanes().for_each(|lane| self.r.of_mut(out)[lane] = (old[lane] >> (32 * half)) as u32);
            } else {
                let lanes = self.r.span();
                self.r.of_mut(out)[lanes.clone()]
                    .iter_mut()
                    .zip(&old[lanes])
                    .for_each(|(out, old)| *out = (old >> (32 * half)) as u32);
            }
        }
    }

    /// The exact checks of an access, which must see memory as it is before it.
    #[inline(never)]
    pub(super) fn check_exactly(&mut self, step: &Step, event: &Event) -> Flow {
        let (site, job) = (event.site, self.worker.job);
        let words = words(step);
        let writers = match site.kind {
            SiteKind::Load | SiteKind::Atomic { update: Update::Load, .. } => Mask::NONE,
            SiteKind::Atomic { update: Update::CompareExchange { .. }, ty, .. } => {
                let succeeds = |&(lane, place): &(usize, usize)| {
                    event.region.cells.view().read_bits(place, ty.bytes() as usize)
                        == transfer::expected(self.r, words, ty, lane)
                };
                event.lane_places().filter(succeeds).map(|(lane, _)| lane).collect()
            }
            _ => *event.lanes,
        };
        let accumulated = definedness::track(self.r, step, event, &writers, job.is_kernel());
        if let Some((lane, origin)) = accumulated {
            self.undefined_use(lane, origin, 1, "accumulated into", site.span)?;
        }
        self.worker.note_writer(event, &writers, self.group.number);
        if self.group.history.as_ref().is_some_and(|history| history.must_catch_up(event)) {
            self.worker.catch_up(self.group, [self.globals, self.locals], false);
        }
        if let (Monitor::Exact(exact, _), Some(history)) = (&mut self.worker.monitor, &mut self.group.history) {
            exact.access(history, event, &writers, |i| self.r.of(words[i]), &mut self.worker.tally.findings);
        }
        Ok(())
    }

    /// Of a wide access that leaves its buffer, the bytes that are inside still happen.
    #[cold]
    fn transfer_partly(&mut self, step: &Step, event: &Event) -> Flow {
        let (site, region) = (event.site, event.region);
        if matches!(site.kind, SiteKind::Atomic { .. }) {
            return Ok(());
        }
        for (lane, at) in event.lanes.lanes().flat_map(|lane| (0..site.bytes as usize).map(move |at| (lane, at))) {
            let offset = event.offset(lane).wrapping_add(at as i64) as u64;
            if offset >= region.size {
                continue;
            }
            // The screen does not hear of these bytes, and another workgroup may use them.
            if site.watched && region.space == Space::Global && self.worker.monitor.has_screen() {
                return Err(Stop::Suspect);
            }
            let (place, shift, view) = (offset + region.parts.start(lane) as u64, at % 4 * 8, region.cells.view());
            if site.kind != SiteKind::Load {
                view.write(place as usize, (self.r.of(words(step)[at / 4])[lane] >> shift) as u8);
                if matches!(self.worker.monitor, Monitor::Exact(..)) {
                    region.define(place..place + 1);
                }
            } else if site.uniform {
                self.r.scalars[step.outs[at / 4].index()] |=
                    (i32::from(view.read::<u8>(place as usize)) << shift) as u64;
            } else {
                self.r.of_mut(step.outs[at / 4])[lane] |= u32::from(view.read::<u8>(place as usize)) << shift;
            }
        }
        Ok(())
    }

    #[cold]
    fn zero_results(&mut self, site: &Site, step: &Step, lanes: &Mask) {
        for (i, &out) in step.outs.iter().enumerate() {
            if site.uniform && i < site.words() {
                self.r.scalars[out.index()] = 0;
            } else {
                lanes.lanes().for_each(|lane| self.r.of_mut(out)[lane] = 0);
            }
        }
    }
}

/// Tells the screen, if there is one, of an access that has just happened.
#[inline(never)]
pub fn screen(monitor: &mut Monitor, r: &Registers, step: &Step, event: &Event) -> Flow {
    let site = event.site;
    if !monitor.screens(event.region.space) {
        return Ok(());
    }
    let shared_store = matches!(site.kind, SiteKind::Store { .. }) && event.region.space != Space::Private;
    let may_overlap = shared_store && site.shape.as_ref().is_none_or(|shape| shape.footprint().overlaps);
    if (!may_overlap || transfer::stores_agree(r, words(step), event)) && monitor.access(event) {
        Ok(())
    } else {
        Err(Stop::Suspect)
    }
}

/// The registers of the words that a step stores.
#[inline(always)]
pub fn words(step: &Step) -> &[Reg] {
    &step.ins[Site::ADDRESS_OPERANDS..]
}
