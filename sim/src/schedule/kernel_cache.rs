//! Keeps specialised kernels, so that a launch in a loop is planned once.
//!
//! A kernel is specialised on every value that it takes from the host. Where a small launch gets a new scalar each
//! time, such as a loop's counter, planning would cost more than running. That scalar then becomes a parameter.

use super::heap::Heap;
use super::kernel::PreparedKernel;
use super::state::Run;
use crate::memory::GlobalBuffer;
use crate::plan::{Origins, Parameter};
use crate::step::canonical;
use rustc_hash::FxHashMap;
use std::sync::{Arc, RwLock};
use warpcheck_ir::{Geometry, Launch, LaunchRequest, Program, Result, Span, SpecialisedKernel, Type, Value};

/// Past this many kernels, the cache starts afresh.
const MAX_KERNELS: usize = 256;
/// How often a scalar must change before it becomes a parameter.
const CHANGES_BEFORE_PARAMETER: u32 = 4;
/// A launch is small if it runs for less than this many times what it takes to plan.
const SMALL_LAUNCH: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct LaunchOp<'a> {
    pub op: &'a Launch,
    pub span: Span,
    pub geometry: Geometry,
}

impl LaunchOp<'_> {
    /// Identifies the op within its program.
    fn address(&self) -> usize {
        std::ptr::from_ref(self.op).addr()
    }
}

/// A value that a kernel takes from the host.
#[derive(Clone, Copy)]
pub struct Capture {
    pub value: Value,
    pub bits: u64,
    /// Zero if it is defined.
    pub origin: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: usize,
    geometry: Geometry,
    captured: Vec<Parameter>,
    /// Within one run a buffer keeps its size, so this is empty unless the kernels outlive the run.
    buffer_sizes: Vec<u64>,
}

/// What a plan assumes of a buffer, and may change between two launches.
#[derive(PartialEq, Eq)]
struct BufferState {
    is_defined: bool,
    is_protected: bool,
    is_freed: bool,
}

impl BufferState {
    fn of(buffer: &GlobalBuffer) -> BufferState {
        let region = &buffer.region;
        BufferState {
            is_defined: region.defined.is_full(),
            is_protected: region.protected.is_some(),
            is_freed: region.freed.is_some(),
        }
    }
}

struct Entry {
    kernel: Arc<PreparedKernel>,
    buffers: Vec<(u32, BufferState)>,
    /// Whether it could reach a buffer that the host makes later.
    computes_buffers: bool,
}

impl Entry {
    fn is_current(&self, heap: &Heap) -> bool {
        let sees_all_buffers = !self.computes_buffers || self.kernel.first_local == heap.buffers.len();
        sees_all_buffers
            && self.buffers.iter().all(|(number, state)| *state == BufferState::of(&heap.buffers[*number as usize]))
    }
}

/// The launches of one op so far.
#[derive(Default)]
struct History {
    /// For each captured value, its last bits and how often they have changed.
    captured: Vec<(u64, u32)>,
    last_kernel: Option<Arc<PreparedKernel>>,
    /// Set once its kernel has turned out to need constants.
    needs_constants: bool,
}

/// The kernels of one program.
#[derive(Default)]
pub struct KeptKernels {
    outlives_run: bool,
    entries: FxHashMap<Key, Entry>,
    histories: FxHashMap<usize, History>,
    /// The plans refer to these by number.
    pub origins: Arc<RwLock<Origins>>,
}

impl KeptKernels {
    /// For runs that all have the same program, checks and profile.
    pub fn for_many_runs() -> KeptKernels {
        KeptKernels { outlives_run: true, ..KeptKernels::default() }
    }
}

pub struct KernelCache<'a> {
    program: &'a Program,
    run: &'a Run<'a>,
    /// A device gets kernels with no parameters and no checks.
    is_for_device: bool,
    kept: &'a mut KeptKernels,
}

