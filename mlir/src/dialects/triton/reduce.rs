//! Reductions, scans and histograms.

use super::exchange::{self, Bit, Mapping, Staged};
use super::shapes::result_shape;
use super::tile::{self, Tile, bit_field, index_bits, team_of};
use crate::dialects::prelude::*;
use crate::lower::team::Team;
use ir::{Access, Atomic, Ordering, Scope, Update};
use std::ops::Range;

/// One pass through workgroup memory reduces over this many bits of the axis.
const BITS_PER_PASS: u32 = 3;

/// The op's operands, as one tile whose element has all their values.
fn zipped_operands(cx: &Lowering, op: &Operation) -> Result<Tile> {
    let shape = cx.operands(op).type_of(0)?.shape();
    let mut planes = Vec::new();
    for &id in &op.operands {
        planes.extend(Tile::shaped_operand(cx, op, id, shape)?.planes);
    }
    Ok(Tile { shape: shape.to_vec(), planes })
}

/// Undoes [`zipped_operands`] for the op's results.
fn set_zipped_results(cx: &mut Lowering, op: &Operation, zipped: Tile) -> Result<()> {
    let widths = || op.results.iter().map(|result| team::width(result.ty.element()));
    op.require(widths().sum::<usize>() == zipped.planes.len(), "has the wrong number of results")?;
    let mut planes = zipped.planes.into_iter();
    let tiles: Vec<Tile> = widths()
        .map(|width| Tile { shape: zipped.shape.clone(), planes: planes.by_ref().take(width).collect() })
        .collect();
    tile::set_results(cx, op, &tiles)
}

/// Runs the op's region on the IR values of its arguments, and gives those of its results.
pub fn run_region(cx: &mut Lowering, op: &Operation, mut values: &[Value]) -> Result<Values> {
    let region = op.region(0)?;
    let mut arguments = Vec::new();
    for argument in region.blocks.first().map_or(&[][..], |block| &block.args) {
        let own = values
            .split_off(..team::width(&argument.ty))
            .ok_or_else(|| op.invalid("has a region with too many arguments"))?;
        arguments.push(team::element(own));
    }
    op.require(values.is_empty(), "has a region with too few arguments")?;
    Ok(Val::flatten(&cx.lower_region(region, &arguments)?).into())
}

fn combine(cx: &mut Lowering, op: &Operation, left: &[Value], right: &[Value]) -> Result<Values> {
    let combined = run_region(cx, op, &[left, right].concat())?;
    let fits = combined.iter().map(|&value| cx.b.type_of(value)).eq(left.iter().map(|&value| cx.b.type_of(value)));
    op.require(fits, "has a region that does not give the types which it takes")?;
    Ok(combined)
}

/// Combines a power of two of elements, neighbours first.
fn combine_all(cx: &mut Lowering, op: &Operation, mut elements: Vec<Values>) -> Result<Values> {
    while elements.len() > 1 {
        elements = elements.chunks(2).map(|pair| combine(cx, op, &pair[0], &pair[1])).collect::<Result<_>>()?;
    }
    Ok(elements.remove(0))
}

/// For a result that lacks the bits `removed` of its source's positions, the elements that have `value` there.
fn with_bits_fixed(source_bits: u32, removed: &Range<u32>, value: u32) -> Mapping {
    let bit = |bit: u32| match bit {
        _ if bit < removed.start => Bit::Of(bit),
        _ if bit < removed.end => Bit::Fixed(value >> (bit - removed.start) & 1 != 0),
        _ => Bit::Of(bit - removed.len() as u32),
    };
    Mapping((0..source_bits).map(bit).collect())
}

/// Reduces over some bits of the positions, either within each thread or through workgroup memory.
fn reduce_bits(cx: &mut Lowering, op: &Operation, team: Team, source: &Tile, bits: Range<u32>) -> Result<Tile> {
    let source_bits = source.count().ilog2();
    let count = source.count() >> bits.len();
    let is_within_threads = bits.start >= team.threads.ilog2();
    let arrays =
        if is_within_threads { Vec::new() } else { exchange::stage(cx, team, &source.planes, source.count())? };
    let mut terms = Vec::new();
    for value in 0..1 << bits.len() {
        let mapping = with_bits_fixed(source_bits, &bits, value);
        terms.push(match is_within_threads {
            true => exchange::rearranged(cx, team, source, &mapping, &[count])?,
            false => {
                let planes = arrays.iter().map(|array| array.read_all(&mut cx.b, team, &mapping, count)).collect();
                Tile { shape: vec![count], planes }
            }
        });
    }
    let combined = |register| combine_all(cx, op, terms.iter().map(|term| term.element(register)).collect());
    let elements = (0..team.registers(count)).map(combined).collect::<Result<Vec<_>>>()?;
    Ok(Tile::of_elements(vec![count], &elements))
}

