//! Ops without effects.

use super::Writer;
use crate::repr::Repr;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Convert, Expr, Id, Type, Unary, Value};

impl Writer<'_> {
    pub(super) fn expr(&self, expr: Expr, result: Value) -> String {
        let ty = self.facts.type_of(result);
        let repr = self.repr(result);
        match expr {
            Expr::Unary(op, a) => {
                let call = format!("{}_{}({})", unary_helper(op), Repr::of(ty), self.full_width(a));
                if repr == Repr::of(ty) { call } else { format!("u32({call})") }
            }
            Expr::Binary(op, a, b) if op.is_float() => binary(op, repr, &self.value(a), &self.value(b)),
            Expr::Binary(op, a, b) => self.integer_binary(op, a, b, result),
            Expr::Compare(op, a, b) => self.compare(op, a, b),
            Expr::Fma(a, b, c) => format!("fma_{ty}({}, {}, {})", self.value(a), self.value(b), self.value(c)),
            Expr::Select(condition, a, b) => {
                format!("select({}, {}, {})", self.value_as(b, repr), self.value_as(a, repr), self.value(condition))
            }
            Expr::Convert(op, a) => self.convert(op, a, result),
            Expr::Bits(a, position) => self.bits(a, position.into(), result),
            Expr::Concat(low, high) => self.concat(low, high, result),
            Expr::Id(id) => self.reinterpret(result, &self.id(id), Repr::U32, 32),
            Expr::SizeOf(_) | Expr::Taint { .. } | Expr::Freeze(_) => unreachable!("a prepared kernel has none"),
        }
    }

    fn id(&self, id: Id) -> String {
        let geometry = self.facts.kernel.geometry;
        match id {
            Id::Thread(axis) => coordinate("thread", geometry.block, axis.into()),
            Id::Workgroup(axis) => coordinate("group", geometry.grid, axis.into()),
            Id::FlatThread => "thread".into(),
            Id::BlockSize(_) | Id::GridSize(_) | Id::SubgroupSize => unreachable!("a specialised kernel has none"),
        }
    }

    fn concat(&self, low: Value, high: Value, result: Value) -> String {
        let width = self.facts.type_of(result).bits();
        let raw = if width <= 32 { Repr::U32 } else { Repr::U64 };
        let shift = self.facts.type_of(low).bits();
        let high = match self.facts.function.constant(high) {
            Some(bits) => raw.literal(bits << shift),
            None => format!("({} << {shift}u)", self.value_as(high, raw)),
        };
        self.reinterpret(result, &format!("({} | {high})", self.value_as(low, raw)), raw, width)
    }

    /// Whether doing `op` on the lower 32 bits of its operands gives the lower 32 bits of its result.
    fn is_right_in_32_bits(&self, op: Binary, a: Value, b: Value) -> bool {
        use Binary::*;
        let fits = |value| self.repr(value) == Repr::U32;
        let non_negative = self.facts.is_non_negative(a) && self.facts.is_non_negative(b);
        let shifts_within_word = self.facts.ranges.get(b).within(Range::new(0, 31));
        match op {
            Add | Sub | Mul | And | Or | Xor => true,
            Shl => shifts_within_word,
            ShrS => fits(a) && shifts_within_word,
            ShrU => fits(a) && shifts_within_word && non_negative,
            DivU | RemU => fits(a) && fits(b) && non_negative,
            DivS | RemS | MinS | MaxS | MinU | MaxU => fits(a) && fits(b),
            _ => false,
        }
    }

    fn integer_binary(&self, op: Binary, a: Value, b: Value, result: Value) -> String {
        use Binary::*;
        let in_32_bits = self.repr(result) == Repr::U32 && self.is_right_in_32_bits(op, a, b);
        let repr = if in_32_bits { Repr::U32 } else { Repr::of(self.facts.type_of(result)) };
        let x = self.value_as(a, repr);
        let y = self.value_as(b, repr);
        let b_range = self.facts.ranges.get(b);
        // The helpers for division deal with signs and with zero, which range analysis may rule out.
        let is_plain_division = b_range.min > 0 && (!op.is_signed() || self.facts.is_non_negative(a));
        let text = match op {
            DivU | DivS if is_plain_division => format!("{x} / {y}"),
            RemU | RemS if is_plain_division => format!("{x} % {y}"),
            Shl | ShrS | ShrU => {
                let max_amount = self.facts.type_of(a).bits() - 1;
                let mut amount = self.word(b);
                if !b_range.within(Range::new(0, max_amount.into())) {
                    amount = format!("({amount} & {max_amount}u)");
                }
                binary(op, repr, &x, &amount)
            }
            _ => binary(op, repr, &x, &y),
        };
        if repr == self.repr(result) { text } else { format!("u32({text})") }
    }

    fn compare(&self, op: Compare, a: Value, b: Value) -> String {
        let repr = if self.repr(a) == self.repr(b) { self.repr(a) } else { Repr::U64 };
        let mut x = self.value_as(a, repr);
        let mut y = self.value_as(b, repr);
        if op.is_signed() && !(self.facts.is_non_negative(a) && self.facts.is_non_negative(b)) {
            x = signed(repr, &x);
            y = signed(repr, &y);
        }
        match op {
            Compare::Eq => format!("{x} == {y}"),
            Compare::Ne => format!("{x} != {y}"),
            Compare::LtS | Compare::LtU => format!("{x} < {y}"),
            Compare::LeS | Compare::LeU => format!("{x} <= {y}"),
            Compare::FEq => format!("equal_{repr}({x}, {y})"),
            Compare::FLt => format!("less_{repr}({x}, {y})"),
            Compare::FLe => format!("less_or_equal_{repr}({x}, {y})"),
        }
    }

    fn bits(&self, a: Value, position: u32, result: Value) -> String {
        let from = self.facts.type_of(a).bits();
        let to = self.facts.type_of(result).bits();
        let upper_half_is_zero = self.repr(a) == Repr::U32 && self.facts.is_non_negative(a);
        let low_word_suffices = from <= 32 || position + to <= 32 || (position < 32 && upper_half_is_zero);
        let raw = if low_word_suffices { Repr::U32 } else { Repr::U64 };
        let width = if low_word_suffices { from.min(32) } else { from };
        let bits = self.value_as(a, raw);
        let bits = if position == 0 { bits } else { format!("({bits} >> {position}u)") };
        self.reinterpret(result, &bits, raw, width - position)
    }

    fn convert(&self, op: Convert, a: Value, result: Value) -> String {
        let from = self.facts.type_of(a);
        let to = self.facts.type_of(result);
        let x = self.full_width(a);
        match op {
            Convert::SignExtend => self.sign_extend(a, result),
            Convert::FloatToFloat => convert_float(&x, from, to),
            Convert::SignedToFloat => format!("opaque_{to}({to}({}))", signed(Repr::of(from), &x)),
            Convert::UnsignedToFloat => format!("opaque_{to}({to}({x}))"),
            Convert::FloatToSigned => format!("to_signed_{}_{from}({x})", Repr::of(to)),
            Convert::FloatToUnsigned => format!("to_unsigned_{}_{from}({x})", Repr::of(to)),
        }
    }

    fn sign_extend(&self, a: Value, result: Value) -> String {
        let from = self.facts.type_of(a);
        // The range of an `i1` is 0 to 1, although its 1 extends to -1.
        if from != Type::BOOL && self.facts.is_non_negative(a) {
            return self.bits(a, 0, result);
        }
        let raw = if from.bits() <= 32 && self.repr(result) == Repr::U32 { Repr::U32 } else { Repr::U64 };
        let width = if raw == Repr::U32 { 32 } else { 64 };
        let bits = self.value_as(a, raw);
        let extended = match width - from.bits() {
            0 => bits,
            spare => binary(Binary::ShrS, raw, &format!("{bits} << {spare}u"), &format!("{spare}u")),
        };
        self.reinterpret(result, &extended, raw, width)
    }
}

