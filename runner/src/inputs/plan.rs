//! Decides, for each parameter, where its array comes from.

use super::uses::integer_uses;
use crate::array::{Array, ArrayType, Budget, Draw, IntegerUse, Spec, Stream};
use crate::diagnostic::{Error, Result};
use crate::engine::{Choice, Choices, ChosenArgument, Settings};
use crate::kernel::{Kernel, Key, conform, declared_type, element_of, has_unknown_size};
use std::cell::LazyCell;
use std::collections::BTreeMap;
use warpcheck_ir::{Parameter, ParameterKind, Type};

/// The size of every dynamic dimension that nothing states. One size for all keeps related dimensions equal.
const DYNAMIC_SIZE: u64 = 64;

/// The arguments that the user gives, by position or binding ordinal.
pub type Inputs = BTreeMap<u32, Spec>;

/// How to make a kernel's arguments. It makes the same ones each time.
#[derive(Clone)]
pub(crate) struct InputPlan<'a> {
    pub kernel: &'a Kernel,
    pub given: &'a Inputs,
    /// Whether what the kernel reads and the user left out is random. Otherwise it is uninitialized.
    pub random_inputs: bool,
    /// Whether what the kernel only writes is random too.
    pub random_outputs: bool,
    pub draw: Draw,
    /// The size of a dynamic dimension that is not in `array_types`, and the least of those that are.
    pub dynamic_size: u64,
    pub seed: u64,
    pub memory_limit: u64,
    /// By parameter number, for buffers whose own type does not state their size.
    pub array_types: BTreeMap<u32, ArrayType>,
}

