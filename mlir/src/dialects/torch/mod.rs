//! A small part of the `torch` dialect: control flow, creation, and elementwise ops, none of them in place.
//!
//! A `!torch.int` is an `i64`, a `!torch.float` an `f64`, a list an aggregate, and `None` a token.

mod elementwise;
mod tensors;

use super::builtin::{forward, forward_first};
use super::prelude::*;
use super::scf;
use crate::entry::Convention;
use crate::syntax::{Shaped, Signedness};

const ATEN: &str = "$args : types($args) -> type(result)";
const CAST: &str = "$args : type($args) to type(result)";
const LITERAL: &str = "( typed($value) ) : type(result)";

const fn aten(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "args*", ATEN, lower)
}

pub static OPS: &[OpDef] = &[
    op("torch.constant.int", "", "$value result:!torch.int", |cx, op| constant(cx, op, ir::Type::I64)),
    op("torch.constant.float", "", "$value result:!torch.float", |cx, op| constant(cx, op, ir::Type::F64)),
    op("torch.constant.bool", "", "$value result:!torch.bool", |cx, op| constant(cx, op, ir::Type::BOOL)),
    op("torch.constant.none", "", "result:!torch.none", |cx, op| cx.set_result(op, Val::Token)),
    op("torch.constant.device", "", "$value result:!torch.Device", |cx, op| cx.set_result(op, Val::Token)),
    op("torch.prim.ListConstruct", "args*", "$args : functional", |cx, op| {
        cx.set_result(op, Val::Aggregate(cx.values.get_all(&op.operands)?.into()))
    }),
    // Control flow.
    op("torch.prim.If", "condition", "$condition -> types(result) region else region", scf::lower_if),
    terminator("torch.prim.If.yield"),
    op(
        "torch.prim.Loop",
        "trip_count condition initial*",
        "$trip_count , $condition , init ( $initial ) region : functional",
        repeat,
    ),
    terminator("torch.prim.Loop.condition")
        .with_format("condition next*", "$condition , iter ( { $next : types($next) }? )"),
    // The same value under another type.
    op("torch.derefine", "args*", CAST, forward),
    op("torch.tensor_static_info_cast", "args*", CAST, forward),
    op("torch.copy.to_tensor", "args*", "$args : type(result)", forward),
    op("torch.copy.to_vtensor", "args*", "$args : type(result)", forward),
    aten("torch.aten.clone", forward_first),
    // Creation.
    op("torch.tensor.literal", "", LITERAL, tensors::literal),
    op("torch.vtensor.literal", "", LITERAL, tensors::literal),
    aten("torch.aten.zeros", |cx, op| tensors::filled(cx, op, Some(0.0))),
    aten("torch.aten.ones", |cx, op| tensors::filled(cx, op, Some(1.0))),
    aten("torch.aten.full", |cx, op| tensors::filled(cx, op, None)),
    aten("torch.aten.zeros_like", |cx, op| tensors::filled(cx, op, Some(0.0))),
    aten("torch.aten.ones_like", |cx, op| tensors::filled(cx, op, Some(1.0))),
    aten("torch.aten.full_like", |cx, op| tensors::filled(cx, op, None)),
    aten("torch.aten.arange", |cx, op| tensors::range(cx, op, 1)),
    aten("torch.aten.arange.start", |cx, op| tensors::range(cx, op, 2)),
    aten("torch.aten.arange.start_step", |cx, op| tensors::range(cx, op, 3)),
    aten("torch.prim.NumToTensor.Scalar", tensors::from_number),
    // Parts and conversions.
    aten("torch.aten.select.int", tensors::select),
    aten("torch.aten.size.int", tensors::size),
    aten("torch.aten.to.dtype", tensors::convert),
    aten("torch.aten.item", tensors::item),
    aten("torch.aten.Bool.*", tensors::item),
    aten("torch.aten.Int.*", tensors::item),
    aten("torch.aten.Float.*", tensors::item),
    // Elementwise ops, on tensors and on numbers.
    aten("torch.aten.add.*", elementwise::lower),
    aten("torch.aten.sub.*", elementwise::lower),
    aten("torch.aten.rsub.Scalar", elementwise::lower),
    aten("torch.aten.mul.*", elementwise::lower),
    aten("torch.aten.div.*", elementwise::lower),
    aten("torch.aten.maximum", elementwise::lower),
    aten("torch.aten.minimum", elementwise::lower),
    aten("torch.aten.eq.*", elementwise::lower),
    aten("torch.aten.ne.*", elementwise::lower),
    aten("torch.aten.lt.*", elementwise::lower),
    aten("torch.aten.le.*", elementwise::lower),
    aten("torch.aten.gt.*", elementwise::lower),
    aten("torch.aten.ge.*", elementwise::lower),
    aten("torch.aten.where.self", elementwise::lower),
    aten("torch.aten.__not__", elementwise::lower),
    aten("torch.aten.neg", elementwise::lower),
    aten("torch.aten.neg.*", elementwise::lower),
    aten("torch.aten.abs", elementwise::lower),
    aten("torch.aten.relu", elementwise::lower),
    aten("torch.aten.sqrt", elementwise::lower),
    aten("torch.aten.exp", elementwise::lower),
    aten("torch.aten.log", elementwise::lower),
    aten("torch.aten.tanh", elementwise::lower),
];

