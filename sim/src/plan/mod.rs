//! Specialises a function for one launch into a flat list of steps.
//!
//! The planner runs the function once on symbols ([`sym::Sym`]). What it can work out now, such as anything that depends
//! on thread ids alone, costs nothing later; what all lanes share is computed once, on scalars; only the rest becomes
//! work on whole arrays of lanes.

mod access;
mod allocate;
mod branch;
mod bundle;
mod cost;
mod expr;
mod linear;
mod loops;
mod matrix;
mod origin;
mod settling;
mod shape;
mod site;
mod step;
mod subgroup;
mod sym;
mod turns;
mod varying;

pub use bundle::{Bundle, plan_bundles};
pub use shape::{CACHE_LINE, Footprint, Shape};
pub use site::{Site, SiteKind};
pub use step::*;

use crate::Checks;
use crate::check::Origins;
use crate::exec::{Kernel, Traffic};
use crate::mask::{CHUNK, Mask};
use crate::memory::{Parts, Region};
use origin::Tracked;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;
use std::sync::Arc;
use sym::{Pattern, PatternId, RegInfo, Sym};
use warpcheck_ir::range::{Counter, Range};
use warpcheck_ir::{
    Binary, Block, Expr, FindingKind, Function, Geometry, Id, Inst, Message, Op, Span, Type, Value, ValueMap,
};

/// How closely a run is watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Unchecked,
    /// Tries to prove the launch clean, and gives up at the first doubt.
    Screen,
    /// Runs in a fixed order, and reports what it finds.
    Exact,
}

/// What a plan is made for.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub function: &'a Function,
    /// `None` for the host.
    pub kernel: Option<&'a warpcheck_ir::SpecialisedKernel>,
    pub launch: Geometry,
    pub bundle: Bundle,
    pub globals: &'a [Region],
    pub mode: Mode,
    pub checks: Checks,
    pub count_work: bool,
}

impl Setting<'_> {
    /// The launch, with each bundle taken for a workgroup.
    pub fn geometry(&self) -> Geometry {
        self.bundle.geometry(self.launch)
    }

    pub fn looks_for(&self, kind: FindingKind) -> bool {
        self.mode != Mode::Unchecked && self.checks.has(kind)
    }

    /// Whether memory keeps track of undefined values.
    pub fn tracks_memory(&self) -> bool {
        self.mode != Mode::Unchecked && self.checks.track_memory()
    }
}

/// An op that the host's driver carries out. The step's operands are the op's, and then the `captured` values.
pub struct HostOp<'a> {
    /// `None` for the function's end, where the operands are its results.
    pub inst: Option<&'a Inst>,
    pub captured: Vec<Value>,
}

/// Plans a function whose parameters have the values `arguments`.
pub fn plan<'a>(setting: &Setting<'a>, arguments: &[u64], origins: &mut Origins) -> (Plan, Vec<HostOp<'a>>) {
    let function = setting.function;
    let mut planner = Planner::new(setting, origins);
    for (&param, &bits) in function.body.params.iter().zip(arguments) {
        planner.values[param] = Sym::constant(function.type_of(param), bits).into();
    }
    planner.block(&function.body);
    if setting.kernel.is_none() {
        planner.host_op(None, function.body.results.clone(), Vec::new());
    }
    let host_ops = std::mem::take(&mut planner.host_ops);
    (planner.finish(), host_ops)
}

/// What identifies a pure step, apart from its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Kernel(usize),
    /// Both `f16` of a word, widened.
    Halves,
    Linear(i64, i64),
    Formula(Formula),
    Guard(Formula, [Sym; 2]),
    /// From a buffer that the kernel does not write: the offset's constant and pattern, and the bytes.
    Load(i64, PatternId, u32),
}

struct Planner<'a, 's> {
    setting: &'s Setting<'a>,
    origins: &'s mut Origins,
    lanes: usize,
    values: ValueMap<Tracked>,
    span: Span,

    steps: Vec<Step>,
    sites: Vec<Site>,
    host_ops: Vec<HostOp<'a>>,
    regs: Vec<RegInfo>,
    labels: Target,
    workgroup_id: [Reg; 3],
    can_wait: bool,
    has_doubtful_barrier: bool,
    /// Once a kernel has a target's own barrier, the others may pair up with it, as they are the same instruction.
    counts_arrivals: bool,

