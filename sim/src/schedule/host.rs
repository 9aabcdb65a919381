//! Runs the host program, which is planned like a kernel of one thread, and carries out what only a host can do.

use super::geometry::{empty_launch, geometry};
use super::heap::Heap;
use super::kernel_cache::{Capture, KeptKernels, KernelCache, LaunchOp};
use super::launch::run_launch;
use super::observers::as_dyn;
use super::order::Order;
use super::pass::Launch;
use super::recording::Recording;
use super::residency::Residency;
use super::state::{Run, Tally};
use super::workgroup::{Pause, Worker, Workgroup};
use crate::checks::Checks;
use crate::exec::{Fault, Observer, Stop, WorkerState};
use crate::mask::MAX_LANES;
use crate::memory::Buffer;
use crate::observe::{Context, Definedness, FaultReporter, Findings, LastWriter, Tasks};
use crate::options::Options;
use crate::outcome::{Argument, Device, Outcome, Tracer};
use crate::plan::{HostOp, Instrumentation, Parameter, Request, Undefined, plan};
use crate::step::{Bundle, Plan, Registers, Step};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::time::Instant;
use warpcheck_ir::{
    Chips, Error, FindingKind, Generation, Geometry, Inst, Op, ParameterKind, Program, Result, Span, Type,
};

const ONE_THREAD: Geometry = Geometry { grid: [1; 3], block: [1; 3], subgroup_size: 1 };

/// Runs `program`, with its launches on `device` if there is one. There is one argument for each parameter of its host
/// function.
pub fn run(
    program: &Program,
    arguments: &mut [Argument],
    options: &Options,
    device: Option<&mut dyn Device>,
) -> Result<Outcome> {
    run_traced(program, arguments, options, device, &mut |_, _, _| {})
}

/// Like [`run`], and tells `tracer` of each `Trace` op.
pub fn run_traced(
    program: &Program,
    arguments: &mut [Argument],
    options: &Options,
    device: Option<&mut dyn Device>,
    tracer: &mut Tracer,
) -> Result<Outcome> {
    let hooks = Hooks { device, tracer, recording: None };
    run_program(program, arguments, options, hooks, &mut KeptKernels::default())
}

/// Runs a `program` that has probes, and keeps what it takes to trace any of its workgroups.
pub fn record(program: &Program, arguments: &mut [Argument], options: &Options) -> Result<Recording> {
    let mut recording = Recording::default();
    let hooks = Hooks { device: None, tracer: &mut |_, _, _| {}, recording: Some(&mut recording) };
    run_program(program, arguments, options, hooks, &mut KeptKernels::default())?;
    Ok(recording)
}

/// A program that is run many times, and keeps the plans of its kernels from one run to the next.
pub struct PlannedProgram {
    /// Plans know a launch by the address of its op, which is boxed and so stays in place.
    program: Program,
    /// The checks and the profile that the plans are for.
    planned_for: Option<(Checks, bool)>,
    kernels: KeptKernels,
}

impl PlannedProgram {
    pub fn new(program: Program) -> PlannedProgram {
        PlannedProgram { program, planned_for: None, kernels: KeptKernels::default() }
    }

    /// Like [`run`], on the simulator.
    pub fn run(&mut self, arguments: &mut [Argument], options: &Options) -> Result<Outcome> {
        let wanted = (options.checks, options.profile.is_some());
        if self.planned_for.replace(wanted) != Some(wanted) {
            self.kernels = KeptKernels::for_many_runs();
        }
        let hooks = Hooks { device: None, tracer: &mut |_, _, _| {}, recording: None };
        run_program(&self.program, arguments, options, hooks, &mut self.kernels)
    }
}

/// What the caller has take part in a run.
struct Hooks<'a, 'd, 't> {
    device: Option<&'d mut dyn Device>,
    tracer: &'a mut Tracer<'t>,
    recording: Option<&'a mut Recording>,
}

