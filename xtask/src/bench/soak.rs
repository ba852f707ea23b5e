//! Many hook calls at once, with handlers killed at random moments. No call that is answered may get a
//! wrong verdict, and nothing stored may be torn or left behind.

use super::HOOK;
use super::call::{Call, Expect, Reply};
use super::fixture::Fixture;
use super::inputs::{denial, harmless_git};
use crate::{dist, workspace};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

const AT_ONCE: usize = 8;
const KILL_ONE_IN: u64 = 10;
const LATEST_KILL_MICROSECONDS: u64 = 6000;
/// With this rule on, some of the calls write state.
const POLICY: &str = "[rules.dependency-versions]\nmode = \"enforce\"";

#[derive(clap::Args)]
pub struct Options {
    /// The hookward to test [default: build target/dist/hookward]
    #[arg(long, value_name = "FILE", value_parser = workspace::existing_path)]
    binary: Option<PathBuf>,
    #[arg(long, default_value_t = 100_000)]
    calls: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let binary = options.binary.clone().map_or_else(dist::build, Ok)?;
    let fixture = Mutex::new(Fixture::new(&workspace::root().join("target"), Some(POLICY))?);
    let (fixture, binary) = (&fixture, &binary);
    let killed: usize = std::thread::scope(|scope| {
        let share = |worker| {
            (worker..options.calls).step_by(AT_ONCE).map(|number| call(fixture, binary, number, true))
        };
        let workers: Vec<_> =
            (0..AT_ONCE).map(|worker| scope.spawn(move || share(worker).sum::<Result<usize>>())).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().ok().context("a worker panicked")?)
            .sum::<Result<usize>>()
    })?;
    // A killed writer's draft goes with the next write, or with its session.
    (0..100).try_for_each(|number| call(fixture, binary, number, false).map(drop))?;
    let fixture = fixture.lock().ok().context("a worker panicked")?;
    fixture.run(binary, &HOOK, &fixture.session_start_payload().replace("SessionStart", "SessionEnd"))?;
    let files = check_files(&fixture.home.join(".local/state/hookward"))?;
    for entry in fixture
        .home
        .join(".cache/hookward")
        .read_dir()?
        .flat_map(|binary| binary?.path().read_dir())
        .flatten()
    {
        let path = entry?.path();
        ensure!(path.extension().is_none_or(|end| end == "lock"), "{} is left over", path.display());
    }
    println!(
        "{} calls, {killed} of them killed: no wrong verdict, and {files} stored files are whole",
        options.calls
    );
    Ok(())
}

/// Returns how many handlers it killed.
fn call(fixture: &Mutex<Fixture>, binary: &Path, number: usize, may_kill: bool) -> Result<usize> {
    let record = format!(
        "hookward invoke dependency-versions record npm package-{} 1.0.0 https://example.com",
        number % 7
    );
    let call = match number % 25 {
        0 => Call::bash(&record, Expect::Pass),
        1..=5 => denial(),
        6..=10 => harmless_git(),
        _ => Call::bash("grep -rn name src | head", Expect::Pass),
    };
    let (mut command, payload) = {
        let mut fixture = fixture.lock().ok().context("a worker panicked")?;
        (fixture.command(binary), fixture.pre_tool_payload(&call))
    };
    let mut hook =
        command.args(HOOK).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    hook.stdin.take().context("no input")?.write_all(payload.as_bytes())?;
    let random = RandomState::new().hash_one(number);
    if may_kill && random.is_multiple_of(KILL_ONE_IN) {
        std::thread::sleep(Duration::from_micros(random / KILL_ONE_IN % LATEST_KILL_MICROSECONDS));
        hook.kill()?;
    }
    let output = hook.wait_with_output()?;
    if output.status.code().is_none() {
        ensure!(
            may_kill && random.is_multiple_of(KILL_ONE_IN),
            "a handler died by itself: {}",
            output.status
        );
        return Ok(1);
    }
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    call.verify(&Reply { status: output.status, stdout, stderr, elapsed: Duration::ZERO }).map(|_| 0)
}

/// Returns how many files there are.
fn check_files(directory: &Path) -> Result<usize> {
    let mut count = 0;
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if path.is_dir() {
            count += check_files(&path)?;
        } else if path.extension().is_none_or(|end| end != "lock") {
            ensure!(
                path.extension().is_some_and(|end| end == "json" || end == "jsonl"),
                "{} is left over",
                path.display()
            );
            let torn = fs::read_to_string(&path)?
                .lines()
                .filter(|line| serde_json::from_str::<Value>(line).is_err())
                .count();
            ensure!(torn == 0, "{} has {torn} torn lines", path.display());
            count += 1;
        }
    }
    Ok(count)
}
