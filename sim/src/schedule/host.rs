//! Runs the host program, which is planned like a kernel of one thread, and carries out what only a host can do.

use super::launch::launch;
use super::queue::report_timeout;
use super::worker::Tally;
use super::workgroup::{Pause, Workgroup};
use super::{Job, Run, Worker};
use crate::check::{Exact, Monitor, double_free};
use crate::exec::Stop;
use crate::mask::MAX_LANES;
use crate::memory::Region;
use crate::plan::{Bundle, HostOp, Mode, Setting, plan};
use crate::{Argument, Buffer, Device, Options, Outcome, Work};
use rustc_hash::FxHashMap;
use std::sync::{Arc, RwLock};
use std::time::Instant;
use warpcheck_ir::{
    Error, FindingKind, Geometry, HostBuffer, Inst, Launch, Op, ParameterKind, Program, Result, Space, Span,
    SpecialisedKernel, Type,
};

const ONE_THREAD: Geometry = Geometry { grid: [1; 3], block: [1; 3], subgroup_size: 1 };
/// A buffer's number must fit above the offset in an address.
const MOST_BUFFERS: usize = 1 << 23;

/// Runs `program`, with its launches on `device` if there is one. There is one argument for each parameter of its host
/// function.
pub fn run(
    program: &Program,
    arguments: &mut [Argument],
    options: &Options,
    device: Option<&mut dyn Device>,
) -> Result<Outcome> {
    let start = Instant::now();
    if arguments.len() != program.host.body.params.len() {
        return Err(Error::invalid("the number of arguments is not that of the program's parameters"));
    }
    let mut host =
        Host { program, device, globals: Vec::new(), known: Vec::new(), data: FxHashMap::default(), allocated: 0 };
    host.add(Region::global("the null buffer".into(), Type::I8, false, Buffer::default()));
    host.known[0] = None;
    let values = host.take_arguments(arguments);

    let deadline = options.timeout.and_then(|allowed| Some((start.checked_add(allowed)?, allowed)));
    let watch = options.watch.and_then(|(position, byte)| Some((*values.get(position)? as u32, byte)));
    let outcome = host.execute(&Run { options, deadline, watch, origins: RwLock::default() }, &values);
    for (argument, &number) in arguments.iter_mut().zip(&values) {
        if let Argument::Buffer(buffer) = argument {
            *buffer = host.globals[number as usize].take();
        }
    }
    outcome.map(|outcome| Outcome { elapsed: start.elapsed(), ..outcome })
}

struct Host<'a, 'd> {
    program: &'a Program,
    device: Option<&'d mut dyn Device>,
    /// By number.
    globals: Vec<Region>,
    known: Vec<Option<HostBuffer>>,
    /// The buffer that each `Data` op has given.
    data: FxHashMap<*const Inst, u64>,
    allocated: u64,
}

impl Host<'_, '_> {
    fn add(&mut self, region: Region) -> u64 {
        self.known.push(region.as_host_buffer());
        self.globals.push(region);
        self.globals.len() as u64 - 1
    }

    /// Moves the buffers in, and gives the values of the host function's parameters.
    fn take_arguments(&mut self, arguments: &mut [Argument]) -> Vec<u64> {
        let mut buffers = self.program.parameters.iter().filter_map(|parameter| match &parameter.kind {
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
                self.add(Region::global(name.into(), element, false, std::mem::take(buffer)))
            }
        };
        arguments.iter_mut().map(value).collect()
    }

