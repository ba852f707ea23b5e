//! HTTP DELETE requests whose address shows that they take a whole repository or search index.

use hookward_sdk::{glob, lists_any_case};

use crate::call::Call;
use crate::hazards::{DROP, Hazard, REPOSITORY};

pub const PROGRAMS: &str = "gh glab curl http https xh";

/// Programs, and a path glob for the address without its scheme.
const ADDRESSES: &[(&str, &str, &Hazard)] = &[
    ("gh", "repos/*/*", REPOSITORY),
    ("glab", "projects/*", REPOSITORY),
    ("gh curl http https xh", "api.github.com/repos/*/*", REPOSITORY),
    ("glab curl http https xh", "gitlab*/api/v4/projects/*", REPOSITORY),
    ("curl http https xh", "*:9200/*", DROP),
];

pub fn hazard(call: &Call) -> Option<&'static Hazard> {
    let is_delete = |word: &String| {
        let method = word.rsplit(['=', 'X']).next().unwrap_or_default();
        lists_any_case("delete", method)
    };
    if !lists_any_case(PROGRAMS, call.program) || !call.words.iter().any(is_delete) {
        return None;
    }
    let (.., hazard) = ADDRESSES.iter().find(|(programs, pattern, _)| {
        lists_any_case(programs, call.program)
            && call.words.iter().any(|word| glob::matches_path(pattern, address(word)))
    })?;
    Some(hazard)
}

fn address(url: &str) -> &str {
    let url = url.split('?').next().unwrap_or_default();
    url.split_once("://").map_or(url, |(_, rest)| rest).trim_matches('/')
}
