//! Turns a graph of blocks into structured control flow.

use super::{Lowering, Val};
use crate::syntax::Region;
use warpcheck_ir::{Error, Result, Value};

/// Where a block's terminator sends each lane: along the first of `cases` whose condition holds, else `otherwise`.
pub struct Jump {
    pub cases: Vec<(Value, Edge)>,
    pub otherwise: Edge,
}

pub struct Edge {
    pub block: usize,
    pub args: Vec<Val>,
}

impl Lowering<'_> {
    pub(super) fn graph(&mut self, _region: &Region, _args: &[Val]) -> Result<Vec<Val>> {
        Err(Error::unsupported("warpcheck cannot run a region of several blocks"))
    }
}
