//! How many records a cell must keep for a plan.

use crate::observe::races::releases::orders_through_atomics;
use crate::step::{Plan, Site, SiteKind};
use warpcheck_ir::Scope;

/// Which records a cell keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retention {
    /// Of each kind, the two that are farthest apart.
    FarthestTwo,
    /// All that have not been superseded.
    AllConcurrent,
    /// Superseded reads too, so that every load that races is named.
    EveryRead,
}

impl Retention {
    /// The least that finds a race on every cell that has one.
    pub fn for_plan(plan: &Plan) -> Retention {
        let is_irregular = |site: &Site| match site.kind {
            SiteKind::Atomic(atomic) => atomic.scope < Scope::Workgroup,
            kind => kind.is_asynchronous(),
        };
        let keeps_all =
            plan.traits.has_partial_sync || plan.sites.iter().any(is_irregular) || orders_through_atomics(plan);
        if keeps_all { Retention::AllConcurrent } else { Retention::FarthestTwo }
    }
}
