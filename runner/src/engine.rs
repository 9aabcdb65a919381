//! Runs kernels on the simulator or on a GPU.

use crate::gpu::{Capabilities, Gpu, GpuTiming, ShaderText};
use crate::inputs::Recipe;
use crate::{Array, Checks, Error, Finding, Inputs, Kernel, Key, Result, SimOptions, Timing};
use serde::{Deserialize, Serialize};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use warpcheck_ir::{Parameter, ParameterKind, Span, Type};
use warpcheck_sim::{Argument, Buffer, Device, Work, Writer};

/// What runs the launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// The simulator, with its checks
    #[default]
    Sim,
    /// A GPU, through wgpu
    Gpu,
}

/// How to run things.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub backend: Backend,
    /// A part of the name of the adapter to use.
    pub adapter: Option<String>,
    /// Of all random inputs.
    pub seed: u64,
    /// Whether long work shows a bar, where standard error is a terminal.
    pub progress: bool,
    /// Without a timeout, a run gets 60 seconds, and 2 more for each MiB of its arguments.
    pub sim: SimOptions,
}

/// Runs kernels. It opens the GPU when one first needs it, and keeps it.
#[derive(Default)]
pub struct Engine {
    pub settings: Settings,
    gpu: Mutex<Option<Gpu>>,
}

/// What one run left behind.
#[derive(Debug)]
pub struct Execution {
    pub findings: Vec<Finding>,
    pub printed: String,
    /// What the user should know that is not a fault, such as a size that warpcheck chose.
    pub notes: Vec<String>,
    /// The arguments as the run left them, and then the results.
    pub outputs: Vec<Output>,
    pub timing: Timing,
    /// Only with [`SimOptions::count_work`].
    pub work: Work,
    pub(crate) writer: Option<Writer>,
    pub(crate) on_gpu: GpuTiming,
}

/// An argument or a result, after a run.
#[derive(Debug)]
pub struct Output {
    pub key: Key,
    /// What reports call it.
    pub name: String,
    /// Whether it is a result, or an argument that the program may write.
    pub written: bool,
    pub array: Array,
    pub(crate) span: Span,
}

impl Engine {
    pub fn new(settings: Settings) -> Engine {
        Engine { settings, gpu: Mutex::default() }
    }

    /// Runs `kernel` as the settings say, on an array for each of its parameters.
    pub fn execute(&self, kernel: &Kernel, arguments: Vec<Array>) -> Result<Execution> {
        self.execute_on(self.settings.backend, &self.settings.sim, kernel, arguments)
    }

    pub(crate) fn execute_on(
        &self,
        backend: Backend,
        options: &SimOptions,
        kernel: &Kernel,
        arguments: Vec<Array>,
    ) -> Result<Execution> {
        if backend == Backend::Sim {
            return kernel.execute(arguments, options, None);
        }
        let mut gpu = self.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        let gpu = match &mut *gpu {
            Some(gpu) => gpu,
            closed => closed.insert(Gpu::open(self.settings.adapter.as_deref())?),
        };
        gpu.timeout = Some(timeout(options, &arguments));
        let execution = kernel.execute(arguments, options, Some(gpu));
        let on_gpu = gpu.take_timing();
        let kernel_ms = on_gpu.kernel.as_secs_f64() * 1e3;
        execution.map(|execution| Execution { timing: Timing { kernel_ms, ..execution.timing }, on_gpu, ..execution })
    }

    /// The note that says which adapter was used, if one was.
    pub fn adapter_note(&self) -> Option<String> {
        let gpu = self.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        let adapter = gpu.as_ref()?.adapter();
        let caveat = if adapter.is_software() { ", which is software on the CPU and not a GPU" } else { "" };
        Some(format!("ran on {}{caveat}", adapter.name()))
    }

    /// The WGSL of each distinct launch that `kernel` makes on these inputs.
    pub fn shaders(&self, kernel: &Kernel, inputs: &Inputs, capabilities: Capabilities) -> Result<Vec<String>> {
        let mut text = ShaderText::new(kernel.source.text(), capabilities);
        let options = SimOptions { checks: Checks::NONE, ..self.settings.sim.clone() };
        kernel.execute(Recipe::new(kernel, inputs, &self.settings).arguments()?, &options, Some(&mut text))?;
        Ok(text.shaders)
    }
}

