//! Where the code that is being lowered runs: on which chip, in which launch, and how many times.

use super::DialectState;
use super::team::Team;
use crate::syntax::MemorySpace;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{self as ir, Alloc, Builder, Error, Result, Space, Span, Target, Value};

/// The most threads in a workgroup of a kernel that is generated for a parallel loop of the host.
pub(super) const GENERATED_THREADS: u32 = 1024;

/// How far the code has been distributed. The threads that share one execution of it are its *team*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It runs once. Its parallel loops become launches.
    Host,
    /// It runs once for each workgroup, whose threads share its parallel loops.
    Workgroup,
    /// It runs once for each subgroup, whose lanes share its parallel loops.
    Subgroup,
    /// It runs once for each thread. Its parallel loops are serial.
    Thread,
}

pub struct Execution {
    pub target: Option<&'static Target>,
    /// That of the open launch, or of the next.
    pub subgroup_size: u32,
    /// The workgroup size that the user or the entry function states.
    pub stated_block: Option<[u32; 3]>,
    /// The bytes of dynamic workgroup memory that they state.
    pub shared_bytes: Option<u64>,
    pub level: Level,
    /// The type in which the current function computes an `index`. Between ops, an index is sign-extended to an `i64`.
    pub index_type: ir::Type,
    /// The launch whose body is being lowered.
    pub launch: Option<OpenLaunch>,
}

impl Execution {
    pub fn on_host() -> Execution {
        Execution {
            target: None,
            subgroup_size: 32,
            stated_block: None,
            shared_bytes: None,
            level: Level::Host,
            index_type: ir::Type::I64,
            launch: None,
        }
    }

    /// How many threads share a parallel loop at the current level.
    pub fn team_size(&self) -> Result<u32> {
        match self.level {
            Level::Host => Ok(GENERATED_THREADS),
            Level::Workgroup => self.workgroup_threads(),
            Level::Subgroup => Ok(self.subgroup_size.min(self.workgroup_threads()?)),
            Level::Thread => Ok(1),
        }
    }

    pub fn workgroup_threads(&self) -> Result<u32> {
        let block = self.launch.as_ref().and_then(|launch| launch.block);
        match block.and_then(|block| block.into_iter().try_fold(1, u32::checked_mul)) {
            Some(threads @ 1..) => Ok(threads),
            _ => Err(Error::unsupported("spreading this over threads needs a workgroup of a constant size")),
        }
    }

    /// Where an allocation whose type names `space` goes at the current level.
    pub fn allocation_space(&self, space: MemorySpace) -> Space {
        match (self.level, space) {
            (Level::Host, _) => Space::Global,
            (_, MemorySpace::Workgroup) | (Level::Workgroup | Level::Subgroup, _) => Space::Workgroup,
            (Level::Thread, _) => Space::Private,
        }
    }

    /// The open launch's one buffer of this name for the declaration at `key`. Its size must be known to the host.
    pub fn launch_buffer(&mut self, b: &mut Builder, key: Span, alloc: Alloc) -> Result<Value> {
        self.initialized_launch_buffer(b, key, alloc, |_, _| {})
    }

    /// Like [`Execution::launch_buffer`]. What `initialize` builds runs at the kernel's start, so it may use only constants.
    pub fn initialized_launch_buffer(
        &mut self,
        b: &mut Builder,
        key: Span,
        alloc: Alloc,
        initialize: impl FnOnce(&mut Builder, Value),
    ) -> Result<Value> {
        let launch = self.launch.as_mut().ok_or_else(|| Error::invalid("only a kernel has workgroup memory"))?;
        let key = (key, alloc.name.to_string());
        if let Some(&buffer) = launch.buffers.get(&key) {
            return Ok(buffer);
        }
        let buffer = launch.allocate(b, alloc, initialize);
        launch.buffers.insert(key, buffer);
        Ok(buffer)
    }
}

/// A launch whose body is being lowered.
#[derive(Default)]
pub struct OpenLaunch {
    /// The size of a workgroup, if it is a constant.
    pub block: Option<[u32; 3]>,
    pub grid: GridSource,
    /// The builder's depth in the kernel's own block.
    pub depth: usize,
    /// The ops that read ids only to print them in a diagnostic. They do not make a kernel depend on its grid.
    pub diagnostics: FxHashSet<Span>,
    /// The threads that share the current code's tensors, if those are spread over registers.
    pub team: Option<Team>,
    /// What dialects keep for the length of this launch.
    pub dialect_state: DialectState,
    /// Allocations that go at the start of the kernel.
    pub(super) prologue: Vec<ir::Inst>,
    /// The buffer of each of those, by where it is declared and by its name.
    buffers: FxHashMap<(Span, String), Value>,
}

impl OpenLaunch {
    pub(super) fn new(block: Option<[u32; 3]>, grid: GridSource, depth: usize) -> OpenLaunch {
        OpenLaunch { block, grid, depth, ..OpenLaunch::default() }
    }

    /// Allocates at the kernel's start.
    pub fn allocate(&mut self, b: &mut Builder, alloc: Alloc, initialize: impl FnOnce(&mut Builder, Value)) -> Value {
        b.begin_block();
        let buffer = b.alloc(alloc);
        initialize(b, buffer);
        self.prologue.extend(b.end_block(&[]).insts);
        buffer
    }
}

/// Who decides the grid of a launch.
#[derive(Clone, Copy, Default)]
pub enum GridSource {
    /// Host code computes it.
    #[default]
    Host,
    /// The kernel is the entry function, and the user or its attributes state the grid.
    Stated([u32; 3]),
    /// The kernel is the entry function, and its body may ask for a grid, as a loop over workgroups does.
    Requested(Option<[Value; 3]>),
}
