//! `hookward rule test`.

use crate::support::guest::{DENY, Guest, manifest_with};
use crate::support::{Ran, World, repository_path, write};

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

/// Runs these cases against the probe, after one that fires its finding.
fn test_probe(cases: &str) -> Ran {
    let world = World::new();
    write(&world.project.join("cases.toml"), format!("[[case]]\ncommand = 'ls'\nverdict = 'note'\n{cases}"));
    world.run(&["rule", "test", "--wasm", repository_path("tests/guests/probe.wasm").to_str().unwrap()])
}

/// A case that invokes the probe with `request`, which is split at spaces.
fn invoking(request: &str, keys: &str) -> String {
    let words: Vec<&str> = request.split(' ').collect();
    format!("[[case]]\nevent = 'invoke'\narguments = {words:?}\nverdict = 'pass'\n{keys}\n")
}

#[test]
fn cases_have_files_and_state_that_builds_up() {
    let earlier = "{ event = 'invoke', arguments = ['project', 'increment', 'n'] }";
    let cases = [
        invoking("read a.txt", "files.'a.txt' = 'one'\nprints = 'ok \"one\"'"),
        invoking("read a.txt", "files.'a.txt' = 'one'\nbefore = [{ files.'a.txt' = 'two' }]\nprints = 'two'"),
        invoking("session get k", "state.session.k = 'v'\ntime = 2030-01-01T09:00:00+01:00\nprints = 'ok v'"),
        invoking(
            "project get n",
            &format!("state.project.n = '5'\nbefore = [{earlier}, {earlier}]\nprints = 'ok 7'"),
        ),
        invoking("project get n", "prints = 'ok none'"),
    ];
    test_probe(&cases.concat()).exits(0, "6 passed, 0 failed");
}

#[test]
fn commands_and_connections_are_canned() {
    let cases = [
        invoking(
            "run it a=b",
            "run.it = { exit-code = 3, stdout = 'x' }\nprints = 'Some(3) \"x\"'\nran = ['it b']",
        ),
        invoking(
            "run it",
            "grant.run.it.shell = 'exit 9'\nrun.it.timed-out = true\nprints = 'ok None'\nran = ['it']",
        ),
        invoking("run it", "grant.run.it.shell = 'exit 9'\nprints = 'refused'\nran = []"),
        invoking("run it", "run.it.missing = true\nprints = 'not-found'"),
        invoking("detach a b", "run.it = {}\nran = ['invoke a b']"),
        invoking("talk repl hi", "connect.repl.reply = 'ho'\ntime = 2001-01-01\nprints = 'ok \"ho\"'"),
        invoking("talk repl hi", "connect.repl = {}\nprints = 'unavailable'"),
    ];
    test_probe(&cases.concat()).exits(0, "8 passed, 0 failed");
}

#[test]
fn what_is_printed_and_run_is_compared() {
    test_probe(&invoking("run it", "run.it = {}\nran = []")).exits(1, r#"and it ran ["it"]"#);
    test_probe(&invoking("names", "prints = 'other'")).exits(1, "lacks the text of `prints`");
    test_probe(&invoking("names", "before = [{ event = 'stop', verdict = 'deny' }]"))
        .exits(1, "in `before`: expected deny, got note");
    test_probe(&invoking("names", "repeated = true")).exits(2, "`repeated` needs `event = \"stop\"`");
}
