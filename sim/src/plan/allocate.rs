//! Finishes a plan: drops unused steps and copies, gives each virtual register a real one, and resolves jumps.

use super::sym::Known;
use super::{Action, Class, Plan, Planner, Reg, Step};
use crate::exec::MatrixStep;
use crate::mask::{CHUNK, Mask};

impl Planner<'_, '_> {
    pub(super) fn finish(mut self) -> Plan {
        self.remove_unused();
        self.remove_copies();
        let ends = self.lifetime_ends();
        let mut plan = Plan {
            steps: Vec::new(),
            sites: std::mem::take(&mut self.sites),
            scalars: Vec::new(),
            masks: Vec::new(),
            constant_lanes: Vec::new(),
            lane_chunks: 0,
            workgroup_id: self.workgroup_id,
            can_wait: self.can_wait,
            has_doubtful_barrier: self.has_doubtful_barrier,
        };
        self.assign_registers(&ends, &mut plan);
        plan.steps = resolve_labels(self.steps, self.labels);
        for step in &mut plan.steps {
            step.first[0] = step.outs.first().copied().unwrap_or(Reg::ZERO);
            step.first[1..].iter_mut().zip(&step.ins).for_each(|(first, &reg)| *first = reg);
            if let Action::Matrix(matrix) = &step.action
                && let MatrixStep::Tiled(tiling) = &**matrix
            {
                step.action = Action::Tiles(Box::new(tiling.place(&step.outs, &step.ins)));
            }
        }
        plan
    }

    fn remove_unused(&mut self) {
        let (mut used, mut kept) = (vec![false; self.regs.len()], vec![false; self.steps.len()]);
        // A loop carries uses back to earlier steps, so go over it until nothing is added.
        let mut added = true;
        while std::mem::take(&mut added) {
            for (step, kept) in self.steps.iter().zip(&mut kept).rev() {
                if !*kept && (!step.action.is_pure() || step.outs.iter().any(|out| used[out.index()])) {
                    step.ins.iter().for_each(|reg| used[reg.index()] = true);
                    (*kept, added) = (true, true);
                }
            }
        }
        let mut kept = kept.into_iter();
        self.steps.retain(|_| kept.next() == Some(true));
        // Most atomics have no use for the old value.
        for step in self.steps.iter_mut().filter(|step| step.outs.iter().all(|out| !used[out.index()])) {
            if let Action::Access(site) = step.action
                && self.sites[site as usize].kind.writes()
                && self.sites[site as usize].origin.is_none()
            {
                step.outs.clear();
            }
        }
    }

    /// Where a value is computed only to be copied, computes it in the copy's place.
    fn remove_copies(&mut self) {
        let count = self.regs.len();
        let (mut writes, mut last_read) = (vec![0u32; count], vec![0; count]);
        for (at, step) in self.steps.iter().enumerate() {
            step.outs.iter().for_each(|reg| writes[reg.index()] += 1);
            step.ins.iter().for_each(|reg| last_read[reg.index()] = at);
        }
        let mut renamed: Vec<Reg> = (0..count as u32).map(Reg).collect();
        let (mut written_at, mut touched_at, mut straight_from) = (vec![None::<usize>; count], vec![None; count], 0);
        for (at, step) in self.steps.iter().enumerate() {
            if let (Action::Copy(_), &[to], &[from]) = (&step.action, &step.outs[..], &step.ins[..])
                && let Some(source) = written_at[from.index()].filter(|&source| source >= straight_from)
                && (writes[from.index()], last_read[from.index()]) == (1, at)
                && !matches!(self.steps[source].action, Action::Copy(_))
                && (touched_at[to.index()] < Some(source)
                    || touched_at[to.index()] == Some(source) && self.steps[source].action.works_in_place())
            {
                renamed[from.index()] = to;
            }
            step.outs.iter().for_each(|reg| written_at[reg.index()] = Some(at));
            step.outs.iter().chain(&step.ins).for_each(|reg| touched_at[reg.index()] = Some(at));
            if step.action.steers() {
                straight_from = at + 1;
            }
        }
        for step in &mut self.steps {
            step.outs.iter_mut().chain(&mut step.ins).for_each(|reg| *reg = renamed[reg.index()]);
        }
        self.steps.retain(|step| !matches!(step.action, Action::Copy(_)) || step.outs != step.ins);
    }

