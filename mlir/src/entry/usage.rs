//! Finds which parameters a program may read and write.

use super::HostParameter;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Expr, Function, Inst, Op, Parameter, ParameterKind, Type, Update, Value};

/// The parameters, with `read` and `written` set.
pub fn with_accesses(host: &Function, parameters: Vec<HostParameter>) -> Vec<Parameter> {
    let mut usage = BufferUsage::default();
    usage.roots.extend(&host.body.params);
    usage.read.extend(&host.body.results);
    host.body.walk(&mut |inst| usage.visit(host, inst));

    // A buffer value that is not a root, such as a phi, may be any buffer that has escaped.
    let is_unknown = |&value: &Value| host.type_of(value) == Type::Buffer && !usage.roots.contains(&value);
    let reads_unknown = usage.read.iter().any(is_unknown);
    let writes_unknown = usage.written.iter().any(is_unknown);
    let mut results = Vec::new();
    // A pass may have renumbered the values, so they are found by their position.
    let mut position = 0;
    for HostParameter { mut parameter, values } in parameters {
        if !matches!(parameter.kind, ParameterKind::Scalar(_)) {
            let buffer = host.body.params[position];
            let has_escaped = usage.escaped.contains(&buffer);
            parameter.read = usage.read.contains(&buffer) || has_escaped && reads_unknown;
            parameter.written = usage.written.contains(&buffer) || has_escaped && writes_unknown;
        }
        position += values.len();
        results.push(parameter);
    }
    results
}

#[derive(Default)]
struct BufferUsage {
    /// Parameters and allocations.
    roots: FxHashSet<Value>,
    read: FxHashSet<Value>,
    written: FxHashSet<Value>,
    /// Buffers that are used as values, and not just accessed.
    escaped: FxHashSet<Value>,
}

impl BufferUsage {
    fn visit(&mut self, host: &Function, inst: &Inst) {
        if let Some(access) = inst.op.access() {
            let update = if let Op::Atomic(atomic) = &inst.op { Some(atomic.update) } else { None };
            let only_writes = matches!(inst.op, Op::Store { .. }) || update == Some(Update::Store);
            let only_reads = matches!(inst.op, Op::Load(_)) || update == Some(Update::Load);
            if !only_writes {
                self.read.insert(access.buffer);
            }
            if !only_reads {
                self.written.insert(access.buffer);
            }
            return;
        }
        match &inst.op {
            Op::Alloc(_) | Op::Data { .. } => self.roots.extend(&inst.results),
            Op::Pure(Expr::SizeOf(_))
            | Op::Protect { .. }
            | Op::Unprotect { .. }
            | Op::Free { .. }
            | Op::AddToFrame { .. } => {}
            op => op.for_each_operand(|value| {
                if host.type_of(value) == Type::Buffer {
                    self.escaped.insert(value);
                }
            }),
        }
        for block in inst.op.blocks() {
            self.escaped.extend(&block.results);
        }
    }
}
