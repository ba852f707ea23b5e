//! Works out the simple expressions that name a path or a command, and finds the calls given them.

use std::collections::BTreeMap;

use super::calls::{Effect, effect};
use super::token::Token;
use super::{Found, Language};
use crate::event::{UNKNOWN, path};
use crate::shell::text::{Text, UNKNOWN_TEXT};

/// An expression is read for at most this many tokens, which keeps the whole reading linear.
const MAX_TOKENS: usize = 128;
const MAX_DEPTH: usize = 8;

/// A longer value of a name is unknown.
const MAX_NAMED_BYTES: usize = 4096;

#[derive(Debug, Clone)]
pub enum Item {
    Text(String),
    List(Vec<Item>),
    /// Keyword arguments and options.
    Other,
}

impl Item {
    fn unknown() -> Self {
        Self::Text(UNKNOWN_TEXT.to_owned())
    }

    fn as_str(&self) -> &str {
        if let Self::Text(text) = self { text } else { UNKNOWN_TEXT }
    }

    pub fn text(&self) -> Text {
        self.as_str().into()
    }

    pub fn words(&self) -> Vec<Text> {
        match self {
            Self::Text(_) => vec![self.text()],
            Self::List(items) => items.iter().map(Self::text).collect(),
            Self::Other => Vec::new(),
        }
    }

    pub fn size(&self) -> usize {
        if let Self::List(items) = self { items.iter().map(Self::size).sum() } else { self.as_str().len() }
    }
}

