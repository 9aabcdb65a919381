//! Parses the text of inline PTX. Registers and labels are resolved to numbers, scope by scope.

use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::prelude::*;

/// The most registers that one `.reg` may declare.
const MOST_DECLARED: usize = 1 << 12;
/// How deep vectors and addresses may nest.
const DEEPEST: usize = 3;

#[derive(Debug, PartialEq)]
pub enum Operand<'a> {
    /// The assembly's operands come first, and then its own registers.
    Register(usize),
    /// `!p`.
    Negated(usize),
    /// The bits of an `i64`, an `f32` or an `f64`.
    Immediate(ir::Type, u64),
    /// A special register such as `%laneid`, a label, or `_`.
    Name(&'a str),
    /// `{a, b}`, or the two results `a|b`.
    List(Vec<Operand<'a>>),
    /// `[a + b]`, or `[a, {x, y}]` with coordinates.
    Address { terms: Vec<Operand<'a>>, rest: Vec<Operand<'a>> },
}

#[derive(Debug)]
pub struct Statement<'a> {
    pub guard: Option<Operand<'a>>,
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
    /// For a branch, the position of the statement that it goes to.
    pub target: Option<usize>,
    /// The open scopes, which are numbered as they begin.
    scopes: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Assembly<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The types of the registers that it declares.
    pub registers: Vec<ir::Type>,
}

/// A register that a `.reg` declares.
struct Declared {
    name: String,
    /// How many scopes are open around it.
    depth: usize,
    register: usize,
}

struct Label<'a> {
    name: &'a str,
    scope: usize,
    /// The position of the statement that follows it.
    statement: usize,
}

struct Parser<'a> {
    rest: &'a str,
    operand_count: usize,
    assembly: Assembly<'a>,
    /// The registers in scope.
    declared: Vec<Declared>,
    labels: Vec<Label<'a>>,
    scopes: Vec<usize>,
    scope_count: usize,
}

/// An error is the complaint to pass to [`Operation::unsupported`].
pub fn parse(text: &str, operand_count: usize) -> Result<Assembly<'_>, String> {
    let assembly = Assembly::default();
    let mut parser = Parser {
        rest: text,
        operand_count,
        assembly,
        declared: Vec::new(),
        labels: Vec::new(),
        scopes: vec![0],
        scope_count: 1,
    };
    parser.skip_space();
    while !parser.rest.is_empty() {
        parser.statement()?;
    }
    for statement in parser.assembly.statements.iter_mut().filter(|it| it.opcode.split('.').next() == Some("bra")) {
        let is_visible = |label: &&Label| statement.scopes.contains(&label.scope);
        let is_named = |label: &&Label| statement.operands.first() == Some(&Operand::Name(label.name));
        let innermost = parser.labels.iter().filter(is_visible).filter(is_named).max_by_key(|label| label.scope);
        statement.target = Some(innermost.ok_or("with a branch to a label outside it")?.statement);
    }
    Ok(parser.assembly)
}

