//! Computes a dispatch's grid from its workload, with the region of its export.

use crate::dialects::iree_host::dispatch;
use crate::dialects::prelude::*;
use crate::syntax::{Region, Symbol};
use std::collections::BTreeMap;

/// Ordinals past this are ignored.
const LAST_ORDINAL: i64 = 1024;

/// The workload that the user gave, or else the constants that the lowered `function` marks with ordinals.
pub fn workload(cx: &Lowering, function: &Operation) -> Option<Vec<i64>> {
    if let Some(given) = &cx.options.workload {
        return Some(given.clone());
    }
    let marked = marked(cx, function, |size| cx.b.as_int(size).is_some())?;
    Some(marked.into_iter().map(|size| size.and_then(|size| cx.b.as_int(size)).unwrap_or(1)).collect())
}

/// By ordinal, the values that the lowered `function` marks as its workload and that pass `is_known`.
fn marked(cx: &Lowering, function: &Operation, is_known: impl Fn(Value) -> bool) -> Option<Vec<Option<Value>>> {
    let mut marked = BTreeMap::new();
    function.walk(&mut |op| {
        if op.name.ends_with(".dispatch.workload.ordinal")
            && let Ok(ordinal) = op.int("ordinal")
            && let Ok(size) = cx.operands(op).index(0)
            && is_known(size)
        {
            marked.insert(ordinal, size);
        }
    });
    let (&last, _) = marked.last_key_value()?;
    Some((0..=last.clamp(0, LAST_ORDINAL)).map(|ordinal| marked.get(&ordinal).copied()).collect())
}

/// The workload of the lowered `function`: what the host passes, what the user gave, what the function marks with
/// ordinals, or the arguments that a dispatch in the file also passes as its workload. An entry left unmarked is 1.
pub fn workload_values(cx: &mut Lowering, function: &Symbol) -> Values {
    if let Some(dispatch) = dispatch::active(cx) {
        return dispatch.workload.clone();
    }
    if let Some(given) = &cx.options.workload {
        return given.iter().map(|&size| cx.b.index(size)).collect();
    }
    let declared = function.op.regions.iter().flat_map(Region::arguments);
    let numbers = declared.filter(|argument| argument.ty.scalar_count().is_some());
    let arguments: Vec<Option<Value>> =
        numbers.map(|argument| cx.operands(function.op).index(argument.id).ok()).collect();
    let is_known = |size| cx.b.as_int(size).is_some() || arguments.contains(&Some(size));
    match marked(cx, function.op, is_known) {
        Some(marked) => marked.into_iter().map(|size| size.unwrap_or(cx.b.index(1))).collect(),
        None => passed_as_workload(cx, function, &arguments).unwrap_or_default(),
    }
}

/// Those of the function's `arguments` that are numbers, as its first dispatch in the file passes them for a workload.
/// If nothing dispatches it, the workload is taken to be all that are indices.
fn passed_as_workload(cx: &Lowering, function: &Symbol, arguments: &[Option<Value>]) -> Option<Values> {
    let mut caller = None;
    cx.tree.walk(&mut |op| {
        let has_workload = op.syntax.is_some_and(|syntax| syntax.group("workload").is_some());
        let is_dispatch = has_workload && op.attr("entry_points").is_some();
        if is_dispatch && op.symbol_references().any(|name| name == function.name) {
            caller.get_or_insert(op);
        }
    });
    let Some(caller) = caller else { return Some(arguments.iter().flatten().copied().collect()) };
    let is_number = |id: &&ValueId| cx.values.type_of(**id).is_ok_and(|ty| ty.scalar_count().is_some());
    let passed: Vec<&ValueId> = caller.group("arguments").iter().filter(is_number).collect();
    let argument = |size: &ValueId| *arguments.get(passed.iter().position(|&id| id == size)?)?;
    caller.group("workload").iter().map(argument).collect()
}

/// Lowers the export's region that counts workgroups. `None` if it has none, if IREE has yet to fill it in, or if it
/// needs more of the workload than is known.
pub fn count_workgroups(cx: &mut Lowering, export: &Operation, workload: &[Value]) -> Result<Option<[Value; 3]>> {
    if export.any(&|op| op.name.contains("workgroup_count_")) {
        return Ok(None);
    }
    let counts = dispatch::lower_workload_region(cx, export, 3, workload)?;
    let are_indices = |counts: &Vec<Value>| counts.iter().all(|&count| cx.b.type_of(count) == ir::Type::I64);
    Ok(counts.filter(are_indices).and_then(|counts| counts.try_into().ok()))
}
