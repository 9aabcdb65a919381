//! The helper routines, of which a shader gets those that it names.
//!
//! The files of `wgsl/` hold items with a blank line between them. An item whose name has `$REAL`, `$WORD` or `$SMALL`
//! in it stands for one of each such type, unless that one is written out. A later file overrides an earlier one.

use crate::Capabilities;
use crate::code::identifiers;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Float, Type};

pub struct Library {
    items: FxHashMap<String, String>,
}

/// The items that some code needs.
pub struct Linked {
    pub items: Vec<String>,
    /// Every identifier of the code and of the items.
    pub names: FxHashSet<String>,
}

impl Library {
    pub fn new(adapter: &Capabilities) -> Library {
        let files = [
            (true, include_str!("wgsl/launch.wgsl")),
            (true, include_str!("wgsl/lockstep.wgsl")),
            (true, include_str!("wgsl/integers.wgsl")),
            (true, include_str!("wgsl/floats.wgsl")),
            (true, include_str!("wgsl/conversions.wgsl")),
            (true, include_str!("wgsl/exponentials.wgsl")),
            (true, include_str!("wgsl/angles.wgsl")),
            (true, include_str!("wgsl/hopper.wgsl")),
            (adapter.f64, include_str!("wgsl/wide.wgsl")),
            (adapter.flushes_f64 || adapter.flushes_f32 && !adapter.f64, include_str!("wgsl/flushed.wgsl")),
            (adapter.flushes_f32 && adapter.f64, include_str!("wgsl/subnormals.wgsl")),
            (!adapter.rounds_correctly, include_str!("wgsl/rounding.wgsl")),
            (!adapter.fuses, include_str!("wgsl/unfused.wgsl")),
        ];
        let mut library = Library { items: FxHashMap::default() };
        for (_, file) in files.into_iter().filter(|(wanted, _)| *wanted) {
            file.replace('\r', "").split("\n\n").for_each(|item| library.add(item.trim_end().to_owned()));
        }
        library
    }

    /// Adds a function, a constant, a type or a variable.
    pub fn add(&mut self, item: String) {
        if let Some(name) = name_of(&item).map(str::to_owned) {
            self.items.insert(name, item);
        }
    }

    pub fn link(&self, code: &str) -> Linked {
        let mut linked = Linked { items: Vec::new(), names: FxHashSet::default() };
        self.gather(code, &mut linked);
        linked
    }

    fn gather(&self, code: &str, linked: &mut Linked) {
        for name in identifiers(code) {
            if !linked.names.contains(name) {
                linked.names.insert(name.to_owned());
                if let Some(item) = self.items.get(name).cloned().or_else(|| self.instantiate(name)) {
                    self.gather(&item, linked);
                    linked.items.push(item);
                }
            }
        }
    }

    fn instantiate(&self, name: &str) -> Option<String> {
        let mut all = Vec::new();
        let generic: Vec<_> = (name.split('_'))
            .map(|part| {
                let blanks = blanks(part);
                let generic = blanks.first().map_or(part, |(blank, _)| blank);
                all.extend(blanks);
                generic
            })
            .collect();
        let template = self.items.get(&generic.join("_"))?;
        // `$SIGNED` must go before `$SIGN`.
        all.sort_by_key(|(blank, _)| std::cmp::Reverse(blank.len()));
        Some(all.iter().fold(template.clone(), |text, (blank, filling)| text.replace(blank, filling)))
    }
}

fn name_of(item: &str) -> Option<&str> {
    let mut words = identifiers(item).skip_while(|word| !matches!(*word, "fn" | "const" | "struct" | "alias" | "var"));
    // A variable's address space comes first.
    if words.next()? == "var" { words.nth(1) } else { words.next() }
}

/// What a type's name fills in, itself first.
fn blanks(name: &str) -> Vec<(&'static str, String)> {
    if let Some(width @ ("32" | "64")) = name.strip_prefix('u') {
        let (half, most) =
            if width == "32" { ("0xFFFFu", "0x7FFFFFFFu") } else { ("0xFFFFFFFFlu", "0x7FFFFFFFFFFFFFFFlu") };
        let fillings = [name, &format!("i{width}"), width, half, most].map(str::to_owned);
        return ["$WORD", "$SIGNED", "$WIDTH", "$LOWER_HALF", "$SIGNED_MOST"].into_iter().zip(fillings).collect();
    }
    let Some(Type::Float(format)) = Type::from_name(name) else { return Vec::new() };
    let (raw, suffix) = if format == Float::F64 { ("u64", "lu") } else { ("u32", "u") };
    let literal = |bits: u64| format!("{bits:#X}{suffix}");
    let sign = 1 << (format.bits() - 1);
    vec![
        (if format.bits() >= 32 { "$REAL" } else { "$SMALL" }, name.to_owned()),
        ("$RAW", raw.to_owned()),
        ("$BITS", format.bits().to_string()),
        ("$MANTISSA", format.mantissa_bits().to_string()),
        ("$BIAS", format.bias().to_string()),
        ("$SIGN", literal(sign)),
        ("$UNIT", literal(1 << format.mantissa_bits())),
        ("$LARGEST", literal(format.largest())),
        ("$INFINITY", literal(format.infinity().unwrap_or(0))),
        ("$NAN", literal(format.nan().unwrap_or(0))),
        ("$HAS_INFINITY", format.infinity().is_some().to_string()),
        ("$HAS_NAN", format.nan().is_some().to_string()),
        ("$HAS_NEGATIVE_ZERO", (format.nan() != Some(sign)).to_string()),
    ]
}
