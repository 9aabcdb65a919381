//! A source that is parsed once, to lower several of its functions.

use super::triton_cache::Metadata;
use super::{Kernel, Launch};
use crate::diagnostic::{Error, Result, Source};
use warpcheck_mlir::{FunctionSummary, Limits, Lowered};

pub(crate) struct Module<'a> {
    pub source: &'a Source,
    parsed: warpcheck_mlir::Module<'a>,
    limits: Limits,
    metadata: Option<Metadata>,
}

impl<'a> Module<'a> {
    pub fn parse(source: &'a Source, limits: Limits) -> Result<Module<'a>> {
        let parsed = warpcheck_mlir::Module::parse_within(source.text(), limits);
        let parsed = parsed.map_err(|error| Error::located(error, source))?;
        Ok(Module { source, parsed, limits, metadata: Metadata::beside(source.name().as_ref())? })
    }

    pub fn functions(&self, wanted: Option<&str>) -> Vec<FunctionSummary> {
        self.parsed.functions(wanted)
    }

    pub fn lower(&self, launch: &Launch) -> Result<Kernel> {
        let completed = self.metadata.as_ref().map(|metadata| metadata.complete(launch));
        let launch = completed.as_ref().unwrap_or(launch);
        let lowered = self.parsed.lower(launch).map_err(|error| Error::located(error, self.source));
        let Lowered { program, mut options } = lowered?;
        options.constants = launch.constants.clone().or(options.constants);
        Ok(Kernel {
            source: self.source.with_calls(&program.calls),
            program,
            launch: options,
            requested: launch.clone(),
            limits: self.limits,
        })
    }

    /// As [`Kernel::pair`], with a launch for each.
    pub fn lower_pair(&self, launch: &Launch, later: &Module, later_launch: &Launch) -> Result<(Kernel, Kernel)> {
        let lower_first = |target| self.lower(&Launch { target, ..launch.clone() });
        let lower_second = |first: Option<&Kernel>, target| {
            let launch = Launch { target, ..later_launch.clone() };
            later.lower(&first.map_or(launch.clone(), |first| first.with_constants_in(launch)))
        };
        let target_of = |kernel: &Result<Kernel>| kernel.as_ref().ok().and_then(|kernel| kernel.launch.target);

        // A file may have failed to lower just because it names no target, so errors wait until the second try.
        let mut first = lower_first(launch.target);
        let mut second = lower_second(first.as_ref().ok(), later_launch.target);
        match (target_of(&first), target_of(&second)) {
            (Some(target), None) => second = lower_second(first.as_ref().ok(), Some(target)),
            (None, Some(target)) => first = lower_first(Some(target)),
            _ => {}
        }
        Ok((first?, second?))
    }
}
