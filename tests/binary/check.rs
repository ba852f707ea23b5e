//! `hookward check`.

use serde_json::json;

use crate::support::{RESET, World, bash, write};

#[test]
fn the_exit_code_tells_the_verdict() {
    let world = World::new();
    world.run(&["check", "git status"]).exits(0, "No objection.");
    world.run(&["check", RESET]).exits(1, "reset-hard").exits(1, " fuel ").exits(1, " ms");
    world.run(&["check"]).exits(2, "required");
    world.run(&["check", "--tool", "Read"]).exits(2, "--path");
    world.with_policy("nonsense").run(&["check", "ls"]).exits(2, "line 1");
}

#[test]
fn it_shows_how_the_command_was_read() {
    let world = World::new();
    let shown = world.run(&["check", "--json", "cd src && sudo git reset --hard > ../log"]).json();
    let git =
        shown["commands"].as_array().unwrap().iter().find(|command| command["program"] == "git").unwrap();
    assert_eq!(
        (&git["arguments"], &git["cwd"]),
        (&json!(["reset", "--hard"]), &json!(world.project.join("src")))
    );
    assert_eq!(shown["files"][0]["path"], json!(world.project.join("log")));
    assert_eq!(shown["rules"][0]["findings"][0]["id"], "destructive-git/reset-hard");
    assert!(shown["rules"][0]["fuel"].as_u64().unwrap() > 0);
}

#[test]
fn it_takes_a_file_tool_or_a_payload_and_journals_nothing() {
    let world = World::new();
    world.run(&["check", "--tool", "Write", "--path", "notes.txt"]).exits(0, "project/notes.txt");
    write(&world.project.join("call.json"), world.payload("PreToolUse", bash(RESET)).to_string());
    world.run(&["check", "--payload", "call.json"]).exits(1, "reset-hard");
    assert!(!world.home.join(".local/state/hookward/journal.jsonl").exists());
}

#[test]
fn a_commands_escapes_do_not_reach_the_terminal() {
    let world = World::new();
    for arguments in [&["check"][..], &["check", "--json"]] {
        let shown = world.run(&[arguments, &["git reset --hard '\x1b]0;owned\x07\u{9b}2J'"]].concat());
        assert!(!shown.exits(1, "reset-hard").stdout.contains(['\x1b', '\x07', '\u{9b}']));
    }
}
