//! The sentence that says what a clean run covered.

use crate::diagnostic::counted;
use crate::engine::{Backend, Coverage, Execution};
use warpcheck_ir::FindingKind;
use warpcheck_sim::Checks;

impl Execution {
    /// What ran, for which chip, with which chosen values, and what was looked for. It is for a run with no findings.
    pub fn clean_verdict(&self) -> String {
        let coverage = &self.coverage;
        let mut text = format!("ran {}{}", coverage.function, launch_text(coverage));
        match coverage.launch.target {
            Some(target) => text += &format!(" on {}", target.name),
            None => text += " on no particular chip",
        }
        if !self.choices.is_empty() {
            text += &format!(", and chose {}", self.choices);
        }
        text += &format!("; {}", checks_text(coverage));
        match coverage.expected_outputs {
            0 => text,
            1 => text + ", and 1 output is as expected",
            count => text + &format!(", and {count} outputs are as expected"),
        }
    }
}

fn launch_text(Coverage { launch, kernels, .. }: &Coverage) -> String {
    let subgroups = launch.subgroup_size.map(|size| format!("subgroups of {size}")).unwrap_or_default();
    match (launch.grid, launch.block) {
        (Some(grid), Some(block)) => format!(" (grid {}, block {}, {subgroups})", sizes(grid), sizes(block)),
        (None, Some(block)) => format!(" (block {}, {subgroups})", sizes(block)),
        (_, None) if *kernels == 0 => String::new(),
        (_, None) => format!(" (a host function with {})", counted(*kernels, "kernel")),
    }
}

/// As `--grid` takes them.
fn sizes(sizes: [u32; 3]) -> String {
    let rank = sizes.iter().rposition(|&size| size != 1).map_or(1, |last| last + 1);
    sizes[..rank].iter().map(u32::to_string).collect::<Vec<_>>().join("x")
}

fn checks_text(coverage: &Coverage) -> String {
    if coverage.backend == Backend::Gpu {
        return "no check watches a kernel on a GPU".to_owned();
    }
    let is_chosen = |kind: &FindingKind| coverage.checks.has(*kind) && !Checks::NONE.has(*kind);
    let chosen: Vec<&str> = FindingKind::ALL.into_iter().filter(is_chosen).map(FindingKind::name).collect();
    match chosen[..] {
        _ if coverage.checks == Checks::ALL => "the checks found nothing".to_owned(),
        [] => "the checks were off".to_owned(),
        _ => format!("the checks for {} found nothing, and the others were off", chosen.join(", ")),
    }
}
