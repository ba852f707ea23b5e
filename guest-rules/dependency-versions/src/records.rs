//! Records: statements that a package's version was looked up, or chosen for a reason.

use std::collections::BTreeMap;

use hookward_sdk::{Command, Error, Event, Verdict, unknown};

use crate::Config;
use crate::dependency::{Dependency, Ecosystem, Wanted};
use crate::ledger::Ledger;

pub const TERMS: &str = "ECOSYSTEM is npm, pypi, cargo, nuget or go. SOURCE is the URL where you saw the version, \
                         or 'intentional: REASON'.";
const INTENTIONAL: &str = "intentional:";
const MAX_SOURCE_CHARS: usize = 120;
const HOUR: u64 = 3_600_000;

#[derive(Clone)]
pub struct Record {
    pub key: String,
    source: String,
}

impl Record {
    /// Reads `ECOSYSTEM PACKAGE VERSION [PACKAGE VERSION]... SOURCE`. A reason may be several words.
    pub fn parse(words: &[String]) -> Result<Vec<Self>, String> {
        let end = words.iter().position(|word| word.starts_with(INTENTIONAL));
        let (named, source) = words.split_at(end.unwrap_or(words.len().saturating_sub(1)));
        let Some((ecosystem, pairs)) =
            named.split_first().filter(|_| named.len() >= 3 && named.len() % 2 == 1)
        else {
            return Err("it needs an ecosystem, a package, a version and a source".to_owned());
        };
        if named.iter().any(|word| unknown::is_in(word) || word.trim_ascii().is_empty()) {
            return Err("its package and version must be spelled out".to_owned());
        }
        let ecosystem = Ecosystem::parse(ecosystem)?;
        let source = checked_source(&source.join(" "))?;
        let record = |pair: &[String]| {
            let key = Dependency::new(ecosystem, &pair[0], Wanted::range(&pair[1])).key();
            Self { key, source: source.clone() }
        };
        Ok(pairs.chunks(2).map(record).collect())
    }

    /// What a command records, if it is this rule's `record`.
    pub fn made_by(command: &Command, rule_name: &str) -> Option<Result<Vec<Self>, String>> {
        if command.program() != "hookward" {
            return None;
        }
        let [invoke, rule, record, words @ ..] = command.arguments() else { return None };
        (invoke == "invoke" && rule == rule_name && record == "record").then(|| Self::parse(words))
    }
}

/// A source is stored, so a URL loses its login and query, and any word what looks like a token.
fn without_credentials(word: &str) -> String {
    const TOKEN_LENGTH: usize = 16;
    let bare = word.contains("://").then(|| Wanted::url(word, None));
    let word = bare.as_ref().map_or(word, |url| url.text().split(['?', '#']).next().unwrap_or_default());
    let is_token =
        |run: &str| run.len() >= TOKEN_LENGTH && !run.bytes().all(|byte| byte.is_ascii_lowercase());
    let has_token = |part: &str| part.split(|c: char| !c.is_ascii_alphanumeric()).any(is_token);
    word.split('/').map(|part| if has_token(part) { "..." } else { part }).collect::<Vec<_>>().join("/")
}

fn checked_source(source: &str) -> Result<String, String> {
    let address = source.strip_prefix("https://").or(source.strip_prefix("http://"));
    let kept = match (address, source.strip_prefix(INTENTIONAL).map(str::trim_ascii)) {
        (Some(address), _) if !address.is_empty() && !address.contains(' ') => without_credentials(source),
        (_, Some("" | "REASON")) => return Err("`intentional:` needs a reason".to_owned()),
        (_, Some(_)) => source.split(' ').map(without_credentials).collect::<Vec<_>>().join(" "),
        _ => return Err("its source must be a URL, or `intentional: REASON`".to_owned()),
    };
    Ok(kept.chars().filter(|c| !c.is_control()).take(MAX_SOURCE_CHARS).collect())
}

/// The project's fresh records.
pub struct Records {
    ledger: Ledger,
    sources: BTreeMap<String, String>,
}

impl Records {
    /// If the state cannot be read there are none, and storing one says why.
    pub fn load(event: &Event, config: &Config) -> Self {
        let ledger =
            Ledger { name: "records", now: event.time(), lifetime: u64::from(config.record_hours) * HOUR };
        Self { sources: ledger.load().unwrap_or_default(), ledger }
    }

    pub fn has(&self, key: &str) -> bool {
        self.sources.contains_key(key)
    }

    pub fn source(&self, key: &str) -> Option<&str> {
        self.sources.get(key).map(String::as_str)
    }

    pub fn store<'a>(&self, records: impl IntoIterator<Item = &'a Record>) -> Result<(), Error> {
        let mut new = BTreeMap::new();
        new.extend(records.into_iter().map(|record| (record.key.clone(), record.source.clone())));
        self.ledger.add(&new)
    }
}

/// How a record's command begins.
pub fn command(event: &Event) -> String {
    format!("hookward invoke {} record", event.rule_name())
}

pub fn usage(event: &Event) -> String {
    format!("{} ECOSYSTEM PACKAGE VERSION SOURCE", command(event))
}

pub fn malformed(event: &Event, problem: &str) -> Verdict {
    Verdict::deny("bad-record", format!("nothing was recorded: {problem}"))
        .instead(format!("`{}`. {TERMS}", usage(event)))
}

pub fn unstored(error: &Error) -> Verdict {
    Verdict::deny("bad-record", format!("the record could not be stored: {}", error.message))
}
