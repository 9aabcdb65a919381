//! Lowers code as the body of a kernel.

use super::{GridSource, Level, Lowering, OpenLaunch, control};
use warpcheck_ir::{self as ir, Builder, Compare, Error, Launch, Op, Result, Value};

/// The workgroup for workgroup-level code whose IR does not yet say how many threads there are.
pub const DEFAULT_BLOCK: [u32; 3] = [256, 1, 1];

/// A launch by the host. It has the current subgroup size.
pub struct HostLaunch<'a> {
    pub name: &'a str,
    /// These sizes are `i64`s.
    pub grid: [Value; 3],
    pub block: [Value; 3],
    /// That of the kernel's body.
    pub level: Level,
    /// See [`Launch::generated`].
    pub generated: bool,
}

impl HostLaunch<'_> {
    pub fn lower<'m>(&self, cx: &mut Lowering<'m>, body: impl FnOnce(&mut Lowering<'m>) -> Result<()>) -> Result<()> {
        let &HostLaunch { name, grid, block, level, generated } = self;
        let (body, _) = kernel_body(cx, block, GridSource::Host, level, body)?;
        let subgroup_size = cx.execution.subgroup_size;
        cx.b.effect(Op::Launch(Box::new(Launch {
            name: name.into(),
            grid,
            block,
            subgroup_size,
            generated,
            dispatch: None,
            body,
        })));
        Ok(())
    }

    /// Like [`HostLaunch::lower`], but launches nothing if the number of `workgroups` turns out to be zero.
    pub fn lower_unless_empty<'m>(
        &self,
        cx: &mut Lowering<'m>,
        workgroups: Value,
        mut body: impl FnMut(&mut Lowering<'m>) -> Result<()>,
    ) -> Result<()> {
        let zero = cx.b.index(0);
        let has_work = cx.b.compare(Compare::LtS, zero, workgroups);
        control::when(cx, has_work, |cx| self.lower(cx, &mut body))
    }
}

/// Lowers `body` into the block of a kernel, for a launch that the caller goes on to build.
pub fn kernel_body<'m>(
    cx: &mut Lowering<'m>,
    block: [Value; 3],
    grid: GridSource,
    level: Level,
    body: impl FnOnce(&mut Lowering<'m>) -> Result<()>,
) -> Result<(ir::Block, OpenLaunch)> {
    if cx.execution.launch.is_some() {
        return Err(Error::unsupported("warpcheck cannot launch a kernel from a kernel"));
    }
    cx.execution.launch = Some(OpenLaunch::new(constant_sizes(&cx.b, block), grid, cx.b.depth() + 1));
    cx.b.begin_block();
    cx.at_level(level, body)?;
    let mut kernel = cx.b.end_block(&[]);
    let mut launch = cx.execution.launch.take().expect("the launch is still open");
    kernel.insts.splice(..0, launch.prologue.drain(..));
    Ok((kernel, launch))
}

/// The sizes of a grid or a workgroup, if all are constants.
pub fn constant_sizes(b: &Builder, sizes: [Value; 3]) -> Option<[u32; 3]> {
    let [x, y, z] = sizes.map(|size| u32::try_from(b.as_int(size)?).ok());
    Some([x?, y?, z?])
}
