//! Finds where a program rounds.

use crate::kernel::{Dependences, Origins, Reach};
use rustc_hash::FxHashSet;
use warpcheck_ir::{Binary, Convert, Expr, Float, Function, Op, Type, Unary, Update, Value};

pub(crate) struct Roundings {
    /// The narrowest format that it rounds to on the way to a result, if it rounds at all.
    pub narrowest: Option<Float>,
    /// Whether it converts floats to integers, so that one ULP can change an integer result.
    pub reach_integers: bool,
    /// The narrowed values that later arithmetic uses. One that is only stored must be rounded correctly.
    pub(super) intermediates: FxHashSet<Value>,
}

/// Whether the op's float result may have been rounded.
pub(super) fn is_inexact(op: &Op) -> bool {
    use Unary::{Abs, Ceil, Floor, Neg, Round, RoundEven, Trunc};
    match op {
        Op::Pure(Expr::Unary(op, _)) => {
            op.is_float() && !matches!(op, Neg | Abs | Floor | Ceil | Trunc | Round | RoundEven)
        }
        Op::Pure(Expr::Binary(op, ..)) | Op::Reduce { op, .. } => {
            matches!(op, Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv | Binary::Pow | Binary::Atan2)
        }
        _ => is_sum(op),
    }
}

/// Whether the op adds numbers, which for floats rounds differently in each order.
pub(crate) fn is_sum(op: &Op) -> bool {
    let adds = |op: Binary| matches!(op, Binary::FAdd | Binary::FSub);
    match op {
        &Op::Pure(Expr::Binary(op, ..)) | &Op::Reduce { op, .. } => adds(op),
        Op::Atomic(atomic) => matches!(atomic.update, Update::Combine(op) if adds(op)),
        _ => matches!(op, Op::Pure(Expr::Fma(..)) | Op::Matrix(_)),
    }
}

impl Roundings {
    pub fn of(function: &Function) -> Roundings {
        let mut narrowed = Vec::new();
        let mut arithmetic_operands = Vec::new();
        let mut rounded_types = Vec::new();
        let mut reach_integers = false;
        function.body.walk(&mut |inst| match (&inst.op, inst.results.first()) {
            (&Op::Pure(Expr::Convert(Convert::FloatToFloat, from)), Some(&to)) => {
                if function.type_of(to).bits() < function.type_of(from).bits() {
                    narrowed.push(to);
                }
                arithmetic_operands.push(from);
            }
            (Op::Pure(Expr::Convert(Convert::FloatToSigned | Convert::FloatToUnsigned, _)), _) => reach_integers = true,
            (op, Some(&result)) if is_inexact(op) => {
                rounded_types.push(function.type_of(result));
                op.for_each_operand(|operand| arithmetic_operands.push(operand));
            }
            _ => {}
        });

        let intermediates = reaching(function, &narrowed, &arithmetic_operands);
        rounded_types.extend(intermediates.iter().map(|&value| function.type_of(value)));
        let formats = rounded_types.into_iter().filter_map(float_format);
        Roundings { narrowest: formats.min_by_key(|format| format.mantissa_bits()), reach_integers, intermediates }
    }
}

/// Those of `values` on which any of `users` depends.
fn reaching(function: &Function, values: &[Value], users: &[Value]) -> FxHashSet<Value> {
    let dependences = Dependences::new(function, values.iter().copied().enumerate(), Reach::Magnitude);
    let reached = users.iter().fold(Origins::NONE, |reached, &user| reached | dependences.of(user));
    (0..values.len()).filter(|&number| reached.contains(number)).map(|number| values[number]).collect()
}

pub(super) fn float_format(ty: Type) -> Option<Float> {
    if let Type::Float(format) = ty { Some(format) } else { None }
}
