//! One JSON line for each decision. It holds no command text, content, path or prompt.

mod lines;
mod mask;
mod stopped;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

pub use stopped::StoppedCall;

use crate::decision::{Decision, Judgement, Verdict, Waiver};
use crate::event::{Event, Kind};
use crate::places::Places;
use crate::policy::Mode;
use lines::Lines;

const VERSION: u32 = 1;

const ROTATE_AT_BYTES: u64 = 32 << 20;
/// Names come from the payload, where they can have any length.
const MAX_NAME_BYTES: usize = 200;

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: String,
    agent: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<&'a str>,
    event: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<&'a str>,
    /// The same for each delivery of one call.
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<&'a str>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<&'static str>,
    rules: Vec<RuleLine<'a>>,
}

#[derive(Serialize)]
struct RuleLine<'a> {
    name: &'a str,
    mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiver: Option<Waiver>,
    fuel: u64,
}

impl<'a> From<&'a Judgement> for RuleLine<'a> {
    fn from(judgement: &'a Judgement) -> Self {
        let mut findings: Vec<&str> =
            judgement.findings().iter().map(|finding| finding.id.as_str()).collect();
        findings.sort_unstable();
        findings.dedup();
        Self {
            name: &judgement.rule,
            mode: judgement.mode,
            digest: judgement.digest.map(|digest| digest.to_string()),
            verdict: judgement.verdict(),
            findings,
            failure: judgement.outcome.as_ref().err().map(|(failure, _)| failure.label()),
            waiver: judgement.waiver,
            fuel: judgement.usage.fuel,
        }
    }
}

pub fn path(places: &Places) -> Option<PathBuf> {
    places.state.as_ref().map(|state| state.join("journal.jsonl"))
}

pub fn record(event: &Event, decision: &Decision) -> Result<()> {
    if decision.is_copy {
        return Ok(());
    }
    let context = &event.context;
    let line = Line {
        version: VERSION,
        time: humantime::format_rfc3339_millis(context.time).to_string(),
        agent: context.agent,
        session: context.session.as_deref().map(shortened),
        event: event.kind,
        tool: event.tool.as_ref().map(|tool| shortened(&tool.name)),
        call: event.call_id.as_deref().map(shortened),
        verdict: decision.answer.verdict,
        fault: decision.fault.as_ref().map(|fault| fault.label()),
        rules: decision.judgements.iter().map(Into::into).collect(),
    };
    append(&context.places, &line)?;
    StoppedCall::record(event, decision, &line.time)
}

/// Records what a person did: `trust`, `allow`, `pause` and their like.
pub fn record_action(context: &crate::event::Context, action: &str, subject: &str) -> Result<()> {
    let time = humantime::format_rfc3339_millis(context.time).to_string();
    append(
        &context.places,
        &serde_json::json!({ "version": VERSION, "time": time, "action": action, "subject": subject }),
    )
}

fn append(places: &Places, line: &impl Serialize) -> Result<()> {
    Lines::at(path(places), ROTATE_AT_BYTES)?.append(line)
}

fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}
