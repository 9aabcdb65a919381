//! Copies a function through a [`Builder`], which simplifies it, while a pass replaces the ops that it cares about.

use crate::{Block, Builder, Function, If, Inst, Launch, Loop, Op, Result, Value, ValueMap};

/// Maps the values of the old function to those of the new one.
pub struct Copier<'a> {
    pub from: &'a Function,
    pub to: Builder,
    copies: ValueMap<Value>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Function) -> Copier<'a> {
        Copier { from, to: Builder::default(), copies: ValueMap::new() }
    }

    /// What `old` has become.
    pub fn value(&mut self, old: Value) -> Value {
        match self.from.constant(old) {
            Some(bits) => self.to.constant(self.from.type_of(old), bits),
            None => self.copies[old],
        }
    }

    /// [`Copier::value`] for one that is no constant, which builds nothing.
    pub fn copy_of(&self, old: Value) -> Option<Value> {
        self.from.constant(old).is_none().then(|| self.copies[old])
    }

    pub fn values(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&value| self.value(value)).collect()
    }

    pub fn bind(&mut self, old: &[Value], new: &[Value]) {
        for (&old, &new) in old.iter().zip(new) {
            self.copies[old] = new;
        }
    }

    /// Gives the open block a parameter that stands for `old`.
    pub fn param(&mut self, old: Value) {
        self.copies[old] = self.to.param(self.from.type_of(old));
    }

    fn copy_leaf(&mut self, inst: &Inst) -> crate::Values {
        let from = self.from;
        let mut types = inst.results.iter().map(|&result| from.type_of(result));
        let mut op = inst.op.clone();
        op.map_operands(|value| self.value(value));
        match op {
            Op::Pure(expr) => return types.map(|ty| self.to.pure(expr, ty)).collect(),
            Op::Load(access) => {
                return types.next().map(|ty| self.to.load(access, ty, inst.results.len())).unwrap_or_default();
            }
            Op::Store { access, values, asynchronous } => self.to.store_with(access, &values, asynchronous),
            Op::Check { failed, kind, message } => self.to.check(failed, kind, || *message),
            _ => return self.to.push(op, types),
        }
        crate::Values::new()
    }
}

/// A pass that builds a new function from an old one, an instruction at a time.
pub trait Rewrite<'a> {
    fn copier(&mut self) -> &mut Copier<'a>;

    /// Builds what `inst` becomes and binds its results. [`Rewrite::copy`] does that for an op that stays.
    fn rewrite(&mut self, inst: &'a Inst) -> Result<()>;

    /// Is called after each [`Rewrite::nested`] block. What the pass has built there does not dominate what follows.
    fn leave_block(&mut self) {}

    /// Rewrites the instructions of `block` into the open block, and gives its results.
    fn inline(&mut self, block: &'a Block) -> Result<Vec<Value>> {
        for inst in &block.insts {
            self.copier().to.span = inst.span;
            self.rewrite(inst)?;
        }
        Ok(self.copier().values(&block.results))
    }

    /// Rewrites a block that has no parameters.
    fn nested(&mut self, block: &'a Block) -> Result<Block> {
        let span = self.copier().to.span;
        self.copier().to.begin_block();
        let results = self.inline(block)?;
        self.leave_block();
        self.copier().to.span = span;
        Ok(self.copier().to.end_block(&results))
    }

    fn copy(&mut self, inst: &'a Inst) -> Result<()> {
        let results = match &inst.op {
            Op::If(op) => copy_if(self, op)?.into(),
            Op::Loop(op) => copy_loop(self, op)?.into(),
            Op::Launch(op) => {
                let [grid, block] = [op.grid, op.block].map(|sizes| sizes.map(|size| self.copier().value(size)));
                let launch = Launch { grid, block, body: self.nested(&op.body)?, name: op.name.clone(), ..**op };
                self.copier().to.push(Op::Launch(Box::new(launch)), [])
            }
            Op::Offload(body) => {
                self.copier().to.begin_block();
                for &param in &body.params {
                    self.copier().param(param);
                }
                self.inline(body)?;
                let builder = &mut self.copier().to;
                let body = builder.end_block(&[]);
                builder.span = inst.span;
                builder.push(Op::Offload(Box::new(body)), [])
            }
            _ => self.copier().copy_leaf(inst),
        };
        self.copier().bind(&inst.results, &results);
        Ok(())
    }
}

fn copy_if<'a>(pass: &mut (impl Rewrite<'a> + ?Sized), op: &'a If) -> Result<Vec<Value>> {
    let condition = pass.copier().value(op.condition);
    if let Some(holds) = pass.copier().to.as_constant(condition) {
        return pass.inline(if holds != 0 { &op.then } else { &op.otherwise });
    }
    let then = pass.nested(&op.then)?;
    let otherwise = pass.nested(&op.otherwise)?;
    Ok(pass.copier().to.branch(condition, then, otherwise))
}

/// A value that the loop carries round unchanged is no longer carried.
fn copy_loop<'a>(pass: &mut (impl Rewrite<'a> + ?Sized), op: &'a Loop) -> Result<Vec<Value>> {
    let changes = |i: &usize| op.body.results[*i] != op.head.params[*i] && op.body.results[*i] != op.initial[*i];
    let changing: Vec<usize> = (0..op.initial.len()).filter(changes).collect();
    let pick = |values: &[Value]| changing.iter().map(|&i| values[i]).collect::<Vec<_>>();

    let copier = pass.copier();
    let span = copier.to.span;
    let initial = copier.values(&op.initial);
    let first_inside = copier.to.value_count();
    copier.bind(&op.head.params, &initial);
    copier.to.begin_block();
    for param in pick(&op.head.params) {
        copier.param(param);
    }
    let exits = pass.inline(&op.head)?;
    let mut body = pass.nested(&op.body)?;
    body.results = pick(&body.results);

    let copier = pass.copier();
    let inside = |value: &Value| value.as_u32() as usize >= first_inside;
    let condition = copier.value(op.condition);
    let head = copier.to.end_block(&exits.iter().copied().filter(inside).collect::<Vec<_>>());
    copier.to.span = span;
    let mut results = copier.to.repeat(&pick(&initial), head, condition, body).into_iter();
    // An exit value that was defined before the loop needs no result.
    Ok(exits.iter().map(|exit| if inside(exit) { results.next().expect("one for each") } else { *exit }).collect())
}
