//! The `complex` dialect. A complex number is two scalars, and arithmetic is in `f32` or `f64`.

use super::arith::constant;
use super::prelude::*;

const UNARY: &str = "$operand clauses : type($operand,result)";
const BINARY: &str = "$lhs , $rhs clauses : type($lhs,$rhs,result)";
const COMPARE: &str = "$lhs , $rhs : type($lhs,$rhs) result:i1";

type Complex = [Value; 2];

const fn unary(name: &'static str, lower: super::LowerFn) -> OpDef {
    op(name, "operand", UNARY, lower)
}

const fn binary(name: &'static str, lower: super::LowerFn) -> OpDef {
    op(name, "lhs rhs", BINARY, lower)
}

pub static OPS: &[OpDef] = &[
    op("complex.constant", "", "$value : type(result)", constant),
    op("complex.create", "re im", "$re , $im : type(result)", create),
    op("complex.bitcast", "operand", "$operand : type($operand) to type(result)", bitcast),
    custom("complex.re", "operand", parse_real, |cx, op| apply(cx, op, |_, [z]| [z[0]])),
    custom("complex.im", "operand", parse_real, |cx, op| apply(cx, op, |_, [z]| [z[1]])),
    custom("complex.abs", "operand", parse_real, |cx, op| apply(cx, op, |m, [z]| [m.magnitude(z)])),
    custom("complex.angle", "operand", parse_real, |cx, op| apply(cx, op, |m, [z]| [m.angle(z)])),
    op("complex.eq", "lhs rhs", COMPARE, |cx, op| apply(cx, op, |m, [z, w]| [m.equal(z, w)])),
    op("complex.neq", "lhs rhs", COMPARE, |cx, op| {
        apply(cx, op, |m, [z, w]| {
            let equal = m.equal(z, w);
            [m.b.not(equal)]
        })
    }),
    binary("complex.add", |cx, op| apply(cx, op, |m, [z, w]| m.partwise(Binary::FAdd, z, w))),
    binary("complex.sub", |cx, op| apply(cx, op, |m, [z, w]| m.partwise(Binary::FSub, z, w))),
    binary("complex.mul", |cx, op| apply(cx, op, |m, [z, w]| m.mul(z, w))),
    binary("complex.div", |cx, op| apply(cx, op, |m, [z, w]| m.div(z, w))),
    binary("complex.pow", |cx, op| apply(cx, op, |m, [z, w]| m.pow(z, w))),
    binary("complex.atan2", |cx, op| apply(cx, op, |m, [z, w]| m.atan2(z, w))),
    op("complex.powi", "lhs rhs", "$lhs , $rhs clauses : type($lhs,result) , type($rhs)", |cx, op| {
        apply(cx, op, |m, [z, w]| m.pow(z, w))
    }),
    unary("complex.neg", |cx, op| apply(cx, op, |m, [z]| z.map(|part| m.neg(part)))),
    unary("complex.conj", |cx, op| apply(cx, op, |m, [z]| [z[0], m.neg(z[1])])),
    unary("complex.sign", |cx, op| apply(cx, op, |m, [z]| m.sign(z))),
    unary("complex.sqrt", |cx, op| apply(cx, op, |m, [z]| m.sqrt(z))),
    unary("complex.rsqrt", |cx, op| apply(cx, op, |m, [z]| m.rsqrt(z))),
    unary("complex.exp", |cx, op| apply(cx, op, |m, [z]| m.exp(z))),
    unary("complex.expm1", |cx, op| apply(cx, op, |m, [z]| m.expm1(z))),
    unary("complex.log", |cx, op| apply(cx, op, |m, [z]| m.log(z))),
    unary("complex.log1p", |cx, op| apply(cx, op, |m, [z]| m.log1p(z))),
    unary("complex.sin", |cx, op| apply(cx, op, |m, [z]| m.sin(z))),
    unary("complex.cos", |cx, op| apply(cx, op, |m, [z]| m.cos(z))),
    unary("complex.tan", |cx, op| apply(cx, op, |m, [z]| m.tan(z))),
    unary("complex.tanh", |cx, op| apply(cx, op, |m, [z]| m.tanh(z))),
];

