//! Triton's dialects on whole tensors: `tt` and `ttg` here, and each vendor's in a module of its own.
//!
//! A program is a workgroup, and its tensors are spread over that one's threads as [`crate::lower::team`] says. The layouts
//! in the IR change no value, so they are not read.

pub mod amd;
mod blocks;
mod compiled;
mod dot;
mod entry;
mod exchange;
mod memory;
mod numbers;
pub mod nvidia;
mod packs;
mod partitions;
pub mod per_thread;
mod reduce;
mod scaled;
mod shapes;
mod shared;
mod tile;
mod types;

pub use compiled::CompiledTritonConvention;
pub use entry::TritonConvention;

use super::func::{CALL, FUNCTION, call_function};
use super::hardware::set_integer_result;
use super::prelude::*;
use ir::Id;
use memory::{Places, stated_order};
use types::{block_type, stored_type};

/// Pairs of the start of an op's name in an older Triton, and what stands for it now.
pub static RENAMED: &[(&str, &str)] = &[
    ("amdgpu.", "amdg."),
    ("nvgpu.cluster_id", "nvg.cluster_id"),
    ("nvgpu.fence_async_", "nvg.fence_async_"),
    ("nvgpu.ld_acquire", "nvg.ld_acquire"),
    ("nvgpu.warp_id", "ttg.warp_id"),
    ("nvgpu.wgmma", "nvg.wgmma"),
    ("nvg.warp_id", "ttg.warp_id"),
    ("tt.experimental_descriptor_", "tt.descriptor_"),
    ("tt.experimental_tensormap_", "ttng.tensormap_"),
    ("tt.reinterpret_tensor_", "ttng.reinterpret_tensor_"),
];

const CAST: &str = "$source : type -> type(result)";
const PAIR: &str = "$left , $right : type($left,$right,result)";
const PROGRAM_AXIS: &str = "$axis : type(result)";

