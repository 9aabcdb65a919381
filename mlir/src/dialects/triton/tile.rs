//! A tensor or a scalar, as the thread holds it. [`team`] describes the layout.

use crate::dialects::prelude::*;
use crate::lower::team::Team;
use crate::syntax::OperandRef;

/// A scalar has the empty shape.
#[derive(Clone)]
pub struct Tile {
    pub shape: Vec<i64>,
    /// The registers of each IR value of an element: one list for numbers, and buffers and then offsets for pointers.
    pub planes: Vec<Vec<Value>>,
}

/// The team that runs the op.
pub fn team_of(cx: &Lowering, op: &Operation) -> Result<Team> {
    team::current(cx).ok_or_else(|| op.invalid("must be in a `tt.func`"))
}

impl Tile {
    pub fn of_numbers(shape: &[i64], registers: Vec<Value>) -> Tile {
        Tile { shape: shape.to_vec(), planes: vec![registers] }
    }

    /// From the IR values of the element in each register.
    pub fn of_elements(shape: Vec<i64>, elements: &[Values]) -> Tile {
        let plane = |plane: usize| elements.iter().map(|element| element[plane]).collect();
        Tile { shape, planes: (0..elements[0].len()).map(plane).collect() }
    }

    pub fn operand(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<Tile> {
        let shape = cx.operands(op).type_of(which)?.shape();
        Tile::of_val(&cx.operands(op).get(which)?, shape)
            .ok_or_else(|| cx.operands(op).mistyped(which, "a tensor or a scalar"))
    }

    pub fn of_val(val: &Val, shape: &[i64]) -> Option<Tile> {
        let elements = match val {
            Val::Aggregate(elements) if !shape.is_empty() || elements.len() == 1 => &elements[..],
            Val::Scalars(values) if values.len() == 1 => std::slice::from_ref(val),
            Val::Pointer(_) => std::slice::from_ref(val),
            _ => return None,
        };
        let values = Val::flatten(elements);
        let width = values.len() / elements.len();
        let plane = |first: usize| values[first..].iter().step_by(width).copied().collect();
        Some(Tile { shape: shape.to_vec(), planes: (0..width).map(plane).collect() })
    }

    /// An operand that must have this shape.
    pub fn shaped_operand(cx: &Lowering, op: &Operation, which: impl OperandRef, shape: &[i64]) -> Result<Tile> {
        let tile = Tile::operand(cx, op, which)?;
        if tile.shape == shape {
            Ok(tile)
        } else {
            Err(cx.operands(op).mistyped(which, &format!("the shape {shape:?}")))
        }
    }

    /// The registers of an operand that must be numbers of this shape.
    pub fn numbers(cx: &Lowering, op: &Operation, which: impl OperandRef, shape: &[i64]) -> Result<Vec<Value>> {
        match <[_; 1]>::try_from(Tile::shaped_operand(cx, op, which, shape)?.planes) {
            Ok([registers]) => Ok(registers),
            Err(_) => Err(cx.operands(op).mistyped(which, "numbers")),
        }
    }

    /// Like [`Tile::numbers`], for an optional operand.
    pub fn optional_numbers(cx: &Lowering, op: &Operation, name: &str, shape: &[i64]) -> Result<Option<Vec<Value>>> {
        op.optional(name).map(|id| Tile::numbers(cx, op, id, shape)).transpose()
    }

    pub fn count(&self) -> i64 {
        self.shape.iter().product()
    }

    pub fn registers(&self) -> usize {
        self.planes[0].len()
    }

    /// The IR values of the element in a register.
    pub fn element(&self, register: usize) -> Values {
        self.planes.iter().map(|plane| plane[register]).collect()
    }

    pub fn to_val(&self, ty: &Type) -> Val {
        let element = |register| team::element(&self.element(register));
        if ty.is_tensor() { Val::Aggregate((0..self.registers()).map(element).collect()) } else { element(0) }
    }

    pub fn set_result(&self, cx: &mut Lowering, op: &Operation) -> Result<()> {
        set_results(cx, op, std::slice::from_ref(self))
    }
}

/// A result may have another shape than its tile, if it has as many elements.
pub fn set_results(cx: &mut Lowering, op: &Operation, tiles: &[Tile]) -> Result<()> {
    op.require(tiles.len() == op.results.len(), "has the wrong number of results")?;
    let mut vals = Vec::new();
    for (tile, result) in tiles.iter().zip(&op.results) {
        op.require(team::element_count(result.ty.shape())? == tile.count(), "has a result of the wrong size")?;
        vals.push(tile.to_val(&result.ty));
    }
    cx.set_results(op, &vals)
}

/// The bits of a position that hold the index along each dimension.
pub fn index_bits(shape: &[i64]) -> Vec<std::ops::Range<u32>> {
    let mut end = shape.iter().map(|size| size.ilog2()).sum::<u32>();
    let bits_of = |size: &i64| {
        end -= size.ilog2();
        end..end + size.ilog2()
    };
    shape.iter().map(bits_of).collect()
}

/// The number in some bits of an `i32`.
pub fn bit_field(b: &mut Builder, position: Value, bits: std::ops::Range<u32>) -> Value {
    if bits.is_empty() {
        return b.int(ir::Type::I32, 0);
    }
    let shifted = b.with_constant(Binary::ShrU, position, bits.start.into());
    b.with_constant(Binary::And, shifted, (1 << bits.len()) - 1)
}

/// The index of the element in a register, as `i64`s.
pub fn index_of(b: &mut Builder, team: Team, shape: &[i64], register: usize) -> Values {
    // The register adds only a constant to each index, so CSE shares the rest among all registers.
    let first = team.position(b, shape.iter().product(), 0);
    let offset = register as i64 * i64::from(team.threads);
    let along = |bits: std::ops::Range<u32>| {
        let of_lane = bit_field(b, first, bits.clone());
        let of_lane = b.resize(of_lane, ir::Type::I64, false);
        b.with_constant(Binary::Add, of_lane, offset >> bits.start & ((1 << bits.len()) - 1))
    };
    index_bits(shape).into_iter().map(along).collect()
}

/// The op's `axis`, for a tensor of this rank.
pub fn axis(op: &Operation, rank: usize) -> Result<usize> {
    usize::try_from(op.int("axis")?).ok().filter(|&axis| axis < rank).ok_or_else(|| op.invalid("has no such axis"))
}
