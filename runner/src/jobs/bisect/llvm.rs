//! Follows each kernel through a log of clang, opt or llc.
//!
//! Without `-print-module-scope`, most dumps hold one function. Its callees, globals and types are then taken from the
//! nearest dumps that have them. Its attribute groups and metadata are left out, as their numbers change.

use super::assemble::{Excerpt, ProgramText, fingerprint};
use super::history::{History, Role};
use super::log::Dump;
use super::outline::symbol_uses;
use super::symbols::{Definition, Symbols};
use rustc_hash::FxHashSet;
use warpcheck_ir::Target;
use warpcheck_mlir::name_distance;

/// The histories of the function that is `wanted`, or else of every kernel.
pub(super) fn histories<'a>(symbols: &Symbols<'a>, wanted: Option<&str>) -> Vec<History<'a>> {
    let mut seen = FxHashSet::default();
    let functions: Vec<Definition> =
        symbols.all.iter().copied().filter(|it| it.op() == "define" && seen.insert(it.name())).collect();
    // The lowest rank wins: an exact name, then a kernel, then the nearest name.
    let rank = |function: &Definition| {
        let is_inexact = wanted.is_some_and(|wanted| wanted != function.name());
        let distance = wanted.map_or(Some(0), |wanted| name_distance(wanted, function.name()))?;
        Some((is_inexact, !is_kernel(*function), distance))
    };
    let best = functions.iter().filter_map(rank).min();
    functions.into_iter().filter(|it| best.is_some() && rank(it) == best).map(|it| history(symbols, it)).collect()
}

fn is_kernel(function: Definition) -> bool {
    let header = function.text().lines().next().unwrap_or_default();
    header.contains("_kernel ") || function.dump.source.text().contains(&format!("@{}, !\"kernel\"", function.name()))
}

fn history<'a>(symbols: &Symbols<'a>, first: Definition<'a>) -> History<'a> {
    let name = first.name();
    let modules = || symbols.named(name).iter().map(|it| it.dump).filter(|dump| is_module(dump));
    let after = |key: &str| modules().find_map(|dump| Some(dump.source.text().split_once(key)?.1));
    let mut history = History::new(name, Role::Function);
    history.target = after("\"target-cpu\"=\"").and_then(|rest| Target::find(rest.split('"').next()?));
    history.subgroup_size = after("+wavefrontsize").and_then(|rest| rest.get(..2)?.parse().ok());

    for (position, dump) in symbols.dumps.iter().enumerate().skip(first.position) {
        if dump.banner.is_machine_ir {
            history.binary = Some(dump.banner.clone());
            break;
        }
        let Some(root) = nearest(symbols, name, position).filter(|_| !dump.outline.items.is_empty()) else { continue };
        let needed = closure(symbols, root, position);
        if needed.iter().all(|it| it.position != position) {
            continue;
        }
        let mut excerpts: Vec<Excerpt> = needed.iter().copied().map(Excerpt::of).collect();
        let hash = fingerprint([&*without_numbers(excerpts.iter().map(Excerpt::text))]);
        if let Some(module) = modules().min_by_key(|module| module.banner.position.abs_diff(dump.banner.position)) {
            let is_whole = needed.iter().all(|it| std::ptr::eq(it.dump, module));
            let lines =
                module.outline.aliases.iter().filter(|line| is_whole || module.text(line).starts_with("target"));
            excerpts.extend(lines.map(|line| Excerpt { dump: module, range: line.clone() }));
        }
        history.push(&dump.banner, ProgramText::of_excerpts(excerpts), hash);
    }
    history
}

fn is_module(dump: &Dump) -> bool {
    !dump.outline.aliases.is_empty()
}

fn nearest<'a>(symbols: &Symbols<'a>, name: &str, position: usize) -> Option<Definition<'a>> {
    let all = symbols.named(name);
    all.get(all.partition_point(|it| it.position <= position).saturating_sub(1)).copied()
}

/// `root` and the functions, globals and types that it names, transitively, as they are at the dump at `position`.
fn closure<'a>(symbols: &Symbols<'a>, root: Definition<'a>, position: usize) -> Vec<Definition<'a>> {
    let mut closure = vec![root];
    let mut seen = FxHashSet::from_iter([root.name()]);
    let mut next = 0;
    while let Some(&user) = closure.get(next) {
        next += 1;
        let globals = symbol_uses(user.text()).into_iter().map(|used| used.name);
        let named = globals.chain(super::llvm_outline::type_uses(user.text())).filter(|&name| seen.insert(name));
        closure.extend(named.filter_map(|name| nearest(symbols, name, position)));
    }
    closure
}

/// The texts without the numbers of their attribute groups and metadata.
fn without_numbers<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let pieces = texts.flat_map(|text| text.split(['#', '!']));
    pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}
