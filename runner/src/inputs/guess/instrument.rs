//! Makes a copy of a kernel whose findings say which unknowns they depend on, and which values a failed check compared.
//!
//! Once a precondition has failed, the copy skips its launches: they would be slow with faults, and tell nothing more.

use crate::diagnostic::{Finding, Result};
use crate::kernel::{Dependences, Kernel, Origins, Reach, condition_of};
use rustc_hash::FxHashMap;
use warpcheck_ir::passes::{Copier, Rewrite};
use warpcheck_ir::{Binary, Block, Expr, FindingKind, Inst, Message, Op, Span, Type, Value};

/// How many comparisons of one check report their operands.
const MAX_COMPARISONS: usize = 4;
/// Encloses a check's operands in its message.
const DELIMITER: char = '|';

/// What the ops at one place depend on. The origins are the unknowns.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    /// In the source.
    pub span: Span,
    /// The unknowns that decide whether it fails.
    pub operands: Origins,
    /// The unknowns that decide whether it runs.
    pub guards: Origins,
    pub is_check: bool,
    /// Whether it states a condition on the arguments, such as two shapes being equal, and is not one access's check.
    pub is_precondition: bool,
}

pub(super) struct Instrumented {
    pub kernel: Kernel,
    /// Each check has a span of its own, past the end of any source, so that the simulator counts it apart.
    sites: FxHashMap<Span, Site>,
    /// The unknowns that something is multiplied by.
    pub factors: Origins,
}

impl Instrumented {
    /// `seeds` has the number and the value of each unknown.
    pub fn new(kernel: &Kernel, seeds: Vec<(usize, Value)>) -> Result<Instrumented> {
        let function = &kernel.program.host;
        let mut instrumented = Sites::default();
        let pass = Pass {
            copier: Copier::new(function),
            dependences: Dependences::new(function, seeds, Reach::Any),
            guards: Origins::NONE,
            is_repeated: false,
            depth: 0,
            has_failed_check: None,
            found: &mut instrumented,
        };
        let kernel = kernel.rewritten(pass)?;
        Ok(Instrumented { kernel, sites: instrumented.by_span, factors: instrumented.factors })
    }

    /// The places of `finding`, merged.
    pub fn site_of(&self, finding: &Finding) -> Site {
        let mut sites = finding
            .spans
            .iter()
            .map(|span| self.sites.get(span).copied().unwrap_or(Site { span: *span, ..Site::default() }));
        let mut merged = sites.next().unwrap_or_default();
        for site in sites {
            merged.operands |= site.operands;
            merged.guards |= site.guards;
        }
        merged
    }
}

/// The two sides of each comparison of the check that `finding` is from, the first time that it failed.
pub(super) fn compared_values(finding: &Finding) -> Vec<[i64; 2]> {
    let text = finding.message.split(DELIMITER).nth(1).unwrap_or_default();
    let numbers: Vec<i64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    numbers.as_chunks().0.to_vec()
}

#[derive(Default)]
struct Sites {
    by_span: FxHashMap<Span, Site>,
    factors: Origins,
}

struct Pass<'a> {
    copier: Copier<'a>,
    dependences: Dependences,
    /// The unknowns on which the conditions around the op depend.
    guards: Origins,
    /// Whether the op is in a loop or a launch.
    is_repeated: bool,
    /// How many ops are around it.
    depth: usize,
    /// Whether one of the outermost checks so far has failed because of an unknown.
    has_failed_check: Option<Value>,
    found: &'a mut Sites,
}

