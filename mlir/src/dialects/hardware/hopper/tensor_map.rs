//! Tensor maps: how TMA sees an array in global memory. Their 128 bytes are opaque, so the encoding here is warpcheck's.

use crate::dialects::hardware::address::advance;
use crate::dialects::prelude::*;
use crate::options::{TensorMapArgument, TensorMapLayout};
use crate::syntax::Signedness;
use ir::{Alloc, FindingKind, Message, Op, Space, Type};

pub const BYTES: i64 = 128;
pub const MAX_RANK: usize = 5;

/// The element types, in the order of their numbers in PTX.
pub const ELEMENTS: [Element; 13] = {
    const fn of(ty: Type, signed: bool) -> Element {
        Element { ty, signed }
    }
    let f32 = of(Type::F32, true);
    [
        of(Type::I8, false),
        of(Type::I16, false),
        of(Type::I32, false),
        of(Type::I32, true),
        of(Type::I64, false),
        of(Type::I64, true),
        of(Type::F16, true),
        f32,
        f32,
        of(Type::F64, true),
        of(Type::BF16, true),
        f32,
        f32,
    ]
};

/// The first position in [`ELEMENTS`] that is tf32. A load rounds to that format.
pub const TF32: i64 = 11;

#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub ty: Type,
    pub signed: bool,
}

impl Element {
    /// A signless integer counts as signed.
    pub fn of(ty: &crate::syntax::Type) -> Result<Element> {
        Ok(Element { ty: ty.scalar()?, signed: !matches!(ty.kind(), TypeKind::Int(_, Signedness::Unsigned)) })
    }

    /// Its position in [`ELEMENTS`]. A type that TMA lacks is moved as an unsigned integer of its size.
    pub fn number(self) -> i64 {
        let plain = Element { ty: Type::Int(self.ty.bytes() as u8 * 8), signed: false };
        let find = |wanted: Element| ELEMENTS.iter().position(|&element| element == wanted);
        let own = Element { signed: self.signed || self.ty.is_float(), ..self };
        find(own).or(find(plain)).expect("there is an integer of each size") as i64
    }
}

/// All its numbers are `i32`s, but for the strides.
#[derive(Clone)]
pub struct TensorMap {
    pub base: Pointer,
    /// A position in [`ELEMENTS`].
    pub element: Value,
    /// 0 to 3, for none and for 32, 64 and 128 bytes.
    pub swizzle: Value,
    /// 1 if a load gives NaN outside the tensor, and 0 for zeros.
    pub fill: Value,
    /// The innermost first.
    pub dimensions: Vec<Dimension>,
}

#[derive(Clone, Copy)]
pub struct Dimension {
    pub size: Value,
    /// An `i64`, in bytes. The innermost dimension is dense, whatever this says.
    pub stride: Value,
    pub box_size: Value,
}

/// What `tensormap.replace` can set. Dimensions count as in PTX, where stride 0 is that of dimension 1.
#[derive(Clone, Copy)]
pub enum Field {
    /// The value is an address, as [`Builder::address`] gives it.
    Address,
    /// The value is the rank less 1.
    Rank,
    Element,
    Swizzle,
    Fill,
    Size(usize),
    BoxSize(usize),
    Stride(usize),
}

impl Field {
    /// Its offset and its type.
    fn place(self) -> (usize, Type) {
        match self {
            Field::Address => (0, Type::I64),
            Field::Rank => (8, Type::I32),
            Field::Element => (12, Type::I32),
            Field::Swizzle => (16, Type::I32),
            Field::Fill => (20, Type::I32),
            Field::Size(dimension) => (24 + 4 * dimension, Type::I32),
            Field::BoxSize(dimension) => (44 + 4 * dimension, Type::I32),
            Field::Stride(dimension) => (64 + 8 * dimension, Type::I64),
        }
    }

    fn load(self, b: &mut Builder, map: Pointer) -> Value {
        let (offset, ty) = self.place();
        let offset = b.index(offset as i64);
        let address = map.advanced(b, offset);
        b.load(address.access(None), ty, 1)[0]
    }

    fn store(self, b: &mut Builder, map: Pointer, value: Value) {
        let (offset, ty) = self.place();
        let offset = b.index(offset as i64);
        let address = map.advanced(b, offset);
        let value = b.resize(value, ty, false);
        b.store(address.access(None), &[value]);
    }
}

/// The maps that the host has made, by their buffers. A copy is much quicker if it knows its map.
#[derive(Default)]
struct HostMaps(Vec<(Value, TensorMap)>);

