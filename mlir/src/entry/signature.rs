//! Turns the function's arguments and results into the program's parameters and results.

use crate::dialects::memref::layout::describe;
use crate::dialects::{hal, torch};
use crate::lower::{Lowering, MemRef, Pointer, Symbol, Val};
use crate::syntax::{DYNAMIC, Definition, MemorySpace, Shaped, Type, TypeKind};
use warpcheck_ir::{self as ir, Error, Parameter, ParameterKind, Result, Space, Span, Value};

#[derive(Default)]
pub struct Signature {
    /// What the function is called with.
    pub arguments: Vec<Val>,
    /// Each with the values that stand for it.
    pub parameters: Vec<(Parameter, Vec<Value>)>,
    pub results: Vec<Parameter>,
    /// The user's array and its copy, for each argument whose type asks for another layout.
    copies: Vec<(MemRef, MemRef)>,
}

fn parameter(number: usize, name: String, kind: ParameterKind, span: Span) -> Parameter {
    Parameter { number: number as u32, name, kind, read: true, written: false, span }
}

/// The array that the user sees for a value of type `ty`. The parts of an element are further dimensions.
fn array_kind(ty: &Type, shape: &[i64]) -> Result<ParameterKind> {
    let element = ty.element();
    let is_complex = matches!(element.element().kind(), TypeKind::Complex(_));
    let sizes = shape.iter().chain(element.shape()).copied().chain(is_complex.then_some(2));
    Ok(ParameterKind::Array { element: ty.scalar()?, shape: sizes.map(|size| u64::try_from(size).ok()).collect() })
}

impl Signature {
    pub fn of(cx: &mut Lowering, function: &Symbol) -> Result<Signature> {
        let (types, entry) = (function.op.signature()?.0, &function.op.region(0)?.blocks[0]);
        let fits = entry.args.iter().map(|argument| &argument.ty).take(types.len()).eq(types);
        function.op.require(fits, "has arguments that do not fit its type")?;
        let mut signature = Signature::default();
        for (position, argument) in entry.args[..types.len()].iter().enumerate() {
            let span = cx.module.tree.values[argument.id.0 as usize].name;
            let val = signature.add(cx, position, argument, span).map_err(|error| error.at(span))?;
            signature.arguments.push(val);
        }
        Ok(signature)
    }

    fn add(
        &mut self,
        cx: &mut Lowering,
        position: usize,
        Definition { id, ty }: &Definition,
        span: Span,
    ) -> Result<Val> {
        let param = |cx: &mut Lowering, ty| cx.at_start(|b| b.param(ty));
        let (zero, ty) = (cx.b.index(0), &torch::builtin(ty).unwrap_or(ty.clone()));
        let (kind, values, val) = match ty.kind() {
            TypeKind::Other(other) if &*other.name == "stream.binding" => {
                return Ok(
                    Pointer::new(hal::binding_buffer(cx, position as u32, span), zero, MemorySpace::Global).into()
                );
            }
            TypeKind::Pointer { space, .. } => {
                let buffer = param(cx, ir::Type::Buffer);
                let pointer = Pointer::new(buffer, zero, MemorySpace::numbered((*space).into()));
                (ParameterKind::Bytes { view: None }, vec![buffer], pointer.into())
            }
            TypeKind::MemRef(shaped) | TypeKind::Tensor(shaped) => {
                let mut values = vec![param(cx, ir::Type::Buffer)];
                values.extend(shaped.shape.iter().filter(|&&size| size == DYNAMIC).map(|_| param(cx, ir::Type::I64)));
                let memref = self.laid_out(cx, shaped, &values, cx.name(*id))?;
                let val = if ty.is_tensor() { cx.frozen(memref).into() } else { memref.into() };
                (array_kind(ty, &shaped.shape)?, values, val)
            }
            TypeKind::Vector(_) | TypeKind::Complex(_) => {
                let (buffer, count) = (param(cx, ir::Type::Buffer), cx.scalar_count(ty)?);
                let memref = cx.contiguous(buffer, MemorySpace::Global, ty.element(), &[]);
                (array_kind(ty, ty.shape())?, vec![buffer], cx.load_at(&memref, zero, count, None)?.into())
            }
            _ => {
                let value = param(cx, ty.scalar()?);
                (ParameterKind::Scalar(ty.scalar()?), vec![value], value.into())
            }
        };
        self.parameters.push((parameter(position, cx.name(*id).into(), kind, span), values));
        Ok(val)
    }

