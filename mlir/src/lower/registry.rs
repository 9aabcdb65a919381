//! The definition of an op, and the table of all of them.

use super::{Jump, Lowering};
use crate::syntax::{CustomForm, OpTable, Operation, ParseFn, PropertyRow, unknown_op};
use warpcheck_ir::{Error, Result, closest};

/// One row of a dialect's table. The first three fields become an [`crate::syntax::OpSyntax`].
#[derive(Debug)]
pub struct OpDef {
    pub name: &'static str,
    pub operands: &'static str,
    pub form: CustomForm,
    pub semantics: Semantics,
    pub dataflow: Dataflow,
}

#[derive(Clone, Copy, Debug)]
pub enum Semantics {
    /// Builds the op's IR and sets its results.
    Lower(LowerFn),
    /// Ends a region. The op that owns the region reads its operands.
    Terminator,
    /// Ends a block, and says where control goes next.
    Branch(BranchFn),
    /// Does nothing where it stands, like a function or a global.
    Declaration,
}

pub type LowerFn = fn(&mut Lowering, &Operation) -> Result<()>;
pub type BranchFn = fn(&mut Lowering, &Operation) -> Result<Jump>;

/// What the liveness analyses may assume of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dataflow {
    /// It reads every operand, and may run each region many times.
    Conservative,
    /// It runs one of its two regions, once, through [`super::control::branch`].
    ExclusiveRegions,
    /// It does not read the elements of the operand at this position.
    WriteOnlyOperand(usize),
    /// The lowering of a later op may look through it, and read its operands.
    Transparent,
}

impl OpDef {
    pub const fn new(name: &'static str, operands: &'static str, form: CustomForm, semantics: Semantics) -> OpDef {
        OpDef { name, operands, form, semantics, dataflow: Dataflow::Conservative }
    }

    /// The same row with other operands and another format.
    pub const fn with_format(self, operands: &'static str, format: &'static str) -> OpDef {
        OpDef { operands, form: CustomForm::Format(format), ..self }
    }

    /// The same row with a hand-written parser.
    pub const fn parsed_by(self, parse: ParseFn) -> OpDef {
        OpDef { form: CustomForm::Parser(parse), ..self }
    }

    pub const fn with_dataflow(self, dataflow: Dataflow) -> OpDef {
        OpDef { dataflow, ..self }
    }
}

/// The ops of all dialects.
pub struct Registry {
    pub syntax: OpTable,
    /// In the order of `syntax`.
    defs: Vec<&'static OpDef>,
    /// Pairs of a dialect's name and the hint that goes with the refusal of one of its ops.
    hints: &'static [(&'static str, &'static str)],
}

impl Registry {
    pub fn new(
        tables: &[&'static [OpDef]],
        properties: &'static [&'static [PropertyRow]],
        hints: &'static [(&'static str, &'static str)],
    ) -> Registry {
        let defs: Vec<_> = tables.iter().copied().flatten().collect();
        let mut syntax = OpTable::new(properties);
        for def in &defs {
            syntax.add(def.name, def.operands, def.form);
        }
        Registry { syntax, defs, hints }
    }

    /// Fails if the op is unknown or did not parse.
    pub fn semantics(&self, op: &Operation) -> Result<Semantics> {
        match (op.syntax, &op.unreadable) {
            (None, _) => Err(self.with_hint(&op.name, unknown_op(&op.name).at(op.span))),
            (_, Some(error)) => Err(Error::clone(error)),
            (Some(syntax), None) => Ok(self.defs[syntax.index].semantics),
        }
    }

    pub fn dataflow(&self, op: &Operation) -> Dataflow {
        op.syntax.map_or(Dataflow::Conservative, |syntax| self.defs[syntax.index].dataflow)
    }

    pub fn is_terminator(&self, op: &Operation) -> bool {
        matches!(self.semantics(op), Ok(Semantics::Terminator | Semantics::Branch(_)))
    }

    pub fn is_branch(&self, op: &Operation) -> bool {
        matches!(self.semantics(op), Ok(Semantics::Branch(_)))
    }

    /// The function that lowers the op `name`. An intrinsic with the same operands can share it.
    pub fn lowering_of(&self, name: &str) -> Option<LowerFn> {
        match self.defs[self.syntax.find(name)?.index].semantics {
            Semantics::Lower(lower) => Some(lower),
            _ => None,
        }
    }

    /// Adds the dialect's advice, or else a likely spelling, to the refusal of the op `name`.
    pub fn with_hint(&self, name: &str, error: Error) -> Error {
        let dialect = name.split('.').next();
        if let Some(&(_, hint)) = self.hints.iter().find(|&&(known, _)| Some(known) == dialect) {
            return error.hint(hint);
        }
        let siblings = self.syntax.names().filter(|known| known.split('.').next() == dialect);
        match closest(name, siblings).filter(|meant| strsim::damerau_levenshtein(name, meant) <= 2) {
            Some(meant) => error.hint(format!("did you mean `{meant}`?")),
            None => error,
        }
    }
}
