//! IREE's `util` dialect.

pub mod global;

use super::arith::{constant, on_ints};
use super::builtin::forward;
use super::func::{CALL, FUNCTION, call_function};
use super::iree_host::{Resource, constants};
use super::prelude::*;
use warpcheck_ir::{FindingKind, Message};

pub static OPS: &[OpDef] = &[
    declaration("util.func", "", FUNCTION),
    op("util.call", "arguments*", CALL, call_function),
    terminator("util.return"),
    custom("util.assume.int", "values*", parse_assume, assume),
    op("util.optimization_barrier", "values*", "{ $values : types($values,result) }?", optimization_barrier),
    op("util.unfoldable_constant", "", "typed($value) result:$value", constant),
    op("util.align", "value alignment", "$value , $alignment : type($value,$alignment,result)", align),
    declaration("util.initializer", "", "").parsed_by(parse_initializer),
    declaration("util.global", "", "").parsed_by(global::parse),
    op("util.global.load", "", "?immutable:is_immutable $global : type(result)", global::load),
    op("util.global.store", "value", "$value , $global : type($value)", global::store),
    op("util.null", "", ": type(result)", |cx, op| {
        let null = global::null(cx, op.result_type()?)?;
        cx.set_result(op, null)
    }),
    op("util.buffer.constant", "", "{ $name }? : type(result) = typed($value)", buffer_constant),
    op("util.buffer.size", "buffer", "$buffer : type($buffer) result:index", |cx, op| {
        cx.set_result(op, Resource::operand(cx, op, "buffer")?.size)
    }),
    op("util.range.min", "values*", "$values : type($values,result)", |cx, op| extreme(cx, op, Binary::MinU)),
    op("util.range.max", "values*", "$values : type($values,result)", |cx, op| extreme(cx, op, Binary::MaxU)),
    op("util.numeric.optional_narrow", "value", "$value : type($value,result) as $semantic_type", forward),
    op("util.status.check_ok", "status", "$status { , $message }?", check_status),
];

/// What one of a dispatch's callers promises about an unsigned value.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub least: u64,
    pub most: u64,
    pub divisor: u64,
}

/// For each operand of a `util.assume.int`, what each caller promises.
pub fn assumptions(op: &Operation) -> Result<Vec<Vec<Assumption>>> {
    let one = |attr: &Attr| {
        let field = |name, default| attr.get(name).map_or(Some(default), |value| Some(value.int()? as u64));
        Some(Assumption { least: field("umin", 0)?, most: field("umax", u64::MAX)?, divisor: field("udiv", 1)?.max(1) })
    };
    let all = |attr: &Attr| attr.array().unwrap_or(std::slice::from_ref(attr)).iter().map(one).collect();
    op.required_attr("assumptions", |attr| attr.array()?.iter().map(all).collect())
}

fn parse_assume(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    let (values, assumptions): (Vec<_>, Vec<_>) =
        p.separated(|p| Ok((p.operand()?, p.attribute()?)))?.into_iter().unzip();
    state.add("values", values);
    state.set("assumptions", Attr::Array(assumptions.into()));
    p.format(state, ": types($values,result)")
}

fn assume(cx: &mut Lowering, op: &Operation) -> Result<()> {
    for (&id, callers) in op.operands.iter().zip(assumptions(op)?) {
        let value = cx.operands(op).scalar(id)?;
        let name = Message::escape(cx.values.name(id));
        let b = &mut cx.b;
        let value = b.bits(value, 0, ir::Type::I64);
        // It is enough that the promise of one caller holds.
        let mut broken = b.bool(!callers.is_empty());
        for Assumption { least, most, divisor } in callers {
            let [least, most, zero] = [least, most, 0].map(|bound| b.index(bound as i64));
            let rest = b.with_constant(Binary::RemU, value, divisor as i64);
            let too_small = b.compare(Compare::LtU, value, least);
            let too_large = b.compare(Compare::LtU, most, value);
            let indivisible = b.compare(Compare::LtU, zero, rest);
            let out_of_range = b.or(too_small, too_large);
            let any = b.or(out_of_range, indivisible);
            broken = b.and(broken, any);
        }
        b.check(broken, FindingKind::UndefinedBehavior, || {
            Message::new(format!("`{name}` is %u, which is not what the kernel assumes"), &[value])
        });
    }
    forward(cx, op)
}

/// IREE's tests pass constants off as inputs in this way. The compiler takes the result for a value that the function
/// owns, and may update it in place.
fn optimization_barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    for &id in &op.operands {
        if Resource::is_constant(cx.values.type_of(id)?) {
            Resource::operand(cx, op, id)?.unprotect(cx);
        }
    }
    forward(cx, op)
}

/// An initializer is a function with no name, no arguments and no results.
fn parse_initializer(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    let ty = Type::new(TypeKind::Function { inputs: Vec::new(), results: Vec::new() });
    state.set("function_type", Attr::Type(ty));
    p.format(state, "region")
}

fn buffer_constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = op.required_attr("value", Some)?;
    let buffer = constants::resource(cx, "the constants", value)?;
    cx.set_result(op, buffer)
}

fn extreme(cx: &mut Lowering, op: &Operation, pick: Binary) -> Result<()> {
    let mut extreme = cx.operands(op).scalar(0)?;
    let ty = cx.b.type_of(extreme);
    op.require(!ty.is_float(), "needs integers")?;
    for &id in &op.operands {
        let value = cx.operands(op).typed(id, ty)?;
        extreme = cx.b.binary(pick, extreme, value);
    }
    cx.set_result(op, extreme)
}

fn check_status(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let status = cx.operands(op).typed("status", ir::Type::I32)?;
    let message = op.optional_attr("message", Attr::text)?.unwrap_or("this status is not OK");
    let failed = cx.b.is_nonzero(status);
    cx.b.check(failed, FindingKind::Assertion, || Message::text(message));
    Ok(())
}

fn align(cx: &mut Lowering, op: &Operation) -> Result<()> {
    on_ints(cx, op, |b, [value, alignment]| {
        let below = b.with_constant(Binary::Add, alignment, -1);
        let raised = b.add(value, below);
        let mask = b.not(below);
        b.and(raised, mask)
    })
}
