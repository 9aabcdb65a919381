//! Applies an op to each element of its operands. Every elementwise op goes through here.

use super::{Lowering, Structured, Tensor, Val};
use crate::syntax::{AffineMap, Operation, Type, TypeKind, ValueId};
use warpcheck_ir::{Builder, Result, Value, Values};

/// Computes one element of each result from one of each operand. A complex element is two values.
pub type ElementFn<'a> = dyn FnMut(&mut Builder, &[Value]) -> Result<Values> + 'a;

impl Lowering<'_> {
    /// Lowers an op that has `N` operands and one result, none of them complex.
    pub fn elementwise<const N: usize>(
        &mut self,
        op: &Operation,
        mut element: impl FnMut(&mut Builder, [Value; N]) -> Value,
    ) -> Result<()> {
        self.elementwise_on(op, &op.operands, &mut |b, args| {
            let args = args.try_into().map_err(|_| op.invalid(format!("needs {N} operands that are numbers")))?;
            Ok(Values::from_elem(element(b, args), 1))
        })
    }

    /// Lowers any elementwise op. An operand that has no shape is the same for every element.
    pub fn elementwise_on(&mut self, op: &Operation, operands: &[ValueId], element: &mut ElementFn) -> Result<()> {
        let result = op.result_type()?;
        if operands.iter().any(|&id| matches!(self.value(id), Ok(Val::Tensor(_)))) {
            return self.elementwise_on_tensors(op, operands, element);
        }
        let mut inputs = Vec::with_capacity(operands.len());
        for &id in operands {
            let ty = self.type_of(op, id)?;
            op.require(ty.shaped().is_none() || ty.shape() == result.shape(), "needs operands of its result's shape")?;
            let Val::Scalars(values) = self.value(id)? else {
                return Err(op.unsupported(format!("on `{ty}`")));
            };
            inputs.push((values, parts(ty)));
        }
        let mut outputs = vec![Vec::new(); op.results.len()];
        for i in 0..self.scalar_count(result)? / parts(result) {
            let args = inputs.iter().flat_map(|(values, parts)| &values[i * parts % values.len()..][..*parts]);
            let mut computed = element(&mut self.b, &args.copied().collect::<Values>())?.into_iter();
            for (output, result) in outputs.iter_mut().zip(&op.results) {
                output.extend(computed.by_ref().take(parts(&result.ty)));
            }
        }
        self.give_all(op, &outputs.into_iter().map(Val::from).collect::<Vec<_>>())
    }

    fn elementwise_on_tensors(&mut self, op: &Operation, operands: &[ValueId], element: &mut ElementFn) -> Result<()> {
        let arrays: Vec<Tensor> = operands.iter().map(|&id| self.array(op, id)).collect::<Result<_>>()?;
        let sizes = arrays.iter().map(|array| array.sizes.clone()).max_by_key(Values::len).unwrap_or_default();
        let mut compute = |cx: &mut Self, args: &[Values]| {
            let mut computed = element(&mut cx.b, &args.concat())?.into_iter();
            Ok(op.results.iter().map(|result| computed.by_ref().take(parts(&result.ty)).collect()).collect())
        };
        let elements = op.results.iter().map(|result| result.ty.element());
        let splats: Option<Vec<Values>> = arrays.iter().map(|array| array.as_splat().map(Values::from)).collect();
        let results = if let Some(splats) = splats {
            let values: Vec<Values> = compute(self, &splats)?;
            elements.zip(values).map(|(element, value)| Tensor::splat(element, &sizes, &value)).collect()
        } else {
            let mapped = |array: Tensor| {
                let map = AffineMap { dims: sizes.len(), ..AffineMap::identity(array.rank()) };
                (array, map)
            };
            let outputs = elements.map(|element| mapped(Tensor::undefined(element, &sizes))).collect();
            let nest = Structured { sizes: sizes.clone(), inputs: arrays.into_iter().map(mapped).collect(), outputs };
            self.check_extents(op, &nest)?;
            self.structured(nest, |cx, _, args| compute(cx, &args[..operands.len()]))?
        };
        self.give_all(op, &results.into_iter().map(Val::from).collect::<Vec<_>>())
    }
}

/// How many scalars one element of `ty` is.
fn parts(ty: &Type) -> usize {
    if matches!(ty.element().kind(), TypeKind::Complex(_)) { 2 } else { 1 }
}
