//! Constants and undefined values.

use super::{Lowering, MemRef, Pointer, Tensor, Val, indexing};
use crate::limits::Limit;
use crate::syntax::{Attr, MemorySpace, Shaped, Tree, Type, TypeKind, decode_hex, integer_fits};
use rustc_hash::FxHashMap;
use warpcheck_ir::{self as ir, Builder, Error, Result, Value, Values};

/// The most bytes that a splat is expanded to.
const LARGEST_SPLAT: u64 = 1 << 30;

/// The bits of each scalar of a constant, or those of one element if it is a splat.
pub fn bits(tree: &Tree, attr: &Attr, ty: &Type) -> Result<Vec<u64>> {
    match (attr, ty.scalar()?) {
        (Attr::Dense(dense), _) => dense.bits(ty, tree),
        (Attr::Float(value, _), ir::Type::Float(format)) => Ok(vec![format.round_f64(*value)]),
        (Attr::Int(value, _), scalar) if integer_fits(*value, scalar) => Ok(vec![*value as u64 & scalar.mask()]),
        (Attr::Array(parts), _) if let (TypeKind::Complex(part), [re, im]) = (ty.kind(), &parts[..]) => {
            Ok([bits(tree, re, part)?, bits(tree, im, part)?].concat())
        }
        (Attr::Parametric(attr), _) => {
            Err(Error::unsupported(format!("warpcheck cannot read a `{}` constant", attr.name)))
        }
        _ => Err(Error::invalid(format!("this constant is not a value of type `{ty}`"))),
    }
}

/// How many scalars a constant of type `ty` has, if its shape is static.
pub fn scalar_count(ty: &Type) -> Option<u64> {
    let elements = ty.shaped().map_or(Some(1), Shaped::count)?;
    elements.checked_mul(ty.element().scalar_count()?)
}

/// The hexadecimal digits of a constant of several elements, if they spell out its [`bytes`] as they are.
pub fn plain_digits<'a>(tree: &Tree<'a>, attr: &'a Attr, ty: &Type) -> Result<Option<&'a [u8]>> {
    let Attr::Dense(dense) = attr else { return Ok(None) };
    let scalar = ty.scalar()?;
    let has_several = ty.shaped().and_then(Shaped::count).is_some_and(|elements| elements > 1);
    let needed = scalar_count(ty).and_then(|scalars| scalars.checked_mul(2 * u64::from(scalar.bytes())));
    let fills_its_bytes = scalar.bits() == 8 * scalar.bytes();
    Ok(dense.digits(tree)?.filter(|digits| has_several && fills_its_bytes && needed == Some(digits.len() as u64)))
}

/// The bytes of a constant of a shaped type, with [`ir::Type::bytes`] for each scalar.
pub fn bytes(tree: &Tree, attr: &Attr, ty: &Type) -> Result<Vec<u8>> {
    if let Some(digits) = plain_digits(tree, attr, ty)? {
        let mut bytes = vec![0; digits.len() / 2];
        decode_hex(digits, &mut bytes)?;
        return Ok(bytes);
    }
    let bits = bits(tree, attr, ty)?;
    let width = ty.scalar()?.bytes() as usize;
    let size = scalar_count(ty).and_then(|scalars| scalars.checked_mul(width as u64));
    let limit = LARGEST_SPLAT.max((bits.len() * width) as u64);
    let Some(size) = size.filter(|&size| size <= limit) else {
        return Err(Error::unsupported("warpcheck cannot spell out a constant of over 1 GiB"));
    };
    let bytes = bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width));
    Ok(bytes.cycle().take(size as usize).collect())
}

/// A constant number, vector or tensor.
pub fn value(cx: &mut Lowering, attr: &Attr, ty: &Type) -> Result<Val> {
    if ty.is_tensor() && plain_digits(cx.tree, attr, ty)?.is_some() {
        return stored_tensor(cx, attr, ty);
    }
    let bits = bits(cx.tree, attr, ty)?;
    let scalar = ty.scalar()?;
    if !ty.is_tensor() {
        let count = cx.budget.scalar_count(ty)?;
        return Ok(Val::Scalars(bits.iter().cycle().take(count).map(|&bits| cx.b.constant(scalar, bits)).collect()));
    }
    if bits.len() > cx.budget.scalar_count(ty.element())? {
        drop(bits);
        return stored_tensor(cx, attr, ty);
    }
    let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
    let element: Values = bits.into_iter().map(|bits| cx.b.constant(scalar, bits)).collect();
    Ok(Tensor::splat(ty.element(), &sizes, &element).into())
}

