//! Tensors that are spread over the registers of a team of threads, as Triton's are.
//!
//! Such a tensor is a [`Val::Aggregate`] of the thread's elements. Sizes are powers of two. With `T` threads, register `r`
//! of thread `t` has the element at the row-major *position* `r * T + t`. A tensor of fewer than `T` elements is repeated.

use super::{Lowering, Pointer, Tensor, Val, indexing};
use crate::syntax::{MemorySpace, Type, TypeKind};
use warpcheck_ir::{
    self as ir, BarrierAction, Binary, Builder, Compare, Error, Fenced, Id, NamedBarrier, Op, Result, Value,
};

/// The most elements that Triton allows in a tensor.
const MAX_ELEMENTS: i64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Team {
    /// Its first thread.
    pub first: u32,
    /// A power of two, and whole subgroups.
    pub threads: u32,
    pub membership: Membership,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Membership {
    WholeWorkgroup,
    /// The rest of the workgroup runs the same code and repeats the team's values, but writes no memory.
    WithFollowers,
    /// Other teams run other code meanwhile.
    Partition {
        barrier: u32,
    },
}

impl Team {
    pub fn registers(self, count: i64) -> usize {
        (count as usize / self.threads as usize).max(1)
    }

    /// The thread's number within the team, as an `i32`.
    pub fn lane(self, b: &mut Builder) -> Value {
        let thread = self.thread_from_first(b);
        b.with_constant(Binary::And, thread, i64::from(self.threads) - 1)
    }

    fn thread_from_first(self, b: &mut Builder) -> Value {
        let thread = b.id(Id::FlatThread);
        let thread = b.bits(thread, 0, ir::Type::I32);
        b.with_constant(Binary::Add, thread, -i64::from(self.first))
    }

    /// The position of the element in a register, in a tensor of `count` elements, as an `i32`.
    pub fn position(self, b: &mut Builder, count: i64, register: usize) -> Value {
        if count == 1 {
            return b.int(ir::Type::I32, 0);
        }
        let mut lane = self.lane(b);
        if count < self.threads.into() {
            lane = b.with_constant(Binary::And, lane, count - 1);
        }
        b.with_constant(Binary::Add, lane, register as i64 * i64::from(self.threads))
    }

    /// Whether more than one thread has each element of a tensor of `count`.
    pub fn repeats(self, count: i64) -> bool {
        count < self.threads.into() || self.membership == Membership::WithFollowers
    }

    /// Whether the thread is the first of those that have its elements.
    pub fn owns(self, b: &mut Builder, count: i64) -> Value {
        if !self.repeats(count) {
            return b.bool(true);
        }
        let thread = self.thread_from_first(b);
        let owners = b.int(ir::Type::I32, count.min(self.threads.into()));
        b.compare(Compare::LtU, thread, owners)
    }
}

pub fn current(cx: &Lowering) -> Option<Team> {
    cx.execution.launch.as_ref()?.team
}

/// Orders all memory among the threads of the team. It adds nothing straight after another such barrier.
pub fn barrier(cx: &mut Lowering, team: Team) {
    let b = &mut cx.b;
    let last_effect = b.open_block().insts.iter().rev().find(|inst| !matches!(inst.op, Op::Pure(_)));
    let is_full_barrier = |op: &Op| matches!(op, Op::Barrier { fenced: Fenced::ALL, .. } | Op::NamedBarrier(_));
    if last_effect.is_some_and(|inst| is_full_barrier(&inst.op)) {
        return;
    }
    let barrier = match team.membership {
        Membership::WholeWorkgroup | Membership::WithFollowers => {
            Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false }
        }
        Membership::Partition { .. } if team.threads == cx.execution.subgroup_size => Op::SubgroupSync { whole: true },
        Membership::Partition { barrier } => Op::NamedBarrier(NamedBarrier {
            id: b.int(ir::Type::I32, barrier.into()),
            threads: Some(b.int(ir::Type::I32, team.threads.into())),
            action: BarrierAction::ArriveAndWait,
            fenced: Fenced::ALL,
        }),
    };
    b.effect(barrier);
}

/// The elements of a tensor of this shape.
pub fn element_count(shape: &[i64]) -> Result<i64> {
    let are_powers_of_two = shape.iter().all(|&size| size > 0 && size.count_ones() == 1);
    let count = shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size));
    let count = count.filter(|&count| are_powers_of_two && count <= MAX_ELEMENTS);
    count.ok_or_else(|| Error::invalid("Triton's tensors have sizes that are powers of two, and at most 2^20 elements"))
}

/// The IR values of an element of this type: a pointer has its buffer and its offset.
pub fn width(element: &Type) -> usize {
    if matches!(element.kind(), TypeKind::Pointer { .. }) { 2 } else { 1 }
}

/// The element that has these IR values. See [`width`].
pub fn element(values: &[Value]) -> Val {
    match *values {
        [buffer, offset] => Pointer::new(buffer, offset, MemorySpace::Global).into(),
        _ => values.to_vec().into(),
    }
}

/// Reads a constant tensor into registers.
pub(super) fn spread(cx: &mut Lowering, team: Team, tensor: &Tensor, shape: &[i64]) -> Result<Val> {
    let count = element_count(shape)?;
    if let Some(values) = tensor.as_splat() {
        return Ok(Val::Aggregate(vec![element(values); team.registers(count)].into()));
    }
    let mut registers = Vec::new();
    for register in 0..team.registers(count) {
        let position = team.position(&mut cx.b, count, register);
        let position = cx.b.resize(position, ir::Type::I64, false);
        let index = indexing::delinearize(&mut cx.b, position, &tensor.sizes);
        registers.push(element(&tensor.get(cx, &index)?));
    }
    Ok(Val::Aggregate(registers.into()))
}
