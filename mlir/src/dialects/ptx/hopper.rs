//! The instructions on mbarriers, bulk copies, tensor maps and clusters.

use super::instruction::{Instruction, Source};
use crate::dialects::hardware::async_copy::FROM_AMPERE;
use crate::dialects::hardware::check_target;
use crate::dialects::hardware::hopper::tensor_map::{self, ELEMENTS, Element, TensorMap};
use crate::dialects::hardware::hopper::{self, FROM_HOPPER, cluster, mbarrier, refuse_multicast, tma};
use crate::dialects::prelude::*;
use crate::dialects::scalars::I32;

pub fn mbarrier(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let action = it.parts.get(1).copied().unwrap_or_default();
    let counts_bytes = it.which(&["expect_tx", "complete_tx"]).is_some();
    check_target(cx, it.op, if counts_bytes || action == "try_wait" { FROM_HOPPER } else { FROM_AMPERE });
    let barrier = it.pointer(cx, 0, it.names_shared())?;
    let b = &mut cx.b;
    let operand = if it.sources.len() > 1 { Some(it.read(b, 1, I32)?) } else { None };
    let required = || operand.ok_or_else(|| it.malformed());
    match action {
        "init" => mbarrier::init(b, barrier, required()?),
        "inval" => mbarrier::invalidate(b, barrier),
        "expect_tx" => mbarrier::expect_bytes(b, barrier, required()?),
        "complete_tx" => mbarrier::complete_bytes(b, barrier, required()?),
        _ if it.has("relaxed") => return Err(it.unsupported()),
        "arrive" | "arrive_drop" => {
            if counts_bytes {
                mbarrier::expect_bytes(b, barrier, required()?);
            }
            let arrive = if action == "arrive" { mbarrier::arrive } else { mbarrier::arrive_and_drop };
            return Ok(vec![arrive(b, barrier, operand.filter(|_| !counts_bytes))]);
        }
        "try_wait" | "test_wait" => {
            let parity = mbarrier::parity_of(b, required()?);
            if !it.is_retried {
                return Ok(vec![mbarrier::try_wait(b, barrier, parity)]);
            }
            mbarrier::wait(b, barrier, parity);
            return Ok(vec![b.bool(true)]);
        }
        _ => return Err(it.unsupported()),
    }
    Ok(Vec::new())
}

pub fn arrive_after_copies(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_AMPERE);
    let barrier = it.pointer(cx, 0, it.names_shared())?;
    mbarrier::arrive_after_copies(&mut cx.b, barrier, it.has("noinc"));
    Ok(Vec::new())
}

/// `cp.async.bulk` and `cp.reduce.async.bulk`, with or without `.tensor`. The opcode names the target's space first.
pub fn bulk_copy(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_HOPPER);
    let spaces: Vec<&str> = it.parts.iter().copied().filter(|it| it.starts_with("shared") || *it == "global").collect();
    let has_part = |starts: &[&str]| it.parts.iter().any(|part| starts.iter().any(|start| part.starts_with(start)));
    if !spaces.contains(&"global") || has_part(&["multicast", "cta_group"]) {
        return Err(refuse_multicast(it.op));
    }
    if has_part(&["im2col", "tile::", "cp_mask"]) {
        return Err(it.unsupported());
    }
    let is_load = spaces[0] != "global";
    let tile = it.pointer(cx, usize::from(!is_load), true)?;
    let global_position = usize::from(is_load);
    let global = it.pointer(cx, global_position, false)?;
    let copy = match &it.sources[global_position] {
        Source::Address(_, coordinates) | Source::Pointer(_, coordinates) if it.has("tensor") => {
            let map = TensorMap::at(cx, it.op, global, coordinates.len())?;
            tma::Copy::of_box(&mut cx.b, map, coordinates, tile)
        }
        _ => {
            let element = it.ty().map_or(ELEMENTS[0], |ty| Element { ty: ty.scalar, signed: ty.signed });
            let bytes = it.read(&mut cx.b, 2, I32)?;
            tma::Copy::of_bytes(&mut cx.b, global, tile, bytes, element)
        }
    };
    match it.which(&["add", "min", "max", "and", "or", "xor", "inc", "dec"]) {
        Some(kind) => copy.reduce(&mut cx.b, it.op, kind)?,
        None if is_load => {
            let barrier = it.pointer(cx, if it.has("tensor") { 2 } else { 3 }, true)?;
            copy.load(&mut cx.b, barrier);
        }
        None => copy.store(&mut cx.b),
    }
    Ok(Vec::new())
}

pub fn bulk_group(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_HOPPER);
    if it.has("commit_group") {
        tma::commit(&mut cx.b);
    } else {
        let pending = it.constant(&cx.b, 0)?;
        tma::wait(&mut cx.b, it.op, pending, it.has("read"))?;
    }
    Ok(Vec::new())
}

/// `tensormap.replace.tile.{field}`, whose sources are the map, a dimension for some fields, and the value.
pub fn replace_in_map(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_HOPPER);
    let map = it.pointer(cx, 0, it.names_shared())?;
    let field = it.parts.get(3).ok_or_else(|| it.unsupported())?;
    let dimension = if it.sources.len() > 2 { it.constant(&cx.b, 1)? } else { 0 };
    let value = it.values(it.sources.len() - 1)?[0];
    tensor_map::replace(&mut cx.b, it.op, map, field, dimension as usize, value).map(|()| Vec::new())
}

pub fn copy_map(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_HOPPER);
    let target = it.pointer(cx, 0, false)?;
    let source = it.pointer(cx, 1, true)?;
    tensor_map::copy(&mut cx.b, target, source);
    Ok(Vec::new())
}

/// `fence.proxy`. Only the asynchronous proxy is modelled.
pub fn proxy_fence(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    if it.has("async") {
        check_target(cx, it.op, FROM_HOPPER);
        hopper::fence_async_proxy(&mut cx.b);
    }
    Ok(Vec::new())
}

pub fn set_register_count(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_HOPPER);
    hopper::check_register_count(it.op, it.constant(&cx.b, 0)?).map(|()| Vec::new())
}

pub fn cluster_barrier(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    check_target(cx, it.op, FROM_HOPPER);
    let done = if it.has("arrive") { cluster::arrive(cx, it.op, it.has("relaxed")) } else { cluster::wait(cx, it.op) };
    done.map(|()| Vec::new())
}
