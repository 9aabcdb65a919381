//! Moves elements between the threads of a team.
//!
//! Sizes are powers of two, so most ops on shapes only rearrange the bits of a position. Where that keeps each element
//! in its thread, it costs nothing. A tensor that is computed from positions alone, as addresses and masks are, is
//! computed again, so that the simulator still sees its pattern. Anything else goes through workgroup memory.

use super::tile::{Tile, bit_field};
use crate::dialects::prelude::*;
use crate::lower::team::Team;
use ir::{Access, Alloc, Expr, Id, Space};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many definitions are followed back to compute a value again.
const MAX_DEPTH: u32 = 48;

#[derive(Default)]
struct State {
    /// Values that are known to be the same in all threads of a team.
    uniform: FxHashSet<Value>,
    /// By a team's first thread, a slot and a size in bytes.
    scratch: FxHashMap<(u32, usize, i64), Value>,
}

fn state<'a>(cx: &'a mut Lowering) -> &'a mut State {
    cx.execution.launch.as_mut().expect("a team runs in a launch").dialect_state.get_or_default()
}

/// Records that all threads of the team hold the same `values`, as they do those of a Triton scalar.
pub fn note_uniform(cx: &mut Lowering, values: &[Value]) {
    state(cx).uniform.extend(values);
}

/// Where a bit of a source's position comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Bit {
    /// This bit of the result's position.
    Of(u32),
    Fixed(bool),
}

/// A function from the positions of a result to those of its source, with the lowest bit first.
#[derive(Clone)]
pub struct Mapping(pub Vec<Bit>);

impl Mapping {
    pub fn of_bits(bits: impl IntoIterator<Item = u32>) -> Mapping {
        Mapping(bits.into_iter().map(Bit::Of).collect())
    }

    pub fn apply(&self, position: i64) -> i64 {
        let is_set = |bit: Bit| match bit {
            Bit::Of(from) => position >> from & 1 != 0,
            Bit::Fixed(value) => value,
        };
        self.0.iter().rev().fold(0, |mapped, &bit| mapped << 1 | i64::from(is_set(bit)))
    }

    /// The part of the source's position that comes from the thread's lane, as an `i32`.
    pub fn of_lane(&self, b: &mut Builder, team: Team) -> Value {
        let lane = team.lane(b);
        let from_lane = |(to, &bit): (u32, &Bit)| match bit {
            Bit::Of(from) if from < team.threads.ilog2() => Some((to, from)),
            _ => None,
        };
        let moves: Vec<(u32, u32)> = (0..).zip(&self.0).filter_map(from_lane).collect();
        let mut mapped = b.int(ir::Type::I32, 0);
        // Consecutive bits move together.
        for run in moves.chunk_by(|&(to, from), &next| next == (to + 1, from + 1)) {
            let (to, from) = run[0];
            let field = bit_field(b, lane, from..from + run.len() as u32);
            let moved = b.with_constant(Binary::Shl, field, to.into());
            mapped = b.add(mapped, moved);
        }
        mapped
    }

    /// The part of the source's position that comes from the number of the result's register.
    pub fn of_register(&self, team: Team, register: usize) -> i64 {
        self.apply(register as i64 * i64::from(team.threads))
    }

    /// Whether all threads take a register of the result from the same register of the source.
    fn keeps_registers_apart(&self, team: Team) -> bool {
        let lane_bits = team.threads.ilog2();
        self.0.iter().skip(lane_bits as usize).all(|&bit| !matches!(bit, Bit::Of(from) if from < lane_bits))
    }

    fn keeps_lanes(&self, team: Team) -> bool {
        (0..team.threads.ilog2()).zip(&self.0).all(|(to, &bit)| bit == Bit::Of(to))
    }
}

/// An array in workgroup memory. It holds its values until the team next stages anything.
#[derive(Clone, Copy)]
pub struct Staged {
    buffer: Value,
    ty: ir::Type,
}

