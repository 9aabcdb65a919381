//! What a reduction of a row must give, whatever the order of its terms.

use crate::array::{decode, encode};
use crate::compare::last_place;
use crate::{Array, Error, Float, Result, Tolerance, Type};
use std::fmt;
use warpcheck_ir::{Binary, eval};

/// A kind of reduction, as MLIR names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Reduction {
    Add,
    /// A sum whose integer terms are widened as unsigned
    Addui,
    Mul,
    Minsi,
    Maxsi,
    Minui,
    Maxui,
    And,
    Or,
    Xor,
    Minimumf,
    Maximumf,
    Minnumf,
    Maxnumf,
}

/// The value of a row, and how far off it may be. A row that proves nothing has none.
type Expected = Option<(u64, Tolerance)>;

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Reduction {
    /// The op that folds values of `from` into one of `to`.
    pub(super) fn op(self, from: Type, to: Type) -> Result<Binary> {
        use Reduction::*;
        let op = match self {
            Add if to.is_float() => Binary::FAdd,
            Mul if to.is_float() => Binary::FMul,
            Add | Addui => Binary::Add,
            Mul => Binary::Mul,
            Minsi => Binary::MinS,
            Maxsi => Binary::MaxS,
            Minui => Binary::MinU,
            Maxui => Binary::MaxU,
            And => Binary::And,
            Or => Binary::Or,
            Xor => Binary::Xor,
            Minimumf => Binary::Minimum,
            Maximumf => Binary::Maximum,
            Minnumf => Binary::MinNum,
            Maxnumf => Binary::MaxNum,
        };
        if op.is_float() != from.is_float() || op.is_float() != to.is_float() {
            return Err(Error::invalid(format!("`{self}` does not reduce {from} to {to}")));
        }
        Ok(op)
    }

    /// The value that changes nothing, for an output that the kernel adds to.
    pub(super) fn identity(self, ty: Type) -> u64 {
        use Reduction::*;
        match self {
            Add if ty.is_float() => encode(ty, -0.0),
            Add | Addui | Or | Xor | Maxui => 0,
            Mul => encode(ty, 1.0),
            And | Minui => ty.mask(),
            Minsi => ty.mask() >> 1,
            Maxsi => (ty.mask() >> 1) + 1,
            Minimumf => encode(ty, f64::INFINITY),
            Maximumf => encode(ty, f64::NEG_INFINITY),
            Minnumf | Maxnumf => encode(ty, f64::NAN),
        }
    }

    /// What `got` should be for `input`, and a tolerance by which it is not. Nothing if it is right.
    ///
    /// Each row has its own bound, and a case has only one tolerance, so rows that pass are given as they are.
    pub(super) fn correct(self, input: &Array, got: &Array) -> Result<Option<(Array, Tolerance)>> {
        let (from, to) = (input.element(), got.element());
        let op = self.op(from, to)?;
        if got.is_empty() || input.is_empty() || !input.len().is_multiple_of(got.len()) {
            return Err(Error::invalid(format!(
                "{} has no row for each element of {}",
                input.type_name(),
                got.type_name()
            )));
        }
        let length = input.len() / got.len();
        let wrong = |row: usize| {
            let terms = (row * length..(row + 1) * length).map(|index| input.bits(index));
            let (bits, tolerance) = match to {
                Type::Float(format) => self.of_floats(op, format, terms.map(|bits| decode(from, bits)).collect())?,
                _ => (self.of_integers(op, from, to, terms), Tolerance::default()),
            };
            (!got.is_written(row) || !tolerance.admits(to, got.bits(row), bits)).then_some((bits, tolerance))
        };
        let Some((_, tolerance)) = (0..got.len()).find_map(wrong) else { return Ok(None) };
        let want = Array::from_fn(to, got.shape(), |row| wrong(row).map_or(got.bits(row), |(bits, _)| bits))?;
        Ok(Some((if got.is_packed() { want.packed()? } else { want }, tolerance)))
    }

    fn of_integers(self, op: Binary, from: Type, to: Type, terms: impl Iterator<Item = u64>) -> u64 {
        let unsigned = matches!(self, Reduction::Addui | Reduction::Minui | Reduction::Maxui) || from == Type::BOOL;
        let wide = terms.map(|bits| if unsigned { bits } else { from.signed(bits) as u64 });
        wide.reduce(|a, b| eval::binary(op, Type::I64, a, b)).unwrap_or(0) & to.mask()
    }

    fn of_floats(self, op: Binary, format: Float, terms: Vec<f64>) -> Expected {
        let fold = |a: f64, b: f64| f64::from_bits(eval::binary(op, Type::F64, a.to_bits(), b.to_bits()));
        let value = terms.iter().copied().reduce(fold)?;
        let sizes = || terms.iter().map(|term| term.abs()).filter(|size| size.is_finite() && *size > 0.0);
        // Half the range leaves room for the roundings on the way.
        let (greatest, least_normal) = (format.to_f64(format.largest()) / 2.0, 2f64.powi(1 - format.bias()));
        let roundings = |count: usize| (count as f64 * last_place(format)).exp_m1();
        let atol = match op {
            Binary::FAdd => {
                let total: f64 = sizes().sum();
                let is_exact = sizes().all(|size| size.fract() == 0.0) && total * last_place(format) <= 2.0;
                (total <= greatest)
                    .then(|| if is_exact { 0.0 } else { total * roundings(sizes().count()) + least_normal })?
            }
            Binary::FMul => {
                let [above, below] =
                    [true, false].map(|above| sizes().filter(|&size| (size > 1.0) == above).product::<f64>());
                let error = value.abs() * roundings(sizes().filter(|&size| size != 1.0).count());
                (above <= greatest && below >= 2.0 * least_normal).then_some(if error.is_finite() {
                    error
                } else {
                    0.0
                })?
            }
            // A kernel may start from an infinity, which a row of nothing but NaNs then gives.
            Binary::MinNum | Binary::MaxNum if value.is_nan() => return None,
            _ => 0.0,
        };
        let signed_zeros = matches!(self, Reduction::Minimumf | Reduction::Maximumf);
        Some((format.round_f64(value), Tolerance { atol, rtol: 0.0, signed_zeros }))
    }
}
