//! Edits of a file's text that make it smaller and keep it valid, for a test-case reducer to try.
//!
//! They work on the parser's spans, so the result stays in the user's own syntax and no dialect needs a printer.
//! Each keeps types and dominance, but not meaning.

mod control;
mod file;
mod llvm;
mod llvm_metadata;
mod text;
mod values;

pub use text::Edit;

use crate::syntax::{Region, Tree};
use file::File;
use rustc_hash::FxHashMap;

/// A kind of edit. Those that remove the most come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simplification {
    /// Deletes an op whose results are unused, whatever else it does.
    DeleteOp,
    /// Makes an op give a zero, which frees its operands.
    ZeroResult,
    /// Makes a conditional branch go one way.
    FoldBranch,
    /// Puts the ops of a loop or a branch in its place.
    InlineRegion,
    /// Uses one of an op's operands in place of its result.
    ForwardOperand,
    /// Uses an earlier op that is written the same.
    ReuseEqualOp,
    /// Joins a block to the one before it.
    MergeBlocks,
    /// Deletes a comment, a blank line or an unused alias.
    DeleteLine,
}

impl Simplification {
    pub const ALL: [Simplification; 8] = {
        use Simplification::*;
        [DeleteOp, ZeroResult, FoldBranch, InlineRegion, ForwardOperand, ReuseEqualOp, MergeBlocks, DeleteLine]
    };

    /// Whether several such edits of one text are valid together.
    pub fn combines(self) -> bool {
        matches!(self, Simplification::DeleteOp | Simplification::ZeroResult | Simplification::DeleteLine)
    }
}

/// All the edits of one kind, in the order of the text.
pub fn edits(tree: &Tree, kind: Simplification) -> Vec<Edit> {
    let file = File::new(tree);
    let mut edits = Vec::new();
    match kind {
        Simplification::FoldBranch if file.is_llvm_ir() => {
            for_each_region(tree, |region| edits.extend(llvm::fold_branches(&file, region)))
        }
        Simplification::MergeBlocks if file.is_llvm_ir() => tree.walk(&mut |op| {
            edits.extend(op.regions.iter().flat_map(|region| llvm::merge_blocks(&file, op, region)));
        }),
        Simplification::DeleteLine if file.is_llvm_ir() => {}
        Simplification::DeleteOp => tree.walk(&mut |op| edits.extend(values::delete(&file, op))),
        Simplification::ZeroResult => tree.walk(&mut |op| edits.extend(values::zero(&file, op))),
        Simplification::FoldBranch => tree.walk(&mut |op| edits.extend(control::fold_branch(&file, op))),
        Simplification::InlineRegion => tree.walk(&mut |op| edits.extend(control::inline_region(&file, op))),
        Simplification::ForwardOperand => tree.walk(&mut |op| edits.extend(values::forward(&file, op))),
        Simplification::ReuseEqualOp => {
            values::reuse_equal_ops(&file, &tree.ops, &mut FxHashMap::default(), &mut edits)
        }
        Simplification::MergeBlocks => {
            for_each_region(tree, |region| edits.extend(control::merge_blocks(&file, region)))
        }
        Simplification::DeleteLine => edits = text::ignorable_lines(tree.text),
    }
    edits
}

/// One edit that deletes the unreachable blocks, and the ops that only such ops and blocks use.
pub fn dead_code(tree: &Tree) -> Edit {
    let file = File::new(tree);
    let mut edit = Edit::new();
    for_each_region(tree, |region| edit.extend(control::unreachable_blocks(&file, region)));
    if edit.is_empty() && file.is_llvm_ir() {
        edit = llvm_metadata::strip(tree.text);
    }
    if edit.is_empty() { values::dead_ops(&file) } else { edit }
}

fn for_each_region<'a>(tree: &'a Tree, mut visit: impl FnMut(&'a Region)) {
    tree.walk(&mut |op| op.regions.iter().for_each(&mut visit));
}
