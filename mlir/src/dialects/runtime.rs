//! Functions that a program declares and a runtime or a device library defines.

use super::prelude::*;

/// Lowers the call `op` of the function `name`, whose arguments are the op's operands. `None` if it is not known.
pub fn call(_cx: &mut Lowering, _op: &Operation, _name: &str) -> Option<Result<()>> {
    None
}