    /// The user's row-major array, or a copy of it if its type states other strides.
    fn laid_out(&mut self, cx: &mut Lowering, shaped: &Shaped, values: &[Value], name: &str) -> Result<MemRef> {
        let mut stated = describe(cx, values[0], shaped, &values[1..])?;
        let (bytes, element) = (cx.extent_bytes(&stated)?, shaped.element.scalar()?);
        let given = cx.contiguous(values[0], MemorySpace::Global, &shaped.element, &stated.sizes);
        let layout = crate::dialects::memref::layout::Layout::of(shaped)?;
        let agrees = |(&stated, &actual): (&i64, &Value)| stated == DYNAMIC || cx.b.as_int(actual) == Some(stated);
        if layout
            .is_none_or(|layout| stated.offset == given.offset && layout.strides.iter().zip(&given.strides).all(agrees))
        {
            return Ok(given);
        }
        stated.base.buffer =
            cx.b.alloc(ir::Alloc { space: Space::Global, bytes, name: name.into(), element, temporary: false });
        cx.copy_serially(&given, &stated, &given.sizes)?;
        self.copies.push((given, stated.clone()));
        Ok(stated)
    }

    /// Ends the program with the function's `results`, and gives the values that stand for them.
    pub fn finish(&mut self, cx: &mut Lowering, function: &Symbol, results: &[Val]) -> Result<Vec<Value>> {
        for (given, copy) in &self.copies {
            cx.copy_serially(copy, given, &given.sizes)?;
        }
        for (&ordinal, binding) in &cx.interface.bindings {
            if self.parameters.iter().any(|(parameter, _)| parameter.number == ordinal) {
                return Err(Error::unsupported("warpcheck cannot run a function that has both arguments and bindings"));
            }
            let kind = ParameterKind::Bytes { view: binding.view() };
            self.parameters.push((
                parameter(ordinal as usize, format!("binding {ordinal}"), kind, binding.span),
                vec![binding.buffer],
            ));
        }
        self.parameters.sort_by_key(|(parameter, _)| parameter.number);

        let mut values = Vec::new();
        for (position, (val, ty)) in results.iter().zip(function.op.signature()?.1).enumerate() {
            let name = format!("ret{position}");
            let kind = result(cx, &name, val, ty, &mut values)?;
            self.results.push(Parameter {
                read: false,
                written: true,
                ..parameter(position, name, kind, function.op.span)
            });
        }
        Ok(values)
    }
}

fn result(cx: &mut Lowering, name: &str, val: &Val, ty: &Type, values: &mut Vec<Value>) -> Result<ParameterKind> {
    match val {
        Val::Scalars(scalars) if scalars.len() == 1 && !ty.is_vector() => {
            values.push(scalars[0]);
            Ok(ParameterKind::Scalar(cx.b.type_of(scalars[0])))
        }
        Val::Scalars(scalars) => {
            let sizes = cx.fill_in(ty.shape(), &[])?;
            let array = cx.allocate(name, Space::Global, ty.element(), &sizes, true)?;
            cx.store_at(&array, array.offset, scalars, None)?;
            values.push(array.base.buffer);
            array_kind(ty, ty.shape())
        }
        Val::Tensor(tensor) => {
            let memref = cx.copy_of(tensor)?.memory().expect("a copy is in memory").clone();
            result(cx, name, &memref.into(), ty, values)
        }
        Val::MemRef(memref) => {
            let mut array = cx.contiguous(memref.base.buffer, memref.base.space, &memref.element, &memref.sizes);
            if array != **memref {
                array = cx.allocate(name, Space::Global, &memref.element, &memref.sizes, true)?;
                cx.copy_serially(memref, &array, &memref.sizes)?;
            }
            let shape: Vec<_> = memref.sizes.iter().map(|&size| cx.b.as_int(size).unwrap_or(DYNAMIC)).collect();
            values.push(array.base.buffer);
            values.extend(memref.sizes.iter().zip(&shape).filter(|(_, size)| **size < 0).map(|(&size, _)| size));
            array_kind(&Type::new(TypeKind::MemRef(Shaped::new(&shape, memref.element.clone()))), &shape)
        }
        _ => Err(Error::unsupported(format!("warpcheck cannot show a result of type `{ty}`"))),
    }
}
