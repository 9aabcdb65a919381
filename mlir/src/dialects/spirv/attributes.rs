//! Refuses the attributes and decorations that warpcheck neither obeys nor knows to be hints.

use crate::dialects::prelude::*;

/// Attributes that the lowering of their op reads, on whichever op has them.
const OBEYED: &[&str] = &[
    "alignment",
    "binding",
    "built_in",
    "callee",
    "case_operand_segments",
    "case_values",
    "components",
    "cooperative_matrix_type",
    "descriptor_set",
    "direction",
    "equal_semantics",
    "execution_scope",
    "format",
    "fp_fast_math_mode",
    "group_operation",
    "indices",
    "initializer",
    "literals",
    "matrix_layout",
    "matrix_operands",
    "memory_access",
    "memory_operand",
    "memory_scope",
    "memory_semantics",
    "no_signed_wrap",
    "no_unsigned_wrap",
    "non_writable",
    "operandSegmentSizes",
    "operand_segment_sizes",
    "semantics",
    "source_alignment",
    "source_memory_access",
    "spec_const",
    "storage_class",
    "sym_name",
    "type",
    "unequal_semantics",
    "value",
    "variable",
];

/// Attributes that allow a compiler more or advise it. The op computes what it would without them.
const HINTS: &[&str] = &[
    "aliased",
    "aliased_pointer",
    "arg_attrs",
    "branch_weights",
    "cache_control_load_intel",
    "cache_control_store_intel",
    "coherent",
    "constant",
    "Constant",
    "control",
    "linkage_attributes",
    "loop_control",
    "no_contraction",
    "non_readable",
    "non_uniform",
    "relaxed_precision",
    "res_attrs",
    "restrict",
    "restrict_pointer",
    "selection_control",
    "size",
    "sym_visibility",
    "uniform",
];

/// Checks one op of this dialect. An attribute with a dialect's prefix is that dialect's own note.
pub fn check(op: &Operation) -> Result<()> {
    let is_known = |name: &str| match name {
        "fp_rounding_mode" => op.name.contains("Convert") || op.keyword(name).is_ok_and(|mode| mode == "RTE"),
        _ => OBEYED.contains(&name) || HINTS.contains(&name) || name.contains('.'),
    };
    match op.attributes.0.iter().find(|(name, _)| !is_known(name)) {
        Some((name, _)) => Err(op.unsupported(format!("with the attribute `{name}`"))),
        None => Ok(()),
    }
}

/// Checks the ops of this dialect in the body of `function`. One that did not parse is refused when it is lowered.
pub fn check_body(function: &Operation) -> Result<()> {
    for op in function.children() {
        if op.name.starts_with("spirv.") && op.syntax.is_some() && op.unreadable.is_none() {
            check(op)?;
        }
        check_body(op)?;
    }
    Ok(())
}
