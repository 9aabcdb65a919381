//! Resolves symbols, and inlines calls.

use super::{Lowering, Val, constant, environment, promises};
use crate::syntax::{Attr, Language, Name, Operation, Symbol};
use warpcheck_ir::{Error, Result, Span, closest};

/// The functions that are being inlined, outermost first.
#[derive(Default)]
pub struct CallStack<'m> {
    functions: Vec<Symbol<'m>>,
    /// See [`warpcheck_ir::Program::calls`]. Only LLVM IR's are kept, as MLIR's locations hold their own call chains.
    pub sites: Vec<Span>,
    /// The [`Span::call`] of the ops that are being lowered.
    site: u32,
}

impl<'m> CallStack<'m> {
    /// The function whose body is being lowered.
    pub fn current(&self) -> Option<&Symbol<'m>> {
        self.functions.last()
    }

    /// The name of the [`CallStack::current`] function, which a launch that is generated for it takes.
    pub fn current_name(&self) -> &'m str {
        self.current().map_or("", |function| function.name)
    }

    /// The ops around the [`CallStack::current`] function, from which its symbol references are resolved.
    pub fn scope(&self) -> &[&'m Operation] {
        self.current().map_or(&[], |function| &function.parents)
    }

    pub fn functions(&self) -> &[Symbol<'m>] {
        &self.functions
    }

    /// The span of this inlined copy of `op`.
    pub fn span_of(&self, op: &Operation) -> Span {
        Span { call: self.site, ..op.span }
    }

    fn push(&mut self, function: &Symbol<'m>) -> Result<()> {
        if self.functions.iter().any(|caller| std::ptr::eq(caller.op, function.op)) {
            let name = function.name;
            return Err(Error::unsupported(format!("warpcheck cannot run recursion, and `@{name}` calls itself")));
        }
        self.functions.push(function.clone());
        Ok(())
    }
}

/// The symbol that the op's attribute `name` refers to.
pub fn resolve<'m>(cx: &Lowering<'m>, op: &Operation, name: &str) -> Result<Symbol<'m>> {
    resolve_path(cx, op.required_attr(name, Attr::symbol_path)?)
}

/// The symbol `@outer::@inner`, as the function that is being lowered sees it.
pub fn resolve_path<'m>(cx: &Lowering<'m>, path: &[Name]) -> Result<Symbol<'m>> {
    let Some(symbol) = cx.symbols.find(path, cx.calls.scope()) else {
        let error = Error::invalid(format!("`@{}` is not defined", path.join("::@")));
        let known = cx.symbols.all.iter().map(|symbol| symbol.name);
        return Err(match path.last().and_then(|name| closest(name, known)) {
            Some(meant) => error.hint(format!("did you mean `@{meant}`?")),
            None => error,
        });
    };
    // This reports a definition that did not parse.
    cx.registry.semantics(symbol.op)?;
    Ok(symbol.clone())
}

/// Lowers the body of `function` in place, and returns its results. `args` are those of its entry block.
pub fn inline<'m>(cx: &mut Lowering<'m>, function: &Symbol<'m>, args: &[Val]) -> Result<Vec<Val>> {
    let results = inside(cx, function, |cx| {
        let caller_span = std::mem::replace(&mut cx.b.span, cx.calls.span_of(function.op));
        let args = promises::with_attributes(&mut cx.b, function.op, "arg_attrs", args);
        cx.b.span = caller_span;
        let results = cx.lower_region(function.op.region(0)?, &args)?;
        if !results.is_empty() || !function.op.any(&|op| op.name.ends_with(".unreachable")) {
            return Ok(results);
        }
        // No path returns.
        function.op.signature()?.results.iter().map(|ty| constant::zero(cx, ty)).collect()
    })?;
    if !Val::all_have_types(&cx.b, &results, function.op.signature()?.results.iter()) {
        return Err(function.op.invalid("does not return the types that it declares"));
    }
    Ok(promises::with_attributes(&mut cx.b, function.op, "res_attrs", &results))
}

/// Runs `lower` for code of `function`, which is called at the builder's span.
pub fn inside<'m, T>(
    cx: &mut Lowering<'m>,
    function: &Symbol<'m>,
    lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>,
) -> Result<T> {
    let index_type = environment::index_type(function)?;
    let denormals = environment::denormal_modes(function)?;
    let outer_site = cx.calls.site;
    let is_entry = cx.calls.functions.is_empty();
    cx.calls.push(function)?;
    if cx.tree.language == Language::LlvmIr && !is_entry {
        cx.calls.sites.push(cx.b.span);
        cx.calls.site = cx.calls.sites.len() as u32;
    }
    let outer_index_type = std::mem::replace(&mut cx.execution.index_type, index_type);
    let outer_denormals = cx.b.denormals;
    // The mode is a state of the chip, so a function that states none runs in its caller's.
    cx.b.denormals = denormals.unwrap_or(outer_denormals);
    let lowered = lower(cx);
    cx.b.denormals = outer_denormals;
    cx.execution.index_type = outer_index_type;
    cx.calls.site = outer_site;
    cx.calls.functions.pop();
    lowered
}
