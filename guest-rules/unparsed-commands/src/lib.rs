//! Asks about a call that hookward could not read in full, since no other rule sees the unread parts.

use hookward_sdk::{Event, Verdict};

fn check(event: &Event) -> Verdict {
    let unreadable = |cause: &String| {
        Verdict::ask("unreadable", "leaves a part of this call unchecked")
            .instead("write it as plain shell commands, or split it into shorter calls")
            .about(cause.as_str())
    };
    event.unparsed().iter().map(unreadable).collect()
}

hookward_sdk::rule!(check);
