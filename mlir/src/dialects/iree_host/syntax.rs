//! Types that carry their dynamic sizes, and results that are tied to operands.

use super::type_name;
use crate::dialects::prelude::*;
use crate::syntax::Argument;

/// Reads the `{%a, %b}` that follows `ty` if it has dynamic sizes, into the operands `group`.
pub fn sizes_of(p: &mut Parser, state: &mut OperationState, ty: &Type, group: &str) -> Result<()> {
    if ty.shape().contains(&DYNAMIC) || type_name(ty) == "stream.resource" {
        state.add(group, p.list("{}", Parser::operand)?);
    }
    Ok(())
}

/// `tensor<?xf32>{%n}` or `!stream.resource<*>{%size}`.
pub fn sized_type(p: &mut Parser, state: &mut OperationState, group: &str) -> Result<Type> {
    let ty = p.ty()?;
    sizes_of(p, state, &ty, group)?;
    Ok(ty)
}

/// A [`sized_type`] for each of `operands`, with commas between them.
pub fn operand_types(p: &mut Parser, state: &mut OperationState, operands: &str, sizes: &str) -> Result<Vec<Type>> {
    let types = p.separated(|p| sized_type(p, state, sizes))?;
    p.check_types(&state.group(operands), &types)?;
    Ok(types)
}

/// `@executable::@export` or several in braces, and then the `[workload]`.
pub fn entry_points(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    let symbols = if p.sees("{") { p.list("{}", Parser::attribute)? } else { vec![p.attribute()?] };
    state.set("entry_points", Attr::Array(symbols.into()));
    p.format(state, "{ [ $workload ] }?")
}

/// `: (operand types) -> results`, for the operands `arguments`, whose sizes are `argument_sizes`.
pub fn function_type(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, ":")?;
    let types = p.list("()", |p| sized_type(p, state, "argument_sizes"))?;
    p.check_types(&state.group("arguments"), &types)?;
    p.expect("->")?;
    results(p, state, tied_result)
}

/// One result, or any number in parentheses. `read` returns the position of the operand that one is tied to, or -1.
pub fn results(
    p: &mut Parser,
    state: &mut OperationState,
    mut read: impl FnMut(&mut Parser, &mut OperationState) -> Result<i64>,
) -> Result<()> {
    let tied = if p.sees("(") { p.list("()", |p| read(p, state))? } else { vec![read(p, state)?] };
    state.set("tied_operands", Attr::of_ints(tied));
    Ok(())
}

/// `type`, `%operand` or `%operand as type`, with its `result_sizes`. The operand is one of the `arguments`.
pub fn tied_result(p: &mut Parser, state: &mut OperationState) -> Result<i64> {
    let mut position = -1;
    let ty = if p.peek() == b'%' {
        let operand = p.operand()?;
        let found = state.group("arguments").iter().position(|&argument| argument == operand);
        position = found.ok_or_else(|| Error::invalid("a result is tied to a value that is not an operand"))? as i64;
        if p.eat("as") { p.ty()? } else { p.type_of(operand)? }
    } else {
        p.ty()?
    };
    sizes_of(p, state, &ty, "result_sizes")?;
    state.result_types.push(ty);
    Ok(position)
}

/// `%operand as type` or `type`, for an op whose one result is always tied to the same operand.
pub fn tied_type(p: &mut Parser) -> Result<Type> {
    if p.peek() != b'%' {
        return p.ty();
    }
    let operand = p.operand()?;
    if p.eat("as") { p.ty() } else { p.type_of(operand) }
}

/// For each result of the op, the position among its `arguments` of the one that it updates in place.
pub fn tied_operands(op: &Operation) -> Result<Vec<Option<usize>>> {
    let stated = op.optional_attr("tied_operands", Attr::ints)?.unwrap_or_default();
    let mut tied: Vec<_> = stated.into_iter().map(|position| usize::try_from(position).ok()).collect();
    let arguments = op.group("arguments").len();
    op.require(tied.iter().flatten().all(|&position| position < arguments), "ties a result to no operand")?;
    tied.resize(op.results.len(), None);
    Ok(tied)
}

/// `with(%outer as %inner: type{%size}, …)`, which gives the `arguments` new names in the next region.
pub fn captures(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.expect("with")?;
    p.list("()", |p| {
        let operand = p.operand()?;
        state.add("arguments", [operand]);
        p.expect("as")?;
        let name = p.value_name()?;
        p.expect(":")?;
        let ty = sized_type(p, state, "argument_sizes")?;
        p.check_type(operand, &ty)?;
        state.arguments.push(Argument { name, ty });
        Ok(())
    })?;
    Ok(())
}