/// An op whose result has the type of a part.
fn parse_real(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$operand clauses : type($operand)")?;
    let ty = p.type_of(state.group("operand")[0])?;
    let TypeKind::Complex(part) = ty.element().kind() else { return Err(Error::invalid("a complex type is needed")) };
    state.result_types.push(ty.with_element(part.clone()));
    Ok(())
}

fn create(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.set_result(op, vec![cx.operands(op).scalar("re")?, cx.operands(op).scalar("im")?])
}

fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = cx.operands(op).elements(0)?;
    let from = cx.operands(op).type_of(0)?.scalar()?;
    let to = op.result_type()?.scalar()?;
    let bits = cx.budget.scalar_count(op.result_type()?)? * to.bits() as usize;
    op.require(bits == values.len() * from.bits() as usize, "must keep the number of bits")?;
    let recast = super::hardware::packed::reinterpret_bits(&mut cx.b, &values, to);
    cx.set_result(op, recast)
}

/// Lowers an op on `N` complex numbers. An integer exponent becomes one with no imaginary part.
fn apply<const N: usize, const M: usize>(
    cx: &mut Lowering,
    op: &Operation,
    compute: fn(&mut Math, [Complex; N]) -> [Value; M],
) -> Result<()> {
    let first = cx.operands(op).type_of(0)?;
    let narrow = first.scalar()?;
    let result = op.result_type()?.scalar()?;
    let takes_integer = &*op.name == "complex.powi";
    let has_right_type = |id: &ValueId| {
        cx.operands(op).type_of(*id).is_ok_and(|ty| ty == first || takes_integer && ty.scalar_count() == Some(1))
    };
    let is_complex = matches!(first.element().kind(), TypeKind::Complex(_)) && narrow.is_float();
    op.require(
        is_complex && op.operands.len() == N && op.operands.iter().all(has_right_type),
        "needs complex floats of one type",
    )?;
    lower_elementwise_on(cx, op, &op.operands, &mut |b, args| {
        let mut math = Math { b, ty: narrow.arithmetic() };
        let zero = math.number(0.0);
        let mut part = |at: usize| args.get(at).map_or(zero, |&value| math.b.resize(value, math.ty, true));
        let operands = std::array::from_fn(|number| [part(2 * number), part(2 * number + 1)]);
        Ok(compute(&mut math, operands).into_iter().map(|value| math.b.resize(value, result, true)).collect())
    })
}

/// The sum, difference, product or quotient of two numbers, by the name of its op.
pub fn arithmetic(b: &mut Builder, name: &str, z: Complex, w: Complex) -> Option<Complex> {
    let mut math = Math { ty: b.type_of(z[0]), b };
    Some(match name {
        "add" => math.partwise(Binary::FAdd, z, w),
        "sub" => math.partwise(Binary::FSub, z, w),
        "mul" => math.mul(z, w),
        "div" => math.div(z, w),
        _ => return None,
    })
}

/// Builds complex arithmetic whose parts have the type `ty`.
struct Math<'a> {
    b: &'a mut Builder,
    ty: ir::Type,
}

