//! MFMA and WMMA on packed registers. The op's name gives the shape and the types.

use crate::dialects::hardware::matrix::Product;
use crate::dialects::hardware::{amd_matrix, amd_type, full_name, immediate, mnemonic, packed};
use crate::dialects::prelude::*;
use ir::Float;
use ir::matrix::{Family, Input};

/// The formats that a scaled MFMA's fields name, in the order of their codes.
const FORMATS: [(&str, Float); 5] = [
    ("fp8_e4m3", Float::F8E4M3FN),
    ("fp8_e5m2", Float::F8E5M2),
    ("fp6_e2m3", Float::F6E2M3FN),
    ("fp6_e3m2", Float::F6E3M2FN),
    ("fp4_e2m1", Float::F4E2M1FN),
];

/// What a name like `mfma.f32.16x16x32.fp8.bf8` or `mfma.f32.4x4x4bf16.1k` says.
struct Mnemonic<'a> {
    output: &'a str,
    shape: [i64; 3],
    inputs: [&'a str; 2],
}

impl Mnemonic<'_> {
    fn of(op: &Operation) -> Result<Mnemonic<'_>> {
        let read = || {
            let text = mnemonic(op).split_once('.')?.1;
            let (output, rest) = text.strip_prefix("scale.").unwrap_or(text).split_once('.')?;
            let (shape, inputs) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != 'x')?);
            let shape = shape.split('x').map(|size| size.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()?;
            let mut inputs = inputs.split(['.', '_']).filter(|part| !part.is_empty());
            let a = inputs.next()?;
            let b = inputs.next().filter(|b| matches!(*b, "fp8" | "bf8")).unwrap_or(a);
            Some(Mnemonic { output, shape, inputs: [a, b] })
        };
        read().ok_or_else(|| unknown_op(full_name(op)))
    }

    /// The product of the operands at `positions`.
    fn product(&self, cx: &mut Lowering, op: &Operation, family: Family, positions: [usize; 3]) -> Result<Product> {
        let mut operand = |position, name| packed::unpack(cx, op, position, amd_type(cx, op, name)?);
        let [a, b, c] = positions;
        let operands = [operand(a, self.inputs[0])?, operand(b, self.inputs[1])?, operand(c, self.output)?];
        Product::new(cx, op, family, self.shape, operands)
    }
}

pub fn mfma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = Mnemonic::of(op)?;
    let mut product = name.product(cx, op, Family::Mfma, [0, 1, 2])?;
    let [m, n, _] = product.signature.shape;
    product.signature.blocks = product.c.len() as u32 * 64 / m.saturating_mul(n).max(1);
    if name.inputs[0] == "xf32" {
        product.signature.input = Input::Tf32;
    }
    let blgp = match amd_matrix::blgp(op)? {
        Some(code) => code,
        None => immediate(cx, op, 5, "blgp")?,
    };
    let fields = [immediate(cx, op, 3, "cbsz")?, immediate(cx, op, 4, "abid")?, blgp];
    product.apply_modifiers(&mut cx.b, op, fields)?;
    let sums = product.run(cx, op)?;
    cx.set_result(op, sums)
}

pub fn sparse_mfma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut product = Mnemonic::of(op)?.product(cx, op, Family::Mfma, [0, 1, 2])?;
    let indices = cx.operands(op).elements(3)?;
    let fields = [immediate(cx, op, 4, "cbsz")?, immediate(cx, op, 5, "abid")?];
    product.expand_sparse(&mut cx.b, op, &indices, fields)?;
    let sums = product.run(cx, op)?;
    cx.set_result(op, sums)
}

pub fn scaled_mfma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut input = |position, field| {
        let named =
            op.attr(field).and_then(Attr::keyword).and_then(|word| FORMATS.iter().position(|(name, _)| *name == word));
        let code = match named {
            Some(code) => code,
            None => immediate(cx, op, position + 3, field)? as usize,
        };
        let &(_, format) = FORMATS.get(code).ok_or_else(|| op.invalid("has an unknown format"))?;
        // A narrow format leaves the last registers unused.
        Result::Ok(packed::unpack(cx, op, position, ir::Type::Float(format))?.into_iter().take(32).collect())
    };
    let operands = [input(0, "cbsz")?, input(1, "blgp")?, cx.operands(op).elements(2)?.to_vec()];
    let mut product = Product::new(cx, op, Family::Mfma, Mnemonic::of(op)?.shape, operands)?;
    product.signature.input = Input::F8F6F4;

    let positions = if op.attr("opselA").is_some() { [3, 4] } else { [6, 8] };
    let registers =
        [cx.operands(op).typed(positions[0], ir::Type::I32)?, cx.operands(op).typed(positions[1], ir::Type::I32)?];
    // LLVM picks the instruction without scales for two that are the constant 0.
    if registers.iter().any(|&register| cx.b.as_constant(register) != Some(0)) {
        let bytes = [immediate(cx, op, 5, "opselA")?, immediate(cx, op, 7, "opselB")?];
        let scales =
            [0, 1].map(|i| cx.b.bits(registers[i], (bytes[i] as u32 & 3) * 8, ir::Type::Float(Float::F8E8M0FNU)));
        product.scales = Some(scales);
    }
    let sums = product.run(cx, op)?;
    cx.set_result(op, sums)
}

pub fn wmma(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = Mnemonic::of(op)?;
    let modifies_c = op.attr("modC").is_some_and(|attr| attr.int() != Some(0) && attr.keyword() != Some("none"));
    let is_integer = name.output == "i32";
    // Before LLVM 22 the flags are operands.
    let has_flag_operands = is_integer && op.operands.len() == 6;
    let positions = if has_flag_operands { [1, 3, 4] } else { [0, 1, 2] };
    if mnemonic(op).contains("scale") || modifies_c || !has_flag_operands && op.operands.len() > 4 {
        return Err(op.unsupported("with scales or modifiers"));
    }
    let mut product = name.product(cx, op, Family::WmmaRdna4, positions)?;
    let flag = |position, name| {
        if has_flag_operands { immediate(cx, op, position, name).map(|bit| bit != 0) } else { Ok(op.flag(name)) }
    };
    let signs = [flag(0, "signA")?, flag(2, "signB")?];
    let high = !is_integer && immediate(cx, op, 3, "opsel")? != 0;
    let saturates = flag(5, "clamp")?;
    if is_integer {
        product.signed = signs;
    } else {
        product.negate(&mut cx.b, [signs[0], signs[1], false]);
    }
    let sums = product.run_wmma(cx, op, high, saturates)?;
    packed::set_packed_result(cx, op, &sums)
}
