//! The ops that are left between Triton's conversion to the LLVM dialect and its last passes. They act for one thread.

use super::entry::module_number;
use super::memory::stated_order;
use crate::dialects::builtin::forward;
use crate::dialects::hardware::hopper::wgmma::{self, Descriptor, Factor, Source, Wgmma};
use crate::dialects::hardware::packed::{set_packed_result, unpack};
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::hardware::set_integer_result;
use crate::dialects::llvm::memory_order::{MemoryOrder, atomic_per_scalar};

use crate::dialects::prelude::*;
use crate::dialects::ptx;

pub static OPS: &[OpDef] = &[
    op("ttg.warp_id", "", "result:i32", warp_id),
    op("nvg.cluster_id", "", "result:i32", |cx, op| {
        let rank = ptx::special_register(cx, op, "cluster_ctarank")?;
        set_integer_result(cx, op, rank)
    }),
    op(
        "nvg.ld_acquire",
        "pointer mask?",
        "$sem , $scope , $pointer { , $mask }? : ( type ) -> type(result)",
        load_atomically,
    ),
    op("nvg.fence_async_shared", "", "", |cx, op| ptx::call(cx, op, "fence.proxy.async")),
    op("nvg.wgmma_fence", "", "", |cx, op| ptx::call(cx, op, "wgmma.fence")),
    op("nvg.wgmma_commit_group", "", "", |cx, op| ptx::call(cx, op, "wgmma.commit_group")),
    op("nvg.wgmma_wait_group", "input", "$input : type($input,result)", |cx, op| {
        wgmma::wait(&mut cx.b, op, op.int("pendings")?)?;
        forward(cx, op)
    }),
    op("nvg.wgmma", "a b use_c c?", "$a , $b , $use_c { , $c }? : functional", multiply),
];

fn warp_id(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let kernel = cx.calls.current().filter(|function| &*function.op.name == "llvm.func");
    let kernel = kernel.ok_or_else(|| op.unsupported("before the conversion to LLVM"))?;
    let id = if module_number(kernel, "ttg.num-warps") == Some(1) { cx.b.index(0) } else { cx.b.subgroup_id() };
    set_integer_result(cx, op, id)
}

fn load_atomically(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (ordering, scope) = stated_order(op)?;
    let pointer = cx.operands(op).pointer("pointer")?;
    let mask = op.optional("mask").map(|mask| cx.operands(op).scalar(mask)).transpose()?;
    let mask = mask.unwrap_or_else(|| cx.b.bool(true));
    let zero = [cx.b.constant(op.result_type()?.scalar()?, 0)];
    let order = MemoryOrder::new(ordering, scope);
    let loaded = control::branch(cx, mask, |cx, is_enabled| {
        let value =
            if is_enabled { atomic_per_scalar(&mut cx.b, pointer, ir::Update::Load, &zero, order)[0] } else { zero[0] };
        Ok(vec![value.into()])
    })?;
    cx.set_results(op, &loaded)
}

/// The type that the attribute `eltType{which}` states.
fn element(op: &Operation, which: &str) -> Result<PtxType> {
    let cases = ["s8", "s32", "e4m3", "e5m2", "f16", "bf16", "tf32", "f32"];
    PtxType::of_element(op, op.enum_case(&format!("eltType{which}"), &cases)?)
}

/// `which` is `A` or `B`, and `transposing` is the layout in which that does not have K innermost.
fn factor(cx: &mut Lowering, op: &Operation, which: &str, transposing: &str) -> Result<Factor> {
    let PtxType { scalar: element, signed, .. } = element(op, which)?;
    let transposed = op.enum_case(&format!("layout{which}"), &["row", "col"])? == transposing;
    let source = match cx.operands(op).get(which.to_lowercase().as_str())? {
        registers @ Val::Aggregate(_) => Source::Registers(registers.ir_values()),
        _ => {
            let bits = cx.operands(op).typed(which.to_lowercase().as_str(), ir::Type::I64)?;
            Source::Memory { descriptor: Descriptor::decode(cx, bits)?, transposed }
        }
    };
    Ok(Factor { source, element, signed, negated: false })
}

fn multiply(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let output = element(op, "C")?.scalar;
    let accumulator = match op.optional("c") {
        Some(_) => unpack(cx, op, "c", output)?,
        None => vec![cx.b.constant(output, 0); op.int("n")?.clamp(0, 512) as usize / 2],
    };
    let product = Wgmma {
        a: factor(cx, op, "A", "col")?,
        b: factor(cx, op, "B", "row")?,
        accumulator,
        accumulates: cx.operands(op).typed("use_c", ir::Type::BOOL)?,
        saturates: false,
    };
    let sums = product.run(cx, op)?;
    set_packed_result(cx, op, &sums)
}
