//! The `amdgpu` dialect: AMD's instructions on MLIR's own types.

mod matrix;
mod memory;

use super::hardware::amd_lanes::{self, Dpp};
use super::hardware::{barrier, check_target, dot, lanes, no_effect, packed};
use super::prelude::*;
use ir::Generation::*;
use ir::{Chips, Fenced, Op};

const BUFFER_UPDATE: &str = "clauses $values -> $memref [ $indices ] { indexOffset ( $indexOffset ) }? \
                             { sgprOffset { ( $scalar ) | $scalar } }? : type($values) -> type($memref) { , type }*";

pub static OPS: &[OpDef] = &[
    custom("amdgpu.mfma", "a b c", matrix::parse_product, matrix::mfma),
    custom("amdgpu.wmma", "a b c", matrix::parse_product, matrix::wmma),
    custom("amdgpu.sparse_mfma", "a b c indices", matrix::parse_sparse, matrix::sparse_mfma),
    custom("amdgpu.scaled_mfma", "a b c scales_a scales_b", matrix::parse_scaled, matrix::scaled_mfma),
    op("amdgpu.dot", "a b c", "$a * $b + $c clauses : type($a) , type($b) , type($c,result)", |cx, op| {
        let operands = [cx.operands(op).elements("a")?.to_vec(), cx.operands(op).elements("b")?.to_vec()];
        dot::lower(cx, op, operands, [!op.flag("unsignedA"), !op.flag("unsignedB")])
    }),
    // Memory.
    op(
        "amdgpu.fat_raw_buffer_cast",
        "memref bytes? swizzle?",
        "$memref { validBytes ( $bytes ) | cacheSwizzleStride ( $swizzle ) | boundsCheck ( $boundsCheck ) | ?resetOffset }* \
         : type($memref) to type(result)",
        memory::cast,
    ),
    op(
        "amdgpu.raw_buffer_load",
        "memref indices* scalar?",
        "clauses $memref [ $indices ] { indexOffset ( $indexOffset ) }? { sgprOffset { ( $scalar ) | $scalar } }? \
         : type($memref) { , type }* -> type(result)",
        memory::raw_access,
    ),
    op("amdgpu.raw_buffer_store", "values memref indices* scalar?", BUFFER_UPDATE, memory::raw_access),
    custom("amdgpu.raw_buffer_atomic_*", "values memref indices* scalar?", memory::parse_atomic, memory::raw_access),
    custom(
        "amdgpu.raw_buffer_atomic_cmpswap",
        "values expected memref indices* scalar?",
        |p, state| p.format(state, memory::COMPARE_AND_SWAP),
        memory::raw_access,
    ),
    op(
        "amdgpu.gather_to_lds",
        "source from* target to*",
        "?async $source [ $from ] , $target [ $to ] : $transferType , type($source) , type($target)",
        memory::gather,
    ),
    op(
        "amdgpu.transpose_load",
        "memref indices*",
        "$memref [ $indices ] : type($memref) -> type(result)",
        memory::transpose_load,
    ),
    // Barriers and waits.
    op("amdgpu.lds_barrier", "", "", |cx, op| {
        cx.b.effect(Op::Barrier { fenced: Fenced::WORKGROUP, counts_arrivals: false });
        no_effect(cx, op, Chips::AMD)
    }),
    op("amdgpu.memory_counter_wait", "", "clauses", |cx, op| {
        let drained = |counter| op.int_or(counter, 1).map(|count| count == 0);
        let mut waited = barrier::Drained {
            workgroup: drained("ds")?,
            global_loads: drained("load")?,
            global_stores: drained("store")?,
        };
        // gfx9 has one counter for both loads and stores.
        if cx.execution.target.is_some_and(|target| Chips::GFX9.include(target)) {
            waited = barrier::Drained::of_waitcnt(cx, waited.workgroup, waited.global_loads || waited.global_stores);
        }
        barrier::wait(cx, waited);
        no_effect(cx, op, Chips::AMD)
    }),
    op("amdgpu.sched_barrier", "", "allow = $opts", |cx, op| no_effect(cx, op, Chips::AMD)),
    // Lanes.
    op(
        "amdgpu.dpp",
        "old source",
        "$old $source $kind { ( typed($permArgument) ) }? clauses : type($old,$source,result)",
        dpp,
    ),
    op("amdgpu.swizzle_bitmode", "value", "$value $and_mask $or_mask $xor_mask : type($value,result)", |cx, op| {
        let and = op.int("and_mask")? & 31;
        let or = op.int("or_mask")? & 31;
        let xor = op.int("xor_mask")? & 31;
        amd_lanes::swizzle(cx, op, xor << 10 | or << 5 | and)
    }),
    op("amdgpu.permlane_swap", "value", "$value $row_length clauses : type($value,result)", |cx, op| {
        let width = op.required_attr("row_length", |attr| attr.int().filter(|width| matches!(width, 16 | 32)))?;
        let partner = amd_lanes::swap_partner(cx, op, width);
        lanes::set_result_from_lane(cx, op, &cx.operands(op).elements("value")?, partner)
    }),
    op("amdgpu.permlane_var", "value place", "$value , $place clauses : type($value,result)", |cx, op| {
        check_target(cx, op, Chips::between(Rdna4, Gfx125));
        let place = cx.operands(op).typed("place", ir::Type::I32)?;
        let source = amd_lanes::lane_in_row(&mut cx.b, place, op.flag("cross"));
        lanes::set_result_from_lane(cx, op, &cx.operands(op).elements("value")?, source)
    }),
    // Small floats.
    op("amdgpu.ext_packed_fp8", "small", "$small [ $index ] : type($small) to type(result)", |cx, op| {
        packed::extend(cx, op, &cx.operands(op).elements("small")?, op.int("index")?, None)
    }),
    op(
        "amdgpu.scaled_ext_packed",
        "small scale",
        "$small [ $index ] , $scale : type($small) to type(result)",
        |cx, op| {
            let scale = scale(cx, op)?;
            packed::extend(cx, op, &cx.operands(op).elements("small")?, op.int("index")?, scale)
        },
    ),
    op(
        "amdgpu.packed_trunc_2xfp8",
        "first second? existing?",
        "$first , { undef | $second } into { undef | $existing } [ word $wordIndex ] : type($first) to type(result) \
         { into type }?",
        |cx, op| {
            let wide =
                op.group("first").iter().chain(op.group("second")).map(|&id| cx.operands(op).typed(id, ir::Type::F32));
            truncate(cx, op, wide.collect::<Result<_>>()?, op.int("wordIndex")?, None)
        },
    ),
    op(
        "amdgpu.packed_scaled_trunc",
        "wide scale existing?",
        "$wide into { undef | $existing } [ $index ] , $scale : type($wide) to type(result) { into type }?",
        |cx, op| {
            let scale = scale(cx, op)?;
            truncate(cx, op, cx.operands(op).elements("wide")?.to_vec(), op.int("index")?, scale)
        },
    ),
];

