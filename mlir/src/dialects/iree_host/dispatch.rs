//! Runs a kernel of an executable for the host, at whatever stage of compilation the kernel is.

use super::{DispatchTensor, LATE_STAGE_HINT};
use crate::dialects::CONVENTIONS;
use crate::dialects::prelude::*;
use crate::entry;
use crate::syntax::{Definition, Symbol};
use warpcheck_ir::{Block, FindingKind, If, Inst, Launch, Op};

/// What the host passes to a kernel.
#[derive(Clone, Default)]
pub struct Dispatch {
    /// The arguments of the export's region that counts workgroups.
    pub workload: Values,
    pub bindings: Vec<Binding>,
    /// The operands that are numbers. From the `stream` stage on, these are the push constants.
    pub constants: Vec<Val>,
}

#[derive(Clone)]
pub struct Binding {
    pub start: Pointer,
    pub read_only: bool,
    /// Before the `stream` stage a binding is a tensor, which this memory holds.
    pub tensor: Option<MemRef>,
}

/// The dispatch whose kernel is being lowered.
#[derive(Default)]
struct Active(Option<Dispatch>);

/// The dispatch whose kernel is being lowered. `None` if a kernel is run by itself.
pub fn active<'a>(cx: &'a Lowering) -> Option<&'a Dispatch> {
    cx.dialect_state.get::<Active>()?.0.as_ref()
}

/// An export of an executable, with its function.
pub struct Export<'m> {
    symbol: Symbol<'m>,
    pub function: Symbol<'m>,
}

impl<'m> Export<'m> {
    /// The one that `op` dispatches. If it names one for each of several targets, this takes the first.
    pub fn of(cx: &Lowering<'m>, op: &Operation) -> Result<Export<'m>> {
        let path = op.required_attr("entry_points", |attr| attr.array()?.first()?.symbol_path())?;
        let undefined = || Error::invalid(format!("`@{}` is not defined", path.join("::@")));
        let (name, outer) = path.split_last().ok_or_else(undefined)?;
        let container = cx.symbols.find(outer, cx.calls.scope()).ok_or_else(undefined)?;
        cx.registry.semantics(container.op)?;
        Export::named(cx, container.op, name)?.ok_or_else(undefined)
    }

    fn named(cx: &Lowering<'m>, container: &'m Operation, name: &str) -> Result<Option<Export<'m>>> {
        let is_inside = |symbol: &&Symbol| symbol.parents.iter().any(|parent| std::ptr::eq(*parent, container));
        let aliased = container.children().find(|op| op.attr("alias").and_then(Attr::text) == Some(name));
        let name = aliased.and_then(Operation::symbol).unwrap_or(name);
        let Some(symbol) = cx.symbols.named(name).filter(is_inside).find(|symbol| symbol.op.name.ends_with(".export"))
        else {
            return Ok(None);
        };
        cx.registry.semantics(symbol.op)?;
        let name = symbol.op.attr("function_ref").and_then(Attr::text).unwrap_or(name);
        let Some(function) = cx.symbols.named(name).filter(is_inside).find(|symbol| symbol.op.name.ends_with(".func"))
        else {
            let message = format!("warpcheck cannot run `@{name}`, whose executable holds no code for it");
            return Err(Error::unsupported(message).hint(LATE_STAGE_HINT));
        };
        cx.registry.semantics(function.op)?;
        function.op.require(function.is_function(), "is dispatched, and has no body")?;
        Ok(Some(Export { symbol: symbol.clone(), function: function.clone() }))
    }

    /// Whether the kernel still takes tensors, and not bytes.
    pub fn takes_tensors(&self) -> bool {
        self.arguments().iter().any(|argument| DispatchTensor::of(&argument.ty).is_some())
    }

    fn arguments(&self) -> &'m [Definition] {
        self.function.op.regions[0].arguments()
    }
}

