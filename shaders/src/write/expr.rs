//! Ops without effects.

use super::Writer;
use super::types::Held;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Convert, Expr, Id, Type, Unary, Value};

impl Writer<'_> {
    pub(super) fn expr(&self, expr: Expr, result: Value) -> String {
        let (ty, held) = (self.type_of(result), self.held(result));
        match expr {
            Expr::Unary(op, a) => {
                let call = format!("{}_{}({})", unary_helper(op), Held::of(ty), self.whole(a));
                if held == Held::of(ty) { call } else { format!("u32({call})") }
            }
            Expr::Binary(op, a, b) if op.is_float() => binary(op, held, &self.value(a), &self.value(b)),
            Expr::Binary(op, a, b) => self.integer_binary(op, a, b, result),
            Expr::Compare(op, a, b) => self.compare(op, a, b),
            Expr::Fma(a, b, c) => format!("fma_{ty}({}, {}, {})", self.value(a), self.value(b), self.value(c)),
            Expr::Select(condition, a, b) => {
                format!("select({}, {}, {})", self.value_as(b, held), self.value_as(a, held), self.value(condition))
            }
            Expr::Convert(op, a) => self.convert(op, a, result),
            Expr::Bits(a, position) => self.bits(a, position.into(), result),
            Expr::Concat(low, high) => {
                let raw = if ty.bits() <= 32 { Held::Word } else { Held::Long };
                let shift = self.type_of(low).bits();
                let shifted = || format!("({} << {shift}u)", self.value_as(high, raw));
                let high = self.function.constant(high).map_or_else(shifted, |bits| raw.literal(bits << shift));
                self.shaped(result, &format!("({} | {high})", self.value_as(low, raw)), raw, ty.bits())
            }
            Expr::Id(id) => self.shaped(result, &self.id(id), Held::Word, 32),
            Expr::SizeOf(_) | Expr::Taint { .. } => unreachable!("a prepared kernel has none"),
        }
    }

    fn id(&self, id: Id) -> String {
        let geometry = self.kernel.geometry;
        let (number, sizes, axis) = match id {
            Id::Thread(axis) => ("thread", geometry.block, axis as usize),
            Id::Workgroup(axis) => ("group", geometry.grid, axis as usize),
            Id::FlatThread => return "thread".into(),
            Id::BlockSize(_) | Id::GridSize(_) | Id::SubgroupSize => unreachable!("a specialised kernel has none"),
        };
        let (inner, outer): (u32, u32) = (sizes[..axis].iter().product(), sizes[axis + 1..].iter().product());
        let divided = if inner == 1 { number.to_owned() } else { format!("{number} / {inner}u") };
        if outer == 1 { divided } else { format!("{divided} % {}u", sizes[axis]) }
    }

    fn integer_binary(&self, op: Binary, a: Value, b: Value, result: Value) -> String {
        use Binary::*;
        let is_short = |value| self.held(value) == Held::Word;
        let (natural, amounts) = (self.is_natural(a) && self.is_natural(b), self.ranges.get(b));
        let shifts_within_word = amounts.within(Range::new(0, 31));
        let word_will_do = is_short(result)
            && match op {
                Add | Sub | Mul | And | Or | Xor => true,
                Shl => shifts_within_word,
                ShrS => is_short(a) && shifts_within_word,
                ShrU => is_short(a) && shifts_within_word && natural,
                DivU | RemU => is_short(a) && is_short(b) && natural,
                DivS | RemS | MinS | MaxS | MinU | MaxU => is_short(a) && is_short(b),
                _ => false,
            };
        let held = if word_will_do { Held::Word } else { Held::of(self.type_of(result)) };
        let (x, y) = (self.value_as(a, held), self.value_as(b, held));
        let text = match op {
            DivU | DivS if amounts.min > 0 && (natural || op == DivU) => format!("{x} / {y}"),
            RemU | RemS if amounts.min > 0 && (natural || op == RemU) => format!("{x} % {y}"),
            Shl | ShrS | ShrU => {
                let (amount, last) = (self.word(b), self.type_of(a).bits() - 1);
                let in_range = amounts.within(Range::new(0, last.into()));
                binary(op, held, &x, &if in_range { amount } else { format!("({amount} & {last}u)") })
            }
            _ => binary(op, held, &x, &y),
        };
        if held == self.held(result) { text } else { format!("u32({text})") }
    }

    fn compare(&self, op: Compare, a: Value, b: Value) -> String {
        let held = if self.held(a) == self.held(b) { self.held(a) } else { Held::Long };
        let operand = |value| match self.value_as(value, held) {
            text if op.is_signed() && !(self.is_natural(a) && self.is_natural(b)) => signed(held, &text),
            text => text,
        };
        let (x, y) = (operand(a), operand(b));
        match op {
            Compare::Eq => format!("{x} == {y}"),
            Compare::Ne => format!("{x} != {y}"),
            Compare::LtS | Compare::LtU => format!("{x} < {y}"),
            Compare::LeS | Compare::LeU => format!("{x} <= {y}"),
            Compare::FEq => format!("equal_{held}({x}, {y})"),
            Compare::FLt => format!("less_{held}({x}, {y})"),
            Compare::FLe => format!("less_or_equal_{held}({x}, {y})"),
        }
    }

    fn bits(&self, a: Value, position: u32, result: Value) -> String {
        let (from, to) = (self.type_of(a).bits(), self.type_of(result).bits());
        let in_word =
            from <= 32 || position + to <= 32 || position < 32 && self.held(a) == Held::Word && self.is_natural(a);
        let (raw, width) = if in_word { (Held::Word, from.min(32)) } else { (Held::Long, from) };
        let bits = self.value_as(a, raw);
        let bits = if position == 0 { bits } else { format!("({bits} >> {position}u)") };
        self.shaped(result, &bits, raw, width - position)
    }

    fn convert(&self, op: Convert, a: Value, result: Value) -> String {
        let (from, to, x) = (self.type_of(a), self.type_of(result), self.whole(a));
        match op {
            Convert::SignExtend if from != Type::BOOL && self.is_natural(a) => self.bits(a, 0, result),
            Convert::SignExtend => {
                let raw = if from.bits() <= 32 && self.held(result) == Held::Word { Held::Word } else { Held::Long };
                let (width, bits) = (if raw == Held::Word { 32 } else { 64 }, self.value_as(a, raw));
                let extended = match width - from.bits() {
                    0 => bits,
                    spare => binary(Binary::ShrS, raw, &format!("{bits} << {spare}u"), &format!("{spare}u")),
                };
                self.shaped(result, &extended, raw, width)
            }
            Convert::FloatToFloat => resized_float(&x, from, to),
            Convert::SignedToFloat => format!("kept_{to}({to}({}))", signed(Held::of(from), &x)),
            Convert::UnsignedToFloat => format!("kept_{to}({to}({x}))"),
            Convert::FloatToSigned => format!("to_signed_{}_{from}({x})", Held::of(to)),
            Convert::FloatToUnsigned => format!("to_unsigned_{}_{from}({x})", Held::of(to)),
        }
    }
}

