//! A whole program, and what it takes and gives.

use crate::{Error, Finding, Function, Span, Target, Type};

#[derive(Clone, Debug)]
pub struct Program {
    /// The name of the function that the user asked for.
    pub name: String,
    /// Its parameters are the values of `parameters` in order, and its results those of `results`.
    /// For a bare kernel, it is just a launch.
    pub host: Function,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Parameter>,
    pub target: Option<&'static Target>,
    /// What is wrong whether or not it runs, such as an instruction that the target lacks.
    pub findings: Vec<Finding>,
    /// The calls that were inlined. See [`Span::call`].
    pub calls: Vec<Span>,
    /// Why some code cannot be run, where it may never be reached. In its place stands an assertion that fails with the
    /// same message.
    pub refusals: Vec<Error>,
}

/// An argument, an IREE binding or a result, as the user sees it.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The position, or the binding's ordinal.
    pub number: u32,
    /// What reports call it, such as `%arg0` or `binding 2`.
    pub name: String,
    pub kind: ParameterKind,
    /// Whether the program may read it, and whether it may write it.
    pub read: bool,
    pub written: bool,
    /// Whether zeros follow its bytes up to a multiple of four, as they do in the buffers that a runtime binds to a
    /// shader.
    pub padded_to_words: bool,
    pub span: Span,
}

impl Parameter {
    const ARGUMENT_BITS: u32 = 16;

    /// The number of the parameter that is one field of an argument. `None` if either is too large.
    pub fn field_number(argument: u32, field: u32) -> Option<u32> {
        let field = field.checked_add(1)?.checked_mul(1 << Parameter::ARGUMENT_BITS)?;
        (argument >> Parameter::ARGUMENT_BITS == 0).then_some(field | argument)
    }

    /// The argument that a parameter's `number` stands for, and which field of it, if it is one.
    pub fn split_number(number: u32) -> (u32, Option<u32>) {
        (number % (1 << Parameter::ARGUMENT_BITS), (number >> Parameter::ARGUMENT_BITS).checked_sub(1))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// One value.
    Scalar(Type),
    /// A memref, tensor or vector, in row-major order with [`Type::bytes`] for each element.
    /// Its values are a buffer, and then an `i64` for each dimension that is `None`.
    Array { element: Type, shape: Vec<Option<u64>> },
    /// An IREE binding or a bare pointer, of which only the bytes count. Its one value is a buffer.
    /// `view` is the element type and the shape of an array that covers all that the kernel addresses, if that is
    /// known. Elements narrower than a byte are packed there.
    Bytes { view: Option<(Type, Vec<u64>)> },
}
