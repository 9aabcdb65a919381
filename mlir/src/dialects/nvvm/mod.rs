//! The `nvvm` dialect.

pub mod barrier;
pub mod hopper;
pub mod lanes;
pub mod matrix;

use super::hardware::async_copy::FROM_AMPERE;
use super::hardware::hopper::tensor_map::TensorMap;
use super::hardware::register::{REGISTER, read_id_register, read_register};
use super::hardware::{self, async_copy, check_target, no_effect, reciprocal};
use super::llvm::arguments::is_tensor_map;
use super::prelude::*;
use crate::entry::{Convention, launch_sizes};
use crate::options::{Options, TensorMapArgument};
use crate::syntax::Symbol;
use ir::{Chips, Fenced, Generation, Id, Op, Ordering, Scope};
use std::collections::BTreeMap;

const NVIDIA: Chips = Chips::NVIDIA;

pub static OPS: &[OpDef] = &[
    // Special registers.
    op("nvvm.read.ptx.sreg.tid.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::Thread, NVIDIA)),
    op("nvvm.read.ptx.sreg.ctaid.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::Workgroup, NVIDIA)),
    op("nvvm.read.ptx.sreg.ntid.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::BlockSize, NVIDIA)),
    op("nvvm.read.ptx.sreg.nctaid.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::GridSize, NVIDIA)),
    op("nvvm.read.ptx.sreg.laneid", "", REGISTER, |cx, op| read_register(cx, op, NVIDIA, Builder::lane_id)),
    op("nvvm.read.ptx.sreg.warpsize", "", REGISTER, |cx, op| read_register(cx, op, NVIDIA, |b| b.id(Id::SubgroupSize))),
    op("nvvm.read.ptx.sreg.lanemask.*", "", REGISTER, lanes::mask),
    // Lanes.
    op("nvvm.shfl.sync", "args*", "$kind $args clauses : type { -> type(result) }?", lanes::shuffle),
    op("nvvm.vote.sync", "args*", "$kind $args -> type(result)", lanes::vote),
    op("nvvm.vote.ballot.sync", "args*", "$args : type(result)", lanes::vote),
    op("nvvm.redux.sync", "args*", "$kind $args clauses : type -> type(result)", lanes::reduce),
    op("nvvm.match.sync", "args*", "$kind $args : type -> type(result)", lanes::matching),
    op("nvvm.elect.sync", "args*", "$args -> type(result)", lanes::elect),
    // Barriers and fences.
    op("nvvm.barrier0", "", "", barrier::sync_all),
    op("nvvm.barrier.arrive", "id? threads", barrier::ARRIVAL, barrier::arrive),
    op("nvvm.barrier", "id? threads? predicate?", barrier::FORMAT, barrier::sync),
    op("nvvm.barrier.reduction", "id? predicate", barrier::REDUCTION, barrier::reduction),
    op("nvvm.bar.warp.sync", "args*", "$args : type", |cx, op| {
        let members = cx.operands(op).typed(0, ir::Type::I32)?;
        lanes::sync_members(&mut cx.b, members, false);
        no_effect(cx, op, NVIDIA)
    }),
    op("nvvm.memory.barrier", "", "$scope", |cx, op| fence(cx, op, op.keyword("scope")?)),
    op("nvvm.nanosleep", "args*", "{ $args | $duration }", |cx, op| {
        no_effect(cx, op, Chips::nvidia_from(Generation::Volta))
    }),
    // Asynchronous copies.
    op("nvvm.cp.async.shared.global", "args*", "$args , $size , cache = $modifier { , $args }? : types($args)", copy),
    op("nvvm.cp.async.commit.group", "", "", |cx, op| {
        cx.b.effect(Op::AsyncCommit);
        no_effect(cx, op, FROM_AMPERE)
    }),
    op("nvvm.cp.async.wait.group", "", "$n", |cx, op| {
        let pending = hardware::immediate(cx, op, 0, "n")?;
        check_target(cx, op, FROM_AMPERE);
        hardware::barrier::wait_for_copies(&mut cx.b, op, pending)
    }),
    // Matrices.
    op(
        "nvvm.mma.sync",
        "a* b* c*",
        "A [ $a ] B [ $b ] C [ $c ] clauses { , clauses }* : types -> type(result)",
        matrix::mma,
    ),
    op("nvvm.ldmatrix", "rows", "$rows { , clauses }* : functional", matrix::load_tiles),
    op("nvvm.stmatrix", "rows values*", "$rows , $values clauses { , clauses }* : types", matrix::store_tiles),
    op("nvvm.wmma.load", "start stride", "$start , $stride { , clauses }* : functional($start)", matrix::load),
    op(
        "nvvm.wmma.store",
        "start values* stride",
        "$start , $stride , $values clauses { , clauses }* : types",
        matrix::store,
    ),
    op("nvvm.wmma.mma", "values*", "$values clauses { , clauses }* : functional", matrix::multiply),
    // Numbers.
    op("nvvm.rcp.approx.ftz.f", "args*", "$args : type(result)", |cx, op| {
        check_target(cx, op, NVIDIA);
        lower_elementwise(cx, op, |b, [x]| reciprocal(b, x, true))
    }),
];

fn fence(cx: &mut Lowering, op: &Operation, scope: &str) -> Result<()> {
    let scope = if scope == "cta" { Scope::Workgroup } else { Scope::Device };
    cx.b.effect(Op::Fence { ordering: Ordering::AcquireRelease, scope, fenced: Fenced::ALL });
    no_effect(cx, op, NVIDIA)
}

fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, FROM_AMPERE);
    let addresses = [cx.operands(op).pointer(1)?, cx.operands(op).pointer(0)?];
    let present = op.operands.get(2).map(|&id| cx.operands(op).typed(id, ir::Type::I32)).transpose()?;
    async_copy::copy_bytes_async(&mut cx.b, op, addresses, op.int("size")?, present)
}

/// The arguments that are tensor maps. Each that has the type of one must be among them.
fn tensor_maps(cx: &Lowering, entry: &Symbol) -> Result<BTreeMap<u32, TensorMapArgument>> {
    let mut maps = cx.options.tensor_maps.clone();
    let mut in_order = cx.options.tensor_maps_in_order.iter().cloned();
    for position in (0..entry.op.signature()?.inputs.len()).filter(|&position| is_tensor_map(entry.op, position)) {
        let missing = || {
            let error =
                Error::invalid(format!("argument {position} is a tensor map, and the IR does not state its box"));
            error.hint(format!("give the box and the swizzle, as in `--tensor-map {position}=64x32:128`"))
        };
        let listed = in_order.next();
        let map = maps.remove(&(position as u32)).or(listed).ok_or_else(missing)?;
        maps.insert(position as u32, map);
    }
    Ok(maps)
}

pub struct NvvmConvention;

impl Convention for NvvmConvention {
    fn level(&self, _: &Lowering, entry: &Symbol) -> Option<Level> {
        entry.op.flag("nvvm.kernel").then_some(Level::Thread)
    }

    /// `--tensor-map` turns the array that is given for a pointer into a map of that array.
    fn adapt_arguments(&self, cx: &mut Lowering, entry: &Symbol, arguments: &mut [Val]) -> Result<()> {
        for (position, argument) in tensor_maps(cx, entry)? {
            let declared = entry.op.signature()?.inputs.get(position as usize);
            let val = arguments.get_mut(position as usize);
            // A descriptor at the level of tensors states its own box.
            if declared.is_some_and(|ty| ty.other().is_some()) {
                continue;
            }
            let Some(Val::Pointer(pointer)) = val else {
                return Err(Error::invalid(format!("argument {position} is no pointer, so it cannot be a tensor map")));
            };
            *pointer =
                TensorMap::of_argument(&mut cx.b, *pointer, &argument, cx.options.arrays.get(&position))?.upload(cx);
        }
        Ok(())
    }

    fn record_choices(&self, cx: &Lowering, entry: &Symbol, options: &mut Options) {
        options.tensor_maps = tensor_maps(cx, entry).unwrap_or_default();
    }

    fn block(&self, _: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        launch_sizes(entry.op.attr_or_nested("nvvm.reqntid"))
    }
}
