//! The `async` dialect, as host programs use it around their launches. Each task runs at once, in order.

use super::prelude::*;
use crate::syntax::Argument;

pub static OPS: &[OpDef] = &[
    custom("async.execute", "dependencies* values*", parse_execute, execute),
    custom("async.await", "awaited", parse_await, wait),
    terminator("async.yield"),
];

/// The `T` of an `!async.value<T>`.
fn payload_type(ty: &Type) -> Option<Type> {
    ty.other()?.values.first()?.ty().cloned()
}

fn parse_execute(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "{ [ $dependencies ] }?")?;
    if p.sees("(") {
        p.list("()", |p| {
            state.add("values", [p.operand()?]);
            p.expect("as")?;
            let Argument { name, ty } = p.argument()?;
            state.arguments.push(Argument { name, ty: payload_type(&ty).unwrap_or(ty) });
            Ok(())
        })?;
    }
    state.result_types.push(Type::named("async.token"));
    p.format(state, "{ -> types(result) }? region")
}

fn parse_await(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$awaited :")?;
    if let Some(ty) = payload_type(&p.ty()?) {
        state.result_types.push(ty);
    }
    Ok(())
}

fn execute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let yielded = cx.lower_region(op.region(0)?, &cx.values.get_all(op.group("values"))?)?;
    cx.set_results(op, &[vec![Val::Token], yielded].concat())
}

fn wait(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let awaited = cx.operands(op).get("awaited")?;
    if op.results.is_empty() { Ok(()) } else { cx.set_result(op, awaited) }
}
