//! The `spirv` dialect, for compute. Its branches are in the `cf` table.
//!
//! A pointer is a [`Val::Pointer`], and a struct, an array or a matrix is a [`Val::Aggregate`]. A cooperative matrix is
//! the lane's elements of a fragment.

mod arithmetic;
mod atomics;
mod attributes;
mod barriers;
mod bits;
mod builtins;
mod casts;
mod composite;
mod constants;
mod cooperative;
mod early_return;
mod entry;
mod environment;
mod extended;
mod group;
mod launch;
mod layout;
mod linear;
mod logical;
mod memory;
mod pointers;
mod structure;
mod types;
mod variables;

pub use early_return::inline_returning_constructs;
pub use entry::{SpirvConvention, converted_kernel};
pub use environment::TargetEnvironment;
pub use launch::call_kernel;

use super::prelude::*;
use crate::syntax::OperandRef;

pub static TABLES: &[&[OpDef]] = &[
    arithmetic::OPS,
    atomics::OPS,
    barriers::OPS,
    bits::OPS,
    casts::OPS,
    composite::OPS,
    constants::OPS,
    cooperative::OPS,
    extended::OPS,
    group::OPS,
    linear::OPS,
    logical::OPS,
    memory::OPS,
    pointers::OPS,
    structure::OPS,
    variables::OPS,
];

/// An op whose operands and result have one type.
const fn same_type(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "operands*", "$operands : type($operands,result)", lower)
}

/// An op that lists the type of each operand, and then that of its result.
const fn listed_types(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "operands*", "$operands : types($operands) -> type(result)", lower)
}

/// The cases of an enumeration of bits, such as `<Acquire|WorkgroupMemory>`. There are none if it is left out.
fn bit_cases<'a>(op: &'a Operation, name: &str) -> Result<Vec<&'a str>> {
    let cases = op.optional_attr(name, Attr::keyword)?.unwrap_or("None");
    Ok(cases.split('|').map(str::trim).filter(|&case| case != "None").collect())
}

/// An operand that is an integer, as an `i64`.
fn integer_operand(cx: &mut Lowering, op: &Operation, which: impl OperandRef, signed: bool) -> Result<Value> {
    let value = cx.operands(op).scalar(which)?;
    if cx.b.type_of(value).is_float() {
        return Err(cx.operands(op).mistyped(which, "an integer"));
    }
    Ok(cx.b.resize(value, ir::Type::I64, signed))
}
