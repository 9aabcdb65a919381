//! Bindings: untyped buffers of which a kernel takes typed views.

use crate::dialects::iree_host::{DispatchTensor, dispatch, encoding, tensors};
use crate::dialects::prelude::*;
use crate::entry::HostParameter;
use crate::syntax::Shaped;
use std::collections::BTreeMap;
use warpcheck_ir::{ParameterKind, Span};

/// The dispatch's bindings, by ordinal.
#[derive(Default)]
struct Bindings(BTreeMap<u32, Binding>);

pub struct Binding {
    pub buffer: Value,
    span: Span,
    /// Whether the kernel promises not to write it.
    read_only: bool,
    /// One for each subspan. It is `None` if the subspan's extent is not a constant.
    arrays: Vec<Option<CoveringArray>>,
}

/// An array that reaches from the start of a binding to the end of a subspan.
struct CoveringArray {
    bytes: u64,
    element: ir::Type,
    shape: Vec<u64>,
}

impl Binding {
    /// The element type and the shape of an array that covers all subspans.
    fn view(&self) -> Option<(ir::Type, Vec<u64>)> {
        let arrays: Vec<_> = self.arrays.iter().map(Option::as_ref).collect::<Option<_>>()?;
        // Of equally large ones, this takes the first.
        let largest = arrays.into_iter().rev().max_by_key(|array| array.bytes)?;
        Some((largest.element, largest.shape.clone()))
    }
}

/// The binding with this ordinal. The first call for it makes its buffer a parameter of the program.
pub fn declare<'a>(cx: &'a mut Lowering, ordinal: u32, span: Span) -> &'a mut Binding {
    cx.dialect_state.get_or_default::<Bindings>().0.entry(ordinal).or_insert_with(|| {
        let buffer = cx.prologue.parameter(&mut cx.b, ir::Type::Buffer);
        Binding { buffer, span, read_only: false, arrays: Vec::new() }
    })
}

/// The start of the binding with this ordinal, as a parameter of the program.
pub fn binding_start(cx: &mut Lowering, ordinal: u32, span: Span) -> Pointer {
    let offset = cx.b.index(0);
    Pointer::new(declare(cx, ordinal, span).buffer, offset, MemorySpace::Global)
}

/// Where the binding with this ordinal starts: in what the host passes, or else in a parameter of the program.
fn start(cx: &mut Lowering, ordinal: u32, span: Span) -> Result<Pointer> {
    let Some(dispatch) = dispatch::active(cx) else { return Ok(binding_start(cx, ordinal, span)) };
    let passed = dispatch.bindings.len();
    let binding = dispatch.bindings.get(ordinal as usize);
    let missing = || Error::invalid(format!("the kernel uses binding {ordinal}, and its dispatch passes {passed}"));
    Ok(binding.ok_or_else(missing)?.start)
}

/// The start of a binding, for a kernel that sees it as `count` elements, if it says how many.
pub fn binding_as_array(
    cx: &mut Lowering,
    ordinal: u32,
    span: Span,
    element: ir::Type,
    count: Option<u64>,
) -> Result<Pointer> {
    if dispatch::active(cx).is_none() {
        let covering = |count| CoveringArray { bytes: count * u64::from(element.bytes()), element, shape: vec![count] };
        declare(cx, ordinal, span).arrays.push(count.map(covering));
    }
    start(cx, ordinal, span)
}

pub fn is_read_only(cx: &Lowering, buffer: Value) -> bool {
    if let Some(dispatch) = dispatch::active(cx) {
        let mut same_buffer = dispatch.bindings.iter().filter(|binding| binding.start.buffer == buffer).peekable();
        return same_buffer.peek().is_some() && same_buffer.all(|binding| binding.read_only);
    }
    let Some(Bindings(bindings)) = cx.dialect_state.get() else { return false };
    bindings.values().any(|binding| binding.buffer == buffer && binding.read_only)
}

pub fn parameters(cx: &Lowering) -> Vec<HostParameter> {
    let Some(Bindings(bindings)) = cx.dialect_state.get() else { return Vec::new() };
    let parameter = |(&ordinal, binding): (&u32, &Binding)| {
        let kind = ParameterKind::Bytes { view: binding.view() };
        HostParameter::new(ordinal, format!("binding {ordinal}"), kind, binding.span, vec![binding.buffer])
    };
    bindings.iter().map(parameter).collect()
}

/// Lowers `hal.interface.binding.subspan`.
pub fn of_interface(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.optional_attr("set", Attr::int)?.is_some_and(|set| set != 0) {
        return Err(op.unsupported("outside descriptor set 0"));
    }
    let ordinal = op.required_attr("binding", |ordinal| u32::try_from(ordinal.int()?).ok())?;
    if dispatch::active(cx).is_none() {
        declare_layout(cx, op, ordinal);
    }
    let start = start(cx, ordinal, op.span)?;
    subspan(cx, op, start)
}

