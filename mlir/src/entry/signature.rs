//! Turns the entry function's arguments into the program's parameters.

use super::parameter::{HostParameter, array_kind};
use super::{Conventions, descriptors};
use crate::lower::{Lowering, MemRef, Pointer, StridedLayout, Val, host_addresses};
use crate::options::{Field, View};
use crate::syntax::{DYNAMIC, Definition, MemorySpace, Shaped, Symbol, Type, TypeKind};
use warpcheck_ir::{self as ir, Error, Parameter, ParameterKind, Result, Space, Span, Value};

#[derive(Default)]
pub(super) struct Signature {
    /// What the function is called with.
    pub arguments: Vec<Val>,
    pub parameters: Vec<HostParameter>,

    relayouts: Vec<Relayout>,
    /// The positions in `parameters` of the arrays that are passed as the fields of a descriptor.
    descriptors: Vec<usize>,
}

/// An argument whose type states strides other than row-major ones. It is copied in before the call and out after it.
struct Relayout {
    user_array: MemRef,
    argument: MemRef,
}

impl Signature {
    pub fn of(cx: &mut Lowering, conventions: Conventions, entry: &Symbol) -> Result<Signature> {
        let types = entry.op.signature()?.inputs;
        let block_args = entry.op.region(0)?.arguments();
        let types_agree = block_args.iter().map(|argument| &argument.ty).take(types.len()).eq(types);
        entry.op.require(types_agree, "has arguments that do not fit its type")?;
        let mut signature = Signature::default();
        let declared = &block_args[..types.len()];
        let ranks = descriptors::argument_ranks(cx, entry)?;
        while let remaining @ [argument, ..] = &declared[signature.arguments.len()..] {
            // All the fields of a descriptor count as one argument, as they were before lowering.
            let position = if ranks.is_empty() { signature.arguments.len() } else { signature.parameters.len() };
            if let Some(&Some(rank)) = ranks.get(position) {
                let fields = remaining.get(..descriptors::field_count(rank));
                let fields = fields.ok_or_else(|| entry.op.invalid("has fewer arguments than its wrapper passes"))?;
                signature.add_descriptor(cx, position, rank, fields)?;
            } else {
                signature.add_argument(cx, conventions, entry, position, argument)?;
            }
        }
        signature.add_host_addresses(cx)?;
        // With descriptors or views, another argument may write the buffer of a read-only one.
        if ranks.is_empty() && cx.options.views.is_empty() {
            signature.protect_read_only(cx, conventions, entry, declared);
        }
        for convention in conventions.0 {
            convention.adapt_arguments(cx, entry, &mut signature.arguments)?;
        }
        Ok(signature)
    }

    /// Gives `argument` its value, and adds the parameters that the value needs.
    fn add_argument(
        &mut self,
        cx: &mut Lowering,
        conventions: Conventions,
        entry: &Symbol,
        position: usize,
        argument: &Definition,
    ) -> Result<()> {
        let span = cx.tree.values[argument.id.index()].name;
        let ty = conventions
            .first(|convention| convention.builtin_type(&argument.ty))
            .or_else(|| with_rank(cx, entry, position, argument))
            .or_else(|| conventions.first(|convention| convention.argument_type(cx, entry, position)));
        let ty = ty.as_ref().unwrap_or(&argument.ty);
        let val = if let Some(val) = conventions.first(|convention| convention.argument(cx, position, ty, span)) {
            Ok(val)
        } else if let Some(fields) = cx.options.aggregates.get(&(position as u32)) {
            self.add_fields(cx, position, fields, ty, span)
        } else if let Some(&view) = cx.options.views.get(&(position as u32)) {
            self.add_view(cx, position, view, ty, span)
        } else {
            self.add_parameter(cx, position, ty, span)
        };
        self.arguments.push(val.map_err(|error| error.at(span))?);
        Ok(())
    }

    /// Makes it a finding to write through a pointer that the function declares read-only.
    fn protect_read_only(&self, cx: &mut Lowering, conventions: Conventions, entry: &Symbol, declared: &[Definition]) {
        for (position, (val, argument)) in self.arguments.iter().zip(declared).enumerate() {
            if let Val::Pointer(pointer) = val
                && !cx.options.tensor_maps.contains_key(&(position as u32))
                && conventions.0.iter().any(|convention| convention.is_read_only(entry, position))
            {
                cx.prologue.protect(pointer.buffer, cx.tree.values[argument.id.index()].name);
            }
        }
    }

