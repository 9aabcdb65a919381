//! What an SSA value of the source is lowered to.

use super::{MemRef, Pointer, Tensor};
use crate::syntax::{DYNAMIC, Shaped, SpirvKind, Type, TypeKind};
use std::rc::Rc;
use warpcheck_ir::{self as ir, Builder, Value, Values};

/// One MLIR value, as any number of the IR's scalar [`Value`]s. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Val {
    /// A number, or a thread's vector in row-major order. A complex number is two.
    Scalars(Rc<[Value]>),
    MemRef(Rc<MemRef>),
    /// A tensor, or a vector that a team of threads shares. It flattens to no values, so paths that join must bring it
    /// in the same buffer.
    Tensor(Rc<Tensor>),
    Pointer(Pointer),
    /// A struct, an array, or anything else that has parts.
    Aggregate(Rc<[Val]>),
    /// A value with no data, such as an async token.
    Token,
}

fn map_memref(memref: &MemRef, f: &mut impl FnMut(Value) -> Value) -> MemRef {
    MemRef {
        base: memref.base.map(f),
        offset: f(memref.offset),
        sizes: memref.sizes.iter().map(|&size| f(size)).collect(),
        strides: memref.strides.iter().map(|&stride| f(stride)).collect(),
        element: memref.element.clone(),
        packed: memref.packed,
    }
}

/// Whether an array of `element`s with these `sizes` may have the type `shaped`.
fn has_shape(b: &Builder, element: &Type, sizes: &[Value], shaped: &Shaped) -> bool {
    let agrees = |(&size, &stated): (&Value, &i64)| stated == DYNAMIC || b.as_int(size).is_none_or(|n| n == stated);
    let same_shape = sizes.len() == shaped.shape.len() && sizes.iter().zip(&shaped.shape).all(agrees);
    *element == shaped.element && (same_shape || !shaped.ranked)
}

impl Val {
    /// Replaces each IR value in it by `f` of that value. [`Val::flatten`] and [`Val::rebuild`] use the same order.
    pub fn map(&self, f: &mut impl FnMut(Value) -> Value) -> Val {
        match self {
            Val::Scalars(values) => Val::Scalars(values.iter().map(|&value| f(value)).collect()),
            Val::MemRef(memref) => Val::MemRef(Rc::new(map_memref(memref, f))),
            Val::Pointer(pointer) => Val::Pointer(pointer.map(f)),
            Val::Aggregate(parts) => Val::Aggregate(parts.iter().map(|part| part.map(f)).collect()),
            Val::Tensor(_) | Val::Token => self.clone(),
        }
    }

