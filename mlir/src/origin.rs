//! Finds where an op came from, in IR that was printed with its locations.

/// How many aliases are followed. Real chains are a few long, and a cycle must end.
const MOST_ALIASES: usize = 32;

/// A position in the program that the IR was made from. It prints as `file:line:column`.
#[derive(Clone, Debug)]
pub struct Origin {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
    /// What the location calls the place, which is often a function's name.
    pub name: Option<String>,
}

impl Origin {
    /// That of the op or the argument that stands at byte `at`.
    pub fn of_op(text: &str, at: usize) -> Option<Origin> {
        position(text, trailing_location(text.get(at..)?)?, &mut { MOST_ALIASES })
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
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

fn parenthesised(text: &str) -> &str {
    let mut depth = 0;
    let close = outside_strings(text).find(|&(_, byte)| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    &text[1..close.map_or(1, |(at, _)| at)]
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

/// The first position in a location. For a call site or a fusion, that is the innermost or the first.
fn position(text: &str, location: &str, aliases_left: &mut usize) -> Option<Origin> {
    let mut name = None;
    let origin = outside_strings(location).find_map(|(at, byte)| match byte {
        b'"' => {
            let (file, rest) = location[at + 1..].split_once('"')?;
            let Some(place) = rest.strip_prefix(':') else {
                name = Some(file.into());
                return None;
            };
            let mut numbers = place.split(|c: char| !c.is_ascii_digit()).map_while(|digits| digits.parse().ok());
            Some(Origin {
                file: file.into(),
                line: numbers.next().filter(|&line| line > 0)?,
                column: numbers.next(),
                name: None,
            })
        }
        b'#' => {
            *aliases_left = aliases_left.checked_sub(1)?;
            let name = location[at + 1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
            let definition = format!("#{name} = loc");
            let rest = &text[text.find(&definition)? + definition.len()..];
            position(text, rest.starts_with('(').then(|| parenthesised(rest))?, aliases_left)
        }
        _ => None,
    })?;
    Some(Origin { name: origin.name.or(name), ..origin })
}

#[cfg(test)]
mod tests {
    fn of_op(text: &str, at: usize) -> Option<String> {
        super::Origin::of_op(text, at).map(|origin| origin.to_string())
    }

    #[test]
    fn follows_aliases_names_and_call_sites() {
        let text = "a.b { c.d loc(#loc1)\n} loc(#loc2)\ne.f\n\
            #loc1 = loc(\"x.py\":3:4 to :9)\n#loc2 = loc(callsite(\"f(\"(#loc1) at \"y.py\":1:1))\n";
        assert_eq!(of_op(text, 0).as_deref(), Some("x.py:3:4"));
        assert_eq!(of_op(text, text.find("c.d").unwrap()).as_deref(), Some("x.py:3:4"));
        assert_eq!(of_op(text, text.find("e.f").unwrap()), None);
        assert_eq!(of_op("a.b loc(#a)\n#a = loc(#a)", 0), None);
        assert_eq!(of_op("a.b loc(unknown)", 0), None);
    }
}