fn run_program(
    program: &Program,
    arguments: &mut [Argument],
    options: &Options,
    hooks: Hooks,
    kept: &mut KeptKernels,
) -> Result<Outcome> {
    let start = Instant::now();
    if arguments.len() != program.host.body.params.len() {
        return Err(Error::invalid("the number of arguments is not that of the program's parameters"));
    }
    let mut heap = Heap::new(options.memory_limit);
    let values = move_arguments_in(program, arguments, &mut heap);
    let run = Run {
        options,
        deadline: options.timeout.and_then(|allowed| start.checked_add(allowed)),
        watch: options.watch.and_then(|(position, byte)| Some((*values.get(position)? as u32, byte))),
        origins: kept.origins.clone(),
        independent_lanes: program.target.is_some_and(|target| Chips::nvidia_from(Generation::Volta).include(target)),
    };
    let outcome = run_host(program, &run, &values, &mut heap, hooks, kept);
    for (argument, &number) in arguments.iter_mut().zip(&values) {
        if let Argument::Buffer(buffer) = argument {
            *buffer = heap.buffers[number as usize].take();
        }
    }
    if options.is_interrupted() {
        return Err(Error::unsupported("the run was interrupted"));
    }
    outcome.map(|outcome| Outcome { elapsed: start.elapsed(), ..outcome })
}

/// Gives the values of the host function's parameters.
fn move_arguments_in(program: &Program, arguments: &mut [Argument], heap: &mut Heap) -> Vec<u64> {
    let mut buffers = program.parameters.iter().filter_map(|parameter| match &parameter.kind {
        ParameterKind::Scalar(_) => None,
        ParameterKind::Array { element, .. } | ParameterKind::Bytes { view: Some((element, _)) } => {
            Some((&parameter.name[..], *element))
        }
        ParameterKind::Bytes { view: None } => Some((&parameter.name[..], Type::I8)),
    });
    let value = |argument: &mut Argument| match argument {
        Argument::Scalar(bits) => *bits,
        Argument::Buffer(buffer) => {
            let (name, element) = buffers.next().unwrap_or(("an argument", Type::I8));
            heap.add_argument(name, element, std::mem::take(buffer))
        }
    };
    arguments.iter_mut().map(value).collect()
}

fn plan_host<'a>(
    program: &'a Program,
    run: &Run,
    arguments: &'a [Parameter],
    has_device: bool,
) -> (Plan, Vec<HostOp<'a>>) {
    let checks = run.options.checks;
    let has_tasks = checks.has(FindingKind::DataRace) && program.host.body.any(&|op| matches!(op, Op::Task(_)));
    let request = Request {
        function: &program.host,
        kernel: None,
        parameters: arguments,
        launch: ONE_THREAD,
        bundle: Bundle::SINGLE,
        interleaved: &[],
        globals: &[],
        instrumentation: Instrumentation {
            // Even where that is not reported, the caller learns which bytes the host has written.
            checks: checks.with(FindingKind::Uninitialized),
            undefined: Undefined::ThroughMemory,
            preserves_accesses: true,
            probes: true,
            all_accesses: has_tasks || has_device || run.watch.is_some(),
            ..Instrumentation::NONE
        },
        independent_lanes: false,
    };
    plan(&request, &mut run.origins.write().expect("no thread panics"))
}

fn run_host(
    program: &Program,
    run: &Run,
    arguments: &[u64],
    heap: &mut Heap,
    hooks: Hooks,
    kept: &mut KeptKernels,
) -> Result<Outcome> {
    let Hooks { device, tracer, recording } = hooks;
    let checks = run.options.checks;
    let parameters: Vec<Parameter> = arguments.iter().map(|&bits| Parameter::Constant(bits)).collect();
    let (plan, ops) = plan_host(program, run, &parameters, device.is_some());
    let findings = RefCell::new(Findings::default());
    for finding in program.findings.iter().filter(|finding| checks.has(finding.kind)) {
        findings.borrow_mut().add_finished(finding.clone());
    }
    let context = Context { plan: &plan, launch: None, checks };
    let mut host = Host {
        program,
        run,
        plan: &plan,
        heap,
        kernels: KernelCache::new(program, run, device.is_some(), kept),
        residency: device.map(Residency::new),
        recording,
        data: FxHashMap::default(),
        frames: FxHashMap::default(),
        findings: &findings,
        reporter: FaultReporter::new(context, &run.origins, &findings),
        tasks: plan.traits.has_tasks.then(|| Tasks::new(context, &findings)),
        tally: Tally::default(),
    };
    let results = host.run_to_end(&ops, tracer)?;
    host.fetch(Heap::is_argument)?;
    let Tally { printed, work, profile, writer, .. } = host.tally;
    Ok(Outcome { findings: findings.take().into_vec(), printed, results, work, profile, writer, ..Outcome::default() })
}

