//! Arrays of any element type: the inputs and outputs of a run.

mod budget;
mod draw;
mod element;
mod npy;
mod pairs;
mod random;
mod spec;
mod summary;

pub(crate) use budget::Budget;
pub use draw::{Draw, Signs};
pub(crate) use element::{decode, encode, fill, max_finite, min_normal, specialised};
pub(crate) use pairs::Pair;
pub(crate) use random::{IntegerUse, Stream, split_mix};
pub use spec::Spec;
pub(crate) use spec::element_named;

use crate::diagnostic::{Error, Result};
use rayon::prelude::*;
use std::fmt;
use std::ops::Range;
use warpcheck_ir::Type;
use warpcheck_sim::Buffer;

/// How many elements one parallel task takes.
const CHUNK: usize = 1 << 16;

/// An element type and a shape. It displays as `4x8xf32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayType {
    pub element: Type,
    pub shape: Vec<u64>,
}

impl fmt::Display for ArrayType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&type_name(self.element, &self.shape))
    }
}

/// An array in row-major order. A scalar has no dimensions.
#[derive(Clone, Debug)]
pub struct Array {
    element: Type,
    shape: Vec<u64>,
    /// The bits from one element to the next. Less than 8 where elements share a byte, as in an IREE binding.
    stride: u32,
    pub(crate) buffer: Buffer,
}

impl Array {
    /// An array of `values`, each rounded to `element`.
    pub fn from_values<T: Copy + Into<f64> + Sync>(element: Type, shape: &[u64], values: &[T]) -> Result<Array> {
        if count(shape)? != values.len() {
            return Err(Error::invalid(format!("{} values do not fill {}", values.len(), type_name(element, shape))));
        }
        Array::from_fn(element, shape, |index| encode(element, values[index].into()))
    }

    /// An array of little-endian elements. One that is narrower than a byte has a byte to itself.
    pub fn from_bytes(element: Type, shape: &[u64], bytes: Vec<u8>) -> Result<Array> {
        let needed = size(element, shape)?;
        if bytes.len() != needed {
            let name = type_name(element, shape);
            return Err(Error::invalid(format!("{name} takes {needed} bytes, not {}", bytes.len())));
        }
        Ok(Array::from_buffer(Buffer::filled(bytes), element, shape.to_vec()))
    }

    /// An array with the bits that `bits` gives for each index.
    pub(crate) fn from_fn(element: Type, shape: &[u64], bits: impl Fn(usize) -> u64 + Sync) -> Result<Array> {
        Array::from_chunks(element, shape, |first, bytes| fill(element, first, bytes, &bits))
    }

    /// An array whose bytes `make` writes, a chunk at a time, given the index of the chunk's first element.
    pub(crate) fn from_chunks(element: Type, shape: &[u64], make: impl Fn(usize, &mut [u8]) + Sync) -> Result<Array> {
        let mut bytes = zeros(size(element, shape)?)?;
        let chunks = bytes.par_chunks_mut(CHUNK * element.bytes() as usize);
        chunks.enumerate().for_each(|(chunk, bytes)| make(chunk * CHUNK, bytes));
        Array::from_bytes(element, shape, bytes)
    }

    /// Copies an input, which is either all written or all unwritten. Unlike `clone`, it gives an error and does not
    /// abort when memory runs out.
    pub(crate) fn copy(&self) -> Result<Array> {
        let buffer = if self.is_all_written() {
            let mut bytes = zeros(self.bytes().len())?;
            bytes.copy_from_slice(self.bytes());
            Buffer::filled(bytes)
        } else {
            Buffer::unwritten(self.bytes().len())?
        };
        Ok(Array { buffer, shape: self.shape.clone(), ..*self })
    }

    pub(crate) fn copy_all(arrays: &[Array]) -> Result<Vec<Array>> {
        arrays.iter().map(Array::copy).collect()
    }

    pub(crate) fn unwritten(element: Type, shape: &[u64]) -> Result<Array> {
        Ok(Array::from_buffer(Buffer::unwritten(size(element, shape)?)?, element, shape.to_vec()))
    }

    /// An array with a type and no storage, which stands in until the real one is made.
    pub(crate) fn placeholder(element: Type, shape: &[u64]) -> Array {
        Array { element, shape: shape.to_vec(), stride: element.bytes() * 8, buffer: Buffer::default() }
    }

    /// An array of the same type and packing, with the bits that `bits` gives for each index.
    pub(crate) fn with_elements(&self, bits: impl Fn(usize) -> u64 + Sync) -> Result<Array> {
        let array = Array::from_fn(self.element, &self.shape, bits)?;
        if self.is_packed() { array.packed() } else { Ok(array) }
    }

    pub(crate) fn scalar(element: Type, bits: u64) -> Array {
        Array::from_buffer(Buffer::filled(bits.to_le_bytes()[..element.bytes() as usize].to_vec()), element, Vec::new())
    }

    /// A flat copy of `bytes`, as elements of `element`.
    pub(crate) fn of_bytes(element: Type, bytes: &[u8]) -> Array {
        Array::from_buffer(Buffer::filled(bytes.to_vec()), element, vec![0])
    }

    /// A view of `buffer`. It has one dimension if `shape` does not cover the buffer exactly.
    pub fn from_buffer(buffer: Buffer, element: Type, shape: Vec<u64>) -> Array {
        Array { element, shape: Vec::new(), stride: 8, buffer }.reinterpreted(element, shape, false)
    }

