//! Proves a launch clean, cheaply, or gives up. It never writes a report.
//!
//! An access only adds an entry to a [`super::races::Log`]. The verdict on each log is remembered, so only a new one
//! goes through the race check. Wherever it lacks the facts, the screen assumes the worst: that any two stores differ,
//! and that atomics order nothing. A launch that it gives up on runs again under the exact checks.

mod claims;
mod cover;
mod global;
mod local;

pub use claims::{ClaimRules, Claims};
pub use global::GlobalScreen;

use super::races::ProxyCheck;
use super::{Context, Regions};
use crate::exec::{AccessEvent, Fault, GiveUp, Leaving, Observed, Observer, SyncEvent, stores_agree};
use crate::mask::Mask;
use crate::memory::Region;
use crate::step::{Registers, Step};
use local::LocalScreen;
use warpcheck_ir::{FindingKind, Space};

pub struct Screen<'a> {
    global: GlobalScreen<'a>,
    /// Each is present if the kernel has such memory.
    workgroup: Option<LocalScreen<'a>>,
    private: Option<LocalScreen<'a>>,
    proxy: Option<ProxyCheck<'a>>,
}

impl<'a> Screen<'a> {
    pub fn new(context: Context<'a>, regions: Regions<'a>, claims: &'a Claims) -> Screen<'a> {
        let local = |space| {
            regions.locals.iter().any(|region| region.space == space).then(|| LocalScreen::new(context, regions, space))
        };
        let checks_proxy = context.checks.has(FindingKind::DataRace) && ProxyCheck::is_needed(context.plan);
        Screen {
            global: GlobalScreen::new(context, regions, claims, context.checks.need_definedness()),
            workgroup: local(Space::Workgroup),
            private: local(Space::Private),
            proxy: checks_proxy.then(|| ProxyCheck::new(context.plan, 0)),
        }
    }
}

impl Observer for Screen<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        if let Some(proxy) = &mut self.proxy {
            proxy.restart(number);
        }
    }

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        self.global.leave_workgroup(why)?;
        [&mut self.workgroup, &mut self.private].into_iter().flatten().try_for_each(LocalScreen::end_workgroup)
    }

    #[inline(never)]
    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        if let Some(proxy) = &mut self.proxy {
            let mut has_race = false;
            proxy.access(access, 0, |_| has_race = true);
            require(!has_race)?;
        }
        let local = match access.region.space {
            Space::Global => return self.global.after_access(access, registers, step),
            Space::Workgroup => &mut self.workgroup,
            Space::Private => &mut self.private,
        };
        require_lanes_to_agree(access, registers, step)?;
        local.as_mut().expect("the kernel has such memory").access(access, access.site.home_lanes(registers, step))
    }

    #[inline(always)]
    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        if let Some(proxy) = &mut self.proxy {
            proxy.sync(event, lanes);
        }
        self.global.sync(event, lanes)?;
        self.workgroup.as_mut().map_or(Ok(()), |workgroup| workgroup.sync(event, lanes))
    }

    fn renew(&mut self, buffer: u32, _: &Region, _: &Mask) {
        if let Some(private) = &mut self.private {
            private.renew(buffer);
        }
    }

    fn fault(&mut self, _: &Fault, _: &Mask) -> Observed {
        Err(GiveUp)
    }
}

/// Lanes of one store that overlap must store the same, which a log does not show. Memory shows it, just afterwards.
#[inline(always)]
fn require_lanes_to_agree(access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
    let site = access.site;
    let may_overlap = site.kind.is_store()
        && access.region.space != Space::Private
        && !site.is_offloaded
        && site.shape.as_ref().is_none_or(|shape| shape.footprint().overlaps);
    require(!may_overlap || stores_agree(registers, site.stored(step).values, access))
}

#[inline(always)]
fn require(is_clean: bool) -> Observed {
    if is_clean { Ok(()) } else { Err(GiveUp) }
}