fn dpp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let amount = || op.required_attr("permArgument", |attr| attr.int().filter(|amount| (1..16).contains(amount)));
    let control = match op.keyword("kind")? {
        "quad_perm" => {
            let selectors = op.ints("permArgument")?;
            op.require(
                selectors.len() == 4 && selectors.iter().all(|lane| (0..4).contains(lane)),
                "needs four lanes from 0 to 3",
            )?;
            selectors.iter().rev().fold(0, |code, lane| code << 2 | lane)
        }
        "row_shl" => 0x100 + amount()?,
        "row_shr" => 0x110 + amount()?,
        "row_ror" => 0x120 + amount()?,
        "wave_shl" => 0x130,
        "wave_rol" => 0x134,
        "wave_shr" => 0x138,
        "wave_ror" => 0x13C,
        "row_mirror" => 0x140,
        "row_half_mirror" => 0x141,
        "row_bcast_15" => 0x142,
        "row_bcast_31" => 0x143,
        kind => return Err(op.unsupported(format!("with the kind `{kind}`"))),
    };
    let row_mask = op.int_or("row_mask", 15)?;
    let bank_mask = op.int_or("bank_mask", 15)?;
    Dpp { control, row_mask, bank_mask, bound_ctrl: op.flag("bound_ctrl") }.lower(cx, op)
}

fn scale(cx: &mut Lowering, op: &Operation) -> Result<Option<Value>> {
    check_target(cx, op, Chips::only(Cdna4));
    cx.operands(op).typed("scale", ir::Type::F32).map(Some)
}

/// Rounds a pair into the operand `existing`. Whatever is left out of either is undefined.
fn truncate(cx: &mut Lowering, op: &Operation, mut pair: Vec<Value>, index: i64, scale: Option<Value>) -> Result<()> {
    pair.resize_with(2, || cx.b.poison(ir::Type::F32));
    let existing = match op.optional("existing") {
        Some(id) => cx.values.get(id)?,
        None => constant::poison(cx, op.result_type()?)?,
    };
    packed::truncate(cx, op, &pair, existing.ir_values(), index, scale)
}
