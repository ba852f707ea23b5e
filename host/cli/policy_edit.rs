//! Changes a policy file and keeps all else in it, comments and order too.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::policy::{Exception, MAX_POLICY_BYTES, Mode};
use crate::stored;

pub struct PolicyEdit {
    path: PathBuf,
    original: Option<String>,
    document: DocumentMut,
}

impl PolicyEdit {
    pub fn open(path: &Path) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        let original = stored::read_text(path, MAX_POLICY_BYTES).with_context(cannot_read)?;
        let document = original.as_deref().unwrap_or("version = 1\n").parse().with_context(cannot_read)?;
        Ok(Self { path: path.to_owned(), original, document })
    }

    /// Adds to a rule's exceptions, and returns the entry if it is new. A list that this file does
    /// not have yet would replace those `inherited`, so it starts with them.
    pub fn add_exception(
        &mut self,
        rule: &str,
        inherited: &[Exception],
        exception: &Exception,
    ) -> Result<Option<String>> {
        let entry = |exception: &Exception| exception.parts().collect::<InlineTable>();
        let list = self
            .rule(rule)?
            .entry("except")
            .or_insert(Item::Value(inherited.iter().map(entry).collect::<Array>().into()));
        let added = entry(exception);
        let same = |earlier: &dyn TableLike| {
            earlier.len() == added.len()
                && exception.parts().all(|(key, text)| earlier.get(key).and_then(Item::as_str) == Some(text))
        };
        match list {
            Item::ArrayOfTables(tables) if !tables.iter().any(|table| same(table)) => {
                tables.push(added.clone().into_table())
            }
            Item::Value(Value::Array(entries))
                if !entries.iter().filter_map(Value::as_inline_table).any(|table| same(table)) =>
            {
                entries.push(added.clone());
            }
            _ => return Ok(None),
        }
        Ok(Some(added.to_string()))
    }

    /// Sets the mode that no rule is stricter than.
    pub fn set_mode(&mut self, mode: Mode) {
        self.document["mode"] = toml_edit::value(mode.name());
    }

    pub fn save(&self) -> Result<()> {
        let mut text = self.document.to_string();
        if self.original.as_ref().is_some_and(|original| original.contains("\r\n")) {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let now = stored::read_text(&self.path, MAX_POLICY_BYTES)?;
        ensure!(
            now == self.original,
            "{} was changed meanwhile, so nothing was written",
            self.path.display()
        );
        stored::replace_users_file(&self.path, text.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn rule(&mut self, name: &str) -> Result<&mut dyn TableLike> {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let rules = self.document.entry("rules").or_insert(implicit.into());
        let empty =
            if rules.is_table() { Table::new().into() } else { Item::Value(InlineTable::new().into()) };
        let rule = rules.as_table_like_mut().context("`rules` is not a table")?.entry(name).or_insert(empty);
        rule.as_table_like_mut().with_context(|| format!("`rules.{name}` is not a table"))
    }
}
