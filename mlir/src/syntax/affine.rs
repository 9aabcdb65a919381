//! Affine expressions, maps and sets.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AffineOp {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AffineExpr {
    Dim(usize),
    Symbol(usize),
    Constant(i64),
    Binary(AffineOp, Box<[AffineExpr; 2]>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AffineMap {
    pub dims: usize,
    pub symbols: usize,
    pub results: Vec<AffineExpr>,
}

/// The points where each result of `map` is zero, or not negative if it is not among the `equalities`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AffineSet {
    pub map: AffineMap,
    pub equalities: Vec<bool>,
}

impl AffineExpr {
    pub fn binary(op: AffineOp, a: AffineExpr, b: AffineExpr) -> AffineExpr {
        AffineExpr::Binary(op, Box::new([a, b]))
    }

    pub fn negated(self) -> AffineExpr {
        match self {
            AffineExpr::Constant(value) => AffineExpr::Constant(value.wrapping_neg()),
            other => AffineExpr::binary(AffineOp::Mul, other, AffineExpr::Constant(-1)),
        }
    }

    pub fn as_dim(&self) -> Option<usize> {
        if let AffineExpr::Dim(dim) = self { Some(*dim) } else { None }
    }

    pub fn uses_dim(&self, dim: usize) -> bool {
        match self {
            AffineExpr::Binary(_, sides) => sides.iter().any(|side| side.uses_dim(dim)),
            _ => self.as_dim() == Some(dim),
        }
    }
}

impl AffineMap {
    pub fn identity(dims: usize) -> AffineMap {
        AffineMap::projection(dims, 0..dims)
    }

    /// The map that picks the dimensions `kept` from `dims`.
    pub fn projection(dims: usize, kept: impl IntoIterator<Item = usize>) -> AffineMap {
        AffineMap { dims, symbols: 0, results: kept.into_iter().map(AffineExpr::Dim).collect() }
    }

    pub fn uses_dim(&self, dim: usize) -> bool {
        self.results.iter().any(|result| result.uses_dim(dim))
    }

    /// The dimension that each result is, if each is a plain one.
    pub fn as_dims(&self) -> Option<Vec<usize>> {
        self.results.iter().map(AffineExpr::as_dim).collect()
    }
}
