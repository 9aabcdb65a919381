//! TMA: one thread has a copy engine move a box of a tensor to or from workgroup memory.
//!
//! The engine's lanes each move a *piece* of 16 bytes, which no swizzle splits.

use super::tensor_map::{Dimension, ELEMENTS, Element, TF32, TensorMap};
use super::{at_offset, mbarrier, swizzled, wait_for_groups};
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::hardware::with_constants;
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Access, Atomic, FindingKind, Message, Op, Ordering, ProxySync, Queue, Scope, Type, Update};

const PIECE_BYTES: i64 = 16;
const PIECE_WORDS: usize = 4;
/// More pieces than any workgroup memory holds. A map of garbage must not make a copy endless.
const MAX_PIECES: i64 = 1 << 16;

/// A box of a tensor, and its place in workgroup memory.
pub struct Copy {
    map: TensorMap,
    /// Those of the box's first element, innermost first, as `i32`s.
    coordinates: Vec<Value>,
    tile: Pointer,
}

/// One lane's piece.
struct Piece {
    global: Pointer,
    shared: Pointer,
    /// Whether its row is inside the tensor.
    has_row: Value,
    /// Its first byte within that row, which may be negative, and the bytes of the row. Both are `i64`s.
    column: Value,
    row_bytes: Value,
}

impl Copy {
    /// `cp.async.bulk.tensor`, with the checks of what the instruction needs. The coordinates are innermost first.
    pub fn of_box(b: &mut Builder, map: TensorMap, coordinates: &[Value], tile: Pointer) -> Copy {
        let copy = Copy::of_block(b, map, coordinates, tile);
        tile.check_alignment(b, 128, None);
        let row_bytes = copy.box_row_bytes(b);
        let width = copy.swizzle_width(b);
        let is_swizzled = b.is_nonzero(copy.map.swizzle);
        let is_wider = b.compare(Compare::LtU, width, row_bytes);
        let failed = b.and(is_swizzled, is_wider);
        undefined_if(
            b,
            failed,
            "a row of a TMA box has %d bytes, which is more than its swizzle's %d",
            &[row_bytes, width],
        );
        for dimension in &copy.map.dimensions {
            let last = b.with_constant(Add, dimension.box_size, -1);
            let most = b.int(Type::I32, 255);
            let failed = b.compare(Compare::LtU, most, last);
            undefined_if(b, failed, "a TMA box has a size of %d, and needs one from 1 to 256", &[dimension.box_size]);
        }
        copy
    }

    /// Like [`Copy::of_box`], for a block of any size that a compiler has yet to cut into boxes.
    pub fn of_block(b: &mut Builder, map: TensorMap, coordinates: &[Value], tile: Pointer) -> Copy {
        let coordinates = coordinates.iter().map(|&coordinate| b.resize(coordinate, Type::I32, true)).collect();
        let copy = Copy { map, coordinates, tile };
        copy.map.base.check_alignment(b, PIECE_BYTES as u64, None);
        let row_bytes = copy.box_row_bytes(b);
        require_whole_pieces(b, row_bytes, "a row of a TMA copy");
        for dimension in &copy.map.dimensions[1..] {
            require_whole_pieces(b, dimension.stride, "a stride of a tensor map");
        }
        copy
    }

    /// `cp.async.bulk`, of consecutive `bytes`. The `element` matters only to a reduction.
    pub fn of_bytes(b: &mut Builder, global: Pointer, tile: Pointer, bytes: Value, element: Element) -> Copy {
        tile.check_alignment(b, PIECE_BYTES as u64, None);
        let count = [b.with_constant(DivU, bytes, element.ty.bytes().into())];
        let zero = b.index(0);
        let map = TensorMap::new(b, global, element, [&count, &[zero], &count]);
        Copy::of_block(b, map, &[zero], tile)
    }

    /// Copies the box to workgroup memory, and counts all its bytes on the mbarrier.
    pub fn load(&self, b: &mut Builder, barrier: Pointer) {
        let fill = self.fill_words(b);
        let tf32 = b.int(Type::I32, TF32);
        let rounds = b.compare(Compare::LeU, tf32, self.map.element);
        self.for_each_piece(b, |b, piece| {
            let words = piece.load(b, &fill);
            let words =
                either(b, rounds, |b| words.iter().map(|&word| round_to_tf32(b, word)).collect(), |_| words.clone());
            b.store(queued(piece.shared, None, Queue::Mbarrier), &words);
        });
        let pieces = self.piece_count(b);
        let bytes = b.with_constant(Mul, pieces, PIECE_BYTES);
        mbarrier::complete_bytes(b, barrier, bytes);
    }

