//! Ops that only put elements in another order. On tensors they move nothing.

use super::syntax::infer_results;
use crate::dialects::prelude::*;
use crate::dialects::vector::rearrange::inverse;
use crate::lower::ReassociationGroup;
use std::ops::Range;

pub const fn pack(name: &'static str) -> OpDef {
    custom(name, "source dest padding? tiles*", parse_pack, lower_pack)
}

pub const fn unpack(name: &'static str) -> OpDef {
    custom(name, "source dest tiles*", parse_packing, lower_unpack)
}

fn parse_pack(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$source { padding_value ( $padding : type($padding) ) }?")?;
    parse_packing(p, state)
}

fn parse_packing(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        "{ $source }? { outer_dims_perm = $outer_dims_perm }? inner_dims_pos = $inner_dims_pos \
         inner_tiles = mixed($tiles,static_inner_tiles) into $dest : type($source) -> type($dest)",
    )?;
    infer_results(p, state, &state.group("dest"))
}

/// Finishes an op that overwrites the whole of its operand `output` with the elements of `view`.
pub fn set_output_to_view(cx: &mut Lowering, op: &Operation, output: &str, view: &Tensor) -> Result<()> {
    let sizes = arrays::operand(cx, op, output)?.sizes;
    arrays::check_sizes(cx, op, &view.sizes, &sizes)?;
    let view = view.resized(&sizes);
    let result = if op.results.is_empty() { view } else { view.snapshot(cx)? };
    arrays::set_outputs(cx, op, op.group(output), vec![result])
}

pub fn transpose(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let input = arrays::operand(cx, op, "input")?;
    let order = op.dimensions("permutation", input.rank())?;
    op.require(order.len() == input.rank(), "needs each dimension in its permutation")?;
    let transposed = input.permuted(&mut cx.b, &order);
    set_output_to_view(cx, op, "output", &transposed)
}

pub fn broadcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let input = arrays::operand(cx, op, "input")?;
    let sizes = arrays::operand(cx, op, "output")?.sizes;
    let added = op.dimensions("dimensions", sizes.len())?;
    let kept: Vec<usize> = (0..sizes.len()).filter(|dim| !added.contains(dim)).collect();
    arrays::check_sizes(cx, op, &input.sizes, &kept.iter().map(|&dim| sizes[dim]).collect::<Values>())?;
    let dims: Vec<_> = (0..sizes.len()).map(|dim| kept.binary_search(&dim).ok()).collect();
    let repeated = input.rearranged(&mut cx.b, &sizes, &dims);
    set_output_to_view(cx, op, "output", &repeated)
}

/// How a plain array becomes a packed one: each tiled dimension is split in two, and all are then put in order.
struct Packing {
    /// The sizes of the plain array, rounded up to whole tiles.
    padded: Values,
    split: Values,
    /// The split dimensions that each plain one becomes.
    groups: Vec<Range<usize>>,
    /// The split dimension that each packed one is.
    order: Vec<usize>,
}

impl Packing {
    fn of(cx: &mut Lowering, op: &Operation, rank: usize, packed: &[Value]) -> Result<Packing> {
        let tiled = op.dimensions("inner_dims_pos", rank)?;
        let tiles = mixed_indices(cx, op, "tiles", "static_inner_tiles")?;
        let is_permuted = op.optional_attr("outer_dims_perm", Attr::ints)?.is_some_and(|order| !order.is_empty());
        let outer = if is_permuted { op.dimensions("outer_dims_perm", rank)? } else { (0..rank).collect() };
        let ranks_agree = outer.len() == rank && tiles.len() == tiled.len() && packed.len() == rank + tiled.len();
        op.require(ranks_agree, "has dimensions and tiles that do not fit its operands")?;
        arrays::check_sizes(cx, op, &packed[rank..], &tiles)?;
        let start = |dim: usize| dim + tiled.iter().filter(|&&other| other < dim).count();
        let groups: Vec<_> = (0..rank).map(|dim| start(dim)..start(dim + 1)).collect();
        let order: Vec<_> =
            outer.iter().map(|&dim| start(dim)).chain(tiled.iter().map(|&dim| start(dim) + 1)).collect();
        let mut split = Values::from(packed);
        for (&dim, &size) in order.iter().zip(packed) {
            split[dim] = size;
        }
        let padded = groups.iter().map(|group| indexing::product(&mut cx.b, &split[group.clone()])).collect();
        Ok(Packing { padded, split, groups, order })
    }

    /// Checks that the tiles cover a plain array of these sizes.
    fn check_covers(&self, cx: &mut Lowering, op: &Operation, plain: &[Value]) -> Result<()> {
        for (&room, &size) in self.padded.iter().zip(plain) {
            let is_short = cx.b.compare(Compare::LtS, room, size);
            arrays::check_size(cx, op, is_short, room, size)?;
        }
        Ok(())
    }
}

fn lower_pack(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut plain = arrays::operand(cx, op, "source")?;
    let packed = arrays::operand(cx, op, "dest")?.sizes;
    let packing = Packing::of(cx, op, plain.rank(), &packed)?;
    packing.check_covers(cx, op, &plain.sizes)?;
    if op.optional("padding").is_none() {
        arrays::check_sizes(cx, op, &plain.sizes, &packing.padded)?;
    } else if plain.sizes != packing.padded {
        let low = vec![cx.b.index(0); plain.rank()];
        plain = plain.padded(&packing.padded, &low, &cx.operands(op).scalars_of_type("padding", &plain.element)?);
    }
    let groups = ReassociationGroup::expanding(packing.groups);
    let packed = plain.reassociated(&mut cx.b, &packing.split, &groups).permuted(&mut cx.b, &packing.order);
    set_output_to_view(cx, op, "dest", &packed)
}

fn lower_unpack(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let packed = arrays::operand(cx, op, "source")?;
    let sizes = arrays::operand(cx, op, "dest")?.sizes;
    let packing = Packing::of(cx, op, sizes.len(), &packed.sizes)?;
    packing.check_covers(cx, op, &sizes)?;
    let inverse = inverse(&packing.order);
    let groups = ReassociationGroup::collapsing(packing.groups);
    let plain = packed.permuted(&mut cx.b, &inverse).reassociated(&mut cx.b, &packing.padded, &groups);
    set_output_to_view(cx, op, "dest", &plain.resized(&sizes))
}
