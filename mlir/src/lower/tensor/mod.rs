//! Tensors: arrays that are values. Vectors that are too large for a thread are held the same way.
//!
//! Slicing, reshaping, filling and padding move nothing: they give a view, or a rule for finding each element. Elements
//! are computed into temporary buffers, by whoever runs the code at that level. An update writes in place when no value
//! that is still to be used reads the same buffer, and else to a copy.

mod carry;
mod liveness;
mod operands;
mod reduction;
mod release;
mod storage;
mod structured;
mod view;

pub(crate) use release::free_temporaries;
pub use structured::Structured;
pub use view::Slice;

use super::{Lowering, MemRef, Val};
use crate::syntax::Type;
use smallvec::SmallVec;
use std::fmt;
use std::rc::Rc;
use storage::{Storage, StorageId};
use warpcheck_ir::{Error, Result, Value, Values};

#[derive(Clone)]
pub struct Tensor {
    pub element: Type,
    /// These are `i64`s.
    pub sizes: Values,
    source: Source,
}

#[derive(Clone)]
enum Source {
    /// With `shared`, it is one array for all threads of a workgroup, whichever of them first writes it.
    Undefined {
        shared: bool,
    },
    Splat(Values),
    Stored(MemRef, StorageId),
    Lazy(Rc<Lazy>),
}

/// Finds the element at an index, from the tensors that it was given.
type Rule = dyn Fn(&mut Lowering, &[Tensor], &[Value]) -> Result<Values>;

struct Lazy {
    sources: Vec<Tensor>,
    rule: Box<Rule>,
}

/// What a lowering knows of its tensors.
#[derive(Default)]
pub(super) struct Tensors {
    storages: Vec<Storage>,
    /// Worked out when the first tensor is made.
    deaths: Option<liveness::Deaths>,
    /// Values that an arm of a branch has dropped, and that its other arm may need.
    dropped: Vec<(crate::syntax::ValueId, Val)>,
}

impl Tensor {
    pub fn undefined(element: &Type, sizes: &[Value]) -> Tensor {
        Tensor { element: element.clone(), sizes: sizes.into(), source: Source::Undefined { shared: false } }
    }

    /// An undefined tensor in workgroup memory, of which each thread may write its own part.
    pub fn shared(element: &Type, sizes: &[Value]) -> Tensor {
        Tensor { source: Source::Undefined { shared: true }, ..Tensor::undefined(element, sizes) }
    }

    /// Every element has the scalars `value`.
    pub fn splat(element: &Type, sizes: &[Value], value: &[Value]) -> Tensor {
        Tensor { source: Source::Splat(value.into()), ..Tensor::undefined(element, sizes) }
    }

    /// A tensor whose elements `rule` finds each time that they are read. It may read no memory but that of `sources`.
    pub fn lazy(
        element: &Type,
        sizes: &[Value],
        sources: Vec<Tensor>,
        rule: impl Fn(&mut Lowering, &[Tensor], &[Value]) -> Result<Values> + 'static,
    ) -> Tensor {
        let source = Source::Lazy(Rc::new(Lazy { sources, rule: Box::new(rule) }));
        Tensor { source, ..Tensor::undefined(element, sizes) }
    }

    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// The memory that holds it, if any does. Only that of a [`Lowering::writable`] tensor may be written.
    pub fn memory(&self) -> Option<&MemRef> {
        if let Source::Stored(memref, _) = &self.source { Some(memref) } else { None }
    }

