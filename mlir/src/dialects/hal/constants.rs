//! Push constants, and the values that they get when the user gives none.

use crate::dialects::prelude::*;
use crate::dialects::util::{Assumption, assumptions};
use rustc_hash::FxHashMap;

/// IREE's own limit is 64.
const MOST: usize = 1024;

fn ordinal(op: &Operation) -> Result<usize> {
    let name = if op.attr("index").is_some() { "index" } else { "ordinal" };
    op.needs(name, |ordinal| usize::try_from(ordinal.int()?).ok().filter(|&ordinal| ordinal < MOST))
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (ordinal, given) = (ordinal(op)?, cx.interface.constants.len());
    let missing = || Error::invalid(format!("the kernel reads push constant {ordinal}, and {given} are given"));
    let bits = *cx.interface.constants.get(ordinal).ok_or_else(missing)?;
    let value = cx.b.constant(op.result_type()?.scalar()?, bits.into());
    cx.give(op, value)
}

/// The value and the ordinal of each push constant that `function` loads, and how many its caller passes.
pub fn constant_loads(function: &Operation) -> (Vec<(ValueId, usize)>, usize) {
    let (mut loads, mut count) = (Vec::new(), 0);
    function.walk(&mut |op| {
        if let ("hal.interface.constant.load", [result], Ok(ordinal)) = (&*op.name, &op.results[..], ordinal(op)) {
            let declared = op.attr("layout").and_then(|layout| layout.get("constants")?.int()).unwrap_or(0);
            count = count.max(ordinal + 1).max(declared.clamp(0, MOST as i64) as usize);
            loads.push((result.id, ordinal));
        }
    });
    (loads, count)
}

/// The push constants that a value is made of: its low word, and its high word if it has one.
#[derive(Clone, Copy, Default)]
struct Words([Option<usize>; 2]);

/// Values near `size` that the function's assumptions allow. Offsets and high words are as small as they may be.
pub fn default_constants(function: &Operation, loads: &[(ValueId, usize)], count: usize, size: u64) -> Vec<u32> {
    let mut made_of: FxHashMap<_, _> = loads.iter().map(|&(id, ordinal)| (id, Words([Some(ordinal), None]))).collect();
    let mut assumed = vec![Assumption { least: 0, most: u64::MAX, divisor: 1 }; count];
    let (mut wanted, mut high_words) = (vec![size; count], vec![None; count]);
    function.walk(&mut |op| {
        let words = |id: Option<&ValueId>| id.and_then(|id| made_of.get(id)).copied().unwrap_or_default().0;
        let ([low, high], [other_low, other_high]) = (words(op.operands.first()), words(op.operands.get(1)));
        let result = match op.name.split_once('.').map_or("", |(_, name)| name) {
            "extui" | "zext" | "index_cast" | "index_castui" | "dispatch.workload.ordinal" => Words([low, high]),
            "shli" | "shl" => Words([None, low]),
            "ori" | "or" => Words([low.or(other_low), high.or(other_high)]),
            "bitcast" if let Some(low) = low => {
                wanted[low] = 1.5f32.to_bits().into();
                return;
            }
            "interface.binding.subspan" | "binding.subspan" if op.unreadable.is_none() => {
                words(op.group("offset").first())[0].into_iter().for_each(|low| wanted[low] = 0);
                return;
            }
            "assume.int" => {
                for ((operand, result), callers) in
                    op.operands.iter().zip(&op.results).zip(assumptions(op).unwrap_or_default())
                {
                    let words = made_of.get(operand).copied().unwrap_or_default();
                    made_of.insert(result.id, words);
                    words.0[0].zip(callers.first()).into_iter().for_each(|(low, &first)| assumed[low] = first);
                }
                return;
            }
            _ => return,
        };
        if let Words([Some(low), high @ Some(_)]) = result {
            high_words[low] = high;
        }
        made_of.extend(op.results.first().map(|first| (first.id, result)));
    });
    let nearest = |(&wanted, &Assumption { least, most, divisor }): (&u64, &Assumption)| {
        wanted.max(least).div_ceil(divisor).min(most / divisor) * divisor
    };
    let values: Vec<u64> = wanted.iter().zip(&assumed).map(nearest).collect();
    let mut constants: Vec<u32> = values.iter().map(|&value| value as u32).collect();
    for (value, high) in values.iter().zip(high_words) {
        high.into_iter().for_each(|high| constants[high] = (value >> 32) as u32);
    }
    constants
}
