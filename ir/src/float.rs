//! Floating-point formats, and conversion between them.

/// A floating-point format, named as MLIR names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    F64,
    F32,
    F16,
    BF16,
    F8E4M3FN,
    F8E5M2,
    F8E4M3FNUZ,
    F8E5M2FNUZ,
    F8E8M0FNU,
    F6E2M3FN,
    F6E3M2FN,
    F4E2M1FN,
}

/// Which bit patterns of a format are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The highest exponent holds infinities and NaNs.
    Ieee,
    /// The highest magnitude is NaN, and there is no infinity.
    NanAtTop,
    /// The pattern of negative zero is NaN, and there is no infinity.
    NanAtNegativeZero,
    None,
}

/// How a format encodes its numbers. `exponent` and `mantissa` are widths in bits.
struct Encoding {
    name: &'static str,
    exponent: u32,
    mantissa: u32,
    bias: i32,
    specials: Specials,
}

impl Float {
    pub const ALL: [Float; 12] = {
        use Float::*;
        [F64, F32, F16, BF16, F8E4M3FN, F8E5M2, F8E4M3FNUZ, F8E5M2FNUZ, F8E8M0FNU, F6E2M3FN, F6E3M2FN, F4E2M1FN]
    };

    #[inline(always)]
    const fn encoding(self) -> Encoding {
        let (name, exponent, mantissa, bias, specials) = match self {
            Float::F64 => ("f64", 11, 52, 1023, Specials::Ieee),
            Float::F32 => ("f32", 8, 23, 127, Specials::Ieee),
            Float::F16 => ("f16", 5, 10, 15, Specials::Ieee),
            Float::BF16 => ("bf16", 8, 7, 127, Specials::Ieee),
            Float::F8E4M3FN => ("f8E4M3FN", 4, 3, 7, Specials::NanAtTop),
            Float::F8E5M2 => ("f8E5M2", 5, 2, 15, Specials::Ieee),
            Float::F8E4M3FNUZ => ("f8E4M3FNUZ", 4, 3, 8, Specials::NanAtNegativeZero),
            Float::F8E5M2FNUZ => ("f8E5M2FNUZ", 5, 2, 16, Specials::NanAtNegativeZero),
            Float::F8E8M0FNU => ("f8E8M0FNU", 8, 0, 127, Specials::NanAtTop),
            Float::F6E2M3FN => ("f6E2M3FN", 2, 3, 1, Specials::None),
            Float::F6E3M2FN => ("f6E3M2FN", 3, 2, 3, Specials::None),
            Float::F4E2M1FN => ("f4E2M1FN", 2, 1, 1, Specials::None),
        };
        Encoding { name, exponent, mantissa, bias, specials }
    }

