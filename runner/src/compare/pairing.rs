//! Matches the parameters and results of two stages of one kernel.
//!
//! Lowering changes a signature in a few known ways: a memref becomes a descriptor's fields, push constants become
//! arguments, and a result comes to be written in place.

use crate::inputs::fit;
use crate::{Array, Error, Kernel, Key, Result, Type};
use warpcheck_ir::{Parameter, ParameterKind};

/// Where an argument of the candidate comes from. An index is that of a parameter of the reference.
#[derive(Clone, Copy, PartialEq)]
enum Feed {
    Same(usize),
    Size(usize, usize),
    Stride(usize, usize),
    Constant(u64),
    /// A pointer that is never followed, or one that the reference has no use for.
    Nothing,
    /// An unwritten array for this result of the reference.
    Room(u32),
}

#[derive(Clone)]
pub(crate) struct Pairing {
    feeds: Vec<Feed>,
    /// The outputs to compare: the reference's key, and the candidate's.
    pub outputs: Vec<(Key, Key)>,
}

fn is_integer(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Scalar(Type::Int(_)))
}

fn is_bytes(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Bytes { .. })
}

impl Pairing {
    pub fn of(reference: &Kernel, candidate: &Kernel) -> Result<Pairing> {
        let (ours, theirs) = (&reference.program, &candidate.program);
        let feeds = match descriptors(&ours.parameters, &theirs.parameters) {
            Some(feeds) => feeds,
            None => by_number(reference, candidate)?,
        };
        let fed = || feeds.iter().zip(&theirs.parameters);
        let mut outputs = Vec::new();
        // A function that returns its results may use its arguments as scratch space once it is bufferized.
        let mut in_place = Vec::new();
        for (feed, parameter) in fed() {
            let key = Key::Argument(parameter.number);
            match *feed {
                Feed::Same(index) if ours.parameters[index].written || parameter.written && ours.results.is_empty() => {
                    outputs.push((Key::Argument(ours.parameters[index].number), key));
                }
                Feed::Same(index) if parameter.written => in_place.push((key, &ours.parameters[index].kind)),
                Feed::Room(result) => outputs.push((Key::Result(result), key)),
                _ => {}
            }
        }
        let mut returned = theirs.results.iter().peekable();
        for result in ours.results.iter().filter(|result| !feeds.contains(&Feed::Room(result.number))) {
            let kept = returned
                .next_if(|theirs| theirs.kind == result.kind || ours.results.len() == candidate.program.results.len());
            let written = || Some(in_place.remove(in_place.iter().position(|(_, kind)| **kind == result.kind)?).0);
            let Some(key) = kept.map(|theirs| Key::Result(theirs.number)).or_else(written) else {
                let message = format!("`{}` has no counterpart to this result", candidate.source.name());
                return Err(reference.blame(result, Error::invalid(message)));
            };
            outputs.push((Key::Result(result.number), key));
        }
        Ok(Pairing { feeds, outputs })
    }

    /// The parameter of the candidate that takes the reference's parameter number `index` as it is.
    pub fn twin<'a>(&self, candidate: &'a Kernel, index: usize) -> Option<&'a Parameter> {
        candidate.program.parameters.get(self.feeds.iter().position(|&feed| feed == Feed::Same(index))?)
    }

    /// The candidate's arguments, from the reference's and from its `results`.
    pub fn arguments<'a>(
        &self,
        candidate: &Kernel,
        arguments: &[Array],
        results: impl Fn(Key) -> Option<&'a Array>,
    ) -> Result<Vec<Array>> {
        let make = |(&feed, parameter): (&Feed, &Parameter)| {
            let integer = |bits| Array::scalar(crate::inputs::element_of(parameter).unwrap_or(Type::I64), bits);
            let array = match feed {
                Feed::Same(index) => arguments[index].copy()?,
                Feed::Size(index, axis) => integer(arguments[index].shape()[axis]),
                Feed::Stride(index, axis) => integer(arguments[index].shape()[axis + 1..].iter().product()),
                Feed::Constant(bits) => integer(bits),
                Feed::Room(number) if let Some(result) = results(Key::Result(number)) => {
                    Array::unwritten(result.element(), result.shape())?
                }
                Feed::Nothing | Feed::Room(_) => Array::unwritten(Type::I8, &[0])?,
            };
            fit(array, parameter).map_err(|error| candidate.blame(parameter, error))
        };
        self.feeds.iter().zip(&candidate.program.parameters).map(make).collect()
    }
}

/// The feeds if each memref of `ours` has become two pointers, an offset, its sizes and its strides.
fn descriptors(ours: &[Parameter], theirs: &[Parameter]) -> Option<Vec<Feed>> {
    let mut feeds = Vec::new();
    for (index, parameter) in ours.iter().enumerate() {
        let ParameterKind::Array { shape, .. } = &parameter.kind else {
            feeds.push(Feed::Same(index));
            continue;
        };
        let (pointers, numbers) = theirs.get(feeds.len()..)?.get(..3 + 2 * shape.len())?.split_at(2);
        (pointers.iter().all(is_bytes) && numbers.iter().all(is_integer)).then_some(())?;
        feeds.extend([Feed::Nothing, Feed::Same(index), Feed::Constant(0)]);
        feeds.extend((0..shape.len()).map(|axis| Feed::Size(index, axis)));
        feeds.extend((0..shape.len()).map(|axis| Feed::Stride(index, axis)));
    }
    (feeds.len() == theirs.len() && feeds.len() > ours.len()).then_some(feeds)
}

fn by_number(reference: &Kernel, candidate: &Kernel) -> Result<Vec<Feed>> {
    let ours = &reference.program;
    let mut constants = reference.launch.constants.iter().flatten();
    let mut unreturned = ours.results.iter().skip(candidate.program.results.len());
    let feed = |parameter: &Parameter| {
        if let Some(index) = ours.parameters.iter().position(|ours| ours.number == parameter.number) {
            Ok(Feed::Same(index))
        } else if is_integer(parameter)
            && let Some(&constant) = constants.next()
        {
            Ok(Feed::Constant(constant.into()))
        } else if parameter.written
            && let Some(result) = unreturned.next()
        {
            Ok(Feed::Room(result.number))
        } else if is_bytes(parameter) && !parameter.read && !parameter.written {
            Ok(Feed::Nothing)
        } else {
            let message = format!("`{}` has no counterpart to it", reference.source.name());
            Err(candidate.blame(parameter, Error::invalid(message)))
        }
    };
    let feeds = candidate.program.parameters.iter().map(feed).collect::<Result<Vec<_>>>()?;
    match ours.parameters.iter().enumerate().find(|&(index, ours)| ours.written && !feeds.contains(&Feed::Same(index)))
    {
        Some((_, lost)) => {
            let message = format!("`{}` has no counterpart to this output", candidate.source.name());
            Err(reference.blame(lost, Error::invalid(message)))
        }
        None => Ok(feeds),
    }
}
