//! Plans matrix instructions.

use super::origin::Tracked;
use super::sym::{Form, Sym};
use super::{Action, Class, Planner, Recipe, Reg};
use crate::exec::{Arithmetic, Kernel, MatrixStep, Tiling, subgroup};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::matrix::{Instruction, Rounding};
use warpcheck_ir::{Binary, Convert, Float, Matrix, Type};

#[derive(Default)]
pub struct Memory {
    steps: FxHashMap<(Instruction, Option<Arithmetic>), Option<Arc<MatrixStep>>>,
}

impl Planner<'_, '_> {
    pub(super) fn matrix(&mut self, op: &Matrix) -> Vec<Tracked> {
        self.subgroup_sync(true);
        let operands = [&op.a, &op.b, &op.c].map(|values| self.get_all(values));
        let [a, b, c] =
            operands.each_ref().map(|operand| operand.iter().map(|tracked| tracked.value).collect::<Vec<_>>());
        let values = self.tiled_product(op.instruction, &a, &b, &c).unwrap_or_else(|| {
            let (Type::Float(a_format), Type::Float(b_format), Type::Float(format)) = (a[0].ty, b[0].ty, c[0].ty)
            else {
                return self.plain_product(op.instruction, Arithmetic::Integers, &[a, b, c].concat());
            };
            let arithmetic = match op.instruction.rounding {
                Rounding::Hopper if format != Float::F64 => Arithmetic::Hopper([a_format, b_format, format]),
                _ => Arithmetic::Exact(format),
            };
            let widen = |&sym: &Sym| {
                let single =
                    if sym.ty == Type::F64 { sym } else { self.convert(Convert::FloatToFloat, sym, Type::F32) };
                self.convert(Convert::FloatToFloat, single, Type::F64)
            };
            let operands: Vec<Sym> = a.iter().chain(&b).map(widen).chain(c).collect();
            self.plain_product(op.instruction, arithmetic, &operands)
        });
        let origins: Vec<Sym> = operands.concat().into_iter().map(|tracked| self.whole_origin(tracked)).collect();
        if origins.iter().all(|&origin| origin == Sym::ZERO) {
            return values.into_iter().map(Tracked::from).collect();
        }
        let origins = self.plain_product(op.instruction, Arithmetic::Origins, &origins);
        values.into_iter().zip(origins).map(|(value, origin)| Tracked::whole(value, origin)).collect()
    }

    /// `None` asks for the tiled kernel, which not every instruction fits.
    fn matrix_step(&mut self, instruction: Instruction, arithmetic: Option<Arithmetic>) -> Option<Arc<MatrixStep>> {
        let make = || match arithmetic {
            Some(arithmetic) => Some(MatrixStep::plain(instruction, arithmetic)),
            None => Tiling::of(&instruction).map(MatrixStep::Tiled),
        };
        self.matrices.steps.entry((instruction, arithmetic)).or_insert_with(|| make().map(Arc::new)).clone()
    }

    fn plain_product(&mut self, instruction: Instruction, arithmetic: Arithmetic, operands: &[Sym]) -> Vec<Sym> {
        let step = self.matrix_step(instruction, Some(arithmetic)).expect("every instruction has a plain step");
        let ins: Vec<Reg> = operands.iter().flat_map(|&sym| self.halves_of(sym)).collect();
        let count = instruction.elements(warpcheck_ir::matrix::Operand::C);
        let outs: Vec<[Reg; 2]> = (0..count).map(|_| [(); 2].map(|()| self.new_reg(Class::Lanes))).collect();
        self.emit(Action::Matrix(step), outs.as_flattened(), &ins);
        let ty = operands[operands.len() - 1].ty;
        outs.iter().map(|&halves| Sym::halves(ty, halves)).collect()
    }

    /// The product by the `f32` kernel. Widening is an ordinary op, so instructions that share an operand share that too.
    fn tiled_product(&mut self, instruction: Instruction, a: &[Sym], b: &[Sym], c: &[Sym]) -> Option<Vec<Sym>> {
        let ty = c[0].ty;
        // Sums of up to 256 products of bytes are exact in f32.
        let fits = if ty.is_float() {
            ty != Type::F64 && instruction.rounding == Rounding::Ieee
        } else {
            instruction.input_bits <= 8 && instruction.k <= 256
        };
        let step = self
            .matrix_step(instruction, None)
            .filter(|_| fits && self.lanes.is_multiple_of(instruction.lanes as usize))?;
        let MatrixStep::Tiled(tiling) = &*step else { return None };

        let zeros = vec![Sym::constant(Type::F32, 0); c.len()];
        let (a, b, sums) = (a.to_vec(), b.to_vec(), if ty.is_float() { c.to_vec() } else { zeros });
        let operands = match &tiling.regrouped {
            Some([a_pairs, c_pairs]) => [b, self.regroup(a, a_pairs, true), self.regroup(sums, c_pairs, true)],
            None => [a, b, sums],
        };
        let widen = |sym: Sym| {
            let op = if sym.ty.is_float() { Convert::FloatToFloat } else { Convert::SignedToFloat };
            let wide = self.convert(op, sym, Type::F32);
            self.lanes_of(wide)
        };
        let ins: Vec<Reg> = operands.into_iter().flatten().map(widen).collect();
        let outs: Vec<Reg> = c.iter().map(|_| self.new_reg(Class::Lanes)).collect();
        self.emit(Action::Matrix(step.clone()), &outs, &ins);
        let mut outs: Vec<Sym> = outs.into_iter().map(|out| Sym::lanes(Type::F32, out)).collect();
        if let Some([_, c_pairs]) = &tiling.regrouped {
            outs = self.regroup(outs, c_pairs, false);
        }
        let result = |(out, &c): (Sym, &Sym)| {
            let op = if ty.is_float() { Convert::FloatToFloat } else { Convert::FloatToSigned };
            let narrowed = self.convert(op, out, ty);
            if ty.is_float() { narrowed } else { self.binary(Binary::Add, narrowed, c) }
        };
        Some(outs.into_iter().zip(c).map(result).collect())
    }

    /// Puts pairs of values into rows of 16, or back. Going one way and then the other costs nothing, and values that
    /// share a word move together.
    fn regroup(&mut self, mut values: Vec<Sym>, pairs: &[[usize; 2]], into_rows: bool) -> Vec<Sym> {
        let kernels: [Kernel; 2] = [subgroup::out_of_rows, subgroup::into_rows];
        let (kernel, inverse) = (kernels[usize::from(into_rows)], kernels[usize::from(!into_rows)]);
        for pair in pairs {
            let (ins, position) = match pair.map(|at| values[at].form) {
                [Form::Field(first, position), Form::Field(second, same)] if position == same => {
                    ([first, second], Some(position))
                }
                _ => (pair.map(|at| self.lanes_of(values[at])), None),
            };
            let outs: [Reg; 2] =
                self.emit_pure(Recipe::Kernel(kernel as usize), Action::Across(kernel), Class::Lanes, &ins);
            self.remember((Recipe::Kernel(inverse as usize), super::Regs::from_slice(&outs)), &ins);
            for (&at, out) in pair.iter().zip(outs) {
                values[at].form = position.map_or(Form::Lanes(out), |position| Form::Field(out, position));
            }
        }
        values
    }
}
