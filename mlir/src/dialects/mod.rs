//! The dialects. Each has a table with a row for each of its ops, and the functions that the rows name.
//! One whose functions can be run as kernels also has a [`crate::entry::Convention`].
//!
//! A few modules have no ops of their own, and hold what several dialects share:
//!
//! | module | holds |
//! |---|---|
//! | `assembly` | the operands and constraints of inline assembly |
//! | `distribution` | how far code has been distributed over workgroups and threads |
//! | `hardware` | the instructions of the chips, which several dialects spell |
//! | `iree_host` | IREE's runtime: dispatches, resources, timepoints and encodings |
//! | `iree_intrinsic` | IREE's names for matrix instructions, and their layouts |
//! | `iree_program` | the convention for running a whole IREE program |
//! | `properties` | the properties that each op may have |
//! | `ptx` | inline PTX |
//! | `runtime` | library functions and intrinsics that have no body in the file |

pub mod affine;
pub mod amdgpu;
pub mod arith;
mod assembly;
pub mod asynchronous;
pub mod bufferization;
pub mod builtin;
pub mod cf;
pub mod check;
pub mod complex;
pub mod distribution;
pub mod flow;
pub mod forall;
pub mod func;
pub mod gpu;
pub mod hal;
pub mod hardware;
pub mod index;
pub mod inner_tiled;
pub mod iree_codegen;
pub mod iree_encoding;
pub mod iree_gpu;
pub mod iree_host;
pub mod iree_intrinsic;
pub mod iree_linalg_ext;
pub mod iree_program;
pub mod iree_tensor_ext;
pub mod iree_vector_ext;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod nvgpu;
pub mod nvvm;
mod properties;
pub mod ptx;
pub mod rocdl;
pub mod runtime;
pub mod scf;
pub mod spirv;
pub mod stream;
pub mod tensor;
pub mod torch;
pub mod triton;
pub mod util;
pub mod vector;

/// What nearly every dialect needs.
pub mod prelude {
    pub use super::{custom, declaration, op, registry, terminator};
    pub use crate::lower::vector::{Vector, set_vector_results, vector_result_type};
    pub use crate::lower::{
        Level, LowerFn, Lowering, MemRef, OpDef, Pointer, Tensor, Val, alignment, arrays, call, constant, control,
        host_addresses, indexing, lower_elementwise, lower_elementwise_on, lower_integer_elementwise,
        lower_integer_elementwise_on, mixed_indices, parallel, prologue, promises, refusal, shared_window, stack,
        tasks, team,
    };
    pub use crate::syntax::{
        Attr, DYNAMIC, MemorySpace, Operation, OperationState, Parser, Type, TypeKind, ValueId, unknown_op,
    };
    pub use warpcheck_ir::{self as ir, Binary, Builder, Compare, Error, Result, Unary, Value, Values};
}

/// Short names for the IR's commonest types.
pub mod scalars {
    use warpcheck_ir::Type;

    pub const BOOL: Type = Type::BOOL;
    pub const I8: Type = Type::I8;
    pub const I16: Type = Type::I16;
    pub const I32: Type = Type::I32;
    pub const I64: Type = Type::I64;
    pub const F32: Type = Type::F32;
    pub const F64: Type = Type::F64;
}

use crate::entry::Conventions;
use crate::lower::{BranchFn, LowerFn, OpDef, Registry, Semantics};
use crate::syntax::{CustomForm, ParseFn, PropertyRow};
use std::sync::LazyLock;

