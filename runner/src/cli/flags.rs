//! The flags that commands share.

use super::values::{self, Constants};
use crate::{Backend, Case, Checks, Engine, Error, Inputs, Kernel, Key, Launch, Result};
use crate::{Limits, ParameterFile, Selection, Settings, SimOptions, Source, Target, TensorMapArgument, Tolerance};
use clap::Args;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

/// How to read a file and launch its kernel.
#[derive(Args)]
#[command(next_help_heading = "Launch (by default, what the IR says)")]
pub struct KernelFlags {
    /// The function to run [default: main, or those that nothing calls]
    #[arg(long, short = 'e', value_name = "NAME")]
    function: Option<String>,
    /// Workgroups in the grid
    #[arg(long, value_name = "X,Y,Z", value_parser = values::sizes)]
    grid: Option<[u32; 3]>,
    /// Threads in a workgroup
    #[arg(long, value_name = "X,Y,Z", value_parser = values::sizes)]
    block: Option<[u32; 3]>,
    /// Lanes in a subgroup [default: the target's, or 32]
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// The launch's dynamic workgroup memory [default: what the IR says, or the chip's limit]
    #[arg(long, value_name = "SIZE", value_parser = values::amount)]
    shared_bytes: Option<u64>,
    /// Triton's global scratch memory for each workgroup
    #[arg(long, value_name = "SIZE", value_parser = values::amount)]
    scratch_bytes: Option<u64>,
    /// Argument N is a TMA descriptor of its --input array, with this box (outermost first) and swizzle in bytes; add :nan for NaN past the edge
    #[arg(long, value_name = "N=64x32:128", value_parser = values::tensor_map)]
    tensor_map: Vec<(u32, TensorMapArgument)>,
    /// The chip, such as gfx942 or sm_90
    #[arg(long, value_name = "CHIP")]
    target: Option<String>,
    /// IREE's push constants [default: small ones that the kernel accepts]
    #[arg(long, value_name = "A,B", value_parser = values::constants, allow_hyphen_values = true)]
    constants: Option<Constants>,
    /// A whole IREE program's weights, as .irpa or .safetensors; leave out SCOPE= for those that name no scope
    #[arg(long, value_name = "SCOPE=FILE")]
    parameters: Vec<String>,
    /// A launch with just those weights, once they have been read.
    #[arg(skip)]
    weights: OnceLock<Result<Launch>>,
    /// Of a log or a file split by `// -----`, take the part that holds this line
    #[arg(long, value_name = "LINE")]
    part: Option<usize>,
    /// The most that a file may hold, after decompression [default: 2G of text, 16G of weights]
    #[arg(long, value_name = "SIZE", value_parser = values::amount, help_heading = "Limits")]
    max_file_size: Option<u64>,
    /// How deep regions, calls, types and attributes may nest [default: 100]
    #[arg(long, value_name = "DEPTH", help_heading = "Limits")]
    max_nesting: Option<u32>,
    /// The most elements in one thread's vector [default: 64K]
    #[arg(long, value_name = "COUNT", value_parser = values::amount, help_heading = "Limits")]
    max_vector_size: Option<u64>,
    /// The most values in a program, with its calls inlined and its vectors split [default: 4M]
    #[arg(long, value_name = "COUNT", value_parser = values::amount, help_heading = "Limits")]
    max_lowered_size: Option<u64>,
}

impl KernelFlags {
    pub fn read(&self, path: &Path) -> Result<Source> {
        Source::read(path, self.size_limit())
    }

    /// The flags that were given.
    pub fn launch(&self, arrays: &ArrayFlags) -> Result<Launch> {
        let mut launch = Launch {
            function: self.function.as_deref().map(|name| name.trim_start_matches('@').to_owned()),
            grid: self.grid,
            block: self.block,
            subgroup_size: self.subgroup_size,
            shared_bytes: self.shared_bytes,
            target: self.target.as_deref().map(Target::named).transpose()?,
            constants: self.constants.clone().map(|constants| constants.0),
            scratch_bytes: self.scratch_bytes,
            tensor_maps: self.tensor_map.iter().cloned().collect(),
            ..self.weights.get_or_init(|| self.read_weights()).clone()?
        };
        crate::describe_inputs(&mut launch, &arrays.inputs()?);
        Ok(launch)
    }

    fn read_weights(&self) -> Result<Launch> {
        let mut launch = Launch::default();
        for word in &self.parameters {
            let (scope, path) = word.split_once('=').unwrap_or(("", word));
            let file = ParameterFile::read(path, self.max_file_size.unwrap_or(ParameterFile::SIZE_LIMIT))?;
            file.add_to(&mut launch, scope);
        }
        Ok(launch)
    }

    pub fn selection(&self, arrays: &ArrayFlags) -> Result<Selection> {
        Ok(Selection {
            launch: self.launch(arrays)?,
            part: self.part,
            limits: self.limits(),
            size_limit: self.size_limit(),
        })
    }