    /// Copies the box to global memory, in the thread's open bulk group.
    pub fn store(&self, b: &mut Builder) {
        self.check_store_coordinates(b);
        self.for_each_piece(b, |b, piece| {
            let words = b.load(queued(piece.shared, None, Queue::Bulk), Type::I32, PIECE_WORDS);
            let [is_whole, is_cut] = piece.coverage(b);
            b.store(queued(piece.global, Some(is_whole), Queue::Bulk), &words);
            only_if(b, is_cut, |b| {
                for (byte, value) in (0..).zip(reinterpret_bits(b, &words, Type::I8)) {
                    let access = piece.part(b, byte, Queue::Bulk);
                    b.store(access, &[value]);
                }
            });
        });
    }

    /// Like [`Copy::store`], with an atomic on each element. `kind` is PTX's name of the operation, such as `add`.
    pub fn reduce(&self, b: &mut Builder, op: &Operation, kind: &str) -> Result<()> {
        if combiner(kind, ELEMENTS[2]).is_none() {
            return Err(op.unsupported(format!("with the reduction `{kind}`")));
        }
        self.check_store_coordinates(b);
        // A map that is made on the device tells its type only as the kernel runs.
        let canonical = self.map.by_element(b, Element::number);
        for (number, element) in (0..).zip(ELEMENTS).filter(|(number, element)| element.number() == *number) {
            let is_this = b.equals(canonical, number);
            let Some(combine) = combiner(kind, element) else {
                undefined_if(b, is_this, &format!("TMA has no reduction `{kind}` of {}", element.ty), &[]);
                continue;
            };
            only_if(b, is_this, |b| self.for_each_piece(b, |b, piece| piece.reduce(b, element.ty, combine)));
        }
        Ok(())
    }

    fn check_store_coordinates(&self, b: &mut Builder) {
        let zero = b.int(Type::I32, 0);
        for &coordinate in &self.coordinates {
            let is_negative = b.compare(Compare::LtS, coordinate, zero);
            undefined_if(b, is_negative, "a TMA store has the negative coordinate %d", &[coordinate]);
        }
    }

    fn swizzle_width(&self, b: &mut Builder) -> Value {
        let least = b.int(Type::I32, PIECE_BYTES);
        b.binary(Shl, least, self.map.swizzle)
    }

    fn box_row_bytes(&self, b: &mut Builder) -> Value {
        let size_log2 = self.map.element_size_log2(b);
        b.binary(Shl, self.map.dimensions[0].box_size, size_log2)
    }

    fn piece_count(&self, b: &mut Builder) -> Value {
        let row_bytes = self.box_row_bytes(b);
        let per_row = b.with_constant(DivU, row_bytes, PIECE_BYTES);
        let count = self.map.dimensions[1..].iter().fold(per_row, |count, dimension| b.mul(count, dimension.box_size));
        b.with_constant(MinU, count, MAX_PIECES)
    }

    /// What a piece outside the tensor holds.
    fn fill_words(&self, b: &mut Builder) -> Vec<Value> {
        let nan = self.map.by_element(b, |element| match element.ty {
            Type::F16 | Type::BF16 => 0x7FFF_7FFF,
            Type::Float(_) => 0x7FFF_FFFF,
            _ => 0,
        });
        vec![b.mul(nan, self.map.fill); PIECE_WORDS]
    }

