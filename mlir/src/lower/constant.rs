//! Constants and undefined values.

use super::{Lowering, MemRef, Pointer, Tensor, Val};
use crate::syntax::{Attr, MemorySpace, Type, TypeKind, fits};
use warpcheck_ir::{self as ir, Error, Result};

/// The largest constant that is spelled out from a single value.
const LARGEST_SPLAT: u64 = 1 << 30;

impl Lowering<'_> {
    /// The bits of each scalar of a constant, or those of one element if all are the same.
    pub fn constant_bits(&self, attr: &Attr, ty: &Type) -> Result<Vec<u64>> {
        let resource = |key: &str| self.module.tree.resources.get(key).map(|&span| self.module.slice(span));
        Ok(match (attr, ty.scalar()?) {
            (Attr::Dense(dense), _) => dense.bits(ty, resource)?,
            (Attr::Float(value, _), ir::Type::Float(format)) => vec![format.round_f64(*value)],
            (Attr::Int(value, _), scalar) if fits(*value, scalar) => vec![*value as u64 & scalar.mask()],
            (Attr::Array(parts), _) if let (TypeKind::Complex(part), [re, im]) = (ty.kind(), &parts[..]) => {
                [self.constant_bits(re, part)?, self.constant_bits(im, part)?].concat()
            }
            (Attr::Parametric(attr), _) => {
                return Err(Error::unsupported(format!("warpcheck cannot read a `{}` constant", attr.name)));
            }
            _ => return Err(Error::invalid(format!("this constant is not a value of type `{ty}`"))),
        })
    }

    /// A constant number, vector or tensor.
    pub fn constant(&mut self, attr: &Attr, ty: &Type) -> Result<Val> {
        if ty.is_tensor() {
            return self.constant_tensor(attr, ty).map(Val::from);
        }
        let (bits, scalar, count) = (self.constant_bits(attr, ty)?, ty.scalar()?, self.scalar_count(ty)?);
        Ok(Val::Scalars(bits.iter().cycle().take(count).map(|&bits| self.b.constant(scalar, bits)).collect()))
    }

    fn constant_tensor(&mut self, attr: &Attr, ty: &Type) -> Result<Tensor> {
        if self.constant_bits(attr, ty)?.len() > self.scalar_count(ty.element())? {
            let memref = self.constant_array("a constant", attr, ty)?;
            return Ok(self.frozen(memref));
        }
        let (bits, scalar, sizes) = (self.constant_bits(attr, ty)?, ty.scalar()?, self.fill_in(ty.shape(), &[])?);
        let value: ir::Values = bits.into_iter().map(|bits| self.b.constant(scalar, bits)).collect();
        Ok(Tensor::splat(ty.element(), &sizes, &value))
    }

    /// The bytes of a constant of a shaped type, with [`ir::Type::bytes`] for each scalar.
    pub fn constant_bytes(&self, attr: &Attr, ty: &Type) -> Result<Vec<u8>> {
        let (bits, width) = (self.constant_bits(attr, ty)?, ty.scalar()?.bytes() as usize);
        let count = ty.shaped().map_or(Some(1), |shaped| shaped.count());
        let size = count.and_then(|count| count.checked_mul(ty.element().scalar_count()? * width as u64));
        let size = size.filter(|&size| size <= LARGEST_SPLAT.max((bits.len() * width) as u64));
        let size = size.ok_or_else(|| Error::unsupported("warpcheck cannot spell out a constant of over 1 GiB"))?;
        let bytes = bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width));
        Ok(bytes.cycle().take(size as usize).collect())
    }

    /// Global memory that holds a constant of a shaped type.
    pub fn constant_array(&mut self, name: &str, attr: &Attr, ty: &Type) -> Result<MemRef> {
        let (buffer, sizes) = (self.data(name, self.constant_bytes(attr, ty)?), self.fill_in(ty.shape(), &[])?);
        Ok(self.contiguous(buffer, MemorySpace::Global, ty.element(), &sizes))
    }

    /// A value of which every part is undefined.
    pub fn poison(&mut self, ty: &Type) -> Result<Val> {
        let mut made: Vec<(ir::Type, ir::Value)> = Vec::new();
        self.filled(ty, &mut |b, scalar| {
            if !made.iter().any(|&(ty, _)| ty == scalar) {
                made.push((scalar, b.poison(scalar)));
            }
            made.iter().find(|&&(ty, _)| ty == scalar).expect("it was just made").1
        })
    }

    /// A value of which every scalar is what `make` gives for its type. Its pointers are null.
    pub fn filled(&mut self, ty: &Type, make: &mut dyn FnMut(&mut ir::Builder, ir::Type) -> ir::Value) -> Result<Val> {
        let null = self.b.constant(ir::Type::Buffer, 0);
        Ok(match ty.kind() {
            TypeKind::Pointer { space, .. } => {
                let (offset, space) = (make(&mut self.b, ir::Type::I64), MemorySpace::numbered((*space).into()));
                Val::Pointer(Pointer { buffer: null, offset, window: self.empty_window(space), space })
            }
            TypeKind::MemRef(shaped) => {
                let unknown = make(&mut self.b, ir::Type::I64);
                let sizes = vec![unknown; shaped.shape.len()];
                let mut memref = self.contiguous(null, shaped.memory_space(), &shaped.element, &sizes);
                memref.base.window = self.empty_window(shaped.memory_space());
                MemRef { offset: unknown, ..memref }.into()
            }
            TypeKind::Struct { fields, .. } => {
                Val::Aggregate(fields.iter().map(|field| self.filled(field, make)).collect::<Result<_>>()?)
            }
            TypeKind::Array(length, element) => self.repeated(*length, element, make)?,
            TypeKind::Vector(shaped) if matches!(shaped.element.kind(), TypeKind::Pointer { .. }) => {
                self.repeated(shaped.count().unwrap_or(u64::MAX), &shaped.element, make)?
            }
            TypeKind::Other(_) => Val::Token,
            TypeKind::Tensor(shaped) => {
                let (sizes, value) = (self.fill_in(&shaped.shape, &[])?, self.filled(&shaped.element, make)?);
                Tensor::splat(&shaped.element, &sizes, &Val::flatten(&[value])).into()
            }
            _ => vec![make(&mut self.b, ty.scalar()?); self.scalar_count(ty)?].into(),
        })
    }

    fn repeated(
        &mut self,
        length: u64,
        element: &Type,
        make: &mut dyn FnMut(&mut ir::Builder, ir::Type) -> ir::Value,
    ) -> Result<Val> {
        let part = self.filled(element, make)?;
        let scalars = length.saturating_mul(Val::flatten(std::slice::from_ref(&part)).len().max(1) as u64);
        if scalars > self.limits.vector_size as u64 {
            return Err(crate::Limit::VectorSize.exceeded(self.limits.vector_size));
        }
        Ok(Val::Aggregate(vec![part; length as usize].into()))
    }

    fn empty_window(&mut self, space: MemorySpace) -> Option<[ir::Value; 2]> {
        (space == MemorySpace::Resource).then(|| [self.b.index(0); 2])
    }
}
