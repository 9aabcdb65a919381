//! `printf` formats with their arguments, for a kernel's prints and the messages of checks.

use crate::{Type, Value};
use fish_printf::Arg;
use std::sync::Arc;

/// A C `printf` format and its arguments. An integer is read at its own width: as signed by `%d`, and as unsigned by
/// `%u` and `%x`.
#[derive(Clone, Debug)]
pub struct Message {
    pub format: Arc<str>,
    pub args: Vec<Value>,
}

impl Message {
    /// A `%s` takes this many `i64` arguments, which hold the bytes of its text and then zeros.
    pub const TEXT_WORDS: usize = 16;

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
        let mut specifiers = conversions(format).into_iter().map(|conversion| conversion.specifier);
        let mut typed_args = Vec::new();
        let mut args = args.into_iter();
        while let Some((ty, bits)) = args.next() {
            let specifier = specifiers.next();
            let signed = matches!(specifier, Some('d' | 'i' | '*') | None);
            typed_args.push(match ty {
                Type::I64 if specifier == Some('s') => {
                    let rest = args.by_ref().take(Message::TEXT_WORDS - 1).map(|(_, word)| word);
                    let mut bytes: Vec<u8> = [bits].into_iter().chain(rest).flat_map(u64::to_le_bytes).collect();
                    bytes.retain(|&byte| byte != 0);
                    Arg::String(String::from_utf8_lossy(&bytes).into_owned())
                }
                Type::Float(format) => Arg::Float(format.to_f64(bits)),
                _ if signed && ty != Type::BOOL => Arg::SInt(ty.signed(bits), 64),
                _ => Arg::UInt(bits),
            });
        }
        let mut text = String::new();
        fish_printf::printf_c_locale(&mut text, format, &mut typed_args).ok()?;
        Some(text)
    }

    /// The type in which C passes each argument of `format`.
    pub fn c_types(format: &str) -> impl Iterator<Item = Type> {
        conversions(format).into_iter().map(|conversion| match conversion.specifier.to_ascii_lowercase() {
            'a' | 'e' | 'f' | 'g' => Type::F64,
            'p' | 's' => Type::I64,
            _ if conversion.long => Type::I64,
            _ => Type::I32,
        })
    }

    /// For each argument that C passes to `format`, whether it is a string.
    pub fn takes_text(format: &str) -> impl Iterator<Item = bool> {
        conversions(format).into_iter().map(|conversion| conversion.specifier == 's')
    }
}

/// How a format reads one argument.
struct Conversion {
    /// The letter that ends the conversion, or `*` for a width or a precision that is an argument.
    specifier: char,
    /// Whether a length modifier makes it 64 bits wide.
    long: bool,
}

/// The conversion of each argument that `format` takes.
fn conversions(format: &str) -> Vec<Conversion> {
    let mut conversions = Vec::new();
    let mut chars = format.chars();
    while chars.any(|c| c == '%') {
        let mut long = false;
        for c in chars.by_ref() {
            match c {
                '%' => break,
                'l' | 'j' | 'z' | 't' => long = true,
                'h' | 'L' => {}
                '*' => conversions.push(Conversion { specifier: c, long }),
                _ if c.is_ascii_alphabetic() => {
                    conversions.push(Conversion { specifier: c, long });
                    break;
                }
                // Flags, the width and the precision.
                _ => {}
            }
        }
    }
    conversions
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

    #[test]
    fn a_format_gives_the_types_of_its_arguments() {
        let types: Vec<Type> = Message::c_types("%%d %-4lld %hhx %*.2f %p %zu").collect();
        assert_eq!(types, [Type::I64, Type::I32, Type::I32, Type::F64, Type::I64, Type::I64]);
    }
}
