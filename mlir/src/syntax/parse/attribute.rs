//! Reads attributes, and the parameters of dialects' attributes and types.

use super::Parser;
use super::scan::{continues_word, span, starts_word, unescape};
use super::types::undefined_alias;
use crate::syntax::{Attr, Attributes, DYNAMIC, Dense, Literal, Name, Parametric, Shaped, Type, TypeKind};
use std::sync::Arc;
use warpcheck_ir::Result;

/// Longer text is not copied into an attribute, since it may be most of the file.
const LONGEST_COPIED: usize = 1 << 16;

impl<'a> Parser<'a> {
    /// An attribute with the `: type` that may follow it.
    pub fn typed_attribute(&mut self) -> Result<Attr> {
        let attr = self.attribute()?;
        let takes_type = !matches!(attr, Attr::Keyword(_) | Attr::Type(_) | Attr::Symbol(_) | Attr::Array(_));
        if takes_type && !self.sees("::") && self.eat(":") { Ok(with_type(attr, self.ty()?)) } else { Ok(attr) }
    }

    /// An attribute, a type or a bare keyword.
    pub fn attribute(&mut self) -> Result<Attr> {
        match self.peek() {
            b'"' => Ok(Attr::String(self.string()?.into())),
            b'@' => self.symbol_reference(),
            b'[' => self.nested(Self::array),
            b'{' => self.nested(|p| Ok(Attr::Dictionary(Arc::new(p.dictionary()?)))),
            b'(' if self.sees_function_type()? => self.ty().map(Attr::Type),
            b'(' => self.nested(|p| Ok(Attr::Array(p.list("()", Self::typed_attribute)?.into()))),
            b'#' => self.named_attribute(self.end_of_name(self.at)),
            b'<' => self.named_attribute(self.at),
            _ if self.eat("?") => Ok(Attr::Int(DYNAMIC, None)),
            _ if self.sees_number() => self.number(),
            _ if self.sees_type() => self.ty().map(Attr::Type),
            _ => match self.peek_word().ok_or_else(|| self.expected("an attribute"))? {
                word @ ("true" | "false") if self.eat(word) => {
                    Ok(Attr::Int((word == "true").into(), Some(self.type_from("i1")?)))
                }
                "unit" if self.eat("unit") => Ok(Attr::Unit),
                word @ ("loc" | "distinct") if matches!(self.byte(self.at + word.len()), b'(' | b'[') => {
                    self.eat(word);
                    while matches!(self.peek(), b'(' | b'[' | b'<') && self.at == self.last_end {
                        self.skip_brackets()?;
                    }
                    Ok(Attr::Unit)
                }
                word if self.end_of_parameters(self.at + word.len())?.is_some() => {
                    self.named_attribute(self.at + word.len())
                }
                _ => self.keywords(),
            },
        }
    }

    /// `[a, b]`. Some dialects print a comma after the last item too.
    fn array(&mut self) -> Result<Attr> {
        self.expect("[")?;
        let mut items = Vec::new();
        while !self.eat("]") {
            items.push(self.typed_attribute()?);
            if !self.eat(",") {
                self.expect("]")?;
                break;
            }
        }
        Ok(Attr::Array(items.into()))
    }

    fn keywords(&mut self) -> Result<Attr> {
        let start = self.at;
        self.word()?;
        while self.eat("|") {
            self.word()?;
        }
        Ok(Attr::Keyword(self.intern(&self.text[start..self.last_end])))
    }

    fn number(&mut self) -> Result<Attr> {
        let digits = self.end_of_run(self.at + 1, |c| c.is_ascii_digit());
        if self.byte(digits) != b'.' {
            return Ok(Attr::Int(self.integer()?, None));
        }
        let mut end = self.end_of_run(digits + 1, |c| c.is_ascii_digit());
        if matches!(self.byte(end), b'e' | b'E') {
            let sign = usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            end = self.end_of_run(end + 1 + sign, |c| c.is_ascii_digit());
        }
        let value = self.text[self.at..end].parse().map_err(|_| self.expected("a number"))?;
        self.advance_to(end);
        Ok(Attr::Float(value, None))
    }

    /// `@name`, without the `@`.
    pub fn symbol_name(&mut self) -> Result<Name> {
        if self.peek() != b'@' {
            return Err(self.expected("a symbol"));
        }
        if self.byte(self.at + 1) == b'"' {
            self.advance_to(self.at + 1);
            return Ok(String::from_utf8_lossy(&unescape(self.raw_string()?)).into());
        }
        let name = self.take_to(self.end_of_name(self.at));
        Ok(self.intern(&name[1..]))
    }

    fn symbol_reference(&mut self) -> Result<Attr> {
        let mut path = vec![self.symbol_name()?];
        while self.eat("::") {
            path.push(self.symbol_name()?);
        }
        Ok(Attr::Symbol(path.into()))
    }

    /// `{key = value, unit}`.
    pub fn dictionary(&mut self) -> Result<Attributes> {
        self.list("{}", Self::entry).map(Attributes)
    }

    pub(super) fn entry(&mut self) -> Result<(Name, Attr)> {
        let key = if self.peek() == b'"' { self.raw_string()? } else { self.word()? };
        Ok((self.intern(key), if self.eat("=") { self.typed_attribute()? } else { Attr::Unit }))
    }

