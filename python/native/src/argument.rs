//! Arrays in Python's memory, and scalars.
//!
//! An array arrives as an address. The package's Python code holds its owner for the whole call, and never passes memory
//! that a kernel writes twice.

use crate::outcome::exception;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString, PyTuple};
use std::collections::BTreeMap;
use std::ptr::NonNull;
use warpcheck::{Array, Buffer, Error, Inputs, Kernel, Key, Parameter, ParameterKind, Result, Type};

pub enum Argument {
    Int(i64),
    Float(f64),
    Memory(Memory),
    /// As `--input` takes it.
    Spec(String),
}

pub struct Memory {
    address: usize,
    bytes: usize,
    element: Type,
    shape: Vec<u64>,
}

impl FromPyObject<'_, '_> for Argument {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Argument> {
        if value.is_instance_of::<PyTuple>() {
            let (address, bytes, name, shape): (usize, usize, String, Vec<u64>) = value.extract()?;
            let unknown = || exception(Error::unsupported(format!("warpcheck has no arrays of {name}")));
            let element = Type::from_name(&name).ok_or_else(unknown)?;
            Ok(Argument::Memory(Memory { address, bytes, element, shape }))
        } else if value.is_instance_of::<PyFloat>() {
            value.extract().map(Argument::Float)
        } else if value.is_instance_of::<PyString>() {
            value.extract().map(Argument::Spec)
        } else {
            value.extract().or_else(|_| value.extract().map(u64::cast_signed)).map(Argument::Int)
        }
    }
}

impl Memory {
    #[allow(unsafe_code)]
    fn buffer(&self) -> Buffer {
        let Some(start) = NonNull::new(self.address as *mut u8) else { return Buffer::filled(Vec::new()) };
        // SAFETY: the Python code vouches for the memory, as the module's header says. No buffer outlives its call.
        unsafe { Buffer::lent(start, self.bytes) }
    }

    /// Brings back what a run left in `array`, where the kernel's layout made it work on a copy.
    pub fn update(&self, array: &Array) -> Result<()> {
        if array.bytes().as_ptr().addr() == self.address {
            return Ok(());
        }
        if array.bytes().len() != self.bytes {
            return Err(Error::unsupported("the kernel packs this array's elements").hint("pass its bytes as uint8"));
        }
        self.buffer().bytes_mut().copy_from_slice(array.bytes());
        Ok(())
    }
}

impl Argument {
    /// A number takes the type of its `parameter`, where that is known.
    pub fn to_array(&self, parameter: Option<&Parameter>) -> Result<Array> {
        let declared = match parameter.map(|parameter| (parameter, &parameter.kind)) {
            Some((_, &ParameterKind::Scalar(ty))) => Some(ty),
            Some((parameter, _)) if matches!(self, Argument::Int(_) | Argument::Float(_)) => {
                return Err(Error::invalid(format!("{} needs an array, not a number", parameter.name)));
            }
            _ => None,
        };
        let float = declared.filter(|ty| ty.is_float());
        match (self, float) {
            (&Argument::Int(value), Some(ty)) => Array::from_values(ty, &[], &[value as f64]),
            (&Argument::Int(value), None) => Array::from_bytes(Type::I64, &[], value.to_le_bytes().into()),
            (&Argument::Float(value), _) => Array::from_values(float.unwrap_or(Type::F32), &[], &[value]),
            (Argument::Memory(memory), _) => {
                Ok(Array::from_buffer(memory.buffer(), memory.element, memory.shape.clone()))
            }
            (Argument::Spec(text), _) => Err(Error::invalid(format!("`{text}` is no array and no number"))),
        }
    }
}

/// The inputs of a job, which copies them for each of its runs.
pub fn inputs(arguments: &BTreeMap<u32, Argument>, kernel: Option<&Kernel>) -> Result<Inputs> {
    let mut inputs = Inputs::new();
    for (&number, argument) in arguments {
        if let Argument::Spec(text) = argument {
            inputs.extend(warpcheck::parse_input(number, text, str::parse)?);
            continue;
        }
        let parameter = kernel.map(|kernel| kernel.parameter(Key::Argument(number))).transpose()?;
        inputs.insert(number, argument.to_array(parameter)?.into());
    }
    Ok(inputs)
}
