//! The project's state: the commits that have gone to the reviewer, the log, and news for the next prompt.
//!
//! Each is a list of limited length under one key, changed atomically.

use hookward_sdk::state::PROJECT;
use hookward_sdk::{Error, Event, Verdict};

const COMMITS: &str = "commits";
const LOG: &str = "log";
const KEPT_COMMITS: usize = 2000;
const KEPT_LOG_LINES: usize = 50;
const KEPT_NEWS: usize = 20;
const MAX_LOG_CHARACTERS: usize = 600;
const END_OF_ENTRY: char = '\0';

#[derive(Clone, Copy)]
pub enum News {
    Findings,
    Failure,
}

fn entries(list: Option<&str>) -> Vec<&str> {
    list.unwrap_or_default().split_terminator(END_OF_ENTRY).collect()
}

fn with_entry(list: Option<&str>, entry: &str, kept: usize) -> Option<String> {
    let (mut entries, entry) = (entries(list), entry.replace(END_OF_ENTRY, " "));
    entries.push(&entry);
    let latest = &entries[entries.len().saturating_sub(kept)..];
    Some(latest.iter().map(|entry| format!("{entry}{END_OF_ENTRY}")).collect())
}

/// Whether this is the first to take the commit.
pub fn claim(commit: &str) -> Result<bool, Error> {
    let mut is_first = false;
    PROJECT.update(COMMITS, |list| {
        is_first = !entries(list).contains(&commit);
        if is_first { with_entry(list, commit, KEPT_COMMITS) } else { list.map(str::to_owned) }
    })?;
    Ok(is_first)
}

pub fn release(commit: &str) {
    let _ = PROJECT.update(COMMITS, |list| Some(list?.replace(&format!("{commit}{END_OF_ENTRY}"), "")));
}

pub fn log(event: &Event, text: &str) {
    let line: String =
        text.chars().take(MAX_LOG_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let entry = format!("{} {line}", event.time());
    let _ = PROJECT.update(LOG, |list| with_entry(list, &entry, KEPT_LOG_LINES));
}

/// The log, oldest first.
pub fn status(event: &Event) -> String {
    let line = |entry: &str| {
        let (time, text) = entry.split_once(' ')?;
        let age = match event.time().saturating_sub(time.parse().ok()?) / 60_000 {
            minutes @ ..120 => format!("{minutes} min"),
            minutes @ ..2880 => format!("{} h", minutes / 60),
            minutes => format!("{} days", minutes / 1440),
        };
        Some(format!("{age} ago: {text}\n"))
    };
    match PROJECT.get(LOG) {
        Ok(None) => "No push has been seen in this project.\n".to_owned(),
        Ok(list) => entries(list.as_deref()).into_iter().filter_map(line).collect(),
        Err(error) => format!("The log cannot be read: {}\n", error.message),
    }
}

/// Work trees share the state, and each has an agent of its own.
fn news_key(event: &Event, news: News) -> String {
    format!("{} {}", ["findings", "failures"][news as usize], event.project_root())
}

pub fn tell(event: &Event, news: News, text: &str) {
    let _ = PROJECT.update(&news_key(event, news), |list| with_entry(list, text, KEPT_NEWS));
}

/// What has not been told yet. It is told once.
pub fn take_news(event: &Event) -> Verdict {
    let mut verdict = Verdict::Pass;
    for news in [News::Findings, News::Failure] {
        let key = news_key(event, news);
        // If more arrives meanwhile, all of it waits for the next prompt.
        let list = PROJECT.get(&key).ok().flatten();
        let taken = list.filter(|list| PROJECT.swap(&key, Some(list), None).unwrap_or(false));
        verdict.extend(entries(taken.as_deref()).into_iter().map(|text| match news {
            News::Findings => Verdict::note_model("findings", text),
            News::Failure => Verdict::note_person("reviewer-failed", text),
        }));
    }
    verdict
}
