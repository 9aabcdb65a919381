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
    /// From the loop that varies slowest among the workers to the fastest.
    loops: Vec<MappedLoop>,
}

struct MappedLoop {
    dim: usize,
    /// The axis of the grid that it goes to, if the workers are workgroups.
    axis: usize,
    /// A loop with a higher rank varies more slowly.
    rank: i64,
}

/// The kind of attribute that maps the loops of `op`, if it is an `scf.forall`.
pub fn mapping_name(op: &Operation) -> Option<&str> {
    if &*op.name != "scf.forall" {
        return None;
    }
    let first = op.attr("mapping")?.array()?.first()?;
    Some(&first.parametric()?.name)
}

/// Whether `op` is one of IREE's loops over workgroups.
pub fn is_workgroup_loop(op: &Operation) -> bool {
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
        let entries = op.optional_attr("mapping", Attr::array)?.unwrap_or_default();
        let workers = Workers::of(op).unwrap_or(Workers::Any);
        let mut mapped_loops = Vec::new();
        for (dim, entry) in entries.iter().enumerate() {
            let attr = entry.parametric().ok_or_else(|| op.invalid("has a malformed `mapping`"))?;
            if Workers::named(&attr.name) != Some(workers) {
                return Err(op.unsupported(format!("with `#{attr}` in its mapping")));
            }
            let malformed = || op.invalid(format!("has the malformed mapping `#{attr}`"));
            mapped_loops.push(MappedLoop::parse(dim, entry).ok_or_else(malformed)?);
        }
        op.require(entries.is_empty() || entries.len() == loops, "needs a mapping for each loop")?;
        let nests_badly = |inner: &Operation| Workers::of(inner).is_some_and(|inner| inner <= workers);
        if workers > Workers::Workgroups && op.children().any(|child| child.any(&nests_badly)) {
            return Err(op.unsupported("round a loop that is mapped to the same workers, or to wider ones"));
        }
        mapped_loops.sort_by_key(|mapped| std::cmp::Reverse(mapped.rank));
        Ok(Mapping { workers, loops: mapped_loops })
    }

    /// The index of the iteration with this linear `number`, for loops with these trip `counts`.
    pub fn index_of(&self, b: &mut Builder, number: Value, counts: &[Value]) -> Values {
        let sizes: Values = self.loops.iter().map(|mapped| counts[mapped.dim]).collect();
        let mut index = Values::from(counts);
        for (mapped, position) in self.loops.iter().zip(indexing::delinearize(b, number, &sizes)) {
            index[mapped.dim] = position;
        }
        index
    }

    /// The grid that has a workgroup for each iteration.
    pub fn grid(&self, b: &mut Builder, counts: &[Value]) -> [Value; 3] {
        let mut grid = [b.index(1); 3];
        for mapped in &self.loops {
            grid[mapped.axis] = b.mul(grid[mapped.axis], counts[mapped.dim]);
        }
        grid
    }

    /// The level whose team shares the loop and its outputs, when the code around the loop is at `level`.
    pub fn outer_level(&self, level: Level) -> Level {
        match (self.workers, level) {
            (Workers::Subgroups | Workers::Threads, Level::Thread) => Level::Workgroup,
            (Workers::Lanes, Level::Thread) => Level::Subgroup,
            _ => level,
        }
    }
}

impl MappedLoop {
    /// Reads `x`, `y`, `z`, `z:2`, `linear_dim_2` or `2`.
    fn parse(dim: usize, entry: &Attr) -> Option<MappedLoop> {
        if let Some(beyond_z) = entry.get("z") {
            return Some(MappedLoop { dim, axis: 2, rank: beyond_z.int()?.checked_add(2)? });
        }
        let Some(word) = entry.keyword() else {
            return Some(MappedLoop { dim, axis: 0, rank: entry.parametric()?.values.first()?.int()? });
        };
        match ["x", "y", "z"].iter().position(|&axis| axis == word) {
            Some(axis) => Some(MappedLoop { dim, axis, rank: axis as i64 }),
            None => Some(MappedLoop { dim, axis: 0, rank: word.strip_prefix("linear_dim_")?.parse().ok()? }),
        }
    }
}
