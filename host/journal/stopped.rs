//! The calls that were stopped lately, kept so that a person can `allow` one. Credentials are masked.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::lines::Lines;
use super::mask::{MASK, masked};
use crate::decision::{Decision, Judgement, Verdict};
use crate::event::{Event, Request, UNKNOWN, path};
use crate::places::Places;
use crate::policy::{Exception, Mode};
use crate::sandbox::{Finding, Subject};

const VERSION: u32 = 1;
const ROTATE_AT_BYTES: u64 = 1 << 20;
const MAX_SUMMARY_BYTES: usize = 2000;
const MAX_OBJECTIONS: usize = 50;

#[derive(Debug, Serialize, Deserialize)]
pub struct StoppedCall {
    version: u32,
    pub time: String,
    pub fingerprint: String,
    pub project: String,
    pub summary: String,
    pub objections: Vec<Objection>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Objection {
    pub rule: String,
    pub locked: bool,
    /// The narrowest exception that would cover it. A rule's failure has none.
    pub exception: Option<Exception>,
}

fn file(places: &Places) -> Option<PathBuf> {
    places.state.as_ref().map(|state| state.join("stopped.jsonl"))
}

impl StoppedCall {
    /// The calls that are still known, newest last.
    pub fn recent(places: &Places) -> Result<Vec<Self>> {
        let all = Lines::at(file(places), ROTATE_AT_BYTES)?.read()?;
        Ok(all.into_iter().filter(|call: &Self| call.version == VERSION).collect())
    }

    pub(super) fn record(event: &Event, decision: &Decision, time: &str) -> Result<()> {
        let Some(fingerprint) = decision.allowable.clone() else { return Ok(()) };
        let enforced = decision.judgements.iter().filter(|judgement| judgement.mode == Mode::Enforce);
        let objections = enforced
            .flat_map(|judgement| objections(judgement, event).into_iter().take(MAX_OBJECTIONS))
            .collect();
        let project = event.context.project.root.clone();
        let call = Self {
            version: VERSION,
            time: time.to_owned(),
            fingerprint,
            project,
            summary: summary(event),
            objections,
        };
        Lines::at(file(&event.context.places), ROTATE_AT_BYTES)?.append(&call)
    }
}

/// What a person knows the call by. A file's content and a prompt are left out.
fn summary(event: &Event) -> String {
    let tool = event.tool.as_ref().map_or(event.kind.name(), |tool| &tool.name);
    let subject = match (&event.request, event.actions()) {
        (Request::Shell(_), Ok(actions)) if !actions.commands.is_empty() => actions
            .commands
            .iter()
            .take(MAX_OBJECTIONS)
            .map(|command| command.line())
            .collect::<Vec<_>>()
            .join("; "),
        (_, Ok(actions)) => {
            actions.files.iter().take(MAX_OBJECTIONS).map(|file| &*file.path).collect::<Vec<_>>().join(" ")
        }
        _ => String::new(),
    };
    let whole = masked(&format!("{tool}: {subject}"));
    crate::text::one_line(whole.trim_end_matches([':', ' ']), MAX_SUMMARY_BYTES)
}

fn objections(judgement: &Judgement, event: &Event) -> Vec<Objection> {
    let objection =
        |exception| Objection { rule: judgement.rule.clone(), locked: judgement.locked, exception };
    if judgement.outcome.is_err() {
        return vec![objection(None)];
    }
    let stopping = judgement.findings().iter().filter(|finding| Verdict::from(finding.verdict).stops());
    stopping.map(|finding| objection(narrowest(finding, event))).collect()
}

fn narrowest(finding: &Finding, event: &Event) -> Option<Exception> {
    let mut exception = Exception { finding: Some(finding.id.clone()), ..Exception::default() };
    match &finding.subject {
        Some(Subject::Command(line)) => exception.command = Some(literal(&masked(line)).replace(MASK, "*")),
        Some(Subject::Path(spelled)) => {
            let files = &event.actions().ok()?.files;
            let file = files.iter().find(|file| file.path == *spelled || file.resolved() == spelled);
            match file.and_then(|file| file.command).filter(|_| spelled.contains(UNKNOWN)) {
                Some(index) => {
                    let line = event.actions().ok()?.commands[index].line();
                    exception.command = Some(literal(&masked(&line)).replace(MASK, "*"));
                }
                None => {
                    exception.path = Some(literal(&path::fold(file.map_or(spelled, |file| file.resolved()))))
                }
            }
        }
        Some(Subject::Other(_)) | None => {}
    }
    let usable = exception.parts().all(|(_, glob)| crate::rule::check_glob(glob).is_ok());
    usable.then_some(exception)
}

/// A glob that matches just this text.
fn literal(text: &str) -> String {
    text.chars().flat_map(|c| "\\*?[]{}!".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
