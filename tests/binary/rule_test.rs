//! `hookward rule test`.

use crate::support::guest::{DENY, Guest, manifest_with};
use crate::support::{Ran, World, write};

fn test(guest: Guest, cases: &str) -> Ran {
    let world = World::new();
    write(&world.project.join("guest.wasm"), guest.build());
    write(&world.project.join("rule.toml"), manifest_with(&guest.manifest));
    write(&world.project.join("cases.toml"), cases);
    world.run(&["rule", "test"])
}

#[test]
fn each_kind_of_case_is_run() {
    let cases = r#"
        case = [
            { commands = ["ls", "pwd"], verdict = "deny", finding = "found" },
            { tool = "Edit", path = "{project}/a", old = "b", new = "c", verdict = "deny", says = "never" },
            { payload = '{"hook_event_name": "Stop"}', verdict = "pass" },
        ]"#;
    test(Guest::finding(DENY, "never"), cases).exits(0, "guest: 4 passed, 0 failed");
}

#[test]
fn a_wrong_verdict_fails_with_its_line() {
    let cases = "\u{feff}version = 1\r\n\r\n[[case]]\r\ncommand = \"ls\"\r\nverdict = \"pass\"\r\n";
    test(Guest::finding(DENY, "never"), cases)
        .exits(1, "cases.toml, line 3: ls")
        .exits(1, "expected pass, got deny");
}

#[test]
fn a_trigger_that_skips_an_objection_fails() {
    let guest =
        Guest { manifest: "[[triggers]]\nprograms = [\"git\"]".to_owned(), ..Guest::finding(DENY, "never") };
    test(guest, "[[case]]\ncommand = \"ls\"\nverdict = \"deny\"").exits(1, "its triggers skip this call");
}

#[test]
fn a_finding_that_no_case_fires_fails() {
    test(Guest::running(""), "[[case]]\ncommand = \"ls\"\nverdict = \"pass\"")
        .exits(1, "no case fires the finding `found`");
}

#[test]
fn a_trap_is_no_denial() {
    test(Guest::running("unreachable"), "[[case]]\ncommand = \"ls\"\nverdict = \"deny\"")
        .exits(1, "the rule trapped");
}

#[test]
fn a_mistake_in_the_cases_is_an_error() {
    test(Guest::running(""), "[[case]]\ncomand = \"ls\"")
        .exits(2, "line 2: unknown key `comand`; did you mean `command`?");
    test(Guest::running(""), "[[case]]\nverdict = \"pass\"").exits(2, "a case needs a `command`");
    test(Guest::running(""), "files.\"../x\" = \"\"\n[[case]]\ncommand = \"ls\"\nverdict = \"pass\"")
        .exits(2, "must lie in");
}
