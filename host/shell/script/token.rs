//! Splits code into names, strings and marks, leaving out comments and regular expressions.

use super::Language;
use crate::event::UNKNOWN;
use crate::shell::syntax::{Escapes, unescape};

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A string. Its interpolations, if it can have any, are still in it.
    Text {
        text: String,
        interpolates: bool,
    },
    /// Backticks in Ruby or Perl.
    Command(String),
    Mark(char),
}

pub fn tokens(code: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = code;
    let has_sigils = matches!(language, Language::Perl | Language::Ruby);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let skip_to = |end: &str| after.split_once(end).map_or("", |(_, rest)| rest);
        let starts_value =
            !matches!(tokens.last(), Some(Token::Name(_) | Token::Text { .. } | Token::Mark(')' | ']')));
        rest = match first {
            '/' if language == Language::JavaScript && after.starts_with('*') => skip_to("*/"),
            '/' | '#' if rest.starts_with(if language == Language::JavaScript { "//" } else { "#" }) => {
                &after[after.find('\n').unwrap_or(after.len())..]
            }
            '/' if language != Language::Python && starts_value => delimited(after, "/", true).1,
            '\'' | '"' | '`' => string(rest, "", language, &mut tokens),
            '%' if language == Language::Ruby && after.starts_with(['x', 'w', 'q', 'Q']) => {
                quote_like(&after[..1], &after[1..], &mut tokens).unwrap_or(after)
            }
            _ if first.is_alphanumeric() || first == '_' || first == '$' => {
                let end = after.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(after.len());
                let (name, after) = rest.split_at(first.len_utf8() + end);
                let is_prefix = name.len() <= 2 && name.chars().all(|c| "rRbBfFuU".contains(c));
                if language == Language::Python && is_prefix && after.starts_with(['\'', '"']) {
                    string(after, name, language, &mut tokens)
                } else if let Some(after) =
                    (language == Language::Perl).then(|| quote_like(name, after, &mut tokens)).flatten()
                {
                    after
                } else {
                    tokens.push(Token::Name(name));
                    after
                }
            }
            ':' if has_sigils && after.starts_with(':') => {
                tokens.push(Token::Mark(if language == Language::Perl { ' ' } else { '.' }));
                &after[1..]
            }
            _ => {
                tokens.extend((first == '\n' || !first.is_whitespace()).then_some(Token::Mark(first)));
                after
            }
        };
    }
    tokens
}

fn string<'a>(code: &'a str, prefix: &str, language: Language, tokens: &mut Vec<Token>) -> &'a str {
    let is_triple = language == Language::Python && (code.starts_with("\"\"\"") || code.starts_with("'''"));
    let (quote, inside) = code.split_at(if is_triple { 3 } else { 1 });
    let one_line = matches!(language, Language::Python | Language::JavaScript) && !is_triple && quote != "`";
    let (text, rest) = delimited(inside, quote, one_line);
    let interpolates = match language {
        Language::Python => prefix.contains(['f', 'F']),
        Language::JavaScript => quote == "`",
        Language::Ruby | Language::Perl => quote != "'",
    };
    let text = if prefix.contains(['r', 'R']) { text.to_owned() } else { unescape(text, Escapes::C) };
    let runs = quote == "`" && language != Language::JavaScript;
    tokens.push(if runs { Token::Command(text) } else { Token::Text { text, interpolates } });
    rest
}

/// Perl's `qx{...}` and `s/.../.../`, Ruby's `%x(...)`, and their like.
fn quote_like<'a>(operator: &str, code: &'a str, tokens: &mut Vec<Token>) -> Option<&'a str> {
    let open = code.get(..1).filter(|open| "([{/|!#".contains(open))?;
    let close = "([{".find(open).map_or(open, |at| &")]}"[at..=at]);
    let is_operator =
        matches!(operator, "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "tr" | "y" | "x" | "w" | "Q");
    let (text, rest) = is_operator.then(|| delimited(&code[1..], close, false))?;
    match operator {
        "qx" | "x" => tokens.push(Token::Command(text.to_owned())),
        "q" | "qq" | "Q" => tokens.push(Token::Text { text: text.to_owned(), interpolates: operator != "q" }),
        "qw" | "w" => {
            let word =
                |text: &str| [Token::Text { text: text.to_owned(), interpolates: false }, Token::Mark(',')];
            tokens.push(Token::Mark('['));
            tokens.extend(text.split_whitespace().flat_map(word));
            tokens.push(Token::Mark(']'));
        }
        "s" | "tr" | "y" => return Some(delimited(rest, close, false).1),
        _ => tokens.push(Token::Mark(UNKNOWN)),
    }
    Some(rest)
}

/// The text before the first `close` that no backslash escapes, and what follows it.
pub fn delimited<'a>(code: &'a str, close: &str, one_line: bool) -> (&'a str, &'a str) {
    let mut escaped = false;
    for (at, character) in code.char_indices() {
        if !escaped && code[at..].starts_with(close) {
            return (&code[..at], &code[at + close.len()..]);
        }
        if !escaped && one_line && character == '\n' {
            return code.split_at(at);
        }
        escaped = !escaped && character == '\\';
    }
    (code, "")
}
