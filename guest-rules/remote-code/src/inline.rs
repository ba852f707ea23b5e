//! Reads the program that an interpreter is given in the call, just far enough to see whether something
//! downloaded reaches something that executes text.

use hookward_sdk::{Command, Syntax, any_listed, lists, unknown};

use crate::downloads::is_url;

/// Interpreters, where a final `*` is any ending, and the options whose value is a program.
const INTERPRETERS: &[(&str, &str)] = &[
    ("python* pypy*", "-c"),
    ("node nodejs bun deno", "-e --eval -p --print"),
    ("ruby perl", "-e -E"),
    ("php", "-r"),
    ("pwsh powershell powershell.exe", "-Command -command -c"),
];

/// Other options of interpreters that take a value.
const OTHER_VALUED: &str = "-M -I -W -X -r --require --import --input-type -ExecutionPolicy";

/// These execute text unless they are methods, like `model.eval()` and `pattern.exec(line)`.
const EXECUTING_FUNCTIONS: &str = "exec eval Function iex IEX Invoke-Expression";
const EXECUTING_METHODS: &str = "instance_eval execSync runInThisContext runInNewContext runInContext system";

const FETCHING: &str = "urlopen urllib urllib2 urllib3 requests httpx fetch axios HTTP LWP URI iwr irm \
                        Invoke-WebRequest Invoke-RestMethod DownloadString";

/// How many variables that hold a download are followed.
const MAX_VARIABLES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Symbol(char),
    /// The end of a statement, outside all brackets.
    End,
}

pub struct Program {
    code: String,
    /// In PowerShell, names have hyphens.
    is_powershell: bool,
}

impl Program {
    pub fn of(command: &Command) -> Option<Self> {
        let program = command.program().as_bytes();
        let runs = |names: &str| {
            any_listed(names, |name| match name {
                [start @ .., b'*'] => program.starts_with(start),
                _ => program == name,
            })
        };
        let (names, options) = INTERPRETERS.iter().find(|(names, _)| runs(names))?;
        // The words after the first operand are the program's own.
        let valued = [options, " ", OTHER_VALUED].concat();
        let syntax = Syntax::with_values(&valued);
        let (arguments, operand, rest) = match command.split(syntax) {
            Some(split) => (split.global, split.name, split.words),
            None => (command.parse(syntax), "", &[][..]),
        };
        // In `node -pe CODE`, the `e` is no program.
        let parts: Vec<&str> =
            arguments.flag_values(options).into_iter().filter(|&part| part != "e").collect();
        let code = match operand {
            _ if !parts.is_empty() => parts.join("\n"),
            "" | "-" => command.stdin()?.to_string(),
            "eval" => rest.last()?.clone(),
            _ if arguments.has_flag("-pe") => operand.to_owned(),
            _ => return None,
        };
        Some(Self { code, is_powershell: names.starts_with("pwsh") })
    }

    pub fn executes_text(&self) -> bool {
        self.may_execute() && executes(&self.tokens())
    }

    /// Whether the shell puts something into the program, but only inside its strings.
    pub fn has_unknown_data_only(&self) -> bool {
        unknown::is_in(&self.code) && !self.tokens().contains(&Token::Symbol(unknown::MARK))
    }

    /// If it executes what it downloads, the addresses that it spells out.
    pub fn runs_download(&self) -> Option<Vec<&str>> {
        let may_fetch = || FETCHING.split(' ').chain(["://"]).any(|name| self.code.contains(name));
        let tokens = (self.may_execute() && may_fetch()).then(|| self.tokens())?;
        let mut downloaded = Vec::new();
        for statement in tokens.split(|&token| token == Token::End) {
            let has_download = statement.iter().any(|token| match *token {
                Token::Name(name) => lists(FETCHING, name) || downloaded.contains(&name),
                Token::Text(text) => is_url(text),
                _ => false,
            });
            if has_download && executes(statement) {
                return Some(urls(&tokens));
            }
            if has_download && downloaded.len() < MAX_VARIABLES {
                downloaded.extend(bound_name(statement));
            }
        }
        None
    }

