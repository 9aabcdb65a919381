//! Questions about SPIR-V's types.

use crate::dialects::hardware::fragment::Fragment;
use crate::dialects::prelude::*;
use crate::syntax::SpirvKind;
use ir::matrix::Operand;

/// The parts of a `!spirv.ptr`.
#[derive(Clone, Copy)]
pub struct PointerType<'a> {
    pub pointee: &'a Type,
    pub storage_class: &'a str,
}

impl<'a> PointerType<'a> {
    pub fn of(ty: &'a Type) -> Option<PointerType<'a>> {
        let SpirvKind::Pointer { pointee, storage_class } = ty.spirv()? else { return None };
        Some(PointerType { pointee, storage_class })
    }

    pub fn of_result(op: &'a Operation) -> Result<PointerType<'a>> {
        PointerType::of(op.result_type()?).ok_or_else(|| op.invalid("gives a pointer"))
    }

    pub fn space(self) -> MemorySpace {
        match self.storage_class {
            "Workgroup" => MemorySpace::Workgroup,
            "Function" | "Private" | "Input" => MemorySpace::Private,
            _ => MemorySpace::Global,
        }
    }
}

/// The type of part number `index` of a composite.
pub fn part_type(ty: &Type, index: i64) -> Option<&Type> {
    let index = u64::try_from(index).ok()?;
    match (ty.spirv(), ty.shape()) {
        (Some(SpirvKind::Struct { members, .. }), _) => Some(&members.get(index as usize)?.ty),
        (Some(SpirvKind::Array { length, element, .. }), _) => (index < (*length)?).then_some(element),
        (Some(SpirvKind::CooperativeMatrix { element, .. }), _) => Some(element),
        (None, &[length]) if ty.is_vector() => ((index as i64) < length).then(|| ty.element()),
        _ => None,
    }
}

pub fn is_cooperative(ty: &Type) -> bool {
    matches!(ty.spirv(), Some(SpirvKind::CooperativeMatrix { .. }))
}

/// How a cooperative matrix is spread over the lanes.
pub fn fragment(cx: &Lowering, op: &Operation, ty: &Type) -> Result<Fragment> {
    let Some(SpirvKind::CooperativeMatrix { shape, element, scope, role }) = ty.spirv() else {
        return Err(op.invalid(format!("needs a cooperative matrix, not `{ty}`")));
    };
    if &**scope != "Subgroup" {
        return Err(op.unsupported(format!("on a cooperative matrix with the scope `{scope}`")));
    }
    let operand = match &**role {
        "MatrixA" => Operand::A,
        "MatrixB" => Operand::B,
        "MatrixAcc" => Operand::C,
        _ => return Err(op.invalid(format!("has a matrix with the unknown use `{role}`"))),
    };
    let mut fragment = Fragment::new(cx, op, operand, *shape, element.scalar()?)?;
    fragment.truncates_f32 = false;
    Ok(fragment)
}

/// The scalars that a thread holds of a number, a vector or a cooperative matrix.
#[derive(Clone, Copy)]
pub struct Components {
    pub scalar: ir::Type,
    pub count: usize,
}

impl Components {
    pub fn of(cx: &Lowering, op: &Operation, ty: &Type) -> Result<Components> {
        if is_cooperative(ty) {
            let fragment = fragment(cx, op, ty)?;
            return Ok(Components { scalar: fragment.element, count: fragment.elements_per_lane() });
        }
        Ok(Components { scalar: ty.scalar()?, count: cx.budget.scalar_count(ty)? })
    }
}
