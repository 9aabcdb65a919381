//! The edits that are particular to LLVM IR, whose phis name the blocks that their values come from.

use super::file::{File, has_text, terminator};
use super::text::{Edit, split_list, uses_in_llvm_ir};
use crate::syntax::{Block, Operation, Region, Type, TypeKind};

use warpcheck_ir::{self as ir, Span};

/// The text of one block.
struct BlockText<'a> {
    /// From its label to the end of its terminator.
    span: Span,
    /// The entry block may have none.
    label: Option<&'a str>,
    /// The whole of each.
    phis: Vec<Span>,
}

fn block_texts<'a>(file: &File<'a>, region: &Region) -> Vec<BlockText<'a>> {
    let text = file.tree.text;
    let line_end = |at: u32| text[at as usize..].find('\n').map_or(text.len() as u32, |length| at + length as u32);
    let mut texts: Vec<BlockText> = Vec::new();
    for (position, block) in region.blocks.iter().enumerate() {
        // The blocks that give a loop one entry have no text, and come last.
        let Some(first) = block.ops.iter().find(|op| has_text(op)) else { break };
        let phi_starts =
            block.args.iter().filter(|_| position > 0).map(|arg| file.tree.values[arg.id.index()].name.start);
        let phis: Vec<Span> = phi_starts.map(|start| Span::new(start, line_end(start))).collect();
        let first = phis.first().map_or(first.span.start, |phi| phi.start);
        let before = &text[..first as usize];
        let label_line =
            before.lines().rev().skip(1).find(|line| !line.trim_start().starts_with('#')).unwrap_or_default();
        let label =
            label_line.split_once(':').map(|(label, _)| label.trim()).filter(|label| !label.contains([' ', '(']));
        let start = label.map_or(first, |label| before.rfind(&format!("{label}:")).unwrap_or_default() as u32);
        texts.push(BlockText { span: Span::new(start, terminator(block).map_or(first, |end| end.end)), label, phis });
    }
    texts
}

/// Takes out of the phis of `block` the entries for the blocks at the positions `gone`.
fn drop_entries(file: &File, blocks: &[BlockText], block: usize, gone: &[usize]) -> Edit {
    let position_of = |label: &str| blocks.iter().position(|block| block.label == Some(label)).unwrap_or(0);
    let edit_of = |&phi: &Span| {
        let text = file.tree.slice(phi);
        let start = text.find("[ ")?;
        let is_kept = |entry: &&str| {
            let source = entry.trim().strip_suffix(']').and_then(|entry| entry.rsplit_once('%'));
            source.is_none_or(|(_, label)| !gone.contains(&position_of(label.trim())))
        };
        let kept: Vec<&str> = split_list(&text[start..]).filter(is_kept).map(str::trim).collect();
        Some((Span::new(phi.start + start as u32, phi.end), kept.join(", ")))
    };
    blocks[block].phis.iter().filter_map(edit_of).collect()
}

/// An edit for each way that a branch or a switch can go.
pub fn fold_branches(file: &File, region: &Region) -> Vec<Edit> {
    let blocks = block_texts(file, region);
    let mut edits = Vec::new();
    if blocks.len() != region.blocks.len() {
        // Some branches go to blocks that have no text.
        return edits;
    }
    for (position, block) in region.blocks.iter().enumerate() {
        let Some(branch) = terminator(block).filter(|branch| branch.successors.len() > 1) else { continue };
        let count_of = |target: u32| branch.successors.iter().filter(|&&other| other == target).count();
        for &kept in branch.successors.iter().filter(|&&kept| count_of(kept) == 1) {
            let Some(label) = blocks[kept as usize].label else { continue };
            let mut edit = vec![(branch.extent(), format!("br label %{label}"))];
            for &dropped in branch.successors.iter().filter(|&&other| other != kept) {
                edit.extend(drop_entries(file, &blocks, dropped as usize, &[position]));
            }
            edits.push(edit);
        }
    }
    edits
}

pub fn unreachable_blocks(file: &File, region: &Region, is_reached: &[bool]) -> Edit {
    let blocks = block_texts(file, region);
    let gone: Vec<usize> = (0..blocks.len()).filter(|&position| !is_reached[position]).collect();
    if gone.is_empty() {
        return Edit::new();
    }
    let mut edit: Edit = gone.iter().map(|&position| file.deletion(blocks[position].span)).collect();
    for position in (0..blocks.len()).filter(|&position| is_reached[position]) {
        edit.extend(drop_entries(file, &blocks, position, &gone));
    }
    edit
}

/// Makes each phi that has one entry a plain instruction, and joins each block that has no phi to the one before it, if
/// only that leads to it.
pub fn merge_blocks(file: &File, function: &Operation, region: &Region) -> Vec<Edit> {
    let blocks = block_texts(file, region);
    let mut edits = Vec::new();
    for (position, [before, block]) in blocks.array_windows().enumerate() {
        let edges = region.blocks.iter().flat_map(Block::successors);
        let (Some(branch), Some(label)) = (terminator(&region.blocks[position]), block.label) else { continue };
        if edges.filter(|&&target| target as usize == position + 1).count() != 1 {
            continue;
        }
        if !block.phis.is_empty() {
            edits.push(block.phis.iter().filter_map(|&phi| Some((phi, as_copy(file.tree.slice(phi))?))).collect());
            continue;
        }
        let old = format!("%{label}");
        let uses: Vec<Span> = uses_in_llvm_ir(file.tree.text, function.extent(), &old)
            .filter(|used| used.start > branch.end || used.end < branch.span.start)
            .collect();
        if branch.successors[..] == [position as u32 + 1] && (uses.is_empty() || before.label.is_some()) {
            let label_line = file.tree.slice(block.span).lines().next().unwrap_or_default();
            let mut edit = vec![file.deletion(branch.extent())];
            edit.push(file.deletion(Span::new(block.span.start, block.span.start + label_line.len() as u32)));
            edit.extend(uses.into_iter().map(|used| (used, format!("%{}", before.label.unwrap_or_default()))));
            edits.push(edit);
        }
    }
    edits
}

/// `%a = phi T [ v, %from ]` as a `select` that copies `v`.
fn as_copy(phi: &str) -> Option<String> {
    let (name, rest) = phi.split_once(" = phi ")?;
    let (ty, entry) = rest.split_once(" [ ")?;
    let (value, _) = entry.rsplit_once(", %")?;
    Some(format!("{name} = select i1 true, {ty} {value}, {ty} {value}"))
}

/// An instruction that gives the zero of `ty`.
pub fn zero(ty: &Type) -> Option<String> {
    Some(format!("freeze {} zeroinitializer", type_name(ty)?))
}

fn type_name(ty: &Type) -> Option<String> {
    Some(match (ty.kind(), ty.scalar()) {
        (TypeKind::Vector(shaped), _) => format!("<{} x {}>", shaped.count()?, type_name(&shaped.element)?),
        (TypeKind::Int(bits, _), _) => format!("i{bits}"),
        (_, Ok(ir::Type::F16)) => "half".into(),
        (_, Ok(ir::Type::BF16)) => "bfloat".into(),
        (_, Ok(ir::Type::F32)) => "float".into(),
        (_, Ok(ir::Type::F64)) => "double".into(),
        _ => return None,
    })
}
