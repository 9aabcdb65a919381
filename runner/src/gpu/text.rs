//! Collects a program's shaders, with no adapter.

use warpcheck_ir::{Result, SpecialisedKernel};
use warpcheck_shaders::Capabilities;
use warpcheck_sim::{Device, Launched};

/// A device that runs nothing, and keeps each distinct shader that it was asked to run.
pub struct ShaderText<'a> {
    source: &'a str,
    capabilities: Capabilities,
    pub shaders: Vec<String>,
}

impl<'a> ShaderText<'a> {
    /// The shaders' comments will quote `source`.
    pub fn new(source: &'a str, capabilities: Capabilities) -> ShaderText<'a> {
        ShaderText { source, capabilities, shaders: Vec::new() }
    }
}

impl Device for ShaderText<'_> {
    fn upload(&mut self, _: u32, _: Vec<u8>) {}

    fn launch(&mut self, kernel: &SpecialisedKernel) -> Result<Launched> {
        let wgsl = warpcheck_shaders::write(kernel, &self.capabilities, self.source)?.wgsl;
        if !self.shaders.contains(&wgsl) {
            self.shaders.push(wgsl);
        }
        Ok(Launched::default())
    }

    fn download(&mut self, _: u32) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn release(&mut self, _: u32) {}
}
