//! How a `tt.func` is launched, and how it gets its descriptors.

use super::blocks::Array;
use super::partitions::{self, Teams};
use super::types::block_type;
use crate::dialects::prelude::*;
use crate::entry::Convention;
use crate::syntax::Symbol;
use ir::Target;

/// Triton's default.
const USUAL_WARPS: i64 = 4;

pub struct TritonConvention;

fn is_triton(entry: &Symbol) -> bool {
    &*entry.op.name == "tt.func"
}

pub fn module_number(entry: &Symbol, name: &str) -> Option<i64> {
    entry.parents.iter().find_map(|module| module.attr(name)?.int())
}

impl Convention for TritonConvention {
    fn target(&self, op: &Operation) -> Option<&'static Target> {
        match op.attr("ttg.target")?.text()?.split_once(':')? {
            ("cuda", capability) => Target::find(&format!("sm_{capability}")),
            (_, chip) => Target::find(chip),
        }
    }

    /// Triton divides in masked-off elements, and for the iterations that a pipelined loop prefetches past its end.
    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        cx.b.divisions_are_speculative |= is_triton(entry);
        Ok(())
    }

    fn level(&self, _: &Lowering, entry: &Symbol) -> Option<Level> {
        is_triton(entry).then_some(Level::Thread)
    }

    fn subgroup_size(&self, _: &Lowering, entry: &Symbol) -> Option<i64> {
        module_number(entry, "ttg.threads-per-warp")
    }

    fn block(&self, cx: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        if !is_triton(entry) {
            return Ok(None);
        }
        let teams = Teams::choose(cx, None).ok_or_else(|| entry.op.unsupported("with so many partitions"))?;
        Ok(Some([teams.threads(), 1, 1]))
    }

    /// The user gives a descriptor's array.
    fn builtin_type(&self, ty: &Type) -> Option<Type> {
        let block = block_type(ty).filter(|_| ty.other().is_some_and(|other| &*other.name == "tt.tensordesc"))?;
        Some(Type::new(TypeKind::Pointer { space: 1, is_narrow: false, pointee: Some(block.element().clone()) }))
    }

    /// A descriptor's sizes and then its strides follow it as arguments.
    fn adapt_arguments(&self, cx: &mut Lowering, entry: &Symbol, arguments: &mut [Val]) -> Result<()> {
        for (position, ty) in entry.op.signature()?.inputs.iter().enumerate().filter(|_| is_triton(entry)) {
            let (Some(block), Some(&Val::Pointer(base))) = (block_type(ty), arguments.get(position)) else { continue };
            let rank = block.shape().len();
            let following = arguments[position + 1..].get(..2 * rank).map(Val::flatten).unwrap_or_default();
            let is_integer = |&value: &Value| matches!(cx.b.type_of(value), ir::Type::Int(_));
            entry.op.require(
                following.len() == 2 * rank && following.iter().all(is_integer),
                "has a descriptor without its sizes and strides",
            )?;
            let array = Array::new(&mut cx.b, base, block.element(), &following[..rank], &following[rank..])?;
            let fills_with_nan = cx.options.tensor_maps.get(&(position as u32)).is_some_and(|map| map.fills_with_nan);
            arguments[position] = Array { fills_with_nan: cx.b.bool(fills_with_nan), ..array }.to_val();
        }
        Ok(())
    }

    fn extra_kernel_arguments(&self, cx: &mut Lowering, entry: &Symbol) -> Result<Vec<Val>> {
        if is_triton(entry) {
            partitions::begin_kernel(cx, module_number(entry, "ttg.num-warps").unwrap_or(USUAL_WARPS))?;
        }
        Ok(Vec::new())
    }
}
