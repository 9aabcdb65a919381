//! A matrix instruction on a lane's operands, whichever op wrote it.

use super::{check_target_feature, check_target_format, scaled};
use crate::dialects::arith::saturate::saturated;
use crate::dialects::prelude::*;
use ir::matrix::{Family, Input, Instruction, Operand, Signature};

/// `a * b + c`. The operands are a lane's elements in register order, each in its own narrow type.
pub struct Product {
    pub signature: Signature,
    pub a: Vec<Value>,
    pub b: Vec<Value>,
    pub c: Vec<Value>,
    /// How the integers of A and of B are read.
    pub signed: [bool; 2],
    /// The lane's E8M0 scales of A and of B, for a scaled MFMA.
    pub scales: Option<[Value; 2]>,
}

impl Product {
    /// A dense product of one block, whose types are those of its operands.
    pub fn new(
        cx: &Lowering,
        op: &Operation,
        family: Family,
        shape: [i64; 3],
        operands: [Vec<Value>; 3],
    ) -> Result<Product> {
        let [a, b, c] = operands;
        op.require([&a, &b, &c].iter().all(|values| !values.is_empty()), "has an operand that is too small")?;
        let [left, right, output] = [&a, &b, &c].map(|values| cx.b.type_of(values[0]));
        let input = Input::of(left, right).ok_or_else(|| op.invalid(format!("cannot multiply {left} by {right}")))?;
        let shape = shape.map(|size| size.try_into().unwrap_or(0));
        let signature = Signature { family, shape, blocks: 1, input, output, sparse: false };
        Ok(Product { signature, a, b, c, signed: [true; 2], scales: None })
    }

    /// Checks that the instruction exists and that the target has it. Returns the lane's elements of the result.
    pub fn run(self, cx: &mut Lowering, op: &Operation) -> Result<Vec<Value>> {
        let signature = self.signature;
        let chips =
            signature.chips().ok_or_else(|| op.invalid(format!("asks for a {signature}, which no chip has")))?;
        check_target_feature(cx, op, chips, &format!("a {signature}"));
        let instruction = signature.instruction(cx.execution.subgroup_size, cx.execution.target);
        if cx.execution.target.is_none_or(|target| chips.include(target)) {
            check_target_format(cx, op, cx.b.type_of(self.a[0]));
            check_target_format(cx, op, cx.b.type_of(self.b[0]));
        } else if self.wrongly_sized(&instruction).is_some() || instruction.lanes != cx.execution.subgroup_size {
            // The run already has its finding, and this chip's subgroups cannot hold the operands.
            return Ok(self.c);
        }
        if instruction.lanes != cx.execution.subgroup_size {
            let complaint =
                format!("needs subgroups of {} lanes, and they have {}", instruction.lanes, cx.execution.subgroup_size);
            return Err(op.invalid(complaint).hint("set it with --subgroup-size, or name the chip with --target"));
        }
        if let Some((operand, count)) = self.wrongly_sized(&instruction) {
            let wanted = instruction.elements(operand);
            return Err(
                op.invalid(format!("has {count} elements of {operand:?} in a lane, and a {signature} has {wanted}"))
            );
        }
        let mut a = prepare(&mut cx.b, &self.a, signature.input, self.signed[0]);
        let mut b = prepare(&mut cx.b, &self.b, signature.input, self.signed[1]);
        if signature.input == Input::F8F6F4 {
            [a, b] = scaled::operands(&mut cx.b, &instruction, [a, b], self.scales);
        }
        Ok(cx.b.matrix(instruction, &a, &b, &self.c).to_vec())
    }

    /// Like [`Product::run`], for integers whose sum saturates.
    pub fn run_saturating(mut self, cx: &mut Lowering, op: &Operation) -> Result<Vec<Value>> {
        op.require(self.signature.output == ir::Type::I32, "can saturate only integers")?;
        let zeros = vec![cx.b.int(ir::Type::I32, 0); self.c.len()];
        let addends = std::mem::replace(&mut self.c, zeros);
        let sums = self.run(cx, op)?;
        Ok(sums
            .into_iter()
            .zip(addends)
            .map(|(sum, addend)| saturated(&mut cx.b, Binary::Add, true, sum, addend))
            .collect())
    }

    /// The first operand that has the wrong number of elements, and that number.
    fn wrongly_sized(&self, instruction: &Instruction) -> Option<(Operand, usize)> {
        let counts = [(Operand::A, self.a.len()), (Operand::B, self.b.len()), (Operand::C, self.c.len())];
        counts.into_iter().find(|&(operand, count)| count != instruction.elements(operand) as usize)
    }
}

/// The elements of A or B as the IR's matrix op takes them.
pub fn prepare(b: &mut Builder, values: &[Value], input: Input, signed: bool) -> Vec<Value> {
    let element = |&value: &Value| match input {
        Input::I8 | Input::I4 => b.widen(value, signed),
        Input::Tf32 => {
            let bits = b.bits(value, 0, ir::Type::I32);
            let kept = b.with_constant(Binary::And, bits, !0x1FFF);
            b.bits(kept, 0, ir::Type::F32)
        }
        _ => value,
    };
    values.iter().map(element).collect()
}