    pub const fn name(self) -> &'static str {
        self.encoding().name
    }

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        let sign = if self.is_scale() { 0 } else { 1 };
        sign + self.encoding().exponent + self.encoding().mantissa
    }

    /// The stored bits of the significand.
    #[inline(always)]
    pub const fn mantissa_bits(self) -> u32 {
        self.encoding().mantissa
    }

    #[inline(always)]
    pub const fn bias(self) -> i32 {
        self.encoding().bias
    }

    /// Whether this is the scale of the microscaling formats: a bare exponent, with no sign, no zero and no subnormals.
    #[inline(always)]
    const fn is_scale(self) -> bool {
        matches!(self, Float::F8E8M0FNU)
    }

    #[inline(always)]
    const fn magnitude_mask(self) -> u64 {
        (1 << (self.encoding().exponent + self.encoding().mantissa)) - 1
    }

    /// The bits of the largest finite number.
    #[inline(always)]
    pub const fn largest(self) -> u64 {
        match self.encoding().specials {
            Specials::Ieee => self.magnitude_mask() - (1 << self.mantissa_bits()),
            Specials::NanAtTop => self.magnitude_mask() - 1,
            Specials::NanAtNegativeZero | Specials::None => self.magnitude_mask(),
        }
    }

    #[inline(always)]
    pub const fn infinity(self) -> Option<u64> {
        if matches!(self.encoding().specials, Specials::Ieee) { Some(self.largest() + 1) } else { None }
    }

    /// The bits of a quiet NaN.
    #[inline(always)]
    pub const fn nan(self) -> Option<u64> {
        match self.encoding().specials {
            Specials::Ieee => Some(self.largest() + 1 + (1 << (self.mantissa_bits() - 1))),
            Specials::NanAtTop | Specials::NanAtNegativeZero => Some(self.largest() + 1),
            Specials::None => None,
        }
    }

    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        if self == Float::F64 { f64::from_bits(bits) } else { f64::from(self.to_f32(bits as u32)) }
    }

    /// Widens any format but `f64`, exactly. It has no branch once the format is known, so it vectorises.
    #[inline(always)]
    pub fn to_f32(self, bits: u32) -> f32 {
        let Encoding { exponent, mantissa, bias, specials, .. } = self.encoding();
        if self.is_scale() {
            // The least scale, 2^-127, is a subnormal `f32`.
            return if bits == 0xFF { f32::NAN } else { f32::from_bits((bits << 23).max(1 << 22)) };
        }
        if exponent == 8 {
            return f32::from_bits(bits << (23 - mantissa));
        }
        let magnitude = bits & self.magnitude_mask() as u32;
        let sign = bits >> (exponent + mantissa) << 31;
        let normal = f32::from_bits((magnitude << (23 - mantissa)) + (((127 - bias) as u32) << 23));
        let least_normal = f32::from_bits(((128 - bias) as u32) << 23);
        // `normal` assumes an implicit leading one, which a subnormal lacks. Only then is the corrected value smaller.
        let subnormal = normal + normal - least_normal;
        let finite = if subnormal < normal { subnormal } else { normal }.to_bits() | sign;
        let beyond = magnitude as i32 > self.largest() as i32;
        f32::from_bits(match specials {
            // A signalling NaN turns quiet, as it does in hardware.
            Specials::Ieee if magnitude > self.largest() as u32 + 1 => finite | f32::NAN.to_bits(),
            Specials::Ieee if beyond => finite | f32::INFINITY.to_bits(),
            Specials::NanAtTop if beyond => f32::NAN.to_bits(),
            Specials::NanAtNegativeZero if finite == 1 << 31 => f32::NAN.to_bits(),
            _ => finite,
        })
    }

    /// Rounds to nearest, ties to even. Overflow gives infinity, or NaN in a format that has no infinity, or the
    /// largest number in one that has neither.
    #[inline(always)]
    pub fn round_f32(self, x: f32) -> u32 {
        let Encoding { exponent, mantissa, bias, specials, .. } = self.encoding();
        if self == Float::F32 {
            return x.to_bits();
        }
        let absolute = x.abs().to_bits();
        let dropped = 23 - mantissa;
        // A tie rounds up if the last bit kept is odd. For a scale, that bit is the implicit leading one.
        let odd = if self.is_scale() { 1 } else { (absolute >> dropped) & 1 };
        let rounded = (absolute + (1 << (dropped - 1)) - 1 + odd) >> dropped;
        if self.is_scale() {
            return if x > 0.0 { rounded.min(0xFF) } else { 0xFF };
        }
        // For a subnormal result, adding a number whose ULP is the least subnormal makes the FPU do the rounding.
        let shifter = f32::from_bits(((128 - bias) as u32 + dropped) << 23);
        let is_subnormal = exponent < 8 && absolute < ((128 - bias) as u32) << 23;
        let magnitude = if is_subnormal {
            (x.abs() + shifter).to_bits().wrapping_sub(shifter.to_bits())
        } else {
            rounded.wrapping_sub(((127 - bias) as u32) << mantissa)
        };
        let sign = x.to_bits() >> 31 << (exponent + mantissa);
        let largest = self.largest() as u32;
        let nan = self.nan().unwrap_or(0) as u32;
        match specials {
            Specials::NanAtNegativeZero if magnitude == 0 => 0,
            Specials::None if x.is_nan() => 0,
            Specials::None => sign | magnitude.min(largest),
            _ if x.is_nan() => sign | nan,
            _ => sign | magnitude.min(largest + 1),
        }
    }

    /// Like [`Float::round_f32`], from an `f64` and with no double-rounding error.
    #[inline(always)]
    pub fn round_f64(self, x: f64) -> u64 {
        let near = x as f32;
        match self {
            Float::F64 => x.to_bits(),
            Float::F32 => u64::from(near.to_bits()),
            _ => {
                // Rounding to odd first keeps the second rounding from seeing a false tie.
                let inexact = f64::from(near) != x && !x.is_nan();
                let toward_zero = near.to_bits() - u32::from(f64::from(near).abs() > x.abs());
                u64::from(self.round_f32(f32::from_bits(toward_zero | u32::from(inexact))))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn narrow_formats() -> impl Iterator<Item = Float> {
        Float::ALL.into_iter().filter(|format| format.bits() <= 16)
    }

    #[test]
    fn largest_numbers_are_the_published_ones() {
        let largest = |format: Float| format.to_f64(format.largest());
        assert_eq!(largest(Float::F16), 65504.0);
        assert_eq!(largest(Float::F8E4M3FN), 448.0);
        assert_eq!(largest(Float::F8E4M3FNUZ), 240.0);
        assert_eq!(largest(Float::F8E5M2), 57344.0);
        assert_eq!(largest(Float::F8E5M2FNUZ), 57344.0);
        assert_eq!(largest(Float::F4E2M1FN), 6.0);
        assert_eq!(largest(Float::F8E8M0FNU), 2f64.powi(127));
    }

    #[test]
    fn every_number_survives_widening_and_narrowing() {
        for format in narrow_formats().filter(|format| !format.is_scale()) {
            for bits in 0..1u32 << format.bits() {
                let wide = format.to_f32(bits);
                let back = format.round_f32(wide);
                assert!(if wide.is_nan() { format.to_f32(back).is_nan() } else { back == bits }, "{format:?} {bits}");
            }
        }
    }

    #[test]
    fn midpoints_round_to_even_and_their_neighbours_to_nearest() {
        for format in narrow_formats().filter(|format| !format.is_scale()) {
            for low in 0..format.largest() {
                let middle = (format.to_f64(low) + format.to_f64(low + 1)) / 2.0;
                assert_eq!(format.round_f64(middle), low + low % 2, "{format:?} {middle}");
                assert_eq!(format.round_f64(middle.next_down()), low);
                assert_eq!(format.round_f64(middle.next_up()), low + 1);
            }
        }
    }

    #[test]
    fn f16_agrees_with_the_half_crate() {
        for bits in (0..=u32::MAX).step_by(65_521).filter(|&bits| !f32::from_bits(bits).is_nan()) {
            let x = f32::from_bits(bits);
            assert_eq!(Float::F16.round_f32(x), u32::from(half::f16::from_f32(x).to_bits()));
            assert_eq!(Float::BF16.round_f32(x), u32::from(half::bf16::from_f32(x).to_bits()));
        }
    }

    #[test]
    fn overflow_follows_the_format() {
        assert!(Float::F8E4M3FN.to_f32(Float::F8E4M3FN.round_f32(1e3)).is_nan());
        assert_eq!(Float::F8E4M3FNUZ.round_f32(-1e3), 0x80);
        assert_eq!(Float::F8E5M2.round_f32(-1e6), 0xFC);
        assert_eq!(Float::F4E2M1FN.to_f32(Float::F4E2M1FN.round_f32(-100.0)), -6.0);
    }
}
