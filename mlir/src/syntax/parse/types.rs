//! Reads types.

use super::Parser;
use super::scan::{continues_word, span};
use crate::limits::Limit;
use crate::syntax::{AffineMap, Attr, DYNAMIC, Shaped, Signedness, Type, TypeKind};
use std::sync::Arc;
use warpcheck_ir::{self as ir, Error, Result, closest};

/// The type that a word is by itself.
fn simple_type(word: &str) -> Option<TypeKind> {
    let integer = |(prefix, signedness)| Some(TypeKind::Int(word.strip_prefix(prefix)?.parse().ok()?, signedness));
    match ir::Type::from_name(word) {
        _ if word == "index" => Some(TypeKind::Index),
        Some(ir::Type::Float(format)) => Some(TypeKind::Float(format)),
        _ => [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)]
            .into_iter()
            .find_map(integer),
    }
}

/// Float types that parse, and that warpcheck cannot compute with.
const RARE_FLOATS: [&str; 7] = ["f80", "f128", "tf32", "f8E4M3", "f8E3M4", "f8E4M3B11FNUZ", "f8E5M3FNU"];

impl<'a> Parser<'a> {
    /// Whether a type comes next, other than a function's.
    pub fn sees_type(&self) -> bool {
        self.peek() == b'!'
            || self.peek_word().is_some_and(|word| match word {
                "vector" | "tensor" | "memref" | "complex" | "tuple" => {
                    self.byte(self.next_token(self.at + word.len())) == b'<'
                }
                _ => simple_type(word).is_some() || RARE_FLOATS.contains(&word),
            })
    }

    pub fn ty(&mut self) -> Result<Type> {
        if self.peek() == b'(' {
            return self.nested(Self::function_type);
        }
        let start = self.at;
        let name_end =
            if self.peek() == b'!' { self.end_of_name(start) } else { self.end_of_run(start, continues_word) };
        let end = self.end_of_parameters(name_end)?.unwrap_or(name_end);
        let text = &self.text[start..end];
        if let Some(ty) = self.cache.types.get(text).cloned() {
            self.advance_to(end);
            return Ok(ty);
        }
        let ty = self.nested(|p| p.uncached_type(name_end))?;
        if self.last_end == end {
            self.cache.types.insert(text, ty.clone());
        }
        Ok(ty)
    }

    /// Parses a type from `text`, which is not part of the file.
    pub(super) fn type_from(&mut self, text: &'static str) -> Result<Type> {
        let file = std::mem::replace(&mut self.text, text);
        let at = std::mem::take(&mut self.at);
        let last_end = self.last_end;
        let ty = self.ty();
        self.text = file;
        self.at = at;
        self.last_end = last_end;
        ty
    }

    fn uncached_type(&mut self, name_end: usize) -> Result<Type> {
        let start = self.at;
        let name = &self.text[self.at..name_end];
        let is_builtin = matches!(name, "vector" | "tensor" | "memref" | "complex" | "none");
        // Inside a type of the `llvm` dialect, its other types lose their prefix.
        let is_llvm = matches!(name, "ptr" | "struct" | "array" | "void" | "func" | "vec" | "token");
        if !(is_builtin || is_llvm || self.sees_type() || self.peek() == b'<') {
            return Err(self.expected("a type"));
        }
        self.advance_to(name_end);
        let has_parameters = self.byte(name_end) == b'<';
        let kind = match name.strip_prefix("!llvm.").unwrap_or(name) {
            "vector" => TypeKind::Vector(self.shaped_parameters(false)?),
            "tensor" => TypeKind::Tensor(self.shaped_parameters(false)?),
            "memref" => TypeKind::MemRef(self.shaped_parameters(true)?),
            "complex" => TypeKind::Complex(self.angled(Self::ty)?),
            "ptr" if has_parameters => self.angled(Self::pointer_parameters)?,
            "ptr" => TypeKind::Pointer { space: 0, is_narrow: false, pointee: None },
            // A pointer to a tensor is a block pointer, which is no address.
            "!tt.ptr" if !self.text[self.at..].starts_with("<tensor") => {
                self.angled(Self::triton_pointer_parameters)?
            }
            "struct" => self.angled(Self::struct_parameters)?,
            "func" => self.angled(Self::llvm_function_parameters)?,
            name @ ("array" | "vec") => match self.angled(|p| Ok((p.dimensions()?, p.ty()?)))? {
                (shaped, element) if name == "vec" => TypeKind::Vector(Shaped { element, ..shaped }),
                (Shaped { shape, .. }, element) if let [length @ 0..=i64::MAX] = shape[..] => {
                    TypeKind::Array(length as u64, element)
                }
                _ => return Err(Error::invalid("an array has one length").at(span(start, self.last_end))),
            },
            _ if let Some(name @ ("ptr" | "array" | "rtarray" | "matrix" | "struct" | "coopmatrix")) =
                name.strip_prefix("!spirv.") =>
            {
                self.spirv_type(name, start)?
            }
            _ if let Some(kind) = simple_type(name) => kind,
            _ if name.starts_with('!') && !name.contains('.') && !has_parameters => {
                let alias = self.type_aliases.get(name).cloned();
                return alias.ok_or_else(|| undefined_alias(name, self.type_aliases.keys()).at(span(start, name_end)));
            }
            _ => TypeKind::Other(Arc::new(self.parametric(name.trim_start_matches('!'), has_parameters)?)),
        };
        Ok(Type::new(kind))
    }

