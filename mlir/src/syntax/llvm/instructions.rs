//! Reads the instructions that are neither calls, phis nor terminators. Constant expressions share their syntax.

use super::attributes::string;
use super::constants::{Constant, LONGEST_SPLAT};
use super::reader::{Draft, Reader};
use crate::syntax::{Attr, Attributes, DYNAMIC, Type, TypeKind};
use warpcheck_ir::{Error, Result};

/// The bits of MLIR's `overflowFlags`.
const NO_SIGNED_WRAP: i64 = 1;
const NO_UNSIGNED_WRAP: i64 = 2;

const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

impl<'a> Reader<'a> {
    /// Reads what follows `opcode`.
    pub fn instruction(&mut self, opcode: &'a str) -> Result<Draft<'a>> {
        let mut draft = Draft::new(opcode);
        match opcode {
            "alloca" => self.alloca(&mut draft)?,
            "load" | "store" | "atomicrmw" | "cmpxchg" | "fence" => self.access(&mut draft)?,
            "call" => return self.call(),
            "tail" | "musttail" | "notail" => return self.s.expect_word("call").and_then(|()| self.call()),
            _ => return self.expression(opcode, false),
        }
        Ok(draft)
    }

    /// Reads an op that has no effect. As a constant, it has brackets, and a type before each operand.
    pub fn expression(&mut self, opcode: &'a str, is_constant: bool) -> Result<Draft<'a>> {
        let opcode_span = self.s.span_from(self.s.last_end - opcode.len());
        let mut draft = Draft::new(opcode);
        self.flags(&mut draft.attributes)?;
        if matches!(opcode, "icmp" | "fcmp") {
            let predicate = self.s.word()?;
            let predicate = self.keyword(predicate);
            self.set(&mut draft.attributes, "predicate", predicate);
        }
        let has_bracket = is_constant && self.s.eat(b'(');
        let result = match opcode {
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or"
            | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => self.pair(&mut draft, is_constant)?,
            "icmp" | "fcmp" => self.pair(&mut draft, is_constant)?.with_element(self.boolean_type()),
            "fneg" | "freeze" => self.add_operand(&mut draft)?,
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp"
            | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast" => {
                self.add_operand(&mut draft)?;
                self.s.expect_word("to")?;
                self.ty()?
            }
            "select" => self.add_operands::<3>(&mut draft).map(|[_, ty, _]| ty)?,
            "extractelement" => self.add_operands::<2>(&mut draft)?[0].element().clone(),
            "insertelement" => self.add_operands::<3>(&mut draft).map(|[ty, ..]| ty)?,
            "shufflevector" => self.shuffle(&mut draft)?,
            "extractvalue" => {
                let whole = self.add_operand(&mut draft)?;
                self.position(&mut draft, whole)?
            }
            "insertvalue" => {
                let [whole, _] = self.add_operands(&mut draft)?;
                self.position(&mut draft, whole.clone())?;
                whole
            }
            "getelementptr" => self.element_pointer(&mut draft)?,
            "invoke" | "landingpad" | "resume" | "callbr" | "indirectbr" | "blockaddress" | "va_arg" => {
                return Err(Error::unsupported(format!("warpcheck cannot run `{opcode}`")).at(opcode_span));
            }
            _ if self.s.at_end() => return Err(self.s.expected("an instruction")),
            _ if is_constant => return Err(Error::invalid(format!("`{opcode}` is not a value")).at(opcode_span)),
            _ => return Err(Error::invalid(format!("`{opcode}` is not an instruction")).at(opcode_span)),
        };
        if has_bracket {
            self.s.expect(b')')?;
        }
        Ok(Draft { result: Some(result), ..draft })
    }

    /// Reads flags such as `nsw` and `nnan`, and keeps those that can make the result poison.
    pub fn flags(&mut self, attributes: &mut Attributes) -> Result<()> {
        let mut overflow = 0;
        let mut no_nans = false;
        let mut no_infinities = false;
        loop {
            let word = self.s.peek_word();
            match word {
                "nsw" => overflow |= NO_SIGNED_WRAP,
                "nuw" => overflow |= NO_UNSIGNED_WRAP,
                "nnan" => no_nans = true,
                "ninf" => no_infinities = true,
                "fast" => {
                    no_nans = true;
                    no_infinities = true;
                }
                "exact" | "disjoint" | "nneg" | "samesign" => self.set(attributes, word, Attr::Unit),
                "inbounds" | "nusw" | "inrange" | "nsz" | "arcp" | "contract" | "afn" | "reassoc" => {}
                _ => break,
            }
            self.s.take(word);
            if word == "inrange" {
                self.skip_parameters()?;
            }
        }
        if overflow != 0 {
            self.set(attributes, "overflowFlags", Attr::Int(overflow, None));
        }
        let fast_math = match (no_nans, no_infinities) {
            (true, true) => "fast",
            (true, false) => "nnan",
            (false, true) => "ninf",
            (false, false) => return Ok(()),
        };
        let fast_math = self.keyword(fast_math);
        self.set(attributes, "fastmathFlags", fast_math);
        Ok(())
    }

    /// Reads a typed operand, and returns its type.
    fn add_operand(&mut self, draft: &mut Draft) -> Result<Type> {
        let (ty, operand) = self.typed_operand()?;
        draft.operands.push(operand);
        Ok(ty)
    }

    fn add_operands<const N: usize>(&mut self, draft: &mut Draft) -> Result<[Type; N]> {
        let first = self.add_operand(draft)?;
        let mut types = std::array::from_fn(|_| first.clone());
        for ty in &mut types[1..] {
            self.s.expect(b',')?;
            *ty = self.add_operand(draft)?;
        }
        Ok(types)
    }

    /// Two operands of one type.
    fn pair(&mut self, draft: &mut Draft, is_constant: bool) -> Result<Type> {
        let ty = self.add_operand(draft)?;
        self.s.expect(b',')?;
        if is_constant {
            self.ty()?;
        }
        draft.operands.push(self.operand(&ty)?);
        Ok(ty)
    }

    /// Takes a comma that an operand follows, and leaves one before `align`, `addrspace` or metadata.
    pub fn eat_operand_comma(&mut self) -> bool {
        let mut after = self.s;
        let is_operand = after.eat(b',') && !matches!(after.peek(), b'!' | b'a');
        if is_operand {
            self.s = after;
        }
        is_operand
    }

    fn shuffle(&mut self, draft: &mut Draft<'a>) -> Result<Type> {
        let [source, _] = self.add_operands(draft)?;
        self.s.expect(b',')?;
        let mask_type = self.ty()?;
        // MLIR writes a poison lane as -1.
        let lane = |attr: &Attr| attr.int().unwrap_or(if attr.keyword() == Some("zero") { 0 } else { -1 });
        let mask = match (self.constant(&mask_type)?, mask_type.shape()) {
            (Constant::Data(Attr::Array(lanes)), _) => Attr::of_ints(lanes.iter().map(lane)),
            (Constant::Data(all), &[length @ ..=LONGEST_SPLAT]) => Attr::of_ints((0..length).map(|_| lane(&all))),
            _ => return Err(self.s.error("a shuffle's mask is a constant vector")),
        };
        self.set(&mut draft.attributes, "mask", mask);
        Ok(mask_type.with_element(source.element().clone()))
    }

    /// Reads the indices of a member of `ty`, and returns the member's type.
    fn position(&mut self, draft: &mut Draft<'a>, mut ty: Type) -> Result<Type> {
        let mut position = Vec::new();
        while self.eat_operand_comma() {
            let index: u32 = self.s.number()?;
            let member = match ty.kind() {
                TypeKind::Struct { fields, .. } => fields.get(index as usize),
                TypeKind::Array(_, element) => Some(element),
                _ => None,
            };
            ty = member.cloned().ok_or_else(|| self.s.error(format!("`{ty}` has no member {index}")))?;
            position.push(index.into());
        }
        self.set(&mut draft.attributes, "position", Attr::of_ints(position));
        Ok(ty)
    }

    fn element_pointer(&mut self, draft: &mut Draft<'a>) -> Result<Type> {
        // `flags` has read `nuw` as the flag of an integer op. Here it is an attribute of its own.
        if draft.attributes.0.pop_if(|(name, _)| &**name == "overflowFlags").is_some() {
            self.set(&mut draft.attributes, "nuw", Attr::Unit);
        }
        let element = self.ty()?;
        self.set(&mut draft.attributes, "elem_type", Attr::Type(element));
        self.s.expect(b',')?;
        let mut result = self.add_operand(draft)?;
        while self.eat_operand_comma() {
            self.s.eat_word("inrange");
            let index = self.add_operand(draft)?;
            if index.is_vector() {
                result = index.with_element(result.element().clone());
            }
        }
        let indices = Attr::of_ints(draft.operands[1..].iter().map(|_| DYNAMIC));
        self.set(&mut draft.attributes, "rawConstantIndices", indices);
        Ok(result)
    }

    fn alloca(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let start = self.s.at;
        self.s.eat_word("inalloca");
        let element = self.ty()?;
        self.set(&mut draft.attributes, "elem_type", Attr::Type(element));
        if self.eat_operand_comma() {
            self.add_operand(draft)?;
        } else {
            draft.operands.push(self.materialise(Constant::Data(Attr::Int(1, None)), &Type::int(32), start));
        }
        let space = self.clauses(&mut draft.attributes)?;
        draft.result = Some(self.pointer_type(space));
        Ok(())
    }

    fn access(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        while let word @ ("atomic" | "weak" | "volatile") = self.s.peek_word() {
            self.s.take(word);
            self.set(&mut draft.attributes, word, Attr::Unit);
        }
        match draft.name {
            "load" => {
                draft.result = Some(self.ty()?);
                self.s.expect(b',')?;
                self.add_operand(draft)?;
            }
            "store" => _ = self.add_operands::<2>(draft)?,
            "atomicrmw" => {
                let kind = match self.s.word()? {
                    "and" => "_and",
                    "or" => "_or",
                    "xor" => "_xor",
                    kind => kind,
                };
                let kind = self.keyword(kind);
                self.set(&mut draft.attributes, "bin_op", kind);
                draft.result = self.add_operands::<2>(draft).map(|[_, value]| Some(value))?;
            }
            "cmpxchg" => {
                let [_, value, _] = self.add_operands(draft)?;
                let fields = vec![value, self.boolean_type()];
                draft.result = Some(Type::new(TypeKind::Struct { fields, packed: false }));
            }
            _ => {}
        }
        if self.s.peek_on_line() == b',' {
            return Ok(());
        }
        if self.s.eat_word("syncscope") {
            self.s.expect(b'(')?;
            let scope = string(self.s.string()?);
            self.s.expect(b')')?;
            self.set(&mut draft.attributes, "syncscope", scope);
        }
        while let word = self.s.peek_word()
            && ORDERINGS.contains(&word)
        {
            self.s.take(word);
            self.set(&mut draft.attributes, word, Attr::Unit);
        }
        Ok(())
    }

    /// Reads the alignment, the address space and the metadata that end an instruction. Returns the address space.
    pub fn clauses(&mut self, attributes: &mut Attributes) -> Result<u32> {
        let mut space = 0;
        while self.s.eat(b',') {
            if self.s.peek() == b'!' {
                self.attachment(attributes)?;
            } else if self.s.eat_word("align") {
                let bytes = self.s.number()?;
                self.set(attributes, "alignment", Attr::Int(bytes, None));
            } else if self.s.eat_word("addrspace") {
                space = self.s.number_in_brackets()?;
            } else {
                return Err(self.s.expected("`align` or metadata"));
            }
        }
        Ok(space)
    }
}
