//! Reads the header that the functions of all dialects share.

use super::{Argument, OperationState, Parser};
use crate::syntax::{Attr, Type, TypeKind};
use warpcheck_ir::{Result, Span};

impl Parser<'_> {
    /// `(%a: type {attributes}, …) -> results`. It sets `function_type` and `arg_attrs`, and names the next region's
    /// arguments.
    pub fn signature(&mut self, state: &mut OperationState) -> Result<()> {
        let arguments = self.list("()", |p| match p.peek() {
            b'%' => p.argument().map(Some),
            _ if p.eat("...") => Ok(None),
            _ => p.attributed_type().map(|(ty, attributes)| Some((Argument { name: Span::default(), ty }, attributes))),
        })?;
        let (arguments, attributes): (Vec<_>, Vec<_>) = arguments.into_iter().flatten().unzip();
        let results = match self.eat("->") {
            true if self.peek() == b'(' => self.list("()", |p| Ok(p.attributed_type()?.0))?,
            true => vec![self.ty()?],
            false => Vec::new(),
        };
        let inputs = arguments.iter().map(|argument| argument.ty.clone()).collect();
        state.set("function_type", Attr::Type(Type::new(TypeKind::Function { inputs, results })));
        state.set("arg_attrs", Attr::Array(attributes.into()));
        state.arguments.extend(arguments.into_iter().filter(|argument| argument.name != Span::default()));
        Ok(())
    }

    fn attributed_type(&mut self) -> Result<(Type, Attr)> {
        let ty = self.ty()?;
        let attributes = if self.peek() == b'{' { self.attribute()? } else { Attr::Dictionary(Default::default()) };
        self.location()?;
        Ok((ty, attributes))
    }
}