pub static OPS: &[OpDef] = &[
    declaration("tt.func", "", FUNCTION),
    op("tt.call", "arguments*", CALL, call_function),
    terminator("tt.return"),
    op("tt.get_program_id", "", PROGRAM_AXIS, |cx, op| read_id(cx, op, Id::Workgroup)),
    op("tt.get_num_programs", "", PROGRAM_AXIS, |cx, op| read_id(cx, op, Id::GridSize)),
    op("tt.print", "values*", "$prefix { : $values : types($values) }?", numbers::print),
    op("tt.assert", "condition", "$condition , $message : type($condition)", numbers::assert),
    // Elementwise ops.
    op("tt.bitcast", "source", CAST, numbers::bitcast),
    op("tt.fp_to_fp", "source", "$source { , rounding = $rounding }? : type -> type(result)", numbers::convert_float),
    op(
        "tt.clampf",
        "x least most",
        "$x , $least , $most , propagateNan = $propagateNan : type($x,$least,$most,result)",
        numbers::clamp,
    ),
    op("tt.precise_sqrt", "x", "$x : type($x,result)", |cx, op| {
        lower_elementwise(cx, op, |b, [x]| b.unary(Unary::Sqrt, x))
    }),
    op("tt.precise_divf", "left right", PAIR, |cx, op| {
        lower_elementwise(cx, op, |b, [x, y]| b.binary(Binary::FDiv, x, y))
    }),
    op("tt.mulhiui", "left right", PAIR, |cx, op| {
        lower_elementwise(cx, op, |b, [x, y]| b.binary(Binary::MulHighU, x, y))
    }),
    op("tt.extern_elementwise", "arguments*", "$arguments : functional", numbers::call_library),
    op("tt.map_elementwise", "sources*", "( $sources ) region : functional", packs::map),
    terminator("tt.map_elementwise.return"),
    custom("tt.elementwise_inline_asm", "arguments*", packs::parse_assembly, packs::assembly),
    // Shapes.
    op("tt.make_range", "", ": type(result)", shapes::range),
    op("tt.splat", "source", CAST, shapes::splat),
    op("tt.unsplat", "source", "$source : type($source) result:element($source)", shapes::same_elements),
    op("tt.expand_dims", "source", CAST, shapes::same_elements),
    op(
        "tt.reshape",
        "source",
        "$source ?allow_reorder ?efficient_layout : type -> type(result)",
        shapes::same_elements,
    ),
    op("tt.broadcast", "source", CAST, shapes::broadcast),
    op("tt.trans", "source", CAST, shapes::transpose),
    op("tt.cat", "left right", "$left , $right : type -> type(result)", shapes::concatenate),
    op("tt.join", "left right", "$left , $right : type -> type(result)", shapes::join),
    op("tt.split", "source", "$source : type -> type(result,result)", shapes::split),
    op("tt.gather", "source indices", "$source [ $indices ] : functional", shapes::gather),
    // Reductions and products.
    op("tt.reduce", "sources*", "( $sources ) region : functional", reduce::reduce),
    terminator("tt.reduce.return"),
    op("tt.scan", "sources*", "( $sources ) region : functional", reduce::scan),
    terminator("tt.scan.return"),
    op("tt.histogram", "source mask?", "$source { , $mask }? : type -> type(result)", reduce::histogram),
    op(
        "tt.dot",
        "a b c",
        "$a , $b , $c { , inputPrecision = $inputPrecision }? : type * type -> type(result)",
        dot::dot,
    ),
    op(
        "tt.dot_scaled",
        "a b c a_scale? b_scale?",
        "$a { scale $a_scale }? , $b { scale $b_scale }? , $c lhs = $a_elem_type rhs = $b_elem_type \
         : types * types -> type(result)",
        scaled::dot,
    ),
    // Pointers.
    op(
        "tt.addptr",
        "pointer offset",
        "$pointer , $offset : type($pointer,result) , type($offset)",
        memory::add_offsets,
    ),
    op("tt.int_to_ptr", "source", CAST, memory::from_integers),
    op("tt.ptr_to_int", "source", CAST, memory::to_integers),
    custom("tt.load", "pointer mask? other?", memory::parse_load, |cx, op| {
        if blocks::has_block_pointer(cx, op) { blocks::load_through_pointer(cx, op) } else { memory::load(cx, op) }
    }),
    op("tt.store", "pointer value mask?", "$pointer , $value { , $mask }? clauses : type($pointer)", |cx, op| {
        if blocks::has_block_pointer(cx, op) { blocks::store_through_pointer(cx, op) } else { memory::store(cx, op) }
    }),
    op(
        "tt.atomic_rmw",
        "pointer value mask?",
        "$atomic_rmw_op , $sem , $scope , $pointer , $value { , $mask }? : functional",
        |cx, op| Places::of_pointers(cx, op, "pointer")?.masked(cx, op)?.read_modify_write(cx, op, stated_order(op)?),
    ),
    op(
        "tt.atomic_cas",
        "pointer expected value",
        "$sem , $scope , $pointer , $expected , $value : functional",
        |cx, op| Places::of_pointers(cx, op, "pointer")?.compare_exchange(cx, op),
    ),
    // Block pointers and descriptors.
    op(
        "tt.make_tensor_ptr",
        "base sizes* strides* indices*",
        "$base , [ $sizes ] , [ $strides ] , [ $indices ] : type(result)",
        blocks::make_block_pointer,
    ),
    op("tt.advance", "pointer indices*", "$pointer , [ $indices ] : type result:$pointer", blocks::advance),
    op(
        "tt.make_tensor_descriptor",
        "base sizes* strides*",
        "$base , [ $sizes ] , [ $strides ] : type , type(result)",
        blocks::make_descriptor,
    ),
    op(
        "tt.descriptor_load",
        "descriptor indices*",
        "$descriptor [ $indices ] clauses : type -> type(result)",
        blocks::load,
    ),
    op("tt.descriptor_store", "descriptor value indices*", "$descriptor [ $indices ] , $value : types", blocks::store),
    op(
        "tt.descriptor_reduce",
        "descriptor value indices*",
        "$kind , $descriptor [ $indices ] , $value : types",
        blocks::reduce,
    ),
    op(
        "tt.descriptor_gather",
        "descriptor rows column",
        "$descriptor [ $rows , $column ] : functional",
        blocks::gather,
    ),
    op(
        "tt.descriptor_scatter",
        "descriptor rows column value",
        "$descriptor [ $rows , $column ] , $value : types",
        blocks::scatter,
    ),
    // Layouts and workgroup memory.
    op("ttg.convert_layout", "source", CAST, shapes::same_elements),
    op("ttg.fp4_to_fp", "source", CAST, scaled::widen_fp4),
    op("ttg.local_alloc", "value?", "$value : functional", shared::allocate),
    op("ttg.local_dealloc", "source", "$source : type", |cx, op| shared::View::operand(cx, op, "source").map(drop)),
    op("ttg.global_scratch_alloc", "", ": type(result)", shared::allocate_scratch),
    op("ttg.local_load", "source token?", "$source { token $token }? : type -> type(result)", shared::load),
    op("ttg.local_store", "value target", "$value , $target : type -> type", shared::store),
    op(
        "ttg.local_gather",
        "source indices token?",
        "$source [ $indices ] { token $token }? : types -> type(result)",
        shared::gather,
    ),
    op(
        "ttg.local_scatter",
        "target value indices token?",
        "$target [ $indices ] , $value { token $token }? : types",
        shared::scatter,
    ),
    op(
        "ttg.local_atomic_scatter_rmw",
        "target value indices mask?",
        "$atomic_rmw_op , $target [ $indices ] , $value { , $mask }? : functional",
        shared::scatter_atomically,
    ),
    op("ttg.memdesc_index", "source offsets*", "$source [ $offsets ] : type -> type(result)", shared::part_at_operands),
    op(
        "ttg.memdesc_subview",
        "source offsets*",
        "$source [ $offsets ] : type -> type(result)",
        shared::part_at_operands,
    ),
    op("ttg.memdesc_subslice", "source", "$source $offsets : type -> type(result)", shared::part_at_constants),
    op("ttg.memdesc_trans", "source", CAST, shared::transpose),
    op("ttg.memdesc_reshape", "source", CAST, shared::reinterpret),
    op("ttg.memdesc_reinterpret", "source", CAST, shared::reinterpret),
    // Asynchronous copies, pipelines and partitions.
    op(
        "ttg.async_copy_global_to_local",
        "source target mask? other?",
        "$source , $target { mask $mask }? { other $other }? clauses : type -> type result:!ttg.async.token",
        |cx, op| shared::copy_asynchronously(cx, op, Places::of_pointers(cx, op, "source")?),
    ),
    custom("ttg.async_commit_group", "tokens*", parse_tokens, memory::commit_copies),
    custom("ttg.async_wait", "tokens*", parse_tokens, |cx, op| memory::wait_for_copies(cx, op, op.int("num")?)),
    op("ttg.barrier", "", "$addrSpace", barrier),
    op(
        "ttg.predicate_stage",
        "counter end step",
        "$counter , $end , $step maxStage $maxStage stage $stage : type($counter,$end,$step) -> type(result)",
        is_stage_live,
    ),
    op("ttg.mask", "condition", "( $condition ) region : functional", masked_region),
    terminator("ttg.mask.return"),
    custom("ttg.warp_specialize", "captures*", partitions::parse, partitions::specialize),
    declaration("ttg.warp_specialize.partitions", "captures*", "( $captures )"),
    terminator("ttg.warp_yield"),
    terminator("ttg.warp_return"),
];

