//! The video instructions, such as `vadd4` and `vshr`, on whole registers. An operand that selects bytes is refused.

use super::instruction::Instruction;
use crate::dialects::arith;
use crate::dialects::arith::saturate::clamped_integer;
use crate::dialects::hardware::bit_ops;
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::prelude::*;
use crate::dialects::scalars::{I32, I64};
use Binary::*;

/// Each lane is computed exactly. With `.add`, `.min` or `.max`, the lanes are then combined into the third source.
pub fn video(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let name = it.name().trim_end_matches(['2', '4']);
    let lanes: u8 = it.name()[name.len()..].parse().unwrap_or(1);
    let lane_type = ir::Type::Int(32 / lanes);
    let [result, left, right] = if name == "vset" { it.types().map(|[a, b]| [a, a, b])? } else { it.types()? };
    let b = &mut cx.b;
    let [xs, ys] = it.read_all(b, I32)?.map(|word| reinterpret_bits(b, &[word], lane_type));
    let mut values = Vec::new();
    for (x, y) in xs.into_iter().zip(ys) {
        let x = b.resize(x, I64, left.signed);
        let y = b.resize(y, I64, right.signed);
        let exact = compute(b, it, name, x, y)?;
        values.push(if it.has("sat") {
            let clamped = clamped_integer(b, exact, true, lane_type, result.signed);
            b.resize(clamped, I64, result.signed)
        } else {
            exact
        });
    }
    let Some(secondary) = it.which(&["add", "min", "max"]) else {
        let parts: Vec<Value> = values.into_iter().map(|value| b.bits(value, 0, lane_type)).collect();
        return Ok(vec![b.concat(&parts, I32)]);
    };
    let combine = match secondary {
        "add" => Add,
        "min" => MinS,
        _ => MaxS,
    };
    let start = it.read(b, 2, I32)?;
    let start = b.resize(start, I64, result.signed);
    let total = values.into_iter().fold(start, |total, value| b.binary(combine, total, value));
    Ok(vec![b.bits(total, 0, I32)])
}

fn compute(b: &mut Builder, it: &Instruction, name: &str, x: Value, y: Value) -> Result<Value> {
    Ok(match name {
        "vadd" => b.add(x, y),
        "vsub" => b.sub(x, y),
        "vmin" => b.binary(MinS, x, y),
        "vmax" => b.binary(MaxS, x, y),
        "vabsdiff" => bit_ops::distance(b, x, y, true),
        // A half rounds away from zero.
        "vavrg" => {
            let sum = b.add(x, y);
            let sign = b.with_constant(ShrS, sum, 63);
            let raised = b.with_constant(Add, sum, 1);
            let biased = b.add(raised, sign);
            b.with_constant(ShrS, biased, 1)
        }
        "vshl" | "vshr" => {
            let amount = if it.has("clamp") { b.with_constant(MinU, y, 32) } else { b.with_constant(And, y, 31) };
            b.binary(if name == "vshl" { Shl } else { ShrS }, x, amount)
        }
        _ => {
            let relation = it.which(&["eq", "ne", "lt", "le", "gt", "ge"]).ok_or_else(|| it.unsupported())?;
            let sign = if matches!(relation, "eq" | "ne") { "" } else { "s" };
            let holds = arith::compare_ints(b, &format!("{sign}{relation}"), x, y);
            b.resize(holds, I64, false)
        }
    })
}
