//! Reads affine maps, sets and subscripts.

use super::Parser;
use crate::limits::Limit;
use crate::syntax::{AffineExpr, AffineMap, AffineOp, AffineSet, ValueId};
use warpcheck_ir::Result;

/// Subscripts such as `[%i + 1, symbol(%n)]`, as a map and the operands that it is applied to.
pub struct AffineSubscripts {
    pub map: AffineMap,
    pub operands: Vec<ValueId>,
    /// How many results of the map each subscript has. It has several if it is a `min(…)` or a `max(…)`.
    pub group_sizes: Vec<i64>,
}

/// The dimensions and the symbols that an expression may use. A map names them, and subscripts use SSA values.
#[derive(Default)]
struct Variables<'a> {
    dim_names: Vec<&'a str>,
    symbol_names: Vec<&'a str>,
    dim_operands: Vec<ValueId>,
    symbol_operands: Vec<ValueId>,
    /// The factors so far in this expression. They bound the depth of its tree.
    factors: usize,
}

impl Variables<'_> {
    fn map_of(&self, results: Vec<AffineExpr>) -> AffineMap {
        AffineMap { dims: self.dim_names.len(), symbols: self.symbol_names.len(), results }
    }
}

/// The position of `operand` in `operands`, to which it is added if it is new.
fn position_of(operands: &mut Vec<ValueId>, operand: ValueId) -> usize {
    operands.iter().position(|&other| other == operand).unwrap_or_else(|| {
        operands.push(operand);
        operands.len() - 1
    })
}

impl<'a> Parser<'a> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let mut variables = self.affine_variables()?;
        self.expect("->")?;
        let results = self.list("()", |p| p.affine_expression(&mut variables))?;
        Ok(variables.map_of(results))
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
        Ok(AffineSet { map: variables.map_of(results), equalities })
    }

    /// Subscripts between a pair of `brackets`.
    pub fn affine_subscripts(&mut self, brackets: &str) -> Result<AffineSubscripts> {
        let mut variables = Variables::default();
        let items = self.list(brackets, |p| {
            if p.eat("min") || p.eat("max") {
                return p.list("()", |p| p.affine_expression(&mut variables));
            }
            Ok(vec![p.affine_expression(&mut variables)?])
        })?;
        let Variables { dim_operands, symbol_operands, .. } = variables;
        Ok(AffineSubscripts {
            map: AffineMap { dims: dim_operands.len(), symbols: symbol_operands.len(), results: items.concat() },
            operands: [dim_operands, symbol_operands].concat(),
            group_sizes: items.iter().map(|item| item.len() as i64).collect(),
        })
    }

    fn affine_variables(&mut self) -> Result<Variables<'a>> {
        let dims = self.list("()", Self::word)?;
        let symbols = if self.peek() == b'[' { self.list("[]", Self::word)? } else { Vec::new() };
        Ok(Variables { dim_names: dims, symbol_names: symbols, ..Variables::default() })
    }

    fn affine_expression(&mut self, variables: &mut Variables) -> Result<AffineExpr> {
        variables.factors = 0;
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
        variables.factors += 1;
        if variables.factors > self.max_depth.saturating_mul(4) {
            return Err(Limit::Nesting.exceeded(self.max_depth).at(super::scan::span(self.at, self.at)));
        }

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
        if let Some(position) = variables.dim_names.iter().position(|name| self.eat(name)) {
            return Ok(AffineExpr::Dim(position));
        }
        if let Some(position) = variables.symbol_names.iter().position(|name| self.eat(name)) {
            return Ok(AffineExpr::Symbol(position));
        }
        let is_symbol = self.eat("symbol") && self.eat("(");
        if self.peek() != b'%' {
            return Err(self.expected("a dimension, a symbol or a number"));
        }
        let operand = self.operand()?;
        if !is_symbol {
            return Ok(AffineExpr::Dim(position_of(&mut variables.dim_operands, operand)));
        }
        self.expect(")")?;
        Ok(AffineExpr::Symbol(position_of(&mut variables.symbol_operands, operand)))
    }
}
