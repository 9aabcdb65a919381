//! Reads types.

use super::reader::Reader;
use crate::syntax::{Type, TypeKind};
use rustc_hash::FxHashMap;
use warpcheck_ir::{self as ir, Error, Result};

/// The most parts of a type, once its named types are spelt out. Working out its layout visits each.
const MOST_PARTS: usize = 1 << 20;

/// LLVM's own limit.
const MOST_INTEGER_BITS: u32 = 1 << 23;

#[derive(Default)]
pub struct TypeCache<'a> {
    simple: FxHashMap<&'a str, Type>,
    pointers: FxHashMap<u32, Type>,
    /// With the number of its parts. `None` while its definition is being read.
    named: FxHashMap<&'a str, Option<(Type, usize)>>,
    /// How many parts of types have been read.
    parts: usize,
}

pub fn is_void(ty: &Type) -> bool {
    ty.other().is_some_and(|other| &*other.name == "void")
}

/// The type that a word names by itself.
fn simple_type(word: &str) -> Option<Type> {
    Some(match word {
        "half" => ir::Type::F16.into(),
        "bfloat" => ir::Type::BF16.into(),
        "float" => ir::Type::F32.into(),
        "double" => ir::Type::F64.into(),
        "void" | "label" | "metadata" | "token" | "opaque" | "fp128" | "x86_fp80" | "ppc_fp128" => Type::named(word),
        // `b8` is a byte, which holds bits as an integer does.
        _ => {
            let bits = word.strip_prefix(['i', 'b'])?.parse().ok()?;
            (1..=MOST_INTEGER_BITS).contains(&bits).then(|| Type::int(bits))?
        }
    })
}

impl<'a> Reader<'a> {
    pub fn starts_type(&self) -> bool {
        let word = self.s.peek_word();
        matches!(self.s.peek(), b'%' | b'[' | b'<' | b'{')
            || matches!(word, "ptr" | "target")
            || self.types.simple.contains_key(word)
            || simple_type(word).is_some()
    }

    pub fn simple_type(&mut self, word: &'a str) -> Option<Type> {
        if let Some(known) = self.types.simple.get(word) {
            return Some(known.clone());
        }
        let ty = simple_type(word)?;
        self.types.simple.insert(word, ty.clone());
        Some(ty)
    }

    pub fn boolean_type(&mut self) -> Type {
        self.simple_type("i1").expect("it is a type")
    }

    pub fn pointer_type(&mut self, stated: u32) -> Type {
        let index = &self.index;
        let make = || {
            let space = address_space(index.triple, stated);
            Type::new(TypeKind::Pointer { space, is_narrow: index.has_narrow_pointers(stated), pointee: None })
        };
        self.types.pointers.entry(stated).or_insert_with(make).clone()
    }

    /// `addrspace(N)`, or 0 if that is not there.
    pub fn optional_address_space(&mut self) -> Result<u32> {
        if self.s.eat_word("addrspace") { self.s.number_in_brackets() } else { Ok(0) }
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.types.parts += 1;
        let mut ty = self.type_without_suffix()?;
        loop {
            ty = match self.s.peek_on_line() {
                b'(' => self.function_type(ty)?,
                _ if self.sees_star() => {
                    let space = self.optional_address_space()?;
                    self.s.expect(b'*')?;
                    self.pointer_type(space)
                }
                _ => return Ok(ty),
            };
        }
    }

    /// Whether the type before this is what a typed pointer of LLVM 14 points to.
    fn sees_star(&self) -> bool {
        self.s.peek() == b'*' || self.s.peek() == b'a' && self.s.peek_word() == "addrspace"
    }

    fn type_without_suffix(&mut self) -> Result<Type> {
        if self.s.peek() == b'%' {
            return self.named_type();
        }
        if matches!(self.s.peek(), b'[' | b'<' | b'{') {
            return self.nested(Reader::composite_type);
        }
        let word = self.s.peek_word();
        if word == "ptr" {
            self.s.take(word);
            let space = self.optional_address_space()?;
            return Ok(self.pointer_type(space));
        }
        if word == "target" {
            self.s.take(word);
            self.s.skip_brackets()?;
            return Ok(Type::named("target"));
        }
        let ty = self.simple_type(word).ok_or_else(|| self.s.expected("a type"))?;
        self.s.take(word);
        Ok(ty)
    }

    fn composite_type(&mut self) -> Result<Type> {
        if self.s.eat(b'[') {
            let length = self.s.number()?;
            self.s.expect_word("x")?;
            let element = self.ty()?;
            self.s.expect(b']')?;
            return Ok(Type::new(TypeKind::Array(length, element)));
        }
        let is_angled = self.s.eat(b'<');
        let ty = if self.s.eat(b'{') {
            Type::new(TypeKind::Struct { fields: self.list(b'}', Reader::ty)?, packed: is_angled })
        } else if self.s.peek_word() == "vscale" {
            return Err(Error::unsupported("warpcheck cannot run scalable vectors").at(self.s.span_from(self.s.at)));
        } else {
            let length: u32 = self.s.number()?;
            self.s.expect_word("x")?;
            let element = self.ty()?;
            if length == 0
                || matches!(element.kind(), TypeKind::Vector(_) | TypeKind::Array(..) | TypeKind::Struct { .. })
            {
                return Err(self.s.error("a vector holds one or more numbers or pointers"));
            }
            Type::vector(&[length.into()], element)
        };
        if is_angled {
            self.s.expect(b'>')?;
        }
        Ok(ty)
    }

    /// Only its result matters, since a call states the type of each argument.
    fn function_type(&mut self, result: Type) -> Result<Type> {
        self.s.skip_brackets()?;
        if matches!(result.kind(), TypeKind::Function { .. }) {
            return Err(self.s.error("a function cannot return a function"));
        }
        Ok(Type::new(TypeKind::Function { inputs: Vec::new(), results: vec![result] }))
    }

    fn named_type(&mut self) -> Result<Type> {
        let start = self.s.at;
        let name = self.s.name(b'%')?;
        match self.types.named.get(name) {
            // A struct can refer to itself only behind a pointer, whose pointee is not kept.
            _ if self.sees_star() => return Ok(Type::named("opaque")),
            Some(None) => return Ok(Type::named("opaque")),
            Some(Some((ty, parts))) => {
                self.types.parts += parts;
                return Ok(ty.clone());
            }
            None => {}
        }
        let span = self.s.span_from(start);
        let undefined = || Error::invalid(format!("the type `%{name}` is not defined")).at(span);
        let &position = self.index.types.get(name).ok_or_else(undefined)?;
        let parts_before = self.types.parts;
        self.types.named.insert(name, None);
        let read = self.at(position, Reader::ty);
        self.types.named.remove(name);
        let parts = self.types.parts - parts_before;
        if parts > MOST_PARTS {
            return Err(Error::unsupported(format!("the type `%{name}` has more than {MOST_PARTS} parts")).at(span));
        }
        let ty = read?;
        self.types.named.insert(name, Some((ty.clone(), parts)));
        Ok(ty)
    }
}

/// The number that AMDGPU and NVPTX give an address space. SPIR numbers the constant and the generic one otherwise.
pub fn address_space(triple: &str, stated: u32) -> u32 {
    match stated {
        2 if triple.starts_with("spir") => 4,
        4 if triple.starts_with("spir") => 0,
        _ => stated,
    }
}
