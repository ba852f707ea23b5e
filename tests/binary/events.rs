//! What each kind of event makes of an objection, a note and a failure.

use serde_json::json;

use crate::support::guest::{ASK, DENY, Guest, NOTE_MODEL, NOTE_PERSON};
use crate::support::{RESET, World, bash};

const EVERY: [&str; 7] =
    ["session-start", "prompt", "pre-tool", "post-tool", "stop", "session-end", "config-change"];

fn world_with(guest: Guest) -> World {
    World::new().with_guest(&guest.on(&EVERY).build(), "")
}

#[test]
fn the_default_policy_stops_a_hard_reset_and_says_why() {
    let world = World::new();
    world.bash("git status").is_silent();
    let denial = world.bash(RESET);
    denial.blocks("[destructive-git/reset-hard]").blocks("Instead:");
    assert_eq!(denial.json()["hookSpecificOutput"]["hookEventName"], "PreToolUse");
    world.tool("Monitor", json!({ "command": RESET })).blocks("reset-hard");
    world.tool("Monitor", json!({ "ws": { "url": "ws://localhost" } })).is_silent();
    world.tool("PowerShell", json!({ "command": "Get-Date" })).asks("PowerShell");
}

#[test]
fn a_denial_on_each_event() {
    let world = world_with(Guest::finding(DENY, "never"));
    world.prompt("hello").blocks("never");
    world.hook("PostToolUse", bash("ls")).blocks("never");
    world.hook("ConfigChange", json!({ "source": "user_settings" })).blocks("never");
    world.hook("SessionStart", json!({})).notes("never");
    world.hook("SessionEnd", json!({})).reports("never");
}

#[test]
fn a_failure_on_each_event() {
    let world = world_with(Guest::running("unreachable"));
    world.prompt("hello").blocks("trapped");
    for (event, fields) in
        [("PostToolUse", bash("ls")), ("SessionStart", json!({})), ("SessionEnd", json!({}))]
    {
        world.hook(event, fields).reports("trapped");
    }
}

#[test]
fn notes_go_to_the_model_or_the_person() {
    world_with(Guest::finding(NOTE_PERSON, "psst")).bash("ls").reports("[guest/found] psst");
    let for_model = world_with(Guest::finding(NOTE_MODEL, "psst"));
    for_model.bash("ls").notes("[guest/found] psst");
    // Context after a stop would send the agent back.
    assert_eq!(for_model.stop(false).reports("psst").json()["hookSpecificOutput"], json!(null));
}

#[test]
fn the_strictest_verdict_wins() {
    let world = world_with(Guest::finding(ASK, "sure?"));
    world.bash("ls").asks("sure?");
    world.bash(RESET).blocks("reset-hard").blocks("sure?");
}

#[test]
fn a_person_can_still_talk_while_the_policy_is_broken() {
    World::new().with_policy("[rules").prompt("what is wrong?").reports("policy.toml, line 1");
}

#[test]
fn a_failing_stop_is_blocked_once() {
    for world in [world_with(Guest::running("unreachable")), World::new().with_policy("[rules")] {
        for _turn in 0..2 {
            world.stop(false).blocks("");
            world.stop(true).reports("hookward");
        }
        world.stop(false).blocks("");
        world.stop(false).reports("hookward");
    }
}

#[test]
fn a_stop_that_is_always_denied_is_let_go() {
    let world = world_with(Guest::finding(DENY, "keep going"));
    for says_it_repeats in [true, false] {
        for attempt in 0..8 {
            world.stop(says_it_repeats && attempt > 0).blocks("keep going");
        }
        world.stop(says_it_repeats).reports("let the agent stop").reports("keep going");
    }
}

#[test]
fn a_stop_is_let_go_when_it_cannot_be_counted() {
    let world = world_with(Guest::finding(DENY, "keep going")).with_env("XDG_STATE_HOME", "/dev/null");
    world.stop(false).blocks("keep going");
    world.stop(true).reports("let the agent stop");
}

#[test]
fn an_unreadable_stop_does_not_loop() {
    World::new()
        .hook_bytes(br#"{"session_id": "one", "hook_event_name": "Stop", "stop_hook_a"#)
        .reports("not valid JSON");
}

#[test]
fn the_journal_has_a_line_for_each_decision_and_no_text_of_one_that_passes() {
    let world = World::new();
    world.bash("git reset --hard");
    world.tool("Write", json!({ "file_path": "canary.txt", "content": "canary" }));
    world.prompt("canary");
    let journal = world.journal();
    assert_eq!(journal.iter().map(|line| &line["verdict"]).collect::<Vec<_>>(), ["deny", "pass", "pass"]);
    assert_eq!(journal[0]["rules"][0]["findings"], json!(["reset-hard"]));
    assert_eq!((&journal[0]["version"], &journal[0]["tool"]), (&json!(1), &json!("Bash")));
    assert!(!json!(journal).to_string().contains("canary"));
}
