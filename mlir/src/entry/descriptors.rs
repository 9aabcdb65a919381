//! Finds the memrefs in the signature of a function that has been lowered to the LLVM dialect.
//!
//! Lowering turns a memref argument into the fields of its descriptor, and a memref result into a struct of them.
//! A wrapper called `_mlir_ciface_NAME` takes a pointer to each descriptor, which shows where the fields belong together.

use crate::lower::{Lowering, MemRef, Val};
use crate::syntax::{Symbol, Type, TypeKind};
use rustc_hash::FxHashSet;
use warpcheck_ir::{self as ir, Error, Op, Result, Value};

const WRAPPER_PREFIX: &str = "_mlir_ciface_";

/// The function that `wrapper` only unpacks descriptors for, if it is such a wrapper.
pub fn wrapped<'a, 'm>(cx: &'a Lowering<'m>, wrapper: &Symbol) -> Option<&'a Symbol<'m>> {
    sibling(cx, wrapper, wrapper.name.strip_prefix(WRAPPER_PREFIX)?)
}

fn sibling<'a, 'm>(cx: &'a Lowering<'m>, function: &Symbol, name: &str) -> Option<&'a Symbol<'m>> {
    cx.symbols.find(&[name.into()], &function.parents).filter(|symbol| symbol.is_function())
}

/// How many arguments a memref of this `rank` becomes: two pointers, an offset, and a size and a stride for each dimension.
pub fn field_count(rank: usize) -> usize {
    rank.saturating_mul(2).saturating_add(3)
}

/// The rank of the memref that `ty` is the descriptor of, if it is one.
fn rank(ty: &Type) -> Option<usize> {
    let TypeKind::Struct { fields, .. } = ty.kind() else { return None };
    let kinds: Vec<_> = fields.iter().map(Type::kind).collect();
    let [TypeKind::Pointer { .. }, TypeKind::Pointer { .. }, TypeKind::Int(..), lists @ ..] = &kinds[..] else {
        return None;
    };
    match lists {
        [] => Some(0),
        [TypeKind::Array(sizes, _), TypeKind::Array(strides, _)] if sizes == strides => Some(*sizes as usize),
        _ => None,
    }
}

/// For each argument that the function had before it was lowered, its rank if it was a memref.
/// The list is empty if the function has no wrapper.
pub fn argument_ranks(cx: &Lowering, function: &Symbol) -> Result<Vec<Option<usize>>> {
    let Some(wrapper) = sibling(cx, function, &format!("{WRAPPER_PREFIX}{}", function.name)) else {
        return Ok(Vec::new());
    };
    // The wrapper's first argument points to where a struct is returned.
    let returns_struct = function.op.signature()?.results.iter().any(|ty| matches!(ty.kind(), TypeKind::Struct { .. }));
    let mut ranks = Vec::new();
    for argument in wrapper.op.region(0)?.arguments().iter().skip(returns_struct.into()) {
        let load = wrapper.op.children().find(|op| op.operands[..] == [argument.id]);
        let loaded = load.filter(|load| load.attr("callee").is_none()).and_then(|load| load.results.first());
        let unranked = || Error::unsupported("warpcheck cannot pass an unranked memref to a lowered function");
        ranks.push(loaded.map(|descriptor| rank(&descriptor.ty).ok_or_else(unranked)).transpose()?);
    }
    Ok(ranks)
}

/// A descriptor does not say what its elements are, so this is the type in which the code so far accesses `buffer`.
/// If it only copies the buffer's bytes, the accesses to other buffers decide.
pub fn element_type(cx: &Lowering, buffer: Value) -> ir::Type {
    let b = &cx.b;
    // These are the ops that have no type of their own to load or store, such as `memcpy`.
    let mut copies = FxHashSet::default();
    cx.tree.walk(&mut |op| {
        if op.attr("isVolatile").is_some() || op.attr("callee").is_some() {
            copies.insert(op.span);
        }
    });
    let mut accesses = Vec::new();
    b.open_block().walk(&mut |inst| {
        if copies.contains(&inst.span) {
            return;
        }
        let value = match &inst.op {
            Op::Store { values, .. } => values.first(),
            _ => inst.results.first(),
        };
        if let Some((access, &value)) = inst.op.access().zip(value) {
            accesses.push((access.buffer, b.type_of(value)));
        }
    });
    // The first access to `buffer`, or else the first of all.
    let best = accesses.into_iter().min_by_key(|&(accessed, _)| accessed != buffer);
    best.map_or(ir::Type::I8, |(_, ty)| ty)
}

/// The results as they were before lowering to the LLVM dialect: a descriptor is a memref, and a struct is its fields.
pub fn unpacked(cx: &mut Lowering, vals: &[Val], types: &[Type]) -> Vec<(Val, Type)> {
    let mut results = Vec::new();
    for (val, ty) in vals.iter().zip(types) {
        let (Val::Aggregate(parts), TypeKind::Struct { fields, .. }) = (val, ty.kind()) else {
            results.push((val.clone(), ty.clone()));
            continue;
        };
        let memref = rank(ty).and_then(|rank| MemRef::from_descriptor(&mut cx.b, parts, rank, &Type::int(8)));
        match memref {
            Some(memref) => {
                let element = element_type(cx, memref.base.buffer).into();
                results.push((MemRef { element, ..memref }.into(), ty.clone()));
            }
            None => results.extend(unpacked(cx, parts, fields)),
        }
    }
    results
}
