//! How an engine runs kernels.

use serde::{Deserialize, Serialize};
use warpcheck_sim::Checks;
pub use warpcheck_sim::Options as SimOptions;

/// `options` with the checks off, for a run of which only the values or the counts matter.
pub(crate) fn without_checks(options: &SimOptions) -> SimOptions {
    SimOptions { checks: Checks::NONE, ..options.clone() }
}

/// What runs the launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// The simulator, with its checks.
    #[default]
    Sim,
    /// A GPU, through wgpu.
    Gpu,
}

impl Backend {
    pub const ALL: [Backend; 2] = [Backend::Sim, Backend::Gpu];

    pub fn name(self) -> &'static str {
        match self {
            Backend::Sim => "sim",
            Backend::Gpu => "gpu",
        }
    }
}

/// How to run things.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub backend: Backend,
    /// A part of the name of the adapter to use.
    pub adapter: Option<String>,
    /// The seed of all random inputs.
    pub seed: u64,
    /// Whether long work shows its progress on standard error.
    pub progress: bool,
    /// Without a timeout, a run gets 60 seconds, and 2 more for each MiB of its arguments.
    pub sim: SimOptions,
}
