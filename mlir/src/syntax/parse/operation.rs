//! Reads ops and regions, and skips the ops that it cannot read.

use super::scan::{continues_word, span, starts_word};
use super::{Argument, OperationState, Parser};

use crate::syntax::{Attr, Block, CustomForm, Definition, Name, OpSyntax, OpTable, Operation, Region, unknown_op};
use smallvec::SmallVec;
use warpcheck_ir::{Error, Result, Span};

/// `%name:count`, before an op's `=`.
struct ResultName {
    name: Span,
    count: u32,
}

impl<'a> Parser<'a> {
    pub(super) fn operation(&mut self) -> Result<Operation> {
        let start = self.at;
        let names = self.result_names()?;
        let is_generic = self.peek() == b'"';
        if !is_generic && !starts_word(self.peek()) {
            return Err(self.expected("an op"));
        }
        let written = if is_generic { self.raw_string()? } else { self.word()? };
        let (name, syntax) = self.cache.ops.entry(written).or_insert_with(|| resolve(self.table, written)).clone();
        let name_span = span(start, self.last_end);
        let body = self.at;

        let named_results = names.iter().map(|name| name.count as usize).sum();
        let mut state = OperationState { syntax, named_results, ..OperationState::default() };
        let read = match syntax.map(|syntax| syntax.form) {
            _ if is_generic => self.generic_form(&mut state),
            Some(CustomForm::Format(format)) => self.format(&mut state, format),
            Some(CustomForm::Parser(parse)) => parse(self, &mut state),
            None => Err(unknown_op(&name)),
        };
        let unreadable = read.and_then(|()| self.check_complete(&state, &name)).err();
        if let Some(error) = &unreadable {
            // An op that does not parse is an error only if it is lowered, so go back and skip it.

            self.at = body;
            self.last_end = name_span.end as usize;
            state = OperationState::default();
            // If even that fails, the parse error of a known op is the better explanation.
            self.skip_operation(&mut state)
                .map_err(|skipping| if syntax.is_some() { error.clone() } else { skipping })?;
        }
        let span = span(start, state.header_end.unwrap_or(self.last_end));
        self.location()?;
        Ok(Operation {
            name,
            syntax,
            operands: state.all_operands(),
            segments: state.segments(),
            results: self.define_results(&names, &state)?,
            attributes: state.attributes,
            regions: state.regions,
            successors: state.successors,
            span,
            end: self.last_end as u32,
            unreadable: unreadable.map(|error| Box::new(error.at(span))),
        })
    }

    /// An op that stands inside another's custom form.
    pub fn nested_operation(&mut self) -> Result<Operation> {
        self.nested(Self::operation)
    }

    fn result_names(&mut self) -> Result<SmallVec<[ResultName; 1]>> {
        let mut names = SmallVec::new();
        if self.peek() != b'%' {
            return Ok(names);
        }
        loop {
            let name = self.value_name()?;
            let count = if self.eat(":") { self.integer()? } else { 1 };
            // This bounds the memory that a short text can ask for.
            if !(1..=self.text.len().min(1 << 16) as i64).contains(&count) {
                return Err(Error::invalid(format!("an op cannot have {count} results")).at(name));
            }
            names.push(ResultName { name, count: count as u32 });
            if !self.eat(",") {
                self.expect("=")?;
                return Ok(names);
            }
        }
    }

    fn define_results(&mut self, names: &[ResultName], state: &OperationState) -> Result<SmallVec<[Definition; 1]>> {
        let mut types = state.result_types.iter();
        let mut results = SmallVec::new();
        for &ResultName { name, count } in names {
            for number in 0..count {
                let ty = types.next();
                let id = self.define(name, number, ty)?;
                if let Some(ty) = ty {
                    results.push(Definition { id, ty: ty.clone() });
                }
            }
        }
        for ty in types {
            results.push(self.define_unnamed(ty.clone())?);
        }
        Ok(results)
    }

    fn check_complete(&self, state: &OperationState, name: &str) -> Result<()> {
        if !self.sees("loc") && !self.sees_next_operation() {
            return Err(self.expected(&format!("the end of `{name}`")));
        }
        let named = state.named_results;
        let actual = state.result_types.len();
        if named != 0 && named != actual {
            return Err(Error::invalid(format!("`{name}` has {actual} results, and {named} are named")));
        }
        Ok(())
    }

    fn generic_form(&mut self, state: &mut OperationState) -> Result<()> {
        let operands = self.list("()", Self::operand)?;
        if self.peek() == b'[' {
            state.successors = self.list("[]", Self::label)?.into();
        }
        if self.peek() == b'<' {
            self.properties(state)?;
        }
        if self.peek() == b'(' {
            self.list("()", |p| p.region(state))?;
        }
        if self.peek() == b'{' {
            state.attributes.0.extend(self.dictionary()?.0);
        }
        self.expect(":")?;
        let (inputs, results) = self.functional_type()?;
        state.result_types = results.into();
        self.check_types(&operands, &inputs)?;
        state.group_generic(&operands)
    }

    /// `<{key = value}>` or `<key = value>`.
    pub fn properties(&mut self, state: &mut OperationState) -> Result<()> {
        let entries: Vec<_> = if self.byte(self.next_token(self.at + 1)) == b'{' {
            self.list("<>", Self::dictionary)?.into_iter().flat_map(|entries| entries.0).collect()
        } else {
            self.list("<>", Self::entry)?
        };
        for (name, _) in &entries {
            self.table.check_property(state.syntax, name)?;
        }
        state.attributes.0.extend(entries);
        Ok(())
    }