pub struct TorchConvention;

impl Convention for TorchConvention {
    fn builtin_type(&self, ty: &Type) -> Option<Type> {
        builtin(ty)
    }
}

/// The builtin type for a torch type. A tensor must state its sizes and its dtype.
pub fn builtin(ty: &Type) -> Option<Type> {
    let torch = ty.other()?;
    Some(match (torch.name.strip_prefix("torch.")?, &torch.values[..]) {
        ("int", _) => Type::int(64),
        ("float", _) => ir::Type::F64.into(),
        ("bool", _) => Type::int(1),
        ("tensor" | "vtensor", [shape, element]) => {
            Type::new(TypeKind::Tensor(Shaped::new(&shape.ints()?, signless(element.ty()?)?)))
        }
        _ => return None,
    })
}

/// Integers here are all read as signed.
fn signless(element: &Type) -> Option<Type> {
    match element.kind() {
        TypeKind::Float(_) | TypeKind::Int(_, Signedness::Signed | Signedness::Signless) => {
            Some(element.scalar().ok()?.into())
        }
        _ => None,
    }
}

/// The refusal of a use of an op that is not in the subset.
fn outside_subset(op: &Operation, with: &str) -> Error {
    registry().with_hint(&op.name, op.unsupported(with))
}

fn constant(cx: &mut Lowering, op: &Operation, ty: ir::Type) -> Result<()> {
    let value = constant::value(cx, op.required_attr("value", Some)?, &ty.into())?;
    cx.set_result(op, value)
}

/// One op is both kinds of loop: it ends after its trip count, or when its body yields false.
fn repeat(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let trip_count = cx.operands(op).index("trip_count")?;
    let condition = cx.operands(op).condition("condition")?;
    let initial = [vec![cx.b.index(0).into(), condition.into()], cx.values.get_all(op.group("initial"))?].concat();
    let head = |cx: &mut Lowering, mut carried: Vec<Val>| {
        let iteration = carried[0].ir_values()[0];
        let condition = carried.remove(1).ir_values()[0];
        let is_within_count = cx.b.compare(Compare::LtS, iteration, trip_count);
        Ok((cx.b.and(is_within_count, condition), carried))
    };
    let results = control::while_loop(cx, &initial, head, |cx, arguments| {
        let next_iteration = cx.b.with_constant(Binary::Add, arguments[0].ir_values()[0], 1);
        Ok([vec![next_iteration.into()], cx.lower_region(op.region(0)?, arguments)?].concat())
    })?;
    cx.set_results(op, &results[1..])
}