    /// Whether both have the same structure, so that either can be rebuilt from the other's IR values.
    pub fn is_like(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Scalars(a), Val::Scalars(b)) => a.len() == b.len(),
            (Val::MemRef(a), Val::MemRef(b)) => {
                a.rank() == b.rank()
                    && a.element == b.element
                    && a.packed == b.packed
                    && a.base.window.is_some() == b.base.window.is_some()
            }
            (Val::Tensor(a), Val::Tensor(b)) => Rc::ptr_eq(a, b) || a.is_same_view(b),
            (Val::Pointer(a), Val::Pointer(b)) => a.window.is_some() == b.window.is_some(),
            (Val::Aggregate(a), Val::Aggregate(b)) => Val::all_alike(a, b),
            (Val::Token, Val::Token) => true,
            _ => false,
        }
    }

    pub fn all_alike(a: &[Val], b: &[Val]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_like(b))
    }

    /// Whether it may stand for a source value of type `ty`.
    pub fn has_type(&self, b: &Builder, ty: &Type) -> bool {
        match (self, ty.kind()) {
            (_, TypeKind::Other(_)) | (Val::Scalars(_), TypeKind::Function { .. }) => true,
            (_, TypeKind::Spirv(ty)) => self.has_spirv_type(b, &ty.kind),
            (Val::Scalars(limbs), &TypeKind::Int(bits @ 65.., _)) => {
                limbs.len() == bits.div_ceil(64) as usize && limbs.iter().all(|&limb| b.type_of(limb) == ir::Type::I64)
            }
            (Val::Scalars(values), _) => {
                let all_are = |scalar| values.iter().all(|&value| b.type_of(value) == scalar);
                ty.scalar_count() == Some(values.len() as u64) && ty.scalar().is_ok_and(all_are)
            }
            (Val::MemRef(memref), TypeKind::MemRef(shaped)) => has_shape(b, &memref.element, &memref.sizes, shaped),
            (Val::Tensor(tensor), TypeKind::Tensor(shaped) | TypeKind::Vector(shaped)) => {
                has_shape(b, &tensor.element, &tensor.sizes, shaped)
            }
            (Val::Pointer(_), TypeKind::Pointer { .. }) => true,
            (Val::Aggregate(parts), TypeKind::Struct { fields, .. }) => Val::all_have_types(b, parts, fields.iter()),
            (Val::Aggregate(parts), TypeKind::Array(length, element)) => {
                parts.len() as u64 == *length && parts.iter().all(|part| part.has_type(b, element))
            }
            (Val::Aggregate(registers), TypeKind::Tensor(shaped)) => {
                registers.first().is_some_and(|element| element.has_type(b, &shaped.element))
            }
            (Val::Aggregate(parts), TypeKind::Vector(shaped)) => shaped.count() == Some(parts.len() as u64),
            _ => false,
        }
    }

    fn has_spirv_type(&self, b: &Builder, ty: &SpirvKind) -> bool {
        match (self, ty) {
            (Val::Pointer(_), SpirvKind::Pointer { .. }) => true,
            (Val::Aggregate(parts), SpirvKind::Struct { members, .. }) => {
                Val::all_have_types(b, parts, members.iter().map(|member| &member.ty))
            }
            (Val::Aggregate(parts), SpirvKind::Array { length, element, .. }) => {
                Some(parts.len() as u64) == *length && parts.iter().all(|part| part.has_type(b, element))
            }
            (Val::Scalars(values), SpirvKind::CooperativeMatrix { element, .. }) => {
                values.iter().all(|&value| Val::from(value).has_type(b, element))
            }
            _ => false,
        }
    }

    pub fn all_have_types<'t>(b: &Builder, vals: &[Val], types: impl ExactSizeIterator<Item = &'t Type>) -> bool {
        vals.len() == types.len() && vals.iter().zip(types).all(|(val, ty)| val.has_type(b, ty))
    }

    pub fn as_tensor(&self) -> Option<&Tensor> {
        if let Val::Tensor(tensor) = self { Some(tensor) } else { None }
    }

    /// The IR values in it.
    pub fn ir_values(&self) -> Vec<Value> {
        Val::flatten(std::slice::from_ref(self))
    }

    /// The IR values in all of `vals`.
    pub fn flatten(vals: &[Val]) -> Vec<Value> {
        let mut flat = Vec::new();
        for val in vals {
            val.map(&mut |value| {
                flat.push(value);
                value
            });
        }
        flat
    }

    /// Undoes [`Val::flatten`]: gives `flat` the structure of `like`.
    pub fn rebuild(like: &[Val], flat: &[Value]) -> Vec<Val> {
        let mut flat = flat.iter().copied();
        like.iter().map(|val| val.map(&mut |old| flat.next().unwrap_or(old))).collect()
    }
}

impl From<Value> for Val {
    fn from(value: Value) -> Val {
        Val::Scalars([value].into())
    }
}

impl From<Vec<Value>> for Val {
    fn from(values: Vec<Value>) -> Val {
        Val::Scalars(values.into())
    }
}

impl From<Values> for Val {
    fn from(values: Values) -> Val {
        Val::Scalars(values[..].into())
    }
}

impl From<Rc<[Value]>> for Val {
    fn from(values: Rc<[Value]>) -> Val {
        Val::Scalars(values)
    }
}

impl From<MemRef> for Val {
    fn from(memref: MemRef) -> Val {
        Val::MemRef(Rc::new(memref))
    }
}

impl From<Pointer> for Val {
    fn from(pointer: Pointer) -> Val {
        Val::Pointer(pointer)
    }
}