    /// Skips a `loc(…)`. Returns whether there was one.
    pub(super) fn location(&mut self) -> Result<bool> {
        if !self.eat("loc") {
            return Ok(false);
        }
        self.skip_brackets()?;
        Ok(true)
    }

    /// The name of a loop's counter.
    pub fn counter(&mut self) -> Result<Argument> {
        let name = self.value_name()?;
        self.location()?;
        Ok(Argument { name, ty: self.type_from("index")? })
    }

    /// `%name: type`. Attributes that follow it are skipped.
    pub fn argument(&mut self) -> Result<Argument> {
        let name = self.value_name()?;
        self.expect(":")?;
        let (ty, _) = self.attributed_type()?;
        Ok(Argument { name, ty })
    }

    /// Adds a region to the op. Its first block takes [`OperationState::arguments`].
    pub fn region(&mut self, state: &mut OperationState) -> Result<()> {
        state.header_end.get_or_insert(self.last_end);
        let arguments = std::mem::take(&mut state.arguments);
        state.regions.push(self.scoped(|p| p.blocks(arguments))?);
        Ok(())
    }

    fn blocks(&mut self, arguments: Vec<Argument>) -> Result<Region> {
        self.expect("{")?;
        let mut blocks = Vec::new();
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') {
            blocks.push(self.block(arguments)?);
        }
        // For the number of each label, the position of its block.
        let mut positions: Vec<Option<u32>> = Vec::new();
        while self.peek() == b'^' {
            let start = self.at;
            let label = self.label()? as usize;
            positions.resize(positions.len().max(label + 1), None);
            if positions[label].replace(blocks.len() as u32).is_some() {
                return Err(Error::invalid("this block is defined twice").at(span(start, self.last_end)));
            }
            let arguments = if self.peek() == b'(' { self.list("()", Self::argument)? } else { Vec::new() };
            self.expect(":")?;
            blocks.push(self.block(arguments)?);
        }
        self.expect("}")?;
        let position = |label: u32| positions.get(label as usize).copied().flatten();
        let missing = self.scopes.labels.iter().filter(|(_, label)| position(label.number).is_none());
        if let Some((name, label)) = missing.min_by_key(|(_, label)| label.number) {
            return Err(Error::invalid(format!("the block `{name}` is not defined")).at(label.first_seen));
        }
        if !positions.is_empty() {
            let successors = blocks.iter_mut().flat_map(|block| &mut block.ops).flat_map(|op| &mut op.successors);
            for successor in successors {
                *successor = position(*successor).unwrap_or_default();
            }
        }
        Ok(Region { blocks })
    }

    fn block(&mut self, arguments: Vec<Argument>) -> Result<Block> {
        let args = arguments.into_iter().map(|argument| self.define_argument(argument)).collect::<Result<_>>()?;
        let mut ops = Vec::new();
        while !matches!(self.peek(), b'^' | b'}') {
            ops.push(self.operation()?);
        }
        Ok(Block { args, ops })
    }

    /// Whether what comes next cannot belong to the op before it.
    fn sees_next_operation(&self) -> bool {
        let follows = |end: usize, next: u8| self.byte(self.next_token(end)) == next;
        match self.peek() {
            b'}' => true,
            b'{' => self.sees("{-#"),
            b'^' => !self.on_same_line(),
            b'%' => follows(self.end_of_run(self.at, |c| continues_word(c) || b"%-:, ".contains(&c)), b'='),
            b'#' | b'!' => follows(self.end_of_name(self.at), b'='),
            b'"' => self.end_of_string(self.at).is_ok_and(|end| self.byte(end) == b'('),
            _ => self
                .peek_word()
                .map_or(self.at_end(), |word| word.contains('.') || resolve(self.table, word).1.is_some()),
        }
    }

    fn sees_end_of_skipped_operation(&self) -> bool {
        let starts_next = !self.on_same_line() && self.sees_next_operation();
        starts_next || self.at_end() || self.sees("}") || self.sees("loc")
    }

    /// Skips the rest of an op by matching its brackets. The symbols that it mentions become its attribute `mentions`.
    fn skip_operation(&mut self, state: &mut OperationState) -> Result<()> {
        let start = self.at;
        while !self.sees_end_of_skipped_operation() {
            if self.peek() == b'{' {
                state.header_end.get_or_insert(self.last_end);
            }
            self.advance_to(match self.peek() {
                b'(' | b'[' | b'{' => self.end_of_brackets(self.at)?,
                b'"' => self.end_of_string(self.at)?,
                _ => self.text.ceil_char_boundary(self.end_of_run(self.at + 1, continues_word)),
            });
        }
        let skipped = &self.text.as_bytes()[start..self.last_end.max(start)];
        let symbols = memchr::memchr_iter(b'@', skipped).map(|at| {
            let name = &self.text[start + at + 1..self.end_of_name(start + at)];
            Attr::Symbol([name.into()].into())
        });
        state.set("mentions", Attr::Array(symbols.collect()));
        Ok(())
    }
}

/// An op's full name and its syntax. The `func` and `builtin` dialects' ops may be written without their prefix.
fn resolve(table: &'static OpTable, written: &str) -> (Name, Option<&'static OpSyntax>) {
    let prefixes: &[&str] = if written.contains('.') { &[] } else { &["func.", "builtin."] };
    match prefixes.iter().find_map(|prefix| table.find(&[prefix, written].concat())) {
        Some(syntax) => (syntax.name.into(), Some(syntax)),
        None => (written.into(), table.find(written)),
    }
}
