//! `nested_layout`, which says how a vector is to be distributed over a workgroup.

use crate::syntax::{Attr, Operation, Type};
use warpcheck_ir::Result;

/// The lists of a layout, each of which has an entry for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    SubgroupTile,
    BatchTile,
    OuterTile,
    ThreadTile,
    ElementTile,
    SubgroupStrides,
    ThreadStrides,
}

impl Field {
    pub const ALL: [Field; 7] = {
        use Field::*;
        [SubgroupTile, BatchTile, OuterTile, ThreadTile, ElementTile, SubgroupStrides, ThreadStrides]
    };

    pub fn name(self) -> &'static str {
        match self {
            Field::SubgroupTile => "subgroup_tile",
            Field::BatchTile => "batch_tile",
            Field::OuterTile => "outer_tile",
            Field::ThreadTile => "thread_tile",
            Field::ElementTile => "element_tile",
            Field::SubgroupStrides => "subgroup_strides",
            Field::ThreadStrides => "thread_strides",
        }
    }
}

/// Each tile that is distributed over subgroups or threads, with the strides by which their ids select a part of it.
const DISTRIBUTED: [(Field, Field); 2] =
    [(Field::SubgroupTile, Field::SubgroupStrides), (Field::ThreadTile, Field::ThreadStrides)];

/// How one dimension is tiled. The stride of a tile of 1 means nothing, and is 0 here.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tiling([i64; 7]);

impl std::ops::Index<Field> for Tiling {
    type Output = i64;

    fn index(&self, field: Field) -> &i64 {
        &self.0[field as usize]
    }
}

impl Tiling {
    fn tiles(&self) -> &[i64] {
        &self.0[..=Field::ElementTile as usize]
    }
}

/// The tiling of each dimension that a `to_layout` gives its result, once it is known to fit.
pub fn read(op: &Operation) -> Result<Vec<Tiling>> {
    let layout = op.required_attr("layout", Attr::parametric)?;
    let ty = op.result_type()?;
    if !layout.name.ends_with("nested_layout") {
        return Err(op.unsupported(format!("with the layout `#{}`", layout.name)));
    }
    let mut tilings = vec![Tiling::default(); ty.shape().len()];
    for field in Field::ALL {
        let name = field.name();
        let list = layout.fields.get(name).and_then(Attr::ints);
        let list = list.ok_or_else(|| op.invalid(format!("has a layout with no `{name}` list")))?;
        if list.len() != tilings.len() {
            let found = list.len();
            let rank = tilings.len();
            return Err(op.invalid(format!("has a layout whose `{name}` has rank {found}, but `{ty}` has rank {rank}")));
        }
        let least = if matches!(field, Field::SubgroupStrides | Field::ThreadStrides) { 0 } else { 1 };
        if let Some(value) = list.iter().find(|&&value| value < least) {
            return Err(op.invalid(format!("has a layout with {value} in `{name}`, where the least is {least}")));
        }
        for (tiling, value) in tilings.iter_mut().zip(list) {
            tiling.0[field as usize] = value;
        }
    }
    for (tile, strides) in DISTRIBUTED {
        for tiling in tilings.iter_mut().filter(|tiling| tiling[tile] == 1) {
            tiling.0[strides as usize] = 0;
        }
        check_strides(op, &tilings, tile, strides)?;
    }
    check_sizes(op, &tilings, ty)?;
    Ok(tilings)
}

/// A tensor may be smaller than its layout, and is then masked. A vector may not.
fn check_sizes(op: &Operation, tilings: &[Tiling], ty: &Type) -> Result<()> {
    for (dim, (tiling, &size)) in tilings.iter().zip(ty.shape()).enumerate() {
        let covered = tiling.tiles().iter().fold(1i64, |product, &tile| product.saturating_mul(tile));
        if ty.is_vector() && covered != size {
            let factors = Field::ALL.iter().zip(tiling.tiles()).map(|(field, tile)| format!("{} {tile}", field.name()));
            let factors = factors.collect::<Vec<_>>().join(" × ");
            let complaint = format!("has a layout that covers {covered} of the {size} elements of dimension {dim}");
            return Err(op.invalid(format!("{complaint}: {factors}")));
        }
    }
    Ok(())
}

/// Where strides overlap, ids cannot reach every combination of parts, so some elements belong to no thread.
fn check_strides(op: &Operation, tilings: &[Tiling], tile: Field, strides: Field) -> Result<()> {
    let mut distributed: Vec<_> = tilings.iter().enumerate().filter(|(_, tiling)| tiling[tile] > 1).collect();
    distributed.sort_by_key(|(_, tiling)| tiling[strides]);
    let mut least = 1;
    for (dim, tiling) in distributed {
        let stride = tiling[strides];
        let count = tiling[tile];
        if stride < least {
            let strides = strides.name();
            let tile = tile.name();
            let complaint = format!("has a layout whose `{strides}` overlap, so no thread holds some elements");
            let hint =
                format!("dimension {dim} has a `{tile}` of {count} and the stride {stride}, not {least} or more");
            return Err(op.invalid(complaint).hint(hint));
        }
        least = stride.saturating_mul(count);
    }
    Ok(())
}
