//! Splits arguments into options and operands, as `getopt` would.
//!
//! Options are named in lists like `"-o --output"`. In a list of those that take a value, `-i?` is
//! one whose value is optional and attached, and `--arg,2` is one that takes two.

use crate::shell::text::Text;
use crate::text::lists;

#[derive(Default)]
pub struct Options {
    given: Vec<(String, Option<Text>)>,
    pub operands: Vec<Text>,
    /// How many operands come before `--`, if that is given.
    pub dashes: Option<usize>,
}

impl Options {
    /// Options may come anywhere before `--`.
    pub fn anywhere(arguments: &[Text], valued: &str) -> Self {
        Self::parse(arguments, valued, usize::MAX)
    }

    /// Options end at the first operand.
    pub fn leading(arguments: &[Text], valued: &str) -> Self {
        Self::parse(arguments, valued, 0)
    }

    /// Options end at the operand that follows the first `passed` ones.
    pub fn parse(arguments: &[Text], valued: &str, passed: usize) -> Self {
        let mut options = Self::default();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let is_option =
                word.len() > 1 && (word.starts_with('-') || (word.starts_with('+') && lists(valued, word)));
            if &**word == "--" {
                options.dashes = Some(options.operands.len());
                break;
            } else if is_option {
                options.option(word, valued, &mut words);
            } else {
                options.operands.push(word.clone());
                if options.operands.len() > passed {
                    break;
                }
            }
        }
        options.operands.extend(words.cloned());
        options
    }

    fn option(&mut self, word: &Text, valued: &str, words: &mut std::slice::Iter<Text>) {
        let suffix = |name: &str| {
            let mut rests = valued.split_ascii_whitespace().filter_map(|entry| entry.strip_prefix(name));
            rests.find(|rest| matches!(*rest, "" | "?" | ",2"))
        };
        if let Some((name, value)) = word.split_once('=').filter(|_| word.starts_with("--")) {
            return self.given.push((name.to_owned(), Some(word.derive(value))));
        }
        if word.starts_with("--") || suffix(word).is_some() {
            let value = match suffix(word) {
                Some("") => words.next(),
                Some(",2") => words.nth(1),
                _ => None,
            };
            return self.given.push((word.to_string(), value.cloned()));
        }
        // Real clusters are short. A long word that starts with a dash is text.
        for (at, letter) in word.char_indices().skip(1).take(64) {
            let name = String::from_iter(['-', letter]);
            let attached = &word[at + letter.len_utf8()..];
            let value = match suffix(&name) {
                None => None,
                Some("") if attached.is_empty() => words.next().cloned(),
                Some(_) => Some(word.derive(attached)),
            };
            let ends_word = value.is_some();
            self.given.push((name, value));
            if ends_word {
                break;
            }
        }
    }

    pub fn has(&self, names: &str) -> bool {
        self.given.iter().any(|(name, _)| lists(names, name))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl DoubleEndedIterator<Item = &'a Text> {
        self.given.iter().filter(move |(name, _)| lists(names, name)).filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Text> {
        self.values(names).next_back()
    }

    pub fn is_plain(&self) -> bool {
        self.given.is_empty()
    }
}
