//! Acts as a stop check that fails at first, and passes once the agent has been sent back.

use hookward_sdk::{Event, Verdict};

fn check(event: &Event) -> Verdict {
    if event.is_repeated_stop() {
        return Verdict::Pass;
    }
    Verdict::deny("unfinished", "the work is unfinished")
}

hookward_sdk::rule!(check);