struct Host<'a, 'd> {
    program: &'a Program,
    run: &'a Run<'a>,
    plan: &'a Plan,
    heap: &'a mut Heap,
    kernels: KernelCache<'a>,
    /// Present if a device runs the launches.
    residency: Option<Residency<'d>>,
    recording: Option<&'a mut Recording>,
    /// The buffer that each `Data` op has given.
    data: FxHashMap<*const Inst, u64>,
    /// The buffers that have been added to each open frame.
    frames: FxHashMap<u32, Vec<usize>>,
    findings: &'a RefCell<Findings>,
    reporter: FaultReporter<'a>,
    tasks: Option<Tasks<'a>>,
    /// All but the findings.
    tally: Tally,
}

/// The operands of a [`HostOp`].
struct Operands {
    own: Vec<u64>,
    captured: Vec<Capture>,
}

impl Operands {
    fn read(op: &HostOp, step: &Step, registers: &Registers) -> Operands {
        let (own, rest) = step.ins.split_at(step.ins.len() - 2 * op.captured.len());
        let (bits, origins) = rest.split_at(op.captured.len());
        let capture = |i: usize| Capture {
            value: op.captured[i],
            bits: registers.scalar(bits[i]),
            origin: registers.of(origins[i])[0],
        };
        Operands {
            own: own.iter().map(|&reg| registers.scalar(reg)).collect(),
            captured: (0..op.captured.len()).map(capture).collect(),
        }
    }
}

