//! Constants.

use super::layout;
use super::wide::{self, Wide};
use crate::dialects::prelude::*;

pub fn poison(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = constant::poison(cx, op.result_type()?)?;
    cx.set_result(op, value)
}

pub fn zero(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = constant::zero(cx, op.result_type()?)?;
    cx.set_result(op, value)
}

pub fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = value_of(cx, op.required_attr("value", Some)?, op.result_type()?)?;
    cx.set_result(op, value)
}

/// The attribute keeps the type that it had before its conversion, such as `index` or a float that LLVM lacks.
pub fn value_of(cx: &mut Lowering, attr: &Attr, ty: &Type) -> Result<Val> {
    let bits = match attr {
        Attr::Keyword(word) if &**word == "zero" => return constant::zero(cx, ty),
        Attr::Keyword(word) if &**word == "poison" => return constant::poison(cx, ty),
        _ if let Some(bits) = wide::width(ty) => {
            let limbs = attr.ints().or(attr.int().map(|value| vec![value])).unwrap_or_default();
            let fill = cx.b.index(limbs.last().map_or(0, |top| top >> 63));
            let limbs = limbs.into_iter().map(|limb| cx.b.index(limb)).collect();
            return Ok(Wide::new(&mut cx.b, bits, limbs, fill).limbs.into());
        }
        Attr::Array(items) if ty.shape() == [items.len() as i64] => {
            let lanes = items.iter().map(|item| value_of(cx, item, ty.element())).collect::<Result<Vec<_>>>()?;
            let has_pointers = matches!(lanes.first(), Some(Val::Pointer(_)));
            return Ok(if has_pointers { Val::Aggregate(lanes.into()) } else { Val::flatten(&lanes).into() });
        }
        Attr::Array(items)
            if let Some(members) = layout::members(cx, ty)?.filter(|members| members.len() == items.len()) =>
        {
            let members = items.iter().zip(members).map(|(item, member)| value_of(cx, item, member.ty));
            return Ok(Val::Aggregate(members.collect::<Result<_>>()?));
        }
        Attr::String(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
        Attr::Int(value, _) => vec![*value as u64],
        _ => constant::bits(cx.tree, attr, attr.ty().unwrap_or(ty))?,
    };
    let mut taken = 0;
    let value = fill_with(cx, ty, &bits, &mut taken)?;
    if bits.len() != 1 && bits.len() != taken {
        return Err(Error::invalid(format!("this constant has {} values, and `{ty}` has {taken}", bits.len())));
    }
    Ok(value)
}

/// A value of type `ty` whose scalars are `bits` from number `taken` on, which it advances. A splat repeats.
fn fill_with(cx: &mut Lowering, ty: &Type, bits: &[u64], taken: &mut usize) -> Result<Val> {
    if let Some(members) = layout::members(cx, ty)? {
        let members = members.into_iter().map(|member| fill_with(cx, member.ty, bits, taken));
        return Ok(Val::Aggregate(members.collect::<Result<_>>()?));
    }
    let scalar = ty.scalar()?;
    let first = *taken;
    *taken += cx.budget.scalar_count(ty)?;
    let bits_at = |number: usize| number.checked_rem(bits.len()).map_or(0, |at| bits[at]);
    Ok(Val::Scalars((first..*taken).map(|number| cx.b.constant(scalar, bits_at(number))).collect()))
}
