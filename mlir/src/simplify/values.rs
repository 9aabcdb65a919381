//! The edits that remove one op, or what it computes.

use super::file::File;
use super::text::{Edit, find_token};
use crate::syntax::{Operation, Signedness, Type, TypeKind, ValueId};
use rustc_hash::FxHashMap;
use warpcheck_ir::Span;

pub fn delete(file: &File, op: &Operation) -> Option<Edit> {
    let is_used =
        op.results.iter().any(|result| !file.users(result.id).is_empty() || file.has_unknown_users(result.id));
    // The results of an op that could not be read are not known.
    let may_be_used = op.unreadable.is_some() && file.tree.slice(op.span).starts_with('%');
    let is_needed = is_used || may_be_used || file.must_stay(op) || is_referenced(file, op);
    (!is_needed).then(|| vec![file.deletion(op.extent())])
}

/// Whether it defines a symbol that is named outside it.
fn is_referenced(file: &File, op: &Operation) -> bool {
    let Some(name) = op.symbol() else { return false };
    let extent = op.extent();
    find_token(file.tree.text, &format!("@{name}")).any(|at| !(extent.start..extent.end).contains(&(at as u32)))
}

/// Deletes the ops that have results, no regions, and no user that stays.
pub fn dead_ops(file: &File) -> Edit {
    let mut ops = Vec::new();
    file.tree.walk(&mut |op| ops.push(op));
    let mut uses: FxHashMap<ValueId, usize> = file.users.iter().map(|(&value, users)| (value, users.len())).collect();
    let mut edit = Edit::new();
    ops.retain(|op| !op.results.is_empty() && op.regions.is_empty() && !file.must_stay(op));
    // Going backwards deletes the users of an op before the op is considered.
    for op in ops.into_iter().rev() {
        let is_unused = |id: ValueId| uses.get(&id).is_none_or(|&count| count == 0) && !file.has_unknown_users(id);
        if op.results.iter().all(|result| is_unused(result.id)) {
            edit.push(file.deletion(op.extent()));
            for operand in &op.operands {
                *uses.get_mut(operand).expect("this op uses it") -= 1;
            }
        }
    }
    edit
}

pub fn zero(file: &File, op: &Operation) -> Option<Edit> {
    let [result] = &op.results[..] else { return None };
    if op.operands.is_empty() && op.regions.is_empty() || file.must_stay(op) || file.tree.name_of(result.id).is_empty()
    {
        return None;
    }
    let ty = &result.ty;
    if file.is_llvm_ir() {
        let zero = super::llvm::zero(ty).filter(|zero| !file.tree.slice(op.span).ends_with(zero))?;
        return Some(vec![(op.extent(), format!("{} = {zero}", file.tree.name_of(result.id)))]);
    }
    let zero = zero_of(ty)?;
    let constant = match op.name.split('.').next()? {
        "spirv" => format!("spirv.Constant {zero} : {ty}"),
        "llvm" | "nvvm" | "rocdl" => format!("llvm.mlir.constant({zero} : {ty}) : {ty}"),
        _ => format!("arith.constant {zero} : {ty}"),
    };
    Some(vec![(op.extent(), format!("{} = {constant}", file.tree.name_of(result.id)))])
}

fn zero_of(ty: &Type) -> Option<String> {
    match ty.kind() {
        TypeKind::Index | TypeKind::Int(_, Signedness::Signless) => Some("0".into()),
        TypeKind::Float(_) => Some("0.0".into()),
        TypeKind::Vector(shaped) | TypeKind::Tensor(shaped) if shaped.count().is_some() => {
            Some(format!("dense<{}>", zero_of(&shaped.element)?))
        }
        _ => None,
    }
}

pub fn forward(file: &File, op: &Operation) -> Vec<Edit> {
    let [result] = &op.results[..] else { return Vec::new() };
    if file.must_stay(op) {
        return Vec::new();
    }
    let has_its_type = |operand: &ValueId| file.tree.values[operand.index()].ty.as_ref() == Some(&result.ty);
    let mut operands: Vec<ValueId> = op.operands.iter().copied().filter(has_its_type).collect();
    operands.dedup();
    operands.into_iter().filter_map(|operand| replace_op(file, op, operand)).collect()
}

/// Deletes an op of one result, whose users then use `other`.
fn replace_op(file: &File, op: &Operation, other: ValueId) -> Option<Edit> {
    let mut edit = file.replace_uses(op.results[0].id, other)?;
    edit.push(file.deletion(op.extent()));
    Some(edit)
}

/// `earlier` has the ops that dominate `ops`, by their text.
pub fn reuse_equal_ops<'a>(
    file: &File<'a>,
    ops: &[Operation],
    earlier: &mut FxHashMap<&'a str, ValueId>,
    edits: &mut Vec<Edit>,
) {
    for op in ops {
        for region in &op.regions {
            // A function cannot see the values around it.
            let mut around = if op.symbol().is_some() { FxHashMap::default() } else { earlier.clone() };
            for (position, block) in region.blocks.iter().enumerate() {
                // The entry block dominates the others.
                let visible = if position == 0 { &mut around } else { &mut around.clone() };
                reuse_equal_ops(file, &block.ops, visible, edits);
            }
        }
        if let [result] = &op.results[..]
            && op.regions.is_empty()
            && !file.tree.name_of(result.id).is_empty()
        {
            let text = file.tree.slice(Span { start: file.tree.values[result.id.index()].name.end, ..op.span });
            let first = *earlier.entry(text).or_insert(result.id);
            if first != result.id {
                edits.extend(replace_op(file, op, first));
            }
        }
    }
}
