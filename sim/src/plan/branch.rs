//! Plans branches.

use super::emitter::{Shadowed, Sym};
use super::planner::Planner;
use crate::mask::Mask;
use crate::step::{A, Action, B, C, KnownLanes, Splitting, Step};
use warpcheck_ir::range::{Implications, Relation};
use warpcheck_ir::{Binary, Block, Expr, If, Op, Type, Value};

/// The most ops that are worth running in every lane, to save a branch.
const MAX_SPECULATED_OPS: usize = 12;

/// One side of a branch, planned.
struct Arm {
    reach: Mask,
    steps: Vec<Step>,
    results: Vec<Sym>,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn if_op(&mut self, op: &'a If) -> Vec<Shadowed> {
        let condition = self.get(op.condition);
        self.require_defined(condition, "branched on");
        let may_speculate = !condition.value.is_uniform() && !self.request.instrumentation.counts;
        if !(may_speculate && is_cheap(&op.then) && is_cheap(&op.otherwise)) {
            return self.branch(
                condition.value,
                |planner| planner.block_where(op.condition, true, &op.then),
                |planner| planner.block_where(op.condition, false, &op.otherwise),
            );
        }
        let fails = self.code.binary(Binary::Xor, condition.value, Sym::constant(Type::BOOL, 1));
        let then = self.speculate(condition.value, &op.then);
        let otherwise = self.speculate(fails, &op.otherwise);
        let select = |(a, b): (Shadowed, Shadowed)| {
            self.code.shadowed_expr(Expr::Select(A, B, C), a.value.ty, &[condition.value.into(), a, b])
        };
        then.into_iter().zip(otherwise).map(select).collect()
    }

    /// Plans a block for all lanes, though only those in which `taken` holds need it.
    fn speculate(&mut self, taken: Sym, block: &'a Block) -> Vec<Shadowed> {
        let outer = std::mem::replace(&mut self.speculated_for, taken);
        let results = self.block(block);
        self.speculated_for = outer;
        results
    }

    /// Plans an arm, with the lower bounds that follow from its branch's condition.
    fn block_where(&mut self, condition: Value, holds: bool, block: &'a Block) -> Vec<Shadowed> {
        let implications = Implications::of(&self.definitions, condition, holds);
        // What an earlier branch compared may have been planned in another form, or not at all.
        // In a compacted loop, the same goes for what was compared before the loop.
        let is_in_scope = implications.arms.is_empty() && self.home_lanes.is_none();
        let comparisons = if is_in_scope { &implications.comparisons[..] } else { &[] };
        for comparison in comparisons.iter().flat_map(|&comparison| [comparison, comparison.mirrored()]) {
            let bound = self.code.range(self.get(comparison.right).value);
            let least = match (comparison.relation, comparison.signed) {
                (Relation::AtLeast, true) => bound.min,
                (Relation::Above, true) => bound.min.saturating_add(1),
                (Relation::Below | Relation::AtMost, false) if bound.min >= 0 => 0,
                _ => continue,
            };
            self.code.assume_at_least(self.get(comparison.left).value, least);
        }
        self.block(block)
    }

    /// Plans `then` for the lanes in which `condition` holds, and `otherwise` for the rest.
    pub(super) fn branch(
        &mut self,
        condition: Sym,
        then: impl FnOnce(&mut Self) -> Vec<Shadowed>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Shadowed>,
    ) -> Vec<Shadowed> {
        let known = self.code.known_mask(condition);
        let then_reach = self.code.reach() & self.code.possible_mask(condition);
        let otherwise_reach = self.code.reach() - known.unwrap_or(Mask::NONE);
        if otherwise_reach.is_empty() {
            return then(self);
        }
        if then_reach.is_empty() {
            return otherwise(self);
        }
        let uniform = condition.is_uniform();
        let mask_is_exact = self.mask_is_exact && (uniform || known.is_some());
        let mut then = self.arm(then_reach, mask_is_exact, then);
        let mut otherwise = self.arm(otherwise_reach, mask_is_exact, otherwise);

        let inputs = then.results.iter().zip(&otherwise.results);
        let phis: Vec<Sym> = inputs.map(|(&a, &b)| self.code.phi_of(a, b, uniform)).collect();
        let (steps, ()) = self.detached(|planner| planner.code.assign(&phis, &then.results));
        then.steps.extend(steps);
        let (steps, ()) = self.detached(|planner| {
            if uniform {
                planner.code.assign(&phis, &otherwise.results);
            } else {
                planner.code.assign_blending(&phis, &otherwise.results);
            }
        });
        otherwise.steps.extend(steps);

        if uniform {
            self.emit_uniform_branch(condition, then, otherwise);
        } else if mask_is_exact && self.splitting == Splitting::Never {
            self.emit_known_branch(then, otherwise);
        } else {
            self.emit_divergent_branch(condition, then, otherwise);
        }
        Shadowed::unflatten(&phis)
    }

    fn arm(&mut self, reach: Mask, mask_is_exact: bool, build: impl FnOnce(&mut Self) -> Vec<Shadowed>) -> Arm {
        let outer_reach = self.code.reach();
        let outer_is_exact = self.mask_is_exact;
        self.code.set_reach(reach);
        self.mask_is_exact = mask_is_exact;
        let (steps, results) = self.detached(build);
        self.code.set_reach(outer_reach);
        self.mask_is_exact = outer_is_exact;
        Arm { reach, steps, results: Shadowed::flatten(&results) }
    }

    fn emit_uniform_branch(&mut self, condition: Sym, then: Arm, otherwise: Arm) {
        let code = &mut self.code;
        let middle = code.new_label();
        let end = code.new_label();
        let condition = code.scalar_of(condition);
        code.emit(Action::JumpUnless(middle), &[], &[condition]);
        code.append(then.steps);
        if !otherwise.steps.is_empty() {
            code.emit(Action::Jump(end), &[], &[]);
        }
        code.mark(middle);
        code.append(otherwise.steps);
        code.mark(end);
    }

    /// Where the lanes of each arm are known, and no reconvergence stack is needed.
    fn emit_known_branch(&mut self, then: Arm, otherwise: Arm) {
        for arm in [then, otherwise] {
            self.activate(arm.reach);
            self.code.append(arm.steps);
        }
        self.activate(self.code.reach());
    }

    fn activate(&mut self, lanes: Mask) {
        let known = KnownLanes { lanes, chunks: lanes.chunks(lanes.0.len()) };
        self.code.emit(Action::Activate(Box::new(known)), &[], &[]);
    }

    fn emit_divergent_branch(&mut self, condition: Sym, then: Arm, otherwise: Arm) {
        let code = &mut self.code;
        let end = code.new_label();
        let has_else = !otherwise.steps.is_empty();
        let middle = if has_else { code.new_label() } else { end };
        let condition = code.mask_of(condition);
        code.emit(Action::If { otherwise: middle, end }, &[], &[condition]);
        code.append(then.steps);
        if has_else {
            code.mark(middle);
            code.emit(Action::Else, &[], &[]);
            code.append(otherwise.steps);
        }
        code.mark(end);
        code.emit(Action::Join, &[], &[]);
    }
}

fn is_cheap(block: &Block) -> bool {
    let is_pure = |op: &Op| matches!(op, Op::Pure(expr) if !matches!(expr, Expr::SizeOf(_)));
    block.insts.len() <= MAX_SPECULATED_OPS && block.insts.iter().all(|inst| is_pure(&inst.op))
}
