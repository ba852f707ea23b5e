//! What a person has accepted of each project's policy.
//!
//! Trust binds to *terms*: the parsed settings by which a project's policy does more than tighten.
//! A comment, a branch switch or a new work tree changes none of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::places::Places;
use crate::stored::Record;

/// How many accepted sets of terms are kept for each rule, so that other branches ask nothing.
const KEPT_VERSIONS: usize = 64;
const DIGEST_TERM: &str = "sha256 = ";
const ANY_DIGEST: &str = "sha256 = any, while the rule is being developed";

/// Settings, each as `key = value`.
pub type Terms = BTreeSet<String>;

/// By the project's main work tree.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TrustStore(pub BTreeMap<PathBuf, Trust>);

impl Record for TrustStore {
    const VERSION: u32 = 1;
}

impl TrustStore {
    pub fn path(places: &Places) -> Option<PathBuf> {
        places.state.as_ref().map(|state| state.join("trust.json"))
    }
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Trust {
    /// Whether the project's policy is disregarded.
    pub ignored: bool,
    /// Whether granted commands may run in the project, and its port files be used.
    pub runs_commands: bool,
    /// By rule, newest last. The top-level settings are under the empty name.
    accepted: BTreeMap<String, Vec<Terms>>,
    #[serde(skip)]
    complete: bool,
}

impl Trust {
    /// For working out what a policy would be. It is never stored.
    pub(super) fn complete() -> Self {
        Self { runs_commands: true, complete: true, ..Self::default() }
    }

    /// Terms accepted at different times do not add up: an old component must not get a new one's grants.
    pub fn accepts(&self, rule: &str, terms: &Terms) -> bool {
        self.complete || self.versions(rule).any(|accepted| news(terms, accepted).next().is_none())
    }

    /// The terms that were not in the nearest accepted set.
    pub fn news<'a>(&'a self, rule: &str, terms: &'a Terms) -> Vec<&'a String> {
        let differences = self.versions(rule).map(|accepted| news(terms, accepted).collect::<Vec<_>>());
        differences.min_by_key(Vec::len).unwrap_or_else(|| terms.iter().collect())
    }

    /// With `any_build`, the rule's component may change without asking again.
    pub fn accept(&mut self, rule: &str, terms: &Terms, any_build: bool) {
        let mut terms = terms.clone();
        if any_build && terms.iter().any(|term| term.starts_with(DIGEST_TERM)) {
            terms.retain(|term| !term.starts_with(DIGEST_TERM));
            terms.insert(ANY_DIGEST.to_owned());
        }
        let versions = self.accepted.entry(rule.to_owned()).or_default();
        versions.retain(|earlier| *earlier != terms);
        versions.push(terms);
        versions.drain(..versions.len().saturating_sub(KEPT_VERSIONS));
    }

    pub fn forget(&mut self, rule: &str) {
        self.accepted.remove(rule);
    }

    /// Whether `trust --dev` lets the rule's component change.
    pub fn accepts_any_build(&self, rule: &str) -> bool {
        self.versions(rule).any(|accepted| accepted.contains(ANY_DIGEST))
    }

    fn versions(&self, rule: &str) -> impl Iterator<Item = &Terms> + use<'_> {
        self.accepted.get(rule).into_iter().flatten()
    }
}

fn news<'a>(terms: &'a Terms, accepted: &'a Terms) -> impl Iterator<Item = &'a String> {
    terms
        .difference(accepted)
        .filter(|term| !(term.starts_with(DIGEST_TERM) && accepted.contains(ANY_DIGEST)))
}
