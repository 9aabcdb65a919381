//! Turns the entry function's results into those of the program.

use super::descriptors;
use super::parameter::array_kind;
use crate::lower::{Lowering, MemRef, Val, indexing};
use crate::syntax::{DYNAMIC, Symbol, Type};
use warpcheck_ir::{Binary, Error, Parameter, ParameterKind, Result, Space, Value, Values};

#[derive(Default)]
pub struct Results {
    /// What the user gets.
    pub parameters: Vec<Parameter>,
    /// The results of the host function that stand for those.
    pub values: Vec<Value>,
}

impl Results {
    /// Builds the host code that hands the user what `entry` has `returned`.
    pub fn of(cx: &mut Lowering, entry: &Symbol, returned: &[Val]) -> Result<Results> {
        let mut results = Results::default();
        let returned = descriptors::unpacked(cx, returned, entry.op.signature()?.results);
        for (number, (val, ty)) in (0..).zip(&returned) {
            let name = format!("ret{number}");
            let kind = return_value(cx, &name, val, ty, &mut results.values)?;
            let span = entry.op.span;
            results.parameters.push(Parameter {
                number,
                name,
                kind,
                read: false,
                written: true,
                padded_to_words: false,
                span,
            });
        }
        Ok(results)
    }
}

/// Adds to `values` the results of the host function that stand for `val`.
fn return_value(cx: &mut Lowering, name: &str, val: &Val, ty: &Type, values: &mut Vec<Value>) -> Result<ParameterKind> {
    match val {
        Val::Scalars(scalars) if scalars.len() == 1 && !ty.is_vector() => {
            values.push(scalars[0]);
            Ok(ParameterKind::Scalar(cx.b.type_of(scalars[0])))
        }
        Val::Scalars(scalars) => {
            let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
            let array = MemRef::allocate(&mut cx.b, name, Space::Global, ty.element(), &sizes, true)?;
            array.store_at(&mut cx.b, array.offset, scalars, None)?;
            values.push(array.base.buffer);
            array_kind(ty.element(), ty.shape())
        }
        Val::Tensor(tensor) => {
            let memref = tensor.copy_to_memref(cx)?;
            return_array(cx, name, &memref, values)
        }
        Val::MemRef(memref) => return_array(cx, name, memref, values),
        _ => Err(Error::unsupported(format!("warpcheck cannot show a result of type `{ty}`"))),
    }
}

/// Adds to `values` a row-major buffer with the elements of `memref`, and its dynamic sizes.
fn return_array(cx: &mut Lowering, name: &str, memref: &MemRef, values: &mut Vec<Value>) -> Result<ParameterKind> {
    let MemRef { base, element, sizes, .. } = memref;
    let mut array = MemRef::contiguous(&mut cx.b, base.buffer, base.space, element, sizes);
    // A negative size has been reported where it was made.
    let sizes: &Values = &sizes.iter().map(|&size| cx.b.with_constant(Binary::MaxS, size, 0)).collect();
    if array != *memref {
        array = MemRef::allocate(&mut cx.b, name, Space::Global, element, sizes, true)?;
        memref.copy_serially(cx, &array, sizes)?;
    }
    values.push(array.base.buffer);
    let shape: Vec<_> = sizes.iter().map(|&size| cx.b.as_int(size).unwrap_or(DYNAMIC)).collect();
    values.extend(indexing::dynamic_entries(&shape, sizes));
    array_kind(element, &shape)
}
