//! `hookward log` filters, follows and sums up the journal.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::stored::journal_path;
use crate::support::{RESET, World, bash, write};

fn busy() -> World {
    let world = World::new();
    let mut denied = bash(RESET);
    denied["tool_use_id"] = "twice".into();
    world.hook("PreToolUse", denied.clone()).blocks("reset-hard");
    world.hook(
        "PreToolUse",
        json!({ "session_id": "two", "tool_name": "Read", "tool_input": { "file_path": ".env" } }),
    );
    world.hook("PreToolUse", denied).blocks("reset-hard");
    world.hook_of("codex", &world.payload("PreToolUse", bash("ls")));
    world.run(&["pause", "1h", "--yes"]).exits(0, "");
    world.bash("git clean -fdx").is_silent();
    world
}

#[test]
fn each_filter_narrows_the_entries() {
    let world = busy();
    for (filter, expected) in [
        ("", "deny ask pass pause pass"),
        ("-n 0", "deny ask pass pause pass"),
        ("-n 2", "pause pass"),
        ("--verdict ask", "ask"),
        ("--verdict DENY,ask", "deny ask pass"),
        ("--rule destructive-git", "deny pass"),
        ("--rule destructive-git/reset-hard", "deny"),
        ("--agent codex", "pass"),
        ("--session tw", "ask"),
        ("--tool read", "ask"),
        ("--since 1h --project", "deny ask pass pause pass"),
        ("--project /nowhere", ""),
        ("--since 2999-01-01", ""),
    ] {
        let arguments: Vec<&str> = ["log", "--json"].into_iter().chain(filter.split_whitespace()).collect();
        let ran = world.run(&arguments);
        let lines = ran.exits(0, "").stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let name = |line: Value| line["verdict"].as_str().or(line["action"].as_str()).unwrap().to_owned();
        assert_eq!(lines.map(name).collect::<Vec<_>>().join(" "), expected, "{filter}");
    }
    world
        .run(&["log"])
        .exits(0, "    git reset --hard\n    destructive-git/reset-hard\n    id ")
        .exits(0, "; paused)");
    world.run(&["log", "--since", "soon"]).exits(2, "such as 2h");
    World::new().run(&["log"]).exits(0, "no such entry");
}

#[test]
fn the_summary_counts_a_call_that_came_twice_once() {
    let world = busy();
    let summary = world.run(&["log", "--summary", "--json"]).json();
    assert_eq!(summary["verdicts"], json!({ "pass": 2, "ask": 1, "deny": 1 }));
    assert_eq!(summary["rules"]["destructive-git"]["findings"]["reset-hard"], 1);
    assert_eq!(summary["actions"], json!({ "pause": 1 }));
    world.run(&["log", "--summary"]).exits(0, "Decisions: 4 (2 pass, 0 note, 1 ask, 1 deny)");
}

#[test]
fn following_goes_on_after_a_rotation() {
    let world = World::new();
    let call = |session: &str| world.hook("Stop", json!({ "session_id": session }));
    call("before");
    let mut child = world.command(&["log", "--follow", "--json"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next =
        || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["session"].take();
    let first = next();
    call("last");
    std::fs::rename(journal_path(&world), journal_path(&world).with_extension("1.jsonl")).unwrap();
    call("after");
    let seen = [first, next(), next()];
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(seen, ["before", "last", "after"]);
}

#[test]
fn a_payloads_text_cannot_steer_the_terminal() {
    let world = World::new();
    let project = format!("{}/a\x1b[2J\u{9b}\u{202e}\nforged", world.home.display());
    write(format!("{project}/.git/HEAD").as_ref(), "");
    let world = world.with_env("CLAUDE_PROJECT_DIR", &project);
    world.bash(RESET).blocks("reset-hard");
    for arguments in [&["log"][..], &["log", "--json"]] {
        let shown = world.run(arguments).stdout;
        assert!(shown.contains("forged") && !shown.contains("\nforged"), "{shown}");
        assert!(!shown.contains(['\x1b', '\u{9b}', '\u{202e}']), "{shown}");
    }
    assert_eq!(world.run(&["log", "--json"]).json()["project"], project);
}
