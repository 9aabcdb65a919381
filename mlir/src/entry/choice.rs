//! Chooses the function to run.

use super::names::{PART_OF_NAME, demangled, distance};
use super::{Container, Conventions, descriptors};
use crate::lower::Lowering;
use crate::syntax::Symbol;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Error, Result, closest};

/// The most functions that an error lists.
const MOST_LISTED: usize = 50;

/// The function that the options name; else `main`; else the only one that nothing calls or launches.
pub fn choose<'m>(cx: &Lowering<'m>, conventions: Conventions) -> Result<Symbol<'m>> {
    let all = all_functions(cx);
    if all.is_empty() {
        return Err(nothing_to_run(cx));
    }
    let candidates = entries(cx, &all, conventions);
    if let Some(name) = cx.options.function.as_ref().filter(|_| candidates.is_empty()) {
        return Err(no_such_function(name, &all));
    }
    let [entry] = candidates[..] else {
        let message = format!("there are several functions to run: {}", list_names(&candidates));
        return Err(Error::invalid(message).hint("pick one with --function"));
    };
    cx.registry.semantics(entry.op)?;
    Ok(entry.clone())
}

/// The functions that the options name, or else the entry points of the file.
fn entries<'a, 'm>(cx: &Lowering<'m>, all: &[&'a Symbol<'m>], conventions: Conventions) -> Vec<&'a Symbol<'m>> {
    let mut entries = all.to_vec();
    if let Some(name) = &cx.options.function {
        // A wrapper stands for the function that it wraps.
        let wrapped = cx.symbols.named(name).find_map(|function| descriptors::wrapped(cx, function));
        let path = format!("::{}", wrapped.map_or(name.as_str(), |function| function.name).replace('@', ""));
        entries.retain(|function| format!("::{}", qualified_name(function)).ends_with(&path));
        if entries.is_empty() {
            entries = best_fitting(all, name, conventions);
        }
    } else {
        keep_entries(cx, &mut entries, conventions);
    }
    drop_replaced(cx, &mut entries, conventions);
    entries
}

/// The functions that `name` fits best, as a demangled name, or as a part that only one name has.
fn best_fitting<'a, 'm>(all: &[&'a Symbol<'m>], name: &str, conventions: Conventions) -> Vec<&'a Symbol<'m>> {
    let rank = |function: &Symbol| Some((!is_marked_kernel(function, conventions), distance(name, function.name)?));
    let best = all.iter().filter_map(|function| rank(function)).min();
    let mut fitting: Vec<_> = all.iter().copied().filter(|function| best.is_some() && rank(function) == best).collect();
    if fitting.len() > 1 && best.is_some_and(|(_, distance)| distance >= PART_OF_NAME) {
        fitting.clear();
    }
    fitting
}

/// A function with a body, as [`crate::Module::functions`] lists it.
#[derive(Clone, Debug)]
pub struct FunctionSummary {
    pub name: String,
    /// With the modules around it, as in `outer::inner`.
    pub qualified_name: String,
    /// Whether it fits the name that is wanted or, if none is, whether it is an entry point of the file.
    pub is_entry: bool,
    /// Whether it is a kernel of one of IREE's executables.
    pub is_dispatch: bool,
    /// Whether it is host code of a whole IREE program, at a stage that can be run.
    pub is_program: bool,
}

pub fn summarise_functions(cx: &Lowering, conventions: Conventions) -> Vec<FunctionSummary> {
    let all = all_functions(cx);
    let entries: FxHashSet<*const Symbol> =
        entries(cx, &all, conventions).into_iter().map(std::ptr::from_ref).collect();
    let summarise = |function: &Symbol| FunctionSummary {
        name: function.name.into(),
        qualified_name: qualified_name(function),
        is_entry: entries.contains(&std::ptr::from_ref(function)),
        is_dispatch: is_dispatch(function, conventions),
        is_program: is_program(cx, function, conventions),
    };
    all.into_iter().map(summarise).collect()
}

