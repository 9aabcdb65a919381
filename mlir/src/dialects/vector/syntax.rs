//! The custom syntax of the vector ops whose text leaves out the type of a result.

use crate::dialects::prelude::*;

/// `f32 from vector<4xf32>`, or before LLVM 18 the source's type alone.
pub fn extract(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$source mixed($dynamic,static_position) :")?;
    let first = p.ty()?;
    let (source, result) = if p.eat("from") {
        (p.ty()?, first)
    } else {
        let depth = state.attributes.get("static_position").and_then(Attr::array).map_or(0, <[_]>::len);
        let result = match first.shape().get(depth..).unwrap_or_default() {
            [] => first.element().clone(),
            rest => Type::vector(rest, first.element().clone()),
        };
        (first, result)
    };
    state.result_types.push(result);
    p.check_types(&state.group("source"), &[source])
}

pub fn shuffle(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$lhs , $rhs $mask : type($lhs) { , type($rhs) }?")?;
    let source = p.type_of(state.group("lhs")[0])?;
    let length = state.attributes.get("mask").and_then(Attr::array).map_or(0, <[_]>::len) as i64;
    let shape = [&[length], source.shape().get(1..).unwrap_or_default()].concat();
    state.result_types.push(Type::vector(&shape, source.element().clone()));
    Ok(())
}

pub fn to_elements(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$source : type($source)")?;
    let source = p.type_of(state.group("source")[0])?;
    let count = source.scalar_count().map_or(0, |count| count.min(state.named_results as u64));
    state.result_types.extend((0..count).map(|_| source.element().clone()));
    Ok(())
}

/// The attributes come first, and may be an alias.
pub fn contract(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    if p.peek() == b'#'
        && let Attr::Dictionary(attributes) = p.attribute()?
    {
        state.attributes.0.extend(attributes.0.iter().cloned());
    }
    p.format(state, "$lhs , $rhs , $acc : type($lhs) , type($rhs) into type($acc,result)")
}

pub fn outer_product(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$lhs , $rhs { , $acc }? : type($lhs) , type($rhs)")?;
    let lhs = p.type_of(state.group("lhs")[0])?;
    let rhs = p.type_of(state.group("rhs")[0])?;
    state.result_types.push(Type::vector(&[lhs.shape(), rhs.shape()].concat(), lhs.element().clone()));
    Ok(())
}

pub fn transfer_write(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$value , $base [ $indices ] { , $mask }? : type($value) , type($base)")?;
    let base = p.type_of(state.group("base")[0])?;
    if base.is_tensor() {
        state.result_types.push(base);
    }
    Ok(())
}
