//! The table of ops. Each dialect's file has a row for each of its ops, and the functions that the rows name.

pub mod affine;
pub mod amdgpu;
pub mod arith;
pub mod asynchronous;
pub mod bufferization;
pub mod builtin;
pub mod cf;
pub mod complex;
pub mod forall;
pub mod func;
pub mod gpu;
pub mod hal;
pub mod hardware;
pub mod index;
pub mod inner_tiled;
pub mod iree_codegen;
pub mod iree_gpu;
pub mod iree_linalg_ext;
pub mod iree_tensor_ext;
pub mod iree_vector_ext;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod nvgpu;
pub mod nvvm;
pub mod rocdl;
pub mod runtime;
pub mod scf;
pub mod tensor;
pub mod torch;
pub mod util;
pub mod vector;

/// What nearly every dialect needs.
pub mod prelude {
    pub use super::{OpDef, Syntax, custom, declaration, op, terminator};
    pub use crate::lower::{Level, Lowering, MemRef, Pointer, Val};
    pub use crate::syntax::{Attr, DYNAMIC, Draft, MemorySpace, Operation, Parser, Type, TypeKind, ValueId};
    pub use warpcheck_ir::{self as ir, Binary, Builder, Compare, Error, Result, Unary, Value, Values};
}

use crate::lower::{Jump, Lowering};
use crate::syntax::{Draft, Operation, Parser};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use warpcheck_ir::{Error, Result, closest};

/// Every list of rows.
static TABLES: &[&[OpDef]] = &[
    affine::OPS,
    amdgpu::OPS,
    arith::OPS,
    asynchronous::OPS,
    bufferization::OPS,
    builtin::OPS,
    cf::OPS,
    complex::OPS,
    forall::OPS,
    func::OPS,
    gpu::OPS,
    hal::OPS,
    index::OPS,
    inner_tiled::OPS,
    iree_codegen::OPS,
    iree_gpu::OPS,
    iree_linalg_ext::OPS,
    iree_tensor_ext::OPS,
    iree_vector_ext::OPS,
    linalg::OPS,
    llvm::OPS,
    llvm::intrinsics::OPS,
    math::OPS,
    memref::OPS,
    nvgpu::OPS,
    nvvm::OPS,
    rocdl::OPS,
    scf::OPS,
    tensor::OPS,
    torch::OPS,
    util::OPS,
    vector::OPS,
];

/// One op.
#[derive(Debug)]
pub struct OpDef {
    /// With a `*` at its end, it stands for every op that starts so and has no row of its own.
    pub name: &'static str,
    /// The names of its groups of operands in the order of generic form: `"value memref indices* mask?"`.
    pub operands: &'static str,
    pub syntax: Syntax,
    pub meaning: Meaning,
}

#[derive(Debug)]
pub enum Syntax {
    /// See [`crate::syntax::parse::format`].
    Format(&'static str),
    Custom(Parse),
}

#[derive(Debug)]
pub enum Meaning {
    /// Builds the op's IR and gives its results their values.
    Lower(Lower),
    /// Ends a region. The op that holds the region reads it.
    Terminator,
    /// Ends a block, and says where control goes next.
    Branch(fn(&mut Lowering, &Operation) -> Result<Jump>),
    /// Does nothing where it stands, like a function or a global.
    Declaration,
}

pub type Parse = fn(&mut Parser, &mut Draft) -> Result<()>;
pub type Lower = fn(&mut Lowering, &Operation) -> Result<()>;

pub const fn op(name: &'static str, operands: &'static str, format: &'static str, lower: Lower) -> OpDef {
    OpDef { name, operands, syntax: Syntax::Format(format), meaning: Meaning::Lower(lower) }
}

/// An op whose syntax fits no format.
pub const fn custom(name: &'static str, operands: &'static str, parse: Parse, lower: Lower) -> OpDef {
    OpDef { name, operands, syntax: Syntax::Custom(parse), meaning: Meaning::Lower(lower) }
}

pub const fn declaration(name: &'static str, operands: &'static str, format: &'static str) -> OpDef {
    OpDef { name, operands, syntax: Syntax::Format(format), meaning: Meaning::Declaration }
}

/// An op like `scf.yield %a, %b : f32, f32`.
pub const fn terminator(name: &'static str) -> OpDef {
    let syntax = Syntax::Format("{ $values : types($values) }?");
    OpDef { name, operands: "values*", syntax, meaning: Meaning::Terminator }
}

impl OpDef {
    /// The same row with other operands and another format.
    pub const fn written(self, operands: &'static str, format: &'static str) -> OpDef {
        OpDef { operands, syntax: Syntax::Format(format), ..self }
    }

    /// The same row with a hand-written parser.
    pub const fn parsed_by(self, parse: Parse) -> OpDef {
        OpDef { syntax: Syntax::Custom(parse), ..self }
    }

    /// The name of each group of operands, with its `?` or `*`.
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, Option<char>)> {
        self.operands.split_ascii_whitespace().map(|group| match group.strip_suffix(['?', '*']) {
            Some(name) => (name, group.chars().last()),
            None => (group, None),
        })
    }

    pub fn group(&self, name: &str) -> Option<usize> {
        self.groups().position(|(group, _)| group == name)
    }
}

pub fn all() -> impl Iterator<Item = &'static OpDef> {
    TABLES.iter().copied().flatten()
}

pub fn find(name: &str) -> Option<&'static OpDef> {
    static BY_NAME: LazyLock<FxHashMap<&str, &OpDef>> = LazyLock::new(|| all().map(|def| (def.name, def)).collect());
    static FAMILIES: LazyLock<Vec<(&str, &OpDef)>> =
        LazyLock::new(|| all().filter_map(|def| Some((def.name.strip_suffix('*')?, def))).collect());
    BY_NAME.get(name).copied().or_else(|| {
        let families = FAMILIES.iter().filter(|(prefix, _)| name.starts_with(prefix));
        families.max_by_key(|(prefix, _)| prefix.len()).map(|&(_, def)| def)
    })
}

/// The refusal of an op that has no row.
pub fn unknown(name: &str) -> Error {
    Error::unsupported(format!("warpcheck cannot run the op `{name}`"))
}

/// Adds what may help the user to the refusal of the op `name`.
pub fn explain_unknown(name: &str, error: Error) -> Error {
    let dialect = name.split('.').next().unwrap_or_default();
    let siblings = all().map(|def| def.name).filter(|known| known.split('.').next() == Some(dialect));
    match closest(name, siblings).filter(|meant| strsim::damerau_levenshtein(name, meant) <= 2) {
        _ if dialect == "torch" => error.hint("lower it with torch-mlir first"),
        Some(meant) => error.hint(format!("did you mean `{meant}`?")),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_op_has_two_rows() {
        for def in super::all() {
            assert!(std::ptr::eq(super::find(def.name).unwrap(), def), "`{}` has two rows", def.name);
        }
    }
}
