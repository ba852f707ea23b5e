//! A rule that fails, in any way, blocks the call with a message that names the cause.

use crate::support::guest::{DENY, Guest};
use crate::support::{World, write};

#[track_caller]
fn blocks(guest: Guest, cause: &str) {
    component_blocks(&guest.build(), cause);
}

#[track_caller]
fn component_blocks(component: &[u8], cause: &str) {
    World::new()
        .with_guest(component, "")
        .bash("ls")
        .blocks("rule guest")
        .blocks(cause)
        .blocks("policy.toml, line");
}

#[test]
fn a_guest_that_behaves_passes() {
    World::new().with_guest(&Guest::running("").build(), "").bash("ls").is_silent();
}

#[test]
fn a_trap() {
    blocks(Guest::running("unreachable"), "trapped: wasm `unreachable`");
    blocks(Guest::running("(drop (i32.load (i32.const -4)))"), "out of bounds");
}

#[test]
fn an_endless_loop() {
    blocks(Guest::running("(loop br 0)"), "ran out of fuel");
}

#[test]
fn endless_memory_growth() {
    blocks(
        Guest::running("(loop (drop (memory.grow (i32.const 16))) br 0)"),
        "ran out of memory (192.0 MiB)",
    );
}

#[test]
fn a_refused_growth_cannot_be_survived() {
    blocks(Guest::running("(drop (memory.grow (i32.const 60000)))"), "ran out of memory");
}

#[test]
fn a_stack_overflow() {
    blocks(Guest::running("call $deeper").with_fields("(func $deeper call $deeper)"), "overflowed its stack");
}

#[test]
fn a_huge_string() {
    blocks(
        Guest::finding_of_length(DENY, 100 << 20, "(drop (memory.grow (i32.const 1700)))"),
        "too much output",
    );
}

#[test]
fn an_unknown_import() {
    let mut guest = Guest::running("call $escape");
    guest.imports = r#"(import "$root" "escape" (func $escape))"#.to_owned();
    guest.world = "import escape: func();".to_owned();
    World::new().with_guest(&guest.build(), "").bash("ls").blocks("imports").blocks("escape");
}

#[test]
fn a_finding_that_the_manifest_does_not_list() {
    blocks(
        Guest::finding(DENY, "no").with_fields(r#"(data (i32.const 512) "other")"#),
        "lists no finding `other`",
    );
}

#[test]
fn another_major_version_of_the_wit() {
    blocks(Guest { wit_version: "2.0.0", ..Guest::running("") }, "built for version 2.0.0 of hookward:rule");
}

#[test]
fn a_later_minor_version_of_the_wit_loads() {
    let guest = Guest { wit_version: "1.7.0", ..Guest::finding(DENY, "it ran") };
    World::new().with_guest(&guest.build(), "").bash("ls").blocks("it ran");
}

#[test]
fn a_file_that_is_no_rule() {
    let whole = Guest::running("").build();
    component_blocks(b"", "the file is empty");
    component_blocks(b"#!/bin/sh\n", "not a WebAssembly component");
    component_blocks(&wat::parse_str("(module)").unwrap(), "core WebAssembly module");
    component_blocks(&wat::parse_str("(component)").unwrap(), "no manifest");
    for length in [whole.len() / 2, whole.len() - 1] {
        component_blocks(&whole[..length], "truncated");
    }
}

#[test]
fn a_component_with_invalid_code() {
    let mut component = Guest::running("(drop (i32.const 0x3f3f3f))").build();
    let constant = component.windows(3).position(|bytes| bytes == [0x41, 0xbf, 0xfe]).unwrap();
    component[constant] = 0xff;
    component_blocks(&component, "it is not valid");
}

#[test]
fn a_missing_file() {
    let world = World::new().with_guest(&Guest::running("").build(), "");
    world.bash("ls").is_silent();
    std::fs::remove_file(world.policy_path().with_file_name("guest.wasm")).unwrap();
    world.bash("ls").blocks("guest.wasm is missing");
    world.tool("SomethingNew", serde_json::json!({})).blocks("guest.wasm is missing");
}

#[test]
fn an_altered_file() {
    let pinned = Guest::finding(DENY, "the pinned rule").build();
    let digest = hookward::rule::Digest::of(&pinned).to_string().to_uppercase();
    let world = World::new().with_guest(&pinned, &format!("sha256 = \"{digest}\""));
    world.bash("ls").blocks("the pinned rule");
    write(&world.policy_path().with_file_name("guest.wasm"), Guest::running("").build());
    world.bash("ls").blocks("was altered");
}

#[test]
fn a_limit_from_the_policy_is_named_with_its_line() {
    let world = World::new()
        .with_guest(&Guest::running("(loop br 0)").build(), "limits = { fuel = 5000, fuel-per-byte = 0 }");
    world
        .bash("ls")
        .blocks("ran out of fuel (5,000)")
        .blocks("`limits.fuel` in")
        .blocks("policy.toml, line 4");
}

#[test]
fn the_deadline() {
    let guest = Guest::running("(loop br 0)").on(&["pre-tool", "stop", "prompt"]).build();
    let world = World::new().with_guest(&guest, "").with_policy(
        "deadline = \"300ms\"\n[rules.guest]\nsource = \"guest.wasm\"\nlimits.fuel = 9_000_000_000_000_000",
    );
    world.bash("ls").blocks("deadline (300ms)");
    world.prompt("hello").blocks("deadline");
    world.stop(false).blocks("deadline");
    world.stop(true).reports("deadline");
}

#[test]
#[cfg(debug_assertions)]
fn a_host_panic() {
    let world = World::new().with_env("HOOKWARD_TEST_PANIC", "1");
    world.bash("ls").blocks("hookward itself panicked");
    world.stop(false).blocks("panicked");
    world.stop(true).reports("panicked");
    assert_eq!(world.journal()[0]["fault"], "panic");
}

#[test]
fn a_failure_blocks_only_where_the_rule_is_triggered() {
    let mut guest = Guest::running("unreachable");
    guest.manifest = "[[triggers]]\nprograms = [\"make\"]".to_owned();
    let world = World::new().with_guest(&guest.build(), "");
    world.bash("ls").is_silent();
    world.bash("cd src && sudo make").blocks("trapped");
}

#[test]
fn a_failure_does_not_block_in_a_softer_mode() {
    let guest = Guest::running("unreachable").build();
    World::new().with_guest(&guest, "mode = \"advise\"").bash("ls").reports("rule guest trapped");
    let observing = World::new().with_guest(&guest, "mode = \"observe\"");
    observing.bash("ls").is_silent();
    assert_eq!(observing.journal()[0]["rules"][0]["failure"], "trap");
}
