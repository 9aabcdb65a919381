//! The literals of integers and floats.

use warpcheck_ir::Float;

/// An integer of this many `bits`, as words of 64 bits with the lowest first.
pub fn wide_integer(word: &str, bits: u32) -> Option<Vec<u64>> {
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let hexadecimal = unsigned.strip_prefix("u0x").or(unsigned.strip_prefix("s0x"));
    let radix = if hexadecimal.is_some() { 16 } else { 10 };
    let digits = hexadecimal.unwrap_or(unsigned);
    if digits.is_empty() || digits.len() > bits as usize {
        return None;
    }
    let mut limbs = vec![0u64; bits.div_ceil(64) as usize];
    for digit in digits.chars() {
        let mut carry = digit.to_digit(radix)?.into();
        for limb in &mut limbs {
            (*limb, carry) = limb.carrying_mul(radix.into(), carry);
        }
    }
    if word.starts_with('-') {
        let mut borrow = false;
        for limb in &mut limbs {
            (*limb, borrow) = 0u64.borrowing_sub(*limb, borrow);
        }
    }
    Some(limbs)
}

/// The bits of a float. `payload` is the number in `nan(…)` or `snan(…)`.
pub fn float(word: &str, payload: Option<&str>, format: Float) -> Option<u64> {
    let hexadecimal = |digits| u64::from_str_radix(digits, 16).ok();
    if let Some(digits) = ["f0x", "0xH", "0xR"].iter().find_map(|prefix| word.strip_prefix(prefix)) {
        return hexadecimal(digits);
    }
    if let Some(bits) = word.strip_prefix("0x").and_then(hexadecimal) {
        return Some(from_double(bits, format));
    }
    let sign = u64::from(word.starts_with('-')) << (format.bits() - 1);
    let infinity = format.infinity()?;
    let quiet = 1 << (format.mantissa_bits() - 1);
    let payload = payload.and_then(|payload| hexadecimal(payload.strip_prefix("0x")?)).unwrap_or(0) & (quiet - 1);
    let magnitude = match word.trim_start_matches(['+', '-']) {
        "inf" => infinity,
        "qnan" | "nan" => infinity | quiet | payload,
        "snan" => infinity | payload.max(1),
        number if let Some(digits) = number.strip_prefix("0x") => format.round_f64(hexadecimal_float(digits)?),
        number if !number.starts_with(|c: char| c.is_ascii_digit()) => return None,
        // Going through a double could round twice.
        number if format == Float::F32 => number.parse::<f32>().ok()?.to_bits().into(),
        number => format.round_f64(number.parse().ok()?),
    };
    Some(sign | magnitude)
}

/// LLVM writes a `float` as the bits of the `double` that equals it. A NaN keeps the top of its payload.
fn from_double(bits: u64, format: Float) -> u64 {
    let value = f64::from_bits(bits);
    let Some(infinity) = format.infinity().filter(|_| value.is_nan()) else { return format.round_f64(value) };
    let sign = bits >> 63 << (format.bits() - 1);
    let payload = bits << 12 >> (64 - format.mantissa_bits());
    sign | infinity | payload.max(1)
}

/// Reads `1.8p+3`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // The whole power of two may lie beyond the range of a double.
    Some(digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_have_their_bits_in_every_spelling() {
        for (word, bits) in [
            ("1.500000e+00", 0x3FC0_0000),
            ("0x3FF8000000000000", 0x3FC0_0000),
            ("f0x3FB8AA3B", 0x3FB8_AA3B),
            ("-0x1.8p+1", 0xC040_0000),
            ("-inf", 0xFF80_0000),
            ("+qnan", 0x7FC0_0000),
            ("0xFFF4000000000000", 0xFFA0_0000),
            ("0.1", 0x3DCC_CCCD),
            ("-0.0", 0x8000_0000),
        ] {
            assert_eq!(float(word, None, Float::F32), Some(bits), "{word}");
        }
        assert_eq!(float("+nan", Some("0x3F"), Float::F32), Some(0x7FC0_003F));
        assert_eq!(float("0xH3C00", None, Float::F16), Some(0x3C00));
        assert_eq!(float("infinity", None, Float::F32), None);
    }

    #[test]
    fn wide_integers_are_in_twos_complement() {
        assert_eq!(wide_integer("18446744073709551617", 128), Some(vec![1, 1]));
        assert_eq!(wide_integer("-2", 128), Some(vec![!1, !0]));
    }
}
