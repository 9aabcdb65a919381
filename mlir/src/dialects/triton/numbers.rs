//! Triton's own elementwise ops, and its ops that print and assert.

use super::memory::Places;
use super::shapes;
use super::tile::{self, Tile, team_of};
use super::types::pointee;
use crate::dialects::arith::{self, RoundingMode, float_math};
use crate::dialects::prelude::*;
use crate::dialects::runtime;
use ir::{FindingKind, Id, Message};

pub fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if pointee(op.result_type()?).is_some() {
        Places::of_pointers(cx, op, 0)?;
        return shapes::same_elements(cx, op);
    }
    arith::bitcast(cx, op)
}

/// A conversion to an 8-bit float saturates, as it does on both vendors' chips.
pub fn convert_float(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let from = cx.operands(op).type_of(0)?.scalar()?;
    let to = op.result_type()?.scalar()?;
    let (ir::Type::Float(_), ir::Type::Float(format)) = (from, to) else { return Err(op.invalid("converts floats")) };
    let truncates = op.attr("rounding").is_some() && op.enum_case("rounding", &["rtz", "rtne"])? == "rtz";
    let mode = if truncates { RoundingMode::TowardZero } else { RoundingMode::NearestEven };
    lower_elementwise(cx, op, |b, [x]| {
        let mut wide = b.widen(x, false);
        if to.bits() == 8 {
            wide = float_math::limit_magnitude(b, wide, format.to_f64(format.largest()));
        }
        mode.narrow(b, wide, to)
    })
}

pub fn clamp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let propagates = op.required_attr("propagateNan", |attr| {
        Some(attr.int().map_or(attr.keyword() == Some("all"), |bits| bits != 0))
    })?;
    let ops = if propagates { [Binary::Maximum, Binary::Minimum] } else { [Binary::MaxNum, Binary::MinNum] };
    lower_elementwise(cx, op, |b, operands| arith::saturate::clamp(b, ops, operands))
}

pub fn call_library(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = op.text("symbol")?;
    runtime::call(cx, op, name).unwrap_or_else(|| Err(op.unsupported(format!("with the function `{name}`"))))
}

pub fn assert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let shape = cx.operands(op).type_of(0)?.shape();
    let owns = team_of(cx, op)?.owns(&mut cx.b, shape.iter().product());
    let message = op.text("message")?;
    for condition in Tile::numbers(cx, op, 0, shape)? {
        let holds = cx.b.is_nonzero(condition);
        let fails = cx.b.not(holds);
        let fails = cx.b.and(fails, owns);
        cx.b.check(fails, FindingKind::Assertion, || Message::text(message));
    }
    Ok(())
}

/// Prints a line for each element, in Triton's format.
pub fn print(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let team = team_of(cx, op)?;
    let prefix = Message::escape(op.text("prefix")?);
    let signed = op.optional_attr("isSigned", Attr::ints)?.unwrap_or_default();
    let program = [0, 1, 2].map(|axis| cx.b.id(Id::Workgroup(axis)));
    let print_owned = |cx: &mut Lowering, count: i64, messages: Vec<Message>| {
        let owns = team.owns(&mut cx.b, count);
        control::when(cx, owns, |cx| {
            messages.iter().for_each(|message| cx.b.print(message.clone()));
            Ok(())
        })
    };
    if op.operands.is_empty() {
        return print_owned(cx, 1, vec![Message::new(format!("pid (%ld, %ld, %ld){prefix}\n"), &program)]);
    }
    for (position, &id) in op.operands.iter().enumerate() {
        let tile = Tile::operand(cx, op, id)?;
        let index: Vec<String> = tile.shape.iter().map(|size| format!("%{}ld", (size - 1).to_string().len())).collect();
        let operand = if op.operands.len() > 1 { format!("(operand {position}) ") } else { String::new() };
        let mut messages = Vec::new();
        for register in 0..tile.registers() {
            let (conversion, value) =
                printed(&mut cx.b, &tile.element(register), op.flag("hex"), signed.get(position) != Some(&0));
            let format = format!("pid (%ld, %ld, %ld) idx ({}){prefix}{operand}{conversion}\n", index.join(", "));
            let index = tile::index_of(&mut cx.b, team, &tile.shape, register);
            messages.push(Message::new(format, &[&program[..], &index, &[value]].concat()));
        }
        print_owned(cx, tile.count(), messages)?;
    }
    Ok(())
}

/// The conversion that prints an element, and its argument.
fn printed(b: &mut Builder, element: &[Value], as_hex: bool, signed: bool) -> (String, Value) {
    let value = element[0];
    let ty = b.type_of(value);
    match *element {
        [buffer, offset] => ("0x%lx".into(), b.address(buffer, offset)),
        _ if as_hex => (format!("0x%0{}lx", ty.bits().div_ceil(4)), b.bits(value, 0, ir::Type::I64)),
        _ if ty.is_float() => ("%f".into(), b.widen(value, false)),
        _ if signed && ty != ir::Type::BOOL => ("%ld".into(), b.resize(value, ir::Type::I64, true)),
        _ => ("%lu".into(), b.resize(value, ir::Type::I64, false)),
    }
}