    /// An alias, or a name with parameters in angle brackets.
    fn named_attribute(&mut self, name_end: usize) -> Result<Attr> {
        let start = self.at;
        let name = &self.text[self.at..name_end];
        let parameters_end = self.end_of_parameters(name_end)?;
        let has_parameters = parameters_end.is_some();
        if !has_parameters && !name.contains('.') {
            self.advance_to(name_end);
            return match self.attr_aliases.get(name) {
                Some(attr) => Ok(attr.clone()),
                // A location's alias may be defined after its use.
                None if name.starts_with("#loc") => Ok(Attr::Unit),
                None => Err(undefined_alias(name, self.attr_aliases.keys()).at(span(start, name_end))),
            };
        }
        let end = parameters_end.unwrap_or(name_end);
        let text = &self.text[start..end];
        if text.len() > LONGEST_COPIED {
            self.advance_to(name_end);
            return self.nested(|p| p.uncached_attribute(name, has_parameters));
        }
        if let Some(attr) = self.cache.attrs.get(text).cloned() {
            self.advance_to(end);
            return Ok(attr);
        }
        self.advance_to(name_end);
        let attr = self.nested(|p| p.uncached_attribute(name, has_parameters))?;
        self.cache.attrs.insert(text, attr.clone());
        Ok(attr)
    }

    fn uncached_attribute(&mut self, name: &'a str, has_parameters: bool) -> Result<Attr> {
        if matches!(name, "dense" | "dense_resource") {
            let start = self.at;
            let text = self.skip_brackets()?;
            let text = text[1..text.len() - 1].trim();
            let literal = match name {
                "dense" if text.len() > LONGEST_COPIED && text.starts_with('"') => {
                    Literal::LongString(span(start + 1, self.last_end - 1))
                }
                "dense" => Literal::Text(text.into()),
                _ => Literal::Resource(text.trim_matches('"').into()),
            };
            return Ok(Attr::Dense(Arc::new(Dense { literal, ty: None })));
        }
        if !matches!(name, "affine_map" | "affine_set" | "array") {
            return Ok(Attr::Parametric(Arc::new(self.parametric(name.trim_start_matches('#'), has_parameters)?)));
        }
        self.expect("<")?;
        let attr = match name {
            "affine_map" => Attr::Map(Arc::new(self.affine_map()?)),
            "affine_set" => Attr::Set(Arc::new(self.affine_set()?)),
            _ => {
                self.ty()?;
                Attr::Array(if self.eat(":") { self.separated(Self::attribute)?.into() } else { [].into() })
            }
        };
        self.expect(">")?;
        Ok(attr)
    }

    /// The parameters in the brackets that come next. A dialect may write anything there, so what does not parse is
    /// skipped.
    pub(super) fn parametric(&mut self, name: &'a str, has_parameters: bool) -> Result<Parametric> {
        let mut parametric = Parametric { name: self.intern(name), ..Parametric::default() };
        if !has_parameters {
            return Ok(parametric);
        }
        let start = self.at;
        let end = self.end_of_brackets(self.at)?;
        if end - start <= LONGEST_COPIED {
            parametric.text = self.text[start..end].into();
        }
        self.advance_to(start + 1);
        while self.at < end - 1 {
            let before = self.at;
            if !self.eat(",") && self.parameter(&mut parametric).is_err() {
                self.at = before;
                let next = match self.peek() {
                    b'(' | b'[' | b'{' | b'<' => self.end_of_brackets(before)?,
                    b'"' => self.end_of_string(before)?,
                    _ => self.text.ceil_char_boundary(self.end_of_run(before, continues_word).max(before + 1)),
                };
                self.advance_to(next);
            }
        }
        self.at = start;
        self.advance_to(end);
        // A zero offset may be written or left out, and both must compare equal.
        if name == "strided" {
            parametric.fields.0.retain(|(_, offset)| offset.int() != Some(0));
        }
        Ok(parametric)
    }

    fn parameter(&mut self, into: &mut Parametric) -> Result<()> {
        let word_end = self.end_of_run(self.at, continues_word);
        if starts_word(self.peek()) && matches!(self.byte(self.next_token(word_end)), b'=' | b':') {
            let key = self.take_to(word_end);
            self.advance_to(self.at + 1);
            into.fields.0.push((self.intern(key), self.parameter_value()?));
        } else {
            into.values.push(self.parameter_value()?);
        }
        Ok(())
    }

    fn parameter_value(&mut self) -> Result<Attr> {
        // A shape such as `16x16xf16` is read as a tensor type.
        let digits_end = self.end_of_run(self.at, |c| c.is_ascii_digit() || c == b'?');
        if digits_end > self.at && self.byte(digits_end) == b'x' && !self.text[self.at..].starts_with("0x") {
            let shaped = self.dimensions()?;
            return Ok(Attr::Type(Type::new(TypeKind::Tensor(Shaped { element: self.ty()?, ..shaped }))));
        }
        match self.peek_word() {
            Some(word) if self.byte(self.at + word.len()) == b'(' && self.eat(word) => {
                self.nested(|p| Ok(Attr::Parametric(Arc::new(p.parametric(word, true)?))))
            }
            _ => self.typed_attribute(),
        }
    }
}

fn with_type(attr: Attr, ty: Type) -> Attr {
    match attr {
        Attr::Int(value, _) => Attr::Int(value, Some(ty)),
        Attr::Float(value, _) => Attr::Float(value, Some(ty)),
        Attr::Dense(dense) => Attr::Dense(Arc::new(Dense { literal: dense.literal.clone(), ty: Some(ty) })),
        Attr::Parametric(attr) => Attr::Parametric(Arc::new(Parametric { ty: Some(ty), ..Parametric::clone(&attr) })),
        other => other,
    }
}
