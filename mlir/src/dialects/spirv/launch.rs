//! Runs a `spirv.func` for a `gpu.launch_func`, which still passes the arguments of the kernel that it was made from.

use super::entry::{SpirvConvention, check_function};
use super::types::PointerType;
use super::variables::{LaunchArguments, passed_binding};
use crate::dialects::prelude::*;
use crate::entry::Convention;
use crate::syntax::Symbol;
use ir::{FindingKind, Id, Message};

/// Lowers the body of `kernel` into the open launch. Once `spirv-lower-abi-attrs` has removed its arguments, each of
/// `passed` is the binding of its position.
pub fn call_kernel<'m>(cx: &mut Lowering<'m>, op: &Operation, kernel: &Symbol<'m>, passed: &[Val]) -> Result<()> {
    cx.registry.semantics(kernel.op)?;
    op.require(kernel.is_function(), "needs a kernel with a body")?;
    check_function(cx, kernel)?;
    check_local_size(cx, kernel)?;
    let types = kernel.op.signature()?.inputs;
    op.require(types.is_empty() || types.len() == passed.len(), "needs an operand for each argument of its kernel")?;
    let mut arguments = Vec::new();
    for (val, ty) in passed.iter().zip(types) {
        arguments.push(match (val, PointerType::of(ty)) {
            (_, Some(pointer)) => passed_binding(cx, op, val, pointer.pointee)?.into(),
            // An `index` becomes a narrower integer, and a type that the device lacks a wider one.
            (Val::Scalars(values), None) => {
                let scalar = ty.scalar()?;
                values.iter().map(|&value| cx.b.resize(value, scalar, true)).collect::<Values>().into()
            }
            _ => return Err(op.invalid(format!("passes something else for an argument of type `{ty}`"))),
        });
    }
    if let Some(launch) = &mut cx.execution.launch {
        *launch.dialect_state.get_or_default() = LaunchArguments(passed.to_vec());
    }
    call::inline(cx, kernel, &arguments)?;
    Ok(())
}

/// Vulkan takes the workgroup's size from the kernel, and OpenCL rejects a launch with another.
fn check_local_size(cx: &mut Lowering, kernel: &Symbol) -> Result<()> {
    for (axis, size) in (0..).zip(SpirvConvention.block(cx, kernel)?.into_iter().flatten()) {
        let launched = cx.b.id(Id::BlockSize(axis));
        let stated = cx.b.index(size.into());
        let differs = cx.b.compare(Compare::Ne, launched, stated);
        cx.b.check(differs, FindingKind::UndefinedBehavior, || {
            Message::new(format!("the launch has %d threads where the kernel's `LocalSize` has {size}"), &[launched])
        });
    }
    Ok(())
}
