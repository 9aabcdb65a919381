//! What IREE's dialects share: a model of its runtime, and pieces of their syntax.
//!
//! | source type | lowered as |
//! |---|---|
//! | `!stream.resource`, `!stream.file`, `!util.buffer` | a [`Resource`] |
//! | `!stream.timepoint`, `!hal.fence` | a task's token, and a cell that holds one: see [`timeline`] |
//! | `!hal.buffer_view`, `!hal.buffer` | a tensor, or the memref of the resource that it was exported from |
//! | `!hal.device` | nothing |

pub mod binding_ranges;
pub mod bitcast;
pub mod constants;
pub mod dispatch;
pub mod encoding;
pub mod resource;
pub mod storage;
pub mod syntax;
pub mod tensors;
pub mod timeline;
mod trace;
pub mod weights;

pub use resource::Resource;

use super::prelude::*;

/// What to do about host code of the stages that warpcheck does not run.
pub const LATE_STAGE_HINT: &str = "host code runs up to `iree-compile --compile-to=executable-targets`; \
                                   at the HAL and VM stages, only the kernels can be run";

/// The name of a dialect's type, such as `hal.fence`.
pub fn type_name(ty: &Type) -> &str {
    ty.other().map_or("", |other| &other.name)
}

/// The parts of a `!iree_tensor_ext.dispatch.tensor<readonly:tensor<…>>`, the type of a binding that holds a tensor.
pub struct DispatchTensor<'a> {
    pub tensor: &'a Type,
    pub is_read_only: bool,
}

impl<'a> DispatchTensor<'a> {
    pub fn of(ty: &'a Type) -> Option<DispatchTensor<'a>> {
        let parameters = ty.other().filter(|other| other.name.ends_with(".dispatch.tensor"))?;
        let (access, tensor) = parameters.fields.0.first()?;
        Some(DispatchTensor { tensor: tensor.ty()?, is_read_only: &**access == "readonly" })
    }
}
