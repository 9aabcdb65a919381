//! Finishes a plan: drops unused steps, coalesces copies, allocates registers by linear scan, and resolves jumps.

use super::emitter::{Code, Known};
use crate::mask::Mask;
use crate::step::{Action, Atomicity, Class, Reg, RegisterLayout, Registers, Site, SiteKind, Step, TaskStep};
use std::ops::Range;
use warpcheck_ir::Update;

pub fn remove_unused(code: &mut Code, sites: &[Site]) {
    let mut used = vec![false; code.regs.len()];
    let mut kept = vec![false; code.steps.len()];
    // A loop carries uses back to earlier steps, so go over them until nothing is added.
    let mut added = true;
    while std::mem::take(&mut added) {
        for (step, kept) in code.steps.iter().zip(&mut kept).rev() {
            let is_dead = || step.action.is_pure() && !step.outs.iter().any(|out| used[out.index()]);
            if *kept || is_dead() {
                continue;
            }
            for operand in &step.ins {
                used[operand.index()] = true;
            }
            *kept = true;
            added = true;
        }
    }
    let mut kept = kept.into_iter();
    code.steps.retain(|_| kept.next() == Some(true));
    for step in &mut code.steps {
        if has_optional_results(&step.action, sites) && !step.outs.iter().any(|out| used[out.index()]) {
            step.outs.clear();
        }
    }
}

/// Most atomics have no use for the old value, and most tasks none for their token.
fn has_optional_results(action: &Action, sites: &[Site]) -> bool {
    let Some(site) = action.site().map(|index| &sites[index]) else {
        return matches!(action, Action::Task(TaskStep::End));
    };
    // The old value tells the race check whether an exchange succeeded.
    let may_fail = matches!(site.kind, SiteKind::Atomic(Atomicity { update: Update::CompareExchange { .. }, .. }));
    site.kind.writes() && site.origin.is_none() && !may_fail
}

/// `inputs` are the scalars that come right after [`Reg::ZERO`]. They keep their numbers.
pub fn allocate(mut code: Code, inputs: &[Reg]) -> (Vec<Step>, RegisterLayout) {
    coalesce_copies(&mut code);
    code.steps = without_overridden_activations(code.steps);
    let lifetimes = lifetimes(&code);
    let mut layout = assign_registers(&mut code, &lifetimes, inputs);

    // Where each step comes to stand once the marks are gone.
    let mut positions = Vec::with_capacity(code.steps.len() + 1);
    let mut labels = vec![0; code.labels as usize];
    let mut steps = Vec::with_capacity(code.steps.len());
    for step in code.steps {
        positions.push(steps.len());
        match step.action {
            Action::Mark(Some(label)) => labels[label as usize] = steps.len() as u32,
            Action::Mark(None) => {}
            _ => steps.push(step),
        }
    }
    positions.push(steps.len());
    for live in &mut layout.scalar_lifetimes {
        *live = positions[live.start]..positions[live.end];
    }
    for step in &mut steps {
        finish_step(step, &labels);
    }
    (steps, layout)
}

fn finish_step(step: &mut Step, labels: &[u32]) {
    for target in step.action.targets_mut().into_iter().flatten() {
        *target = labels[*target as usize];
    }
    step.inline[0] = step.outs.first().copied().unwrap_or(Reg::ZERO);
    for (inline, &operand) in step.inline[1..].iter_mut().zip(&step.ins) {
        *inline = operand;
    }
    if let Action::Tiling(tiling) = &step.action {
        step.action = Action::Tiles(Box::new(tiling.place(&step.outs, &step.ins)));
    }
}

fn without_overridden_activations(steps: Vec<Step>) -> Vec<Step> {
    let activates = |step: &Step| matches!(step.action, Action::Activate(_));
    let mut kept: Vec<Step> = Vec::with_capacity(steps.len());
    for step in steps {
        if activates(&step) {
            kept.pop_if(|last| activates(last));
        }
        kept.push(step);
    }
    kept
}

/// Where a value is computed only to be copied, computes it in the copy's register.
fn coalesce_copies(code: &mut Code) {
    let count = code.regs.len();
    let mut writes = vec![0u32; count];
    let mut final_read = vec![0; count];
    let mut final_write = vec![0; count];
    for (at, step) in code.steps.iter().enumerate() {
        for out in &step.outs {
            writes[out.index()] += 1;
            final_write[out.index()] = at;
        }
        for operand in &step.ins {
            final_read[operand.index()] = at;
        }
    }

    let mut renamed: Vec<Reg> = (0..count as u32).map(Reg).collect();
    // Unlike the tables above, which cover all the steps, these two cover those before the current one.
    let mut latest_write = vec![None::<usize>; count];
    let mut latest_mention = vec![None; count];
    let mut basic_block_start = 0;
    let mut last_back_edge = 0;
    for (at, step) in code.steps.iter().enumerate() {
        if let (Action::Copy(_), &[to], &[from]) = (&step.action, &step.outs[..], &step.ins[..])
            && let Some(definition) = latest_write[from.index()].filter(|_| writes[from.index()] == 1)
        {
            let computes = &code.steps[definition].action;
            let is_only_use = definition >= basic_block_start && final_read[from.index()] == at;
            // A loop that tests at its bottom has an exit between the two. Past that, the old value must be dead.
            let ends_iteration = definition > last_back_edge
                && final_write[to.index()] == at
                && (1..=definition).contains(&final_read[to.index()]);
            let mentioned = latest_mention[to.index()];
            let is_free = mentioned < Some(definition) || mentioned == Some(definition) && computes.works_in_place();
            if (is_only_use || ends_iteration) && is_free && !matches!(computes, Action::Copy(_)) {
                renamed[from.index()] = to;
            }
        }
        for out in &step.outs {
            latest_write[out.index()] = Some(at);
        }
        for reg in step.outs.iter().chain(&step.ins) {
            latest_mention[reg.index()] = Some(at);
        }
        if step.action.is_control_flow() {
            basic_block_start = at + 1;
        }
        if matches!(step.action, Action::Repeat { .. }) {
            last_back_edge = at;
        }
    }

    for reg in code.steps.iter_mut().flat_map(|step| step.outs.iter_mut().chain(&mut step.ins)) {
        *reg = renamed[reg.index()];
    }
    code.steps.retain(|step| !matches!(step.action, Action::Copy(_)) || step.outs != step.ins);
}