impl Staged {
    /// Arrays that are in use together need different slots.
    pub fn new(cx: &mut Lowering, team: Team, slot: usize, ty: ir::Type, count: i64) -> Result<Staged> {
        let size = count * i64::from(ty.bytes());
        let key = (team.first, slot, size);
        if let Some(&buffer) = state(cx).scratch.get(&key) {
            return Ok(Staged { buffer, ty });
        }
        let bytes = cx.b.index(size);
        let alloc =
            Alloc { space: Space::Workgroup, bytes, name: "a tensor".into(), element: ir::Type::I8, temporary: true };
        let launch = cx.execution.launch.as_mut().expect("a team runs in a launch");
        let buffer = launch.allocate(&mut cx.b, alloc, |_, _| {});
        state(cx).scratch.insert(key, buffer);
        Ok(Staged { buffer, ty })
    }

    /// The access to the element at `position + constant_offset`, where `position` is an `i32`.
    pub fn access(self, b: &mut Builder, position: Value, constant_offset: i64) -> Access {
        let bytes = i64::from(self.ty.bytes());
        let position = b.resize(position, ir::Type::I64, true);
        let offset = b.with_constant(Binary::Mul, position, bytes);
        Access::new(self.buffer, b.with_constant(Binary::Add, offset, constant_offset * bytes))
    }

    pub fn read(self, b: &mut Builder, position: Value, constant_offset: i64) -> Value {
        let access = self.access(b, position, constant_offset);
        b.load(access, self.ty, 1)[0]
    }

    /// The registers of the tensor of `count` elements that `mapping` makes of it.
    pub fn read_all(self, b: &mut Builder, team: Team, mapping: &Mapping, count: i64) -> Vec<Value> {
        let of_lane = mapping.of_lane(b, team);
        let mut loaded = FxHashMap::default();
        let read = |register| {
            let constant_offset = mapping.of_register(team, register);
            *loaded.entry(constant_offset).or_insert_with(|| self.read(b, of_lane, constant_offset))
        };
        (0..team.registers(count)).map(read).collect()
    }
}

/// The registers of a tensor, with where in an array each of its positions goes.
pub struct Placed<'a> {
    pub registers: &'a [Value],
    pub places: Mapping,
}

/// Writes tensors to workgroup memory, for all the team to read.
pub fn stage_placed(cx: &mut Lowering, team: Team, tensors: &[Placed]) -> Result<Vec<Staged>> {
    let mut arrays = Vec::new();
    team::barrier(cx, team);
    for (slot, Placed { registers, places }) in tensors.iter().enumerate() {
        let count = 1 << places.0.len();
        let array = Staged::new(cx, team, slot, cx.b.type_of(registers[0]), count)?;
        let of_lane = places.of_lane(&mut cx.b, team);
        let owns = team.owns(&mut cx.b, count);
        control::when(cx, owns, |cx| {
            for (register, &value) in registers.iter().enumerate() {
                let access = array.access(&mut cx.b, of_lane, places.of_register(team, register));
                cx.b.store(access, &[value]);
            }
            Ok(())
        })?;
        arrays.push(array);
    }
    team::barrier(cx, team);
    Ok(arrays)
}

/// Like [`stage_placed`], for planes of `count` elements in row-major order.
pub fn stage(cx: &mut Lowering, team: Team, planes: &[Vec<Value>], count: i64) -> Result<Vec<Staged>> {
    let in_order = |registers| Placed { registers, places: Mapping::of_bits(0..count.ilog2()) };
    stage_placed(cx, team, &planes.iter().map(|plane| in_order(plane)).collect::<Vec<_>>())
}

/// A small tensor is repeated over the threads. This gives each copy of an element the value that its first copy has.
pub fn from_owners(cx: &mut Lowering, team: Team, tile: Tile) -> Result<Tile> {
    let count = tile.count();
    if !team.repeats(count) {
        return Ok(tile);
    }
    let arrays = stage(cx, team, &tile.planes, count)?;
    Ok(read_in_order(&mut cx.b, team, &arrays, &tile.shape))
}

