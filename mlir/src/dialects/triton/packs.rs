//! The ops that run a region or inline assembly on a few elements at a time. Triton leaves open which go together.

use super::exchange;
use super::reduce::run_region;
use super::tile::{self, Tile, team_of};
use crate::dialects::assembly;
use crate::dialects::prelude::*;
use crate::syntax::Shaped;

const LARGEST_PACK: i64 = 1024;

fn pack_size(op: &Operation, name: &str) -> Result<usize> {
    let size = op.int(name)?;
    op.require((1..=LARGEST_PACK).contains(&size), "needs a positive number of elements in a pack")?;
    Ok(size as usize)
}

/// The op's results. `compute` takes the IR values of `pack` elements of each operand, and gives those of its results, one
/// result after another.
fn by_packs(
    cx: &mut Lowering,
    op: &Operation,
    pack: usize,
    mut compute: impl FnMut(&mut Lowering, &[Values]) -> Result<Values>,
) -> Result<Vec<Tile>> {
    let shape = op.result_type()?.shape();
    let registers = team_of(cx, op)?.registers(team::element_count(shape)?);
    let operands = op.operands.iter().map(|&id| Tile::shaped_operand(cx, op, id, shape)).collect::<Result<Vec<_>>>()?;
    let widths: Vec<usize> = op.results.iter().map(|result| team::width(result.ty.element())).collect();
    let mut results = vec![Vec::new(); widths.len()];
    for first in (0..registers).step_by(pack) {
        let group =
            |tile: &Tile| (first..first + pack).flat_map(|register| tile.element(register % registers)).collect();
        let computed = compute(cx, &operands.iter().map(group).collect::<Vec<_>>())?;
        op.require(computed.len() == pack * widths.iter().sum::<usize>(), "computes other results than it states")?;
        let mut computed = computed.into_iter();
        for (elements, &width) in results.iter_mut().zip(&widths) {
            elements.extend((0..pack).map(|_| computed.by_ref().take(width).collect::<Values>()));
        }
    }
    Ok(results.iter().map(|elements| Tile::of_elements(shape.to_vec(), &elements[..registers])).collect())
}

pub fn map(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let results = by_packs(cx, op, pack_size(op, "pack")?, |cx, operands| run_region(cx, op, &operands.concat()))?;
    tile::set_results(cx, op, &results)
}

/// The type of a register of assembly, and how many of those a pack takes. Narrow elements share 32 bits.
fn registers_for(element: &Type, pack: usize) -> (Type, usize) {
    match element.scalar().map_or(1, |scalar| (32 / scalar.bits() as usize).clamp(1, pack)) {
        1 => (element.clone(), pack),
        shared => (Type::new(TypeKind::Vector(Shaped::new(&[shared as i64], element.clone()))), pack.div_ceil(shared)),
    }
}

pub fn parse_assembly(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$asm_string { $arguments : types($arguments) }? ->")?;
    loop {
        state.result_types.push(p.ty()?);
        if !p.eat(",") {
            return Ok(());
        }
    }
}

/// Assembly that is not `pure` may write memory, so it runs once for each element and in program order.
pub fn assembly(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let pack = pack_size(op, "packed_element")?;
    let is_pure = op.flag("pure");
    let registers_of = |&id: &ValueId| Ok(registers_for(cx.values.type_of(id)?.element(), pack));
    let input_registers = op.operands.iter().map(registers_of).collect::<Result<Vec<_>>>()?;
    let output_registers: Vec<_> = op.results.iter().map(|result| registers_for(result.ty.element(), pack)).collect();
    let outputs: Vec<&Type> = output_registers.iter().flat_map(|(ty, count)| vec![ty; *count]).collect();
    let count = team::element_count(op.result_type()?.shape())?;
    let runs = if is_pure { cx.b.bool(true) } else { team.owns(&mut cx.b, count) };
    if !is_pure {
        team::barrier(cx, team);
    }
    let mut results = by_packs(cx, op, pack, |cx, operands| {
        let mut inputs = Vec::new();
        for (values, (ty, count)) in operands.iter().zip(&input_registers) {
            let val = |part: &[Value]| if ty.is_vector() { part.to_vec().into() } else { team::element(part) };
            inputs.extend(values.chunks(values.len().div_ceil(*count)).map(|part| (val(part), ty)));
        }
        let vals = control::branch(cx, runs, |cx, runs| match runs {
            true => assembly::run(cx, op, &inputs, &outputs),
            false => outputs.iter().map(|ty| constant::zero(cx, ty)).collect(),
        })?;
        Ok(Val::flatten(&vals).into())
    })?;
    if !is_pure {
        team::barrier(cx, team);
        results = results.into_iter().map(|tile| exchange::from_owners(cx, team, tile)).collect::<Result<_>>()?;
    }
    tile::set_results(cx, op, &results)
}
