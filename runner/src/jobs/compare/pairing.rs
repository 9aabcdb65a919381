//! Matches the parameters and results of two stages of one kernel.
//!
//! Lowering changes a signature in a few known ways: a memref becomes a descriptor's fields, push constants become
//! arguments, and a result comes to be written in place.

use crate::array::Array;
use crate::diagnostic::{Error, Result};
use crate::kernel::{Kernel, Key, conform, element_of};
use warpcheck_ir::{Parameter, ParameterKind, Type};

/// Where an argument of the candidate comes from. An `index` is that of a parameter of the reference.
#[derive(Clone, Copy, PartialEq)]
enum ArgumentOrigin {
    Copy {
        index: usize,
    },
    Size {
        index: usize,
        axis: usize,
    },
    Stride {
        index: usize,
        axis: usize,
    },
    Constant(u64),
    /// A pointer that is never followed.
    Unused,
    /// An unwritten array that takes this result of the reference.
    OutParameter {
        result: u32,
    },
}

/// An output of the reference, and the candidate's that must equal it.
#[derive(Clone, Copy)]
pub(super) struct OutputPair {
    pub reference: Key,
    pub candidate: Key,
}

#[derive(Clone)]
pub(super) struct Pairing {
    /// One for each parameter of the candidate.
    origins: Vec<ArgumentOrigin>,
    pub outputs: Vec<OutputPair>,
}

fn is_integer(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Scalar(Type::Int(_)))
}

fn is_bytes(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Bytes { .. })
}

impl Pairing {
    pub fn of(reference: &Kernel, candidate: &Kernel) -> Result<Pairing> {
        let origins = match as_descriptors(&reference.program.parameters, &candidate.program.parameters) {
            Some(origins) => origins,
            None => by_number(reference, candidate)?,
        };
        let outputs = pair_outputs(reference, candidate, &origins)?;
        Ok(Pairing { origins, outputs })
    }

    /// The parameter of the candidate that takes the reference's parameter at `index` as it is.
    pub fn counterpart<'a>(&self, candidate: &'a Kernel, index: usize) -> Option<&'a Parameter> {
        let position = self.origins.iter().position(|&origin| origin == ArgumentOrigin::Copy { index })?;
        candidate.program.parameters.get(position)
    }

    /// For each parameter of the candidate, the position of the reference's that it takes as it is.
    pub fn originals(&self) -> Vec<Option<usize>> {
        let original = |origin: &ArgumentOrigin| match *origin {
            ArgumentOrigin::Copy { index } => Some(index),
            _ => None,
        };
        self.origins.iter().map(original).collect()
    }

    /// The candidate's arguments, from the reference's and from its `results`.
    pub fn arguments<'a>(
        &self,
        candidate: &Kernel,
        arguments: &[Array],
        results: impl Fn(Key) -> Option<&'a Array>,
    ) -> Result<Vec<Array>> {
        let make = |(&origin, parameter): (&ArgumentOrigin, &Parameter)| {
            let integer = |bits| Array::scalar(element_of(parameter).unwrap_or(Type::I64), bits);
            let array = match origin {
                ArgumentOrigin::Copy { index } => arguments[index].copy()?,
                ArgumentOrigin::Size { index, axis } => integer(arguments[index].shape()[axis]),
                ArgumentOrigin::Stride { index, axis } => {
                    integer(arguments[index].shape()[axis + 1..].iter().product())
                }
                ArgumentOrigin::Constant(bits) => integer(bits),
                ArgumentOrigin::OutParameter { result } if let Some(result) = results(Key::Result(result)) => {
                    Array::unwritten(result.element(), result.shape())?
                }
                // A reference that was stopped has no results.
                ArgumentOrigin::Unused | ArgumentOrigin::OutParameter { .. } => Array::unwritten(Type::I8, &[0])?,
            };
            conform(array, parameter).map_err(|error| candidate.error_about(parameter, error))
        };
        self.origins.iter().zip(&candidate.program.parameters).map(make).collect()
    }
}

