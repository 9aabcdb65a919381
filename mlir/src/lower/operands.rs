//! Reads an op's operands and gives its results their values, with errors for those that do not fit.

use super::{Lowering, MemRef, Pointer, Val};
use crate::Limit;
use crate::syntax::{DYNAMIC, Definition, Operation, Pick, Shaped, Type, TypeKind, ValueId};
use std::rc::Rc;
use warpcheck_ir::{self as ir, Error, Result, Value, Values, closest};

impl<'m> Lowering<'m> {
    /// The `%name` of a value.
    pub fn name(&self, id: ValueId) -> &'m str {
        self.module.slice(self.module.tree.values[id.0 as usize].name)
    }

    /// The op that has this value as a result.
    pub fn producer(&self, id: ValueId) -> Option<&'m Operation> {
        let producers = self.producers.get_or_init(|| {
            let mut producers = vec![None; self.values.len()];
            let mut note =
                |op: &'m Operation| op.results.iter().for_each(|result| producers[result.id.0 as usize] = Some(op));
            self.module.tree.ops.iter().for_each(|op| op.walk(&mut note));
            producers
        });
        producers[id.0 as usize]
    }

    pub fn value(&self, id: ValueId) -> Result<Val> {
        self.values[id.0 as usize].clone().ok_or_else(|| self.undefined(id))
    }

    pub fn all(&self, ids: &[ValueId]) -> Result<Vec<Val>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn undefined(&self, id: ValueId) -> Error {
        let (name, info) = (self.name(id), &self.module.tree.values[id.0 as usize]);
        if info.defined {
            return Error::invalid(format!("`{name}` is used where it has no value"));
        }
        let error = Error::invalid(format!("`{name}` is not defined")).at(info.name);
        let known = (0..).zip(&self.values).filter(|(_, value)| value.is_some()).map(|(id, _)| self.name(ValueId(id)));
        match closest(name, known.filter(|&known| known != name)) {
            Some(meant) => error.hint(format!("did you mean `{meant}`?")),
            None => error,
        }
    }

    pub fn get(&self, op: &Operation, which: impl Pick) -> Result<Val> {
        self.value(which.pick(op)?)
    }

    /// The type that the source gives an operand.
    pub fn type_of(&self, op: &Operation, which: impl Pick) -> Result<&'m Type> {
        let id = which.pick(op)?;
        self.module.tree.values[id.0 as usize].ty.as_ref().ok_or_else(|| self.undefined(id))
    }

    /// The error for an operand that is not `wanted`, such as "a memref".
    pub fn mistyped(&self, op: &Operation, which: impl Pick, wanted: &str) -> Error {
        let describe = |id| Ok(format!("needs {wanted}, and `{}` is `{}`", self.name(id), self.type_of(op, id)?));
        which.pick(op).and_then(describe).map_or_else(|error| error, |complaint| op.invalid(complaint))
    }

    /// The scalars of a number or a vector.
    pub fn elements(&self, op: &Operation, which: impl Pick) -> Result<Rc<[Value]>> {
        match self.get(op, which)? {
            Val::Scalars(values) => Ok(values),
            Val::Tensor(ref held)
                if let (Some(&[value]), true) = (held.as_splat(), self.type_of(op, which)?.is_vector()) =>
            {
                Ok(vec![value; self.scalar_count(self.type_of(op, which)?)?].into())
            }
            _ => Err(self.mistyped(op, which, "a number or a vector")),
        }
    }

    pub fn scalar(&self, op: &Operation, which: impl Pick) -> Result<Value> {
        match self.get(op, which)? {
            Val::Scalars(values) if values.len() == 1 => Ok(values[0]),
            _ => Err(self.mistyped(op, which, "a number")),
        }
    }

    /// A scalar that must have the type `ty`.
    pub fn typed(&self, op: &Operation, which: impl Pick, ty: ir::Type) -> Result<Value> {
        let value = self.scalar(op, which).ok().filter(|&value| self.b.type_of(value) == ty);
        let wanted = || if ty == ir::Type::I64 { "an index or an i64".into() } else { format!("a value of type {ty}") };
        value.ok_or_else(|| self.get(op, which).err().unwrap_or_else(|| self.mistyped(op, which, &wanted())))
    }

    pub fn index(&self, op: &Operation, which: impl Pick) -> Result<Value> {
        self.typed(op, which, ir::Type::I64)
    }

    pub fn condition(&self, op: &Operation, which: impl Pick) -> Result<Value> {
        self.typed(op, which, ir::Type::BOOL)
    }

    /// The operands of a group of indices.
    pub fn indices(&self, op: &Operation, group: &str) -> Result<Values> {
        op.group(group).iter().map(|&id| self.index(op, id)).collect()
    }

    /// A list of indices whose constants are in the attribute `constants`, and whose others are the operands `group`.
    pub fn mixed(&mut self, op: &Operation, group: &str, constants: &str) -> Result<Values> {
        let dynamic = self.indices(op, group)?;
        self.fill_in(&op.ints(constants)?, &dynamic)
    }

    /// `constants`, with one of `dynamic` for each that is [`DYNAMIC`].
    pub fn fill_in(&mut self, constants: &[i64], dynamic: &[Value]) -> Result<Values> {
        let wanted = constants.iter().filter(|&&constant| constant == DYNAMIC).count();
        if wanted != dynamic.len() {
            return Err(Error::invalid(format!("{wanted} sizes are dynamic, and {} are given", dynamic.len())));
        }
        let mut dynamic = dynamic.iter().copied();
        Ok(constants
            .iter()
            .filter_map(|&c| if c == DYNAMIC { dynamic.next() } else { Some(self.b.index(c)) })
            .collect())
    }

    pub fn memref(&self, op: &Operation, which: impl Pick) -> Result<Rc<MemRef>> {
        match self.get(op, which)? {
            Val::MemRef(memref) => Ok(memref),
            _ => Err(self.mistyped(op, which, "a memref")),
        }
    }

    pub fn pointer(&self, op: &Operation, which: impl Pick) -> Result<Pointer> {
        match self.get(op, which)? {
            Val::Pointer(pointer) => Ok(pointer),
            _ => Err(self.mistyped(op, which, "a pointer")),
        }
    }

    /// How many scalars a thread's value of this type is, within the limit on vectors.
    pub fn scalar_count(&self, ty: &Type) -> Result<usize> {
        match ty.scalar_count() {
            Some(count) if count <= self.limits.vector_size as u64 => Ok(count as usize),
            None if ty.shaped().is_some_and(|shaped| shaped.scalable) => {
                Err(Error::unsupported("warpcheck cannot run scalable vectors"))
            }
            None if !ty.is_vector() || ty.shape().contains(&DYNAMIC) => {
                Err(Error::invalid(format!("a number or a vector is needed here, not `{ty}`")))
            }
            _ => Err(ty.scalar().err().unwrap_or(Limit::VectorSize.exceeded(self.limits.vector_size))),
        }
    }

    /// Gives the op's one result its value.
    pub fn give(&mut self, op: &Operation, val: impl Into<Val>) -> Result<()> {
        self.give_all(op, &[val.into()])
    }

    pub fn give_all(&mut self, op: &Operation, vals: &[Val]) -> Result<()> {
        if op.results.len() != vals.len() {
            return Err(op.invalid(format!("gives {} results, and its type says {}", vals.len(), op.results.len())));
        }
        self.bind_all(&op.results, vals)
    }

    /// Gives each result one of `values`.
    pub fn give_scalars(&mut self, op: &Operation, values: &[Value]) -> Result<()> {
        self.give_all(op, &values.iter().map(|&value| value.into()).collect::<Vec<_>>())
    }

    pub fn bind_all(&mut self, definitions: &[Definition], vals: &[Val]) -> Result<()> {
        if definitions.len() != vals.len() {
            return Err(Error::invalid(format!("a block takes {} values, and gets {}", definitions.len(), vals.len())));
        }
        definitions.iter().zip(vals).try_for_each(|(definition, val)| self.bind(definition, val.clone()))
    }

    /// Says what a value of the source is. It must fit its type, and takes from it the sizes that are static.
    pub fn bind(&mut self, Definition { id, ty }: &Definition, mut val: Val) -> Result<()> {
        if !self.fits(&val, ty) {
            let name = Some(self.name(*id)).filter(|name| !name.is_empty()).unwrap_or("the result");
            return Err(Error::invalid(format!("{name} has the type `{ty}`, and its value does not")));
        }
        match &mut val {
            Val::MemRef(memref) if let Some(sizes) = self.stated_sizes(&memref.sizes, ty) => {
                Rc::make_mut(memref).sizes = sizes;
            }
            Val::Tensor(tensor) if let Some(sizes) = self.stated_sizes(&tensor.sizes, ty) => {
                *tensor = Rc::new(tensor.resized(&sizes));
            }
            _ => {}
        }
        self.assign(*id, val)
    }

    /// `sizes` with those that `ty` states in their places, if that is news.
    fn stated_sizes(&mut self, sizes: &[Value], ty: &Type) -> Option<Values> {
        let mut stated = Values::from(sizes);
        for (size, &known) in stated.iter_mut().zip(ty.shape()).filter(|(_, known)| **known != DYNAMIC) {
            *size = self.b.index(known);
        }
        (stated[..] != *sizes).then_some(stated)
    }

    fn has_shape(&self, element: &Type, sizes: &[Value], shaped: &Shaped) -> bool {
        let agrees =
            |(&size, &stated): (&Value, &i64)| stated == DYNAMIC || self.b.as_int(size).is_none_or(|n| n == stated);
        let same_shape = sizes.len() == shaped.shape.len() && sizes.iter().zip(&shaped.shape).all(agrees);
        *element == shaped.element && (same_shape || !shaped.ranked)
    }

    pub fn fits(&self, val: &Val, ty: &Type) -> bool {
        match (val, ty.kind()) {
            (_, TypeKind::Other(_)) | (Val::Scalars(_), TypeKind::Function { .. }) => true,
            (Val::Scalars(values), _) => {
                let is = |scalar| values.iter().all(|&value| self.b.type_of(value) == scalar);
                ty.scalar_count() == Some(values.len() as u64) && ty.scalar().is_ok_and(is)
            }
            (Val::MemRef(memref), TypeKind::MemRef(shaped)) => self.has_shape(&memref.element, &memref.sizes, shaped),
            (Val::Tensor(tensor), TypeKind::Tensor(shaped) | TypeKind::Vector(shaped)) => {
                self.has_shape(&tensor.element, &tensor.sizes, shaped)
            }
            (Val::Pointer(_), TypeKind::Pointer { .. }) => true,
            (Val::Aggregate(parts), TypeKind::Struct { fields, .. }) => {
                parts.len() == fields.len() && parts.iter().zip(fields).all(|(part, field)| self.fits(part, field))
            }
            (Val::Aggregate(parts), TypeKind::Array(length, element)) => {
                parts.len() as u64 == *length && parts.iter().all(|part| self.fits(part, element))
            }
            (Val::Aggregate(parts), TypeKind::Vector(shaped)) => shaped.count() == Some(parts.len() as u64),
            _ => false,
        }
    }
}
