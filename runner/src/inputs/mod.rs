//! Makes a kernel's arguments from what the user gave, and fills in the rest.

mod roles;

use crate::array::{Budget, Draw, Role, type_name};
use crate::{Array, Error, Kernel, Result, Spec};
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use warpcheck_ir::{Parameter, ParameterKind, Program, Type};

/// The size of every dynamic dimension that nothing states. One size for all keeps related dimensions equal.
const DYNAMIC_SIZE: u64 = 64;

/// Names an argument by its position, an IREE binding by its ordinal, or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Argument(u32),
    Result(u32),
}

/// The arguments that the user gives, by position or binding ordinal.
pub type Inputs = BTreeMap<u32, Spec>;

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Key> {
        let key = text.strip_prefix("ret").map_or(text.parse().map(Key::Argument), |n| n.parse().map(Key::Result));
        key.map_err(|_| Error::invalid(format!("`{text}` is not an argument's number, or a result's such as `ret0`")))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Argument(number) => write!(f, "{number}"),
            Key::Result(number) => write!(f, "ret{number}"),
        }
    }
}

/// How to make a kernel's arguments.
#[derive(Clone)]
pub(crate) struct Recipe<'a> {
    pub kernel: &'a Kernel,
    pub given: &'a Inputs,
    /// Whether what the kernel reads and the user left out is random. Otherwise it is uninitialized.
    pub fill: bool,
    /// Whether what it only writes is random too.
    pub fill_outputs: bool,
    pub draw: Draw,
    /// The size of a dynamic dimension that has no layout, and the least of those that have one.
    pub dynamic_size: u64,
    pub seed: u64,
    pub memory_limit: u64,
    /// The element type and shape of parameters whose own type leaves them open.
    pub layouts: BTreeMap<u32, (Type, Vec<u64>)>,
}

impl<'a> Recipe<'a> {
    pub fn new(kernel: &'a Kernel, given: &'a Inputs, settings: &crate::Settings) -> Recipe<'a> {
        let (seed, memory_limit) = (settings.seed, settings.sim.memory_limit);
        Recipe {
            kernel,
            given,
            fill: given.is_empty(),
            fill_outputs: false,
            draw: Draw::Mixed,
            dynamic_size: DYNAMIC_SIZE,
            seed,
            memory_limit,
            layouts: BTreeMap::new(),
        }
    }

    /// An array for each parameter.
    pub fn arguments(&self) -> Result<Vec<Array>> {
        self.arguments_with(|index, element, shape| self.random(index, Role::Data, element, shape))
    }

    fn random(&self, index: usize, role: Role, element: Type, shape: &[u64]) -> Result<Array> {
        Array::random(element, shape, (self.draw, role), self.seed, self.kernel.program.parameters[index].number)
    }

    /// Whether any argument is random.
    pub fn is_random(&self) -> bool {
        let is_random = |parameter: &Parameter| match self.given.get(&parameter.number) {
            Some(spec) => matches!(spec, Spec::Random(..)),
            None => matches!(self.left_out(parameter), Ok(Spec::Random(..))),
        };
        self.kernel.program.parameters.iter().any(is_random)
    }

    /// An array for each parameter. `data` makes the random ones, by position, where any values are valid.
    pub fn arguments_with(&self, data: impl Fn(usize, Type, &[u64]) -> Result<Array>) -> Result<Vec<Array>> {
        self.given.keys().try_for_each(|&number| self.kernel.parameter(Key::Argument(number)).map(drop))?;
        let mut budget = Budget::new(self.memory_limit);
        let roles = std::cell::LazyCell::new(|| roles::of(&self.kernel.program, self.dynamic_size));
        let make = |(index, parameter): (usize, &Parameter)| {
            let random = |element: Type, shape: &[u64]| {
                let role = if element.is_float() { Role::Data } else { roles[index] };
                match (role, &parameter.kind) {
                    // A scalar that bounds indices is most often a count, and the largest one tests the most.
                    (Role::Below(bound), ParameterKind::Scalar(_)) => {
                        Array::from_fn(element, shape, |_| bound.max(2) - 1)
                    }
                    (Role::Data, _) => data(index, element, shape),
                    _ => self.random(index, role, element, shape),
                }
            };
            let array = match self.given.get(&parameter.number) {
                Some(spec) => spec.make(element_of(parameter), &mut budget, random),
                None => self.left_out(parameter).and_then(|spec| spec.make(None, &mut budget, random)),
            };
            array.and_then(|array| fit(array, parameter)).map_err(|error| self.kernel.blame(parameter, error))
        };
        self.kernel.program.parameters.iter().enumerate().map(make).collect()
    }

    fn left_out(&self, parameter: &Parameter) -> Result<Spec> {
        let needs = |what: &str, example: String| {
            let hint = format!("give it as in `--input {}={example}`", parameter.number);
            Err(Error::invalid(format!("it needs {what}")).hint(hint))
        };
        let (element, shape) = match (&parameter.kind, self.layouts.get(&parameter.number)) {
            (&ParameterKind::Scalar(ty), _) if let Some(constant) = self.kernel.push_constant(parameter) => {
                return Ok(Spec::Literal(ty, Vec::new(), vec![constant.into()]));
            }
            (&ParameterKind::Scalar(ty), _) if self.fill => return Ok(Spec::Random(ty, Vec::new())),
            (ParameterKind::Scalar(ty), _) => return needs("a value", format!("{ty}=1")),
            (_, Some(layout)) | (ParameterKind::Bytes { view: Some(layout) }, _) => layout.clone(),
            (ParameterKind::Bytes { view: None }, _) if !parameter.read && !parameter.written => (Type::I8, vec![0]),
            (ParameterKind::Bytes { view: None }, _) => return needs("a size", "1024xf32=random".to_owned()),
            (ParameterKind::Array { element, shape }, _) => {
                let sizes: Vec<u64> = shape.iter().map(|size| size.unwrap_or(self.dynamic_size)).collect();
                if shape.contains(&None) && !self.fill {
                    return needs("a shape", type_name(*element, &sizes));
                }
                (*element, sizes)
            }
        };
        let is_random = self.fill && parameter.read || self.fill_outputs;
        Ok(if is_random { Spec::Random(element, shape) } else { Spec::Uninitialized(element, shape) })
    }

    /// Tells of the scalars and the dynamic sizes among `arguments` that warpcheck chose.
    pub fn choices(&self, arguments: &[Array]) -> Option<String> {
        let describe = |(parameter, array): (&Parameter, &Array)| match &parameter.kind {
            _ if self.given.contains_key(&parameter.number) || self.layouts.contains_key(&parameter.number) => None,
            _ if self.kernel.push_constant(parameter).is_some() => None,
            ParameterKind::Scalar(_) => Some(format!("{array} for {}", parameter.name)),
            kind => is_open(kind).then(|| format!("{} for {}", array.type_name(), parameter.name)),
        };
        let chosen: Vec<String> = self.kernel.program.parameters.iter().zip(arguments).filter_map(describe).collect();
        (!chosen.is_empty()).then(|| format!("chose {}", chosen.join(", ")))
    }
}

