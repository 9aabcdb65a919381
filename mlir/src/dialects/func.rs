//! The `func` dialect.

use super::prelude::*;

pub const FUNCTION: &str = "symbol signature { region }?";
pub const CALL: &str = "$callee ( $arguments ) : functional";

pub static OPS: &[OpDef] = &[
    declaration("func.func", "", FUNCTION),
    op("func.call", "arguments*", CALL, |cx, op| cx.call(op)),
    terminator("func.return"),
];
