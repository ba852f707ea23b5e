//! Simple globs, matched as they stand: nothing is compiled or allocated.
//!
//! `*` is any run of characters and `?` is any one. Everything else stands for itself.
//!
//! ```
//! use hookward_sdk::glob;
//!
//! assert!(glob::matches("release/*", "release/2/hotfix"));
//! assert!(glob::matches_path("**/.env*", "/app/api/.env.local"));
//! assert!(!glob::matches_path("/app/*.pem", "/app/keys/a.pem"));
//! assert!(glob::may_match("release/*", "re\u{FFFC}"));
//! assert!(!glob::may_match("main", "fix/\u{FFFC}"));
//! ```

use std::str::{Chars, Split};

use crate::unknown;

/// Whether all of `text` matches. A `/` is a character like any other.
pub fn matches(pattern: &str, text: &str) -> bool {
    // Most comparisons are settled by the literal start, where bytes cost far less fuel than characters.
    let (wanted, found) = (pattern.as_bytes(), text.as_bytes());
    let mut same = 0;
    while same < wanted.len() && wanted[same] != b'*' && wanted[same] != b'?' {
        if same >= found.len() || wanted[same] != found[same] {
            return false;
        }
        same += 1;
    }
    let fits = |wanted, found| wanted == '?' || wanted == found;
    match &wanted[same..] {
        [] => same == found.len(),
        [b'*'] => true,
        _ => wildcard::<Chars>(pattern[same..].chars(), text[same..].chars(), '*', fits),
    }
}

/// Whether a path matches, name by name. `*` stays within a name, and `**` is any number of names.
pub fn matches_path(pattern: &str, path: &str) -> bool {
    wildcard::<Split<char>>(pattern.split('/'), path.split('/'), "**", matches)
}

/// Whether `text` might match once its [unknown] parts are known, judging by its two known ends.
pub fn may_match(pattern: &str, text: &str) -> bool {
    fn agree(pattern: impl Iterator<Item = char>, known: impl Iterator<Item = char>) -> bool {
        let mut pattern = pattern;
        for found in known {
            match pattern.next() {
                Some('*') => break,
                Some(wanted) if wanted == '?' || wanted == found => {}
                _ => return false,
            }
        }
        true
    }
    if !unknown::is_in(text) {
        return matches(pattern, text);
    }
    agree(pattern.chars(), unknown::known_start(text).chars())
        && agree(pattern.chars().rev(), unknown::known_end(text).chars().rev())
}

/// Only the latest star is ever retried, so the work is at most the product of the two lengths.
fn wildcard<I>(mut pattern: I, mut text: I, star: I::Item, same: impl Fn(I::Item, I::Item) -> bool) -> bool
where
    I: Iterator<Item: PartialEq> + Clone,
{
    let mut retry = None;
    loop {
        let wanted = pattern.next();
        if wanted.as_ref() == Some(&star) {
            retry = Some((pattern.clone(), text.clone()));
            continue;
        }
        let agree = match (wanted, text.next()) {
            (None, None) => return true,
            (Some(wanted), Some(found)) => same(wanted, found),
            _ => false,
        };
        if !agree {
            let Some((after_star, rest)) = &mut retry else { return false };
            if rest.next().is_none() {
                return false;
            }
            (pattern, text) = (after_star.clone(), rest.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_backtrack_and_the_whole_text_must_match() {
        for (pattern, text) in [("", ""), ("*", ""), ("a*b*c", "abxbcc"), ("?é", "🔑é"), ("**a", "aa")] {
            assert!(matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("", "a"), ("?", ""), ("main", "main2"), ("a*b", "abc")] {
            assert!(!matches(pattern, text), "{pattern} {text}");
        }
        assert!(!matches(&format!("{}b", "*a".repeat(50)), &"a".repeat(500)));
    }

    #[test]
    fn a_double_star_is_any_number_of_names() {
        assert!(matches_path("/a/**/z", "/a/z") && matches_path("/a/**/z", "/a/z/c/z"));
        assert!(matches_path("/a/**", "/a") && !matches_path("/a/**", "/ab"));
    }
}
