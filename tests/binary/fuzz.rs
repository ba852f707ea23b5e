//! Seeded mutations of everything that hookward parses itself. Nothing may panic or hang, and what is
//! not understood must not pass. `HOOKWARD_FUZZ_SECONDS` runs each target that long, on fresh seeds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use hookward::agent::{AGENTS, Payload, sample};
use hookward::decision::{Decision, Guard};
use hookward::event::{Context, Project};
use hookward::places::Places;
use hookward::policy::{Layers, Policy};
use hookward::rule::{BUILT_IN, Component};
use serde_json::{Value, json};

use crate::support::{World, repository_path};

const PIECES: [&str; 30] = [
    "\"",
    "'",
    "`",
    "$(",
    ")",
    "${",
    "}",
    "{",
    "[",
    "]",
    "\\",
    "\n",
    "\r\n",
    "<<E\n",
    "&&",
    "|",
    ";",
    "#",
    "=",
    ",",
    "*",
    "..",
    "\0",
    "\u{fffc}",
    "é",
    "\u{feff}",
    "null",
    "-1",
    "99999999999999999999",
    "@@ -1,9 +1 @@\n",
];

/// Calls `target` with mutations of `seeds`, and shows the input if it panics.
fn fuzz(seeds: &[Vec<u8>], rounds: u64, target: impl Fn(&[u8])) {
    let seconds = std::env::var("HOOKWARD_FUZZ_SECONDS").ok().map(|seconds| seconds.parse().unwrap());
    let mut random = seconds.map_or_else(|| Rng::with_seed(1), |_: u64| Rng::new());
    let started = Instant::now();
    let goes_on = |round: &u64| {
        seconds.map_or(*round < rounds, |seconds| started.elapsed() < Duration::from_secs(seconds))
    };
    for _ in (0..).take_while(goes_on) {
        let mut input = random.choice(seeds).unwrap().clone();
        for _ in 0..random.usize(1..5) {
            let start = random.usize(..=input.len());
            let end = random.usize(start..=input.len().min(start + 12));
            let other = random.choice(seeds).unwrap();
            let replacement = match random.u8(..5) {
                0 => Vec::new(),
                1 => vec![random.u8(..)],
                2 => input[start..end].repeat(random.usize(2..60)),
                3 => other[random.usize(..other.len())..].iter().take(40).copied().collect(),
                _ => random.choice(PIECES).unwrap().into(),
            };
            input.splice(start..end, replacement);
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| target(&input)));
        assert!(outcome.is_ok(), "on {:?}", String::from_utf8_lossy(&input));
    }
}

fn files_in(directory: &str, extension: &str) -> Vec<Vec<u8>> {
    let paths = repository_path(directory).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == extension)).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

