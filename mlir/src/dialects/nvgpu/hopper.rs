//! The `nvgpu` ops on mbarriers, tensor maps and warp groups.
//!
//! A group of mbarriers and a tensor map are each a pointer. An accumulator is the thread's elements of each 64 rows in turn.

use crate::dialects::hardware::hopper::tensor_map::{self, Element, TensorMap};
use crate::dialects::hardware::hopper::wgmma::{self, Descriptor, Factor, Source, Wgmma};
use crate::dialects::hardware::hopper::{FROM_HOPPER, mbarrier, predicated, refuse_multicast, tma};
use crate::dialects::hardware::{check_target, no_effect, set_integer_result};
use crate::dialects::prelude::*;
use ir::{Alloc, Space};

/// The rows of one `wgmma`.
const ROWS: i64 = 64;

pub static OPS: &[OpDef] = &[
    op("nvgpu.mbarrier.create", "", "-> type(result)", create_barriers),
    op("nvgpu.mbarrier.get", "barriers id", "$barriers [ $id ] : type -> type(result)", |cx, op| {
        let barrier = barrier(cx, op)?;
        let address = shared_window::address_of(cx, barrier);
        set_integer_result(cx, op, address)
    }),
    op(
        "nvgpu.mbarrier.init",
        "barriers count id predicate?",
        "$barriers [ $id ] , $count { , predicate = $predicate }? : type",
        |cx, op| with_count(cx, op, mbarrier::init),
    ),
    op("nvgpu.mbarrier.arrive", "barriers id", "$barriers [ $id ] : type -> type(result)", |cx, op| {
        arrive(cx, op, None)
    }),
    op(
        "nvgpu.mbarrier.arrive.nocomplete",
        "barriers id count",
        "$barriers [ $id ] , $count : type -> type(result)",
        |cx, op| arrive(cx, op, Some(cx.operands(op).index("count")?)),
    ),
    op(
        "nvgpu.mbarrier.arrive.expect_tx",
        "barriers count id predicate?",
        "$barriers [ $id ] , $count { , predicate = $predicate }? : type",
        |cx, op| {
            check_target(cx, op, FROM_HOPPER);
            with_count(cx, op, |b, barrier, bytes| {
                mbarrier::expect_bytes(b, barrier, bytes);
                mbarrier::arrive(b, barrier, None);
            })
        },
    ),
    op(
        "nvgpu.mbarrier.test.wait",
        "barriers token id",
        "$barriers [ $id ] , $token : type , type result:i1",
        |cx, op| {
            let barrier = barrier(cx, op)?;
            let token = cx.operands(op).index("token")?;
            let parity = mbarrier::parity_of(&mut cx.b, token);
            let has_ended = mbarrier::try_wait(&mut cx.b, barrier, parity);
            cx.set_result(op, has_ended)
        },
    ),
    op(
        "nvgpu.mbarrier.try_wait.parity",
        "barriers parity ticks id",
        "$barriers [ $id ] , $parity , $ticks : type",
        |cx, op| {
            let barrier = barrier(cx, op)?;
            let parity = cx.operands(op).scalar("parity")?;
            mbarrier::wait(&mut cx.b, barrier, parity);
            no_effect(cx, op, FROM_HOPPER)
        },
    ),
    op("nvgpu.tma.create.descriptor", "tensor box*", "$tensor box [ $box ] : type -> type(result)", create_map),
    op("nvgpu.tma.fence.descriptor", "map", "$map : type", |cx, op| no_effect(cx, op, FROM_HOPPER)),
    op("nvgpu.tma.prefetch.descriptor", "map predicate?", "$map { , predicate = $predicate }? : type", |cx, op| {
        no_effect(cx, op, FROM_HOPPER)
    }),
    op(
        "nvgpu.tma.async.load",
        "tile barriers map coordinates* id multicast? predicate?",
        "$map [ $coordinates ] , $barriers [ $id ] to $tile { multicast_mask = $multicast }? \
         { , predicate = $predicate }? : type , type -> type",
        |cx, op| {
            if op.optional("multicast").is_some() {
                return Err(refuse_multicast(op));
            }
            let barrier = barrier(cx, op)?;
            predicated(cx, op, |cx| {
                copy(cx, op)?.load(&mut cx.b, barrier);
                Ok(())
            })
        },
    ),
    op(
        "nvgpu.tma.async.store",
        "tile map coordinates* predicate?",
        "$tile to $map [ $coordinates ] { , predicate = $predicate }? : type -> type",
        |cx, op| {
            predicated(cx, op, |cx| {
                copy(cx, op)?.store(&mut cx.b);
                Ok(())
            })
        },
    ),
    op("nvgpu.warpgroup.generate.descriptor", "tile map", "$tile , $map : type , type -> type(result)", describe),
    op("nvgpu.warpgroup.mma.init.accumulator", "", "-> type(result)", |cx, op| {
        let ([rows, columns], element) = matrix_type(op, op.result_type()?, "fragmented")?;
        op.require(rows % ROWS == 0 && rows * columns <= 1 << 20, "needs an accumulator of whole groups of 64 rows")?;
        let zero = cx.b.constant(element, 0);
        cx.set_result(op, vec![zero; (rows * columns / 128) as usize])
    }),
    op("nvgpu.warpgroup.mma", "a b c", "$a , $b , $c : type , type , type -> type(result)", multiply),
    op("nvgpu.warpgroup.mma.store", "matrix target", "$matrix , $target : type to type", store_accumulator),
];

