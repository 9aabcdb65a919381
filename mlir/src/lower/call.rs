//! Calls, which are all inlined.

use super::{Lowering, Symbol, Val};
use crate::dialects::runtime;
use crate::syntax::{Attr, Operation};
use warpcheck_ir::{Error, Result, closest};

impl<'m> Lowering<'m> {
    /// The symbol that the op's attribute `name` refers to.
    pub fn symbol(&self, op: &Operation, name: &str) -> Result<Symbol<'m>> {
        let path = op.needs(name, |attr| if let Attr::Symbol(path) = attr { Some(path) } else { None })?;
        let Some(symbol) = self.symbols.find(path, self.function().map_or(&[], |function| &function.parents)) else {
            let error = Error::invalid(format!("`@{}` is not defined", path.join("::@")));
            return Err(match closest(op.text(name)?, self.symbols.all.iter().map(|symbol| symbol.name)) {
                Some(meant) => error.hint(format!("did you mean `@{meant}`?")),
                None => error,
            });
        };
        Self::meaning(symbol.op).map(|_| symbol.clone())
    }

    /// The function whose body is being lowered.
    pub fn function(&self) -> Option<&Symbol<'m>> {
        self.calls.last()
    }

    /// Lowers an op that calls its attribute `callee` with its operands.
    pub fn call(&mut self, op: &Operation) -> Result<()> {
        let callee = self.symbol(op, "callee");
        if let Some(function) = callee.as_ref().ok().filter(|callee| callee.is_function()) {
            let args = self.take_all(op, &op.operands)?;
            let results = self.inline(function, &args)?;
            return self.give_all(op, &results);
        }
        let name = op.text("callee")?;
        runtime::call(self, op, name).unwrap_or_else(|| {
            callee?;
            Err(Error::unsupported(format!("`@{name}` has no body here, and warpcheck does not know it")))
        })
    }

    /// Lowers the body of `function` in place, and gives what it returns. `args` are those of its first block.
    pub fn inline(&mut self, function: &Symbol<'m>, args: &[Val]) -> Result<Vec<Val>> {
        if self.calls.iter().any(|caller| std::ptr::eq(caller.op, function.op)) {
            return Err(Error::unsupported(format!(
                "warpcheck cannot run recursion, and `@{}` calls itself",
                function.name
            )));
        }
        self.calls.push(function.clone());
        let results = self.region(function.op.region(0)?, args)?;
        self.calls.pop();
        let (_, types) = function.op.signature()?;
        if results.len() != types.len() || !results.iter().zip(types).all(|(val, ty)| self.fits(val, ty)) {
            return Err(function.op.invalid("does not return the types that it declares"));
        }
        Ok(results)
    }
}
