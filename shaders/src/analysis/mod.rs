//! Static analyses of a kernel.

mod alignment;
mod float_sums;
mod ordering;
mod patterns;
mod spinning;
mod uniformity;

pub use alignment::Alignment;
pub use float_sums::float_sums;
pub use ordering::Fences;
pub use patterns::Patterns;
pub use spinning::may_spin;
pub use uniformity::Uniformity;

use warpcheck_ir::{Function, Inst, Op, Value, ValueMap};

/// The values that a load, a store or an atomic moves.
pub fn accessed_values(inst: &Inst) -> &[Value] {
    if let Op::Store { values, .. } = &inst.op { values } else { &inst.results }
}

/// How often each value is an operand, or a block's result.
pub fn count_uses(function: &Function) -> ValueMap<u32> {
    let mut uses = ValueMap::new();
    function.body.walk(&mut |inst| {
        inst.op.for_each_operand(|value| uses[value] += 1);
        for block in inst.op.blocks() {
            for &value in &block.results {
                uses[value] += 1;
            }
        }
    });
    uses
}
