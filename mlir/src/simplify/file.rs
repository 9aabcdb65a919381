//! What the edits need to know of a parsed file: who uses each value, and which ops must stay.

use super::text::{self, Edit};
use crate::dialects::registry;
use crate::syntax::{Block, Language, Operation, Tree, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::Span;

/// A parsed file, with the users of each value.
pub struct File<'a> {
    pub tree: &'a Tree<'a>,
    pub users: FxHashMap<ValueId, Vec<&'a Operation>>,
    /// Where each terminator is.
    terminators: FxHashSet<Span>,
    /// The text of the ops that could not be read, whose operands are not known.
    unread: String,
}

impl<'a> File<'a> {
    pub fn new(tree: &'a Tree<'a>) -> File<'a> {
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

    pub fn users(&self, value: ValueId) -> &[&'a Operation] {
        self.users.get(&value).map_or(&[], Vec::as_slice)
    }

    pub fn is_llvm_ir(&self) -> bool {
        self.tree.language == Language::LlvmIr
    }

    /// Whether the op ends a block, or has no text of its own.
    pub fn must_stay(&self, op: &Operation) -> bool {
        self.terminators.contains(&op.span) || !has_text(op)
    }

    /// Whether an op that could not be read may use it.
    pub fn has_unknown_users(&self, value: ValueId) -> bool {
        text::find_token(&self.unread, self.tree.name_of(value)).next().is_some()
    }

    /// Makes the users of `value` use `other`, if all of them are known.
    pub fn replace_uses(&self, value: ValueId, other: ValueId) -> Option<Edit> {
        if self.has_unknown_users(value) {
            return None;
        }
        let old = self.tree.spelling_of(value);
        if self.is_llvm_ir() {
            // A phi's use is in no op's text, so this searches the whole function.
            let name = self.tree.values[value.index()].name;
            let mut functions = self.tree.ops.iter().flat_map(Operation::children).map(Operation::extent);
            let function = functions.find(|function| function.start <= name.start && name.end <= function.end)?;
            let other = Some(self.tree.name_of(other)).filter(|other| !other.is_empty())?;
            let uses =
                text::uses_in_llvm_ir(self.tree.text, function, self.tree.name_of(value)).filter(|&used| used != name);
            return Some(uses.map(|used| (used, other.to_owned())).collect());
        }
        let mut edit = Edit::new();
        for user in self.users(value) {
            for at in text::find_token(self.tree.slice(user.span), &old) {
                let start = user.span.start + at as u32;
                edit.push((Span::new(start, start + old.len() as u32), self.tree.spelling_of(other)));
            }
        }
        Some(edit)
    }

    /// Deletes some text, and its lines if it has them to itself.
    pub fn deletion(&self, span: Span) -> (Span, String) {
        (text::with_own_lines(self.tree.text, span), String::new())
    }
}

pub fn terminator(block: &Block) -> Option<&Operation> {
    // An op that could not be read may be one too.
    let may_end_block =
        |op: &&Operation| registry().is_terminator(op) || registry().semantics(op).is_err() && op.regions.is_empty();
    block.ops.last().filter(may_end_block)
}

/// Whether the op is written in the file, and not one that stands for a constant.
pub fn has_text(op: &Operation) -> bool {
    op.end > op.span.start
}
