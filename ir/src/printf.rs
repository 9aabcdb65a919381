//! Text with values in it.

use crate::{Type, Value};
use fish_printf::Arg;
use std::sync::Arc;

/// A C `printf` format and its arguments. `%d` reads an integer as signed at its own width, and `%u` and `%x` as unsigned.
#[derive(Clone, Debug)]
pub struct Message {
    pub format: Arc<str>,
    pub args: Vec<Value>,
}

impl Message {
    pub fn new(format: impl Into<Arc<str>>, args: &[Value]) -> Message {
        Message { format: format.into(), args: args.to_vec() }
    }

    /// A message that is exactly `text`.
    pub fn text(text: &str) -> Message {
        Message::new(Message::escape(text), &[])
    }

    /// Makes `text` stand for itself in a format.
    pub fn escape(text: &str) -> String {
        text.replace('%', "%%")
    }

    /// Fills a format in. Fails if it does not fit the number and the types of the arguments.
    pub fn render(format: &str, args: impl IntoIterator<Item = (Type, u64)>) -> Option<String> {
        let mut args: Vec<Arg> =
            (args.into_iter().zip(conversions(format).map(|(c, _)| c).chain(std::iter::repeat('d'))))
                .map(|((ty, bits), conversion)| match ty {
                    Type::Float(format) => Arg::Float(format.to_f64(bits)),
                    _ if ty != Type::BOOL && matches!(conversion, 'd' | 'i' | '*') => Arg::SInt(ty.signed(bits), 64),
                    _ => Arg::UInt(bits),
                })
                .collect();
        let mut text = String::new();
        fish_printf::printf_c_locale(&mut text, format, &mut args).ok().map(|_| text)
    }

    /// The type in which C passes each argument of `format`.
    pub fn c_types(format: &str) -> impl Iterator<Item = Type> {
        conversions(format).map(|(conversion, long)| match conversion.to_ascii_lowercase() {
            'a' | 'e' | 'f' | 'g' => Type::F64,
            _ if long || conversion == 'p' => Type::I64,
            _ => Type::I32,
        })
    }
}

/// For each argument that `format` takes, the character that says how it is read, and whether it is a long one.
fn conversions(format: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut inside, mut long) = (false, false);
    format.chars().filter_map(move |c| {
        let ends = inside && c.is_ascii_alphabetic() && !"hlLjzt".contains(c);
        let takes = ends || inside && c == '*';
        long = inside && (long || "ljzt".contains(c));
        inside = if c == '%' { !inside } else { inside && !ends };
        takes.then_some((c, long))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_conversion_decides_the_sign() {
        let args = [(Type::I8, 0xFF), (Type::I8, 0xFF), (Type::F32, u64::from(1e-5f32.to_bits()))];
        assert_eq!(Message::render("%lld%% %u %g", args).unwrap(), "-1% 255 1e-05");
        assert_eq!(Message::render("%d %d", [(Type::I8, 1)]), None);
    }
}
