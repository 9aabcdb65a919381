//! How a whole IREE program is run: its initializers, and the arrays behind its buffer views.

use super::hal::IreeConvention;
use super::iree_host::timeline::Fence;
use super::iree_host::{LATE_STAGE_HINT, type_name};
use super::prelude::*;
use super::util::global;
use crate::entry::{Container, Convention};
use crate::options::Options;
use crate::syntax::{self, Shaped, Symbol, SymbolTable};
use rustc_hash::FxHashSet;
use warpcheck_ir::{Span, Target};

pub struct ProgramConvention;

/// The fences among the entry function's arguments. Its caller would wait for them before it reads a result.
#[derive(Default)]
struct FenceArguments(Vec<Fence>);

impl Convention for ProgramConvention {
    /// That of the first device which a module declares.
    fn target(&self, op: &Operation) -> Option<&'static Target> {
        let globals = op.children().filter(|child| &*child.name == "util.global");
        let mut devices = globals.filter(|global| matches!(global.attr("initial_value"), Some(Attr::Parametric(_))));
        devices.find_map(|device| IreeConvention.target(device))
    }

    fn is_program(&self, cx: &Lowering, function: &Symbol) -> bool {
        let is_private = function.op.attr("sym_visibility").and_then(Attr::text) == Some("private");
        !is_private && is_host_code(cx, function) && !is_harness(function)
    }

    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        if is_kernel(entry) {
            return Ok(());
        }
        if let Some(op) = reachable_ops(&cx.symbols, entry).into_iter().find(|op| is_late_stage(op)) {
            return Err(unknown_op(&op.name).at(op.span).hint(LATE_STAGE_HINT));
        }
        initialize(cx, entry)
    }

    fn level(&self, cx: &Lowering, entry: &Symbol) -> Option<Level> {
        is_host_code(cx, entry).then_some(Level::Host)
    }

    fn argument_type(&self, cx: &Lowering, entry: &Symbol, position: usize) -> Option<Type> {
        let argument = entry.op.regions.first()?.arguments().get(position)?;
        if !matches!(type_name(&argument.ty), "hal.buffer_view" | "hal.buffer") {
            return None;
        }
        let found = imported_type(cx, entry, argument.id, &mut FxHashSet::default());
        Some(match found.or_else(|| declared_type(cx, entry, position)) {
            Some(ty) if ty.is_tensor() => Type::new(TypeKind::Tensor(Shaped::new(ty.shape(), ty.element().clone()))),
            // Nothing reads it, so any bytes will do.
            _ => Type::pointer(0),
        })
    }

    fn argument(&self, cx: &mut Lowering, _: usize, ty: &Type, _: Span) -> Option<Val> {
        if type_name(ty) != "hal.fence" {
            return None;
        }
        let fence = Fence::reached(&mut cx.b);
        cx.dialect_state.get_or_default::<FenceArguments>().0.push(fence);
        Some(fence.into())
    }

    /// A buffer view becomes a tensor, which the host then reads as the caller would.
    fn finish(&self, cx: &mut Lowering, entry: &Symbol, results: &mut [Val]) -> Result<()> {
        for fence in std::mem::take(&mut cx.dialect_state.get_or_default::<FenceArguments>().0) {
            fence.wait(&mut cx.b);
        }
        for (result, ty) in results.iter_mut().zip(entry.op.signature()?.results) {
            if let Val::MemRef(memref) = result
                && type_name(ty).starts_with("hal.buffer")
            {
                *result = cx.buffers.read_only(MemRef::clone(memref)).into();
            }
        }
        Ok(())
    }

    /// Each kernel has its own subgroup size.
    fn record_choices(&self, cx: &Lowering, entry: &Symbol, options: &mut Options) {
        if is_host_code(cx, entry) {
            options.subgroup_size = cx.options.subgroup_size;
        }
    }
}

fn is_kernel(function: &Symbol) -> bool {
    function.parents.iter().any(|parent| IreeConvention.container(parent) == Some(Container::Executable))
}

/// Whether `function` is IREE's host code, at a stage that can be run.
fn is_host_code(cx: &Lowering, function: &Symbol) -> bool {
    if is_kernel(function) {
        return false;
    }
    let ops = reachable_ops(&cx.symbols, function);
    let is_early =
        |op: &Operation| dispatches(op) || op.name.starts_with("hal.tensor.") || op.name.starts_with("stream.tensor.");
    ops.iter().any(|op| is_early(op)) && !ops.iter().any(|op| is_late_stage(op))
}

/// Kernel generators put a `func.func` with one dispatch beside their kernel. IREE's own programs have `util.func`.
fn is_harness(function: &Symbol) -> bool {
    let dispatches = function.op.children().filter(|op| &*op.name == "flow.dispatch").count();
    &*function.op.name == "func.func" && function.name != "main" && dispatches == 1
}

