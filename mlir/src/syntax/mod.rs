//! The syntax tree that MLIR and LLVM IR become, and the parsers that build it.

mod affine;
mod attribute;
mod dense;
mod irreducible;
pub mod llvm;
mod op_table;
mod operation;
pub mod parse;
mod properties;
mod spirv;
mod symbols;
mod types;

pub use affine::{AffineExpr, AffineMap, AffineOp, AffineSet};
pub use attribute::{Attr, Attributes, DYNAMIC, Parametric};
pub use dense::{Dense, Literal, decode_hex, integer_fits};
pub use irreducible::make_loops_reducible;
pub use op_table::{Arity, CustomForm, OpSyntax, OpTable, ParseFn, unknown_op};
pub use operation::{Block, Definition, Language, OperandRef, Operation, Region, Tree, ValueId, ValueInfo};
pub use parse::{AffineSubscripts, Argument, OperationState, Parser};
pub use properties::PropertyRow;
pub use spirv::{SpirvKind, SpirvType, StructMember};
pub use symbols::{Symbol, SymbolTable};
pub use types::{MemorySpace, Shaped, Signedness, Type, TypeKind};

/// An interned piece of text.
pub type Name = std::sync::Arc<str>;
