//! The tree that both of MLIR's text forms become, and the parser that builds it.

mod affine;
mod attribute;
mod dense;

mod operation;
pub mod parse;
mod types;

pub use affine::{AffineExpr, AffineMap, AffineOp, AffineSet};
pub use attribute::{Attr, Attributes, DYNAMIC, Parametric};
pub use dense::{Dense, Literal, fits};

pub use operation::{Block, Definition, Operation, Pick, Region, Tree, ValueId, ValueInfo};
pub use parse::{Argument, Draft, Parser};
pub use types::{MemorySpace, Shaped, Signedness, Type, TypeKind};

/// An interned piece of text.
pub type Name = std::sync::Arc<str>;
