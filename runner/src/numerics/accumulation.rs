//! Finds the formats in which a program accumulates.
//!
//! An accumulator is a chain of sums, each of which is rounded to one format and is an addend of the next. A loop makes
//! a chain of any length. The IR adds narrow floats in `f32`, so their sum is an addition followed by a narrowing.

use super::rounding::{float_format, is_sum};
use warpcheck_ir::dataflow::{self, Facts};
use warpcheck_ir::{Binary, Convert, Expr, Float, Function, Inst, Op, Type, Unary, ValueMap};

/// A shorter chain is a few separate additions, such as a bias and a residual.
const LONG_CHAIN: u8 = 4;

/// A kernel accumulates in a narrower format than its reference does anywhere.
#[derive(Clone, Copy, Debug)]
pub(super) struct NarrowAccumulator {
    pub format: Float,
    pub reference_format: Float,
}

impl NarrowAccumulator {
    pub fn find(kernel: &Function, reference: &Function) -> Option<NarrowAccumulator> {
        let reference_sums = Sums::of(reference);
        let reference_format =
            reference_sums.formats.iter().copied().find(|&it| reference_sums.accumulates(it, true))?;
        let sums = Sums::of(kernel);
        let format = sums.formats.iter().copied().find(|&format| {
            // A single addition in place looks like a chain through memory.
            let through_memory = !reference_sums.adds_narrow_values(format);
            format.mantissa_bits() < reference_format.mantissa_bits() && sums.accumulates(format, through_memory)
        })?;
        Some(NarrowAccumulator { format, reference_format })
    }
}

/// Whether it multiplies many floats together, so that the order decides whether the product overflows or underflows.
pub(crate) fn has_long_product(function: &Function) -> bool {
    has_long_chain(function, true, |inst| match inst.op {
        Op::Pure(Expr::Binary(Binary::FMul, ..)) => Link::Extends(1),
        Op::Reduce { op: Binary::FMul, .. } => Link::Extends(LONG_CHAIN),
        _ => Link::Unrelated,
    })
}

struct Sums<'a> {
    function: &'a Function,
    /// For each sum, and each narrowing of one, the format of its result.
    rounded_to: ValueMap<Option<Float>>,
    /// All of those, from the narrowest.
    formats: Vec<Float>,
}

impl<'a> Sums<'a> {
    fn of(function: &'a Function) -> Sums<'a> {
        let mut is_sum_result = ValueMap::<bool>::new();
        let mut sums = Sums { function, rounded_to: ValueMap::new(), formats: Vec::new() };
        function.body.walk(&mut |inst| {
            let narrows_sum = matches!(inst.op, Op::Pure(Expr::Convert(Convert::FloatToFloat, from))
                if is_sum_result[from] && function.type_of(inst.results[0]).bits() < function.type_of(from).bits());
            if !narrows_sum && !is_sum(&inst.op) {
                return;
            }
            for &result in &inst.results {
                let Some(format) = float_format(function.type_of(result)) else { continue };
                is_sum_result[result] = !narrows_sum;
                sums.rounded_to[result] = Some(format);
                if !sums.formats.contains(&format) {
                    sums.formats.push(format);
                }
            }
        });
        sums.formats.sort_by_key(|format| format.mantissa_bits());
        sums
    }

    fn accumulates(&self, format: Float, through_memory: bool) -> bool {
        has_long_chain(self.function, through_memory, |inst| {
            let rounds = inst.results.first().is_some_and(|&result| self.rounded_to[result] == Some(format));
            match inst.op {
                // Each of these stands for many additions.
                Op::Reduce { .. } | Op::Matrix(_) | Op::Atomic(_) if rounds => Link::Extends(LONG_CHAIN),
                _ if rounds => Link::Extends(1),
                _ if is_sum(&inst.op) => Link::Extends(0),
                _ => Link::Unrelated,
            }
        })
    }

    /// Whether it has an addition in `format` itself, and not only wider sums that are narrowed at the end.
    fn adds_narrow_values(&self, format: Float) -> bool {
        let function = self.function;
        let definitions = dataflow::definitions(function);
        let is_narrow = |value| match definitions[value] {
            Some(Expr::Convert(Convert::FloatToFloat, from)) => function.type_of(from) == Type::Float(format),
            _ => function.type_of(value) == Type::Float(format) || function.constant(value).is_some(),
        };
        function.body.any(&|op| {
            matches!(*op, Op::Pure(Expr::Binary(Binary::FAdd | Binary::FSub, a, b)) if is_narrow(a) && is_narrow(b))
        })
    }
}

/// What an op does to the chain that its operands are in.
enum Link {
    /// Continues it, longer by this much.
    Extends(u8),
    /// Continues it if it only moves a value, and else ends it.
    Unrelated,
}

fn has_long_chain(function: &Function, through_memory: bool, link: impl Fn(&Inst) -> Link) -> bool {
    let mut longest = 0;
    Facts::new(0, u8::max).solve(function, |lengths, inst| {
        let mut incoming = 0;
        let added = match link(inst) {
            Link::Extends(added) => added,
            Link::Unrelated if moves_value(&inst.op) => 0,
            Link::Unrelated => return lengths.join_phis(inst),
        };
        match &inst.op {
            &Op::Pure(Expr::Fma(_, _, addend)) => incoming = lengths[addend],
            Op::Matrix(matrix) => incoming = matrix.c.iter().map(|&addend| lengths[addend]).max().unwrap_or(0),
            op => op.for_each_operand(|operand| incoming = incoming.max(lengths[operand])),
        }
        let length = (incoming + added).min(LONG_CHAIN);
        longest = longest.max(length);
        lengths.join_results(inst, length);
        if through_memory && let Op::Store { access, .. } = &inst.op {
            lengths.join(access.buffer, length);
        }
    });
    longest == LONG_CHAIN
}

fn moves_value(op: &Op) -> bool {
    match op {
        Op::Pure(expr) => matches!(
            expr,
            Expr::Convert(Convert::FloatToFloat, _)
                | Expr::Unary(Unary::Neg, _)
                | Expr::Select(..)
                | Expr::Bits(..)
                | Expr::Concat(..)
                | Expr::Taint { .. }
                | Expr::Freeze(_)
        ),
        _ => matches!(op, Op::Load(_) | Op::Store { .. } | Op::Shuffle { .. }),
    }
}
