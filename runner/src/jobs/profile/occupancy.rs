//! How many workgroups fit on one multiprocessor, as far as their memory and their threads decide.

use serde::Serialize;
use warpcheck_ir::{Generation, Geometry, Target, Vendor};

/// Registers may allow fewer, and only the chip's compiler knows those.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Occupancy {
    /// What the vendor calls a multiprocessor.
    pub unit: &'static str,
    pub workgroups: u64,
    pub subgroups: u64,
    pub max_subgroups: u64,
}

impl Occupancy {
    pub(super) fn of(target: &Target, geometry: Geometry, workgroup_bytes: u64) -> Occupancy {
        use Generation::*;
        let most = target.workgroup_bytes;
        // From Ampere on, the driver keeps some memory for each workgroup.
        let reserved = if target.generation >= Ampere { 1024 } else { 0 };
        let (unit, bytes) = match target.generation {
            Pascal => ("SM", 64 << 10),
            _ if target.vendor == Vendor::Nvidia => ("SM", most + reserved),
            Rdna1 | Rdna2 | Rdna3 | Rdna4 => ("WGP", 2 * most),
            Gfx125 => ("WGP", most),
            _ => ("CU", most),
        };
        let max_subgroups = match (target.generation, target.name) {
            (Vega | Cdna1, _) => 40,
            (Cdna2 | Cdna3 | Cdna4 | Turing, _) => 32,
            (Rdna1, _) => 80,
            (Ada, _) | (_, "sm_86" | "sm_87" | "sm_120" | "sm_121") => 48,
            _ => 64,
        };
        let subgroups_each = u64::from(geometry.subgroups());
        let by_memory = bytes.checked_div(workgroup_bytes + reserved).unwrap_or(u64::MAX);
        let workgroups = by_memory.min(max_subgroups / subgroups_each);
        Occupancy { unit, workgroups, subgroups: workgroups * subgroups_each, max_subgroups }
    }
}
