//! Constants with many elements, which stay text until a run needs them.

use super::{Name, Tree, Type, TypeKind};
use warpcheck_ir::{self as ir, Error, Result, Span};

/// The digits of the alignment that a blob starts with.
const ALIGNMENT_DIGITS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    pub literal: Literal,
    pub ty: Option<Type>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// What stands between the brackets of `dense<…>`.
    Text(Name),
    /// A long string of hexadecimal digits, such as a model's weights. It is left in the file.
    LongString(Span),
    /// The key of a `dense_resource<…>`, whose bytes follow the module.
    Resource(Name),
}

impl Dense {
    /// The hexadecimal digits of its bytes, unless it is a list of numbers.
    pub fn digits<'a>(&'a self, tree: &Tree<'a>) -> Result<Option<&'a [u8]>> {
        let (quoted, skipped) = match &self.literal {
            Literal::Text(text) if text.starts_with('"') => (&**text, 0),
            Literal::Text(_) => return Ok(None),
            Literal::LongString(span) => (tree.slice(*span), 0),
            Literal::Resource(key) => {
                let blob = tree.resources.get(key).ok_or_else(|| missing_resource(key))?;
                (tree.slice(*blob), ALIGNMENT_DIGITS)
            }
        };
        let digits = quoted.trim().trim_matches('"').strip_prefix("0x").ok_or_else(not_hexadecimal)?;
        Ok(Some(digits.as_bytes().get(skipped..).unwrap_or_default()))
    }

    /// The bits of each scalar in row-major order, or those of one element if all are the same.
    pub fn bits(&self, ty: &Type, tree: &Tree) -> Result<Vec<u64>> {
        let scalar = ty.scalar()?;
        let parts = if matches!(ty.element().kind(), TypeKind::Complex(_)) { 2 } else { 1 };
        let count = ty.shaped().and_then(|shaped| shaped.count()?.checked_mul(parts));
        let count = count.ok_or_else(|| Error::invalid(format!("a constant cannot have the type `{ty}`")))?;
        let bits = match &self.literal {
            Literal::Text(text) if !text.starts_with('"') => {
                let words = text.split(|c: char| c.is_ascii_whitespace() || "[](),".contains(c));
                words.filter(|word| !word.is_empty()).map(|word| number(word, scalar)).collect::<Result<_>>()?
            }
            _ => {
                let digits = self.digits(tree)?.unwrap_or_default();
                let mut bytes = vec![0; digits.len() / 2];
                decode_hex(digits, &mut bytes)?;
                unpack(&bytes, scalar, count)
            }
        };
        if bits.len() as u64 != count && bits.len() as u64 != parts {
            return Err(Error::invalid(format!("this constant has {} values, and `{ty}` has {count}", bits.len())));
        }
        Ok(bits)
    }

    /// The elements of a short list of integers, as older versions write sizes and permutations.
    pub(super) fn ints(&self) -> Option<Vec<i64>> {
        let ty = self.ty.as_ref()?;
        let scalar = ty.scalar().ok()?;
        let count = ty.shaped()?.count().filter(|&count| count <= 1 << 16)?;
        if scalar.is_float() || !matches!(self.literal, Literal::Text(_)) {
            return None;
        }
        let bits = self.bits(ty, &Tree::new("")).ok()?;
        Some(bits.into_iter().cycle().take(count as usize).map(|bits| scalar.signed(bits)).collect())
    }
}

fn missing_resource(key: &str) -> Error {
    if key == "__elided__" {
        return Error::invalid("the values of this constant were elided when the IR was printed")
            .hint("print it again without --mlir-elide-elementsattrs-if-larger");
    }
    Error::invalid(format!("the resource `{key}` is not in this file: it was elided or cut off"))
        .hint("print the whole module, without --mlir-elide-resource-strings-if-larger")
}

/// Fills `bytes` from two `digits` each.
pub fn decode_hex(digits: &[u8], bytes: &mut [u8]) -> Result<()> {
    const_hex::decode_to_slice(digits, bytes).map_err(|_| not_hexadecimal())
}

fn not_hexadecimal() -> Error {
    Error::invalid("this constant's string is not hexadecimal bytes")
}

fn unpack(bytes: &[u8], scalar: ir::Type, count: u64) -> Vec<u64> {
    // Booleans may be packed eight to a byte.
    if scalar == ir::Type::BOOL && bytes.len() as u64 != count && bytes.len() as u64 == count.div_ceil(8) {
        return (0..count as usize).map(|i| u64::from(bytes[i / 8] >> (i % 8) & 1)).collect();
    }
    let value = |chunk: &[u8]| chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) & scalar.mask();
    bytes.chunks(scalar.bits().div_ceil(8) as usize).map(value).collect()
}

fn number(word: &str, scalar: ir::Type) -> Result<u64> {
    let bits = match (word, scalar) {
        ("true" | "false", ir::Type::BOOL) => Some(u64::from(word == "true")),
        (_, ir::Type::Float(format)) if !word.starts_with("0x") => word.parse().ok().map(|x| format.round_f64(x)),
        _ => integer(word).filter(|&value| integer_fits(value, scalar)).map(|value| value as u64 & scalar.mask()),
    };
    bits.ok_or_else(|| Error::invalid(format!("`{word}` is not a value of type `{scalar}`")))
}

/// Reads a decimal or hexadecimal integer that fits 64 bits, signed or not.
pub(super) fn integer(word: &str) -> Option<i64> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    };
    if digits.len() == word.len() { Some(magnitude as i64) } else { 0i64.checked_sub_unsigned(magnitude) }
}

/// Whether `value` is a number of this width, signed or not.
pub fn integer_fits(value: i64, scalar: ir::Type) -> bool {
    value as u64 <= scalar.mask() || scalar.signed(value as u64) == value
}
