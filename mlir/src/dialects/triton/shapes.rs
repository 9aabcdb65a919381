//! The ops that make a tensor or move its elements.

use super::exchange::{self, Bit, Mapping, rearranged};
use super::tile::{self, Tile, bit_field, index_bits, team_of};
use crate::dialects::prelude::*;
use crate::dialects::vector::rearrange::permutation;
use crate::lower::team::Team;

/// The shape of the op's result, which has been checked.
pub fn result_shape(op: &Operation) -> Result<&[i64]> {
    let shape = op.result_type()?.shape();
    team::element_count(shape)?;
    Ok(shape)
}

pub fn range(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let shape = result_shape(op)?;
    let start = op.int("start")?;
    op.require(shape == [op.int("end")?.wrapping_sub(start)], "needs a result as long as its range")?;
    let element = |register| {
        let position = team.position(&mut cx.b, shape[0], register);
        cx.b.with_constant(Binary::Add, position, start)
    };
    Tile::of_numbers(shape, (0..team.registers(shape[0])).map(element).collect()).set_result(cx, op)
}

pub fn splat(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let shape = result_shape(op)?;
    let scalar = Tile::shaped_operand(cx, op, 0, &[])?.element(0);
    exchange::note_uniform(cx, &scalar);
    let registers = team.registers(shape.iter().product());
    Tile { shape: shape.to_vec(), planes: scalar.iter().map(|&value| vec![value; registers]).collect() }
        .set_result(cx, op)
}

/// Any op that keeps each element at its position, such as a reshape or a change of layout.
pub fn same_elements(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Tile::operand(cx, op, 0)?.set_result(cx, op)
}

/// The mapping that takes each dimension of a source from these bits of the result's position.
fn along(dimensions: impl DoubleEndedIterator<Item = std::ops::Range<u32>>) -> Mapping {
    Mapping::of_bits(dimensions.rev().flatten())
}

pub fn broadcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Tile::operand(cx, op, 0)?;
    let shape = result_shape(op)?;
    let fits =
        source.shape.len() == shape.len() && source.shape.iter().zip(shape).all(|(from, to)| *from == 1 || from == to);
    op.require(fits, "can only stretch dimensions of size 1")?;
    stretched(cx, team_of(cx, op)?, &source, shape)?.set_result(cx, op)
}

/// Repeats each element in place until each dimension has the size in `shape`, which is no smaller.
pub fn stretched(cx: &mut Lowering, team: Team, source: &Tile, shape: &[i64]) -> Result<Tile> {
    let high_bits =
        index_bits(shape).into_iter().zip(&source.shape).map(|(bits, size)| bits.end - size.ilog2()..bits.end);
    rearranged(cx, team, source, &along(high_bits), shape)
}

/// The op's `order`: dimension `i` of the result is dimension `order[i]` of its source.
pub fn order(op: &Operation, rank: usize) -> Result<Vec<usize>> {
    permutation(&op.ints("order")?, rank).ok_or_else(|| op.invalid("needs a permutation"))
}

pub fn transpose(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Tile::operand(cx, op, 0)?;
    let order = order(op, source.shape.len())?;
    transposed(cx, team_of(cx, op)?, &source, &order)?.set_result(cx, op)
}

pub fn transposed(cx: &mut Lowering, team: Team, source: &Tile, order: &[usize]) -> Result<Tile> {
    let shape: Vec<i64> = order.iter().map(|&dimension| source.shape[dimension]).collect();
    let mut sources = vec![0..0; order.len()];
    for (&dimension, bits) in order.iter().zip(index_bits(&shape)) {
        sources[dimension] = bits;
    }
    rearranged(cx, team, source, &along(sources.into_iter()), &shape)
}

/// Takes each element from one of `choices`. These `bits` of its position, the highest first, give the choice's number.
pub fn chosen_by_bits(b: &mut Builder, team: Team, choices: &[Tile], bits: &[u32]) -> Tile {
    let Some((&bit, lower_bits)) = bits.split_first() else { return choices[0].clone() };
    let (low, high) = choices.split_at(choices.len() / 2);
    let [mut tile, high] = [low, high].map(|half| chosen_by_bits(b, team, half, lower_bits));
    let lane = team.lane(b);
    for register in 0..tile.registers() {
        let is_high = match bit.checked_sub(team.threads.ilog2()) {
            Some(register_bit) => b.bool(register >> register_bit & 1 != 0),
            None => {
                let field = bit_field(b, lane, bit..bit + 1);
                b.is_nonzero(field)
            }
        };
        for (plane, high) in tile.planes.iter_mut().zip(&high.planes) {
            plane[register] = b.select(is_high, high[register], plane[register]);
        }
    }
    tile
}

/// The op's operands, which must have one type.
fn alike_operands(cx: &Lowering, op: &Operation) -> Result<Vec<Tile>> {
    let first = cx.operands(op).type_of(0)?;
    let operand = |&id: &ValueId| {
        op.require(cx.operands(op).type_of(id)?.element() == first.element(), "needs operands of one type")?;
        Tile::shaped_operand(cx, op, id, first.shape())
    };
    op.operands.iter().map(operand).collect()
}

