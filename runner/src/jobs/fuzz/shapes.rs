//! Which dynamic dimensions of a kernel must be equal, and which sizes are worth trying.

use crate::array::ArrayType;
use crate::diagnostic::Result;
use crate::engine::{Engine, Output, SimOptions};
use crate::inputs::InputPlan;
use crate::kernel::Kernel;
use warpcheck_ir::{Op, ParameterKind};
use warpcheck_sim::Checks;

/// The most elements that the dynamic dimensions of one array may multiply to.
const MAX_ELEMENTS: u64 = 1 << 16;
/// With more dynamic dimensions than this, probing would take too long, and all get one size.
const MAX_PROBED: usize = 12;
/// The size at which dimensions are probed.
const PROBE_SIZE: u64 = 4;

/// A dynamic dimension of the parameter with this number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Dimension {
    pub parameter: u32,
    pub axis: usize,
}

/// The dynamic dimensions that fuzzing sizes, in groups that share a size.
pub(super) struct Shapes {
    pub groups: Vec<Vec<Dimension>>,
}

pub(super) fn dynamic_dimensions(plan: &InputPlan) -> Vec<Dimension> {
    let mut dimensions = Vec::new();
    for parameter in &plan.kernel.program.parameters {
        let number = parameter.number;
        if let ParameterKind::Array { shape, .. } = &parameter.kind
            && !plan.given.contains_key(&number)
            && !plan.array_types.contains_key(&number)
        {
            let axes = (0..shape.len()).filter(|&axis| shape[axis].is_none());
            dimensions.extend(axes.map(|axis| Dimension { parameter: number, axis }));
        }
    }
    dimensions
}

impl Shapes {
    /// Groups each dimension with the fewest others that must grow with it for the kernel to run cleanly.
    pub fn probed(engine: &Engine, plan: &InputPlan) -> Shapes {
        let dimensions = dynamic_dimensions(plan);
        if dimensions.len() > MAX_PROBED {
            return Shapes { groups: vec![dimensions] };
        }
        // A set of dimensions is a bit mask.
        let apart = Shapes { groups: dimensions.iter().map(|&dimension| vec![dimension]).collect() };
        let can_grow = |set: u32| {
            let sizes: Vec<u64> = (0..dimensions.len()).map(|index| PROBE_SIZE + u64::from(set >> index & 1)).collect();
            apart.runs_cleanly(engine, plan, &sizes).unwrap_or(false)
        };
        let mut sets: Vec<u32> = (1..1 << dimensions.len()).collect();
        sets.sort_by_key(|set| set.count_ones());
        let mut groups: Vec<u32> = Vec::new();
        for index in 0..dimensions.len() {
            let mut holding = sets.iter().copied().filter(|set| set >> index & 1 != 0 && set.count_ones() <= 4);
            let tied = holding.find(|&set| can_grow(set)).unwrap_or((1 << dimensions.len()) - 1);
            let merged = groups.extract_if(.., |group| *group & tied != 0).fold(tied, |merged, group| merged | group);
            groups.push(merged);
        }
        let members = |set: u32| {
            (0..dimensions.len()).filter(|index| set >> index & 1 != 0).map(|index| dimensions[index]).collect()
        };
        Shapes { groups: groups.into_iter().map(members).collect() }
    }

    /// Whether the kernel has no finding at these sizes, and writes the whole of each output.
    pub fn runs_cleanly(&self, engine: &Engine, plan: &InputPlan, sizes: &[u64]) -> Result<bool> {
        let options = SimOptions { checks: Checks::ALL, ..engine.settings.sim.clone() };
        let execution = plan.kernel.simulate(self.sized(plan, sizes).arguments()?, &options)?;
        let is_whole = |output: &Output| !output.written || output.array.is_all_written();
        Ok(execution.findings.is_empty() && execution.outputs.iter().all(is_whole))
    }

    /// `plan`, with a size for each group.
    pub fn sized<'a>(&self, plan: &InputPlan<'a>, sizes: &[u64]) -> InputPlan<'a> {
        let size_of = |dimension| self.groups.iter().position(|group| group.contains(&dimension)).map(|at| sizes[at]);
        let mut plan =
            InputPlan { dynamic_size: sizes.iter().copied().min().unwrap_or(plan.dynamic_size), ..plan.clone() };
        for parameter in &plan.kernel.program.parameters {
            let ParameterKind::Array { element, shape } = &parameter.kind else { continue };
            let size = |axis: usize| shape[axis].or(size_of(Dimension { parameter: parameter.number, axis }));
            if let Some(shape) = (0..shape.len()).map(size).collect() {
                plan.array_types.insert(parameter.number, ArrayType { element: *element, shape });
            }
        }
        plan
    }

    /// Halves the largest of `sizes` until no array is too large to run hundreds of times.
    pub fn limit(&self, sizes: &mut [u64]) {
        while self.groups.iter().flatten().any(|dimension| self.elements(dimension.parameter, sizes) > MAX_ELEMENTS) {
            let largest = sizes.iter_mut().max().expect("each group has a size");
            *largest = largest.div_ceil(2);
        }
    }

    /// The product of one parameter's dynamic dimensions.
    fn elements(&self, parameter: u32, sizes: &[u64]) -> u64 {
        let mut elements = 1u64;
        for (group, &size) in self.groups.iter().zip(sizes) {
            let count = group.iter().filter(|dimension| dimension.parameter == parameter).count();
            elements = elements.saturating_mul(size.saturating_pow(count as u32));
        }
        elements
    }
}

/// The smallest sizes, and those on either side of the subgroups and workgroups of `kernel`, in order.
pub(super) fn boundary_sizes(kernel: &Kernel) -> Vec<u64> {
    let host = &kernel.program.host;
    let mut edges = vec![2, 4, 8, 16, 32, 64];
    host.body.walk(&mut |inst| {
        if let Op::Launch(launch) = &inst.op {
            let threads =
                launch.block.iter().map(|&size| host.constant(size).unwrap_or(1)).fold(1, u64::saturating_mul);
            edges.extend([1, 2, 3, 4].map(|multiple| threads.clamp(1, 1024) * multiple));
        }
    });
    let mut sizes: Vec<u64> =
        edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]).filter(|&size| size > 0).collect();
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}
