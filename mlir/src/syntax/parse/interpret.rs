//! Reads an op's custom syntax as its [`super::format`] describes it.

use super::format::{Element, Group, Inferred, compile};
use super::scan::continues_word;
use super::{Argument, OperationState, Parser};

use crate::syntax::{Arity, Attr, DYNAMIC, Type, ValueId};
use std::rc::Rc;
use std::sync::Arc;
use warpcheck_ir::{Error, Result, Span};

impl Parser<'_> {
    /// Reads what `format` describes. A hand-written parser may call this for the regular parts of its op.
    pub fn format(&mut self, state: &mut OperationState, format: &'static str) -> Result<()> {
        let syntax = state.syntax.expect("only a known op has a custom form");
        let compiled =
            self.cache.formats.entry((format, syntax.operands)).or_insert_with(|| compile(format, syntax).into());
        let format = Rc::clone(compiled);
        self.sequence(state, &format)?;
        self.attributes_before(state, &[])
    }

    /// Reads the attribute dictionaries and properties that come next, if any do.
    pub fn attributes(&mut self, state: &mut OperationState) -> Result<()> {
        self.attributes_before(state, &[])
    }

    /// Like [`Parser::attributes`], but leaves a bracket that the `rest` of the format is to read.
    #[inline]
    fn attributes_before(&mut self, state: &mut OperationState, rest: &[Element]) -> Result<()> {
        if matches!(self.peek(), b'{' | b'a' | b'<') { self.dictionaries(state, rest) } else { Ok(()) }
    }

    fn dictionaries(&mut self, state: &mut OperationState, rest: &[Element]) -> Result<()> {
        loop {
            match self.peek() {
                b'{' if self.sees_dictionary(rest) => {}
                // The keyword that introduces the dictionary of a function or a module.
                b'a' if self.eat("attributes") => {}
                b'<' if self.sees_properties() && !self.sees_start_of(rest) => {
                    self.properties(state)?;
                    continue;
                }
                _ => return Ok(()),
            }
            state.attributes.0.extend(self.dictionary()?.0);
        }
    }

    /// The key after the bracket that comes next, and the byte after that key.
    fn first_key(&self) -> (&str, u8) {
        let start = self.next_token(self.at + 1);
        let end = match self.byte(start) {
            b'"' => self.end_of_string(start).unwrap_or(start),
            _ => self.end_of_run(start, continues_word),
        };
        (&self.text[start..end], self.byte(self.next_token(end)))
    }

    /// Tells a dictionary from a region that is empty or holds one bare op.
    fn sees_dictionary(&self, rest: &[Element]) -> bool {
        match self.first_key() {
            _ if matches!(rest.first(), Some(Element::Literal("{"))) => false,
            // `{}` is a dictionary if a region follows, or a `:` that belongs to no region of the format.
            ("", b'}') if self.sees("{}") => match self.byte(self.next_token(self.at + 2)) {
                b':' => !self.sees_start_of(rest),
                next => next == b'{',
            },
            ("", _) => false,
            // `{word}` is a unit attribute, unless the word is an op or starts a line of its own.
            (key, b'}') => {
                key != "return"
                    && self.table.find(key).is_none()
                    && self.next_token(self.at + 1) < self.end_of_line(self.at)
            }
            (_, next) => matches!(next, b'=' | b','),
        }
    }

    fn sees_properties(&self) -> bool {
        matches!(self.first_key(), ("", b'{') | (_, b'=' | b',' | b'>'))
    }

    fn sequence(&mut self, state: &mut OperationState, elements: &[Element]) -> Result<()> {
        for (i, element) in elements.iter().enumerate() {
            self.attributes_before(state, &elements[i..])?;
            match element {
                Element::Choice { choices, required, repeats } => loop {
                    match choices.iter().find(|choice| self.sees_start_of(choice)) {
                        Some(choice) => self.sequence(state, choice)?,
                        None if *required => self.sequence(state, &choices[choices.len() - 1])?,
                        None => break,
                    }
                    if !repeats {
                        break;
                    }
                    self.attributes_before(state, &elements[i..])?;
                },
                Element::Clauses => {
                    // A word that the format expects before its next `clauses` is no clause.
                    let mut runs = elements[i + 1..].split(|element| matches!(element, Element::Clauses));
                    let next = runs.next().unwrap_or_default();
                    while self.sees_clause() && !self.sees_start_of(next) {
                        self.clause(state)?;
                    }
                }
                Element::Literal(token) => self.expect(token)?,
                _ => self.element(state, element)?,
            }
        }
        Ok(())
    }

    /// Whether the next token is one that `elements` would read.
    fn sees_start_of(&self, elements: &[Element]) -> bool {
        for element in elements {
            let (starts, may_be_empty) = match element {
                Element::Literal(token) => (self.sees(token), false),
                Element::Operands { arity, .. } => (self.peek() == b'%', *arity != Arity::One),
                Element::Attribute { .. } => {
                    let opens = matches!(self.peek(), b'"' | b'@' | b'[' | b'#' | b'!' | b'<') && !self.sees("<{");
                    (self.on_same_line() && (opens || self.sees_number() || self.sees_clause()), false)
                }
                Element::Flag { word, .. } => (self.sees(word), true),
                Element::Clauses => (self.sees_clause(), true),
                Element::Mixed(..) => (matches!(self.peek(), b'[' | b'('), false),
                Element::Type { .. } | Element::Types { .. } => (self.sees_type() || self.peek() == b'<', false),
                Element::Functional(_) | Element::Signature | Element::Arguments | Element::Assignments(_) => {
                    (self.peek() == b'(', false)
                }
                Element::Result { .. } => (false, true),
                Element::Symbol => (self.peek() == b'@' || self.visibility().is_some(), false),
                Element::Region => (self.peek() == b'{' && !self.sees("{-#"), false),
                Element::Successor(_) => (self.peek() == b'^', false),
                Element::Choice { choices, required, .. } => {
                    (choices.iter().any(|choice| self.sees_start_of(choice)), !required)
                }
            };
            if starts || !may_be_empty {
                return starts;
            }
        }
        false
    }

    fn visibility(&self) -> Option<&'static str> {
        ["private", "public", "nested"].into_iter().find(|word| self.sees(word))
    }

    /// Whether a bare word that belongs to this op comes next.
    fn sees_clause(&self) -> bool {
        let Some(word) = self.peek_word() else { return false };
        self.on_same_line() && !word.contains('.') && !matches!(word, "loc" | "attributes" | "return")
    }

    fn clause(&mut self, state: &mut OperationState) -> Result<()> {
        let word = self.word()?;
        self.table.check_property(state.syntax, word)?;
        let value = match self.byte(self.last_end) {
            b'(' | b'<' => {
                let mut list = self.nested(|p| p.parametric("", true))?;
                if list.text.contains('%') {
                    return Err(Error::unsupported(format!("warpcheck does not know the operands in `{word}(…)`")));
                }
                let is_single = list.values.len() == 1 && list.fields.0.is_empty();
                if is_single { list.values.remove(0) } else { Attr::Parametric(Arc::new(list)) }
            }
            _ if self.eat("=") => self.attribute()?,
            _ => Attr::Unit,
        };
        state.attributes.0.push((self.intern(word), value));
        Ok(())
    }

    fn element(&mut self, state: &mut OperationState, element: &Element) -> Result<()> {
        match element {
            &Element::Operands { group, arity } => {
                let mut more = arity == Arity::One || self.peek() == b'%';
                while more {
                    state.operands.push((group, self.operand()?));
                    more = arity == Arity::Variadic && self.eat_comma_before(b'%');
                }
            }
            &Element::Attribute { name, typed } => {
                let value = if typed { self.typed_attribute()? } else { self.attribute()? };
                state.attributes.0.push((self.intern(name), value));
            }
            &Element::Flag { word, name } => {
                if self.eat(word) {
                    state.attributes.0.push((self.intern(name), Attr::Unit));
                }
            }
            &Element::Mixed(group, name) => {
                let (operands, constants) = self.mixed_list()?;
                state.operands.extend(operands.into_iter().map(|id| (group, id)));
                state.attributes.0.push((self.intern(name), Attr::of_ints(constants)));
            }
            Element::Type { groups, results } => {
                let ty = self.ty()?;
                let operands = state.operands.iter().filter(|(group, _)| groups.contains(group));
                for &(_, id) in operands {
                    self.check_type(id, &ty)?;
                }
                state.result_types.extend(std::iter::repeat_n(ty, *results));
            }
            &Element::Types { group, results } => {
                let types = self.types_for(state, group)?;
                if results {
                    state.result_types.extend(types);
                }
            }
            &Element::Functional(group) => {
                let (inputs, results) = self.functional_type()?;
                let operands = group.map(|group| state.group_at(group)).unwrap_or_else(|| state.all_operands());
                self.check_types(&operands, &inputs)?;
                state.result_types.extend(results);
            }
            Element::Result { ty, all } => self.infer_results(state, ty, *all)?,
            Element::Symbol => {
                if let Some(visibility) = self.visibility() {
                    self.eat(visibility);
                    state.set("sym_visibility", Attr::Keyword(self.intern(visibility)));
                }
                state.set("sym_name", Attr::Keyword(self.symbol_name()?));
            }
            Element::Signature => self.signature(state)?,
            Element::Arguments => state.arguments.extend(self.list("()", Self::argument)?),
            &Element::Assignments(group) => self.assignments(state, group)?,
            Element::Region => self.region(state)?,
            &Element::Successor(group) => {
                let operands = self.successor(state)?;
                state.operands.extend(operands.into_iter().map(|id| (group.unwrap_or(0), id)));
            }
            Element::Literal(_) | Element::Clauses | Element::Choice { .. } => unreachable!("a sequence reads these"),
        }
        Ok(())
    }

    /// `[%a, 4]` or `(%a, 4)`, as its operands and a list with [`DYNAMIC`] in their places.
    pub fn mixed_list(&mut self) -> Result<(Vec<ValueId>, Vec<i64>)> {
        let mut operands = Vec::new();
        let constants = self.list(if self.peek() == b'(' { "()" } else { "[]" }, |p| {
            if p.peek() != b'%' {
                return p.integer();
            }
            operands.push(p.operand()?);
            Ok(DYNAMIC)
        })?;
        Ok((operands, constants))
    }

    /// `^block(%a : type)`. Adds the block to the op's successors, and returns the operands.
    pub fn successor(&mut self, state: &mut OperationState) -> Result<Vec<ValueId>> {
        state.successors.push(self.label()?);
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let operands = self.operands()?;
        let types = if self.eat(":") { self.separated(Self::ty)? } else { Vec::new() };
        self.check_types(&operands, &types)?;
        self.expect(")")?;
        Ok(operands)
    }

    fn types_for(&mut self, state: &OperationState, group: Option<Group>) -> Result<Vec<Type>> {
        let Some(operands) = group.map(|group| state.group_at(group)) else { return self.types() };
        let mut types = Vec::new();
        if self.peek() == b'(' && !self.sees_function_type()? {
            types = self.types()?;
        }
        while types.len() < operands.len() && (types.is_empty() || self.eat(",")) {
            types.push(self.ty()?);
        }
        self.check_types(&operands, &types)?;
        Ok(types)
    }

    /// `%name = %operand`.
    pub fn assignment(&mut self) -> Result<(Span, ValueId)> {
        let name = self.value_name()?;
        self.expect("=")?;
        Ok((name, self.operand()?))
    }

    fn assignments(&mut self, state: &mut OperationState, group: Group) -> Result<()> {
        for (name, operand) in self.list("()", Self::assignment)? {
            state.operands.push((group, operand));
            state.arguments.push(Argument { name, ty: self.type_of(operand).unwrap_or_else(|_| Type::named("")) });
        }
        Ok(())
    }

    fn infer_results(&mut self, state: &mut OperationState, inferred: &Inferred, all: bool) -> Result<()> {
        match *inferred {
            Inferred::Written(text) => {
                let count = if all { state.named_results.saturating_sub(state.result_types.len()) } else { 1 };
                state.result_types.extend(std::iter::repeat_n(self.type_from(text)?, count));
            }
            Inferred::Attribute(name) => {
                let ty = match state.attributes.get(name) {
                    Some(Attr::Int(_, None)) => Some(self.type_from("i64")?),
                    Some(Attr::Float(_, None)) => Some(self.type_from("f64")?),
                    attr => attr.and_then(Attr::ty).cloned(),
                };
                state.result_types.push(ty.ok_or_else(|| Error::invalid("this constant needs a type"))?);
            }
            Inferred::Same(group) | Inferred::Element(group) | Inferred::Mask(group) => {
                for &operand in state.group_at(group).iter().take(if all { usize::MAX } else { 1 }) {
                    let ty = self.type_of(operand)?;
                    state.result_types.push(match inferred {
                        Inferred::Element(_) => ty.element().clone(),
                        Inferred::Mask(_) => ty.with_element(self.type_from("i1")?),
                        _ => ty,
                    });
                }
            }
        }
        Ok(())
    }
}
