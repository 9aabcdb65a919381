//! Builds the region for a short form that gives just the name of its one op, as in `linalg.map { arith.addf }`.

use super::scan::span;
use super::{OperationState, Parser};

use crate::syntax::{Attributes, Block, Definition, Name, OpTable, Operation, Region, Type, ValueId};
use warpcheck_ir::{Result, Span};

pub struct Payload {
    name: Name,
    attributes: Attributes,
    span: Span,
}

impl Parser<'_> {
    /// `{ name {attributes} }`, if that comes next.
    pub fn payload(&mut self) -> Result<Option<Payload>> {
        if !self.eat("{") {
            return Ok(None);
        }
        let start = self.at;
        let name = self.word()?.into();
        let attributes = if self.peek() == b'{' { self.dictionary()? } else { Attributes::default() };
        let span = span(start, self.last_end);
        self.expect("}")?;
        Ok(Some(Payload { name, attributes, span }))
    }

    /// Adds a region that applies the payload op to its `arguments` and yields the `result`. The last `rotated` arguments
    /// become the op's first operands, as the accumulator of a reduction does.
    pub fn payload_region(
        &mut self,
        state: &mut OperationState,
        Payload { name, attributes, span }: Payload,
        arguments: &[Type],
        rotated: usize,
        result: Type,
    ) -> Result<()> {
        let args: Vec<Definition> =
            arguments.iter().map(|ty| self.define_unnamed(ty.clone())).collect::<Result<_>>()?;
        let mut operands: Vec<ValueId> = args.iter().map(|argument| argument.id).collect();
        operands.rotate_right(rotated);
        let result = self.define_unnamed(result)?;
        let end = implicit_op(self.table, "linalg.yield".into(), &[result.id], None, Attributes::default(), span)?;
        let ops = vec![implicit_op(self.table, name, &operands, Some(result), attributes, span)?, end];
        state.regions.push(Region { blocks: vec![Block { args, ops }] });
        Ok(())
    }
}

fn implicit_op(
    table: &'static OpTable,
    name: Name,
    operands: &[ValueId],
    result: Option<Definition>,
    attributes: Attributes,
    span: Span,
) -> Result<Operation> {
    let mut state = OperationState { syntax: table.find(&name), attributes, ..OperationState::default() };
    state.group_generic(operands)?;
    Ok(Operation {
        name,
        syntax: state.syntax,
        operands: state.all_operands(),
        segments: state.segments(),
        results: result.into_iter().collect(),
        attributes: state.attributes,
        regions: Vec::new(),
        successors: state.successors,
        span,
        end: span.end,
        unreadable: None,
    })
}
