//! Finds the kernels that some paths hold: in each file, each part between `// -----` lines, and each entry function.

use super::case::Case;
use crate::diagnostic::{Error, Result, Source};
use crate::files::{Input, InputList};
use crate::kernel::{Kernel, Launch, Module};
use serde::Serialize;
use std::path::{Path, PathBuf};
use warpcheck_mlir::{FunctionSummary, Limits, demangled};

/// How to read files, and which of their kernels to take.
#[derive(Clone, Debug)]
pub struct Selection {
    /// What no file states. With a function, only those of that name are taken.
    pub launch: Launch,
    /// Only the part that holds this line is taken.
    pub part: Option<usize>,
    pub limits: Limits,
    /// The most bytes of text in one file.
    pub size_limit: u64,
}

impl Default for Selection {
    fn default() -> Selection {
        Selection { launch: Launch::default(), part: None, limits: Limits::default(), size_limit: Source::SIZE_LIMIT }
    }
}

/// Tells one kernel from the others of a job.
#[derive(Clone, Debug, Serialize)]
pub struct KernelName {
    pub file: String,
    /// The first line of its part, in a file of several.
    pub line: Option<usize>,
    /// Unknown where the file cannot be read.
    pub kernel: Option<String>,
}

/// A kernel that a [`Selection`] takes, or why it cannot run.
pub struct Selected<'a> {
    pub name: KernelName,
    pub kernel: Result<Kernel>,
    /// The case that it belongs to.
    pub case: Option<&'a Case>,
    /// Whether the selection takes no other.
    pub is_alone: bool,
}

/// What the paths hold that a selection does not take.
#[derive(Clone, Debug, Default)]
pub struct LeftOut {
    /// Binaries and assembly.
    pub compiled_files: Vec<PathBuf>,
    /// The files whose dispatches were taken by themselves, without the host code around them.
    pub host_code: Vec<String>,
}

impl Selection {
    /// Calls `visit` on each kernel of `paths`. It holds one file in memory at a time, and stops if `visit` fails.
    pub fn for_each(&self, paths: &[PathBuf], mut visit: impl FnMut(Selected) -> Result<()>) -> Result<LeftOut> {
        let InputList { inputs, compiled } = InputList::of(paths)?;
        let left_out = LeftOut { compiled_files: compiled, host_code: Vec::new() };
        let mut walk = Walk { selection: self, visit: &mut visit, has_one_file: inputs.len() == 1, taken: 0, left_out };
        for input in &inputs {
            match input {
                Input::File(path) => walk.file(path, None)?,
                Input::Case(folder) => walk.case(folder)?,
            }
        }
        if let (0, Some(function)) = (walk.taken, &self.launch.function) {
            return Err(Error::invalid(format!("there is no function `{function}` with a body")));
        }
        Ok(walk.left_out)
    }

    /// The parts of the file at `path` that are taken.
    pub(super) fn read_parts(&self, path: &Path) -> Result<Vec<Source>> {
        Source::read(path, self.size_limit)?.parts_to_run(self.part, self.launch.function.as_deref())
    }
}

/// The shortest name that tells `function` from the others of its module.
pub(super) fn shown_name(function: &FunctionSummary, all: &[FunctionSummary]) -> String {
    let name = demangled(&function.name);
    let is_unique = all.iter().filter(|other| demangled(&other.name) == name).count() == 1;
    if is_unique { name } else { function.qualified_name.clone() }
}

struct Walk<'a> {
    selection: &'a Selection,
    visit: &'a mut dyn FnMut(Selected) -> Result<()>,
    has_one_file: bool,
    taken: usize,
    left_out: LeftOut,
}

/// A part of a file, with the functions to take from it. `None` leaves the choice, or the error, to lowering.
struct Part<'a> {
    source: &'a Source,
    module: Result<Module<'a>>,
    functions: Vec<Option<String>>,
}