    fn for_each_piece(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, &Piece)) {
        let pieces = self.piece_count(b);
        b.begin_block();
        let [lane, lanes] = [Type::I64; 2].map(|ty| b.param(ty));
        let [lane, lanes] = [lane, lanes].map(|value| b.bits(value, 0, Type::I32));
        let zero = b.int(Type::I32, 0);
        let pieces_loop = b.begin_for([zero, pieces, lanes], Compare::LtS, &[]);
        let number = b.add(pieces_loop.counter, lane);
        let exists = b.compare(Compare::LtS, number, pieces);
        only_if(b, exists, |b| {
            let piece = self.piece(b, number);
            body(b, &piece);
        });
        b.end_for(pieces_loop, &[]);
        let block = b.end_block(&[]);
        b.effect(Op::Offload(Box::new(block)));
    }

    fn piece(&self, b: &mut Builder, number: Value) -> Piece {
        let start = b.bits(self.tile.offset, 0, Type::I32);
        let within = b.with_constant(Mul, number, PIECE_BYTES);
        let unswizzled = b.add(start, within);
        let width = self.swizzle_width(b);
        let zero = b.int(Type::I32, 0);
        let offset = swizzled(b, unswizzled, width, zero);

        let box_row_bytes = self.box_row_bytes(b);
        let per_row = b.with_constant(DivU, box_row_bytes, PIECE_BYTES);
        let (mut rest, in_row) = divide(b, number, per_row);
        let size_log2 = self.map.element_size_log2(b);
        let size_log2 = b.resize(size_log2, Type::I64, false);
        let first = b.resize(self.coordinates[0], Type::I64, true);
        let first = b.binary(Shl, first, size_log2);
        let in_row = b.with_constant(Mul, in_row, PIECE_BYTES);
        let in_row = b.resize(in_row, Type::I64, true);
        let column = b.add(first, in_row);
        let row_size = b.resize(self.map.dimensions[0].size, Type::I64, false);

        let mut global = self.map.base.advanced(b, column);
        let mut has_row = b.bool(true);
        let outer = &self.map.dimensions[1..];
        for (position, (&Dimension { size, stride, box_size }, &first)) in
            outer.iter().zip(&self.coordinates[1..]).enumerate()
        {
            let mut in_box = rest;
            if position + 1 < outer.len() {
                (rest, in_box) = divide(b, rest, box_size);
            }
            let index = b.add(first, in_box);
            let is_inside = b.compare(Compare::LtU, index, size);
            has_row = b.and(has_row, is_inside);
            // The box's own offset is kept apart, since all lanes share it.
            for part in [first, in_box] {
                let part = b.resize(part, Type::I64, true);
                let distance = b.mul(part, stride);
                global = global.advanced(b, distance);
            }
        }
        Piece {
            global,
            shared: at_offset(b, self.tile, offset),
            has_row,
            column,
            row_bytes: b.binary(Shl, row_size, size_log2),
        }
    }
}

impl Piece {
    /// Whether the byte at this position of the piece is inside the tensor.
    fn has_byte(&self, b: &mut Builder, byte: i64) -> Value {
        let column = b.with_constant(Add, self.column, byte);
        let has_column = b.compare(Compare::LtU, column, self.row_bytes);
        b.and(self.has_row, has_column)
    }

    /// Whether all of it is inside the tensor, and whether only some of it may be.
    fn coverage(&self, b: &mut Builder) -> [Value; 2] {
        let has_first = self.has_byte(b, 0);
        let has_last = self.has_byte(b, PIECE_BYTES - 1);
        let is_whole = b.and(has_first, has_last);
        let lowest = b.index(-PIECE_BYTES);
        let ends_after_start = b.compare(Compare::LtS, lowest, self.column);
        let starts_before_end = b.compare(Compare::LtS, self.column, self.row_bytes);
        let is_not_whole = b.not(is_whole);
        let is_cut = [ends_after_start, starts_before_end, is_not_whole]
            .into_iter()
            .fold(self.has_row, |all, one| b.and(all, one));
        [is_whole, is_cut]
    }

    /// The access to global memory from this byte of the piece on, if that is inside the tensor.
    fn part(&self, b: &mut Builder, byte: i64, queue: Queue) -> Access {
        let is_inside = self.has_byte(b, byte);
        let distance = b.index(byte);
        queued(self.global.advanced(b, distance), Some(is_inside), queue)
    }

    fn load(&self, b: &mut Builder, fill: &[Value]) -> Vec<Value> {
        let [is_whole, is_cut] = self.coverage(b);
        let byte_by_byte = |b: &mut Builder| {
            let mut bytes = reinterpret_bits(b, fill, Type::I8);
            for (position, byte) in (0..).zip(&mut bytes) {
                let access = self.part(b, position, Queue::Mbarrier);
                let loaded = b.load(access, Type::I8, 1)[0];
                *byte = b.select(access.mask.expect("a part is masked"), loaded, *byte);
            }
            reinterpret_bits(b, &bytes, Type::I32)
        };
        let whole =
            |b: &mut Builder| b.load(queued(self.global, None, Queue::Mbarrier), Type::I32, PIECE_WORDS).to_vec();
        either(b, is_whole, whole, |b| either(b, is_cut, byte_by_byte, |_| fill.to_vec()))
    }

