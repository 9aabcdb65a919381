//! Binds results and block arguments to their lowered values.

use super::elementwise::{is_narrow_index, wrap_index};
use super::{Lowering, Val, team, watch};
use crate::syntax::{DYNAMIC, Definition, Type, ValueId};
use std::rc::Rc;
use warpcheck_ir::{Builder, Error, Result, Value, Values};

/// A lazy tensor that is made of more views than this is copied to memory, which bounds the cost of reading an element.
const MOST_LAZY_VIEWS: usize = 8;

pub(super) fn bind_all(cx: &mut Lowering, definitions: &[Definition], vals: &[Val]) -> Result<()> {
    if definitions.len() != vals.len() {
        return Err(Error::invalid(format!("a block takes {} values, and gets {}", definitions.len(), vals.len())));
    }
    for (definition, val) in definitions.iter().zip(vals) {
        bind(cx, definition, val.clone())?;
    }
    Ok(())
}

/// Checks `val` against the stated type, and takes from that type the sizes that are static.
fn bind(cx: &mut Lowering, Definition { id, ty }: &Definition, mut val: Val) -> Result<()> {
    if !val.has_type(&cx.b, ty) {
        let name = match cx.values.name(*id) {
            "" => "the result",
            name => name,
        };
        return Err(Error::invalid(format!("{name} has the type `{ty}`, and its value does not")));
    }
    match &mut val {
        Val::Scalars(_) if is_narrow_index(cx, ty) => {
            val = val.map(&mut |index| wrap_index(&mut cx.b, index, cx.execution.index_type));
        }
        Val::MemRef(memref) if let Some(sizes) = refined_sizes(&mut cx.b, &memref.sizes, ty) => {
            Rc::make_mut(memref).sizes = sizes;
        }
        Val::Tensor(tensor) if let Some(team) = team::current(cx) => val = team::spread(cx, team, tensor, ty.shape())?,
        Val::Tensor(tensor) if let Some(sizes) = refined_sizes(&mut cx.b, &tensor.sizes, ty) => {
            *tensor = Rc::new(tensor.resized(&sizes));
        }
        _ => {}
    }
    assign(cx, *id, val)
}

/// `sizes` with the static sizes of `ty` in their places. `None` if that changes nothing.
fn refined_sizes(b: &mut Builder, sizes: &[Value], ty: &Type) -> Option<Values> {
    let mut refined = Values::from(sizes);
    for (size, &stated) in refined.iter_mut().zip(ty.shape()) {
        if stated != DYNAMIC {
            *size = b.index(stated);
        }
    }
    (refined[..] != *sizes).then_some(refined)
}

/// Defines a value with no check of its type, and keeps the reference counts of tensors' buffers right.
pub(super) fn assign(cx: &mut Lowering, id: ValueId, mut val: Val) -> Result<()> {
    if let Val::Tensor(tensor) = &mut val {
        if tensor.lazy_views() > MOST_LAZY_VIEWS {
            *tensor = Rc::new(tensor.copy(cx)?);
        }
        cx.buffers.retain(tensor);
        cx.liveness.analyse(cx.tree, cx.registry);
    }
    watch::probe_if_watched(cx, id, &val)?;
    if let Some(Val::Tensor(old)) = cx.values.define(id, val) {
        cx.buffers.release(&old);
    }
    Ok(())
}
