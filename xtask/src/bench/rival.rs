//! Measures termaxa, the fastest other guard that we know, on the same calls.

use super::HOOK;
use super::call::Call;
use super::fixture::Fixture;
use super::report::median_and_p99;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::env;
use std::path::Path;

const MIN_LEAD: f64 = 2.2;

pub fn termaxa(fixture: &mut Fixture, binary: &Path, calls: &[Call]) -> Result<Vec<String>> {
    let Some(rival) =
        env::split_paths(&fixture.search_path).map(|it| it.join("termaxa")).find(|it| it.is_file())
    else {
        println!("termaxa: not on PATH, so not measured");
        return Ok(Vec::new());
    };
    let set_up = fixture.run(&rival, &["init", "--claude-code"], "")?;
    ensure!(set_up.status.success(), "it was not set up: {set_up}");
    // It starts git, psql and others to preview a command, and no part of these commands may run.
    fixture.search_path = fixture.home.join("no-programs").into();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for call in calls {
        let payload = fixture.pre_tool_payload(call);
        let reply = fixture.run(binary, &HOOK, &payload)?;
        call.verify(&reply)?;
        ours.push(reply.elapsed);
        // A session of its own for each call keeps its circuit breaker out of the figure.
        let payload = payload.replace(super::fixture::SESSION, &format!("session-{}", ours.len()));
        let reply = fixture.run(&rival, &["hook"], &payload)?;
        ensure!(serde_json::from_str::<Value>(&reply.stdout).is_ok(), "it gave no verdict: {reply}");
        theirs.push(reply.elapsed);
    }
    let ([ours, _], [theirs, _]) = (median_and_p99(&mut ours), median_and_p99(&mut theirs));
    let lead = theirs / ours;
    println!(
        "termaxa: {lead:.2} times as long as hookward at the median ({theirs:.2} ms against {ours:.2} ms)"
    );
    Ok(Vec::from_iter((lead < MIN_LEAD).then(|| format!("termaxa: a lead of {lead:.2} is under {MIN_LEAD}"))))
}