impl<'a> Host<'a, '_> {
    /// Gives the program's results, or none if it was stopped.
    fn run_to_end(&mut self, ops: &[HostOp<'a>], tracer: &mut Tracer) -> Result<Vec<Argument>> {
        let plan = self.plan;
        let mut state = self.run.worker_state(plan);
        let mut thread = Workgroup::new(plan, Vec::new());
        thread.start(plan, 0, &[], Order::Usual);
        while let Some(index) = self.run_to_next_op(&mut thread, &mut state)? {
            let op = &ops[index as usize];
            let strand = thread.only_strand();
            let step = strand.last_step(plan);
            let operands = Operands::read(op, step, &strand.registers);
            let Some(inst) = op.inst else { return self.results(&operands.own) };
            if let Op::Trace(trace) = &inst.op {
                self.fetch(|_, _| true)?;
                tracer(trace, &operands.own, &mut |number, range| self.heap.copy_bytes(number, range));
                continue;
            }
            let result = self.carry_out(inst, &operands).map_err(|error| error.at(inst.span))?;
            for out in &step.outs {
                strand.registers.scalars[out.index()] = result;
            }
            if self.findings.borrow().has_kind(FindingKind::Hang) {
                break;
            }
        }
        Ok(Vec::new())
    }

    /// Gives the index of the op, unless the host cannot go on.
    fn run_to_next_op(&mut self, thread: &mut Workgroup, state: &mut WorkerState) -> Result<Option<u32>> {
        let mut definedness = Definedness::new(None);
        let mut last_writer = self.run.watch.map(|(buffer, byte)| LastWriter::new(ONE_THREAD, buffer, byte));
        let mut observers: Vec<&mut dyn Observer> = Vec::from_iter(as_dyn(&mut self.residency));
        observers.push(&mut self.reporter);
        observers.push(&mut definedness);
        observers.extend(as_dyn(&mut self.tasks));
        observers.extend(as_dyn(&mut last_writer));
        observers.extend(self.recording.as_mut().map(|recording| &mut recording.host as &mut dyn Observer));
        let mut worker = Worker {
            plan: self.plan,
            globals: &self.heap.buffers,
            observer: &mut observers,
            state,
            order: Order::Usual,
        };
        let pause = loop {
            match thread.resume(&mut worker)? {
                Pause::Waiting { progressed: true } => {}
                pause => break pause,
            }
        };
        match pause {
            Pause::Waiting { .. } => _ = thread.report_hang(self.plan, &mut observers),
            Pause::Stopped(Stop::TimedOut(span)) => self.run.report_timeout(&mut self.findings.borrow_mut(), span),
            Pause::Done | Pause::Stopped(_) => {}
        }
        if let Some(error) = self.residency.as_mut().and_then(|residency| residency.failure.take()) {
            return Err(error);
        }
        self.tally.printed.push_str(&std::mem::take(&mut state.printed));
        self.tally.writer = last_writer.and_then(|writer| writer.found).or(self.tally.writer);
        Ok(if let Pause::Stopped(Stop::Host(index)) = pause { Some(index) } else { None })
    }

    /// Brings back from the device, if there is one, each buffer whose number `is_wanted`.
    fn fetch(&mut self, is_wanted: impl Fn(&Heap, usize) -> bool) -> Result<()> {
        let Some(residency) = &mut self.residency else { return Ok(()) };
        residency.fetch(self.heap, |number| is_wanted(self.heap, number))
    }

    fn results(&mut self, values: &[u64]) -> Result<Vec<Argument>> {
        let function = &self.program.host;
        let mut results = Vec::new();
        let mut arrays = self.program.results.iter().filter(|result| !matches!(result.kind, ParameterKind::Scalar(_)));
        for (position, (&value, &bits)) in function.body.results.iter().zip(values).enumerate() {
            let ty = function.type_of(value);
            results.push(match ty {
                Type::Buffer => {
                    let span = arrays.next().map(|result| result.span).unwrap_or_default();
                    self.check_defined(bits as u32 as usize, span);
                    let is_returned_again = values[position + 1..].contains(&bits);
                    Argument::Buffer(self.return_buffer(bits as u32 as usize, is_returned_again)?)
                }
                _ => Argument::Scalar(bits & ty.mask()),
            });
        }
        Ok(results)
    }

    /// The caller sees for itself which bytes of its own arguments were written.
    fn check_defined(&self, number: usize, span: Span) {
        let Some(buffer) = self.heap.buffers.get(number).filter(|_| !self.heap.is_argument(number)) else { return };
        let region = &buffer.region;
        let Some(byte) = region.defined.first_undefined() else { return };
        let origin = region.origins().get(byte as usize).origin();
        let fault = match origin {
            0 => Fault::UndefinedResult { region, byte, span },
            _ => Fault::UndefinedUse { origin, purpose: "returned", span },
        };
        self.reporter.report(&fault, &self.plan.lanes);
    }

    fn return_buffer(&mut self, number: usize, is_returned_again: bool) -> Result<Buffer> {
        self.fetch(|_, other| other == number)?;
        let is_argument = self.heap.is_argument(number);
        let buffer = self.heap.buffers.get_mut(number).filter(|buffer| buffer.region.freed.is_none());
        let buffer = buffer.ok_or_else(|| Error::invalid("the function returns a buffer that it has freed"))?;
        let contents = buffer.take();
        if is_argument || is_returned_again {
            buffer.put(contents.clone());
        }
        Ok(contents)
    }

    /// Gives the op's result, or zero if it has none.
    fn carry_out(&mut self, inst: &'a Inst, operands: &Operands) -> Result<u64> {
        let number = operands.own.first().map_or(0, |&bits| bits as u32 as usize);
        match &inst.op {
            Op::Alloc(alloc) => return self.heap.allocate(alloc, operands.own[0]),
            Op::Data { name, bytes } => {
                return Ok(*self.data.entry(inst).or_insert_with(|| self.heap.add_data(name.clone(), bytes.clone())));
            }
            Op::Pure(_) => return Ok(self.heap.buffers.get(number).map_or(0, |buffer| buffer.region.size)),
            Op::Protect { .. } => {
                if let Some(buffer) = self.heap.buffers.get_mut(number) {
                    buffer.region.protected = Some(inst.span);
                }
            }
            Op::Unprotect { .. } => {
                let start = operands.own[1];
                let bytes = start..start.saturating_add(operands.own[2]);
                if let Some(buffer) = self.heap.buffers.get_mut(number)
                    && !buffer.region.unprotected.contains(&bytes)
                {
                    buffer.region.unprotected.push(bytes);
                }
            }
            Op::Free { .. } => self.free(number, inst.span),
            Op::AddToFrame { frame, .. } => self.frames.entry(*frame).or_default().push(number),
            Op::FreeFrame { frame } => {
                for number in self.frames.remove(frame).unwrap_or_default() {
                    self.free(number, inst.span);
                }
            }
            Op::Launch(op) => self.launch(op, inst.span, operands)?,
            _ => unreachable!("the planner makes steps of all other ops"),
        }
        Ok(0)
    }

    fn free(&mut self, number: usize, span: Span) {
        if let (Some(tasks), Some(buffer)) = (&mut self.tasks, self.heap.buffers.get(number)) {
            tasks.host_freed(number as u32, &buffer.region, span);
        }
        // The caller still wants to see its arguments.
        if let Some(residency) = self.residency.as_mut().filter(|_| !self.heap.is_argument(number)) {
            residency.release(number as u32);
        }
        if let Some(earlier) = self.heap.free(number, span) {
            self.reporter.report(&Fault::DoubleFree { span, earlier }, &self.plan.lanes);
        }
    }

    fn launch(&mut self, op: &'a warpcheck_ir::Launch, span: Span, operands: &Operands) -> Result<()> {
        let checks_limits = !op.generated && self.run.options.checks.has(FindingKind::UnsupportedOnTarget);
        let Some(geometry) = geometry(&operands.own, op.subgroup_size, self.run.options)? else {
            if checks_limits {
                self.findings.borrow_mut().add_finished(empty_launch(&operands.own, span));
            }
            return Ok(());
        };
        let (kernel, arguments) = self.kernels.get(LaunchOp { op, span, geometry }, &operands.captured, self.heap)?;
        let past_limits = if checks_limits { &kernel.past_limits[..] } else { &[] };
        for finding in past_limits {
            self.findings.borrow_mut().add_finished(finding.clone());
        }
        let threads = geometry.threads();
        if threads as usize > MAX_LANES {
            let message = format!("a workgroup of {threads} threads is larger than any GPU's, {MAX_LANES}");
            return if past_limits.is_empty() { Err(Error::unsupported(message)) } else { Ok(()) };
        }
        if let Some(residency) = &mut self.residency {
            let launched = residency.launch(&kernel.ir, self.heap)?;
            self.tally.printed.push_str(&launched.printed);
            for finding in launched.findings {
                self.findings.borrow_mut().add_finished(finding);
            }
            return Ok(());
        }

        if let Some(recording) = &mut self.recording {
            recording.add(self.run, &kernel, &arguments, &self.heap.buffers);
        }
        let collects_touched_bytes = self.tasks.as_mut().is_some_and(Tasks::is_host_concurrent);
        let profiled_for = self.run.options.profile.filter(|_| !op.generated);
        let launch =
            Launch { run: self.run, kernel: &kernel, arguments: &arguments, collects_touched_bytes, profiled_for };
        let globals = &mut self.heap.buffers[..kernel.first_local];
        let mut tally = run_launch(&launch, globals, &self.findings.borrow())?;
        if let Some(dispatch) = op.dispatch {
            tally.findings.label_all(dispatch, &format!("in this dispatch of `@{}`", op.name));
        }
        self.findings.borrow_mut().merge(std::mem::take(&mut tally.findings));
        if let Some(tasks) = &mut self.tasks {
            tasks.host_launched(std::mem::take(&mut tally.touched), &self.heap.buffers, op.dispatch.unwrap_or(span));
        }
        if profiled_for.is_some() {
            self.tally.profile.add_launch(&kernel.ir);
        }
        self.tally.merge(tally);
        Ok(())
    }
}
