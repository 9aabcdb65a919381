//! Copies that go straight to workgroup memory. Unless they are `in_bounds`, they read zeros outside the source.

use crate::dialects::prelude::*;

pub fn parse_gather(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$source { [ $indices ] }? into $dest lane ( $lane ) { in_bounds $in_bounds }? :")?;
    let types = p.separated(Parser::ty)?;
    p.check_types(&state.all_operands(), &types)?;
    p.format(state, "{ -> type(result) }?")
}

pub const ASYNC: &str = "$source [ $from ] to $dest [ $to ] , $transfer_type \
                         { permutation_map $permutation_map | in_bounds $in_bounds }* \
                         : type($source) { [ types($from) ] }? , type($dest) { -> type(result) }?";

/// The element of `source` at `index`.
fn read(cx: &mut Lowering, op: &Operation, source: &Tensor, index: &[Value]) -> Result<Values> {
    if op.optional_attr("in_bounds", Attr::ints)?.is_none_or(|flags| !flags.contains(&0)) {
        source.check_index(&mut cx.b, index, None);
        return source.get(cx, index);
    }
    let inside = source.contains(&mut cx.b, index);
    let zero = constant::zero(cx, &source.element)?;
    source.get_or(cx, index, inside, &zero.ir_values())
}

/// The lanes of a subgroup fill `dest` together. Each list of indices picks the source's rows along one dimension.
pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = arrays::operand(cx, op, "source")?;
    let indices = arrays::operands(cx, op, op.group("indices"))?;
    let dest = arrays::init(cx, op, "dest")?;
    let lane = cx.operands(op).index("lane")?;
    op.require(indices.len() <= dest.rank(), "has more lists of indices than dimensions")?;
    let dest = dest.writable_or_shared_output(cx)?;
    let lanes = cx.b.index(cx.execution.subgroup_size.into());
    let total = indexing::product(&mut cx.b, &dest.sizes);
    let rounds = indexing::ceil_div(&mut cx.b, total, lanes);
    control::serial_loops(cx, &[rounds], &mut |cx, round| {
        let number = indexing::linearize(&mut cx.b, &[round[0], lane], &[rounds, lanes]);
        let dest_index = indexing::delinearize(&mut cx.b, number, &dest.sizes);
        let exists = cx.b.compare(Compare::LtS, number, total);
        control::when(cx, exists, |cx| {
            let mut index = dest_index.clone();
            for (dim, list) in indices.iter().enumerate() {
                list.check_index(&mut cx.b, &dest_index[..1], None);
                index[dim] = list.get_index(cx, &dest_index[..1])?;
            }
            let value = read(cx, op, &source, &index)?;
            dest.set(&mut cx.b, &dest_index, &value, None)
        })
    })?;
    if op.results.is_empty() { Ok(()) } else { cx.set_result(op, dest) }
}

/// Copies a tile for a whole workgroup, also where the code around it is already thread-level.
pub fn asynchronous(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let level = if cx.execution.level == Level::Thread { Level::Workgroup } else { cx.execution.level };
    cx.at_level(level, |cx| copy_tile(cx, op))
}

/// An index of the source that is a vector picks the rows along its dimension.
fn copy_tile(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = arrays::operand(cx, op, "source")?;
    let from = arrays::operands(cx, op, op.group("from"))?;
    let dest = arrays::init(cx, op, "dest")?;
    let to = cx.operands(op).indices("to")?;
    let dest = dest.writable(cx)?;
    let tile = indexing::static_sizes(&mut cx.b, op.required_attr("transfer_type", Attr::ty)?.shape())?;
    let along = op.optional_attr("permutation_map", |map| map.map()?.as_dims())?;
    let along = along.unwrap_or_else(|| (0..source.rank()).collect());
    let ranks_agree = [along.len(), to.len(), dest.rank()] == [tile.len(); 3] && from.len() == source.rank();
    op.require(ranks_agree, "has indices and a tile that do not fit its operands")?;
    parallel::for_each(cx, &tile, |cx, within| {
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
        let dest_index: Values = to.iter().zip(within).map(|(&start, &step)| cx.b.add(start, step)).collect();
        dest.check_index(&mut cx.b, &dest_index, None);
        dest.set(&mut cx.b, &dest_index, &value, None)
    })?;
    arrays::set_outputs(cx, op, op.group("dest"), vec![dest])
}
