//! The `ttng` dialect: mbarriers, TMA and `wgmma` on whole tensors.
//!
//! One thread of the team issues each op on an mbarrier and each copy. Triton adds proxy fences as it lowers these ops, so
//! they are added here too.

use super::blocks::{Array, reduction_kind, scalars};
use super::dot::Product;
use super::memory::Fill;
use super::shared::{self, View};
use super::tile::{Tile, team_of};
use super::types::block_type;
use crate::dialects::hardware::async_copy::FROM_AMPERE;
use crate::dialects::hardware::hopper::tensor_map::{self, Dimension, TensorMap};
use crate::dialects::hardware::hopper::{self, FROM_HOPPER, mbarrier, refuse_multicast, tma, wgmma};
use crate::dialects::hardware::{check_target, no_effect};
use crate::dialects::prelude::*;
use crate::syntax::Shaped;
use ir::{Queue, Span};

pub static OPS: &[OpDef] = &[
    op("ttng.init_barrier", "barrier", "$barrier , $count : type", |cx, op| {
        let count = cx.b.index(op.int("count")?);
        on_barrier(cx, op, None, |b, barrier| mbarrier::init(b, barrier, count))
    }),
    op("ttng.inval_barrier", "barrier", "$barrier : type", |cx, op| on_barrier(cx, op, None, mbarrier::invalidate)),
    op("ttng.barrier_expect", "barrier predicate", "$barrier , $size , $predicate : type", |cx, op| {
        let bytes = cx.b.index(op.int("size")?);
        on_barrier(cx, op, op.optional("predicate"), |b, barrier| {
            mbarrier::expect_bytes(b, barrier, bytes);
            mbarrier::arrive(b, barrier, None);
        })
    }),
    op("ttng.arrive_barrier", "barrier predicate?", "$barrier , $count { , $predicate }? : type", |cx, op| {
        let count = cx.b.index(op.int("count")?);
        on_barrier(cx, op, op.optional("predicate"), |b, barrier| _ = mbarrier::arrive(b, barrier, Some(count)))
    }),
    op(
        "ttng.wait_barrier",
        "barrier phase predicate? deps*",
        "$barrier , $phase { , $predicate }? { deps $deps }? : types",
        wait_for_phase,
    ),
    op("ttng.async_copy_mbarrier_arrive", "barrier", "$barrier : type", arrive_after_copies),
    op("ttng.fence_async_shared", "", "", |cx, op| no_effect(cx, op, FROM_HOPPER)),
    op("ttng.fence_mbarrier_init_release_cluster", "", "", |cx, op| no_effect(cx, op, FROM_HOPPER)),
    op("ttng.cluster_*", "", "", super::barrier),
    // TMA.
    op(
        "ttng.async_tma_copy_global_to_local",
        "descriptor indices* offsets* barrier tile predicate",
        "$descriptor [ $indices ] { offsets = [ $offsets ] }? $tile , $barrier , $predicate clauses : type , type -> type",
        load,
    ),
    op(
        "ttng.async_tma_copy_local_to_global",
        "descriptor indices* tile",
        "$descriptor [ $indices ] $tile : types",
        |cx, op| {
            store(cx, op, |b, copy| {
                copy.store(b);
                Ok(())
            })
        },
    ),
    op(
        "ttng.async_tma_reduce",
        "descriptor indices* tile",
        "$kind , $descriptor [ $indices ] $tile : types",
        |cx, op| store(cx, op, |b, copy| copy.reduce(b, op, reduction_kind(op)?)),
    ),
    op("ttng.async_tma_store_wait", "", "", |cx, op| {
        tma::wait(&mut cx.b, op, op.int("pendings")?, op.flag("read_only"))?;
        super::barrier(cx, op)
    }),
    op(
        "ttng.tensormap_create",
        "map base box* sizes* strides* steps*",
        "$map , $base , [ $box ] , [ $sizes ] , [ $strides ] , [ $steps ] : functional",
        create_map,
    ),
    op("ttng.tensormap_fenceproxy_acquire", "map", "$map : type", |cx, op| no_effect(cx, op, FROM_HOPPER)),
    op("ttng.reinterpret_tensor_descriptor", "map", "$map : type to type(result)", read_map),
    op("ttng.tensor_desc_to_tma_ptr", "descriptor", "$descriptor : type to type(result)", |cx, op| {
        let (array, block) = Array::operand(cx, op, "descriptor")?;
        let map = array.to_map(&mut cx.b, block)?;
        let address = shared::scratch(cx, op, tensor_map::BYTES)?;
        write_map(cx, op, address, map)?;
        cx.set_result(op, address)
    }),
    // Products.
    op("ttng.warp_group_dot", "a b c use_c?", "$a , $b , $c { , $use_c }? : type * type -> type(result)", multiply),
    op("ttng.warp_group_dot_wait", "values*", "$values : types($values,result)", |cx, op| {
        wgmma::wait(&mut cx.b, op, op.int("pendings")?)?;
        super::barrier(cx, op)?;
        cx.set_results(op, &cx.values.get_all(&op.operands)?)
    }),
];

