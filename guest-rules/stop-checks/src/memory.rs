//! What the rule remembers between stops, and how it tells whether files have changed.
//!
//! Whatever cannot be read back counts as never stored, so the check runs.

use hookward_sdk::state::{PROJECT, SESSION};
use hookward_sdk::{Event, read};

use crate::config::Check;

const KEPT_SESSIONS: usize = 100;

/// Fingerprints of the work tree, taken once for each list of globs.
#[derive(Default)]
pub struct Tree<'a>(Vec<(&'a [String], Option<String>)>);

impl<'a> Tree<'a> {
    pub fn fingerprint(&mut self, check: &'a Check) -> Option<String> {
        if let Some((_, known)) = self.0.iter().find(|(globs, _)| *globs == check.globs) {
            return known.clone();
        }
        let fingerprint = read::fingerprint(&check.globs).ok();
        self.0.push((&check.globs, fingerprint.clone()));
        fingerprint
    }
}

/// For each check, its files' fingerprint when it last passed or the session began.
///
/// This is project state, because a session that has ended can be resumed with unchecked changes.
pub struct Baselines {
    /// `SESSION TIME`, so that the keys alone say which session is the oldest.
    key: String,
    pub is_new: bool,
    /// `FINGERPRINT ID`
    lines: Vec<String>,
}

impl Baselines {
    pub fn load(event: &Event) -> Self {
        let prefix = format!("{} ", event.session_id().unwrap_or_default());
        let known = PROJECT.keys(&prefix).unwrap_or_default().into_iter().next();
        let text = known.as_ref().and_then(|key| PROJECT.get(key).ok()?).unwrap_or_default();
        Self {
            is_new: known.is_none(),
            key: known.unwrap_or_else(|| format!("{prefix}{:015}", event.time())),
            lines: text.split_terminator('\n').map(str::to_owned).collect(),
        }
    }

    pub fn holds(&self, check: &Check, fingerprint: &str) -> bool {
        self.lines.iter().any(|line| line.split_once(' ') == Some((fingerprint, &check.id)))
    }

    pub fn set(&mut self, check: &Check, fingerprint: Option<String>) {
        self.lines.retain(|line| line.split_once(' ').is_some_and(|(_, id)| id != check.id));
        self.lines.extend(fingerprint.map(|fingerprint| format!("{fingerprint} {}", check.id)));
    }

    pub fn save(&self) {
        if self.is_new {
            let keys = PROJECT.keys("").unwrap_or_default();
            let oldest = keys.iter().min_by_key(|key| key.rsplit(' ').next());
            if let Some(oldest) = oldest.filter(|_| keys.len() >= KEPT_SESSIONS) {
                let _ = PROJECT.remove(oldest);
            }
        }
        let _ = PROJECT.set(&self.key, &self.lines.join("\n"));
    }
}

/// What a check has cost in this session since it last passed.
#[derive(Default, Clone, PartialEq)]
pub struct Trouble {
    /// How often its failure has sent the agent back.
    pub retries: u32,
    /// The fingerprint at which its failure was left to the person.
    pub let_go_at: Option<String>,
    /// Whether the agent was sent back because it could not be started.
    pub asked_to_start: bool,
    /// The fingerprint at which the person was told that it could not be started.
    pub told_at: Option<String>,
}

impl Trouble {
    pub fn load(check: &Check) -> Self {
        let text = SESSION.get(&check.id).ok().flatten().unwrap_or_default();
        let mut fields = text.split(' ');
        let mut field = || fields.next().filter(|field| !field.is_empty()).map(str::to_owned);
        Self {
            retries: field().and_then(|count| count.parse().ok()).unwrap_or(0),
            let_go_at: field(),
            asked_to_start: field().is_some_and(|truth| truth == "true"),
            told_at: field(),
        }
    }

    /// Whether it is stored.
    pub fn save(&self, check: &Check) -> bool {
        let [let_go_at, told_at] =
            [&self.let_go_at, &self.told_at].map(|at| at.as_deref().unwrap_or_default());
        let text = format!("{} {let_go_at} {} {told_at}", self.retries, self.asked_to_start);
        SESSION.set(&check.id, &text).is_ok()
    }
}
