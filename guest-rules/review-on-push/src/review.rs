//! Reviews one push, in the detached invocation.

use hookward_sdk::run::{self, Outcome};
use hookward_sdk::{Event, glob};

use crate::push::Push;
use crate::records::{self, News};
use crate::{Config, git};

const REVIEWER: &str = "reviewer";
const SHORT_HASH: usize = 12;
const MAX_EXCERPT_BYTES: usize = 2000;

/// An error says why nothing was reviewed.
pub fn review(event: &Event, config: &Config, push: &Push) -> Result<(), String> {
    let commit = push.commit()?;
    let short = commit.get(..SHORT_HASH).unwrap_or(&commit);
    let about_commit = |cause: String| format!("{short}: {cause}");
    let base = push.merge_base(&commit, config.base.as_deref()).map_err(about_commit)?;
    let files = matching(git::changes(&base, &commit).map_err(about_commit)?, &config.globs);
    if files.is_empty() {
        return Err(about_commit("no changed file matches".to_owned()));
    }
    if !records::claim(&commit).map_err(|error| about_commit(error.message))? {
        return Err(about_commit("it has gone to the reviewer before".to_owned()));
    }
    records::log(event, &format!("{short}: sending {} file(s) to the reviewer", files.len()));
    match run_reviewer(&files, &base, &commit, &format!("review-{short}")) {
        Ok(outcome) => report(event, short, &outcome),
        Err(cause) => {
            records::release(&commit);
            records::tell(event, News::Failure, &format!("{short} was not reviewed: {cause}"));
            return Err(about_commit(cause));
        }
    }
    Ok(())
}

/// Each begins with `./`, so that no program takes it for an option.
fn matching(files: Vec<String>, globs: &[String]) -> Vec<String> {
    let matches = |file: &&String| globs.is_empty() || globs.iter().any(|it| glob::matches_path(it, file));
    files.iter().filter(matches).map(|file| format!("./{file}")).collect()
}

/// An error means that it never started.
fn run_reviewer(files: &[String], base: &str, commit: &str, label: &str) -> Result<Outcome, String> {
    let list: String = files.iter().map(|file| as_line(file)).collect();
    let request =
        run::command(REVIEWER).with_all("files?", files).with("base?", base).with("commit?", commit);
    let outcome = request.stdin(list.as_bytes()).label(label).run().map_err(|error| error.message)?;
    match outcome.exit_code() {
        // A shell's words for a program that is missing, or cannot be run.
        Some(126 | 127) => Err(excerpt(&outcome.stderr_text()).to_owned()),
        _ => Ok(outcome),
    }
}

/// One line, whatever the name holds.
fn as_line(file: &str) -> String {
    if !file.contains(|c: char| c.is_ascii_control()) {
        return format!("{file}\n");
    }
    let escaped = |c: char| match c.is_ascii_control() || matches!(c, '"' | '\\') {
        true => format!("\\x{:02x}", u32::from(c)),
        false => c.to_string(),
    };
    format!("\"{}\"\n", file.chars().map(escaped).collect::<String>())
}

fn report(event: &Event, commit: &str, outcome: &Outcome) {
    let stdout = outcome.stdout_text();
    let has_findings = !stdout.trim_ascii().is_empty();
    let place = outcome.output_file().map(|file| format!("its output is in {}/{file}", event.project_root()));
    let (news, ending) = match outcome.exit_code() {
        None if outcome.is_detached() => (place.as_ref().map(|_| News::Findings), "was started".to_owned()),
        None if outcome.timed_out() => (Some(News::Failure), "ran out of time".to_owned()),
        None => (Some(News::Failure), "was killed".to_owned()),
        // Linters exit with an error when they find something.
        Some(_) if has_findings => (Some(News::Findings), "has findings".to_owned()),
        Some(0) => (None, "found nothing".to_owned()),
        Some(code) => (Some(News::Failure), format!("failed with exit code {code}")),
    };
    let summary = format!("the review of {commit} {ending}");
    let Some(news) = news else { return records::log(event, &summary) };
    let text = match &place {
        Some(place) => format!("{summary}; {place}"),
        None => {
            format!("{summary}:\n{}", excerpt(&if has_findings { stdout } else { outcome.stderr_text() }))
        }
    };
    records::tell(event, news, &text);
    records::log(event, if place.is_some() { &text } else { &summary });
}

fn excerpt(text: &str) -> &str {
    text[text.floor_char_boundary(text.len().saturating_sub(MAX_EXCERPT_BYTES))..].trim_ascii()
}
