//! Reads MLIR and LLVM IR, and lowers them to warpcheck's kernel IR.
//!
//! Each module imports only those that are above it in this list.
//!
//! 1. `limits`: bounds on nesting and size.
//! 2. `options`: what the user says about a run.
//! 3. `origin`: the source position in an op's `loc(…)` or `!dbg`.
//! 4. `syntax`: the syntax tree, and the parsers of MLIR and of LLVM IR.
//! 5. `lower`: the dialect-independent part of lowering: values, memory, control flow, tensors and launches.
//! 6. `entry`: chooses the function and its launch, and builds the program's parameters and results.
//! 7. `dialects`: each op's syntax and lowering, and each dialect's conventions for entry functions.
//! 8. `simplify`: edits of the text that make it smaller, for `reduce`.
//!
//! So `syntax`, `lower` and `entry` import no dialect. [`Module`] passes them the tables that `dialects` builds.

mod dialects;
mod entry;
mod limits;
mod lower;
mod options;
mod origin;
mod simplify;
mod syntax;

pub use entry::{FunctionSummary, Lowered, demangled, name_distance};
pub use limits::Limits;
pub use options::{Field, Options, ParameterScope, TensorMapArgument, TensorMapLayout, View, Watched};
pub use origin::Origin;
pub use simplify::{Edit, Simplification};
pub use syntax::llvm::is_llvm_ir;

use warpcheck_ir::{Error, Result};

/// The name of each op that can be read. One that ends in `*` stands for a family.
pub fn op_names() -> impl Iterator<Item = &'static str> {
    dialects::registry().syntax.names()
}

/// A parsed file.
pub struct Module<'a> {
    tree: syntax::Tree<'a>,
    limits: Limits,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Result<Module<'a>> {
        Module::parse_within(text, Limits::default())
    }

    /// Parses `text`. The `limits` hold for that and for lowering it.
    pub fn parse_within(text: &'a str, limits: Limits) -> Result<Module<'a>> {
        if u32::try_from(text.len()).is_err() {
            return Err(Error::unsupported("warpcheck cannot read a module of more than 4 GiB"));
        }
        let table = &dialects::registry().syntax;
        let parse = if is_llvm_ir(text) { syntax::llvm::parse } else { syntax::parse::parse };
        let mut tree = parse(text, table, limits.nesting)?;
        syntax::make_loops_reducible(&mut tree, table);
        dialects::spirv::inline_returning_constructs(&mut tree);
        Ok(Module { tree, limits })
    }

    pub fn lower(&self, options: &Options) -> Result<Lowered> {
        let cx = lower::Lowering::new(&self.tree, dialects::registry(), options, self.limits);
        entry::lower(cx, dialects::CONVENTIONS)
    }

    /// The functions that have a body, in the order of the text. If one is `wanted`, those that its name fits are the entries.
    pub fn functions(&self, wanted: Option<&str>) -> Vec<FunctionSummary> {
        let options = Options { function: wanted.map(str::to_owned), ..Options::default() };
        let cx = lower::Lowering::new(&self.tree, dialects::registry(), &options, self.limits);
        entry::summarise_functions(&cx, dialects::CONVENTIONS)
    }

    /// The edits of one kind that make the text smaller and keep it valid.
    pub fn edits(&self, kind: Simplification) -> Vec<Edit> {
        simplify::edits(&self.tree, kind)
    }

    /// One edit that deletes what cannot be reached, or else what is not used.
    pub fn dead_code(&self) -> Edit {
        simplify::dead_code(&self.tree)
    }

    /// Those of [`op_names`] that the file uses, once for each op that could be read.
    pub fn used_op_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        self.tree.walk(&mut |op| {
            if let (Some(syntax), None) = (op.syntax, &op.unreadable) {
                names.push(syntax.name);
            }
        });
        names
    }
}

#[cfg(test)]
mod tests {
    use super::{Module, Options};
    use warpcheck_ir::{ParameterKind, Type};

    #[test]
    fn an_unranked_argument_takes_the_rank_that_is_given() {
        let module = Module::parse("func.func @f(%any: memref<*xf32>) { return }").unwrap();
        let lowered =
            module.lower(&Options { arrays: [(0, (Type::F32, vec![1; 3]))].into(), ..Options::default() }).unwrap();
        assert_eq!(
            lowered.program.parameters[0].kind,
            ParameterKind::Array { element: Type::F32, shape: vec![None; 3] }
        );
    }
}
