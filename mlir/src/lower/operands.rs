//! Reads the lowered operands of an op, with an error for one of the wrong kind.

use super::{Budget, Lowering, MemRef, Pointer, Tensor, Val, ValueTable, indexing};
use crate::syntax::{OperandRef, Operation, Type};
use std::rc::Rc;
use warpcheck_ir::{self as ir, Builder, Error, Result, Value, Values};

/// See [`Lowering::operands`].
pub struct Operands<'a, 'm> {
    pub(super) op: &'a Operation,
    pub(super) values: &'a ValueTable<'m>,
    pub(super) b: &'a Builder,
    pub(super) budget: &'a Budget,
}

impl<'m> Operands<'_, 'm> {
    pub fn get(&self, which: impl OperandRef) -> Result<Val> {
        self.values.get(which.resolve(self.op)?)
    }

    /// The type that the source states for an operand.
    pub fn type_of(&self, which: impl OperandRef) -> Result<&'m Type> {
        self.values.type_of(which.resolve(self.op)?)
    }

    /// The `%name` of an operand.
    pub fn name(&self, which: impl OperandRef) -> Result<&'m str> {
        Ok(self.values.name(which.resolve(self.op)?))
    }

    /// The error for an operand that is not `wanted`, such as "a memref".
    pub fn mistyped(&self, which: impl OperandRef, wanted: &str) -> Error {
        match (which.resolve(self.op), self.type_of(which)) {
            (Ok(id), Ok(ty)) => self.op.invalid(format!("needs {wanted}, and `{}` is `{ty}`", self.values.name(id))),
            (Err(error), _) | (_, Err(error)) => error,
        }
    }

    /// The scalars of a number or a vector.
    pub fn elements(&self, which: impl OperandRef) -> Result<Rc<[Value]>> {
        match self.get(which)? {
            Val::Scalars(values) => return Ok(values),
            Val::Tensor(tensor) => {
                let ty = self.type_of(which)?;
                if let Some(&[value]) = tensor.as_splat()
                    && ty.is_vector()
                {
                    return Ok(vec![value; self.budget.scalar_count(ty)?].into());
                }
            }
            _ => {}
        }
        Err(self.mistyped(which, "a number or a vector"))
    }

    /// The scalars of an operand that must have the type `ty`, such as the element type of a tensor.
    pub fn scalars_of_type(&self, which: impl OperandRef, ty: &Type) -> Result<Values> {
        if self.type_of(which)? != ty {
            return Err(self.mistyped(which, &format!("a value of type `{ty}`")));
        }
        Ok(self.elements(which)?[..].into())
    }

    pub fn scalar(&self, which: impl OperandRef) -> Result<Value> {
        match self.get(which)? {
            Val::Scalars(values) if values.len() == 1 => Ok(values[0]),
            _ => Err(self.mistyped(which, "a number")),
        }
    }

    /// A scalar that must have the type `ty`.
    pub fn typed(&self, which: impl OperandRef, ty: ir::Type) -> Result<Value> {
        match self.get(which)? {
            Val::Scalars(values) if values.len() == 1 && self.b.type_of(values[0]) == ty => Ok(values[0]),
            _ if ty == ir::Type::I64 => Err(self.mistyped(which, "an index or an i64")),
            _ => Err(self.mistyped(which, &format!("a value of type {ty}"))),
        }
    }

    pub fn index(&self, which: impl OperandRef) -> Result<Value> {
        self.typed(which, ir::Type::I64)
    }

    pub fn condition(&self, which: impl OperandRef) -> Result<Value> {
        self.typed(which, ir::Type::BOOL)
    }

    /// The operands of a group of indices.
    pub fn indices(&self, group: &str) -> Result<Values> {
        self.op.group(group).iter().map(|&id| self.index(id)).collect()
    }

    pub fn memref(&self, which: impl OperandRef) -> Result<Rc<MemRef>> {
        match self.get(which)? {
            Val::MemRef(memref) => Ok(memref),
            _ => Err(self.mistyped(which, "a memref")),
        }
    }

    pub fn pointer(&self, which: impl OperandRef) -> Result<Pointer> {
        match self.get(which)? {
            Val::Pointer(pointer) => Ok(pointer),
            _ => Err(self.mistyped(which, "a pointer")),
        }
    }

    pub fn tensor(&self, which: impl OperandRef) -> Result<Tensor> {
        match self.get(which)? {
            Val::Tensor(tensor) => Ok(Tensor::clone(&tensor)),
            _ => Err(self.mistyped(which, "a tensor")),
        }
    }
}

/// A list of indices whose static entries are in the attribute `statics`, and whose others are the operands `group`.
pub fn mixed_indices(cx: &mut Lowering, op: &Operation, group: &str, statics: &str) -> Result<Values> {
    let dynamic = cx.operands(op).indices(group)?;
    indexing::mixed_list(&mut cx.b, &op.ints(statics)?, &dynamic)
}
