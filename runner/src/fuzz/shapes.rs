//! Which dynamic dimensions of a kernel must be equal, and which sizes are worth trying.

use crate::inputs::Recipe;
use crate::{Engine, Kernel, Result, Type};
use std::collections::BTreeMap;
use warpcheck_ir::{Op, ParameterKind};

/// The most elements that the dynamic dimensions of one array may multiply to.
const MOST_ELEMENTS: u64 = 1 << 16;
/// With more dynamic dimensions than this, probing would take too long, and all get one size.
const MOST_PROBED: usize = 12;
/// The size at which dimensions are probed.
const PROBE: u64 = 4;

/// A dynamic dimension: a parameter's number, and an axis.
type Dimension = (u32, usize);

/// The dynamic dimensions that fuzzing sizes, in groups that share a size.
pub(super) struct Shapes {
    pub groups: Vec<Vec<Dimension>>,
}

pub(super) fn dynamic_dimensions(recipe: &Recipe) -> Vec<Dimension> {
    let is_free = |number| !recipe.given.contains_key(&number) && !recipe.layouts.contains_key(&number);
    let parameters = recipe.kernel.program.parameters.iter().filter(|parameter| is_free(parameter.number));
    let of_parameter = |parameter: &warpcheck_ir::Parameter| match &parameter.kind {
        ParameterKind::Array { shape, .. } => {
            (0..shape.len()).filter(|&axis| shape[axis].is_none()).map(|axis| (parameter.number, axis)).collect()
        }
        _ => Vec::new(),
    };
    parameters.flat_map(of_parameter).collect()
}

impl Shapes {
    /// Groups each dimension with the fewest others that must grow with it for the kernel to run cleanly.
    pub fn probed(engine: &Engine, recipe: &Recipe) -> Shapes {
        let dimensions = dynamic_dimensions(recipe);
        if dimensions.len() > MOST_PROBED {
            return Shapes { groups: vec![dimensions] };
        }
        let apart = Shapes { groups: dimensions.iter().map(|&dimension| vec![dimension]).collect() };
        let is_clean = |set: u32| {
            let sizes: Vec<u64> = (0..dimensions.len()).map(|index| PROBE + u64::from(set >> index & 1)).collect();
            apart.runs_cleanly(engine, recipe, &sizes).unwrap_or(false)
        };
        let mut sets: Vec<u32> = (1..1 << dimensions.len()).collect();
        sets.sort_by_key(|set| set.count_ones());
        let mut groups: Vec<u32> = Vec::new();
        for index in 0..dimensions.len() {
            let mut holding = sets.iter().copied().filter(|set| set >> index & 1 != 0 && set.count_ones() <= 4);
            let tied = holding.find(|&set| is_clean(set)).unwrap_or((1 << dimensions.len()) - 1);
            let merged = groups.extract_if(.., |group| *group & tied != 0).fold(tied, |merged, group| merged | group);
            groups.push(merged);
        }
        let members = |set: u32| {
            (0..dimensions.len()).filter(|index| set >> index & 1 != 0).map(|index| dimensions[index]).collect()
        };
        Shapes { groups: groups.into_iter().map(members).collect() }
    }

    /// Whether the kernel has no finding at these sizes, and writes the whole of each output that it starts on.
    pub fn runs_cleanly(&self, engine: &Engine, recipe: &Recipe, sizes: &[u64]) -> Result<bool> {
        let options = crate::SimOptions { checks: crate::Checks::ALL, ..engine.settings.sim.clone() };
        let execution = recipe.kernel.execute(self.sized(recipe, sizes).arguments()?, &options, None)?;
        let is_whole = |output: &crate::Output| !output.written || output.array.is_all_written();
        Ok(execution.findings.is_empty() && execution.outputs.iter().all(is_whole))
    }

    /// `recipe`, with a size for each group.
    pub fn sized<'a>(&self, recipe: &Recipe<'a>, sizes: &[u64]) -> Recipe<'a> {
        let size_of: BTreeMap<Dimension, u64> =
            self.groups.iter().zip(sizes).flat_map(|(group, &size)| group.iter().map(move |&at| (at, size))).collect();
        let mut recipe =
            Recipe { dynamic_size: sizes.iter().copied().min().unwrap_or(recipe.dynamic_size), ..recipe.clone() };
        for parameter in &recipe.kernel.program.parameters {
            let ParameterKind::Array { element, shape } = &parameter.kind else { continue };
            let size = |(axis, size): (usize, &Option<u64>)| size.or(size_of.get(&(parameter.number, axis)).copied());
            let layout: Option<(Type, Vec<u64>)> =
                shape.iter().enumerate().map(size).collect::<Option<_>>().map(|shape| (*element, shape));
            recipe.layouts.extend(layout.map(|layout| (parameter.number, layout)));
        }
        recipe
    }

    /// Halves the largest of `sizes` until no array is too large to run hundreds of times.
    pub fn bound(&self, sizes: &mut [u64]) {
        let elements = |sizes: &[u64], number: u32| {
            let factors = self
                .groups
                .iter()
                .zip(sizes)
                .flat_map(|(group, &size)| group.iter().filter(move |at| at.0 == number).map(move |_| size));
            factors.fold(1, u64::saturating_mul)
        };
        while self.groups.iter().flatten().any(|&(number, _)| elements(sizes, number) > MOST_ELEMENTS) {
            sizes.iter_mut().max().into_iter().for_each(|largest| *largest = largest.div_ceil(2));
        }
    }
}

/// The smallest sizes, and those on either side of the subgroups and workgroups of `kernel`, in order.
pub(super) fn boundaries(kernel: &Kernel) -> Vec<u64> {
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
