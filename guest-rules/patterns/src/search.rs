//! Runs an [`Automaton`] over text in linear time, and remembers each move that it has worked out.

use std::collections::BTreeMap;

use regex_syntax::hir::Look;
use regex_syntax::is_word_character;

use crate::automaton::{Automaton, Step, set_has};

/// With this many states, all are forgotten.
const MAX_STATES: usize = 4096;
const UNTRIED: u16 = u16::MAX;
/// How far from its earliest end a match is traced for quoting.
const QUOTED_BYTES: usize = 100;

/// A character of the same kind as the one just read, and the steps that are under way.
type State = (Option<char>, Vec<u32>);

pub struct Search<'a> {
    automaton: Automaton,
    sets: &'a [&'a [u8]],
    /// For each step, the last round that reached it.
    reached: Vec<u32>,
    round: u32,
    states: Vec<State>,
    numbers: BTreeMap<State, u16>,
    ascii_moves: Vec<[u16; 128]>,
    other_moves: BTreeMap<(u16, char), u16>,
}

impl<'a> Search<'a> {
    pub fn new(automaton: Automaton, sets: &'a [&'a [u8]]) -> Self {
        Self {
            reached: vec![0; automaton.steps.len()],
            automaton,
            sets,
            round: 0,
            states: Vec::new(),
            numbers: BTreeMap::new(),
            ascii_moves: Vec::new(),
            other_moves: BTreeMap::new(),
        }
    }

    /// The earliest place at which a match ends.
    pub fn end_in(&mut self, text: &str) -> Option<usize> {
        let mut state = self.number((None, vec![self.automaton.start]));
        for (at, character) in text.char_indices() {
            let known = match self.ascii_moves[state as usize].get(character as usize) {
                Some(known) => *known,
                None => self.other_moves.get(&(state, character)).copied().unwrap_or(UNTRIED),
            };
            state = match if known == UNTRIED { self.learn(state, character) } else { Some(known) } {
                Some(next) => next,
                None => return Some(at),
            };
        }
        let (before, steps) = self.states[state as usize].clone();
        self.advance(steps, before, None).0.then_some(text.len())
    }

    /// The longest match around `end`, unless it starts far from there.
    pub fn quote<'t>(&mut self, text: &'t str, end: usize) -> Option<&'t str> {
        let mut starts = (end.saturating_sub(QUOTED_BYTES)..end).filter(|at| text.is_char_boundary(*at));
        starts.find_map(|start| {
            let (mut steps, mut longest) = (vec![self.automaton.start], None);
            for at in (start..=end + QUOTED_BYTES).filter(|at| text.is_char_boundary(*at)) {
                let (accepts, next) =
                    self.advance(steps, text[..at].chars().next_back(), text[at..].chars().next());
                longest = if accepts { Some(&text[start..at]) } else { longest };
                steps = next;
            }
            longest
        })
    }

    /// The state after `character`, or none if a match ends before it.
    #[cold]
    fn learn(&mut self, from: u16, character: char) -> Option<u16> {
        let (before, steps) = self.states[from as usize].clone();
        let (accepts, mut steps) = self.advance(steps, before, Some(character));
        if accepts {
            return None;
        }
        steps.push(self.automaton.start);
        steps.sort_unstable();
        steps.dedup();
        let kind = match character {
            '\n' | '\r' => character,
            _ if !is_word_character(character) => ' ',
            _ if character.is_ascii() => 'a',
            _ => 'é',
        };
        if self.states.len() >= MAX_STATES {
            (self.states, self.numbers, self.ascii_moves, self.other_moves) = Default::default();
            return Some(self.number((Some(kind), steps)));
        }
        let to = self.number((Some(kind), steps));
        match self.ascii_moves[from as usize].get_mut(character as usize) {
            Some(known) => *known = to,
            None => drop(self.other_moves.insert((from, character), to)),
        }
        Some(to)
    }

    fn number(&mut self, state: State) -> u16 {
        *self.numbers.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.ascii_moves.push([UNTRIED; 128]);
            self.states.len() as u16 - 1
        })
    }

    /// Whether a match ends between two characters, and the steps that are under way after the second.
    fn advance(
        &mut self,
        mut pending: Vec<u32>,
        before: Option<char>,
        after: Option<char>,
    ) -> (bool, Vec<u32>) {
        let (mut accepts, mut going) = (false, Vec::new());
        self.round += 1;
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut self.reached[index as usize], self.round) == self.round {
                continue;
            }
            match self.automaton.steps[index as usize] {
                Step::Accept => accepts = true,
                Step::Either(one, other) => pending.extend([one, other]),
                Step::Look { look, next } if holds(look, before, after) => pending.push(next),
                Step::Character { wanted, next } if after.map(u32::from) == Some(wanted) => going.push(next),
                Step::Set { set, next }
                    if after.is_some_and(|after| set_has(self.sets[set as usize], after)) =>
                {
                    going.push(next);
                }
                _ => {}
            }
        }
        (accepts, going)
    }
}

