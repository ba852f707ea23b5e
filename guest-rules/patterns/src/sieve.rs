//! Rules out nearly all entries in one pass over a text, however many there are.
//!
//! Most patterns cannot match without one of a few runs of characters: their needles. Text and
//! needles are folded to a byte for each character, and a needle is its last eight.

use regex_syntax::hir::{Hir, HirKind};

use crate::automaton::ranges;

const FILTER_BYTES: usize = 2048;
const SHORTEST: usize = 3;
const NOT_ASCII: u8 = 0x80;
/// The only characters outside ASCII that are another case of one inside it.
const KELVIN: u32 = 0x212a;
const LONG_S: u32 = 0x17f;

/// A needle's bytes, last one first, and then its entry's index. An entry with none has an empty one.
type Row = [u8; 12];

/// A bit for the end of each needle, and then the sorted rows.
pub fn build(patterns: &[&Hir]) -> Vec<u8> {
    let (mut table, mut rows) = (vec![0; FILTER_BYTES], Vec::new());
    for (index, pattern) in patterns.iter().enumerate() {
        let needles = Some(needles(pattern)).filter(|needles| shortest(needles) >= SHORTEST);
        for needle in needles.unwrap_or(vec![Vec::new()]) {
            let window = needle.iter().fold(0, |window, byte| window << 8 | u64::from(*byte));
            table[slot(window) / 8] |= 1 << (slot(window) % 8);
            rows.push([&window.to_le_bytes()[..], &(index as u32).to_le_bytes()].concat());
        }
    }
    rows.sort_unstable();
    table.extend(rows.concat());
    table
}

pub struct Sieve<'a> {
    filter: &'a [u8; FILTER_BYTES],
    rows: &'a [Row],
}

impl<'a> Sieve<'a> {
    pub fn new(table: &'a [u8]) -> Self {
        let (filter, rows) = table.split_first_chunk().expect("`prepare` stored a filter");
        Self { filter, rows: rows.as_chunks().0 }
    }

    /// The indices of the entries that may match, in order.
    pub fn candidates(&self, text: &str) -> Vec<usize> {
        let (mut found, mut window) = (Vec::new(), 0);
        self.add_ending(0, &mut found);
        for character in text.chars() {
            window = window << 8 | u64::from(fold(character.into()));
            if self.filter[slot(window) / 8] & (1 << (slot(window) % 8)) != 0 {
                self.add_ending(window, &mut found);
            }
        }
        found
    }

    /// Adds the entries that have a needle with which `window` ends.
    #[inline(never)]
    fn add_ending(&self, window: u64, found: &mut Vec<usize>) {
        let needle = |row: &Row| u64::from_le_bytes(std::array::from_fn(|at| row[at]));
        let end = |bytes: u64| (bytes as u32).swap_bytes() >> 8;
        let first = self.rows.partition_point(|row| end(needle(row)) < end(window));
        for row in self.rows[first..].iter().take_while(|row| end(needle(row)) == end(window)) {
            let mask = u64::MAX.unbounded_shr(needle(row).leading_zeros() / 8 * 8);
            let entry = u32::from_le_bytes([row[8], row[9], row[10], row[11]]) as usize;
            if window & mask == needle(row)
                && let Err(at) = found.binary_search(&entry)
            {
                found.insert(at, entry);
            }
        }
    }
}

fn slot(window: u64) -> usize {
    (((window as u32) << 8).wrapping_mul(0x9e37_79b1) >> 18) as usize
}

/// Never zero, which pads a short needle.
fn fold(code: u32) -> u8 {
    match code {
        1..128 => (code as u8).to_ascii_lowercase(),
        KELVIN => b'k',
        LONG_S => b's',
        _ => NOT_ASCII,
    }
}

fn shortest(needles: &[Vec<u8>]) -> usize {
    needles.iter().map(Vec::len).min().unwrap_or(0)
}

/// Every match has one of these in it.
fn needles(pattern: &Hir) -> Vec<Vec<u8>> {
    match pattern.kind() {
        HirKind::Capture(group) => needles(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => needles(&repeat.sub),
        HirKind::Alternation(choices) => choices.iter().flat_map(needles).collect(),
        HirKind::Concat(parts) => {
            let (mut options, mut run) = (Vec::new(), Vec::new());
            for part in parts {
                match exactly(part) {
                    Some(bytes) => run.extend(bytes),
                    None => options.extend([vec![std::mem::take(&mut run)], needles(part)]),
                }
            }
            options.push(vec![run]);
            options.into_iter().max_by_key(|option| shortest(option)).unwrap_or_default()
        }
        _ => vec![exactly(pattern).unwrap_or_default()],
    }
}

/// What every match folds to, if that is always the same.
fn exactly(pattern: &Hir) -> Option<Vec<u8>> {
    match pattern.kind() {
        HirKind::Look(_) => Some(Vec::new()),
        HirKind::Literal(literal) => Some(
            String::from_utf8_lossy(&literal.0).chars().map(|character| fold(character.into())).collect(),
        ),
        HirKind::Class(class) => {
            let mut folded = ranges(class).into_iter().flat_map(|(first, last)| first..=last).map(fold);
            let first = folded.next()?;
            // A large class makes a poor needle, and is slow to go through.
            (folded.by_ref().take(8).all(|other| other == first) && folded.next().is_none())
                .then(|| vec![first])
        }
        _ => None,
    }
}
