//! The `rocdl` dialect. An op has the operands of its `llvm.amdgcn` intrinsic, in order, so its row serves both.

mod entry;
mod lanes;
mod matrix;
mod memory;
mod numbers;
mod waits;

pub use entry::RocdlConvention;

use super::hardware::barrier::Drained;
use super::hardware::register::{REGISTER, read_id_register, read_register};
use super::hardware::{self, barrier, no_effect};
use super::prelude::*;
use ir::Generation::*;
use ir::{Chips, Fenced, Id, Op};
use waits::FROM_GFX12;

const CALL: &str = "$args : functional";
const TO_WORKGROUP: &str = "$args { , $size , $offset , $aux }? { : type { , type }? }?";
const PERMUTE: &str = "$args , $fi , $boundControl : functional";
const SWAP: &str = "$args , $fi , $boundControl : types -> type result:!llvm.struct<(i32,i32)>";
const UNPACK: &str = "$args [ { $args | $select } ] : type(result)";
const PACK: &str = "$args -> $args [ { $args | $select } ] : type(result)";
const MATH: &str = "$args type($args) -> type(result)";

pub static OPS: &[OpDef] = &[
    // Special registers.
    op("rocdl.workitem.id.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::Thread, Chips::AMD)),
    op("rocdl.workgroup.id.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::Workgroup, Chips::AMD)),
    op("rocdl.workgroup.dim.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::BlockSize, Chips::AMD)),
    op("rocdl.grid.dim.*", "", REGISTER, |cx, op| read_id_register(cx, op, Id::GridSize, Chips::AMD)),
    op("rocdl.wavefrontsize", "", REGISTER, |cx, op| read_register(cx, op, Chips::AMD, |b| b.id(Id::SubgroupSize))),
    op("rocdl.wave.id", "", REGISTER, |cx, op| read_register(cx, op, FROM_GFX12, Builder::subgroup_id)),
    op("rocdl.mbcnt.lo", "args*", CALL, |cx, op| lanes::count_below(cx, op, 0)),
    op("rocdl.mbcnt.hi", "args*", CALL, |cx, op| lanes::count_below(cx, op, 32)),
    // Lanes.
    op("rocdl.ballot", "args*", "$args : type(result)", lanes::ballot),
    op("rocdl.readfirstlane", "args*", "$args : type($args,result)", |cx, op| {
        hardware::check_target(cx, op, Chips::AMD);
        hardware::lanes::read_first_lane(cx, op)
    }),
    op("rocdl.readlane", "args*", CALL, lanes::read),
    op("rocdl.ds_bpermute", "args*", CALL, lanes::permute),
    op("rocdl.ds_swizzle", "args*", CALL, lanes::swizzle),
    op(
        "rocdl.update.dpp",
        "args*",
        "$args with $dppCtrl , $rowMask , $bankMask , $boundCtrl : type($args,result)",
        lanes::dpp,
    ),
    op("rocdl.permlanex16", "args*", "$args , $fi , $boundControl : type(result) , type", lanes::across_rows),
    op("rocdl.permlane16.var", "args*", PERMUTE, |cx, op| lanes::within_rows(cx, op, false)),
    op("rocdl.permlanex16.var", "args*", PERMUTE, |cx, op| lanes::within_rows(cx, op, true)),
    op("rocdl.permlane16.swap", "args*", SWAP, |cx, op| lanes::swap(cx, op, 16)),
    op("rocdl.permlane32.swap", "args*", SWAP, |cx, op| lanes::swap(cx, op, 32)),
    // Barriers and waits.
    op("rocdl.barrier", "", "", |cx, op| {
        barrier::arrive(&mut cx.b, Fenced::ALL);
        no_effect(cx, op, Chips::AMD)
    }),
    op("rocdl.s.barrier", "", "", |cx, op| {
        barrier::s_barrier(cx);
        no_effect(cx, op, Chips::AMD)
    }),
    op("rocdl.s.barrier.signal", "", "{ id = }? $id", |cx, op| waits::split_barrier(cx, op, barrier::signal)),
    op("rocdl.s.barrier.wait", "", "{ id = }? $id", |cx, op| waits::split_barrier(cx, op, barrier::wait_for_signals)),
    op("rocdl.wave.barrier", "", "", |cx, op| {
        cx.b.effect(Op::SubgroupSync { whole: false });
        no_effect(cx, op, Chips::AMD)
    }),
    op("rocdl.s.waitcnt", "", "$bitfield", waits::wait_for_counters),
    op("rocdl.waitcnt", "", "$bitfield", waits::wait_for_counters),
    op("rocdl.s.wait.dscnt", "", "$count", |cx, op| waits::wait_for_counter(cx, op, Drained::WORKGROUP)),
    op("rocdl.s.wait.loadcnt", "", "$count", |cx, op| waits::wait_for_counter(cx, op, Drained::LOADS)),
    op("rocdl.s.wait.storecnt", "", "$count", |cx, op| waits::wait_for_counter(cx, op, Drained::STORES)),
    op("rocdl.s.wait.expcnt", "", "$count", |cx, op| no_effect(cx, op, FROM_GFX12)),
    op("rocdl.asyncmark", "", "clauses", |cx, op| {
        waits::require_all_stages(op)?;
        cx.b.effect(Op::AsyncCommit);
        no_effect(cx, op, Chips::AMD)
    }),
    op("rocdl.wait.asyncmark", "", "$count clauses", waits::wait_for_marks),
    // Hints.
    op("rocdl.sched.barrier", "", "$mask", hint),
    op("rocdl.sched.group.barrier", "", "$mask , $size , $groupId", hint),
    op("rocdl.iglp.opt", "", "$variant", hint),
    op("rocdl.s.setprio", "", "$priority", hint),
    op("rocdl.s.sleep", "", "$count", hint),
    op("rocdl.s.nop", "", "$count", hint),
    // Memory.
    op("rocdl.make.buffer.rsrc", "args*", "$args : type { , type }? to type(result)", memory::make_resource),
    op("rocdl.raw.ptr.buffer.load", "args*", "$args { , $aux }? : type(result)", |cx, op| memory::access(cx, op, 0)),
    op("rocdl.raw.ptr.buffer.store", "args*", "$args { , $aux }? : type", |cx, op| memory::access(cx, op, 1)),
    custom("rocdl.raw.ptr.buffer.atomic.*", "args*", memory::parse_atomic, |cx, op| memory::access(cx, op, 1)),
    custom("rocdl.raw.ptr.buffer.atomic.cmpswap", "args*", memory::parse_atomic, |cx, op| memory::access(cx, op, 2)),
    op("rocdl.raw.ptr.buffer.load.lds", "args*", "$args { , $aux }?", memory::gather_from_resource),
    op("rocdl.raw.ptr.buffer.load.async.lds", "args*", "$args { , $aux }?", memory::gather_from_resource),
    op("rocdl.load.to.lds", "args*", TO_WORKGROUP, memory::gather),
    op("rocdl.load.async.to.lds", "args*", TO_WORKGROUP, memory::gather),
    op("rocdl.global.load.lds", "args*", TO_WORKGROUP, memory::gather),
    op("rocdl.global.load.async.lds", "args*", TO_WORKGROUP, memory::gather),
    op("rocdl.ds.read.tr8.b64", "args*", "$args : type -> type(result)", |cx, op| memory::transposed(cx, op, 8)),
    op("rocdl.ds.read.tr16.b64", "args*", "$args : type -> type(result)", |cx, op| memory::transposed(cx, op, 16)),
    // Matrices.
    op("rocdl.mfma.*", "args*", "$args { , $cbsz , $abid , $blgp }? : functional", matrix::mfma),
    op(
        "rocdl.mfma.scale.*",
        "args*",
        "$args { , $cbsz , $blgp , $opselA , $args , $opselB , $args }? : functional",
        matrix::scaled_mfma,
    ),
    op("rocdl.smfmac.*", "args*", "$args { , $cbsz , $abid }? : functional", matrix::sparse_mfma),
    op("rocdl.wmma.*", "args*", "$args { , clauses }* : functional", matrix::wmma),
    // Numbers.
    op("rocdl.cvt.f32.*", "args*", UNPACK, numbers::convert),
    op("rocdl.cvt.pk.f32.*", "args*", UNPACK, numbers::convert),
    op("rocdl.cvt.pk.fp8.f32", "args*", PACK, numbers::convert),
    op("rocdl.cvt.pk.bf8.f32", "args*", PACK, numbers::convert),
    op("rocdl.cvt.scalef32.f32.*", "old? args*", numbers::SCALED, numbers::convert),
    op("rocdl.cvt.scalef32.pk.*", "old? args*", numbers::SCALED, numbers::convert),
    op("rocdl.cvt.scalef32.pk32.*", "old? args*", numbers::SCALED, numbers::convert),
    op("rocdl.sdot2", "args*", CALL, numbers::dot),
    op("rocdl.sdot4", "args*", CALL, numbers::dot),
    op("rocdl.sdot8", "args*", CALL, numbers::dot),
    op("rocdl.udot2", "args*", CALL, numbers::dot),
    op("rocdl.udot4", "args*", CALL, numbers::dot),
    op("rocdl.udot8", "args*", CALL, numbers::dot),
    op("rocdl.sudot4", "args*", CALL, numbers::dot),
    op("rocdl.sudot8", "args*", CALL, numbers::dot),
    op("rocdl.fdot2", "args*", CALL, numbers::dot),
    op("rocdl.fdot2.*", "args*", CALL, numbers::dot),
    op("rocdl.dot4.f32.*", "args*", CALL, numbers::dot),
    op("rocdl.cvt.pkrtz", "args*", "$args : type(result)", numbers::truncate_to_halves),
    op("rocdl.fmed3", "args*", "$args : type($args,result)", numbers::median),
    op("rocdl.rcp", "args*", MATH, numbers::reciprocal),
    op("rocdl.rsq", "args*", MATH, |cx, op| numbers::unary(cx, op, Unary::Rsqrt)),
    op("rocdl.sqrt", "args*", MATH, |cx, op| numbers::unary(cx, op, Unary::Sqrt)),
    op("rocdl.exp2", "args*", MATH, |cx, op| numbers::unary(cx, op, Unary::Exp2)),
    op("rocdl.log", "args*", MATH, |cx, op| numbers::unary(cx, op, Unary::Log2)),
    op("rocdl.tanh", "args*", MATH, |cx, op| numbers::unary(cx, op, Unary::Tanh)),
];

/// The intrinsics that have no op and only write a cache back or empty it, with the chips that have them.
const CACHE_CONTROL: [(&str, Chips); 5] = [
    ("buffer.wbinvl1", Chips::between(Vega, Cdna2)),
    ("buffer.wbinvl1.vol", Chips::between(Vega, Cdna2)),
    ("buffer.wbinvl1.sc", Chips::NONE),
    ("s.dcache.inv", Chips::AMD),
    ("s.dcache.wb", Chips::between(Vega, Rdna2)),
];

/// Lowers a call of the intrinsic `llvm.amdgcn.{name}`, if it is known.
pub fn intrinsic(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    if let Some(&(_, chips)) = CACHE_CONTROL.iter().find(|(known, _)| *known == name) {
        return Some(no_effect(cx, op, chips));
    }
    let name = name.replace("ds.bpermute", "ds_bpermute").replace("ds.swizzle", "ds_swizzle");
    // An overloaded intrinsic's name ends in its types.
    let is_type = |part: &str| part.starts_with(['i', 'f', 'v', 'p', 'b']) && part.ends_with(char::is_numeric);
    let mut stems = vec![&*name];
    while let Some((stem, suffix)) = stems[stems.len() - 1].rsplit_once('.')
        && is_type(suffix)
    {
        stems.push(stem);
    }
    let candidates = stems.iter().filter_map(|stem| registry().syntax.find(&format!("rocdl.{stem}")));
    // An op of the exact name wins over a family.
    let known = candidates.min_by_key(|syntax| syntax.name.ends_with('*'))?;
    Some(registry().lowering_of(known.name)?(cx, op))
}

/// Lowers a call of a dot product `name` that has its flags as operands.
pub fn dot_intrinsic(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let flag = |position: usize| Some(Attr::Int(cx.b.as_int(cx.operands(op).scalar(position).ok()?)?, None));
    let (operands, flags) = match op.operands[..] {
        [a, b, c, _] => ([a, b, c], vec![("clamp", flag(3)?)]),
        [_, a, _, b, c, _] if name.starts_with("su") => {
            ([a, b, c], vec![("signA", flag(0)?), ("signB", flag(2)?), ("clamp", flag(5)?)])
        }
        _ => return None,
    };
    Some(numbers::dot(cx, &hardware::respelled(op, "llvm.call", &[&operands], flags)))
}

fn hint(cx: &mut Lowering, op: &Operation) -> Result<()> {
    no_effect(cx, op, Chips::AMD)
}
