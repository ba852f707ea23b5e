//! Payloads as agents send them, and as they should not.

use serde_json::json;

use crate::support::{RESET, Ran, World, bash, repository_path};

#[test]
fn every_captured_payload_is_understood() {
    let world = World::new();
    for entry in repository_path("tests/payloads/claude-code").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let payload = std::fs::read_to_string(&path)
            .unwrap()
            .replace("/home/dev/project", world.project.to_str().unwrap());
        let ran = world.hook_bytes(payload.as_bytes());
        if path.ends_with("PreToolUse-PowerShell.json") {
            ran.asks("PowerShell");
        } else {
            assert_eq!((ran.code, &ran.stdout[..], &ran.stderr[..]), (Some(0), "", ""), "{path:?}");
        }
    }
}

#[test]
fn what_cannot_be_read_is_blocked() {
    let world = World::new();
    world.hook_bytes(b"").blocks("the payload is empty");
    world.hook_bytes(b"git status").blocks("not valid JSON");
    world.hook_bytes(b"[1]").blocks("not a JSON object");
    world.hook_bytes(b"{}").blocks("no `hook_event_name`");
    world.hook_bytes(b"{\"hook_event_name\": \"PreToolUse\", \"x\": \"\xff\"}").blocks("not valid JSON");
    world
        .hook_bytes(format!("{0}{0}", world.payload("PreToolUse", bash("ls"))).as_bytes())
        .blocks("trailing");
    world.hook("PreToolUs", bash("ls")).blocks("did you mean `PreToolUse`");
}

#[test]
fn a_call_without_its_subject_is_blocked() {
    let world = World::new();
    world.tool("Bash", json!({ "description": "nothing" })).blocks("the Bash call has no `command`");
    world.tool("Bash", json!({ "command": ["git", 7] })).blocks("no `command` string");
    world.tool("Write", json!({ "content": "text" })).blocks("no `file_path`");
    world.hook("PreToolUse", json!({ "tool_input": {} })).blocks("no `tool_name`");
    world.hook("PreToolUse", json!({ "tool_name": "Bash" })).blocks("no `tool_input`");
}

#[test]
fn a_payload_that_never_ends_is_blocked() {
    let mut hook = World::new().command(&["hook", "claude-code"]).current_dir("/").spawn().unwrap();
    let _held_open = hook.stdin.take();
    Ran::from(hook.wait_with_output().unwrap()).blocks("deadline");
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let world = World::new();
    for command in ["git status", RESET] {
        let clean = serde_json::to_string_pretty(&world.payload("PreToolUse", bash(command))).unwrap();
        let saved = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"));
        assert_eq!(world.hook_bytes(saved.as_bytes()).stdout, world.hook_bytes(clean.as_bytes()).stdout);
    }
}

#[test]
fn a_large_harmless_write_passes() {
    let content = "let total = items.iter().map(|item| item.price).sum::<u64>();\n".repeat(170_000);
    assert!(content.len() > 10 << 20);
    World::new().tool("Write", json!({ "file_path": "big.rs", "content": content })).is_silent();
}

#[test]
fn a_payload_past_the_limit_is_refused() {
    let mut payload =
        br#"{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"content": ""#.to_vec();
    payload.resize(65 << 20, b'a');
    World::new().hook_bytes(&payload).blocks("over the limit of 64 MiB");
}

#[test]
fn nesting_past_the_limits_is_refused() {
    let world = World::new();
    let nested = |depth: usize| {
        let input = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        format!(r#"{{"hook_event_name": "PreToolUse", "tool_name": "mcp__a__b", "tool_input": {input}}}"#)
    };
    world.hook_bytes(nested(126).as_bytes()).is_silent();
    world.hook_bytes(nested(127).as_bytes()).blocks("limit of 127 levels");
    world.hook_bytes(nested(1_000_000).as_bytes()).blocks("limit of 127 levels");
    for (open, close) in [("$(", ")"), ("( ", " )"), ("{ ", "; }"), ("${a:-", "}")] {
        world.bash(&format!("{}ls{}", open.repeat(50_000), close.repeat(50_000))).blocks("nest");
    }
}