impl TensorMap {
    /// A map with zeros for a fill and no swizzle. The lists have the outermost dimension first, and hold integers of any
    /// width. The strides count elements.
    pub fn new(
        b: &mut Builder,
        base: Pointer,
        element: Element,
        [sizes, strides, box_sizes]: [&[Value]; 3],
    ) -> TensorMap {
        let mut dimensions = Vec::new();
        for ((&size, &stride), &box_size) in sizes.iter().zip(strides).zip(box_sizes).rev() {
            let stride = b.resize(stride, Type::I64, true);
            dimensions.push(Dimension {
                size: b.resize(size, Type::I32, false),
                stride: b.with_constant(Binary::Mul, stride, element.ty.bytes().into()),
                box_size: b.resize(box_size, Type::I32, false),
            });
        }
        let zero = b.int(Type::I32, 0);
        TensorMap { base, element: b.int(Type::I32, element.number()), swizzle: zero, fill: zero, dimensions }
    }

    /// The map at `address`, for an instruction with `rank` coordinates.
    pub fn at(cx: &mut Lowering, op: &Operation, address: Pointer, rank: usize) -> Result<TensorMap> {
        op.require((1..=MAX_RANK).contains(&rank), "needs 1 to 5 coordinates")?;
        let host_maps = cx.dialect_state.get::<HostMaps>().map_or(&[][..], |maps| &maps.0);
        let is_this = |(buffer, _): &&(Value, TensorMap)| *buffer == address.buffer;
        if let Some((_, map)) = host_maps.iter().find(is_this).filter(|_| cx.b.as_constant(address.offset) == Some(0)) {
            let own = map.dimensions.len();
            op.require(own == rank, &format!("has {rank} coordinates, and its tensor map has rank {own}"))?;
            return Ok(map.clone());
        }
        let b = &mut cx.b;
        address.check_alignment(b, 64, None);
        let stated = Field::Rank.load(b, address);
        let stated = b.with_constant(Binary::Add, stated, 1);
        let agrees = b.equals(stated, rank as i64);
        let differs = b.not(agrees);
        b.check(differs, FindingKind::UndefinedBehavior, || {
            Message::new(format!("a copy has {rank} coordinates, and its tensor map has rank %d"), &[stated])
        });
        let mut dimensions = Vec::new();
        for dimension in 0..rank {
            let stride = if dimension == 0 { b.index(0) } else { Field::Stride(dimension - 1).load(b, address) };
            let size = Field::Size(dimension).load(b, address);
            dimensions.push(Dimension { size, stride, box_size: Field::BoxSize(dimension).load(b, address) });
        }
        let [base, element, swizzle, fill] =
            [Field::Address, Field::Element, Field::Swizzle, Field::Fill].map(|field| field.load(b, address));
        Ok(TensorMap { base: Pointer::from_address(b, base, MemorySpace::Global), element, swizzle, fill, dimensions })
    }

    /// Writes all the bytes of a map.
    pub fn store(&self, b: &mut Builder, address: Pointer) {
        let zeros = vec![b.index(0); BYTES as usize / 8];
        b.store(address.access(None), &zeros);
        let base = b.address(self.base.buffer, self.base.offset);
        let rank = b.int(Type::I32, self.dimensions.len() as i64 - 1);
        Field::Address.store(b, address, base);
        Field::Rank.store(b, address, rank);
        Field::Element.store(b, address, self.element);
        Field::Swizzle.store(b, address, self.swizzle);
        Field::Fill.store(b, address, self.fill);
        for (number, dimension) in self.dimensions.iter().enumerate() {
            Field::Size(number).store(b, address, dimension.size);
            Field::BoxSize(number).store(b, address, dimension.box_size);
            if number > 0 {
                Field::Stride(number - 1).store(b, address, dimension.stride);
            }
        }
    }

    /// Puts the map into new global memory, as the host does, and gives its address.
    pub fn upload(self, cx: &mut Lowering) -> Pointer {
        let b = &mut cx.b;
        let bytes = b.index(BYTES);
        let name = "a tensor map".into();
        let buffer = b.alloc(Alloc { space: Space::Global, bytes, name, element: Type::I8, temporary: false });
        let address = Pointer::new(buffer, b.index(0), MemorySpace::Global);
        self.store(b, address);
        cx.dialect_state.get_or_default::<HostMaps>().0.push((buffer, self));
        address
    }

