//! Follows an LLVM instruction's `!dbg` through the module's debug information.

use super::{MOST_ALIASES, Origin};

/// The positions of the instruction that starts at byte `at`, innermost first.
pub fn chain(text: &str, at: usize) -> Vec<Origin> {
    let line = text.get(at..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let first = line.split_once(" !dbg ").and_then(|(_, reference)| node(text, reference));
    let locations = std::iter::successors(first, |location| node(text, field(location, "inlinedAt")?));
    locations.take(MOST_ALIASES).filter_map(|location| position(text, location)).collect()
}

/// The definition of the node whose number, such as `!12`, `reference` starts with.
fn node<'a>(text: &'a str, reference: &str) -> Option<&'a str> {
    let number = reference.strip_prefix('!')?.split(|c: char| !c.is_ascii_digit()).next()?;
    let start = memchr::memmem::rfind(text.as_bytes(), format!("!{number} = ").as_bytes())?;
    text[start..].lines().next()
}

/// What follows `name: ` in a node.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    ["(", ", "].iter().find_map(|before| node.split_once(&format!("{before}{name}: "))).map(|(_, rest)| rest)
}

fn number(node: &str, name: &str) -> Option<u32> {
    field(node, name)?.split([',', ')']).next()?.parse().ok()
}

fn string<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    field(node, name)?.split('"').nth(1)
}

/// A location has its file in its scope, and a function or a variable has its own.
fn position(text: &str, location: &str) -> Option<Origin> {
    let line = number(location, "line").filter(|&line| line > 0)?;
    let scope = if field(location, "file").is_some() { location } else { node(text, field(location, "scope")?)? };
    let file = node(text, field(scope, "file")?)?;
    Some(Origin {
        file: string(file, "filename")?.into(),
        directory: string(file, "directory").map(Into::into),
        line,
        column: number(location, "column"),
        name: None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn follows_inlined_at() {
        let text = "  ret void, !dbg !1\n!1 = !DILocation(line: 7, column: 3, scope: !2, inlinedAt: !11)\n\
            !2 = distinct !DISubprogram(name: \"f\", scope: !4, file: !3, line: 1)\n\
            !3 = !DIFile(filename: \"a.h\", directory: \".\")\n!4 = !DIFile(filename: \"k.cu\", directory: \".\")\n\
            !11 = distinct !DILocation(line: 20, scope: !12)\n!12 = distinct !DILexicalBlock(scope: !2, file: !4)\n";
        let chain: Vec<String> = super::chain(text, 2).iter().map(ToString::to_string).collect();
        assert_eq!(chain, ["a.h:7:3", "k.cu:20"]);
    }
}
