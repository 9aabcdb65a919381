//! The record of what warpcheck chose for a run.

use crate::array::{Array, ArrayType};
use warpcheck_ir::FindingKind;

/// The values that neither the user nor the IR gave, apart from the random contents of buffers.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// IREE's push constants.
    pub constants: Option<Vec<u32>>,
    pub arguments: Vec<ChosenArgument>,
    /// The finding that the first choice of values gave, if warpcheck had to choose again.
    pub avoided: Option<AvoidedFinding>,
}

#[derive(Clone, Copy, Debug)]
pub struct AvoidedFinding {
    pub kind: FindingKind,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub struct ChosenArgument {
    /// The parameter's name, such as `%arg0`.
    pub name: String,
    pub choice: Choice,
}

#[derive(Clone, Debug)]
pub enum Choice {
    Scalar(Array),
    /// For a buffer with dynamic dimensions.
    Shape(ArrayType),
}

impl Choices {
    pub fn is_empty(&self) -> bool {
        self.constants.is_none() && self.arguments.is_empty()
    }
}