pub fn reduce(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let lane_bits = team.threads.ilog2();
    let mut tile = zipped_operands(cx, op)?;
    let mut axis = index_bits(&tile.shape)[tile::axis(op, tile.shape.len())?].clone();
    while !axis.is_empty() {
        let first = if axis.end > lane_bits {
            axis.start.max(lane_bits)
        } else {
            // With many registers, each thread reads as many values as it wrote, and none is read twice.
            let bits = tile.registers().ilog2().max(BITS_PER_PASS);
            axis.start.max(axis.end.saturating_sub(bits))
        };
        tile = reduce_bits(cx, op, team, &tile, first..axis.end)?;
        axis.end = first;
    }
    set_zipped_results(cx, op, tile)
}

/// A Hillis-Steele scan: in round `r`, each element is combined with the one `2^r` places before it.
pub fn scan(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let mut tile = zipped_operands(cx, op)?;
    let count = tile.count();
    let dimension = tile::axis(op, tile.shape.len())?;
    let axis = index_bits(&tile.shape)[dimension].clone();
    let is_reversed = op.flag("reverse");
    for bit in axis.clone() {
        let distance: i64 = if is_reversed { 1 << bit } else { -1 << bit };
        let arrays = exchange::stage(cx, team, &tile.planes, count)?;
        let mut elements = Vec::new();
        for register in 0..tile.registers() {
            let b = &mut cx.b;
            let position = team.position(b, count, register);
            let index = bit_field(b, position, axis.clone());
            let other_index = b.with_constant(Binary::Add, index, distance >> axis.start);
            let size = b.int(ir::Type::I32, tile.shape[dimension]);
            let exists = b.compare(Compare::LtU, other_index, size);
            let other_position = b.with_constant(Binary::Add, position, distance);
            let source = b.select(exists, other_position, position);
            let earlier: Values = arrays.iter().map(|array| array.read(b, source, 0)).collect();
            let own = tile.element(register);
            let combined = combine(cx, op, &earlier, &own)?;
            elements.push(
                combined.into_iter().zip(own).map(|(combined, own)| cx.b.select(exists, combined, own)).collect(),
            );
        }
        tile = Tile::of_elements(tile.shape, &elements);
    }
    set_zipped_results(cx, op, tile)
}

/// A value that has no bin is not counted.
pub fn histogram(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let shape = cx.operands(op).type_of("source")?.shape();
    let values = Tile::numbers(cx, op, "source", shape)?;
    let masks = Tile::optional_numbers(cx, op, "mask", shape)?;
    let bins: i64 = result_shape(op)?.iter().product();
    let ty = op.result_type()?.scalar()?;
    let zeros = vec![cx.b.int(ty, 0); team.registers(bins)];
    let counts: Staged = exchange::stage(cx, team, &[zeros], bins)?[0];

    let b = &mut cx.b;
    let owns = team.owns(b, shape.iter().product());
    let end = b.index(bins);
    let one = b.int(ty, 1);
    for (register, value) in values.into_iter().enumerate() {
        let bin = b.resize(value, ir::Type::I64, false);
        let has_bin = b.compare(Compare::LtU, bin, end);
        let counts_it =
            masks.iter().map(|masks| masks[register]).chain([owns]).fold(has_bin, |all, one| b.and(all, one));
        let access = Access { mask: Some(counts_it), ..counts.access(b, bin, 0) };
        b.atomic(Atomic::new(access, Update::Combine(Binary::Add), one, Ordering::Relaxed, Scope::Workgroup));
    }
    team::barrier(cx, team);
    exchange::read_in_order(&mut cx.b, team, &[counts], &[bins]).set_result(cx, op)
}
