//! A kernel, specialised for one launch.

use crate::matrix::Family;
use crate::passes::{Copier, Rewrite, remove_dead_code, remove_proven_taints};
use crate::range::Ranges;
use crate::{Error, Expr, FindingKind, Function, Id, Inst, Launch, Op, Result, Space, Span, Task, Type, Update, Value};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The sizes of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub subgroup_size: u32,
}

impl Geometry {
    /// The threads of one workgroup.
    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    /// The subgroups of one workgroup, of which the last may be partial.
    pub fn subgroups(&self) -> u32 {
        self.threads().div_ceil(self.subgroup_size)
    }

    pub fn workgroups(&self) -> u64 {
        self.grid.iter().map(|&size| u64::from(size)).product()
    }
}

/// What a kernel may do to a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub loads: bool,
    pub stores: bool,
    pub atomics: bool,
}

impl Usage {
    pub fn writes(self) -> bool {
        self.stores || self.atomics
    }
}

#[derive(Clone, Debug)]
pub struct KernelBuffer {
    pub space: Space,
    /// For each workgroup or each thread, where the space gives each its own.
    pub bytes: u64,
    pub name: Arc<str>,
    pub element: Type,
    /// See [`crate::Alloc::temporary`].
    pub temporary: bool,
    pub usage: Usage,
}

/// A global buffer that the host holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostBuffer {
    pub bytes: u64,
    pub name: Arc<str>,
    pub element: Type,
    pub temporary: bool,
}

/// A launch op, with what the host holds when it reaches it.
#[derive(Clone, Copy)]
pub struct LaunchRequest<'a> {
    pub launch: &'a Launch,
    pub span: Span,
    pub geometry: Geometry,
    /// The body's [`Function::captures`], with their bits. One that has none becomes a parameter of the kernel.
    pub captured: &'a [(Value, Option<u64>)],
    /// The host's buffers by number, with `None` for the null buffer and those that were freed.
    pub buffers: &'a [Option<HostBuffer>],
    /// Whether the kernel keeps its [`Op::Request`]s.
    pub is_profiled: bool,
}

/// A launch's body with what the host knows folded in. Its function has no `Alloc`, and asks for no size of the launch.
/// Nearly every access names its buffer by a constant.
#[derive(Clone, Debug)]
pub struct SpecialisedKernel {
    pub name: Arc<str>,
    /// The launch in the source.
    pub span: Span,
    pub function: Function,
    pub geometry: Geometry,
    /// By number, in order: the host's buffers that it may touch, and then its own.
    pub buffers: Vec<(u32, KernelBuffer)>,
}

impl SpecialisedKernel {
    /// The global buffers that it may write, with their numbers.
    pub fn written_globals(&self) -> impl Iterator<Item = &(u32, KernelBuffer)> {
        self.globals().filter(|(_, buffer)| buffer.usage.writes())
    }

    /// The host's buffers that it can reach, with their numbers.
    pub fn globals(&self) -> impl Iterator<Item = &(u32, KernelBuffer)> {
        self.buffers.iter().filter(|(_, buffer)| buffer.space == Space::Global)
    }

    /// The workgroup memory that it would take on a chip, which leaves out lowering's temporaries.
    pub fn workgroup_bytes(&self) -> u64 {
        let buffers = self.buffers.iter().map(|(_, buffer)| buffer);
        let shared = buffers.filter(|buffer| buffer.space == Space::Workgroup && !buffer.temporary);
        shared.map(|buffer| buffer.bytes).sum()
    }

    /// Specialises a launch of the function `host`. Checks of a kind that is not `checked` are left out.
    pub fn specialise(
        host: &Function,
        request: &LaunchRequest,
        checked: &dyn Fn(FindingKind) -> bool,
    ) -> Result<SpecialisedKernel> {
        let LaunchRequest { launch, span, geometry, captured, buffers: host_buffers, is_profiled } = *request;
        let mut pass = Specialiser {
            copier: Copier::new(host),
            geometry,
            buffers: host_buffers,
            checked,
            is_profiled,
            own: Vec::new(),
            repeated: FxHashSet::default(),
            frames: BTreeMap::new(),
            open_tasks: 0,
        };
        for &(value, bits) in captured {
            match bits {
                Some(bits) => {
                    let constant = pass.copier.to.constant(host.type_of(value), bits);
                    pass.copier.bind(&[value], &[constant]);
                }
                None => pass.copier.param(value),
            }
        }
        pass.inline(&launch.body)?;
        let Specialiser { copier, own, .. } = pass;
        let mut function = copier.to.finish(&[]);

        let own = own_buffers(&function, &geometry, own)?;
        remove_dead_code(&mut function);
        let function = remove_proven_taints(function, &geometry)?;
        let usages = Usages::of(&function);
        let first_own = host_buffers.len() as u32;
        let reachable: Vec<u32> = if usages.of_computed == Usage::default() {
            usages.by_number.range(..first_own).map(|(&number, _)| number).collect()
        } else {
            (0..first_own).collect()
        };
        let mut buffers = Vec::new();
        for number in reachable {
            if let Some(HostBuffer { bytes, name, element, temporary }) = host_buffers[number as usize].clone() {
                let usage = Usage::default();
                buffers.push((number, KernelBuffer { space: Space::Global, bytes, name, element, temporary, usage }));
            }
        }
        buffers.extend((first_own..).zip(own));
        for (number, buffer) in &mut buffers {
            buffer.usage = usages.of_buffer(*number);
        }
        Ok(SpecialisedKernel { name: launch.name.clone(), span, function, geometry, buffers })
    }

