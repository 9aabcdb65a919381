//! The `memref` dialect.

mod access;
mod allocate;
mod view;

pub use access::{check_stated_alignment, fill};
pub use allocate::{alloc, allocated, dealloc};
pub use view::{cast_sizes, expanded_sizes, listed_sizes, reassociation};

use super::builtin::{forward, nothing};
use super::prelude::*;
use super::scf;
use crate::syntax::Shaped;

/// The operands and the attributes of a slice.
pub const SLICE: &str = "$source mixed($offsets,static_offsets) mixed($sizes,static_sizes) mixed($strides,static_strides) \
                         : type($source) to type(result)";
const REINTERPRET: &str = "$source to offset : mixed($offsets,static_offsets) , sizes : mixed($sizes,static_sizes) , \
                           strides : mixed($strides,static_strides) : type($source) to type(result)";
pub const EXPAND: &str =
    "$source $reassociation { output_shape mixed($sizes,static_output_shape) }? : type($source) into type(result)";
pub const COLLAPSE: &str = "$source $reassociation : type($source) into type(result)";
const ALLOC: &str = "( $sizes ) { [ $symbols ] }? clauses : type(result)";
const CAST: &str = "$source : type($source) to type(result)";
pub const QUERY: &str = "$source : type($source) -> types(result)";

pub static OPS: &[OpDef] = &[
    op("memref.alloc", "sizes* symbols*", ALLOC, alloc),
    op("memref.alloca", "sizes* symbols*", ALLOC, allocate::on_stack),
    op(
        "memref.realloc",
        "source size?",
        "$source { ( $size ) }? clauses : type($source) to type(result)",
        allocate::realloc,
    ),
    op("memref.dealloc", "memref", "$memref : type($memref)", allocate::dealloc),
    op("memref.alloca_scope", "", "{ -> types(result) }? region", |cx, op| {
        stack::in_frame(cx, |cx| scf::execute_region(cx, op))
    }),
    terminator("memref.alloca_scope.return"),
    declaration(
        "memref.global",
        "",
        "{ ?constant symbol | $sym_visibility ?constant symbol } : $type { = $initial_value }? clauses",
    ),
    op("memref.get_global", "", "$name : type(result)", allocate::get_global),
    op(
        "memref.load",
        "memref indices*",
        "$memref [ $indices ] clauses : type($memref) result:element($memref)",
        access::load,
    ),
    op("memref.store", "value memref indices*", "$value , $memref [ $indices ] clauses : type($memref)", access::store),
    op(
        "memref.atomic_rmw",
        "value memref indices*",
        "$kind $value , $memref [ $indices ] : ( type($value) , type($memref) ) -> type(result)",
        access::atomic,
    ),
    op(
        "memref.generic_atomic_rmw",
        "memref indices*",
        "$memref [ $indices ] : type($memref) result:element($memref) region",
        access::generic_atomic,
    ),
    terminator("memref.atomic_yield"),
    op(
        "memref.prefetch",
        "memref indices*",
        "$memref [ $indices ] , $access , clauses , $cache : type($memref)",
        nothing,
    ),
    custom("memref.assume_alignment", "memref", view::parse_assume_alignment, view::assume_alignment),
    op("memref.distinct_objects", "operands*", "$operands : types($operands,result)", forward),
    op("memref.copy", "source target", "$source , $target : type($source) to type($target)", copy),
    op("memref.cast", "source", CAST, view::cast),
    op("memref.memory_space_cast", "source", CAST, forward),
    op("memref.subview", "source offsets* sizes* strides*", SLICE, view::lower_subview),
    op("memref.reinterpret_cast", "source offsets* sizes* strides*", REINTERPRET, view::reinterpret),
    op("memref.expand_shape", "source sizes*", EXPAND, view::lower_expand),
    op("memref.collapse_shape", "source", COLLAPSE, view::lower_collapse),
    op("memref.reshape", "source shape", "$source ( $shape ) : functional", view::reshape),
    custom("memref.transpose", "source", view::parse_transpose, view::transpose),
    op(
        "memref.view",
        "source shift sizes*",
        "$source [ $shift ] [ $sizes ] : type($source) to type(result)",
        view::view,
    ),
    op("memref.dim", "source index", "$source , $index : type($source) result:index", dim),
    op("memref.rank", "source", "$source : type($source) result:index", rank),
    op("memref.extract_strided_metadata", "source", QUERY, metadata),
    op("memref.extract_aligned_pointer_as_index", "source", QUERY, aligned_pointer),
];

/// The one of `sizes` that `index` picks.
pub fn size_at(cx: &mut Lowering, sizes: &[Value], index: Value) -> Value {
    let rank = cx.b.index(sizes.len() as i64);
    let mut size = cx.b.index(0);
    let outside = cx.b.compare(Compare::LeU, rank, index);
    cx.b.check(outside, ir::FindingKind::UndefinedBehavior, || {
        ir::Message::new("there is no dimension %d in a shape of rank %d", &[index, rank])
    });
    for (dim, &candidate) in (0..).zip(sizes) {
        let is_it = cx.b.equals(index, dim);
        size = cx.b.select(is_it, candidate, size);
    }
    size
}

/// MLIR lowers a copy between contiguous memrefs to `memcpy`.
fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let target = cx.operands(op).memref("target")?;
    source.check_copy_overlap(&mut cx.b, &target)?;
    super::bufferization::store(cx, op)
}

fn dim(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let size = size_at(cx, &cx.operands(op).memref("source")?.sizes, cx.operands(op).index("index")?);
    cx.set_result(op, size)
}

fn rank(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let rank = cx.b.index(cx.operands(op).memref("source")?.rank() as i64);
    cx.set_result(op, rank)
}

pub fn metadata(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let base = MemRef { offset: cx.b.index(0), sizes: Values::new(), strides: Values::new(), ..MemRef::clone(&source) };
    let numbers = source.offset_sizes_and_strides();
    let mut results = vec![Val::from(base)];
    results.extend(numbers.into_iter().map(Val::from));
    cx.set_results(op, &results)
}

fn aligned_pointer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let base = cx.operands(op).memref("source")?.base;
    let address = cx.b.address(base.buffer, base.offset);
    cx.set_result(op, address)
}

/// The memref type that is the op's result.
fn result_shape(op: &Operation) -> Result<&Shaped> {
    match op.result_type()?.kind() {
        TypeKind::MemRef(shaped) => Ok(shaped),
        _ => Err(op.invalid("gives a memref")),
    }
}
