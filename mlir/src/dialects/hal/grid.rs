//! Computes a dispatch's grid from its workload, with the region of its export.

use crate::dialects::prelude::*;
use std::collections::BTreeMap;

/// Ordinals past this are ignored.
const LAST_ORDINAL: i64 = 1024;

/// The workload that the user gave, or else the constants that the lowered `function` marks with ordinals.
/// An entry that it does not mark is 1.
pub fn workload(cx: &Lowering, function: &Operation) -> Option<Vec<i64>> {
    if let Some(given) = &cx.options.workload {
        return Some(given.clone());
    }
    let mut marked = BTreeMap::new();
    function.walk(&mut |op| {
        if op.name.ends_with(".dispatch.workload.ordinal")
            && let Ok(ordinal) = op.int("ordinal")
            && let Ok(size) = cx.operands(op).index(0)
            && let Some(size) = cx.b.as_int(size)
        {
            marked.insert(ordinal, size);
        }
    });
    let (&last, _) = marked.last_key_value()?;
    Some((0..=last.clamp(0, LAST_ORDINAL)).map(|ordinal| marked.get(&ordinal).copied().unwrap_or(1)).collect())
}

/// Lowers the export's region that counts workgroups. `None` if it has none, if IREE has yet to fill it in, or if it
/// needs more of the workload than is known.
pub fn count_workgroups(cx: &mut Lowering, export: &Operation, workload: Option<&[i64]>) -> Result<Option<[Value; 3]>> {
    let returns_three = |block: &crate::syntax::Block| block.ops.last().is_some_and(|end| end.operands.len() == 3);
    let Some(region) = export.regions.iter().find(|region| region.blocks.first().is_some_and(returns_three)) else {
        return Ok(None);
    };
    if export.any(&|op| op.name.contains("workgroup_count_")) {
        return Ok(None);
    }
    let mut workload = workload.unwrap_or_default().iter();
    let mut arguments = Vec::new();
    for argument in &region.blocks[0].args {
        // The argument that is no number is the device.
        let Ok(ty) = argument.ty.scalar() else {
            arguments.push(Val::Token);
            continue;
        };
        let size = match workload.next() {
            Some(&size) => size,
            None if export.any(&|op| op.operands.contains(&argument.id)) => return Ok(None),
            None => 0,
        };
        arguments.push(cx.b.int(ty, size).into());
    }
    let counts = cx.lower_region(region, &arguments)?;
    Ok(Val::flatten(&counts).try_into().ok())
}