impl<'a> KernelCache<'a> {
    pub fn new(
        program: &'a Program,
        run: &'a Run<'a>,
        is_for_device: bool,
        kept: &'a mut KeptKernels,
    ) -> KernelCache<'a> {
        KernelCache { program, run, is_for_device, kept }
    }

    /// The kernel for a launch, and the arguments of its parameters.
    pub fn get(
        &mut self,
        launch: LaunchOp,
        captured: &[Capture],
        heap: &Heap,
    ) -> Result<(Arc<PreparedKernel>, Vec<u64>)> {
        let mut known = self.choose_parameters(launch, captured);
        let has_parameters = known.iter().any(|known| matches!(known, Parameter::Variable { .. }));
        let kernel = match self.lookup(launch, captured, &known, heap) {
            // It has a size that must be a constant, for example.
            Err(_) if has_parameters => {
                self.history(launch).needs_constants = true;
                known = captured.iter().map(|capture| Parameter::Constant(capture.bits)).collect();
                self.lookup(launch, captured, &known, heap)?
            }
            kernel => kernel?,
        };
        self.history(launch).last_kernel = Some(kernel.clone());
        let mut arguments = Vec::new();
        for (capture, known) in captured.iter().zip(known) {
            if let Parameter::Variable { .. } = known {
                arguments.push(canonical(self.program.host.type_of(capture.value), capture.bits) as u64);
            }
        }
        Ok((kernel, arguments))
    }

    fn history(&mut self, launch: LaunchOp) -> &mut History {
        self.kept.histories.entry(launch.address()).or_default()
    }

    fn choose_parameters(&mut self, launch: LaunchOp, captured: &[Capture]) -> Vec<Parameter> {
        let host = &self.program.host;
        let history = self.kept.histories.entry(launch.address()).or_default();
        if history.captured.is_empty() {
            history.captured = captured.iter().map(|capture| (capture.bits, 0)).collect();
        }
        let may_vary = !self.is_for_device && !history.needs_constants;
        let is_small = history.last_kernel.as_deref().is_some_and(|last| is_small(last, launch.geometry));
        let mut known = Vec::new();
        for (capture, (last_bits, changes)) in captured.iter().zip(&mut history.captured) {
            if std::mem::replace(last_bits, capture.bits) != capture.bits {
                *changes = changes.saturating_add(1);
            }
            let changes_often = *changes >= CHANGES_BEFORE_PARAMETER && host.type_of(capture.value) != Type::Buffer;
            // A constant has no origin, so an undefined value must be a parameter for its uses to be found.
            let varies = may_vary && (capture.origin != 0 || is_small && changes_often);
            known.push(if varies {
                Parameter::Variable { origin: capture.origin }
            } else {
                Parameter::Constant(capture.bits)
            });
        }
        known
    }

    fn lookup(
        &mut self,
        launch: LaunchOp,
        captured: &[Capture],
        known: &[Parameter],
        heap: &Heap,
    ) -> Result<Arc<PreparedKernel>> {
        let sized_buffers = if self.kept.outlives_run { &heap.buffers[..] } else { &[] };
        let buffer_sizes = sized_buffers.iter().map(|buffer| buffer.region.size).collect();
        let key = Key { op: launch.address(), geometry: launch.geometry, captured: known.to_vec(), buffer_sizes };
        if let Some(entry) = self.kept.entries.get(&key).filter(|entry| entry.is_current(heap)) {
            return Ok(entry.kernel.clone());
        }
        let entry = self.specialise(launch, captured, known, heap)?;
        let kernel = entry.kernel.clone();
        if self.kept.entries.len() >= MAX_KERNELS {
            self.kept.entries.clear();
        }
        self.kept.entries.insert(key, entry);
        Ok(kernel)
    }

    fn specialise(&self, launch: LaunchOp, captured: &[Capture], known: &[Parameter], heap: &Heap) -> Result<Entry> {
        let mut values = Vec::new();
        let mut parameters = Vec::new();
        for (capture, &known) in captured.iter().zip(known) {
            match known {
                Parameter::Constant(bits) => values.push((capture.value, Some(bits))),
                Parameter::Variable { .. } => {
                    values.push((capture.value, None));
                    parameters.push(known);
                }
            }
        }
        let LaunchOp { op, span, geometry } = launch;
        let is_profiled = !self.is_for_device && self.run.options.profile.is_some();
        let request =
            LaunchRequest { launch: op, span, geometry, captured: &values, buffers: &heap.descriptions, is_profiled };
        let is_checked = |kind| !self.is_for_device && self.run.options.checks.has(kind);
        let ir = SpecialisedKernel::specialise(&self.program.host, &request, &is_checked)?;

        let function = &ir.function;
        let computes_buffers =
            function.body.any(&|op| op.access().is_some_and(|access| function.constant(access.buffer).is_none()));
        let buffers =
            ir.globals().map(|&(number, _)| (number, BufferState::of(&heap.buffers[number as usize]))).collect();
        let kernel = PreparedKernel::new(ir, parameters, heap.buffers.len(), self.program.target);
        Ok(Entry { kernel: Arc::new(kernel), buffers, computes_buffers })
    }
}

/// Whether a launch of this size, of a kernel like `last`, would be over in little more time than its planning takes.
fn is_small(last: &PreparedKernel, geometry: Geometry) -> bool {
    last.first_plans()
        .is_some_and(|plans| plans.cost.total() * (geometry.workgroups() as f64) < SMALL_LAUNCH * plans.cost.planning)
}
