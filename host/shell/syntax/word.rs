//! Splits the source text of a word or heredoc into quoted text, bare text and expansions.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::statement::run_parser;
use super::{
    Escapes, Node, Operation, Parameter, Part, Problems, Word, name_length, parse, too_deep, unescape,
};
use crate::shell::MAX_NESTING;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    Double,
    Heredoc,
}

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    problems: &'a mut Problems,
    /// Where substitutions end, by where they start, as far as that is known already.
    pub ends: BTreeMap<usize, usize>,
    /// How many more bytes may be parsed on trial, to find where the others end.
    trial_bytes: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, depth: usize, problems: &'a mut Problems) -> Self {
        Self { text, at: 0, depth, problems, ends: BTreeMap::new(), trial_bytes: 1024 + 16 * text.len() }
    }

    pub fn whole(mut self, quoting: Quoting) -> Word {
        self.until(quoting, b"")
    }

    /// Reads up to the first unquoted byte of `stops`, or to the end.
    fn until(&mut self, quoting: Quoting, stops: &[u8]) -> Word {
        let bare = quoting == Quoting::Bare;
        let mut word = Vec::new();
        while let Some(byte) = self.peek().filter(|byte| !stops.contains(byte)) {
            let start = self.at;
            self.at += 1;
            match byte {
                b'\\' => self.escape(quoting, stops, &mut word),
                b'$' => self.dollar(quoting, &mut word),
                b'`' => word.push(self.backticks(quoting)),
                b'\'' if bare => {
                    let length = self.rest().find('\'').unwrap_or(self.rest().len());
                    push_text(&mut word, self.take(length), true);
                    self.expect("'");
                }
                b'"' if quoting != Quoting::Heredoc => self.double_quoted(&mut word),
                b'<' | b'>' if bare && self.eat("(") => {
                    word.push(Part::Process { body: Rc::new(self.substitution()), is_input: byte == b'<' });
                }
                _ => {
                    let ends_run = |byte: &u8| {
                        matches!(
                            byte,
                            b'\\' | b'$' | b'`' | b'\'' | b'"' | b'<' | b'>' | b'}' | b']' | b'/' | b':'
                        )
                    };
                    let rest = &self.text.as_bytes()[self.at..];
                    self.at += rest.iter().position(ends_run).unwrap_or(rest.len());
                    push_text(&mut word, &self.text[start..self.at], !bare);
                }
            }
        }
        word
    }

    fn escape(&mut self, quoting: Quoting, stops: &[u8], word: &mut Word) {
        let escapes = |byte: u8| {
            quoting == Quoting::Bare
                || b"$`\\".contains(&byte)
                || stops.contains(&byte)
                || (byte == b'"' && quoting == Quoting::Double)
        };
        match self.rest().chars().next() {
            Some('\n') => self.at += 1,
            Some(next) if self.peek().is_some_and(escapes) => {
                push_text(word, self.take(next.len_utf8()), true)
            }
            _ => push_text(word, "\\", true),
        }
    }

    fn double_quoted(&mut self, word: &mut Word) {
        let inner = self.until(Quoting::Double, b"\"");
        if inner.is_empty() {
            push_text(word, "", true);
        }
        word.extend(inner);
        self.expect("\"");
    }

    fn dollar(&mut self, quoting: Quoting, word: &mut Word) {
        let quoted = quoting != Quoting::Bare;
        while self.eat("\\\n") {}
        if !quoted && self.eat("'") {
            let text = unescape(self.escaped_until(b'\''), Escapes::C);
            push_text(word, text.split('\0').next().unwrap_or_default(), true);
        } else if !quoted && self.eat("\"") {
            self.double_quoted(word);
        } else if let Some(expression) = self.arithmetic() {
            word.push(Part::Arithmetic(expression));
        } else if self.eat("(") {
            word.push(Part::Substitution { body: Box::new(self.substitution()), quoted });
        } else if self.eat("{") {
            if let Some(parameter) = self.deeper(|scanner| scanner.braced(quoted)) {
                word.push(Part::Parameter { parameter: Box::new(parameter), quoted });
            }
        } else {
            match self.name(1) {
                "" => push_text(word, "$", quoted),
                name => {
                    let parameter =
                        Parameter { name: name.to_owned(), index: None, operation: Operation::Value };
                    word.push(Part::Parameter { parameter: Box::new(parameter), quoted });
                }
            }
        }
    }

    fn name(&mut self, most_digits: usize) -> &'a str {
        let length = match self.peek() {
            Some(b'0'..=b'9') => self.rest().bytes().take(most_digits).take_while(u8::is_ascii_digit).count(),
            Some(b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => 1,
            _ => name_length(self.rest()),
        };
        self.take(length)
    }

    /// What follows `${`.
    fn braced(&mut self, quoted: bool) -> Parameter {
        let has_prefix = !self.rest().get(1..).is_some_and(|after| after.starts_with('}'));
        let length = has_prefix && self.eat("#");
        let indirect = has_prefix && !length && self.eat("!");
        let name = self.name(usize::MAX).to_owned();
        let index = self.eat("[").then(|| {
            let index = self.until(Quoting::Bare, b"]}");
            self.eat("]");
            index
        });
        let operation = match self.operation(quoted) {
            Operation::Value if length => Operation::Length,
            Operation::Value if indirect => Operation::Indirect,
            Operation::Default { word, .. } if indirect => Operation::Other(word),
            operation => operation,
        };
        self.expect("}");
        Parameter { name, index, operation }
    }

    fn operation(&mut self, quoted: bool) -> Operation {
        let colon = self.eat(":");
        match self.peek() {
            Some(sign @ (b'-' | b'=' | b'+' | b'?')) => {
                self.at += 1;
                let word = self.until(if quoted { Quoting::Double } else { Quoting::Bare }, b"}");
                Operation::Default { sign, colon, word }
            }
            _ if colon => {
                let offset = self.until(Quoting::Bare, b":}");
                Operation::Slice { offset, length: self.eat(":").then(|| self.until(Quoting::Bare, b"}")) }
            }
            Some(b'}') | None => Operation::Value,
            Some(sign @ (b'#' | b'%')) => {
                let first = self.take(1);
                let longest = self.eat(first);
                Operation::Trim { suffix: sign == b'%', longest, pattern: self.until(Quoting::Bare, b"}") }
            }
            Some(b'/') => {
                self.at += 1;
                let all = self.eat("/");
                let pattern = self.until(Quoting::Bare, b"/}");
                self.eat("/");
                Operation::Replace { all, pattern, with: self.until(Quoting::Bare, b"}") }
            }
            _ if self.rest().starts_with("^^}") || self.rest().starts_with(",,}") => {
                Operation::Case { upper: self.take(2) == "^^" }
            }
            _ => Operation::Other(self.until(Quoting::Bare, b"}")),
        }
    }

    /// What follows `$`, if that is `((...))` or `[...]` and not a subshell in a substitution.
    fn arithmetic(&mut self) -> Option<Word> {
        let (open, close, end) = match self.rest().as_bytes() {
            [b'(', b'(', ..] => (b'(', b')', "))"),
            [b'[', ..] => (b'[', b']', "]"),
            _ => return None,
        };
        let inside = &self.rest()[end.len()..];
        let mut level = 1;
        let closing = inside.bytes().take(self.trial_bytes).position(|byte| {
            level += i32::from(byte == open) - i32::from(byte == close);
            level == 0
        });
        self.trial_bytes = self.trial_bytes.saturating_sub(closing.unwrap_or(inside.len()));
        let length = closing.filter(|length| inside[*length..].starts_with(end))?;
        self.at += length + 2 * end.len();
        self.deeper(|outer| {
            Scanner::new(&inside[..length], outer.depth, outer.problems).whole(Quoting::Heredoc)
        })
    }

    /// What follows `$(`, `<(` or `>(`.
    fn substitution(&mut self) -> Node {
        let known =
            self.ends.get(&(self.at - 2)).and_then(|end| self.text.get(self.at..*end)?.strip_suffix(')'));
        let length = known.map(str::len).or_else(|| self.find_closing()).unwrap_or(self.rest().len());
        let body = self.take(length);
        self.expect(")");
        parse(body, self.depth + 1, self.problems)
    }

    /// The first `)` that completes a subshell. Earlier ones are quoted, paired or in a `case`.
    fn find_closing(&mut self) -> Option<usize> {
        let rest = self.rest();
        for length in memchr::memchr_iter(b')', rest.as_bytes()) {
            self.trial_bytes = self.trial_bytes.checked_sub(length)?;
            if run_parser(&format!("( :\n{})", &rest[..length]), self.depth).is_ok() {
                return Some(length);
            }
        }
        None
    }

    fn backticks(&mut self, quoting: Quoting) -> Part {
        let mut code = String::new();
        let mut characters = self.escaped_until(b'`').chars().peekable();
        while let Some(character) = characters.next() {
            let escaped =
                |next: &char| "$`\\".contains(*next) || (*next == '"' && quoting == Quoting::Double);
            code.push(characters.next_if(|next| character == '\\' && escaped(next)).unwrap_or(character));
        }
        let body = Box::new(parse(&code, self.depth + 1, self.problems));
        Part::Substitution { body, quoted: quoting != Quoting::Bare }
    }

    /// The text before the first `end` that no backslash escapes. Moves past both.
    fn escaped_until(&mut self, end: u8) -> &'a str {
        let mut escaped = false;
        let length = self.rest().bytes().position(|byte| {
            let found = byte == end && !escaped;
            escaped = byte == b'\\' && !escaped;
            found
        });
        self.problems.malformed |= length.is_none();
        let text = self.take(length.unwrap_or(self.rest().len()));
        self.at += usize::from(length.is_some());
        text
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            self.problems.limit = Some(too_deep());
            self.at = self.text.len();
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn expect(&mut self, expected: &str) {
        self.problems.malformed |= !self.eat(expected);
    }
}

fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => word.push(Part::Quoted(text.to_owned())),
        (_, false) => word.push(Part::Bare(text.to_owned())),
    }
}
