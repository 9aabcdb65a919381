//! Tensors, which are bufferized as they are lowered. Shared vectors are represented in the same way.
//!
//! Slicing, reshaping, filling and padding move no data: they give a strided view, or a *lazy* tensor that computes each
//! element when it is read. Other ops compute into temporary buffers. An update is in place when no live value reads
//! the same buffer, and else goes to a copy.

mod buffers;
pub(super) mod carry;
pub(super) mod liveness;
mod loop_nest;
mod reduction;
mod schedule;
mod storage;
mod view;

pub use buffers::Buffers;
pub use loop_nest::LoopNest;
pub use view::{ReassociationGroup, Slice};

use super::{Lowering, MemRef, Val, control, indexing};
use crate::syntax::Type;
use buffers::BufferId;
use smallvec::SmallVec;
use std::fmt;
use std::rc::Rc;
use warpcheck_ir::{self as ir, Builder, Compare, Error, Result, Value, Values};

#[derive(Clone)]
pub struct Tensor {
    pub element: Type,
    /// These are `i64`s.
    pub sizes: Values,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    /// With `in_workgroup_memory`, all threads of a workgroup get the same buffer when it is first written.
    Undefined {
        in_workgroup_memory: bool,
    },
    Splat(Values),
    Stored(MemRef, BufferId),
    Lazy(Rc<Lazy>),
}

/// Computes the element at an index from the given source tensors.
type LazyElement = dyn Fn(&mut Lowering, &[Tensor], &[Value]) -> Result<Values>;

struct Lazy {
    sources: Vec<Tensor>,
    element: Box<LazyElement>,
}

impl Tensor {
    fn new(element: &Type, sizes: &[Value], contents: Contents) -> Tensor {
        Tensor { element: element.clone(), sizes: sizes.into(), contents }
    }

    fn stored(memref: MemRef, buffer: BufferId) -> Tensor {
        let element = memref.element.clone();
        let sizes = memref.sizes.clone();
        Tensor { element, sizes, contents: Contents::Stored(memref, buffer) }
    }

    pub fn undefined(element: &Type, sizes: &[Value]) -> Tensor {
        Tensor::new(element, sizes, Contents::Undefined { in_workgroup_memory: false })
    }

    /// An undefined tensor in workgroup memory, of which each thread may write its own part.
    pub fn in_workgroup_memory(element: &Type, sizes: &[Value]) -> Tensor {
        Tensor::new(element, sizes, Contents::Undefined { in_workgroup_memory: true })
    }

    /// Every element has the scalars `value`.
    pub fn splat(element: &Type, sizes: &[Value], value: &[Value]) -> Tensor {
        Tensor::new(element, sizes, Contents::Splat(value.into()))
    }

    /// A tensor that calls `compute` each time that an element is read. That may read no memory but `sources`.
    pub fn lazy(
        element: &Type,
        sizes: &[Value],
        sources: Vec<Tensor>,
        compute: impl Fn(&mut Lowering, &[Tensor], &[Value]) -> Result<Values> + 'static,
    ) -> Tensor {
        Tensor::new(element, sizes, Contents::Lazy(Rc::new(Lazy { sources, element: Box::new(compute) })))
    }

    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// The memory that holds it, if any does. Only that of a [`Tensor::writable`] tensor may be written.
    pub fn memory(&self) -> Option<&MemRef> {
        if let Contents::Stored(memref, _) = &self.contents { Some(memref) } else { None }
    }

