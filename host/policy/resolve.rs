//! Holds the merged settings against each rule's manifest.

use anyhow::{Context, Result, anyhow};

use super::merge::{Draft, Merged};
use super::{Layers, Mode, Origin, Policy, Rule};
use crate::event::Kind;
use crate::rule::{Component, Manifest, Source, Triggers};
use crate::stored::Identity;
use crate::text;

impl Policy {
    /// Merges and checks the layers. A rule that will not load is kept, as one that fails.
    pub fn new(layers: Layers) -> Result<Self> {
        let mut merged = Merged::default();
        for document in &layers.documents {
            merged.lay(document)?;
        }
        let mut policy =
            Self { settings: merged.settings, rules: Vec::new(), files: layers.files, inputs: layers.inputs };
        for (name, draft) in merged.rules {
            let rule = policy.resolve(name, draft)?;
            policy.rules.push(rule);
        }
        Ok(policy)
    }

    fn resolve(&mut self, name: String, mut draft: Draft) -> Result<Rule> {
        if let Source::File(path) = &draft.source {
            self.inputs.push((path.clone(), Identity::at(path)));
        }
        let component = load(&draft);
        if let Ok(component) = &component {
            check(&name, &mut draft, &component.manifest)
                .map_err(|(origin, fault)| anyhow!("{}: {fault}", self.locate(origin)))?;
        }
        let mode = draft.mode.min(self.settings.mode);
        let triggers = match &component {
            _ if mode == Mode::Off => Triggers::default(),
            Ok(component) => component.manifest.triggers.clone(),
            Err(_) => Triggers::on(&[Kind::PreTool, Kind::SessionStart]),
        };
        Ok(Rule {
            name,
            mode,
            source: draft.source,
            config: serde_json::Value::from(draft.config).to_string(),
            limits: draft.limits,
            exceptions: draft.exceptions.into_iter().map(|(exception, _)| exception).collect(),
            origin: draft.origin,
            origins: draft.origins,
            triggers: vec![triggers],
            program: component.as_ref().map(Into::into).map_err(|error| format!("{error:#}")),
        })
    }
}

fn load(draft: &Draft) -> Result<Component> {
    let bytes =
        draft.sha256.map_or_else(|| draft.source.read(), |pinned| draft.source.read_exactly(pinned))?;
    Component::read(&bytes).with_context(|| draft.source.to_string())
}

fn check(name: &str, draft: &mut Draft, manifest: &Manifest) -> Result<(), (Origin, String)> {
    for (exception, origin) in &mut draft.exceptions {
        let Some(id) = &mut exception.finding else { continue };
        // Messages show an id after its rule's name, and people copy it from there.
        if let Some(bare) = id.strip_prefix(name).and_then(|rest| rest.strip_prefix('/')) {
            *id = bare.to_owned();
        }
        if !manifest.findings.contains_key(id) {
            return Err((
                *origin,
                text::unknown("finding", id, manifest.findings.keys().map(String::as_str)),
            ));
        }
    }
    match draft.config.keys().find(|key| !manifest.config.contains_key(*key)) {
        Some(key) => Err((
            *draft.origins.get(&format!("config.{key}")).unwrap_or(&draft.origin),
            text::unknown("config key", key, manifest.config.keys().map(String::as_str)),
        )),
        None => Ok(()),
    }
}
