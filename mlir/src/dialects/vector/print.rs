//! `vector.print`, in the format of `mlir-runner`.

use crate::dialects::prelude::*;
use crate::syntax::Signedness;
use ir::Message;

pub fn print(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut format = String::new();
    let mut args = Vec::new();
    if let Some(source) = op.optional("source") {
        let vector = Vector::of(cx, op, source)?;
        args = vector.scalars(cx)?.to_vec();
        format = match vector.element.kind() {
            TypeKind::Float(_) => "%g",
            TypeKind::Index | TypeKind::Int(_, Signedness::Unsigned) => "%lu",
            _ => "%ld",
        }
        .into();
        // A vector of rank 0 prints like one of one element.
        if vector.shape.is_empty() && cx.operands(op).type_of(source)?.is_vector() {
            format = format!("( {format} )");
        }
        for &size in vector.shape.iter().rev() {
            format = format!("( {} )", vec![format; size as usize].join(", "));
        }
    }
    format += &match (op.attr("stringLiteral"), op.optional_attr("punctuation", Attr::keyword)?) {
        (Some(Attr::String(text)), _) => Message::escape(&String::from_utf8_lossy(text)),
        (Some(_), _) => return Err(op.invalid("needs a string after `str`")),
        (_, None | Some("newline")) => "\n".into(),
        (_, Some("no_punctuation")) => String::new(),
        (_, Some("comma")) => ", ".into(),
        (_, Some("open")) => "( ".into(),
        (_, Some("close")) => " )".into(),
        (_, Some(other)) => return Err(op.invalid(format!("has the unknown punctuation `{other}`"))),
    };
    parallel::once(cx, |cx| {
        cx.b.print(Message::new(&*format, &args));
        Ok(())
    })
}
