//! Reads MLIR text and lowers it to warpcheck's kernel IR.

use warpcheck_ir::{Error, Program, Result, Target};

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
}

/// A program, and the options that make it again with nothing left to choose.
pub struct Lowered {
    pub program: Program,
    pub options: Options,
}

/// A parsed file.
pub struct Module<'a> {
    _text: &'a str,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Result<Module<'a>> {
        Ok(Module { _text: text })
    }

    pub fn lower(&self, _options: &Options) -> Result<Lowered> {
        Err(Error::unsupported("nothing can be lowered yet"))
    }
}
