//! Reads a function's blocks, and turns its phis into block arguments.

use super::constants::Constant;
use super::reader::{Draft, Operands, Reader};
use super::scanner::Identifier;
use super::types::is_void;
use crate::syntax::{Attr, Block, Definition, Operation, Region, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpcheck_ir::{self as ir, Error, Result, Span};

#[derive(Default)]
pub struct Body<'a> {
    /// The ops of the block that is being read.
    pub ops: Vec<Operation>,
    /// The constants that go at the start of the entry block.
    pub hoisted: Vec<Operation>,
    /// The value of each of those, by its bits and its type.
    pub numbers: FxHashMap<(i64, ir::Type), ValueId>,
    values: FxHashMap<Identifier<'a>, ValueId>,
    /// The number that the next value or block gets if it has no name.
    next_number: u32,
    blocks: Vec<UnlinkedBlock<'a>>,
    /// What each edge passes to its target's phis, by the source's label and the target's position.
    edges: FxHashMap<(Identifier<'a>, usize), Incoming>,
}

/// The labels that a terminator names, each with its place in the text.
type Targets<'a> = SmallVec<[(Identifier<'a>, Span); 2]>;

/// A block whose terminator does not have its successors yet.
struct UnlinkedBlock<'a> {
    label: Identifier<'a>,
    block: Block,
    targets: Targets<'a>,
}

#[derive(Default)]
struct Incoming {
    values: Operands,
    /// The constants among them, which the source block computes.
    ops: Vec<Operation>,
}

impl<'a> Body<'a> {
    /// `name`, or else the next number.
    fn name_or_number(&mut self, name: Option<Identifier<'a>>) -> Identifier<'a> {
        let name = name.unwrap_or(Identifier::Number(self.next_number));
        if let Identifier::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        name
    }
}

impl<'a> Reader<'a> {
    /// Reads the name of a value, which may be defined later.
    pub fn use_any_value(&mut self) -> Result<ValueId> {
        let start = self.s.at;
        let name = self.s.local()?;
        Ok(self.value_named(name, self.s.span_from(start)))
    }

    pub fn use_value(&mut self, ty: &Type) -> Result<ValueId> {
        let start = self.s.at;
        let id = self.use_any_value()?;
        match &self.tree.values[id.index()].ty {
            Some(defined) if defined != ty => {
                Err(Error::invalid(format!("this has the type `{defined}`, and not `{ty}`"))
                    .at(self.s.span_from(start)))
            }
            _ => Ok(id),
        }
    }

    fn value_named(&mut self, name: Identifier<'a>, span: Span) -> ValueId {
        let next = ValueId(self.tree.values.len() as u32);
        let id = *self.body.values.entry(name).or_insert(next);
        if id == next { self.new_value(span, None) } else { id }
    }

    /// Defines the value whose name, if it has one, is at `span`.
    pub fn define(&mut self, name: Option<Identifier<'a>>, span: Span, ty: Type) -> Result<Definition> {
        let name = self.body.name_or_number(name);
        let id = self.value_named(name, span);
        let info = &mut self.tree.values[id.index()];
        if info.defined {
            return Err(Error::invalid("this value is defined twice").at(span).label(info.name, "first here"));
        }
        info.name = span;
        info.ty = Some(ty.clone());
        info.defined = true;
        Ok(Definition { id, ty })
    }

    /// Reads from `{` to `}`.
    pub fn function_body(&mut self, arguments: Vec<Definition>) -> Result<Region> {
        self.s.expect(b'{')?;
        self.block(arguments)?;
        while !self.s.eat(b'}') {
            if self.s.peek_word().starts_with("uselistorder") {
                self.s.skip_line();
            } else {
                self.block(Vec::new())?;
            }
        }
        self.link_blocks()
    }

    fn label(&mut self) -> Option<Identifier<'a>> {
        let mut after = self.s;
        let name = after.bare_name().ok().filter(|_| after.eat(b':'))?;
        self.s = after;
        Some(Identifier::of(name))
    }

    fn block(&mut self, mut args: Vec<Definition>) -> Result<()> {
        let label = self.label();
        let label = self.body.name_or_number(label);
        let mut targets = SmallVec::new();
        let mut is_terminated = false;
        while !is_terminated {
            // A debug record, such as `#dbg_value(…)`.
            if self.s.peek() == b'#' {
                self.s.skip_line();
                continue;
            }
            let start = self.s.at;
            let name = if self.s.peek() == b'%' { Some(self.s.local()?) } else { None };
            let name_span = self.s.span_from(start);
            if name.is_some() {
                self.s.expect(b'=')?;
            }
            let opcode = self.s.word().map_err(|_| self.s.expected("an instruction"))?;
            if opcode == "phi" && !self.body.blocks.is_empty() {
                let ty = self.phi(args.len())?;
                args.push(self.define(name, name_span, ty)?);
                continue;
            }
            is_terminated = matches!(opcode, "ret" | "br" | "switch" | "unreachable");
            let mut draft =
                if is_terminated { self.terminator(opcode, &mut targets)? } else { self.instruction(opcode)? };
            let span = self.s.span_from(start);
            self.clauses(&mut draft.attributes)?;
            let result = match &draft.result {
                Some(ty) => Some(self.define(name, name_span, ty.clone())?.id),
                None => None,
            };
            let op = Operation { end: self.s.last_end as u32, ..self.build(draft, result, span) };
            self.body.ops.push(op);
        }
        // This makes a list of just the right length, and keeps the buffer for the next block.
        let ops = self.body.ops.drain(..).collect();
        self.body.blocks.push(UnlinkedBlock { label, block: Block { args, ops }, targets });
        Ok(())
    }

