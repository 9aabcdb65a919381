//! The attributes of the arguments of a function, a call or an intrinsic.

use crate::dialects::prelude::*;
use crate::syntax::Symbol;

/// The attribute `name` of the argument at `position` of a function, a call or an intrinsic.
pub fn argument_attr<'a>(op: &'a Operation, position: usize, name: &str) -> Option<&'a Attr> {
    op.attr("arg_attrs")?.array()?.get(position)?.get(name)
}

pub fn argument_alignment(op: &Operation, position: usize) -> Option<u64> {
    alignment::of_attr(argument_attr(op, position, "llvm.align")?)
}

/// The type of the struct that `function` takes by value at `position`, if it may change its copy.
pub fn written_by_value<'m>(function: &Symbol<'m>, position: usize) -> Option<&'m Type> {
    let attr = |name| argument_attr(function.op, position, name);
    attr("llvm.byval")?.ty().filter(|_| attr("llvm.readonly").or(attr("nvvm.grid_constant")).is_none())
}
