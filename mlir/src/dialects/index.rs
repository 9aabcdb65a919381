//! The `index` dialect.

use super::arith::{CAST, Class, constant, convert, int_comparison, integer, on_ints};
use super::prelude::*;
use crate::lower::divide;

const fn binary(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "lhs rhs", "$lhs , $rhs result:index", lower)
}

pub static OPS: &[OpDef] = &[
    binary("index.add", |cx, op| integer(cx, op, Binary::Add)),
    binary("index.sub", |cx, op| integer(cx, op, Binary::Sub)),
    binary("index.mul", |cx, op| integer(cx, op, Binary::Mul)),
    binary("index.divs", |cx, op| integer(cx, op, Binary::DivS)),
    binary("index.divu", |cx, op| integer(cx, op, Binary::DivU)),
    binary("index.rems", |cx, op| integer(cx, op, Binary::RemS)),
    binary("index.remu", |cx, op| integer(cx, op, Binary::RemU)),
    binary("index.mins", |cx, op| integer(cx, op, Binary::MinS)),
    binary("index.minu", |cx, op| integer(cx, op, Binary::MinU)),
    binary("index.maxs", |cx, op| integer(cx, op, Binary::MaxS)),
    binary("index.maxu", |cx, op| integer(cx, op, Binary::MaxU)),
    binary("index.shl", |cx, op| integer(cx, op, Binary::Shl)),
    binary("index.shrs", |cx, op| integer(cx, op, Binary::ShrS)),
    binary("index.shru", |cx, op| integer(cx, op, Binary::ShrU)),
    binary("index.and", |cx, op| integer(cx, op, Binary::And)),
    binary("index.or", |cx, op| integer(cx, op, Binary::Or)),
    binary("index.xor", |cx, op| integer(cx, op, Binary::Xor)),
    binary("index.ceildivs", |cx, op| on_ints(cx, op, divide::ceil_signed)),
    binary("index.ceildivu", |cx, op| on_ints(cx, op, divide::ceil_unsigned)),
    binary("index.floordivs", |cx, op| on_ints(cx, op, divide::floor)),
    op("index.casts", "in", CAST, |cx, op| convert(cx, op, [Class::Int; 2], true)),
    op("index.castu", "in", CAST, |cx, op| convert(cx, op, [Class::Int; 2], false)),
    op("index.cmp", "lhs rhs", "$pred ( $lhs , $rhs ) result:i1", |cx, op| int_comparison(cx, op, "pred")),
    op("index.constant", "", "$value result:index", constant),
    op("index.bool.constant", "", "$value result:i1", constant),
    op("index.sizeof", "", "result:index", size_of),
];

fn size_of(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let bits = cx.b.index(cx.execution.index_type.bits().into());
    cx.set_result(op, bits)
}
