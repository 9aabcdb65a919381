//! Carries out a load, store or atomic: finds its buffer, checks its bounds, moves its words and tells the checks.

use super::{Flow, Machine, Registers, Stop, shaped, transfer};
use crate::check::{Event, Monitor, definedness};
use crate::mask::Mask;
use crate::memory::Region;
use crate::plan::{CACHE_LINE, Reg, Site, SiteKind, Step};
use fearless_simd::{Simd, dispatch};
use warpcheck_ir::{Binary, Space, Type, Update};

impl<'a> Machine<'a, '_> {
    #[inline(always)]
    pub(super) fn access(&mut self, simd: impl Simd, (index, site): (u32, &Site), step: &Step) -> Flow {
        let (Some(shape), true) = (site.shape.as_deref(), site.direct && self.group.freed.is_empty()) else {
            return self.access_with_care((index, site), step);
        };
        let (number, base) = (
            self.r.scalar(step.operand(0)) as u32,
            (self.r.scalar(step.operand(1)) as i64).wrapping_add(site.constant),
        );
        let Some(region) = self.region(number).filter(|region| shape.fits(base, region.size)) else {
            return self.access_with_care((index, site), step);
        };
        if region.space == Space::Global {
            // A site that moved on by some distance last time is likely to do so again.
            let last = std::mem::replace(&mut self.worker.last_bases[index as usize], base);
            if (base ^ last) as u64 >= CACHE_LINE as u64 {
                region.cells.view().prefetch(base.wrapping_mul(2).wrapping_sub(last), &shape.lines);
            }
        }
        let r = &mut *self.r;
        let event = Event { site, index, number, region, base, offsets: &shape.offsets, lanes: &r.active };
        let loads = matches!(site.kind, SiteKind::Load);
        match (loads, site.bytes) {
            (true, _) if site.uniform => transfer::load_scalars(&mut r.scalars, &step.outs, &event),
            (true, 4) => shaped::load_one(simd, &mut r.lanes, step.out(), &event, shape),
            (true, _) => shaped::load(r.level, &mut r.lanes, &step.outs, &event, shape),
            (false, 4) => shaped::store_one(simd, &r.lanes, words(step)[0], &event, shape),
            (false, _) => shaped::store(r.level, &r.lanes, words(step), &event, shape),
        }
        self.group.changed_memory |= !loads;
        if site.watched { screen(&mut self.worker.monitor, r, step, &event) } else { Ok(()) }
    }

    #[inline(never)]
    fn access_with_care(&mut self, (index, site): (u32, &Site), step: &Step) -> Flow {
        let mut remaining = self.r.active;
        if !site.buffer_varies {
            return self.access_buffer((index, site), step, self.r.scalar(step.operand(0)) as u32, &remaining);
        }
        while let Some(leader) = remaining.first() {
            let numbers = self.r.of(step.operand(0));
            let (number, lanes) = (numbers[leader], remaining.filter(|lane| numbers[lane] == numbers[leader]));
            self.access_buffer((index, site), step, number, &lanes)?;
            remaining = remaining - lanes;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn region(&self, number: u32) -> Option<&'a Region> {
        let (globals, locals) = (self.globals, self.locals);
        globals.get(number as usize).or_else(|| locals.get(number as usize - globals.len()))
    }

    fn access_buffer(&mut self, (index, site): (u32, &Site), step: &Step, number: u32, lanes: &Mask) -> Flow {
        let base = (self.r.scalar(step.operand(1)) as i64).wrapping_add(site.constant);
        let Some(region) = self.region(number).filter(|region| number != 0 && region.freed.is_none()) else {
            self.zero_results(site, step, lanes);
            return self.dead_buffer(site, number, lanes);
        };
        if let Some((freed, span)) = self.group.freed.get(&number).map(|(freed, span)| (*freed & *lanes, *span)) {
            self.use_after_free(site, region, &freed, span)?;
        }
        let event = |offsets, lanes| Event { site, index, number, region, base, offsets, lanes };
        if let Some(shape) = site.shape.as_deref().filter(|shape| shape.fits(base, region.size)) {
            let shaped = !site.buffer_varies && shape.lane_stride == region.lane_stride() && site.bytes % 4 != 3;
            return self.transfer(step, &event(&shape.offsets, lanes), shaped);
        }

        let mut gathered = std::mem::take(&mut self.worker.offsets);
        let all_fit = site.shape.is_none() && self.gather_offsets(step, &mut gathered, region.size, site.bytes);
        let offsets = site.shape.as_deref().map_or(&gathered[..], |shape| &shape.offsets);
        let fits = |lane: usize| {
            let start = base.wrapping_add(offsets[lane]) as u64;
            start < region.size && start + u64::from(site.bytes) <= region.size
        };
        let inside = if all_fit { *lanes } else { lanes.filter(fits) };
        let outside = *lanes - inside;
        if !outside.is_empty() {
            self.zero_results(site, step, &outside);
            self.out_of_bounds(&event(offsets, &outside))?;
            self.transfer_partly(step, &event(offsets, &outside));
        }
        if !inside.is_empty() {
            self.transfer(step, &event(offsets, &inside), false)?;
        }
        self.worker.offsets = gathered;
        Ok(())
    }

    /// Joins the halves of the lanes' offsets, and tells whether all of them, active or not, are in bounds.
    fn gather_offsets(&self, step: &Step, offsets: &mut [i64], size: u64, bytes: u32) -> bool {
        let lanes = self.r.span();
        let (low, high) = (&self.r.of(step.operand(2))[lanes.clone()], &self.r.of(step.operand(3))[lanes.clone()]);
        let offsets = &mut offsets[lanes];
        let (furthest, any_high) = dispatch!(self.r.level, _ => {
            let (mut furthest, mut any_high) = (0, 0);
            for ((offset, &low), &high) in offsets.iter_mut().zip(low).zip(high) {
                *offset = (u64::from(low) | u64::from(high) << 32) as i64;
                (furthest, any_high) = (furthest.max(low), any_high | high);
            }
            (furthest, any_high)
        });
        any_high == 0 && u64::from(furthest) + u64::from(bytes) <= size
    }

    #[inline(always)]
    fn transfer(&mut self, step: &Step, event: &Event, shaped: bool) -> Flow {
        let (site, words) = (event.site, words(step));
        let shape = site.shape.as_deref().filter(|_| shaped);
        if site.watched && matches!(self.worker.monitor, Monitor::Exact(_)) {
            self.check_exactly(step, event)?;
        }
        match (site.kind, shape) {
            (SiteKind::Load, _) if site.uniform => transfer::load_scalars(&mut self.r.scalars, &step.outs, event),
            (SiteKind::Load, Some(shape)) => shaped::load(self.r.level, &mut self.r.lanes, &step.outs, event, shape),
            (SiteKind::Load, None) => transfer::load_lanes(self.r, &step.outs, event),
            (SiteKind::Store { .. }, Some(shape)) => shaped::store(self.r.level, &self.r.lanes, words, event, shape),
            (SiteKind::Store { .. }, None) => transfer::store_lanes(self.r, words, event),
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
        self.group.changed_memory |=
            if step.outs.is_empty() && (update, ty) == (Update::Combine(Binary::Add), Type::I32) {
                transfer::count(self.r.of(words[0]), event)
            } else {
                transfer::update(self.r, words, event, (update, ty), old)
            };
        drop(lock);
        for (half, &out) in step.outs.iter().take(event.site.words()).enumerate() {
            if event.site.uniform {
                self.r.scalars[out.index()] = (old[0] >> (32 * half)) as i32 as u64;
            } else if event.site.buffer_varies || event.lanes != &self.r.active {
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
    fn check_exactly(&mut self, step: &Step, event: &Event) -> Flow {
        let (site, job) = (event.site, self.worker.job);
        let words = words(step);
        let writers = match site.kind {
            SiteKind::Load | SiteKind::Atomic { update: Update::Load, .. } => Mask::NONE,
            SiteKind::Atomic { update: Update::CompareExchange { .. }, ty, .. } => {
                let succeeds = |&(lane, place): &(usize, usize)| {
                    event.region.cells.view().read_bits(place, ty.bytes() as usize)
                        == transfer::expected(self.r, words, ty, lane)
                };
                event.places().filter(succeeds).map(|(lane, _)| lane).collect()
            }
            _ => *event.lanes,
        };
        let accumulated = definedness::track(self.r, step, event, &writers, job.is_kernel());
        if let Some((lane, origin)) = accumulated {
            self.undefined_use(lane, origin, 1, "accumulated into", site.span)?;
        }
        self.worker.note_writer(event, &writers, self.group.number);
        if let (Monitor::Exact(exact), Some(history)) = (&mut self.worker.monitor, &mut self.group.history) {
            let word = |lane: usize, i: usize| self.r.of(words[i])[lane];
            exact.access(history, event, &writers, word, &mut self.worker.tally.findings);
            if history.must_catch_up() {
                self.worker.catch_up(self.group, self.locals, false);
            }
        }
        Ok(())
    }

    /// Of a wide access that leaves its buffer, the bytes that are inside still happen.
    #[cold]
    fn transfer_partly(&mut self, step: &Step, event: &Event) {
        let (site, region) = (event.site, event.region);
        if matches!(site.kind, SiteKind::Atomic { .. }) {
            return;
        }
        for (lane, at) in event.lanes.lanes().flat_map(|lane| (0..site.bytes as usize).map(move |at| (lane, at))) {
            let offset = event.offset(lane).wrapping_add(at as i64) as u64;
            if offset >= region.size {
                continue;
            }
            let (place, shift, view) = (offset + lane as u64 * region.lane_stride(), at % 4 * 8, region.cells.view());
            if site.kind != SiteKind::Load {
                view.write(place as usize, (self.r.of(words(step)[at / 4])[lane] >> shift) as u8);
                if matches!(self.worker.monitor, Monitor::Exact(_)) {
                    region.written.put(place..place + 1, true);
                }
            } else if site.uniform {
                self.r.scalars[step.outs[at / 4].index()] |=
                    (i32::from(view.read::<u8>(place as usize)) << shift) as u64;
            } else {
                self.r.of_mut(step.outs[at / 4])[lane] |= u32::from(view.read::<u8>(place as usize)) << shift;
            }
        }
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
fn screen(monitor: &mut Monitor, r: &Registers, step: &Step, event: &Event) -> Flow {
    let (Monitor::Screen(screen), site) = (monitor, event.site) else { return Ok(()) };
    let shared_store = matches!(site.kind, SiteKind::Store { .. }) && event.region.space != Space::Private;
    let may_overlap = shared_store && site.shape.as_ref().is_none_or(|shape| shape.footprint(site).overlaps);
    if (!may_overlap || transfer::stores_agree(r, words(step), event)) && screen.access(event) {
        Ok(())
    } else {
        Err(Stop::Suspect)
    }
}

/// The registers of the words that a step stores.
#[inline(always)]
fn words(step: &Step) -> &[Reg] {
    &step.ins[Site::ADDRESS_OPERANDS..]
}
