//! Arguments that are given field by field, as in `{i8=3, @a.npy, 5xf32}`. Each field is an input of its own.

use super::Inputs;
use crate::array::Spec;
use crate::diagnostic::{Error, Result};
use std::collections::BTreeMap;
use warpcheck_ir::Parameter;
use warpcheck_mlir::Field;

/// The inputs that `text` gives for the argument `number`: itself, or each of its fields. `parse` reads one.
pub fn parse_input(number: u32, text: &str, parse: impl Fn(&str) -> Result<Spec>) -> Result<Inputs> {
    let Some(list) = text.trim().strip_prefix('{') else { return Ok([(number, parse(text)?)].into()) };
    let list = list.strip_suffix('}').ok_or_else(|| Error::invalid("its `{` is not closed"))?;
    // A comma before a number is one between the values of a field.
    let is_number = |piece: &str| piece.trim_matches(['[', ']']).parse::<f64>().is_ok();
    let mut fields: Vec<String> = Vec::new();
    for piece in list.split(',').map(str::trim) {
        match fields.last_mut() {
            Some(field) if is_number(piece) => *field += &format!(",{piece}"),
            _ => fields.push(piece.to_owned()),
        }
    }
    let input = |(position, field): (u32, &String)| {
        let number =
            Parameter::field_number(number, position).ok_or_else(|| Error::invalid("it has too many fields"))?;
        Ok((number, parse(field).map_err(|error| error.about(format_args!("field {position}")))?))
    };
    (0..).zip(&fields).map(input).collect()
}

/// The value of [`crate::Launch::aggregates`] for these inputs.
pub(super) fn aggregates_of(inputs: &Inputs) -> BTreeMap<u32, Vec<Field>> {
    let mut aggregates: BTreeMap<u32, Vec<Field>> = BTreeMap::new();
    for (&number, spec) in inputs {
        if let (argument, Some(_)) = Parameter::split_number(number) {
            let field = match spec {
                Spec::Literal(ty, shape, _) | Spec::Random(ty, shape) if shape.is_empty() => Field::Scalar(*ty),
                Spec::Array(array) if array.shape().is_empty() => Field::Scalar(array.element()),
                _ => Field::Pointer,
            };
            aggregates.entry(argument).or_default().push(field);
        }
    }
    aggregates
}
