//! Edits of a file's text that make it smaller and keep it valid, for a test-case reducer to try.
//!
//! They work on the parser's spans, so the result stays in the user's own syntax and no dialect needs a printer.
//! Each keeps types and dominance, but not meaning.

mod control;
mod llvm;
mod text;
mod values;

use crate::dialects::registry;
use crate::syntax::{Block, Language, Operation, Region, Tree, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::Span;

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

/// New text for some ranges of a file. It adds no line, and two of its ranges overlap only if one holds the other.
pub type Edit = Vec<(Span, String)>;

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
        Simplification::DeleteLine => edits = text::idle_lines(tree.text),
    }
    edits
}

/// One edit that deletes the unreachable blocks, and the ops that only such ops and blocks use.
pub fn dead_code(tree: &Tree) -> Edit {
    let file = File::new(tree);
    let mut edit = Edit::new();
    for_each_region(tree, |region| edit.extend(control::unreachable_blocks(&file, region)));
    if edit.is_empty() && file.is_llvm_ir() {
        edit = llvm::idle_text(&file).unwrap_or_default();
    }
    if edit.is_empty() { values::dead_ops(&file) } else { edit }
}

fn for_each_region<'a>(tree: &'a Tree, mut visit: impl FnMut(&'a Region)) {
    tree.walk(&mut |op| op.regions.iter().for_each(&mut visit));
}

/// A parsed file, with the users of each value.
struct File<'a> {
    tree: &'a Tree<'a>,
    users: FxHashMap<ValueId, Vec<&'a Operation>>,
    /// Where each terminator is.
    terminators: FxHashSet<Span>,
    /// The text of the ops that could not be read, whose operands are not known.
    unread: String,
}

impl<'a> File<'a> {
    fn new(tree: &'a Tree<'a>) -> File<'a> {
        let mut file =
            File { tree, users: FxHashMap::default(), terminators: FxHashSet::default(), unread: String::new() };
        tree.walk(&mut |op| {
            for &operand in &op.operands {
                file.users.entry(operand).or_default().push(op);
            }
            let blocks = op.regions.iter().flat_map(|region| &region.blocks);
            file.terminators.extend(blocks.filter_map(terminator).map(|end| end.span));
            if op.unreadable.is_some() {
                file.unread += tree.slice(op.extent());
                file.unread.push('\n');
            }
        });
        file
    }

    fn users(&self, value: ValueId) -> &[&'a Operation] {
        self.users.get(&value).map_or(&[], Vec::as_slice)
    }

    fn is_llvm_ir(&self) -> bool {
        self.tree.language == Language::LlvmIr
    }

    /// Whether the op ends a block, or has no text of its own.
    fn must_stay(&self, op: &Operation) -> bool {
        self.terminators.contains(&op.span) || !llvm::has_text(op)
    }

    /// The name without its `#` and number.
    fn name(&self, value: ValueId) -> &'a str {
        self.tree.slice(self.tree.values[value.index()].name)
    }

    /// Whether an op that could not be read may use it.
    fn has_unknown_users(&self, value: ValueId) -> bool {
        text::find_token(&self.unread, self.name(value)).next().is_some()
    }

    /// How an operand is written. The results of `%name:2` follow each other, and share their name.
    fn spelling(&self, value: ValueId) -> String {
        let values = &self.tree.values;
        let shares_name = |other: &&crate::syntax::ValueInfo| other.name == values[value.index()].name;
        let position = values[..value.index()].iter().rev().take_while(shares_name).count();
        let is_in_group = position > 0 || values[value.index() + 1..].iter().take_while(shares_name).count() > 0;
        if is_in_group { format!("{}#{position}", self.name(value)) } else { self.name(value).to_owned() }
    }

    /// Makes the users of `value` use `other`, if all of them are known.
    fn replace_uses(&self, value: ValueId, other: ValueId) -> Option<Edit> {
        if self.has_unknown_users(value) {
            return None;
        }
        let old = self.spelling(value);
        if self.is_llvm_ir() {
            // A phi's use is in no op's text, so this searches the whole function.
            let name = self.tree.values[value.index()].name;
            let mut functions = self.tree.ops.iter().flat_map(Operation::children).map(Operation::extent);
            let function = functions.find(|function| function.start <= name.start && name.end <= function.end)?;
            let other = Some(self.name(other)).filter(|other| !other.is_empty())?;
            let uses = llvm::uses_in(self, function, self.name(value)).filter(|&used| used != name);
            return Some(uses.map(|used| (used, other.to_owned())).collect());
        }
        let mut edit = Edit::new();
        for user in self.users(value) {
            for at in text::find_token(self.tree.slice(user.span), &old) {
                let start = user.span.start + at as u32;
                edit.push((Span::new(start, start + old.len() as u32), self.spelling(other)));
            }
        }
        Some(edit)
    }

    /// Deletes some text, and its lines if it has them to itself.
    fn deletion(&self, span: Span) -> (Span, String) {
        (text::with_own_lines(self.tree.text, span), String::new())
    }
}

fn terminator(block: &Block) -> Option<&Operation> {
    // An op that could not be read may be one too.
    let may_end_block =
        |op: &&Operation| registry().is_terminator(op) || registry().semantics(op).is_err() && op.regions.is_empty();
    block.ops.last().filter(may_end_block)
}
