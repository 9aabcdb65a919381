//! Walks a function, and hands each op to the part of the planner that knows it.

use super::counting::Blocks;
use super::emitter::{Emitter, Shadowed, Sym};
use super::ended_loads::EndedLoads;
use super::loops::LoopMemo;
use super::matrix::MatrixMemo;
use super::sites::Sites;
use super::sync::SyncState;
use super::{HostOp, Origins, Parameter, Reason, Request, Undefined, allocate, demand};
use crate::step::{Action, Plan, Reg, Splitting, Step, Traits, coordinates};
use warpcheck_ir::range::{Definitions, Range};
use warpcheck_ir::{Binary, Block, Cause, Compare, Expr, Geometry, Id, Inst, Op, Span, Type, Value, ValueMap};

pub struct Planner<'a, 'r> {
    pub request: &'r Request<'a>,
    pub origins: &'r mut Origins,
    pub code: Emitter,
    /// What each value of the function has become.
    values: ValueMap<Option<Shadowed>>,
    /// Of the op that is being planned.
    pub span: Span,
    /// Whether every lane within the emitter's reach is sure to be active.
    pub mask_is_exact: bool,
    /// Whether the ops are in an [`Op::Offload`].
    pub is_offloaded: bool,
    /// How finely the steps must allow the workgroup to be split. `traits` says how finely it turns out to be.
    pub splitting: Splitting,
    pub traits: Traits,
    /// Whether a shuffle was folded away because its lanes share a scalar. No step then shows whose value is used.
    pub shuffles_scalars: bool,
    /// In a compacted loop, the register with the lane of each lane's thread.
    pub home_lanes: Option<Reg>,
    /// In an arm that runs in every lane, to save a branch, the lanes that do take it.
    pub speculated_for: Sym,
    pub definitions: Definitions<'a>,

    pub sites: Sites,
    pub blocks: Blocks,
    pub sync: SyncState,
    pub loops: LoopMemo,
    pub matrices: MatrixMemo,
    pub host_ops: Vec<HostOp<'a>>,
    /// The scalars that are set as a workgroup starts: three for its id, and then the variable parameters.
    inputs: Vec<Reg>,
}

impl<'a, 'r> Planner<'a, 'r> {
    pub fn new(request: &'r Request<'a>, origins: &'r mut Origins, splitting: Splitting) -> Self {
        let geometry = request.geometry();
        let mut code = Emitter::new(geometry.threads() as usize);
        let inputs = geometry.grid.map(|size| code.new_scalar(Range::new(0, i64::from(size) - 1), 1)).into();
        Planner {
            request,
            origins,
            code,
            values: ValueMap::new(),
            span: Span::default(),
            mask_is_exact: true,
            is_offloaded: false,
            splitting,
            traits: Traits::default(),
            shuffles_scalars: false,
            home_lanes: None,
            speculated_for: Sym::constant(Type::BOOL, 1),
            definitions: Definitions::of(request.function, &[&request.function.body]),
            sites: Sites::new(request.function, EndedLoads::of(request)),
            blocks: Blocks::default(),
            sync: SyncState::new(request.function),
            loops: LoopMemo::default(),
            matrices: MatrixMemo::default(),
            host_ops: Vec::new(),
            inputs,
        }
    }

    pub fn function(&mut self) {
        let function = self.request.function;
        for (&param, &known) in function.body.params.iter().zip(self.request.parameters) {
            let ty = function.type_of(param);
            self.values[param] = Some(match known {
                Parameter::Constant(bits) => Sym::constant(ty, bits).into(),
                Parameter::Variable { origin } => {
                    let scalar = self.code.new_scalar(Range::of_type(ty), 1);
                    self.inputs.push(scalar);
                    Shadowed::whole(Sym::scalar(ty, scalar), Sym::constant(Type::I32, origin.into()))
                }
            });
        }
        let results = self.block(&function.body);
        if self.request.kernel.is_none() {
            for result in results {
                self.require_defined(result, "returned");
            }
            self.host_op(None, &function.body.results, Vec::new());
        }
    }

    pub fn finish(mut self) -> (Plan, Vec<HostOp<'a>>) {
        let lanes = self.code.all_lanes();
        let mut code = self.code.finish();
        let mut sites = self.sites.into_list();
        allocate::remove_unused(&mut code, &sites);
        if self.request.kernel.is_some() && self.request.instrumentation.finds_races() {
            demand::annotate(&code, &mut sites, self.shuffles_scalars);
        }
        let (steps, mut registers) = allocate::allocate(code, &self.inputs);
        registers.parameters = self.inputs.split_off(3);
        registers.workgroup_id = self.inputs;
        let plan = Plan {
            steps,
            sites,
            blocks: self.blocks.summaries,
            geometry: self.request.geometry(),
            bundle: self.request.bundle,
            interleaved: self.request.interleaved.to_vec(),
            lanes,
            registers,
            traits: Traits { splitting: self.splitting, ..self.traits },
        };
        (plan, self.host_ops)
    }