    /// The scalars of its element, if it is a splat.
    pub fn as_splat(&self) -> Option<&[Value]> {
        if let Contents::Splat(value) = &self.contents { Some(value) } else { None }
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.contents, Contents::Undefined { .. })
    }

    pub fn is_unwritten_workgroup_memory(&self) -> bool {
        matches!(self.contents, Contents::Undefined { in_workgroup_memory: true })
    }

    /// The same elements under other sizes, which must be equal to its own or smaller when the program runs.
    pub fn resized(&self, sizes: &[Value]) -> Tensor {
        let mut tensor = Tensor { sizes: sizes.into(), ..self.clone() };
        if let Contents::Stored(memref, _) = &mut tensor.contents {
            memref.sizes = sizes.into();
        }
        tensor
    }

    /// The scalars of the element at `index`, with no check of bounds.
    pub fn get(&self, cx: &mut Lowering, index: &[Value]) -> Result<Values> {
        if index.len() != self.rank() {
            return Err(Error::invalid(format!("{} indices are given for rank {}", index.len(), self.rank())));
        }
        match &self.contents {
            Contents::Undefined { .. } => {
                let poison = cx.b.poison(self.element.scalar()?);
                Ok(Values::from_elem(poison, cx.budget.scalar_count(&self.element)?))
            }
            Contents::Splat(value) => Ok(value.clone()),
            Contents::Stored(memref, _) => load_unchecked(&mut cx.b, memref, index, None),
            Contents::Lazy(lazy) => (lazy.element)(cx, &lazy.sources, index),
        }
    }

    /// The element at `index` of an array of integers, as an `i64`.
    pub fn get_index(&self, cx: &mut Lowering, index: &[Value]) -> Result<Value> {
        match self.get(cx, index)?[..] {
            [value] if !cx.b.type_of(value).is_float() => Ok(cx.b.resize(value, ir::Type::I64, true)),
            _ => Err(Error::invalid(format!("indices must be integers, not `{}`", self.element))),
        }
    }

    /// The element at `index` where `mask` holds. Elsewhere it reads nothing and returns `otherwise`.
    pub fn get_or(&self, cx: &mut Lowering, index: &[Value], mask: Value, otherwise: &[Value]) -> Result<Values> {
        let otherwise = Val::from(otherwise.to_vec());
        if let Some(memref) = self.memory() {
            let loaded = load_unchecked(&mut cx.b, memref, index, Some(mask))?;
            return Ok(control::select(cx, mask, &loaded.into(), &otherwise)?.ir_values().into());
        }
        let results = control::branch(cx, mask, |cx, holds| {
            Ok(vec![if holds { self.get(cx, index)?.into() } else { otherwise.clone() }])
        })?;
        Ok(Val::flatten(&results).into())
    }

    /// Stores the element at `index` of a [`Tensor::writable`] tensor where `mask` holds, with no check of bounds.
    pub fn set(&self, b: &mut Builder, index: &[Value], value: &[Value], mask: Option<Value>) -> Result<()> {
        let memref = self.memory().expect("a writable tensor is in memory");
        if value.len() != memref.element_scalars()? {
            return Err(Error::invalid(format!("an element of type `{}` is needed here", self.element)));
        }
        let position = memref.position(b, index)?;
        memref.store_at(b, position, value, mask)
    }

    /// Reports an `index` that is outside it, where `mask` holds.
    pub fn check_index(&self, b: &mut Builder, index: &[Value], mask: Option<Value>) {
        // An access outside one of AMD's buffer resources is well defined.
        if self.memory().is_some_and(|memref| memref.base.window.is_some()) {
            return;
        }
        for (dim, (&index, &size)) in index.iter().zip(&self.sizes).enumerate() {
            indexing::check_bound(b, dim, index, size, mask);
        }
    }

    /// Whether it has an element at `index`.
    pub fn contains(&self, b: &mut Builder, index: &[Value]) -> Value {
        let mut inside = b.bool(true);
        for (&index, &size) in index.iter().zip(&self.sizes) {
            let below = b.compare(Compare::LtU, index, size);
            inside = b.and(inside, below);
        }
        inside
    }

    /// Whether both are the very same elements of the same memory.
    pub fn is_same_view(&self, other: &Tensor) -> bool {
        self.memory().is_some_and(|memref| Some(memref) == other.memory())
    }

    /// Whether writing `other` may change this one.
    fn may_alias(&self, other: &Tensor) -> bool {
        self.buffers().iter().any(|buffer| other.buffers().contains(buffer))
    }

    /// The buffers that its elements come from.
    fn buffers(&self) -> SmallVec<[BufferId; 2]> {
        match &self.contents {
            Contents::Stored(_, buffer) => SmallVec::from_elem(*buffer, 1),
            Contents::Lazy(lazy) => lazy.sources.iter().flat_map(Tensor::buffers).collect(),
            _ => SmallVec::new(),
        }
    }

    /// How many lazy tensors it takes to read an element.
    pub(super) fn lazy_views(&self) -> usize {
        match &self.contents {
            Contents::Lazy(lazy) => 1 + lazy.sources.iter().map(Tensor::lazy_views).sum::<usize>(),
            _ => 0,
        }
    }
}

fn load_unchecked(b: &mut Builder, memref: &MemRef, index: &[Value], mask: Option<Value>) -> Result<Values> {
    let position = memref.position(b, index)?;
    memref.load_at(b, position, memref.element_scalars()?, mask)
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tensor of {} with sizes {:?}", self.element, self.sizes)
    }
}

impl From<Tensor> for Val {
    fn from(tensor: Tensor) -> Val {
        Val::Tensor(Rc::new(tensor))
    }
}
