//! Reads the header that the functions of all dialects share.

use super::{Argument, OperationState, Parser};
use crate::syntax::{Attr, Type, TypeKind};
use warpcheck_ir::Result;

impl Parser<'_> {
    /// `(%a: type {attributes}, …) -> results`. It sets `function_type` and `arg_attrs`, and names the next region's
    /// arguments.
    pub fn signature(&mut self, state: &mut OperationState) -> Result<()> {
        let mut inputs = Vec::new();
        let mut attributes = Vec::new();
        self.list("()", |p| {
            if p.eat("...") {
                return Ok(());
            }
            // A declaration may leave out its arguments' names.
            let mut name = None;
            if p.peek() == b'%' {
                name = Some(p.value_name()?);
                p.expect(":")?;
            }
            let (ty, own_attributes) = p.attributed_type()?;
            if let Some(name) = name {
                state.arguments.push(Argument { name, ty: ty.clone() });
            }
            inputs.push(ty);
            attributes.push(own_attributes);
            Ok(())
        })?;
        let mut results = Vec::new();
        let has_results = self.eat("->");
        if has_results && self.peek() != b'(' {
            results.push(self.ty()?);
        } else if has_results {
            let attributed = self.list("()", Self::attributed_type)?;
            let (types, attributes): (Vec<_>, Vec<_>) = attributed.into_iter().unzip();
            results = types;
            state.set("res_attrs", Attr::Array(attributes.into()));
        }

        state.set("function_type", Attr::Type(Type::new(TypeKind::Function { inputs, results })));
        state.set("arg_attrs", Attr::Array(attributes.into()));

        Ok(())
    }

    /// A type, with the attribute dictionary and the location that may follow it.
    pub(super) fn attributed_type(&mut self) -> Result<(Type, Attr)> {
        let ty = self.ty()?;
        let attributes = if self.peek() == b'{' { self.attribute()? } else { Attr::Dictionary(Default::default()) };
        self.location()?;
        Ok((ty, attributes))
    }
}
