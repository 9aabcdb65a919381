//! Loads, stores and copies.

use super::layout::{self, Part};
use super::types::{Components, PointerType};
use super::{bit_cases, builtins, pointers};
use crate::dialects::llvm::memory::ScalarRun;
use crate::dialects::llvm::memory_order::{MemoryOrder, atomic_per_scalar};
use crate::dialects::prelude::*;
use crate::syntax::OperandRef;
use ir::{FindingKind, Message, Update};

pub static OPS: &[OpDef] = &[
    op(
        "spirv.Load",
        "pointer",
        "$storage_class $pointer { [ $memory_access { , $alignment }? ] }? : type(result)",
        load,
    ),
    op(
        "spirv.Store",
        "pointer value",
        "$storage_class $pointer , $value { [ $memory_access { , $alignment }? ] }? : type($value)",
        store,
    ),
    op(
        "spirv.CopyMemory",
        "target source",
        "$storage_class $target , $storage_class $source { [ $memory_access { , $alignment }? ] }? \
         { , [ $source_memory_access { , $source_alignment }? ] }? : type",
        copy,
    ),
    op("spirv.LifetimeStart", "pointer", "$pointer , $size : type($pointer)", |_, _| Ok(())),
    op("spirv.LifetimeStop", "pointer", "$pointer , $size : type($pointer)", |_, _| Ok(())),
];

/// Memory operands that concern only caches and the optimiser. warpcheck takes all memory as coherent.
const HINTS: &[&str] = &[
    "Nontemporal",
    "MakePointerAvailable",
    "MakePointerVisible",
    "NonPrivatePointer",
    "AliasScopeINTELMask",
    "NoAliasINTELMask",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
}

/// The memory that a pointer operand names.
#[derive(Clone, Copy)]
pub struct Place<'m> {
    pub pointer: Pointer,
    pub ty: PointerType<'m>,
    id: ValueId,
}

#[derive(Clone, Copy, Default)]
pub struct MemoryOperand {
    pub is_volatile: bool,
}

impl<'m> Place<'m> {
    /// Also reports an index that is out of bounds, and a write to read-only memory.
    pub fn of(cx: &mut Lowering<'m>, op: &Operation, which: impl OperandRef, direction: Direction) -> Result<Self> {
        let id = which.resolve(op)?;
        let ty = PointerType::of(cx.values.type_of(id)?).ok_or_else(|| cx.operands(op).mistyped(id, "a pointer"))?;
        let pointer = cx.operands(op).pointer(id)?;
        pointers::check_indices(cx, id, pointer);
        let place = Place { pointer, ty, id };
        if direction == Direction::Write {
            op.require(!place.is_computed(), "cannot write to a built-in or a push constant")?;
            let is_read_only = ty.storage_class == "UniformConstant"
                || pointers::root_variable(cx, id).is_some_and(|variable| variable.flag("non_writable"));
            let failed = cx.b.bool(is_read_only);
            cx.b.check(failed, FindingKind::UndefinedBehavior, || Message::text("read-only memory is written"));
        }
        Ok(place)
    }

    /// Whether its contents are values that the launch gives, with no buffer behind them.
    pub fn is_computed(self) -> bool {
        matches!(self.ty.storage_class, "Input" | "PushConstant")
    }

    /// Reads the op's memory operand `name`, and reports an address that lacks the alignment that it states.
    pub fn memory_operand(
        self,
        cx: &mut Lowering,
        op: &Operation,
        name: &str,
        alignment_name: &str,
    ) -> Result<MemoryOperand> {
        let mut operand = MemoryOperand::default();
        for case in bit_cases(op, name)? {
            match case {
                "Volatile" => operand.is_volatile = self.ty.space() != MemorySpace::Private,
                "Aligned" => {
                    let bytes = op.required_attr(alignment_name, alignment::of_attr)?;
                    self.pointer.check_alignment(&mut cx.b, bytes, None);
                }
                _ if HINTS.contains(&case) => {}
                _ => return Err(op.unsupported(format!("with `{case}`"))),
            }
        }
        Ok(operand)
    }

