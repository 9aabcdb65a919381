//! What the values of the source become.

use super::Tensor;
use crate::syntax::{MemorySpace, Type};
use std::rc::Rc;
use warpcheck_ir::{Access, Value, Values};

/// A value of the source, as values of the IR. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Val {
    /// A number, or a thread's vector in row-major order. A complex number is two.
    Scalars(Rc<[Value]>),
    MemRef(Rc<MemRef>),
    /// A tensor, or a vector that a workgroup holds. It has no values to flatten: it passes only where it stays put.
    Tensor(Rc<Tensor>),
    Pointer(Pointer),
    /// A struct, an array, or anything else that has parts.
    Aggregate(Rc<[Val]>),
    /// Something that holds nothing, such as an async token.
    Token,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub buffer: Value,
    /// An `i64`, in bytes.
    pub offset: Value,
    /// See [`Access::window`].
    pub window: Option<[Value; 2]>,
    pub space: MemorySpace,
}

/// MLIR's descriptor of a memref. An unranked memref has the one of the memref that it was cast from.
#[derive(Clone, Debug, PartialEq)]
pub struct MemRef {
    pub base: Pointer,
    /// In elements, as the strides are. All of these are `i64`s.
    pub offset: Value,
    pub sizes: Values,
    pub strides: Values,
    pub element: Type,
    /// Whether elements narrower than a byte share bytes, as they do in IREE's bindings.
    pub packed: bool,
}

impl Pointer {
    pub fn new(buffer: Value, offset: Value, space: MemorySpace) -> Pointer {
        Pointer { buffer, offset, window: None, space }
    }

    pub fn access(self, mask: Option<Value>) -> Access {
        Access { buffer: self.buffer, offset: self.offset, mask, window: self.window }
    }

    fn map(self, f: &mut impl FnMut(Value) -> Value) -> Pointer {
        Pointer { buffer: f(self.buffer), offset: f(self.offset), window: self.window.map(|ends| ends.map(f)), ..self }
    }
}

impl MemRef {
    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    fn map(&self, f: &mut impl FnMut(Value) -> Value) -> MemRef {
        let (base, offset) = (self.base.map(f), f(self.offset));
        let [sizes, strides] = [&self.sizes, &self.strides].map(|list| list.iter().map(|&value| f(value)).collect());
        MemRef { base, offset, sizes, strides, element: self.element.clone(), packed: self.packed }
    }

    fn is_like(&self, other: &MemRef) -> bool {
        let form = |memref: &MemRef| (memref.rank(), memref.base.window.is_some(), memref.packed);
        form(self) == form(other) && self.element == other.element
    }
}

impl Val {
    /// The same, with `f` of each value of the IR in it. Flattening and rebuilding rest on its order.
    pub fn map(&self, f: &mut impl FnMut(Value) -> Value) -> Val {
        match self {
            Val::Scalars(values) => Val::Scalars(values.iter().map(|&value| f(value)).collect()),
            Val::MemRef(memref) => Val::MemRef(Rc::new(memref.map(f))),
            Val::Pointer(pointer) => Val::Pointer(pointer.map(f)),
            Val::Aggregate(parts) => Val::Aggregate(parts.iter().map(|part| part.map(f)).collect()),
            Val::Tensor(_) | Val::Token => self.clone(),
        }
    }

    /// Whether either can be rebuilt from the other's values.
    pub fn is_like(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Scalars(a), Val::Scalars(b)) => a.len() == b.len(),
            (Val::MemRef(a), Val::MemRef(b)) => a.is_like(b),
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

    /// All values of the IR in `vals`.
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

    /// Undoes [`Val::flatten`], with other values.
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
