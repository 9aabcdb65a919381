//! The traces of one run, made a workgroup at a time as they are needed, and the search for the store that a load reads.

use super::code::ProbedFunction;
use super::probes::access;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use warpcheck_ir::{Inst, Op, Space, Span, Update};
use warpcheck_sim::{Record, RecordedLaunch, Recording, Trace};

/// The most memory for the traces of one run.
const MAX_BYTES: usize = 512 << 20;
/// Stores are indexed by aligned blocks of this many bytes.
const BLOCK_BYTES: u64 = 16;

/// The run is past a limit on size, or a part of it could not be traced.
#[derive(Debug)]
pub struct GiveUp;

/// A moment in one thread. Within a record, the lanes count as running in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The position of a workgroup in [`Traces`]. The host is 0.
    pub group: usize,
    pub time: u32,
    pub lane: u32,
}

impl Point {
    pub const END_OF_RUN: Point = Point { group: 0, time: u32::MAX, lane: 0 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub buffer: u32,
    pub bit: u64,
}

impl Address {
    fn byte(self) -> u64 {
        self.bit / 8
    }
}

/// One lane's load, store or atomic.
#[derive(Clone)]
pub struct Access {
    pub at: Point,
    pub inst: Rc<Inst>,
    pub buffer: u32,
    pub offset: u64,
    /// How many values it moves, and the size of each.
    pub count: u64,
    pub value_bytes: u64,
    is_enabled: bool,
    window: [u64; 2],
}

impl Access {
    /// Whether the address is among its bytes, even if it is masked off.
    pub fn covers(&self, address: Address) -> bool {
        self.buffer == address.buffer && address.byte().wrapping_sub(self.offset) < self.count * self.value_bytes
    }

    /// Whether it really reads or writes the address.
    pub fn touches(&self, address: Address) -> bool {
        self.is_enabled && self.covers(address) && (self.window[0]..self.window[1]).contains(&address.byte())
    }

    /// The address of the bit that lies this far into its values.
    pub fn address(&self, bit: u64) -> Address {
        Address { buffer: self.buffer, bit: self.offset.wrapping_mul(8).wrapping_add(bit) }
    }
}

/// The trace of one workgroup, or of the host.
pub struct Group {
    pub code: Rc<ProbedFunction>,
    pub trace: Trace,
    /// The bits of the function's parameters.
    pub arguments: Vec<u64>,
    pub subgroup_size: u32,
    /// The launch and the workgroup's number in it, unless it is the host.
    place: Option<(usize, u64)>,
    /// By probe, the times of its records.
    times: FxHashMap<u32, Vec<u32>>,
    /// For each buffer that has been asked about, its writes in order.
    writes: FxHashMap<u32, FxHashMap<MemoryBlock, Vec<Point>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct MemoryBlock {
    number: u64,
    /// Only in private memory.
    owner: Option<u32>,
}

impl Group {
    fn new(code: Rc<ProbedFunction>, trace: Trace, arguments: Vec<u64>) -> Result<Group, GiveUp> {
        if trace.is_cut_short() {
            return Err(GiveUp);
        }
        let mut times: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for (time, record) in (0..).zip(trace.records()) {
            times.entry(record.probe()).or_default().push(time);
        }
        Ok(Group { code, trace, arguments, subgroup_size: 1, place: None, times, writes: FxHashMap::default() })
    }
}

pub struct Traces {
    launches: Vec<RecordedLaunch>,
    groups: Vec<Group>,
    positions: FxHashMap<(usize, u64), usize>,
    codes: FxHashMap<usize, Rc<ProbedFunction>>,
    bytes: usize,
}

impl Traces {
    pub fn new(recording: Recording, host: ProbedFunction) -> Result<Traces, GiveUp> {
        let entry = recording.host.records().next().filter(|_| !recording.is_cut_short).ok_or(GiveUp)?;
        let arguments = (0..host.function.body.params.len()).map(|position| entry.value(position, 0)).collect();
        Ok(Traces {
            launches: recording.launches,
            groups: vec![Group::new(Rc::new(host), recording.host, arguments)?],
            positions: FxHashMap::default(),
            codes: FxHashMap::default(),
            bytes: 0,
        })
    }

