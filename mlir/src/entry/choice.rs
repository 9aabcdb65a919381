//! Picks the function to run.

use crate::lower::{Lowering, Symbol};
use crate::syntax::{Attr, Operation};
use rustc_hash::FxHashSet;
use warpcheck_ir::{Error, Result, closest};

/// The one called `name`; else `main`; else the only one that nothing calls or launches.
pub fn choose<'m>(cx: &Lowering<'m>, name: Option<&str>) -> Result<Symbol<'m>> {
    let is_unread = |symbol: &Symbol| symbol.op.unreadable.is_some() && symbol.op.name.ends_with(".func");
    let mut functions: Vec<_> =
        cx.symbols.all.iter().filter(|symbol| symbol.is_function() || is_unread(symbol)).collect();
    if functions.is_empty() {
        return Err(nothing_to_run(cx));
    }
    let known = functions.clone();
    match name.map(|name| name.replace('@', "")) {
        Some(name) => functions.retain(|function| is_named(function, &name)),
        None => {
            // Beside IREE's executables, the rest is host code.
            narrow(&mut functions, |function| {
                function.parents.iter().any(|parent| parent.name.ends_with(".executable"))
            });
            narrow(&mut functions, |function| function.name == "main");
            let mentioned = mentioned(&functions);
            narrow(&mut functions, |function| !mentioned.contains(function.name));
        }
    }
    match functions[..] {
        [only] => Lowering::meaning(only.op).map(|_| only.clone()),
        [] => {
            let name = name.unwrap_or_default();
            let error = Error::invalid(format!("there is no function `{name}` with a body"));
            Err(error.hint(match closest(name, known.iter().map(|function| function.name)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("there are {}", listed(&known)),
            }))
        }
        _ => Err(Error::invalid(format!("there are several functions to run: {}", listed(&functions)))
            .hint("pick one with --function")),
    }
}

/// Keeps those that pass `test`, if any do.
fn narrow(functions: &mut Vec<&Symbol>, test: impl Fn(&Symbol) -> bool) {
    if functions.iter().any(|function| test(function)) {
        functions.retain(|function| test(function));
    }
}

/// `outer::inner`.
fn path(function: &Symbol) -> String {
    function.parents.iter().filter_map(|parent| parent.symbol()).chain([function.name]).collect::<Vec<_>>().join("::")
}

fn is_named(function: &Symbol, name: &str) -> bool {
    format!("::{}", path(function)).ends_with(&format!("::{name}"))
}

fn listed(functions: &[&Symbol]) -> String {
    let is_shared = |name| functions.iter().filter(|other| other.name == name).count() > 1;
    let name = |function: &&Symbol<'_>| {
        if is_shared(function.name.to_string()) { path(function) } else { function.name.into() }
    };
    let mut names: Vec<_> = functions.iter().take(50).map(name).collect();
    names.extend((functions.len() > 50).then(|| "…".into()));
    names.join(", ")
}

/// The symbols that the bodies of `functions` refer to.
fn mentioned<'m>(functions: &[&Symbol<'m>]) -> FxHashSet<&'m str> {
    let mut names = FxHashSet::default();
    for function in functions.iter().filter(|_| functions.len() > 1) {
        function.op.walk(&mut |op| names.extend(references(op).filter(|&name| name != function.name)));
    }
    names
}

pub fn references(op: &Operation) -> impl Iterator<Item = &str> {
    let attrs = op.attributes.0.iter().flat_map(|(_, attr)| attr.array().unwrap_or(std::slice::from_ref(attr)));
    attrs.filter(|attr| matches!(attr, Attr::Symbol(_))).filter_map(Attr::text)
}

/// An op that could not be read may be what holds the function.
fn nothing_to_run(cx: &Lowering) -> Error {
    let mut unread = Vec::new();
    for op in &cx.module.tree.ops {
        op.walk(&mut |op| unread.extend(op.unreadable.as_ref().and(Lowering::meaning(op).err())));
    }
    unread.into_iter().next().unwrap_or_else(|| Error::invalid("there is no function with a body here"))
}
