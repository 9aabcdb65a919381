//! A kernel or a host function, ready to run.

mod dependence;
mod module;
mod parameters;
mod triton_cache;

pub(crate) use dependence::{Dependences, Origins, Reach, condition_of};
pub(crate) use module::Module;
pub use parameters::Key;
pub(crate) use parameters::{
    Dimension, conform, declared_type, dynamic_dimensions, element_of, has_unknown_size, is_scalar, parameter_values,
    value_positions,
};

use crate::diagnostic::{Result, Source};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use warpcheck_ir::passes::Rewrite;
use warpcheck_ir::{Op, Program, Span};
use warpcheck_mlir::Limits;

pub use warpcheck_mlir::Options as Launch;

/// A kernel or a host function of a source, lowered for one launch.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub source: Source,
    pub program: Program,
    /// The launch, with all that the IR stated or warpcheck chose filled in.
    pub launch: Launch,
    /// The launch as the caller gave it.
    requested: Launch,
    limits: Limits,
}

/// The bytes of stack that a thread needs to read and run IR that is nested this deep.
pub fn stack_size(nesting: usize) -> usize {
    nesting.saturating_mul(Limits::STACK_PER_LEVEL).saturating_add(2 << 20)
}

impl Kernel {
    /// Reads a file whose IR states its own launch.
    pub fn load(path: impl AsRef<Path>) -> Result<Kernel> {
        Kernel::new(Source::read(path, Source::SIZE_LIMIT)?.part(None)?, &Launch::default())
    }

    /// Lowers `source`. What `launch` leaves out comes from the IR.
    pub fn new(source: Source, launch: &Launch) -> Result<Kernel> {
        Kernel::within(source, launch, Limits::default())
    }

    /// Like [`Kernel::new`], with other limits.
    pub fn within(source: Source, launch: &Launch, limits: Limits) -> Result<Kernel> {
        Module::parse(&source, limits)?.lower(launch)
    }

    /// Lowers two stages of one kernel. The second gets the first's push constants, and either gets the other's target
    /// if it names none.
    pub fn pair(first: Source, second: Source, launch: &Launch, limits: Limits) -> Result<(Kernel, Kernel)> {
        Module::parse(&first, limits)?.lower_pair(launch, &Module::parse(&second, limits)?, launch)
    }

    /// `launch`, with this kernel's push constants and workload.
    pub(crate) fn with_constants_in(&self, launch: Launch) -> Launch {
        Launch { constants: self.launch.constants.clone(), workload: self.launch.workload.clone(), ..launch }
    }

    /// This kernel, lowered again if warpcheck has chosen other push constants for `first`, its earlier stage.
    pub(crate) fn following(&self, first: &Kernel) -> Result<Cow<'_, Kernel>> {
        if first.chosen_constants().is_none() || first.launch.constants == self.launch.constants {
            return Ok(Cow::Borrowed(self));
        }
        self.relowered(|launch| first.with_constants_in(launch)).map(Cow::Owned)
    }

    /// Lowers it again with other push constants, which still count as warpcheck's choice.
    pub(crate) fn with_chosen_constants(&self, constants: Vec<u32>) -> Result<Kernel> {
        let kernel = self.relowered(|launch| Launch { constants: Some(constants), ..launch })?;
        Ok(Kernel { requested: self.requested.clone(), ..kernel })
    }

    pub(crate) fn has_given_grid(&self) -> bool {
        self.requested.grid.is_some()
    }

    /// Lowers it again, with a change to the launch that was requested.
    pub(crate) fn relowered(&self, change: impl FnOnce(Launch) -> Launch) -> Result<Kernel> {
        self.with_source(self.source.clone(), change)
    }

    /// Lowers another text as this one was, with a change to the launch that was requested.
    pub(crate) fn with_source(&self, source: Source, change: impl FnOnce(Launch) -> Launch) -> Result<Kernel> {
        Kernel::within(source, &change(self.requested.clone()), self.limits)
    }

    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    /// A copy whose program `pass` has rewritten.
    pub(crate) fn rewritten<'a>(&'a self, mut pass: impl Rewrite<'a>) -> Result<Kernel> {
        let body = &self.program.host.body;
        for &param in &body.params {
            pass.copier().param(param);
        }
        let results = pass.inline(body)?;
        let mut copy = self.clone();
        copy.program.host = std::mem::take(&mut pass.copier().to).finish(&results);
        Ok(copy)
    }

    pub(crate) fn instruction_count(&self) -> u64 {
        let mut count = 0;
        self.program.host.body.walk(&mut |_| count += 1);
        count
    }

    /// The size of its constant data, such as a model's weights.
    pub(crate) fn constant_bytes(&self) -> usize {
        let mut total = 0;
        self.program.host.body.walk(&mut |inst| {
            if let Op::Data { bytes, .. } = &inst.op {
                total += bytes.len();
            }
        });
        total
    }

    /// The threads of the launches whose sizes are known before the run.
    pub(crate) fn static_threads(&self) -> u64 {
        let host = &self.program.host;
        let mut threads = 0u64;
        host.body.walk(&mut |inst| {
            if let Op::Launch(launch) = &inst.op {
                let sizes = launch.grid.iter().chain(&launch.block).filter_map(|&size| host.constant(size));
                threads = threads.saturating_add(sizes.fold(1, u64::saturating_mul));
            }
        });
        threads
    }

    /// For each span, the name of the launched kernel that has an op there, or else of the function that was run.
    pub(crate) fn kernels_at(&self, spans: &[Span]) -> Vec<String> {
        let mut names: HashMap<Span, Option<&str>> = spans.iter().map(|&span| (span, None)).collect();
        let body = &self.program.host.body;
        body.walk(&mut |inst| {
            if let Op::Launch(launch) = &inst.op
                && (!launch.generated || launch.dispatch.is_some())
                && !spans.is_empty()
            {
                let mut claim = |span| {
                    if let Some(name) = names.get_mut(&span) {
                        name.get_or_insert(&launch.name);
                    }
                };
                claim(inst.span);
                launch.body.walk(&mut |inner| claim(inner.span));
            }
        });
        spans.iter().map(|span| names[span].unwrap_or(&self.program.name).to_owned()).collect()
    }

    /// The push constants, if warpcheck chose them.
    pub fn chosen_constants(&self) -> Option<&[u32]> {
        if self.requested.constants.is_some() {
            return None;
        }
        self.launch.constants.as_deref().filter(|chosen| !chosen.is_empty())
    }
}