static TABLES: &[&[OpDef]] = &[
    affine::OPS,
    amdgpu::OPS,
    arith::OPS,
    asynchronous::OPS,
    bufferization::OPS,
    builtin::OPS,
    cf::OPS,
    check::OPS,
    complex::OPS,
    flow::OPS,
    forall::OPS,
    func::OPS,
    gpu::OPS,
    hal::OPS,
    hal::host::OPS,
    index::OPS,
    inner_tiled::OPS,
    iree_codegen::OPS,
    iree_encoding::OPS,
    iree_gpu::OPS,
    iree_linalg_ext::OPS,
    iree_tensor_ext::OPS,
    iree_vector_ext::OPS,
    linalg::OPS,
    llvm::OPS,
    llvm::intrinsics::OPS,
    math::OPS,
    memref::OPS,
    nvgpu::OPS,
    nvgpu::hopper::OPS,
    nvvm::OPS,
    nvvm::hopper::OPS,
    rocdl::OPS,
    scf::OPS,
    stream::asynchronous::OPS,
    stream::commands::OPS,
    stream::parameters::OPS,
    stream::resources::OPS,
    stream::tensors::OPS,
    stream::timepoints::OPS,
    tensor::OPS,
    torch::OPS,
    triton::OPS,
    triton::amd::OPS,
    triton::nvidia::OPS,
    triton::per_thread::OPS,
    util::OPS,
    vector::OPS,
];

static PROPERTIES: &[&[PropertyRow]] = &[properties::OBEYED, properties::HINTS];

/// The hint for an op of a dialect that is supported only in part.
static HINTS: &[(&str, &str)] = &[
    ("io_parameters", iree_host::LATE_STAGE_HINT),
    ("torch", "lower it with torch-mlir first"),
    ("ttng", "Blackwell's tensor memory and TMA gathers are not modelled: check the `.ttir`, or compile for sm_90"),
    ("vm", iree_host::LATE_STAGE_HINT),
];

/// In order of precedence. The last infers the level of a function that no dialect marks as a kernel.
pub static CONVENTIONS: Conventions = Conventions(&[
    &spirv::SpirvConvention,
    &triton::TritonConvention,
    &gpu::GpuConvention,
    &iree_program::ProgramConvention,
    &hal::IreeConvention,
    &triton::CompiledTritonConvention,
    &nvvm::NvvmConvention,
    &rocdl::RocdlConvention,
    &llvm::LlvmConvention,
    &torch::TorchConvention,
    &spirv::TargetEnvironment,
    &distribution::InferredLevel,
]);

pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let mut registry = Registry::new(&[TABLES, spirv::TABLES].concat(), PROPERTIES, HINTS);
        registry.syntax.renamed = triton::RENAMED;
        registry
    });
    &REGISTRY
}

/// An op whose custom form is a format. See [`crate::syntax::OpSyntax`] for the first three columns.
pub const fn op(name: &'static str, operands: &'static str, format: &'static str, lower: LowerFn) -> OpDef {
    OpDef::new(name, operands, CustomForm::Format(format), Semantics::Lower(lower))
}

/// An op whose custom form needs a hand-written parser.
pub const fn custom(name: &'static str, operands: &'static str, parse: ParseFn, lower: LowerFn) -> OpDef {
    OpDef::new(name, operands, CustomForm::Parser(parse), Semantics::Lower(lower))
}

pub const fn declaration(name: &'static str, operands: &'static str, format: &'static str) -> OpDef {
    OpDef::new(name, operands, CustomForm::Format(format), Semantics::Declaration)
}

/// An op like `scf.yield %a, %b : f32, f32`.
pub const fn terminator(name: &'static str) -> OpDef {
    OpDef::new(name, "values*", CustomForm::Format("{ $values : types($values) }?"), Semantics::Terminator)
}

/// A terminator with successors.
pub const fn branch(name: &'static str, operands: &'static str, format: &'static str, jump: BranchFn) -> OpDef {
    OpDef::new(name, operands, CustomForm::Format(format), Semantics::Branch(jump))
}

#[cfg(test)]
mod tests {
    /// Building the registry also checks that no op is defined twice.
    #[test]
    fn every_format_compiles_and_reads_every_operand() {
        super::registry().syntax.check_formats();
    }
}
