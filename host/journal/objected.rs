//! What is kept of a call that a rule objected to, so that a person can know it and `allow` it.

use super::mask::{MASK, masked};
use crate::decision::{Judgement, Verdict};
use crate::event::{Event, Request, UNKNOWN, path};
use crate::policy::Exception;
use crate::sandbox::{Finding, Subject};

const MAX_SUBJECT_BYTES: usize = 2000;
const MAX_PARTS: usize = 50;

/// What a person knows the call by. A file's content and a prompt are left out.
pub fn subject(event: &Event) -> Option<String> {
    let actions = event.actions().ok()?;
    let parts: Vec<String> = match &event.request {
        Request::Shell(_) if !actions.commands.is_empty() => {
            actions.commands.iter().take(MAX_PARTS).map(|command| masked(&command.line())).collect()
        }
        _ => actions.files.iter().take(MAX_PARTS).map(|file| masked(&file.path)).collect(),
    };
    (!parts.is_empty()).then(|| crate::text::one_line(&parts.join("; "), MAX_SUBJECT_BYTES))
}

/// The narrowest exceptions that together cover what stops the call, or none if they cannot.
pub(super) fn exceptions(judgement: &Judgement, event: &Event) -> Vec<Exception> {
    let stopping = judgement.findings().iter().filter(|finding| Verdict::from(finding.verdict).stops());
    let all: Option<_> = stopping.take(MAX_PARTS).map(|finding| narrowest(finding, event)).collect();
    all.unwrap_or_default()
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