    fn reduce(&self, b: &mut Builder, ty: Type, combine: Binary) {
        let bytes = ty.bytes() as usize;
        let values = b.load(queued(self.shared, None, Queue::Bulk), ty, PIECE_BYTES as usize / bytes);
        for (byte, value) in (0..).step_by(bytes).zip(values) {
            let access = self.part(b, byte, Queue::Bulk);
            b.atomic(Atomic::new(access, Update::Combine(combine), value, Ordering::Relaxed, Scope::Device));
        }
    }
}

/// `cp.async.bulk.commit_group`.
pub fn commit(b: &mut Builder) {
    b.effect(Op::Proxy(ProxySync::Commit(Queue::Bulk)));
}

/// `cp.async.bulk.wait_group`, and with `only_reads` its `.read`.
pub fn wait(b: &mut Builder, op: &Operation, pending: i64, only_reads: bool) -> Result<()> {
    wait_for_groups(b, op, Queue::Bulk, pending, only_reads)
}

/// The op that PTX calls `kind`, if it has one for this type.
pub fn combiner(kind: &str, Element { ty, signed }: Element) -> Option<Binary> {
    let choose = |float, if_signed, unsigned| match (ty.is_float(), signed) {
        (true, _) => float,
        (false, true) => if_signed,
        (false, false) => unsigned,
    };
    match kind {
        "add" => Some(choose(FAdd, Add, Add)),
        "min" => Some(choose(MinNum, MinS, MinU)),
        "max" => Some(choose(MaxNum, MaxS, MaxU)),
        _ if ty.is_float() => None,
        "and" => Some(And),
        "or" => Some(Or),
        "xor" => Some(Xor),
        _ => None,
    }
}

/// Rounds the bits of an `f32` to nearest even at 10 bits of fraction, unless it is not finite.
pub fn round_to_tf32(b: &mut Builder, bits: Value) -> Value {
    let bias = with_constants(b, bits, &[(ShrU, 13), (And, 1), (Add, 0xFFF)]);
    let biased = b.add(bits, bias);
    let rounded = b.with_constant(And, biased, !0x1FFF);
    let exponent = b.with_constant(And, bits, 0x7F80_0000);
    let is_special = b.equals(exponent, 0x7F80_0000);
    b.select(is_special, bits, rounded)
}

fn queued(address: Pointer, mask: Option<Value>, queue: Queue) -> Access {
    Access { queue: Some(queue), ..address.access(mask) }
}

/// The quotient and the remainder.
fn divide(b: &mut Builder, number: Value, divisor: Value) -> (Value, Value) {
    (b.binary(DivU, number, divisor), b.binary(RemU, number, divisor))
}

/// An if-then-else with results. With a constant condition, only one side is built.
fn either(
    b: &mut Builder,
    condition: Value,
    then: impl FnOnce(&mut Builder) -> Vec<Value>,
    otherwise: impl FnOnce(&mut Builder) -> Vec<Value>,
) -> Vec<Value> {
    match b.as_constant(condition) {
        Some(0) => return otherwise(b),
        Some(_) => return then(b),
        None => {}
    }
    b.begin_block();
    let results = then(b);
    let then = b.end_block(&results);
    b.begin_block();
    let results = otherwise(b);
    let otherwise = b.end_block(&results);
    b.branch(condition, then, otherwise)
}

fn only_if(b: &mut Builder, condition: Value, body: impl FnOnce(&mut Builder)) {
    let then = |b: &mut Builder| {
        body(b);
        Vec::new()
    };
    either(b, condition, then, |_| Vec::new());
}

fn undefined_if(b: &mut Builder, failed: Value, format: &str, arguments: &[Value]) {
    b.check(failed, FindingKind::UndefinedBehavior, || Message::new(format, arguments));
}

fn require_whole_pieces(b: &mut Builder, bytes: Value, what: &str) {
    let failed = alignment::is_broken(b, bytes, PIECE_BYTES as u64);
    undefined_if(b, failed, &format!("{what} has %d bytes, which is not a multiple of 16"), &[bytes]);
}
