//! Comparisons, by the predicates that `arith`, `index` and `llvm` share.

use super::common_element;
use crate::dialects::prelude::*;

/// In the order of the enumeration's values.
pub const INT_PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
pub const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
];

/// Lowers a comparison whose predicate is the attribute `name`.
pub fn int_comparison(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    let predicate = op.enum_case(name, INT_PREDICATES)?;
    common_element(cx, op, false)?;
    lower_elementwise(cx, op, |b, [x, y]| compare_ints(b, predicate, x, y))
}

pub fn float_comparison(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let predicate = match op.attr("predicate") {
        // The parser reads the keywords `false` and `true` as booleans, and `llvm.fcmp` writes `_false` and `_true`.
        Some(Attr::Int(0, Some(ty))) if *ty == Type::int(1) => "false",
        Some(Attr::Int(_, Some(ty))) if *ty == Type::int(1) => "true",
        Some(attr) if let Some(constant @ ("_false" | "_true")) = attr.keyword() => &constant[1..],
        _ => op.enum_case("predicate", FLOAT_PREDICATES)?,
    };
    common_element(cx, op, true)?;
    lower_elementwise(cx, op, |b, [x, y]| compare_floats(b, predicate, x, y))
}

/// `predicate` is one of [`INT_PREDICATES`].
pub fn compare_ints(b: &mut Builder, predicate: &str, x: Value, y: Value) -> Value {
    match predicate {
        "eq" => b.compare(Compare::Eq, x, y),
        "ne" => b.compare(Compare::Ne, x, y),
        "slt" => b.compare(Compare::LtS, x, y),
        "sle" => b.compare(Compare::LeS, x, y),
        "sgt" => b.compare(Compare::LtS, y, x),
        "sge" => b.compare(Compare::LeS, y, x),
        "ult" => b.compare(Compare::LtU, x, y),
        "ule" => b.compare(Compare::LeU, x, y),
        "ugt" => b.compare(Compare::LtU, y, x),
        _ => b.compare(Compare::LeU, y, x),
    }
}

/// `predicate` is one of [`FLOAT_PREDICATES`].
pub fn compare_floats(b: &mut Builder, predicate: &str, x: Value, y: Value) -> Value {
    match predicate {
        "false" => b.bool(false),
        "oeq" => b.compare(Compare::FEq, x, y),
        "ogt" => b.compare(Compare::FLt, y, x),
        "oge" => b.compare(Compare::FLe, y, x),
        "olt" => b.compare(Compare::FLt, x, y),
        "ole" => b.compare(Compare::FLe, x, y),
        "one" => {
            let below = b.compare(Compare::FLt, x, y);
            let above = b.compare(Compare::FLt, y, x);
            b.or(below, above)
        }
        "ord" => {
            let [x, y] = [x, y].map(|value| b.compare(Compare::FEq, value, value));
            b.and(x, y)
        }
        _ => {
            // An unordered predicate is the negation of an ordered one.
            let opposite = match predicate {
                "ueq" => "one",
                "ugt" => "ole",
                "uge" => "olt",
                "ult" => "oge",
                "ule" => "ogt",
                "une" => "oeq",
                "uno" => "ord",
                _ => "false",
            };
            let opposite = compare_floats(b, opposite, x, y);
            b.not(opposite)
        }
    }
}