    /// The last step at which each register is needed. One that a loop uses from before it is needed to the loop's end.
    fn lifetime_ends(&self) -> Vec<usize> {
        let (mut label_at, mut loops) = (vec![0; self.labels as usize], Vec::new());
        let (mut starts, mut ends) = (vec![usize::MAX; self.regs.len()], vec![0; self.regs.len()]);
        for (at, step) in self.steps.iter().enumerate() {
            match step.action {
                Action::Mark(Some(label)) => label_at[label as usize] = at,
                Action::Repeat { head, .. } => loops.push(label_at[head as usize]..at),
                _ => {}
            }
            for reg in step.outs.iter().chain(&step.ins) {
                (starts[reg.index()], ends[reg.index()]) = (starts[reg.index()].min(at), at);
            }
        }
        for span in loops {
            for reg in self.steps[span.clone()].iter().flat_map(|step| step.outs.iter().chain(&step.ins)) {
                if starts[reg.index()] < span.start {
                    ends[reg.index()] = ends[reg.index()].max(span.end);
                }
            }
        }
        ends
    }

    fn assign_registers(&mut self, ends: &[usize], plan: &mut Plan) {
        let chunks = self.padded_lanes() / CHUNK;
        let mut real: Vec<Option<Reg>> = vec![None; self.regs.len()];
        // The zero and the workgroup's id keep their numbers.
        for reg in [Reg::ZERO].into_iter().chain(self.workgroup_id) {
            real[reg.index()] = Some(reg);
            plan.scalars.push(0);
        }
        // The register freed last is reused first, as it is the likeliest to be in the cache.
        let mut free: [Vec<Reg>; 3] = Default::default();
        let mut ending: Vec<Vec<(Class, Reg)>> = vec![Vec::new(); self.steps.len()];
        for (at, step) in self.steps.iter_mut().enumerate() {
            let shares = step.action.works_in_place();
            for (i, regs) in [&mut step.ins, &mut step.outs].into_iter().enumerate() {
                if i == 1 && shares {
                    ending[at].drain(..).for_each(|(class, reg)| free[class as usize].push(reg));
                }
                for reg in regs {
                    let (info, end) = (&mut self.regs[reg.index()], ends[reg.index()]);
                    *reg = *real[reg.index()].get_or_insert_with(|| {
                        let known = std::mem::replace(&mut info.known, Known::Nothing);
                        if info.class == Class::Scalar || matches!(known, Known::Mask(_) | Known::Lanes(_)) {
                            return new_register(plan, info.class, known, chunks);
                        }
                        let reg = free[info.class as usize]
                            .pop()
                            .unwrap_or_else(|| new_register(plan, info.class, known, chunks));
                        ending[end].push((info.class, reg));
                        reg
                    });
                }
            }
            ending[at].drain(..).for_each(|(class, reg)| free[class as usize].push(reg));
        }
    }
}

fn new_register(plan: &mut Plan, class: Class, known: Known, chunks: usize) -> Reg {
    match class {
        Class::Scalar => {
            plan.scalars.push(if let Known::Scalar(value) = known { value } else { 0 });
            Reg(plan.scalars.len() as u32 - 1)
        }
        Class::Mask => {
            plan.masks.push(if let Known::Mask(mask) = known { *mask } else { Mask::NONE });
            Reg(plan.masks.len() as u32 - 1)
        }
        Class::Lanes => {
            let reg = Reg(plan.lane_chunks as u32);
            // At an odd distance, the same lanes of many registers fall into different sets of the cache.
            plan.lane_chunks += chunks | 1;
            if let Known::Lanes(values) = known {
                plan.constant_lanes.push((reg, values));
            }
            reg
        }
    }
}

fn resolve_labels(marked: Vec<Step>, labels: u32) -> Vec<Step> {
    let (mut steps, mut targets) = (Vec::with_capacity(marked.len()), vec![0; labels as usize]);
    let activates = |step: &Step| matches!(step.action, Action::Activate(_));
    let mut marked = marked.into_iter().peekable();
    while let Some(step) = marked.next() {
        let is_overridden = activates(&step) && marked.peek().is_some_and(activates);
        match step.action {
            Action::Mark(label) => label.into_iter().for_each(|label| targets[label as usize] = steps.len() as u32),
            _ if is_overridden => {}
            _ => steps.push(step),
        }
    }
    for target in steps.iter_mut().flat_map(|step| step.action.targets_mut()).flatten() {
        *target = targets[*target as usize];
    }
    steps
}
