//! A kernel's parameters and results: how they are named, and which arrays they accept.

use super::Kernel;
use crate::array::{Array, ArrayType};
use crate::diagnostic::{Error, Result};
use std::fmt;
use std::str::FromStr;
use warpcheck_ir::{Parameter, ParameterKind, Program, Type, Value};

/// Names an argument by its position, a field of one as in `1.2`, an IREE binding by its ordinal, or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Argument(u32),
    Result(u32),
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Key> {
        let key = match text.strip_prefix("ret") {
            Some(number) => number.parse().ok().map(Key::Result),
            None if let Some((argument, field)) = text.split_once('.') => {
                let both = argument.parse().ok().zip(field.parse().ok());
                both.and_then(|(argument, field)| Parameter::field_number(argument, field)).map(Key::Argument)
            }
            None => text.parse().ok().map(Key::Argument),
        };
        key.ok_or_else(|| Error::invalid(format!("`{text}` is not an argument's number, or a result's such as `ret0`")))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Argument(number) => match Parameter::split_number(*number) {
                (argument, Some(field)) => write!(f, "{argument}.{field}"),
                (argument, None) => write!(f, "{argument}"),
            },
            Key::Result(number) => write!(f, "ret{number}"),
        }
    }
}

impl Kernel {
    /// The parameter or the result that `key` names.
    pub fn parameter(&self, key: Key) -> Result<&Parameter> {
        let arguments = self.program.parameters.iter().map(|parameter| (Key::Argument(parameter.number), parameter));
        let all = arguments.chain(self.program.results.iter().map(|result| (Key::Result(result.number), result)));
        if let Some((_, parameter)) = all.clone().find(|(known, _)| *known == key) {
            return Ok(parameter);
        }
        let known: Vec<String> = all.map(|(key, parameter)| format!("{key} ({})", parameter.name)).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        let noun = if let Key::Argument(_) = key { "argument" } else { "result" };
        Err(Error::invalid(format!("`{}` has no {noun} {key}", self.program.name)).hint(format!("it has {known}")))
    }

    /// The index of the argument `key` among the program's parameters.
    pub(crate) fn parameter_index(&self, key: Key) -> Option<usize> {
        self.program.parameters.iter().position(|parameter| Key::Argument(parameter.number) == key)
    }

    /// The push constant that a parameter stands for. In the LLVM dialect they are the last arguments.
    pub(crate) fn push_constant(&self, parameter: &Parameter) -> Option<u32> {
        let last =
            self.program.parameters.iter().rev().take_while(|last| last.kind == ParameterKind::Scalar(Type::I32));
        let mut paired = last.zip(self.launch.constants.iter().flatten().rev());
        paired.find(|(last, _)| last.number == parameter.number).map(|(_, &constant)| constant)
    }

    /// Adds the name and the location of `parameter` to `error`.
    pub(crate) fn error_about(&self, parameter: &Parameter, error: Error) -> Error {
        error.about(&parameter.name).at(self.source.locate(parameter.span, ""))
    }
}

/// For each parameter, the position of its first value among the host function's. Its dynamic sizes follow that value.
pub(crate) fn value_positions(program: &Program) -> Vec<usize> {
    let mut positions = Vec::new();
    let mut next = 0;
    for parameter in &program.parameters {
        positions.push(next);
        next += 1;
        if let ParameterKind::Array { shape, .. } = &parameter.kind {
            next += shape.iter().filter(|size| size.is_none()).count();
        }
    }
    positions
}

/// A dynamic dimension of the parameter at `index`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Dimension {
    pub index: usize,
    pub axis: usize,
    /// The host function's parameter that holds its size.
    pub size: Value,
}

pub(crate) fn dynamic_dimensions(program: &Program) -> Vec<Dimension> {
    let mut dimensions = Vec::new();
    for (index, position) in value_positions(program).into_iter().enumerate() {
        let ParameterKind::Array { shape, .. } = &program.parameters[index].kind else { continue };
        let axes = (0..shape.len()).filter(|&axis| shape[axis].is_none());
        let sizes = &program.host.body.params[position + 1..];
        dimensions.extend(axes.zip(sizes).map(|(axis, &size)| Dimension { index, axis, size }));
    }
    dimensions
}

