//! How the command line and case files write an array.

use super::{Array, ArrayType, Budget, count, npy, size, type_name, zeros};
use crate::diagnostic::{Error, Result};
use crate::files::cannot_read;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use warpcheck_ir::Type;

const FORMS: &str = "write `@file.npy`, `i32=5`, `4x8xf32=1`, `4xi32=1 2 3 4`, `4x8xf32=@raw.bin`, `4x8xf32=random`, \
    or `4x8xf32` for an uninitialized buffer";

/// An array, or how to make one. It parses from text such as `4x8xf32=random` or `@file.npy`.
#[derive(Clone, Debug)]
pub enum Spec {
    Npy(PathBuf),
    Uninitialized(Type, Vec<u64>),
    Random(Type, Vec<u64>),
    /// A file of little-endian elements.
    Raw(Type, Vec<u64>, PathBuf),
    /// The bits of every element, or one value for all.
    Literal(Type, Vec<u64>, Vec<u64>),
    Array(Array),
}

impl From<Array> for Spec {
    fn from(array: Array) -> Spec {
        Spec::Array(array)
    }
}

impl Spec {
    /// Makes the array. `hint` is the type of elements that a file does not name, and `random` makes random ones.
    pub(crate) fn make(
        &self,
        hint: Option<Type>,
        budget: &mut Budget,
        random: impl FnOnce(Type, &[u64]) -> Result<Array>,
    ) -> Result<Array> {
        use Spec::{Literal, Random, Raw, Uninitialized};
        if let Uninitialized(element, shape)
        | Random(element, shape)
        | Raw(element, shape, _)
        | Literal(element, shape, _) = self
        {
            budget.spend(*element, shape)?;
        }
        match self {
            Spec::Npy(path) => Array::load_within(path, hint, budget),
            Uninitialized(element, shape) => Array::unwritten(*element, shape),
            Random(element, shape) => random(*element, shape),
            Raw(element, shape, path) => read_raw(*element, shape, path).map_err(|error| cannot_read(path, error)),
            Literal(element, shape, values) if let [all] = values[..] => Array::from_fn(*element, shape, |_| all),
            Literal(element, shape, values) if values.len() == count(shape)? => {
                Array::from_fn(*element, shape, |index| values[index])
            }
            Literal(element, shape, _) => {
                Err(Error::invalid(format!("the values do not fill {}", type_name(*element, shape))))
            }
            Spec::Array(array) if array.is_all_written() => array.copy(),
            Spec::Array(array) => Ok(array.clone()),
        }
    }

    /// The array's type, if that is known without making it.
    pub(crate) fn stated_type(&self) -> Option<ArrayType> {
        match self {
            Spec::Npy(path) => npy::stated_type(path),
            Spec::Uninitialized(element, shape)
            | Spec::Random(element, shape)
            | Spec::Raw(element, shape, _)
            | Spec::Literal(element, shape, _) => Some(ArrayType { element: *element, shape: shape.clone() }),
            Spec::Array(array) => Some(array.array_type()),
        }
    }

    /// The file that it reads, if any.
    pub(crate) fn path_mut(&mut self) -> Option<&mut PathBuf> {
        if let Spec::Npy(path) | Spec::Raw(_, _, path) = self { Some(path) } else { None }
    }
}

