//! Writes the shaders that a GPU would run.

use crate::diagnostic::Result;
use crate::engine::{Engine, SimOptions};
use crate::gpu::{Capabilities, ShaderText};
use crate::inputs::{Fit, InputPlan, Inputs};
use crate::kernel::Kernel;
use warpcheck_sim::Checks;

impl Engine {
    /// The WGSL of each distinct launch that `kernel` makes on these inputs.
    pub fn shaders(&self, kernel: &Kernel, inputs: &Inputs, capabilities: Capabilities) -> Result<Vec<String>> {
        let mut text = ShaderText::new(kernel.source.text(), capabilities);
        let options = SimOptions { checks: Checks::NONE, ..self.settings.sim.clone() };
        let guess = Fit::guess_for(&InputPlan::new(kernel, inputs, &self.settings), &options)?;
        guess.kernel().execute(guess.plan().arguments()?, &options, Some(&mut text))?;
        Ok(text.shaders)
    }
}
