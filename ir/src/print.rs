//! Writes the IR for people to read.

use crate::{Access, Block, Expr, Function, Inst, Message, Op, Program, Task, Update, Value};
use std::fmt::{self, Debug, Display, Formatter};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        writeln!(f, "// {}({})", self.name.escape_debug(), names.join(", "))?;
        write!(f, "{}", self.host)
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { function: self, out: f, depth: 0 };
        printer.line(format_args!("function({}) {{", printer.typed(&self.body.params)))?;
        printer.block(&self.body, "return")?;
        printer.line("}")
    }
}

struct Printer<'a, 'b> {
    function: &'a Function,
    out: &'a mut Formatter<'b>,
    depth: usize,
}

fn name(item: impl Debug) -> String {
    format!("{item:?}").to_lowercase()
}

impl Printer<'_, '_> {
    fn line(&mut self, text: impl Display) -> fmt::Result {
        writeln!(self.out, "{:indent$}{text}", "", indent = self.depth * 2)
    }

    fn list(&self, values: &[Value]) -> String {
        let show = |&value: &Value| match self.function.constant(value) {
            Some(bits) => self.function.type_of(value).show(bits),
            None => value.to_string(),
        };
        values.iter().map(show).collect::<Vec<_>>().join(", ")
    }

    fn typed(&self, values: &[Value]) -> String {
        let runs = values.chunk_by(|&a, &b| self.function.type_of(a) == self.function.type_of(b));
        runs.map(|run| format!("{}: {}", self.list(run), self.function.type_of(run[0]))).collect::<Vec<_>>().join(", ")
    }

