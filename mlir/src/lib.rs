//! Reads MLIR text and lowers it to warpcheck's kernel IR.
//!
//! - `syntax` turns custom and generic form into one tree.
//! - `dialects` has a row for each op: its name, its operands, its custom syntax and what it means.
//! - `lower` is the context in which those rows build the IR.
//! - `entry` chooses the function and the launch, and describes what the program takes and gives.

mod dialects;
mod entry;
mod limits;
mod lower;
mod origin;
mod syntax;

pub use limits::{Limit, Limits};
pub use origin::Origin;

use warpcheck_ir::{Program, Result, Span, Target};

/// The name of each op that can be read. One that ends in `*` stands for a family.
pub fn op_names() -> impl Iterator<Item = &'static str> {
    dialects::all().map(|def| def.name)
}

/// What the user says about a run. Anything left out comes from the IR.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub function: Option<String>,
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub subgroup_size: Option<u32>,
    pub target: Option<&'static Target>,
    /// IREE's push constants.
    pub constants: Option<Vec<u32>>,
    /// The size that push constants come nearest to when `constants` is not given.
    pub dynamic_size: Option<u64>,
    /// The arguments of the region that counts an IREE dispatch's workgroups.
    pub workload: Option<Vec<i64>>,
}

/// A program, and the options that make it again with nothing left to choose.
pub struct Lowered {
    pub program: Program,
    pub options: Options,
}

/// A parsed file.
pub struct Module<'a> {
    text: &'a str,
    tree: syntax::Tree,
    limits: Limits,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Result<Module<'a>> {
        Module::parse_within(text, Limits::default())
    }

    /// Parses `text`. The `limits` hold for that and for lowering it.
    pub fn parse_within(text: &'a str, limits: Limits) -> Result<Module<'a>> {
        Ok(Module { text, tree: syntax::parse::parse(text, limits.nesting)?, limits })
    }

    pub fn lower(&self, options: &Options) -> Result<Lowered> {
        entry::lower(self, options)
    }

    /// Those of [`op_names`] that the file uses, once for each op that could be read.
    pub fn used_op_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for op in &self.tree.ops {
            op.walk(&mut |op| {
                if let (Some(def), None) = (op.def, &op.unreadable) {
                    names.push(def.name);
                }
            });
        }
        names
    }

    fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }
}