    pub fn buffer(&self, number: u32) -> Option<&KernelBuffer> {
        self.buffers.binary_search_by_key(&number, |(number, _)| *number).ok().map(|i| &self.buffers[i].1)
    }
}

struct Specialiser<'a> {
    copier: Copier<'a>,
    geometry: Geometry,
    buffers: &'a [Option<HostBuffer>],
    checked: &'a dyn Fn(FindingKind) -> bool,
    is_profiled: bool,
    /// Each `Alloc`, with its size in the new function.
    own: Vec<(&'a Inst, Value)>,
    /// The operands of RDNA3's WMMA that have been checked. Unrolled code uses each many times.
    repeated: FxHashSet<&'a [Value]>,
    /// The buffers that may have been added to each open frame.
    frames: BTreeMap<u32, Vec<Value>>,
    open_tasks: u32,
}

impl Specialiser<'_> {
    fn known_id(&self, id: Id) -> Option<u32> {
        let Geometry { grid, block, subgroup_size } = self.geometry;
        match id {
            Id::BlockSize(axis) => Some(block[axis as usize]),
            Id::GridSize(axis) => Some(grid[axis as usize]),
            Id::SubgroupSize => Some(subgroup_size),
            Id::Thread(axis) => (block[axis as usize] == 1).then_some(0),
            Id::Workgroup(axis) => (grid[axis as usize] == 1).then_some(0),
            Id::FlatThread => (self.geometry.threads() == 1).then_some(0),
        }
    }

    fn size_of(&mut self, buffer: Value, span: Span) -> Result<Value> {
        let buffer = self.copier.value(buffer);
        let Some(number) = self.copier.to.as_constant(buffer).map(|number| number as usize) else {
            return Err(
                Error::unsupported("this needs the size of a buffer that is chosen as the kernel runs").at(span)
            );
        };
        Ok(match number.checked_sub(self.buffers.len()).and_then(|own| self.own.get(own)) {
            Some(&(_, bytes)) => bytes,
            None => {
                let bytes = self.buffers.get(number).and_then(Option::as_ref).map_or(0, |buffer| buffer.bytes);
                self.copier.to.constant(Type::I64, bytes)
            }
        })
    }
}

