//! What the user says about a run.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use warpcheck_ir::{Span, Target, Type};

/// What the user says about a run. Anything left out comes from the IR.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub function: Option<String>,
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub subgroup_size: Option<u32>,
    /// The bytes of dynamic workgroup memory.
    pub shared_bytes: Option<u64>,
    pub target: Option<&'static Target>,
    /// Triton's global scratch memory for each workgroup.
    pub scratch_bytes: Option<u64>,
    /// The arguments that are TMA's tensor maps, by number.
    pub tensor_maps: BTreeMap<u32, TensorMapArgument>,
    /// Stands in for `tensor_maps`, with one for each argument that has the type of a tensor map.
    pub tensor_maps_in_order: Vec<TensorMapArgument>,
    /// The pointer arguments that do not point at the start of an array of their own, by number.
    pub views: BTreeMap<u32, View>,
    /// Where arrays lay in the caller's process, for a kernel that reads pointers to them from memory. A number that no
    /// argument has adds a parameter.
    pub host_addresses: BTreeMap<u32, Range<u64>>,
    /// IREE's push constants.
    pub constants: Option<Vec<u32>>,
    /// The size that push constants come nearest to when `constants` is not given.
    pub dynamic_size: Option<u64>,
    /// The element and the shape of each array that is given, by the number of its argument.
    pub arrays: BTreeMap<u32, (Type, Vec<u64>)>,
    /// The arguments that are given as structs, or as buffers that hold pointers, by their number.
    pub aggregates: BTreeMap<u32, Vec<Field>>,
    /// The arguments of the region that counts an IREE dispatch's workgroups.
    pub workload: Option<Vec<i64>>,
    /// The values that get a probe wherever they are defined.
    pub watched: Vec<Watched>,
    /// The weights of a whole IREE program, by scope. The scope of a parameter that names none is empty.
    pub parameters: BTreeMap<String, Arc<ParameterScope>>,
    /// Whether each dispatch of a whole IREE program gets a `Trace` op on either side.
    pub traces_dispatches: bool,
}

/// A pointer into the array of an argument, which is the same or an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub argument: u32,
    /// In bytes.
    pub offset: u64,
}

/// How a tensor map sees the bytes of its argument. The outermost dimension is first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorMapLayout {
    /// The number of its type in PTX.
    pub element: u32,
    pub sizes: Vec<u64>,
    /// In elements.
    pub strides: Vec<u64>,
}

/// A tensor map that the host makes of the array that is given for its argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TensorMapArgument {
    /// The outermost first.
    pub box_sizes: Vec<u32>,
    /// In bytes, or 0 for none.
    pub swizzle: u32,
    /// Whether a load gives NaN past the edge, and not zeros.
    pub fills_with_nan: bool,
    /// By default, that of the array, which is dense.
    pub layout: Option<TensorMapLayout>,
}

/// A part of an argument. It is a parameter of the program, with the number that [`Parameter::field_number`] gives.
///
/// [`Parameter::field_number`]: warpcheck_ir::Parameter::field_number
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Scalar(Type),
    /// A pointer to a buffer.
    Pointer,
}

/// The bytes of each of IREE's parameters in one scope, by key.
#[derive(Clone, Default)]
pub struct ParameterScope(pub BTreeMap<String, Arc<[u8]>>);

impl fmt::Debug for ParameterScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// Some SSA values of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Watched {
    /// Those with a name such as `%57`. It covers `%57#0` and `%57#1`, each of which may also be named alone.
    Name(String),
    /// Those whose names stand in this part of the text.
    Within(Span),
}
