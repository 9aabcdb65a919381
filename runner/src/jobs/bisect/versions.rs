//! The versions of one kernel or program: which can be compared, and how they are lowered.

use super::assemble::ProgramText;
use super::history::{History, Role, Step};
use super::iree;
use super::options::Bisection;
use crate::diagnostic::Result;
use crate::engine::{Engine, Progress};
use crate::inputs::Inputs;
use crate::kernel::{Kernel, Launch};
use crate::numerics::Roundings;
use warpcheck_ir::{Float, Parameter, ParameterKind};

#[derive(Clone)]
pub(super) struct Versions<'a> {
    pub engine: &'a Engine,
    pub bisection: &'a Bisection<'a>,
    pub history: &'a History<'a>,
    pub progress: &'a Progress,
    pub launch: Launch,
    pub inputs: &'a Inputs,
    /// Whether the dumps are run backwards from the last, until one is right, even if the kernel is small.
    pub always_searches: bool,
    /// Whether a program with huge kernels is followed only up to their code generation.
    pub skips_huge_codegen: bool,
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
        let always_searches = history.role == Role::Program;
        Versions {
            engine,
            bisection,
            history,
            progress,
            launch,
            inputs: &bisection.inputs,
            always_searches,
            skips_huge_codegen: false,
        }
    }

    pub fn lower(&self, text: &ProgramText, launch: &Launch) -> Result<Kernel> {
        Kernel::within(text.source(), launch, self.bisection.limits)
    }

    pub fn lower_version(&self, version: usize) -> Result<Kernel> {
        self.lower(&self.history.versions[version], &self.launch)
    }

    /// The last version that can be lowered for `launch`.
    pub fn last(&self, launch: &Launch) -> Option<Kernel> {
        self.history.versions.iter().rev().find_map(|text| self.lower(text, launch).ok())
    }

    /// The versions that take the same arguments, and are meant to compute the same.
    pub fn comparable(&self) -> Vec<usize> {
        match self.history.role {
            Role::Program => (self.first_after_demotion()..self.history.versions.len()).collect(),
            Role::Dispatch | Role::Function => self.with_final_interface(),
        }
    }

    /// The first version of a program in which its kernels are compiled.
    pub fn first_compiled(&self) -> Option<usize> {
        self.history.steps.iter().find(|step| iree::compiles_kernels(&step.banner.pass)).map(|step| step.version)
    }

    /// Until IREE fixes a dispatch's interface, its arguments may change. Those versions count only if they did not.
    fn with_final_interface(&self) -> Vec<usize> {
        let texts = &self.history.versions;
        let first_fixed = texts.iter().position(|text| text.contains(iree::INTERFACE_OP)).unwrap_or(0);
        let mut versions: Vec<usize> = (first_fixed..texts.len()).collect();
        if first_fixed > 0
            && let Some(fixed) = versions.iter().find_map(|&version| self.lower_version(version).ok())
        {
            let is_alike = |&version: &usize| self.lower_version(version).is_ok_and(|it| has_same_buffers(&it, &fixed));
            versions.splice(..0, (0..first_fixed).filter(is_alike));
        }
        versions
    }

    /// IREE narrows types on purpose, as `f64` to `f32`. A program is followed from the last pass that did.
    fn first_after_demotion(&self) -> usize {
        let types_of = |version: usize| {
            let kernel = self.lower_version(version).ok()?;
            let signature = kernel.program.parameters.iter().chain(&kernel.program.results);
            Some((precision(&kernel), signature.map(|parameter| parameter.kind.clone()).collect::<Vec<_>>()))
        };
        let changes_types = |[before, after]: &&[Step; 2]| {
            iree::changes_types(&after.banner.pass)
                && before.version != after.version
                && types_of(before.version) != types_of(after.version)
        };
        self.history.steps.array_windows().rfind(changes_types).map_or(0, |[_, after]| after.version)
    }
}

/// The mantissa bits of the narrowest format that a kernel rounds to.
pub(super) fn precision(kernel: &Kernel) -> u32 {
    Roundings::of(&kernel.program.host).narrowest.map_or(u32::MAX, Float::mantissa_bits)
}

fn has_same_buffers(early: &Kernel, late: &Kernel) -> bool {
    let has_constants = late.launch.constants.as_ref().is_some_and(|constants| !constants.is_empty());
    let early = &early.program.parameters;
    let late = &late.program.parameters;
    let is_same = |(a, b): (&Parameter, &Parameter)| {
        a.number == b.number && a.kind == b.kind && matches!(a.kind, ParameterKind::Bytes { view: Some(_) })
    };
    !has_constants && early.len() == late.len() && early.iter().zip(late).all(is_same)
}
