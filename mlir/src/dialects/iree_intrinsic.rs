//! IREE's matrix intrinsics: what their names say, and how their operands are distributed over lanes.

use crate::syntax::{Attr, Operation};
use warpcheck_ir::matrix::{Family, Input, Instruction, Operand, Position, Rounding, Signature};
use warpcheck_ir::{Float, Result, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// One instruction.
    Plain,
    /// `VMFMA`: MFMAs with another order along K, which is the same for both inputs.
    Virtual,
    /// `VDMFMA`: eight rows, each of which two neighbouring lanes share.
    Skinny,
    /// Each group of 32 elements along K has a scale.
    Scaled,
    /// NVIDIA's `wmma`, which does not say what a lane holds.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Block,
    M,
    N,
    K,
    /// The elements along K that share a scale. `K` then counts the groups.
    Group,
}

/// What an operand is to the product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Lhs,
    Rhs,
    LhsScale,
    RhsScale,
    Acc,
}

/// IREE's layout of one axis of an operand: `outer` repeats of `thread` lanes, `stride` apart, with `element` values each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisLayout {
    pub outer: i64,
    pub thread: i64,
    pub stride: i64,
    pub element: i64,
}

#[derive(Clone, Debug)]
pub struct Intrinsic {
    pub name: String,
    pub variant: Variant,
    pub family: Family,
    /// M, N and K.
    pub shape: [u32; 3],
    pub blocks: u32,
    /// The elements of the two inputs and of the accumulator.
    pub types: [Type; 3],
    /// Whether the lanes hold the accumulator transposed.
    pub column_major: bool,
}

/// How many elements along K share a scale.
const GROUP: u32 = 32;

impl Axis {
    /// The innermost loop of this kind, given the loops that each operand of a product runs along.
    pub fn innermost(self, loops: &[Vec<usize>]) -> Option<usize> {
        let [lhs, rhs, scales @ .., acc] = loops else { return None };
        let kind = |number: &usize| match [lhs, rhs, acc].map(|operand| operand.contains(number)) {
            [true, true, true] => Axis::Block,
            [true, false, _] => Axis::M,
            [false, ..] => Axis::N,
            _ if scales.iter().any(|scale| !scale.contains(number)) => Axis::Group,
            _ => Axis::K,
        };
        lhs.iter().chain(rhs).copied().filter(|number| kind(number) == self).max()
    }
}

impl Role {
    pub fn operand(self) -> Operand {
        match self {
            Role::Lhs | Role::LhsScale => Operand::A,
            Role::Rhs | Role::RhsScale => Operand::B,
            Role::Acc => Operand::C,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Role::Lhs => "the left operand",
            Role::Rhs => "the right operand",
            Role::LhsScale => "the left scale",
            Role::RhsScale => "the right scale",
            Role::Acc => "the accumulator",
        }
    }
}

impl Intrinsic {
    /// Reads `#iree_gpu.mma_layout<…>`, or a related attribute.
    pub fn read(op: &Operation, kind: &Attr) -> Result<Intrinsic> {
        let name = kind.get("intrinsic").or_else(|| kind.parametric()?.values.first()).and_then(Attr::keyword);
        let name = name.ok_or_else(|| op.invalid("names no intrinsic"))?;
        let element = |key| kind.get(key)?.ty()?.scalar().ok();
        let stated = element("lhs_elem_type").zip(element("rhs_elem_type"));
        let intrinsic =
            Intrinsic::named(name, stated).ok_or_else(|| op.unsupported(format!("with the intrinsic `{name}`")))?;
        Ok(Intrinsic { column_major: kind.get("col_major").and_then(Attr::int) == Some(1), ..intrinsic })
    }

