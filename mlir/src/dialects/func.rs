//! The `func` dialect.

use super::prelude::*;
use super::runtime;

pub const FUNCTION: &str = "symbol signature { region }?";
pub const CALL: &str = "$callee ( $arguments ) : functional";

pub static OPS: &[OpDef] = &[
    declaration("func.func", "", FUNCTION),
    op("func.call", "arguments*", CALL, call_function),
    terminator("func.return"),
    op("func.constant", "", "$value : type(result)", constant),
    op("func.call_indirect", "callee arguments*", "$callee ( $arguments ) : functional($arguments)", call_indirect),
];

/// Lowers an op that calls its attribute `callee` with its operands. A function with no body may be a runtime's.
pub fn call_function(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let callee = call::resolve(cx, op, "callee");
    if let Ok(function) = &callee
        && function.is_function()
    {
        let args = arrays::consume_operands(cx, op, &op.operands)?;
        let args = promises::with_attributes(&mut cx.b, op, "arg_attrs", &args);
        let results = stack::in_frame(cx, |cx| call::inline(cx, function, &args))?;
        let results = promises::with_attributes(&mut cx.b, op, "res_attrs", &results);
        return cx.set_results(op, &results);
    }
    let name = op.text("callee")?;
    if let Some(lowered) = runtime::call(cx, op, name) {
        return lowered;
    }
    callee?;
    Err(Error::unsupported(format!("`@{name}` has no body here, and warpcheck does not know it")))
}

/// A function as a value is its position among the symbols.
fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let function = call::resolve(cx, op, "value")?;
    let position = cx.symbols.all.iter().position(|symbol| std::ptr::eq(symbol.op, function.op));
    let position = cx.b.index(position.unwrap_or_default() as i64);
    cx.set_result(op, position)
}

fn call_indirect(cx: &mut Lowering, op: &Operation) -> Result<()> {
    op.require(matches!(cx.operands(op).type_of("callee")?.kind(), TypeKind::Function { .. }), "needs a function")?;
    let position = cx.b.as_constant(cx.operands(op).scalar("callee")?);
    let function = match position.and_then(|position| cx.symbols.all.get(position as usize)) {
        Some(function) if function.is_function() => function.clone(),
        _ => return Err(op.unsupported("of a function that has no body or is chosen as it runs")),
    };
    let args = cx.values.get_all(op.group("arguments"))?;
    let results = stack::in_frame(cx, |cx| call::inline(cx, &function, &args))?;
    cx.set_results(op, &results)
}
