//! The variables whose contents the launch gives: built-ins and push constants.
//!
//! A load from one is lowered to values, and not to a load, so that ids and sizes stay known to the planner.

use super::pointers::root_variable;
use super::types::{Components, PointerType};
use crate::dialects::hal;
use crate::dialects::hardware::lanes;
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::prelude::*;
use ir::Id;
use rustc_hash::FxHashMap;

/// Reads from the built-in variable that `pointer` points `offset` bytes into. `reader` is the result of the load.
pub fn read(
    cx: &mut Lowering,
    op: &Operation,
    pointer: ValueId,
    offset: Value,
    wanted: Components,
    reader: Option<ValueId>,
) -> Result<Values> {
    let variable = root_variable(cx, pointer).ok_or_else(|| op.unsupported("from an input that it cannot trace"))?;
    let name = variable.optional_attr("built_in", Attr::keyword)?;
    let name = name.ok_or_else(|| op.unsupported("from an input that is not a built-in"))?;
    let ty = variable.required_attr("type", |ty| PointerType::of(ty.ty()?))?;
    let whole = Components::of(cx, op, ty.pointee)?;
    op.require(whole.scalar == wanted.scalar && !whole.scalar.is_float(), "needs the built-in's own integers")?;
    op.require(cx.execution.level != Level::Host, "reads a built-in outside a kernel")?;

    let mut values = Values::new();
    for position in 0..wanted.count {
        if reader.is_some_and(|reader| !is_component_used(cx, reader, position)) {
            values.push(cx.b.constant(wanted.scalar, 0));
            continue;
        }
        let first = cx.b.with_constant(Binary::DivU, offset, whole.scalar.bytes().into());
        let number = cx.b.with_constant(Binary::Add, first, position as i64);
        let value = pick(cx, number, whole.count, &mut |cx, axis| component(cx, op, name, axis))?;
        values.push(cx.b.resize(value, wanted.scalar, false));
    }
    Ok(values)
}

/// Item `number` of `count`, of which only those that it may be are built. The access chain has checked its bounds.
fn pick(
    cx: &mut Lowering,
    number: Value,
    count: usize,
    item: &mut dyn FnMut(&mut Lowering, usize) -> Result<Value>,
) -> Result<Value> {
    if let Some(number) = cx.b.as_constant(number).filter(|&number| number < count as u64) {
        return item(cx, number as usize);
    }
    let mut picked = item(cx, 0)?;
    for candidate in 1..count {
        let is_it = cx.b.equals(number, candidate as i64);
        let value = item(cx, candidate)?;
        picked = cx.b.select(is_it, value, picked);
    }
    Ok(picked)
}

/// One component of the built-in `name`, as an `i64`.
fn component(cx: &mut Lowering, op: &Operation, name: &str, component: usize) -> Result<Value> {
    if let Some(mask) = lane_mask(cx, name) {
        // A mask is four words, and a subgroup has at most 64 lanes.
        let word = if component < 2 { cx.b.bits(mask, 32 * component as u32, ir::Type::I32) } else { cx.b.index(0) };
        return Ok(cx.b.resize(word, ir::Type::I64, false));
    }
    op.require(component < 3, "reads a built-in that has too many components")?;
    let axis = component as u8;
    let b = &mut cx.b;
    Ok(match name {
        "LocalInvocationId" => b.id(Id::Thread(axis)),
        "WorkgroupId" => b.id(Id::Workgroup(axis)),
        "WorkgroupSize" | "EnqueuedWorkgroupSize" => b.id(Id::BlockSize(axis)),
        "NumWorkgroups" => b.id(Id::GridSize(axis)),
        "GlobalInvocationId" => lanes::global_id(b, axis),
        "GlobalSize" => lanes::global_size(b, axis),
        "GlobalOffset" => b.index(0),
        "GlobalLinearId" => {
            let ids = [2, 1, 0].map(|axis| lanes::global_id(b, axis));
            let sizes = [2, 1, 0].map(|axis| lanes::global_size(b, axis));
            indexing::linearize(b, &ids, &sizes)
        }
        "LocalInvocationIndex" => b.id(Id::FlatThread),
        "SubgroupId" => b.subgroup_id(),
        "SubgroupLocalInvocationId" => b.lane_id(),
        "SubgroupSize" | "SubgroupMaxSize" => b.index(cx.execution.subgroup_size.into()),
        "NumSubgroups" | "NumEnqueuedSubgroups" => lanes::subgroup_count(cx),
        _ => return Err(op.unsupported(format!("from the built-in `{name}`"))),
    })
}

/// If `name` is a built-in like `SubgroupLtMask`: a bit for each lane that stands in that relation to this one.
fn lane_mask(cx: &mut Lowering, name: &str) -> Option<Value> {
    let relation = name.strip_prefix("Subgroup")?.trim_end_matches("KHR").strip_suffix("Mask")?;
    let mask = lanes::mask_by_relation(&mut cx.b, &relation.to_lowercase())?;
    let subgroup_mask = u64::MAX >> (64 - cx.execution.subgroup_size);
    Some(cx.b.with_constant(Binary::And, mask, subgroup_mask as i64))
}

/// For each value, a bit for each of its components that some op may use.
#[derive(Default)]
struct UsedComponents(Option<FxHashMap<ValueId, u64>>);

/// A kernel loads all three axes of an id to use one. Only that one may count when its grid is inferred.
fn is_component_used(cx: &mut Lowering, vector: ValueId, component: usize) -> bool {
    let tree = cx.tree;
    let UsedComponents(masks) = cx.dialect_state.get_or_default();
    let masks = masks.get_or_insert_with(|| {
        let mut masks = FxHashMap::default();
        tree.walk(&mut |op| {
            let extracted = op.attr("indices").filter(|_| &*op.name == "spirv.CompositeExtract").and_then(Attr::ints);
            let mask = if let Some(&[index @ 0..64]) = extracted.as_deref() { 1 << index } else { u64::MAX };
            for &operand in &op.operands {
                *masks.entry(operand).or_default() |= mask;
            }
        });
        masks
    });
    component >= 64 || masks.get(&vector).is_some_and(|mask| mask >> component & 1 != 0)
}

/// Reads the push constants from byte `offset` on. They are a list of 32-bit words.
pub fn read_push_constants(cx: &mut Lowering, op: &Operation, offset: Value, wanted: Components) -> Result<Values> {
    let words = hal::push_constants(cx);
    let width = wanted.scalar.bytes() as usize;
    let needed = cx.b.as_constant(offset).unwrap_or(0).saturating_add((wanted.count * width) as u64).div_ceil(4);
    if (words.len() as u64) < needed {
        let message = format!("the kernel reads push constant {}, and {} are given", needed - 1, words.len());
        return Err(Error::invalid(message).hint("SPIR-V does not say which values fit: give them with --constants"));
    }
    op.require(wanted.scalar.bits() as usize == 8 * width, "cannot read this type from push constants")?;
    let items = reinterpret_bits(&mut cx.b, &words, wanted.scalar);
    let first = cx.b.with_constant(Binary::DivU, offset, width as i64);
    let mut values = Values::new();
    for position in 0..wanted.count {
        let number = cx.b.with_constant(Binary::Add, first, position as i64);
        values.push(pick(cx, number, items.len(), &mut |_, number| Ok(items[number]))?);
    }
    Ok(values)
}
