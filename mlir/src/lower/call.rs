//! Resolves symbols, and inlines calls.

use super::{Lowering, Val, environment, promises};
use crate::syntax::{Attr, Name, Operation, Symbol};
use warpcheck_ir::{Error, Result, closest};

/// The functions that are being inlined, outermost first.
#[derive(Default)]
pub struct CallStack<'m>(Vec<Symbol<'m>>);

impl<'m> CallStack<'m> {
    /// The function whose body is being lowered.
    pub fn current(&self) -> Option<&Symbol<'m>> {
        self.0.last()
    }

    fn push(&mut self, function: &Symbol<'m>) -> Result<()> {
        if self.0.iter().any(|caller| std::ptr::eq(caller.op, function.op)) {
            let name = function.name;
            return Err(Error::unsupported(format!("warpcheck cannot run recursion, and `@{name}` calls itself")));
        }
        self.0.push(function.clone());
        Ok(())
    }
}

/// The symbol that the op's attribute `name` refers to.
pub fn resolve<'m>(cx: &Lowering<'m>, op: &Operation, name: &str) -> Result<Symbol<'m>> {
    resolve_path(cx, op.required_attr(name, Attr::symbol_path)?)
}

/// The symbol `@outer::@inner`, as the function that is being lowered sees it.
pub fn resolve_path<'m>(cx: &Lowering<'m>, path: &[Name]) -> Result<Symbol<'m>> {
    let scope = cx.calls.current().map_or(&[][..], |function| &function.parents);
    let Some(symbol) = cx.symbols.find(path, scope) else {
        let error = Error::invalid(format!("`@{}` is not defined", path.join("::@")));
        return Err(
            match closest(path.last().map_or("", |name| name), cx.symbols.all.iter().map(|symbol| symbol.name)) {
                Some(meant) => error.hint(format!("did you mean `@{meant}`?")),
                None => error,
            },
        );
    };
    // This reports a definition that did not parse.
    cx.registry.semantics(symbol.op)?;
    Ok(symbol.clone())
}

/// Lowers the body of `function` in place, and returns its results. `args` are those of its entry block.
pub fn inline<'m>(cx: &mut Lowering<'m>, function: &Symbol<'m>, args: &[Val]) -> Result<Vec<Val>> {
    cx.calls.push(function)?;
    let caller_span = std::mem::replace(&mut cx.b.span, function.op.span);
    let args = &promises::with_attributes(&mut cx.b, function.op, "arg_attrs", args);
    cx.b.span = caller_span;
    let outer_index_type = std::mem::replace(&mut cx.execution.index_type, environment::index_type(function)?);
    let outer_denormals = cx.b.denormals;
    // The mode is a state of the chip, so a function that states none runs in its caller's.
    cx.b.denormals = environment::denormal_modes(function)?.unwrap_or(outer_denormals);
    let results = cx.lower_region(function.op.region(0)?, args)?;
    cx.b.denormals = outer_denormals;
    cx.execution.index_type = outer_index_type;
    cx.calls.0.pop();
    if !Val::all_have_types(&cx.b, &results, function.op.signature()?.results.iter()) {
        return Err(function.op.invalid("does not return the types that it declares"));
    }
    Ok(promises::with_attributes(&mut cx.b, function.op, "res_attrs", &results))
}
