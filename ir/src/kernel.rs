//! A kernel, specialised for one launch.

use crate::passes::{Copier, Rewrite, remove_dead_code};
use crate::range::Ranges;
use crate::{Error, Expr, FindingKind, Function, Id, Inst, Launch, Op, Result, Space, Span, Type, Update, Value};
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
#[derive(Clone, Debug)]
pub struct HostBuffer {
    pub bytes: u64,
    pub name: Arc<str>,
    pub element: Type,
    pub temporary: bool,
}

/// A launch's body with all that the host knows folded in. Its function has no parameters and no `Alloc`, and asks for
/// no size of the launch. Nearly every access names its buffer by a constant.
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
        self.buffers.iter().filter(|(_, buffer)| buffer.space == Space::Global && buffer.usage.writes())
    }

    /// Specialises the launch `inst` of `host`.
    ///
    /// `captured` holds the bits of the body's [`Function::captures`], and `buffers` the host's buffers by number,
    /// with `None` for the null buffer and those that were freed. Checks of a kind that is not `checked` are left out.
    pub fn specialise(
        host: &Function,
        (launch, span): (&Launch, Span),
        geometry: Geometry,
        captured: &[(Value, u64)],
        buffers: &[Option<HostBuffer>],
        checked: &dyn Fn(FindingKind) -> bool,
    ) -> Result<SpecialisedKernel> {
        let mut pass = Specialiser { copier: Copier::new(host), geometry, buffers, checked, own: Vec::new() };
        for &(value, bits) in captured {
            let constant = pass.copier.to.constant(host.type_of(value), bits);
            pass.copier.bind(&[value], &[constant]);
        }
        pass.inline(&launch.body)?;
        let Specialiser { copier, own, .. } = pass;
        let mut function = copier.to.finish(&[]);

        let own = own_buffers(&function, &geometry, own)?;
        remove_dead_code(&mut function);
        let global = |buffer: &HostBuffer| {
            let HostBuffer { bytes, name, element, temporary } = buffer.clone();
            KernelBuffer { space: Space::Global, bytes, name, element, temporary, usage: Usage::default() }
        };
        let first_own = buffers.len() as u32;
        let (by_number, unknown) = usages(&function);
        let host_buffers = (0..).zip(buffers).filter_map(|(number, buffer)| Some((number, buffer.as_ref()?)));
        let touched = |(number, _): &(u32, _)| unknown != Usage::default() || by_number.contains_key(number);
        let mut buffers: Vec<_> = host_buffers.filter(touched).map(|(number, b)| (number, global(b))).collect();
        buffers.extend((first_own..).zip(own));
        for (number, buffer) in &mut buffers {
            buffer.usage = merge(by_number.get(number).copied().unwrap_or_default(), unknown);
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
    /// Each `Alloc`, with its size in the new function.
    own: Vec<(&'a Inst, Value)>,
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
            Op::Alloc(alloc) => {
                let buffer = self.copier.to.constant(Type::Buffer, (self.buffers.len() + self.own.len()) as u64);
                self.own.push((inst, self.copier.value(alloc.bytes)));
                if alloc.space != Space::Workgroup {
                    self.copier.to.effect(Op::Renew { buffer });
                }
                buffer
            }
            Op::Loop(op) if let Some(alloc) = carried_alloc(op) => {
                let message = "a loop in a kernel carries a buffer that it allocates into its next turn";
                return Err(Error::unsupported(message).at(alloc.span));
            }
            Op::Data { .. } | Op::Launch(_) => {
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
        let (name, element, temporary) = (alloc.name.clone(), alloc.element, alloc.temporary);
        Ok(KernelBuffer { space, bytes: bytes as u64, name, element, temporary, usage: Usage::default() })
    };
    own.into_iter().map(describe).collect()
}

/// How the function uses each buffer that it names by a constant, and how it uses those that it does not.
fn usages(function: &Function) -> (rustc_hash::FxHashMap<u32, Usage>, Usage) {
    let (mut by_number, mut unknown) = (rustc_hash::FxHashMap::default(), Usage::default());
    function.body.walk(&mut |inst| {
        let Some(access) = inst.op.access() else { return };
        let usage = match function.constant(access.buffer) {
            Some(number) => by_number.entry(number as u32).or_default(),
            None => &mut unknown,
        };
        match &inst.op {
            Op::Load(_) => usage.loads = true,
            Op::Atomic(atomic) if atomic.update == Update::Load => usage.loads = true,
            Op::Atomic(_) => usage.atomics = true,
            _ => usage.stores = true,
        }
    });
    (by_number, unknown)
}

fn merge(a: Usage, b: Usage) -> Usage {
    Usage { loads: a.loads | b.loads, stores: a.stores | b.stores, atomics: a.atomics | b.atomics }
}
