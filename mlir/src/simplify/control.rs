//! The edits that remove control flow.

use super::file::{File, terminator};
use super::text::{Edit, split_list, with_own_lines};
use crate::syntax::{Block, Operation, Region, ValueId};
use warpcheck_ir::Span;

/// An edit for each way that the branch can go.
pub fn fold_branch(file: &File, op: &Operation) -> Vec<Edit> {
    let text = file.tree.slice(op.span);
    let Some(dialect) = op.name.strip_suffix(".cond_br").filter(|_| text.starts_with(&*op.name)) else {
        return Vec::new();
    };
    let targets = split_list(text).skip(1).map(str::trim).filter(|target| !target.contains('\n'));
    targets.map(|target| vec![(op.span, format!("{dialect}.br {target}"))]).collect()
}

/// An edit for each arm of an `if`, or one that leaves the first iteration of a `for`.
pub fn inline_region(file: &File, op: &Operation) -> Vec<Edit> {
    let arguments = match &*op.name {
        "scf.if" | "affine.if" | "scf.execute_region" => Vec::new(),
        // The bounds and the step come before the initial values.
        "scf.for" if op.operands.len() >= 3 => [&op.operands[..1], &op.operands[3..]].concat(),
        _ => return Vec::new(),
    };
    let inline = |region: &Region| match &region.blocks[..] {
        [block] if block.args.len() == arguments.len() => inline_block(file, op, block, &arguments),
        _ => None,
    };
    op.regions.iter().filter_map(inline).collect()
}

fn inline_block(file: &File, op: &Operation, block: &Block, arguments: &[ValueId]) -> Option<Edit> {
    let yielded = terminator(block).map_or(&[][..], |end| &end.operands);
    let body = &block.ops[..block.ops.len() - usize::from(terminator(block).is_some())];
    // Regions beside each other may use the same names, which would then clash.
    let is_unique = |value: ValueId| {
        let name = file.tree.name_of(value);
        let place = file.tree.values[value.index()].name;
        name.is_empty()
            || file.tree.values.iter().all(|other| other.name == place || file.tree.slice(other.name) != name)
    };
    if yielded.len() != op.results.len() || !body.iter().flat_map(|op| &op.results).all(|result| is_unique(result.id)) {
        return None;
    }

    let text = file.tree.text;
    let first = with_own_lines(text, body.first()?.extent());
    let last = with_own_lines(text, body.last()?.extent());
    let whole = with_own_lines(text, op.extent());
    let mut edit =
        vec![(Span::new(whole.start, first.start), String::new()), (Span::new(last.end, whole.end), String::new())];
    let outside = |value: ValueId| block.args.iter().position(|arg| arg.id == value).map_or(value, |at| arguments[at]);
    for (arg, &argument) in block.args.iter().zip(arguments) {
        edit.extend(file.replace_uses(arg.id, argument)?);
    }
    for (result, &value) in op.results.iter().zip(yielded) {
        edit.extend(file.replace_uses(result.id, outside(value))?);
    }
    Some(edit)
}

/// The label of a block that is not the first, with its arguments.
fn label(file: &File, region: &Region, position: usize) -> Option<Span> {
    let after = region.blocks[position - 1].ops.last()?.extent().end;
    let end = region.blocks[position].ops.first()?.span.start;
    let start = after + file.tree.slice(Span::new(after, end)).find('^')? as u32;
    let length = file.tree.slice(Span::new(start, end)).trim_end().len() as u32;
    Some(Span::new(start, start + length))
}

fn successors(block: &Block) -> impl Iterator<Item = usize> {
    block.successors().iter().map(|&successor| successor as usize)
}

/// An edit for each block that only a plain branch from the block before it leads to.
pub fn merge_blocks(file: &File, region: &Region) -> Vec<Edit> {
    let mut predecessors = vec![0; region.blocks.len()];
    for successor in region.blocks.iter().flat_map(successors) {
        predecessors[successor] += 1;
    }
    let merge = |position: usize| {
        let block = &region.blocks[position];
        let branch = terminator(&region.blocks[position - 1])?;
        if predecessors[position] != 1 || branch.successors[..] != [position as u32] {
            return None;
        }
        let mut edit = vec![file.deletion(branch.extent()), file.deletion(label(file, region, position)?)];
        for (arg, &operand) in block.args.iter().zip(&branch.operands) {
            edit.extend(file.replace_uses(arg.id, operand)?);
        }
        Some(edit)
    };
    (1..region.blocks.len()).filter_map(merge).collect()
}

pub fn unreachable_blocks(file: &File, region: &Region) -> Edit {
    let mut is_reached = vec![false; region.blocks.len()];
    let mut pending = Vec::from_iter(region.blocks.first().map(|_| 0));
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut is_reached[position], true) {
            pending.extend(successors(&region.blocks[position]));
        }
    }
    if file.is_llvm_ir() {
        return super::llvm::unreachable_blocks(file, region, &is_reached);
    }
    let deletion = |position: usize| {
        let end = region.blocks[position].ops.last()?.extent().end;
        Some(file.deletion(Span::new(label(file, region, position)?.start, end)))
    };
    (1..region.blocks.len()).filter(|&position| !is_reached[position]).filter_map(deletion).collect()
}
