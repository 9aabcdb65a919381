//! The functions of complex numbers, built from those of real ones.

use crate::dialects::prelude::*;

/// The real part and the imaginary part.
pub type Complex = [Value; 2];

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
pub struct Math<'a> {
    pub b: &'a mut Builder,
    pub ty: ir::Type,
}

impl Math<'_> {
    pub fn number(&mut self, value: f64) -> Value {
        self.b.number(self.ty, value)
    }

    pub fn neg(&mut self, x: Value) -> Value {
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

    pub fn partwise(&mut self, op: Binary, z: Complex, w: Complex) -> Complex {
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

    pub fn equal(&mut self, z: Complex, w: Complex) -> Value {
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

    pub fn mul(&mut self, z: Complex, w: Complex) -> Complex {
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

    pub fn magnitude(&mut self, z: Complex) -> Value {
        let (larger, unit) = self.scaled(z);
        let squares = self.combine_products(Binary::FAdd, unit, unit);
        let root = self.b.unary(Unary::Sqrt, squares);
        self.b.binary(Binary::FMul, larger, root)
    }

    pub fn angle(&mut self, [re, im]: Complex) -> Value {
        self.b.binary(Binary::Atan2, im, re)
    }

    pub fn div(&mut self, z: Complex, w: Complex) -> Complex {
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

    pub fn sign(&mut self, z: Complex) -> Complex {
        let size = self.magnitude(z);
        let is_zero = self.is_zero(z);
        let unit = self.partwise(Binary::FDiv, z, [size; 2]);
        self.select(is_zero, z, unit)
    }

    pub fn sqrt(&mut self, z @ [re, im]: Complex) -> Complex {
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

    pub fn rsqrt(&mut self, z: Complex) -> Complex {
        let one = [self.number(1.0), self.number(0.0)];
        let root = self.sqrt(z);
        self.div(one, root)
    }

    pub fn exp(&mut self, [re, im]: Complex) -> Complex {
        let size = self.b.unary(Unary::Exp, re);
        let phase = [Unary::Cos, Unary::Sin].map(|f| self.b.unary(f, im));
        let [x, y] = self.partwise(Binary::FMul, [size; 2], phase);
        let is_real = self.equals(im, 0.0);
        [x, self.b.select(is_real, im, y)]
    }

    /// The real part is `expm1(x) cos(y) - 2 sin²(y/2)`, which loses nothing near zero.
    pub fn expm1(&mut self, z @ [re, im]: Complex) -> Complex {
        let half = self.with_constant(Binary::FMul, im, 0.5);
        let growth = self.b.unary(Unary::Expm1, re);
        let cos = self.b.unary(Unary::Cos, im);
        let sin = self.b.unary(Unary::Sin, half);
        let twice = self.with_constant(Binary::FMul, sin, 2.0);
        [self.combine_products(Binary::FSub, [growth, twice], [cos, sin]), self.exp(z)[1]]
    }

    pub fn log(&mut self, z: Complex) -> Complex {
        let size = self.magnitude(z);
        [self.b.unary(Unary::Log, size), self.angle(z)]
    }

    /// Near zero the real part is `log1p(x (x + 2) + y²) / 2`.
    pub fn log1p(&mut self, z @ [re, im]: Complex) -> Complex {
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

    pub fn pow(&mut self, z: Complex, w: Complex) -> Complex {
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
    pub fn atan2(&mut self, y: Complex, x: Complex) -> Complex {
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

    pub fn sin(&mut self, [re, im]: Complex) -> Complex {
        let circular = [Unary::Sin, Unary::Cos].map(|f| self.b.unary(f, re));
        let hyperbolic = [Unary::Cosh, Unary::Sinh].map(|f| self.b.unary(f, im));
        self.partwise(Binary::FMul, circular, hyperbolic)
    }

    pub fn cos(&mut self, [re, im]: Complex) -> Complex {
        let circular = [Unary::Cos, Unary::Sin].map(|f| self.b.unary(f, re));
        let minus_im = self.neg(im);
        let hyperbolic = [self.b.unary(Unary::Cosh, im), self.b.unary(Unary::Sinh, minus_im)];
        self.partwise(Binary::FMul, circular, hyperbolic)
    }

    /// `(tanh x + i tan y) / (1 + i tanh x tan y)`, in which nothing overflows.
    pub fn tanh(&mut self, [re, im]: Complex) -> Complex {
        let parts = [self.b.unary(Unary::Tanh, re), self.b.unary(Unary::Tan, im)];
        let divisor = [self.number(1.0), self.b.binary(Binary::FMul, parts[0], parts[1])];
        self.div(parts, divisor)
    }

    pub fn tan(&mut self, z: Complex) -> Complex {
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