    /// Whether every lane of the workgroup is sure to be active.
    pub fn all_lanes_are_active(&self) -> bool {
        self.mask_is_exact && self.code.reach().count() == self.code.lanes() as u64
    }

    pub fn get(&self, value: Value) -> Shadowed {
        let function = self.request.function;
        match function.constant(value) {
            Some(bits) => Sym::constant(function.type_of(value), bits).into(),
            None => self.values[value].expect("a value is defined before it is used"),
        }
    }

    /// The value, if the planner has come to its definition.
    pub fn get_if_planned(&self, value: Value) -> Option<Sym> {
        let is_planned = self.request.function.constant(value).is_some() || self.values[value].is_some();
        is_planned.then(|| self.get(value).value)
    }

    pub fn get_all(&self, values: &[Value]) -> Vec<Shadowed> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    pub fn bind(&mut self, values: &[Value], to: &[Shadowed]) {
        for (&value, &shadowed) in values.iter().zip(to) {
            self.values[value] = Some(shadowed);
        }
    }

    /// Plans code that may not run, and gives its steps instead of adding them.
    pub fn detached<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let span = self.span;
        let scope = self.code.open_scope();
        let result = build(self);
        self.span = span;
        (self.code.close_scope(scope), result)
    }

    /// Reports the lanes in which a value is undefined. `purpose` completes "an undefined value is".
    pub fn require_defined(&mut self, shadowed: Shadowed, purpose: &'static str) {
        let origin = self.code.whole_origin(shadowed);
        if origin != Sym::ZERO {
            let origin = self.code.lanes_of(origin);
            self.code.emit(Action::Use { purpose, span: self.span }, &[], &[origin]);
        }
    }

    /// Plans the instructions of `block` here, and gives its results.
    pub fn block(&mut self, block: &'a Block) -> Vec<Shadowed> {
        let outer_block = self.blocks.current;
        if self.request.instrumentation.counts {
            self.blocks.enter(block);
            self.code.emit(Action::EnterBlock(self.blocks.current), &[], &[]);
        }
        for inst in &block.insts {
            self.span = inst.span;
            match inst.op {
                Op::Pure(expr) if !matches!(expr, Expr::SizeOf(_)) => {
                    let result = inst.results[0];
                    self.values[result] = Some(self.expr(expr, self.request.function.type_of(result)));
                }
                _ => {
                    let results = self.inst(inst);
                    self.bind(&inst.results, &results);
                }
            }
        }
        self.blocks.current = outer_block;
        self.get_all(&block.results)
    }

    fn expr(&mut self, expr: Expr, ty: Type) -> Shadowed {
        match expr {
            Expr::Id(id) => self.id(id).into(),
            Expr::Taint { value, cause, .. } if !self.request.instrumentation.looks_for(cause.finding()) => {
                self.get(value)
            }
            Expr::Taint { value, when, cause } if self.is_assumed_away(when, cause) => {
                let makes_poison = self.code.binary(Binary::And, self.get(when).value, self.speculated_for);
                let lanes = self.code.mask_of(makes_poison);
                self.code.emit(Action::AssumeNone, &[], &[lanes]);
                self.get(value)
            }
            Expr::Taint { value, when, cause } => {
                let origin = self.origins.intern(self.span, Reason::Taint(cause));
                self.code.taint(self.get(value), self.get(when).value, origin)
            }
            Expr::Freeze(value) => self.freeze(self.get(value)),
            _ => {
                let mut operands = smallvec::SmallVec::<[Shadowed; 3]>::new();
                let on_positions = expr.map(|value| {
                    operands.push(self.get(value));
                    Value::operand(operands.len() as u32 - 1)
                });
                self.code.shadowed_expr(on_positions, ty, &operands)
            }
        }
    }

    /// Whether the plan gives up at this taint instead of following it. That suits only poison from a flag, since
    /// kernels often make other undefined values and leave them unused. A taint with a known condition costs nothing to
    /// follow.
    fn is_assumed_away(&self, when: Value, cause: Cause) -> bool {
        use Cause::*;
        let is_from_flag = !matches!(cause, Poison | Unwritten | OverwideShift | InactiveLane | OutsideBinding);
        self.request.instrumentation.assumes_no_poison && is_from_flag && !self.get(when).value.is_known()
    }

    /// The origins from [`Origins::LIMIT`] up are loads that race, whose values stay as arbitrary when frozen.
    fn freeze(&mut self, operand: Shadowed) -> Shadowed {
        if self.request.instrumentation.undefined != Undefined::FromRacingLoads {
            return operand.value.into();
        }
        let limit = Sym::constant(Type::I32, Origins::LIMIT.into());
        let is_from_race = self.code.compare(Compare::LeU, limit, operand.origin);
        let origin = self.code.select(is_from_race, operand.origin, Sym::ZERO);
        Shadowed::new(operand.value, origin, operand.defined)
    }

    fn inst(&mut self, inst: &'a Inst) -> Vec<Shadowed> {
        let function = self.request.function;
        let in_kernel = self.request.kernel.is_some();
        match &inst.op {
            Op::If(op) => return self.if_op(op),
            Op::Loop(op) => {
                self.blocks.enter_loop(op, inst.span);
                let results = self.loop_op(op);
                self.blocks.leave_loop();
                return results;
            }
            Op::Load(access) => return self.load(inst, access),
            Op::Atomic(atomic) => return vec![self.atomic(atomic)],
            Op::Shuffle { value, lane } => return self.shuffle(*value, *lane),
            Op::Ballot { predicate } => return vec![self.ballot(*predicate)],
            Op::Reduce { op, value, size, stride } => return vec![self.reduce(*op, *value, *size, *stride)],
            Op::Matrix(op) => return self.matrix(op),
            Op::Task(task) => return vec![self.task(*task)],
            Op::Store { access, values, asynchronous } => self.store(inst, access, values, *asynchronous),
            Op::Request { access, bytes, writes } => self.request(access, *bytes, *writes),
            Op::Free { buffer } if in_kernel => {
                let buffer = self.code.lanes_of(self.get(*buffer).value);
                self.code.emit(Action::Free(inst.span), &[], &[buffer]);
            }
            Op::Renew { buffer } => {
                let number = function.constant(*buffer).expect("it stands for an allocation of the kernel");
                self.code.emit(Action::Renew(number as u32), &[], &[]);
            }
            Op::AwaitAccesses(kind) => self.await_accesses(*kind),
            Op::AsyncCommit => self.asynchronous(Action::AsyncCommit),
            Op::AsyncWait { pending } => self.asynchronous(Action::AsyncWait(*pending)),
            &Op::Fence { ordering, scope, fenced } => self.fence(ordering, scope, fenced),
            Op::Barrier { fenced, .. } => self.barrier(*fenced),
            Op::Mbarrier(op) => return self.mbarrier(op),
            Op::Proxy(sync) => self.proxy_sync(*sync),
            Op::Offload(body) => self.offload(body),
            Op::NamedBarrier(op) => self.named_barrier(op),
            Op::MemberSync { members, exchanges } => self.member_sync(*members, *exchanges),
            Op::SubgroupSync { whole } => self.subgroup_sync(*whole),
            Op::Print(message) => self.print(message),
            Op::Probe(probe) => self.probe(probe),
            Op::Check { failed, kind, message } => self.check(*failed, *kind, message),
            Op::Pure(_)
            | Op::Alloc(_)
            | Op::Data { .. }
            | Op::Protect { .. }
            | Op::Unprotect { .. }
            | Op::Free { .. }
            | Op::AddToFrame { .. }
            | Op::FreeFrame { .. }
            | Op::Trace(_)
            | Op::Launch(_) => return self.host_inst(inst),
        }
        Vec::new()
    }

    fn id(&mut self, id: Id) -> Sym {
        let Geometry { grid, block, subgroup_size } = self.request.launch;
        let bundle = self.request.bundle;
        let constant = |size: u32| Sym::constant(Type::I64, size.into());
        match id {
            Id::Thread(axis) => self
                .code
                .pattern(Type::I64, |lane| coordinates(bundle.thread(lane) as u64, block)[axis as usize].into()),
            Id::FlatThread => self.code.pattern(Type::I64, |lane| bundle.thread(lane) as i64),
            Id::Workgroup(axis) if axis as usize == bundle.axis => {
                let number = Sym::scalar(Type::I64, self.inputs[bundle.axis]);
                let member = self.code.pattern(Type::I64, |lane| bundle.member(lane).into());
                let first = self.code.binary(Binary::Mul, number, constant(bundle.size));
                self.code.binary(Binary::Add, first, member)
            }
            Id::Workgroup(axis) => Sym::scalar(Type::I64, self.inputs[axis as usize]),
            Id::BlockSize(axis) => constant(block[axis as usize]),
            Id::GridSize(axis) => constant(grid[axis as usize]),
            Id::SubgroupSize => constant(subgroup_size),
        }
    }
}