    /// Whether the workgroup's subgroups can never have to run apart.
    stays_whole: bool,
    /// Whether a buffer can be dead while the kernel runs.
    frees: bool,
    /// Whether there are asynchronous stores whose races are looked for.
    follows_flight: bool,
    settling: FxHashSet<Span>,
    /// The lanes that may be active here, and whether all of them are.
    reach: Mask,
    certain: bool,
    /// The results of the pure steps that are sure to have run, and the order in which they were added.
    available: FxHashMap<(Recipe, Regs), Regs>,
    added: Vec<(Recipe, Regs)>,

    patterns: Vec<Pattern>,
    pattern_ids: FxHashMap<Arc<[i64]>, PatternId>,
    pattern_sums: FxHashMap<(PatternId, i64, PatternId), PatternId>,
    folded: FxHashMap<(Formula, [Sym; 3]), Sym>,
    constants: FxHashMap<(u8, Sym), Reg>,
    shapes: FxHashMap<(PatternId, Mask, Traffic, Parts), Arc<Shape>>,
    loops: loops::Memory,
    matrices: matrix::Memory,
}

impl<'a, 's> Planner<'a, 's> {
    fn new(setting: &'s Setting<'a>, origins: &'s mut Origins) -> Self {
        let lanes = setting.geometry().threads() as usize;
        let mut planner = Planner {
            setting,
            origins,
            lanes,
            values: ValueMap::new(),
            span: Span::default(),
            steps: Vec::new(),
            sites: Vec::new(),
            host_ops: Vec::new(),
            regs: Vec::new(),
            labels: 0,
            workgroup_id: [Reg::ZERO; 3],
            can_wait: false,
            has_doubtful_barrier: false,
            counts_arrivals: setting.function.body.any(&|op| matches!(op, Op::Barrier { counts_arrivals: true, .. })),
            reach: Mask::of_range(0..lanes),
            certain: true,
            settling: if setting.looks_for(FindingKind::DataRace) {
                settling::loads(setting.function)
            } else {
                FxHashSet::default()
            },
            stays_whole: !setting.function.body.any(&|op| can_part(setting, op)),
            frees: setting.function.body.any(&|op| matches!(op, Op::Free { .. })),
            follows_flight: setting.looks_for(FindingKind::DataRace)
                && setting.function.body.any(&|op| matches!(op, Op::Store { asynchronous: true, .. })),
            available: FxHashMap::default(),
            added: Vec::new(),
            patterns: Vec::new(),
            pattern_ids: FxHashMap::default(),
            pattern_sums: FxHashMap::default(),
            folded: FxHashMap::default(),
            constants: FxHashMap::default(),
            shapes: FxHashMap::default(),
            loops: loops::Memory::default(),
            matrices: matrix::Memory::default(),
        };
        planner.new_scalar(Range::new(0, 0), 0);
        planner.pattern(Type::I64, |_| 0);
        planner.workgroup_id =
            setting.geometry().grid.map(|size| planner.new_scalar(Range::new(0, i64::from(size) - 1), 1));
        planner
    }

    /// The lanes of a register, padded to whole chunks.
    fn padded_lanes(&self) -> usize {
        self.lanes.next_multiple_of(CHUNK)
    }

    fn all_here(&self) -> bool {
        self.certain && self.reach.count() == self.lanes as u64
    }

    fn get(&self, value: Value) -> Tracked {
        let function = self.setting.function;
        function.constant(value).map_or(self.values[value], |bits| Sym::constant(function.type_of(value), bits).into())
    }

    fn get_all(&self, values: &[Value]) -> Vec<Tracked> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn bind(&mut self, values: &[Value], to: &[Tracked]) {
        values.iter().zip(to).for_each(|(&value, &tracked)| self.values[value] = tracked);
    }

    fn emit(&mut self, action: Action, outs: &[Reg], ins: &[Reg]) {
        self.steps.push(Step::new(action, outs, ins));
    }

    /// Emits a pure step with `N` results of one class, unless the same one is sure to have run.
    fn emit_pure<const N: usize>(&mut self, recipe: Recipe, action: Action, class: Class, ins: &[Reg]) -> [Reg; N] {
        let key = (recipe, Regs::from_slice(ins));
        if let Some(outs) = self.available.get(&key) {
            return std::array::from_fn(|i| outs[i]);
        }
        let outs = [(); N].map(|()| self.new_reg(class));
        self.emit(action, &outs, ins);
        self.remember(key, &outs);
        outs
    }

