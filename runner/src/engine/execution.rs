//! Hands a kernel's arguments to the simulator, and takes back what the run left.

use super::choices::Choices;
use super::coverage::Coverage;
use super::settings::{Backend, SimOptions};
use crate::array::Array;
use crate::diagnostic::{Error, Finding, Result};
use crate::gpu::GpuTiming;
use crate::kernel::{Kernel, Key};
use serde::Serialize;
use std::time::Duration;
use warpcheck_ir::{FindingKind, Parameter, ParameterKind, Span, Type};
use warpcheck_sim::{Argument, Buffer, Checks, Device, Outcome, Profile, Recording, Tracer, Work, Writer};

/// What one run left behind.
#[derive(Debug)]
pub struct Execution {
    pub findings: Vec<Finding>,
    pub printed: String,
    /// The arguments as the run left them, and then the results.
    pub outputs: Vec<Output>,
    pub coverage: Coverage,
    /// What warpcheck chose because nobody gave it.
    pub choices: Choices,
    pub timing: Timing,
    /// Only with [`SimOptions::count_work`].
    pub work: Work,
    /// Only with [`SimOptions::profile`].
    pub(crate) profile: Profile,
    /// Only with [`SimOptions::watch`].
    pub(crate) writer: Option<Writer>,
    pub(crate) gpu_timing: GpuTiming,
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

/// How long one run took.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    pub file: String,
    pub backend: Backend,
    pub kernel_ms: f64,
}

impl Execution {
    /// The argument or result `key`, as the run left it.
    pub fn output(&self, key: Key) -> Option<&Output> {
        self.outputs.iter().find(|output| output.key == key)
    }

    pub(crate) fn output_mut(&mut self, key: Key) -> Option<&mut Output> {
        self.outputs.iter_mut().find(|output| output.key == key)
    }

    /// Whether a hang or a failed assertion cut the run short.
    pub fn stopped(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding.kind, FindingKind::Hang | FindingKind::Assertion))
    }
}

impl Output {
    fn new(key: Key, parameter: &Parameter, written: bool, array: Array) -> Output {
        Output { key, name: parameter.name.clone(), written, array, span: parameter.span }
    }

    /// Gives its bytes the element type and the shape of `other`, so that the two can be compared.
    pub(crate) fn reinterpret_like(&mut self, other: &Array) -> Result<()> {
        if self.array.bytes().len() != other.bytes().len() {
            let message =
                format!("it holds {}, which cannot be compared with {}", self.array.type_name(), other.type_name());
            return Err(Error::invalid(message));
        }
        let array = std::mem::replace(&mut self.array, Array::scalar(Type::I8, 0));
        self.array = array.reinterpreted(other.element(), other.shape().to_vec(), other.is_packed());
        Ok(())
    }
}

impl Kernel {
    pub(crate) fn simulate(&self, arrays: Vec<Array>, options: &SimOptions) -> Result<Execution> {
        self.execute(arrays, options, None)
    }

    /// Runs a program that has probes with no checks, and keeps what it takes to trace its workgroups.
    pub(crate) fn record(&self, mut arrays: Vec<Array>, options: &SimOptions) -> Result<Recording> {
        let timeout = Some(timeout(options, &arrays));
        let options = SimOptions { checks: Checks::NONE, timeout, ..options.clone() };
        let mut arguments = take_buffers(&self.program.parameters, &mut arrays);
        let recording = warpcheck_sim::record(&self.program, &mut arguments, &options);
        recording.map_err(|error| Error::located(error, &self.source))
    }

    /// Runs the program on the simulator, with its launches on `device` if there is one.
    pub(crate) fn execute(
        &self,
        arrays: Vec<Array>,
        options: &SimOptions,
        device: Option<&mut dyn Device>,
    ) -> Result<Execution> {
        self.execute_traced(arrays, options, device, &mut |_, _, _| {})
    }

    pub(super) fn execute_traced(
        &self,
        arrays: Vec<Array>,
        options: &SimOptions,
        device: Option<&mut dyn Device>,
        tracer: &mut Tracer,
    ) -> Result<Execution> {
        let backend = if device.is_some() { Backend::Gpu } else { Backend::Sim };
        self.execute_by(arrays, options, backend, |arguments, options| {
            warpcheck_sim::run_traced(&self.program, arguments, options, device, tracer)
        })
    }

    /// `run` is the call of the simulator.
    pub(super) fn execute_by(
        &self,
        mut arrays: Vec<Array>,
        options: &SimOptions,
        backend: Backend,
        run: impl FnOnce(&mut [Argument], &SimOptions) -> warpcheck_ir::Result<Outcome>,
    ) -> Result<Execution> {
        let program = &self.program;
        let options = &SimOptions { timeout: Some(timeout(options, &arrays)), ..options.clone() };
        let unpadded_lengths: Vec<usize> = arrays.iter().map(|array| array.bytes().len()).collect();
        let mut arguments = take_buffers(&program.parameters, &mut arrays);
        let outcome = run(&mut arguments, options).map_err(|error| Error::located(error, &self.source))?;
        if let Some(refusal) = outcome.findings.iter().find_map(|finding| self.refusal_behind(finding)) {
            return Err(refusal);
        }

        let mut outputs = restore_buffers(&program.parameters, arrays, arguments);
        for (output, length) in outputs.iter_mut().zip(unpadded_lengths) {
            output.array.buffer.resize(length);
        }
        let mut values = outcome.results.into_iter();
        for result in &program.results {
            if let Some(array) = result_array(result, &mut values) {
                outputs.push(Output::new(Key::Result(result.number), result, true, array));
            }
        }
        Ok(Execution {
            findings: self.locate(outcome.findings),
            coverage: Coverage::of(self, backend, options.checks),
            printed: outcome.printed,
            outputs,
            choices: Choices::default(),
            timing: Timing { file: self.source.name().into(), backend, kernel_ms: milliseconds(outcome.elapsed) },
            work: outcome.work,
            profile: outcome.profile,
            writer: outcome.writer,
            gpu_timing: GpuTiming::default(),
        })
    }

