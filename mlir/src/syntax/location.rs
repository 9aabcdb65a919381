//! Reads where an op came from out of its `loc(…)`.

use super::parse::unescape;
use crate::Module;
use warpcheck_ir::Span;

/// A position in the program that the IR was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The name that the location gives to the place, which is often a function's.
    pub function: Option<String>,
}

impl Module<'_> {
    /// The first position that the location at `span` names. Of a call site, that is the callee's.
    pub(crate) fn origin_at(&self, span: Span) -> Option<Origin> {
        let (mut pending, mut function) = (vec![self.slice(span)], None);
        // Aliases may refer to each other in a circle.
        for _ in 0..1000 {
            let text = pending.pop()?;
            let Some(start) = text.find(['"', '#']) else { continue };
            if text[start..].starts_with('#') {
                let length = text[start + 1..].find(|c: char| !c.is_alphanumeric() && c != '_')?;
                let (alias, rest) = text[start..].split_at(length + 1);
                pending.push(rest);
                pending.extend(self.tree.locations.get(alias).map(|&span| self.slice(span)));
                continue;
            }
            let (name, rest) = text[start + 1..].split_once('"')?;
            let name = String::from_utf8_lossy(&unescape(name)).into_owned();
            if let Some(numbers) = rest.strip_prefix(':') {
                let mut numbers = numbers.split(|c: char| !c.is_ascii_digit()).map_while(|digits| digits.parse().ok());
                return Some(Origin {
                    file: name,
                    line: numbers.next()?,
                    column: numbers.next().unwrap_or(0),
                    function,
                });
            }
            function = Some(name);
            pending.push(rest);
        }
        None
    }
}