fn parameter<'t>(ty: &'t Type, name: &str) -> Option<&'t Attr> {
    ty.other()?.fields.get(name)
}

/// The shape and the element of the matrix that is the parameter `name` of `ty`.
fn matrix_type(op: &Operation, ty: &Type, name: &str) -> Result<([i64; 2], ir::Type)> {
    let matrix = parameter(ty, name).and_then(Attr::ty);
    match matrix.map(|matrix| (matrix, matrix.shape())) {
        Some((matrix, &[rows @ 1..=65536, columns @ 1..=65536])) => Ok(([rows, columns], matrix.scalar()?)),
        _ => Err(op.invalid(format!("needs a type whose `{name}` is a matrix"))),
    }
}

fn create_barriers(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let count = parameter(op.result_type()?, "num_barriers").and_then(Attr::int).unwrap_or(1);
    let bytes = count.saturating_mul(mbarrier::BYTES as i64);
    let name = cx.values.name(op.results[0].id).into();
    let alloc =
        Alloc { space: Space::Workgroup, bytes: cx.b.index(bytes), name, element: ir::Type::I64, temporary: false };
    let buffer = cx.execution.launch_buffer(&mut cx.b, op.span, alloc)?;
    shared_window::place(cx, buffer, u64::try_from(bytes).ok());
    let start = Pointer::new(buffer, cx.b.index(0), MemorySpace::Workgroup);
    cx.set_result(op, start)
}

fn barrier(cx: &mut Lowering, op: &Operation) -> Result<Pointer> {
    let id = cx.operands(op).index("id")?;
    let distance = cx.b.with_constant(Binary::Mul, id, mbarrier::BYTES as i64);
    Ok(cx.operands(op).pointer("barriers")?.advanced(&mut cx.b, distance))
}

fn with_count(cx: &mut Lowering, op: &Operation, act: impl Fn(&mut Builder, Pointer, Value)) -> Result<()> {
    let barrier = barrier(cx, op)?;
    let count = cx.operands(op).index("count")?;
    predicated(cx, op, |cx| {
        act(&mut cx.b, barrier, count);
        Ok(())
    })
}

fn arrive(cx: &mut Lowering, op: &Operation, count: Option<Value>) -> Result<()> {
    let barrier = barrier(cx, op)?;
    let token = mbarrier::arrive(&mut cx.b, barrier, count);
    cx.set_result(op, token)
}

/// In bytes, or 0.
fn swizzle(op: &Operation, map_type: &Type) -> Result<i64> {
    match parameter(map_type, "swizzle").and_then(Attr::keyword) {
        None | Some("none") => Ok(0),
        Some("swizzle_32b") => Ok(32),
        Some("swizzle_64b") => Ok(64),
        Some("swizzle_128b") => Ok(128),
        Some(other) => Err(op.unsupported(format!("with the swizzle `{other}`"))),
    }
}

fn create_map(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?;
    let keyword = |name| parameter(ty, name).and_then(Attr::keyword);
    if keyword("interleave").is_some_and(|interleave| interleave != "none") {
        return Err(op.unsupported("with an interleaved layout"));
    }
    let tensor = cx.operands(op).memref("tensor")?;
    let box_sizes = cx.operands(op).indices("box")?;
    let has_rank = box_sizes.len() == tensor.rank() && (1..=tensor_map::MAX_RANK).contains(&tensor.rank());
    op.require(has_rank, "needs a box of its tensor's rank, from 1 to 5")?;
    let b = &mut cx.b;
    let element = Element::of(&tensor.element)?;
    let base = tensor.address(b, tensor.offset)?;
    let map = TensorMap {
        swizzle: tensor_map::swizzle_mode(b, swizzle(op, ty)?)?,
        fill: b.int(ir::Type::I32, (keyword("oob") == Some("nan")).into()),
        ..TensorMap::new(b, base, element, [&tensor.sizes, &tensor.strides, &box_sizes])
    };
    let address = map.upload(cx);
    cx.set_result(op, address)
}