    /// If it downloads from addresses that it spells out, those.
    pub fn downloads(&self) -> Option<Vec<&str>> {
        let tokens = self.tokens();
        let fetches = tokens.iter().any(|token| matches!(token, Token::Name(name) if lists(FETCHING, name)));
        Some(urls(&tokens)).filter(|urls| fetches && !urls.is_empty())
    }

    /// A quick test that spares most programs from being split into tokens.
    fn may_execute(&self) -> bool {
        self.is_powershell
            || ["exec", "eval", "Function", "runIn", "system"].iter().any(|part| self.code.contains(part))
    }

    fn tokens(&self) -> Vec<Token<'_>> {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || (self.is_powershell && c == '-');
        let (mut tokens, mut depth, mut rest) = (Vec::new(), 0_u32, self.code.as_str());
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            match first {
                '\'' | '"' | '`' => {
                    let text;
                    (text, length) = string(rest);
                    tokens.push(Token::Text(text));
                }
                '#' | '/' if rest.starts_with("# ") || rest.starts_with("// ") => {
                    length = rest.find('\n').unwrap_or(rest.len());
                }
                _ if self.is_powershell && is_url(rest) => {
                    length = rest.find([' ', ')', '|', ';', '\n']).unwrap_or(rest.len());
                    tokens.push(Token::Text(&rest[..length]));
                }
                _ if is_in_name(first) => {
                    length = rest.find(|c| !is_in_name(c)).unwrap_or(rest.len());
                    tokens.push(Token::Name(&rest[..length]));
                }
                // A chain of methods may go on in the next line.
                ';' | '\n' if depth == 0 => {
                    length = rest.len() - rest[1..].trim_ascii_start().len();
                    tokens.extend((!rest[length..].starts_with('.')).then_some(Token::End));
                }
                _ if first.is_ascii_whitespace() => {}
                _ => {
                    depth += u32::from("([{".contains(first));
                    depth = depth.saturating_sub(u32::from(")]}".contains(first)));
                    tokens.push(Token::Symbol(first));
                }
            }
            rest = &rest[length..];
        }
        tokens
    }
}

/// The inside of the string that starts `code`, and the length of all of it.
fn string(code: &str) -> (&str, usize) {
    let is_triple = code.starts_with("'''") || code.starts_with("\"\"\"");
    let (quote, rest) = code.split_at(if is_triple { 3 } else { 1 });
    let mut at = 0;
    while let Some(tail @ [byte, ..]) = rest.as_bytes().get(at..) {
        if tail.starts_with(quote.as_bytes()) {
            return (&rest[..at], at + 2 * quote.len());
        }
        at += if *byte == b'\\' { 2 } else { 1 };
    }
    (rest, code.len())
}

fn urls<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let url = |token: &Token<'a>| match *token {
        Token::Text(text) if is_url(text) => Some(text),
        _ => None,
    };
    tokens.iter().filter_map(url).collect()
}

fn executes(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().any(|(at, token)| {
        let Token::Name(name) = *token else { return false };
        let is_method = tokens[..at].last() == Some(&Token::Symbol('.'));
        let is_given_nothing = tokens[at + 1..].starts_with(&[Token::Symbol('('), Token::Symbol(')')]);
        let is_key = matches!(tokens.get(at + 1), Some(Token::Symbol(':' | '=')));
        let is_called = matches!(tokens.get(at + 1), Some(Token::Symbol('(' | '$') | Token::Name(_)));
        let runs =
            (is_called && lists(EXECUTING_METHODS, name)) || (!is_method && lists(EXECUTING_FUNCTIONS, name));
        let is_in_regex = [tokens[..at].last(), tokens.get(at + 1)].contains(&Some(&Token::Symbol('/')));
        runs && !is_given_nothing && !is_key && !is_in_regex
    })
}

/// The variable in `name = ...`, `... as name` or `for name in ...`.
fn bound_name<'a>(statement: &[Token<'a>]) -> Option<&'a str> {
    let named_by_keyword = statement.windows(2).find_map(|pair| match *pair {
        [Token::Name("as" | "for"), Token::Name(name)] => Some(name),
        _ => None,
    });
    named_by_keyword.or_else(|| {
        statement.windows(2).find_map(|pair| match *pair {
            [Token::Name(name), Token::Symbol('=')] => Some(name),
            _ => None,
        })
    })
}
