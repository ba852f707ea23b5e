//! The text that `sed -i` and `perl -pi` put into a file.

use std::sync::Arc;

use crate::event::{Access, Edit, UNKNOWN};
use crate::shell::reader::Reader;
use crate::shell::text::UNKNOWN_TEXT;

impl Reader<'_> {
    /// Says of the writes from `first` on that they make these edits.
    pub fn note_edits(&mut self, first: usize, edits: &[Edit]) {
        let size: usize = edits.iter().map(|edit| 8 + edit.old.len() + edit.new.len()).sum();
        if edits.is_empty() || !self.spend(size * (self.actions.files.len() - first)) {
            return;
        }
        let new_text: Arc<str> = edits.iter().map(|edit| &*edit.new).collect::<Vec<_>>().join("\n").into();
        for file in self.actions.files[first..].iter_mut().filter(|file| file.access == Access::Write) {
            (file.new_text, file.edits) = (Some(new_text.clone()), edits.to_vec());
            // Addresses and other commands decide where these apply, so the result is not known.
            file.partial = true;
        }
    }
}

/// What the `s`, `a`, `i` and `c` commands of a sed script do.
pub fn sed(mut script: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    while let Some(command) = take_character(&mut script) {
        match command {
            '/' => _ = take_until(&mut script, '/'),
            '\\' => _ = take_character(&mut script).map(|close| take_until(&mut script, close)),
            's' => edits.extend(substitution(&mut script, '&')),
            'y' => _ = substitution(&mut script, '&'),
            'a' | 'i' | 'c' => {
                let text = take_until(&mut script, '\n').trim_start();
                edits.push(insertion(text.strip_prefix('\\').unwrap_or(text).trim_start(), UNKNOWN));
            }
            '#' | 'e' | 'r' | 'R' | 'w' | 'W' => _ = take_until(&mut script, '\n'),
            ':' | 'b' | 't' | 'T' => script = script.trim_start_matches(|c| c != ';' && c != '\n'),
            _ => {}
        }
    }
    edits
}

/// What a Perl program substitutes, prints, or adds to the line.
pub fn perl(mut code: &str) -> Vec<Edit> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_$@".contains(c);
    let (mut edits, mut puts) = (Vec::new(), false);
    loop {
        let name;
        (name, code) = code.split_at(code.find(|c| !is_in_name(c)).unwrap_or(code.len()));
        puts |= matches!(name, "print" | "say" | "$_");
        if name == "s" {
            edits.extend(substitution(&mut code, '$'));
            continue;
        }
        match take_character(&mut code) {
            Some(quote @ ('"' | '\'' | '/')) => {
                let text = take_until(&mut code, quote);
                edits.extend((puts && quote != '/').then(|| insertion(text, '$')));
            }
            Some(';') => puts = false,
            Some(_) => {}
            None => return edits,
        }
    }
}

/// Takes `/old/new/flags`, or Perl's `{old}{new}flags`. What a regular expression matches is unknown.
fn substitution(script: &mut &str, sigil: char) -> Option<Edit> {
    let open = take_character(script)?;
    let bracket =
        [('{', '}'), ('(', ')'), ('[', ']')].into_iter().find(|pair| sigil == '$' && pair.0 == open);
    let close = bracket.map_or(open, |(_, close)| close);
    let old = take_until(script, close);
    if bracket.is_some() {
        *script = script.trim_start().strip_prefix(open)?;
    }
    let new = replacement(take_until(script, close), sigil);
    let flags;
    (flags, *script) =
        script.split_at(script.find(|c: char| !c.is_alphanumeric() || c == 'w').unwrap_or(script.len()));
    let is_literal = !old.is_empty() && !old.contains(|c| r"\.*+?[](){}|^$".contains(c));
    Some(Edit { old: if is_literal { old } else { UNKNOWN_TEXT }.to_owned(), new, all: flags.contains('g') })
}

fn insertion(text: &str, sigil: char) -> Edit {
    Edit { old: UNKNOWN_TEXT.to_owned(), new: replacement(text, sigil), all: false }
}

/// The text without its escapes. What `\1` or the `sigil` refers to is unknown.
fn replacement(mut spelled: &str, sigil: char) -> String {
    let mut text = String::new();
    while let Some(character) = take_character(&mut spelled) {
        text.push(match character {
            '\\' => match take_character(&mut spelled) {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('0'..='9') => UNKNOWN,
                other => other.unwrap_or('\\'),
            },
            '$' if sigil == '$' => {
                let is_group = spelled.starts_with(|c: char| c.is_ascii_digit());
                spelled = spelled
                    .trim_start_matches(|c: char| c.is_ascii_digit() || !is_group && c.is_alphabetic());
                UNKNOWN
            }
            _ if character == sigil => UNKNOWN,
            _ => character,
        });
    }
    text
}

fn take_character(text: &mut &str) -> Option<char> {
    let first = text.chars().next()?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

fn take_until<'a>(text: &mut &'a str, close: char) -> &'a str {
    let taken;
    (taken, *text) = crate::shell::script::delimited(text, close.encode_utf8(&mut [0; 4]), false);
    taken
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_parts(edits: Vec<Edit>) -> Vec<String> {
        edits.into_iter().map(|edit| edit.new).collect()
    }

    #[test]
    fn only_what_goes_into_the_file_is_new() {
        let script = "/sand/d; 1,3s|a\\|b|<&>\\n|gi; y/abc/xyz/\n$a\\\nlast";
        assert_eq!(new_parts(sed(script)), ["<\u{fffc}>\n", "last"]);
        let code = r#"next if /class/; s{(a)}{$1b}g; print "top\n" if $. == 1; warn "no""#;
        assert_eq!(new_parts(perl(code)), ["\u{fffc}b", "top\n"]);
        assert_eq!(sed("s/old/new/g"), [Edit { old: "old".into(), new: "new".into(), all: true }]);
    }
}
