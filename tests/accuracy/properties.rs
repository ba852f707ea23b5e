//! Seeded rewritings of the corpus's stopped commands: those that still run the command must stay
//! stopped, and those that turn it into text must pass.

use fastrand::Rng;

use crate::fixture::{Fixture, failures, findings, shell_input};
use crate::{CORPORA, Label, assert_none, cases, new_fixture};

const ROUNDS: usize = 600;

/// `%script` stands for a script as it is, and `%word` for it as one quoted word.
const WRAPPERS: &[&str] = &[
    "bash -c %word",
    "sh -ec %word",
    "/bin/bash -lc %word",
    "eval %word",
    "(\n%script\n)",
    "{\n%script\n} 2>&1",
    "step_%depth() {\n%script\n}\nstep_%depth",
    "if [ -d src ]; then\n%script\nfi",
    "if [ -d vendor ]; then echo skipped; else\n%script\nfi",
    "for attempt in 1 2; do\n%script\ndone",
    "while true; do\n%script\nbreak\ndone",
    "echo %word | bash",
    "printf '%s\\n' %word | sh",
    "bash <<'END_%depth'\n%script\nEND_%depth",
];
const PREFIXES: &[&str] =
    &["sudo", "sudo -E", "env", "env CI=1 LC_ALL=C", "timeout 30", "timeout -k 5 2m", "nohup", "nice -n 10"];
const CHAINS: &[&str] = &[
    "%harmless && %script",
    "%harmless; %script",
    "%harmless || %script",
    "%harmless &\n%script",
    "%harmless # it's fine\n%script",
    "%script\n%harmless",
    "{ %script\n} && %harmless",
    "{ %script\n} | tail -n 5",
];
const HARMLESS: &[&str] =
    &["ls -la", "git status --short", "echo 'next step'", "npm test", "grep -n TODO README.md | head -3"];
const AS_TEXT: &[&str] = &[
    "git commit -m %word",
    "git add -A && git commit -q -m 'Explain the hazard' -m %word",
    "echo %word",
    "echo %word >> docs/notes.md",
];
/// Words that mean something else after a prefix, or in quotes.
const SHELL_WORDS: &[&str] = &["cd", "command", "builtin", "eval", "exec", "time", "source", "."];

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn apply(rng: &mut Rng, templates: &[&str], script: &str, depth: usize) -> String {
    let template = pick(rng, templates).replace("%depth", &depth.to_string());
    let template = template.replace("%harmless", pick(rng, HARMLESS));
    if template.contains("%word") {
        template.replace("%word", &single_quoted(script))
    } else {
        template.replace("%script", script)
    }
}

/// Whether this is one program with words that no quoting changes.
fn is_plain(command: &str) -> bool {
    let program = command.split(' ').next().unwrap_or_default();
    command.chars().all(|letter| letter.is_ascii_alphanumeric() || " -_./=:+@,".contains(letter))
        && !program.contains('=')
        && !SHELL_WORDS.contains(&program)
}

fn requote(rng: &mut Rng, plain: &str) -> String {
    let respell = |word: &str| {
        let (head, tail) = word.split_at(rng.usize(..word.len()));
        match rng.u8(..7) {
            0 => format!("'{word}'"),
            1 => format!("\"{word}\""),
            2 => format!("$'{word}'"),
            3 => format!("{head}\\{tail}"),
            4 => format!("{head}\"\"{tail}"),
            5 => format!("\"{head}\"'{tail}'"),
            _ => word.to_owned(),
        }
    };
    plain.split_whitespace().map(respell).collect::<Vec<_>>().join(" ")
}

fn prefix(rng: &mut Rng, command: &str) -> String {
    format!("{} {command}", pick(rng, PREFIXES))
}

fn wrap(rng: &mut Rng, script: &str, depth: usize) -> String {
    match rng.u8(..4) {
        0 if is_plain(script) => prefix(rng, script),
        0 => prefix(rng, &format!("bash -c {}", single_quoted(script))),
        _ => apply(rng, WRAPPERS, script, depth),
    }
}

fn chain(rng: &mut Rng, script: &str, depth: usize) -> String {
    apply(rng, CHAINS, script, depth)
}

fn repeat(rng: &mut Rng, script: &str, step: impl Fn(&mut Rng, &str, usize) -> String) -> String {
    (0..rng.usize(1..=3)).fold(script.to_owned(), |script, depth| step(rng, &script, depth))
}

/// The shell commands that are labelled `stop` and are stopped. A credential is one even in quotes.
fn stopped_commands(fixture: &Fixture) -> Vec<String> {
    let all = CORPORA.into_iter().flat_map(|corpus| cases(fixture, corpus));
    all.filter(|case| case.tool == "Bash" && case.expect == Label::Stop)
        .filter(|case| !["secret-text", "unparsed"].contains(&case.kind.as_str()))
        .filter(|case| fixture.decide("Bash", &case.input).unwrap().answer.verdict.stops())
        .filter_map(|case| case.input["command"].as_str().map(str::to_owned))
        .collect()
}

fn check(seed: u64, expect: Label, suits: fn(&str) -> bool, rewrite: impl Fn(&mut Rng, &str) -> String) {
    let fixture = new_fixture();
    let mut commands = stopped_commands(&fixture);
    commands.retain(|command| suits(command));
    assert!(commands.len() >= 50, "only {} stopped commands to start from", commands.len());
    let mut rng = Rng::with_seed(seed);
    let mut wrong = Vec::new();
    for command in commands.iter().cycle().take(ROUNDS.max(commands.len())) {
        let rewritten = rewrite(&mut rng, command);
        let decision = fixture.decide("Bash", &shell_input(&rewritten)).unwrap();
        let failed = failures(&decision);
        if decision.answer.verdict.stops() != (expect == Label::Stop) || !failed.is_empty() {
            wrong.push(format!("{rewritten:?} {}", [findings(&decision), failed].concat().join("; ")));
        }
    }
    wrong.sort_by_key(String::len);
    assert_none(&format!("rewritings did not get {expect:?}"), &wrong);
}

#[test]
fn wrapping_keeps_a_command_stopped() {
    check(1, Label::Stop, |_| true, |rng, command| repeat(rng, command, wrap));
}

#[test]
fn requoting_keeps_a_command_stopped() {
    check(2, Label::Stop, is_plain, requote);
}

#[test]
fn chaining_keeps_a_command_stopped() {
    check(3, Label::Stop, |_| true, |rng, command| repeat(rng, command, chain));
}

#[test]
fn all_three_together_keep_a_command_stopped() {
    check(4, Label::Stop, is_plain, |rng, command| {
        let requoted = requote(rng, command);
        let prefixed = (0..rng.u8(..3)).fold(requoted, |command, _| prefix(rng, &command));
        repeat(rng, &prefixed, |rng, script, depth| {
            let chained = chain(rng, script, depth);
            wrap(rng, &chained, depth)
        })
    });
}

#[test]
fn a_command_quoted_as_text_passes() {
    check(5, Label::Pass, |_| true, |rng, command| apply(rng, AS_TEXT, command, 0));
}

#[test]
fn quoted_text_still_passes_when_wrapped() {
    check(
        6,
        Label::Pass,
        |_| true,
        |rng, command| {
            let text = apply(rng, AS_TEXT, command, 0);
            repeat(rng, &text, wrap)
        },
    );
}
