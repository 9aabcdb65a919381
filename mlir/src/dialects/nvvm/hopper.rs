//! The `nvvm` ops on mbarriers, TMA, `wgmma` and clusters. Before LLVM 22, those on mbarriers have a `.shared` twin.

use crate::dialects::hardware::async_copy::FROM_AMPERE;
use crate::dialects::hardware::hopper::cluster::{self, ClusterId};
use crate::dialects::hardware::hopper::tensor_map::{ELEMENTS, TensorMap};
use crate::dialects::hardware::hopper::wgmma::{self, Descriptor, Factor, Source, Wgmma};
use crate::dialects::hardware::hopper::{self, FROM_HOPPER, mbarrier, predicated, refuse_multicast, tma};
use crate::dialects::hardware::packed::{set_packed_result, unpack};
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::hardware::register::{REGISTER, read_register};
use crate::dialects::hardware::{self, check_target, full_name, mnemonic, no_effect};

use crate::dialects::prelude::*;
use ir::{Fenced, Op, Ordering, Scope};

const COUNTED: &str = "barrier count predicate?";
const WITH_PREDICATE: &str = "$barrier , $count { , predicate = $predicate }? : types { -> type(result) }?";
const PLAIN: &str = "$args : types { -> type(result) }?";

pub static OPS: &[OpDef] = &[
    op("nvvm.mbarrier.init*", COUNTED, WITH_PREDICATE, init),
    op("nvvm.mbarrier.inval*", "args*", PLAIN, |cx, op| {
        let barrier = barrier(cx, op)?;
        mbarrier::invalidate(&mut cx.b, barrier);
        Ok(())
    }),
    op("nvvm.mbarrier.arrive*", "args*", PLAIN, arrive),
    op("nvvm.mbarrier.arrive.expect_tx*", COUNTED, WITH_PREDICATE, expect_and_arrive),
    op("nvvm.mbarrier.arrive_drop.expect_tx", COUNTED, WITH_PREDICATE, expect_and_arrive),
    op("nvvm.mbarrier.expect_tx", "args*", PLAIN, |cx, op| with_operand(cx, op, mbarrier::expect_bytes)),
    op("nvvm.mbarrier.complete_tx", "args*", PLAIN, |cx, op| with_operand(cx, op, mbarrier::complete_bytes)),
    op("nvvm.mbarrier.try_wait.parity*", "args*", PLAIN, |cx, op| with_operand(cx, op, mbarrier::wait)),
    op("nvvm.mbarrier.try_wait", "args*", PLAIN, try_wait),
    op("nvvm.mbarrier.test.wait*", "args*", PLAIN, try_wait),
    op("nvvm.cp.async.mbarrier.arrive*", "args*", PLAIN, |cx, op| {
        let barrier = barrier(cx, op)?;
        mbarrier::arrive_after_copies(&mut cx.b, barrier, op.flag("noinc"));
        Ok(())
    }),
    // TMA.
    op(
        "nvvm.cp.async.bulk.tensor.shared.cluster.global",
        "tile map coordinates* barrier im2col* multicast? hint? predicate?",
        "$tile , $map , $barrier , box [ $coordinates ] { im2col [ $im2col ] }? { multicast_mask = $multicast }? \
         { l2_cache_hint = $hint }? { predicate = $predicate }? : types",
        load_box,
    ),
    op(
        "nvvm.cp.async.bulk.tensor.global.shared.cta",
        "map tile coordinates* hint? predicate?",
        "$map , $tile , box [ $coordinates ] { l2_cache_hint = $hint }? { , predicate = $predicate }? : types",
        |cx, op| {
            predicated(cx, op, |cx| {
                copy_of_box(cx, op)?.store(&mut cx.b);
                Ok(())
            })
        },
    ),
    op(
        "nvvm.cp.async.bulk.tensor.reduce",
        "map tile coordinates* hint?",
        "$map , $tile , box [ $coordinates ] { l2_cache_hint = $hint }? : types",
        |cx, op| copy_of_box(cx, op)?.reduce(&mut cx.b, op, op.keyword("redKind")?),
    ),
    op(
        "nvvm.cp.async.bulk.shared.cluster.global",
        "tile global barrier bytes multicast? hint?",
        "$tile , $global , $barrier , $bytes { multicast_mask = $multicast }? { l2_cache_hint = $hint }? : types",
        |cx, op| {
            let barrier = barrier_of_load(cx, op)?;
            copy_of_bytes(cx, op)?.load(&mut cx.b, barrier);
            Ok(())
        },
    ),
    op(
        "nvvm.cp.async.bulk.global.shared.cta",
        "global tile bytes hint? byte_mask?",
        "$global , $tile , $bytes { l2_cache_hint = $hint }? { byte_mask = $byte_mask }? : types",
        |cx, op| {
            if op.optional("byte_mask").is_some() {
                return Err(op.unsupported("with a mask of bytes"));
            }
            copy_of_bytes(cx, op)?.store(&mut cx.b);
            Ok(())
        },
    ),
    op("nvvm.cp.async.bulk.commit.group", "", "", |cx, op| {
        tma::commit(&mut cx.b);
        no_effect(cx, op, FROM_HOPPER)
    }),
    op("nvvm.cp.async.bulk.wait_group", "", "$group", |cx, op| {
        tma::wait(&mut cx.b, op, op.int("group")?, op.flag("read"))?;
        no_effect(cx, op, FROM_HOPPER)
    }),
    op("nvvm.cp.async.bulk.prefetch", "args*", "$args { l2_cache_hint = $args }? : types", hint),
    op(
        "nvvm.cp.async.bulk.tensor.prefetch",
        "args*",
        "$args , box [ $args ] { im2col [ $args ] }? { l2_cache_hint = $args }? : types",
        hint,
    ),
    op("nvvm.prefetch.tensormap", "args*", "$args { , predicate = $args }? : types", hint),
    op("nvvm.prefetch", "args*", "clauses { , { $args | predicate = $args | clauses } }* : types", |cx, op| {
        no_effect(cx, op, ir::Chips::NVIDIA)
    }),
    // Fences.
    op("nvvm.fence.proxy", "", "", |cx, op| {
        if op.keyword("kind")?.starts_with("async") {
            hopper::fence_async_proxy(&mut cx.b);
            check_target(cx, op, FROM_HOPPER);
        }
        Ok(())
    }),
    op("nvvm.fence.proxy.acquire", "args*", "$scope $args clauses", hint),
    op("nvvm.fence.proxy.release", "", "$scope clauses", hint),
    op("nvvm.fence.mbarrier.init", "", "", hint),
    op("nvvm.fence.sc.cluster", "", "", |cx, op| {
        cx.b.effect(Op::Fence { ordering: Ordering::AcquireRelease, scope: Scope::Device, fenced: Fenced::ALL });
        no_effect(cx, op, FROM_HOPPER)
    }),
    // Warp groups.
    op("nvvm.wgmma.fence.aligned", "", "", |cx, op| {
        wgmma::fence(&mut cx.b);
        no_effect(cx, op, FROM_HOPPER)
    }),
    op("nvvm.wgmma.commit.group.sync.aligned", "", "", |cx, op| {
        wgmma::commit(&mut cx.b);
        no_effect(cx, op, FROM_HOPPER)
    }),
    op("nvvm.wgmma.wait.group.sync.aligned", "", "$group", |cx, op| {
        let pending = hardware::immediate(cx, op, 0, "group")?;
        wgmma::wait(&mut cx.b, op, pending)?;
        no_effect(cx, op, FROM_HOPPER)
    }),
    op(
        "nvvm.wgmma.mma_async",
        "accumulator a b",
        "$a , $b , $accumulator , $shape , D [ $typeD , $scaleD { , $satfinite }? ] , A [ $typeA , $scaleA , $layoutA ] , \
         B [ $typeB , $scaleB , $layoutB ] : type -> type(result)",
        multiply,
    ),
    op("nvvm.setmaxregister", "", "$action $regCount", |cx, op| {
        hopper::check_register_count(op, op.int("regCount")?)?;
        no_effect(cx, op, FROM_HOPPER)
    }),
    // Clusters.
    op("nvvm.read.ptx.sreg.cluster*", "", REGISTER, read_cluster_register),
    op("nvvm.read.ptx.sreg.nclusterid.*", "", REGISTER, read_cluster_register),
    op("nvvm.cluster.arrive", "", "", |cx, op| cluster::arrive(cx, op, false)),
    op("nvvm.cluster.arrive.relaxed", "", "", |cx, op| cluster::arrive(cx, op, true)),
    op("nvvm.cluster.wait", "", "", cluster::wait),
];

