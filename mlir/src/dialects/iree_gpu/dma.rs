//! Copies that go straight to workgroup memory. Past the end of the source they read zeros, where they say that they may.

use crate::dialects::prelude::*;
use crate::lower::Tensor;
use crate::syntax::AffineMap;

pub fn parse_gather(p: &mut Parser, draft: &mut Draft) -> Result<()> {
    p.format(draft, "$source { [ $indices ] }? into $dest lane ( $lane ) { in_bounds $in_bounds }? :")?;
    let types = p.separated(Parser::ty)?;
    p.check_types(&draft.all_operands(), &types)?;
    p.format(draft, "{ -> type(result) }?")
}

pub const ASYNC: &str = "$source [ $from ] to $dest [ $to ] , $transfer_type \
                         { permutation_map $permutation_map | in_bounds $in_bounds }* \
                         : type($source) { [ types($from) ] }? , type($dest) { -> type(result) }?";

/// The element of `source` at `index`.
fn read(cx: &mut Lowering, op: &Operation, source: &Tensor, index: &[Value]) -> Result<Values> {
    if op.read("in_bounds", Attr::ints)?.is_none_or(|flags| !flags.contains(&0)) {
        source.check_index(cx, index, None);
        return source.get(cx, index);
    }
    let (inside, zero) = (source.contains(cx, index), cx.filled(&source.element, &mut |b, ty| b.constant(ty, 0))?);
    source.get_or(cx, index, inside, &Val::flatten(&[zero]))
}

/// The lanes of a subgroup fill `dest` together. Each list of indices picks the source's rows along one dimension.
pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (source, indices) = (cx.array(op, "source")?, cx.arrays(op, op.group("indices"))?);
    let (dest, lane) = (cx.destination(op, "dest")?, cx.index(op, "lane")?);
    op.require(indices.len() <= dest.rank(), "has more lists of indices than dimensions")?;
    let dest = cx.writable_with_others(&dest)?;
    let (lanes, total) = (cx.b.index(cx.subgroup_size.into()), cx.product(&dest.sizes));
    let turns = cx.divide_up(total, lanes);
    cx.serially(&[turns], &mut |cx, turn| {
        let number = cx.linearize(&[turn[0], lane], &[turns, lanes]);
        let (place, exists) = (cx.delinearize(number, &dest.sizes), cx.b.compare(Compare::LtS, number, total));
        cx.when(exists, |cx| {
            let mut index = place.clone();
            for (dim, list) in indices.iter().enumerate() {
                list.check_index(cx, &place[..1], None);
                index[dim] = list.get_index(cx, &place[..1])?;
            }
            let value = read(cx, op, &source, &index)?;
            dest.set(cx, &place, &value, None)
        })
    })?;
    if op.results.is_empty() { Ok(()) } else { cx.give(op, dest) }
}

/// Copies a tile for a whole workgroup, also where the code round it has been spread over threads.
pub fn asynchronous(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.at_level(if cx.level == Level::Thread { Level::Workgroup } else { cx.level }, |cx| copy_tile(cx, op))
}

/// An index of the source that is a vector picks the rows along its dimension.
fn copy_tile(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (source, from) = (cx.array(op, "source")?, cx.arrays(op, op.group("from"))?);
    let (dest, to) = (cx.destination(op, "dest")?, cx.indices(op, "to")?);
    let (dest, tile) = (cx.writable(&dest)?, cx.fill_in(op.needs("transfer_type", Attr::ty)?.shape(), &[])?);
    let along = op.read("permutation_map", |map| map.map()?.as_dims())?;
    let along = along.or(AffineMap::identity(source.rank()).as_dims()).unwrap_or_default();
    let fits = [along.len(), to.len(), dest.rank()] == [tile.len(); 3] && from.len() == source.rank();
    op.require(fits, "has indices and a tile that do not fit its operands")?;
    cx.for_each(&tile, |cx, within| {
        let mut index = Values::new();
        for (dim, start) in from.iter().enumerate() {
            let step = along.iter().position(|&other| other == dim).map_or(cx.b.index(0), |i| within[i]);
            index.push(if start.rank() == 0 {
                let start = start.get_index(cx, &[])?;
                cx.b.add(start, step)
            } else {
                start.get_index(cx, &[step])?
            });
        }
        let value = read(cx, op, &source, &index)?;
        let place: Values = to.iter().zip(within).map(|(&start, &step)| cx.b.add(start, step)).collect();
        dest.check_index(cx, &place, None);
        dest.set(cx, &place, &value, None)
    })?;
    cx.deliver(op, op.group("dest"), vec![dest])
}