fn holds(look: u32, before: Option<char>, after: Option<char>) -> bool {
    use Look::*;
    let look = Look::from_repr(look).expect("`prepare` stored a known assertion");
    let only_ascii = matches!(
        look,
        WordAscii | WordAsciiNegate | WordStartAscii | WordEndAscii | WordStartHalfAscii | WordEndHalfAscii
    );
    let is_word =
        |side: Option<char>| side.is_some_and(|it| (it.is_ascii() || !only_ascii) && is_word_character(it));
    let inside_crlf = (before, after) == (Some('\r'), Some('\n'));
    match look {
        Start => before.is_none(),
        End => after.is_none(),
        StartLF => matches!(before, None | Some('\n')),
        EndLF => matches!(after, None | Some('\n')),
        StartCRLF => matches!(before, None | Some('\n' | '\r')) && !inside_crlf,
        EndCRLF => matches!(after, None | Some('\n' | '\r')) && !inside_crlf,
        WordAscii | WordUnicode => is_word(before) != is_word(after),
        WordAsciiNegate | WordUnicodeNegate => is_word(before) == is_word(after),
        WordStartAscii | WordStartUnicode => !is_word(before) && is_word(after),
        WordEndAscii | WordEndUnicode => is_word(before) && !is_word(after),
        WordStartHalfAscii | WordStartHalfUnicode => !is_word(before),
        WordEndHalfAscii | WordEndHalfUnicode => !is_word(after),
    }
}

#[cfg(test)]
mod tests {
    use regex_automata::nfa::thompson::pikevm::PikeVM;

    use super::*;
    use crate::automaton::Sets;
    use crate::sieve::{self, Sieve};

    #[test]
    fn the_sieve_and_the_search_agree_with_the_regex_crate() {
        let atoms: Vec<&str> =
            r"ask é Σ \b \B \< \> (?-u:\b) \w \W+ . .{0,3} (a|sk)* (ask|kas) (?i:ask) (?i:σé)
            [^a] [éΣ] (?m:^) (?m:$) (?mR:^) (?mR:$) \A \z s? a{2,} (aska|) \d"
                .split_whitespace()
                .collect();
        let pieces = ["ask", "kas", "a", "s", "Aſ\u{212a}", "é", "É", "Σ", "ς", " ", "\n", "\r", "٣", "🔑"];
        let mut seed = 1_u64;
        let mut pick = |from: &[&str], most: u64| -> String {
            let mut next = || {
                seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                seed >> 33
            };
            (0..=next() % most).map(|_| from[next() as usize % from.len()]).collect()
        };
        let mut matches = 0;
        for _ in 0..1000 {
            let pattern = pick(&atoms, 4);
            let parsed = regex_syntax::parse(&pattern).unwrap();
            if parsed.properties().minimum_len() == Some(0) {
                continue;
            }
            let mut sets = Sets::default();
            let automaton = Automaton::new(&parsed, &mut sets).unwrap();
            let (sets, table) = (sets.in_order(), sieve::build(&[&parsed]));
            let mut search = Search::new(automaton, &sets);
            let reference = PikeVM::new(&pattern).unwrap();
            let mut cache = reference.create_cache();
            for text in (0..60).map(|_| pick(&pieces, 8)) {
                let expected = reference.is_match(&mut cache, &text);
                assert_eq!(search.end_in(&text).is_some(), expected, "{pattern} in {text:?}");
                assert!(!expected || Sieve::new(&table).candidates(&text) == [0], "{pattern} in {text:?}");
                matches += usize::from(expected);
            }
        }
        assert!(matches > 1000);
    }
}
