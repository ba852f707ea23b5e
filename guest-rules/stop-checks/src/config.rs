//! The rule's config, and the checks that it amounts to.

use hookward_sdk::{Prepared, run};
use serde::Deserialize;

const USUAL_RETRIES: u32 = 3;
const USUAL_CONNECTION: &str = "nrepl";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    checks: Option<Vec<Entry>>,
    globs: Vec<String>,
    max_retries: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    name: Option<String>,
    run: Option<String>,
    nrepl: Option<String>,
    connect: Option<String>,
    required: Option<bool>,
    globs: Option<Vec<String>>,
    max_retries: Option<u32>,
}

pub enum Action {
    Command(String),
    Eval { connection: String, code: String },
}

pub struct Check {
    pub name: String,
    /// Tells it from the other checks in the rule's state, wherever it stands in the list.
    pub id: String,
    pub action: Action,
    pub required: bool,
    pub globs: Vec<String>,
    pub max_retries: u32,
}

impl Config {
    pub fn prepare(&self) -> Result<Prepared, String> {
        let entries = self.checks.as_deref().unwrap_or_default();
        let mut ids = Vec::new();
        for (entry, number) in entries.iter().zip(1..) {
            let id = self.check(entry).id;
            let fault = match (&entry.run, &entry.nrepl) {
                (None, None) | (Some(_), Some(_)) => "needs either `run` or `nrepl`",
                (Some(_), None) if entry.connect.is_some() => "has `connect`, which goes with `nrepl`",
                (None, Some(code)) if code.trim().is_empty() => "has no code in `nrepl`",
                _ if ids.contains(&id) => "repeats an earlier one; give it another `name`",
                _ => {
                    ids.push(id);
                    continue;
                }
            };
            return Err(format!("checks: entry {number} {fault}"));
        }
        let mut globs = entries.iter().filter_map(|entry| entry.globs.as_ref()).flatten().chain(&self.globs);
        match globs.find(|glob| glob.split('/').any(|name| matches!(name, "" | ".." | "~"))) {
            Some(glob) => {
                Err(format!("globs: `{glob}` must name files below the project's root, as `src/**` does"))
            }
            None => Ok(Prepared::default()),
        }
    }

    pub fn checks(&self) -> Vec<Check> {
        let granted = |name| self.check(&Entry { run: Some(name), ..Entry::default() });
        match &self.checks {
            Some(entries) => entries.iter().map(|entry| self.check(entry)).collect(),
            None => run::names().into_iter().map(granted).collect(),
        }
    }

    fn check(&self, entry: &Entry) -> Check {
        let work = entry.run.as_ref().or(entry.nrepl.as_ref()).cloned().unwrap_or_default();
        let name = entry.name.as_ref().unwrap_or(&work).clone();
        let connection = entry.connect.as_deref().unwrap_or(USUAL_CONNECTION).to_owned();
        Check {
            id: format!("{name} {connection} {work}").replace('\n', " "),
            name,
            action: match entry.run {
                Some(_) => Action::Command(work),
                None => Action::Eval { connection, code: work },
            },
            required: entry.required.unwrap_or(true),
            globs: entry.globs.as_ref().unwrap_or(&self.globs).clone(),
            max_retries: entry.max_retries.or(self.max_retries).unwrap_or(USUAL_RETRIES),
        }
    }
}
