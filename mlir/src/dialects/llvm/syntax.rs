//! The custom syntax of the llvm ops that fit no format.

use crate::dialects::prelude::*;

/// Reads the linkage, calling convention or flags that stand before the byte `end`, as unit attributes.
fn keywords(p: &mut Parser, d: &mut Draft, end: &[u8]) -> Result<()> {
    while !end.contains(&p.peek()) {
        d.set(p.word()?, Attr::Unit);
        if p.peek() == b'(' {
            p.skip_brackets()?;
        }
        p.eat("|");
    }
    Ok(())
}

pub fn function(p: &mut Parser, d: &mut Draft) -> Result<()> {
    keywords(p, d, b"@")?;
    p.format(d, "symbol signature clauses { region }?")
}

/// A string's type may be left out.
pub fn global(p: &mut Parser, d: &mut Draft) -> Result<()> {
    keywords(p, d, b"@")?;
    p.format(d, "symbol ( { typed($value) }? ) clauses { : $global_type }? { region }?")
}

pub fn call(p: &mut Parser, d: &mut Draft) -> Result<()> {
    keywords(p, d, b"@%")?;
    if p.peek() == b'%' {
        return Err(Error::unsupported("warpcheck cannot run a call through a pointer"));
    }
    p.format(d, "$callee")?;
    arguments(p, d)
}

pub fn call_intrinsic(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "$intrin")?;
    arguments(p, d)
}

/// The types of a call may carry attributes, as those of a function do.
fn arguments(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "( $arguments ) clauses")?;
    bundles(p)?;
    p.format(d, ": signature")?;
    let signature = d.attributes.get("function_type").and_then(Attr::ty).cloned();
    let Some(TypeKind::Function { inputs, results }) = signature.as_ref().map(Type::kind) else { return Ok(()) };
    d.result_types.extend(results.iter().cloned());
    p.check_types(&d.group("arguments"), inputs)
}

/// Operand bundles only tell the optimiser what it may assume.
fn bundles(p: &mut Parser) -> Result<()> {
    if p.peek() == b'[' { p.skip_brackets().map(drop) } else { Ok(()) }
}

pub fn assume(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "$condition")?;
    bundles(p)?;
    p.format(d, ": type($condition)")
}

pub fn element_pointer(p: &mut Parser, d: &mut Draft) -> Result<()> {
    keywords(p, d, b"%")?;
    p.format(d, "$base mixed($indices,rawConstantIndices) : functional { , $elem_type }?")
}

pub fn extract_value(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "$container $position : type($container)")?;
    let position = d.attributes.get("position").and_then(Attr::ints).unwrap_or_default();
    let part = |ty: Type, at: i64| match ty.kind() {
        TypeKind::Struct { fields, .. } => fields.get(usize::try_from(at).ok()?).cloned(),
        TypeKind::Array(_, element) => Some(element.clone()),
        _ => None,
    };
    let result = position.into_iter().try_fold(p.type_of(d.group("container")[0])?, part);
    d.result_types.push(result.ok_or_else(|| Error::invalid("this type has no part at that position"))?);
    Ok(())
}

/// Before LLVM 17 the pointer's type may give that of the result.
pub fn load(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "?volatile $pointer clauses : type($pointer) { -> type(result) }?")?;
    if let (TypeKind::Pointer { pointee, .. }, []) = (p.type_of(d.group("pointer")[0])?.kind(), &d.result_types[..]) {
        d.result_types.extend(pointee.clone());
    }
    Ok(())
}

pub fn compare_exchange(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "clauses $pointer , $expected , $value clauses : type { , type($expected,$value) }?")?;
    let fields = vec![p.type_of(d.group("value")[0])?, Type::int(1)];
    d.result_types.push(Type::new(TypeKind::Struct { fields, packed: false }));
    Ok(())
}
