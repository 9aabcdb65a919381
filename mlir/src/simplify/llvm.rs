//! The edits that are particular to LLVM IR, whose phis name the blocks that their values come from.

use super::text::{find_token, split_list};
use super::{Edit, File, terminator};
use crate::syntax::{Operation, Region, Type, TypeKind};
use rustc_hash::FxHashSet;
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

/// Whether the op is written in the file, and not one that stands for a constant.
pub fn has_text(op: &Operation) -> bool {
    op.end > op.span.start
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
    for (position, block) in region.blocks.iter().enumerate().filter(|_| blocks.len() == region.blocks.len()) {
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
    let mut edit: Edit = gone.iter().map(|&position| file.deletion(blocks[position].span)).collect();
    for position in (0..blocks.len()).filter(|&position| is_reached[position] && !gone.is_empty()) {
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
        let edges = region.blocks.iter().filter_map(terminator).flat_map(|end| &end.successors);
        let (Some(branch), Some(label)) = (terminator(&region.blocks[position]), block.label) else { continue };
        if edges.filter(|&&target| target as usize == position + 1).count() != 1 {
            continue;
        }
        if !block.phis.is_empty() {
            edits.push(block.phis.iter().filter_map(|&phi| Some((phi, as_copy(file.tree.slice(phi))?))).collect());
            continue;
        }
        let old = format!("%{label}");
        let uses: Vec<Span> = uses_in(file, function.extent(), &old)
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

/// `%a = phi T [ v, %from ]` as a cast that changes nothing.
fn as_copy(phi: &str) -> Option<String> {
    let (name, rest) = phi.split_once(" = phi ")?;
    let (ty, entry) = rest.split_once(" [ ")?;
    let (value, _) = entry.rsplit_once(", %")?;
    Some(format!("{name} = select i1 true, {ty} {value}, {ty} {value}"))
}

/// Where `name` stands in some text, outside comments.
pub fn uses_in<'a>(file: &File<'a>, within: Span, name: &'a str) -> impl Iterator<Item = Span> + use<'a> {
    let text = file.tree.slice(within);
    let is_code = move |&at: &usize| !text[..at].rsplit('\n').next().unwrap_or_default().contains(';');
    find_token(text, name)
        .filter(is_code)
        .map(move |at| Span::new(within.start + at as u32, within.start + (at + name.len()) as u32))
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

/// The attachments and the lists of metadata that can change a run.
const MEANINGFUL: [&str; 5] = ["range", "mmra", "reqd_work_group_size", "nvvm.annotations", "llvm.module.flags"];

/// One edit that deletes the comments, the debug records and the metadata that cannot change a run. Failing those, it
/// deletes the lines that define what nothing names. `None` if there are none either.
pub fn idle_text(file: &File) -> Option<Edit> {
    let text = file.tree.text;
    let names: Vec<&str> = text
        .split(|c: char| c.is_whitespace() || ",(){}[]<>*".contains(c))
        .filter(|word| word.starts_with(['!', '#', '%', '$']))
        .collect();
    let mut seen = FxHashSet::default();
    let repeated: FxHashSet<&str> = names.into_iter().filter(|name| !seen.insert(*name)).collect();
    let mut idle = Edit::new();
    let mut unused = Edit::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let whole = Span::new(start, start + line.len() as u32);
        start = whole.end;
        let first = line.strip_prefix("attributes ").unwrap_or(line).split(" = ").next().unwrap_or_default();
        let is_list = first.starts_with('!') && !first[1..].starts_with(|c: char| c.is_ascii_digit());
        let is_debug = line.trim_start().starts_with("#dbg_") || line.contains(" @llvm.dbg.");
        if line.trim().is_empty() || line.starts_with(';') || is_debug || is_list && !MEANINGFUL.contains(&&first[1..])
        {
            idle.push((whole, String::new()));
        } else if first.starts_with(['!', '#', '%']) && !is_list && !first.contains('"') {
            let is_loop_id = line.contains(&format!("!{{{first}")) && find_token(text, first).count() == 2;
            unused.extend((!repeated.contains(first) || is_loop_id).then(|| (whole, String::new())));
        } else {
            idle.extend(attachments(line).map(|range| {
                (Span::new(whole.start + range.start as u32, whole.start + range.end as u32), String::new())
            }));
        }
    }
    [idle, unused].into_iter().find(|edit| !edit.is_empty())
}

/// The parts of an instruction's or a function's line such as `, !tbaa !7`, and a label's comment.
fn attachments(line: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let comment = line.find("  ; preds").map(|at| line[..at].trim_end().len()..line.trim_end().len());
    let attachment = |(at, _): (usize, &str)| {
        let (name, rest) = line[at + 2..].split_once(" !")?;
        let digits = rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let is_idle =
            digits > 0 && !name.contains([' ', ',', '"']) && !MEANINGFUL.contains(&name) && !line.starts_with('!');
        is_idle.then(|| line[..at].trim_end_matches(',').len()..at + name.len() + 4 + digits)
    };
    line.match_indices(" !").filter_map(attachment).chain(comment)
}
