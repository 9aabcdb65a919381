//! Memrefs as code in the LLVM dialect passes them: two pointers, the offset, the sizes and the strides.

use crate::dialects::prelude::*;
use ir::Space;

/// The unranked memref whose descriptor lies at `pointer`, if its `rank` is a constant.
pub fn read(cx: &mut Lowering, rank: Value, pointer: Pointer, element: &Type) -> Option<MemRef> {
    let rank = cx.b.as_constant(rank).filter(|&rank| rank <= cx.budget.limits.nesting as u64)? as usize;
    let fields = cx.b.load(pointer.access(None), ir::Type::I64, 3 + 2 * rank);
    let base = Pointer::from_address(&mut cx.b, fields[1], MemorySpace::Global);
    let (sizes, strides) = fields[3..].split_at(rank);
    Some(MemRef {
        base,
        offset: fields[2],
        sizes: sizes.into(),
        strides: strides.into(),
        element: element.clone(),
        packed: false,
    })
}

/// The rank of `memref` and a pointer to a new descriptor of it.
pub fn unranked(cx: &mut Lowering, memref: &MemRef) -> Result<Val> {
    let fields =
        [vec![cx.b.address(memref.base.buffer, memref.base.offset); 2], memref.offset_sizes_and_strides()].concat();
    let count = cx.b.index(fields.len() as i64);
    let space = if cx.execution.level == Level::Host { Space::Global } else { Space::Private };
    let pointer = MemRef::allocate(&mut cx.b, "a descriptor", space, &Type::int(64), &[count], true)?.base;
    cx.b.store(pointer.access(None), &fields);
    Ok(Val::Aggregate([cx.b.index(memref.rank() as i64).into(), pointer.into()].into()))
}

/// The arguments of a kernel that is already in the LLVM dialect, from those of a launch that is not. A memref becomes
/// its fields, or a bare pointer, and an index takes the width of its parameter.
pub fn expand_arguments(cx: &mut Lowering, arguments: Vec<Val>, parameters: &[Type]) -> Result<Vec<Val>> {
    let is_bare = arguments.len() == parameters.len();
    let mut expanded = Vec::<Val>::new();
    for argument in arguments {
        match argument {
            Val::MemRef(memref) if is_bare => expanded.push(memref.address(&mut cx.b, memref.offset)?.into()),
            Val::MemRef(memref) => {
                expanded.extend([memref.base.into(), memref.base.into()]);
                expanded.extend(memref.offset_sizes_and_strides().into_iter().map(Val::from));
            }
            other => expanded.push(other),
        }
    }
    for (argument, ty) in expanded.iter_mut().zip(parameters) {
        if *ty == Type::int(32) && matches!(argument, Val::Scalars(_)) {
            *argument = argument.map(&mut |value| {
                if cx.b.type_of(value) == ir::Type::I64 { cx.b.bits(value, 0, ir::Type::I32) } else { value }
            });
        }
    }
    Ok(expanded)
}