impl<'a> Rewrite<'a> for Specialiser<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let result = match &inst.op {
            Op::Pure(Expr::Id(id)) if let Some(known) = self.known_id(*id) => self.copier.to.index(known.into()),
            Op::Pure(Expr::SizeOf(buffer)) => self.size_of(*buffer, inst.span)?,
            Op::Pure(Expr::Taint { value, cause, .. }) if !(self.checked)(cause.finding()) => self.copier.value(*value),
            Op::Check { kind, .. } if *kind != FindingKind::Assertion && !(self.checked)(*kind) => return Ok(()),
            Op::Request { .. } if !self.is_profiled => return Ok(()),
            Op::Task(_) if !(self.checked)(FindingKind::DataRace) => self.copier.to.constant(Type::I32, 0),
            Op::Task(task) => {
                match task {
                    Task::Begin => self.open_tasks += 1,
                    Task::End => self.open_tasks = self.open_tasks.saturating_sub(1),
                    _ => {}
                }
                return self.copy(inst);
            }
            Op::AddToFrame { buffer, frame } => {
                self.frames.entry(*frame).or_default().push(self.copier.value(*buffer));
                return Ok(());
            }
            Op::FreeFrame { frame } => {
                for buffer in self.frames.remove(frame).unwrap_or_default() {
                    // A thread that has passed the allocation by would otherwise free it a second time.
                    self.copier.to.effect(Op::Renew { buffer });
                    self.copier.to.effect(Op::Free { buffer });
                }
                return Ok(());
            }
            // The check needs shuffles, which only this pass can leave out of a run that does not check.
            Op::Matrix(op)
                if op.instruction.family == Family::WmmaRdna3 && (self.checked)(FindingKind::UndefinedBehavior) =>
            {
                for (elements, name) in [(&op.a, "A"), (&op.b, "B")] {
                    if self.repeated.insert(elements) {
                        let elements = self.copier.values(elements);
                        self.copier.to.check_repeated_lanes(&elements, name);
                    }
                }
                return self.copy(inst);
            }
            Op::If(_) => {
                self.copy(inst)?;
                // What was checked in a branch may not have run.
                self.repeated.clear();
                return Ok(());
            }
            Op::Alloc(alloc) => {
                let buffer = self.copier.to.constant(Type::Buffer, (self.buffers.len() + self.own.len()) as u64);
                self.own.push((inst, self.copier.value(alloc.bytes)));
                if alloc.space != Space::Workgroup {
                    self.copier.to.effect(Op::Renew { buffer });
                } else if self.open_tasks > 0 {
                    self.copier.to.effect(Op::Task(Task::Reuse(buffer)));
                }
                buffer
            }
            Op::Loop(op) if let Some(alloc) = carried_alloc(op) => {
                let message = "a loop in a kernel carries a buffer that it allocates into its next turn";
                return Err(Error::unsupported(message).at(alloc.span));
            }
            Op::Data { .. } | Op::Protect { .. } | Op::Unprotect { .. } | Op::Trace(_) | Op::Launch(_) => {
                return Err(Error::unsupported("only the host can do this, and it is in a kernel").at(inst.span));
            }
            _ => return self.copy(inst),
        };
        self.copier.bind(&inst.results, &[result]);
        Ok(())
    }
}

/// An allocation of which two would be alive at once.
fn carried_alloc(op: &crate::Loop) -> Option<&Inst> {
    let mut insts = op.head.insts.iter().chain(&op.body.insts);
    insts.find(|inst| matches!(inst.op, Op::Alloc(_)) && op.body.results.contains(&inst.results[0]))
}

fn own_buffers(function: &Function, geometry: &Geometry, own: Vec<(&Inst, Value)>) -> Result<Vec<KernelBuffer>> {
    const LARGEST: i64 = 1 << 31;
    let ranges = std::cell::LazyCell::new(|| Ranges::of(function, geometry));
    let describe = |(inst, bytes): (&Inst, Value)| {
        let Op::Alloc(alloc) = &inst.op else { unreachable!("only allocations are listed") };
        let bytes = function.constant(bytes).map_or_else(|| ranges.get(bytes).max, |bytes| bytes as i64);
        if !(0..=LARGEST).contains(&bytes) {
            return Err(Error::unsupported("an allocation in a kernel needs a size that is known to be under 2 GiB")
                .at(inst.span));
        }
        let space = if alloc.space == Space::Workgroup { Space::Workgroup } else { Space::Private };
        let name = alloc.name.clone();
        let element = alloc.element;
        let temporary = alloc.temporary;
        Ok(KernelBuffer { space, bytes: bytes as u64, name, element, temporary, usage: Usage::default() })
    };
    own.into_iter().map(describe).collect()
}

/// How a function uses its buffers.
#[derive(Default)]
struct Usages {
    by_number: BTreeMap<u32, Usage>,
    /// Through buffer values that are not constants, which may be any buffer.
    of_computed: Usage,
}

impl Usages {
    fn of(function: &Function) -> Usages {
        let mut usages = Usages::default();
        function.body.walk(&mut |inst| {
            let Some(access) = inst.op.access() else { return };
            let usage = match function.constant(access.buffer) {
                Some(number) => usages.by_number.entry(number as u32).or_default(),
                None => &mut usages.of_computed,
            };
            match &inst.op {
                Op::Load(_) => usage.loads = true,
                Op::Atomic(atomic) if atomic.update == Update::Load => usage.loads = true,
                Op::Atomic(_) => usage.atomics = true,
                _ => usage.stores = true,
            }
        });
        usages
    }

    fn of_buffer(&self, number: u32) -> Usage {
        let direct = self.by_number.get(&number).copied().unwrap_or_default();
        let computed = self.of_computed;
        Usage {
            loads: direct.loads | computed.loads,
            stores: direct.stores | computed.stores,
            atomics: direct.atomics | computed.atomics,
        }
    }
}
