//! Strided views of a vector, which describe what a broadcast, a transpose, an extract or an insert moves.

use crate::dialects::prelude::*;
use crate::lower::vector::{Shape, positions, row_major};
use smallvec::SmallVec;

/// The index along one dimension of the whole vector: `start + step * index[along]`, where `index` is the view's.
#[derive(Clone, Copy)]
pub struct DimMap {
    pub start: i64,
    pub step: i64,
    pub along: Option<usize>,
}

/// A strided view of a vector, the *whole*. It has a [`DimMap`] for each dimension of the whole.
#[derive(Clone)]
pub struct Part {
    pub shape: Shape,
    pub dim_maps: SmallVec<[DimMap; 4]>,
}

impl DimMap {
    pub fn at(start: i64) -> DimMap {
        DimMap { start, step: 0, along: None }
    }

    pub fn along(dim: usize) -> DimMap {
        DimMap { start: 0, step: 1, along: Some(dim) }
    }
}

impl Part {
    pub fn new(shape: &[i64], dim_maps: impl IntoIterator<Item = DimMap>) -> Part {
        Part { shape: shape.into(), dim_maps: dim_maps.into_iter().collect() }
    }

    /// What lies at `position` in the leading dimensions.
    pub fn within(position: &[i64], shape: &[i64]) -> Part {
        Part::new(shape, position.iter().map(|&at| DimMap::at(at)).chain((0..shape.len()).map(DimMap::along)))
    }

    /// Fails unless the view lies inside a vector of the shape `whole`.
    pub fn check(&self, whole: &[i64]) -> Result<()> {
        let fits = |(dim_map, &size): (&DimMap, &i64)| {
            let last = dim_map.step.checked_mul(dim_map.along.map_or(0, |dim| self.shape[dim] - 1));
            dim_map.start >= 0 && dim_map.step >= 0 && last.is_some_and(|last| last < size - dim_map.start)
        };
        if self.dim_maps.len() == whole.len() && self.dim_maps.iter().zip(whole).all(fits) {
            return Ok(());
        }
        Err(Error::invalid(format!("a part of shape {:?} does not lie there in one of shape {whole:?}", self.shape)))
    }

    /// The row-major position of each of the view's elements in a vector of the shape `whole`.
    pub fn positions(&self, whole: &[i64]) -> Vec<usize> {
        let mut start = 0;
        let mut strides = Shape::from_elem(0, self.shape.len());
        for (dim_map, stride) in self.dim_maps.iter().zip(row_major(whole)) {
            start += dim_map.start * stride;
            if let Some(dim) = dim_map.along
                && self.shape[dim] > 1
            {
                strides[dim] += dim_map.step * stride;
            }
        }
        positions(&self.shape, start, &strides)
    }

    /// The index in the whole of the part's element at `index`.
    pub fn index(&self, b: &mut Builder, index: &[Value]) -> Values {
        let at = |dim_map: &DimMap| {
            let along = dim_map.along.map_or(b.index(0), |dim| index[dim]);
            let distance = b.with_constant(Binary::Mul, along, dim_map.step);
            b.with_constant(Binary::Add, distance, dim_map.start)
        };
        self.dim_maps.iter().map(at).collect()
    }
}
