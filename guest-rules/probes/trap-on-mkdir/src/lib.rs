//! A rule with a bug: it traps whenever it is triggered.

use hookward_sdk::{Event, Verdict};

fn check(_: &Event) -> Verdict {
    std::process::abort()
}

hookward_sdk::rule!(check);
