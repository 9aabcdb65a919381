//! The tokens of LLVM IR.

use warpcheck_ir::{Error, Result, Span};

/// A position in the text. Between calls it stands at the start of a token.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the last token ended.
    pub last_end: usize,
    /// Whether the next token is the first of its line.
    pub starts_line: bool,
}

/// The name of a value, a block or a global, without its sigil and its quotes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identifier<'a> {
    Number(u32),
    Name(&'a str),
}

const IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+');
        byte += 1;
    }
    table
};

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Scanner<'a> {
        let mut scanner = Scanner { text, at, last_end: at, starts_line: true };
        scanner.advance_to(at);
        scanner
    }

    fn byte_at(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    pub fn peek(&self) -> u8 {
        self.byte_at(self.at)
    }

    pub fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The next byte, or 0 if the line has no more tokens.
    pub fn peek_on_line(&self) -> u8 {
        if self.starts_line { 0 } else { self.peek() }
    }

    /// Ends a token at `end`, and skips the white space and the comments after it.
    fn advance_to(&mut self, end: usize) {
        self.last_end = end;
        self.starts_line = false;
        let mut at = end;
        loop {
            match self.byte_at(at) {
                b' ' | b'\t' | b'\r' => at += 1,
                b'\n' => {
                    self.starts_line = true;
                    at += 1;
                }
                b';' => at = self.line_end(at),
                b'/' if self.byte_at(at + 1) == b'*' => {
                    at = self.text[at + 2..].find("*/").map_or(self.text.len(), |length| at + length + 4);
                }
                // A no-break space, as web pages have them.
                0xC2 if self.byte_at(at + 1) == 0xA0 => at += 2,
                _ => break,
            }
        }
        self.at = at;
    }

    pub fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[from..]).map_or(self.text.len(), |length| from + length)
    }

    pub fn skip_line(&mut self) {
        self.advance_to(self.line_end(self.at));
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == byte;
        if is_there {
            self.advance_to(self.at + 1);
        }
        is_there
    }

    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    fn word_from(&self, start: usize) -> &'a str {
        let length = self.text.as_bytes()[start..].iter().take_while(|&&byte| IS_WORD[byte as usize]).count();
        &self.text[start..start + length]
    }

    /// The keyword or the number that comes next. It is empty if something else does.
    pub fn peek_word(&self) -> &'a str {
        self.word_from(self.at)
    }

    /// Moves past `word`, which [`Scanner::peek_word`] gave.
    pub fn take(&mut self, word: &str) {
        self.advance_to(self.at + word.len());
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected("a word"));
        }
        self.take(word);
        Ok(word)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let rest = &self.text.as_bytes()[self.at..];
        let is_there = rest.starts_with(word.as_bytes()) && !IS_WORD[self.byte_at(self.at + word.len()) as usize];
        if is_there {
            self.take(word);
        }
        is_there
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let word = self.peek_word();
        let number = word.parse().map_err(|_| self.expected("a number"))?;
        self.take(word);
        Ok(number)
    }

    /// `(N)`.
    pub fn number_in_brackets<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')')?;
        Ok(number)
    }

    /// What stands between two quotes, with its escapes.
    pub fn string(&mut self) -> Result<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.at + 1;
        let length = memchr::memchr(b'"', &self.text.as_bytes()[start..]);
        let end = start + length.ok_or_else(|| self.error("this string has no end"))?;
        self.advance_to(end + 1);
        Ok(&self.text[start..end])
    }

    /// A name after its `sigil`.
    pub fn name(&mut self, sigil: u8) -> Result<&'a str> {
        if self.peek() != sigil {
            return Err(self.expected(&format!("a name with `{}`", sigil as char)));
        }
        self.at += 1;
        self.bare_name()
    }

    pub fn bare_name(&mut self) -> Result<&'a str> {
        if self.peek() == b'"' { self.string() } else { self.word() }
    }

    /// The name of a value or a block, with its `%`.
    pub fn local(&mut self) -> Result<Identifier<'a>> {
        self.name(b'%').map(Identifier::of)
    }

    /// Skips brackets and all that they hold, if any come next on this line.
    pub fn skip_brackets(&mut self) -> Result<()> {
        if !matches!(self.peek_on_line(), b'(' | b'[' | b'{') {
            return Ok(());
        }
        let mut depth = 0;
        let mut in_string = false;
        for (at, &byte) in self.text.as_bytes().iter().enumerate().skip(self.at) {
            match byte {
                b'"' => in_string = !in_string,
                b'(' | b'[' | b'{' if !in_string => depth += 1,
                b')' | b']' | b'}' if !in_string => depth -= 1,
                b'\n' => break,
                _ => {}
            }
            if depth == 0 {
                self.advance_to(at + 1);
                return Ok(());
            }
        }
        Err(self.error("this bracket is not closed"))
    }

    /// From `start` to the end of the last token.
    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start as u32, self.last_end.max(start) as u32)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        let end = self.text.ceil_char_boundary(self.at + self.peek_word().len().max(1));
        Error::invalid(message).at(Span::new(self.at as u32, end as u32))
    }

    pub fn expected(&self, what: &str) -> Error {
        if self.at_end() {
            return self.error(format!("the file ends where {what} should come")).hint("it may be cut off");
        }
        self.error(format!("expected {what}"))
    }
}

impl<'a> Identifier<'a> {
    pub fn of(name: &'a str) -> Identifier<'a> {
        name.parse().map_or(Identifier::Name(name), Identifier::Number)
    }
}

/// The bytes of a string, in which `\\` is a backslash and `\XX` a byte in hexadecimal.
pub fn unescape(string: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(string.len());
    let mut rest = string.as_bytes();
    while let Some((&first, after)) = rest.split_first() {
        rest = after;
        let mut escaped = [first];
        if first == b'\\' && after.first() == Some(&b'\\') {
            rest = &after[1..];
        } else if first == b'\\' && after.len() >= 2 && const_hex::decode_to_slice(&after[..2], &mut escaped).is_ok() {
            rest = &after[2..];
        }
        bytes.push(escaped[0]);
    }
    bytes
}
