//! Bindings: untyped buffers of which a kernel takes typed views.

use crate::dialects::memref::layout::describe;
use crate::dialects::prelude::*;
use crate::syntax::Shaped;
use std::collections::BTreeMap;
use warpcheck_ir::Span;

/// What a dispatch gets from its caller.
#[derive(Default)]
pub struct Interface {
    /// By ordinal.
    pub bindings: BTreeMap<u32, Binding>,
    pub constants: Vec<u32>,
}

pub struct Binding {
    pub buffer: Value,
    pub span: Span,
    /// Whether the kernel promises not to write it.
    pub read_only: bool,
    /// The bytes that each view of it reaches, and an array that covers them. `None` where that is not a constant.
    views: Vec<Option<(u64, ir::Type, Vec<u64>)>>,
}

impl Binding {
    /// The element type and the shape of an array that covers all views.
    pub fn view(&self) -> Option<(ir::Type, Vec<u64>)> {
        let views: Vec<_> = self.views.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let largest = views.into_iter().rev().max_by_key(|(bytes, ..)| bytes)?;
        Some((largest.1, largest.2.clone()))
    }
}

impl Interface {
    pub fn is_read_only(&self, buffer: Value) -> bool {
        self.bindings.values().any(|binding| binding.buffer == buffer && binding.read_only)
    }
}

/// The buffer of a binding, which becomes a parameter of the program.
pub fn binding_buffer(cx: &mut Lowering, ordinal: u32, span: Span) -> Value {
    if let Some(binding) = cx.interface.bindings.get(&ordinal) {
        return binding.buffer;
    }
    let buffer = cx.at_start(|b| b.param(ir::Type::Buffer));
    cx.interface.bindings.insert(ordinal, Binding { buffer, span, read_only: false, views: Vec::new() });
    buffer
}

pub fn of_interface(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.read("set", Attr::int)?.is_some_and(|set| set != 0) {
        return Err(op.unsupported("outside descriptor set 0"));
    }
    let ordinal = op.needs("binding", |ordinal| u32::try_from(ordinal.int()?).ok())?;
    let buffer = binding_buffer(cx, ordinal, op.span);
    let declared = op.attr("layout").and_then(|layout| layout.get("bindings")?.array());
    // The caller passes every binding of the layout, also those that the kernel has stopped using.
    for other in 0..declared.map_or(0, <[Attr]>::len) {
        binding_buffer(cx, other as u32, op.span);
    }
    let flags = declared.and_then(|bindings| bindings.get(ordinal as usize)?.parametric());
    if let Some(binding) = cx.interface.bindings.get_mut(&ordinal).filter(|binding| binding.views.is_empty()) {
        (binding.span, binding.read_only) = (op.span, flags.is_some_and(|flags| flags.text.contains("ReadOnly")));
    }
    subspan(cx, op, buffer)
}

pub fn of_argument(cx: &mut Lowering, op: &Operation) -> Result<()> {
    subspan(cx, op, cx.pointer(op, "binding")?.buffer)
}

/// The shape of a memref, or of a `!…dispatch.tensor<readonly:tensor<…>>`.
fn viewed_shape(ty: &Type) -> Option<Shaped> {
    match ty.other() {
        Some(other) => {
            let tensor = other.fields.0.first()?.1.ty()?;
            Some(tensor.shaped().cloned().unwrap_or_else(|| Shaped::new(&[], tensor.clone())))
        }
        None => ty.shaped().filter(|_| ty.is_memref()).cloned(),
    }
}

fn subspan(cx: &mut Lowering, op: &Operation, buffer: Value) -> Result<()> {
    let ty = op.result_type()?;
    let shaped = viewed_shape(ty).ok_or_else(|| op.invalid("gives a memref or a dispatch tensor"))?;
    if let Some(encoding) = shaped.space.as_ref().and_then(Attr::parametric).filter(|_| !ty.is_memref()) {
        return Err(op.unsupported(format!("on a tensor with the encoding `#{}`", encoding.name)));
    }
    let mut memref = describe(cx, buffer, &shaped, &cx.indices(op, "sizes")?)?;
    memref.packed = MemRef::packs(&shaped.element);
    let bytes = op.optional("offset").map(|offset| cx.index(op, offset)).unwrap_or_else(|| Ok(cx.b.index(0)))?;
    // A memref's type repeats the offset, in elements.
    if shaped.layout.as_ref().is_some_and(|layout| layout.get("offset").and_then(Attr::int).unwrap_or(0) != 0) {
        let bits = cx.b.with_constant(Binary::Mul, bytes, 8);
        let stated = Some(memref.offset).filter(|&offset| cx.b.as_int(offset) != Some(0));
        memref.offset = stated.unwrap_or(cx.b.with_constant(Binary::DivU, bits, memref.element_bits()?));
    } else {
        memref.base.offset = bytes;
    }
    let view = covering_array(cx, &memref)?;
    if let Some(binding) = cx.interface.bindings.values_mut().find(|binding| binding.buffer == buffer) {
        binding.views.push(view);
    }
    cx.give(op, memref)
}

/// The bytes from the start of its buffer to the end of `memref`, and an array of that size in a shape like its own.
fn covering_array(cx: &mut Lowering, memref: &MemRef) -> Result<Option<(u64, ir::Type, Vec<u64>)>> {
    let (extent, (element, parts), bits) = (cx.extent_bytes(memref)?, memref.scalars()?, memref.element_bits()? as u64);
    let (end, is_dense) = (cx.b.add(memref.base.offset, extent), memref.strides == cx.row_major(&memref.sizes));
    let known = |value: &Value| cx.b.as_constant(*value).filter(|&size| size < 1 << 56);
    let (Some(bytes), Some(mut shape)) = (known(&end), memref.sizes.iter().map(known).collect::<Option<Vec<_>>>())
    else {
        return Ok(None);
    };
    let (count, row) =
        ((bytes * 8).div_ceil(bits), shape.iter().skip(1).fold(1u64, |row, &size| row.saturating_mul(size)));
    match shape.first_mut() {
        Some(rows) if is_dense && row > 0 && count % row == 0 => *rows = count / row,
        None if count == 1 => {}
        _ => shape = vec![count],
    }
    shape.extend((parts > 1).then_some(parts as u64));
    Ok(Some((bytes, element, shape)))
}