impl Math<'_> {
    fn number(&mut self, value: f64) -> Value {
        self.b.number(self.ty, value)
    }

    fn neg(&mut self, x: Value) -> Value {
        self.b.unary(Unary::Neg, x)
    }

    fn with_constant(&mut self, op: Binary, x: Value, constant: f64) -> Value {
        let constant = self.number(constant);
        self.b.binary(op, x, constant)
    }

    fn equals(&mut self, x: Value, constant: f64) -> Value {
        let constant = self.number(constant);
        self.b.compare(Compare::FEq, x, constant)
    }

    fn partwise(&mut self, op: Binary, z: Complex, w: Complex) -> Complex {
        [0, 1].map(|part| self.b.binary(op, z[part], w[part]))
    }

    fn select(&mut self, condition: Value, z: Complex, w: Complex) -> Complex {
        [0, 1].map(|part| self.b.select(condition, z[part], w[part]))
    }

    /// `op(z.re * w.re, z.im * w.im)`.
    fn combine_products(&mut self, op: Binary, z: Complex, w: Complex) -> Value {
        let [first, second] = self.partwise(Binary::FMul, z, w);
        self.b.binary(op, first, second)
    }

    fn equal(&mut self, z: Complex, w: Complex) -> Value {
        let [re, im] = [0, 1].map(|part| self.b.compare(Compare::FEq, z[part], w[part]));
        self.b.and(re, im)
    }

    fn is_zero(&mut self, z: Complex) -> Value {
        let zero = self.number(0.0);
        self.equal(z, [zero; 2])
    }

    fn times_i(&mut self, [re, im]: Complex) -> Complex {
        [self.neg(im), re]
    }

    fn over_i(&mut self, [re, im]: Complex) -> Complex {
        [im, self.neg(re)]
    }

    fn mul(&mut self, z: Complex, w: Complex) -> Complex {
        [self.combine_products(Binary::FSub, z, w), self.combine_products(Binary::FAdd, z, [w[1], w[0]])]
    }

    /// The magnitude of the larger part, and `z` divided by it, whose squares cannot overflow. Zeros and infinities
    /// become 0 and 1 of their sign.
    fn scaled(&mut self, z: Complex) -> (Value, Complex) {
        let sizes = z.map(|part| self.b.unary(Unary::Abs, part));
        let larger = self.b.binary(Binary::Maximum, sizes[0], sizes[1]);
        let one = self.number(1.0);
        let unit = [0, 1].map(|part| {
            let is_larger = self.b.compare(Compare::FEq, sizes[part], larger);
            let signed_one = self.b.binary(Binary::CopySign, one, z[part]);
            let ratio = self.b.binary(Binary::FDiv, z[part], larger);
            self.b.select(is_larger, signed_one, ratio)
        });
        (larger, unit)
    }

    fn magnitude(&mut self, z: Complex) -> Value {
        let (larger, unit) = self.scaled(z);
        let squares = self.combine_products(Binary::FAdd, unit, unit);
        let root = self.b.unary(Unary::Sqrt, squares);
        self.b.binary(Binary::FMul, larger, root)
    }

    fn angle(&mut self, [re, im]: Complex) -> Value {
        self.b.binary(Binary::Atan2, im, re)
    }

    fn div(&mut self, z: Complex, w: Complex) -> Complex {
        let (larger, unit) = self.scaled(w);
        let conjugate = [unit[0], self.neg(unit[1])];
        let squares = self.combine_products(Binary::FAdd, unit, unit);
        let product = self.mul(z, conjugate);
        let by_zero = self.is_zero(w);
        let reduced = self.partwise(Binary::FDiv, product, [squares; 2]);
        let quotient = self.partwise(Binary::FDiv, reduced, [larger; 2]);
        let infinite = self.partwise(Binary::FDiv, z, [w[0]; 2]);
        self.select(by_zero, infinite, quotient)
    }

    fn sign(&mut self, z: Complex) -> Complex {
        let size = self.magnitude(z);
        let is_zero = self.is_zero(z);
        let unit = self.partwise(Binary::FDiv, z, [size; 2]);
        self.select(is_zero, z, unit)
    }

    fn sqrt(&mut self, z @ [re, im]: Complex) -> Complex {
        let halves =
            [self.magnitude(z), self.b.unary(Unary::Abs, re)].map(|size| self.with_constant(Binary::FMul, size, 0.5));
        let mean = self.b.binary(Binary::FAdd, halves[0], halves[1]);
        let large = self.b.unary(Unary::Sqrt, mean);
        let half_im = self.with_constant(Binary::FMul, im, 0.5);
        let small = self.b.binary(Binary::FDiv, half_im, large);
        let zero = self.number(0.0);
        let of_negative = [self.b.unary(Unary::Abs, small), self.b.binary(Binary::CopySign, large, im)];
        let is_negative = self.b.compare(Compare::FLt, re, zero);
        let is_zero = self.is_zero(z);
        let root = self.select(is_negative, of_negative, [large, small]);
        self.select(is_zero, [zero, im], root)
    }

    fn rsqrt(&mut self, z: Complex) -> Complex {
        let one = [self.number(1.0), self.number(0.0)];
        let root = self.sqrt(z);
        self.div(one, root)
    }

    fn exp(&mut self, [re, im]: Complex) -> Complex {
        let size = self.b.unary(Unary::Exp, re);
        let phase = [Unary::Cos, Unary::Sin].map(|f| self.b.unary(f, im));
        let [x, y] = self.partwise(Binary::FMul, [size; 2], phase);
        let is_real = self.equals(im, 0.0);
        [x, self.b.select(is_real, im, y)]
    }

    /// The real part is `expm1(x) cos(y) - 2 sin²(y/2)`, which loses nothing near zero.
    fn expm1(&mut self, z @ [re, im]: Complex) -> Complex {
        let half = self.with_constant(Binary::FMul, im, 0.5);
        let growth = self.b.unary(Unary::Expm1, re);
        let cos = self.b.unary(Unary::Cos, im);
        let sin = self.b.unary(Unary::Sin, half);
        let twice = self.with_constant(Binary::FMul, sin, 2.0);
        [self.combine_products(Binary::FSub, [growth, twice], [cos, sin]), self.exp(z)[1]]
    }

    fn log(&mut self, z: Complex) -> Complex {
        let size = self.magnitude(z);
        [self.b.unary(Unary::Log, size), self.angle(z)]
    }

    /// Near zero the real part is `log1p(x (x + 2) + y²) / 2`.
    fn log1p(&mut self, z @ [re, im]: Complex) -> Complex {
        let [plus_one, plus_two] = [1.0, 2.0].map(|more| self.with_constant(Binary::FAdd, re, more));
        let [far, angle] = self.log([plus_one, im]);
        let excess = self.combine_products(Binary::FAdd, z, [plus_two, im]);
        let twice = self.b.unary(Unary::Log1p, excess);
        let size = self.magnitude(z);
        let half = self.number(0.5);
        let near = self.b.binary(Binary::FMul, twice, half);
        let is_near = self.b.compare(Compare::FLt, size, half);
        [self.b.select(is_near, near, far), angle]
    }

    fn pow(&mut self, z: Complex, w: Complex) -> Complex {
        let log = self.log(z);
        let exponent = self.mul(w, log);
        let power = self.exp(exponent);
        let zero = self.number(0.0);
        let one = self.number(1.0);
        let of_zero = self.is_zero(z);
        let is_positive = self.b.compare(Compare::FLt, zero, w[0]);
        let to_zero = self.is_zero(w);
        let vanishes = self.b.and(of_zero, is_positive);
        let power = self.select(vanishes, [zero; 2], power);
        self.select(to_zero, [one, zero], power)
    }

    /// MLIR defines it as `-i log((x + i y) / sqrt(x² + y²))`.
    fn atan2(&mut self, y: Complex, x: Complex) -> Complex {
        let xx = self.mul(x, x);
        let yy = self.mul(y, y);
        let iy = self.times_i(y);
        let point = self.partwise(Binary::FAdd, x, iy);
        let squares = self.partwise(Binary::FAdd, xx, yy);
        let root = self.sqrt(squares);
        let unit = self.div(point, root);
        let log = self.log(unit);
        self.over_i(log)
    }

    fn sin(&mut self, [re, im]: Complex) -> Complex {
        let circular = [Unary::Sin, Unary::Cos].map(|f| self.b.unary(f, re));
        let hyperbolic = [Unary::Cosh, Unary::Sinh].map(|f| self.b.unary(f, im));
        self.partwise(Binary::FMul, circular, hyperbolic)
    }

    fn cos(&mut self, [re, im]: Complex) -> Complex {
        let circular = [Unary::Cos, Unary::Sin].map(|f| self.b.unary(f, re));
        let minus_im = self.neg(im);
        let hyperbolic = [self.b.unary(Unary::Cosh, im), self.b.unary(Unary::Sinh, minus_im)];
        self.partwise(Binary::FMul, circular, hyperbolic)
    }

    /// `(tanh x + i tan y) / (1 + i tanh x tan y)`, in which nothing overflows.
    fn tanh(&mut self, [re, im]: Complex) -> Complex {
        let parts = [self.b.unary(Unary::Tanh, re), self.b.unary(Unary::Tan, im)];
        let divisor = [self.number(1.0), self.b.binary(Binary::FMul, parts[0], parts[1])];
        self.div(parts, divisor)
    }

    fn tan(&mut self, z: Complex) -> Complex {
        let rotated = self.times_i(z);
        let tanh = self.tanh(rotated);
        self.over_i(tanh)
    }
}

/// `sqrt(x * x + y * y)`, with no overflow on the way.
pub fn hypotenuse(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let ty = b.type_of(x);
    let wide = [x, y].map(|part| b.widen(part, true));
    let magnitude = Math { b, ty: ty.arithmetic() }.magnitude(wide);
    b.resize(magnitude, ty, true)
}