    fn angled<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("<")?;
        let parsed = parse(self)?;
        self.expect(">")?;
        Ok(parsed)
    }

    /// Sizes such as `4x?x`, as a shape whose element is still to be filled in.
    pub(super) fn dimensions(&mut self) -> Result<Shaped> {
        let mut shaped = Shaped::new(&[], self.type_from("index")?);
        loop {
            let scalable = self.eat("[");
            if self.peek().is_ascii_digit() {
                let end = self.end_of_run(self.at, |c| c.is_ascii_digit());
                shaped.shape.push(self.text[self.at..end].parse().map_err(|_| self.expected("a smaller size"))?);
                self.advance_to(end);
            } else if self.eat("?") {
                shaped.shape.push(DYNAMIC);
            } else if self.eat("*") {
                shaped.ranked = false;
            } else {
                return Ok(shaped);
            }
            if shaped.shape.len() > self.max_depth {
                return Err(Limit::Nesting.exceeded(self.max_depth).at(span(self.at, self.at)));
            }
            shaped.scalable |= scalable && self.eat("]");
            if self.peek() != b'x' {
                return Err(self.expected("`x`"));
            }
            self.advance_to(self.at + 1);
        }
    }

    fn shaped_parameters(&mut self, has_layout: bool) -> Result<Shaped> {
        self.angled(|p| {
            let shaped = p.dimensions()?;
            let mut shaped = Shaped { element: p.ty()?, ..shaped };
            while p.eat(",") {
                let attr = p.typed_attribute()?;
                let is_layout = attr.map().is_some() || attr.parametric().is_some_and(|attr| &*attr.name == "strided");
                match attr {
                    Attr::Map(map) if has_layout && *map == AffineMap::identity(map.dims) => {}
                    Attr::Int(0, _) if has_layout => {}
                    _ if has_layout && is_layout => shaped.layout = Some(attr),
                    _ => shaped.space = Some(attr),
                }
            }
            Ok(shaped)
        })
    }

    fn pointer_parameters(&mut self) -> Result<TypeKind> {
        let pointee = if self.sees_number() { None } else { Some(self.ty()?) };
        let space = if pointee.is_none() || self.eat(",") { self.integer()? as u32 } else { 0 };
        Ok(TypeKind::Pointer { space, is_narrow: false, pointee })
    }

    /// The address space that older versions state is always the global one.
    fn triton_pointer_parameters(&mut self) -> Result<TypeKind> {
        let pointee = self.ty()?;
        if self.eat(",") {
            self.integer()?;
        }
        Ok(TypeKind::Pointer { space: 1, is_narrow: false, pointee: Some(pointee) })
    }

    fn struct_parameters(&mut self) -> Result<TypeKind> {
        if self.peek() == b'"' {
            self.raw_string()?;
            if !self.eat(",") || self.eat("opaque") {
                return Ok(Type::named("llvm.struct").kind().clone());
            }
        }
        let packed = self.eat("packed");
        Ok(TypeKind::Struct { fields: self.list("()", Self::ty)?, packed })
    }

    fn llvm_function_parameters(&mut self) -> Result<TypeKind> {
        let result = self.ty()?;
        let inputs = self.list("()", |p| if p.eat("...") { Ok(None) } else { p.ty().map(Some) })?;
        let is_void = result.other().is_some_and(|other| other.name.ends_with("void"));
        let results = if is_void { Vec::new() } else { vec![result] };
        Ok(TypeKind::Function { inputs: inputs.into_iter().flatten().collect(), results })
    }

    /// Whether an arrow follows the parentheses that come next.
    pub(super) fn sees_function_type(&self) -> Result<bool> {
        Ok(self.text[self.next_token(self.end_of_brackets(self.at)?)..].starts_with("->"))
    }

    /// Where the parameters of the name that ends at `name_end` end. A space may come before those of a builtin name.
    pub(super) fn end_of_parameters(&self, name_end: usize) -> Result<Option<usize>> {
        let is_builtin = || {
            matches!(
                &self.text[self.at..name_end],
                "vector" | "tensor" | "memref" | "dense" | "affine_map" | "affine_set"
            )
        };
        let open = name_end + usize::from(self.byte(name_end) == b' ');
        if self.byte(open) == b'<' && (open == name_end || is_builtin()) {
            Ok(Some(self.end_of_brackets(open)?))
        } else {
            Ok(None)
        }
    }

    fn function_type(&mut self) -> Result<Type> {
        let (inputs, results) = self.functional_type()?;
        Ok(Type::new(TypeKind::Function { inputs, results }))
    }

    /// `(inputs) -> results`.
    pub fn functional_type(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        let inputs = self.list("()", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, if self.peek() == b'(' { self.list("()", Self::ty)? } else { vec![self.ty()?] }))
    }

    /// One or more types, or any number in parentheses.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        if self.peek() == b'(' { self.list("()", Self::ty) } else { self.separated(Self::ty) }
    }
}

pub(super) fn undefined_alias<'a>(name: &str, known: impl Iterator<Item = &'a &'a str>) -> Error {
    let error = Error::invalid(format!("the alias `{name}` is not defined"));
    match closest(name, known.copied()) {
        Some(meant) => error.hint(format!("did you mean `{meant}`?")),
        None => error.hint("copy the lines that define aliases too, or print with --mlir-print-local-scope"),
    }
}
