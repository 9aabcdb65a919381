//! Words, numbers, strings and brackets.

use super::Parser;
use crate::limits::Limit;
use crate::syntax::{Name, dense};
use warpcheck_ir::{Error, Result, Span};

pub(super) fn starts_word(c: u8) -> bool {
    c.is_ascii_alphabetic() || c == b'_'
}

/// Says for each byte whether it is one of `members`.
const fn set_of(members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut i = 0;
    while i < members.len() {
        set[members[i] as usize] = true;
        i += 1;
    }
    set
}

static IN_WORDS: [bool; 256] = set_of(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$");
static BRACKET_OR_QUOTE_OR_SLASH: [bool; 256] = set_of(b"\"/()[]{}<>");

pub(super) fn continues_word(c: u8) -> bool {
    IN_WORDS[c as usize]
}

pub(super) fn span(start: usize, end: usize) -> Span {
    Span::new(start as u32, end as u32)
}

impl<'a> Parser<'a> {
    /// The byte at a position, or 0 past the end.
    pub(super) fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// The first byte of the next token.
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub(super) fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    pub(super) fn end_of_run(&self, at: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.as_bytes().get(at..).unwrap_or_default();
        at + rest.iter().position(|&c| !belongs(c)).unwrap_or(rest.len())
    }

    pub(super) fn end_of_line(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |length| at + length)
    }

    /// Where the first token at or after `at` starts.
    #[inline(always)]
    pub(super) fn next_token(&self, at: usize) -> usize {
        let at = at + usize::from(self.byte(at) == b' ');
        if matches!(self.byte(at), 0..=b' ' | b'/') { self.end_of_blanks(at) } else { at }
    }

    fn end_of_blanks(&self, mut at: usize) -> usize {
        loop {
            while self.text.as_bytes().get(at..at + 4) == Some(b"    ") {
                at += 4;
            }
            match self.byte(at) {
                b' ' | b'\n' | b'\t' | b'\r' => at += 1,
                b'/' if self.byte(at + 1) == b'/' => at = self.end_of_line(at),
                _ => return at,
            }
        }
    }

    /// Consumes the text up to `end`.
    #[inline(always)]
    pub(super) fn advance_to(&mut self, end: usize) {
        self.last_end = end;
        self.at = self.next_token(end);
    }

    /// Consumes the text up to `end`, and gives it.
    #[inline]
    pub(super) fn take_to(&mut self, end: usize) -> &'a str {
        let taken = &self.text[self.at..end];
        self.advance_to(end);
        taken
    }

    /// Whether the next token is on the line of the last one.
    pub fn on_same_line(&self) -> bool {
        !self.text.as_bytes()[self.last_end..self.at].contains(&b'\n')
    }

    /// Whether `token`, which is punctuation or a whole word, comes next.
    #[inline(always)]
    pub fn sees(&self, token: &str) -> bool {
        let token = token.as_bytes();
        self.peek() == token[0]
            && (token.len() == 1 || self.text.as_bytes()[self.at..].starts_with(token))
            && !(starts_word(token[0]) && continues_word(self.byte(self.at + token.len())))
    }

    /// Consumes `token` if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        if seen {
            self.advance_to(self.at + token.len());
        }
        seen
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Error {
        self.expected(&format!("`{token}`"))
    }

    /// An error at the next token, which is not `what` it should be.
    pub fn expected(&self, what: &str) -> Error {
        let Some(first) = self.text[self.at..].chars().next() else { return self.cut_off() };
        let end = self.end_of_run(self.at + first.len_utf8(), |c| first.is_ascii_graphic() && continues_word(c));
        let found: String = self.text[self.at..end].chars().take(40).collect();
        let error = Error::invalid(format!("expected {what}, found `{}`", found.escape_debug()));
        if self.on_same_line() || self.last_end == 0 {
            return error.at(span(self.at, end));
        }
        error.label(span(self.last_end, self.last_end), "after this").label(span(self.at, end), "")
    }

    pub(super) fn cut_off(&self) -> Error {
        let end = self.text.trim_end().len();
        Error::invalid("the text ends in the middle of an op: it was cut off")
            .at(span(self.text.floor_char_boundary(end.saturating_sub(1)), end))
    }

    /// The bare word that comes next.
    pub fn peek_word(&self) -> Option<&'a str> {
        starts_word(self.peek()).then(|| &self.text[self.at..self.end_of_run(self.at, continues_word)])
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let word = self.peek_word().ok_or_else(|| self.expected("a word"))?;
        Ok(self.take_to(self.at + word.len()))
    }

    /// Where a name that follows a `%`, `^`, `#`, `!` or `@` at `at` ends.
    pub(super) fn end_of_name(&self, at: usize) -> usize {
        let end = self.end_of_run(at + 1, |c| continues_word(c) || c == b'-');
        if self.byte(end - 1) == b'-' && self.byte(end) == b'>' { end - 1 } else { end }
    }

    pub(super) fn intern(&mut self, text: &'a str) -> Name {
        self.cache.names.entry(text).or_insert_with(|| text.into()).clone()
    }

    pub fn sees_number(&self) -> bool {
        self.byte(self.at + usize::from(self.peek() == b'-')).is_ascii_digit()
    }

    pub fn integer(&mut self) -> Result<i64> {
        let digits = self.at + usize::from(self.peek() == b'-');
        let end = if self.text[digits..].starts_with("0x") && self.byte(digits + 2).is_ascii_hexdigit() {
            self.end_of_run(digits + 2, |c| c.is_ascii_hexdigit())
        } else {
            self.end_of_run(digits, |c| c.is_ascii_digit())
        };
        match dense::integer(&self.text[self.at..end]) {
            Some(value) => {
                self.advance_to(end);
                Ok(value)
            }
            None if end == digits => Err(self.expected("an integer")),
            None => Err(Error::unsupported("this integer does not fit 64 bits").at(span(self.at, end))),
        }
    }

    /// Where the string that opens at `start` ends.
    pub(super) fn end_of_string(&self, start: usize) -> Result<usize> {
        let mut at = start + 1;
        loop {
            let rest = self.text.as_bytes().get(at..).unwrap_or_default();
            at += memchr::memchr3(b'"', b'\\', b'\n', rest).ok_or_else(|| self.cut_off())?;
            match self.byte(at) {
                b'"' => return Ok(at + 1),
                b'\\' => at += 2,
                _ if self.next_token(at) >= self.text.len() => return Err(self.cut_off()),
                _ => return Err(Error::invalid("this string does not end on its line").at(span(start, start + 1))),
            }
        }
    }

    /// The text between the quotes of a string, as it is written.
    pub(super) fn raw_string(&mut self) -> Result<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let quoted = self.take_to(self.end_of_string(self.at)?);
        Ok(&quoted[1..quoted.len() - 1])
    }

    pub fn string(&mut self) -> Result<Vec<u8>> {
        Ok(unescape(self.raw_string()?))
    }

    /// Where the bracket that opens at `start` closes. Angle brackets count only outside other ones.
    pub(super) fn end_of_brackets(&self, start: usize) -> Result<usize> {
        let mut angles = 0usize;
        let mut others = 0usize;
        let mut at = start;
        loop {
            at = self.end_of_run(at, |c| !BRACKET_OR_QUOTE_OR_SLASH[c as usize]);
            match self.byte(at) {
                b'"' => at = self.end_of_string(at)? - 1,
                b'/' if self.byte(at + 1) == b'/' => at = self.end_of_line(at),
                b'(' | b'[' | b'{' => others += 1,
                b')' | b']' | b'}' if others == 0 => {
                    return Err(Error::invalid("this bracket is never closed").at(span(start, start + 1)));
                }
                b')' | b']' | b'}' => others -= 1,
                b'<' if others == 0 => angles += 1,
                b'>' if others == 0 && self.byte(at - 1) != b'-' => angles -= 1,
                _ if at >= self.text.len() => return Err(self.cut_off()),
                _ => {}
            }
            at += 1;
            if angles == 0 && others == 0 {
                return Ok(at);
            }
        }
    }

    /// Consumes the bracket that comes next, with all that it holds.
    pub fn skip_brackets(&mut self) -> Result<&'a str> {
        if !matches!(self.peek(), b'(' | b'[' | b'{' | b'<') {
            return Err(self.expected("a bracket"));
        }
        Ok(self.take_to(self.end_of_brackets(self.at)?))
    }

    /// One or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between a pair of `brackets`, such as `"[]"`.
    pub fn list<T>(&mut self, brackets: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (open, close) = brackets.split_at(1);
        self.expect(open)?;
        let items = if self.sees(close) { Vec::new() } else { self.separated(item)? };
        self.expect(close)?;
        Ok(items)
    }

    /// Runs `parse` one level deeper.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= self.max_depth {
            return Err(Limit::Nesting.exceeded(self.max_depth).at(span(self.at, self.at)));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}

pub fn unescape(raw: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw.as_bytes();
    let digit = |c: &u8| char::from(*c).to_digit(16);
    loop {
        let (byte, length) = match rest {
            [] => return bytes,
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high << 4 | low) as u8, 3)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', other, ..] => (*other, 2),
            [plain, ..] => (*plain, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
