//! `printf`, in each of the forms that MLIR and clang lower it to, and `assert`.

use crate::dialects::prelude::*;
use ir::{FindingKind, Message};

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

/// The words for a `%s` of the C string at `address`.
fn text_words(cx: &mut Lowering, op: &Operation, address: Value) -> Vec<Value> {
    let b = &mut cx.b;
    let start = Pointer::from_address(b, address, MemorySpace::Global);
    let mut goes_on = b.bool(true);
    let mut bytes = Vec::new();
    for position in 0..8 * Message::TEXT_WORDS as i64 {
        let position = b.index(position);
        let access = start.advanced(b, position).access(Some(goes_on));
        let byte = b.load(access, ir::Type::I8, 1)[0];
        goes_on = b.is_nonzero(byte);
        bytes.push(byte);
    }
    refusal::when(cx, goes_on, op.unsupported(format!("with a `%s` of {} bytes or more", bytes.len())));
    bytes.chunks(8).map(|word| cx.b.concat(word, ir::Type::I64)).collect()
}

/// Prints C's arguments, of which the pointers are addresses. The count that C's functions return is poison.
fn print_and_return(cx: &mut Lowering, op: &Operation, format: &str, arguments: &[Value]) -> Result<()> {
    let mut values = Vec::new();
    for (&argument, is_text) in arguments.iter().zip(Message::takes_text(format).chain(std::iter::repeat(false))) {
        if is_text && cx.b.type_of(argument) == ir::Type::I64 {
            values.extend(text_words(cx, op, argument));
        } else {
            values.push(argument);
        }
    }
    printf(cx, op, format, &values)?;
    let counts = op.results.iter().map(|result| constant::poison(cx, &result.ty)).collect::<Result<Vec<_>>>()?;
    cx.set_results(op, &counts)
}

pub fn variadic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let format = text(cx, op, cx.operands(op).pointer(0)?)?;
    let mut arguments = Vec::new();
    for val in cx.values.get_all(&op.operands[1..])? {
        match val {
            Val::Pointer(pointer) => arguments.push(cx.b.address(pointer.buffer, pointer.offset)),
            val => arguments.extend(val.ir_values()),
        }
    }
    print_and_return(cx, op, &format, &arguments)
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

/// `__assertfail`, whose first argument is the text of the assertion.
pub fn failed_assertion(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let text = cx.operands(op).pointer(0usize).and_then(|pointer| text(cx, op, pointer));
    let always = cx.b.bool(true);
    cx.b.check(always, FindingKind::Assertion, || Message::text(text.as_deref().unwrap_or("an assertion fails")));
    Ok(())
}

/// The messages that ROCm's `printf` is putting together, a call at a time. A handle is a position here.
#[derive(Default)]
struct Messages(Vec<PartialMessage>);

#[derive(Clone, Default)]
struct PartialMessage {
    format: Option<String>,
    /// Each has 64 bits.
    arguments: Vec<Value>,
}

pub fn begin(cx: &mut Lowering, op: &Operation) -> Result<()> {
    give_handle(cx, op, PartialMessage::default())
}

fn give_handle(cx: &mut Lowering, op: &Operation, message: PartialMessage) -> Result<()> {
    let Messages(messages) = cx.dialect_state.get_or_default();
    messages.push(message);
    let handle = cx.b.index(messages.len() as i64 - 1);
    cx.set_result(op, handle)
}

/// Adds to the message of the op's first operand, and prints it if the op's last operand says that it is whole.
fn append(
    cx: &mut Lowering,
    op: &Operation,
    add: impl FnOnce(&mut Lowering, &mut PartialMessage) -> Result<()>,
) -> Result<()> {
    let constant = |position: usize| cx.b.as_constant(cx.operands(op).scalar(position).ok()?);
    let message = constant(0).and_then(|handle| cx.dialect_state.get::<Messages>()?.0.get(handle as usize).cloned());
    let (Some(mut message), Some(is_last)) = (message, constant(op.operands.len().saturating_sub(1))) else {
        return Err(op.unsupported("with a message that is chosen as the kernel runs"));
    };
    add(cx, &mut message)?;
    if is_last == 0 {
        return give_handle(cx, op, message);
    }
    let format = message.format.unwrap_or_default();
    let typed = message.arguments.into_iter().zip(Message::c_types(&format));
    let arguments: Vec<Value> = typed.map(|(bits, ty)| cx.b.bits(bits, 0, ty)).collect();
    print_and_return(cx, op, &format, &arguments)
}

/// The first string is the format.
pub fn append_string(cx: &mut Lowering, op: &Operation) -> Result<()> {
    append(cx, op, |cx, message| {
        let pointer = cx.operands(op).pointer(1)?;
        match message.format {
            None => message.format = Some(text(cx, op, pointer)?),
            Some(_) => message.arguments.push(cx.b.address(pointer.buffer, pointer.offset)),
        }
        Ok(())
    })
}

/// Takes a count, and then seven values.
pub fn append_arguments(cx: &mut Lowering, op: &Operation) -> Result<()> {
    append(cx, op, |cx, message| {
        let count = cx.b.as_constant(cx.operands(op).scalar(1)?).map_or(7, |count| count.min(7) as usize);
        for position in 2..2 + count {
            message.arguments.push(cx.operands(op).index(position)?);
        }
        Ok(())
    })
}
