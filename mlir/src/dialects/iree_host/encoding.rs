//! The layouts that IREE's tensor encodings stand for, once they have been resolved for a target.

use crate::dialects::prelude::*;

/// Larger tiles and paddings are taken for malformed.
const LARGEST_TILE: i64 = 1 << 20;

/// Where the elements of a padded tensor are. Each dimension of the storage is one digit of one index of the tensor.
#[derive(Clone)]
pub struct Layout {
    /// For each dimension of the tensor: the elements added to it, and then the multiple that it is rounded up to.
    padding: Vec<i64>,
    tiles: Vec<i64>,
    /// Outermost first.
    digits: Vec<Digit>,
}

/// `index[dim] / weight % radix`. The digit that numbers the tiles has no radix.
#[derive(Clone, Copy)]
struct Digit {
    dim: usize,
    weight: i64,
    radix: Option<i64>,
}

fn encoding_of(ty: &Type) -> Option<&Attr> {
    ty.shaped().filter(|_| ty.is_tensor())?.space.as_ref()
}

/// Whether the tensor type `ty` has eight `i1` elements to a byte.
pub fn packs_booleans(ty: &Type) -> bool {
    let is_packed_storage =
        encoding_of(ty).and_then(Attr::parametric).is_some_and(|attr| attr.name.ends_with("packed_storage"));
    is_packed_storage && ty.scalar() == Ok(ir::Type::BOOL)
}

impl Layout {
    /// That of the tensor type `ty`. `None` if its elements are in plain row-major order, as they are until its
    /// encoding is resolved.
    pub fn of(ty: &Type) -> Result<Option<Layout>> {
        let Some(mut encoding) = encoding_of(ty) else { return Ok(None) };
        if let Some(list) = encoding.parametric().filter(|attr| &*attr.name == "iree_encoding.layout") {
            let Some([only]) = list.values.first().and_then(Attr::array) else {
                return Err(Error::unsupported(
                    "warpcheck cannot run a tensor with a layout for each of several devices",
                ));
            };
            encoding = only;
        }
        let rank = ty.shape().len();
        let layout = match encoding.parametric() {
            _ if let Some(info) = encoding.find("encoding_info") => Layout::tiled(rank, info),
            Some(attr) if attr.name.contains(".pad") => Layout::padded(rank, attr.values.first()),
            _ => return Ok(None),
        };
        layout.map(Some).ok_or_else(|| Error::unsupported(format!("warpcheck cannot read the layout of `{ty}`")))
    }

    fn row_major(rank: usize) -> Layout {
        let digits = (0..rank).map(|dim| Digit { dim, weight: 1, radix: None }).collect();
        Layout { padding: vec![0; rank], tiles: vec![1; rank], digits }
    }

    fn padded(rank: usize, padding: Option<&Attr>) -> Option<Layout> {
        // A padding that is still to be chosen takes no room yet.
        let padding: Vec<i64> =
            padding?.ints()?.into_iter().map(|amount| if amount == DYNAMIC { 0 } else { amount }).collect();
        let fits = padding.len() == rank && padding.iter().all(|amount| (0..=LARGEST_TILE).contains(amount));
        fits.then(|| Layout { padding, ..Layout::row_major(rank) })
    }

    /// As `linalg.pack` makes it. A swizzle then splits the dimensions of a tile further, and permutes them.
    fn tiled(rank: usize, info: &Attr) -> Option<Layout> {
        let list = |key| info.get(key).map_or(Some(Vec::new()), Attr::ints);
        let dims = list("innerDimsPos")?;
        let tile_sizes = list("innerTileSizes")?;
        let swizzle = info.get("swizzle");
        let mut layout = Layout::row_major(rank);
        let mut inner = Vec::new();
        for (position, (&dim, &tile)) in dims.iter().zip(&tile_sizes).enumerate() {
            let dim = usize::try_from(dim).ok().filter(|&dim| layout.tiles.get(dim) == Some(&1))?;
            if !(1..=LARGEST_TILE).contains(&tile) {
                return None;
            }
            layout.tiles[dim] = tile;
            layout.digits[dim].weight = tile;
            let radices = match swizzle {
                Some(swizzle) => swizzle_radices(swizzle, position)?,
                None => vec![tile],
            };
            let mut weight = tile;
            for radix in radices {
                if radix <= 0 || weight % radix != 0 {
                    return None;
                }
                weight /= radix;
                inner.push(Digit { dim, weight, radix: Some(radix) });
            }
            if weight != 1 {
                return None;
            }
        }
        let inner_order = swizzle.map_or(Some(Vec::new()), |swizzle| swizzle.get("permutation")?.ints())?;
        layout.digits = permuted(&layout.digits, &list("outerDimsPerm")?)?;
        layout.digits.extend(permuted(&inner, &inner_order)?);
        Some(layout)
    }

