//! What the IR says about the device that SPIR-V is compiled for.

use crate::dialects::hardware::fragment::Fragment;
use crate::dialects::hardware::report;
use crate::dialects::prelude::*;
use crate::entry::Convention;
use crate::syntax::Symbol;
use ir::{Finding, FindingKind};

/// Gives the device's subgroup size to a kernel of any dialect that states none of its own.
pub struct TargetEnvironment;

impl Convention for TargetEnvironment {
    /// IREE builds such a kernel for the first size that the device offers.
    fn subgroup_size(&self, cx: &Lowering, entry: &Symbol) -> Option<i64> {
        if cx.options.target.is_some() {
            return None;
        }
        let offered = enclosing_attributes(entry).find_map(|attr| attr.find("subgroup_size_choices"));
        offered.and_then(|sizes| sizes.array()?.first()).or_else(|| resource_limit(entry, "subgroup_size"))?.int()
    }
}

/// The attributes of the function and of the ops around it, innermost first.
fn enclosing_attributes<'m>(function: &Symbol<'m>) -> impl Iterator<Item = &'m Attr> {
    let ops = std::iter::once(function.op).chain(function.parents.iter().rev().copied());
    ops.flat_map(|op| &op.attributes.0).map(|(_, attr)| attr)
}

/// The limit `name` of the nearest `#spirv.target_env`, if that states it.
fn resource_limit<'m>(function: &Symbol<'m>, name: &str) -> Option<&'m Attr> {
    // A `gpu.module` has a list of targets.
    let mut attrs = enclosing_attributes(function).flat_map(|attr| attr.array().unwrap_or(std::slice::from_ref(attr)));
    attrs.find(|attr| attr.parametric().is_some_and(|attr| &*attr.name == "spirv.target_env"))?.get(name)
}

/// Reports a workgroup that is larger than the environment allows.
pub fn check_block(cx: &mut Lowering, function: &Symbol, block: [u32; 3]) {
    let mut check = |asked: u64, limit: Option<i64>, what: &str| {
        if let Some(limit) = limit.filter(|&limit| asked > limit as u64) {
            let message =
                format!("the launch of `{}` has {asked} {what}, and its target allows {limit}", function.name);
            report(cx, Finding::new(FindingKind::UnsupportedOnTarget, message).label(function.op.span, ""));
        }
    };
    let threads = block.iter().fold(1u64, |threads, &size| threads.saturating_mul(size.into()));
    let most_threads = resource_limit(function, "max_compute_workgroup_invocations").and_then(Attr::int);
    check(threads, most_threads, "threads in a workgroup");
    let limits = resource_limit(function, "max_compute_workgroup_size").and_then(Attr::ints).unwrap_or_default();
    for ((size, limit), axis) in block.into_iter().zip(limits).zip(["x", "y", "z"]) {
        check(size.into(), Some(limit), &format!("threads along {axis} in a workgroup"));
    }
}

/// Reports a product of cooperative matrices that is not among those that the environment lists, if it lists any.
pub fn check_product(cx: &mut Lowering, op: &Operation, [a, b, c]: [Fragment; 3]) {
    let listed = cx.calls.current().and_then(|function| resource_limit(function, "cooperative_matrix_properties_khr"));
    let listed = listed.and_then(Attr::array).unwrap_or_default();
    let is_this_product = |product: &Attr| {
        let has_size = |key, size: u32| product.get(key).and_then(Attr::int) == Some(size.into());
        let has_type = |key, matrix: Fragment| {
            product.get(key).and_then(Attr::ty).is_some_and(|ty| ty.scalar().ok() == Some(matrix.element))
        };
        let shapes_agree = has_size("m_size", c.rows) && has_size("n_size", c.columns) && has_size("k_size", a.columns);
        shapes_agree && has_type("a_type", a) && has_type("b_type", b) && has_type("c_type", c)
    };
    if !listed.is_empty() && !listed.iter().any(is_this_product) {
        let product = format!("{}x{}x{} product from {} to {}", c.rows, c.columns, a.columns, a.element, c.element);
        let message = format!("`{}` needs a {product}, which its target does not list", op.name);
        report(cx, Finding::new(FindingKind::UnsupportedOnTarget, message).label(op.span, ""));
    }
}
