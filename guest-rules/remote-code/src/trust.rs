//! Whether a trusted prefix covers an address.

use hookward_sdk::unknown;

pub fn is_prefix(prefix: &str) -> bool {
    let has_host = |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '[');
    prefix.split_once("://").is_some_and(|(scheme, rest)| !scheme.is_empty() && has_host(rest))
        && !prefix.contains(['*', ' '])
}

/// The prefix must end where a name does: `https://a.dev` covers neither `https://a.dev.example` nor
/// `https://a.dev@example.com`.
pub fn covers(prefix: &str, url: &str) -> bool {
    let prefix = prefix.trim_end_matches('/');
    let origin = prefix.match_indices('/').nth(2).map_or(prefix.len(), |(at, _)| at);
    let Some((start, path)) = url.split_at_checked(origin) else { return false };
    let Some(rest) = path.strip_prefix(&prefix[origin..]) else { return false };
    let may_climb = rest.contains(['\\', '{', unknown::MARK])
        || ["..", "%2e", "%2E"].iter().any(|dots| rest.contains(dots));
    start.eq_ignore_ascii_case(&prefix[..origin])
        && (rest.is_empty() || rest.starts_with(['/', '?', '#']))
        && (!may_climb || (origin == prefix.len() && !rest.contains('\\')))
}
