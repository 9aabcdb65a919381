//! Plans matrix instructions.

use super::emitter::{Form, Operation, Shadowed, Sym};
use super::planner::Planner;
use crate::step::compute::{Arithmetic, HopperProduct, PlainProduct, Tiling, rows};
use crate::step::{Action, Class, Reg, StepFn};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::matrix::{Instruction, Operand, Rounding};
use warpcheck_ir::{Binary, Convert, Float, Matrix, Type};

/// The layouts of an instruction are worked out once, however many steps it has.
#[derive(Default)]
pub struct MatrixMemo {
    plain: FxHashMap<(Instruction, Arithmetic), Arc<PlainProduct>>,
    hopper: FxHashMap<(Instruction, [Float; 3]), Option<Arc<HopperProduct>>>,
    /// `None` for an instruction that does not fit the tiles.
    tilings: FxHashMap<Instruction, Option<Arc<Tiling>>>,
}

#[derive(Clone, Copy)]
enum Regrouping {
    IntoRows,
    OutOfRows,
}

impl Planner<'_, '_> {
    pub(super) fn matrix(&mut self, op: &Matrix) -> Vec<Shadowed> {
        self.subgroup_sync(true);
        let operands = [&op.a, &op.b, &op.c].map(|values| self.get_all(values));
        let [a, b, c] =
            operands.each_ref().map(|operand| operand.iter().map(|element| element.value).collect::<Vec<_>>());
        let values = if let Some(product) = self.hopper_product(op.instruction, [&a, &b, &c].map(|syms| syms[0].ty)) {
            self.product_in_f32(Action::HopperProduct(product.clone()), Some(&product.regrouped), a, b, &c)
        } else if let Some(tiling) = self.tiling(op.instruction, c[0].ty) {
            self.product_in_f32(Action::Tiling(tiling.clone()), tiling.regrouped.as_ref(), a, b, &c)
        } else {
            self.untiled_product(op.instruction, a, b, c)
        };
        let origins: Vec<Sym> = operands.concat().into_iter().map(|element| self.code.whole_origin(element)).collect();
        if origins.iter().all(|&origin| origin == Sym::ZERO) {
            return values.into_iter().map(Shadowed::from).collect();
        }
        let origins = self.plain_product(op.instruction, Arithmetic::Origins, &origins);
        values.into_iter().zip(origins).map(|(value, origin)| Shadowed::whole(value, origin)).collect()
    }

    fn untiled_product(&mut self, instruction: Instruction, a: Vec<Sym>, b: Vec<Sym>, c: Vec<Sym>) -> Vec<Sym> {
        let Type::Float(format) = c[0].ty else {
            return self.plain_product(instruction, Arithmetic::Integers, &[a, b, c].concat());
        };
        let widen = |sym: Sym| {
            let single =
                if sym.ty == Type::F64 { sym } else { self.code.convert(Convert::FloatToFloat, sym, Type::F32) };
            self.code.convert(Convert::FloatToFloat, single, Type::F64)
        };
        let operands: Vec<Sym> = a.into_iter().chain(b).map(widen).chain(c).collect();
        self.plain_product(instruction, Arithmetic::Exact(format), &operands)
    }

    fn plain_product(&mut self, instruction: Instruction, arithmetic: Arithmetic, operands: &[Sym]) -> Vec<Sym> {
        let product = self.matrices.plain.entry((instruction, arithmetic));
        let product = product.or_insert_with(|| Arc::new(PlainProduct::new(instruction, arithmetic))).clone();
        let ins: Vec<Reg> = operands.iter().flat_map(|&sym| self.code.halves_of(sym)).collect();
        let count = instruction.elements(Operand::C);
        let outs: Vec<[Reg; 2]> = (0..count).map(|_| [(); 2].map(|()| self.code.new_reg(Class::Lanes))).collect();
        self.code.emit(Action::PlainProduct(product), outs.as_flattened(), &ins);
        let ty = operands[operands.len() - 1].ty;
        outs.iter().map(|&halves| Sym::halves(ty, halves)).collect()
    }

