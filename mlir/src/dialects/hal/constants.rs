//! Push constants, and the values that they get when the user gives none.

use crate::dialects::iree_host::dispatch;
use crate::dialects::prelude::*;
use crate::dialects::util::{Assumption, assumptions};
use crate::syntax::Symbol;
use rustc_hash::FxHashMap;

/// IREE's own limit is 64.
const MOST_CONSTANTS: usize = 1024;
/// Prime, and more than a subgroup.
const DEFAULT_SIZE: u64 = 67;
const DEFAULT_FLOAT: f32 = 1.5;

#[derive(Default)]
struct PushConstants(Vec<u32>);

/// Decides the push constants of the entry `function`.
pub fn choose(cx: &mut Lowering, function: &Symbol) -> Result<()> {
    let count = count(function.op);
    let constants = match &cx.options.constants {
        Some(given) if count > 0 && given.len() != count => {
            let message = format!("`@{}` takes {count} push constants, and {} are given", function.name, given.len());
            return Err(Error::invalid(message));
        }
        Some(given) => given.clone(),
        None if count == 0 => Vec::new(),
        None => defaults(function.op, count, cx.options.dynamic_size.unwrap_or(DEFAULT_SIZE)),
    };
    *cx.dialect_state.get_or_default() = PushConstants(constants);
    Ok(())
}

pub fn chosen<'a>(cx: &'a Lowering) -> &'a [u32] {
    cx.dialect_state.get().map_or(&[], |PushConstants(constants)| constants)
}

/// All push constants, as `i32`s: what the host passes, or else what was chosen.
pub fn push_constants(cx: &mut Lowering) -> Values {
    if let Some(dispatch) = dispatch::active(cx) {
        return Val::flatten(&dispatch.constants).into();
    }
    chosen(cx).to_vec().into_iter().map(|bits| cx.b.constant(ir::Type::I32, bits.into())).collect()
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ordinal = ordinal(op)?;
    let all = push_constants(cx);
    let Some(&constant) = all.get(ordinal) else {
        let given = all.len();
        return Err(Error::invalid(format!("the kernel reads push constant {ordinal}, and {given} are given")));
    };
    let value = cx.b.bits(constant, 0, op.result_type()?.scalar()?);
    cx.set_result(op, value)
}

fn ordinal(op: &Operation) -> Result<usize> {
    let name = if op.attr("index").is_some() { "index" } else { "ordinal" };
    op.required_attr(name, |ordinal| usize::try_from(ordinal.int()?).ok().filter(|&ordinal| ordinal < MOST_CONSTANTS))
}

/// The ordinal that `op` loads, if it loads a push constant.
fn loaded_ordinal(op: &Operation) -> Option<usize> {
    if &*op.name == "hal.interface.constant.load" && op.results.len() == 1 { ordinal(op).ok() } else { None }
}

/// How many push constants the caller of `function` passes.
fn count(function: &Operation) -> usize {
    let mut count = 0;
    function.walk(&mut |op| {
        if let Some(ordinal) = loaded_ordinal(op) {
            let declared = op.attr("layout").and_then(|layout| layout.get("constants")?.int()).unwrap_or(0);
            count = count.max(ordinal + 1).max(declared.clamp(0, MOST_CONSTANTS as i64) as usize);
        }
    });
    count
}

/// Values near `size` that the function's assumptions allow. Offsets and high words are as small as they may be.
fn defaults(function: &Operation, count: usize, size: u64) -> Vec<u32> {
    let any = Assumption { least: 0, most: u64::MAX, divisor: 1 };
    let usage = Usage { preferred: size, assumption: any, high_word: None };
    let mut analysis = UsageAnalysis { words: FxHashMap::default(), usages: vec![usage; count] };
    function.walk(&mut |op| analysis.visit(op));

    let mut constants: Vec<u32> = analysis.usages.iter().map(|usage| usage.value() as u32).collect();
    for usage in &analysis.usages {
        if let Some(high_word) = usage.high_word {
            constants[high_word] = (usage.value() >> 32) as u32;
        }
    }
    constants
}

/// How a function uses one push constant.
#[derive(Clone)]
struct Usage {
    preferred: u64,
    assumption: Assumption,
    /// The ordinal of the constant that is joined to this one to make 64 bits.
    high_word: Option<usize>,
}

impl Usage {
    /// The value nearest to the preferred one that the assumption allows.
    fn value(&self) -> u64 {
        let Assumption { least, most, divisor } = self.assumption;
        self.preferred.max(least).div_ceil(divisor).min(most / divisor) * divisor
    }
}

/// The ordinals of the push constants that a value is made of.
#[derive(Clone, Copy, Default)]
struct Words {
    low: Option<usize>,
    high: Option<usize>,
}

/// Follows push constants through the ops with which IREE unpacks them.
struct UsageAnalysis {
    words: FxHashMap<ValueId, Words>,
    /// By ordinal.
    usages: Vec<Usage>,
}

impl UsageAnalysis {
    fn words_of(&self, id: Option<&ValueId>) -> Words {
        id.and_then(|id| self.words.get(id)).copied().unwrap_or_default()
    }

    fn visit(&mut self, op: &Operation) {
        let first = self.words_of(op.operands.first());
        // The dialect is left out, so that `arith` and `llvm`, or `hal` and `stream`, are treated alike.
        match op.name.split_once('.').map_or("", |(_, name)| name) {
            "interface.constant.load" => self.define(op, Words { low: loaded_ordinal(op), high: None }),
            "extui" | "zext" | "index_cast" | "index_castui" | "dispatch.workload.ordinal" => self.define(op, first),
            "shli" | "shl" => self.define(op, Words { low: None, high: first.low }),
            "ori" | "or" => {
                let second = self.words_of(op.operands.get(1));
                self.define(op, Words { low: first.low.or(second.low), high: first.high.or(second.high) });
            }
            "bitcast" => self.prefer(first, DEFAULT_FLOAT.to_bits().into()),
            "interface.binding.subspan" | "binding.subspan" if op.unreadable.is_none() => {
                self.prefer(self.words_of(op.group("offset").first()), 0);
            }
            "assume.int" => self.assume(op),
            _ => {}
        }
    }

    fn define(&mut self, op: &Operation, words: Words) {
        if let Words { low: Some(low), high: Some(high) } = words {
            self.usages[low].high_word = Some(high);
        }
        if let Some(result) = op.results.first() {
            self.words.insert(result.id, words);
        }
    }

    fn prefer(&mut self, words: Words, value: u64) {
        if let Some(low) = words.low {
            self.usages[low].preferred = value;
        }
    }

    /// Each operand has an assumption for each of the dispatch's callers. This takes the first caller's.
    fn assume(&mut self, op: &Operation) {
        let per_operand = assumptions(op).unwrap_or_default();
        for ((operand, result), per_caller) in op.operands.iter().zip(&op.results).zip(per_operand) {
            let words = self.words_of(Some(operand));
            self.words.insert(result.id, words);
            if let Some(low) = words.low
                && let Some(&assumption) = per_caller.first()
            {
                self.usages[low].assumption = assumption;
            }
        }
    }
}