    /// Adds one array for the arguments that are the `fields` of its descriptor. Its element type is filled in last.
    fn add_descriptor(&mut self, cx: &mut Lowering, position: usize, rank: usize, fields: &[Definition]) -> Result<()> {
        let span = cx.tree.values[fields[1].id.index()].name;
        let shape = vec![DYNAMIC; rank];
        let ty = Type::new(TypeKind::MemRef(Shaped::new(&shape, Type::int(8))));
        self.descriptors.push(self.parameters.len());
        let Val::MemRef(memref) = self.add_parameter(cx, position, &ty, span)? else { unreachable!("it is a memref") };
        self.arguments.extend([memref.base.into(), memref.base.into()]);
        for (number, field) in memref.offset_sizes_and_strides().into_iter().zip(&fields[2..]) {
            self.arguments.push(cx.b.resize(number, field.ty.scalar()?, true).into());
        }
        Ok(())
    }

    /// The buffer of the parameter `number`, if that is a bare pointer.
    fn buffer_of(&self, number: u32) -> Option<Value> {
        let host = self.parameters.iter().find(|host| host.parameter.number == number)?;
        matches!(host.parameter.kind, ParameterKind::Bytes { .. }).then(|| host.values[0])
    }

    /// Returns the pointer that `view` describes. Only a view of the argument's own array adds a parameter.
    fn add_view(&mut self, cx: &mut Lowering, position: usize, view: View, ty: &Type, span: Span) -> Result<Val> {
        let TypeKind::Pointer { space, .. } = ty.kind() else {
            return Err(Error::invalid("this argument is no pointer, so it cannot be a view"));
        };
        if view.argument as usize == position {
            self.add_parameter(cx, position, ty, span)?;
        }
        let missing = || Error::invalid(format!("this is a view of argument {}, which has no array", view.argument));
        let buffer = self.buffer_of(view.argument).ok_or_else(missing)?;
        let offset = cx.b.index(view.offset as i64);
        Ok(Pointer::new(buffer, offset, MemorySpace::numbered((*space).into())).into())
    }

    fn add_host_addresses(&mut self, cx: &mut Lowering) -> Result<()> {
        for (&number, addresses) in &cx.options.host_addresses {
            if number as usize >= self.arguments.len() {
                self.add_parameter(cx, number as usize, &Type::pointer(0), Span::default())?;
                let added = self.parameters.last_mut().expect("it was just added");
                added.parameter.name = format!("the array at {:#x}", addresses.start);
            }
            let missing = || Error::invalid(format!("argument {number} has a host address, and no array"));
            let buffer = self.buffer_of(number).ok_or_else(missing)?;
            host_addresses::add(cx, addresses.clone(), buffer);
        }
        Ok(())
    }

    /// Adds a parameter for each field of an argument, and returns their values.
    fn add_fields(
        &mut self,
        cx: &mut Lowering,
        position: usize,
        fields: &[Field],
        ty: &Type,
        span: Span,
    ) -> Result<Val> {
        if !matches!(ty.kind(), TypeKind::Pointer { .. }) {
            return Err(Error::invalid("this argument is no struct and no pointer, so it has no fields"));
        }
        let mut vals = Vec::new();
        for (field, kind) in (0..).zip(fields) {
            let number = Parameter::field_number(position as u32, field);
            let number = number.ok_or_else(|| Error::unsupported("this argument has too many fields"))?;
            let ty = if let &Field::Scalar(scalar) = kind { scalar.into() } else { Type::pointer(0) };
            vals.push(self.add_parameter(cx, number as usize, &ty, span)?);
            self.parameters.last_mut().expect("it was just added").parameter.name += &format!(".{field}");
        }
        Ok(Val::Aggregate(vals.into()))
    }

    /// Adds the parameter for the argument whose name is at `span`, and returns the argument's value.
    fn add_parameter(&mut self, cx: &mut Lowering, position: usize, ty: &Type, span: Span) -> Result<Val> {
        let unnamed = format!("%{position}");
        let name = Some(cx.tree.slice(span)).filter(|name| !name.is_empty()).unwrap_or(&unnamed);
        let zero = cx.b.index(0);
        let mut values = Vec::new();
        let mut add_value = |cx: &mut Lowering, ty| {
            let value = cx.prologue.parameter(&mut cx.b, ty);
            values.push(value);
            value
        };
        let (kind, val) = match ty.kind() {
            TypeKind::Pointer { space, .. } => {
                let buffer = add_value(cx, ir::Type::Buffer);
                let pointer = Pointer::new(buffer, zero, MemorySpace::numbered((*space).into()));
                (ParameterKind::Bytes { view: None }, pointer.into())
            }
            TypeKind::MemRef(shaped) | TypeKind::Tensor(shaped) => {
                let buffer = add_value(cx, ir::Type::Buffer);
                let dynamic_dims = shaped.shape.iter().filter(|&&size| size == DYNAMIC);
                let dynamic_sizes: Vec<_> = dynamic_dims.map(|_| add_value(cx, ir::Type::I64)).collect();
                let memref = self.array_argument(cx, name, shaped, buffer, &dynamic_sizes)?;
                let val = if ty.is_tensor() { cx.buffers.read_only(memref).into() } else { memref.into() };
                (array_kind(ty.element(), &shaped.shape)?, val)
            }
            TypeKind::Vector(_) | TypeKind::Complex(_) => {
                let buffer = add_value(cx, ir::Type::Buffer);
                let count = cx.budget.scalar_count(ty)?;
                let memref = MemRef::contiguous(&mut cx.b, buffer, MemorySpace::Global, ty.element(), &[]);
                (array_kind(ty.element(), ty.shape())?, memref.load_at(&mut cx.b, zero, count, None)?.into())
            }
            _ => {
                let scalar = ty.scalar()?;
                (ParameterKind::Scalar(scalar), add_value(cx, scalar).into())
            }
        };
        self.parameters.push(HostParameter::new(position as u32, name.into(), kind, span, values));
        Ok(val)
    }

