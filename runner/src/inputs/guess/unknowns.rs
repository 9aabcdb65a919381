//! The numbers that warpcheck has to guess, and how values for them become arguments.

use crate::array::{Array, IntegerUse};
use crate::diagnostic::Result;
use crate::engine::AvoidedFinding;
use crate::inputs::plan::{FLOAT_UNIT, GuessedArguments, InputPlan};
use crate::kernel::{Dimension, Kernel, Launch, dynamic_dimensions, is_scalar, parameter_values};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use std::collections::hash_map::Entry;
use warpcheck_ir::{Parameter, ParameterKind, Value};

/// The largest value that is tried for a push constant.
const LARGEST_CONSTANT: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Unknown {
    Dimension(Dimension),
    /// One of IREE's push constants that stands for a size.
    Constant {
        ordinal: usize,
        range: ConstantRange,
    },
    /// The scalar at this index among the parameters, which is an index, a count, or in a condition that is checked.
    Scalar {
        index: usize,
    },
    /// The bound of the random indices in the array at this index.
    IndexBound {
        index: usize,
    },
}

/// The values that a kernel's assumptions allow a push constant.
#[derive(Clone, Copy)]
pub(super) struct ConstantRange {
    least: u64,
    greatest: u64,
    step: u64,
}

/// All unknowns of a plan. An *assignment* has a value for each in order, and may end after the sizes.
#[derive(Clone)]
pub(crate) struct Unknowns<'a> {
    pub(super) plan: InputPlan<'a>,
    /// The sizes, which are the dimensions and the push constants, come first.
    pub(super) all: Vec<Unknown>,
    pub size_count: usize,
}

/// An assignment, ready to be added to a plan.
#[derive(Clone)]
pub(crate) struct Guess<'a> {
    plan: InputPlan<'a>,
    /// The kernel with other push constants.
    relowered: Option<Kernel>,
}

impl Guess<'_> {
    pub fn plan(&self) -> InputPlan<'_> {
        InputPlan { kernel: self.kernel(), ..self.plan.clone() }
    }

    pub fn kernel(&self) -> &Kernel {
        self.relowered.as_ref().unwrap_or(self.plan.kernel)
    }
}

