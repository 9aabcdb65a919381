//! Functions that a program declares and a runtime, a device library or LLVM defines.

pub mod descriptor;
mod device;
mod driver;
mod printing;
mod runner;
pub mod stream;

pub use printing::{printf, text};

use super::prelude::*;
use super::{nvvm, rocdl};

/// Lowers the call `op` of the function `name`, whose arguments are the op's operands. `None` if it is not known.
pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    Some(call_by_library(cx, op, name)?.and_then(|()| apply_result_attributes(cx, op)))
}

fn apply_result_attributes(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.attr("res_attrs").is_none() {
        return Ok(());
    }
    let ids: Vec<_> = op.results.iter().map(|result| result.id).collect();
    let results = cx.values.get_all(&ids)?;
    let results = promises::with_attributes(&mut cx.b, op, "res_attrs", &results);
    cx.set_results(op, &results)
}

fn call_by_library(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    if let Some(name) = name.strip_prefix("llvm.amdgcn.") {
        rocdl::intrinsic(cx, op, name)
    } else if let Some(name) = name.strip_prefix("llvm.nvvm.") {
        nvvm::intrinsic(cx, op, name)
    } else if let Some(name) = name.strip_prefix("mgpu") {
        driver::call(cx, op, name)
    } else if let Some(name) = name.strip_prefix("__ockl_") {
        device::call(cx, op, name)
    } else {
        runner::call(cx, op, name.strip_prefix("_mlir_ciface_").unwrap_or(name))
            .or_else(|| Some(super::llvm::library::find(op, name)?(cx, op)))
    }
}
