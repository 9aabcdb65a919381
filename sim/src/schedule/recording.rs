//! Keeps the state before each launch of a run, so that any one workgroup can be run again and traced.

use super::kernel::PreparedKernel;
use super::order::Order;
use super::pass::Launch;
use super::replay::replay;
use super::state::Run;
use crate::exec::Observer;
use crate::memory::{Buffer, GlobalBuffer};
use crate::observe::{Trace, Writers};
use crate::options::Options;
use crate::plan::Instrumentation;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;
use warpcheck_ir::{Result, SpecialisedKernel};

/// The most memory for the copies of buffers.
const MAX_BYTES: u64 = 1 << 30;

const WITH_PROBES: Instrumentation =
    Instrumentation { preserves_accesses: true, probes: true, ..Instrumentation::NONE };

/// What [`crate::record`] keeps of a run.
#[derive(Default)]
pub struct Recording {
    /// The probes outside all launches.
    pub host: Trace,
    pub launches: Vec<RecordedLaunch>,
    /// Whether it reached its limit on size, so that the later launches are missing.
    pub is_cut_short: bool,
    bytes: u64,
}

pub struct RecordedLaunch {
    /// How many records the host had made before it.
    pub host_time: u32,
    /// The values of the kernel's parameters.
    pub arguments: Vec<u64>,
    kernel: Arc<PreparedKernel>,
    /// As they were before the launch. Those that it cannot reach are empty.
    globals: Vec<GlobalBuffer>,
    options: Options,
    independent_lanes: bool,
    writers: Option<Writers>,
}

impl Recording {
    pub(super) fn add(&mut self, run: &Run, kernel: &Arc<PreparedKernel>, arguments: &[u64], heap: &[GlobalBuffer]) {
        let heap = &heap[..kernel.first_local];
        let is_reached = |number: usize| kernel.ir.buffer(number as u32).is_some();
        let reached = heap.iter().enumerate().filter(|&(number, _)| is_reached(number));
        self.bytes += reached.map(|(_, global)| global.region.size).sum::<u64>() + size_of_val(heap) as u64;
        self.is_cut_short |= self.bytes > MAX_BYTES;
        if self.is_cut_short {
            return;
        }
        let copy = |(number, global): (usize, &GlobalBuffer)| {
            let region = &global.region;
            let size = if is_reached(number) { region.size as usize } else { 0 };
            let contents = Buffer::filled(global.bytes.view().to_vec(0..size));
            GlobalBuffer::new(region.name.clone(), region.element, region.temporary, contents)
        };
        self.launches.push(RecordedLaunch {
            host_time: self.host.records().len() as u32,
            arguments: arguments.to_vec(),
            kernel: kernel.clone(),
            globals: heap.iter().enumerate().map(copy).collect(),
            options: run.options.clone(),
            independent_lanes: run.independent_lanes,
            writers: None,
        });
    }
}

impl RecordedLaunch {
    pub fn kernel(&self) -> &SpecialisedKernel {
        &self.kernel.ir
    }

    /// Runs one workgroup alone. It sees nothing of what the others write.
    pub fn trace(&mut self, workgroup: u64) -> Result<Trace> {
        let mut trace = Trace::default();
        self.replay(WITH_PROBES, workgroup..workgroup + 1, &mut trace)?;
        Ok(trace)
    }

    /// Runs the whole launch, and traces these workgroups.
    pub fn trace_among_all(&mut self, workgroups: Range<u64>) -> Result<Trace> {
        let mut trace = Trace::of(workgroups);
        self.replay(WITH_PROBES, 0..self.kernel.ir.geometry.workgroups(), &mut trace)?;
        Ok(trace)
    }

    /// The workgroups that write a byte of a global buffer, in ascending order. The first call runs the whole launch.
    pub fn writers(&mut self, buffer: u32, byte: u64) -> Result<Vec<u64>> {
        if !self.kernel.ir.written_globals().any(|(number, _)| *number == buffer) {
            return Ok(Vec::new());
        }
        if self.writers.is_none() {
            let mut writers = Writers::default();
            let instrumentation =
                Instrumentation { preserves_accesses: true, all_accesses: true, ..Instrumentation::NONE };
            self.replay(instrumentation, 0..self.kernel.ir.geometry.workgroups(), &mut writers)?;
            writers.sort();
            self.writers = Some(writers);
        }
        Ok(self.writers.as_ref().map(|writers| writers.of_byte(buffer, byte)).unwrap_or_default())
    }

    fn replay(
        &mut self,
        instrumentation: Instrumentation,
        mut workgroups: Range<u64>,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let run = Run {
            options: &self.options,
            deadline: self.options.timeout.and_then(|allowed| Instant::now().checked_add(allowed)),
            watch: None,
            origins: Arc::default(),
            independent_lanes: self.independent_lanes,
        };
        let launch = Launch {
            run: &run,
            kernel: &self.kernel,
            arguments: &self.arguments,
            collects_touched_bytes: false,
            profiled_for: None,
        };
        let plan = &self.kernel.plans(instrumentation, &run, &self.globals)?.single;
        replay(&launch, plan, &mut self.globals, Order::Usual, &mut workgroups, vec![observer]).map(drop)
    }
}
