//! Runs the statements of inline assembly on a register file.

use super::instruction::{Instruction, Source};
use super::parse::{self, Operand, Statement};
use super::special::special_register;
use super::table::{self, Form};
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::prelude::*;

/// The carry flag, which one piece of assembly may leave for the next.
#[derive(Default)]
struct CarryFlag(Option<Value>);

struct Machine<'a> {
    op: &'a Operation,
    statements: &'a [Statement<'a>],
}

/// Runs `text` on the `registers` that are its operands, which are integers. Returns them as it leaves them.
pub fn run(cx: &mut Lowering, op: &Operation, text: &str, mut registers: Vec<Value>) -> Result<Vec<Value>> {
    let assembly = parse::parse(text, registers.len()).map_err(|complaint| op.unsupported(complaint))?;
    cx.reserve(assembly.registers.len())?;
    registers.extend(assembly.registers.iter().map(|&ty| cx.b.poison(ty)));
    let machine = Machine { op, statements: &assembly.statements };

    // With branches, a program counter follows the registers. Where one pass cannot reach the end, a loop runs more.
    registers.push(cx.b.int(ir::Type::I32, 0));
    let mut state = machine.pass(cx, registers)?;
    let end = assembly.statements.len() as i64;
    if cx.b.as_int(state[state.len() - 1]) != Some(end) {
        let is_running = |cx: &mut Lowering, state: Vec<Val>| {
            let is_done = cx.b.equals(*Val::flatten(&state).last().expect("it has a counter"), end);
            Ok((cx.b.not(is_done), state))
        };
        let pass = |cx: &mut Lowering, state: &[Val]| Ok(vec![machine.pass(cx, Val::flatten(state))?.into()]);
        state = Val::flatten(&control::while_loop(cx, &[state.into()], is_running, pass)?);
    }
    Ok(state)
}

