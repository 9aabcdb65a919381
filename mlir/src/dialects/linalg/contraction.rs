//! Matrix products, convolutions and pooling.
//!
//! The layouts of an op's two inputs and its output have a letter for each dimension, as in `["mk", "kn", "mn"]`.
//! A capital is a sliding window: `H` in the first input is read at `H * stride + h * dilation`, where `H` is a dimension
//! of the output and `h` one of the second input.

use super::elementwise::{apply, cast, casts_signed, operands};
use super::nest::{self, indexing_maps};
use crate::dialects::prelude::*;
use crate::syntax::{AffineExpr, AffineMap, AffineOp};

/// The maps for `layouts`. The loops are the output's dimensions, and then the second input's others in its order.
fn maps_of(op: &Operation, layouts: [&str; 3]) -> Result<Vec<AffineMap>> {
    let [input, filter, output] = layouts;
    let loops: Vec<char> = output.chars().chain(filter.chars().filter(|&letter| !output.contains(letter))).collect();
    let dim = |letter| loops.iter().position(|&known| known == letter).ok_or_else(|| unknown_op(&op.name));
    let windows = input.chars().filter(char::is_ascii_uppercase).count();
    let steps = |name| {
        let steps = op.optional_attr(name, Attr::ints)?.unwrap_or(vec![1]);
        op.require(steps.len() == 1 || steps.len() == windows, "needs a stride and a dilation for each window")?;
        Ok::<_, Error>(steps.into_iter().cycle())
    };
    let mut steps = steps("strides")?.zip(steps("dilations")?);
    let plain =
        |layout: &str| Ok(AffineMap::projection(loops.len(), layout.chars().map(dim).collect::<Result<Vec<_>>>()?));
    let mut maps: Vec<AffineMap> = layouts.into_iter().map(plain).collect::<Result<_>>()?;
    for (letter, result) in input.chars().zip(&mut maps[0].results).filter(|(letter, _)| letter.is_ascii_uppercase()) {
        let (stride, dilation) = steps.next().unwrap_or((1, 1));
        let scaled = |dim, step| AffineExpr::binary(AffineOp::Mul, AffineExpr::Dim(dim), AffineExpr::Constant(step));
        let slide = scaled(dim(letter)?, stride);
        let within = scaled(dim(letter.to_ascii_lowercase())?, dilation);
        *result = AffineExpr::binary(AffineOp::Add, slide, within);
    }
    Ok(maps)
}

/// Sums products. A quantized op has two more inputs, the zero points that it subtracts from the first two.
pub fn contract(cx: &mut Lowering, op: &Operation, layouts: Option<[&str; 3]>) -> Result<()> {
    let mut maps = match (indexing_maps(op)?, layouts) {
        (Some(maps), _) => maps,
        (None, Some(layouts)) => maps_of(op, layouts)?,
        (None, None) => return Err(op.invalid("needs the attribute `indexing_maps`")),
    };
    let (operands, element) = operands(cx, op)?;
    let signed = casts_signed(op)?;
    let is_quantized = op.name.ends_with("_q") || op.name.contains("quantized");
    op.require(maps.len() == 3, "needs three indexing maps")?;
    if is_quantized {
        maps.splice(2..2, vec![AffineMap::projection(maps[0].dims, []); 2]);
    }
    nest::run(cx, op, operands, maps, |cx, _, elements| {
        let b = &mut cx.b;
        let mut factor = |side: usize| {
            let value = cast(b, &elements[side], element, signed)?;
            if !is_quantized {
                return Ok(value);
            }
            let zero_point = cast(b, &elements[2 + side], element, signed)?;
            apply(b, "sub", &[&value, &zero_point])
        };
        let x = factor(0)?;
        let y = factor(1)?;
        let product = apply(b, "mul", &[&x, &y])?;
        Ok(vec![apply(b, "add", &[&elements[elements.len() - 1], &product])?])
    })
}

/// A layout with its depth, height and width as windows.
fn with_windows(layout: &str) -> String {
    layout.chars().map(|letter| if "dhw".contains(letter) { letter.to_ascii_uppercase() } else { letter }).collect()
}

/// The layouts are in the name, as in `conv_2d_nhwc_hwcf`.
pub fn convolve(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (family, name) = op.name.split_once("conv_").unwrap_or_default();
    let (input, filter) = match name.split('_').collect::<Vec<_>>()[..] {
        ["1d"] => ("w", "w"),
        ["2d"] => ("hw", "hw"),
        ["3d"] => ("dhw", "dhw"),
        ["1d" | "2d" | "3d", input, filter] | ["1d" | "2d" | "3d", input, filter, "q"] => (input, filter),
        _ => return Err(unknown_op(&op.name)),
    };
    let input = with_windows(input);
    let output = match family {
        "linalg.depthwise_" if filter.ends_with('m') => format!("{input}m"),
        "linalg.depthwise_" => input.clone(),
        _ => input.replace('c', "f"),
    };
    contract(cx, op, Some([&input, filter, &output]))
}

/// The layout and the function are in the name, as in `pooling_nhwc_max`. Only the sizes of the second input count.
pub fn pool(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (layout, function) = match op.name.trim_start_matches("linalg.pooling_").split_once('_') {
        Some((layout, "sum")) => (layout, "add"),
        Some((layout, function @ ("max" | "min" | "max_unsigned" | "min_unsigned"))) => (layout, function),
        _ => return Err(unknown_op(&op.name)),
    };
    let input = with_windows(layout);
    let window = layout.replace(['n', 'c'], "");
    let (operands, element) = operands(cx, op)?;
    let signed = casts_signed(op)?;
    nest::run(cx, op, operands, maps_of(op, [&input, &window, &input])?, |cx, _, elements| {
        let value = cast(&mut cx.b, &elements[0], element, signed)?;
        Ok(vec![apply(&mut cx.b, function, &[&elements[2], &value])?])
    })
}
