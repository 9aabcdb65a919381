//! Describes accesses that leave their buffer, or have none.

use super::{Flow, Machine};
use crate::check::Event;
use crate::mask::Mask;
use crate::memory::Region;
use crate::plan::Site;
use warpcheck_ir::{Finding, FindingKind, Span};

impl Machine<'_, '_> {
    #[cold]
    pub(super) fn out_of_bounds(&mut self, event: &Event) -> Flow {
        let (site, region) = (event.site, event.region);
        self.fault(FindingKind::OutOfBounds, site.span, event.lanes, |who, lane| {
            let (offset, element) = (event.offset(lane), u64::from(region.element.bytes()));
            let first_outside = if offset < 0 { offset } else { offset.max(region.size as i64) };
            let message = format!(
                "{who} {} {}, which has {}",
                site.kind.verb(),
                region.describe(first_outside),
                region.size / element
            );
            let label = format!("{} bytes at offset {offset} of {}", site.bytes, region.size);
            Finding::new(FindingKind::OutOfBounds, message).label(site.span, label)
        })
    }

    #[cold]
    pub(super) fn dead_buffer(&mut self, site: &Site, number: u32, lanes: &Mask) -> Flow {
        if let Some((region, span)) = self.region(number).and_then(|region| Some((region, region.freed?))) {
            return self.use_after_free(site, region, lanes, span);
        }
        self.fault(FindingKind::OutOfBounds, site.span, lanes, |who, _| {
            let message = format!("{who} {} through a pointer that is null or belongs to no buffer", site.kind.verb());
            Finding::new(FindingKind::OutOfBounds, message).label(site.span, "")
        })
    }

    pub(super) fn use_after_free(&mut self, site: &Site, region: &Region, lanes: &Mask, freed: Span) -> Flow {
        self.fault(FindingKind::UndefinedBehavior, site.span, lanes, |who, _| {
            let message = format!("{who} {} {} after it was freed", site.kind.verb(), region.name);
            Finding::new(FindingKind::UndefinedBehavior, message)
                .label(site.span, "used here")
                .label(freed, "freed here")
        })
    }
}
