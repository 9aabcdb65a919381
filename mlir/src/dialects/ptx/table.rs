//! The table of instructions.

use super::instruction::Instruction;
use super::{convert, float, hopper, integer, matrix, memory, sync, video, wgmma};
use crate::dialects::hardware::check_target;
use crate::dialects::llvm::intrinsics::trap;
use crate::dialects::prelude::*;
use Form::*;

/// Gives a value for each register that the instruction may write.
type Semantics = fn(&mut Lowering, &Instruction) -> Result<Vec<Value>>;

/// How an instruction takes its operands and its guard. A first operand that is an address is never a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It has no effect, so its guard only picks between the new and the old result.
    Pure,
    /// It takes its guard as the mask of its access.
    Masked,
    /// It runs only where its guard holds.
    Effect,
    /// The same, and its first operand is a source.
    NoResult,
}

pub struct Row {
    /// The starts of the opcodes, with spaces between them.
    names: &'static str,
    pub form: Form,
    semantics: Semantics,
}

const fn row(names: &'static str, form: Form, semantics: Semantics) -> Row {
    Row { names, form, semantics }
}

/// The first row that fits counts.
static TABLE: &[Row] = &[
    row("add sub mul mad div min max abs neg", Pure, |cx, it| {
        if it.ty()?.scalar.is_float() { float::arithmetic(cx, it) } else { integer::arithmetic(cx, it) }
    }),
    row("addc subc madc mul24 mad24 rem sad", Pure, integer::arithmetic),
    row("and or xor not cnot shl shr popc clz brev bfind", Pure, integer::bitwise),
    row("bfe bfi szext bmsk shf", Pure, integer::bit_field),
    row("lop3", Pure, integer::truth_table),
    row("prmt", Pure, integer::permute),
    row("dp4a dp2a", Pure, integer::dot),
    row("vadd vsub vabsdiff vmin vmax vset vshl vshr", Pure, video::video),
    row("vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2", Pure, video::video),
    row("vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4", Pure, video::video),
    row("fma rcp sqrt rsqrt sin cos lg2 ex2 tanh copysign", Pure, float::arithmetic),
    row("testp", Pure, float::test),
    row("setp", Pure, convert::set_predicate),
    row("set", Pure, convert::set),
    row("selp", Pure, convert::select_by_predicate),
    row("slct", Pure, convert::select_by_sign),
    row("mov", Pure, convert::mov),
    row("cvt", Pure, convert::convert),
    row("cvta", Pure, memory::convert_address),
    row("isspacep", Pure, memory::is_in_space),
    row("createpolicy", Pure, |cx, _| Ok(vec![cx.b.index(0)])),
    row("ld ldu", Masked, memory::load),
    row("st.async st.bulk red.async", Effect, |_, it| Err(it.unsupported())),
    row("st", Masked, memory::store),
    row("atom red", Effect, memory::atomic),
    row("cp.async.ca cp.async.cg", Effect, memory::copy_async),
    row("cp.async.commit_group cp.async.wait_group cp.async.wait_all", NoResult, memory::async_group),
    row("prefetch prefetchu applypriority discard griddepcontrol nanosleep pmevent", NoResult, |_, _| Ok(Vec::new())),
    row("cp.async.bulk.prefetch cp.async.bulk.tensor.prefetch fence.mbarrier_init", NoResult, |_, _| Ok(Vec::new())),
    row("cp.async.bulk.commit_group cp.async.bulk.wait_group", NoResult, hopper::bulk_group),
    row("cp.async.bulk cp.reduce.async.bulk", Effect, hopper::bulk_copy),
    row("cp.async.mbarrier.arrive", Effect, hopper::arrive_after_copies),
    row("mbarrier", Effect, hopper::mbarrier),
    row("tensormap.replace.tile", Effect, hopper::replace_in_map),
    row("tensormap.cp_fenceproxy", Effect, hopper::copy_map),
    row("setmaxnreg", NoResult, hopper::set_register_count),
    row("fence.proxy membar.proxy", NoResult, hopper::proxy_fence),
    row("fence membar", NoResult, sync::fence),
    row("bar.warp.sync", NoResult, sync::warp_barrier),
    row("bar.red barrier.red bar.cta.red barrier.cta.red", Effect, sync::reducing_barrier),
    row("barrier.cluster", NoResult, hopper::cluster_barrier),
    row("bar barrier", NoResult, sync::barrier),
    row("shfl", Effect, sync::shuffle),
    row("vote", Effect, sync::vote),
    row("match", Effect, sync::matching),
    row("redux", Effect, sync::reduce),
    row("elect", Effect, sync::elect),
    row("activemask", Effect, sync::active_mask),
    row("trap brkpt", NoResult, |cx, it| trap(cx, it.op).map(|()| Vec::new())),
    row("ldmatrix", Effect, matrix::load),
    row("stmatrix", Effect, matrix::store),
    row("movmatrix", Effect, matrix::transpose),
    row("mma.sync", Effect, matrix::multiply),
    row("wgmma.mma_async", Effect, wgmma::multiply),
    row("wgmma", NoResult, wgmma::synchronize),
];

pub fn find(instruction: &Instruction) -> Result<&'static Row> {
    let fits =
        |name: &str| instruction.opcode.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    TABLE.iter().find(|row| row.names.split(' ').any(fits)).ok_or_else(|| instruction.unsupported())
}

impl Row {
    /// An instruction flushes denormals if it says `.ftz`, whatever the function's mode is.
    pub fn lower(&self, cx: &mut Lowering, instruction: &Instruction) -> Result<Vec<Value>> {
        check_target(cx, instruction.op, ir::Chips::NVIDIA);
        let modes = std::mem::take(&mut cx.b.denormals);
        let results = (self.semantics)(cx, instruction);
        cx.b.denormals = modes;
        let results = results?;
        if results.len() < instruction.result_count {
            return Err(instruction.malformed());
        }
        Ok(results)
    }
}