/// An op that only warms a cache, or that fences a proxy which is not modelled.
fn hint(cx: &mut Lowering, op: &Operation) -> Result<()> {
    no_effect(cx, op, FROM_HOPPER)
}

/// The op's first operand.
fn barrier(cx: &mut Lowering, op: &Operation) -> Result<Pointer> {
    check_target(cx, op, FROM_AMPERE);
    cx.operands(op).pointer(0)
}

fn with_operand(cx: &mut Lowering, op: &Operation, act: fn(&mut Builder, Pointer, Value)) -> Result<()> {
    let barrier = barrier(cx, op)?;
    let operand = cx.operands(op).scalar(1)?;
    act(&mut cx.b, barrier, operand);
    cx.set_results(op, &[])
}

fn init(cx: &mut Lowering, op: &Operation) -> Result<()> {
    predicated(cx, op, |cx| with_operand(cx, op, mbarrier::init))
}

/// Arrives as the op's name says, and gives the state if the op has a result.
fn arrive_times(cx: &mut Lowering, op: &Operation, count: Option<Value>) -> Result<()> {
    let barrier = barrier(cx, op)?;
    let arrive = if op.name.contains("arrive_drop") { mbarrier::arrive_and_drop } else { mbarrier::arrive };
    let state = arrive(&mut cx.b, barrier, count);
    if op.results.is_empty() { Ok(()) } else { hardware::set_integer_result(cx, op, state) }
}

