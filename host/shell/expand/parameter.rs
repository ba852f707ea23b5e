//! Parameter expansion: `$name`, `${name[1]}`, `${name:-default}`, `${name%.*}` and the rest.

use super::brace::{self, Piece};
use super::{Fields, glob};
use crate::shell::reader::Reader;
use crate::shell::syntax::{Operation, Parameter, Part, Word};
use crate::shell::text::{Input, Text, UNKNOWN_TEXT};
use crate::shell::variables::{ARGUMENTS, CWD, Value};

/// Trimming tries every prefix, so it is not tried on longer values.
const MAX_TRIMMED_BYTES: usize = 1024;

impl Reader<'_> {
    pub(super) fn expand_parameter(
        &mut self,
        it: &Parameter,
        quoted: bool,
        input: &Input,
        fields: &mut Fields,
    ) {
        let selector = match it.index.as_deref() {
            Some([Part::Bare(index)]) => index,
            _ => &it.name,
        };
        let is_list = matches!(selector.as_str(), "@" | "*");
        let found = self.look_up(it, is_list, input);
        let mut items = match &it.operation {
            Operation::Default { sign, colon, word } => {
                let is_set = match &found {
                    Some(items) if !colon || items.len() != 1 => Some(!items.is_empty()),
                    Some(items) if !items[0].is_wholly_unknown() => Some(!items[0].is_empty()),
                    _ => None,
                };
                let is_set =
                    is_set.or_else(|| if *sign == b'?' { Some(true) } else { Some(self.choose(2)? == 0) });
                match (sign, is_set) {
                    (b'+', Some(true)) | (b'-', Some(false)) => {
                        return self.push_operand(word, quoted, input, fields);
                    }
                    (b'=', Some(false)) => {
                        let value = self.expand_text(word, input);
                        self.shell.variables.set(&it.name, value.clone());
                        vec![value]
                    }
                    (b'+', Some(false)) => Vec::new(),
                    (b'-' | b'=', Some(true)) => found.unwrap_or_else(|| vec![Text::unknown()]),
                    _ => {
                        self.expand_text(word, input);
                        found
                            .filter(|items| *sign == b'?' && !items.is_empty())
                            .unwrap_or_else(|| vec![Text::unknown()])
                    }
                }
            }
            _ => self.operate(it, is_list, found.unwrap_or_else(|| vec![Text::unknown()]), input),
        };
        if quoted && selector != "@" && items.len() != 1 {
            let separator: String = self.separators().chars().take(1).collect();
            items = vec![Text::join(&items, &separator)];
        }
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                fields.end_field();
            }
            self.push_result(item, quoted, fields);
        }
    }

    /// The items that a parameter names: none if it is unset, and `None` if that is unknown.
    fn look_up(&mut self, it: &Parameter, is_list: bool, input: &Input) -> Option<Vec<Text>> {
        let subscript = it.index.as_ref().filter(|_| !is_list).map(|index| self.arithmetic(index, input));
        let (name, index) = match it.name.as_str() {
            "@" | "*" | "#" => (ARGUMENTS, None),
            "PWD" if self.shell.variables.get("PWD").is_none() => (CWD, Some(0)),
            name => match name.parse::<i64>() {
                Ok(position @ 1..) => (ARGUMENTS, Some(position - 1)),
                _ => (name, subscript.unwrap_or(Some(0))),
            },
        };
        match (self.value(name), index) {
            (Value::List(items), _) if it.name == "#" => Some(vec![count(&items, items.len())]),
            (Value::List(items) | Value::Unordered(items), _) if is_list => Some(items.to_vec()),
            (Value::List(items), Some(index)) => {
                let index =
                    usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()?;
                // One unknown item may stand for several.
                let is_past_unknown = index >= items.len() && !items.iter().all(Text::is_known);
                (!is_past_unknown).then(|| items.get(index).cloned().into_iter().collect())
            }
            (Value::List(items) | Value::Unordered(items), _) => {
                Some(vec![items[self.choose(items.len())?].clone()])
            }
            (Value::Unknown | Value::Function(_), _) => None,
        }
    }

    fn push_operand(&mut self, word: &Word, quoted: bool, input: &Input, fields: &mut Fields) {
        if quoted {
            fields.push(Text::default(), true);
        }
        match word.first() {
            Some(Part::Bare(text)) if text.starts_with('~') => {
                self.expand_pieces(&brace::pieces(word), input, fields)
            }
            _ => self.expand_pieces(&word.iter().map(Piece::Part).collect::<Vec<_>>(), input, fields),
        }
    }

    fn operate(&mut self, it: &Parameter, is_list: bool, mut items: Vec<Text>, input: &Input) -> Vec<Text> {
        let map = |items: &[Text], change: &dyn Fn(&Text) -> Option<String>| -> Vec<Text> {
            items.iter().map(|item| item.derive(change(item).as_deref().unwrap_or(UNKNOWN_TEXT))).collect()
        };
        match &it.operation {
            Operation::Value | Operation::Default { .. } => items,
            Operation::Length if is_list => vec![count(&items, items.len())],
            Operation::Length => vec![count(&items, items.first().map_or(0, |item| item.chars().count()))],
            Operation::Indirect => match &items[..] {
                [name] if !is_list => vec![self.value(name).first()],
                _ => vec![Text::unknown()],
            },
            Operation::Case { upper } => {
                map(&items, &|item| Some(if *upper { item.to_uppercase() } else { item.to_lowercase() }))
            }
            Operation::Trim { suffix, longest, pattern } => {
                let field = self.expand_field(pattern, input);
                let literal = field.text();
                let pattern = glob::pattern(&literal, &field.live);
                let work = items.iter().map(|item| item.len().min(MAX_TRIMMED_BYTES).pow(2) / 8).sum();
                let usable = self.spend(work) && literal.is_known();
                map(&items, &|item| {
                    usable.then(|| trim(item, &literal, pattern.as_deref(), *suffix, *longest))?
                })
            }
            Operation::Replace { all, pattern, with } => {
                let field = self.expand_field(pattern, input);
                let (old, new) = (field.text(), self.expand_text(with, input));
                let growth = items.iter().map(|item| item.len() / old.len().max(1) * new.len()).sum();
                let plain = field.live.is_empty() && !old.is_empty() && !old.starts_with(['#', '%']);
                let usable = plain && old.is_known() && !new.contains('&') && self.spend(growth);
                map(&items, &|item| {
                    usable.then(|| item.replacen(&*old, &new, if *all { usize::MAX } else { 1 }))
                })
            }
            Operation::Slice { offset, length } => {
                let offset = self.arithmetic(offset, input);
                let length = length.as_ref().map_or(Some(i64::MAX), |length| self.arithmetic(length, input));
                let bounds = offset.zip(length);
                if !is_list {
                    return map(&items, &|item| {
                        let characters: Vec<char> = item.is_known().then(|| item.chars().collect())?;
                        Some(slice(&characters, bounds?).iter().collect())
                    });
                }
                let bounds = bounds.filter(|_| !items.iter().any(|item| &**item == UNKNOWN_TEXT));
                if it.index.is_none() {
                    items.insert(0, Text::unknown());
                }
                bounds.map_or_else(|| vec![Text::unknown()], |bounds| slice(&items, bounds).to_vec())
            }
            Operation::Other(word) => {
                self.expand_text(word, input);
                map(&items, &|_| None)
            }
        }
    }
}