    /// The scalars of its one distinct element, if it has only one.
    pub fn as_splat(&self) -> Option<&[Value]> {
        if let Source::Splat(value) = &self.source { Some(value) } else { None }
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.source, Source::Undefined { .. })
    }

    pub fn is_unwritten_workgroup_memory(&self) -> bool {
        matches!(self.source, Source::Undefined { shared: true })
    }

    /// The same elements under other sizes, which must be equal to its own or smaller when the program runs.
    pub fn resized(&self, sizes: &[Value]) -> Tensor {
        let mut tensor = Tensor { sizes: sizes.into(), ..self.clone() };
        if let Source::Stored(memref, _) = &mut tensor.source {
            memref.sizes = sizes.into();
        }
        tensor
    }

    /// The scalars of the element at `index`, with no check of bounds.
    pub fn get(&self, cx: &mut Lowering, index: &[Value]) -> Result<Values> {
        if index.len() != self.rank() {
            return Err(Error::invalid(format!("{} indices are given for rank {}", index.len(), self.rank())));
        }
        match &self.source {
            Source::Undefined { .. } => {
                Ok(Values::from_elem(cx.b.poison(self.element.scalar()?), cx.scalar_count(&self.element)?))
            }
            Source::Splat(value) => Ok(value.clone()),
            Source::Stored(memref, _) => load(cx, memref, index, None),
            Source::Lazy(lazy) => (lazy.rule)(cx, &lazy.sources, index),
        }
    }

    /// The element at `index` of an array of integers, as an `i64`.
    pub fn get_index(&self, cx: &mut Lowering, index: &[Value]) -> Result<Value> {
        match self.get(cx, index)?[..] {
            [value] if !cx.b.type_of(value).is_float() => Ok(cx.b.resize(value, warpcheck_ir::Type::I64, true)),
            _ => Err(Error::invalid(format!("indices must be integers, not `{}`", self.element))),
        }
    }

    /// Reports an `index` that is outside it, where `mask` holds. A buffer resource has no such fault.
    pub fn check_index(&self, cx: &mut Lowering, index: &[Value], mask: Option<Value>) {
        if self.memory().is_none_or(|memref| memref.base.window.is_none()) {
            (0..).zip(index).zip(&self.sizes).for_each(|((dim, &index), &size)| cx.check_bound(dim, index, size, mask));
        }
    }

    /// Whether it has an element at `index`.
    pub fn contains(&self, cx: &mut Lowering, index: &[Value]) -> Value {
        index.iter().zip(&self.sizes).fold(cx.b.bool(true), |inside, (&index, &size)| {
            let within = cx.b.compare(warpcheck_ir::Compare::LtU, index, size);
            cx.b.and(inside, within)
        })
    }

    /// The element at `index` where `wanted` holds. Elsewhere it reads nothing and gives `otherwise`.
    pub fn get_or(&self, cx: &mut Lowering, index: &[Value], wanted: Value, otherwise: &[Value]) -> Result<Values> {
        let otherwise = Val::from(otherwise.to_vec());
        let chosen = if let Some(memref) = self.memory() {
            let loaded = load(cx, memref, index, Some(wanted))?;
            vec![cx.select(wanted, &loaded.into(), &otherwise)?]
        } else {
            cx.branch(wanted, |cx, holds| {
                Ok(vec![if holds { self.get(cx, index)?.into() } else { otherwise.clone() }])
            })?
        };
        Ok(Val::flatten(&chosen).into())
    }

    /// Stores the element at `index` of a [`Lowering::writable`] tensor where `mask` holds, with no check of bounds.
    pub fn set(&self, cx: &mut Lowering, index: &[Value], value: &[Value], mask: Option<Value>) -> Result<()> {
        let memref = self.memory().expect("a writable tensor is in memory");
        if value.len() != memref.scalars()?.1 {
            return Err(Error::invalid(format!("an element of type `{}` is needed here", self.element)));
        }
        let position = cx.position(memref, index)?;
        cx.store_at(memref, position, value, mask)
    }

    /// Whether both are the very same elements of the same memory.
    pub fn is_same_view(&self, other: &Tensor) -> bool {
        self.memory().is_some_and(|memref| Some(memref) == other.memory())
    }

    /// The buffers that its elements come from.
    fn storages(&self) -> SmallVec<[StorageId; 2]> {
        match &self.source {
            Source::Stored(_, storage) => SmallVec::from_elem(*storage, 1),
            Source::Lazy(lazy) => lazy.sources.iter().flat_map(Tensor::storages).collect(),
            _ => SmallVec::new(),
        }
    }

    /// How many rules it takes to find an element.
    fn rules(&self) -> usize {
        match &self.source {
            Source::Lazy(lazy) => 1 + lazy.sources.iter().map(Tensor::rules).sum::<usize>(),
            _ => 0,
        }
    }
}

fn load(cx: &mut Lowering, memref: &MemRef, index: &[Value], mask: Option<Value>) -> Result<Values> {
    let position = cx.position(memref, index)?;
    cx.load_at(memref, position, memref.scalars()?.1, mask)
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
