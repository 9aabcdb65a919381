//! The `func` dialect.

use super::prelude::*;

pub const FUNCTION: &str = "symbol signature { region }?";
pub const CALL: &str = "$callee ( $arguments ) : functional";

pub static OPS: &[OpDef] = &[
    declaration("func.func", "", FUNCTION),
    op("func.call", "arguments*", CALL, |cx, op| cx.call(op)),
    terminator("func.return"),
    op("func.constant", "", "$value : type(result)", constant),
    op("func.call_indirect", "callee arguments*", "$callee ( $arguments ) : functional($arguments)", call_indirect),
];

/// A function as a value is its position among the symbols.
fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let function = cx.symbol(op, "value")?;
    let position = cx.symbols.all.iter().position(|symbol| std::ptr::eq(symbol.op, function.op));
    let position = cx.b.index(position.unwrap_or_default() as i64);
    cx.give(op, position)
}

fn call_indirect(cx: &mut Lowering, op: &Operation) -> Result<()> {
    op.require(matches!(cx.type_of(op, "callee")?.kind(), TypeKind::Function { .. }), "needs a function")?;
    let function =
        cx.b.as_constant(cx.scalar(op, "callee")?).and_then(|position| cx.symbols.all.get(position as usize));
    let function = function.filter(|function| function.is_function()).cloned();
    let function = function.ok_or_else(|| op.unsupported("of a function that has no body or is chosen as it runs"))?;
    let results = cx.inline(&function, &cx.all(op.group("arguments"))?)?;
    cx.give_all(op, &results)
}