/// The steps from each register's first mention to its last. One that a loop takes from outside lives to the loop's
/// end.
fn lifetimes(code: &Code) -> Vec<Range<usize>> {
    let mut label_at = vec![0; code.labels as usize];
    let mut loops = Vec::new();
    let mut lifetimes = vec![0..0; code.regs.len()];
    for (at, step) in code.steps.iter().enumerate() {
        match step.action {
            Action::Mark(Some(label)) => label_at[label as usize] = at,
            Action::Repeat { head, .. } => loops.push(label_at[head as usize]..at + 1),
            _ => {}
        }
        for reg in step.outs.iter().chain(&step.ins) {
            let live = &mut lifetimes[reg.index()];
            if live.end == 0 {
                live.start = at;
            }
            live.end = at + 1;
        }
    }
    for steps in loops {
        for reg in code.steps[steps.clone()].iter().flat_map(|step| step.outs.iter().chain(&step.ins)) {
            let live = &mut lifetimes[reg.index()];
            if live.start < steps.start {
                live.end = live.end.max(steps.end);
            }
        }
    }
    lifetimes
}

fn assign_registers(code: &mut Code, lifetimes: &[Range<usize>], inputs: &[Reg]) -> RegisterLayout {
    let mut scan = LinearScan {
        layout: RegisterLayout::default(),
        stride: Registers::stride(code.lanes),
        free: Default::default(),
        expiring: vec![Vec::new(); code.steps.len()],
    };
    let mut assigned: Vec<Option<Reg>> = vec![None; code.regs.len()];
    for reg in [Reg::ZERO].iter().chain(inputs) {
        assigned[reg.index()] = Some(scan.take(Class::Scalar, Known::Nothing, 0..0));
    }
    let mut assign = |scan: &mut LinearScan, regs: &mut [Reg]| {
        for reg in regs {
            let info = &mut code.regs[reg.index()];
            let take = || scan.take(info.class, std::mem::take(&mut info.known), lifetimes[reg.index()].clone());
            *reg = *assigned[reg.index()].get_or_insert_with(take);
        }
    };
    for (at, step) in code.steps.iter_mut().enumerate() {
        assign(&mut scan, &mut step.ins);
        if step.action.works_in_place() {
            scan.expire(at);
        }
        assign(&mut scan, &mut step.outs);
        scan.expire(at);
    }
    scan.layout
}

struct LinearScan {
    layout: RegisterLayout,
    stride: usize,
    /// By class. The register freed last is reused first, as it is the likeliest to be in the cache.
    free: [Vec<Reg>; 3],
    /// By step, the registers whose lifetimes end there.
    expiring: Vec<Vec<(Class, Reg)>>,
}

impl LinearScan {
    /// Scalars are cheap and constants are set only once, so those are never reused.
    fn take(&mut self, class: Class, known: Known, live: Range<usize>) -> Reg {
        if class == Class::Scalar {
            self.layout.scalar_lifetimes.push(live);
            return self.add(class, known);
        }
        if matches!(known, Known::Mask(_) | Known::Lanes(_)) {
            return self.add(class, known);
        }
        let reg = self.free[class as usize].pop().unwrap_or_else(|| self.add(class, known));
        self.expiring[live.end - 1].push((class, reg));
        reg
    }

    fn expire(&mut self, at: usize) {
        for (class, reg) in self.expiring[at].drain(..) {
            self.free[class as usize].push(reg);
        }
    }

    fn add(&mut self, class: Class, known: Known) -> Reg {
        let layout = &mut self.layout;
        match class {
            Class::Scalar => {
                layout.scalars.push(if let Known::Scalar(value) = known { value } else { 0 });
                Reg(layout.scalars.len() as u32 - 1)
            }
            Class::Mask => {
                layout.masks.push(if let Known::Mask(mask) = known { *mask } else { Mask::NONE });
                Reg(layout.masks.len() as u32 - 1)
            }
            Class::Lanes => {
                let reg = Reg(layout.lane_chunks as u32);
                layout.lane_chunks += self.stride;
                if let Known::Lanes(values) = known {
                    layout.constant_lanes.push((reg, values));
                }
                reg
            }
        }
    }
}
