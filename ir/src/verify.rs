//! Checks that a function is well formed, so that back ends need not.

use crate::matrix::Operand;
use crate::{
    Access, Block, Convert, Error, Expr, Function, Inst, Message, Op, Result, Task, Type, Update, Value, ValueMap,
};

impl Function {
    /// Checks that every value is defined where it is used and has the type that its use needs.
    pub fn verify(&self) -> Result<()> {
        Verifier { function: self, visible: ValueMap::new(), in_kernel: false }.block(&self.body, |_| Ok(()))
    }
}

struct Verifier<'a> {
    function: &'a Function,
    visible: ValueMap<bool>,
    in_kernel: bool,
}

impl Verifier<'_> {
    /// Verifies `block`, and runs `then` while its values are still in scope.
    fn block(&mut self, block: &Block, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.set_visible(&block.params, true);
        for inst in &block.insts {
            self.inst(inst).map_err(|error| error.at(inst.span))?;
            self.set_visible(&inst.results, true);
        }
        self.defined(&block.results)?;
        then(self)?;
        self.set_visible(&block.params, false);
        for inst in &block.insts {
            self.set_visible(&inst.results, false);
        }
        Ok(())
    }

    fn set_visible(&mut self, values: &[Value], visible: bool) {
        for &value in values {
            self.visible[value] = visible;
        }
    }

    fn defined(&self, values: &[Value]) -> Result<()> {
        if values.iter().all(|&value| self.visible[value] || self.function.constant(value).is_some()) {
            return Ok(());
        }
        Err(Error::invalid("a value is used where it is not defined"))
    }

    fn inst(&mut self, inst: &Inst) -> Result<()> {
        match &inst.op {
            Op::Loop(op) => {
                self.defined(&op.initial)?;
                self.block(&op.head, |this| this.defined(&[op.condition]).and(this.block(&op.body, |_| Ok(()))))?;
            }
            op => {
                let mut operands = crate::Values::new();
                op.for_each_operand(|value| operands.push(value));
                self.defined(&operands)?;
                let was_in_kernel = self.in_kernel;
                self.in_kernel |= matches!(op, Op::Launch(_));
                op.blocks().try_for_each(|block| self.block(block, |_| Ok(())))?;
                self.in_kernel = was_in_kernel;
            }
        }
        if !self.in_kernel && needs_threads(&inst.op) {
            return Err(Error::invalid("this op needs a kernel's threads, and it is in host code"));
        }
        if self.types_fit(inst) { Ok(()) } else { Err(Error::invalid("the types of this op do not fit each other")) }
    }

    fn types_fit(&self, inst: &Inst) -> bool {
        let ty = |value: Value| self.function.type_of(value);
        let all = |values: &[Value], wanted: Type| values.iter().all(|&value| ty(value) == wanted);
        let alike = |a: &[Value], b: &[Value]| a.iter().map(|&a| ty(a)).eq(b.iter().map(|&b| ty(b)));
        let one_type = |values: &[Value]| values.first().is_some_and(|&first| all(values, ty(first)));
        let storable = |values: &[Value]| one_type(values) && ty(values[0]).bits() == ty(values[0]).bytes() * 8;
        let access_fits = |access: &Access| {
            ty(access.buffer) == Type::Buffer
                && ty(access.offset) == Type::I64
                && all(access.mask.as_slice(), Type::BOOL)
                && access.window.is_none_or(|window| all(&window, Type::I64))
        };
        let printable = |text: &Message| Message::render(&text.format, text.args.iter().map(|&a| (ty(a), 0))).is_some();
        let results = inst.results.as_slice();
        match &inst.op {
            Op::Pure(expr) => self.expr_fits(*expr, ty(results[0])),
            Op::Alloc(alloc) => ty(alloc.bytes) == Type::I64,
            Op::Protect { buffer } | Op::Free { buffer } | Op::Renew { buffer } | Op::AddToFrame { buffer, .. } => {
                ty(*buffer) == Type::Buffer
            }
            Op::Unprotect { buffer, offset, size } => ty(*buffer) == Type::Buffer && all(&[*offset, *size], Type::I64),
            Op::NamedBarrier(op) => ty(op.id) == Type::I32 && all(op.threads.as_slice(), Type::I32),
            Op::MemberSync { members: value, .. } | Op::Task(Task::Await(value)) => ty(*value) == Type::I32,
            Op::Mbarrier(op) => [op.buffer, op.offset, op.operand].map(ty) == [Type::Buffer, Type::I64, Type::I32],
            Op::Request { access, .. } => access_fits(access),
            Op::Trace(op) => op.bindings.iter().all(|binding| ty(binding.range[0]) == Type::Buffer),
            Op::Load(access) => access_fits(access) && storable(results),
            Op::Store { access, values, .. } => access_fits(access) && storable(values),
            Op::Atomic(atomic) => {
                let update_fits = match atomic.update {
                    Update::CompareExchange { expected } => ty(expected) == ty(atomic.value),
                    Update::Combine(op) => op.is_float() == ty(atomic.value).is_float(),
                    _ => true,
                };
                access_fits(&atomic.access) && storable(&[atomic.value]) && update_fits
            }
            Op::Shuffle { value, lane } => ty(*value).bits() <= 32 && ty(*lane) == Type::I32,
            Op::Ballot { predicate } => ty(*predicate) == Type::BOOL,
            Op::Reduce { op, value, size, stride } => {
                is_arithmetic(ty(*value), op.is_float()) && size.is_power_of_two() && stride.is_power_of_two()
            }
            Op::Matrix(op) => {
                [(Operand::A, &op.a), (Operand::B, &op.b), (Operand::C, &op.c)].iter().all(|(role, values)| {
                    values.len() == op.instruction.elements(*role) as usize
                        && one_type(values)
                        && if ty(results[0]).is_float() { ty(values[0]).is_float() } else { ty(values[0]) == Type::I32 }
                })
            }
            Op::If(op) => {
                ty(op.condition) == Type::BOOL
                    && alike(&op.then.results, results)
                    && alike(&op.otherwise.results, results)
            }
            Op::Loop(op) => {
                let carried = alike(&op.initial, &op.head.params) && alike(&op.body.results, &op.head.params);
                ty(op.condition) == Type::BOOL && carried && alike(&op.head.results, results)
            }
            Op::Launch(op) => all(&op.grid, Type::I64) && all(&op.block, Type::I64),
            Op::Print(message) => printable(message),
            Op::Check { failed, .. } => ty(*failed) == Type::BOOL,
            _ => true,
        }
    }

    fn expr_fits(&self, expr: Expr, result: Type) -> bool {
        let ty = |value: Value| self.function.type_of(value);
        match expr {
            Expr::Unary(op, a) => ty(a) == result && is_arithmetic(result, op.is_float()),
            Expr::Binary(op, a, b) => {
                let fits = is_arithmetic(result, op.is_float()) || op.is_bitwise() && !result.is_float();
                ty(a) == result && ty(b) == result && fits
            }
            Expr::Compare(op, a, b) => ty(a) == ty(b) && ty(a).is_float() == op.is_float(),
            Expr::Fma(a, b, c) => [a, b, c].map(ty) == [result; 3] && is_arithmetic(result, true),
            Expr::Select(condition, a, b) => [condition, a, b].map(ty) == [Type::BOOL, result, result],
            Expr::Convert(op, a) => match op {
                Convert::SignExtend => !ty(a).is_float() && !result.is_float() && ty(a).bits() < result.bits(),
                Convert::FloatToFloat => ty(a).is_float() && result.is_float(),
                Convert::SignedToFloat | Convert::UnsignedToFloat => {
                    is_arithmetic(ty(a), false) && is_arithmetic(result, true)
                }
                Convert::FloatToSigned | Convert::FloatToUnsigned => {
                    is_arithmetic(ty(a), true) && is_arithmetic(result, false)
                }
            },
            Expr::Bits(a, position) => u32::from(position) < ty(a).bits(),
            Expr::Concat(low, high) => ty(low).bits() + ty(high).bits() == result.bits(),
            Expr::Id(_) => result == Type::I64,
            Expr::SizeOf(buffer) => ty(buffer) == Type::Buffer,
            Expr::Freeze(a) => ty(a) == result,
            Expr::Taint { when, .. } => ty(when) == Type::BOOL,
        }
    }
}

/// Whether arithmetic of this kind, float or integer, is done in `ty`.
fn is_arithmetic(ty: Type, float: bool) -> bool {
    ty == ty.arithmetic() && ty.is_float() == float
}

fn needs_threads(op: &Op) -> bool {
    matches!(op, Op::Pure(Expr::Id(_)) | Op::NamedBarrier(_) | Op::Mbarrier(_) | Op::Offload(_) | Op::MemberSync { .. })
        || op.moves_values_between_lanes()
}
