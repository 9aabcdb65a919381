//! The parameters of a program, as the user sees them.

use crate::syntax::{Type, TypeKind};
use warpcheck_ir::{Parameter, ParameterKind, Result, Span, Value};

/// A parameter of the program, with the parameters of the host function that stand for it.
pub struct HostParameter {
    pub parameter: Parameter,
    pub values: Vec<Value>,
}

impl HostParameter {
    pub fn new(number: u32, name: String, kind: ParameterKind, span: Span, values: Vec<Value>) -> HostParameter {
        HostParameter {
            parameter: Parameter { number, name, kind, read: true, written: false, padded_to_words: false, span },
            values,
        }
    }
}

/// The array that the user sees. An element that is a vector or a complex number adds dimensions at the end.
pub fn array_kind(element: &Type, shape: &[i64]) -> Result<ParameterKind> {
    let mut sizes = [shape, element.shape()].concat();
    if matches!(element.element().kind(), TypeKind::Complex(_)) {
        sizes.push(2);
    }
    let shape = sizes.into_iter().map(|size| u64::try_from(size).ok()).collect();
    Ok(ParameterKind::Array { element: element.scalar()?, shape })
}