    /// The user's row-major array in `buffer`, or a copy of it if the type `shaped` states another layout.
    fn array_argument(
        &mut self,
        cx: &mut Lowering,
        name: &str,
        shaped: &Shaped,
        buffer: Value,
        dynamic_sizes: &[Value],
    ) -> Result<MemRef> {
        let mut argument = MemRef::of_type(&mut cx.b, buffer, shaped, dynamic_sizes)?;
        let bytes = argument.extent_bytes(&mut cx.b)?;
        let user_array = MemRef::contiguous(&mut cx.b, buffer, MemorySpace::Global, &shaped.element, &argument.sizes);
        let Some(layout) = StridedLayout::of(shaped)? else { return Ok(user_array) };
        let agrees = |(&stated, &actual): (&i64, &Value)| stated == DYNAMIC || cx.b.as_int(actual) == Some(stated);
        if argument.offset == user_array.offset && layout.strides.iter().zip(&user_array.strides).all(agrees) {
            return Ok(user_array);
        }
        let element = shaped.element.scalar()?;
        let alloc = ir::Alloc { space: Space::Global, bytes, name: name.into(), element, temporary: false };
        argument.base.buffer = cx.b.alloc(alloc);
        user_array.copy_serially(cx, &argument, &user_array.sizes)?;
        self.relayouts.push(Relayout { user_array, argument: argument.clone() });
        Ok(argument)
    }

    /// Completes the parameters once the function has been lowered, and copies back the arguments that were copied in.
    pub fn finish(&mut self, cx: &mut Lowering, conventions: Conventions) -> Result<()> {
        for &position in &self.descriptors {
            let HostParameter { parameter, values } = &mut self.parameters[position];
            if let ParameterKind::Array { element, .. } = &mut parameter.kind {
                *element = descriptors::element_type(cx, values[0]);
            }
        }
        for Relayout { user_array, argument } in &self.relayouts {
            argument.copy_serially(cx, user_array, &user_array.sizes)?;
        }
        for implicit in conventions.0.iter().flat_map(|convention| convention.implicit_parameters(cx)) {
            if self.parameters.iter().any(|other| other.parameter.number == implicit.parameter.number) {
                return Err(Error::unsupported("warpcheck cannot run a function that has both arguments and bindings"));
            }
            self.parameters.push(implicit);
        }
        self.parameters.sort_by_key(|host| Parameter::split_number(host.parameter.number));
        for HostParameter { parameter, values } in &mut self.parameters {
            parameter.padded_to_words = values.iter().any(|value| cx.prologue.padded_to_words.contains(value));
        }

        Ok(())
    }
}

/// The type of an unranked argument, with the rank of the array that is given. A cast of it may state the sizes too.
/// With neither, it has one dimension.
fn with_rank(cx: &Lowering, entry: &Symbol, position: usize, argument: &Definition) -> Option<Type> {
    let unranked = argument.ty.shaped().filter(|shaped| !shaped.ranked)?;
    let given = cx.options.arrays.get(&(position as u32)).map(|(_, shape)| shape.len());
    let mut shape = None;
    entry.op.walk(&mut |op| {
        let is_cast = matches!(&*op.name, "memref.cast" | "tensor.cast") && op.operands[..] == [argument.id];
        let to = op.results.first().and_then(|result| result.ty.shaped());
        let agrees = |to: &&Shaped| is_cast && to.ranked && given.is_none_or(|rank| rank == to.shape.len());
        if let Some(to) = to.filter(agrees) {
            shape.get_or_insert_with(|| to.shape.clone());
        }
    });
    let shape = shape.unwrap_or_else(|| vec![DYNAMIC; given.unwrap_or(1)]);
    let ranked = Shaped { shape, ranked: true, ..unranked.clone() };
    Some(Type::new(if argument.ty.is_tensor() { TypeKind::Tensor(ranked) } else { TypeKind::MemRef(ranked) }))
}