    /// Reads the phi that is the block's argument at `position`, and returns its type.
    fn phi(&mut self, position: usize) -> Result<Type> {
        let mut ignored = Draft::new("phi").attributes;
        self.flags(&mut ignored)?;
        let ty = self.ty()?;
        let mut has_more = self.s.peek_on_line() == b'[';
        while has_more {
            self.s.expect(b'[')?;
            let ops_before = self.body.ops.len();
            let value = self.operand(&ty)?;
            self.s.expect(b',')?;
            let source = self.s.local()?;
            self.s.expect(b']')?;
            let body = &mut self.body;
            let incoming = body.edges.entry((source, body.blocks.len())).or_default();
            incoming.ops.extend(body.ops.drain(ops_before..));
            // A source with several edges to here is listed once for each.
            if incoming.values.len() == position {
                incoming.values.push(value);
            }
            has_more = self.eat_operand_comma();
        }
        self.clauses(&mut ignored)?;
        Ok(ty)
    }

    fn target(&mut self, targets: &mut Targets<'a>) -> Result<()> {
        self.s.expect_word("label")?;
        let start = self.s.at;
        let label = self.s.local()?;
        targets.push((label, self.s.span_from(start)));
        Ok(())
    }

    fn terminator(&mut self, opcode: &'a str, targets: &mut Targets<'a>) -> Result<Draft<'a>> {
        let mut draft = Draft::new(opcode);
        match opcode {
            "ret" => {
                draft.name = "return";
                let ty = self.ty()?;
                if !is_void(&ty) {
                    draft.operands.push(self.operand(&ty)?);
                }
            }
            "br" if self.s.peek_word() == "label" => self.target(targets)?,
            "br" => {
                draft.name = "cond_br";
                draft.operands.push(self.typed_operand()?.1);
                for _ in 0..2 {
                    self.s.expect(b',')?;
                    self.target(targets)?;
                }
            }
            "switch" => {
                draft.operands.push(self.typed_operand()?.1);
                self.s.expect(b',')?;
                self.target(targets)?;
                self.s.expect(b'[')?;
                let mut cases = Vec::new();
                while !self.s.eat(b']') {
                    let ty = self.ty()?;
                    let Constant::Data(case) = self.constant(&ty)? else { return Err(self.s.expected("an integer")) };
                    cases.push(case);
                    self.s.expect(b',')?;
                    self.target(targets)?;
                }
                self.set(&mut draft.attributes, "case_values", Attr::Array(cases.into()));
            }
            _ => {}
        }
        Ok(draft)
    }

    /// Gives each terminator its successors, and the values of their phis.
    fn link_blocks(&mut self) -> Result<Region> {
        let read = std::mem::take(&mut self.body.blocks);
        let positions: FxHashMap<Identifier, usize> =
            read.iter().enumerate().map(|(position, block)| (block.label, position)).collect();
        let phi_counts: Vec<usize> = read.iter().map(|read| read.block.args.len()).collect();
        let mut blocks = Vec::with_capacity(read.len());
        for UnlinkedBlock { label, mut block, targets } in read {
            let mut terminator = block.ops.pop().expect("a block ends with a terminator");
            let mut counts = SmallVec::<[u32; 4]>::new();
            for (target, span) in targets {
                let missing = || Error::invalid("no block after the first has this label").at(span);
                let &position = positions.get(&target).filter(|&&position| position > 0).ok_or_else(missing)?;
                let mut none = Incoming::default();
                let incoming = self.body.edges.get_mut(&(label, position)).unwrap_or(&mut none);
                if incoming.values.len() != phi_counts[position] {
                    return Err(Error::invalid("a phi of this block has no value for this branch").at(span));
                }
                block.ops.append(&mut incoming.ops);
                terminator.operands.extend_from_slice(&incoming.values);
                terminator.successors.push(position as u32);
                counts.push(incoming.values.len() as u32);
            }
            self.group_operands(&mut terminator, &counts);
            block.ops.push(terminator);
            blocks.push(block);
        }
        blocks[0].ops.splice(..0, self.body.hoisted.drain(..));
        Ok(Region { blocks })
    }

    /// `counts` says how many operands go to each successor.
    fn group_operands(&mut self, terminator: &mut Operation, counts: &[u32]) {
        match (&*terminator.name, counts) {
            ("llvm.br", _) => terminator.segments = counts.into(),
            (_, [first, others @ ..]) => terminator.segments = [1, *first, others.iter().sum()][..].into(),
            _ => {}
        }
        if &*terminator.name == "llvm.switch" {
            let cases = Attr::of_ints(counts[1..].iter().map(|&count| count.into()));
            self.set(&mut terminator.attributes, "case_operand_segments", cases);
        }
    }
}