impl Kernel {
    /// The parameter or the result that `key` names.
    pub fn parameter(&self, key: Key) -> Result<&Parameter> {
        let arguments = self.program.parameters.iter().map(|parameter| (Key::Argument(parameter.number), parameter));
        let all = arguments.chain(self.program.results.iter().map(|result| (Key::Result(result.number), result)));
        all.clone().find(|(known, _)| *known == key).map(|(_, parameter)| parameter).ok_or_else(|| {
            let known: Vec<String> = all.map(|(key, parameter)| format!("{key} ({})", parameter.name)).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            let noun = if let Key::Argument(_) = key { "argument" } else { "result" };
            Error::invalid(format!("`{}` has no {noun} {key}", self.program.name)).hint(format!("it has {known}"))
        })
    }

    /// The push constant that a parameter stands for. In the LLVM dialect they are the last arguments.
    fn push_constant(&self, parameter: &Parameter) -> Option<u32> {
        let last =
            self.program.parameters.iter().rev().take_while(|last| last.kind == ParameterKind::Scalar(Type::I32));
        let mut paired = last.zip(self.launch.constants.iter().flatten().rev());
        paired.find(|(last, _)| last.number == parameter.number).map(|(_, &constant)| constant)
    }

    /// Makes `error` one about `parameter`.
    pub(crate) fn blame(&self, parameter: &Parameter, error: Error) -> Error {
        error.about(&parameter.name).at(self.source.locate(parameter.span, ""))
    }
}

/// Where the first value of each parameter stands among those of the host function.
pub(crate) fn positions(program: &Program) -> impl Iterator<Item = usize> {
    program.parameters.iter().scan(0, |next, parameter| {
        let sizes = if let ParameterKind::Array { shape, .. } = &parameter.kind { &shape[..] } else { &[] };
        Some(std::mem::replace(next, *next + 1 + sizes.iter().filter(|size| size.is_none()).count()))
    })
}

/// Whether a parameter's type leaves its size open.
pub(crate) fn is_open(kind: &ParameterKind) -> bool {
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
pub(crate) fn fit(array: Array, parameter: &Parameter) -> Result<Array> {
    let (element, shape) = match &parameter.kind {
        ParameterKind::Bytes { .. } if array.element() == Type::BOOL && element_of(parameter) != Some(Type::BOOL) => {
            return Ok(array);
        }
        ParameterKind::Bytes { .. } => return array.packed(),
        ParameterKind::Scalar(element) => (*element, &[][..]),
        ParameterKind::Array { element, shape } => (*element, &shape[..]),
    };
    let same_shape = shape.len() == array.shape().len()
        && shape.iter().zip(array.shape()).all(|(wanted, &size)| wanted.is_none_or(|wanted| wanted == size));
    // NumPy has no integers of odd widths, and a scalar is as wide as its value needs.
    let resized = !element.is_float() && !array.element().is_float() && {
        let odd_width = element.bytes() == array.element().bytes() && element.bits() < array.element().bits();
        let in_range = |x: f64| x >= -2f64.powi(element.bits() as i32 - 1) && x <= element.mask() as f64;
        (odd_width || shape.is_empty()) && array.values().all(in_range)
    };
    if !same_shape || (array.element() != element && !resized) {
        let sizes: String = shape.iter().map(|size| size.map_or("?x".to_owned(), |size| format!("{size}x"))).collect();
        return Err(Error::invalid(format!("its type is {sizes}{element}, and the array is {}", array.type_name())));
    }
    if array.is_unwritten() {
        return match parameter.kind {
            ParameterKind::Scalar(_) => Err(Error::invalid("it needs a value")),
            _ if array.element() == element && !array.is_packed() => Ok(array),
            _ => Array::unwritten(element, array.shape()),
        };
    }
    if array.element() == element && !array.is_packed() && element.bits() == element.bytes() * 8 {
        return Ok(array);
    }
    let extended = |bits| if array.element() == Type::BOOL { bits } else { array.element().signed(bits) as u64 };
    Array::from_fn(element, array.shape(), |index| extended(array.bits(index)))
}