/// Converts `x` between two float types.
pub fn resized_float(x: &str, from: Type, to: Type) -> String {
    match (from, to) {
        _ if from == to => x.to_owned(),
        (Type::F64, Type::F32) => format!("narrow_f32({x})"),
        (Type::F64, _) => format!("narrow_{to}(narrow_to_odd_f32({x}))"),
        (Type::F32, Type::F64) | (_, Type::F32) => format!("widen_{from}({x})"),
        (Type::F32, _) => format!("narrow_{to}({x})"),
        _ => resized_float(&resized_float(x, from, Type::F32), Type::F32, to),
    }
}

/// `op` on any operands that are `held` alike, but that a shift's amount is a `u32` within the width.
pub fn binary(op: Binary, held: Held, x: &str, y: &str) -> String {
    let infix = |symbol: &str| format!("{x} {symbol} {y}");
    let helper = |name: &str| format!("{name}_{held}({x}, {y})");
    match op {
        Binary::Add => infix("+"),
        Binary::Sub => infix("-"),
        Binary::Mul => infix("*"),
        Binary::And => infix("&"),
        Binary::Or => infix("|"),
        Binary::Xor => infix(if held == Held::Bool { "!=" } else { "^" }),
        Binary::Shl => infix("<<"),
        Binary::ShrU => infix(">>"),
        Binary::ShrS => format!("{held}({} >> {y})", signed(held, x)),
        Binary::MinU => format!("min({x}, {y})"),
        Binary::MaxU => format!("max({x}, {y})"),
        Binary::MinS => format!("{held}(min({}, {}))", signed(held, x), signed(held, y)),
        Binary::MaxS => format!("{held}(max({}, {}))", signed(held, x), signed(held, y)),
        Binary::MulHighS => helper("signed_mul_high"),
        Binary::MulHighU => helper("mul_high"),
        Binary::DivS => helper("signed_div"),
        Binary::RemS => helper("signed_rem"),
        Binary::DivU | Binary::FDiv => helper("div"),
        Binary::RemU | Binary::FRem => helper("rem"),
        Binary::FAdd => helper("add"),
        Binary::FSub => helper("sub"),
        Binary::FMul => helper("mul"),
        Binary::Minimum => helper("minimum"),
        Binary::Maximum => helper("maximum"),
        Binary::MinNum => helper("min_num"),
        Binary::MaxNum => helper("max_num"),
        Binary::Pow => helper("pow"),
        Binary::Atan2 => helper("atan2"),
        Binary::CopySign => helper("copy_sign"),
    }
}

fn signed(held: Held, x: &str) -> String {
    if held == Held::Long { format!("bitcast<i64>({x})") } else { format!("bitcast<i32>({x})") }
}

/// Each op's helper has its name, in snake case.
fn unary_helper(op: Unary) -> String {
    let spaced = format!("{op:?}")
        .chars()
        .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]))
        .collect::<String>();
    spaced[1..].to_lowercase()
}
