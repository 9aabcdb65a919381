//! Plans branches, and the registers in which paths hand their values on.

use super::origin::Tracked;
use super::sym::{Form, I32_RANGE, Linear, PatternId, Sym, gcd};
use super::{Action, Class, Planner, Reg, Step};
use crate::exec::lanes;
use crate::mask::Mask;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Block, Expr, If, Op, Type};

/// The most ops that are worth running in every lane, to save a branch.
const SPECULATED_OPS: usize = 12;

/// The kind of place that can hold each of several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// They are all the same, and need none.
    Same(Sym),
    /// They differ only in their scalar.
    Scalar(PatternId),
    /// One register, or a mask for an `i1`.
    Lanes,
    Wide,
}

impl<'a> Planner<'a, '_> {
    /// The least place that holds both what `place` does and `sym`. Lanes that arrive `together` can share a scalar.
    pub(super) fn widen_place(&self, place: Place, sym: Sym, together: bool) -> Place {
        let narrow = |sym: Sym| sym.ty.bits() <= 32 || sym.ty == Type::I64 && self.range(sym).within(I32_RANGE);
        let pattern = |sym: Sym| {
            let pattern = sym.linear()?.pattern;
            (together && (pattern == PatternId::ZERO || sym.ty == Type::I32 || sym.ty == Type::I64)).then_some(pattern)
        };
        match place {
            Place::Same(same) if same == sym => place,
            Place::Same(same)
                if let Some(shared) = pattern(same)
                    && pattern(sym) == Some(shared) =>
            {
                Place::Scalar(shared)
            }
            Place::Scalar(shared) if pattern(sym) == Some(shared) => place,
            Place::Same(same) if narrow(same) && narrow(sym) => Place::Lanes,
            _ if sym.ty.bits() <= 32 || place == Place::Lanes && narrow(sym) => Place::Lanes,
            _ => Place::Wide,
        }
    }

    pub(super) fn new_place(&mut self, place: Place, ty: Type) -> Sym {
        let form = match place {
            Place::Same(sym) => return sym,
            Place::Scalar(pattern) => {
                let range = if ty == Type::BOOL { Range::of_type(ty) } else { Range::default() };
                Form::Linear(Linear { scalar: self.new_scalar(range, 1), pattern, constant: 0 })
            }
            Place::Lanes if ty == Type::BOOL => Form::Mask(self.new_reg(Class::Mask)),
            Place::Lanes => Form::Lanes(self.new_reg(Class::Lanes)),
            Place::Wide => Form::Wide(self.new_reg(Class::Lanes), self.new_reg(Class::Lanes)),
        };
        Sym { ty, form }
    }

    /// Gets each value into the form of its place, and pairs the registers of the place with those of the value.
    pub(super) fn moves(&mut self, places: &[Sym], values: &[Sym]) -> Vec<(Reg, Reg)> {
        let mut moves = Vec::new();
        for (&place, &value) in places.iter().zip(values).filter(|(place, value)| place != value) {
            match place.form {
                Form::Linear(linear) => moves.push((linear.scalar, self.scalar_of(value))),
                Form::Mask(reg) => moves.push((reg, self.mask_of(value))),
                Form::Lanes(reg) | Form::Field(reg, _) => moves.push((reg, self.lanes_of(value))),
                Form::Wide(low, high) => moves.extend([low, high].into_iter().zip(self.halves_of(value))),
            }
        }
        moves
    }

    pub(super) fn copy(&mut self, to: Reg, from: Reg) {
        self.emit(Action::Copy(self.regs[to.index()].class), &[to], &[from]);
    }

    /// Moves values into their places for the active lanes. The other lanes keep theirs only with `blend`.
    pub(super) fn assign(&mut self, places: &[Sym], values: &[Sym], blend: bool) {
        for (to, from) in self.moves(places, values) {
            match (blend, self.regs[to.index()].class) {
                (true, Class::Lanes) => self.emit(Action::Across(lanes::blend), &[to], &[from, to]),
                (true, Class::Mask) => self.emit(Action::Across(lanes::blend_mask), &[to], &[from, to]),
                _ => self.copy(to, from),
            }
        }
    }

    /// Each value followed by its origin, for paths to hand on.
    pub(super) fn flatten(&mut self, tracked: &[Tracked]) -> Vec<Sym> {
        tracked.iter().flat_map(|&tracked| [tracked.value, self.marked_origin(tracked)]).collect()
    }

    pub(super) fn if_op(&mut self, op: &'a If) -> Vec<Tracked> {
        let condition = self.get(op.condition);
        self.require_defined(condition, "branched on");
        let cheap = |block: &Block| {
            let pure =
                block.insts.iter().all(|inst| matches!(inst.op, Op::Pure(expr) if !matches!(expr, Expr::SizeOf(_))));
            pure && block.insts.len() <= SPECULATED_OPS
        };
        if cheap(&op.then) && cheap(&op.otherwise) && !condition.value.is_uniform() && !self.setting.count_work {
            let (then, otherwise) = (self.block(&op.then), self.block(&op.otherwise));
            return then
                .into_iter()
                .zip(otherwise)
                .map(|(a, b)| self.tracked_select(condition.value.into(), a, b))
                .collect();
        }
        self.branch(condition.value, |planner| planner.block(&op.then), |planner| planner.block(&op.otherwise))
    }

    /// Plans `then` for the lanes in which `condition` holds, and `otherwise` for the rest.
    pub(super) fn branch(
        &mut self,
        condition: Sym,
        then: impl FnOnce(&mut Self) -> Vec<Tracked>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Tracked>,
    ) -> Vec<Tracked> {
        let (known, uniform) = (self.known_mask(condition), condition.is_uniform());
        let [then_reach, otherwise_reach] =
            known.map_or([self.reach; 2], |mask| [self.reach & mask, self.reach - mask]);
        if otherwise_reach.is_empty() {
            return then(self);
        }
        if then_reach.is_empty() {
            return otherwise(self);
        }
        let certain = self.certain && (uniform || known.is_some());
        let (mut then_steps, a) = self.arm(then_reach, certain, then);
        let (mut otherwise_steps, b) = self.arm(otherwise_reach, certain, otherwise);
        let places: Vec<Sym> = a.iter().zip(&b).map(|(&a, &b)| self.place_of_either(a, b, uniform)).collect();
        then_steps.extend(self.apart(|planner| planner.assign(&places, &a, false)).0);
        otherwise_steps.extend(self.apart(|planner| planner.assign(&places, &b, !uniform)).0);

        let (middle, end, one_armed) = (self.label(), self.label(), otherwise_steps.is_empty());
        if uniform {
            let condition = self.scalar_of(condition);
            self.emit(Action::JumpUnless(middle), &[], &[condition]);
            self.steps.extend(then_steps);
            self.steps.extend((!one_armed).then(|| bare(Action::Jump(end))));
            self.mark(middle);
            self.steps.extend(otherwise_steps);
            self.mark(end);
        } else if certain && self.stays_whole {
            for (reach, steps) in [(then_reach, then_steps), (otherwise_reach, otherwise_steps)] {
                self.activate(reach);
                self.steps.extend(steps);
            }
            self.activate(self.reach);
        } else {
            let condition = self.mask_of(condition);
            self.emit(Action::If { otherwise: if one_armed { end } else { middle }, end }, &[], &[condition]);
            self.steps.extend(then_steps);
            if !one_armed {
                self.mark(middle);
                self.steps.push(bare(Action::Else));
                self.steps.extend(otherwise_steps);
            }
            self.mark(end);
            self.steps.push(bare(Action::Join));
        }
        unflatten(&places)
    }

    fn activate(&mut self, lanes: Mask) {
        self.steps.push(bare(Action::Activate(Box::new((lanes, lanes.chunks(lanes.0.len()))))));
    }

    fn arm(
        &mut self,
        reach: Mask,
        certain: bool,
        build: impl FnOnce(&mut Self) -> Vec<Tracked>,
    ) -> (Vec<Step>, Vec<Sym>) {
        let outer = (std::mem::replace(&mut self.reach, reach), std::mem::replace(&mut self.certain, certain));
        let planned = self.apart(|planner| {
            let results = build(planner);
            planner.flatten(&results)
        });
        (self.reach, self.certain) = outer;
        planned
    }

    fn place_of_either(&mut self, a: Sym, b: Sym, together: bool) -> Sym {
        let kind = self.widen_place(Place::Same(a), b, together);
        let place = self.new_place(kind, a.ty);
        match (kind, place.form, a.linear().zip(b.linear())) {
            (Place::Scalar(_), Form::Linear(linear), Some((a, b))) => {
                let [a, b] = [a, b].map(|linear| Linear { pattern: PatternId::ZERO, ..linear });
                if let Some((first, second)) = self.exact_range(a).zip(self.exact_range(b)) {
                    let multiple = gcd(self.multiple(a), self.multiple(b));
                    let info = &mut self.regs[linear.scalar.index()];
                    (info.range, info.multiple) = (first.union(second), multiple);
                }
            }
            (Place::Lanes, Form::Lanes(reg), _) => {
                let range = self.range(a).union(self.range(b));
                if range.min >= 0 || a.ty.bits() >= 32 {
                    self.with_range(reg, range);
                }
            }
            _ => {}
        }
        place
    }
}

pub fn bare(action: Action) -> Step {
    Step::new(action, &[], &[])
}

pub fn unflatten(syms: &[Sym]) -> Vec<Tracked> {
    syms.as_chunks().0.iter().map(|&[value, origin]| Tracked::marked(value, origin)).collect()
}
