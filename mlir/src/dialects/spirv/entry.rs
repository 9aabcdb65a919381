//! How a `spirv.func` is run as a kernel.

use super::types::PointerType;
use super::{attributes, environment, variables};
use crate::dialects::hal;
use crate::dialects::prelude::*;
use crate::entry::{Container, Convention, launch_sizes};
use crate::syntax::{Symbol, SymbolTable};
use ir::Span;

/// Execution modes that advise a compiler, or that ask for what warpcheck always does.
const NEUTRAL_MODES: &[&str] = &[
    "ContractionOff",
    "DenormPreserve",
    "LocalSizeHint",
    "LocalSizeHintId",
    "MaximallyReconvergesKHR",
    "RoundingModeRTE",
    "SignedZeroInfNanPreserve",
    "SubgroupUniformControlFlowKHR",
    "VecTypeHint",
];

pub struct SpirvConvention;

impl Convention for SpirvConvention {
    fn container(&self, op: &Operation) -> Option<Container> {
        (&*op.name == "spirv.module").then_some(Container::DeviceModule)
    }

    fn replacement<'m>(&self, symbols: &SymbolTable<'m>, function: &Symbol) -> Option<Symbol<'m>> {
        converted_kernel(symbols, function)
    }

    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        check_function(cx, entry)?;
        for (position, argument) in (0..).zip(&entry.op.region(0)?.blocks[0].args) {
            if let Some(ty) = bound_type(&argument.ty) {
                variables::binding(cx, entry.op, position, ty, cx.tree.values[argument.id.index()].name)?;
            }
        }
        if is_spirv(entry)
            && let Some(block) = cx.options.block.or(self.block(cx, entry)?)
        {
            environment::check_block(cx, entry, block);
        }
        Ok(())
    }

    /// A function that returns a value cannot be an entry point, and is run once like a `func.func`.
    fn level(&self, _: &Lowering, entry: &Symbol) -> Option<Level> {
        (is_spirv(entry) && entry.op.signature().ok()?.results.is_empty()).then_some(Level::Thread)
    }

    fn subgroup_size(&self, _: &Lowering, entry: &Symbol) -> Option<i64> {
        execution_mode(entry, "SubgroupSize")?.array()?.first()?.int()
    }

    fn block(&self, cx: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        let Some(constants) = execution_mode(entry, "LocalSizeId").and_then(Attr::array) else {
            return launch_sizes(execution_mode(entry, "LocalSize"));
        };
        let value_of =
            |constant: &Attr| cx.symbols.find(constant.symbol_path()?, &entry.parents)?.op.attr("default_value")?.int();
        let sizes = constants.iter().map(value_of).collect::<Option<Vec<_>>>();
        let sizes = sizes.ok_or_else(|| Error::invalid("`LocalSizeId` needs specialization constants"))?;
        launch_sizes(Some(&Attr::of_ints(sizes)))
    }

    fn argument(&self, cx: &mut Lowering, position: usize, ty: &Type, span: Span) -> Option<Val> {
        bound_type(ty).map(|_| hal::binding_start(cx, position as u32, span).into())
    }
}

/// What an argument points to, if it is a buffer. It is then the binding of its position, as `spirv-lower-abi-attrs`
/// later makes it.
fn bound_type(argument: &Type) -> Option<&Type> {
    let ty = PointerType::of(argument)?;
    matches!(ty.storage_class, "StorageBuffer" | "Uniform" | "CrossWorkgroup" | "UniformConstant").then_some(ty.pointee)
}

/// The `spirv.func` that `convert-gpu-to-spirv` has made of a kernel. Its module lies beside the kernel's, or inside it.
pub fn converted_kernel<'m>(symbols: &SymbolTable<'m>, function: &Symbol) -> Option<Symbol<'m>> {
    let module = function.parents.last().filter(|parent| &*parent.name == "gpu.module")?;
    let converted_name = format!("__spv__{}", module.symbol()?);
    let is_conversion = |other: &&Symbol| {
        is_spirv(other) && other.parents.last().and_then(|parent| parent.symbol()) == Some(&converted_name)
    };
    symbols.named(function.name).find(is_conversion).cloned()
}

/// Refuses a function whose attributes or execution modes warpcheck does not obey.
pub fn check_function(cx: &Lowering, function: &Symbol) -> Result<()> {
    attributes::check_body(function.op)?;
    for declaration in declarations(function) {
        cx.registry.semantics(declaration)?;
        check_declaration(declaration)?;
    }
    Ok(())
}

fn is_spirv(function: &Symbol) -> bool {
    &*function.op.name == "spirv.func"
}

/// The entry points and execution modes of the function.
fn declarations<'m>(function: &Symbol<'m>) -> impl Iterator<Item = &'m Operation> {
    let siblings = function.parents.last().filter(|_| is_spirv(function)).into_iter().flat_map(|op| op.children());
    siblings.filter(|op| op.attr("fn").and_then(Attr::text) == Some(function.name))
}

fn check_declaration(op: &Operation) -> Result<()> {
    if &*op.name == "spirv.EntryPoint" {
        return match op.keyword("execution_model")? {
            "GLCompute" | "Kernel" => Ok(()),
            model => Err(op.unsupported(format!("with the execution model `{model}`"))),
        };
    }
    match op.keyword("execution_mode")? {
        "LocalSize" | "LocalSizeId" | "SubgroupSize" => Ok(()),
        mode if NEUTRAL_MODES.contains(&mode) => Ok(()),
        mode => Err(op.unsupported(format!("with the mode `{mode}`"))),
    }
}

/// The values of the function's execution mode `name`.
fn execution_mode<'m>(function: &Symbol<'m>, name: &str) -> Option<&'m Attr> {
    declarations(function).find(|op| op.attr("execution_mode").and_then(Attr::keyword) == Some(name))?.attr("values")
}
