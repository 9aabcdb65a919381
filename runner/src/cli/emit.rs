//! `warpcheck emit`.

use super::flags::{ArrayFlags, EngineFlags, KernelFlags};
use super::{notes, terminal};
use crate::gpu::{Capabilities, Gpu};
use crate::{Choices, Report, Result};
use std::path::PathBuf;

/// Show what would run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  warpcheck emit lowered.mlir --to ir")]
pub struct Args {
    /// A file of MLIR or LLVM IR, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The form to show it in
    #[arg(long, default_value = "ir")]
    to: Form,
    #[command(flatten)]
    kernel: KernelFlags,
    #[command(flatten)]
    arrays: ArrayFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// warpcheck's own IR, which the simulator runs
    Ir,
    /// A shader for each launch, for any adapter or for the one that --adapter names
    Wgsl,
}

impl Args {
    pub fn execute(self, report: &mut Report) -> Result<()> {
        let kernel = self.kernel.load(&self.file, &self.arrays)?;
        let constants = kernel.chosen_constants().map(<[u32]>::to_vec);
        notes::choices(&Choices { constants, ..Choices::default() }, report);
        terminal::print(&match self.to {
            Form::Ir => kernel.program.to_string(),
            Form::Wgsl => {
                let engine = self.engine.engine();
                let capabilities = match engine.settings.adapter.as_deref() {
                    None => Capabilities::PORTABLE,
                    name => {
                        let mut gpu = Gpu::open(name)?;
                        gpu.probe_matrices()?;
                        gpu.capabilities
                    }
                };
                engine.shaders(&kernel, &self.arrays.inputs()?, capabilities)?.join("\n")
            }
        })
    }
}
