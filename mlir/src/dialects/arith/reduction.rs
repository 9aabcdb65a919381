//! The kinds of reductions and of atomics, and their identity elements.

use crate::dialects::prelude::*;
use Binary::*;

/// The op that the combining kind `name` stands for on elements of type `ty`.
pub fn combiner(name: &str, ty: ir::Type) -> Result<Binary> {
    let op = match name {
        "add" if ty.is_float() => FAdd,
        "mul" if ty.is_float() => FMul,
        "add" => Add,
        "mul" => Mul,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        "minsi" => MinS,
        "maxsi" => MaxS,
        "minui" => MinU,
        "maxui" => MaxU,
        "minnumf" => MinNum,
        "maxnumf" => MaxNum,
        "minimumf" | "minf" => Minimum,
        "maximumf" | "maxf" => Maximum,
        _ => return Err(Error::invalid(format!("`{name}` is not a kind of reduction"))),
    };
    if op.is_float() == ty.is_float() { Ok(op) } else { Err(Error::invalid(format!("`{name}` cannot reduce `{ty}`"))) }
}

/// The op that a kind of atomic or of reduction combines values of type `ty` with. `assign` has none.
pub fn atomic_kind(op: &Operation, kind: &Attr, ty: ir::Type) -> Result<Option<Binary>> {
    /// Each kind, with its number from LLVM 22 on and its number before.
    const KINDS: [(&str, Option<Binary>, [i64; 2]); 18] = [
        ("addf", Some(FAdd), [0, 0]),
        ("addi", Some(Add), [1, 1]),
        ("andi", Some(And), [2, 12]),
        ("assign", None, [3, 2]),
        ("maximumf", Some(Maximum), [4, 3]),
        ("maxf", Some(Maximum), [4, 3]),
        ("maxnumf", Some(MaxNum), [5, 13]),
        ("maxs", Some(MaxS), [6, 4]),
        ("maxu", Some(MaxU), [7, 5]),
        ("minimumf", Some(Minimum), [8, 6]),
        ("minf", Some(Minimum), [8, 6]),
        ("minnumf", Some(MinNum), [9, 14]),
        ("mins", Some(MinS), [10, 7]),
        ("minu", Some(MinU), [11, 8]),
        ("mulf", Some(FMul), [12, 9]),
        ("muli", Some(Mul), [13, 10]),
        ("ori", Some(Or), [14, 11]),
        ("xori", Some(Xor), [15, 15]),
    ];
    let mut candidates = KINDS.iter().filter(|(name, binary, numbers)| {
        let is_named = kind.keyword() == Some(name) || kind.int().is_some_and(|number| numbers.contains(&number));
        is_named && binary.is_none_or(|binary| binary.is_float() == ty.is_float())
    });
    let &(name, binary, _) = candidates.next().ok_or_else(|| op.invalid(format!("has no such kind for `{ty}`")))?;
    match candidates.find(|&&(_, other, _)| other != binary) {
        Some((other, ..)) => Err(op
            .unsupported(format!("with a number for its kind, which is `{name}` or `{other}` by the version of LLVM"))
            .hint("print the op in its custom form")),
        None => Ok(binary),
    }
}

/// The identity element of `op`.
pub fn identity(b: &mut Builder, op: Binary, ty: ir::Type) -> Value {
    match op {
        Mul | FMul => b.number(ty, 1.0),
        And | MinU => b.int(ty, -1),
        MinS => b.constant(ty, ty.mask() >> 1),
        MaxS => b.constant(ty, 1 << (ty.bits() - 1)),
        Minimum => b.number(ty, f64::INFINITY),
        Maximum => b.number(ty, f64::NEG_INFINITY),
        MinNum | MaxNum => b.number(ty, f64::NAN),
        _ => b.constant(ty, 0),
    }
}
