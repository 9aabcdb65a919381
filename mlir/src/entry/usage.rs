//! Finds which parameters a program may read and write.

use rustc_hash::FxHashSet;
use warpcheck_ir::{Expr, Function, Op, Parameter, ParameterKind, Type, Update, Value};

/// Sets `read` and `written` of each parameter, which comes with the values that stand for it.
pub fn noted(host: &Function, parameters: Vec<(Parameter, Vec<Value>)>) -> Vec<Parameter> {
    let [mut read, mut written, mut passed_on] = [(); 3].map(|()| FxHashSet::default());
    let mut origins: FxHashSet<Value> = host.body.params.iter().copied().collect();
    read.extend(host.body.results.iter().copied());
    host.body.walk(&mut |inst| {
        match (&inst.op, inst.op.access()) {
            (op, Some(access)) => {
                let update = if let Op::Atomic(atomic) = op { Some(atomic.update) } else { None };
                read.extend(
                    (!matches!(op, Op::Store { .. }) && update != Some(Update::Store)).then_some(access.buffer),
                );
                written.extend((!matches!(op, Op::Load(_)) && update != Some(Update::Load)).then_some(access.buffer));
            }
            (Op::Alloc(_) | Op::Data { .. }, _) => origins.extend(inst.results.iter().copied()),
            (Op::Pure(Expr::SizeOf(_)) | Op::Free { .. }, _) => {}
            (op, None) => {
                op.for_each_operand(|value| passed_on.extend((host.type_of(value) == Type::Buffer).then_some(value)))
            }
        }
        passed_on.extend(inst.op.blocks().flat_map(|block| block.results.iter().copied()));
    });
    // A buffer that is chosen as the program runs may be any that was passed on.
    let reaches = |accessed: &FxHashSet<Value>, buffer: &Value| {
        let is_chosen = |value: &Value| host.type_of(*value) == Type::Buffer && !origins.contains(value);
        accessed.contains(buffer) || passed_on.contains(buffer) && accessed.iter().any(is_chosen)
    };
    let note = |(parameter, values): (Parameter, Vec<Value>)| match parameter.kind {
        ParameterKind::Scalar(_) => parameter,
        _ => Parameter { read: reaches(&read, &values[0]), written: reaches(&written, &values[0]), ..parameter },
    };
    parameters.into_iter().map(note).collect()
}
