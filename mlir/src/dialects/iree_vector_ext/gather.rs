//! `transfer_gather` and `transfer_scatter`, in which each dimension of the memory may take its index from a vector.

use crate::dialects::prelude::*;
use crate::dialects::vector;
use crate::dialects::vector::access::{Placement, Transfer};
use crate::dialects::vector::reduce::LoopVector;
use crate::syntax::AffineExpr;

/// The lookups are `[%a, %b : type, type]`, or in earlier versions `[None, %a: type]` with an entry for each dimension.
pub fn parse(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$base [ $indices ]")?;
    let mut indexed = Vec::new();
    if p.eat("[") {
        while !p.eat("]") {
            if p.eat("None") {
                indexed.push(0);
            } else if p.peek() == b'%' {
                state.add("lookups", [p.operand()?]);
                indexed.push(1);
            } else if !p.eat(",") && !p.eat(":") {
                p.ty()?;
            }
        }
    }
    state.set("indexed", Attr::of_ints(indexed));
    p.format(state, ", $padding { , $mask }? : type($base) , type(result) { , type($mask) }?")
}

/// The operands `ids`, each with the dimensions of the vector that its map says it runs along.
fn loop_vectors(
    cx: &mut Lowering,
    op: &Operation,
    ids: &[ValueId],
    maps: &[Attr],
    shape: &[i64],
) -> Result<Vec<LoopVector>> {
    op.require(ids.len() == maps.len(), "needs a map for each vector of indices and for its mask")?;
    let mut operands = Vec::new();
    for (&id, map) in ids.iter().zip(maps) {
        let vector = Vector::of(cx, op, id)?;
        let is_float = matches!(vector.element.kind(), TypeKind::Float(_));
        let has_shape = |dims: &[usize]| dims.iter().map(|&dim| shape.get(dim)).eq(vector.shape.iter().map(Some));
        match map.map().and_then(|map| map.as_dims()) {
            Some(loops) if has_shape(&loops) && !is_float => operands.push(LoopVector { vector, loops }),
            _ => return Err(cx.operands(op).mistyped(id, "integers in the shape that their map gives")),
        }
    }
    Ok(operands)
}

fn transfer(cx: &mut Lowering, op: &Operation, shape: &[i64]) -> Result<Transfer> {
    let starts = cx.operands(op).indices("indices")?;
    let Some(maps) = op.optional_attr("indexing_maps", Attr::array)? else {
        return earlier_transfer(cx, op, &starts, shape);
    };
    let memory = maps.first().and_then(Attr::map).filter(|map| map.results.len() == starts.len());
    let memory = memory.ok_or_else(|| op.invalid("needs a first map with a result for each index"))?;
    let mut lookups = loop_vectors(cx, op, &[op.group("lookups"), op.group("mask")].concat(), &maps[1..], shape)?;
    let masks = lookups.split_off(op.group("lookups").len());
    let placement = |(result, &start): (&AffineExpr, &Value)| match *result {
        AffineExpr::Constant(0) => Ok(Placement::at(start)),
        AffineExpr::Dim(dim) if dim < shape.len() => Ok(Placement { along: Some(dim), ..Placement::at(start) }),
        AffineExpr::Symbol(number) if number < lookups.len() => {
            Ok(Placement { lookup: Some(lookups[number].clone()), ..Placement::at(start) })
        }
        _ => Err(op.invalid("needs a first map whose results are dimensions, symbols or 0")),
    };
    let placements = memory.results.iter().zip(&starts).map(placement).collect::<Result<_>>()?;
    let mut transfer = Transfer::new(shape, placements);
    for LoopVector { vector, loops } in masks {
        let shape = vector.shape.clone();
        transfer.masks.push(LoopVector { vector: vector.into_mask(op, &shape)?, loops });
    }
    Ok(transfer)
}

/// In earlier versions the op was a `vector.transfer_read` of which some dimensions were `indexed`.
fn earlier_transfer(cx: &mut Lowering, op: &Operation, starts: &[Value], shape: &[i64]) -> Result<Transfer> {
    let mut transfer = Transfer { shape: shape.into(), ..vector::memory::transfer(cx, op, starts, shape, None)? };
    let mut lookups =
        loop_vectors(cx, op, op.group("lookups"), op.required_attr("indexed_maps", Attr::array)?, shape)?.into_iter();
    for (placement, _) in transfer.placements.iter_mut().zip(op.ints("indexed")?).filter(|(_, indexed)| *indexed != 0) {
        let lookup = lookups.next().ok_or_else(|| op.invalid("needs a vector for each indexed dimension"))?;
        *placement = Placement { lookup: Some(lookup), ..Placement::at(placement.start) };
    }
    Ok(transfer)
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let base = cx.operands(op).get("base")?;
    let padding = Vector::of(cx, op, "padding")?;
    let result = transfer(cx, op, vector_result_type(cx, op)?.shape())?.read(cx, op, &base, Some(&padding))?;
    set_vector_results(cx, op, [result])
}

pub fn scatter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let base = cx.operands(op).get("base")?;
    let value = Vector::of(cx, op, "value")?;
    op.required_attr("indexing_maps", Attr::array)?;
    transfer(cx, op, &value.shape)?.write(cx, op, base, &value)
}
