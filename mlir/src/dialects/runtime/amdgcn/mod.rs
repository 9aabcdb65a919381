//! The `llvm.amdgcn` intrinsics that have no op of the `rocdl` dialect, or other operands than their op has.

mod control_flow;
mod cross_lane;
mod memory;
mod numbers;

use crate::dialects::hardware::{check_target, clock};
use crate::dialects::prelude::*;
use crate::dialects::rocdl;

/// Lowers a call of `llvm.amdgcn.{name}`, if it is known.
pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    if name == "s.memtime" || name == "s.memrealtime" {
        return Some(clock::intrinsic(cx, op));
    }
    let parts: Vec<&str> = name.split('.').collect();
    if let Some(lowered) = control_flow::call(cx, op, &parts) {
        return Some(lowered);
    }
    for call in [memory::call, cross_lane::call, numbers::call] {
        if let Some(lowered) = call(cx, op, &parts) {
            check_target(cx, op, ir::Chips::AMD);
            return Some(lowered);
        }
    }
    rocdl::intrinsic(cx, op, name)
}
