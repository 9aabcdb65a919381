//! The custom syntax of the llvm ops that fit no format.

use crate::dialects::prelude::*;

/// Reads the linkage, calling convention or flags that stand before the byte `end`, as unit attributes.
fn keywords(p: &mut Parser, state: &mut OperationState, end: &[u8]) -> Result<()> {
    while !end.contains(&p.peek()) {
        state.set(p.word()?, Attr::Unit);
        if p.peek() == b'(' {
            p.skip_brackets()?;
        }
        p.eat("|");
    }
    Ok(())
}

pub fn function(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    keywords(p, state, b"@")?;
    p.format(state, "symbol signature clauses { region }?")
}

/// A string's type may be left out.
pub fn global(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    keywords(p, state, b"@")?;
    p.format(state, "symbol ( { typed($value) }? ) clauses { : $global_type }? { region }?")
}

pub fn call(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    keywords(p, state, b"@%")?;
    if p.peek() == b'%' {
        return p.format(state, "$arguments ( $arguments ) clauses : type , signature").and_then(|()| results(state));
    }
    p.format(state, "$callee")?;
    arguments(p, state)
}

pub fn call_intrinsic(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$intrin")?;
    arguments(p, state)
}

/// The types of a call may carry attributes, as those of a function do.
fn arguments(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "( $arguments ) clauses")?;
    bundles(p)?;
    p.format(state, ": signature")?;
    results(state)?;
    match state.attributes.get("function_type").and_then(Attr::ty).map(Type::kind) {
        Some(TypeKind::Function { inputs, .. }) => p.check_types(&state.group("arguments"), inputs),
        _ => Ok(()),
    }
}

/// Gives a call the results of its signature.
fn results(state: &mut OperationState) -> Result<()> {
    if let Some(TypeKind::Function { results, .. }) =
        state.attributes.get("function_type").and_then(Attr::ty).map(Type::kind)
    {
        state.result_types.extend(results.iter().cloned());
    }
    Ok(())
}

/// A call's operand bundles only inform the optimiser.
fn bundles(p: &mut Parser) -> Result<()> {
    if p.peek() == b'[' {
        p.skip_brackets()?;
    }
    Ok(())
}

pub fn assume(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$condition")?;
    if p.peek() == b'[' {
        let mut tags = Vec::new();
        let sizes = p.list("[]", |p| {
            tags.push(p.attribute()?);
            let earlier = state.group("bundles").len();
            p.format(state, "( $bundles { : types }? )")?;
            Ok((state.group("bundles").len() - earlier) as i64)
        })?;
        state.set("op_bundle_tags", Attr::Array(tags.into()));
        state.set("op_bundle_sizes", Attr::of_ints(sizes));
    }
    p.format(state, ": type($condition)")
}

pub fn element_pointer(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    keywords(p, state, b"%")?;
    p.format(state, "$base mixed($indices,rawConstantIndices) : functional { , $elem_type }?")
}

pub fn extract_value(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$container $position : type($container)")?;
    let position = state.attributes.get("position").and_then(Attr::ints).unwrap_or_default();
    let part = |ty: Type, at: i64| match ty.kind() {
        TypeKind::Struct { fields, .. } => fields.get(usize::try_from(at).ok()?).cloned(),
        TypeKind::Array(_, element) => Some(element.clone()),
        _ => None,
    };
    let result = position.into_iter().try_fold(p.type_of(state.group("container")[0])?, part);
    state.result_types.push(result.ok_or_else(|| Error::invalid("this type has no part at that position"))?);
    Ok(())
}

/// Before LLVM 17 the pointer's type may give that of the result.
pub fn load(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "?volatile $pointer clauses : type($pointer) { -> type(result) }?")?;
    let pointer = p.type_of(state.group("pointer")[0])?;
    if state.result_types.is_empty()
        && let TypeKind::Pointer { pointee: Some(pointee), .. } = pointer.kind()
    {
        state.result_types.push(pointee.clone());
    }
    Ok(())
}

pub fn compare_exchange(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "clauses $pointer , $expected , $value clauses : type { , type($expected,$value) }?")?;
    let fields = vec![p.type_of(state.group("value")[0])?, Type::int(1)];
    state.result_types.push(Type::new(TypeKind::Struct { fields, packed: false }));
    Ok(())
}