impl Dispatch {
    /// Runs the export's kernel, or that of its fallback where the export's condition does not hold.
    pub fn lower<'m>(&self, cx: &mut Lowering<'m>, export: &Export<'m>) -> Result<()> {
        if cx.execution.level != Level::Host || active(cx).is_some() {
            return Err(Error::invalid("only host code can dispatch a kernel"));
        }
        if cx.options.grid.is_some() || cx.options.block.is_some() {
            let error =
                Error::invalid("a whole program states the launch of each kernel, so --grid and --block do not apply");
            return Err(error.hint("pick one kernel with --function"));
        }
        let op = export.symbol.op;
        let Some(fallback) = op.optional_attr("condition_fallback", Attr::text)? else { return self.run(cx, export) };
        let container = export.symbol.parents.last().expect("an export is inside its container");
        let fallback =
            Export::named(cx, container, fallback)?.ok_or_else(|| op.invalid("has a fallback that is not defined"))?;
        let holds = self.condition(cx, op)?;
        control::branch(cx, holds, |cx, holds| {
            cx.nested(|cx| if holds { self.run(cx, export) } else { self.lower(cx, &fallback) })?;
            Ok(Vec::new())
        })?;
        Ok(())
    }

    /// Lowers the export's region that says whether it suits the workload.
    fn condition(&self, cx: &mut Lowering, export: &Operation) -> Result<Value> {
        let results = lower_workload_region(cx, export, 1, &self.workload)?;
        match results.as_deref() {
            Some(&[holds]) if cx.b.type_of(holds) == ir::Type::BOOL => Ok(holds),
            _ => Err(export.invalid("has a fallback, and no condition that fits the workload")),
        }
    }

    fn run<'m>(&self, cx: &mut Lowering<'m>, export: &Export<'m>) -> Result<()> {
        let arguments = self
            .arguments(export.arguments())
            .map_err(|error| error.label(cx.b.span, "").label(export.function.op.span, "the kernel"))?;
        *cx.dialect_state.get_or_default() = Active(Some(self.clone()));
        let span = cx.b.span;
        cx.b.begin_block();
        entry::dispatch(cx, CONVENTIONS, &export.function, &arguments)
            .map_err(|error| error.at(export.function.op.span))?;
        let mut code = cx.b.end_block(&[]);
        cx.b.span = span;
        *cx.dialect_state.get_or_default() = Active(None);
        name_dispatch(&mut cx.b, &mut code, export.function.name);
        if !cx.options.traces_dispatches {
            append_unless_empty(&mut cx.b, code);
            return Ok(());
        }
        let [before, after] = super::trace::markers(&mut cx.b, self, export.function.name, &code)?;
        cx.b.effect(before);
        append_unless_empty(&mut cx.b, code);
        cx.b.effect(after);
        Ok(())
    }

    /// The values of a kernel's arguments. Bindings and constants each come in their own order. A kernel with no
    /// arguments asks for them by ordinal.
    pub fn arguments(&self, declared: &[Definition]) -> Result<Vec<Val>> {
        let is_binding = |ty: &Type| ty.scalar_count().is_none();
        let binding_count = declared.iter().filter(|argument| is_binding(&argument.ty)).count();
        let constant_count = declared.len() - binding_count;
        if !declared.is_empty() && (binding_count, constant_count) != (self.bindings.len(), self.constants.len()) {
            return Err(Error::invalid(format!(
                "the dispatch passes {} bindings and {} constants, and its kernel takes {binding_count} and {constant_count}",
                self.bindings.len(),
                self.constants.len(),
            )));
        }
        let mut bindings = self.bindings.iter();
        let mut constants = self.constants.iter();
        let value = |argument: &Definition| {
            if !is_binding(&argument.ty) {
                return constants.next().cloned();
            }
            let binding = bindings.next()?;
            let tensor = binding.tensor.clone().filter(|_| DispatchTensor::of(&argument.ty).is_some());
            Some(tensor.map_or(binding.start.into(), Val::from))
        };
        Ok(declared.iter().filter_map(value).collect())
    }
}

/// Lowers the export's region that returns this many `results`. `None` if it has none, or if the region needs more than
/// the `workload` holds.
pub fn lower_workload_region(
    cx: &mut Lowering,
    export: &Operation,
    results: usize,
    workload: &[Value],
) -> Result<Option<Vec<Value>>> {
    let returns = |block: &crate::syntax::Block| block.ops.last().is_some_and(|end| end.operands.len() == results);
    let Some(region) = export.regions.iter().find(|region| region.blocks.last().is_some_and(returns)) else {
        return Ok(None);
    };
    let mut workload = workload.iter();
    let mut arguments = Vec::new();
    for argument in region.arguments() {
        // The argument that is no number is the device.
        let Ok(ty) = argument.ty.scalar() else {
            arguments.push(Val::Token);
            continue;
        };
        let size = match workload.next() {
            Some(&size) => size,
            None if export.uses(argument.id) => return Ok(None),
            None => cx.b.index(0),
        };
        arguments.push(cx.b.bits(size, 0, ty).into());
    }
    Ok(Some(Val::flatten(&cx.lower_region(region, &arguments)?)))
}

/// Ties the launches in `code` to the current dispatch, so that findings name its kernel, `name`.
///
/// The host makes some checks for the kernel, such as those on the sizes of its tensors. Each is wrapped in a launch of
/// one thread, which runs only if the check fails, so that its finding names the kernel too.
fn name_dispatch(b: &mut Builder, code: &mut Block, name: &str) {
    for inst in &mut code.insts {
        match &mut inst.op {
            Op::Launch(launch) => launch.dispatch = Some(b.span),
            &mut Op::Check { failed, kind, .. } if kind != FindingKind::Assertion => {
                let one = [b.index(1); 3];
                let body = Block { insts: vec![inst.clone()], ..Block::default() };
                let dispatch = Some(b.span);
                let launch = Launch {
                    name: name.into(),
                    grid: one,
                    block: one,
                    subgroup_size: 1,
                    generated: true,
                    dispatch,
                    body,
                };
                let launch = Inst { op: Op::Launch(Box::new(launch)), ..inst.clone() };
                let then = Block { insts: vec![launch], ..Block::default() };
                inst.op = Op::If(Box::new(If { condition: failed, then, otherwise: Block::default() }));
            }
            op => {
                for inner in op.blocks_mut() {
                    name_dispatch(b, inner, name);
                }
            }
        }
    }
}

/// Appends the code of a dispatch. IREE's runtime skips a launch of no workgroups, which a driver would reject.
fn append_unless_empty(b: &mut Builder, mut code: Block) {
    let launch = code.insts.pop_if(|inst| matches!(&inst.op, Op::Launch(launch) if !launch.generated));
    b.append(code);
    let Some(inst) = launch else { return };
    let Op::Launch(launch) = &inst.op else { unreachable!("only a launch is popped") };
    let workgroups = indexing::product(b, &launch.grid);
    let is_empty = b.equals(workgroups, 0);
    b.branch(is_empty, Block::default(), Block { insts: vec![inst], ..Block::default() });
}
