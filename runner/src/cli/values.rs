//! Parses the values of flags.

use crate::{Checks, FindingKind, TensorMapArgument};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::time::Duration;

/// Not a bare `Vec`, which clap would take for a flag that repeats.
#[derive(Clone)]
pub struct Constants(pub Vec<u32>);

/// Takes one of `all` by its name.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |given: String| all.iter().copied().find(|&it| name(it) == given).expect("clap checked the name");
    PossibleValuesParser::new(all.iter().copied().map(name)).map(find)
}

pub fn sizes(text: &str) -> Result<[u32; 3], &'static str> {
    let sizes: Option<Vec<u32>> = text.split([',', 'x']).map(|size| size.trim().parse().ok()).collect();
    match sizes.as_deref() {
        Some(sizes @ [_, ..]) if sizes.len() <= 3 && !sizes.contains(&0) => {
            Ok(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
        }
        _ => Err("expected one to three sizes above zero, as in 64,2,1"),
    }
}

pub fn constants(text: &str) -> Result<Constants, &'static str> {
    let constant = |word: &str| word.parse().ok().or(word.parse().ok().map(i32::cast_unsigned));
    let words = text.split(',').map(str::trim).filter(|word| !word.is_empty());
    words.map(constant).collect::<Option<_>>().map(Constants).ok_or("expected 32-bit integers, as in 128,0")
}

/// The number of an argument, and its map.
pub fn tensor_map(text: &str) -> Result<(u32, TensorMapArgument), &'static str> {
    let parse = || {
        let (number, map) = text.split_once('=')?;
        let fills_with_nan = map.ends_with(":nan");
        let map = map.trim_end_matches(":nan");
        let (sizes, swizzle) = map.split_once(':').unwrap_or((map, "0"));
        let box_sizes = sizes.split('x').map(|size| size.parse().ok()).collect::<Option<_>>()?;
        Some((
            number.parse().ok()?,
            TensorMapArgument { box_sizes, swizzle: swizzle.parse().ok()?, fills_with_nan, layout: None },
        ))
    };
    parse().ok_or("expected an argument's number, a box and a swizzle, as in 0=64x32:128")
}

pub fn checks(text: &str) -> Result<Checks, String> {
    let add = |checks: Checks, name: &str| match FindingKind::ALL.into_iter().find(|kind| kind.name() == name.trim()) {
        Some(kind) => Ok(checks.with(kind)),
        None => Err(format!("expected all, none, or some of {}", FindingKind::ALL.map(FindingKind::name).join(", "))),
    };
    match text {
        "all" => Ok(Checks::ALL),
        "none" => Ok(Checks::NONE),
        _ => text.split(',').try_fold(Checks::NONE, add),
    }
}

pub fn non_negative(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number)).ok_or("expected a number of zero or more")
}

/// Zero means no limit.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;
    let seconds = non_negative(text)?;
    Ok(Duration::from_secs_f64(if seconds == 0.0 { CENTURY } else { seconds.min(CENTURY) }))
}

/// A number, with `K`, `M`, `G` or `T` for a power of 1024.
pub fn amount(text: &str) -> Result<u64, &'static str> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = text[digits.len()..].to_uppercase();
    let power = ["", "K", "M", "G", "T"].iter().position(|&prefix| prefix == unit.trim_end_matches(['I', 'B']));
    let amount = digits.parse::<u64>().ok().zip(power).and_then(|(count, power)| count.checked_mul(1 << (10 * power)));
    amount.ok_or("expected a whole number, with K, M, G or T for a power of 1024")
}
