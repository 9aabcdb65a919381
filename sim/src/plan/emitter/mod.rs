//! Symbolic values, and the steps that compute them.
//!
//! An [`Emitter`] is to steps what an IR builder is to instructions. Each of its methods takes [`Sym`]s and gives one
//! in the cheapest form that it can, and emits only the steps that this form needs.

mod expr;
mod fusion;
mod linear;
mod logic;
mod materialise;
mod patterns;
mod phi;
mod scaled;
mod shadow;
mod sym;
mod varying;

pub use patterns::PatternId;
pub use phi::Phi;
pub use shadow::Shadowed;
pub use sym::{Form, I32_RANGE, Known, Linear, RegInfo, Sym, gcd};

use crate::mask::{CHUNK, Mask};
use crate::step::{Action, Class, Formula, JumpTarget, LaneOffsets, Reg, Regs, Step, StepFn};
use patterns::Patterns;
use rustc_hash::FxHashMap;
use scaled::Scaled;
use std::collections::hash_map::Entry;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use warpcheck_ir::Expr;
use warpcheck_ir::range::Range;

/// Steps on virtual registers, whose jumps still name labels.
pub struct Code {
    pub steps: Vec<Step>,
    pub regs: Vec<RegInfo>,
    pub labels: JumpTarget,
    pub lanes: usize,
}

pub struct Emitter {
    code: Code,
    /// The lanes that may be active at the next step.
    reach: Arc<Mask>,
    /// See [`Step::source`].
    source: Option<Expr>,
    patterns: Patterns,
    available: Available,
    /// The results of formulas whose operands are all known.
    folded: FxHashMap<(Formula, [Sym; 3]), Sym>,
    constants: FxHashMap<(Class, Sym), Reg>,
    scaled: FxHashMap<Sym, Scaled>,
    /// Sums that are at least zero in the active lanes, by the conditions of the branches around them.
    non_negative: Vec<Linear>,
}

/// What a pure step does to its operands. With those, it is the key for CSE.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The address of a step function.
    Function(usize),
    Select,
    /// Both `f16` of a word, widened.
    WidenHalves,
    Linear {
        factor: i64,
        constant: i64,
    },
    Formula(Formula),
    Guard(Formula, [Sym; 2]),
    /// From a buffer that the kernel does not write.
    Load {
        constant: i64,
        pattern: PatternId,
        lane_offsets: LaneOffsets,
        bytes: u32,
    },
}

/// The results of the pure steps that are sure to have run.
#[derive(Default)]
pub struct Available {
    results: FxHashMap<(Operation, Regs), Regs>,
    /// The keys in the order in which they were added.
    added: Vec<(Operation, Regs)>,
}

/// What [`Emitter::open_scope`] has set aside.
pub struct CseScope {
    outer_steps: Vec<Step>,
    available: usize,
    non_negative: usize,
}

impl Emitter {
    pub fn new(lanes: usize) -> Emitter {
        let mut emitter = Emitter {
            code: Code { steps: Vec::new(), regs: Vec::new(), labels: 0, lanes },
            reach: Arc::new(Mask::of_range(0..lanes)),
            source: None,
            patterns: Patterns::new(lanes),
            available: Available::default(),
            folded: FxHashMap::default(),
            constants: FxHashMap::default(),
            scaled: FxHashMap::default(),
            non_negative: Vec::new(),
        };
        // The first register is `Reg::ZERO`.
        emitter.new_scalar(Range::new(0, 0), 0);
        emitter
    }

    pub fn finish(self) -> Code {
        self.code
    }

    pub fn lanes(&self) -> usize {
        self.code.lanes
    }

    pub fn all_lanes(&self) -> Mask {
        Mask::of_range(0..self.lanes())
    }

    /// The lanes of a register, which has whole chunks.
    pub fn padded_lanes(&self) -> usize {
        self.lanes().next_multiple_of(CHUNK)
    }

    pub fn reach(&self) -> Mask {
        *self.reach
    }

    pub fn set_reach(&mut self, lanes: Mask) {
        self.reach = Arc::new(lanes);
    }

