//! Launches, and the buffers that are made once for a launch or for the whole program.

use super::Lowering;
use crate::dialects::hardware::swizzle::Swizzle;
use rustc_hash::FxHashMap;
use warpcheck_ir::{self as ir, Alloc, Builder, Error, Launch, Op, Result, Span, Value};

/// Who runs the code that is being lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It runs once in all.
    Host,
    /// It runs once for each workgroup, whose threads share its work.
    Workgroup,
    /// It runs once for each subgroup, whose lanes share its work.
    Subgroup,
    Thread,
}

/// What is known of the open launch.
#[derive(Default)]
pub struct KernelState {
    /// The size of a workgroup, if it is a constant.
    pub block: Option<[u32; 3]>,
    /// The bytes of dynamic workgroup memory that the launch states, as an `i64`.
    pub dynamic_bytes: Option<Value>,
    /// The grid that the body asks for, as an `scf.forall` over workgroups does. A bare kernel is launched with it.
    pub wanted_grid: Option<[Value; 3]>,
    /// Whether it is a bare kernel, and the grid that it has whatever it asks for.
    pub is_bare: bool,
    pub given_grid: Option<[u32; 3]>,
    /// By buffer, the swizzles that IREE has yet to resolve.
    pub swizzles: FxHashMap<Value, Swizzle>,
    /// Whether a loop round the code has the workgroups to itself.
    pub in_workgroup_loop: bool,
    prologue: Vec<ir::Inst>,
    buffers: FxHashMap<Span, Value>,
}

impl Lowering<'_> {
    /// Launches `body` at `level`, with the current subgroup size. The sizes are `i64`s.
    pub fn launch(
        &mut self,
        name: &str,
        [grid, block]: [[Value; 3]; 2],
        level: Level,
        generated: bool,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (body, _) = self.kernel_body(block, level, body)?;
        let launch = Launch { name: name.into(), grid, block, subgroup_size: self.subgroup_size, generated, body };
        self.b.effect(Op::Launch(Box::new(launch)));
        Ok(())
    }

    /// Lowers the body of a launch that is still to be made.
    pub fn kernel_body(
        &mut self,
        block: [Value; 3],
        level: Level,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(ir::Block, KernelState)> {
        if self.kernel.is_some() {
            return Err(Error::unsupported("warpcheck cannot launch a kernel from a kernel"));
        }
        let [x, y, z] = block.map(|size| u32::try_from(self.b.as_int(size)?).ok());
        let block = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
        (self.kernel, self.level) = (Some(KernelState { block, ..KernelState::default() }), level);
        let (mut body, _) = self.detached(|cx| body(cx).map(|()| Vec::new()))?;
        self.level = Level::Host;
        let mut kernel = self.kernel.take().unwrap_or_default();
        body.insts.splice(..0, kernel.prologue.drain(..));
        Ok((body, kernel))
    }

    /// Builds something at the very start of the program, or adds a parameter to it. It may use only constants.
    pub fn at_start<T>(&mut self, build: impl FnOnce(&mut Builder) -> T) -> T {
        self.b.begin_block();
        let built = build(&mut self.b);
        let block = self.b.end_block(&[]);
        self.prologue.params.extend(block.params);
        self.prologue.insts.extend(block.insts);
        built
    }

    /// The buffer of the global that is declared at `key`. The first time, `make` makes it with [`Lowering::at_start`].
    pub fn global_buffer(&mut self, key: Span, make: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        if let Some(&buffer) = self.globals.get(&key) {
            return Ok(buffer);
        }
        let buffer = make(self)?;
        self.globals.insert(key, buffer);
        Ok(buffer)
    }

    /// A global buffer that holds `bytes` from the start.
    pub fn data(&mut self, name: &str, bytes: Vec<u8>) -> Value {
        self.at_start(|b| b.push(Op::Data { name: name.into(), bytes: bytes.into() }, [ir::Type::Buffer])[0])
    }

    /// The open launch's one buffer for the declaration at `key`. Its size must be known to the host.
    pub fn kernel_buffer(&mut self, key: Span, alloc: Alloc) -> Result<Value> {
        let kernel = self.kernel.as_mut().ok_or_else(|| Error::invalid("only a kernel has workgroup memory"))?;
        Ok(*kernel.buffers.entry(key).or_insert_with(|| {
            self.b.begin_block();
            let buffer = self.b.alloc(alloc);
            kernel.prologue.extend(self.b.end_block(&[]).insts);
            buffer
        }))
    }
}
