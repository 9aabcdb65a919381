//! The `async` dialect, as host programs use it round their launches. Each task runs where it stands.

use super::prelude::*;
use crate::syntax::Argument;

pub static OPS: &[OpDef] = &[
    custom("async.execute", "dependencies* values*", parse_execute, execute),
    custom("async.await", "awaited", parse_await, wait),
    terminator("async.yield"),
];

/// The type that an `!async.value<…>` holds.
fn held(ty: &Type) -> Option<Type> {
    ty.other()?.values.first()?.ty().cloned()
}

fn parse_execute(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "{ [ $dependencies ] }?")?;
    if p.sees("(") {
        p.list("()", |p| {
            d.add("values", [p.operand()?]);
            p.expect("as")?;
            let (Argument { name, ty }, _) = p.argument()?;
            d.arguments.push(Argument { name, ty: held(&ty).unwrap_or(ty) });
            Ok(())
        })?;
    }
    d.result_types.push(Type::named("async.token"));
    p.format(d, "{ -> types(result) }? region")
}

fn parse_await(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.format(d, "$awaited :")?;
    d.result_types.extend(held(&p.ty()?));
    Ok(())
}

fn execute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let yielded = cx.region(op.region(0)?, &cx.all(op.group("values"))?)?;
    cx.give_all(op, &[vec![Val::Token], yielded].concat())
}

fn wait(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let awaited = cx.get(op, "awaited")?;
    if op.results.is_empty() { Ok(()) } else { cx.give(op, awaited) }
}
