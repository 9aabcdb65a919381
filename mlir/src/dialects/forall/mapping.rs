//! Reads who runs the iterations of an `scf.forall`.

use crate::dialects::prelude::*;

const SPLIT_REDUCTION: &str = "iree_linalg_ext.split_reduction_mapping";

/// From the widest to the narrowest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Workers {
    /// The mapping leaves it open.
    Any,
    Workgroups,
    Subgroups,
    Threads,
    Lanes,
}

pub struct Mapping {
    pub workers: Workers,
    /// The loops, from the one that changes slowest among the workers to the fastest, each with its axis of a grid.
    pub order: Vec<(usize, usize)>,
}

/// The kind of attribute that maps the loops of `op`, if it is an `scf.forall`.
pub fn mapping_name(op: &Operation) -> Option<&str> {
    Some(&op.attr("mapping").filter(|_| &*op.name == "scf.forall")?.array()?.first()?.parametric()?.name)
}

/// Whether `op` is one of IREE's loops over workgroups.
pub fn spreads_over_workgroups(op: &Operation) -> bool {
    matches!(mapping_name(op), Some("iree_codegen.workgroup_mapping" | SPLIT_REDUCTION))
}

impl Workers {
    /// Who runs `op`, if it is an `scf.forall` with a mapping that warpcheck knows.
    pub fn of(op: &Operation) -> Option<Workers> {
        Workers::named(mapping_name(op)?).filter(|&workers| workers != Workers::Any)
    }

    fn named(attribute: &str) -> Option<Workers> {
        Some(match attribute {
            "iree_codegen.workgroup_mapping" | "gpu.block" | SPLIT_REDUCTION => Workers::Workgroups,
            "gpu.warp" => Workers::Subgroups,
            "gpu.thread" => Workers::Threads,
            "gpu.lane" | "iree_gpu.lane_id" => Workers::Lanes,
            "iree_codegen.local_mapping" => Workers::Any,
            _ => return None,
        })
    }
}

impl Mapping {
    pub fn of(op: &Operation, loops: usize) -> Result<Mapping> {
        let entries = op.read("mapping", Attr::array)?.unwrap_or_default();
        let workers = Workers::of(op).unwrap_or(Workers::Any);
        let mut places = Vec::new();
        for (dim, entry) in entries.iter().enumerate() {
            let attr = entry.parametric().ok_or_else(|| op.invalid("has a malformed `mapping`"))?;
            if Workers::named(&attr.name) != Some(workers) {
                return Err(op.unsupported(format!("with `#{attr}` in its mapping")));
            }
            let (rank, axis) =
                place(entry).ok_or_else(|| op.invalid(format!("has the malformed mapping `#{attr}`")))?;
            places.push((rank, dim, axis));
        }
        op.require(entries.is_empty() || entries.len() == loops, "needs a mapping for each loop")?;
        let nests_badly = |inner: &Operation| Workers::of(inner).is_some_and(|inner| inner <= workers);
        if workers > Workers::Workgroups && op.children().any(|child| child.any(&nests_badly)) {
            return Err(op.unsupported("round a loop that is mapped to the same workers, or to wider ones"));
        }
        places.sort_by_key(|&(rank, ..)| std::cmp::Reverse(rank));
        Ok(Mapping { workers, order: places.into_iter().map(|(_, dim, axis)| (dim, axis)).collect() })
    }

    /// The level of the code round the loop, all of whose threads see the loop's outputs.
    pub fn sharers(&self, level: Level) -> Level {
        match (self.workers, level) {
            (Workers::Subgroups | Workers::Threads, Level::Thread) => Level::Workgroup,
            (Workers::Lanes, Level::Thread) => Level::Subgroup,
            _ => level,
        }
    }
}

/// How slowly `x`, `y`, `z`, `z:2`, `linear_dim_2` or `2` changes, and its axis.
fn place(entry: &Attr) -> Option<(i64, usize)> {
    if let Some(beyond) = entry.get("z") {
        return Some((beyond.int()?.checked_add(2)?, 2));
    }
    let Some(word) = entry.keyword() else { return Some((entry.parametric()?.values.first()?.int()?, 0)) };
    match ["x", "y", "z"].iter().position(|&axis| axis == word) {
        Some(axis) => Some((axis as i64, axis)),
        None => Some((word.strip_prefix("linear_dim_")?.parse().ok()?, 0)),
    }
}
