//! Splits a database script into tokens, so that strings, comments and quoted names are never statements.

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Standard,
    /// A backslash escapes within a string, `#` starts a comment, and ROLLBACK cannot be relied on.
    MySql,
    JavaScript,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// A string or a quoted name, without its quotes.
    Quoted(&'a str),
    /// A line for the client itself, such as `\c shop` or `.mode csv`.
    Directive(&'a str),
    Symbol(u8),
}

impl<'a> Token<'a> {
    /// Whether it is one of these keywords, in any letter case.
    pub fn is(self, keywords: &[&str]) -> bool {
        let Self::Word(word) = self else { return false };
        // This runs many times for each word, and the length settles most comparisons.
        for keyword in keywords {
            if keyword.len() == word.len() && keyword.eq_ignore_ascii_case(word) {
                return true;
            }
        }
        false
    }

    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Word(name) | Self::Quoted(name) => Some(name),
            _ => None,
        }
    }
}

pub fn tokens(script: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    let mut rest = script.trim_start_matches('\u{FEFF}');
    let mut previous = Token::Symbol(b';');
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_ascii_start();
            let (token, after) = next(rest, dialect, previous)?;
            rest = after;
            if let Some(token) = token {
                previous = token;
                return Some(token);
            }
        }
    })
}

/// The token at the start of `text`, or none for a comment, and what follows it.
fn next<'a>(text: &'a str, dialect: Dialect, previous: Token) -> Option<(Option<Token<'a>>, &'a str)> {
    let is_sql = dialect != Dialect::JavaScript;
    let starts_statement = matches!(previous, Token::Symbol(b';') | Token::Directive(_));
    let (token, rest) = match text.as_bytes() {
        [] => return None,
        [b'-', b'-', ..] if is_sql => return Some((None, until(text, "\n").1)),
        [b'#', ..] if dialect == Dialect::MySql => return Some((None, until(text, "\n").1)),
        [b'/', b'/', ..] if !is_sql => return Some((None, until(text, "\n").1)),
        // MySQL runs what is in a comment like `/*!40000 ... */`.
        [b'/', b'*', b'!', ..] if dialect == Dialect::MySql => {
            return Some((None, text[3..].trim_start_matches(|c: char| c.is_ascii_digit())));
        }
        [b'/', b'*', ..] => return Some((None, until(&text[2..], "*/").1)),
        [b'\'' | b'"' | b'`', ..] => quoted(text, dialect != Dialect::Standard || previous.is(&["e"])),
        [b'\\', b'g' | b'G', b' ' | b'\n', ..] => (Token::Symbol(b';'), &text[2..]),
        [first @ (b'\\' | b'.'), ..] if is_sql && (*first == b'\\' || starts_statement) => {
            let (line, rest) = text.split_at(text.find(['\n', ';']).unwrap_or(text.len()));
            (Token::Directive(line.trim_ascii_end()), rest)
        }
        [b'$', ..] if is_sql && text[1 + word_length(&text[1..])..].starts_with('$') => {
            let (tag, rest) = text.split_at(word_length(&text[1..]) + 2);
            // In MySQL, `$$` is the usual stand-in for a semicolon.
            let (body, after) = if dialect == Dialect::MySql { ("", rest) } else { until(rest, tag) };
            (if body.is_empty() { Token::Symbol(b';') } else { Token::Quoted(body) }, after)
        }
        [first, ..] => match text.split_at(word_length(text)) {
            ("", _) => (Token::Symbol(*first), &text[1..]),
            (word, rest) => (Token::Word(word), rest),
        },
    };
    Some((Some(token), rest))
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()).count()
}

fn until<'a>(text: &'a str, end: &str) -> (&'a str, &'a str) {
    text.split_once(end).unwrap_or((text, ""))
}

fn quoted(text: &str, backslash_escapes: bool) -> (Token<'_>, &str) {
    let bytes = text.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let closes = byte == bytes[0];
        if closes && bytes.get(at + 1) != Some(&byte) {
            return (Token::Quoted(&text[1..at]), &text[at + 1..]);
        }
        at += if closes || (backslash_escapes && byte == b'\\') { 2 } else { 1 };
    }
    (Token::Quoted(&text[1..]), "")
}