/// Undoes [`stage`], for any team.
pub fn read_in_order(b: &mut Builder, team: Team, arrays: &[Staged], shape: &[i64]) -> Tile {
    let count: i64 = shape.iter().product();
    let in_order = Mapping::of_bits(0..count.ilog2());
    Tile {
        shape: shape.to_vec(),
        planes: arrays.iter().map(|array| array.read_all(b, team, &in_order, count)).collect(),
    }
}

/// The tensor of this shape whose elements `mapping` takes from `source`.
pub fn rearranged(cx: &mut Lowering, team: Team, source: &Tile, mapping: &Mapping, shape: &[i64]) -> Result<Tile> {
    let count = team::element_count(shape)?;
    let mut planes: Vec<_> =
        source.planes.iter().map(|plane| without_memory(cx, team, plane, mapping, count)).collect();
    let rest: Vec<_> =
        source.planes.iter().zip(&planes).filter(|(_, done)| done.is_none()).map(|(plane, _)| plane.clone()).collect();
    if !rest.is_empty() {
        let arrays = stage(cx, team, &rest, source.count())?;
        for (plane, array) in planes.iter_mut().filter(|plane| plane.is_none()).zip(arrays) {
            *plane = Some(array.read_all(&mut cx.b, team, mapping, count));
        }
    }
    Ok(Tile { shape: shape.to_vec(), planes: planes.into_iter().flatten().collect() })
}

/// The registers of a rearranged plane, if each thread has them already or can compute them again.
fn without_memory(cx: &mut Lowering, team: Team, plane: &[Value], mapping: &Mapping, count: i64) -> Option<Vec<Value>> {
    let is_splat = plane.iter().all(|&value| value == plane[0]);
    if !is_splat && !mapping.keeps_registers_apart(team) {
        return None;
    }
    let threads = i64::from(team.threads);
    let sources = (0..team.registers(count)).map(|register| mapping.of_register(team, register));
    if mapping.keeps_lanes(team) {
        return Some(sources.map(|position| plane[(position / threads) as usize]).collect());
    }
    let of_lane = mapping.of_lane(&mut cx.b, team);
    let uniform = std::mem::take(&mut state(cx).uniform);
    let mut by_thread: FxHashMap<i64, Recomputation> = FxHashMap::default();
    let recompute = |position: i64| {
        let recomputation = by_thread.entry(position % threads).or_insert_with(|| {
            let thread = cx.b.with_constant(Binary::Add, of_lane, position % threads + i64::from(team.first));
            let thread = cx.b.resize(thread, ir::Type::I64, false);
            Recomputation { uniform: &uniform, thread, done: FxHashMap::default() }
        });
        recomputation.value(&mut cx.b, plane[(position / threads) as usize], MAX_DEPTH)
    };
    let registers = sources.map(recompute).collect();
    state(cx).uniform = uniform;
    registers
}

/// Computes values as another thread does.
struct Recomputation<'a> {
    uniform: &'a FxHashSet<Value>,
    /// The flat id of that thread.
    thread: Value,
    done: FxHashMap<Value, Value>,
}

impl Recomputation<'_> {
    /// `None` if the value depends on a load or on a phi.
    fn value(&mut self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        if b.as_constant(value).is_some() || self.uniform.contains(&value) {
            return Some(value);
        }
        if let Some(&done) = self.done.get(&value) {
            return Some(done);
        }
        let expr = match b.definition(value)? {
            Expr::Id(Id::FlatThread) => return Some(self.thread),
            Expr::Id(Id::Thread(_)) => return None,
            expr => expr,
        };
        let depth = depth.checked_sub(1)?;
        let mut is_complete = true;
        let expr = expr.map(|operand| {
            let recomputed = if is_complete { self.value(b, operand, depth) } else { None };
            is_complete = recomputed.is_some();
            recomputed.unwrap_or(operand)
        });
        let recomputed = is_complete.then(|| b.pure(expr, b.type_of(value)))?;
        self.done.insert(value, recomputed);
        Some(recomputed)
    }
}
