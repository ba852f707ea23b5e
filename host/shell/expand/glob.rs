//! Matches shell patterns against text, and against the disk.

use std::ffi::CString;
use std::ops::Range;

use crate::event::path;

/// A glob with more matches stays a pattern.
const MAX_MATCHES: usize = 256;

/// No path is longer, so no longer word is tried as a pattern.
const MAX_PATTERN_BYTES: usize = 4096;

/// `text` as a pattern in which only the `live` stretches are special, if any of them is.
pub fn pattern(text: &str, live: &[Range<usize>]) -> Option<String> {
    if live.is_empty() || text.len() > MAX_PATTERN_BYTES {
        return None;
    }
    let mut pattern = String::with_capacity(text.len());
    let mut special = false;
    let last_bracket = text.rfind(']');
    for (at, character) in text.char_indices() {
        let is_live = "*?[]!(".contains(character) && live.iter().any(|range| range.contains(&at));
        special |= is_live
            && match character {
                '[' => last_bracket > Some(at + 1),
                '(' => text[..at].ends_with(['!', '@', '+']),
                other => matches!(other, '*' | '?'),
            };
        if !is_live && "*?[]\\".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    special.then_some(pattern)
}

/// A plain glob that covers `pattern`: `!(keep)` becomes `*`.
pub fn widen(pattern: &str) -> String {
    match pattern.split_once("!(").and_then(|(before, rest)| Some((before, rest.rsplit_once(')')?.1))) {
        Some((before, after)) => format!("{before}*{after}"),
        None => pattern.to_owned(),
    }
}

pub fn matches(pattern: &str, text: &str) -> bool {
    let (Ok(pattern), Ok(text)) = (CString::new(pattern), CString::new(text)) else { return false };
    // SAFETY: both strings end in a NUL and outlive the call.
    unsafe { libc::fnmatch(pattern.as_ptr(), text.as_ptr(), 0) == 0 }
}

/// The paths that match, spelled as bash would. `None` if there are too many to look at.
pub fn find(cwd: &str, pattern: &str, entries_left: &mut usize) -> Option<Vec<String>> {
    let on_disk = |spelled: &str| Some(path::join(cwd, spelled)).filter(|path| path.starts_with('/'));
    let mut found = vec![String::new()];
    let mut verified = true;
    for component in pattern.split_inclusive('/') {
        let name = component.trim_end_matches('/');
        if !name.contains(['*', '?', '[', '\\']) {
            found.iter_mut().for_each(|path| path.push_str(component));
            verified = false;
            continue;
        }
        let mut deeper = Vec::new();
        for directory in &found {
            *entries_left = entries_left.checked_sub(1)?;
            for entry in std::fs::read_dir(on_disk(directory)?).into_iter().flatten().flatten() {
                *entries_left = entries_left.checked_sub(1)?;
                let entry = entry.file_name();
                let entry = entry.to_string_lossy();
                if (name.starts_with('.') || !entry.starts_with('.')) && matches(name, &entry) {
                    deeper.push(format!("{directory}{entry}{}", &component[name.len()..]));
                }
            }
        }
        found = deeper;
        verified = name == component;
    }
    found
        .retain(|path| verified || on_disk(path).is_some_and(|path| std::fs::symlink_metadata(path).is_ok()));
    found.sort();
    (found.len() <= MAX_MATCHES).then_some(found)
}
