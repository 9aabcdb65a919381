//! Which properties an op is known to have.

use super::OpSyntax;
use super::attribute::normalised;
use warpcheck_ir::{Error, Result};

/// A dialect, some of its ops, and properties that those have. The lists have spaces between their names, and a name that
/// ends in `*` stands for all that start so.
pub type PropertyRow = (&'static str, &'static str, &'static str);

/// Any op may have these.
const STRUCTURAL: &str = "operandSegmentSizes resultSegmentSizes sym_name sym_visibility";

/// The properties that `rows` give the op `name`. `None` if they say nothing of its dialect.
pub(super) fn of_op(rows: &[&[PropertyRow]], name: &str) -> Option<Vec<&'static str>> {
    let (dialect, name) = name.split_once('.')?;
    let mut rows = rows.iter().copied().flatten().filter(|row| row.0 == dialect).peekable();
    rows.peek()?;
    let own_rows = rows.filter(|(_, ops, _)| ops.split(' ').any(|pattern| matches(pattern, name)));
    let lists = own_rows.map(|&(_, _, properties)| properties);
    Some(lists.chain([STRUCTURAL]).flat_map(str::split_ascii_whitespace).collect())
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix),
        None => normalised(pattern).eq(normalised(name)),
    }
}

/// Refuses `name` unless it is among the `known` properties of the op.
pub(super) fn check(syntax: &OpSyntax, known: &[&str], name: &str) -> Result<()> {
    if known.iter().any(|pattern| matches(pattern, name)) {
        return Ok(());
    }
    Err(Error::unsupported(format!("warpcheck does not know the property `{name}` of `{}`", syntax.name)))
}
