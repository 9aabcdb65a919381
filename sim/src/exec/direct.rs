//! The fast path for a load or a store whose buffer the planner knows, and whose active lanes are in bounds.

use super::prefetch::CACHED_BYTES;
use super::routed::{self, Addresses, Writers};
use super::{Access, AccessEvent, Flow, Machine, Observer, lane_by_lane};
use crate::mask::CHUNK;
use crate::memory::{Region, View};
use crate::step::{Direct, DirectKind, Shape, Site, Step};
use fearless_simd::Simd;

impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    pub(super) fn direct(&mut self, simd: impl Simd, direct: &Direct, step: &Step) -> Flow {
        let scalar = self.r.scalar(step.operand(1)) as i64;
        let base = scalar.wrapping_add(direct.constant);
        let (region, view) = self.memory.get(direct.buffer).expect("the planner knows the buffer");
        let bounded = direct.bounded_shape.as_ref();
        let fitting = bounded.filter(|bounded| scalar.wrapping_sub(bounded.lowest) as u64 <= bounded.slack);
        let route = if let Some(fitting) = fitting {
            if direct.is_global
                && let Some(next) = self.worker.strides[direct.site as usize].next_base(base)
            {
                view.prefetch(next, &fitting.shape.lines);
            }
            &fitting.shape.route
        } else if let Some(ends) = self.find_route(simd, direct, step, region, base) {
            if direct.is_global && region.size > CACHED_BYTES {
                self.prefetch_along_route(direct, view, base, ends);
            }
            &self.worker.route
        } else {
            return self.access(direct.site, step);
        };

        let sites = &self.plan.sites;
        let event = |lanes| {
            let site_index = direct.site;
            let site = &sites[site_index as usize];
            let places = site.shape.as_deref().map_or(route.places.as_slice(), Shape::places);
            AccessEvent {
                access: Access { site, site_index, buffer: direct.buffer, region, base, places, lanes },
                view,
            }
        };
        let active = self.r.active;
        if direct.is_global && matches!(direct.kind, DirectKind::StoreWord | DirectKind::Store) {
            self.save_for_undo(&event(&active));
        }
        if direct.observed {
            self.observer.before_access(&event(&active), self.r, step)?;
        }

        let r = &mut *self.r;
        let addresses = Addresses { bytes: view, base, route };
        match direct.kind {
            DirectKind::LoadScalars => lane_by_lane::load_scalars(&mut r.scalars, &step.outs, view, base, direct.bytes),
            DirectKind::LoadWord => routed::load_word(simd, r, step.out(), addresses),
            DirectKind::Load => routed::load(r, &step.outs, addresses, direct.bytes),
            DirectKind::StoreWord | DirectKind::Store => {
                let words = &step.ins[Site::ADDRESS_OPERANDS..];
                let all = route.solid && fitting.is_some_and(|fitting| r.active.covers(&fitting.shape.reach));
                let writers = Writers { lanes: &r.active, all };
                match direct.kind {
                    DirectKind::StoreWord => routed::store_word(simd, r, words[0], addresses, writers),
                    _ => routed::store(r, words, addresses, direct.bytes, writers),
                }
                self.workgroup.changed_memory = true;
            }
        }

        if direct.observed {
            self.observer.after_access(&event(&active), r, step)?;
        }
        Ok(())
    }

    /// Gives the worker's route the places of the active lanes. If they are all in bounds, it gives the lowest and the
    /// highest offset from `base`.
    #[inline(always)]
    fn find_route(
        &mut self,
        simd: impl Simd,
        direct: &Direct,
        step: &Step,
        region: &Region,
        base: i64,
    ) -> Option<[i32; 2]> {
        let r = &*self.r;
        let site = &self.plan.sites[direct.site as usize];
        let offsets = site.lane_offsets;
        let indices = site.indices(r, step);
        let ends @ [lowest, _] =
            self.worker.route.take_places(simd, indices, offsets.scale(), region.parts, r.chunks.clone(), &r.active)?;
        let are_exact = offsets.lack_high_half(r, step) && !(offsets.is_unsigned() && lowest < 0);
        (are_exact && region.holds_between(base, ends, direct.bytes)).then_some(ends)
    }

    #[inline(never)]
    fn prefetch_along_route(&mut self, direct: &Direct, view: View, base: i64, ends: [i32; 2]) {
        let worker = &mut *self.worker;
        let [lowest, highest] = ends.map(|end| base + i64::from(end));
        if direct.walks_lists {
            worker.streams.entry(direct.buffer).or_default().advance(view, lowest..highest, self.plan.threads());
        } else if let Some(next) = worker.strides[direct.site as usize].next_base(lowest) {
            let next_base = base.wrapping_add(next.wrapping_sub(lowest));
            for places in worker.route.places.as_slice()[self.r.active_span()].chunks(CHUNK) {
                view.prefetch(next_base, &places[..1]);
            }
        }
    }
}
