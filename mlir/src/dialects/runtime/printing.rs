//! `printf`, in each of the forms that MLIR lowers it to.

use crate::dialects::prelude::*;
use ir::Message;

pub fn printf(cx: &mut Lowering, op: &Operation, format: &str, values: &[Value]) -> Result<()> {
    if Message::render(format, values.iter().map(|&value| (cx.b.type_of(value), 0))).is_none() {
        return Err(op.invalid("has a format that does not fit its values"));
    }
    cx.b.print(Message::new(format, values));
    Ok(())
}

/// The C string that `pointer` points to in a constant.
pub fn text(cx: &Lowering, op: &Operation, pointer: Pointer) -> Result<String> {
    let read = || {
        let rest = cx.prologue.bytes_of(pointer.buffer)?.get(cx.b.as_constant(pointer.offset)? as usize..)?;
        Some(String::from_utf8_lossy(rest.split(|&byte| byte == 0).next()?).into_owned())
    };
    read().ok_or_else(|| op.unsupported("with a text that is not a constant"))
}

/// Prints. The count that C's functions return is poison, as nothing that MLIR emits reads it.
fn print_and_return(cx: &mut Lowering, op: &Operation, format: &str, values: &[Value]) -> Result<()> {
    printf(cx, op, format, values)?;
    let counts = op.results.iter().map(|result| constant::poison(cx, &result.ty)).collect::<Result<Vec<_>>>()?;
    cx.set_results(op, &counts)
}

pub fn variadic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let format = text(cx, op, cx.operands(op).pointer(0)?)?;
    print_and_return(cx, op, &format, &Val::flatten(&cx.values.get_all(&op.operands[1..])?))
}

/// CUDA's `vprintf`, whose values lie in a struct.
pub fn from_struct(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let format = text(cx, op, cx.operands(op).pointer(0)?)?;
    let fields = cx.operands(op).pointer(1)?;
    let mut end: u32 = 0;
    let mut values = Vec::new();
    for ty in Message::c_types(&format) {
        let start = end.next_multiple_of(ty.bytes());
        end = start + ty.bytes();
        let offset = cx.b.with_constant(Binary::Add, fields.offset, start.into());
        values.extend(cx.b.load(Pointer { offset, ..fields }.access(None), ty, 1));
    }
    print_and_return(cx, op, &format, &values)
}

/// ROCm passes a handle from each part of a message to the next. Here it is the address of the format.
pub fn append_format(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = cx.operands(op).pointer(1)?;
    if cx.b.as_constant(cx.operands(op).scalar(3)?) != Some(0) {
        return print_and_return(cx, op, &text(cx, op, pointer)?, &[]);
    }
    let handle = cx.b.address(pointer.buffer, pointer.offset);
    cx.set_result(op, handle)
}

/// Takes the handle, a count, seven values of 64 bits, and whether they are the last.
pub fn append_arguments(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if cx.b.as_constant(cx.operands(op).scalar(9)?) != Some(1) {
        return Err(op.unsupported("for more than seven values"));
    }
    let (buffer, offset) = cx.b.pointer(cx.operands(op).index(0)?);
    let format = text(cx, op, Pointer::new(buffer, offset, MemorySpace::Global))?;
    let mut values = Vec::new();
    for (position, ty) in (2..9).zip(Message::c_types(&format)) {
        let bits = cx.operands(op).index(position)?;
        values.push(cx.b.bits(bits, 0, ty));
    }
    print_and_return(cx, op, &format, &values)
}
