//! Loads, stores and atomics on whole tensors.
//!
//! An op acts once for its team, in program order. So a barrier stands on either side of each op that writes.

use super::exchange;
use super::tile::{Tile, team_of};
use super::types::{block_type, bytes_of, pointee, stored_type};
use crate::dialects::hardware::barrier;
use crate::dialects::prelude::*;
use crate::lower::team::Team;
use crate::syntax::OperandRef;
use ir::{Access, Atomic, Cause, Op, Ordering, Queue, Scope, Update};

/// Where the elements of a tensor are in memory.
pub struct Places {
    pub shape: Vec<i64>,
    pub element: Type,
    /// One for each register.
    pub accesses: Vec<Access>,
}

/// What a load gives where its mask does not hold.
pub enum Fill {
    Undefined,
    Zeros,
    With(Tile),
}

impl Fill {
    /// The op's operand `other`, or else `self`.
    pub fn unless_given(self, cx: &Lowering, op: &Operation, shape: &[i64]) -> Result<Fill> {
        Ok(op.optional("other").map(|id| Tile::shaped_operand(cx, op, id, shape)).transpose()?.map_or(self, Fill::With))
    }
}

impl Places {
    /// Those that an operand points to.
    pub fn of_pointers(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<Places> {
        let element =
            pointee(cx.operands(op).type_of(which)?).ok_or_else(|| cx.operands(op).mistyped(which, "pointers"))?;
        let tile = Tile::operand(cx, op, which)?;
        let accesses =
            tile.planes[0].iter().zip(&tile.planes[1]).map(|(&buffer, &offset)| Access::new(buffer, offset)).collect();
        Ok(Places { shape: tile.shape, element: element.clone(), accesses })
    }

    /// Only where the op's operand `mask` holds, if it has one.
    pub fn masked(mut self, cx: &mut Lowering, op: &Operation) -> Result<Places> {
        for (access, mask) in
            self.accesses.iter_mut().zip(Tile::optional_numbers(cx, op, "mask", &self.shape)?.unwrap_or_default())
        {
            op.require(cx.b.type_of(mask) == ir::Type::BOOL, "needs a mask of i1")?;
            *access = also_if(&mut cx.b, *access, mask);
        }
        Ok(self)
    }

    /// As accesses in the async proxy.
    pub fn in_queue(self, queue: Queue) -> Places {
        Places {
            accesses: self.accesses.iter().map(|&access| Access { queue: Some(queue), ..access }).collect(),
            ..self
        }
    }

    fn count(&self) -> i64 {
        self.shape.iter().product()
    }

    pub fn load(&self, b: &mut Builder, fill: &Fill) -> Result<Tile> {
        let ty = stored_type(&self.element)?;
        let loaded = self.accesses.iter().map(|&access| b.load(access, ty, 1)[0]).collect();
        self.filled(b, loaded, fill)
    }

    /// As a volatile load, which may wait for another program's store.
    fn load_volatile(&self, b: &mut Builder, fill: &Fill) -> Result<Tile> {
        let ty = stored_type(&self.element)?;
        let zero = b.constant(ir::Type::Int(ty.bytes() as u8 * 8), 0);
        let load = |&access: &Access| {
            let bits = b.atomic(Atomic::new(access, Update::Load, zero, Ordering::Relaxed, Scope::Device));
            b.bits(bits, 0, ty)
        };
        let loaded = self.accesses.iter().map(load).collect();
        self.filled(b, loaded, fill)
    }

    fn filled(&self, b: &mut Builder, mut loaded: Vec<Value>, fill: &Fill) -> Result<Tile> {
        let others = if let Fill::With(other) = fill { self.to_memory(b, other)? } else { Vec::new() };
        for (register, (value, access)) in loaded.iter_mut().zip(&self.accesses).enumerate() {
            let Some(mask) = access.mask else { continue };
            match fill {
                Fill::Undefined => {
                    let is_masked = b.not(mask);
                    *value = b.taint(*value, is_masked, Cause::MaskedLoad);
                }
                Fill::With(_) if b.as_constant(others[register]) != Some(0) => {
                    *value = b.select(mask, *value, others[register])
                }
                Fill::With(_) | Fill::Zeros => {}
            }
        }
        Ok(self.tile_of(b, loaded))
    }

    fn tile_of(&self, b: &mut Builder, stored: Vec<Value>) -> Tile {
        if team::width(&self.element) == 2 {
            pointers_at(b, &self.shape, &stored)
        } else {
            Tile::of_numbers(&self.shape, stored)
        }
    }

    /// The values that stand for a tile's elements in memory.
    fn to_memory(&self, b: &mut Builder, tile: &Tile) -> Result<Vec<Value>> {
        let values = if tile.planes.len() == 2 { addresses_of(b, tile) } else { tile.planes[0].clone() };
        if tile.count() != self.count() || b.type_of(values[0]) != stored_type(&self.element)? {
            return Err(Error::invalid(format!("this needs {} elements of type `{}`", self.count(), self.element)));
        }
        Ok(values)
    }

    pub fn store(&self, cx: &mut Lowering, team: Team, tile: &Tile) -> Result<()> {
        self.write(cx, team, tile, false)?;
        team::barrier(cx, team);
        Ok(())
    }

    /// As a part of the open group of asynchronous copies.
    pub fn store_asynchronously(&self, cx: &mut Lowering, team: Team, tile: &Tile) -> Result<()> {
        self.write(cx, team, tile, true)
    }

    fn write(&self, cx: &mut Lowering, team: Team, tile: &Tile, asynchronous: bool) -> Result<()> {
        let values = self.to_memory(&mut cx.b, tile)?;
        team::barrier(cx, team);
        let owns = team.owns(&mut cx.b, self.count());
        control::when(cx, owns, |cx| {
            for (&access, &value) in self.accesses.iter().zip(&values) {
                cx.b.store_with(access, &[value], asynchronous);
            }
            Ok(())
        })
    }

    /// Updates each element with that of `values`. `update` is given the register. Gives the old values, which only their
    /// owners have.
    pub fn update(
        &self,
        cx: &mut Lowering,
        team: Team,
        values: &Tile,
        (ordering, scope): (Ordering, Scope),
        update: impl Fn(usize) -> Update,
    ) -> Result<Tile> {
        let values = self.to_memory(&mut cx.b, values)?;
        team::barrier(cx, team);
        let b = &mut cx.b;
        let owns = team.owns(b, self.count());
        let mut old = Vec::new();
        for (register, (&access, value)) in self.accesses.iter().zip(values).enumerate() {
            let access = also_if(b, access, owns);
            old.push(b.atomic(Atomic::new(access, update(register), value, ordering, scope)));
        }
        team::barrier(cx, team);
        Ok(self.tile_of(&mut cx.b, old))
    }

    /// Lowers an op with the operand `value` and an `atomic_rmw_op`.
    pub fn read_modify_write(&self, cx: &mut Lowering, op: &Operation, order: (Ordering, Scope)) -> Result<()> {
        use Binary::*;
        const KINDS: [&str; 11] = ["", "and", "or", "xor", "add", "fadd", "max", "min", "umax", "umin", "exch"];
        let is_float = stored_type(&self.element)?.is_float();
        let update = match (op.enum_case("atomic_rmw_op", &KINDS)?, is_float) {
            ("exch", _) => Update::Exchange,
            ("fadd", true) => Update::Combine(FAdd),
            ("max", true) => Update::Combine(MaxNum),
            ("min", true) => Update::Combine(MinNum),
            ("and", false) => Update::Combine(And),
            ("or", false) => Update::Combine(Or),
            ("xor", false) => Update::Combine(Xor),
            ("add", false) => Update::Combine(Add),
            ("max", false) => Update::Combine(MaxS),
            ("min", false) => Update::Combine(MinS),
            ("umax", false) => Update::Combine(MaxU),
            ("umin", false) => Update::Combine(MinU),
            (kind, _) => return Err(op.invalid(format!("cannot `{kind}` elements of type `{}`", self.element))),
        };
        let values = Tile::operand(cx, op, "value")?;
        let old = self.update(cx, team_of(cx, op)?, &values, order, |_| update)?;
        set_old_values(cx, op, old)
    }

    /// Lowers an op with the operands `expected` and `value`.
    pub fn compare_exchange(&self, cx: &mut Lowering, op: &Operation) -> Result<()> {
        let expected = Tile::operand(cx, op, "expected")?;
        let expected = self.to_memory(&mut cx.b, &expected)?;
        let values = Tile::operand(cx, op, "value")?;
        let update = |register: usize| Update::CompareExchange { expected: expected[register] };
        let old = self.update(cx, team_of(cx, op)?, &values, stated_order(op)?, update)?;
        set_old_values(cx, op, old)
    }
}

/// `access`, masked by `condition` too.
pub fn also_if(b: &mut Builder, access: Access, condition: Value) -> Access {
    Access { mask: Some(access.mask.map_or(condition, |mask| b.and(mask, condition))), ..access }
}

/// Sets the result of an atomic. It is sent to the other threads only if it is used, since that use would make the
/// kernel seem to depend on the order of its programs.
fn set_old_values(cx: &mut Lowering, op: &Operation, mut old: Tile) -> Result<()> {
    if op.results.iter().any(|result| cx.values.is_used(result.id)) {
        old = exchange::from_owners(cx, team_of(cx, op)?, old)?;
    }
    old.set_result(cx, op)
}

/// The op's `sem` and `scope`.
pub fn stated_order(op: &Operation) -> Result<(Ordering, Scope)> {
    let ordering = match op.enum_case("sem", &["", "relaxed", "acquire", "release", "acq_rel"])? {
        "relaxed" => Ordering::Relaxed,
        "acquire" => Ordering::Acquire,
        "release" => Ordering::Release,
        _ => Ordering::AcquireRelease,
    };
    let is_local = op.enum_case("scope", &["", "gpu", "cta", "sys"])? == "cta";
    Ok((ordering, if is_local { Scope::Workgroup } else { Scope::Device }))
}

fn addresses_of(b: &mut Builder, pointers: &Tile) -> Vec<Value> {
    pointers.planes[0].iter().zip(&pointers.planes[1]).map(|(&buffer, &offset)| b.address(buffer, offset)).collect()
}

fn pointers_at(b: &mut Builder, shape: &[i64], addresses: &[Value]) -> Tile {
    let (buffers, offsets) = addresses.iter().map(|&address| b.pointer(address)).unzip();
    Tile { shape: shape.to_vec(), planes: vec![buffers, offsets] }
}

pub fn to_integers(cx: &mut Lowering, op: &Operation) -> Result<()> {
    Places::of_pointers(cx, op, 0)?;
    let pointers = Tile::operand(cx, op, 0)?;
    Tile::of_numbers(&pointers.shape, addresses_of(&mut cx.b, &pointers)).set_result(cx, op)
}

pub fn from_integers(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let shape = op.result_type()?.shape();
    let addresses = Tile::numbers(cx, op, 0, shape)?;
    op.require(cx.b.type_of(addresses[0]) == ir::Type::I64, "needs addresses of type i64")?;
    let addresses: Vec<Value> = addresses.iter().map(|&address| host_addresses::translate(cx, address)).collect();
    pointers_at(&mut cx.b, shape, &addresses).set_result(cx, op)
}

pub fn add_offsets(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let element = Places::of_pointers(cx, op, "pointer")?.element;
    let mut pointers = Tile::operand(cx, op, "pointer")?;
    let counts = Tile::numbers(cx, op, "offset", &pointers.shape)?;
    for (offset, count) in pointers.planes[1].iter_mut().zip(counts) {
        let bytes = bytes_of(&mut cx.b, count, &element)?;
        *offset = cx.b.add(*offset, bytes);
    }
    pointers.set_result(cx, op)
}

pub fn parse_load(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$pointer { , $mask }? { , $other }? clauses :")?;
    let ty = p.ty()?;
    let loaded = match pointee(&ty) {
        Some(element) => ty.with_element(element.clone()),
        None => block_type(&ty).ok_or_else(|| p.expected("a pointer's type before this"))?.clone(),
    };
    state.result_types.push(loaded);
    Ok(())
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let places = Places::of_pointers(cx, op, "pointer")?.masked(cx, op)?;
    let fill = Fill::Undefined.unless_given(cx, op, &places.shape)?;
    if !op.flag("isVolatile") {
        return places.load(&mut cx.b, &fill)?.set_result(cx, op);
    }
    // Threads that repeat an element might read different values.
    let loaded = places.load_volatile(&mut cx.b, &fill)?;
    exchange::from_owners(cx, team_of(cx, op)?, loaded)?.set_result(cx, op)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let places = Places::of_pointers(cx, op, "pointer")?.masked(cx, op)?;
    let values = Tile::operand(cx, op, "value")?;
    places.store(cx, team_of(cx, op)?, &values)
}

pub fn commit_copies(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.b.effect(Op::AsyncCommit);
    set_tokens(cx, op)
}

/// Waits until at most `pending` groups of copies are in flight.
pub fn wait_for_copies(cx: &mut Lowering, op: &Operation, pending: i64) -> Result<()> {
    barrier::wait_for_copies(&mut cx.b, op, pending)?;
    team::barrier(cx, team_of(cx, op)?);
    set_tokens(cx, op)
}

/// Sets the results of an op that gives only tokens, if any.
pub fn set_tokens(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.set_results(op, &vec![Val::Token; op.results.len()])
}
