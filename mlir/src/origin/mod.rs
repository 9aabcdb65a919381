//! Finds where an op came from, in IR that was printed with its locations.

mod debug_info;

/// How many aliases are followed. Real chains are a few long, and a cycle must end.
const MOST_ALIASES: usize = 32;

/// A position in the program that the IR was made from. It prints as `file:line:column`.
#[derive(Clone, Debug)]
pub struct Origin {
    pub file: String,
    /// Where the compiler ran, if it says so.
    pub directory: Option<String>,
    pub line: u32,
    pub column: Option<u32>,
    /// What the location calls the place, which is often a function's name.
    pub name: Option<String>,
}

impl Origin {
    /// The positions of the op or the argument that starts at byte `at`: its own, and then those of the calls that it was
    /// inlined at.
    pub fn chain(text: &str, at: usize) -> Vec<Origin> {
        let mut chain = debug_info::chain(text, at);
        if let Some(location) = text.get(at..).filter(|_| chain.is_empty()).and_then(trailing_location) {
            let mut aliases_left = MOST_ALIASES;
            add_positions(text, location, &mut aliases_left, &mut chain);
        }
        chain
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if let Some(column) = self.column {
            write!(f, ":{column}")?;
        }
        Ok(())
    }
}

/// The inside of the first `loc(…)` that is outside all brackets, before the op's last line ends.
fn trailing_location(text: &str) -> Option<&str> {
    let mut depth = 0i32;
    for (at, byte) in outside_strings(text) {
        match byte {
            b'(' if depth <= 0 && text[..at].ends_with(" loc") => return Some(parenthesised(&text[at..])),
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth -= 1,
            b'\n' if depth <= 0 => break,
            _ => {}
        }
    }
    None
}

/// What is between the `(` that `text` starts with and its `)`. It is empty if there is no `)`.
fn parenthesised(text: &str) -> &str {
    let mut depth = 0;
    for (at, byte) in outside_strings(text) {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return &text[1..at],
            b')' => depth -= 1,
            _ => {}
        }
    }
    ""
}

/// The bytes that are not inside a string. A string's opening quote is among them.
fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut inside = false;
    let mut escaped = false;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let outside = !inside;
        inside ^= byte == b'"' && !escaped;
        escaped = inside && byte == b'\\' && !escaped;
        outside
    })
}

/// Adds the positions in a location to `chain`. Of a fusion, only the first counts.
fn add_positions(text: &str, location: &str, aliases_left: &mut usize, chain: &mut Vec<Origin>) {
    let first = chain.len();
    let mut name = None;
    for (at, byte) in outside_strings(location) {
        match byte {
            b'"' => {
                let Some((string, rest)) = location[at + 1..].split_once('"') else { continue };
                match rest.strip_prefix(':') {
                    Some(numbers) => chain.extend(file_position(string, numbers)),
                    // A string that no position follows is a name.
                    None if chain.len() == first => name = Some(string.into()),
                    None => {}
                }
            }
            b'#' if let Some(aliased) = alias(text, &location[at + 1..], aliases_left) => {
                add_positions(text, aliased, aliases_left, chain);
            }
            _ => {}
        }
        if chain.len() > first && location.starts_with("fused") {
            break;
        }
    }
    if let Some(innermost) = chain.get_mut(first) {
        innermost.name = innermost.name.take().or(name);
    }
}

/// `numbers` starts with `line` or `line:column`.
fn file_position(file: &str, numbers: &str) -> Option<Origin> {
    let mut numbers = numbers.split(|c: char| !c.is_ascii_digit()).map_while(|digits| digits.parse().ok());
    let line = numbers.next().filter(|&line| line > 0)?;
    Some(Origin { file: file.into(), directory: None, line, column: numbers.next(), name: None })
}

/// The location of the alias whose name `reference` starts with.
fn alias<'a>(text: &'a str, reference: &str, aliases_left: &mut usize) -> Option<&'a str> {
    *aliases_left = aliases_left.checked_sub(1)?;
    let name = reference.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    let definition = format!("#{name} = loc");
    let rest = &text[text.find(&definition)? + definition.len()..];
    rest.starts_with('(').then(|| parenthesised(rest))
}

#[cfg(test)]
mod tests {
    fn of_op(text: &str, at: usize) -> Option<String> {
        super::Origin::chain(text, at).iter().map(ToString::to_string).reduce(|chain, next| chain + " " + &next)
    }

    #[test]
    fn follows_aliases_names_and_call_sites() {
        let text = "a.b { c.d loc(#loc1)\n} loc(#loc2)\ne.f\n\
            #loc1 = loc(\"x.py\":3:4 to :9)\n#loc2 = loc(callsite(\"f(\"(#loc1) at \"y.py\":1:1))\n";
        assert_eq!(of_op(text, 0).as_deref(), Some("x.py:3:4 y.py:1:1"));
        assert_eq!(of_op(text, text.find("c.d").unwrap()).as_deref(), Some("x.py:3:4"));
        assert_eq!(of_op(text, text.find("e.f").unwrap()), None);
        assert_eq!(of_op("a.b loc(#a)\n#a = loc(#a)", 0), None);
        assert_eq!(of_op("a.b loc(unknown)", 0), None);
    }
}
