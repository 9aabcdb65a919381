//! Launches an entry function that is a kernel, as the user or the IR says.

use super::{Container, Conventions};
use crate::lower::launch::{DEFAULT_BLOCK, constant_sizes, kernel_body};
use crate::lower::{Execution, GridSource, Level, Lowering, OpenLaunch, Val, call};
use crate::syntax::Symbol;
use warpcheck_ir::{self as ir, Error, Expr, Id, Launch, Op, Result, Target, Value};

/// Sets the target, the subgroup size and the stated workgroup size. Host code needs them too, for its launches.
pub fn configure(cx: &mut Lowering, conventions: Conventions, entry: &Symbol) -> Result<()> {
    cx.execution.target = cx.options.target.or_else(|| stated_target(cx, conventions, entry));
    cx.execution.subgroup_size = subgroup_size(cx, conventions, entry)?;
    cx.execution.shared_bytes =
        cx.options.shared_bytes.or_else(|| conventions.first(|convention| convention.shared_bytes(entry)));
    let stated = conventions.try_first(|convention| convention.block(cx, entry))?;
    let mut block = cx.options.block.or(stated);
    // IR that has lost its workgroup size has lost its subgroup size too, and the default may be wrong for it.
    if block.is_none() && knows_subgroup_size(cx) {
        block = conventions.first(|convention| convention.inferred_block(cx, entry));
    }
    cx.execution.stated_block = block;
    Ok(())
}

/// The target of the function, of the nearest op around it that has one, or of any device module.
fn stated_target(cx: &Lowering, conventions: Conventions, entry: &Symbol) -> Option<&'static Target> {
    let symbols = cx.symbols.all.iter().map(|symbol| symbol.op);
    let device_modules = symbols.filter(|op| conventions.container(op) == Some(Container::DeviceModule));
    entry.scopes().chain(device_modules).find_map(|op| conventions.first(|convention| convention.target(op)))
}

fn subgroup_size(cx: &Lowering, conventions: Conventions, entry: &Symbol) -> Result<u32> {
    let given = cx.options.subgroup_size.map(i64::from);
    let stated = given.or_else(|| conventions.first(|convention| convention.subgroup_size(cx, entry)));
    let usual = cx.execution.target.map_or(32, |target| target.subgroup_sizes[0]);
    match stated.unwrap_or(usual.into()) {
        size @ (1 | 2 | 4 | 8 | 16 | 32 | 64) => Ok(size as u32),
        128 => Err(Error::unsupported("warpcheck cannot run subgroups of more than 64 lanes")),
        size => Err(Error::invalid(format!("a subgroup's size is a power of two up to 64, not {size}"))),
    }
}

fn knows_subgroup_size(cx: &Lowering) -> bool {
    cx.options.subgroup_size.is_some() || cx.execution.target.is_some()
}

/// Runs a kernel for host code, with the target and the launch that it would have as the entry function.
pub fn dispatch<'m>(
    cx: &mut Lowering<'m>,
    conventions: Conventions,
    kernel: &Symbol<'m>,
    arguments: &[Val],
) -> Result<()> {
    let host = std::mem::replace(&mut cx.execution, Execution::on_host());
    for convention in conventions.0 {
        convention.prepare(cx, kernel)?;
    }
    configure(cx, conventions, kernel)?;
    match conventions.first(|convention| convention.level(cx, kernel)) {
        None | Some(Level::Host) => _ = call::inline(cx, kernel, arguments)?,
        Some(level) => _ = launch_kernel(cx, conventions, kernel, level, arguments)?,
    }
    cx.execution = host;
    Ok(())
}

pub struct LaunchSizes {
    /// `None` if the host computes it as it runs.
    pub grid: Option<[u32; 3]>,
    pub block: [u32; 3],
}

/// Lowers the entry function, whose body runs at `level`, as a launch.
pub fn launch_kernel<'m>(
    cx: &mut Lowering<'m>,
    conventions: Conventions,
    entry: &Symbol<'m>,
    level: Level,
    arguments: &[Val],
) -> Result<LaunchSizes> {
    let stated_block = cx.execution.stated_block;
    let block_sizes = stated_block.unwrap_or(if level == Level::Thread { [1; 3] } else { DEFAULT_BLOCK });
    let block = block_sizes.map(|size| cx.b.index(size.into()));
    let stated_grid = conventions.try_first(|convention| convention.grid(entry))?;
    let grid_source = cx.options.grid.or(stated_grid).map_or(GridSource::Requested(None), GridSource::Stated);

    let (body, launch) = kernel_body(cx, block, grid_source, level, |cx| {
        let mut arguments = arguments.to_vec();
        for convention in conventions.0 {
            convention.receive_arguments(cx, entry, &mut arguments)?;
            arguments.extend(convention.extra_kernel_arguments(cx, entry)?);
        }
        let results = call::inline(cx, entry, &arguments)?;
        entry.op.require(results.is_empty(), "runs on a kernel's threads, so it cannot return values")
    })?;
    if stated_block.is_none() && level == Level::Thread && body.any(&depends_on_block_size) {
        let mut error = unstated(entry, "how many threads a workgroup has").hint("give that with --block X,Y,Z");
        if !knows_subgroup_size(cx) {
            error = error.hint("subgroups have 32 lanes, unless --target or --subgroup-size says otherwise");
        }
        return Err(error);
    }

    let grid = match launch.grid {
        GridSource::Stated(grid) => grid.map(|size| cx.b.index(size.into())),
        GridSource::Requested(Some(grid)) => grid,
        GridSource::Requested(None) | GridSource::Host => {
            infer_grid(cx, conventions, entry, &ids_read(&body, &launch))?
        }
    };
    for convention in conventions.0 {
        convention.check_launch(cx, entry, grid, block)?;
    }
    let subgroup_size = cx.execution.subgroup_size;
    let launch = Launch {
        name: super::demangled(entry.name).into(),
        grid,
        block,
        subgroup_size,
        generated: false,
        dispatch: None,
        body,
    };
    cx.b.effect(Op::Launch(Box::new(launch)));
    Ok(LaunchSizes { grid: constant_sizes(&cx.b, grid), block: block_sizes })
}

fn infer_grid(cx: &mut Lowering, conventions: Conventions, entry: &Symbol, ids_read: &[Id]) -> Result<[Value; 3]> {
    if let Some(grid) = conventions.try_first(|convention| convention.inferred_grid(cx, entry, ids_read))? {
        return Ok(grid);
    }
    if ids_read.iter().any(|id| matches!(id, Id::Workgroup(_))) {
        return Err(unstated(entry, "how many workgroups there are").hint("give that with --grid X,Y,Z"));
    }
    Ok([cx.b.index(1); 3])
}

/// The ids that a kernel reads, other than to print them in a diagnostic.
fn ids_read(body: &ir::Block, launch: &OpenLaunch) -> Vec<Id> {
    let mut ids = Vec::new();
    body.walk(&mut |inst| {
        if let Op::Pure(Expr::Id(id)) = inst.op
            && !launch.diagnostics.contains(&inst.span)
        {
            ids.push(id);
        }
    });
    ids
}

fn depends_on_block_size(op: &Op) -> bool {
    match op {
        Op::Barrier { .. } | Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. } | Op::Matrix(_) => true,
        Op::Pure(Expr::Id(id)) => matches!(id, Id::Thread(_) | Id::FlatThread | Id::BlockSize(_)),
        _ => false,
    }
}

fn unstated(entry: &Symbol, what: &str) -> Error {
    Error::invalid(format!("the IR does not say {what} for `@{}`", super::demangled(entry.name)))
}
