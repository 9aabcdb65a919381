//! NumPy's `.npy` files, with the element types that `ml_dtypes` adds.

use super::{Array, Budget, size, zeros};
use crate::diagnostic::{Error, Result};
use crate::files::{cannot_read, write_file};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use warpcheck_ir::{Float, Type};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy refuses a longer one too.
const MAX_HEADER_BYTES: usize = 10_000;

struct Header<'a> {
    descr: &'a str,
    fortran_order: bool,
    shape: Vec<u64>,
}

impl Array {
    /// Reads a `.npy` file. It does not name the types that NumPy lacks, such as bf16, so those are read as `hint`.
    pub fn load(path: impl AsRef<Path>, hint: Option<Type>) -> Result<Array> {
        Array::load_within(path.as_ref(), hint, &mut Budget::new(warpcheck_sim::Options::default().memory_limit))
    }

    /// Like [`Array::load`], from any stream, for an array of at most `size_limit` bytes.
    pub fn read_npy(reader: impl Read, hint: Option<Type>, size_limit: u64) -> Result<Array> {
        read(reader, hint, &mut Budget::new(size_limit))
    }

    pub(crate) fn load_within(path: &Path, hint: Option<Type>, budget: &mut Budget) -> Result<Array> {
        let array = File::open(path).map_err(Error::from).and_then(|file| read(file, hint, budget));
        array.map_err(|error| cannot_read(path, error))
    }

    /// Writes a `.npy` file, whole or not at all. Elements that share bytes are written as those bytes.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match self.element {
            _ if self.is_packed() => write_file(path, &[&header(Type::I8, &[self.bytes().len() as u64]), self.bytes()]),
            Type::Int(2..) if self.element.bits() < self.stride => {
                let extended = |index| self.element.signed(self.bits(index)) as u64;
                Array::from_fn(Type::Int(self.stride as u8), &self.shape, extended)?.save(path)
            }
            element => write_file(path, &[&header(element, &self.shape), &self.bytes()[..self.offset(self.len())]]),
        }
    }
}

/// The type that a file's header states. A pipe cannot be read twice, so it states none.
pub(super) fn stated_type(path: &Path) -> Option<super::ArrayType> {
    if !path.is_file() {
        return None;
    }
    let text = header_text(&mut File::open(path).ok()?).ok()?;
    let Header { descr, shape, .. } = parse_header(&text)?;
    let (element, _) = element_type(descr, None).ok()?;
    Some(super::ArrayType { element, shape })
}

fn read(mut reader: impl Read, hint: Option<Type>, budget: &mut Budget) -> Result<Array> {
    let text = header_text(&mut reader)?;
    let header = parse_header(&text).ok_or_else(|| Error::invalid("its header is not that of a plain array"))?;
    let Header { descr, fortran_order, mut shape } = header;
    let (element, parts) = element_type(descr, hint)?;
    if parts > 1 {
        // The parts of a complex number lie together in either order, as the fastest dimension.
        shape.insert(if fortran_order { 0 } else { shape.len() }, parts);
    }
    budget.spend(element, &shape)?;
    let mut bytes = zeros(size(element, &shape)?)?;
    reader.read_exact(&mut bytes).map_err(cut_short)?;
    if descr.starts_with('>') {
        bytes.chunks_exact_mut(element.bytes() as usize).for_each(<[u8]>::reverse);
    }
    let stored = Array::from_bytes(element, &shape, bytes)?;
    if !fortran_order || stored.is_empty() {
        return Ok(stored);
    }
    to_row_major(&stored, parts > 1)
}

/// Transposes an array that was stored in Fortran order. The parts of a complex number move from first to last.
fn to_row_major(stored: &Array, is_complex: bool) -> Result<Array> {
    let mut shape = stored.shape.clone();
    let mut strides = vec![1; shape.len()];
    for axis in 1..shape.len() {
        strides[axis] = strides[axis - 1] * shape[axis - 1];
    }
    if is_complex {
        shape.rotate_left(1);
        strides.rotate_left(1);
    }
    Array::from_fn(stored.element, &shape, |index| {
        let mut rest = index as u64;
        let mut position = 0;
        for (size, stride) in shape.iter().zip(&strides).rev() {
            position += rest % size * stride;
            rest /= size;
        }
        stored.bits(position as usize)
    })
}

fn cut_short(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { Error::invalid("the file is cut short") } else { error.into() }
}

