//! What a traced run shows of each of IREE's dispatches.

use crate::{Type, Value};
use std::sync::Arc;

/// Stands before and after the code of a dispatch. Its operands are in the order of its fields.
#[derive(Clone, Debug)]
pub struct Trace {
    pub kernel: Arc<str>,
    /// Whether it stands after.
    pub has_run: bool,
    pub workload: Vec<Value>,
    pub constants: Vec<Value>,
    pub bindings: Vec<TracedBinding>,
}

#[derive(Clone, Copy, Debug)]
pub struct TracedBinding {
    /// A buffer, and the offset of the binding's bytes there, and a size that covers them.
    pub range: [Value; 3],
    /// Whether those bytes are one tensor, and not a pool that may hold several.
    pub is_tensor: bool,
    /// The type that the kernel stores there, if it stores.
    pub stored: Option<Type>,
}