fn all_functions<'a, 'm>(cx: &'a Lowering<'m>) -> Vec<&'a Symbol<'m>> {
    // A function that did not parse is a candidate too, so that choosing it reports why.
    let is_unreadable = |symbol: &Symbol| symbol.op.unreadable.is_some() && symbol.op.name.ends_with(".func");
    let functions = cx.symbols.all.iter().filter(|symbol| symbol.is_function() || is_unreadable(symbol));
    functions.filter(|function| descriptors::wrapped(cx, function).is_none()).collect()
}

fn is_dispatch(function: &Symbol, conventions: Conventions) -> bool {
    function.parents.iter().any(|parent| conventions.container(parent) == Some(Container::Executable))
}

fn is_marked_kernel(function: &Symbol, conventions: Conventions) -> bool {
    conventions.0.iter().any(|convention| convention.is_marked_kernel(function))
}

fn is_program(cx: &Lowering, function: &Symbol, conventions: Conventions) -> bool {
    conventions.0.iter().any(|convention| convention.is_program(cx, function))
}

/// Narrows `functions` to the entry points, for a user who names none.
fn keep_entries(cx: &Lowering, functions: &mut Vec<&Symbol>, conventions: Conventions) {
    prefer(functions, |function| is_program(cx, function, conventions));
    prefer(functions, |function| is_dispatch(function, conventions));
    prefer(functions, |function| function.name == "main");
    prefer(functions, |function| is_marked_kernel(function, conventions));
    if functions.len() > 1 {
        let referenced = referenced_by(functions);
        prefer(functions, |function| !referenced.contains(function.name));
    }
}

/// Drops the functions that a conversion has left beside their lowered form.
fn drop_replaced(cx: &Lowering, functions: &mut Vec<&Symbol>, conventions: Conventions) {
    let is_replaced = |function: &Symbol| {
        conventions.0.iter().any(|convention| convention.replacement(&cx.symbols, function).is_some())
    };
    prefer(functions, |function| !is_replaced(function));
}

/// Keeps the functions that pass `test`, if any do.
fn prefer(functions: &mut Vec<&Symbol>, test: impl Fn(&Symbol) -> bool) {
    if functions.iter().any(|function| test(function)) {
        functions.retain(|function| test(function));
    }
}

/// The symbols that `functions` refer to, each apart from itself.
fn referenced_by<'m>(functions: &[&Symbol<'m>]) -> FxHashSet<&'m str> {
    let mut names = FxHashSet::default();
    for function in functions {
        function.op.walk(&mut |op| names.extend(op.symbol_references().filter(|&name| name != function.name)));
    }
    names
}

/// `outer::inner`.
fn qualified_name(function: &Symbol) -> String {
    let mut path: Vec<&str> = function.parents.iter().filter_map(|parent| parent.symbol()).collect();
    path.push(function.name);
    path.join("::")
}

fn list_names(functions: &[&Symbol]) -> String {
    let mut names = Vec::new();
    for function in functions.iter().take(MOST_LISTED) {
        let name = demangled(function.name);
        let is_ambiguous = functions.iter().filter(|other| demangled(other.name) == name).count() > 1;
        names.push(if is_ambiguous { qualified_name(function) } else { name });
    }
    if functions.len() > MOST_LISTED {
        names.push("…".into());
    }
    names.join(", ")
}

fn no_such_function(name: &str, functions: &[&Symbol]) -> Error {
    let error = Error::invalid(format!("there is no function `{name}` with a body"));
    match closest(name, functions.iter().map(|function| function.name)) {
        Some(meant) => error.hint(format!("did you mean `{meant}`?")),
        None => error.hint(format!("there are {}", list_names(functions))),
    }
}

/// The error of the first op that did not parse, since the function may be inside that op.
fn nothing_to_run(cx: &Lowering) -> Error {
    let mut first_error = None;
    cx.tree.walk(&mut |op| {
        if first_error.is_none() && op.unreadable.is_some() {
            first_error = cx.registry.semantics(op).err();
        }
    });
    first_error.unwrap_or_else(|| Error::invalid("there is no function with a body here"))
}
