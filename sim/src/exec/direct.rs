//! The fast path for a load or a store whose buffer and shape the planner knows.

use super::routed::{self, Addresses, Writers};
use super::{Access, AccessEvent, Flow, Machine, Observer, lane_by_lane};
use crate::mask::Mask;
use crate::step::{Direct, DirectKind, Site, Step};
use fearless_simd::Simd;

impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    pub(super) fn direct(&mut self, simd: impl Simd, direct: &Direct, step: &Step) -> Flow {
        let scalar = self.r.scalar(step.operand(1)) as i64;
        if scalar.wrapping_sub(direct.lowest) as u64 > direct.slack {
            return self.access(direct.site, step);
        }
        let base = scalar.wrapping_add(direct.constant);
        let shape = &*direct.shape;
        let (region, view) = self.memory.get(direct.buffer).expect("the planner knows the buffer");
        let sites = &self.plan.sites;
        let event = |lanes| {
            let site_index = direct.site;
            let site = &sites[site_index as usize];
            let access =
                Access { site, site_index, buffer: direct.buffer, region, base, places: shape.places(), lanes };
            AccessEvent { access, view }
        };
        let active: Mask = self.r.active;

        if direct.is_global {
            if let Some(next) = self.worker.strides[direct.site as usize].next_base(base) {
                view.prefetch(next, &shape.lines);
            }
            if matches!(direct.kind, DirectKind::StoreWord | DirectKind::Store) {
                self.save_for_undo(&event(&active));
            }
        }
        if direct.observed {
            self.observer.before_access(&event(&active), self.r, step)?;
        }

        let r = &mut *self.r;
        let addresses = Addresses { bytes: view, base, route: &shape.route };
        match direct.kind {
            DirectKind::LoadScalars => lane_by_lane::load_scalars(&mut r.scalars, &step.outs, view, base, shape.bytes),
            DirectKind::LoadWord => routed::load_word(simd, r, step.out(), addresses),
            DirectKind::Load => routed::load(r, &step.outs, addresses, shape.bytes),
            DirectKind::StoreWord | DirectKind::Store => {
                let words = &step.ins[Site::ADDRESS_OPERANDS..];
                let writers = Writers { lanes: &r.active, all: shape.route.solid && r.active.covers(&shape.reach) };
                match direct.kind {
                    DirectKind::StoreWord => routed::store_word(simd, r, words[0], addresses, writers),
                    _ => routed::store(r, words, addresses, shape.bytes, writers),
                }
                self.workgroup.changed_memory = true;
            }
        }

        if direct.observed {
            self.observer.after_access(&event(&active), r, step)?;
        }
        Ok(())
    }
}
