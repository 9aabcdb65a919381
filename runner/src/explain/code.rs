//! Static facts about a function with probes: what defines each value, and which probe records when that happened.

use rustc_hash::FxHashMap;
use std::rc::Rc;
use warpcheck_ir::dataflow::Facts;
use warpcheck_ir::{Binary, Block, Compare, Expr, Float, Function, Inst, Loop, Op, Span, Type, Value, ValueMap};

pub struct ProbedFunction {
    pub function: Function,
    definitions: ValueMap<Option<Definition>>,
    /// The op that each probe follows, unless that has blocks.
    probed: FxHashMap<u32, Rc<Inst>>,
    /// The loops around each probe, innermost first, each by the place of its exit test.
    loops: FxHashMap<u32, Rc<[Span]>>,
    depends_on_memory: Facts<bool>,
}

#[derive(Clone)]
pub struct Definition {
    pub producer: Producer,
    /// The op's own probe, or else the last one before it in its block. Each of its records is one execution of the op.
    pub probe: u32,
    pub span: Span,
}

#[derive(Clone)]
pub enum Producer {
    Parameter(usize),
    Result {
        inst: Rc<Inst>,
        position: usize,
    },
    IfResult {
        then: Value,
        otherwise: Value,
    },
    LoopResult(Value),
    /// A loop's phi. It takes `next` if the probe `in_body` was passed later than the one `before_loop`.
    Carried {
        initial: Value,
        next: Value,
        before_loop: u32,
        in_body: u32,
    },
}

impl ProbedFunction {
    pub fn of(function: &Function) -> ProbedFunction {
        let mut code = ProbedFunction {
            function: function.clone(),
            definitions: ValueMap::new(),
            probed: FxHashMap::default(),
            loops: FxHashMap::default(),
            depends_on_memory: memory_dependence(function),
        };
        let probe = first_probe(&function.body.insts).unwrap_or_default();
        for (position, &param) in function.body.params.iter().enumerate() {
            let producer = Producer::Parameter(position);
            code.definitions[param] = Some(Definition { producer, probe, span: Span::default() });
        }
        code.scan(&function.body, &Rc::default());
        code
    }

    /// Nothing for a constant.
    pub fn definition(&self, value: Value) -> Option<&Definition> {
        self.definitions[value].as_ref()
    }

    pub fn op_before(&self, probe: u32) -> Option<&Rc<Inst>> {
        self.probed.get(&probe)
    }

    pub fn loops_around(&self, probe: u32) -> &[Span] {
        self.loops.get(&probe).map_or(&[], |loops| loops)
    }

    /// A value that does not is computed from ids and constants alone, as an index or a mask is.
    pub fn depends_on_memory(&self, value: Value) -> bool {
        self.depends_on_memory[value]
    }

    /// Whether `condition` asks if the exponent in a float's `bits` is zero, as the flushing of denormals does.
    pub fn tests_exponent(&self, condition: Value, bits: Value) -> bool {
        if let Some(Expr::Compare(Compare::Eq, exponent, zero)) = self.expr(condition)
            && self.function.constant(zero) == Some(0)
            && let Some(Expr::Binary(Binary::And, tested, mask)) = self.expr(exponent)
        {
            let is_exponent_of = |format: Float| {
                let magnitude = Type::Float(format).mask() >> 1;
                let exponent = magnitude >> format.mantissa_bits() << format.mantissa_bits();
                self.function.type_of(bits).bits() == format.bits() && self.function.constant(mask) == Some(exponent)
            };
            return tested == bits && [Float::F16, Float::BF16, Float::F32, Float::F64].into_iter().any(is_exponent_of);
        }
        false
    }

    fn expr(&self, value: Value) -> Option<Expr> {
        match &self.definition(value)?.producer {
            Producer::Result { inst, .. } if let Op::Pure(expr) = inst.op => Some(expr),
            _ => None,
        }
    }

    fn scan(&mut self, block: &Block, loops: &Rc<[Span]>) {
        let mut last_probe = 0;
        for (at, inst) in block.insts.iter().enumerate() {
            let own_probe = first_probe(&block.insts[at + 1..]);
            let producers: Vec<Producer> = match &inst.op {
                Op::Probe(probe) => {
                    last_probe = probe.id;
                    self.loops.insert(probe.id, loops.clone());
                    continue;
                }
                Op::Launch(_) => continue,
                Op::If(op) => {
                    self.scan(&op.then, loops);
                    self.scan(&op.otherwise, loops);
                    let arms = op.then.results.iter().zip(&op.otherwise.results);
                    arms.map(|(&then, &otherwise)| Producer::IfResult { then, otherwise }).collect()
                }
                Op::Loop(op) => {
                    self.scan_loop(op, inst.span, last_probe, loops);
                    op.head.results.iter().map(|&value| Producer::LoopResult(value)).collect()
                }
                _ => {
                    let inst = Rc::new(inst.clone());
                    self.probed.extend(own_probe.map(|probe| (probe, inst.clone())));
                    (0..inst.results.len()).map(|position| Producer::Result { inst: inst.clone(), position }).collect()
                }
            };
            let probe = own_probe.unwrap_or(last_probe);
            for (&result, producer) in inst.results.iter().zip(producers) {
                self.definitions[result] = Some(Definition { producer, probe, span: inst.span });
            }
        }
    }

    fn scan_loop(&mut self, op: &Loop, span: Span, before_loop: u32, outer: &[Span]) {
        let exit_test = op.head.insts.iter().find(|inst| inst.results.contains(&op.condition));
        let span = exit_test.map_or(span, |inst| inst.span);
        let probe = first_probe(&op.head.insts).unwrap_or_default();
        let in_body = first_probe(&op.body.insts).unwrap_or_default();
        for (position, &phi) in op.head.params.iter().enumerate() {
            let initial = op.initial[position];
            let producer = Producer::Carried { initial, next: op.body.results[position], before_loop, in_body };
            self.definitions[phi] = Some(Definition { producer, probe, span });
        }
        let loops = [&[span], outer].concat().into();
        self.scan(&op.head, &loops);
        self.scan(&op.body, &loops);
    }
}

/// The id of the first instruction, if that is a probe.
fn first_probe(insts: &[Inst]) -> Option<u32> {
    match &insts.first()?.op {
        Op::Probe(probe) => Some(probe.id),
        _ => None,
    }
}

fn memory_dependence(function: &Function) -> Facts<bool> {
    let mut facts = Facts::new(false, |a, b| a || b);
    facts.solve(function, |facts, inst| match &inst.op {
        Op::Load(_) | Op::Atomic(_) => facts.join_results(inst, true),
        Op::If(_) | Op::Loop(_) => facts.join_phis(inst),
        Op::Shuffle { value, .. } => facts.join(inst.results[0], facts[*value]),
        op => {
            let mut depends = false;
            op.for_each_operand(|operand| depends |= facts[operand]);
            facts.join_results(inst, depends);
        }
    });
    facts
}
