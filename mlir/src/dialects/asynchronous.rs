//! The `async` dialect, as host programs use it around their launches.
//!
//! A token is that of a task. An `!async.value` is an aggregate of its token and its payload.

use super::prelude::*;
use crate::syntax::{Argument, OperandRef};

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

/// The tokens of operands that are tokens or `!async.value`s.
pub fn tokens(cx: &Lowering, op: &Operation, operands: &[ValueId]) -> Result<Vec<Value>> {
    let token = |&id: &ValueId| {
        let first = cx.values.get(id)?.ir_values().first().copied();
        first
            .filter(|&token| cx.b.type_of(token) == ir::Type::I32)
            .ok_or_else(|| cx.operands(op).mistyped(id, "a token"))
    };
    operands.iter().map(token).collect()
}

fn payload(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<Val> {
    match cx.operands(op).get(which)? {
        Val::Aggregate(parts) if parts.len() == 2 => Ok(parts[1].clone()),
        _ => Err(cx.operands(op).mistyped(which, "an `!async.value`")),
    }
}

fn execute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let dependencies = tokens(cx, op, &op.operands)?;
    let arguments = op.group("values").iter().map(|&id| payload(cx, op, id)).collect::<Result<Vec<_>>>()?;
    let (token, yielded) = tasks::spawn(cx, &dependencies, |cx| cx.lower_region(op.region(0)?, &arguments))?;
    let mut results = vec![Val::from(token)];
    results.extend(yielded.into_iter().map(|payload| Val::Aggregate([token.into(), payload].into())));
    cx.set_results(op, &results)
}

fn wait(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let awaited = tokens(cx, op, &op.operands)?;
    tasks::wait(&mut cx.b, &awaited);
    if op.results.is_empty() {
        return Ok(());
    }
    cx.set_result(op, payload(cx, op, "awaited")?)
}
