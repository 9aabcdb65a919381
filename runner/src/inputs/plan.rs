//! Decides, for each parameter, where its array comes from.

use super::fields::aggregates_of;
use super::uses::{DEFAULT_SIZE, integer_uses};
use crate::array::{Array, ArrayType, Budget, Draw, IntegerUse, Signs, Spec, Stream, encode};
use crate::diagnostic::{Error, Result};
use crate::engine::{AvoidedFinding, Choice, Choices, ChosenArgument, Settings};
use crate::kernel::{Kernel, Key, Launch, conform, declared_type, element_of, has_unknown_size, is_scalar};
use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use warpcheck_ir::{Parameter, ParameterKind, Type};

/// A float scalar that an assertion or a fast-math flag constrains is guessed as a multiple of this.
pub(super) const FLOAT_UNIT: f64 = 0.25;

/// The arguments that the user gives, by position or binding ordinal.
pub type Inputs = BTreeMap<u32, Spec>;

/// Tells `launch` what lowering needs to know of the inputs: their types and their fields.
pub fn describe_inputs(launch: &mut Launch, inputs: &Inputs) {
    launch.aggregates = aggregates_of(inputs);
    for (number, spec) in inputs {
        let Some(ArrayType { element, shape }) = spec.stated_type() else { continue };
        launch.arrays.insert(*number, (element, shape));
    }
}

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
    pub seed: u64,
    pub memory_limit: u64,
    /// By parameter number, for buffers whose own type does not state their size.
    pub array_types: BTreeMap<u32, ArrayType>,
    pub guessed: GuessedArguments,
}

/// What `guess` has settled, by the index of the parameter.
#[derive(Clone, Default)]
pub(crate) struct GuessedArguments {
    pub shapes: BTreeMap<usize, Vec<u64>>,
    /// A scalar's value, or the bound of an array of indices. Without one, those follow from the sizes.
    pub magnitudes: BTreeMap<usize, u64>,
    pub avoided: Option<AvoidedFinding>,
}

