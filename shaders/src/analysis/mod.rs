//! Static analyses of a kernel.

mod alignment;
mod ordering;
mod patterns;
mod uniformity;

pub use alignment::Alignment;
pub use ordering::Fences;
pub use patterns::Patterns;
pub use uniformity::Uniformity;

use warpcheck_ir::{Function, ValueMap};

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
