//! Chooses the function and the launch, and describes what the program takes and gives.

use crate::lower::Lowering;
use crate::{Lowered, Module, Options};
use warpcheck_ir::{Error, Result};

pub fn lower(module: &Module, options: &Options) -> Result<Lowered> {
    Lowering::new(module, options);
    Err(Error::unsupported("nothing can be lowered yet"))
}