    pub fn size_limit(&self) -> u64 {
        self.max_file_size.unwrap_or(Source::SIZE_LIMIT)
    }

    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        let or_default =
            |given: Option<u64>, default| given.map_or(default, |given| given.try_into().unwrap_or(usize::MAX));
        Limits {
            nesting: or_default(self.max_nesting.map(u64::from), default.nesting),
            vector_size: or_default(self.max_vector_size, default.vector_size),
            lowered_size: or_default(self.max_lowered_size, default.lowered_size),
        }
    }

    /// The part of the file that `--part` or `--function` picks.
    pub fn read_part(&self, path: &Path) -> Result<Source> {
        let whole = self.read(path)?;
        whole.part(self.part.or_else(|| whole.only_definition(self.function.as_deref()?)))
    }

    pub fn load(&self, path: &Path, arrays: &ArrayFlags) -> Result<Kernel> {
        Kernel::within(self.read_part(path)?, &self.launch(arrays)?, self.limits())
    }

    /// Two stages of one kernel.
    pub fn load_pair(&self, reference: &Path, candidate: &Path, arrays: &ArrayFlags) -> Result<(Kernel, Kernel)> {
        let launch = self.launch(arrays)?;
        Kernel::pair(self.read_part(reference)?, self.read_part(candidate)?, &launch, self.limits())
    }
}

/// Fails before any long work if `--save` could not write its folder.
pub fn check_save(folder: Option<&Path>) -> Result<()> {
    folder.map_or(Ok(()), Case::require_vacant)
}

/// The arrays that go in, and how near the ones that come out must be.
#[derive(Args)]
#[command(next_help_heading = "Arrays")]
pub struct ArrayFlags {
    /// An argument or a binding: @file.npy, i32=5, 4x8xf32=1, "4xi32=1 2 3 4", 4x8xf32=@raw.bin, 4x8xf32=random,
    /// 4x8xf32 for an uninitialized buffer, or "{i8=3, @a.npy}" for a struct or a buffer that holds pointers
    #[arg(long, value_name = "N=SPEC")]
    input: Vec<String>,
    /// The absolute error allowed [default: what rounding can explain]
    #[arg(long, value_name = "ERROR", value_parser = values::non_negative)]
    atol: Option<f64>,
    /// The relative error allowed [default: what rounding can explain]
    #[arg(long, value_name = "ERROR", value_parser = values::non_negative)]
    rtol: Option<f64>,
}

impl ArrayFlags {
    pub fn inputs(&self) -> Result<Inputs> {
        let mut inputs = Inputs::new();
        for (key, text) in keyed("--input", &self.input, |text| Ok(text.to_owned()))? {
            let Key::Argument(number) = key else {
                return Err(Error::invalid(format!("`{key}` is a result, and cannot be an input")));
            };
            let given = crate::parse_input(number, &text, str::parse);
            inputs.extend(given.map_err(|error| error.about(format_args!("--input {key}")))?);
        }
        Ok(inputs)
    }

    pub fn tolerance(&self) -> Option<Tolerance> {
        Tolerance::given(self.atol, self.rtol)
    }
}

/// Reads the values of a flag that takes `N=…`.
pub fn keyed<T>(flag: &str, words: &[String], parse: impl Fn(&str) -> Result<T>) -> Result<BTreeMap<Key, T>> {
    let mut values = BTreeMap::new();
    for word in words {
        let keyed = word.split_once('=').and_then(|(key, value)| Some((key.parse::<Key>().ok()?, value)));
        let Some((key, value)) = keyed else {
            let message = format!("`{flag} {word}` does not say which argument it is for");
            return Err(Error::invalid(message).hint(format!("put its position or binding first: `{flag} 0={word}`")));
        };
        let value = parse(value).map_err(|error| error.about(format_args!("{flag} {key}")))?;
        if values.insert(key, value).is_some() {
            return Err(Error::invalid(format!("`{flag} {key}` is given twice")));
        }
    }
    Ok(values)
}

/// Where to run, and with which checks.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct EngineFlags {
    /// What runs the kernel [default: sim]
    #[arg(long, value_parser = values::one_of(&Backend::ALL, Backend::name))]
    pub backend: Option<Backend>,
    /// A part of the name of the GPU to use; see `warpcheck devices`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The simulator's threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    /// all, none, or kinds of finding such as data-race,out-of-bounds
    #[arg(long, value_name = "KINDS", default_value = "all", value_parser = values::checks)]
    checks: Checks,
    /// The seed of random inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Report a hang if a run takes longer than this, or never for 0 [default: 60, and 2 for each MiB of arguments]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    timeout: Option<Duration>,
    /// The most bytes for the arguments, and again for what the program allocates [default: 16G]
    #[arg(long, value_name = "SIZE", value_parser = values::amount, help_heading = "Limits")]
    max_memory: Option<u64>,
    /// The most threads in one launch [default: 64G]
    #[arg(long, value_name = "COUNT", value_parser = values::amount, help_heading = "Limits")]
    max_launch: Option<u64>,
}

impl EngineFlags {
    pub fn engine(&self) -> Engine {
        let defaults = SimOptions::default();
        Engine::new(Settings {
            backend: self.backend.unwrap_or_default(),
            adapter: self.adapter.clone(),
            seed: self.seed,
            progress: true,
            sim: SimOptions {
                checks: self.checks,
                threads: self.threads.map(|threads| threads as usize),
                timeout: self.timeout,
                memory_limit: self.max_memory.unwrap_or(defaults.memory_limit),
                launch_limit: self.max_launch.unwrap_or(defaults.launch_limit),
                ..defaults
            },
        })
    }
}
