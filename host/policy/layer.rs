//! The policy files, read and parsed but not yet merged.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::file::{PolicyFile, VERSION, Versioned};
use crate::places::Places;
use crate::stored::{self, Identity};
use crate::text;

const BUILT_IN: &str = include_str!("../../policy/default.toml");
const MAX_POLICY_BYTES: u64 = 1 << 20;

/// Later layers go over earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    BuiltIn,
    User,
}

impl Layer {
    pub fn name(self) -> &'static str {
        ["built-in", "user"][self as usize]
    }
}

/// Where a setting was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub layer: Layer,
    pub line: u32,
}

impl Origin {
    pub(super) fn describe(self, file: Option<&Path>) -> String {
        match file {
            Some(file) => format!("{}, line {}", file.display(), self.line),
            None => "the built-in policy".to_owned(),
        }
    }
}

/// One parsed layer.
#[derive(Debug)]
pub(super) struct Document {
    pub layer: Layer,
    pub path: Option<PathBuf>,
    pub file: PolicyFile,
    text: String,
}

impl Document {
    fn parse(layer: Layer, path: Option<PathBuf>, text: &str) -> Result<Self> {
        let mut document =
            Self { layer, path, file: PolicyFile::default(), text: text.replace("\r\n", "\n") };
        let name = document.path.as_ref().map_or("the built-in policy".into(), |path| path.to_string_lossy());
        let in_file = |error| anyhow!("{name}, {error}");
        let Versioned { version } = text::parse_toml(&document.text).map_err(in_file)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            return Err(document.fault(&version, format!("this hookward reads `version = {VERSION}` only")));
        }
        document.file = text::parse_toml(&document.text).map_err(in_file)?;
        Ok(document)
    }

    pub fn origin<T>(&self, setting: &Spanned<T>) -> Origin {
        Origin { layer: self.layer, line: text::line_at(&self.text, setting.span().start) }
    }

    pub fn fault<T>(&self, setting: &Spanned<T>, message: impl Display) -> anyhow::Error {
        anyhow!("{}: {message:#}", self.origin(setting).describe(self.path.as_deref()))
    }
}

/// The layers that make up one policy.
#[derive(Debug, Default)]
pub struct Layers {
    pub(super) documents: Vec<Document>,
    pub(super) files: BTreeMap<Layer, PathBuf>,
    pub(super) inputs: Vec<(PathBuf, Option<Identity>)>,
}

impl Layers {
    pub fn read(places: &Places) -> Result<Self> {
        let mut layers = Self::default();
        layers.documents.push(Document::parse(Layer::BuiltIn, None, BUILT_IN)?);
        if let Some(user) = places.user_policy() {
            layers.add_file(Layer::User, user)?;
        }
        Ok(layers)
    }

    /// A policy of this text alone, as if the user had saved it at `path`.
    pub fn only(path: &Path, text: &str) -> Result<Self> {
        let documents = vec![Document::parse(Layer::User, Some(path.to_owned()), text)?];
        Ok(Self { documents, files: [(Layer::User, path.to_owned())].into(), inputs: Vec::new() })
    }

    fn add_file(&mut self, layer: Layer, path: PathBuf) -> Result<()> {
        self.inputs.push((path.clone(), Identity::at(&path)));
        let text = stored::read_text(&path, MAX_POLICY_BYTES)
            .with_context(|| format!("cannot read {}", path.display()))?;
        match text {
            Some(text) => self.documents.push(Document::parse(layer, Some(path.clone()), &text)?),
            None => anyhow::ensure!(!path.is_symlink(), "{} is a link to nothing", path.display()),
        }
        self.files.insert(layer, path);
        Ok(())
    }
}