impl<'a> InputPlan<'a> {
    pub fn new(kernel: &'a Kernel, given: &'a Inputs, settings: &Settings) -> InputPlan<'a> {
        InputPlan {
            kernel,
            given,
            random_inputs: given.is_empty(),
            random_outputs: false,
            draw: Draw::Mixed,
            seed: settings.seed,
            memory_limit: settings.sim.memory_limit,
            array_types: BTreeMap::new(),
            guessed: GuessedArguments::default(),
        }
    }

    /// The plan once for each ordinary draw, or just once if nothing in it is random.
    pub fn draws(&self) -> Vec<InputPlan<'a>> {
        let count = if self.is_random() { Draw::ORDINARY.len() } else { 1 };
        let with_draw = |&draw: &Draw| {
            // Random values in the outputs show a store to what should be left alone.
            let random_outputs = self.random_inputs && draw == Draw::Negative;
            InputPlan { draw, random_outputs, ..self.clone() }
        };
        Draw::ORDINARY[..count].iter().map(with_draw).collect()
    }

    /// Its draw, unless all arguments are given.
    pub fn random_draw(&self) -> Option<Draw> {
        self.is_random().then_some(self.draw)
    }

    pub fn has_guessed_shapes(&self) -> bool {
        !self.guessed.shapes.is_empty()
    }

    fn is_random(&self) -> bool {
        self.random_types().iter().any(Option::is_some)
    }

    /// For each parameter, the type of its array if that is random.
    pub fn random_types(&self) -> Vec<Option<ArrayType>> {
        let random_type = |index: usize| match self.spec(index).ok()?.as_ref() {
            Spec::Random(element, shape) => Some(ArrayType { element: *element, shape: shape.clone() }),
            _ => None,
        };
        (0..self.kernel.program.parameters.len()).map(random_type).collect()
    }

    /// What each parameter's integers are used for, whatever the sizes.
    pub fn integer_uses(&self) -> Vec<IntegerUse> {
        integer_uses(&self.kernel.program, |_, _| DEFAULT_SIZE)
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
        let parameters = &self.kernel.program.parameters;
        let about = |index: usize, error| self.kernel.error_about(&parameters[index], error);

        // Random indices depend on the other arrays' sizes, so random arrays start as placeholders.
        let mut budget = Budget::new(self.memory_limit);
        let mut arguments = Vec::new();
        let mut random = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let placeholder = |element, shape: &[u64]| {
                random.push(index);
                Ok(Array::placeholder(element, shape))
            };
            let array = self.spec(index).and_then(|spec| spec.make(element_of(parameter), &mut budget, placeholder));
            arguments.push(array.map_err(|error| about(index, error))?);
        }
        let shapes: Vec<Vec<u64>> = arguments.iter().map(|array| array.shape().to_vec()).collect();
        let size_of = |index: usize, axis: usize| shapes[index].get(axis).copied().unwrap_or(DEFAULT_SIZE);
        let uses = LazyCell::new(|| integer_uses(&self.kernel.program, size_of));
        for index in random {
            let element = arguments[index].element();
            let shape = &shapes[index];
            let is_scalar = is_scalar(&parameters[index]);
            let usage = if element.is_float() && !is_scalar { IntegerUse::Data } else { uses[index] };
            let array = match self.narrowed(index, usage, element) {
                IntegerUse::Data => data(index, element, shape),
                usage if is_scalar && let Some(value) = self.scalar(index, usage, element) => {
                    Array::from_fn(element, shape, |_| value)
                }
                usage => self.random(index, usage, element, shape),
            };
            arguments[index] = array.map_err(|error| about(index, error))?;
        }
        let conform = |(index, array)| conform(array, &parameters[index]).map_err(|error| about(index, error));
        arguments.into_iter().enumerate().map(conform).collect()
    }

    /// `usage`, as the draw and the guess change it.
    fn narrowed(&self, index: usize, usage: IntegerUse, element: Type) -> IntegerUse {
        match usage {
            IntegerUse::Count => usage,
            _ if element.is_float() => IntegerUse::Data,
            IntegerUse::Below(_) if self.draw == Draw::WildIndices => IntegerUse::Unbounded,
            IntegerUse::Below(_) if let Some(&bound) = self.guessed.magnitudes.get(&index) => IntegerUse::Below(bound),
            _ => usage,
        }
    }

    /// The bits of a scalar that is the same in every draw.
    fn scalar(&self, index: usize, usage: IntegerUse, element: Type) -> Option<u64> {
        let is_float = |parameter: &&Parameter| matches!(parameter.kind, ParameterKind::Scalar(Type::Float(_)));
        let earlier_floats = self.kernel.program.parameters[..index].iter().filter(is_float);
        let default = match usage {
            // A scalar that bounds indices is most often a count, and the largest one tests the most.
            IntegerUse::Below(bound) => bound.saturating_sub(1).max(1),
            // They differ, so that none cancels another.
            IntegerUse::Count if element.is_float() => 2 + earlier_floats.count() as u64,
            IntegerUse::Count => DEFAULT_SIZE,
            IntegerUse::Data | IntegerUse::Divisor | IntegerUse::Unbounded => return None,
        };
        let magnitude = self.guessed.magnitudes.get(&index).copied().unwrap_or(default);
        Some(match element {
            Type::Float(_) => encode(element, magnitude as f64 * FLOAT_UNIT),
            _ => magnitude.min((element.mask() >> 1).max(1)),
        })
    }

    fn random(&self, index: usize, usage: IntegerUse, element: Type, shape: &[u64]) -> Result<Array> {
        let parameters = &self.kernel.program.parameters;
        let stream = Stream { seed: self.seed, number: parameters[index].number };
        let is_read_float = |it: &&Parameter| it.read && element_of(it).is_some_and(Type::is_float);
        let draw = match self.draw {
            Draw::Infinities { argument } if argument != stream.number => Draw::Mixed,
            Draw::Large { signs: Signs::Alternating, limit } => {
                let is_odd = parameters[..index].iter().filter(is_read_float).count() % 2 == 1;
                Draw::Large { signs: if is_odd { Signs::Negative } else { Signs::Positive }, limit }
            }
            draw => draw,
        };
        Array::random(element, shape, draw, usage, stream)
    }

    fn spec(&self, index: usize) -> Result<Cow<'a, Spec>> {
        match self.given.get(&self.kernel.program.parameters[index].number) {
            Some(spec) => Ok(Cow::Borrowed(spec)),
            None => self.default_spec(index).map(Cow::Owned),
        }
    }

    /// For a parameter that the user left out.
    fn default_spec(&self, index: usize) -> Result<Spec> {
        let parameter = &self.kernel.program.parameters[index];
        if let ParameterKind::Scalar(ty) = parameter.kind {
            return match self.kernel.push_constant(parameter) {
                Some(constant) => Ok(Spec::Literal(ty, Vec::new(), vec![constant.into()])),
                None if self.random_inputs => Ok(Spec::Random(ty, Vec::new())),
                None => Err(missing(parameter, "a value", &format!("{ty}=1"))),
            };
        }
        let ArrayType { element, shape } = self.buffer_type(index)?;
        let is_random = (self.random_inputs && parameter.read) || self.random_outputs;
        Ok(if is_random { Spec::Random(element, shape) } else { Spec::Uninitialized(element, shape) })
    }

    fn buffer_type(&self, index: usize) -> Result<ArrayType> {
        let parameter = &self.kernel.program.parameters[index];
        if let Some(known) = self.array_types.get(&parameter.number).cloned().or(declared_type(&parameter.kind)) {
            return Ok(known);
        }
        match &parameter.kind {
            ParameterKind::Array { element, shape } => {
                let default = || shape.iter().map(|size| size.unwrap_or(DEFAULT_SIZE)).collect();
                let shape = self.guessed.shapes.get(&index).cloned().unwrap_or_else(default);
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
        Choices {
            constants: self.kernel.chosen_constants().map(<[u32]>::to_vec),
            arguments: chosen,
            avoided: self.guessed.avoided,
        }
    }
}

fn missing(parameter: &Parameter, what: &str, example: &str) -> Error {
    let hint = format!("give it as in `--input {}={example}`", parameter.number);
    Error::invalid(format!("it needs {what}")).hint(hint)
}
