//! MLIR's attributes.

use super::{AffineMap, AffineSet, Dense, Name, Type};
use std::fmt;
use std::sync::Arc;

/// A size, stride or offset that is not known from the text: `?` in a type, and an operand's place in a mixed list.
pub const DYNAMIC: i64 = i64::MIN;

/// An attribute. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Attr {
    Unit,
    /// Also `true` and `false`, and the bits of a float that is written in hexadecimal.
    Int(i64, Option<Type>),
    Float(f64, Option<Type>),
    String(Arc<[u8]>),
    /// A bare word, or several joined by `|`.
    Keyword(Name),
    /// `@outer::@inner`.
    Symbol(Arc<[Name]>),
    Type(Type),
    /// `[…]` or `array<i32: …>`.
    Array(Arc<[Attr]>),
    Dictionary(Arc<Attributes>),
    Dense(Arc<Dense>),
    Map(Arc<AffineMap>),
    Set(Arc<AffineSet>),
    Parametric(Arc<Parametric>),
}

/// A dialect's attribute or type, read without knowing it: `#gpu.address_space<workgroup>`, `strided<[4, 1], offset: 2>`,
/// `<bindings = […]>` with no name, or `word(…)` inside another.
#[derive(Clone, Debug, Default)]
pub struct Parametric {
    pub name: Name,
    /// The parameters that have no key, in order.
    pub values: Vec<Attr>,
    /// Those written as `key = value` or `key: value`.
    pub fields: Attributes,
    /// The text of the parameters, with their brackets. It is empty if that is very long.
    pub text: Name,
    /// The `: type` that follows it.
    pub ty: Option<Type>,
}

/// Attributes by name. Names match whatever their case and underscores, which differ between versions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(pub Vec<(Name, Attr)>);

/// An attribute's name in lower case and without underscores, which is how names are compared.
pub(super) fn normalised(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|&c| c != b'_').map(|c| c.to_ascii_lowercase())
}

impl Attributes {
    pub fn get(&self, name: &str) -> Option<&Attr> {
        self.0.iter().rev().find(|(key, _)| normalised(key).eq(normalised(name))).map(|(_, value)| value)
    }
}

impl Attr {
    pub fn of_ints(values: impl IntoIterator<Item = i64>) -> Attr {
        Attr::Array(values.into_iter().map(|value| Attr::Int(value, None)).collect())
    }

    pub fn int(&self) -> Option<i64> {
        if let Attr::Int(value, _) = self { Some(*value) } else { None }
    }

    /// The integers of a list or of a dense constant.
    pub fn ints(&self) -> Option<Vec<i64>> {
        match self {
            Attr::Dense(dense) => dense.ints(),
            _ => self.array()?.iter().map(Attr::int).collect(),
        }
    }

    pub fn array(&self) -> Option<&[Attr]> {
        if let Attr::Array(items) = self { Some(items) } else { None }
    }

    /// The parts of `@outer::@inner`.
    pub fn symbol_path(&self) -> Option<&[Name]> {
        if let Attr::Symbol(path) = self { Some(path) } else { None }
    }

    /// A string, a keyword, or the last part of a symbol.
    pub fn text(&self) -> Option<&str> {
        match self {
            Attr::String(bytes) => str::from_utf8(bytes).ok(),
            Attr::Keyword(word) => Some(word),
            Attr::Symbol(path) => path.last().map(|name| &**name),
            _ => None,
        }
    }

    /// The case of an enumeration, however it is written: `x`, `"x"`, `<x>`, `#gpu<dim x>` or `#gpu.dim<x>`.
    pub fn keyword(&self) -> Option<&str> {
        match self {
            Attr::Parametric(attr) => attr.values.last()?.keyword(),
            Attr::Type(ty) => match ty.kind() {
                super::TypeKind::Float(format) => Some(format.name()),
                _ => ty.other().map(|other| &*other.name),
            },
            _ => self.text(),
        }
    }

    /// Whether a set of flags has `word`, however it is written: `a|b`, `<a, b>` or `#arith.fastmath<a,b>`.
    pub fn has_word(&self, word: &str) -> bool {
        match self {
            Attr::Parametric(attr) => attr.values.iter().any(|value| value.has_word(word)),
            _ => self.text().is_some_and(|text| text.split('|').any(|part| part.trim() == word)),
        }
    }

    /// A type attribute's type, or the type of a constant.
    pub fn ty(&self) -> Option<&Type> {
        match self {
            Attr::Type(ty) => Some(ty),
            Attr::Int(_, ty) | Attr::Float(_, ty) => ty.as_ref(),
            Attr::Dense(dense) => dense.ty.as_ref(),
            Attr::Parametric(attr) => attr.ty.as_ref(),
            _ => None,
        }
    }

    pub fn map(&self) -> Option<&AffineMap> {
        if let Attr::Map(map) = self { Some(map) } else { None }
    }

    pub fn parametric(&self) -> Option<&Parametric> {
        if let Attr::Parametric(attr) = self { Some(attr) } else { None }
    }

    /// An entry of a dictionary, or a keyed parameter, also of a dictionary among the parameters.
    pub fn get(&self, key: &str) -> Option<&Attr> {
        match self {
            Attr::Dictionary(entries) => entries.get(key),
            Attr::Parametric(attr) => attr.fields.get(key).or_else(|| attr.values.iter().find_map(|v| v.get(key))),
            _ => None,
        }
    }

    /// The first entry or parameter with this key, however deep.
    pub fn find(&self, key: &str) -> Option<&Attr> {
        let (values, fields): (&[Attr], &[(Name, Attr)]) = match self {
            Attr::Array(items) => (items, &[]),
            Attr::Dictionary(entries) => (&[], &entries.0),
            Attr::Parametric(attr) => (&attr.values, &attr.fields.0),
            _ => return None,
        };
        let mut children = values.iter().chain(fields.iter().map(|(_, value)| value));
        self.get(key).or_else(|| children.find_map(|child| child.find(key)))
    }
}

impl PartialEq for Attr {
    /// Numbers are equal whether or not their type is written.
    fn eq(&self, other: &Attr) -> bool {
        match (self, other) {
            (Attr::Unit, Attr::Unit) => true,
            (Attr::Int(a, _), Attr::Int(b, _)) => a == b,
            (Attr::Float(a, _), Attr::Float(b, _)) => a == b,
            (Attr::String(a), Attr::String(b)) => a == b,
            (Attr::Keyword(a), Attr::Keyword(b)) => a == b,
            (Attr::Symbol(a), Attr::Symbol(b)) => a == b,
            (Attr::Type(a), Attr::Type(b)) => a == b,
            (Attr::Array(a), Attr::Array(b)) => a == b,
            (Attr::Dictionary(a), Attr::Dictionary(b)) => a == b,
            (Attr::Dense(a), Attr::Dense(b)) => a == b,
            (Attr::Map(a), Attr::Map(b)) => a == b,
            (Attr::Set(a), Attr::Set(b)) => a == b,
            (Attr::Parametric(a), Attr::Parametric(b)) => a == b,
            _ => false,
        }
    }
}

impl PartialEq for Parametric {
    fn eq(&self, other: &Parametric) -> bool {
        self.name == other.name && self.values == other.values && self.fields == other.fields
    }
}

impl fmt::Display for Parametric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.text)
    }
}