/// The coordinate along `axis` of the flat `number`, which counts through `sizes` with x fastest.
fn coordinate(number: &str, sizes: [u32; 3], axis: usize) -> String {
    let inner: u32 = sizes[..axis].iter().product();
    let outer: u32 = sizes[axis + 1..].iter().product();
    let divided = if inner == 1 { number.to_owned() } else { format!("{number} / {inner}u") };
    if outer == 1 { divided } else { format!("{divided} % {}u", sizes[axis]) }
}

/// Converts `x` between two float types.
pub fn convert_float(x: &str, from: Type, to: Type) -> String {
    match (from, to) {
        _ if from == to => x.to_owned(),
        (Type::F64, Type::F32) => format!("narrow_f32({x})"),
        (Type::F64, _) => format!("narrow_{to}(narrow_to_odd_f32({x}))"),
        (Type::F32, Type::F64) | (_, Type::F32) => format!("widen_{from}({x})"),
        (Type::F32, _) => format!("narrow_{to}({x})"),
        _ => convert_float(&convert_float(x, from, Type::F32), Type::F32, to),
    }
}

/// `op` on operands in `repr`. A shift's amount is an exception: it must be a `u32` that is less than the width.
pub fn binary(op: Binary, repr: Repr, x: &str, y: &str) -> String {
    let infix = |symbol: &str| format!("{x} {symbol} {y}");
    let helper = |name: &str| format!("{name}_{repr}({x}, {y})");
    match op {
        Binary::Add => infix("+"),
        Binary::Sub => infix("-"),
        Binary::Mul => infix("*"),
        Binary::And => infix("&"),
        Binary::Or => infix("|"),
        Binary::Xor => infix(if repr == Repr::Bool { "!=" } else { "^" }),
        Binary::Shl => infix("<<"),
        Binary::ShrU => infix(">>"),
        Binary::ShrS => format!("{repr}({} >> {y})", signed(repr, x)),
        Binary::MinU => format!("min({x}, {y})"),
        Binary::MaxU => format!("max({x}, {y})"),
        Binary::MinS => format!("{repr}(min({}, {}))", signed(repr, x), signed(repr, y)),
        Binary::MaxS => format!("{repr}(max({}, {}))", signed(repr, x), signed(repr, y)),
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

fn signed(repr: Repr, x: &str) -> String {
    if repr == Repr::U64 { format!("bitcast<i64>({x})") } else { format!("bitcast<i32>({x})") }
}

/// Each op's helper has its name, in snake case.
fn unary_helper(op: Unary) -> String {
    let mut name = String::new();
    for c in format!("{op:?}").chars() {
        if c.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(c.to_ascii_lowercase());
    }
    name
}
