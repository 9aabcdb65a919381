//! NVIDIA's `ldmatrix` and `stmatrix`, in which a warp moves 8×8 tiles from or to workgroup memory.

use super::address::{advance, pointer_from_lane};
use super::{check_target, packed, with_constants};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Chips, Generation, Op};

/// The addresses of a lane's elements of NVIDIA's 8×8 tiles of 16-bit numbers, and how many are at each address.
/// Lane `8 * tile + row` provides the address of that row.
fn tile_addresses(b: &mut Builder, rows: Pointer, tiles: i64, transposed: bool) -> (Vec<Pointer>, usize) {
    const ROW_BYTES: u64 = 16;
    b.effect(Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let row_count = b.index(tiles * 8);
    let provides_row = b.compare(Compare::LtU, lane, row_count);
    rows.check_alignment(b, ROW_BYTES, Some(provides_row));
    let group = b.with_constant(ShrU, lane, 2);
    let pair = with_constants(b, lane, &[(And, 3), (Mul, 2)]);
    let row = if transposed { pair } else { group };
    let column = if transposed { group } else { pair };
    let rows_each = if transposed { 2 } else { 1 };
    let within = b.with_constant(Mul, column, 2);
    let mut addresses = Vec::new();
    for i in 0..tiles * rows_each {
        let provider = b.with_constant(Add, row, i / rows_each * 8 + i % rows_each);
        let start = pointer_from_lane(b, rows, provider);
        addresses.push(advance(b, start, within));
    }
    (addresses, 2 / rows_each as usize)
}

/// The chip moves whole rows of 16 bytes, each at the address that one lane provides.
fn request_tiles(b: &mut Builder, rows: Pointer, tiles: i64, writes: bool) {
    let lane = b.lane_id();
    let providers = b.int(b.type_of(lane), 8 * tiles);
    let provides = b.compare(Compare::LtU, lane, providers);
    b.effect(Op::Request { access: rows.access(Some(provides)), bytes: 16, writes });
}

/// Lowers `ldmatrix`.
pub fn load(cx: &mut Lowering, op: &Operation, rows: Pointer, count: i64, transposed: bool) -> Result<()> {
    let ty = op.result_type()?.scalar().ok().filter(|ty| ty.bits() == 16).unwrap_or(ir::Type::I16);
    let halves = load_elements(cx, op, rows, count, transposed, ty)?;
    packed::set_packed_result(cx, op, &halves)
}

/// The lane's numbers, of the 16-bit type `ty`, from an `ldmatrix`.
pub fn load_elements(
    cx: &mut Lowering,
    op: &Operation,
    rows: Pointer,
    tiles: i64,
    transposed: bool,
    ty: ir::Type,
) -> Result<Vec<Value>> {
    check_target(cx, op, Chips::nvidia_from(Generation::Turing));
    op.require(matches!(tiles, 1 | 2 | 4), "needs 1, 2 or 4 tiles")?;
    request_tiles(&mut cx.b, rows, tiles, false);
    let (addresses, count) = tile_addresses(&mut cx.b, rows, tiles, transposed);
    let halves = addresses.iter().flat_map(|address| cx.b.load(address.access(None), ty, count)).collect();
    cx.b.effect(Op::SubgroupSync { whole: true });
    Ok(halves)
}

/// Lowers `stmatrix` of the lane's 16-bit numbers.
pub fn store(cx: &mut Lowering, op: &Operation, rows: Pointer, halves: &[Value], transposed: bool) -> Result<()> {
    check_target(cx, op, Chips::nvidia_from(Generation::Hopper));
    op.require(matches!(halves.len(), 2 | 4 | 8), "needs 1, 2 or 4 tiles")?;
    let b = &mut cx.b;
    let tiles = halves.len() as i64 / 2;
    request_tiles(b, rows, tiles, true);
    let (addresses, count) = tile_addresses(b, rows, tiles, transposed);
    for (address, values) in addresses.iter().zip(halves.chunks(count)) {
        b.store(address.access(None), values);
    }
    b.effect(Op::SubgroupSync { whole: true });
    Ok(())
}
