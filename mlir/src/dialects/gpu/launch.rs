//! Kernels, their workgroup and private attributions, and their launches.

use super::{host, launch_bounds, noalias};
use crate::dialects::hardware::hopper::FROM_HOPPER;
use crate::dialects::hardware::hopper::cluster::{self, ClusterId};
use crate::dialects::hardware::{check_target_feature, dynamic_memory};
use crate::dialects::prelude::*;
use crate::dialects::runtime::{descriptor, stream};
use crate::dialects::spirv;
use crate::lower::launch::HostLaunch;
use crate::syntax::{Argument, Definition};
use ir::{Id, Space, Span};

pub const REGION_OPERANDS: &str = "dependencies* gx gy gz bx by bz cx? cy? cz? dynamic_bytes?";
pub const FUNCTION_OPERANDS: &str = "dependencies* gx gy gz bx by bz cx? cy? cz? dynamic_bytes? arguments* stream?";

pub fn parse_module(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    state.set("sym_name", Attr::Keyword(p.symbol_name()?));
    if p.sees("<") {
        p.skip_brackets()?;
    }
    if p.sees("[") {
        state.set("targets", p.attribute()?);
    }
    p.format(state, "region")
}

/// Only its name matters.
pub fn parse_binary(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    state.set("sym_name", Attr::Keyword(p.symbol_name()?));
    while p.on_same_line() && matches!(p.peek(), b'<' | b'{' | b'[') {
        p.skip_brackets()?;
    }
    Ok(())
}

pub fn parse_function(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "symbol signature")?;
    parse_attributions(p, state)?;
    p.format(state, "?kernel:gpu.kernel region")
}

fn parse_attributions(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    for space in ["workgroup", "private"] {
        let buffers = if p.eat(space) { p.list("()", Parser::argument)? } else { Vec::new() };
        if space == "workgroup" {
            state.set("workgroup_attributions", Attr::Int(buffers.len() as i64, None));
        }
        state.arguments.extend(buffers);
    }
    Ok(())
}

/// The names that a `gpu.launch` gives to the ids and the sizes of one level.
#[derive(Default)]
struct LevelNames {
    ids: Vec<Span>,
    sizes: Vec<Span>,
}

/// `(%x, %y, %z) in (%sx = %a, %sy = %b, %sz = %c)`. The operands go to `groups`.
fn parse_level(p: &mut Parser, state: &mut OperationState, groups: [&str; 3]) -> Result<LevelNames> {
    let ids = p.list("()", Parser::value_name)?;
    p.expect("in")?;
    let assignments = p.list("()", Parser::assignment)?;
    for (group, &(_, size)) in groups.iter().zip(&assignments) {
        state.add(group, [size]);
    }
    Ok(LevelNames { ids, sizes: assignments.into_iter().map(|(name, _)| name).collect() })
}

pub fn parse_region(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    host::parse(p, state, "")?;
    let clusters = if p.eat("clusters") { parse_level(p, state, ["cx", "cy", "cz"])? } else { LevelNames::default() };
    p.expect("blocks")?;
    let blocks = parse_level(p, state, ["gx", "gy", "gz"])?;
    p.expect("threads")?;
    let threads = parse_level(p, state, ["bx", "by", "bz"])?;
    let names = [blocks.ids, threads.ids, blocks.sizes, threads.sizes, clusters.ids, clusters.sizes].concat();
    state.arguments.extend(names.into_iter().map(|name| Argument { name, ty: Type::index() }));
    p.format(state, "{ dynamic_shared_memory_size $dynamic_bytes | module ( $module ) | function ( $function ) }*")?;
    parse_attributions(p, state)?;
    p.format(state, "region")
}

pub fn parse_call(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    host::parse(
        p,
        state,
        "{ < $stream : type > }? $kernel { clusters in ( $cx , $cy , $cz ) }? blocks in ( $gx , $gy , $gz ) \
         threads in ( $bx , $by , $bz ) { : type }? { dynamic_shared_memory_size $dynamic_bytes }?",
    )?;
    if p.eat("args") {
        let typed = |p: &mut Parser| {
            let argument = p.operand()?;
            p.expect(":")?;
            let ty = p.ty()?;
            p.check_type(argument, &ty)?;
            Ok(argument)
        };
        state.add("arguments", p.list("()", typed)?);
    }
    p.attributes(state)
}

