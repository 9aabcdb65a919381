//! The versions of one kernel: which can be compared, and how they are lowered.

use super::history::History;
use super::iree;
use super::options::Bisection;
use crate::diagnostic::{Result, Source};
use crate::engine::{Engine, Progress};
use crate::kernel::{Kernel, Launch};
use warpcheck_ir::{Parameter, ParameterKind};

pub(super) struct Versions<'a> {
    pub engine: &'a Engine,
    pub bisection: &'a Bisection<'a>,
    pub history: &'a History<'a>,
    pub progress: &'a Progress,
    pub launch: Launch,
}

impl<'a> Versions<'a> {
    pub fn new(engine: &'a Engine, bisection: &'a Bisection, history: &'a History, progress: &'a Progress) -> Self {
        let given = &bisection.launch;
        let launch = Launch {
            function: Some(history.name.to_owned()),
            target: given.target.or(history.target),
            subgroup_size: given.subgroup_size.or(history.subgroup_size.filter(|_| given.target.is_none())),
            ..given.clone()
        };
        Versions { engine, bisection, history, progress, launch }
    }

    pub fn lower(&self, source: &Source, launch: &Launch) -> Result<Kernel> {
        Kernel::within(source.clone(), launch, self.bisection.limits)
    }

    /// The last version that can be lowered, with the push constants of `reference`.
    pub fn last(&self, reference: &Kernel) -> Option<Kernel> {
        let launch = reference.with_constants_in(self.launch.clone());
        self.history.versions.iter().rev().find_map(|source| self.lower(source, &launch).ok())
    }

    /// The versions that take the same arguments.
    ///
    /// Until IREE fixes a dispatch's interface, its arguments may change. Those versions count only if they did not.
    pub fn comparable(&self) -> Vec<usize> {
        let sources = &self.history.versions;
        let lower = |source| self.lower(source, &self.launch);
        let first_fixed = sources.iter().position(|source| iree::has_interface(source.text())).unwrap_or(0);
        let mut versions: Vec<usize> = (first_fixed..sources.len()).collect();
        if first_fixed > 0
            && let Some(fixed) = sources[first_fixed..].iter().find_map(|source| lower(source).ok())
        {
            let is_alike = |&version: &usize| lower(&sources[version]).is_ok_and(|it| has_same_buffers(&it, &fixed));
            versions.splice(..0, (0..first_fixed).filter(is_alike));
        }
        versions
    }
}

fn has_same_buffers(early: &Kernel, late: &Kernel) -> bool {
    let has_constants = late.launch.constants.as_ref().is_some_and(|constants| !constants.is_empty());
    let [early, late] = [early, late].map(|kernel| &kernel.program.parameters);
    let is_same = |(a, b): (&Parameter, &Parameter)| {
        a.number == b.number && a.kind == b.kind && matches!(a.kind, ParameterKind::Bytes { view: Some(_) })
    };
    !has_constants && early.len() == late.len() && early.iter().zip(late).all(is_same)
}