/// Lays `parts` side by side, in row-major order, to fill `shape`.
fn tiled(cx: &mut Lowering, op: &Operation, parts: &[Tile], shape: &[i64]) -> Result<()> {
    let team = team_of(cx, op)?;
    let part_shape = &parts[0].shape;
    let fits = part_shape.len() == shape.len() && part_shape.iter().zip(shape).all(|(part, whole)| part <= whole);
    let count = team::element_count(shape)?;
    op.require(fits && parts.len() as i64 * parts[0].count() == count, "has operands that do not fill its result")?;
    // Along each dimension, the low bits of an index select within a part, and the high bits among the parts.
    let mut within = Vec::new();
    let mut between = Vec::new();
    for (bits, size) in index_bits(shape).into_iter().zip(part_shape) {
        let middle = bits.start + size.ilog2();
        within.push(bits.start..middle);
        between.push(middle..bits.end);
    }
    let mapping = along(within.into_iter());
    let choices = parts.iter().map(|part| rearranged(cx, team, part, &mapping, shape)).collect::<Result<Vec<_>>>()?;
    let bits: Vec<u32> = between.into_iter().flat_map(Iterator::rev).collect();
    chosen_by_bits(&mut cx.b, team, &choices, &bits).set_result(cx, op)
}

pub fn concatenate(cx: &mut Lowering, op: &Operation) -> Result<()> {
    tiled(cx, op, &alike_operands(cx, op)?, result_shape(op)?)
}

pub fn join(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut parts = alike_operands(cx, op)?;
    for part in &mut parts {
        part.shape.push(1);
    }
    tiled(cx, op, &parts, result_shape(op)?)
}

/// The part of `source` with this shape that begins at `offsets`, each a multiple of its size.
fn slice(cx: &mut Lowering, op: &Operation, source: &Tile, offsets: &[i64], shape: &[i64]) -> Result<Tile> {
    op.require(
        offsets.len() == source.shape.len() && shape.len() == offsets.len(),
        "needs an offset for each dimension",
    )?;
    let mut bits = Vec::new();
    for (((&offset, &whole), &size), own) in offsets.iter().zip(&source.shape).zip(shape).zip(index_bits(shape)).rev() {
        op.require(size <= whole && (0..whole).contains(&offset), "has a slice outside its source")?;
        if offset % size != 0 {
            return Err(op.unsupported("with an offset that is no multiple of the slice's size"));
        }
        bits.extend(own.map(Bit::Of));
        bits.extend((size.ilog2()..whole.ilog2()).map(|bit| Bit::Fixed(offset >> bit & 1 != 0)));
    }
    rearranged(cx, team_of(cx, op)?, source, &Mapping(bits), shape)
}

pub fn extract_slice(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Tile::operand(cx, op, 0)?;
    slice(cx, op, &source, &op.ints("static_offsets")?, result_shape(op)?)?.set_result(cx, op)
}

pub fn split(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Tile::operand(cx, op, 0)?;
    op.require(source.shape.last() == Some(&2), "needs a last dimension of size 2")?;
    let pairs = Tile { shape: vec![source.count() / 2, 2], ..source };
    let shape = [pairs.shape[0], 1];
    let halves = [slice(cx, op, &pairs, &[0, 0], &shape)?, slice(cx, op, &pairs, &[0, 1], &shape)?];
    tile::set_results(cx, op, &halves)
}

/// For each register of the operand `indices`, its own index with that along the op's axis replaced by its value.
/// The replaced index is checked against `shape` where its register's entry of `masks` holds.
pub fn gathered_indices(
    cx: &mut Lowering,
    op: &Operation,
    shape: &[i64],
    masks: Option<&[Value]>,
) -> Result<Vec<Values>> {
    let team = team_of(cx, op)?;
    let own_shape = cx.operands(op).type_of("indices")?.shape();
    let axis = tile::axis(op, shape.len())?;
    let fits = |dimension: usize| dimension == axis || own_shape[dimension] <= shape[dimension];
    op.require(own_shape.len() == shape.len() && (0..shape.len()).all(fits), "has indices of the wrong shape")?;
    let size = cx.b.index(shape[axis]);
    let mut indices = Vec::new();
    for (register, value) in Tile::numbers(cx, op, "indices", own_shape)?.into_iter().enumerate() {
        let mut index = tile::index_of(&mut cx.b, team, own_shape, register);
        index[axis] = cx.b.resize(value, ir::Type::I64, true);
        indexing::check_bound(&mut cx.b, axis, index[axis], size, masks.map(|masks| masks[register]));
        indices.push(index);
    }
    Ok(indices)
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Tile::operand(cx, op, "source")?;
    let sizes = indexing::static_sizes(&mut cx.b, &source.shape)?;
    let indices = gathered_indices(cx, op, &source.shape, None)?;
    let arrays = exchange::stage(cx, team_of(cx, op)?, &source.planes, source.count())?;
    let mut planes = vec![Vec::new(); arrays.len()];
    for index in indices {
        let position = indexing::linearize(&mut cx.b, &index, &sizes);
        for (plane, array) in planes.iter_mut().zip(&arrays) {
            plane.push(array.read(&mut cx.b, position, 0));
        }
    }
    Tile { shape: cx.operands(op).type_of("indices")?.shape().to_vec(), planes }.set_result(cx, op)
}
