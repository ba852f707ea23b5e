//! What is kept of a call that a rule objected to, so that a person can know it and `allow` it.

use crate::decision::{Judgement, Verdict};
use crate::event::{Event, Request, UNKNOWN, path};
use crate::mask::{CallMask, MASK};
use crate::policy::Exception;
use crate::sandbox::{Finding, Subject};

const MAX_SUBJECT_BYTES: usize = 2000;
const MAX_PARTS: usize = 50;

/// What a person knows the call by. A file's content and a prompt are left out.
pub fn subject(event: &Event) -> Option<String> {
    let (actions, mask) = (event.actions().ok()?, CallMask::of(event));
    let mut parts = Vec::new();
    let is_shell = matches!(event.request, Request::Shell(_));
    for (index, command) in actions.commands.iter().enumerate().take(MAX_PARTS) {
        // A redirection is no argument, and is often the point.
        let files = event.files_of(index).iter().take(MAX_PARTS).map(|&file| &actions.files[file]);
        let redirected = files.filter(|file| {
            let name = file.path.rsplit('/').next().unwrap_or_default();
            !file.path.starts_with("/dev/")
                && !file.recursive
                && !command.arguments.iter().any(|word| word.contains(name))
        });
        let targets = redirected.map(|file| format!(" ({} {})", file.access.name(), mask.path(&file.path)));
        parts.push(mask.command(command) + &targets.collect::<String>());
    }
    if !is_shell || parts.is_empty() {
        parts.extend(actions.files.iter().take(MAX_PARTS).map(|file| mask.path(&file.path)));
    }
    (!parts.is_empty()).then(|| crate::text::one_line(&parts.join("; "), MAX_SUBJECT_BYTES))
}

/// The narrowest exceptions that together cover what stops the call, or none if they cannot.
pub(super) fn exceptions(judgement: &Judgement, event: &Event) -> Vec<Exception> {
    let stopping = judgement.findings().iter().filter(|finding| Verdict::from(finding.verdict).stops());
    let all: Option<_> = stopping.take(MAX_PARTS).map(|finding| narrowest(finding, event)).collect();
    all.unwrap_or_default()
}

fn narrowest(finding: &Finding, event: &Event) -> Option<Exception> {
    let mask = CallMask::of(event);
    // With `*` for a whole script or statement, an exception would be far wider than the call.
    let for_line = |line: &str| (!mask.drops_content_of(line)).then(|| glob(&mask.line(line)));
    let mut exception = Exception { finding: Some(finding.id.clone()), ..Exception::default() };
    match &finding.subject {
        Some(Subject::Command(line)) => exception.command = Some(for_line(line)?),
        Some(Subject::Path(spelled)) => {
            let actions = event.actions().ok()?;
            let file = actions.files.iter().find(|file| file.path == *spelled || file.resolved() == spelled);
            match file.and_then(|file| file.command).filter(|_| spelled.contains(UNKNOWN)) {
                Some(index) => exception.command = Some(for_line(&actions.commands[index].line())?),
                None => {
                    let shown = mask.path(file.map_or(spelled, |file| file.resolved()));
                    exception.path = Some(glob(&path::fold(&shown)));
                }
            }
        }
        Some(Subject::Other(_)) | None => {}
    }
    let is_usable = |glob: &str| glob.len() <= MAX_SUBJECT_BYTES && crate::rule::check_glob(glob).is_ok();
    let usable = exception.parts().all(|(_, glob)| is_usable(glob));
    usable.then_some(exception)
}

/// A glob that matches just this text, with anything where it is masked.
fn glob(text: &str) -> String {
    let escaped = text.chars().flat_map(|c| "\\*?[]{}!".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.collect::<String>().replace(MASK, "*")
}
