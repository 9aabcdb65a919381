//! Functions that a program declares and a runtime, a device library or LLVM defines.

mod amdgcn;
pub mod descriptor;
mod driver;
mod kernarg;
mod libdevice;
mod libm;
mod nvvm;

mod ockl;
mod opencl;
mod printing;
mod runner;
pub mod stream;
mod triton;
mod work_item;

pub use kernarg::refuse_runtime_pointer;
pub use printing::{printf, text};

use super::llvm::{allocate, intrinsics, wide};
use super::prelude::*;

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

/// Like [`call`], for the functions whose body, if a module has one, talks to a host that is not there.
pub fn call_in_place_of_body(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let talks_to_host = ["__ockl_printf_", "__ockl_fprintf_", "__assert_fail", "__assertfail"];
    talks_to_host.iter().any(|prefix| name.starts_with(prefix)).then(|| call(cx, op, name))?
}

fn call_by_library(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let lower = match name {
        _ if let Some(name) = name.strip_prefix("llvm.amdgcn.") => return amdgcn::call(cx, op, name),
        _ if let Some(name) = name.strip_prefix("llvm.nvvm.") => return nvvm::call(cx, op, name),
        _ if let Some(lowered) = name.strip_prefix("llvm.").and_then(|name| wide::intrinsic(cx, op, name)) => {
            return Some(lowered);
        }
        _ if let Some(name) = name.strip_prefix("llvm.") => intrinsics::find(name)?,
        _ if let Some(name) = name.strip_prefix("mgpu") => return driver::call(cx, op, name),
        _ if let Some(name) = name.strip_prefix("__ockl_") => return ockl::call(cx, op, name),
        _ if let Some(name) = name.strip_prefix("__nv_") => return libdevice::call(cx, op, name),
        // Triton's stand-ins for AMD have libdevice's names.
        _ if let Some(name) = name.strip_prefix("__triton_hip_") => return libdevice::call(cx, op, name),
        _ if let Some(name) = name.strip_prefix("__ocml_") => {
            libm::find(name.rsplit_once('_')?.0.trim_start_matches("native_"))?
        }
        _ if name.starts_with("_Z") => return opencl::call(cx, op, name),
        _ if name.starts_with("__predicated_load") => triton::load,
        _ if name.starts_with("__predicated_store") => triton::store,
        "__atomic_work_item_fence" => opencl::fence,
        "__nvvm_reflect" => nvvm::reflect,
        "__assert_fail" | "__assertfail" => printing::failed_assertion,
        _ if let Some(lowered) = runner::call(cx, op, name.strip_prefix("_mlir_ciface_").unwrap_or(name)) => {
            return Some(lowered);
        }
        _ if let Some(lower) = allocate::allocator(name) => lower,
        _ => libm::find_with_suffix(name)
            .filter(|_| cx.operands(op).type_of(0usize).and_then(Type::scalar).is_ok_and(ir::Type::is_float))?,
    };
    Some(lower(cx, op))
}