fn stored_tensor(cx: &mut Lowering, attr: &Attr, ty: &Type) -> Result<Val> {
    let memref = array(cx, "a constant", attr, ty)?;
    Ok(cx.buffers.read_only(memref).into())
}

/// Global memory that holds a constant of a shaped type.
pub fn array(cx: &mut Lowering, name: &str, attr: &Attr, ty: &Type) -> Result<MemRef> {
    let buffer = cx.prologue.data(&mut cx.b, name, bytes(cx.tree, attr, ty)?);
    let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
    Ok(MemRef::contiguous(&mut cx.b, buffer, MemorySpace::Global, ty.element(), &sizes))
}

/// A value of which every part is undefined.
pub fn poison(cx: &mut Lowering, ty: &Type) -> Result<Val> {
    let mut by_type = FxHashMap::default();
    filled(cx, ty, &mut |b, scalar| *by_type.entry(scalar).or_insert_with(|| b.poison(scalar)))
}

/// A value of which every bit is zero.
pub fn zero(cx: &mut Lowering, ty: &Type) -> Result<Val> {
    filled(cx, ty, &mut |b, scalar| b.constant(scalar, 0))
}

/// Makes a scalar of the given type.
type MakeScalar<'a> = dyn FnMut(&mut Builder, ir::Type) -> Value + 'a;

/// A value of which every scalar is what `make` returns for its type. Its pointers are null.
pub fn filled(cx: &mut Lowering, ty: &Type, make: &mut MakeScalar) -> Result<Val> {
    let null = cx.b.constant(ir::Type::Buffer, 0);
    Ok(match ty.kind() {
        TypeKind::Pointer { space, .. } => {
            let offset = make(&mut cx.b, ir::Type::I64);
            let space = MemorySpace::numbered((*space).into());
            Val::Pointer(Pointer { buffer: null, offset, window: empty_window(&mut cx.b, space), space })
        }
        TypeKind::MemRef(shaped) => {
            let index = make(&mut cx.b, ir::Type::I64);
            let sizes = vec![index; shaped.shape.len()];
            let mut memref = MemRef::contiguous(&mut cx.b, null, shaped.memory_space(), &shaped.element, &sizes);
            memref.base.window = empty_window(&mut cx.b, shaped.memory_space());
            memref.offset = index;
            memref.into()
        }
        TypeKind::Struct { fields, .. } => {
            Val::Aggregate(fields.iter().map(|field| filled(cx, field, make)).collect::<Result<_>>()?)
        }
        TypeKind::Array(length, element) => filled_array(cx, *length, element, make)?,
        TypeKind::Vector(shaped) if matches!(shaped.element.kind(), TypeKind::Pointer { .. }) => {
            filled_array(cx, shaped.count().unwrap_or(u64::MAX), &shaped.element, make)?
        }
        TypeKind::Int(bits @ 65.., _) => vec![make(&mut cx.b, ir::Type::I64); bits.div_ceil(64) as usize].into(),
        TypeKind::Other(_) => Val::Token,
        TypeKind::Tensor(shaped) => {
            let sizes = indexing::static_sizes(&mut cx.b, &shaped.shape)?;
            let element = filled(cx, &shaped.element, make)?;
            Tensor::splat(&shaped.element, &sizes, &element.ir_values()).into()
        }
        _ => vec![make(&mut cx.b, ty.scalar()?); cx.budget.scalar_count(ty)?].into(),
    })
}

fn filled_array(cx: &mut Lowering, length: u64, element: &Type, make: &mut MakeScalar) -> Result<Val> {
    let part = filled(cx, element, make)?;
    let scalars = length.saturating_mul(part.ir_values().len().max(1) as u64);
    let limit = cx.budget.limits.vector_size;
    if scalars > limit as u64 {
        return Err(Limit::VectorSize.exceeded(limit));
    }
    Ok(Val::Aggregate(vec![part; length as usize].into()))
}

/// A pointer to a buffer resource always has a window, so that paths which join agree on its structure.
fn empty_window(b: &mut Builder, space: MemorySpace) -> Option<[Value; 2]> {
    (space == MemorySpace::Resource).then(|| [b.index(0); 2])
}
