//! The constants of IREE's host code, as tensors and as the bytes that IREE serializes them to.

use super::{Resource, storage, weights};
use crate::dialects::prelude::*;
use crate::syntax::{Tree, decode_hex};
use std::sync::Arc;

/// The most bytes that repeated values may add to a constant.
const LARGEST_REPETITION: u64 = 1 << 30;

/// A constant of a builtin type, which may also be one of IREE's own attributes.
pub fn value(cx: &mut Lowering, attr: &Attr, ty: &Type) -> Result<Val> {
    match attr.parametric() {
        Some(attr) if &*attr.name == "util.uninitialized" => constant::poison(cx, ty),
        Some(_) if ty.is_tensor() => {
            let resource = resource(cx, "a constant", attr)?;
            Ok(storage::read(cx, resource, ty, &[])?.into())
        }
        _ => constant::value(cx, attr, ty),
    }
}

/// Memory that holds the bytes of `attr`, and that reports call `name`.
pub fn resource(cx: &mut Lowering, name: &str, attr: &Attr) -> Result<Resource> {
    let size = serialized_size(attr)?;
    if let Some(reference) = weights::as_reference(attr) {
        let length = cx.b.index(size as i64);
        return weights::referenced(cx, reference, length);
    }
    if size > cx.tree.text.len() as u64 + LARGEST_REPETITION {
        return Err(Error::unsupported("warpcheck cannot spell out a constant of over 1 GiB"));
    }
    // Weights are decoded straight into the allocation that the program keeps.
    let mut bytes: Arc<[u8]> = std::iter::repeat_n(0, size as usize).collect();
    serialize(cx.tree, attr, Arc::get_mut(&mut bytes).expect("it is not shared yet"))?;
    Ok(Resource::of_data(cx, name, bytes))
}

/// The parts of a `#util.composite`.
fn composite_parts(attr: &Attr) -> Option<&[Attr]> {
    attr.parametric().filter(|attr| &*attr.name == "util.composite")?.values.last()?.array()
}

fn type_of(attr: &Attr) -> Result<&Type> {
    attr.ty().ok_or_else(|| Error::unsupported("warpcheck cannot tell the bytes of a constant that has no type"))
}

/// The bits from one scalar of a constant of type `ty` to the next.
fn scalar_stride(ty: &Type) -> Result<u32> {
    let scalar = ty.scalar()?;
    Ok(if storage::is_packed(ty) { scalar.bits() } else { scalar.bytes() * 8 })
}

fn serialized_size(attr: &Attr) -> Result<u64> {
    if let Attr::String(bytes) = attr {
        return Ok(bytes.len() as u64);
    }
    if let Some(parts) = composite_parts(attr) {
        return parts.iter().try_fold(0u64, |size, part| Ok(size.saturating_add(serialized_size(part)?).min(1 << 62)));
    }
    let ty = type_of(attr)?;
    let stride = scalar_stride(ty)?;
    let bits = constant::scalar_count(ty).and_then(|count| count.checked_mul(stride.into()));
    Ok(bits.ok_or_else(|| Error::invalid(format!("a constant cannot have the type `{ty}`")))?.div_ceil(8))
}

/// Writes `attr` to `bytes`, which are zero and have its [`serialized_size`].
fn serialize(tree: &Tree, attr: &Attr, mut bytes: &mut [u8]) -> Result<()> {
    match attr {
        Attr::String(string) => bytes.copy_from_slice(string),
        _ if let Some(parts) = composite_parts(attr) => {
            for part in parts {
                let own = bytes.split_off_mut(..serialized_size(part)? as usize).expect("the sizes add up");
                serialize(tree, part, own)?;
            }
        }
        Attr::Parametric(attr) if &*attr.name == "util.uninitialized" => {}
        Attr::Parametric(attr) if &*attr.name == "util.byte_pattern" => {
            let pattern = attr.values.first().and_then(Attr::int);
            bytes.fill(pattern.ok_or_else(|| Error::invalid("this pattern is not a number"))? as u8);
        }
        _ => serialize_elements(tree, attr, bytes)?,
    }
    Ok(())
}

fn serialize_elements(tree: &Tree, attr: &Attr, bytes: &mut [u8]) -> Result<()> {
    let ty = type_of(attr)?;
    if let Some(digits) = constant::plain_digits(tree, attr, ty)? {
        return decode_hex(digits, bytes);
    }
    let scalars = constant::bits(tree, attr, ty)?;
    let count = constant::scalar_count(ty).unwrap_or_default() as usize;
    let stride = scalar_stride(ty)? as usize;
    for (position, bits) in scalars.into_iter().cycle().take(count).enumerate() {
        let first_bit = position * stride;
        if stride < 8 {
            bytes[first_bit / 8] |= (bits as u8) << (first_bit % 8);
        } else {
            bytes[first_bit / 8..][..stride / 8].copy_from_slice(&bits.to_le_bytes()[..stride / 8]);
        }
    }
    Ok(())
}