/// Lowers `gpu.launch`.
pub fn region(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = cx.calls.current().map_or("kernel", |function| function.name);
    launch(cx, op, name, op, |cx| {
        let ids =
            [Id::Workgroup, Id::Thread, Id::GridSize, Id::BlockSize].map(|id| [0, 1, 2].map(|axis| cx.b.id(id(axis))));
        let mut args: Vec<Val> = ids.into_iter().flatten().map(Val::from).collect();
        if op.optional("cx").is_some() {
            for id in [ClusterId::Cluster, ClusterId::Workgroups] {
                for axis in 0..3 {
                    args.push(cluster::id(cx, id(axis))?.into());
                }
            }
        }
        args.extend(buffers(cx, op, args.len())?);
        cx.lower_region(op.region(0)?, &args)?;
        Ok(())
    })
}

/// Lowers `gpu.launch_func`.
pub fn function(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let module = op.required_attr("kernel", |attr| attr.symbol_path()?.first())?;
    if cx.symbols.named(module).any(|symbol| &*symbol.op.name == "gpu.binary") {
        return Err(op.unsupported("of a kernel that is already a binary"));
    }
    let kernel = call::resolve(cx, op, "kernel")?;
    let mut args = cx.values.get_all(op.group("arguments"))?;
    op.require(kernel.is_function(), "needs a kernel with a body")?;
    if let Some(converted) = spirv::converted_kernel(&cx.symbols, &kernel) {
        return launch(cx, op, kernel.name, kernel.op, |cx| spirv::call_kernel(cx, op, &converted, &args));
    }
    if &*kernel.op.name == "llvm.func" {
        args = descriptor::expand_arguments(cx, args, kernel.op.signature()?.inputs)?;
    }
    noalias::checked_launch(cx, kernel.op, args, |cx, mut args| {
        launch(cx, op, kernel.name, kernel.op, |cx| {
            args.extend(attributions(cx, kernel.op)?);
            call::inline(cx, &kernel, &args)?;
            Ok(())
        })
    })
}

/// `kernel` is the op whose attributes may bound the launch.
fn launch<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    name: &str,
    kernel: &Operation,
    body: impl FnOnce(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    let mut size = |name| cx.operands(op).scalar(name).map(|size| cx.b.resize(size, ir::Type::I64, true));
    let grid = [size("gx")?, size("gy")?, size("gz")?];
    let block = [size("bx")?, size("by")?, size("bz")?];
    let dynamic_bytes = op.optional("dynamic_bytes").map(|_| size("dynamic_bytes")).transpose()?;
    let cluster_size = match op.optional("cx") {
        Some(_) => Some([size("cx")?, size("cy")?, size("cz")?]),
        None => None,
    };
    if let Some(size) = cluster_size {
        check_target_feature(cx, op, FROM_HOPPER, "a cluster");
        cluster::check_grid(&mut cx.b, grid, size);
    }
    launch_bounds::check(cx, kernel, grid, block)?;
    let launch = |cx: &mut Lowering<'m>| {
        HostLaunch { name, grid, block, level: Level::Thread, generated: false }.lower(cx, |cx| {
            dynamic_memory::set_size(cx, dynamic_bytes);
            if let Some(size) = cluster_size {
                cluster::set_size(cx, size);
            }
            body(cx)
        })
    };
    let stream = if &*op.name == "gpu.launch_func" { op.optional("stream") } else { None };
    host::without_results(cx, op, |cx| match stream.map(|stream| cx.values.get(stream)).transpose()? {
        Some(Val::Pointer(stream)) => stream::enqueue(cx, stream, launch),
        _ => launch(cx),
    })
}

/// The buffers that a `gpu.func` declares after its arguments. Any other function has none.
pub fn attributions(cx: &mut Lowering, function: &Operation) -> Result<Vec<Val>> {
    buffers(cx, function, function.signature()?.inputs.len())
}

/// Allocates the arguments of the op's region from number `first` on.
fn buffers(cx: &mut Lowering, op: &Operation, first: usize) -> Result<Vec<Val>> {
    let declared = op.region(0)?.blocks.first().and_then(|block| block.args.get(first..)).unwrap_or_default();
    let in_workgroup = op.optional_attr("workgroup_attributions", Attr::int)?.unwrap_or(0);
    let mut memrefs = Vec::new();
    for (i, Definition { id, ty }) in (0..).zip(declared) {
        op.require(ty.is_memref(), "can declare only memrefs as its own memory")?;
        let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
        let space = if i < in_workgroup { Space::Workgroup } else { Space::Private };
        memrefs.push(MemRef::allocate(&mut cx.b, cx.values.name(*id), space, ty.element(), &sizes, false)?.into());
    }
    Ok(memrefs)
}

pub fn dynamic_memory(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = dynamic_memory::buffer(cx)?;
    cx.set_result(op, memref)
}
