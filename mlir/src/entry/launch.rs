//! Launches a bare kernel as the user or the IR says.

use crate::dialects::gpu;
use crate::lower::{Level, Lowering, SHARING_BLOCK, Symbol, Val};
use crate::syntax::{Attr, Operation};
use warpcheck_ir::{self as ir, Error, Expr, Id, Launch, Op, Result, Target, Value};

/// What the IR says about how a function is run.
pub struct Stated<'m> {
    function: Symbol<'m>,
    /// IREE's exports and dispatch configurations of the function.
    exports: Vec<&'m Operation>,
}

impl<'m> Stated<'m> {
    pub fn about(cx: &Lowering<'m>, function: &Symbol<'m>) -> Stated<'m> {
        let nearest_first = function.parents.iter().rev().flat_map(|parent| parent.children());
        let mut exports: Vec<_> = nearest_first.chain(&cx.module.tree.ops).collect();
        exports.retain(|op| {
            let name = op.attr("function_ref").and_then(Attr::text).or(op.symbol());
            (op.name.ends_with(".export") || op.name.ends_with(".dispatch_config")) && name == Some(function.name)
        });
        Stated { function: function.clone(), exports }
    }

    /// The first of `keys` in the attributes of the function or its exports, or directly in one of those.
    fn find(&self, keys: &[&str]) -> Option<&'m Attr> {
        let ops = || std::iter::once(self.function.op).chain(self.exports.iter().copied());
        let within = |op: &'m Operation, key| op.attributes.0.iter().find_map(|(_, attr)| attr.get(key));
        keys.iter().find_map(|key| ops().find_map(|op| op.attr(key).or_else(|| within(op, key))))
    }

    pub fn target(&self, cx: &Lowering) -> Option<&'static Target> {
        let around = std::iter::once(self.function.op).chain(self.function.parents.iter().rev().copied());
        let modules = cx.symbols.all.iter().map(|symbol| symbol.op).filter(|op| &*op.name == "gpu.module");
        let chip = |(key, attr): &(crate::syntax::Name, Attr)| match &**key {
            "target_cpu" => Target::find(attr.text()?),
            _ => ["arch", "target_arch", "chip"].iter().find_map(|key| Target::find(attr.find(key)?.text()?)),
        };
        around.chain(modules).flat_map(|op| &op.attributes.0).find_map(chip)
    }

    pub fn subgroup_size(&self, cx: &Lowering) -> Result<u32> {
        let stated = self.find(&["subgroup_size"]).and_then(Attr::int).filter(|&size| size != 0);
        // An MFMA runs on 64 lanes or not at all.
        let has_mfma = || cx.module.tree.ops.iter().any(|op| op.any(&|op| op.name.contains("mfma")));
        let usual = cx.target.map_or_else(|| if has_mfma() { 64 } else { 32 }, |target| target.subgroup_sizes[0]);
        match cx.options.subgroup_size.map(i64::from).or(stated).unwrap_or(usual.into()) {
            size @ (1 | 2 | 4 | 8 | 16 | 32 | 64) => Ok(size as u32),
            128 => Err(Error::unsupported("warpcheck cannot run subgroups of more than 64 lanes")),
            size => Err(Error::invalid(format!("a subgroup's size is a power of two up to 64, not {size}"))),
        }
    }

    fn sizes(&self, keys: &[&str]) -> Result<Option<[u32; 3]>> {
        let Some(sizes) = self.find(keys).and_then(Attr::ints).filter(|sizes| !sizes.is_empty()) else {
            return Ok(None);
        };
        let [x, y, z] = [0, 1, 2].map(|axis| u32::try_from(sizes.get(axis).copied().unwrap_or(1)).ok());
        let sizes = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
        sizes.map(Some).ok_or_else(|| Error::invalid("the function states a size of its launch that none can have"))
    }

    /// IREE bounds each id by the size of the launch where that is static, and else by the chip's limit.
    fn bounds(&self, name: &str, below: i64) -> Option<[u32; 3]> {
        let mut sizes = Some([1; 3]).filter(|_| self.function.op.any(&|op| op.name.starts_with("hal.interface")));
        let mut seen = false;
        self.function.op.walk(&mut |op| {
            if &*op.name == name {
                let axis =
                    op.case("dimension", &["x", "y", "z"]).ok().map(|axis| usize::from(axis.as_bytes()[0] - b'x'));
                let bound = op.int("upper_bound").ok().filter(|bound| (1..below).contains(bound));
                sizes = sizes.zip(axis).zip(bound).map(|((mut sizes, axis), bound)| {
                    sizes[axis] = bound as u32;
                    sizes
                });
                seen = true;
            }
        });
        sizes.filter(|_| seen)
    }

    pub fn block(&self, cx: &Lowering) -> Result<Option<[u32; 3]>> {
        let keys = [
            "known_block_size",
            "gpu.known_block_size",
            "workgroup_size",
            "nvvm.reqntid",
            "rocdl.reqd_work_group_size",
        ];
        // A dump that has lost its workgroup size has lost its subgroup size too, and the default may be wrong for it.
        let bounded = || self.bounds("gpu.thread_id", 1025).filter(|_| knows_subgroups(cx));
        Ok(cx.options.block.or(self.sizes(&keys)?).or_else(bounded))
    }

    /// Lowers the function as a launch, and gives the grid, if that is a constant, and the block.
    pub fn launch(
        &self,
        cx: &mut Lowering<'m>,
        level: Level,
        arguments: &[Val],
    ) -> Result<(Option<[u32; 3]>, [u32; 3])> {
        let stated = self.block(cx)?;
        let sizes = stated.unwrap_or(if level == Level::Thread { [1; 3] } else { SHARING_BLOCK });
        let block = sizes.map(|size| cx.b.index(size.into()));
        let given = cx.options.grid.or(self.sizes(&["known_grid_size", "gpu.known_grid_size"])?);
        let (body, kernel) = cx.kernel_body(block, level, |cx| {
            cx.kernel.iter_mut().for_each(|kernel| (kernel.is_bare, kernel.given_grid) = (true, given));
            let arguments = [arguments, &gpu::attributions(cx, self.function.op)?].concat();
            let returns = !cx.inline(&self.function, &arguments)?.is_empty();
            self.function.op.require(!returns, "runs on a kernel's threads, so it cannot return values")
        })?;
        if stated.is_none() && level == Level::Thread && body.any(&tells_threads_apart) {
            let error = self.unstated("how many threads a workgroup has").hint("give that with --block X,Y,Z");
            return Err(if knows_subgroups(cx) {
                error
            } else {
                error.hint("subgroups have 32 lanes, unless --target or --subgroup-size says otherwise")
            });
        }

        let grid = match (given, kernel.wanted_grid) {
            (Some(grid), _) => grid.map(|size| cx.b.index(size.into())),
            (None, Some(grid)) => grid,
            (None, None) => self.grid(cx, &body)?,
        };
        let (name, subgroup_size) = (self.function.name.into(), cx.subgroup_size);
        cx.b.effect(Op::Launch(Box::new(Launch { name, grid, block, subgroup_size, generated: false, body })));
        let [x, y, z] = grid.map(|size| u32::try_from(cx.b.as_int(size)?).ok());
        Ok((x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]), sizes))
    }

    fn grid(&self, cx: &mut Lowering<'m>, body: &ir::Block) -> Result<[Value; 3]> {
        let mut read = Vec::new();
        // A failed assertion prints the ids, which says nothing of the launch.
        body.walk(&mut |inst| match inst.op {
            Op::Pure(Expr::Id(id)) if !cx.module.slice(inst.span).contains("cf.assert") => read.push(id),
            _ => {}
        });
        let reads = |id: fn(u8) -> Id, axis| read.contains(&id(axis));
        let workload = self.workload(cx);
        for export in &self.exports {
            if let Some(grid) =
                count_workgroups(cx, export, workload.as_deref()).map_err(|error| error.at(export.span))?
            {
                return Ok(grid);
            }
        }
        // IREE's kernels that read the size of the grid stride by it, so one workgroup does all the work.
        let strides =
            !self.exports.is_empty() || self.function.op.any(&|op| &*op.name == "hal.interface.workgroup.count");
        let size = |axis| match (reads(Id::Workgroup, axis), strides && reads(Id::GridSize, axis)) {
            (false, _) => Some(1),
            (true, strides) => strides.then_some(1),
        };
        let any = || Some([size(0)?, size(1)?, size(2)?]);
        let grid = self.bounds("hal.interface.workgroup.id", 65535).or_else(any);
        let grid =
            grid.ok_or_else(|| self.unstated("how many workgroups there are").hint("give that with --grid X,Y,Z"))?;
        Ok(grid.map(|size| cx.b.index(size.into())))
    }

    fn unstated(&self, what: &str) -> Error {
        Error::invalid(format!("the IR does not say {what} for `@{}`", self.function.name))
    }

    /// What the user gave, or what the lowered function marks as its workload.
    pub fn workload(&self, cx: &Lowering) -> Option<Vec<i64>> {
        let mut marked = std::collections::BTreeMap::new();
        self.function.op.walk(&mut |op| {
            if op.name.ends_with(".dispatch.workload.ordinal") {
                marked.extend(op.int("ordinal").ok().zip(cx.index(op, 0).ok().and_then(|size| cx.b.as_int(size))));
            }
        });
        let count = marked.keys().next_back().map(|&last| last.clamp(0, 1024) + 1);
        let marked = count.map(|count| (0..count).map(|ordinal| marked.get(&ordinal).copied().unwrap_or(1)).collect());
        cx.options.workload.clone().or(marked)
    }
}

