//! The source of wit-1.0.0.wasm, for the record: that file is never rebuilt. It imports every function
//! of hookward:rule@1.0.0, and denies `npm publish` with what each capability answered.

use std::hint::black_box;

use hookward_sdk::bindings::capabilities::hookward::rule::{connect, read, run, state};
use hookward_sdk::bindings::hookward::rule::{console, events};
use hookward_sdk::{Event, Prepared, Trigger, Verdict};

#[derive(Default, serde::Deserialize)]
struct Config {}

macro_rules! import {
    ($($($owner:ident)::+ { $($function:ident)* })*) => {
        $({
            use $($owner)::+ as owner;
            $(black_box(owner::$function as *const ());)*
        })*
    };
}

fn prepare(_: &Config) -> Result<Prepared, String> {
    import! {
        events::Text { size slice }
        events::Command { program arguments line assignments cwd git_branch git_repository stdin piped_from
            runs_output_of is_remote files }
        events::File { path resolved access exists is_directory is_recursive is_pattern is_filtered
            is_remote new_text is_append edits command }
        events::Event { kind agent session_id rule_name project_root cwd home temp_directories git_branch
            time hookward_paths agent_paths tool native_tool tool_input tool_strings tool_field
            tool_response tool_succeeded commands unparsed files prompt is_repeated_stop last_message
            arguments }
        console { print set_exit_code }
        read { content content_after find fingerprint }
        state { get set remove keys swap }
        run::Outcome { exit_code stdout stderr is_truncated timed_out is_detached output_file }
        run { names command detach }
        connect::Connection { send receive }
        connect { names open }
    }
    Ok(Prepared::when([Trigger::on("words", &["publish"])]))
}

fn check(event: &Event, _: &Config) -> Verdict {
    let deny = |npm| {
        let file = read::content("owner.txt").map(String::from_utf8).map_err(|error| error.kind);
        let claimed = state::swap("project", "claim", None, Some("taken")).map_err(|error| error.kind);
        let ran = run::command("none", &[], &[], "").err().map(|error| error.kind);
        let opened = connect::open("none").err().map(|error| error.kind);
        Verdict::deny("publish", format!("{file:?} {claimed:?} {ran:?} {opened:?}")).about(npm)
    };
    event.commands("npm").iter().map(deny).collect()
}

hookward_sdk::rule!(check, config = Config, prepare = prepare);