    fn execute(&mut self, run: &Run, arguments: &[u64]) -> Result<Outcome> {
        let (function, checks) = (&self.program.host, run.options.checks);
        let setting = Setting {
            function,
            kernel: None,
            launch: ONE_THREAD,
            bundle: Bundle::SINGLE,
            globals: &[],
            mode: Mode::Exact,
            checks,
            count_work: false,
        };
        let (plan, host_ops) = plan(&setting, arguments, &mut run.origins.write().expect("no thread panics"));
        let job = Job::new(run, None, &setting, plan);
        let mut worker = Worker::new(&job, Monitor::Exact(Box::new(Exact::new(&job, false)), None));
        self.program
            .findings
            .iter()
            .filter(|finding| checks.has(finding.kind))
            .for_each(|finding| worker.tally.findings.add_whole(finding.clone()));

        let (mut thread, mut results) = (Workgroup::new(&job)?, Vec::new());
        thread.start(&mut worker, 0);
        loop {
            let index = match thread.resume(&mut worker, &self.globals) {
                Pause::Stopped(Stop::Host(index)) => index,
                Pause::Stopped(Stop::TimedOut(span)) => break report_timeout(&mut worker, span),
                Pause::Waiting { .. } => break thread.report_hang(&mut worker),
                Pause::Done | Pause::Stopped(_) => break,
            };
            let (strand, op) = (thread.strand(), &host_ops[index as usize]);
            let step = &job.plan.steps[strand.control.next - 1];
            let operands: Vec<u64> = step.ins.iter().map(|&reg| strand.registers.scalar(reg)).collect();
            let Some(inst) = op.inst else {
                results = self.results(&operands, arguments.len())?;
                break;
            };
            let result = self.carry_out(inst, op, &operands, &mut worker).map_err(|error| error.at(inst.span))?;
            step.outs.iter().for_each(|out| strand.registers.scalars[out.index()] = result);
            if worker.tally.findings.has(FindingKind::Hang) {
                break;
            }
        }
        let Tally { findings, printed, work, writer } = worker.tally;
        let work = if run.options.count_work { work } else { Work::default() };
        Ok(Outcome { findings: findings.into_vec(), printed, results, work, writer, ..Outcome::default() })
    }

    fn results(&mut self, values: &[u64], arguments: usize) -> Result<Vec<Argument>> {
        let function = &self.program.host;
        let result = |(i, (&value, &bits)): (usize, (&warpcheck_ir::Value, &u64))| {
            let (ty, number) = (function.type_of(value), bits as u32 as usize);
            if ty != Type::Buffer {
                return Ok(Argument::Scalar(bits & ty.mask()));
            }
            let region = self.globals.get_mut(number).filter(|region| region.freed.is_none());
            let region = region.ok_or_else(|| Error::invalid("the function returns a buffer that it has freed"))?;
            let needed_again = number <= arguments || values[i + 1..].contains(&bits);
            let contents = region.take();
            if needed_again {
                region.put(contents.clone());
            }
            Ok(Argument::Buffer(contents))
        };
        function.body.results.iter().zip(values).enumerate().map(result).collect()
    }

    /// Gives the op's result, if it has one.
    fn carry_out(&mut self, inst: &Inst, op: &HostOp, operands: &[u64], worker: &mut Worker) -> Result<u64> {
        let number = operands.first().map_or(0, |&bits| bits as u32 as usize);
        match &inst.op {
            Op::Alloc(alloc) => {
                self.reserve(operands[0], worker.job.run.options)?;
                let contents = Buffer::unwritten(operands[0] as usize)?;
                return Ok(self.add(Region::global(alloc.name.clone(), alloc.element, alloc.temporary, contents)));
            }
            Op::Data { name, bytes } => {
                let known = self.data.get(&std::ptr::from_ref(inst)).copied();
                let number = known.unwrap_or_else(|| {
                    self.add(Region::global(Arc::clone(name), Type::I8, false, Buffer::filled(bytes.to_vec())))
                });
                return Ok(*self.data.entry(inst).or_insert(number));
            }
            Op::Pure(_) => return Ok(self.globals.get(number).map_or(0, |region| region.size)),
            Op::Free { .. } => self.free(number, inst.span, worker),
            Op::Launch(launch) => self.launch(launch, inst.span, op, operands, worker)?,
            _ => {}
        }
        Ok(0)
    }

    fn reserve(&mut self, bytes: u64, options: &Options) -> Result<()> {
        if (bytes as i64) < 0 {
            return Err(Error::invalid(format!("this allocates a negative size, {} bytes", bytes as i64)));
        }
        self.allocated = self.allocated.saturating_add(bytes);
        if self.allocated > options.memory_limit {
            let message = format!(
                "the program's buffers would take {} bytes, past the limit of {}",
                self.allocated, options.memory_limit
            );
            return Err(Error::unsupported(message).hint("--max-memory raises it"));
        }
        if self.globals.len() >= MOST_BUFFERS {
            return Err(Error::unsupported(format!("the program allocates more than {MOST_BUFFERS} buffers")));
        }
        Ok(())
    }