    fn block(&mut self, block: &Block, end: &str) -> fmt::Result {
        self.depth += 1;
        block.insts.iter().try_for_each(|inst| self.inst(inst))?;
        if !block.results.is_empty() {
            self.line(format_args!("{end} {}", self.list(&block.results)))?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn inst(&mut self, inst: &Inst) -> fmt::Result {
        let results = if inst.results.is_empty() { String::new() } else { self.typed(&inst.results) + " = " };
        self.line(format_args!("{results}{}", self.op(&inst.op)))?;
        match &inst.op {
            Op::If(op) => {
                self.block(&op.then, "yield")?;
                if !op.otherwise.insts.is_empty() || !op.otherwise.results.is_empty() {
                    self.line("} else {")?;
                    self.block(&op.otherwise, "yield")?;
                }
            }
            Op::Loop(op) => {
                self.block(&op.head, "yield")?;
                self.line(format_args!("}} while {} {{", self.list(&[op.condition])))?;
                self.block(&op.body, "next")?;
            }
            Op::Launch(op) => self.block(&op.body, "yield")?,
            Op::Offload(body) => self.block(body, "yield")?,
            _ => return Ok(()),
        }
        self.line("}")
    }

    fn access(&self, access: &Access) -> String {
        let window = access.window.map(|window| format!(" within [{})", self.list(&window))).unwrap_or_default();
        let mask = access.mask.map(|mask| format!(" if {}", self.list(&[mask]))).unwrap_or_default();
        let queue = access.queue.map(|queue| format!(" in queue {}", name(queue))).unwrap_or_default();
        format!("{}[{}]{window}{mask}{queue}", self.list(&[access.buffer]), self.list(&[access.offset]))
    }

    fn message(&self, message: &Message) -> String {
        format!("{:?}({})", message.format, self.list(&message.args))
    }

    fn op(&self, op: &Op) -> String {
        let mut operands = Vec::new();
        op.for_each_operand(|value| operands.push(value));
        let operands = self.list(&operands);
        match op {
            Op::Pure(Expr::Id(id)) => name(id),
            Op::Pure(expr) => format!("{} {operands}", expr_name(*expr)),
            Op::Alloc(alloc) => format!("alloc {} {:?}, {operands} bytes", name(alloc.space), alloc.name),
            Op::Data { name, bytes } => format!("data {name:?}, {} bytes", bytes.len()),
            Op::Protect { .. } => format!("protect {operands}"),
            Op::Unprotect { .. } => format!("unprotect {operands}"),
            Op::NamedBarrier(op) => format!("{} {operands} {}", name(op.action), name(op.fenced)),
            Op::Mbarrier(op) => format!("mbarrier {} {operands}", name(op.action)),
            Op::Proxy(sync) => format!("proxy {}", name(sync)),
            Op::Offload(body) => format!("offload ({}) {{", self.typed(&body.params)),
            Op::MemberSync { .. } => format!("sync members {operands}"),
            Op::Task(Task::Await(_)) => format!("task await {operands}"),
            Op::Task(Task::Reuse(_)) => format!("task reuse {operands}"),
            Op::Task(task) => format!("task {}", name(task)),
            Op::Trace(op) => format!("trace {:?} {operands}", op.kernel),
            Op::Free { .. } => format!("free {operands}"),
            Op::AddToFrame { frame, .. } => format!("add {operands} to frame {frame}"),
            Op::FreeFrame { frame } => format!("free frame {frame}"),
            Op::AwaitAccesses(kind) => format!("await {}", name(kind)),
            Op::Renew { .. } => format!("renew {operands}"),
            Op::Request { access, bytes, .. } => format!("request {bytes} bytes at {}", self.access(access)),
            Op::Load(access) => format!("load {}", self.access(access)),
            Op::Store { access, values, asynchronous } => {
                let mode = if *asynchronous { "async " } else { "" };
                format!("{mode}store {} = {}", self.access(access), self.list(values))
            }
            Op::Atomic(atomic) => {
                let update = match atomic.update {
                    Update::Combine(op) => name(op),
                    Update::CompareExchange { expected } => format!("replace {} at", self.list(&[expected])),
                    other => name(other),
                };
                let access = self.access(&atomic.access);
                let value = self.list(&[atomic.value]);
                format!("atomic {update} {access}, {value} {} {}", name(atomic.ordering), name(atomic.scope))
            }
            Op::Shuffle { .. } => format!("shuffle {operands}"),
            Op::Ballot { .. } => format!("ballot {operands}"),
            Op::Reduce { op, size, stride, .. } => format!("reduce {} {operands} over {size} by {stride}", name(op)),
            Op::Matrix(op) => {
                let shape = op.instruction;
                let [a, b, c] = [&op.a, &op.b, &op.c].map(|values| self.list(values));
                format!("{} {}x{}x{} ({a}) * ({b}) + ({c})", name(shape.family), shape.m, shape.n, shape.k)
            }
            Op::If(_) => format!("if {operands} {{"),
            Op::Loop(op) => format!("loop ({}) from ({}) {{", self.typed(&op.head.params), self.list(&op.initial)),
            Op::Launch(op) => {
                let grid = self.list(&op.grid);
                let block = self.list(&op.block);
                format!("launch {:?} grid({grid}) block({block}) subgroup({}) {{", op.name, op.subgroup_size)
            }
            Op::Print(message) => format!("print {}", self.message(message)),
            Op::Probe(probe) => format!("probe {} ({operands})", probe.id),
            Op::Check { failed, kind, message } => {
                format!("check {kind} if {}, {}", self.list(&[*failed]), self.message(message))
            }
            Op::AsyncCommit
            | Op::AsyncWait { .. }
            | Op::Fence { .. }
            | Op::Barrier { .. }
            | Op::SubgroupSync { .. } => name(op),
        }
    }
}

fn expr_name(expr: Expr) -> String {
    match expr {
        Expr::Unary(op, _) => name(op),
        Expr::Binary(op, ..) => name(op),
        Expr::Compare(op, ..) => name(op),
        Expr::Convert(op, _) => name(op),
        Expr::Id(id) => name(id),
        Expr::Fma(..) => "fma".into(),
        Expr::Select(..) => "select".into(),
        Expr::Bits(_, 0) => "bits".into(),
        Expr::Bits(_, position) => format!("bits from {position} of"),
        Expr::Concat(..) => "concat".into(),
        Expr::SizeOf(_) => "sizeof".into(),
        Expr::Freeze(_) => "freeze".into(),
        Expr::Taint { cause, .. } => format!("taint {}", name(cause)),
    }
}
