//! The `mma` and `wmma` intrinsics, whose names hold their shapes and types.

use crate::dialects::hardware::respelled;
use crate::dialects::llvm::lower_as;
use crate::dialects::nvvm::matrix::shape_in;
use crate::dialects::prelude::*;
use crate::dialects::ptx::{self, Source};

/// `mma.{shape}.row.col.{types}`, which names only as many of its types as tell it apart.
pub fn mma(cx: &mut Lowering, op: &Operation, shape: &str, types: &[&str]) -> Option<Result<()>> {
    let saturation = if types.contains(&"satfinite") { ".satfinite" } else { "" };
    let types: Vec<&str> = types.iter().copied().filter(|&part| part != "satfinite").collect();
    let [d, a, b, c] = match types[..] {
        [d @ ("f16" | "f32"), c] => [d, "f16", "f16", c],
        [input @ ("bf16" | "tf32")] => ["f32", input, input, "f32"],
        ["f64"] => ["f64"; 4],
        [input] => ["s32", input, input, "s32"],
        [a, b] => ["s32", a, b, "s32"],
        [d, a, b, c] => [d, a, b, c],
        _ => return None,
    };
    let [m, n, k] = shape_in(shape)?;
    // A register holds 32 bits of each of 32 lanes, or one `f64`.
    let per_register = match a {
        "f64" | "tf32" => 32,
        "f16" | "bf16" => 64,
        "s4" | "u4" => 256,
        _ => 128,
    };
    let (a_registers, rest) = op.operands.split_at_checked((m * k / per_register) as usize)?;
    let (b_registers, c_registers) = rest.split_at_checked((n * k / per_register) as usize)?;
    let source = |registers| Some(Source::Values(Val::flatten(&cx.values.get_all(registers).ok()?)));
    let sources = vec![source(a_registers)?, source(b_registers)?, source(c_registers)?];
    Some(ptx::call_with(cx, op, &format!("mma.sync.{shape}{saturation}.{d}.{a}.{b}.{c}"), sources))
}

/// `wmma.{shape}.…`, whose name holds what the op has as attributes.
pub fn wmma(cx: &mut Lowering, op: &Operation, shape: &str, parts: &[&str]) -> Option<Result<()>> {
    let word = |text: &str| Attr::Keyword(text.into());
    let sizes = shape_in(shape)?.map(|size| Attr::Int(size, None));
    let mut attributes: Vec<(&str, Attr)> = ["m", "n", "k"].into_iter().zip(sizes).collect();
    let (name, groups): (_, Vec<&[ValueId]>) = match (parts, &op.operands[..]) {
        (&[access @ ("load" | "store"), fragment, layout, "stride", ty, ..], [_, values @ .., _]) => {
            attributes.extend([("frag", word(fragment)), ("layout", word(layout)), ("eltype", word(ty))]);
            let start = &op.operands[..1];
            let stride = &op.operands[values.len() + 1..];
            if access == "load" {
                ("nvvm.wmma.load", vec![start, stride])
            } else {
                ("nvvm.wmma.store", vec![start, values, stride])
            }
        }
        (["mma", _, _, types @ ..], all) => {
            let [input, output] = match *types {
                [d @ ("f16" | "f32"), c] if d == c => ["f16", d],
                [input @ ("bf16" | "tf32")] => [input, "f32"],
                [input @ ("s8" | "u8")] => [input, "s32"],
                ["f64"] => ["f64"; 2],
                _ => return None,
            };
            attributes.extend([("eltypeA", word(input)), ("eltypeB", word(output))]);
            ("nvvm.wmma.mma", vec![all])
        }
        _ => return None,
    };
    Some(lower_as(cx, &respelled(op, name, &groups, attributes), name))
}