/// Lowers `body` for the team's first thread, where `predicate` holds, and after all that the team has done so far.
fn as_leader<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    predicate: Option<ValueId>,
    mut body: impl FnMut(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    let team = team_of(cx, op)?;
    team::barrier(cx, team);
    let is_leader = team.owns(&mut cx.b, 1);
    let predicate = hopper::predicate_or_true(cx, op, predicate)?;
    control::when(cx, predicate, |cx| control::when(cx, is_leader, &mut body))
}

fn barrier_address(cx: &mut Lowering, op: &Operation) -> Result<Pointer> {
    check_target(cx, op, FROM_AMPERE);
    if op.flag("multicast") || op.flag("ctaMask") {
        return Err(refuse_multicast(op));
    }
    View::operand(cx, op, "barrier")?.start(&mut cx.b)
}

fn on_barrier(
    cx: &mut Lowering,
    op: &Operation,
    predicate: Option<ValueId>,
    act: impl Fn(&mut Builder, Pointer),
) -> Result<()> {
    let barrier = barrier_address(cx, op)?;
    as_leader(cx, op, predicate, |cx| {
        act(&mut cx.b, barrier);
        Ok(())
    })?;
    super::barrier(cx, op)
}

fn wait_for_phase(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let barrier = barrier_address(cx, op)?;
    let parity = cx.operands(op).scalar("phase")?;
    let predicate = hopper::predicate_or_true(cx, op, op.optional("predicate"))?;
    control::when(cx, predicate, |cx| {
        mbarrier::wait(&mut cx.b, barrier, parity);
        Ok(())
    })
}

/// With `noIncrement`, each thread that the region would have on the chip arrives once.
fn arrive_after_copies(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let barrier = barrier_address(cx, op)?;
    mbarrier::arrive_after_copies(&mut cx.b, barrier, false);
    if !op.flag("noIncrement") {
        return Ok(());
    }
    let threads = super::partitions::warps(cx) * i64::from(cx.execution.subgroup_size);
    let count = cx.b.index(threads);
    on_barrier(cx, op, None, |b, barrier| _ = mbarrier::arrive(b, barrier, Some(count)))
}

/// The tensor map that the kernel made last.
#[derive(Default)]
struct LastMap(Option<WrittenMap>);

struct WrittenMap {
    map: TensorMap,
    address: Pointer,
    /// That of the op that wrote it.
    span: Span,
}

fn write_map(cx: &mut Lowering, op: &Operation, address: Pointer, map: TensorMap) -> Result<()> {
    as_leader(cx, op, None, |cx| {
        map.store(&mut cx.b, address);
        Ok(())
    })?;
    *cx.dialect_state.get_or_default() = LastMap(Some(WrittenMap { map, address, span: cx.b.span }));
    super::barrier(cx, op)
}

/// A map that has just been made need not be read back, which keeps its array known.
fn map_at(cx: &mut Lowering, op: &Operation, address: Pointer, rank: usize) -> Result<TensorMap> {
    if let Some(LastMap(Some(last))) = cx.dialect_state.get()
        && last.address == address
        && last.map.dimensions.len() == rank
        && cx.b.open_block().insts.iter().any(|inst| inst.span == last.span)
    {
        return Ok(last.map.clone());
    }
    TensorMap::at(cx, op, address, rank)
}

fn create_map(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let box_sizes = scalars(cx, op, "box")?;
    let sizes = scalars(cx, op, "sizes")?;
    let strides = scalars(cx, op, "strides")?;
    let steps = scalars(cx, op, "steps")?;

    let rank = sizes.len();
    op.require(
        rank <= tensor_map::MAX_RANK && box_sizes.len() == rank && strides.len() + 1 == rank,
        "has lists that do not fit",
    )?;
    if op.int("interleave_layout")? != 0 || steps.iter().any(|&step| cx.b.as_constant(step) != Some(1)) {
        return Err(op.unsupported("with an interleaved layout or an element stride"));
    }
    let base = cx.operands(op).pointer("base")?;
    let b = &mut cx.b;
    let strides = [b.index(0)].into_iter().chain(strides);
    let dimension = |((size, stride), box_size)| Dimension { size, stride, box_size };
    let map = TensorMap {
        base,
        element: b.int(ir::Type::I32, op.int("elem_type")?),
        swizzle: b.int(ir::Type::I32, op.int("swizzle_mode")?),
        fill: b.int(ir::Type::I32, op.int("fill_mode")?),
        dimensions: sizes.into_iter().zip(strides).zip(box_sizes).map(dimension).collect(),
    };
    write_map(cx, op, cx.operands(op).pointer("map")?, map)
}

fn read_map(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let block = block_type(op.result_type()?).ok_or_else(|| op.invalid("gives a descriptor"))?;
    let map = map_at(cx, op, cx.operands(op).pointer("map")?, block.shape().len())?;
    let array = Array::of_map(&mut cx.b, &map, block.element())?;
    cx.set_result(op, array.to_val())
}

