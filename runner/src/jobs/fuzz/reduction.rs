//! What a reduction of a row must give, whatever the order of its terms.

use crate::array::{Array, decode, encode, max_finite, min_normal};
use crate::diagnostic::{Error, Result};
use crate::numerics::{Tolerance, epsilon};
use std::fmt;
use warpcheck_ir::{Binary, Float, Type, eval};

/// A kind of reduction, as MLIR names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Add,
    /// A sum whose integer terms are widened as unsigned.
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

/// The reduction of one row, and how far off a kernel's may be.
struct RowResult {
    bits: u64,
    tolerance: Tolerance,
}

/// What a wrong output should have been.
pub(super) struct Correction {
    pub want: Array,
    /// That of the first wrong row.
    pub tolerance: Tolerance,
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Reduction {
    pub const ALL: [Reduction; 14] = {
        use Reduction::*;
        [Add, Addui, Mul, Minsi, Maxsi, Minui, Maxui, And, Or, Xor, Minimumf, Maximumf, Minnumf, Maxnumf]
    };

    pub fn name(self) -> &'static str {
        match self {
            Reduction::Add => "add",
            Reduction::Addui => "addui",
            Reduction::Mul => "mul",
            Reduction::Minsi => "minsi",
            Reduction::Maxsi => "maxsi",
            Reduction::Minui => "minui",
            Reduction::Maxui => "maxui",
            Reduction::And => "and",
            Reduction::Or => "or",
            Reduction::Xor => "xor",
            Reduction::Minimumf => "minimumf",
            Reduction::Maximumf => "maximumf",
            Reduction::Minnumf => "minnumf",
            Reduction::Maxnumf => "maxnumf",
        }
    }

    /// The op that folds values of `from` into one of `to`.
    fn op(self, from: Type, to: Type) -> Result<Binary> {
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

    /// What `got` should be for `input`, or nothing if it is right.
    ///
    /// Each row has its own error bound and a case has only one tolerance, so rows that pass keep their values.
    pub(super) fn correction(self, input: &Array, got: &Array) -> Result<Option<Correction>> {
        let from = input.element();
        let to = got.element();
        let op = self.op(from, to)?;
        if got.is_empty() || input.is_empty() || !input.len().is_multiple_of(got.len()) {
            return Err(Error::invalid(format!(
                "{} has no row for each element of {}",
                input.type_name(),
                got.type_name()
            )));
        }
        let length = input.len() / got.len();
        let correct_row = |row: usize| {
            let terms = (row * length..(row + 1) * length).map(|index| input.bits(index));
            let right = match to {
                Type::Float(format) => self.of_floats(op, format, terms.map(|bits| decode(from, bits)).collect())?,
                _ => RowResult { bits: self.of_integers(op, from, to, terms), tolerance: Tolerance::default() },
            };
            let is_wrong = !got.is_written(row) || !right.tolerance.admits(to, got.bits(row), right.bits);
            is_wrong.then_some(right)
        };
        let Some(RowResult { tolerance, .. }) = (0..got.len()).find_map(correct_row) else { return Ok(None) };
        let want = got.with_elements(|row| correct_row(row).map_or(got.bits(row), |right| right.bits))?;
        Ok(Some(Correction { want, tolerance }))
    }

    fn of_integers(self, op: Binary, from: Type, to: Type, terms: impl Iterator<Item = u64>) -> u64 {
        let unsigned = matches!(self, Reduction::Addui | Reduction::Minui | Reduction::Maxui) || from == Type::BOOL;
        let wide = terms.map(|bits| if unsigned { bits } else { from.signed(bits) as u64 });
        wide.reduce(|a, b| eval::binary(op, Type::I64, a, b)).unwrap_or(0) & to.mask()
    }

    /// Nothing for a row that proves nothing, since some order of its terms may overflow or underflow.
    fn of_floats(self, op: Binary, format: Float, terms: Vec<f64>) -> Option<RowResult> {
        let fold = |a: f64, b: f64| f64::from_bits(eval::binary(op, Type::F64, a.to_bits(), b.to_bits()));
        let value = terms.iter().copied().reduce(fold)?;
        let magnitudes = || terms.iter().map(|term| term.abs()).filter(|size| size.is_finite() && *size > 0.0);
        // Half the range leaves room for the roundings on the way.
        let greatest = max_finite(format) / 2.0;
        let least_normal = min_normal(format);
        let relative_error = |roundings: usize| (roundings as f64 * epsilon(format)).exp_m1();
        let atol = match op {
            Binary::FAdd => {
                let total: f64 = magnitudes().sum();
                if total > greatest {
                    return None;
                }
                let is_exact = magnitudes().all(|size| size.fract() == 0.0) && total * epsilon(format) <= 2.0;
                if is_exact { 0.0 } else { total * relative_error(magnitudes().count()) + least_normal }
            }
            Binary::FMul => {
                let largest_product: f64 = magnitudes().filter(|&size| size > 1.0).product();
                let least_product: f64 = magnitudes().filter(|&size| size < 1.0).product();
                if largest_product > greatest || least_product < 2.0 * least_normal {
                    return None;
                }
                let error = value.abs() * relative_error(magnitudes().filter(|&size| size != 1.0).count());
                if error.is_finite() { error } else { 0.0 }
            }
            // A kernel may start from an infinity, which a row of nothing but NaNs then gives.
            Binary::MinNum | Binary::MaxNum if value.is_nan() => return None,
            _ => 0.0,
        };
        let signed_zeros = matches!(self, Reduction::Minimumf | Reduction::Maximumf);
        Some(RowResult { bits: format.round_f64(value), tolerance: Tolerance { atol, rtol: 0.0, signed_zeros } })
    }
}