impl<'a> InputPlan<'a> {
    pub fn new(kernel: &'a Kernel, given: &'a Inputs, settings: &Settings) -> InputPlan<'a> {
        InputPlan {
            kernel,
            given,
            random_inputs: given.is_empty(),
            random_outputs: false,
            draw: Draw::Mixed,
            dynamic_size: DYNAMIC_SIZE,
            seed: settings.seed,
            memory_limit: settings.sim.memory_limit,
            array_types: BTreeMap::new(),
        }
    }

    /// The plan once for each draw, or just once if nothing in it is random.
    pub fn draws(&self) -> Vec<InputPlan<'a>> {
        let count = if self.is_random() { Draw::ALL.len() } else { 1 };
        let with_draw = |&draw: &Draw| {
            // Random values in the outputs show a store to what should be left alone.
            let random_outputs = self.random_inputs && draw == Draw::Negative;
            InputPlan { draw, random_outputs, ..self.clone() }
        };
        Draw::ALL[..count].iter().map(with_draw).collect()
    }

    /// Its draw, unless all arguments are given.
    pub fn random_draw(&self) -> Option<Draw> {
        self.is_random().then_some(self.draw)
    }

    fn is_random(&self) -> bool {
        let is_random = |parameter: &Parameter| match self.given.get(&parameter.number) {
            Some(spec) => matches!(spec, Spec::Random(..)),
            None => matches!(self.default_spec(parameter), Ok(Spec::Random(..))),
        };
        self.kernel.program.parameters.iter().any(is_random)
    }

    /// An array for each parameter.
    pub fn arguments(&self) -> Result<Vec<Array>> {
        self.arguments_with(|index, element, shape| self.random(index, IntegerUse::Data, element, shape))
    }

    /// An array for each parameter. `data` makes the random ones in which any values are valid, by their index.
    pub fn arguments_with(&self, data: impl Fn(usize, Type, &[u64]) -> Result<Array>) -> Result<Vec<Array>> {
        for &number in self.given.keys() {
            self.kernel.parameter(Key::Argument(number))?;
        }
        let mut budget = Budget::new(self.memory_limit);
        let uses = LazyCell::new(|| integer_uses(&self.kernel.program, self.dynamic_size));
        let make = |(index, parameter): (usize, &Parameter)| {
            let random = |element: Type, shape: &[u64]| {
                let usage = if element.is_float() { IntegerUse::Data } else { uses[index] };
                match (usage, &parameter.kind) {
                    // A scalar that bounds indices is most often a count, and the largest one tests the most.
                    (IntegerUse::Below(bound), ParameterKind::Scalar(_)) => {
                        Array::from_fn(element, shape, |_| bound.max(2) - 1)
                    }
                    (IntegerUse::Data, _) => data(index, element, shape),
                    _ => self.random(index, usage, element, shape),
                }
            };
            let array = match self.given.get(&parameter.number) {
                Some(spec) => spec.make(element_of(parameter), &mut budget, random),
                None => self.default_spec(parameter).and_then(|spec| spec.make(None, &mut budget, random)),
            };
            array.and_then(|array| conform(array, parameter)).map_err(|error| self.kernel.error_about(parameter, error))
        };
        self.kernel.program.parameters.iter().enumerate().map(make).collect()
    }

    fn random(&self, index: usize, usage: IntegerUse, element: Type, shape: &[u64]) -> Result<Array> {
        let stream = Stream { seed: self.seed, number: self.kernel.program.parameters[index].number };
        Array::random(element, shape, self.draw, usage, stream)
    }

    /// For a parameter that the user left out.
    fn default_spec(&self, parameter: &Parameter) -> Result<Spec> {
        if let ParameterKind::Scalar(ty) = parameter.kind {
            return match self.kernel.push_constant(parameter) {
                Some(constant) => Ok(Spec::Literal(ty, Vec::new(), vec![constant.into()])),
                None if self.random_inputs => Ok(Spec::Random(ty, Vec::new())),
                None => Err(missing(parameter, "a value", &format!("{ty}=1"))),
            };
        }
        let ArrayType { element, shape } = self.buffer_type(parameter)?;
        let is_random = (self.random_inputs && parameter.read) || self.random_outputs;
        Ok(if is_random { Spec::Random(element, shape) } else { Spec::Uninitialized(element, shape) })
    }

    fn buffer_type(&self, parameter: &Parameter) -> Result<ArrayType> {
        if let Some(known) = self.array_types.get(&parameter.number).cloned().or(declared_type(&parameter.kind)) {
            return Ok(known);
        }
        match &parameter.kind {
            ParameterKind::Array { element, shape } => {
                let shape = shape.iter().map(|size| size.unwrap_or(self.dynamic_size)).collect();
                let guess = ArrayType { element: *element, shape };
                if self.random_inputs { Ok(guess) } else { Err(missing(parameter, "a shape", &guess.to_string())) }
            }
            _ if parameter.read || parameter.written => Err(missing(parameter, "a size", "1024xf32=random")),
            _ => Ok(ArrayType { element: Type::I8, shape: vec![0] }),
        }
    }

    /// The push constants, and the scalars and dynamic sizes among `arguments`, that warpcheck chose.
    pub fn choices(&self, arguments: &[Array]) -> Choices {
        let mut chosen = Vec::new();
        for (parameter, array) in self.kernel.program.parameters.iter().zip(arguments) {
            let is_known = self.given.contains_key(&parameter.number)
                || self.array_types.contains_key(&parameter.number)
                || self.kernel.push_constant(parameter).is_some();
            let choice = match &parameter.kind {
                _ if is_known => continue,
                ParameterKind::Scalar(_) => Choice::Scalar(array.clone()),
                kind if has_unknown_size(kind) => Choice::Shape(array.array_type()),
                _ => continue,
            };
            chosen.push(ChosenArgument { name: parameter.name.clone(), choice });
        }
        Choices { constants: self.kernel.chosen_constants().map(<[u32]>::to_vec), arguments: chosen }
    }
}

fn missing(parameter: &Parameter, what: &str, example: &str) -> Error {
    let hint = format!("give it as in `--input {}={example}`", parameter.number);
    Error::invalid(format!("it needs {what}")).hint(hint)
}
