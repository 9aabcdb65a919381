//! Reads affine maps, sets and subscripts.

use super::Parser;
use crate::limits::Limit;
use crate::syntax::{AffineExpr, AffineMap, AffineOp, AffineSet, ValueId};
use warpcheck_ir::Result;

/// The dimensions and the symbols that an expression may name.
#[derive(Default)]
struct Variables<'a> {
    names: [Vec<&'a str>; 2],
    /// The same, where the expression is written with operands.
    operands: [Vec<ValueId>; 2],
    /// Operators so far in this expression. They bound the depth of its tree.
    operators: usize,
}

impl<'a> Parser<'a> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let mut variables = self.affine_variables()?;
        self.expect("->")?;
        let results = self.list("()", |p| p.affine_expression(&mut variables))?;
        Ok(AffineMap { dims: variables.names[0].len(), symbols: variables.names[1].len(), results })
    }

    pub(super) fn affine_set(&mut self) -> Result<AffineSet> {
        let mut variables = self.affine_variables()?;
        self.expect(":")?;
        let constraints = self.list("()", |p| {
            let left = p.affine_expression(&mut variables)?;
            let relation = [">=", "<=", "=="].into_iter().find(|relation| p.eat(relation));
            let relation = relation.ok_or_else(|| p.expected("`>=`, `<=` or `==`"))?;
            let right = p.affine_expression(&mut variables)?;
            let (larger, smaller) = if relation == "<=" { (right, left) } else { (left, right) };
            Ok((AffineExpr::binary(AffineOp::Add, larger, smaller.negated()), relation == "=="))
        })?;
        let (results, equalities) = constraints.into_iter().unzip();
        let map = AffineMap { dims: variables.names[0].len(), symbols: variables.names[1].len(), results };
        Ok(AffineSet { map, equalities })
    }

    /// Expressions of operands between `brackets`, such as `[%i + 1, symbol(%n)]`, as a map and what it is applied to.
    /// An item may be the `min(…)` or `max(…)` of several, so it also gives how many results each item has.
    pub fn affine_subscripts(&mut self, brackets: &str) -> Result<(AffineMap, Vec<ValueId>, Vec<i64>)> {
        let mut variables = Variables::default();
        let items = self.list(brackets, |p| {
            if p.eat("min") || p.eat("max") {
                return p.list("()", |p| p.affine_expression(&mut variables));
            }
            Ok(vec![p.affine_expression(&mut variables)?])
        })?;
        let [dims, symbols] = variables.operands;
        let map = AffineMap { dims: dims.len(), symbols: symbols.len(), results: items.concat() };
        Ok((map, [dims, symbols].concat(), items.iter().map(|item| item.len() as i64).collect()))
    }

    fn affine_variables(&mut self) -> Result<Variables<'a>> {
        let dims = self.list("()", Self::word)?;
        let symbols = if self.peek() == b'[' { self.list("[]", Self::word)? } else { Vec::new() };
        Ok(Variables { names: [dims, symbols], ..Variables::default() })
    }

    fn affine_expression(&mut self, variables: &mut Variables) -> Result<AffineExpr> {
        variables.operators = 0;
        self.affine_sum(variables)
    }

    fn affine_sum(&mut self, variables: &mut Variables) -> Result<AffineExpr> {
        let mut sum = self.affine_product(variables)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
            let term = self.affine_product(variables)?;
            sum = AffineExpr::binary(AffineOp::Add, sum, if sign == "-" { term.negated() } else { term });
        }
        Ok(sum)
    }

    fn affine_product(&mut self, variables: &mut Variables) -> Result<AffineExpr> {
        use AffineOp::*;
        let mut product = self.affine_factor(variables)?;
        let operators = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
        while let Some((_, op)) = operators.into_iter().find(|(word, _)| self.eat(word)) {
            product = AffineExpr::binary(op, product, self.affine_factor(variables)?);
        }
        Ok(product)
    }

    fn affine_factor(&mut self, variables: &mut Variables) -> Result<AffineExpr> {
        variables.operators += 1;
        if variables.operators > self.max_depth.saturating_mul(4) {
            return Err(Limit::Nesting.exceeded(self.max_depth).at(super::scan::span(self.at, self.at)));
        }
        let variable = |kind, position| [AffineExpr::Dim, AffineExpr::Symbol][kind as usize](position);
        if self.sees_number() {
            return self.integer().map(AffineExpr::Constant);
        }
        if self.eat("-") {
            return self.nested(|p| p.affine_factor(variables)).map(AffineExpr::negated);
        }
        if self.eat("(") {
            let inner = self.nested(|p| p.affine_sum(variables))?;
            self.expect(")")?;
            return Ok(inner);
        }
        for (kind, names) in (0u8..).zip(&variables.names) {
            if let Some(position) = names.iter().position(|name| self.eat(name)) {
                return Ok(variable(kind, position));
            }
        }
        let is_symbol = self.eat("symbol") && self.eat("(");
        if self.peek() != b'%' {
            return Err(self.expected("a dimension, a symbol or a number"));
        }
        let operand = self.operand()?;
        let known = &mut variables.operands[usize::from(is_symbol)];
        if is_symbol {
            self.expect(")")?;
        }
        let position = known.iter().position(|&other| other == operand).unwrap_or(known.len());
        if position == known.len() {
            known.push(operand);
        }
        Ok(variable(is_symbol.into(), position))
    }
}