    /// The error, if `finding` says that the run reached code that cannot be run.
    fn refusal_behind(&self, finding: &warpcheck_ir::Finding) -> Option<Error> {
        let is_its_assertion = |refusal: &&warpcheck_ir::Error| {
            finding.kind == FindingKind::Assertion && finding.message.contains(&refusal.message)
        };
        Some(Error::located(self.program.refusals.iter().find(is_its_assertion)?.clone(), &self.source))
    }

    fn locate(&self, findings: Vec<warpcheck_ir::Finding>) -> Vec<Finding> {
        let span_of =
            |finding: &warpcheck_ir::Finding| finding.labels.first().map(|label| label.span).unwrap_or_default();
        let kernels = self.kernels_at(&findings.iter().map(span_of).collect::<Vec<_>>());
        // At the level of LLVM, one line of the user's becomes many ops, and so would one fault become many findings.
        let text = self.source.text();
        let merges_copies = findings.len() > 1
            && (warpcheck_mlir::is_llvm_ir(text) || text.contains("llvm.func") && text.contains("ttg.num-warps"));
        let mut located: Vec<Finding> = Vec::new();
        for (finding, kernel) in findings.into_iter().zip(kernels) {
            let finding = Finding::located(finding, &self.source, kernel);
            match located.iter_mut().filter(|_| merges_copies).find(|earlier| earlier.has_same_origins(&finding)) {
                Some(earlier) => earlier.count += finding.count,
                None => located.push(finding),
            }
        }
        located
    }
}

/// The default grows with the arguments, so that an endless loop ends as a hang and a large job does not.
pub(super) fn timeout(options: &SimOptions, arguments: &[Array]) -> Duration {
    let mebibytes = total_bytes(arguments) as u64 >> 20;
    options.timeout.unwrap_or(Duration::from_secs(60 + 2 * mebibytes))
}

pub(crate) fn total_bytes(arrays: &[Array]) -> usize {
    arrays.iter().map(|array| array.bytes().len()).sum()
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Moves the arrays' bytes into the simulator's arguments, without a copy.
fn take_buffers(parameters: &[Parameter], arrays: &mut [Array]) -> Vec<Argument> {
    let mut arguments = Vec::new();
    for (parameter, array) in parameters.iter().zip(arrays) {
        if let ParameterKind::Scalar(_) = parameter.kind {
            arguments.push(Argument::Scalar(array.bits(0)));
            continue;
        }
        let mut buffer = std::mem::replace(&mut array.buffer, Buffer::filled(Vec::new()));
        if parameter.padded_to_words {
            buffer.resize(buffer.bytes().len().next_multiple_of(4));
        }
        arguments.push(Argument::Buffer(buffer));
        if let ParameterKind::Array { shape, .. } = &parameter.kind {
            let dynamic = shape.iter().zip(array.shape()).filter(|(size, _)| size.is_none());
            arguments.extend(dynamic.map(|(_, &size)| Argument::Scalar(size)));
        }
    }
    arguments
}

/// Undoes [`take_buffers`].
fn restore_buffers(parameters: &[Parameter], arrays: Vec<Array>, arguments: Vec<Argument>) -> Vec<Output> {
    let mut buffers = arguments.into_iter().filter_map(|argument| match argument {
        Argument::Buffer(buffer) => Some(buffer),
        Argument::Scalar(_) => None,
    });
    let mut outputs = Vec::new();
    for (parameter, mut array) in parameters.iter().zip(arrays) {
        let is_buffer = !matches!(parameter.kind, ParameterKind::Scalar(_));
        if is_buffer {
            array.buffer = buffers.next().expect("each buffer comes back");
        }
        outputs.push(Output::new(Key::Argument(parameter.number), parameter, is_buffer && parameter.written, array));
    }
    outputs
}

/// Makes an array of a result's values. A run that was stopped has none.
fn result_array(result: &Parameter, values: &mut impl Iterator<Item = Argument>) -> Option<Array> {
    Some(match (&result.kind, values.next()?) {
        (&ParameterKind::Scalar(ty), Argument::Scalar(bits)) => Array::scalar(ty, bits),
        (ParameterKind::Array { element, shape }, Argument::Buffer(buffer)) => {
            let mut dynamic = || if let Argument::Scalar(size) = values.next()? { Some(size) } else { None };
            let shape = shape.iter().map(|size| size.or_else(&mut dynamic)).collect::<Option<_>>()?;
            Array::from_buffer(buffer, *element, shape)
        }
        (_, Argument::Buffer(buffer)) => Array::from_buffer(buffer, Type::I8, Vec::new()),
        (_, Argument::Scalar(bits)) => Array::scalar(Type::I64, bits),
    })
}
