//! Finds the credentials in a text.

use std::ops::Range;

use hookward_sdk::Text;

use crate::body;
use crate::providers::{OPEN, PRIVATE_KEY, Placement, ROWS, Row};
use crate::sieve::{self, BEHIND};

/// Small enough to stay in the processor's cache and to touch few fresh pages.
const CHUNK: usize = 16 * 1024;
const BUCKETS: usize = u64::BITS as usize;

/// For each of a prefix's first three places and each byte there, the rows that may fit: row `n` is
/// bit `n % BUCKETS`.
static FITS: [[u64; 128]; 3] = {
    let mut fits = [[0; 128]; 3];
    let mut index = 0;
    while index < ROWS.len() {
        let (prefixes, bit) = (ROWS[index].prefixes.as_bytes(), 1 << (index % BUCKETS));
        let (mut at, mut place) = (0, 0);
        while at < prefixes.len() {
            if prefixes[at] != b' ' && place < 3 {
                fits[place][prefixes[at] as usize] |= bit;
            }
            place = if prefixes[at] == b' ' { 0 } else { place + 1 };
            at += 1;
            // After a prefix of two bytes, any byte may come.
            let mut byte = 0;
            while place == 2 && (at == prefixes.len() || prefixes[at] == b' ') && byte < 128 {
                fits[2][byte] |= bit;
                byte += 1;
            }
        }
        index += 1;
    }
    fits
};

/// Is told of each credential, with its body.
pub type Report<'a> = &'a mut dyn FnMut(&'static Row, &[u8]);

pub fn text(text: &Text, report: Report) {
    for chunk in text.chunks(CHUNK, body::KEY_REACH + 2 * BEHIND) {
        // A chunk's first bytes belong to the one before, which can see what precedes them.
        let first = if chunk.start == 0 { 0 } else { BEHIND };
        scan(chunk.text.as_bytes(), first..chunk.own_length + BEHIND, report);
    }
}

pub fn word(word: &str, report: Report) {
    scan(word.as_bytes(), 0..word.len(), report);
}

#[inline(never)]
fn scan(text: &[u8], mut unseen: Range<usize>, report: Report) {
    sieve::each_start(text, |at| {
        let Some(&[first, second, third]) = text[at..].first_chunk() else { return };
        let fits = |place: usize, byte: u8| FITS[place][usize::from(byte & 127)];
        let buckets = fits(0, first) & fits(1, second) & fits(2, third);
        if (buckets != 0 || [first, second] == *b"BE") && unseen.contains(&at) {
            // Skipping what was judged keeps the work linear.
            unseen.start = at + judge(text.split_at(at), buckets, report);
        }
    });
}

/// Reports the credential that `text` starts with, if any. Returns the length of what was shaped like one.
#[inline(never)]
fn judge((before, text): (&[u8], &[u8]), mut buckets: u64, report: Report) -> usize {
    if let Some(line) = body::private_key(text) {
        report(&PRIVATE_KEY, line);
    }
    let mut judged = 0;
    while buckets != 0 {
        for row in ROWS.iter().skip(buckets.trailing_zeros() as usize).step_by(BUCKETS) {
            let Some(body) = body_of(row, before, text) else { continue };
            judged = body.len();
            if row.alphabet.looks_random(body) {
                report(row, body);
                return judged;
            }
        }
        buckets &= buckets - 1;
    }
    judged
}

fn body_of<'t>(row: &Row, before: &[u8], text: &'t [u8]) -> Option<&'t [u8]> {
    if row.placement == Placement::AfterNumber && !matches!(before, [.., b'0'..=b'9', b':']) {
        return None;
    }
    let mut rest =
        row.prefixes.as_bytes().split(|&byte| byte == b' ').find_map(|prefix| text.strip_prefix(prefix))?;
    if row.placement == Placement::Assigned {
        rest = &rest[rest.iter().take(16).take_while(|byte| b" \t=:\"'\\".contains(byte)).count()..];
    }
    let body = row.alphabet.run(rest, usize::from(row.longest) + usize::from(row.longest != OPEN));
    (usize::from(row.shortest)..=usize::from(row.longest)).contains(&body.len()).then_some(body)
}