/// Runs the region of an export that counts workgroups, if it says how and its arguments are known.
fn count_workgroups(cx: &mut Lowering, export: &Operation, workload: Option<&[i64]>) -> Result<Option<[Value; 3]>> {
    let mut regions = export.regions.iter().filter_map(|region| Some((region, region.blocks.first()?)));
    let Some((region, entry)) = regions.find(|(_, entry)| entry.ops.last().is_some_and(|end| end.operands.len() == 3))
    else {
        return Ok(None);
    };
    if export.any(&|op| op.name.contains("workgroup_count_")) {
        return Ok(None);
    }
    let (mut workload, mut arguments) = (workload.unwrap_or_default().iter(), Vec::new());
    for argument in &entry.args {
        arguments.push(match argument.ty.scalar().map(|ty| (ty, workload.next())) {
            Err(_) => Val::Token,
            Ok((_, None)) if export.any(&|op| op.operands.contains(&argument.id)) => return Ok(None),
            Ok((ty, size)) => cx.b.int(ty, size.copied().unwrap_or(0)).into(),
        });
    }
    Ok(Val::flatten(&cx.region(region, &arguments)?).try_into().ok())
}

fn knows_subgroups(cx: &Lowering) -> bool {
    cx.options.subgroup_size.is_some() || cx.target.is_some()
}

fn tells_threads_apart(op: &Op) -> bool {
    let is_shared =
        matches!(op, Op::Barrier { .. } | Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. } | Op::Matrix(_));
    is_shared || matches!(op, Op::Pure(Expr::Id(Id::Thread(_) | Id::FlatThread | Id::BlockSize(_))))
}
