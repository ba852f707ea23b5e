//! Measures `backtest` and `log` on a long history, and on a tenth of it to show that memory is flat.

use super::call::Call;
use super::fixture::{Fixture, SESSION};
use super::{HOOK, memory};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

const PAST_CALLS: usize = 100_000;
const JOURNAL_LINES: usize = 1_000_000;
const MAX_SECONDS: f64 = 15.0;
/// Leaves room for the bounded table of calls that `backtest` has seen.
const MAX_GROWTH_BYTES: u64 = 4 << 20;

pub fn backtest(fixture: &mut Fixture, binary: &Path, calls: &[Call]) -> Result<Vec<String>> {
    let record = |index: usize| {
        let call = &calls[index % calls.len()];
        let input: Value = serde_json::from_str(&call.input)?;
        let block =
            json!({ "type": "tool_use", "id": format!("toolu_{index}"), "name": call.tool, "input": input });
        let message = json!({ "role": "assistant", "content": [block] });
        Ok(json!({ "type": "assistant", "sessionId": SESSION, "cwd": fixture.project, "message": message }))
    };
    let file = fixture.home.join(format!(".claude/projects/project/{SESSION}.jsonl"));
    measure(fixture, binary, &["backtest", "--json"], (PAST_CALLS, "calls"), &file, record)
}

pub fn log(fixture: &mut Fixture, binary: &Path, calls: &[Call]) -> Result<Vec<String>> {
    for call in calls.iter().take(1000) {
        let payload = fixture.pre_tool_payload(call);
        fixture.run(binary, &HOOK, &payload)?;
    }
    let file = fixture.home.join(".local/state/hookward/journal.jsonl");
    let real: Vec<Value> =
        fs::read_to_string(&file)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let record = |index: usize| {
        let mut line = real[index % real.len()].clone();
        line["call"] = format!("{index:016x}").into();
        Ok(line)
    };
    measure(fixture, binary, &["log", "--summary", "--json"], (JOURNAL_LINES, "decisions"), &file, record)
}

/// `counted` is the key under which the command must report every record.
fn measure(
    fixture: &Fixture,
    binary: &Path,
    arguments: &[&str],
    (count, counted): (usize, &str),
    file: &Path,
    record: impl Fn(usize) -> Result<Value>,
) -> Result<Vec<String>> {
    fs::create_dir_all(file.parent().context("no directory")?)?;
    let run = |count: usize| {
        let mut lines = BufWriter::new(File::create(file)?);
        for index in 0..count {
            writeln!(lines, "{}", record(index)?)?;
        }
        lines.flush()?;
        let (reply, peak) = memory::measure(fixture, binary, arguments, "")?;
        ensure!(
            serde_json::from_str::<Value>(&reply.stdout)?[counted] == count,
            "not {count} {counted}: {reply}"
        );
        Ok((reply.elapsed.as_secs_f64(), peak))
    };
    let ((_, early), (seconds, late)) = (run(count / 10)?, run(count)?);
    let name = arguments[0];
    let [early_megabytes, megabytes] = [early, late].map(|bytes| bytes as f64 / 1e6);
    println!(
        "{name}: {count} {counted} in {seconds:.1} s and {megabytes:.1} MB; a tenth of them in {early_megabytes:.1} MB"
    );
    let misses = [
        (seconds > MAX_SECONDS).then(|| format!("{name}: {seconds:.1} s is over {MAX_SECONDS}")),
        (late > early + MAX_GROWTH_BYTES).then(|| format!("{name}: its memory grows")),
    ];
    Ok(misses.into_iter().flatten().collect())
}
