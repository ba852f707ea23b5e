//! Lays one layer over those before it: tables merge by key, and everything else replaces.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value};
use toml::Spanned;

use super::file::{Ask, RuleTable};
use super::layer::Document;
use super::{Exception, Limits, Mode, Origin, Origins, Settings};
use crate::rule::{self, BUILT_IN, Digest, Source};
use crate::text;

#[derive(Debug, Default, Clone)]
pub struct Merged {
    pub settings: Settings,
    pub rules: BTreeMap<String, Draft>,
}

/// A rule's settings, not yet held against its manifest.
#[derive(Debug, Clone)]
pub struct Draft {
    pub mode: Mode,
    pub source: Source,
    pub sha256: Option<Digest>,
    pub exceptions: Vec<(Exception, Origin)>,
    pub limits: Limits,
    pub config: Map<String, Value>,
    pub origin: Origin,
    pub origins: Origins,
}

/// Hands out a layer's settings, noting where each was made.
struct Taker<'a> {
    document: &'a Document,
    origins: &'a mut Origins,
}

impl Taker<'_> {
    fn take<'v, T>(&mut self, key: &str, setting: &'v Option<Spanned<T>>) -> Option<&'v T> {
        setting.as_ref().map(|setting| self.note(key.to_owned(), setting))
    }

    fn key<'v>(&mut self, table: &str, key: &'v Spanned<String>) -> &'v str {
        self.note(format!("{table}.{}", key.get_ref()), key).as_str()
    }

    fn note<'v, T>(&mut self, key: String, setting: &'v Spanned<T>) -> &'v T {
        self.origins.insert(key, self.document.origin(setting));
        setting.get_ref()
    }
}

impl Merged {
    pub fn lay(&mut self, document: &Document) -> Result<()> {
        let (file, settings) = (&document.file, &mut self.settings);
        let mut taker = Taker { document, origins: &mut settings.origins };
        settings.mode = *taker.take("mode", &file.mode).unwrap_or(&settings.mode);
        settings.ask_denies =
            taker.take("ask", &file.ask).map_or(settings.ask_denies, |ask| *ask == Ask::Deny);
        settings.max_blocked_stops =
            *taker.take("max-blocked-stops", &file.max_blocked_stops).unwrap_or(&settings.max_blocked_stops);
        settings.deadline = taker.take("deadline", &file.deadline).map(|time| time.0).or(settings.deadline);
        for (name, table) in &file.rules {
            let mut draft = match self.rules.remove(name.get_ref()) {
                Some(earlier) => earlier,
                None => self.begin(name, table, document)?,
            };
            draft.lay(table, document)?;
            self.rules.insert(name.get_ref().clone(), draft);
        }
        Ok(())
    }

    fn begin(&self, name: &Spanned<String>, table: &RuleTable, document: &Document) -> Result<Draft> {
        let built_in = || BUILT_IN.iter().map(|(name, _)| *name);
        if table.source.is_none() && !built_in().any(|known| known == name.get_ref()) {
            let unknown = text::unknown(
                "rule",
                name.get_ref(),
                self.rules.keys().map(String::as_str).chain(built_in()),
            );
            return Err(document.fault(name, format!("{unknown} A rule of your own needs a `source`")));
        }
        rule::check_name(name.get_ref()).map_err(|error| document.fault(name, error))?;
        Ok(Draft {
            mode: Mode::Enforce,
            source: Source::BuiltIn(name.get_ref().clone()),
            sha256: None,
            exceptions: Vec::new(),
            limits: Limits::default(),
            config: Map::new(),
            origin: document.origin(name),
            origins: Origins::new(),
        })
    }
}

impl Draft {
    fn lay(&mut self, table: &RuleTable, document: &Document) -> Result<()> {
        let mut taker = Taker { document, origins: &mut self.origins };
        self.mode = *taker.take("mode", &table.mode).unwrap_or(&self.mode);
        if let Some(source) = &table.source {
            let spelled = taker.note("source".into(), source);
            if spelled.contains("://") {
                return Err(document.fault(source, "`source` must be a file, relative to this policy"));
            }
            let directory = document.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("/"));
            self.source = Source::File(directory.join(spelled));
        }
        if let Some(sha256) = &table.sha256 {
            let digest = taker.note("sha256".into(), sha256).parse();
            self.sha256 = Some(digest.map_err(|error| document.fault(sha256, error))?);
        }
        if let Some(entries) = taker.take("except", &table.except) {
            self.exceptions =
                entries.iter().map(|entry| (entry.get_ref().0.clone(), document.origin(entry))).collect();
        }
        for (key, amount) in &table.limits {
            self.limits
                .set(taker.key("limits", key), amount.0)
                .map_err(|error| document.fault(key, error))?;
        }
        for (key, value) in &table.config {
            overlay(self.config.entry(taker.key("config", key)).or_insert(Value::Null), value);
        }
        Ok(())
    }
}

fn overlay(earlier: &mut Value, later: &toml::Value) {
    let fresh = |item| {
        let mut value = Value::Null;
        overlay(&mut value, item);
        value
    };
    *earlier = match later {
        toml::Value::Table(table) => {
            let mut fields = if let Value::Object(fields) = earlier.take() { fields } else { Map::new() };
            table.iter().for_each(|(key, value)| overlay(fields.entry(key).or_insert(Value::Null), value));
            fields.into()
        }
        toml::Value::Array(items) => items.iter().map(fresh).collect(),
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(truth) => (*truth).into(),
        toml::Value::Datetime(time) => time.to_string().into(),
    };
}