impl Machine<'_> {
    /// Runs each basic block once, in order, in the lanes whose program counter is at its start.
    fn pass(&self, cx: &mut Lowering, mut state: Vec<Value>) -> Result<Vec<Value>> {
        let mut starts = vec![0, self.statements.len()];
        for (position, statement) in self.statements.iter().enumerate() {
            starts.extend(statement.target.into_iter().flat_map(|target| [target, position + 1]));
        }
        starts.sort_unstable();
        starts.dedup();
        for &[start, end] in starts.array_windows() {
            let is_next = cx.b.equals(state[state.len() - 1], start as i64);
            let vals = control::branch(cx, is_next, |cx, is_next| {
                let mut state = state.clone();
                if is_next {
                    self.block(cx, start, end, &mut state)?;
                }
                Ok(vec![state.into()])
            })?;
            state = Val::flatten(&vals);
        }
        Ok(state)
    }

    fn block(&self, cx: &mut Lowering, start: usize, end: usize, state: &mut [Value]) -> Result<()> {
        let (counter, registers) = state.split_last_mut().expect("it has a counter");
        *counter = cx.b.int(ir::Type::I32, end as i64);
        for (position, statement) in (start..).zip(&self.statements[start..end]) {
            let guard = statement.guard.as_ref().map(|guard| self.scalar(cx, guard, registers)).transpose()?;
            let guard = guard.map(|guard| cx.b.is_nonzero(guard));
            let Some(target) = statement.target else {
                self.execute(cx, position, guard, registers)?;
                continue;
            };
            let target = cx.b.int(ir::Type::I32, target as i64);
            *counter = guard.map_or(target, |guard| cx.b.select(guard, target, *counter));
        }
        Ok(())
    }

    /// Whether the branches after a statement go back to it unless the predicate that it writes is true.
    fn is_retried(&self, position: usize) -> bool {
        let Some(&Operand::Register(result)) = self.statements[position].operands.first() else { return false };
        let Some(next) = self.statements.get(position + 1) else { return false };
        let goes_back = |statement: &Statement| statement.target == Some(position);
        // `@!p bra retry;`
        let retries_on_failure = next.guard == Some(Operand::Negated(result)) && goes_back(next);
        // `@p bra done; bra retry;`
        let leaves_on_success = next.guard == Some(Operand::Register(result)) && next.target.is_some();
        let then_retries =
            self.statements.get(position + 2).is_some_and(|last| last.guard.is_none() && goes_back(last));
        retries_on_failure || (leaves_on_success && then_retries)
    }

    fn execute(&self, cx: &mut Lowering, position: usize, guard: Option<Value>, registers: &mut [Value]) -> Result<()> {
        let statement = &self.statements[position];
        let mut instruction = Instruction::new(self.op, statement.opcode, Vec::new(), 0);
        let row = table::find(&instruction)?;
        let (destinations, sources) = match statement.operands.split_first() {
            Some((Operand::List(list), rest)) if row.form != Form::NoResult => (&list[..], rest),
            Some((first, rest)) if row.form != Form::NoResult && !matches!(first, Operand::Address { .. }) => {
                (std::slice::from_ref(first), rest)
            }
            _ => (&[][..], &statement.operands[..]),
        };
        instruction.result_count = destinations.len();
        instruction.sources = sources.iter().map(|source| self.source(cx, source, registers)).collect::<Result<_>>()?;
        instruction.guard = guard.filter(|_| row.form == Form::Masked);
        instruction.carry = carry_flag(cx);
        instruction.is_retried = self.is_retried(position);

        let mut written = Vec::new();
        for (position, destination) in destinations.iter().enumerate() {
            match *destination {
                Operand::Register(register) => written.push((position, register)),
                Operand::Name("_") => {}
                _ => return Err(instruction.malformed()),
            }
        }
        let old: Vec<Value> = written.iter().map(|&(_, register)| registers[register]).collect();
        instruction.destinations = old.clone();
        let lower = |cx: &mut Lowering| {
            let results = row.lower(cx, &instruction)?;
            if instruction.has("cc") {
                cx.dialect_state.get_or_default::<CarryFlag>().0 = results.last().copied().filter(|_| guard.is_none());
            }
            let in_register = |(&(position, _), &old)| widened(&mut cx.b, &instruction, results[position], old);
            Result::Ok(written.iter().zip(&old).map(in_register).collect::<Vec<Value>>())
        };
        let new = match guard {
            None => lower(cx)?,
            Some(guard) if matches!(row.form, Form::Pure | Form::Masked) => {
                let new = lower(cx)?;
                new.into_iter().zip(&old).map(|(new, &old)| cx.b.select(guard, new, old)).collect()
            }
            Some(guard) => Val::flatten(&control::branch(cx, guard, |cx, holds| {
                Ok(vec![if holds { lower(cx)? } else { old.clone() }.into()])
            })?),
        };
        for (&(_, register), value) in written.iter().zip(new) {
            registers[register] = value;
        }
        Ok(())
    }

    fn source(&self, cx: &mut Lowering, operand: &Operand, registers: &[Value]) -> Result<Source> {
        let Operand::Address { terms, rest } = operand else {
            return self.scalars(cx, std::slice::from_ref(operand), registers).map(Source::Values);
        };
        let terms = self.scalars(cx, terms, registers)?;
        let mut address = terms[0];
        for &term in &terms[1..] {
            let term = cx.b.resize(term, cx.b.type_of(address), true);
            address = cx.b.add(address, term);
        }
        Ok(Source::Address(address, self.scalars(cx, rest, registers)?))
    }

    /// The values of some operands, with the vectors among them spelt out.
    fn scalars(&self, cx: &mut Lowering, operands: &[Operand], registers: &[Value]) -> Result<Vec<Value>> {
        let items =
            operands.iter().flat_map(|it| if let Operand::List(list) = it { list } else { std::slice::from_ref(it) });
        items.map(|item| self.scalar(cx, item, registers)).collect()
    }

    fn scalar(&self, cx: &mut Lowering, operand: &Operand, registers: &[Value]) -> Result<Value> {
        match *operand {
            Operand::Register(register) => Ok(registers[register]),
            Operand::Negated(register) => Ok(cx.b.equals(registers[register], 0)),
            Operand::Immediate(ty, bits) => Ok(cx.b.constant(ty, bits)),
            Operand::Name(name) if let Some(special) = name.strip_prefix('%') => special_register(cx, self.op, special),
            Operand::Name(name) => Err(self.op.unsupported(format!("with the name `{name}`"))),
            _ => Err(self.op.unsupported("with a vector or an address in place of a register")),
        }
    }
}

/// `result` for the register that held `old`. A signed integer is extended by its sign.
fn widened(b: &mut Builder, instruction: &Instruction, result: Value, old: Value) -> Value {
    let first_type = instruction.parts.iter().find_map(|part| PtxType::named(part));
    let is_signed = first_type.is_some_and(|ty| ty.signed && ty.scalar == b.type_of(result));
    if is_signed { b.resize(result, b.type_of(old), true) } else { b.bits(result, 0, b.type_of(old)) }
}

/// The flag, if what set it is in the open block.
fn carry_flag(cx: &Lowering) -> Option<Value> {
    let carry = cx.dialect_state.get::<CarryFlag>()?.0?;
    let is_in_block = || cx.b.open_block().insts.iter().rev().take(1 << 10).any(|inst| inst.results.contains(&carry));
    (cx.b.as_constant(carry).is_some() || is_in_block()).then_some(carry)
}
