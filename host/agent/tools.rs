//! Turns a tool's input into a request, by a table that names the tool's fields.

use anyhow::{Context as _, Result};
use serde_json::Value;

use crate::event::{Access, Context, Edit, Event, File, Request, Tool, path};

/// A row of an agent's tool table: the native name, the canonical name, and the input's shape.
pub type Row = (&'static str, &'static str, Shape);

/// Where a tool's input keeps what matters. Each value is the name of a field.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Shell {
        command: &'static str,
    },
    /// A tool that runs a shell command only if it is given one.
    MaybeShell {
        command: &'static str,
    },
    PowerShell {
        command: &'static str,
    },
    Write {
        path: &'static str,
        content: &'static str,
    },
    Edit {
        path: &'static str,
        old: &'static str,
        new: &'static str,
        all: &'static str,
    },
    /// A change to a part of a file that is not named by its text.
    Change {
        path: &'static str,
        new: &'static str,
    },
    Read {
        path: &'static str,
    },
    Search {
        path: &'static str,
        glob: &'static str,
    },
}

/// Puts a tool call into `event`. A tool that is not in the table goes through as it is.
pub fn decode(table: &[Row], native_name: &str, input: Value, event: &mut Event) -> Result<()> {
    let mut name = native_name;
    if let Some((_, canonical, shape)) = table.iter().find(|(native, ..)| *native == native_name) {
        event.request =
            Input { tool: native_name, fields: &input, context: &event.context }.request(*shape)?;
        if !matches!(event.request, Request::Nothing) {
            name = canonical;
        }
    }
    event.tool =
        Some(Tool { name: name.to_owned(), native_name: native_name.to_owned(), input, ..Tool::default() });
    Ok(())
}

struct Input<'a> {
    tool: &'a str,
    fields: &'a Value,
    context: &'a Context,
}

impl Input<'_> {
    fn request(&self, shape: Shape) -> Result<Request> {
        let cwd = &self.context.cwd;
        let file = match shape {
            Shape::MaybeShell { command } if self.fields[command].is_null() => return Ok(Request::Nothing),
            Shape::Shell { command } | Shape::MaybeShell { command } => {
                return Ok(Request::Shell(self.text(command)?.to_owned()));
            }
            Shape::PowerShell { command } => {
                return self.text(command).map(|_| Request::Unreadable("hookward does not read PowerShell"));
            }
            Shape::Write { path, content } => {
                let mut file = File::new(Access::Write, cwd, &self.path(path)?);
                file.new_text = Some(self.text(content)?.into());
                file
            }
            Shape::Edit { path, old, new, all } => {
                let (old, new) = (self.text(old)?.to_owned(), self.text(new)?.to_owned());
                File::edited(cwd, &self.path(path)?, vec![Edit { old, new, all: self.fields[all] == true }])
            }
            Shape::Change { path, new } => {
                let mut file = File::new(Access::Write, cwd, &self.path(path)?);
                file.new_text = self.fields[new].as_str().map(Into::into);
                file.partial = true;
                file
            }
            Shape::Read { path } => File::new(Access::Read, cwd, &self.path(path)?),
            Shape::Search { path, glob } => return self.search(path, glob).map(Request::Files),
        };
        Ok(Request::Files(vec![file]))
    }

    fn search(&self, path: &str, glob: &str) -> Result<Vec<File>> {
        let given = !self.fields[path].is_null() && self.fields[path] != "";
        let start = if given { self.path(path)? } else { ".".to_owned() };
        let mut searched = File::new(Access::Read, &self.context.cwd, &start);
        searched.recursive = !searched.exists() || searched.is_directory();
        let Some(glob) =
            self.fields[glob].as_str().filter(|glob| searched.recursive && !glob.starts_with('!'))
        else {
            return Ok(vec![searched]);
        };
        let mut selected =
            File::new(Access::Read, &searched.path, &format!("**/{}", glob.trim_start_matches("**/")));
        selected.pattern = true;
        searched.filtered = true;
        Ok(vec![searched, selected])
    }

    fn text(&self, field: &str) -> Result<&str> {
        self.fields[field].as_str().with_context(|| format!("the {} call has no `{field}` string", self.tool))
    }

    fn path(&self, field: &str) -> Result<String> {
        let spelled = self.text(field)?;
        anyhow::ensure!(!spelled.is_empty(), "the {} call has an empty `{field}`", self.tool);
        let in_home = spelled.starts_with("~/") || spelled == "~";
        Ok(match self.context.anchor(spelled) {
            Some((home, rest)) if in_home => path::join(home, rest),
            _ => spelled.to_owned(),
        })
    }
}