    pub fn host(&self) -> &Group {
        &self.groups[0]
    }

    pub fn group(&self, at: Point) -> &Group {
        &self.groups[at.group]
    }

    pub fn record(&self, at: Point) -> Record<'_> {
        self.group(at).trace.record(at.time)
    }

    /// A value of the probe that the thread passed `at` this point.
    pub fn value(&self, at: Point, position: usize) -> u64 {
        self.record(at).value(position, at.lane)
    }

    /// The loops around the op that ran `at` this point, innermost first.
    pub fn loops(&self, at: Point) -> &[Span] {
        self.group(at).code.loops_around(self.record(at).probe())
    }

    /// When the thread last passed `probe`, up to and including `at`.
    pub fn latest(&self, probe: u32, at: Point) -> Option<Point> {
        let group = self.group(at);
        let times = group.times.get(&probe)?;
        let earlier = &times[..times.partition_point(|&time| time <= at.time)];
        let time = *earlier.iter().rfind(|&&time| group.trace.record(time).has_lane(at.lane))?;
        Some(Point { time, ..at })
    }

    /// The latest execution, in the thread of `at`, of each op that passes `test`.
    pub fn latest_of_each(&self, at: Point, test: impl Fn(&Op) -> bool) -> Vec<Point> {
        let group = self.group(at);
        let probes = group.times.keys().filter(|&&probe| group.code.op_before(probe).is_some_and(|it| test(&it.op)));
        let mut points: Vec<Point> = probes.filter_map(|&probe| self.latest(probe, at)).collect();
        points.sort_by_key(|point| point.time);
        points
    }

    pub fn op(&self, at: Point) -> Option<&Rc<Inst>> {
        self.group(at).code.op_before(self.record(at).probe())
    }

    /// The access that the thread made `at` this point, if it made one.
    pub fn access(&self, at: Point) -> Option<Access> {
        let inst = self.op(at)?;
        let values: &[_] = match &inst.op {
            Op::Store { values, .. } => values,
            Op::Load(_) | Op::Atomic(_) => &inst.results,
            _ => return None,
        };
        let record = self.record(at);
        let value = |position| record.value(position, at.lane);
        Some(Access {
            at,
            inst: inst.clone(),
            buffer: value(access::BUFFER) as u32,
            offset: value(access::OFFSET),
            count: values.len() as u64,
            value_bytes: self.group(at).code.function.type_of(*values.first()?).bytes().into(),
            is_enabled: value(access::MASK) != 0,
            window: [access::WINDOW_START, access::WINDOW_END].map(value),
        })
    }

    /// A workgroup's accesses, in order, by the ops that pass `test` to the buffers that are `wanted`.
    pub fn accesses(&self, group: usize, test: fn(&Op) -> bool, wanted: impl Fn(u32) -> bool) -> Vec<Access> {
        let Group { code, trace, .. } = &self.groups[group];
        let mut accesses = Vec::new();
        for (time, record) in (0..).zip(trace.records()) {
            if code.op_before(record.probe()).is_some_and(|inst| test(&inst.op)) {
                let lanes = record.lanes().filter(|&lane| wanted(record.value(access::BUFFER, lane) as u32));
                accesses.extend(lanes.filter_map(|lane| self.access(Point { group, time, lane })));
            }
        }
        accesses
    }

    pub fn space(&self, at: Point, buffer: u32) -> Space {
        let kernel = self.group(at).place.map(|(launch, _)| self.launches[launch].kernel());
        kernel.and_then(|kernel| kernel.buffer(buffer)).map_or(Space::Global, |buffer| buffer.space)
    }