fn dispatches(op: &Operation) -> bool {
    matches!(&*op.name, "flow.dispatch" | "flow.dispatch.region" | "flow.dispatch.workgroups")
        || op.name.starts_with("stream.") && op.name.ends_with(".dispatch")
}

/// Whether `op` is host code of the HAL or the VM stage.
fn is_late_stage(op: &Operation) -> bool {
    const PREFIXES: [&str; 7] = [
        "hal.allocator.",
        "hal.buffer_view.create",
        "hal.command_buffer.",
        "hal.device.memoize",
        "hal.device.queue.",
        "io_parameters.",
        "vm.",
    ];
    PREFIXES.iter().any(|prefix| op.name.starts_with(prefix))
}

/// The ops of a function and of all that it calls.
fn reachable_ops<'a>(symbols: &'a SymbolTable, function: &'a Symbol) -> Vec<&'a Operation> {
    let mut ops = Vec::new();
    let mut called = FxHashSet::default();
    let mut worklist = vec![function.op];
    while let Some(caller) = worklist.pop() {
        caller.walk(&mut |op| {
            ops.push(op);
            if let Some(callee) = callee(symbols, function, op)
                && called.insert(callee.op.span)
            {
                worklist.push(callee.op);
            }
        });
    }
    ops
}

/// The function that `op` calls. It is in the module of `sibling`.
fn callee<'a, 'm>(symbols: &'a SymbolTable<'m>, sibling: &Symbol, op: &Operation) -> Option<&'a Symbol<'m>> {
    if !op.name.ends_with(".call") {
        return None;
    }
    symbols.find(op.attr("callee")?.symbol_path()?, &sibling.parents).filter(|callee| callee.is_function())
}

/// Sets the globals and runs the initializers of the module that `entry` is in, in the order of the text.
fn initialize<'m>(cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
    let siblings: Vec<&Operation> = match entry.parents.last() {
        Some(module) => module.children().collect(),
        None => cx.tree.ops.iter().collect(),
    };
    let as_symbol = |op: &'m Operation| Symbol {
        name: op.symbol().unwrap_or("an initializer"),
        op,
        parents: entry.parents.clone(),
    };
    for &op in siblings.iter().filter(|op| &*op.name == "util.global") {
        cx.b.span = op.span;
        global::initialize(cx, &as_symbol(op))?;
    }
    for &op in siblings.iter().filter(|op| &*op.name == "util.initializer") {
        cx.registry.semantics(op)?;
        cx.b.span = op.span;
        call::inline(cx, &as_symbol(op), &[]).map_err(|error| error.at(op.span))?;
    }
    for &op in siblings.iter().filter(|op| &*op.name == "util.global") {
        cx.b.span = op.span;
        global::protect(cx, &as_symbol(op))?;
    }
    cx.b.span = entry.op.span;
    Ok(())
}

/// The tensor type as which `function`, or one that it calls, imports the buffer view `id`.
fn imported_type(cx: &Lowering, function: &Symbol, id: ValueId, seen: &mut FxHashSet<ValueId>) -> Option<Type> {
    if seen.len() > cx.budget.limits.nesting || !seen.insert(id) {
        return None;
    }
    let mut users = Vec::new();
    function.op.walk(&mut |op| {
        if let Some(position) = op.operands.iter().position(|&operand| operand == id) {
            users.push((op, position));
        }
    });
    users.into_iter().find_map(|(op, position)| match &*op.name {
        "hal.tensor.import" => op.attr("target_encoding")?.ty().cloned(),
        "stream.tensor.import" => op.attr("result_encoding")?.ty().cloned(),
        "hal.tensor.alias" => op.result_type().ok().cloned(),
        "hal.buffer_view.buffer" => imported_type(cx, function, op.results.first()?.id, seen),
        _ => {
            let callee = callee(&cx.symbols, function, op)?;
            imported_type(cx, callee, callee.op.regions[0].arguments().get(position)?.id, seen)
        }
    })
}

/// The type of an argument in the function's reflection data, which outlasts an import that is never used.
fn declared_type(cx: &Lowering, function: &Symbol, position: usize) -> Option<Type> {
    let declaration = function.op.attr("iree.reflection")?.get("iree.abi.declaration")?.text()?;
    let (_, signature) = declaration.split_once('(')?;
    let (arguments, _) = signature.split_once(") -> ")?;
    let text = format!("func.func @declared({arguments})");
    let tree = syntax::parse::parse(&text, &cx.registry.syntax, cx.budget.limits.nesting).ok()?;
    tree.ops.first()?.signature().ok()?.inputs.get(position).cloned()
}