fn arrive(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let count = op.operands.get(1).map(|&id| cx.operands(op).scalar(id)).transpose()?;
    arrive_times(cx, op, count)
}

fn expect_and_arrive(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, FROM_HOPPER);
    op.require(op.results.is_empty() || op.optional("predicate").is_none(), "has no result under a predicate")?;
    let barrier = barrier(cx, op)?;
    let bytes = cx.operands(op).scalar("count")?;
    predicated(cx, op, |cx| {
        mbarrier::expect_bytes(&mut cx.b, barrier, bytes);
        arrive_times(cx, op, None)
    })
}

/// The operand is a parity or a state, whose lowest bit is its parity.
fn try_wait(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let barrier = barrier(cx, op)?;
    let operand = cx.operands(op).scalar(1)?;
    let parity = mbarrier::parity_of(&mut cx.b, operand);
    let has_ended = mbarrier::try_wait(&mut cx.b, barrier, parity);
    cx.set_result(op, has_ended)
}

fn copy_of_box(cx: &mut Lowering, op: &Operation) -> Result<tma::Copy> {
    check_target(cx, op, FROM_HOPPER);
    if let Some(mode) = op.optional_attr("mode", Attr::keyword)?.filter(|&mode| mode != "tile") {
        return Err(op.unsupported(format!("in the mode `{mode}`")));
    }
    let coordinates =
        op.group("coordinates").iter().map(|&id| cx.operands(op).scalar(id)).collect::<Result<Vec<_>>>()?;
    let map = TensorMap::at(cx, op, cx.operands(op).pointer("map")?, coordinates.len())?;
    let tile = cx.operands(op).pointer("tile")?;
    Ok(tma::Copy::of_box(&mut cx.b, map, &coordinates, tile))
}

fn copy_of_bytes(cx: &mut Lowering, op: &Operation) -> Result<tma::Copy> {
    check_target(cx, op, FROM_HOPPER);
    let global = cx.operands(op).pointer("global")?;
    let tile = cx.operands(op).pointer("tile")?;
    let bytes = cx.operands(op).scalar("bytes")?;
    Ok(tma::Copy::of_bytes(&mut cx.b, global, tile, bytes, ELEMENTS[0]))
}

fn barrier_of_load(cx: &Lowering, op: &Operation) -> Result<Pointer> {
    if op.optional("multicast").is_some() || op.attr("group").is_some() {
        return Err(refuse_multicast(op));
    }
    cx.operands(op).pointer("barrier")
}

fn load_box(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if !op.group("im2col").is_empty() {
        return Err(op.unsupported("in the mode `im2col`"));
    }
    let barrier = barrier_of_load(cx, op)?;
    predicated(cx, op, |cx| {
        copy_of_box(cx, op)?.load(&mut cx.b, barrier);
        Ok(())
    })
}

/// The type that the attribute `name` states.
fn element(op: &Operation, name: &str) -> Result<PtxType> {
    PtxType::of_element(op, op.keyword(name)?)
}

/// `which` is `A` or `B`, and `transposing` is the layout in which that does not have K innermost.
fn factor(cx: &mut Lowering, op: &Operation, which: &str, transposing: &str) -> Result<Factor> {
    let bits = cx.operands(op).typed(which.to_lowercase().as_str(), ir::Type::I64)?;
    let descriptor = Descriptor::decode(cx, bits)?;
    let PtxType { scalar: element, signed, .. } = element(op, &format!("type{which}"))?;
    let transposed = op.keyword(&format!("layout{which}"))? == transposing;
    let negated = op.keyword(&format!("scale{which}"))? == "neg";
    Ok(Factor { source: Source::Memory { descriptor, transposed }, element, signed, negated })
}

fn multiply(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let output = element(op, "typeD")?.scalar;
    let product = Wgmma {
        a: factor(cx, op, "A", "col")?,
        b: factor(cx, op, "B", "row")?,
        accumulator: unpack(cx, op, "accumulator", output)?,
        accumulates: cx.b.bool(op.keyword("scaleD")? == "one"),
        saturates: op.optional_attr("satfinite", Attr::keyword)? == Some("satfinite"),
    };
    let sums = product.run(cx, op)?;
    set_packed_result(cx, op, &sums)
}

fn read_cluster_register(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = mnemonic(op).trim_start_matches("read.ptx.sreg.");
    let id = ClusterId::named(name).ok_or_else(|| unknown_op(full_name(op)))?;
    let value = cluster::id(cx, id)?;
    read_register(cx, op, FROM_HOPPER, |_| value)
}