    /// Registers are numbered in the order in which they are made.
    pub fn register_count(&self) -> usize {
        self.code.regs.len()
    }

    pub fn new_reg(&mut self, class: Class) -> Reg {
        let range = if class == Class::Scalar { Range::default() } else { I32_RANGE };
        self.code.regs.push(RegInfo { class, range, multiple: 1, known: Known::Nothing });
        Reg(self.code.regs.len() as u32 - 1)
    }

    pub fn new_scalar(&mut self, range: Range, multiple: u64) -> Reg {
        let reg = self.new_reg(Class::Scalar);
        self[reg].range = range;
        self[reg].multiple = multiple;
        reg
    }

    pub fn emit(&mut self, action: Action, outs: &[Reg], ins: &[Reg]) {
        let outs = Regs::from_slice(outs);
        let ins = Regs::from_slice(ins);
        let reach = self.reach.clone();
        self.code.steps.push(Step { action, outs, ins, inline: [Reg::ZERO; 5], reach, source: self.source });
    }

    pub fn append(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.code.steps.extend(steps);
    }

    pub fn last_action(&self) -> Option<&Action> {
        self.code.steps.last().map(|step| &step.action)
    }

    pub fn new_label(&mut self) -> JumpTarget {
        self.code.labels += 1;
        self.code.labels - 1
    }

    pub fn mark(&mut self, label: JumpTarget) {
        self.emit(Action::Mark(Some(label)), &[], &[]);
    }

    /// Emits a pure step with `N` results of one class, unless the same one is sure to have run.
    pub fn emit_pure<const N: usize>(
        &mut self,
        operation: Operation,
        action: Action,
        class: Class,
        ins: &[Reg],
    ) -> [Reg; N] {
        if let Some(outs) = self.find_available(operation, ins) {
            return std::array::from_fn(|i| outs[i]);
        }
        let outs = [(); N].map(|()| self.new_reg(class));
        self.emit(action, &outs, ins);
        self.make_available(operation, ins, &outs);
        outs
    }

    pub fn find_available(&self, operation: Operation, ins: &[Reg]) -> Option<Regs> {
        self.available.results.get(&(operation, Regs::from_slice(ins))).cloned()
    }

    pub fn make_available(&mut self, operation: Operation, ins: &[Reg], outs: &[Reg]) {
        if let Entry::Vacant(entry) = self.available.results.entry((operation, Regs::from_slice(ins))) {
            self.available.added.push(entry.key().clone());
            entry.insert(Regs::from_slice(outs));
        }
    }

    fn lanewise(&mut self, function: StepFn, class: Class, ins: &[Reg]) -> Reg {
        let [out] = self.emit_pure(Operation::Function(function as usize), Action::Lanewise(function), class, ins);
        out
    }

    /// Keeps the next steps from reusing the results of any earlier one, until [`Emitter::restore_available`].
    pub fn take_available(&mut self) -> Available {
        std::mem::take(&mut self.available)
    }

    pub fn restore_available(&mut self, available: Available) {
        self.available = available;
    }

    /// Begins steps that may not run, so that nothing after them may reuse their results.
    pub fn open_scope(&mut self) -> CseScope {
        CseScope {
            outer_steps: std::mem::take(&mut self.code.steps),
            available: self.available.added.len(),
            non_negative: self.non_negative.len(),
        }
    }

    /// Gives the steps since the scope was opened.
    pub fn close_scope(&mut self, scope: CseScope) -> Vec<Step> {
        for key in self.available.added.drain(scope.available..) {
            self.available.results.remove(&key);
        }
        self.non_negative.truncate(scope.non_negative);
        std::mem::replace(&mut self.code.steps, scope.outer_steps)
    }
}

impl Index<Reg> for Emitter {
    type Output = RegInfo;

    fn index(&self, reg: Reg) -> &RegInfo {
        &self.code.regs[reg.index()]
    }
}

impl IndexMut<Reg> for Emitter {
    fn index_mut(&mut self, reg: Reg) -> &mut RegInfo {
        &mut self.code.regs[reg.index()]
    }
}