/// For each parameter, the host function's value that is the scalar or the buffer.
pub(crate) fn parameter_values(program: &Program) -> Vec<Value> {
    value_positions(program).into_iter().map(|position| program.host.body.params[position]).collect()
}

pub(crate) fn is_scalar(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Scalar(_))
}

/// The type of a buffer, if the IR states all of it.
pub(crate) fn declared_type(kind: &ParameterKind) -> Option<ArrayType> {
    match kind {
        ParameterKind::Scalar(_) => None,
        ParameterKind::Array { element, shape } => {
            Some(ArrayType { element: *element, shape: shape.iter().copied().collect::<Option<_>>()? })
        }
        ParameterKind::Bytes { view } => view.clone().map(|(element, shape)| ArrayType { element, shape }),
    }
}

/// Whether it is a buffer with a dynamic dimension, or a bare pointer.
pub(crate) fn has_unknown_size(kind: &ParameterKind) -> bool {
    match kind {
        ParameterKind::Scalar(_) => false,
        ParameterKind::Array { shape, .. } => shape.contains(&None),
        ParameterKind::Bytes { view } => view.is_none(),
    }
}

pub(crate) fn element_of(parameter: &Parameter) -> Option<Type> {
    match &parameter.kind {
        ParameterKind::Scalar(element) | ParameterKind::Array { element, .. } => Some(*element),
        ParameterKind::Bytes { view } => view.as_ref().map(|(element, _)| *element),
    }
}

/// Checks `array` against the type of `parameter`, and lays it out as the program reads it.
pub(crate) fn conform(array: Array, parameter: &Parameter) -> Result<Array> {
    match &parameter.kind {
        // A byte for each truth value is what the kernel reads, unless it views the bytes as `i1`.
        ParameterKind::Bytes { .. } if array.element() == Type::BOOL && element_of(parameter) != Some(Type::BOOL) => {
            Ok(array)
        }
        ParameterKind::Bytes { .. } => array.packed(),
        ParameterKind::Scalar(element) => {
            check_type(&array, *element, &[])?;
            if array.is_unwritten() {
                return Err(Error::invalid("it needs a value"));
            }
            with_element(array, *element)
        }
        ParameterKind::Array { element, shape } => {
            check_type(&array, *element, shape)?;
            with_element(array, *element)
        }
    }
}

fn check_type(array: &Array, element: Type, shape: &[Option<u64>]) -> Result<()> {
    let same_shape = shape.len() == array.shape().len()
        && shape.iter().zip(array.shape()).all(|(wanted, &size)| wanted.is_none_or(|wanted| wanted == size));
    if same_shape && (array.element() == element || is_resizable(array, element)) {
        return Ok(());
    }
    let sizes: String = shape.iter().map(|size| size.map_or("?x".to_owned(), |size| format!("{size}x"))).collect();
    Err(Error::invalid(format!("its type is {sizes}{element}, and the array is {}", array.type_name())))
}

/// Whether integers of another width may stand for `element`: in a scalar, or where NumPy lacks that width.
fn is_resizable(array: &Array, element: Type) -> bool {
    if element.is_float() || array.element().is_float() {
        return false;
    }
    let is_odd_width = element.bytes() == array.element().bytes() && element.bits() < array.element().bits();
    let in_range = |x: f64| x >= -2f64.powi(element.bits() as i32 - 1) && x <= element.mask() as f64;
    (is_odd_width || array.shape().is_empty()) && array.values().all(in_range)
}

/// The same values as unpacked elements of `element`, with no stray bits above its width.
fn with_element(array: Array, element: Type) -> Result<Array> {
    let has_layout = array.element() == element && !array.is_packed();
    if array.is_unwritten() {
        return if has_layout { Ok(array) } else { Array::unwritten(element, array.shape()) };
    }
    if has_layout && element.bits() == element.bytes() * 8 {
        return Ok(array);
    }
    let extended = |bits| if array.element() == Type::BOOL { bits } else { array.element().signed(bits) as u64 };
    Array::from_fn(element, array.shape(), |index| extended(array.bits(index)))
}
