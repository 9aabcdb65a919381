//! The short way for a load or store whose buffer and shape the planner knows.

use super::access::{screen, words};
use super::shaped::{self, Piece, Writers};
use super::{Flow, Machine, transfer};
use crate::check::Event;
use crate::mask::Mask;
use crate::memory::Region;
use crate::plan::{CACHE_LINE, Shape, Step};
use crate::schedule::Job;
use fearless_simd::Simd;
use std::sync::Arc;

/// An access that needs nothing more than its words moved and the checks told, as long as it is in bounds.
pub struct Direct {
    pub site: u32,
    pub buffer: u32,
    pub way: Way,
    pub is_global: bool,
    /// Whether the exact checks must see it before it happens, and whether a screen may have to hear of it after.
    pub examined: bool,
    pub watched: bool,
    /// Added to the scalar offset.
    pub constant: i64,
    /// The least scalar offset that is in bounds, and how far above that the greatest is.
    pub lowest: i64,
    pub leeway: u64,
    pub shape: Arc<Shape>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    LoadScalars,
    LoadWord,
    Load,
    StoreWord,
    Store,
}

impl Direct {
    #[inline(always)]
    fn event<'a>(&'a self, job: &'a Job, region: &'a Region, base: i64, lanes: &'a Mask) -> Event<'a> {
        let (index, number) = (self.site, self.buffer);
        Event { site: &job.plan.sites[index as usize], index, number, region, base, places: self.shape.places(), lanes }
    }
}

/// How a site's base has been moving.
#[derive(Clone, Copy, Default)]
pub struct Stride {
    base: i64,
    last: i64,
    usual: i64,
}

impl Stride {
    /// A guess at the base after this one, if that is in another cache line. One jump, as to the next workgroup, does
    /// not change it.
    #[inline(always)]
    fn next_base(&mut self, base: i64) -> Option<i64> {
        let distance = base.wrapping_sub(self.base);
        let usual = if distance == self.last { distance } else { self.usual };
        *self = Stride { base, last: distance, usual };
        Some(base.wrapping_add(usual)).filter(|next| (next ^ base) as u64 >= CACHE_LINE as u64)
    }
}

impl Machine<'_, '_> {
    #[inline(always)]
    pub(super) fn direct(&mut self, simd: impl Simd, direct: &Direct, step: &Step) -> Flow {
        let (scalar, shape) = (self.r.scalar(step.operand(1)) as i64, &*direct.shape);
        if scalar.wrapping_sub(direct.lowest) as u64 > direct.leeway {
            return self.access(direct.site, step);
        }
        let (base, number) = (scalar.wrapping_add(direct.constant), direct.buffer as usize);
        let region = if direct.is_global { &self.globals[number] } else { &self.locals[number - self.globals.len()] };
        let job = self.worker.job;
        if direct.examined {
            let lanes = self.r.active;
            self.check_exactly(step, &direct.event(job, region, base, &lanes))?;
        }
        let (r, piece) = (&mut *self.r, Piece { view: region.cells.view(), base, route: &shape.route });
        if direct.is_global
            && let Some(next) = self.worker.strides[direct.site as usize].next_base(base)
        {
            piece.view.prefetch(next, &shape.lines);
        }
        match direct.way {
            Way::LoadScalars => transfer::load_scalars(&mut r.scalars, &step.outs, piece.view, base, shape.bytes),
            Way::LoadWord => shaped::load_one(simd, &mut r.lanes, step.out(), piece),
            Way::Load => shaped::load(r.level, &mut r.lanes, &step.outs, piece, shape.bytes),
            Way::StoreWord | Way::Store => {
                let all = shape.route.solid && r.active.covers(&shape.reach);
                let writers = Writers { lanes: &r.active, all, alone: !direct.is_global };
                match direct.way {
                    Way::StoreWord => shaped::store_one(simd, &r.lanes, words(step)[0], piece, writers),
                    _ => shaped::store(r.level, &r.lanes, words(step), piece, shape.bytes, writers),
                }
                self.group.changed_memory = true;
            }
        }
        if direct.watched {
            screen(&mut self.worker.monitor, r, step, &direct.event(job, region, base, &r.active))
        } else {
            Ok(())
        }
    }
}
