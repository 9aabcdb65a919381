//! Reads operands: the names of values, and constants.

use super::numbers;
use super::reader::{Draft, Reader};
use super::scanner::unescape;
use crate::syntax::{Attr, Type, TypeKind, ValueId, integer_fits};
use warpcheck_ir::{self as ir, Error, Result};

/// The widest integer that a constant may have.
const WIDEST_INTEGER: u32 = 1 << 12;

/// The most elements that a splat is expanded to, where one value cannot stand for all of them.
pub const LONGEST_SPLAT: i64 = 1 << 16;

pub enum Constant {
    /// It holds no address. A number is its bits, an aggregate or a vector a list, and a wide integer a list of words.
    /// One number stands for all the elements of a vector.
    Data(Attr),
    /// Ops compute it.
    Computed(ValueId),
}

impl<'a> Reader<'a> {
    /// A type and then an operand.
    pub fn typed_operand(&mut self) -> Result<(Type, ValueId)> {
        let ty = self.ty()?;
        let operand = self.operand(&ty)?;
        Ok((ty, operand))
    }

    pub fn operand(&mut self, ty: &Type) -> Result<ValueId> {
        if self.s.peek() == b'%' {
            return self.use_value(ty);
        }
        let start = self.s.at;
        let constant = self.constant(ty)?;
        Ok(self.materialise(constant, ty, start))
    }

    /// The value of a constant whose text begins at `start`. Data becomes an `llvm.mlir.constant`.
    pub fn materialise(&mut self, constant: Constant, ty: &Type, start: usize) -> ValueId {
        let attr = match constant {
            Constant::Computed(id) => return id,
            Constant::Data(attr) => attr,
        };
        let key = attr.int().zip(ty.scalar().ok()).filter(|_| !ty.is_vector());
        if let Some(&known) = key.and_then(|key| self.body.numbers.get(&key)) {
            return known;
        }
        let mut draft = Draft::new("mlir.constant");
        self.set(&mut draft.attributes, "value", attr);
        let id = self.emit_constant(draft, ty, start);
        // A function has one op for each number, at its start.
        if let Some(key) = key {
            self.body.numbers.insert(key, id);
            self.body.hoisted.extend(self.body.ops.pop());
        }
        id
    }

    pub fn constant(&mut self, ty: &Type) -> Result<Constant> {
        let start = self.s.at;
        match self.s.peek() {
            b'@' => {
                let name = self.s.name(b'@')?;
                return Ok(Constant::Computed(self.address_of(name, ty, start)));
            }
            b'[' | b'{' | b'<' => return self.nested(|reader| reader.aggregate(ty)),
            _ => {}
        }
        let word = self.s.word().map_err(|_| self.s.expected("a value"))?;
        Ok(Constant::Data(match (word, ty.kind()) {
            ("undef" | "poison", _) => self.keyword("poison"),
            ("zeroinitializer" | "null" | "none", _) => self.keyword("zero"),
            ("true" | "false", _) => Attr::Int((word == "true").into(), None),
            ("c", _) => Attr::String(unescape(self.s.string()?).into()),
            ("splat", _) => return self.nested(|reader| reader.splat(ty, start)),
            ("dso_local_equivalent" | "no_cfi", _) => return self.nested(|reader| reader.constant(ty)),
            _ if let Some(number) = self.literal(word, ty)? => number,
            _ if word.starts_with(|c: char| c.is_ascii_lowercase()) => {
                let draft = self.nested(|reader| reader.expression(word, true))?;
                return Ok(Constant::Computed(self.emit_constant(draft, ty, start)));
            }
            (_, TypeKind::Other(_)) => {
                return Err(ty.scalar().expect_err("it is no number").at(self.s.span_from(start)));
            }
            _ => return Err(Error::invalid(format!("this is not a value of type `{ty}`")).at(self.s.span_from(start))),
        }))
    }

    pub fn address_of(&mut self, name: &'a str, ty: &Type, start: usize) -> ValueId {
        let mut draft = Draft::new("mlir.addressof");
        let symbol = Attr::Symbol([self.intern(name)].into());
        self.set(&mut draft.attributes, "global_name", symbol);
        self.emit_constant(draft, ty, start)
    }

    fn literal(&mut self, word: &str, ty: &Type) -> Result<Option<Attr>> {
        let bits = match *ty.kind() {
            TypeKind::Int(bits @ ..=64, _) => {
                let value = word.parse().ok().or_else(|| Some(numbers::wide_integer(word, 64)?[0] as i64));
                value.filter(|&value| integer_fits(value, ir::Type::Int(bits as u8)))
            }
            TypeKind::Int(bits @ ..=WIDEST_INTEGER, _) => {
                let limbs = numbers::wide_integer(word, bits);
                return Ok(limbs.map(|limbs| Attr::of_ints(limbs.into_iter().map(|limb| limb as i64))));
            }
            TypeKind::Float(format) => {
                let mut payload = None;
                if word.ends_with("nan") && self.s.eat(b'(') {
                    payload = Some(self.s.word()?);
                    self.s.expect(b')')?;
                }
                numbers::float(word, payload, format).map(|bits| bits as i64)
            }
            _ => None,
        };
        Ok(bits.map(|bits| Attr::Int(bits, None)))
    }

    fn typed_constant(&mut self) -> Result<(Type, Constant)> {
        let ty = self.ty()?;
        let constant = self.constant(&ty)?;
        Ok((ty, constant))
    }

    fn splat(&mut self, ty: &Type, start: usize) -> Result<Constant> {
        self.s.expect(b'(')?;
        let (element_type, element) = self.typed_constant()?;
        self.s.expect(b')')?;
        if let Constant::Data(attr) = element {
            return Ok(Constant::Data(attr));
        }
        let element = self.materialise(element, &element_type, start);
        let length = ty.shape().first().map_or(0, |&length| length.min(LONGEST_SPLAT));
        Ok(self.insert_all(ty, vec![element; length as usize], start))
    }

    fn aggregate(&mut self, ty: &Type) -> Result<Constant> {
        let start = self.s.at;
        let is_angled = self.s.eat(b'<');
        let close = if self.s.eat(b'{') {
            b'}'
        } else if is_angled {
            b'>'
        } else {
            self.s.expect(b'[')?;
            b']'
        };
        let members = self.list(close, Reader::typed_constant)?;
        if is_angled && close != b'>' {
            self.s.expect(b'>')?;
        }
        let data =
            |(_, member): &(Type, Constant)| if let Constant::Data(attr) = member { Some(attr.clone()) } else { None };
        if let Some(list) = members.iter().map(data).collect() {
            return Ok(Constant::Data(Attr::Array(list)));
        }
        let members = members.into_iter().map(|(ty, member)| self.materialise(member, &ty, start)).collect();
        Ok(self.insert_all(ty, members, start))
    }

    /// Builds an aggregate or a vector a member at a time.
    fn insert_all(&mut self, ty: &Type, members: Vec<ValueId>, start: usize) -> Constant {
        let mut whole = self.emit_constant(Draft::new("mlir.zero"), ty, start);
        for (position, member) in (0..).zip(members) {
            let mut draft = Draft::new(if ty.is_vector() { "insertelement" } else { "insertvalue" });
            draft.operands.extend([whole, member]);
            if ty.is_vector() {
                draft.operands.push(self.materialise(Constant::Data(Attr::Int(position, None)), &Type::int(32), start));
            } else {
                self.set(&mut draft.attributes, "position", Attr::of_ints([position]));
            }
            whole = self.emit_constant(draft, ty, start);
        }
        Constant::Computed(whole)
    }
}