/// Declares the bindings in the layout of `op`, which is a subspan of the one with this ordinal.
fn declare_layout(cx: &mut Lowering, op: &Operation, ordinal: u32) {
    let layout = op.attr("layout").and_then(|layout| layout.get("bindings")?.array()).unwrap_or_default();
    let binding = declare(cx, ordinal, op.span);
    let is_first_use = binding.arrays.is_empty();
    if is_first_use {
        let flags = layout.get(ordinal as usize).and_then(Attr::parametric);
        binding.span = op.span;
        binding.read_only = flags.is_some_and(|flags| flags.text.contains("ReadOnly"));
    }
    let buffer = binding.buffer;
    if is_first_use && binding.read_only {
        cx.prologue.protect(buffer, op.span);
    }
    // The caller passes every binding of the layout, also those that the kernel has stopped using.
    for other in 0..layout.len() {
        declare(cx, other as u32, op.span);
    }
}

/// Lowers `stream.binding.subspan`.
pub fn of_argument(cx: &mut Lowering, op: &Operation) -> Result<()> {
    subspan(cx, op, cx.operands(op).pointer("binding")?)
}

/// Lowers `flow.dispatch.tie_shape`.
pub fn tie_shape(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = cx.operands(op).memref("source")?;
    let binding = DispatchTensor::of(op.result_type()?).ok_or_else(|| op.invalid("gives a dispatch tensor"))?;
    tensors::check_stated_sizes(cx, op, &memref.sizes, binding.tensor, "sizes")?;
    cx.set_result(op, Val::MemRef(memref))
}

/// The shape of a memref, or of a `!…dispatch.tensor<readonly:tensor<…>>`.
pub fn viewed_shape(ty: &Type) -> Option<Shaped> {
    if let TypeKind::MemRef(shaped) = ty.kind() {
        return Some(shaped.clone());
    }
    let tensor = DispatchTensor::of(ty)?.tensor;
    Some(tensor.shaped().cloned().unwrap_or_else(|| Shaped::new(&[], tensor.clone())))
}

fn subspan(cx: &mut Lowering, op: &Operation, start: Pointer) -> Result<()> {
    let buffer = start.buffer;
    let ty = op.result_type()?;
    let shaped = viewed_shape(ty).ok_or_else(|| op.invalid("gives a memref or a dispatch tensor"))?;
    // Only the host knows what the padding of an encoded tensor holds.
    if !ty.is_memref()
        && dispatch::active(cx).is_none()
        && let Some(Attr::Parametric(encoding)) = &shaped.space
    {
        return Err(op.unsupported(format!("on a tensor with the encoding `#{}`", encoding.name)));
    }
    let dynamic_sizes = cx.operands(op).indices("sizes")?;
    let mut memref = MemRef::of_type(&mut cx.b, buffer, &shaped, &dynamic_sizes)?;
    let packs_booleans = DispatchTensor::of(ty).is_some_and(|binding| encoding::packs_booleans(binding.tensor));
    memref.packed = packs_booleans || MemRef::is_packable(&shaped.element);
    let byte_offset = match op.optional("offset") {
        Some(offset) => cx.operands(op).index(offset)?,
        None => cx.b.index(0),
    };
    // A memref's type may repeat the offset, in elements. It must count only once.
    match shaped.layout.as_ref().and_then(|layout| layout.get("offset")?.int()) {
        None | Some(0) => memref.base.offset = byte_offset,
        Some(DYNAMIC) => {
            let bit_offset = cx.b.with_constant(Binary::Mul, byte_offset, 8);
            memref.offset = cx.b.with_constant(Binary::DivU, bit_offset, memref.element_bits()?);
        }
        Some(_) => {}
    }
    memref.base.offset = cx.b.add(memref.base.offset, start.offset);
    let array = covering_array(&mut cx.b, &memref)?;
    let Bindings(bindings) = cx.dialect_state.get_or_default();
    if let Some(binding) = bindings.values_mut().find(|binding| binding.buffer == buffer) {
        binding.arrays.push(array);
    }
    cx.set_result(op, memref)
}

/// The array has the rows of `memref` where it can, and is flat otherwise.
fn covering_array(b: &mut Builder, memref: &MemRef) -> Result<Option<CoveringArray>> {
    let extent = memref.extent_bytes(b)?;
    let end = b.add(memref.base.offset, extent);
    let is_row_major = memref.strides == indexing::row_major_strides(b, &memref.sizes);
    let constant = |value: &Value| b.as_constant(*value).filter(|&size| size < 1 << 56);
    let Some(bytes) = constant(&end) else { return Ok(None) };
    let Some(mut shape) = memref.sizes.iter().map(constant).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let count = (bytes * 8).div_ceil(memref.element_bits()? as u64);
    let row = shape.iter().skip(1).fold(1u64, |row, &size| row.saturating_mul(size));
    match shape.first_mut() {
        Some(rows) if is_row_major && row > 0 && count % row == 0 => *rows = count / row,
        None if count == 1 => {}
        _ => shape = vec![count],
    }
    let scalars = memref.element_scalars()?;
    if scalars > 1 {
        shape.push(scalars as u64);
    }
    Ok(Some(CoveringArray { bytes, element: memref.scalar_type()?, shape }))
}
