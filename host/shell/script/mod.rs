//! The plain cases in Python, JavaScript, Ruby and Perl: calls that run a command or touch a file.
//!
//! The code is split into tokens, so a string or comment that mentions a call is not one. Control
//! flow is ignored: every call counts, and a name has the value that was last assigned above it.

mod calls;
mod token;
mod value;

use std::collections::BTreeMap;

use self::calls::Effect;
pub use self::token::{Token, delimited, tokens};
use self::value::{Cursor, Item};
use super::invoke::Call;
use super::reader::Reader;
use super::text::{Input, Text};
use crate::event::Access;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
}

/// A call, with its arguments as far as they are known.
struct Found {
    effect: Effect,
    arguments: Vec<Item>,
    /// Whether an option like `recursive: true` is among them.
    recursive: bool,
}

impl Reader<'_> {
    pub fn run_script(&mut self, call: &Call, language: Language, code: &Text) {
        self.note_code(&call.place, code);
        if code.is_wholly_unknown() || !self.spend(code.len()) {
            return;
        }
        let tokens = tokens(code, language);
        let mut names = BTreeMap::new();
        for (name, value) in &call.environment {
            names.insert(format!("env {name}"), Item::Text(value.to_string()));
        }
        let home = if call.place.remote { Some("~") } else { self.scope.home };
        names.extend(home.map(|home| ("env HOME".to_owned(), Item::Text(home.to_owned()))));
        names.insert("env TMPDIR".to_owned(), Item::Text(self.scope.temp.to_owned()));
        if evaluates_input(&tokens) {
            self.note_code(&call.place, &call.input.text);
        }
        let mut call = Call { input: Input::default(), ..call.clone() };
        for at in 0..tokens.len() {
            let mut cursor = Cursor::new(&tokens, at, &names, language, &call.place.cwd);
            let (assigned, found) = (cursor.clone().assignment(), cursor.effectful_call());
            if !self.spend(assigned.as_ref().map_or(0, |(_, value)| value.size())) {
                return;
            }
            names.extend(assigned);
            if let Some(found) =
                found.filter(|found| self.spend(found.arguments.iter().map(Item::size).sum()))
            {
                self.apply(&mut call, found);
            }
        }
    }

    fn apply(&mut self, call: &mut Call, found: Found) {
        let text = |position: usize| found.arguments.get(position).map_or_else(Text::unknown, Item::text);
        let place = &call.place;
        match found.effect {
            Effect::Run => {
                let words: Vec<Text> = match &found.arguments[..] {
                    [Item::Text(_), Item::List(_), ..] | [Item::Text(_), Item::Text(_), ..] => {
                        found.arguments.iter().flat_map(Item::words).collect()
                    }
                    [list @ Item::List(_), ..] => list.words(),
                    _ => return drop(self.spawn_shell(call, &text(0), &[])),
                };
                self.spawn(call.with_words(words));
            }
            Effect::ChangeDirectory => call.place = place.within(&text(0)),
            // A file that is only opened under an unknown name tells a rule nothing.
            Effect::Touch(..) | Effect::Open | Effect::Put { .. } | Effect::Transfer(_)
                if text(0).is_wholly_unknown() && !found.recursive => {}
            Effect::Touch(access) => {
                let last = if access == Access::Permissions { found.arguments.len() } else { 1 };
                let paths = found.arguments.iter().take(last).flat_map(Item::words);
                for path in paths.filter(|path| access != Access::Permissions || !path.is_wholly_unknown()) {
                    self.touch(place, access, &path, found.recursive);
                }
            }
            Effect::Open => {
                let mode = found.arguments.get(1).map(Item::text).unwrap_or_default();
                let writes = mode.contains(['w', 'a', 'x', '+', '>']);
                for file in
                    self.touch(place, if writes { Access::Write } else { Access::Read }, &text(0), false)
                {
                    file.append = mode.contains('a') || mode.contains(">>");
                }
            }
            Effect::Put { append } => self.write_file(place, &text(0), &text(1), append),
            Effect::Link if text(1).is_wholly_unknown() => {}
            Effect::Link => {
                self.touch(place, Access::Write, &text(1), false);
                self.link(place, &text(1), place.beside(&text(1), &text(0)));
            }
            Effect::Transfer(access) => {
                self.touch(place, access, &text(0), found.recursive || place.is_directory(&text(0)));
                self.touch(place, Access::Write, &text(1), false);
            }
        }
    }
}

/// Whether the code evaluates its standard input, as `exec(sys.stdin.read())` does.
fn evaluates_input(tokens: &[Token]) -> bool {
    let is = |token: &Token, names: &[&str]| matches!(token, Token::Name(name) if names.contains(name));
    let mut starts = tokens.iter().enumerate().filter(|(_, token)| is(token, &["exec", "eval"]));
    // A method, as in `/pattern/.exec(input)`, runs nothing unless it is of one of these.
    const OWNERS: [&str; 6] = ["builtins", "child_process", "cp", "global", "globalThis", "Kernel"];
    let runs_text = |at: usize| match &tokens[..at] {
        [.., Token::Text { text, .. }, Token::Mark(')'), Token::Mark('.')] => text.ends_with("child_process"),
        [before @ .., Token::Mark('.')] => before.last().is_some_and(|owner| is(owner, &OWNERS)),
        _ => true,
    };
    starts.any(|(at, _)| {
        runs_text(at)
            && tokens[at..].iter().take(12).any(|token| is(token, &["stdin", "STDIN", "readFileSync"]))
    })
}
