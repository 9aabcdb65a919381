//! The libraries that `mlir-runner` loads, with their exact formats.

use super::{descriptor, printing};
use crate::dialects::memref;
use crate::dialects::prelude::*;
use ir::Message;

pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        "printI64" => print(cx, op, "%d"),
        "printU64" => print(cx, op, "%u"),
        "printF32" | "printF64" => print(cx, op, "%g"),
        "printF16" => print_bits(cx, op, ir::Type::F16),
        "printBF16" => print_bits(cx, op, ir::Type::BF16),
        "printOpen" => print(cx, op, "( "),
        "printClose" => print(cx, op, " )"),
        "printComma" => print(cx, op, ", "),
        "printNewline" => print(cx, op, "\n"),
        "printString" => print_string(cx, op),
        "printf" => printing::variadic(cx, op),
        "vprintf" => printing::from_struct(cx, op),
        _ if starts(&["printMemrefShape"]) => print_header(cx, op).map(drop),
        _ if starts(&["printMemref"]) => print_memref(cx, op),
        _ if starts(&["fillResource", "fillF32Buffer", "fillI32Buffer"]) => memref::fill(cx, op, 0),
        _ => return None,
    })
}

fn print_text(cx: &mut Lowering, text: &str) {
    cx.b.print(Message::text(text));
}

fn print(cx: &mut Lowering, op: &Operation, format: &str) -> Result<()> {
    printing::printf(cx, op, format, &Val::flatten(&cx.values.get_all(&op.operands)?))
}

fn print_string(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let text = printing::text(cx, op, cx.operands(op).pointer(0)?)?;
    print_text(cx, &text);
    Ok(())
}

fn print_bits(cx: &mut Lowering, op: &Operation, ty: ir::Type) -> Result<()> {
    let number = cx.b.bits(cx.operands(op).scalar(0)?, 0, ty);
    printing::printf(cx, op, "%g", &[number])
}

/// The array to print: a memref, a tensor, or a rank and a descriptor of the type that the function's name ends in.
fn array(cx: &mut Lowering, op: &Operation) -> Result<MemRef> {
    let refusal = || op.unsupported("on this form of memref");
    if op.operands.len() == 2 {
        let name = op.text("callee")?.trim_start_matches("printMemref").trim_start_matches("Shape").to_lowercase();
        let element = if name == "ind" { Some(Type::index()) } else { ir::Type::from_name(&name).map(Type::from) };
        let rank = cx.operands(op).index(0)?;
        let pointer = cx.operands(op).pointer(1)?;
        return element.and_then(|element| descriptor::read(cx, rank, pointer, &element)).ok_or_else(refusal);
    }
    cx.operands(op).type_of(0)?.shaped().ok_or_else(refusal)?;
    let array = arrays::operand(cx, op, 0)?;
    array.materialized(cx)?.memory().cloned().ok_or_else(refusal)
}

fn print_header(cx: &mut Lowering, op: &Operation) -> Result<MemRef> {
    let memref = array(cx, op)?;
    let kind = if cx.operands(op).type_of(0)?.shaped().is_some_and(|shaped| shaped.ranked) { "" } else { "Unranked " };
    let rank = memref.rank();
    let base = cx.b.address(memref.base.buffer, memref.base.offset);
    let list = vec!["%d"; rank].join(", ");
    let format = format!("{kind}Memref base@ = %#x rank = {rank} offset = %d sizes = [{list}] strides = [{list}]");
    cx.b.print(Message::new(format, &[&[base, memref.offset], &memref.sizes[..], &memref.strides[..]].concat()));
    Ok(memref)
}

fn print_memref(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = print_header(cx, op)?;
    cx.budget.check_depth(memref.rank())?;
    print_text(cx, if memref.rank() == 0 { " data = \n[" } else { " data = \n" });
    print_slice(cx, op, &memref, &[])?;
    print_text(cx, if memref.rank() == 0 { "]\n" } else { "\n" });
    Ok(())
}

/// Prints the part of `memref` whose first indices are `outer`.
fn print_slice(cx: &mut Lowering, op: &Operation, memref: &MemRef, outer: &[Value]) -> Result<()> {
    let Some(&size) = memref.sizes.get(outer.len()) else {
        let format = match (memref.element.kind(), memref.scalar_type()?) {
            (TypeKind::Complex(_), _) => "(%g,%g)",
            (TypeKind::Index, _) => "%u",
            _ if memref.element_scalars()? != 1 => return Err(op.unsupported("on a memref of vectors")),
            // C++ prints a byte as a character.
            (_, ir::Type::I8) => "%c",
            (_, ir::Type::Float(_)) => "%g",
            _ => "%d",
        };
        let values = memref.load(&mut cx.b, outer)?;
        return printing::printf(cx, op, format, &values);
    };
    let newline = if outer.len() + 1 < memref.rank() { "\n" } else { "" };
    let separator = format!(", {newline}{}", " ".repeat(outer.len() + 1));
    print_text(cx, "[");
    control::for_each_index(cx, &[size], &mut |cx, index| {
        let is_first = cx.b.equals(index[0], 0);
        let is_later = cx.b.not(is_first);
        control::when(cx, is_later, |cx| printing::printf(cx, op, &separator, &[]))?;
        print_slice(cx, op, memref, &[outer, index].concat())
    })?;
    print_text(cx, "]");
    Ok(())
}
