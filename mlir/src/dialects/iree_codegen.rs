//! IREE's `iree_codegen` dialect: hints, and the moves between buffers and tensors.

use super::builtin::forward;
use super::prelude::*;
use super::{bufferization, memref};
use crate::lower::GridSource;

pub static OPS: &[OpDef] = &[
    op("iree_codegen.index_hint", "index", "$index ( $hint ) : type($index,result)", forward),
    op("iree_codegen.swizzle_hint", "source", "$source [ $swizzle ] : type($source,result)", |cx, op| {
        forward(cx, op)?;
        super::hardware::swizzle::record(cx, op, "swizzle")
    }),
    terminator("iree_codegen.yield"),
    op("iree_codegen.fusion_barrier", "source", "$source : type($source,result)", forward),
    op("iree_codegen.workgroup_count_hint", "sizes*", "?sizes mixed($sizes,static_sizes)", count_hint),
    op("iree_codegen.load_from_buffer", "buffer", "$buffer : type($buffer) -> type(result)", bufferization::load),
    op("iree_codegen.load_from_memref", "buffer", "$buffer : type($buffer) -> type(result)", bufferization::load),
    op("iree_codegen.store_to_buffer", "tensor buffer", STORE, bufferization::store),
    op("iree_codegen.store_to_memref", "tensor buffer", STORE, bufferization::store),
    op("iree_codegen.extract_strided_metadata", "source", memref::QUERY, memref::metadata),
];

const STORE: &str = "$tensor , $buffer : type($tensor) into type($buffer)";

/// The kernel is to be launched with the largest size that any hint gives for each axis.
fn count_hint(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let sizes = mixed_indices(cx, op, "sizes", "static_sizes")?;
    op.require(sizes.len() <= 3, "takes at most three sizes")?;
    if sizes.iter().all(|&size| cx.b.as_int(size).is_some())
        && let Some(launch) = &mut cx.execution.launch
        && let GridSource::Requested(grid) = &mut launch.grid
    {
        for (largest, size) in grid.get_or_insert([cx.b.index(1); 3]).iter_mut().zip(sizes) {
            *largest = cx.b.binary(Binary::MaxS, *largest, size);
        }
    }
    Ok(())
}
