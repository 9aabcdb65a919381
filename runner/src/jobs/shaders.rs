//! Writes the shaders that a GPU would run.

use crate::diagnostic::Result;
use crate::engine::{Engine, without_checks};
use crate::gpu::{Capabilities, ShaderText};
use crate::inputs::{Fit, InputPlan, Inputs};
use crate::kernel::Kernel;

impl Engine {
    /// The WGSL of each distinct launch that `kernel` makes on these inputs.
    pub fn shaders(&self, kernel: &Kernel, inputs: &Inputs, capabilities: Capabilities) -> Result<Vec<String>> {
        let mut text = ShaderText::new(kernel.source.text(), capabilities);
        let options = without_checks(&self.settings.sim);
        let guess = Fit::guess_for(&InputPlan::new(kernel, inputs, &self.settings), &options)?;
        guess.kernel().execute(guess.plan().arguments()?, &options, Some(&mut text))?;
        Ok(text.shaders)
    }
}
