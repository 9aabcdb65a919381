//! PTX's types, which the attributes of NVIDIA's matrix ops name too.

use crate::dialects::prelude::*;
use ir::Float;

/// A type such as `.s32` or `.f16x2`.
#[derive(Clone, Copy, PartialEq)]
pub struct PtxType {
    pub scalar: ir::Type,
    pub signed: bool,
    /// How many scalars share a register.
    pub lanes: usize,
}

impl PtxType {
    pub fn named(name: &str) -> Option<PtxType> {
        let (name, lanes) = name.strip_suffix("x2").map_or((name, 1), |name| (name, 2));
        let scalar = match name {
            "pred" => ir::Type::BOOL,
            "tf32" => ir::Type::F32,
            "e4m3" => ir::Type::Float(Float::F8E4M3FN),
            "e5m2" => ir::Type::Float(Float::F8E5M2),
            "f16" | "bf16" | "f32" | "f64" => ir::Type::from_name(name)?,
            _ => ir::Type::Int(
                name.strip_prefix(['b', 's', 'u'])?.parse().ok().filter(|bits| [4, 8, 16, 32, 64].contains(bits))?,
            ),
        };
        (scalar.bits() as usize * lanes <= 64).then_some(PtxType { scalar, signed: name.starts_with('s'), lanes })
    }

    /// The type that an attribute of `op` names as that of a matrix's elements.
    pub fn of_element(op: &Operation, name: &str) -> Result<PtxType> {
        PtxType::named(name).filter(|ty| ty.lanes == 1).ok_or_else(|| op.unsupported(format!("on `{name}`")))
    }

    /// The IR's type for a whole value: the scalar, or the integer that holds several.
    pub fn value_type(self) -> ir::Type {
        if self.lanes == 1 { self.scalar } else { self.register() }
    }

    /// Joins the scalars of a value.
    pub fn pack(self, b: &mut Builder, lanes: &[Value]) -> Value {
        if let [only] = *lanes { only } else { b.concat(lanes, self.register()) }
    }

    /// The integer that holds a value of this type.
    pub fn register(self) -> ir::Type {
        ir::Type::Int((self.scalar.bits() as usize * self.lanes) as u8)
    }
}