impl<'a> Parser<'a> {
    fn skip_space(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, after)| after);
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        let Some(after) = self.rest.strip_prefix(token) else { return false };
        self.rest = after;
        self.skip_space();
        true
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> String {
        let line: String = self.rest.chars().take_while(|&c| c != '\n').take(40).collect();
        format!("with PTX that it cannot read, at `{line}`")
    }

    /// An opcode, a name or a number. It may hold `::`, and LLVM's `${:uid}`.
    fn word(&mut self) -> Result<&'a str, String> {
        let mut length = 0;
        loop {
            let rest = &self.rest[length..];
            length += match rest.bytes().next() {
                Some(b'$') if rest.starts_with("${") => rest.find('}').map_or(rest.len(), |end| end + 1),
                Some(b':') if rest.starts_with("::") => 2,
                Some(b'+' | b'-') if is_before_exponent(&self.rest[..length]) => 1,
                Some(byte) if byte.is_ascii_alphanumeric() || b"_.$%".contains(&byte) => 1,
                _ => break,
            };
        }
        if length == 0 {
            return Err(self.unexpected());
        }
        let word = &self.rest[..length];
        self.eat(word);
        Ok(word)
    }

    fn statement(&mut self) -> Result<(), String> {
        if self.eat(";") {
            return Ok(());
        }
        if self.eat("{") {
            self.scopes.push(self.scope_count);
            self.scope_count += 1;
            return Ok(());
        }
        if self.scopes.len() > 1 && self.eat("}") {
            self.scopes.pop();
            self.declared.retain(|declared| declared.depth <= self.scopes.len());
            return Ok(());
        }
        if self.eat(".reg") {
            return self.declaration();
        }
        if self.eat(".pragma") {
            self.rest = self.rest.find(';').map_or("", |end| &self.rest[end..]);
            return Ok(());
        }
        let guard = if self.eat("@") { Some(self.operand(0)?) } else { None };
        let opcode = self.word()?;
        if self.eat(":") {
            let scope = self.scopes[self.scopes.len() - 1];
            self.labels.push(Label { name: opcode, scope, statement: self.assembly.statements.len() });
            return Ok(());
        }
        let has_operands = !self.rest.is_empty() && !self.rest.starts_with([';', '}']);
        let operands = if has_operands { self.operands(DEEPEST)? } else { Vec::new() };
        if !self.rest.is_empty() && !self.rest.starts_with('}') {
            self.expect(";")?;
        }
        self.assembly.statements.push(Statement { guard, opcode, operands, target: None, scopes: self.scopes.clone() });
        Ok(())
    }

    /// `.b32 a, b<4>`.
    fn declaration(&mut self) -> Result<(), String> {
        let name = self.word()?.trim_start_matches('.');
        let ty = PtxType::named(name).ok_or_else(|| format!("with a register of type `.{name}`"))?;
        loop {
            let name = self.word()?;
            let mut names = vec![name.to_owned()];
            if self.eat("<") {
                let count = self.word()?.parse().ok().filter(|&count: &usize| count <= MOST_DECLARED);
                names = (0..count.ok_or_else(|| self.unexpected())?).map(|number| format!("{name}{number}")).collect();
                self.expect(">")?;
            }
            for name in names {
                let register = self.operand_count + self.assembly.registers.len();
                self.declared.push(Declared { name, depth: self.scopes.len(), register });
                self.assembly.registers.push(ty.register());
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    fn operands(&mut self, depth: usize) -> Result<Vec<Operand<'a>>, String> {
        let mut operands = Vec::new();
        loop {
            let operand = self.operand(depth)?;
            operands.push(if self.eat("|") { Operand::List(vec![operand, self.operand(0)?]) } else { operand });
            if !self.eat(",") {
                return Ok(operands);
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Operand<'a>, String> {
        if depth > 0 && self.eat("{") {
            let list = self.operands(depth - 1)?;
            return self.expect("}").map(|()| Operand::List(list));
        }
        if depth > 0 && self.eat("[") {
            let mut terms = vec![self.operand(0)?];
            while self.eat("+") || self.rest.starts_with('-') {
                terms.push(self.operand(0)?);
            }
            let rest = if self.eat(",") { self.operands(depth - 1)? } else { Vec::new() };
            return self.expect("]").map(|()| Operand::Address { terms, rest });
        }
        let is_inverted = self.eat("!");
        let is_negative = self.eat("-");
        let word = self.word()?;
        match (self.register(word)?, immediate(word, is_negative)) {
            (Some(register), _) if is_inverted => Ok(Operand::Negated(register)),
            (Some(register), _) if !is_negative => Ok(Operand::Register(register)),
            (None, Some((ty, bits))) if !is_inverted => Ok(Operand::Immediate(ty, bits)),
            (None, None) if !is_inverted && !is_negative => Ok(Operand::Name(word)),
            _ => Err(format!("with an expression on `{word}`")),
        }
    }

    /// `$3`, `${3:modifier}`, or the name of a register in scope.
    fn register(&self, word: &str) -> Result<Option<usize>, String> {
        let digits = word.strip_prefix('$').and_then(|rest| rest.trim_matches(['{', '}']).split(':').next());
        match digits.and_then(|digits| digits.parse().ok()) {
            Some(number) if number >= self.operand_count => Err(format!("with `{word}`, which is no operand")),
            Some(number) => Ok(Some(number)),
            None => Ok(self.declared.iter().rfind(|declared| declared.name == word).map(|declared| declared.register)),
        }
    }
}

/// Whether `word` is a decimal float up to its `e`.
fn is_before_exponent(word: &str) -> bool {
    word.strip_suffix(['e', 'E']).is_some_and(|mantissa| mantissa.parse::<f64>().is_ok_and(f64::is_finite))
}

fn immediate(word: &str, is_negative: bool) -> Option<(ir::Type, u64)> {
    let word = if word == "WARP_SZ" { "32" } else { word };
    let radix = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
    let (ty, bits) = match word.split_at_checked(2) {
        Some(("0f" | "0F", digits)) => (ir::Type::F32, radix(digits, 16)?),
        Some(("0d" | "0D", digits)) => (ir::Type::F64, radix(digits, 16)?),
        Some(("0x" | "0X", digits)) => (ir::Type::I64, radix(digits, 16)?),
        Some(("0b" | "0B", digits)) => (ir::Type::I64, radix(digits, 2)?),
        _ if !word.starts_with(|c: char| c.is_ascii_digit()) => return None,
        _ if word.contains(['.', 'e', 'E']) => (ir::Type::F64, word.parse::<f64>().ok()?.to_bits()),
        _ => (ir::Type::I64, radix(word, if word.starts_with('0') { 8 } else { 10 })?),
    };
    Some(match ty {
        _ if !is_negative => (ty, bits),
        ir::Type::I64 => (ty, bits.wrapping_neg()),
        _ => (ty, bits ^ 1 << (ty.bits() - 1)),
    })
}

#[cfg(test)]
mod tests {
    use super::Operand::*;
    use super::*;

    #[test]
    fn resolves_registers_and_labels_by_scope() {
        let text = "{ .reg .b32 r<2>; L: { .reg .pred r1; L: @!r1 bra L; } ld.u32 r1, [$0+-4]; bra.uni L; }";
        let assembly = parse(text, 1).unwrap();
        let [inner, load, outer] = &assembly.statements[..] else { panic!() };
        assert_eq!(inner.guard, Some(Negated(3)));
        let terms = vec![Register(0), Immediate(ir::Type::I64, -4i64 as u64)];
        assert_eq!(load.operands, [Register(2), Address { terms, rest: Vec::new() }]);
        assert_eq!([inner.target, outer.target], [Some(0), Some(0)]);
        assert!(parse("{ L: } bra L;", 0).is_err());
        assert!(parse("mov.b32 $0, $1;", 1).is_err());
    }
}
