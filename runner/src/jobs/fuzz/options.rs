//! The options of `fuzz`.

use super::reduction::Reduction;
use crate::inputs::Inputs;
use crate::jobs::watch::Watch;
use crate::kernel::Kernel;
use crate::numerics::Tolerance;
use std::path::Path;

/// The source of the right outputs.
#[derive(Clone, Copy)]
pub enum Oracle<'a> {
    /// Another kernel, on the simulator.
    Kernel(&'a Kernel),
    /// Each output element is this reduction of its row of the first argument.
    Reduction(Reduction),
}

/// A search for a failing input.
#[derive(Clone)]
pub struct Fuzz<'a> {
    pub kernel: &'a Kernel,
    pub oracle: Oracle<'a>,
    /// How many inputs to try.
    pub cases: usize,
    /// Arguments that do not vary.
    pub inputs: Inputs,
    /// For [`Oracle::Kernel`]. By default, what the kernels' rounding can explain.
    pub tolerance: Option<Tolerance>,
    /// Whether IREE's push constants vary with the sizes.
    pub vary_constants: bool,
    /// A folder for the shrunk failure, as a case.
    pub save: Option<&'a Path>,
    /// Values of the kernel to show, on the shrunk failure, or else on the first input.
    pub watch: Option<Watch>,
}

impl<'a> Fuzz<'a> {
    pub const CASES: usize = 256;

    pub fn new(kernel: &'a Kernel, oracle: Oracle<'a>) -> Fuzz<'a> {
        Fuzz {
            kernel,
            oracle,
            cases: Fuzz::CASES,
            inputs: Inputs::new(),
            tolerance: None,
            vary_constants: true,
            save: None,
            watch: None,
        }
    }
}