impl<'a> Unknowns<'a> {
    pub fn of(plan: &InputPlan<'a>) -> Unknowns<'a> {
        Unknowns::with_constants(plan, constant_unknowns(plan.kernel).unwrap_or_default())
    }

    /// The push constants stay as they are.
    pub fn without_constants(plan: &InputPlan<'a>) -> Unknowns<'a> {
        Unknowns::with_constants(plan, Vec::new())
    }

    fn with_constants(plan: &InputPlan<'a>, constants: Vec<Unknown>) -> Unknowns<'a> {
        let parameters = &plan.kernel.program.parameters;
        let is_open = |parameter: &Parameter| plan.random_inputs && !plan.given.contains_key(&parameter.number);
        let mut all = constants;
        for dimension in dynamic_dimensions(&plan.kernel.program) {
            let parameter = &parameters[dimension.index];
            if is_open(parameter) && !plan.array_types.contains_key(&parameter.number) {
                all.push(Unknown::Dimension(dimension));
            }
        }
        let size_count = all.len();

        let uses = LazyCell::new(|| plan.integer_uses());
        for (index, array_type) in plan.random_types().into_iter().enumerate() {
            let Some(array_type) = array_type.filter(|_| is_open(&parameters[index])) else { continue };
            let is_scalar = is_scalar(&parameters[index]);
            let is_integer = !array_type.element.is_float();
            if !is_scalar && !is_integer {
                continue;
            }
            match uses[index] {
                IntegerUse::Count if is_scalar => all.push(Unknown::Scalar { index }),
                IntegerUse::Below(_) if is_scalar && is_integer => all.push(Unknown::Scalar { index }),
                IntegerUse::Below(_) if is_integer => all.push(Unknown::IndexBound { index }),
                _ => {}
            }
        }
        Unknowns { plan: plan.clone(), all, size_count }
    }

    pub fn parameter_count(&self) -> usize {
        self.plan.kernel.program.parameters.len()
    }

    pub(super) fn is_size(&self, number: usize) -> bool {
        number < self.size_count
    }

    pub(super) fn is_constant(&self, number: usize) -> bool {
        matches!(self.all[number], Unknown::Constant { .. })
    }

    /// The dimension that the unknown `number` is, unless it is something else.
    pub fn dimension(&self, number: usize) -> Option<Dimension> {
        if let Unknown::Dimension(dimension) = self.all[number] { Some(dimension) } else { None }
    }

    /// Whether its value can be too large or too small by itself, and not only relative to another unknown. IREE's
    /// kernels must accept any push constants that their assumptions allow, unless the user gave buffers or a grid that
    /// the constants have to suit.
    pub(super) fn has_absolute_scale(&self, number: usize) -> bool {
        !self.is_constant(number) || !self.plan.given.is_empty() || self.plan.kernel.has_given_grid()
    }

    /// The least change of an unknown that its kernel allows.
    pub(super) fn step(&self, number: usize) -> u64 {
        if let Unknown::Constant { range, .. } = self.all[number] { range.step } else { 1 }
    }

    /// The least value from `wanted` on that the kernel allows, or else the greatest.
    pub(super) fn nearest(&self, number: usize, wanted: u64) -> u64 {
        match self.all[number] {
            Unknown::Constant { range, .. } => wanted.clamp(range.least, range.greatest).next_multiple_of(range.step),
            Unknown::Dimension(_) | Unknown::IndexBound { .. } => wanted.max(1),
            Unknown::Scalar { .. } => wanted,
        }
    }

    /// The assignment in which every size is as near to `size` as it may be.
    pub fn uniform(&self, size: u64) -> Vec<u64> {
        (0..self.size_count).map(|number| self.nearest(number, size)).collect()
    }

    /// The number of each unknown that is a value of the host function, with that value.
    pub(super) fn seeds(&self, kernel: &Kernel) -> Vec<(usize, Value)> {
        let values = parameter_values(&kernel.program);
        let dimensions = dynamic_dimensions(&kernel.program);
        let value = |unknown: &Unknown| match *unknown {
            Unknown::Dimension(wanted) => {
                dimensions.iter().find(|it| it.index == wanted.index && it.axis == wanted.axis).map(|it| it.size)
            }
            Unknown::Scalar { index } | Unknown::IndexBound { index } => Some(values[index]),
            Unknown::Constant { .. } => None,
        };
        self.all.iter().enumerate().filter_map(|(number, unknown)| Some((number, value(unknown)?))).collect()
    }

    pub fn assign(&self, assignment: &[u64], avoided: Option<AvoidedFinding>) -> Result<Guess<'a>> {
        let kernel = self.plan.kernel;
        let mut guessed = GuessedArguments { avoided, ..GuessedArguments::default() };
        let mut constants = kernel.launch.constants.clone().unwrap_or_default();
        for (unknown, &value) in self.all.iter().zip(assignment) {
            match *unknown {
                Unknown::Dimension(Dimension { index, axis, .. }) => {
                    let declared = || declared_shape(&kernel.program.parameters[index]);
                    guessed.shapes.entry(index).or_insert_with(declared)[axis] = value;
                }
                Unknown::Constant { ordinal, .. } => constants[ordinal] = value as u32,
                Unknown::Scalar { index } | Unknown::IndexBound { index } => {
                    _ = guessed.magnitudes.insert(index, value)
                }
            }
        }
        let is_changed = kernel.launch.constants.as_ref().is_some_and(|old| *old != constants);
        let relowered = if is_changed { Some(kernel.with_chosen_constants(constants)?) } else { None };
        Ok(Guess { plan: InputPlan { guessed, ..self.plan.clone() }, relowered })
    }

    /// `assignment`, with the values that `arguments` show for the unknowns that it leaves out.
    pub(super) fn completed(&self, assignment: &[u64], arguments: &[Array]) -> Vec<u64> {
        let mut values = assignment.to_vec();
        for unknown in &self.all[assignment.len()..] {
            values.push(match *unknown {
                Unknown::Scalar { index } if arguments[index].element().is_float() => {
                    (arguments[index].value(0) / FLOAT_UNIT) as u64
                }
                Unknown::Scalar { index } => arguments[index].bits(0),
                Unknown::IndexBound { index } => arguments[index].values().fold(0.0, f64::max) as u64 + 1,
                Unknown::Dimension(_) | Unknown::Constant { .. } => unreachable!("an assignment has every size"),
            });
        }
        values
    }

    /// What the user would call the unknown `number`.
    pub(super) fn name(&self, number: usize) -> String {
        let parameters = &self.plan.kernel.program.parameters;
        match self.all[number] {
            Unknown::Dimension(dimension) => format!("the shape of {}", parameters[dimension.index].name),
            Unknown::Constant { .. } => "the push constants".to_owned(),
            Unknown::Scalar { index } | Unknown::IndexBound { index } => parameters[index].name.clone(),
        }
    }
}

/// With 0 for each dynamic dimension.
fn declared_shape(parameter: &Parameter) -> Vec<u64> {
    match &parameter.kind {
        ParameterKind::Array { shape, .. } => shape.iter().map(|size| size.unwrap_or(0)).collect(),
        _ => Vec::new(),
    }
}

/// The push constants that stand for sizes. They are found by lowering the kernel with different values of
/// `Launch::dynamic_size`, and seeing which constants change.
fn constant_unknowns(kernel: &Kernel) -> Option<Vec<Unknown>> {
    let count = kernel.chosen_constants()?.len();
    let mut by_size: FxHashMap<u64, Vec<u32>> = FxHashMap::default();
    let mut nearest = |ordinal: usize, size: u64| {
        if let Entry::Vacant(entry) = by_size.entry(size) {
            let lowered = kernel.relowered(|launch| Launch { dynamic_size: Some(size), ..launch }).ok()?;
            entry.insert(lowered.launch.constants?);
        }
        Some(u64::from(by_size[&size][ordinal]))
    };
    let mut unknowns = Vec::new();
    for ordinal in 0..count {
        let least = nearest(ordinal, 1)?;
        let greatest = nearest(ordinal, LARGEST_CONSTANT)?;
        if least < greatest {
            let step = nearest(ordinal, least + 1)?.saturating_sub(least).max(1);
            unknowns.push(Unknown::Constant { ordinal, range: ConstantRange { least, greatest, step } });
        }
    }
    Some(unknowns)
}