    fn remember(&mut self, key: (Recipe, Regs), outs: &[Reg]) {
        if let Entry::Vacant(entry) = self.available.entry(key) {
            self.added.push(entry.key().clone());
            entry.insert(Regs::from_slice(outs));
        }
    }

    fn lanewise(&mut self, kernel: Kernel, class: Class, ins: &[Reg]) -> Reg {
        let [out] = self.emit_pure(Recipe::Kernel(kernel as usize), Action::Lanewise(kernel), class, ins);
        out
    }

    /// Plans code that may not run, and gives its steps.
    fn apart<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let (outer, known, span) = (std::mem::take(&mut self.steps), self.added.len(), self.span);
        let result = build(self);
        for key in self.added.drain(known..) {
            self.available.remove(&key);
        }
        self.span = span;
        (std::mem::replace(&mut self.steps, outer), result)
    }

    fn label(&mut self) -> Target {
        self.labels += 1;
        self.labels - 1
    }

    fn mark(&mut self, label: Target) {
        self.emit(Action::Mark(Some(label)), &[], &[]);
    }

    /// Plans the instructions of `block` here, and gives its results.
    fn block(&mut self, block: &'a Block) -> Vec<Tracked> {
        if self.setting.count_work {
            let operations = block.insts.iter().map(|inst| operations(&inst.op)).sum();
            self.emit(Action::Count(operations), &[], &[]);
        }
        for inst in &block.insts {
            self.span = inst.span;
            if let Op::Pure(expr) = inst.op
                && !matches!(expr, Expr::SizeOf(_))
            {
                self.values[inst.results[0]] = self.tracked_expr(expr, self.setting.function.type_of(inst.results[0]));
            } else {
                let results = self.inst(inst);
                self.bind(&inst.results, &results);
            }
        }
        self.get_all(&block.results)
    }

    fn inst(&mut self, inst: &'a Inst) -> Vec<Tracked> {
        let (span, function) = (inst.span, self.setting.function);
        let in_kernel = self.setting.kernel.is_some();
        match &inst.op {
            Op::If(op) => return self.if_op(op),
            Op::Loop(op) => return self.loop_op(op),
            Op::Load(access) => return self.load(access, function.type_of(inst.results[0]), inst.results.len()),
            Op::Atomic(atomic) => return vec![self.atomic(atomic)],
            Op::Shuffle { value, lane } => return self.shuffle(*value, *lane),
            Op::Ballot { predicate } => return vec![self.ballot(*predicate)],
            Op::Reduce { op, value, size, stride } => return vec![self.reduce(*op, *value, *size, *stride)],
            Op::Matrix(op) => return self.matrix(op),
            Op::Store { access, values, asynchronous } => self.store(access, values, *asynchronous),
            Op::Free { buffer } | Op::Renew { buffer } if in_kernel => {
                let buffer = self.lanes_of(self.get(*buffer).value);
                self.emit(
                    if matches!(inst.op, Op::Free { .. }) { Action::Free(span) } else { Action::Renew },
                    &[],
                    &[buffer],
                );
            }
            Op::AsyncCommit | Op::AsyncWait { .. } if !self.follows_flight => {}
            Op::AsyncCommit => self.emit(Action::AsyncCommit, &[], &[]),
            Op::AsyncWait { pending } => self.emit(Action::AsyncWait(*pending), &[], &[]),
            &Op::Fence { ordering, scope, fenced } => self.emit(Action::Fence { ordering, scope, fenced }, &[], &[]),
            Op::Barrier { .. }
                if self.stays_whole
                    && self.all_here()
                    && self.setting.mode == Mode::Unchecked
                    && !self.setting.count_work => {}
            &Op::Barrier { fenced, .. } => {
                self.has_doubtful_barrier |= !self.all_here();
                let counts_arrivals = self.counts_arrivals;
                self.emit(Action::Barrier(Barrier { fenced, counts_arrivals, span }), &[], &[]);
            }
            Op::SubgroupSync { whole } => self.subgroup_sync(*whole),
            Op::Print(message) => {
                for &arg in message.args.iter().filter(|_| in_kernel) {
                    self.require_defined(self.get(arg), "printed");
                }
                let (text, args) = self.text(message);
                self.emit(Action::Print(text), &[], &args);
            }
            Op::Check { failed, kind, message } => self.check(*failed, *kind, message),
            Op::Pure(_) | Op::Alloc(_) | Op::Data { .. } | Op::Free { .. } | Op::Renew { .. } | Op::Launch(_) => {
                let mut operands = Vec::new();
                inst.op.for_each_operand(|value| operands.push(value));
                let captured = inst.op.blocks().flat_map(|body| function.captures(body)).collect();
                return self.host_op(Some(inst), operands, captured);
            }
        }
        Vec::new()
    }

    fn host_op(&mut self, inst: Option<&'a Inst>, operands: Vec<Value>, captured: Vec<Value>) -> Vec<Tracked> {
        let ins: Vec<Reg> =
            operands.iter().chain(&captured).map(|&value| self.scalar_of(self.get(value).value)).collect();
        let results = inst.map_or(&[][..], |inst| &inst.results);
        let outs: Vec<Reg> = results.iter().map(|_| self.new_scalar(Range::new(0, i64::MAX), 1)).collect();
        self.emit(Action::Host(self.host_ops.len() as u32), &outs, &ins);
        self.host_ops.push(HostOp { inst, captured });
        let function = self.setting.function;
        results.iter().zip(outs).map(|(&result, out)| Sym::scalar(function.type_of(result), out).into()).collect()
    }

    fn check(&mut self, failed: Value, kind: FindingKind, message: &Message) {
        let failed = self.get(failed);
        if kind != FindingKind::Assertion && !self.setting.looks_for(kind) {
            return;
        }
        if kind == FindingKind::Assertion {
            self.require_defined(failed, "asserted");
        }
        if self.known_mask(failed.value).is_some_and(|mask| (mask & self.reach).is_empty()) {
            return;
        }
        // The message's arguments are only worth putting into lanes once the check has failed.
        let report = |planner: &mut Self| {
            let (text, args) = planner.text(message);
            planner.emit(Action::Check { kind, text }, &[], &args);
            Vec::new()
        };
        self.branch(failed.value, report, |_| Vec::new());
    }

    fn text(&mut self, message: &Message) -> (Box<Text>, Vec<Reg>) {
        let args = self.get_all(&message.args);
        let types = args.iter().map(|arg| arg.value.ty).collect();
        let regs = args.iter().flat_map(|arg| self.halves_of(arg.value)).collect();
        (Box::new(Text { format: message.format.clone(), types, span: self.span }), regs)
    }

    fn id(&mut self, id: Id) -> Sym {
        let (Geometry { grid, block, subgroup_size }, bundle) = (self.setting.launch, self.setting.bundle);
        let constant = |size: u32| Sym::constant(Type::I64, size.into());
        match id {
            Id::Thread(axis) => {
                self.pattern(Type::I64, |lane| coordinates(bundle.thread(lane) as u64, block)[axis as usize].into())
            }
            Id::FlatThread => self.pattern(Type::I64, |lane| bundle.thread(lane) as i64),
            Id::Workgroup(axis) if axis as usize == bundle.axis => {
                let (number, member) = (
                    Sym::scalar(Type::I64, self.workgroup_id[bundle.axis]),
                    self.pattern(Type::I64, |lane| bundle.member(lane).into()),
                );
                let first = self.binary(Binary::Mul, number, constant(bundle.size));
                self.binary(Binary::Add, first, member)
            }
            Id::Workgroup(axis) => Sym::scalar(Type::I64, self.workgroup_id[axis as usize]),
            Id::BlockSize(axis) => constant(block[axis as usize]),
            Id::GridSize(axis) => constant(grid[axis as usize]),
            Id::SubgroupSize => constant(subgroup_size),
        }
    }
}

/// The position of the thread or workgroup with this number, x being fastest.
pub fn coordinates(number: u64, sizes: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = sizes.map(u64::from);
    if number < x { [number as u32, 0, 0] } else { [number % x, number / x % y, number / x / y].map(|at| at as u32) }
}

/// Whether some subgroups may have to wait at `op` while others run on.
fn can_part(setting: &Setting, op: &Op) -> bool {
    matches!(op, Op::Barrier { counts_arrivals: true, .. })
        || matches!(op, Op::Loop(op) if Counter::of(op).is_none() && turns::waits(setting, op))
}

/// The float operations that each lane does in `op`.
fn operations(op: &Op) -> u64 {
    match op {
        Op::Pure(Expr::Fma(..)) => 2,
        Op::Pure(Expr::Unary(op, _)) => op.is_float().into(),
        Op::Pure(Expr::Binary(op, ..)) | Op::Reduce { op, .. } => op.is_float().into(),
        Op::Matrix(op) => 2 * op.c.len() as u64 * u64::from(op.instruction.k),
        _ => 0,
    }
}
