//! The parts of an op, as they are collected while it is parsed.

use crate::syntax::{Arity, Attr, Attributes, OpSyntax, Region, Type, ValueId};
use smallvec::SmallVec;
use warpcheck_ir::{Error, Result, Span};

/// An argument of a region that is named before the region.
#[derive(Clone)]
pub struct Argument {
    pub name: Span,
    pub ty: Type,
}

/// What parsing an op fills in. It is named after MLIR's class for the same.
#[derive(Default)]
pub struct OperationState {
    pub syntax: Option<&'static OpSyntax>,
    /// Each operand with the position of its group.
    pub(super) operands: SmallVec<[(u32, ValueId); 4]>,
    pub result_types: SmallVec<[Type; 1]>,
    /// How many results the text names before the `=`.
    pub named_results: usize,
    pub attributes: Attributes,
    pub regions: Vec<Region>,
    pub successors: SmallVec<[u32; 2]>,
    /// The arguments of the next region.
    pub arguments: Vec<Argument>,
    /// Where its first region starts.
    pub(super) header_end: Option<usize>,
}

impl OperationState {
    /// Adds operands to the group that the op's row calls `name`.
    pub fn add(&mut self, name: &str, operands: impl IntoIterator<Item = ValueId>) {
        let group = self.syntax.and_then(|syntax| syntax.group(name)).expect("the op's row names this operand") as u32;
        self.operands.extend(operands.into_iter().map(|id| (group, id)));
    }

    /// The operands so far of the group `name`.
    pub fn group(&self, name: &str) -> SmallVec<[ValueId; 4]> {
        self.syntax.and_then(|syntax| syntax.group(name)).map(|group| self.group_at(group as u32)).unwrap_or_default()
    }

    pub(super) fn group_at(&self, group: u32) -> SmallVec<[ValueId; 4]> {
        self.operands.iter().filter(|&&(own_group, _)| own_group == group).map(|&(_, id)| id).collect()
    }

    /// All operands, in the order of their groups.
    pub fn all_operands(&mut self) -> SmallVec<[ValueId; 4]> {
        self.operands.sort_by_key(|&(group, _)| group);
        self.operands.iter().map(|&(_, id)| id).collect()
    }

    /// How many operands each group has.
    pub(super) fn segments(&self) -> SmallVec<[u32; 4]> {
        let mut segments = SmallVec::new();
        for &(group, _) in &self.operands {
            segments.resize(segments.len().max(group as usize + 1), 0);
            segments[group as usize] += 1;
        }
        segments
    }

    pub fn set(&mut self, name: &str, value: Attr) {
        self.attributes.0.push((name.into(), value));
    }

    /// Divides the operands of an op in generic form among its groups.
    pub(super) fn group_generic(&mut self, operands: &[ValueId]) -> Result<()> {
        let Some(syntax) = self.syntax else {
            self.operands.extend(operands.iter().map(|&id| (0, id)));
            return Ok(());
        };
        let stated = self.attributes.get("operandSegmentSizes").and_then(Attr::ints);
        let sizes = stated.unwrap_or_else(|| infer_segment_sizes(syntax, operands.len()));
        let total = sizes.iter().try_fold(0usize, |total, &size| total.checked_add(size.try_into().ok()?));
        if total != Some(operands.len()) {
            return Err(Error::invalid(format!("`{}` cannot take {} operands", syntax.name, operands.len())));
        }
        let groups = (0..).zip(sizes).flat_map(|(group, size)| std::iter::repeat_n(group, size as usize));
        self.operands.extend(groups.zip(operands.iter().copied()));
        let known = syntax.groups().count() as u32;
        // A row with one group of any size takes whatever there is.
        if known == 1 {
            for (group, _) in &mut self.operands {
                *group = 0;
            }
        } else if self.operands.last().is_some_and(|&(group, _)| group >= known) {
            return Err(Error::unsupported(format!("`{}` has operands that warpcheck does not know", syntax.name)));
        }
        Ok(())
    }
}

/// Each group of one takes an operand. The rest go to the first optional and variadic groups.
fn infer_segment_sizes(syntax: &OpSyntax, operands: usize) -> Vec<i64> {
    let required = syntax.groups().filter(|&(_, arity)| arity == Arity::One).count();
    let mut spare = operands.saturating_sub(required) as i64;
    let mut sizes = Vec::new();
    for (_, arity) in syntax.groups() {
        let size = match arity {
            Arity::One => 1,
            Arity::Optional => spare.min(1),
            Arity::Variadic => spare,
        };
        if arity != Arity::One {
            spare -= size;
        }
        sizes.push(size);
    }
    sizes
}