#[derive(Clone)]
pub struct Cursor<'a> {
    before: &'a [Token<'a>],
    tokens: &'a [Token<'a>],
    /// The values of names, and of environment variables as `env NAME`.
    names: &'a BTreeMap<String, Item>,
    language: Language,
    cwd: &'a str,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(
        all: &'a [Token],
        at: usize,
        names: &'a BTreeMap<String, Item>,
        language: Language,
        cwd: &'a str,
    ) -> Self {
        let tokens = &all[at..all.len().min(at + MAX_TOKENS)];
        Self { before: &all[at.saturating_sub(MAX_TOKENS)..at], tokens, names, language, cwd, depth: 0 }
    }

    /// `name = value`, `with value as name` or `for name in value`, if one starts here.
    pub fn assignment(mut self) -> Option<(String, Item)> {
        let (name, value) = match (self.before.last(), self.tokens) {
            (Some(Token::Mark('.' | '(' | ',')), _) | (_, [_, _, Token::Mark('=' | '>' | '~'), ..]) => {
                return None;
            }
            (_, [Token::Name(name), Token::Mark('='), rest @ ..]) => {
                self.tokens = rest;
                (name, self.expression())
            }
            (_, [Token::Name("with"), rest @ ..]) => {
                self.tokens = rest;
                let value = self.expression();
                let [Token::Name("as"), Token::Name(name), ..] = self.tokens else { return None };
                (name, value)
            }
            (_, [Token::Name("for"), Token::Name(name), Token::Name("in"), rest @ ..])
            | (Some(Token::Name("const" | "let")), [Token::Name(name), Token::Name("of"), rest @ ..]) => {
                self.tokens = rest;
                (
                    name,
                    Some(self.expression())
                        .filter(|it| matches!(it, Item::List(_)))
                        .unwrap_or_else(Item::unknown),
                )
            }
            _ => return None,
        };
        Some(((*name).to_owned(), if value.size() > MAX_NAMED_BYTES { Item::unknown() } else { value }))
    }

    /// The call that starts here, if it is one of the table's.
    pub fn effectful_call(&mut self) -> Option<Found> {
        let name = match self.tokens.split_off_first()? {
            Token::Name(name) => name,
            Token::Command(code) => {
                return Some(Found {
                    effect: Effect::Run,
                    arguments: vec![self.interpolate(code)],
                    recursive: false,
                });
            }
            _ => return None,
        };
        let owner = match self.before {
            [.., Token::Name("def" | "function" | "sub")] => return None,
            [
                ..,
                Token::Name("require" | "__import__"),
                Token::Mark('('),
                Token::Text { text, .. },
                Token::Mark(')'),
                Token::Mark('.'),
            ] => text.trim_start_matches("node:"),
            [.., Token::Name(owner), Token::Mark('.')] if !self.names.contains_key(*owner) => owner,
            [.., Token::Name(owner @ ("cp" | "child_process")), Token::Mark('.')] => owner,
            [.., Token::Mark('.')] => "path",
            _ => "",
        };
        let (effect, recursive) = effect(self.language, owner, name)?;
        let start = self.tokens;
        let mut arguments = match self.eat('(') {
            true => self.items(')'),
            false if matches!(self.language, Language::Perl | Language::Ruby) => self.items(';'),
            false => return None,
        };
        if owner == "path" && self.language == Language::Python {
            arguments.insert(0, self.receiver());
        }
        if self.language == Language::Perl && effect == Effect::Open {
            arguments = perl_open(&arguments);
        }
        let read = &start[..start.len() - self.tokens.len()];
        let asked =
            read.windows(3).any(|it| matches!(it, [Token::Name("recursive"), _, Token::Name("true")]));
        (!arguments.is_empty()).then_some(Found { effect, arguments, recursive: recursive || asked })
    }

    /// The value whose method is being called.
    fn receiver(&self) -> Item {
        let before = &self.before[..self.before.len() - 1];
        let mut level = 0;
        let outside = before.iter().rposition(|token| {
            level += i32::from(*token == Token::Mark(')')) - i32::from(*token == Token::Mark('('));
            let continues = matches!(token, Token::Name(name) if !matches!(*name, "with" | "in" | "return"));
            level < 0 || (level == 0 && !continues && !matches!(token, Token::Mark('.' | '(')))
        });
        Self { tokens: &before[outside.map_or(0, |at| at + 1)..], ..self.clone() }.expression()
    }

    /// The comma-separated items up to `close`.
    fn items(&mut self, close: char) -> Vec<Item> {
        let mut items = Vec::new();
        loop {
            while close != ';' && self.eat('\n') {}
            if self.tokens.is_empty() || self.eat(close) {
                return items;
            }
            let keyword = match self.tokens {
                [Token::Name(keyword), Token::Mark('=' | ':'), rest @ ..] => Some((*keyword, rest)),
                _ => None,
            };
            self.tokens = keyword.map_or(self.tokens, |(_, rest)| rest);
            let item = self.expression();
            let is_whole = self.skip_item(close);
            items.push(match keyword {
                Some((keyword, _)) if !matches!(keyword, "args" | "path" | "file" | "mode") => Item::Other,
                _ if is_whole => item,
                _ => Item::unknown(),
            });
            if !self.eat(',') {
                self.eat(close);
                return items;
            }
        }
    }

    /// Moves to the end of the item. Returns whether it was there already.
    fn skip_item(&mut self, close: char) -> bool {
        let mut level = 0;
        let end = self.tokens.iter().position(|token| {
            level += match token {
                Token::Mark('(' | '[' | '{') => 1,
                Token::Mark(')' | ']' | '}') => -1,
                _ => 0,
            };
            let ends_statement =
                matches!(token, Token::Mark(';' | '\n') | Token::Name("or" | "if" | "unless"));
            level < 0 || (level == 0 && (*token == Token::Mark(',') || (close == ';' && ends_statement)))
        });
        let skipped = self.tokens.split_off(..end.unwrap_or(self.tokens.len())).unwrap_or_default();
        skipped.iter().all(|token| *token == Token::Mark('\n'))
    }

    fn expression(&mut self) -> Item {
        if self.depth >= MAX_DEPTH {
            return Item::unknown();
        }
        self.depth += 1;
        let mut value = self.operand();
        loop {
            value = if self.eat('+') || (self.language == Language::Perl && self.eat('.')) {
                match (value, self.operand()) {
                    (Item::List(head), tail) => Item::List(
                        [head, tail.words().iter().map(|it| Item::Text(it.to_string())).collect()].concat(),
                    ),
                    (head, tail) => Item::Text([head.as_str(), tail.as_str()].concat()),
                }
            } else if self.eat('/') {
                joined(&[value, self.operand()], true)
            } else if self.eat('%') {
                self.operand();
                Item::Text(value.as_str().replace("%s", UNKNOWN_TEXT).replace("%d", UNKNOWN_TEXT))
            } else {
                break;
            };
        }
        self.depth -= 1;
        value
    }

    /// A literal or a name, with the members and calls that follow it.
    fn operand(&mut self) -> Item {
        let (mut value, mut name) = match self.tokens.first() {
            Some(Token::Mark(',' | ')' | ']' | '}')) | None => return Item::unknown(),
            Some(_) => match self.tokens.split_off_first() {
                Some(Token::Text { text, interpolates: true }) => (self.interpolate(text), ""),
                Some(Token::Text { text, .. }) => (Item::Text(text.clone()), ""),
                Some(Token::Name(name)) => (self.named(name), *name),
                Some(Token::Mark('[')) => (Item::List(self.items(']')), ""),
                Some(Token::Mark('(')) => match self.items(')') {
                    items if items.len() == 1 => (items[0].clone(), ""),
                    items => (Item::List(items), ""),
                },
                Some(Token::Mark('{')) => {
                    self.items('}');
                    (Item::Other, "")
                }
                _ => (Item::unknown(), ""),
            },
        };
        let mut receiver = Item::unknown();
        loop {
            let is_environment = matches!(name, "environ" | "env" | "ENV" | "$ENV");
            match self.tokens {
                [Token::Mark('.'), Token::Name(member), rest @ ..] if self.language != Language::Perl => {
                    self.tokens = rest;
                    receiver = value;
                    value = match *member {
                        _ if is_environment => self.environment(member),
                        "name" => receiver.clone(),
                        "parent" => joined(&[receiver.clone(), Item::Text("..".to_owned())], true),
                        "home" | "pwd" => self.call(member, &receiver, &[]),
                        _ => Item::unknown(),
                    };
                    name =
                        if is_environment && matches!(*member, "get" | "fetch") { "getenv" } else { member };
                }
                [Token::Mark('[' | '{'), key, Token::Mark(']' | '}'), rest @ ..] => {
                    self.tokens = rest;
                    value = match key {
                        Token::Text { text, .. } if is_environment => self.environment(text),
                        Token::Name(key) if name == "$ENV" => self.environment(key),
                        _ => Item::unknown(),
                    };
                }
                [Token::Mark('('), rest @ ..] => {
                    self.tokens = rest;
                    let arguments = self.items(')');
                    value = self.call(name, &receiver, &arguments);
                }
                _ => return value,
            }
        }
    }

    /// The result of the calls that only build a path or a command.
    fn call(&self, name: &str, receiver: &Item, arguments: &[Item]) -> Item {
        let subject = arguments.first().unwrap_or(receiver);
        match name {
            "home" | "homedir" => self.environment("HOME"),
            "getenv" => self.environment(subject.as_str()),
            "cwd" | "getcwd" | "pwd" => Item::Text(self.cwd.to_owned()),
            "gettempdir" | "tmpdir" => self.environment("TMPDIR"),
            "mkdtemp" | "mktmpdir" | "TemporaryDirectory" | "NamedTemporaryFile" | "tempdir"
            | "mkdtempSync" => {
                let temp = format!("{}/", self.environment("TMPDIR").as_str());
                Item::Text(format!(
                    "{}{UNKNOWN}",
                    if name == "mkdtempSync" { subject.as_str() } else { &temp }
                ))
            }
            "expanduser" | "expand_path" | "glob" => match subject.as_str().strip_prefix('~') {
                Some(rest) => Item::Text(format!("{}{rest}", self.environment("HOME").as_str())),
                None if name == "glob" => Item::unknown(),
                None => subject.clone(),
            },
            "Path" if arguments.is_empty() => Item::Text(".".to_owned()),
            "join" if !matches!(arguments, [Item::List(_)]) => {
                joined(arguments, self.language == Language::Python)
            }
            "Path" | "resolve" if !arguments.is_empty() => joined(arguments, true),
            "joinpath" => joined(&[std::slice::from_ref(receiver), arguments].concat(), true),
            "str" | "abspath" | "realpath" | "normpath" | "resolve" | "absolute" | "strip" => subject.clone(),
            "split" => {
                Item::List(subject.as_str().split_whitespace().map(|it| Item::Text(it.to_owned())).collect())
            }
            "format" => self.interpolate(receiver.as_str()),
            _ => Item::unknown(),
        }
    }

    fn named(&self, name: &str) -> Item {
        self.names.get(name).cloned().unwrap_or_else(Item::unknown)
    }

    fn environment(&self, name: &str) -> Item {
        self.named(&format!("env {name}"))
    }

    /// Fills in the interpolations that are plain names. The others are unknown.
    fn interpolate(&self, mut text: &str) -> Item {
        let open = match self.language {
            Language::Python => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            Language::Perl => "$",
        };
        let mut result = String::new();
        while let Some((before, after)) =
            text.split_once(open).filter(|_| result.len() < 16 * MAX_NAMED_BYTES)
        {
            let is_bare =
                self.language == Language::Perl && !after.starts_with("ENV{") && !after.starts_with('{');
            let end = if is_bare { Some(crate::shell::syntax::name_length(after)) } else { after.find('}') };
            let Some(end) = end else { break };
            let value = match &after[..end] {
                home if home.contains("HOME") || home.ends_with("homedir()") || home.ends_with("home()") => {
                    self.environment("HOME")
                }
                name if is_bare => self.named(&format!("${name}")),
                name => self.named(name),
            };
            result.extend([before, value.as_str()]);
            text = &after[end + usize::from(!is_bare)..];
        }
        Item::Text(result + text)
    }

    fn eat(&mut self, mark: char) -> bool {
        self.tokens.first() == Some(&Token::Mark(mark)) && self.tokens.split_off_first().is_some()
    }
}

/// The parts as one path. With `restarts`, an absolute part replaces those before it.
fn joined(parts: &[Item], restarts: bool) -> Item {
    let join = |whole: String, part: String| match restarts && part.starts_with('/') {
        true => part,
        false => path::join(&whole, &format!("./{part}")).replace("/./", "/"),
    };
    parts.iter().map(|part| part.as_str().to_owned()).reduce(join).map_or_else(Item::unknown, Item::Text)
}

/// Perl's `open(HANDLE, MODE, PATH)` or `open(HANDLE, "MODE PATH")`, as a path and a mode.
fn perl_open(arguments: &[Item]) -> Vec<Item> {
    match arguments {
        [_, mode, path] => vec![path.clone(), mode.clone()],
        [_, both] => {
            let path = both.as_str().trim_start_matches(['<', '>', '+', ' ']);
            let mode = both.as_str().strip_suffix(path).unwrap_or_default();
            vec![Item::Text(path.to_owned()), Item::Text(mode.to_owned())]
        }
        _ => Vec::new(),
    }
}