    /// The last write to `address` before a point, in any workgroup or launch.
    pub fn last_write(&mut self, address: Address, before: Point) -> Result<Option<Access>, GiveUp> {
        let own = self.last_write_in_group(address, before);
        let (host_time, launch_count) = match self.group(before).place {
            Some(_) if own.is_some() || self.space(before, address.buffer) != Space::Global => return Ok(own),
            Some((launch, _)) => (self.launches[launch].host_time, launch + 1),
            None => (before.time, self.launches.partition_point(|launch| launch.host_time <= before.time)),
        };
        let by_host = self.last_write_in_group(address, Point { group: 0, time: host_time, lane: 0 });
        for launch in (0..launch_count).rev() {
            if by_host.as_ref().is_some_and(|write| write.at.time >= self.launches[launch].host_time) {
                break;
            }
            let writers = self.launches[launch].writers(address.buffer, address.byte()).map_err(|_| GiveUp)?;
            for workgroup in writers.into_iter().rev() {
                if self.group(before).place.is_some_and(|reader| (launch, workgroup) >= reader) {
                    continue;
                }
                let end = Point { group: self.trace(launch, workgroup)?, ..Point::END_OF_RUN };
                if let Some(write) = self.last_write_in_group(address, end) {
                    return Ok(Some(write));
                }
            }
        }
        Ok(by_host)
    }

    fn last_write_in_group(&mut self, address: Address, before: Point) -> Option<Access> {
        let is_private = self.space(before, address.buffer) == Space::Private;
        if !self.group(before).writes.contains_key(&address.buffer) {
            let index = self.index_writes(before.group, address.buffer, is_private);
            self.groups[before.group].writes.insert(address.buffer, index);
        }
        let block = MemoryBlock { number: address.byte() / BLOCK_BYTES, owner: is_private.then_some(before.lane) };
        let writes = self.group(before).writes[&address.buffer].get(&block)?;
        let count = writes.partition_point(|write| (write.time, write.lane) < (before.time, before.lane));
        writes[..count].iter().rev().filter_map(|&at| self.access(at)).find(|write| write.touches(address))
    }

    fn index_writes(&self, group: usize, buffer: u32, is_private: bool) -> FxHashMap<MemoryBlock, Vec<Point>> {
        let mut index: FxHashMap<MemoryBlock, Vec<Point>> = FxHashMap::default();
        for write in self.accesses(group, is_write, |other| other == buffer) {
            if let Op::Atomic(atomic) = &write.inst.op
                && let Update::CompareExchange { .. } = atomic.update
                && self.value(write.at, access::SUCCEEDED) == 0
            {
                continue;
            }
            let last_byte = write.offset.saturating_add(write.count * write.value_bytes - 1);
            for number in write.offset / BLOCK_BYTES..=last_byte / BLOCK_BYTES {
                let owner = is_private.then_some(write.at.lane);
                index.entry(MemoryBlock { number, owner }).or_default().push(write.at);
            }
        }
        index
    }

    /// Gives the workgroup's position, and runs it if it has no trace yet.
    fn trace(&mut self, launch: usize, workgroup: u64) -> Result<usize, GiveUp> {
        if let Some(&position) = self.positions.get(&(launch, workgroup)) {
            return Ok(position);
        }
        if self.bytes > MAX_BYTES {
            return Err(GiveUp);
        }
        let recorded = &mut self.launches[launch];
        let trace = recorded.trace(workgroup).map_err(|_| GiveUp)?;
        self.bytes += trace.bytes();
        let kernel = recorded.kernel();
        let code = self.codes.entry(launch).or_insert_with(|| Rc::new(ProbedFunction::of(&kernel.function)));
        let group = Group::new(code.clone(), trace, recorded.arguments.clone())?;
        let subgroup_size = kernel.geometry.subgroup_size;
        self.groups.push(Group { place: Some((launch, workgroup)), subgroup_size, ..group });
        self.positions.insert((launch, workgroup), self.groups.len() - 1);
        Ok(self.groups.len() - 1)
    }
}

pub fn is_write(op: &Op) -> bool {
    match op {
        Op::Atomic(atomic) => atomic.update != Update::Load,
        _ => matches!(op, Op::Store { .. }),
    }
}

pub fn is_load(op: &Op) -> bool {
    matches!(op, Op::Load(_))
}