fn header_text(reader: &mut impl Read) -> Result<String> {
    let mut start = Vec::new();
    reader.by_ref().take(8).read_to_end(&mut start)?;
    let length_bytes = match start.strip_prefix(MAGIC) {
        Some([1, _]) => 2,
        Some([2 | 3, _]) => 4,
        _ if start.starts_with(b"PK") => {
            return Err(Error::invalid("it is an archive, not a .npy file").hint("save each array with `numpy.save`"));
        }
        _ => {
            let hint = "raw bytes need their shape and type, as in `4x8xf32=@file.bin`";
            return Err(Error::invalid("it is not a .npy file").hint(hint));
        }
    };
    let mut length = [0; 4];
    reader.read_exact(&mut length[..length_bytes]).map_err(cut_short)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_HEADER_BYTES {
        return Err(Error::invalid("its header is too long for a plain array"));
    }
    let mut text = vec![0; length];
    reader.read_exact(&mut text).map_err(cut_short)?;
    Ok(String::from_utf8_lossy(&text).replace('"', "'"))
}

/// Reads the Python dictionary by its three keys. The `npyz` crate rejects the `<f1` of `ml_dtypes`.
fn parse_header(text: &str) -> Option<Header<'_>> {
    let value = |key: &str| Some(text.split_once(key)?.1.trim_start().strip_prefix(':')?.trim_start());
    let sizes = value("'shape'")?.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim);
    Some(Header {
        descr: value("'descr'")?.strip_prefix('\'')?.split_once('\'')?.0,
        fortran_order: value("'fortran_order'")?.starts_with("True"),
        shape: sizes.filter(|size| !size.is_empty()).map(|size| size.parse().ok()).collect::<Option<_>>()?,
    })
}

/// The type that a `descr` stands for, and how many of that type make one of its elements.
fn element_type(descr: &str, hint: Option<Type>) -> Result<(Type, u64)> {
    // Any one-byte type that NumPy lacks is written as `V1`.
    let is_unknown_to_numpy = |ty: &Type| ty.bytes() == 1 && (ty.is_float() || matches!(ty, Type::Int(2..8)));
    let element = match descr.trim_start_matches(['<', '>', '|', '=']) {
        "b1" => Type::BOOL,
        "i1" | "u1" => Type::I8,
        "i2" | "u2" => Type::I16,
        "i4" | "u4" => Type::I32,
        "i8" | "u8" => Type::I64,
        "f1" => Type::Float(Float::F8E5M2),
        "f2" => Type::F16,
        "f4" => Type::F32,
        "f8" => Type::F64,
        "V1" => hint.filter(is_unknown_to_numpy).unwrap_or(Type::I8),
        "V2" => Type::BF16,
        "c8" => return Ok((Type::F32, 2)),
        "c16" => return Ok((Type::F64, 2)),
        _ => return Err(Error::invalid(format!("its elements are `{descr}`, which no kernel takes"))),
    };
    Ok((element, 1))
}

/// E5M2 is written as the other small floats are, since `numpy.load` rejects the `f1` of `ml_dtypes`.
fn type_code(element: Type) -> String {
    let letter = match element {
        Type::BOOL => 'b',
        Type::F16 | Type::F32 | Type::F64 => 'f',
        Type::Float(_) => 'V',
        _ => 'i',
    };
    format!("{letter}{}", element.bytes())
}

fn header(element: Type, shape: &[u64]) -> Vec<u8> {
    let sizes: String = shape.iter().map(|size| format!("{size},")).collect();
    let text = format!("{{'descr': '<{}', 'fortran_order': False, 'shape': ({sizes})}}", type_code(element));
    // The data start at a multiple of 64 bytes, after 10 bytes of magic, version and length, and a final newline.
    let length = (text.len() + 11).next_multiple_of(64) - 10;
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), format!("{text:<0$}\n", length - 1).as_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(dictionary: &str, data: &[u8]) -> Vec<u8> {
        [MAGIC, &[1, 0, dictionary.len() as u8, 0], dictionary.as_bytes(), data].concat()
    }

    #[test]
    fn reads_fortran_order_and_big_endian_elements() {
        let bytes =
            file("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0]);
        assert_eq!(Array::read_npy(&bytes[..], None, 100).unwrap().to_string(), "2x3xi16=[1 2 3][4 5 256]");
    }

    #[test]
    fn every_type_survives_a_round_trip() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.npy");
        for element in Float::ALL.map(Type::Float).into_iter().chain([Type::BOOL, Type::Int(4), Type::I64]) {
            let array = Array::from_values(element, &[1, 2], &[1.0, -2.0]).unwrap();
            array.save(&path).unwrap();
            let values = |array: &Array| format!("{:?}", array.values().collect::<Vec<_>>());
            assert_eq!(values(&Array::load(&path, Some(element)).unwrap()), values(&array), "{element}");
        }
    }

    #[test]
    fn a_huge_shape_is_refused_before_anything_is_allocated() {
        let bytes = file("{'descr': '<f4', 'fortran_order': False, 'shape': (1000000, 1000000)}", &[]);
        assert!(Array::read_npy(&bytes[..], None, 1 << 30).unwrap_err().hints[0].contains("--max-memory"));
    }
}