/// The map of the op's `descriptor`, whose box is its `tile`.
fn map_of_copy(cx: &mut Lowering, op: &Operation, tile: &View) -> Result<TensorMap> {
    let rank = op.group("indices").len();
    // Before Triton 3.4 the operand is the map's address.
    if let Val::Pointer(address) = cx.operands(op).get("descriptor")? {
        let ones = rank.checked_sub(tile.shape.len()).ok_or_else(|| op.invalid("has too few indices"))?;
        let shape = [&vec![1; ones], tile.shape].concat();
        let block = Type::new(TypeKind::Tensor(Shaped::new(&shape, tile.element.clone())));
        let map = map_at(cx, op, address, rank)?;
        return Array::of_map(&mut cx.b, &map, tile.element)?.to_map(&mut cx.b, &block);
    }
    let (array, block) = Array::operand(cx, op, "descriptor")?;
    op.require(block.shape().len() == rank, "needs an index for each dimension")?;
    op.require(
        team::element_count(block.shape())? == team::element_count(tile.shape)?,
        "has a tile of another size than its block",
    )?;
    array.to_map(&mut cx.b, block)
}

/// Has the team's first thread `act` on the op's TMA copy.
fn issue(
    cx: &mut Lowering,
    op: &Operation,
    predicate: Option<ValueId>,
    act: impl Fn(&mut Builder, tma::Copy) -> Result<()>,
) -> Result<()> {
    check_target(cx, op, FROM_HOPPER);
    let tile = View::operand(cx, op, "tile")?;
    tile.require_dense(cx, op)?;
    let start = tile.start(&mut cx.b)?;
    let map = map_of_copy(cx, op, &tile)?;
    let mut coordinates = scalars(cx, op, "indices")?;
    coordinates.reverse();
    as_leader(cx, op, predicate, |cx| {
        let copy = tma::Copy::of_block(&mut cx.b, map.clone(), &coordinates, start);
        act(&mut cx.b, copy)
    })
}

/// The base-2 logarithm of the number of parts into which an array's layout splits it over a cluster's workgroups.
fn log2_of_shares(array: &Type) -> u32 {
    let field = |name| array.other()?.values.get(1)?.get(name);
    if let Some(bases) = field("CGALayout").and_then(Attr::array) {
        return bases.iter().filter_map(Attr::ints).filter(|basis| basis.iter().any(|&step| step != 0)).count() as u32;
    }
    // Before Triton 3.6.
    field("CTASplitNum").and_then(Attr::ints).unwrap_or_default().into_iter().filter_map(i64::checked_ilog2).sum()
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if !op.group("offsets").is_empty() {
        return Err(op.unsupported("in the mode `im2col`"));
    }
    let barrier = barrier_address(cx, op)?;
    // A cluster runs as one program, but its barriers expect only one workgroup's share of the tile.
    let tile = View::operand(cx, op, "tile")?;
    let bytes = team::element_count(tile.shape)? * i64::from(tile.element.scalar()?.bytes());
    let shares_log2 = log2_of_shares(cx.operands(op).type_of("tile")?).min(bytes.ilog2());
    let own_share = bytes >> shares_log2;
    let other_shares = bytes - own_share;
    issue(cx, op, op.optional("predicate"), |b, copy| {
        if other_shares > 0 {
            let other_shares = b.index(other_shares);
            mbarrier::expect_bytes(b, barrier, other_shares);
        }
        copy.load(b, barrier);
        Ok(())
    })
}

/// Each store is a bulk group of its own.
fn store(cx: &mut Lowering, op: &Operation, write: impl Fn(&mut Builder, tma::Copy) -> Result<()>) -> Result<()> {
    issue(cx, op, None, |b, copy| {
        hopper::fence_async_proxy(b);
        write(b, copy)?;
        tma::commit(b);
        Ok(())
    })
}

/// An operand in registers, or one in workgroup memory that is read until the product's group is waited for.
fn factor(cx: &mut Lowering, op: &Operation, name: &str) -> Result<Tile> {
    if cx.operands(op).type_of(name)?.is_tensor() {
        return Tile::operand(cx, op, name);
    }
    let places = View::operand(cx, op, name)?.places(cx, op)?.in_queue(Queue::Wgmma);
    places.load(&mut cx.b, &Fill::Zeros)
}

fn multiply(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, FROM_HOPPER);
    hopper::fence_async_proxy(&mut cx.b);
    super::barrier(cx, op)?;
    let a = factor(cx, op, "a")?;
    let b = factor(cx, op, "b")?;
    wgmma::commit(&mut cx.b);
    if !op.flag("isAsync") {
        wgmma::wait(&mut cx.b, op, 0)?;
    }
    let mut c = Tile::operand(cx, op, "c")?;
    let accumulates = hopper::predicate_or_true(cx, op, op.optional("use_c"))?;
    for value in &mut c.planes[0] {
        let zero = cx.b.constant(cx.b.type_of(*value), 0);
        *value = cx.b.select(accumulates, *value, zero);
    }
    Product { a, b, c, is_tf32: true }.run(cx, op)?.set_result(cx, op)
}