/// `number` as text, if it was counted on known `items`.
fn count(items: &[Text], number: usize) -> Text {
    if items.iter().all(Text::is_known) { number.to_string().as_str().into() } else { Text::unknown() }
}

fn trim(item: &Text, literal: &str, pattern: Option<&str>, suffix: bool, longest: bool) -> Option<String> {
    let Some(pattern) = pattern else {
        let trimmed = if suffix { item.strip_suffix(literal) } else { item.strip_prefix(literal) };
        return Some(trimmed.unwrap_or(item).to_owned());
    };
    if item.len() > MAX_TRIMMED_BYTES || !item.is_known() {
        return None;
    }
    let cuts = (0..=item.len()).filter(|at| item.is_char_boundary(*at)).map(|at| item.split_at(at));
    let mut kept = cuts.filter_map(|(head, tail)| {
        let (removed, kept) = if suffix { (tail, head) } else { (head, tail) };
        glob::matches(pattern, removed).then_some(kept)
    });
    Some(if suffix == longest { kept.next() } else { kept.next_back() }.unwrap_or(item).to_owned())
}

fn slice<T>(items: &[T], (offset, length): (i64, i64)) -> &[T] {
    let total = items.len() as i64;
    let start = if offset < 0 { total + offset } else { offset };
    let end = if length < 0 { total + length } else { start.saturating_add(length).min(total) };
    if (0..=end).contains(&start) { &items[start as usize..end as usize] } else { &[] }
}
