//! Calls, by name and through pointers.

use super::attributes::written_by_value;
use super::call_graph::CallGraph;
use super::{allocate, bytes, layout, recursion};
use crate::dialects::func::call_function;
use crate::dialects::prelude::*;
use crate::dialects::runtime;
use crate::syntax::Symbol;
use ir::{FindingKind, Message};

/// Functions have addresses in the null buffer, this many bytes apart, in the order of the symbol table.
const FUNCTION_SIZE: i64 = 16;

pub fn function_pointer(cx: &mut Lowering, function: &Symbol) -> Pointer {
    let position = CallGraph::of(cx).position(function) as i64;
    let null = cx.b.constant(ir::Type::Buffer, 0);
    Pointer::new(null, cx.b.index((position + 1) * FUNCTION_SIZE), MemorySpace::Global)
}

pub fn call(cx: &mut Lowering, op: &Operation) -> Result<()> {
    refusal::deferred(cx, op, |cx| {
        if op.attr("callee").is_none() {
            return call_indirect(cx, op);
        }
        if let Some(lowered) = runtime::call_in_place_of_body(cx, op, op.text("callee")?) {
            return lowered;
        }
        match call::resolve(cx, op, "callee") {
            Ok(function) if function.is_function() => {
                let results = call_with(cx, op, &function, &op.operands)?;
                cx.set_results(op, &results)
            }
            _ => call_function(cx, op),
        }
    })
}

pub fn call_intrinsic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = op.text("intrin")?;
    let unknown = || Err(op.unsupported(format!("with the intrinsic `{name}`")));
    refusal::deferred(cx, op, |cx| runtime::call(cx, op, name).unwrap_or_else(unknown))
}

fn call_with<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    function: &Symbol<'m>,
    operands: &[ValueId],
) -> Result<Vec<Val>> {
    let args = cx.values.get_all(operands)?;
    let mut args = promises::with_attributes(&mut cx.b, op, "arg_attrs", &args);
    let results = stack::in_frame(cx, |cx| {
        for (position, arg) in args.iter_mut().enumerate() {
            *arg = own_copy(cx, function, position, arg.clone())?;
        }
        match CallGraph::of(cx).cycle_of(function) {
            Some(cycle) => recursion::call(cx, function, cycle, &args),
            None => call::inline(cx, function, &args),
        }
    })?;
    Ok(promises::with_attributes(&mut cx.b, op, "res_attrs", &results))
}

/// `val`, or a copy of the struct behind it if that is passed by value.
pub fn own_copy(cx: &mut Lowering, function: &Symbol, position: usize, val: Val) -> Result<Val> {
    let (Some(ty), &Val::Pointer(source)) = (written_by_value(function, position), &val) else { return Ok(val) };
    let layout = layout::TypeLayout::of(ty)?;
    let length = cx.b.index(layout.size as i64);
    let copy = allocate::stack_buffer(cx, &format!("the copy of argument {position}"), length, ty);
    bytes::copy(cx, [source, copy], length, layout.align, false)?;
    Ok(Pointer { space: source.space, ..copy }.into())
}

/// Tries each function of the right type whose address is taken.
fn call_indirect(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = cx.operands(op).pointer(0)?;
    let address = cx.b.address(pointer.buffer, pointer.offset);
    let operands = &op.operands[1..];
    let argument_types = operands.iter().map(|&id| cx.values.type_of(id)).collect::<Result<Vec<_>>>()?;
    let mut results = op.results.iter().map(|result| constant::zero(cx, &result.ty)).collect::<Result<Vec<_>>>()?;
    let mut is_unmatched = cx.b.bool(true);
    for &position in &CallGraph::of(cx).address_taken {
        let function = cx.symbols.all[position].clone();
        let signature = function.op.signature()?;
        let takes_arguments = signature.inputs.iter().eq(argument_types.iter().copied());
        if !takes_arguments || !signature.results.iter().eq(op.results.iter().map(|result| &result.ty)) {
            continue;
        }
        let candidate = function_pointer(cx, &function).offset;
        let is_called = cx.b.compare(Compare::Eq, address, candidate);
        results = control::branch(cx, is_called, |cx, is_called| {
            if !is_called {
                return Ok(results.clone());
            }
            refusal::deferred(cx, op, |cx| {
                let results = call_with(cx, op, &function, operands)?;
                cx.set_results(op, &results)
            })?;
            op.results.iter().map(|result| cx.values.get(result.id)).collect()
        })?;
        let is_other = cx.b.not(is_called);
        is_unmatched = cx.b.and(is_unmatched, is_other);
    }
    cx.b.check(is_unmatched, FindingKind::UndefinedBehavior, || {
        Message::text("this calls a pointer that is not to a function of the call's type")
    });
    cx.set_results(op, &results)
}
