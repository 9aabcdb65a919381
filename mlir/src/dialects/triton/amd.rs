//! The `amdg` dialect, which Triton called `amdgpu` before 3.6.

use super::memory::{self, Fill, Places, stated_order};
use super::tile::{Tile, team_of};
use super::types::{bytes_of, pointee};
use super::{scaled, shapes, shared};
use crate::dialects::hardware::{check_target, no_effect};
use crate::dialects::prelude::*;
use ir::Chips;

pub static OPS: &[OpDef] = &[
    custom(
        "amdg.buffer_load",
        "base offsets stride? mask? other?",
        |p, state| {
            with_result(
                p,
                state,
                "$base [ $offsets ] { , $mask }? { , $other }? { cacheModifier = $cache | stride = $stride }* :",
            )
        },
        |cx, op| {
            let places = places(cx, op)?.masked(cx, op)?;
            let fill = Fill::Zeros.unless_given(cx, op, &places.shape)?;
            places.load(&mut cx.b, &fill)?.set_result(cx, op)
        },
    ),
    op(
        "amdg.buffer_store",
        "value base offsets stride? mask?",
        "$value , $base [ $offsets ] { , $mask }? { cacheModifier = $cache | stride = $stride }* : type { -> type }?",
        |cx, op| {
            let values = Tile::operand(cx, op, "value")?;
            places(cx, op)?.masked(cx, op)?.store(cx, team_of(cx, op)?, &values)
        },
    ),
    custom(
        "amdg.buffer_atomic_rmw",
        "base offsets value stride? mask?",
        |p, state| {
            with_result(
                p,
                state,
                "$atomic_rmw_op , $sem , $scope , $value , $base [ $offsets ] { , $mask }? { stride = $stride }? :",
            )
        },
        |cx, op| places(cx, op)?.masked(cx, op)?.read_modify_write(cx, op, stated_order(op)?),
    ),
    custom(
        "amdg.buffer_atomic_cas",
        "base offsets expected value stride?",
        |p, state| {
            with_result(p, state, "$sem , $scope , $expected , $value , $base [ $offsets ] { stride = $stride }? :")
        },
        |cx, op| places(cx, op)?.compare_exchange(cx, op),
    ),
    op(
        "amdg.buffer_load_to_local",
        "target base offsets mask? other? stride?",
        "$base [ $offsets ] { mask = $mask | other = $other | stride = $stride | cacheModifier = $cache }* into $target \
         : type [ type ] { type }? -> type result:!ttg.async.token",
        |cx, op| {
            let source = places(cx, op)?;
            shared::copy_asynchronously(cx, op, source)
        },
    ),
    // It counts the chip's instructions, whose number depends on layouts. So this waits for all copies.
    custom("amdg.async_wait", "tokens*", super::parse_tokens, |cx, op| memory::wait_for_copies(cx, op, 0)),
    op(
        "amdg.local_load_packed_tranposed",
        "source token?",
        "$source { token $token }? : type -> type(result)",
        shared::load_repacked,
    ),
    op("amdg.in_thread_transpose", "source", super::CAST, shapes::same_elements),
    op("amdg.extract_slice", "source", "$source $static_offsets : type to type(result)", shapes::extract_slice),
    op("amdg.concat", "sources*", "$sources : types($sources) -> type(result)", shapes::concatenate),
    op(
        "amdg.scaled_upcast_fp4",
        "source scale",
        "$source scale $scale : type , type -> type(result)",
        scaled::upcast_fp4,
    ),
    op(
        "amdg.scaled_upcast_fp8",
        "source scale",
        "$source scale $scale : type , type -> type(result)",
        scaled::upcast_fp8,
    ),
    op(
        "amdg.upcast_mxfp",
        "source scale",
        "$source , $scale fp_type = $fp_type : type , type -> type(result)",
        scaled::upcast,
    ),
    // These only steer the order in which waves run.
    op("amdg.cond_barrier", "condition", "$condition", |cx, op| no_effect(cx, op, Chips::AMD)),
    op("amdg.instruction_sched_hint", "", "", |cx, op| no_effect(cx, op, Chips::AMD)),
    op("amdg.memory_counter_wait", "", "clauses", |cx, op| no_effect(cx, op, Chips::AMD)),
];

/// From Triton 3.9 on, the pointer's type comes before the result's.
fn with_result(p: &mut Parser, state: &mut OperationState, format: &'static str) -> Result<()> {
    p.format(state, format)?;
    let first = p.ty()?;
    state.result_types.push(if p.eat("->") { p.ty()? } else { first });
    Ok(())
}

/// The elements at the operand `offsets` from the operand `base`.
fn places(cx: &mut Lowering, op: &Operation) -> Result<Places> {
    check_target(cx, op, Chips::AMD);
    let element =
        pointee(cx.operands(op).type_of("base")?).ok_or_else(|| cx.operands(op).mistyped("base", "a pointer"))?;
    let base = cx.operands(op).pointer("base")?;
    let shape = cx.operands(op).type_of("offsets")?.shape();
    let mut accesses = Vec::new();
    for offset in Tile::numbers(cx, op, "offsets", shape)? {
        let bytes = bytes_of(&mut cx.b, offset, element)?;
        accesses.push(base.advanced(&mut cx.b, bytes).access(None));
    }
    Ok(Places { shape: shape.to_vec(), element: element.clone(), accesses })
}
