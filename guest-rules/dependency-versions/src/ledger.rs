//! Entries that expire, kept under one key of the project's state so that a call reads them once.

use std::collections::BTreeMap;

use hookward_sdk::Error;
use hookward_sdk::state::PROJECT;

/// The oldest entries give way beyond this, so that the state never fills.
const MAX_BYTES: usize = 400 << 10;

pub struct Ledger {
    pub name: &'static str,
    /// In milliseconds, like `lifetime`.
    pub now: u64,
    pub lifetime: u64,
}

impl Ledger {
    /// The key and value on a line, if it is still fresh.
    fn entry<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let (time, rest) = line.split_once('\t')?;
        rest.split_once('\t')
            .filter(|_| time.parse().is_ok_and(|time| self.now.abs_diff(time) < self.lifetime))
    }

    pub fn load(&self) -> Result<BTreeMap<String, String>, Error> {
        let mut entries = BTreeMap::new();
        for (key, value) in PROJECT
            .get(self.name)?
            .iter()
            .flat_map(|text| text.lines().rev())
            .filter_map(|line| self.entry(line))
        {
            entries.insert(key.to_owned(), value.to_owned());
        }
        Ok(entries)
    }

    /// Neither keys nor values may hold a tab or a line break.
    pub fn add(&self, new: &BTreeMap<String, String>) -> Result<(), Error> {
        if new.is_empty() {
            return Ok(());
        }
        let added: String =
            new.iter().map(|(key, value)| format!("{}\t{key}\t{value}\n", self.now)).collect();
        let merge = |old: Option<&str>| {
            let mut text = added.clone();
            for line in old.unwrap_or_default().lines() {
                if text.len() < MAX_BYTES && self.entry(line).is_some_and(|(key, _)| !new.contains_key(key)) {
                    text.extend([line, "\n"]);
                }
            }
            Some(text)
        };
        PROJECT.update(self.name, merge).map(drop)
    }
}
