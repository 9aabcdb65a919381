//! What the user says about a run.

use std::collections::BTreeMap;
use warpcheck_ir::Target;

/// What the user says about a run. Anything left out comes from the IR.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub function: Option<String>,
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub subgroup_size: Option<u32>,
    pub target: Option<&'static Target>,
    /// IREE's push constants.
    pub constants: Option<Vec<u32>>,
    /// The size that push constants come nearest to when `constants` is not given.
    pub dynamic_size: Option<u64>,
    /// The ranks of the arrays that are given, by the number of their argument. An unranked argument takes that rank.
    pub ranks: BTreeMap<u32, usize>,
    /// The arguments of the region that counts an IREE dispatch's workgroups.
    pub workload: Option<Vec<i64>>,
}