    fn read(self, cx: &mut Lowering, op: &Operation, operand: MemoryOperand, reader: Option<ValueId>) -> Result<Val> {
        read_value(cx, op, self.pointer, self.ty.pointee, &|cx, pointer, components| match self.ty.storage_class {
            "PushConstant" => builtins::read_push_constants(cx, op, pointer.offset, components),
            "Input" => builtins::read(cx, op, self.id, pointer.offset, components, reader),
            _ if operand.is_volatile => {
                let zeros = vec![cx.b.constant(components.scalar, 0); components.count];
                Ok(atomic_per_scalar(&mut cx.b, pointer, Update::Load, &zeros, MemoryOrder::VOLATILE))
            }
            _ => Ok(cx.b.load(pointer.access(None), components.scalar, components.count)),
        })
    }

    fn write(self, cx: &mut Lowering, op: &Operation, operand: MemoryOperand, val: &Val) -> Result<()> {
        for ScalarRun { offset, values } in memory_image(cx, op, val, self.ty.pointee)? {
            let offset = cx.b.index(offset as i64);
            let pointer = self.pointer.advanced(&mut cx.b, offset);
            if operand.is_volatile {
                atomic_per_scalar(&mut cx.b, pointer, Update::Store, &values, MemoryOrder::VOLATILE);
            } else {
                cx.b.store(pointer.access(None), &values);
            }
        }
        Ok(())
    }
}

/// Loads consecutive scalars.
type ReadScalars<'a> = dyn Fn(&mut Lowering, Pointer, Components) -> Result<Values> + 'a;

fn read_value(cx: &mut Lowering, op: &Operation, pointer: Pointer, ty: &Type, read: &ReadScalars) -> Result<Val> {
    if let Some(parts) = layout::parts(cx, op, ty)? {
        let mut vals = Vec::new();
        for Part { ty, offset } in parts {
            let offset = cx.b.index(offset as i64);
            let pointer = pointer.advanced(&mut cx.b, offset);
            vals.push(read_value(cx, op, pointer, ty, read)?);
        }
        return Ok(Val::Aggregate(vals.into()));
    }
    if let Some(stored) = PointerType::of(ty) {
        let address = read(cx, pointer, Components { scalar: ir::Type::I64, count: 1 })?[0];
        return Ok(Pointer::from_address(&mut cx.b, address, stored.space()).into());
    }
    let components = Components::of(cx, op, ty)?;
    op.require(components.count > 0, "cannot read an empty vector")?;
    Ok(read(cx, pointer, components)?.into())
}

/// What storing `val` as a `ty` writes.
pub fn memory_image(cx: &mut Lowering, op: &Operation, val: &Val, ty: &Type) -> Result<Vec<ScalarRun>> {
    op.require(val.has_type(&cx.b, ty), "needs a value of the type that its pointer points to")?;
    let values = match val {
        Val::Aggregate(vals) if let Some(parts) = layout::parts(cx, op, ty)? => {
            let mut runs = Vec::new();
            for (part, val) in parts.into_iter().zip(vals.iter()) {
                for run in memory_image(cx, op, val, part.ty)? {
                    runs.push(ScalarRun { offset: part.offset + run.offset, ..run });
                }
            }
            return Ok(runs);
        }
        Val::Pointer(pointer) => vec![cx.b.address(pointer.buffer, pointer.offset)],
        Val::Scalars(values) if !values.is_empty() => values.to_vec(),
        _ => return Err(op.unsupported(format!("on `{ty}`"))),
    };
    Ok(vec![ScalarRun { offset: 0, values }])
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let place = Place::of(cx, op, "pointer", Direction::Read)?;
    op.require(place.ty.pointee == op.result_type()?, "gives the type that its pointer points to")?;
    let operand = place.memory_operand(cx, op, "memory_access", "alignment")?;
    let val = place.read(cx, op, operand, Some(op.results[0].id))?;
    cx.set_result(op, val)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    store_through(cx, op, "pointer", &cx.operands(op).get("value")?)
}

/// Stores `val` where the op's operand `pointer` points.
pub fn store_through(cx: &mut Lowering, op: &Operation, pointer: impl OperandRef, val: &Val) -> Result<()> {
    let place = Place::of(cx, op, pointer, Direction::Write)?;
    let operand = place.memory_operand(cx, op, "memory_access", "alignment")?;
    place.write(cx, op, operand, val)
}

/// With one memory operand, it holds for both sides.
fn copy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Place::of(cx, op, "source", Direction::Read)?;
    let operand = match op.attr("source_memory_access") {
        Some(_) => source.memory_operand(cx, op, "source_memory_access", "source_alignment")?,
        None => source.memory_operand(cx, op, "memory_access", "alignment")?,
    };
    let val = source.read(cx, op, operand, None)?;
    store_through(cx, op, "target", &val)
}