    fn padded_sizes(&self, b: &mut Builder, sizes: &[Value]) -> Values {
        let mut padded = Values::new();
        for ((&size, &padding), &tile) in sizes.iter().zip(&self.padding).zip(&self.tiles) {
            let raised = b.with_constant(Binary::Add, size, padding + tile - 1);
            let tiles = b.with_constant(Binary::DivU, raised, tile);
            padded.push(b.with_constant(Binary::Mul, tiles, tile));
        }
        padded
    }

    /// All the memory of `plain`, a view that has the tensor's sizes and its start, with a dimension for each digit.
    pub fn padded_storage(&self, b: &mut Builder, plain: &MemRef) -> MemRef {
        let padded = self.padded_sizes(b, &plain.sizes);
        let size = |digit: &Digit| match digit.radix {
            Some(radix) => b.index(radix),
            None => b.with_constant(Binary::DivU, padded[digit.dim], digit.weight),
        };
        let sizes: Values = self.digits.iter().map(size).collect();
        MemRef { strides: indexing::row_major_strides(b, &sizes), sizes, ..plain.clone() }
    }

    fn storage_index(&self, b: &mut Builder, index: &[Value]) -> Values {
        let digit = |digit: &Digit| {
            let quotient = b.with_constant(Binary::DivU, index[digit.dim], digit.weight);
            digit.radix.map_or(quotient, |radix| b.with_constant(Binary::RemU, quotient, radix))
        };
        self.digits.iter().map(digit).collect()
    }

    /// The tensor that is stored from the start of `plain`, which is in memory and has its sizes.
    pub fn read(self, b: &mut Builder, plain: &Tensor) -> Tensor {
        let storage = self.padded_storage(b, plain.memory().expect("the caller passes a stored tensor"));
        plain.with_memory(storage).remapped(&plain.sizes, move |b, index| self.storage_index(b, index))
    }

    /// Stores `tensor` from the start of `plain`, with zeros for padding.
    pub fn write(&self, cx: &mut Lowering, plain: &MemRef, tensor: &Tensor) -> Result<()> {
        let storage = self.padded_storage(&mut cx.b, plain);
        let sizes = self.padded_sizes(&mut cx.b, &plain.sizes);
        let origin = vec![cx.b.index(0); sizes.len()];
        let zero = constant::zero(cx, &tensor.element)?.ir_values();
        if tensor.rank() != sizes.len() {
            return Err(Error::invalid("this tensor does not have the rank of its layout"));
        }
        let padded = tensor.padded(&sizes, &origin, &zero);
        parallel::for_each(cx, &sizes, |cx, index| {
            let element = padded.get(cx, index)?;
            let index = self.storage_index(&mut cx.b, index);
            storage.store(&mut cx.b, &index, &element)
        })
    }
}

/// The sizes that a swizzle splits dimension `position` of a tile into. Each is written `["kind", size, …]`.
fn swizzle_radices(swizzle: &Attr, position: usize) -> Option<Vec<i64>> {
    let parts = swizzle.get("expandShape")?.array()?.get(position)?.array()?;
    parts.iter().map(|part| part.array()?.get(1)?.int()).collect()
}

/// `digits` in `order`, which is a permutation or is empty.
fn permuted(digits: &[Digit], order: &[i64]) -> Option<Vec<Digit>> {
    if order.is_empty() {
        return Some(digits.to_vec());
    }
    let is_permutation =
        order.len() == digits.len() && (0..digits.len() as i64).all(|position| order.contains(&position));
    is_permutation.then(|| order.iter().map(|&position| digits[position as usize]).collect())
}
