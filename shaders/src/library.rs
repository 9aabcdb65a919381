//! The helper routines, of which a shader gets those that it names.
//!
//! The files of `wgsl/` hold items with a blank line between them. A later file overrides an earlier one.
//!
//! An item is a template if its name has a type parameter: `$REAL` for `f32` or `f64`, `$SMALL` for a narrower float,
//! or `$WORD` for `u32` or `u64`. So `add_f64` is an instance of `add_$REAL`, unless an item has that very name. The
//! type also gives the other `$` names their values: see [`integer_substitutions`] and [`float_substitutions`].

use crate::capabilities::Capabilities;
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

/// Replaces a `$` name in a template.
struct Substitution {
    parameter: &'static str,
    text: String,
}

impl Library {
    pub fn new(adapter: &Capabilities) -> Library {
        let mut library = Library { items: FxHashMap::default() };
        library.add_file(include_str!("wgsl/launch.wgsl"));
        library.add_file(include_str!("wgsl/lockstep.wgsl"));
        library.add_file(include_str!("wgsl/integers.wgsl"));
        library.add_file(include_str!("wgsl/floats.wgsl"));
        library.add_file(include_str!("wgsl/conversions.wgsl"));
        library.add_file(include_str!("wgsl/bf16_matrices.wgsl"));
        library.add_file(include_str!("wgsl/double_word.wgsl"));
        library.add_file(include_str!("wgsl/software.wgsl"));
        library.add_file(include_str!("wgsl/exponentials.wgsl"));
        library.add_file(include_str!("wgsl/angles.wgsl"));
        library.add_file(include_str!("wgsl/hopper.wgsl"));
        library.add_file(include_str!("wgsl/atomics.wgsl"));
        if !adapter.flushes_f16 {
            library.add_file(include_str!("wgsl/unpacked.wgsl"));
        }
        let has_f64 = adapter.has_usable_f64();
        if has_f64 {
            library.add_file(include_str!("wgsl/wide.wgsl"));
        }
        if (adapter.flushes_f64 && has_f64) || (adapter.flushes_f32 && !has_f64) {
            library.add_file(include_str!("wgsl/flushed.wgsl"));
        }
        if adapter.flushes_f32 && has_f64 {
            library.add_file(include_str!("wgsl/subnormals.wgsl"));
        }
        if !adapter.rounds_correctly {
            library.add_file(include_str!("wgsl/inexact_f32.wgsl"));
        }
        if !adapter.rounds_f64_correctly {
            library.add_file(include_str!("wgsl/inexact_f64.wgsl"));
        }
        if !adapter.fuses {
            library.add_file(include_str!("wgsl/unfused.wgsl"));
        }
        library
    }

    fn add_file(&mut self, text: &str) {
        for item in text.replace('\r', "").split("\n\n") {
            self.add(item.trim_end().to_owned());
        }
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

    /// The instance that `name` asks for, if replacing the types in it gives the name of a template.
    fn instantiate(&self, name: &str) -> Option<String> {
        let mut template_name = Vec::new();
        let mut substitutions = Vec::new();
        for part in name.split('_') {
            let of_part = substitutions_for(part);
            template_name.push(of_part.first().map_or(part, |type_parameter| type_parameter.parameter));
            substitutions.extend(of_part);
        }
        let mut item = self.items.get(&template_name.join("_"))?.clone();
        // Longer names go first, or `$SIGN` would replace the start of `$SIGNED`.
        substitutions.sort_by_key(|substitution| std::cmp::Reverse(substitution.parameter.len()));
        for Substitution { parameter, text } in substitutions {
            item = item.replace(parameter, &text);
        }
        Some(item)
    }
}

fn name_of(item: &str) -> Option<&str> {
    let mut words = identifiers(item).skip_while(|word| !matches!(*word, "fn" | "const" | "struct" | "alias" | "var"));
    // A variable's address space comes first.
    if words.next()? == "var" { words.nth(1) } else { words.next() }
}

/// The substitutions for the type called `name`, its type parameter first. There are none if it is no type.
fn substitutions_for(name: &str) -> Vec<Substitution> {
    match (name, Type::from_name(name)) {
        ("u32", _) => integer_substitutions(Type::I32),
        ("u64", _) => integer_substitutions(Type::I64),
        (_, Some(Type::Float(format))) => float_substitutions(format),
        _ => Vec::new(),
    }
}

fn substitute(parameter: &'static str, text: impl ToString) -> Substitution {
    Substitution { parameter, text: text.to_string() }
}

/// `bits` as a `u64` if `width` is 64, and else as a `u32`.
fn hex_literal(bits: u64, width: u32) -> String {
    format!("{bits:#X}{}", if width == 64 { "lu" } else { "u" })
}

fn integer_substitutions(ty: Type) -> Vec<Substitution> {
    let width = ty.bits();
    vec![
        substitute("$WORD", format!("u{width}")),
        substitute("$SIGNED", ty),
        substitute("$WIDTH", width),
        substitute("$LOWER_HALF", hex_literal(ty.mask() >> (width / 2), width)),
        substitute("$SIGNED_MOST", hex_literal(ty.mask() >> 1, width)),
    ]
}

fn float_substitutions(format: Float) -> Vec<Substitution> {
    let literal = |bits: u64| hex_literal(bits, format.bits());
    let sign = 1 << (format.bits() - 1);
    vec![
        substitute(if format.bits() >= 32 { "$REAL" } else { "$SMALL" }, format.name()),
        substitute("$RAW", if format == Float::F64 { "u64" } else { "u32" }),
        substitute("$BITS", format.bits()),
        substitute("$MANTISSA", format.mantissa_bits()),
        substitute("$BIAS", format.bias()),
        substitute("$SIGN", literal(sign)),
        // The implicit leading one, which is also the lowest bit of the exponent.
        substitute("$UNIT", literal(1 << format.mantissa_bits())),
        substitute("$LARGEST", literal(format.largest())),
        substitute("$INFINITY", literal(format.infinity().unwrap_or(0))),
        substitute("$NAN", literal(format.nan().unwrap_or(0))),
        substitute("$HAS_INFINITY", format.infinity().is_some()),
        substitute("$HAS_NAN", format.nan().is_some()),
        substitute("$HAS_NEGATIVE_ZERO", format.nan() != Some(sign)),
    ]
}