    fn free(&mut self, number: usize, span: Span, worker: &mut Worker) {
        let Some(region) = self.globals.get_mut(number).filter(|_| number != 0) else { return };
        if let Some(earlier) = region.freed.replace(span) {
            _ = worker
                .report((FindingKind::UndefinedBehavior, span, earlier), 1, || double_free("the host", span, earlier));
        }
        self.known[number] = None;
        // The caller still wants to see its arguments.
        let is_argument = number
            <= self
                .program
                .parameters
                .iter()
                .filter(|parameter| !matches!(parameter.kind, ParameterKind::Scalar(_)))
                .count();
        if !is_argument {
            self.allocated = self.allocated.saturating_sub(region.take().bytes.len() as u64);
        }
    }

    fn launch(
        &mut self,
        op: &Launch,
        span: Span,
        host_op: &HostOp,
        operands: &[u64],
        worker: &mut Worker,
    ) -> Result<()> {
        let (run, function) = (worker.job.run, &self.program.host);
        let (sizes, captured) = operands.split_at(6);
        let Some(geometry) = geometry(sizes, op.subgroup_size, run.options)? else { return Ok(()) };
        let captured: Vec<_> = host_op.captured.iter().copied().zip(captured.iter().copied()).collect();
        let checked = |kind| self.device.is_none() && run.options.checks.has(kind);
        let kernel = SpecialisedKernel::specialise(function, (op, span), geometry, &captured, &self.known, &checked)?;

        let target =
            self.program.target.filter(|_| !op.generated && run.options.checks.has(FindingKind::UnsupportedOnTarget));
        let past_limits = target.map(|target| target.launch_findings(&kernel)).unwrap_or_default();
        let runs = geometry.threads() as usize <= MAX_LANES;
        if !runs && past_limits.is_empty() {
            return Err(Error::unsupported(format!(
                "a workgroup of {} threads is larger than any GPU's, {MAX_LANES}",
                geometry.threads()
            )));
        }
        past_limits.into_iter().for_each(|finding| worker.tally.findings.add_whole(finding));
        match &mut self.device {
            _ if !runs => {}
            Some(device) => {
                let numbers = || {
                    kernel
                        .buffers
                        .iter()
                        .filter(|(_, buffer)| buffer.space == Space::Global)
                        .map(|(number, _)| *number as usize)
                };
                let mut buffers: Vec<Buffer> = numbers().map(|number| self.globals[number].take()).collect();
                let launched = device.launch(&kernel, &mut buffers.iter_mut().collect::<Vec<_>>());
                numbers().zip(buffers).for_each(|(number, buffer)| self.globals[number].put(buffer));
                let launched = launched?;
                worker.tally.printed.push_str(&launched.printed);
                launched.findings.into_iter().for_each(|finding| worker.tally.findings.add_whole(finding));
            }
            None => worker.tally.merge(launch(run, &kernel, &mut self.globals)?),
        }
        Ok(())
    }
}

/// The sizes of a launch, unless it is empty.
fn geometry(sizes: &[u64], subgroup_size: u32, options: &Options) -> Result<Option<Geometry>> {
    if let Some(negative) = sizes.iter().map(|&size| size as i64).find(|&size| size < 0) {
        return Err(Error::invalid(format!("this launch has a size of {negative}")));
    }
    if !subgroup_size.is_power_of_two() || subgroup_size > 64 {
        return Err(Error::unsupported(format!(
            "the subgroup size must be a power of two up to 64, not {subgroup_size}"
        )));
    }
    let product = |sizes: &[u64]| sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size));
    let threads = product(sizes);
    if threads > options.launch_limit {
        let message = format!("this launch has {threads} threads, past the limit of {}", options.launch_limit);
        return Err(Error::unsupported(message).hint("--max-launch raises it"));
    }
    if threads > 0 && sizes[..3].iter().copied().chain([product(&sizes[3..])]).any(|size| size > u32::MAX.into()) {
        return Err(Error::unsupported("a size of this launch does not fit in 32 bits"));
    }
    let axes = |first: usize| std::array::from_fn(|axis| sizes[first + axis] as u32);
    Ok((threads > 0).then(|| Geometry { grid: axes(0), block: axes(3), subgroup_size }))
}
