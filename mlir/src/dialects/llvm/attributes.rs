//! Reads the attributes of functions, of calls and of their arguments.

use crate::dialects::prelude::*;
use crate::syntax::Symbol;
use std::ops::RangeInclusive;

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

/// The least and the most threads in AMD's attribute for a flat workgroup size, which looks like `"1,256"`.
pub fn flat_workgroup_sizes(attr: &Attr) -> Option<RangeInclusive<i64>> {
    let (least, most) = attr.text()?.split_once(',')?;
    Some(least.trim().parse().ok()?..=most.trim().parse().ok()?)
}
