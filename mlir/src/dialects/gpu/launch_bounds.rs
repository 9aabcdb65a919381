//! Checks a launch against the sizes that its kernel states.

use crate::dialects::llvm::attributes::flat_workgroup_sizes;
use crate::dialects::prelude::*;
use crate::entry::launch_sizes;
use ir::{FindingKind, Message};
use std::ops::RangeInclusive;

/// A compiler may fold these into the kernel, so a launch with other sizes is undefined.
const KNOWN_GRID: &[&str] = &["known_grid_size", "gpu.known_grid_size"];
const KNOWN_BLOCK: &[&str] = &["known_block_size", "gpu.known_block_size"];
/// A driver refuses a launch with other sizes than these.
const REQUIRED_BLOCK: &[&str] = &["rocdl.reqd_work_group_size", "reqd_work_group_size"];

/// Builds the host's checks. The sizes are `i64`s.
pub fn check(cx: &mut Lowering, kernel: &Operation, grid: [Value; 3], block: [Value; 3]) -> Result<()> {
    let b = &mut cx.b;
    Checker::new(b).exact(kernel, KNOWN_GRID, grid, FindingKind::UndefinedBehavior)?;
    let mut checker = Checker::new(b);
    checker.exact(kernel, KNOWN_BLOCK, block, FindingKind::UndefinedBehavior)?;
    checker.exact(kernel, REQUIRED_BLOCK, block, FindingKind::UnsupportedOnTarget)?;
    // Triton 3.3 leaves this attribute on AMD's kernels too, where it means nothing.
    if cx.execution.target.is_none_or(|target| target.vendor == ir::Vendor::Nvidia) {
        checker.exact(kernel, &["nvvm.reqntid"], block, FindingKind::UnsupportedOnTarget)?;
    }
    if let Some(sizes) = launch_sizes(kernel.attr("nvvm.maxntid"))? {
        let most = sizes.into_iter().map(i64::from).fold(1, i64::saturating_mul);
        checker.thread_count("nvvm.maxntid", block, 0..=most);
    }
    if let Some(most) = kernel.optional_attr("rocdl.max_flat_work_group_size", Attr::int)? {
        checker.thread_count("rocdl.max_flat_work_group_size", block, 0..=most);
    }
    let flat = kernel.attr("rocdl.flat_work_group_size").or(kernel.passthrough("amdgpu-flat-work-group-size"));
    if let Some(flat) = flat {
        let allowed =
            flat_workgroup_sizes(flat).ok_or_else(|| kernel.invalid("has a malformed flat workgroup size"))?;
        checker.thread_count("flat_work_group_size", block, allowed);
    }
    Ok(())
}

/// Lowering repeats a kernel's size in several attributes, so this reports only the first that is broken.
struct Checker<'a> {
    b: &'a mut Builder,
    is_unreported: Value,
}

impl Checker<'_> {
    fn new(b: &mut Builder) -> Checker<'_> {
        Checker { is_unreported: b.bool(true), b }
    }

    fn report(&mut self, broken: Value, kind: FindingKind, message: Message) {
        let failed = self.b.and(broken, self.is_unreported);
        self.b.check(failed, kind, || message);
        let holds = self.b.not(broken);
        self.is_unreported = self.b.and(self.is_unreported, holds);
    }

    /// Checks `sizes` against each attribute of these `names` that the kernel has.
    fn exact(&mut self, kernel: &Operation, names: &[&str], sizes: [Value; 3], kind: FindingKind) -> Result<()> {
        for name in names {
            let Some(stated) = launch_sizes(kernel.attr(name))? else { continue };
            let name = name.trim_start_matches("gpu.");
            for (actual, stated) in sizes.into_iter().zip(stated) {
                let agrees = self.b.equals(actual, stated.into());
                let differs = self.b.not(agrees);
                let text = format!("the launch has %d where the kernel's `{name}` has {stated}");
                self.report(differs, kind, Message::new(text, &[actual]));
            }
        }
        Ok(())
    }

    fn thread_count(&mut self, name: &str, block: [Value; 3], allowed: RangeInclusive<i64>) {
        let threads = indexing::product(self.b, &block);
        let (least, most) = allowed.into_inner();
        let bounds = [least, most].map(|bound| self.b.index(bound));
        let too_few = self.b.compare(Compare::LtS, threads, bounds[0]);
        let too_many = self.b.compare(Compare::LtS, bounds[1], threads);
        for (broken, limit) in [(too_many, format!("at most {most}")), (too_few, format!("at least {least}"))] {
            let text = format!("the launch has %d threads in a workgroup, and the kernel's `{name}` needs {limit}");
            self.report(broken, FindingKind::UnsupportedOnTarget, Message::new(text, &[threads]));
        }
    }
}