/// The origins if each memref of `reference` has become two pointers, an offset, its sizes and its strides.
fn as_descriptors(reference: &[Parameter], candidate: &[Parameter]) -> Option<Vec<ArgumentOrigin>> {
    let mut origins = Vec::new();
    for (index, parameter) in reference.iter().enumerate() {
        let ParameterKind::Array { shape, .. } = &parameter.kind else {
            origins.push(ArgumentOrigin::Copy { index });
            continue;
        };
        let fields = candidate.get(origins.len()..)?.get(..3 + 2 * shape.len())?;
        let (pointers, numbers) = fields.split_at(2);
        if !pointers.iter().all(is_bytes) || !numbers.iter().all(is_integer) {
            return None;
        }
        origins.extend([ArgumentOrigin::Unused, ArgumentOrigin::Copy { index }, ArgumentOrigin::Constant(0)]);
        origins.extend((0..shape.len()).map(|axis| ArgumentOrigin::Size { index, axis }));
        origins.extend((0..shape.len()).map(|axis| ArgumentOrigin::Stride { index, axis }));
    }
    (origins.len() == candidate.len() && origins.len() > reference.len()).then_some(origins)
}

/// Pairs parameters of the same number. The candidate's others take push constants, or results.
fn by_number(reference: &Kernel, candidate: &Kernel) -> Result<Vec<ArgumentOrigin>> {
    let parameters = &reference.program.parameters;
    let mut constants = reference.launch.constants.iter().flatten();
    let mut unreturned = reference.program.results.iter().skip(candidate.program.results.len());
    let origin = |parameter: &Parameter| {
        if let Some(index) = parameters.iter().position(|other| other.number == parameter.number) {
            Ok(ArgumentOrigin::Copy { index })
        } else if is_integer(parameter)
            && let Some(&constant) = constants.next()
        {
            Ok(ArgumentOrigin::Constant(constant.into()))
        } else if parameter.written
            && let Some(result) = unreturned.next()
        {
            Ok(ArgumentOrigin::OutParameter { result: result.number })
        } else if is_bytes(parameter) && !parameter.read && !parameter.written {
            Ok(ArgumentOrigin::Unused)
        } else {
            Err(candidate.error_about(parameter, no_counterpart(reference, "it")))
        }
    };
    let origins = candidate.program.parameters.iter().map(origin).collect::<Result<Vec<_>>>()?;
    for (index, parameter) in parameters.iter().enumerate() {
        if parameter.written && !origins.contains(&ArgumentOrigin::Copy { index }) {
            return Err(reference.error_about(parameter, no_counterpart(candidate, "this output")));
        }
    }
    Ok(origins)
}

fn pair_outputs(reference: &Kernel, candidate: &Kernel, origins: &[ArgumentOrigin]) -> Result<Vec<OutputPair>> {
    let results = &reference.program.results;
    let mut outputs = Vec::new();
    // The reference's parameters that only the candidate writes, with the candidate's keys. Once a function is
    // bufferized, each is either scratch space or holds a result.
    let mut overwritten: Vec<(&Parameter, Key)> = Vec::new();
    for (origin, parameter) in origins.iter().zip(&candidate.program.parameters) {
        let key = Key::Argument(parameter.number);
        match *origin {
            ArgumentOrigin::Copy { index } => {
                let original = &reference.program.parameters[index];
                if original.written || (parameter.written && results.is_empty()) {
                    outputs.push(OutputPair { reference: Key::Argument(original.number), candidate: key });
                } else if parameter.written {
                    overwritten.push((original, key));
                }
            }
            ArgumentOrigin::OutParameter { result } => {
                outputs.push(OutputPair { reference: Key::Result(result), candidate: key });
            }
            _ => {}
        }
    }

    let returns_all = results.len() == candidate.program.results.len();
    let mut returned = candidate.program.results.iter().peekable();
    for result in results {
        if origins.contains(&ArgumentOrigin::OutParameter { result: result.number }) {
            continue;
        }
        let key = if let Some(same) = returned.next_if(|next| returns_all || next.kind == result.kind) {
            Key::Result(same.number)
        } else if let Some(position) = overwritten.iter().position(|(original, _)| original.kind == result.kind) {
            let (_, key) = overwritten.remove(position);
            key
        } else {
            return Err(reference.error_about(result, no_counterpart(candidate, "this result")));
        };
        outputs.push(OutputPair { reference: Key::Result(result.number), candidate: key });
    }
    Ok(outputs)
}

fn no_counterpart(lacking: &Kernel, what: &str) -> Error {
    Error::invalid(format!("`{}` has no counterpart to {what}", lacking.source.name()))
}