    /// The map that `--tensor-map` describes, of the array at `base`.
    pub fn of_argument(
        b: &mut Builder,
        base: Pointer,
        argument: &TensorMapArgument,
        array: Option<&(Type, Vec<u64>)>,
    ) -> Result<TensorMap> {
        let dense = array.map(|(ty, shape)| dense_layout(*ty, shape));
        let Some(layout) = argument.layout.as_ref().or(dense.as_ref()) else {
            return Err(Error::invalid("a tensor map needs an array").hint("give this argument with --input"));
        };
        let rank = argument.box_sizes.len();
        if layout.sizes.len() != rank || layout.strides.len() != rank || rank > MAX_RANK {
            let message = format!(
                "a tensor map's box has rank {rank} and its array {}, and both need one of 1 to 5",
                layout.sizes.len()
            );
            return Err(Error::invalid(message));
        }
        let unknown = || Error::unsupported(format!("a tensor map has the element type {}", layout.element));
        let element = *ELEMENTS.get(layout.element as usize).ok_or_else(unknown)?;
        let sizes: Vec<Value> = layout.sizes.iter().map(|&size| b.index(size as i64)).collect();
        let strides: Vec<Value> = layout.strides.iter().map(|&stride| b.index(stride as i64)).collect();
        let box_sizes: Vec<Value> = argument.box_sizes.iter().map(|&size| b.index(size.into())).collect();
        let mut map = TensorMap::new(b, base, element, [&sizes, &strides, &box_sizes]);
        // Several numbers have the type f32.
        map.element = b.int(Type::I32, layout.element.into());
        let fill = b.int(Type::I32, argument.fills_with_nan.into());
        Ok(TensorMap { swizzle: swizzle_mode(b, argument.swizzle.into())?, fill, ..map })
    }

    /// The base-2 logarithm of an element's bytes.
    pub(super) fn element_size_log2(&self, b: &mut Builder) -> Value {
        self.by_element(b, |element| element.ty.bytes().ilog2().into())
    }

    /// What `of` gives for the element's type, as an `i32`.
    pub(super) fn by_element(&self, b: &mut Builder, of: impl Fn(Element) -> i64) -> Value {
        let mut value = b.int(Type::I32, 0);
        for (number, element) in (0..).zip(ELEMENTS) {
            let is_this = b.equals(self.element, number);
            let own = b.int(Type::I32, of(element));
            value = b.select(is_this, own, value);
        }
        value
    }
}

fn dense_layout(ty: Type, shape: &[u64]) -> TensorMapLayout {
    let stride = |axis: usize| shape[axis + 1..].iter().copied().fold(1, u64::wrapping_mul);
    let element = Element { ty, signed: true }.number() as u32;
    TensorMapLayout { element, sizes: shape.to_vec(), strides: (0..shape.len()).map(stride).collect() }
}

/// [`TensorMap::swizzle`] for a width in bytes, where 0 stands for none.
pub fn swizzle_mode(b: &mut Builder, bytes: i64) -> Result<Value> {
    let mode = [0, 32, 64, 128].iter().position(|&width| width == bytes);
    let mode = mode.ok_or_else(|| Error::invalid(format!("a swizzle has 0, 32, 64 or 128 bytes, not {bytes}")))?;
    Ok(b.int(Type::I32, mode as i64))
}

/// `tensormap.replace.tile` of the field that PTX calls `name`, in the `dimension` that it may have.
pub fn replace(
    b: &mut Builder,
    op: &Operation,
    map: Pointer,
    name: &str,
    dimension: usize,
    value: Value,
) -> Result<()> {
    op.require(dimension < MAX_RANK, "names a dimension that no tensor map has")?;
    let field = match name {
        "global_address" => Field::Address,
        "rank" => Field::Rank,
        "elemtype" => Field::Element,
        "swizzle_mode" => Field::Swizzle,
        "fill_mode" => Field::Fill,
        "global_dim" => Field::Size(dimension),
        "box_dim" => Field::BoxSize(dimension),
        "global_stride" => Field::Stride(dimension),
        "element_stride" if b.as_constant(value) == Some(1) => return Ok(()),
        "interleave_layout" | "swizzle_atomicity" if b.as_constant(value) == Some(0) => return Ok(()),
        _ => return Err(op.unsupported(format!("with this `{name}` in a tensor map"))),
    };
    field.store(b, map, value);
    Ok(())
}

/// `tensormap.cp_fenceproxy`, in which a whole warp copies a map.
pub fn copy(b: &mut Builder, target: Pointer, source: Pointer) {
    b.effect(Op::SubgroupSync { whole: true });
    let lane = b.lane_id();
    let within = b.with_constant(Binary::Mul, lane, 4);
    let [target, source] = [target, source].map(|map| advance(b, map, within).access(None));
    let words = b.load(source, Type::I32, 1);
    b.store(target, &words);
    b.effect(Op::SubgroupSync { whole: true });
}