/// An undefined descriptor or memory descriptor, which a pipelined loop may start with. `None` for any other type.
pub fn undefined_handle(cx: &mut Lowering, ty: &Type) -> Result<Option<Val>> {
    let Some(block) = block_type(ty).filter(|_| team::current(cx).is_some()) else { return Ok(None) };
    let b = &mut cx.b;
    let null = b.constant(ir::Type::Buffer, 0);
    let undefined = b.poison(ir::Type::I64);
    let sizes = vec![undefined; block.shape().len()];
    if ty.other().is_some_and(|other| &*other.name == "ttg.memdesc") {
        let element = stored_type(block.element())?.into();
        return Ok(Some(MemRef::contiguous(b, null, MemorySpace::Workgroup, &element, &sizes).into()));
    }
    let base = Pointer::new(null, undefined, MemorySpace::Global);
    Ok(Some(blocks::Array::new(b, base, block.element(), &sizes, &sizes)?.to_val()))
}

fn read_id(cx: &mut Lowering, op: &Operation, id: fn(u8) -> Id) -> Result<()> {
    let axis = op.enum_case("axis", &["x", "y", "z"])?.as_bytes()[0] - b'x';
    let value = cx.b.id(id(axis));
    set_integer_result(cx, op, value)
}

fn barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    team::barrier(cx, tile::team_of(cx, op)?);
    Ok(())
}

/// With no operands, a name on the next line belongs to the next op.
fn parse_tokens(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    state.result_types.push(Type::named("ttg.async.token"));
    let has_operands = p.on_same_line() && p.peek() != b'{';
    p.format(state, if has_operands { "?tokens $tokens" } else { "" })
}

/// Whether the iteration that a stage of a pipelined loop works on exists.
fn is_stage_live(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ahead = op.int("maxStage")?.wrapping_sub(op.int("stage")?);
    lower_elementwise(cx, op, |b, [counter, end, step]| {
        let distance = b.with_constant(Binary::Mul, step, ahead);
        let last = b.sub(end, distance);
        b.compare(Compare::LtS, counter, last)
    })
}

/// Where its condition does not hold, the region does not run and its results are undefined.
fn masked_region(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let condition = cx.operands(op).condition("condition")?;
    let mut yielded: Option<Vec<Val>> = None;
    let results = control::branch(cx, condition, |cx, holds| match &yielded {
        _ if holds => Ok(yielded.insert(cx.lower_region(op.region(0)?, &[])?).clone()),
        Some(vals) => Ok(vals.iter().map(|val| val.map(&mut |value| cx.b.poison(cx.b.type_of(value)))).collect()),
        None => op.results.iter().map(|result| constant::poison(cx, &result.ty)).collect(),
    })?;
    cx.set_results(op, &results)
}