    /// For an instruction on operands of these types, if it rounds as `sm_90` does.
    fn hopper_product(&mut self, instruction: Instruction, types: [Type; 3]) -> Option<Arc<HopperProduct>> {
        let [Type::Float(a), Type::Float(b), Type::Float(c)] = types else { return None };
        if instruction.rounding != Rounding::Hopper || c == Float::F64 {
            return None;
        }
        let product = self.matrices.hopper.entry((instruction, [a, b, c]));
        product.or_insert_with(|| HopperProduct::new(&instruction, [a, b, c]).map(Arc::new)).clone()
    }

    /// The tiles of an instruction with sums of type `ty`, if `f32` arithmetic gives its results.
    fn tiling(&mut self, instruction: Instruction, ty: Type) -> Option<Arc<Tiling>> {
        let fits_f32 = if ty.is_float() {
            ty != Type::F64 && instruction.rounding == Rounding::Ieee
        } else {
            // Sums of up to 256 products of bytes are exact in f32.
            instruction.input_bits <= 8 && instruction.k <= 256
        };
        if !fits_f32 || !self.code.lanes().is_multiple_of(instruction.lanes as usize) {
            return None;
        }
        self.matrices.tilings.entry(instruction).or_insert_with(|| Tiling::of(&instruction).map(Arc::new)).clone()
    }

    /// Widening is an ordinary step, so by CSE the instructions that share an operand share its widening too.
    fn product_in_f32(
        &mut self,
        action: Action,
        regrouped: Option<&[Vec<[usize; 2]>; 2]>,
        a: Vec<Sym>,
        b: Vec<Sym>,
        c: &[Sym],
    ) -> Vec<Sym> {
        let ty = c[0].ty;
        // An integer accumulator may not fit in f32, so it is added afterwards.
        let sums = if ty.is_float() { c.to_vec() } else { vec![Sym::constant(Type::F32, 0); c.len()] };
        let operands = match regrouped {
            Some([a_pairs, c_pairs]) => {
                [b, self.regroup(a, a_pairs, Regrouping::IntoRows), self.regroup(sums, c_pairs, Regrouping::IntoRows)]
            }
            None => [a, b, sums],
        };
        let widen = |sym: Sym| {
            let op = if sym.ty.is_float() { Convert::FloatToFloat } else { Convert::SignedToFloat };
            let wide = self.code.convert(op, sym, Type::F32);
            self.code.lanes_of(wide)
        };
        let ins: Vec<Reg> = operands.into_iter().flatten().map(widen).collect();
        let outs: Vec<Reg> = c.iter().map(|_| self.code.new_reg(Class::Lanes)).collect();
        self.code.emit(action, &outs, &ins);

        let mut sums: Vec<Sym> = outs.into_iter().map(|out| Sym::lanes(Type::F32, out)).collect();
        if let Some([_, c_pairs]) = regrouped {
            sums = self.regroup(sums, c_pairs, Regrouping::OutOfRows);
        }
        let result = |(sum, &c): (Sym, &Sym)| {
            if ty.is_float() {
                return self.code.convert(Convert::FloatToFloat, sum, ty);
            }
            let sum = self.code.convert(Convert::FloatToSigned, sum, ty);
            self.code.binary(Binary::Add, sum, c)
        };
        sums.into_iter().zip(c).map(result).collect()
    }

    /// See [`rows::place_in_rows`]. Values that share a word move together.
    fn regroup(&mut self, mut values: Vec<Sym>, pairs: &[[usize; 2]], regrouping: Regrouping) -> Vec<Sym> {
        let [function, inverse]: [StepFn; 2] = match regrouping {
            Regrouping::IntoRows => [rows::into_rows, rows::out_of_rows],
            Regrouping::OutOfRows => [rows::out_of_rows, rows::into_rows],
        };
        for pair in pairs {
            let (ins, field) = match pair.map(|at| values[at].form) {
                [Form::Field(first, position), Form::Field(second, same)] if position == same => {
                    ([first, second], Some(position))
                }
                _ => (pair.map(|at| self.code.lanes_of(values[at])), None),
            };
            let operation = Operation::Function(function as usize);
            let outs: [Reg; 2] = self.code.emit_pure(operation, Action::CrossLane(function), Class::Lanes, &ins);
            // An accumulator goes out of rows after one instruction and back in for the next, which then costs nothing.
            self.code.make_available(Operation::Function(inverse as usize), &outs, &ins);
            for (&at, out) in pair.iter().zip(outs) {
                values[at].form = field.map_or(Form::Lanes(out), |position| Form::Field(out, position));
            }
        }
        values
    }
}
