//! Reads the bits of a tensor as elements of another type.

use crate::dialects::prelude::*;

/// The same bits in row-major order, with an element's lowest first.
pub fn reinterpret(
    cx: &mut Lowering,
    op: &Operation,
    source: Tensor,
    element: &Type,
    sizes: &[Value],
) -> Result<Tensor> {
    if source.element == *element {
        arrays::check_element_counts(cx, op, &source.sizes, sizes)?;
        return Ok(if source.sizes[..] == *sizes { source } else { source.reshaped(&mut cx.b, sizes) });
    }
    let from = source.element.scalar()?;
    let to = element.scalar()?;
    let from_parts = cx.budget.scalar_count(&source.element)? as i64;
    let to_parts = cx.budget.scalar_count(element)? as i64;
    // The bits are moved in units of the narrower scalar.
    let unit = from.bits().min(to.bits());
    if from.bits() % unit != 0 || to.bits() % unit != 0 {
        return Err(op.unsupported("between elements whose widths do not divide each other"));
    }
    let from_units = i64::from(from.bits() / unit);
    let to_units = i64::from(to.bits() / unit);
    let mut count_units = |sizes: &[Value], per_element| {
        let elements = indexing::product(&mut cx.b, sizes);
        cx.b.with_constant(Binary::Mul, elements, per_element)
    };
    let source_units = count_units(&source.sizes, from_parts * from_units);
    let result_units = count_units(sizes, to_parts * to_units);
    arrays::check_sizes(cx, op, &[source_units], &[result_units])?;
    let shape = Values::from(sizes);
    Ok(Tensor::lazy(element, sizes, vec![source], move |cx, sources, index| {
        let number = indexing::linearize(&mut cx.b, index, &shape);
        let first = cx.b.with_constant(Binary::Mul, number, to_parts * to_units);
        let mut units = Values::new();
        for offset in 0..to_parts * to_units {
            let number = cx.b.with_constant(Binary::Add, first, offset);
            units.push(unit_at(cx, &sources[0], number, ir::Type::Int(unit as u8))?);
        }
        Ok(units.chunks(to_units as usize).map(|units| cx.b.concat(units, to)).collect())
    }))
}

/// Piece `number` of `source`, whose bits are cut into pieces of the type `unit`.
fn unit_at(cx: &mut Lowering, source: &Tensor, number: Value, unit: ir::Type) -> Result<Value> {
    let width = source.element.scalar()?.bits();
    let per_element = i64::from(width / unit.bits()) * cx.budget.scalar_count(&source.element)? as i64;
    let element = cx.b.with_constant(Binary::DivU, number, per_element);
    let within = cx.b.with_constant(Binary::RemU, number, per_element);
    let index = indexing::delinearize(&mut cx.b, element, &source.sizes);
    let scalars = source.get(cx, &index)?;
    let positions =
        scalars.iter().flat_map(|&scalar| (0..width).step_by(unit.bits() as usize).map(move |at| (scalar, at)));
    let mut chosen = cx.b.constant(unit, 0);
    for (candidate, (scalar, position)) in (0..).zip(positions) {
        let is_it = cx.b.equals(within, candidate);
        let bits = cx.b.bits(scalar, position, unit);
        chosen = if candidate == 0 { bits } else { cx.b.select(is_it, bits, chosen) };
    }
    Ok(chosen)
}
