//! Turns a parsed pattern into a nondeterministic automaton over characters.
//!
//! A ready-made DFA cannot test a Unicode `\b`, and is huge for `\w` or `.{0,40}`. This form is
//! small whatever the pattern, and [`crate::search`] makes just the DFA states that a text reaches.

use std::collections::BTreeMap;

use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Serialize};

const MAX_STEPS: usize = 20_000;
/// A character set is a bit for each ASCII character, and then the sorted ranges above those.
const ASCII_BYTES: usize = 16;

/// Each `next` is the index of a step.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Step {
    Accept,
    Character { wanted: u32, next: u32 },
    Set { set: u32, next: u32 },
    Look { look: u32, next: u32 },
    Either(u32, u32),
}

#[derive(Serialize, Deserialize)]
pub struct Automaton {
    pub steps: Vec<Step>,
    pub start: u32,
}

/// The character sets that all entries share, each with its index.
#[derive(Default)]
pub struct Sets(BTreeMap<Vec<u8>, u32>);

impl Sets {
    pub fn in_order(&self) -> Vec<&[u8]> {
        let mut sets = vec![&[][..]; self.0.len()];
        self.0.iter().for_each(|(set, index)| sets[*index as usize] = set);
        sets
    }

    fn add(&mut self, class: &Class) -> u32 {
        let mut set = vec![0; ASCII_BYTES];
        for (first, last) in ranges(class) {
            (first..=last.min(127)).for_each(|code| set[code as usize / 8] |= 1 << (code % 8));
            if last > 127 {
                set.extend((u64::from(first) << 32 | u64::from(last)).to_le_bytes());
            }
        }
        let fresh = self.0.len() as u32;
        *self.0.entry(set).or_insert(fresh)
    }
}

pub fn ranges(class: &Class) -> Vec<(u32, u32)> {
    match class {
        Class::Unicode(class) => {
            class.iter().map(|range| (range.start().into(), range.end().into())).collect()
        }
        Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
    }
}

pub fn set_has(set: &[u8], character: char) -> bool {
    let code = u64::from(character);
    if character.is_ascii() {
        return set[code as usize / 8] & (1 << (code % 8)) != 0;
    }
    let ranges = set[ASCII_BYTES..].as_chunks().0;
    let after = ranges.partition_point(|range| u64::from_le_bytes(*range) >> 32 <= code);
    ranges[..after].last().is_some_and(|range| code <= u64::from_le_bytes(*range) & 0xffff_ffff)
}

impl Automaton {
    pub fn new(pattern: &Hir, sets: &mut Sets) -> Result<Self, String> {
        let mut builder = Builder { steps: vec![Step::Accept], sets, added: BTreeMap::new() };
        let start = builder.before(pattern, 0).ok_or_else(|| {
            format!(
                "it is over {MAX_STEPS} steps long once its repetitions are written out; shorten or split it"
            )
        })?;
        Ok(Self { steps: builder.steps, start })
    }
}

struct Builder<'a> {
    steps: Vec<Step>,
    sets: &'a mut Sets,
    /// A repetition meets the same class many times.
    added: BTreeMap<*const Class, u32>,
}

impl Builder<'_> {
    fn push(&mut self, step: Step) -> Option<u32> {
        self.steps.push(step);
        (self.steps.len() <= MAX_STEPS).then_some(self.steps.len() as u32 - 1)
    }

    /// The first of the steps that match `pattern` and go on at `next`.
    fn before(&mut self, pattern: &Hir, next: u32) -> Option<u32> {
        match pattern.kind() {
            HirKind::Empty => Some(next),
            HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0)
                .chars()
                .try_rfold(next, |next, wanted| self.push(Step::Character { wanted: wanted.into(), next })),
            HirKind::Class(class) => {
                let set = *self.added.entry(class).or_insert_with(|| self.sets.add(class));
                self.push(Step::Set { set, next })
            }
            HirKind::Look(look) => self.push(Step::Look { look: look.as_repr(), next }),
            HirKind::Capture(group) => self.before(&group.sub, next),
            HirKind::Concat(parts) => parts.iter().try_rfold(next, |next, part| self.before(part, next)),
            HirKind::Alternation(choices) => {
                let first = self.before(&choices[0], next)?;
                choices[1..].iter().try_fold(first, |others, choice| {
                    let choice = self.before(choice, next)?;
                    self.push(Step::Either(others, choice))
                })
            }
            HirKind::Repetition(repeat) => {
                let optional = match repeat.max {
                    Some(max) => (repeat.min..max).try_fold(next, |rest, _| {
                        let more = self.before(&repeat.sub, rest)?;
                        self.push(Step::Either(more, next))
                    })?,
                    None => {
                        let again = self.push(Step::Accept)?;
                        self.steps[again as usize] = Step::Either(self.before(&repeat.sub, again)?, next);
                        again
                    }
                };
                (0..repeat.min).try_fold(optional, |rest, _| self.before(&repeat.sub, rest))
            }
        }
    }
}