/// Elements narrower than a byte may have a byte each, or be packed.
fn read_raw(element: Type, shape: &[u64], path: &Path) -> Result<Array> {
    let plain = size(element, shape)?;
    let packed = (count(shape)? * element.bits() as usize).div_ceil(8);
    // Room for one more byte shows a file that is too long.
    let mut bytes = zeros(plain.saturating_add(1))?;
    bytes.clear();
    File::open(path)?.take(plain as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.starts_with(npy::MAGIC) && bytes.len() != plain {
        return Err(Error::invalid("it is a .npy file").hint("give it with no shape, as `@file.npy`"));
    }
    if bytes.len() > plain {
        return Err(Error::invalid(format!("it is longer than the {plain} bytes of {}", type_name(element, shape))));
    }
    if element.bits() < 8 && bytes.len() == packed {
        return Ok(Array::from_bytes(Type::I8, &[packed as u64], bytes)?.reinterpreted(element, shape.to_vec(), true));
    }
    Array::from_bytes(element, shape, bytes)
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Spec> {
        if let Some(path) = text.strip_prefix('@') {
            return Ok(Spec::Npy(path.into()));
        }
        let mut halves = text.splitn(2, '=').map(str::trim);
        let ty = halves.next().unwrap_or_default();
        let ArrayType { element, shape } = parse_type(ty)?;
        Ok(match halves.next() {
            None => Spec::Uninitialized(element, shape),
            Some("random") => Spec::Random(element, shape),
            Some(contents) if let Some(path) = contents.strip_prefix('@') => Spec::Raw(element, shape, path.into()),
            Some(contents) => {
                let words =
                    contents.split(|c: char| c.is_whitespace() || ",[]".contains(c)).filter(|word| !word.is_empty());
                let values = words.map(|word| parse_value(element, word)).collect::<Result<Vec<u64>>>()?;
                let given = values.len();
                let needed = count(&shape)?;
                if given != 1 && given != needed {
                    let message = format!("{ty} takes {needed} values or one for all, and there are {given}");
                    return Err(Error::invalid(message));
                }
                Spec::Literal(element, shape, values)
            }
        })
    }
}

fn parse_type(text: &str) -> Result<ArrayType> {
    let mut shape = Vec::new();
    let mut rest = text;
    while let Some((size, after)) = rest.split_once('x')
        && let Ok(size) = size.parse()
    {
        shape.push(size);
        rest = after;
    }
    let element = element_named(rest).ok_or_else(|| {
        let error = Error::invalid(format!("`{text}` is not a shape and an element type"));
        if text.ends_with(".npy") { error.hint(format!("a file needs an `@`: `@{text}`")) } else { error.hint(FORMS) }
    })?;
    count(&shape)?;
    Ok(ArrayType { element, shape })
}

pub(crate) fn element_named(name: &str) -> Option<Type> {
    let signless = name.strip_prefix(['s', 'u']).filter(|name| name.starts_with('i')).unwrap_or(name);
    if name == "index" { Some(Type::I64) } else { Type::from_name(signless) }
}

/// Reads a number. Hexadecimal gives a value's bits, and an integer may be signed or unsigned.
fn parse_value(element: Type, word: &str) -> Result<u64> {
    let bits = match (element, word.strip_prefix("0x")) {
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= element.mask()),
        (Type::Float(format), _) => word.parse().ok().and_then(|number: f64| {
            let bits = format.round_f64(number);
            let held = format.to_f64(bits);
            (held.is_finite() == number.is_finite() && held.is_nan() == number.is_nan()).then_some(bits)
        }),
        (Type::BOOL, _) if let Ok(truth) = word.parse::<bool>() => Some(truth.into()),
        _ => {
            let range = -(1i128 << (element.bits() - 1))..=element.mask().into();
            word.parse().ok().filter(|number| range.contains(number)).map(|number| number as u64 & element.mask())
        }
    };
    bits.ok_or_else(|| Error::invalid(format!("`{word}` is not a value of {element}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Result<String> {
        Ok(text.parse::<Spec>()?.make(None, &mut Budget::new(1000), Array::unwritten)?.to_string())
    }

    #[test]
    fn reads_the_forms_of_iree_run_module() {
        assert_eq!(shown("index=5").unwrap(), "i64=5");
        assert_eq!(shown("2x2xui8=[1, 2][3, 255]").unwrap(), "2x2xi8=[1 2][3 -1]");
        assert_eq!(shown("3xf16=-inf 0x3C00 0.5").unwrap(), "3xf16=-inf 1 0.5");
        assert_eq!(shown("2xbf16=7").unwrap(), "2xbf16=7 7");
        assert_eq!(shown("2xf32").unwrap(), "2xf32=? ?");
    }

    #[test]
    fn rejects_values_that_do_not_fit() {
        for text in ["i8=256", "i8=-129", "i32=1.5", "f16=1e6", "f8E4M3FN=inf", "3xi32=1 2", "4xf33", "2xi8=", "a.npy"]
        {
            assert!(shown(text).is_err(), "{text}");
        }
    }
}
