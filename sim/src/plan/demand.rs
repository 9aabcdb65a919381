//! A backward analysis of the lanes in which each register's value is needed, for the race check.

use super::emitter::{Code, Known};
use crate::mask::Mask;
use crate::step::{Action, Reg, Site, SiteKind, Step};
use warpcheck_ir::Space;

/// Fills in [`Site::demanded_lanes`] and [`crate::step::Atomicity::result_is_polled`].
pub fn annotate(code: &Code, sites: &mut [Site], shuffles_scalars: bool) {
    let accesses = || code.steps.iter().filter_map(|step| Some((step.action.site()?, step)));
    if sites.iter().any(|site| site.kind == SiteKind::Load && site.observed) {
        let demand = solve(code, used_operands);
        for (index, step) in accesses() {
            let site = &mut sites[index];
            let users = demand_of(&demand, site.loaded(step).values) & site.reach;
            if site.kind == SiteKind::Load && users != site.reach && !(site.uniform && shuffles_scalars) {
                site.demanded_lanes = Some(Box::new(users));
            }
        }
    }
    if sites.iter().any(|site| site.kind.is_atomic()) {
        let demand = solve(code, |step| deciding_operands(step, sites));
        for (index, step) in accesses() {
            let polls = !demand_of(&demand, sites[index].loaded(step).values).is_empty();
            if let SiteKind::Atomic(atomic) = &mut sites[index].kind {
                atomic.result_is_polled = polls;
            }
        }
    }
}

/// A check of definedness is not a use; the op that it guards is.
fn used_operands(step: &Step) -> &[Reg] {
    if matches!(step.action, Action::Use { .. } | Action::AssumeNone) { &[] } else { &step.ins }
}

/// The operands that may decide which accesses the thread, or another of its workgroup, goes on to make.
fn deciding_operands<'a>(step: &'a Step, sites: &[Site]) -> &'a [Reg] {
    match step.action.site().map(|index| sites[index].buffer) {
        Some(Some((_, Space::Global))) => &step.ins[..Site::ADDRESS_OPERANDS],
        Some(_) => &step.ins,
        None if step.action.is_control_flow() || matches!(step.action, Action::Wait(_)) => &step.ins,
        None => &[],
    }
}

fn demand_of(demand: &[Mask], regs: &[Reg]) -> Mask {
    regs.iter().fold(Mask::NONE, |lanes, reg| lanes | demand[reg.index()])
}

/// For each register, the lanes whose values may reach one of the `roots` of a step that has an effect.
fn solve<'a>(code: &'a Code, roots: impl Fn(&'a Step) -> &'a [Reg]) -> Vec<Mask> {
    let mut demand = vec![Mask::NONE; code.regs.len()];
    // A loop carries demand back to earlier steps, so go over them until nothing is added.
    let mut added = true;
    while std::mem::take(&mut added) {
        for step in code.steps.iter().rev() {
            let results = demand_of(&demand, &step.outs);
            let (operands, lanes) = match &step.action {
                action if action.is_lane_local() => (&step.ins[..], results & *step.reach),
                action if action.is_pure() && results.is_empty() => continue,
                action if action.is_pure() => (&step.ins[..], *step.reach),
                _ => (roots(step), *step.reach),
            };
            for (position, operand) in operands.iter().enumerate() {
                let lanes = lanes & chosen_lanes(code, step, position);
                added |= !demand[operand.index()].covers(&lanes);
                demand[operand.index()] = demand[operand.index()] | lanes;
            }
        }
    }
    demand
}

/// The lanes in which a step may look at this operand.
fn chosen_lanes(code: &Code, step: &Step, position: usize) -> Mask {
    if !matches!(step.action, Action::Select) {
        return Mask::ALL;
    }
    match (&code.regs[step.ins[0].index()].known, position) {
        (Known::Mask(holds) | Known::Within(holds), 1) => **holds,
        (Known::Mask(holds), 2) => Mask::ALL - **holds,
        _ => Mask::ALL,
    }
}