fn guarded(world: &World) -> (Guard, Context) {
    let mut places = Places::under(Some(world.home.to_str().unwrap().to_owned()));
    places.cache = Some(std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache/hookward"));
    places.executable = env!("CARGO_BIN_EXE_hookward").into();
    let context =
        hookward::agent::context("cli", Project { root: world.project.to_str().unwrap().to_owned() }, places);
    (Guard::load(&context).unwrap(), context)
}

/// Judges a tool call. No rule may fail on it, and it is stopped unless all of it was read.
fn judge((guard, context): &(Guard, Context), tool: &str, input: Value) -> Decision {
    let event = Arc::new(sample::tool_call(tool, input, context.clone()).unwrap());
    let decision = guard.decide(&event);
    assert!(
        event.actions().is_ok_and(|actions| actions.unparsed.is_empty()) || decision.answer.verdict.stops()
    );
    assert!(
        decision.judgements.iter().all(|judgement| judgement.outcome.is_ok()),
        "{}",
        decision.answer.reason
    );
    decision
}

#[test]
fn payloads() {
    let world = World::new();
    let (_, context) = guarded(&world);
    for agent in AGENTS.iter().filter(|agent| repository_path("tests/payloads").join(agent.name).exists()) {
        fuzz(&files_in(&format!("tests/payloads/{}", agent.name), "json"), 2000, |bytes| {
            let event = sample::from_payload(agent, Payload::parse(bytes), Some(context.clone()));
            let json =
                serde_json::from_slice::<Value>(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
            assert!(event.is_err() || json.is_ok_and(|json| json.is_object()));
        });
    }
}

#[test]
fn shell_commands() {
    let world = World::new();
    let guard = guarded(&world);
    let corpus = std::fs::read_to_string(repository_path("tests/corpus/more-commands.jsonl")).unwrap();
    let command =
        |line| Some(serde_json::from_str::<Value>(line).unwrap()["input"]["command"].as_str()?.into());
    let seeds: Vec<Vec<u8>> = corpus.lines().filter_map(command).collect();
    fuzz(&seeds, 3000, |bytes| {
        drop(judge(&guard, "Bash", json!({ "command": String::from_utf8_lossy(bytes) })))
    });
}

#[test]
fn patches() {
    let world = World::new();
    let guard = guarded(&world);
    let seeds = [
        "*** Begin Patch\n*** Add File: a\n+b\n*** Update File: c\n*** Move to: d\n@@ e\n f\n-g\n+h\n*** Delete File: i\n*** End Patch\n",
        "diff --git a/b \"b/c\\303\\251\"\nrename from b\nrename to c\n--- a/b\t2027\n+++ b/c\n@@ -1,2 +1,2 @@\n d\n-e\n+f\n\\ No newline\n",
    ];
    fuzz(&seeds.map(Into::into), 3000, |bytes| {
        drop(judge(&guard, "apply_patch", json!({ "command": String::from_utf8_lossy(bytes) })))
    });
}

#[test]
fn dependency_manifests() {
    let world = World::new().with_policy("[rules.dependency-versions]\nmode = \"enforce\"");
    let guard = guarded(&world);
    for (name, seed) in [
        (
            "package.json",
            r#"{"dependencies": {"a": "^1.2.3 || 2", "b": "npm:c@~2"}, "overrides": {"d": {"e": "1"}}}"#,
        ),
        (
            "requirements.txt",
            "a[b]>=1.2,<2 ; python_version < \"3\" \\\n  --hash=sha256:0\n-r other.txt\nc @ https://example.com/c\n",
        ),
        (
            "pyproject.toml",
            "[project]\ndependencies = [\"a==1.*\"]\n[tool.poetry.dependencies]\nb = { version = \"^1\" }\n",
        ),
        (
            "Cargo.toml",
            "[dependencies]\na = \"1\"\n[target.'cfg(unix)'.dependencies]\nb = { package = \"c\", version = \"=2\" }\n",
        ),
        (
            "a.csproj",
            "<Project><PropertyGroup><V>1</V></PropertyGroup><PackageReference Include=\"a\" Version=\"[$(V),2)\" /></Project>",
        ),
        (
            "go.mod",
            "module a\nrequire (\n\tb.example/c v1.2.3 // indirect\n)\nreplace d => e.example/f v2.0.0\n",
        ),
    ] {
        fuzz(&[seed.into()], 300, |bytes| {
            let decision = judge(
                &guard,
                "Write",
                json!({ "file_path": name, "content": String::from_utf8_lossy(bytes) }),
            );
            let is_broken = name == "package.json" && bytes.starts_with(b"{\"dep") && !bytes.contains(&b'}');
            assert!(!is_broken || decision.answer.verdict.stops());
        });
    }
}

#[test]
fn policies() {
    fuzz(&files_in("policy", "toml"), 500, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let policy = Layers::only("/missing/policy.toml".as_ref(), &text).and_then(Policy::new);
        assert!(policy.is_err() || text.replace("\r\n", "\n").parse::<toml::Table>().is_ok());
    });
}

#[test]
fn components_and_their_manifests() {
    let smallest = BUILT_IN.iter().map(|(_, bytes)| bytes.to_vec()).min_by_key(Vec::len).unwrap();
    fuzz(&[smallest], 3000, |bytes| assert!(Component::read(bytes).is_err() || bytes.starts_with(b"\0asm")));
}
