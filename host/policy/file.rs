//! A policy file as it is written.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::units::{Size, Time};
use super::{Exception, Mode};

pub const VERSION: u32 = 1;

type Setting<T> = Option<Spanned<T>>;
pub type Table<T> = BTreeMap<Spanned<String>, T>;

#[derive(Deserialize)]
pub struct Versioned {
    pub version: Setting<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PolicyFile {
    /// Read through [`Versioned`], before any key that another version may have.
    version: Option<u32>,
    pub mode: Setting<Mode>,
    pub ask: Setting<Ask>,
    pub max_blocked_stops: Setting<u32>,
    pub deadline: Setting<Time>,
    pub rules: Table<RuleTable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    Ask,
    Deny,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleTable {
    pub mode: Setting<Mode>,
    pub source: Setting<String>,
    pub sha256: Setting<String>,
    pub except: Setting<Vec<Spanned<ExceptionEntry>>>,
    pub limits: Table<Size>,
    pub config: Table<toml::Value>,
}

/// A finding id, or a table that narrows it.
#[derive(Debug)]
pub struct ExceptionEntry(pub Exception);

impl<'de> Deserialize<'de> for ExceptionEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let exception = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(id) => Exception { finding: Some(id), ..Exception::default() },
            table => table.try_into().map_err(|error: toml::de::Error| de::Error::custom(error.message()))?,
        };
        if exception == Exception::default() {
            return Err(de::Error::custom("an exception needs a `finding`, a `path` or a `command`"));
        }
        Ok(Self(exception))
    }
}