impl Kernel {
    /// Runs the program on the simulator, with its launches on `device` if there is one.
    pub(crate) fn execute(
        &self,
        mut arrays: Vec<Array>,
        options: &SimOptions,
        device: Option<&mut dyn Device>,
    ) -> Result<Execution> {
        let program = &self.program;
        let backend = if device.is_some() { Backend::Gpu } else { Backend::Sim };
        let options = &SimOptions { timeout: Some(timeout(options, &arrays)), ..options.clone() };
        let mut arguments = Vec::new();
        for (parameter, array) in program.parameters.iter().zip(&mut arrays) {
            lend(parameter, array, &mut arguments);
        }
        let outcome = warpcheck_sim::run(program, &mut arguments, options, device);
        let outcome = outcome.map_err(|error| Error::placed(error, &self.source))?;

        let output = |key, parameter: &Parameter, written, array| Output {
            key,
            name: parameter.name.clone(),
            written,
            array,
            span: parameter.span,
        };
        let mut buffers = arguments.into_iter().filter_map(|argument| match argument {
            Argument::Buffer(buffer) => Some(buffer),
            Argument::Scalar(_) => None,
        });
        let mut outputs = Vec::new();
        for (parameter, mut array) in program.parameters.iter().zip(arrays) {
            let lent = !matches!(parameter.kind, ParameterKind::Scalar(_));
            if lent {
                array.buffer = buffers.next().expect("each lent buffer comes back");
            }
            outputs.push(output(Key::Argument(parameter.number), parameter, lent && parameter.written, array));
        }
        let mut values = outcome.results.into_iter();
        for result in &program.results {
            let array = collect(result, &mut values);
            outputs.extend(array.map(|array| output(Key::Result(result.number), result, true, array)));
        }
        Ok(Execution {
            findings: outcome.findings.into_iter().map(|finding| Finding::placed(finding, &self.source)).collect(),
            printed: outcome.printed,
            notes: Vec::new(),
            outputs,
            timing: Timing { file: self.source.name().into(), backend, kernel_ms: outcome.elapsed.as_secs_f64() * 1e3 },
            work: outcome.work,
            writer: outcome.writer,
            on_gpu: GpuTiming::default(),
        })
    }

    /// Where the value of the parameter `key` stands among the simulator's arguments.
    pub(crate) fn argument_position(&self, key: Key) -> Option<usize> {
        let index = self.program.parameters.iter().position(|parameter| Key::Argument(parameter.number) == key)?;
        crate::inputs::positions(&self.program).nth(index)
    }
}

/// An endless loop must end as a hang, and a large job must not.
fn timeout(options: &SimOptions, arguments: &[Array]) -> Duration {
    let mebibytes = arguments.iter().map(|array| array.bytes().len() as u64).sum::<u64>() >> 20;
    options.timeout.unwrap_or(Duration::from_secs(60 + 2 * mebibytes))
}

/// Moves an array's bytes into the simulator's arguments.
fn lend(parameter: &Parameter, array: &mut Array, arguments: &mut Vec<Argument>) {
    if let ParameterKind::Scalar(_) = parameter.kind {
        return arguments.push(Argument::Scalar(array.bits(0)));
    }
    arguments.push(Argument::Buffer(std::mem::replace(&mut array.buffer, Buffer::filled(Vec::new()))));
    if let ParameterKind::Array { shape, .. } = &parameter.kind {
        let dynamic = shape.iter().zip(array.shape()).filter(|(size, _)| size.is_none());
        arguments.extend(dynamic.map(|(_, &size)| Argument::Scalar(size)));
    }
}

/// Makes an array of a result's values. A run that was stopped has none.
fn collect(result: &Parameter, values: &mut impl Iterator<Item = Argument>) -> Option<Array> {
    Some(match (&result.kind, values.next()?) {
        (&ParameterKind::Scalar(ty), Argument::Scalar(bits)) => Array::scalar(ty, bits),
        (ParameterKind::Array { element, shape }, Argument::Buffer(buffer)) => {
            let mut dynamic = || if let Argument::Scalar(size) = values.next()? { Some(size) } else { None };
            let shape = shape.iter().map(|size| size.or_else(&mut dynamic)).collect::<Option<_>>()?;
            Array::over(buffer, *element, shape)
        }
        (_, Argument::Buffer(buffer)) => Array::over(buffer, Type::I8, Vec::new()),
        (_, Argument::Scalar(bits)) => Array::scalar(Type::I64, bits),
    })
}

impl Execution {
    /// The argument or result `key`, as the run left it.
    pub fn output(&self, key: Key) -> Option<&Output> {
        self.outputs.iter().find(|output| output.key == key)
    }

    /// Whether a hang or a failed assertion cut the run short.
    pub fn stopped(&self) -> bool {
        use crate::FindingKind::{Assertion, Hang};
        self.findings.iter().any(|finding| matches!(finding.kind, Hang | Assertion))
    }

    /// What the program printed, and then its results and a summary of each buffer that it wrote.
    pub fn summary(&self) -> String {
        let mut text = self.printed.clone();
        // Test files check for what `mlir-runner` prints of the one scalar that `main` may return.
        if let [Output { key: Key::Result(_), array, .. }] = &self.outputs[..]
            && array.shape().is_empty()
        {
            let format = if array.element().is_float() { "%e\n" } else { "%d\n" };
            text.extend(warpcheck_ir::Message::render(format, [(array.element(), array.bits(0))]));
            return text;
        }
        for Output { key, name, array, .. } in self.outputs.iter().filter(|output| output.written) {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += &match key {
                Key::Argument(_) => format!("{name}: {}\n", array.summary(64)),
                Key::Result(_) => format!("{key}: {}\n", array.summary(1024)),
            };
        }
        text
    }
}
