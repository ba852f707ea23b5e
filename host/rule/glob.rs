//! The globs of triggers and exceptions: on a name, on any text, and on a path.

use anyhow::{Result, ensure};
use fast_glob::glob_match;

use crate::event::Context;

const MAX_GLOB_BYTES: usize = 512;
const MAX_BRACE_GROUPS: usize = 3;

/// Refuses a glob that could keep the host busy.
pub fn check_glob(glob: &str) -> Result<()> {
    let simple = glob.len() <= MAX_GLOB_BYTES && glob.matches('{').count() <= MAX_BRACE_GROUPS;
    ensure!(simple, "a glob is over {MAX_GLOB_BYTES} bytes or {MAX_BRACE_GROUPS} brace groups");
    Ok(())
}

/// Like a glob on a path, except that `*` also matches `/`.
pub fn text_matches(glob: &str, text: &str) -> bool {
    if text.contains('/') {
        glob_match(glob.replace('/', "\0"), text.replace('/', "\0"))
    } else {
        glob_match(glob, text)
    }
}

/// Whether `path` matches a glob from a policy, anchored as [`Context::anchor`] says.
pub fn path_matches(glob: &str, path: &str, context: &Context) -> bool {
    context.anchor(glob).is_some_and(|(start, glob)| {
        below(start, glob, path).is_some_and(|rest| relative_matches(glob, rest))
    })
}

/// The part of `path` that a glob which is anchored at `start` is about.
pub(super) fn below<'a>(start: &str, glob: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(start.trim_end_matches('/'))?;
    let inside = rest.is_empty() || rest.starts_with('/') || glob.starts_with("**") && start == "/";
    inside.then(|| rest.trim_start_matches('/'))
}

/// A glob that ends in `/**` also matches the directory itself.
pub(super) fn relative_matches(glob: &str, path: &str) -> bool {
    // Most globs are about a name at any depth, and the matcher is slow to find that out.
    match glob.strip_prefix("**/").map(|name| name.strip_suffix("/**").map_or((name, false), |it| (it, true)))
    {
        Some((name, true)) if is_one_name(name) => path.split('/').any(|part| glob_match(name, part)),
        Some((name, false)) if is_one_name(name) => glob_match(name, path.rsplit('/').next().unwrap_or(path)),
        _ => glob_match(glob, path) || glob.strip_suffix("/**").is_some_and(|top| glob_match(top, path)),
    }
}

fn is_one_name(glob: &str) -> bool {
    !glob.contains('/') && !glob.contains("**") && !glob.starts_with('!')
}
