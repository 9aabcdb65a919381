//! Vectors that the threads of a workgroup share, which are held as tensors are.

use super::Vector;
use super::rearrange::Part;
use super::reduce::{Looped, Step};
use super::value::Element;
use crate::dialects::prelude::*;
use std::rc::Rc;

pub const LARGEST: u64 = 1 << 16;

type Body<'a, 'm> = dyn FnMut(&mut Lowering<'m>, &[Value]) -> Result<()> + 'a;

fn refuse<T>() -> Result<T> {
    Err(Error::unsupported("warpcheck cannot run vector ops on tensors"))
}

pub fn is_shared(_: &Lowering, _: &[i64]) -> bool {
    false
}

pub fn is_long(sizes: &[i64]) -> bool {
    sizes.iter().fold(1i64, |count, &size| count.saturating_mul(size)) > 1 << 20
}

pub fn element(_: &mut Lowering, _: &Vector, _: &[Value]) -> Result<Value> {
    refuse()
}

pub fn reshaped(_: &mut Lowering, _: &Vector, _: &[i64]) -> Result<Val> {
    refuse()
}

pub fn generate<'m>(_: &mut Lowering<'m>, _: &Type, _: &mut Element<'_, 'm>) -> Result<Val> {
    refuse()
}

pub fn part(_: &mut Lowering, _: &Vector, _: Part) -> Result<Val> {
    refuse()
}

pub fn with_part(_: &mut Lowering, _: Vector, _: &Part, _: &Vector) -> Result<Vector> {
    refuse()
}

pub fn fold(_: &mut Lowering, _: &[i64], _: &[Looped], _: &Looped, _: &Step) -> Result<Vector> {
    refuse()
}

pub fn once<'m>(cx: &mut Lowering<'m>, body: &mut dyn FnMut(&mut Lowering<'m>) -> Result<()>) -> Result<()> {
    body(cx)
}

pub fn for_each<'m>(_: &mut Lowering<'m>, _: &[i64], _: &mut Body<'_, 'm>) -> Result<()> {
    refuse()
}

pub fn describe(base: &Val) -> Option<(Type, Values)> {
    let (Val::MemRef(memref)) = base else { return None };
    Some((memref.element.clone(), memref.sizes.clone()))
}

pub fn memory(_: &mut Lowering, base: &Val) -> Result<Option<Rc<MemRef>>> {
    let (Val::MemRef(memref)) = base else { return Ok(None) };
    Ok(Some(memref.clone()))
}

pub fn masked_element(_: &mut Lowering, _: &Val, _: &[Value], _: Option<Value>) -> Result<Value> {
    refuse()
}

pub fn destination(_: &mut Lowering, base: Val) -> Result<(Rc<MemRef>, Vec<Val>)> {
    let Val::MemRef(memref) = base else { return refuse() };
    Ok((memref, Vec::new()))
}