impl Walk<'_> {
    fn case(&mut self, folder: &Path) -> Result<()> {
        let case = match Case::load(folder) {
            Ok(case) => case,
            Err(error) => return self.unreadable(folder, error),
        };
        self.has_one_file &= case.files.len() == 1;
        case.files.iter().try_for_each(|path| self.file(path, Some(&case)))
    }

    fn unreadable(&mut self, path: &Path, error: Error) -> Result<()> {
        let name = KernelName { file: path.display().to_string(), line: None, kernel: None };
        self.taken += 1;
        (self.visit)(Selected { name, kernel: Err(error), case: None, is_alone: self.has_one_file })
    }

    fn file(&mut self, path: &Path, case: Option<&Case>) -> Result<()> {
        let sources = match self.selection.read_parts(path) {
            Ok(sources) => sources,
            Err(error) => return self.unreadable(path, error),
        };
        let launch_for = |source| {
            let defaults = case.map(|case| case.launch_for(source)).unwrap_or_default();
            with_defaults(&self.selection.launch, defaults)
        };
        let launches: Vec<Launch> = sources.iter().map(launch_for).collect();
        let is_one_part = self.has_one_file && sources.len() == 1;
        let mut parts = Vec::new();
        for (source, launch) in sources.iter().zip(&launches) {
            // A part need not hold the function that is asked for, unless there is no other part.
            let must_hold = is_one_part || self.selection.launch.function.is_none();
            parts.push(self.part(source, launch.function.as_deref(), must_hold));
        }

        let is_alone = self.has_one_file && parts.iter().map(|part| part.functions.len()).sum::<usize>() == 1;
        for (Part { source, module, functions }, launch) in parts.into_iter().zip(launches) {
            for function in functions {
                let launch = Launch { function: function.clone(), ..launch.clone() };
                let kernel = module.as_ref().map_err(Clone::clone).and_then(|module| module.lower(&launch));
                let line = (sources.len() > 1).then(|| source.first_line());
                let name = KernelName { file: source.name().to_owned(), line, kernel: function };
                self.taken += 1;
                (self.visit)(Selected { name, kernel, case, is_alone })?;
            }
        }
        Ok(())
    }

    fn part<'s>(&mut self, source: &'s Source, wanted: Option<&str>, must_hold: bool) -> Part<'s> {
        let module = Module::parse(source, self.selection.limits);
        let all = module.as_ref().map(|module| module.functions(wanted)).unwrap_or_default();
        let taken: Vec<&FunctionSummary> = all.iter().filter(|function| function.is_entry).collect();
        if wanted.is_none() && taken.iter().any(|it| it.is_dispatch) && all.iter().any(|it| !it.is_dispatch) {
            self.left_out.host_code.push(source.name().to_owned());
        }

        let mut functions: Vec<Option<String>> =
            taken.iter().map(|function| Some(shown_name(function, &all))).collect();
        let may_hide_it = module.is_err() && wanted.is_some_and(|name| source.text().contains(name));
        if functions.is_empty() && (must_hold || may_hide_it) {
            functions.push(wanted.map(str::to_owned));
        }
        Part { source, module, functions }
    }
}

/// What `given` says, and the rest from `defaults`.
fn with_defaults(given: &Launch, defaults: Launch) -> Launch {
    Launch {
        function: given.function.clone().or(defaults.function),
        grid: given.grid.or(defaults.grid),
        block: given.block.or(defaults.block),
        subgroup_size: given.subgroup_size.or(defaults.subgroup_size),
        shared_bytes: given.shared_bytes.or(defaults.shared_bytes),
        scratch_bytes: given.scratch_bytes.or(defaults.scratch_bytes),
        tensor_maps: defaults.tensor_maps.into_iter().chain(given.tensor_maps.clone()).collect(),
        views: defaults.views.into_iter().chain(given.views.clone()).collect(),
        host_addresses: defaults.host_addresses.into_iter().chain(given.host_addresses.clone()).collect(),
        target: given.target.or(defaults.target),
        constants: given.constants.clone().or(defaults.constants),
        // The workload follows from the push constants.
        workload: given.workload.clone().or(defaults.workload.filter(|_| given.constants.is_none())),
        parameters: defaults.parameters.into_iter().chain(given.parameters.clone()).collect(),
        aggregates: defaults.aggregates.into_iter().chain(given.aggregates.clone()).collect(),
        arrays: defaults.arrays.into_iter().chain(given.arrays.clone()).collect(),
        ..given.clone()
    }
}
