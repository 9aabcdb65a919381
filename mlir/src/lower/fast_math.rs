//! The fast-math flags that make poison. The others only allow a compiler to round differently.

use crate::syntax::Operation;
use warpcheck_ir::{Builder, Cause, Compare, Unary, Value};

#[derive(Clone, Copy)]
pub struct FastMath {
    no_nans: bool,
    no_infinities: bool,
}

impl FastMath {
    /// `None` if the op has neither `nnan` nor `ninf`.
    pub fn of(op: &Operation) -> Option<FastMath> {
        let flags = op.attr("fastmath").or(op.attr("fastmathFlags")).or(op.attr("fp_fast_math_mode"))?;
        // The capitalised words are SPIR-V's.
        let has = |words: [&str; 2]| words.iter().chain(&["fast", "Fast"]).any(|word| flags.has_word(word));
        let fast_math = FastMath { no_nans: has(["nnan", "NotNaN"]), no_infinities: has(["ninf", "NotInf"]) };
        (fast_math.no_nans || fast_math.no_infinities).then_some(fast_math)
    }

    /// `result`, which is poison if it or one of the `operands` is a float that the flags rule out.
    pub fn apply(self, b: &mut Builder, operands: &[Value], result: Value) -> Value {
        let mut is_broken = b.bool(false);
        for &value in operands.iter().chain([&result]) {
            if b.type_of(value).is_float() {
                // Without its taint, one op's result and the next op's operand share their test.
                let value = b.untainted(value);
                let is_excluded = b.keeping_denormals(|b| self.excludes(b, value));
                is_broken = b.or(is_broken, is_excluded);
            }
        }
        b.taint(result, is_broken, Cause::NotFinite)
    }

    fn excludes(self, b: &mut Builder, value: Value) -> Value {
        let wide = b.widen(value, true);
        let magnitude = b.unary(Unary::Abs, wide);
        let infinity = b.number(b.type_of(wide), f64::INFINITY);
        if !self.no_nans {
            return b.compare(Compare::FEq, magnitude, infinity);
        }
        let is_allowed = b.compare(if self.no_infinities { Compare::FLt } else { Compare::FLe }, magnitude, infinity);
        b.not(is_allowed)
    }
}