    /// Views the same bytes as elements of another type. The view has one dimension if `shape` does not cover the bytes
    /// exactly.
    pub(crate) fn reinterpreted(self, element: Type, shape: Vec<u64>, packed: bool) -> Array {
        let stride = if packed && element.bits() < 8 { element.bits() } else { element.bytes() * 8 };
        let bytes = self.bytes().len() as u64;
        let covered = count(&shape).ok().and_then(|count| (count as u64).checked_mul(stride.into()));
        let fits = covered.is_some_and(|bits| bits.div_ceil(8) == bytes);
        let shape = if fits { shape } else { vec![bytes * 8 / u64::from(stride)] };
        Array { element, shape, stride, ..self }
    }

    /// The same values, with elements narrower than a byte packed together.
    pub(crate) fn packed(self) -> Result<Array> {
        let width = self.element.bits() as usize;
        if width >= 8 || self.is_packed() {
            return Ok(self);
        }
        let length = (self.len() * width).div_ceil(8);
        let buffer = if self.is_unwritten() {
            Buffer::unwritten(length)?
        } else {
            let bit = |at: usize| if at / width < self.len() { self.bits(at / width) >> (at % width) & 1 } else { 0 };
            Array::from_fn(Type::I8, &[length as u64], |byte| (0..8).map(|i| bit(byte * 8 + i) << i).sum())?.buffer
        };
        Ok(Array { buffer, stride: width as u32, ..self })
    }

    pub(crate) fn is_packed(&self) -> bool {
        self.stride < 8
    }

    pub fn element(&self) -> Type {
        self.element
    }

    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape.iter().fold(1, |count: usize, &size| count.wrapping_mul(size as usize))
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn bytes(&self) -> &[u8] {
        self.buffer.bytes()
    }

    /// The elements as numbers. Integers are signed.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|index| self.value(index))
    }

    /// The bits of the element at a row-major `index`.
    #[inline]
    pub fn bits(&self, index: usize) -> u64 {
        let bytes = self.bytes();
        let at = self.offset(index);
        let bits = match self.stride {
            8 => bytes[at].into(),
            16 => u16::from_le_bytes([bytes[at], bytes[at + 1]]).into(),
            32 => u32::from_le_bytes(bytes[at..at + 4].try_into().expect("four bytes")).into(),
            64 => u64::from_le_bytes(bytes[at..at + 8].try_into().expect("eight bytes")),
            stride => {
                let pair = u16::from_le_bytes([bytes[at], bytes.get(at + 1).copied().unwrap_or(0)]);
                u64::from(pair >> (index * stride as usize % 8))
            }
        };
        bits & self.element.mask()
    }

    #[inline]
    pub(crate) fn value(&self, index: usize) -> f64 {
        decode(self.element, self.bits(index))
    }

    /// The distance between two elements, in bits.
    pub(crate) fn stride_bits(&self) -> u64 {
        self.stride.into()
    }

    /// The byte in which an element starts.
    #[inline]
    pub(crate) fn offset(&self, index: usize) -> usize {
        index * self.stride as usize / 8
    }

    pub(crate) fn is_written(&self, index: usize) -> bool {
        let at = self.offset(index);
        self.buffer.is_written(at..at + self.stride.div_ceil(8) as usize)
    }

    pub(crate) fn is_all_written(&self) -> bool {
        self.buffer.is_written(0..self.bytes().len())
    }

    /// Whether nothing of it is written. It looks at one element, so it is only for inputs, which are never partly
    /// written.
    pub(crate) fn is_unwritten(&self) -> bool {
        !self.is_empty() && !self.is_written(0)
    }

    pub fn array_type(&self) -> ArrayType {
        ArrayType { element: self.element, shape: self.shape.clone() }
    }

    /// The shape and the element type, as in `4x8xf32`.
    pub fn type_name(&self) -> String {
        type_name(self.element, &self.shape)
    }

    /// The coordinates of a row-major `index`, as in `[2, 5]`.
    pub(crate) fn coordinates(&self, mut index: usize) -> String {
        let mut coordinates = vec![0; self.shape.len()];
        for (coordinate, &size) in coordinates.iter_mut().zip(&self.shape).rev() {
            *coordinate = index % size as usize;
            index /= size as usize;
        }
        format!("{coordinates:?}")
    }
}

/// Folds the indices below `count`, in parallel if there are many. `merge` gets the earlier part first.
pub(crate) fn fold_indices<T: Send>(
    count: usize,
    part: impl Fn(Range<usize>) -> T + Sync,
    merge: impl Fn(T, T) -> T,
) -> T {
    if count <= CHUNK {
        return part(0..count);
    }
    let chunks = (0..count.div_ceil(CHUNK)).into_par_iter();
    let parts: Vec<T> = chunks.map(|chunk| part(chunk * CHUNK..count.min((chunk + 1) * CHUNK))).collect();
    parts.into_iter().reduce(merge).expect("there are several chunks")
}

fn type_name(element: Type, shape: &[u64]) -> String {
    shape.iter().map(|size| format!("{size}x")).chain([element.to_string()]).collect()
}

fn count(shape: &[u64]) -> Result<usize> {
    // With this bound, no count of an array's bits overflows.
    const MAX_ELEMENTS: u64 = 1 << 56;
    let count =
        shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size).filter(|&count| count <= MAX_ELEMENTS));
    count.and_then(|count| count.try_into().ok()).ok_or_else(|| Error::invalid("no memory could hold such an array"))
}

/// The bytes of an array that is not packed.
fn size(element: Type, shape: &[u64]) -> Result<usize> {
    Ok(count(shape)?.saturating_mul(element.bytes() as usize))
}

fn zeros(length: usize) -> Result<Vec<u8>> {
    let out_of_memory = |()| Error::unsupported(format!("out of memory for {}", indicatif::HumanBytes(length as u64)));
    bytemuck::allocation::try_zeroed_vec(length).map_err(out_of_memory)
}