    /// Reads a name such as `MFMA_F32_16x16x4x4B_F16`. That of a scaled intrinsic leaves the inputs to be `stated`.
    fn named(name: &str, stated: Option<(Type, Type)>) -> Option<Intrinsic> {
        let words: Vec<_> = name.split('_').collect();
        let at = words.iter().position(|word| word.contains('x'))?;
        let ([prefix @ .., output], [sizes, inputs @ ..]) = words.split_at(at) else { return None };
        let number = |size: &str| size.parse().ok().filter(|size: &u32| size.is_power_of_two() && *size <= 128);
        let mut sizes = sizes.split('x');
        let shape = [number(sizes.next()?)?, number(sizes.next()?)?, number(sizes.next()?)?];
        let blocks = sizes.next().and_then(|size| size.strip_suffix('B')).map_or(Some(1), number)?;
        let (family, variant) = match prefix {
            ["MFMA"] => (Family::Mfma, Variant::Plain),
            ["MFMA", "SCALE"] => (Family::Mfma, Variant::Scaled),
            ["VMFMA"] => (Family::Mfma, Variant::Virtual),
            ["VDMFMA"] => (Family::Mfma, Variant::Skinny),
            // The bare name once meant RDNA3, and now means gfx1250, which has no K of 16.
            ["WMMA"] if shape[2] == 16 => (Family::WmmaRdna3, Variant::Plain),
            ["WMMAR3"] => (Family::WmmaRdna3, Variant::Plain),
            ["WMMAR4" | "WMMA"] => (Family::WmmaRdna4, Variant::Plain),
            ["NV", "MMA", "SYNC"] => (Family::MmaSync, Variant::Plain),
            ["NV", "WMMA"] => (Family::MmaSync, Variant::Opaque),
            _ => return None,
        };
        let element = |word: &str| {
            let format = Float::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(word));
            format.map(Type::Float).or_else(|| Type::from_name(&word.to_ascii_lowercase()))
        };
        let (a, b) = match variant {
            Variant::Scaled => stated?,
            _ => (element(inputs.first()?)?, element(inputs.last()?)?),
        };
        let types = [a, b, element(output)?];
        let intrinsic = Intrinsic { name: name.into(), variant, family, shape, blocks, types, column_major: false };
        let exists =
            if variant == Variant::Opaque { shape == [16; 3] } else { intrinsic.instruction()?.chips().is_some() };
        exists.then_some(intrinsic)
    }

    /// The instruction that does its work, once or in several steps along K.
    pub fn instruction(&self) -> Option<Signature> {
        let [a, b, output] = self.types;
        let [m, n, k] = self.shape;
        let (shape, input) = match self.variant {
            Variant::Virtual if a.bits() == 16 => ([m, n, k / 2], Input::of(a, b)?),
            Variant::Skinny if m == 8 && k * a.bits() == 1024 => ([16, n, k / 4], Input::of(a, b)?),
            Variant::Skinny | Variant::Opaque => return None,
            Variant::Scaled if a.is_float() && a.bits() <= 8 && Input::of(a, b).is_some() => {
                (self.shape, Input::F8F6F4)
            }
            Variant::Scaled => return None,
            _ => (self.shape, Input::of(a, b)?),
        };
        Some(Signature { family: self.family, shape, blocks: self.blocks, input, output, sparse: false })
    }

    /// The size of the subgroup that it is made for.
    pub fn lanes(&self) -> u32 {
        if self.family == Family::Mfma { 64 } else { 32 }
    }

    pub fn roles(&self) -> &'static [Role] {
        match self.variant {
            Variant::Scaled => &[Role::Lhs, Role::Rhs, Role::LhsScale, Role::RhsScale, Role::Acc],
            _ => &[Role::Lhs, Role::Rhs, Role::Acc],
        }
    }

    pub fn element(&self, role: Role) -> Type {
        match role {
            Role::LhsScale | Role::RhsScale => Type::Float(Float::F8E8M0FNU),
            _ => self.types[role.operand() as usize],
        }
    }

    /// The axes of an operand, in the order that IREE calls canonical.
    pub fn axes(&self, role: Role) -> &'static [Axis] {
        use Axis::*;
        let axes: &[Axis] = match (role, self.variant) {
            (Role::Lhs, Variant::Scaled) => &[Block, M, K, Group],
            (Role::Rhs, Variant::Scaled) => &[Block, K, Group, N],
            (Role::Lhs | Role::LhsScale, _) => &[Block, M, K],
            (Role::Rhs | Role::RhsScale, _) => &[Block, K, N],
            (Role::Acc, _) => &[Block, M, N],
        };
        &axes[usize::from(self.blocks == 1)..]
    }

    pub fn size(&self, axis: Axis) -> i64 {
        i64::from(match axis {
            Axis::Block => self.blocks,
            Axis::M => self.shape[0],
            Axis::N => self.shape[1],
            Axis::K => self.shape[2] / self.group(),
            Axis::Group => self.group(),
        })
    }

    fn group(&self) -> u32 {
        if self.variant == Variant::Scaled { GROUP } else { 1 }
    }

    /// How many elements of an operand each lane holds.
    pub fn elements_per_lane(&self, role: Role) -> u32 {
        match role {
            Role::LhsScale | Role::RhsScale => 1,
            _ => self.layout().elements(role.operand()),
        }
    }

    /// How an axis of an operand is distributed. Lanes that share a row count as one.
    pub fn axis_layout(&self, role: Role, axis: Axis) -> AxisLayout {
        let lanes_per_row = if self.variant == Variant::Skinny && role == Role::Lhs { 2 } else { 1 };
        let elements = 0..self.elements_per_lane(role) * lanes_per_row;
        let mut in_first_lane: Vec<_> = elements.map(|e| self.coordinate(role, axis, 0, e)).collect();
        in_first_lane.sort_unstable();
        in_first_lane.dedup();
        // The first lane starts with a run of consecutive coordinates, and the lane `stride` goes on from there.
        let element = (0..).zip(&in_first_lane).take_while(|&(expected, &actual)| expected == actual).count() as i64;
        let stride = (0..self.lanes()).find(|&lane| self.coordinate(role, axis, lane, 0) == element).unwrap_or(0);
        let per_lane = in_first_lane.len() as i64;
        AxisLayout { outer: per_lane / element, thread: self.size(axis) / per_lane, stride: stride.into(), element }
    }

    /// The coordinate along `axis` of element `e` of `lane`.
    fn coordinate(&self, role: Role, axis: Axis, lane: u32, e: u32) -> i64 {
        let operand = role.operand();
        let Position { block, row, column } = self.position(operand, lane, e);
        let k = if operand == Operand::A { column } else { row };
        let is_transposed = operand == Operand::C && self.column_major;
        i64::from(match axis {
            Axis::Block => block,
            Axis::M if is_transposed => column,
            Axis::N if is_transposed => row,
            Axis::M => row,
            Axis::N => column,
            Axis::K => k / self.group(),
            Axis::Group => k % self.group(),
        })
    }

    fn position(&self, operand: Operand, lane: u32, e: u32) -> Position {
        let [m, _, k] = self.shape;
        let at = |row, column| Position { block: 0, row, column };
        match (self.variant, operand) {
            (Variant::Virtual, Operand::A | Operand::B) if self.types[0].bits() == 8 => {
                let k = e / 4 * (k / 2) + lane / m * 4 + e % 4;
                if operand == Operand::A { at(lane % m, k) } else { at(k, lane % m) }
            }
            (Variant::Skinny, Operand::A) => at(lane / 2 % 8, lane / 16 * (k / 4) + e),
            (Variant::Skinny, Operand::B) => at(lane / 16 * (k / 4) + e, lane % 16),
            (Variant::Skinny, Operand::C) => at(lane / 16 * 2 + e, lane % 16),
            _ => self.layout().position(operand, lane, e),
        }
    }

    /// An instruction of its shape with the layout that IREE assumes.
    fn layout(&self) -> Instruction {
        let [m, n, k] = self.shape;
        let family = self.family;
        // IREE orders every RDNA4 input along K as the chip orders bytes. Both inputs agree, so the sum is the same.
        let input_bits = match self.types[0].bits() {
            16 if family == Family::WmmaRdna4 => 8,
            bits => bits,
        };
        Instruction { family, m, n, k, blocks: self.blocks, lanes: self.lanes(), input_bits, rounding: Rounding::Ieee }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each axis as outer, thread, stride and element.
    fn layouts(name: &str, role: Role) -> Vec<[i64; 4]> {
        let intrinsic = Intrinsic::named(name, Some((Type::Float(Float::F8E5M2), Type::Float(Float::F8E5M2)))).unwrap();
        let fields = |AxisLayout { outer, thread, stride, element }| [outer, thread, stride, element];
        intrinsic.axes(role).iter().map(|&axis| fields(intrinsic.axis_layout(role, axis))).collect()
    }

    #[test]
    fn operands_have_the_layouts_that_iree_gives_them() {
        assert_eq!(layouts("MFMA_F32_16x16x32_F8E4M3FNUZ", Role::Lhs), [[1, 16, 1, 1], [1, 4, 16, 8]]);
        assert_eq!(layouts("MFMA_F32_32x32x8_F16", Role::Acc), [[4, 2, 32, 4], [1, 32, 1, 1]]);
        assert_eq!(layouts("MFMA_F32_32x32x4x2B_F16", Role::Acc), [[1, 1, 0, 2], [4, 2, 32, 4], [1, 32, 1, 1]]);
        assert_eq!(layouts("MFMA_F64_16x16x4_F64", Role::Acc), [[4, 4, 16, 1], [1, 16, 1, 1]]);
        assert_eq!(layouts("WMMAR3_F32_16x16x16_F16", Role::Rhs), [[1, 1, 0, 16], [1, 16, 1, 1]]);
        assert_eq!(layouts("WMMAR4_F32_16x16x16_BF16", Role::Lhs), [[1, 16, 1, 1], [1, 2, 16, 8]]);
        assert_eq!(layouts("NV_MMA_SYNC_F32_16x8x16_F16", Role::Lhs), [[2, 8, 4, 1], [2, 4, 1, 2]]);
        assert_eq!(layouts("VMFMA_F32_32x32x16_F8E4M3FNUZ", Role::Rhs), [[2, 2, 32, 4], [1, 32, 1, 1]]);
        assert_eq!(layouts("VDMFMA_F32_8x16x64x2_F16", Role::Lhs), [[1, 8, 2, 1], [1, 4, 16, 16]]);
        assert_eq!(layouts("MFMA_SCALE_F32_16x16x128_B32", Role::Rhs), [[1, 4, 16, 1], [1, 1, 0, 32], [1, 16, 1, 1]]);
        assert_eq!(layouts("MFMA_SCALE_F32_32x32x64_B32", Role::LhsScale), [[1, 32, 1, 1], [1, 2, 32, 1]]);
    }

    #[test]
    fn a_shape_that_no_chip_has_is_no_intrinsic() {
        assert!(Intrinsic::named("MFMA_F32_8x8x8_F16", None).is_none());
        assert!(Intrinsic::named("MFMA_x", None).is_none());
    }
}