impl<'a> Rewrite<'a> for Pass<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<(), warpcheck_ir::Error> {
        if let Op::Check { failed, kind, message } = &inst.op {
            self.rewrite_check(inst.span, *failed, *kind, message);
            return Ok(());
        }
        self.record(inst);
        let outer_guards = self.guards;
        let outer_is_repeated = self.is_repeated;
        if let Some(condition) = condition_of(&inst.op) {
            self.guards |= self.dependences.of(condition);
        }
        if let Op::Launch(_) = inst.op {
            inst.op.for_each_operand(|size| self.guards |= self.dependences.of(size));
        }
        self.is_repeated |= matches!(inst.op, Op::Loop(_) | Op::Launch(_));
        self.depth += 1;
        match (&inst.op, self.has_failed_check) {
            (Op::Launch(_), Some(has_failed_check)) => {
                self.copier.to.begin_block();
                self.copy(inst)?;
                let launch = self.copier.to.end_block(&[]);
                self.copier.to.branch(has_failed_check, Block::default(), launch);
            }
            _ => self.copy(inst)?,
        }
        self.depth -= 1;
        self.guards = outer_guards;
        self.is_repeated = outer_is_repeated;
        Ok(())
    }
}

impl Pass<'_> {
    fn rewrite_check(&mut self, span: Span, failed: Value, kind: FindingKind, message: &Message) {
        let function = self.copier.from;
        // Push constants are folded while lowering, and then only the message still has the operands.
        let is_folded = function.constant(failed).is_some();
        let mut comparisons = self.dependences.comparisons(failed);
        if is_folded {
            comparisons = message.args.as_chunks().0.to_vec();
        }
        comparisons.retain(|&[a, _]| matches!(function.type_of(a), Type::Int(2..)));
        // A check of shapes also passes if a size is zero. The search must not satisfy it that way.
        let tests_emptiness = |&[a, b]: &[Value; 2]| function.constant(a) == Some(0) || function.constant(b) == Some(0);
        if !comparisons.iter().all(tests_emptiness) {
            comparisons.retain(|operands| !tests_emptiness(operands));
        }
        comparisons.truncate(MAX_COMPARISONS);
        let operands = self.copier.values(comparisons.as_flattened());
        let format = format!("{DELIMITER}{}{DELIMITER}", "%d ".repeat(operands.len()));

        let position = u32::MAX - self.found.by_span.len() as u32;
        let own_span = Span::new(position, position);
        let site = Site {
            span,
            operands: self.dependences.of(failed),
            guards: self.guards,
            is_check: true,
            is_precondition: kind != FindingKind::OutOfBounds || is_folded || !self.is_repeated,
        };
        self.found.by_span.insert(own_span, site);
        let failed = self.copier.value(failed);
        if self.depth == 0 && !site.operands.is_empty() {
            self.has_failed_check =
                Some(self.has_failed_check.map_or(failed, |earlier| self.copier.to.or(earlier, failed)));
        }
        self.copier.to.span = own_span;
        self.copier.to.check(failed, kind, || Message::new(format, &operands));
    }

    /// Notes what an op that the simulator checks by itself depends on.
    fn record(&mut self, inst: &Inst) {
        let mut operands = Origins::NONE;
        match &inst.op {
            &Op::Pure(Expr::Binary(Binary::Mul, a, b)) => {
                for (factor, other) in [(a, b), (b, a)] {
                    if self.copier.from.constant(other).is_none() && self.is_argument(factor) {
                        self.found.factors |= self.dependences.of(factor);
                    }
                }
            }
            &Op::Pure(Expr::Taint { when, .. }) => operands = self.dependences.of(when),
            Op::Launch(_) => inst.op.for_each_operand(|size| operands |= self.dependences.of(size)),
            op if let Some(access) = op.access() => operands = self.dependences.of(access.offset),
            _ => {}
        }
        if !operands.is_empty() || inst.op.access().is_some() {
            let site = self.found.by_span.entry(inst.span).or_insert(Site { span: inst.span, ..Site::default() });
            site.operands |= operands;
            site.guards |= self.guards;
        }
    }

    /// Whether `value` is a parameter of the program, at its own or at another width.
    fn is_argument(&self, value: Value) -> bool {
        match self.dependences.definitions[value] {
            Some(Expr::Convert(_, narrow) | Expr::Bits(narrow, 0)) => self.is_argument(narrow),
            _ => self.copier.from.body.params.contains(&value),
        }
    }
}
