//! Pairs the kernels of two files or folders, to compare them.

use super::selection::{KernelName, Selection, shown_name};
use crate::diagnostic::{Error, Result, Source};
use crate::files::{Input, InputList};
use crate::kernel::{Kernel, Launch, Module};
use std::path::Path;
use warpcheck_mlir::FunctionSummary;

/// A reference and its candidate, or why they cannot be compared.
pub struct SelectedPair {
    /// The candidate's, if there is one.
    pub name: KernelName,
    pub kernels: Result<(Kernel, Kernel)>,
    /// Whether there is no other pair.
    pub is_alone: bool,
}

/// A function on one side.
struct Function<'a> {
    module: &'a Module<'a>,
    summary: FunctionSummary,
    shown_name: String,
}

/// At least one of the two is there.
struct Pair<'a> {
    reference: Option<&'a Function<'a>>,
    candidate: Option<&'a Function<'a>>,
}

impl Selection {
    /// Calls `visit` on each pair of kernels of one name. If each side has one kernel, their names may differ.
    pub fn for_each_pair(
        &self,
        reference: &Path,
        candidate: &Path,
        mut visit: impl FnMut(SelectedPair) -> Result<()>,
    ) -> Result<()> {
        let reference_sources = self.read_all(reference)?;
        let candidate_sources = self.read_all(candidate)?;
        let reference_modules = self.parse_all(&reference_sources)?;
        let candidate_modules = self.parse_all(&candidate_sources)?;
        let references = self.functions(&reference_modules)?;
        let candidates = self.functions(&candidate_modules)?;

        let pairs = pair_up(&references, &candidates);
        for pair in &pairs {
            let named = pair.candidate.or(pair.reference).expect("a pair has a side");
            let name = KernelName {
                file: named.module.source.name().to_owned(),
                line: None,
                kernel: Some(named.shown_name.clone()),
            };
            let lacking = |path: &Path| {
                Error::invalid(format!("`{}` has no counterpart to `{}`", path.display(), named.shown_name))
            };
            let kernels = match (pair.reference, pair.candidate) {
                (Some(a), Some(b)) => a.module.lower_pair(&self.launch_of(a), b.module, &self.launch_of(b)),
                (None, _) => Err(lacking(reference)),
                (_, None) => Err(lacking(candidate)),
            };
            visit(SelectedPair { name, kernels, is_alone: pairs.len() == 1 })?;
        }
        Ok(())
    }

    fn read_all(&self, path: &Path) -> Result<Vec<Source>> {
        let mut sources = Vec::new();
        for input in InputList::of(&[path.to_owned()])?.inputs {
            match input {
                Input::File(file) => sources.extend(self.read_parts(&file)?),
                Input::Case(folder) => {
                    let message = format!("`{}` is a case, which holds its own expected values", folder.display());
                    return Err(Error::invalid(message).hint("name a file in it, or replay it with `warpcheck run`"));
                }
            }
        }
        Ok(sources)
    }

    fn parse_all<'a>(&self, sources: &'a [Source]) -> Result<Vec<Module<'a>>> {
        sources.iter().map(|source| Module::parse(source, self.limits)).collect()
    }

    /// The functions of one side, of which at least one is an entry. If one is asked for, only those of its name are.
    fn functions<'a>(&self, modules: &'a [Module<'a>]) -> Result<Vec<Function<'a>>> {
        let mut functions = Vec::new();
        for module in modules {
            let all = module.functions(self.launch.function.as_deref());
            for summary in &all {
                functions.push(Function { module, summary: summary.clone(), shown_name: shown_name(summary, &all) });
            }
        }
        if !functions.iter().any(|function| function.summary.is_entry) {
            // Lowering explains why there is none.
            modules[0].lower(&self.launch)?;
        }
        Ok(functions)
    }

    fn launch_of(&self, function: &Function) -> Launch {
        Launch { function: Some(function.summary.qualified_name.clone()), ..self.launch.clone() }
    }
}

fn entries<'a>(functions: &'a [Function<'a>]) -> Vec<&'a Function<'a>> {
    functions.iter().filter(|function| function.summary.is_entry).collect()
}

/// The entry or the dispatch among `others` that has the name of `function`. Of several, the one at the same position
/// among its namesakes.
fn counterpart<'a>(function: &Function, own: &[Function], others: &'a [Function<'a>]) -> Option<&'a Function<'a>> {
    let is_namesake = |other: &&Function| {
        other.summary.name == function.summary.name && (other.summary.is_entry || other.summary.is_dispatch)
    };
    let position = own.iter().filter(is_namesake).position(|namesake| std::ptr::eq(namesake, function))?;
    others.iter().filter(is_namesake).nth(position)
}

fn pair_up<'a>(references: &'a [Function<'a>], candidates: &'a [Function<'a>]) -> Vec<Pair<'a>> {
    let of_reference = |it| Pair { reference: Some(it), candidate: counterpart(it, references, candidates) };
    let of_candidate = |it| Pair { reference: counterpart(it, candidates, references), candidate: Some(it) };
    let is_whole = |pair: &Pair| pair.reference.is_some() && pair.candidate.is_some();
    let forward: Vec<Pair> = entries(references).into_iter().map(of_reference).collect();
    let backward: Vec<Pair> = entries(candidates).into_iter().map(of_candidate).collect();

    // If one side has a single kernel, only that kernel is compared.
    if forward.len() == 1 && is_whole(&forward[0]) {
        return forward;
    }
    if backward.len() == 1 && is_whole(&backward[0]) {
        return backward;
    }
    if let ([first], [second]) = (&forward[..], &backward[..]) {
        return vec![Pair { reference: first.reference, candidate: second.candidate }];
    }
    // One side may be a program, and the other its dispatches.
    let is_reference_entry = |pair: &Pair| pair.reference.is_some_and(|function| function.summary.is_entry);
    let is_program = |pairs: &[Pair], others: &[Pair]| pairs.len() == 1 && others.iter().any(is_whole);
    if is_program(&forward, &backward) {
        return backward;
    }
    if is_program(&backward, &forward) {
        return forward;
    }
    forward.into_iter().chain(backward.into_iter().filter(|pair| !is_reference_entry(pair))).collect()
}