fn tile(cx: &mut Lowering, op: &Operation) -> Result<Pointer> {
    let memref = cx.operands(op).memref("tile")?;
    memref.address(&mut cx.b, memref.offset)
}

fn copy(cx: &mut Lowering, op: &Operation) -> Result<tma::Copy> {
    check_target(cx, op, FROM_HOPPER);
    let coordinates = cx.operands(op).indices("coordinates")?;
    let map = TensorMap::at(cx, op, cx.operands(op).pointer("map")?, coordinates.len())?;
    let tile = tile(cx, op)?;
    Ok(tma::Copy::of_box(&mut cx.b, map, &coordinates, tile))
}

/// A descriptor is its tile's address, and then its leading offset and the width of its swizzle.
fn describe(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let map_type = cx.operands(op).type_of("map")?;
    let ([rows, _], _) = matrix_type(op, map_type, "tensor")?;
    let width = swizzle(op, map_type)?;
    if width == 0 {
        return Err(op.unsupported("with no swizzle, for which MLIR makes no valid descriptor"));
    }
    let numbers = [rows * width, width].map(|number| cx.b.int(ir::Type::I32, number));
    let parts = [tile(cx, op)?.into(), numbers.to_vec().into()];
    cx.set_result(op, Val::Aggregate(parts.into()))
}

/// The operand `name`, from `bytes` past its start.
fn factor(cx: &mut Lowering, op: &Operation, name: &str, bytes: i64, transposed: bool) -> Result<Factor> {
    let (_, element) = matrix_type(op, cx.operands(op).type_of(name)?, "tensor")?;
    let val = cx.operands(op).get(name)?;
    let [buffer, offset, leading_offset, width] = val.ir_values()[..] else {
        return Err(cx.operands(op).mistyped(name, "a matrix descriptor"));
    };
    let b = &mut cx.b;
    let start = Pointer::new(buffer, b.with_constant(Binary::Add, offset, bytes), MemorySpace::Workgroup);
    let stride_offset = b.with_constant(Binary::Mul, width, 8);
    let descriptor = Descriptor { start, leading_offset, stride_offset, width, origin: b.int(ir::Type::I32, 0) };
    Ok(Factor { source: Source::Memory { descriptor, transposed }, element, signed: true, negated: false })
}

/// Steps through the tiles as `convert-nvgpu-to-nvvm` does, which is what gives the op its meaning.
fn multiply(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ([rows, depth], element) = matrix_type(op, cx.operands(op).type_of("a")?, "tensor")?;
    let ([_, columns], _) = matrix_type(op, cx.operands(op).type_of("b")?, "tensor")?;
    let accumulator = cx.operands(op).elements("c")?;
    let fits = rows % ROWS == 0 && columns % 8 == 0 && accumulator.len() as i64 == rows * columns / 128;
    op.require(fits, "has an accumulator that does not fit its operands")?;
    let bytes = i64::from(element.bytes());
    let step = 32 / bytes;
    let accumulates = cx.b.bool(true);
    let mut results = Vec::new();
    wgmma::fence(&mut cx.b);
    for (group, sums) in (0..).zip(accumulator.chunks(columns as usize / 2)) {
        let mut accumulator = sums.to_vec();
        for k in (0..depth / step).map(|turn| turn * step) {
            cx.reserve(0)?;
            let a = factor(cx, op, "a", (k + depth * depth * group) * bytes, op.flag("transposeA"))?;
            let b = factor(cx, op, "b", depth * k * bytes, op.flag("transposeB"))?;
            accumulator = Wgmma { a, b, accumulator, accumulates, saturates: false }.run(cx, op)?;
        }
        results.extend(accumulator);
    }
    wgmma::commit(&mut cx.b);
    wgmma::wait(&mut cx.b, op, op.int_or("waitGroup", 1)?)?;
    cx.set_result(op, results)
}

fn store_accumulator(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ([_, columns], _) = matrix_type(op, cx.operands(op).type_of("matrix")?, "fragmented")?;
    let accumulator = cx.operands(op).elements("matrix")?;
    let target = cx.operands(op).memref("target")?;
    for (group, sums) in (0..).zip(accumulator.chunks((columns as usize).div_ceil(2))) {
        for (e, &sum) in (0..).zip(sums) {
            let [row, column] = wgmma::accumulator_position(&mut cx.b, e);
            let row = cx.b.with_constant(Binary::Add, row, group * ROWS);
            target.store(&mut cx.b, &[row, column], &[sum])?;
        }
    }
    Ok(())
}
