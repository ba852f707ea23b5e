//! `hookward rules`: the policy in force, and which layer set what.

use anyhow::Result;
use clap::Args;
use serde_json::{Map, Value, json};

use super::output::{print, print_json, table};
use crate::decision::Guard;
use crate::policy::{Limit, Mode, Origins, Policy, Rule};
use crate::rule::{Component, Manifest};
use crate::text::{self, one_line};

#[derive(Args)]
pub struct Arguments {
    /// Show this rule's findings, config keys and limits too
    rule: Option<String>,
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let guard = Guard::load(&super::here()?.places)?;
    let policy = guard.policy();
    let rules: Vec<&Rule> = match &arguments.rule {
        Some(name) => vec![policy.rule(name)?],
        None => policy.rules.iter().collect(),
    };
    if arguments.json {
        print_json(&json!({
            "version": 1,
            "files": policy.files,
            "settings": settings_json(&general_settings(policy), &policy.settings.origins, policy),
            "rules": rules.iter().map(|rule| rule_json(rule, policy)).collect::<Value>(),
        }))?;
    } else {
        let mut text = setting_rows("", &general_settings(policy), &policy.settings.origins, policy);
        text.extend(rules.iter().map(|rule| rule_text(rule, policy, arguments.rule.is_some())));
        print(&text)?;
    }
    Ok(rules.iter().any(|rule| rule.mode != Mode::Off && rule.program.is_err()).into())
}

fn manifest(rule: &Rule) -> Option<Manifest> {
    let bytes = rule.source.read_exactly(rule.program.as_ref().ok()?.digest).ok()?;
    Component::read(&bytes).ok().map(|component| component.manifest)
}

fn general_settings(policy: &Policy) -> Map<String, Value> {
    let settings = &policy.settings;
    Map::from_iter([
        ("mode".to_owned(), json!(settings.mode)),
        ("ask".to_owned(), json!(if settings.ask_denies { "deny" } else { "ask" })),
        ("max-blocked-stops".to_owned(), json!(settings.max_blocked_stops)),
        (
            "deadline".to_owned(),
            json!(settings.deadline.map(|time| humantime::format_duration(time).to_string())),
        ),
    ])
}

/// Every setting of a rule, by the key that its origin has.
fn rule_settings(rule: &Rule) -> Map<String, Value> {
    let exceptions: Vec<String> = rule.exceptions.iter().map(ToString::to_string).collect();
    let mut settings = Map::from_iter([
        ("mode".to_owned(), json!(rule.mode)),
        ("source".to_owned(), json!(rule.source.to_string())),
        ("sha256".to_owned(), json!(rule.program.as_ref().ok().map(|program| program.digest.to_string()))),
        ("except".to_owned(), json!(exceptions)),
    ]);
    settings
        .extend(Limit::ALL.map(|limit| (format!("limits.{}", limit.key()), json!(rule.limits.get(limit)))));
    let config: Map<String, Value> = serde_json::from_str(&rule.config).unwrap_or_default();
    settings.extend(config.into_iter().map(|(key, value)| (format!("config.{key}"), value)));
    settings
}

fn settings_json(settings: &Map<String, Value>, origins: &Origins, policy: &Policy) -> Value {
    let entry = |(key, value): (&String, &Value)| {
        let origin = origins.get(key);
        let layer = origin.map_or("default", |origin| origin.layer.name());
        (
            key.clone(),
            json!({ "value": value, "layer": layer, "set_in": origin.map(|origin| policy.locate(*origin)) }),
        )
    };
    settings.iter().map(entry).collect()
}

/// The settings that a policy file makes.
fn setting_rows(indent: &str, settings: &Map<String, Value>, origins: &Origins, policy: &Policy) -> String {
    let in_files = origins.iter().filter(|(_, origin)| policy.files.contains_key(&origin.layer));
    let rows = in_files.map(|(key, origin)| {
        let value = one_line(&settings.get(key).unwrap_or(&Value::Null).to_string(), 300);
        [format!("{key} = {value}"), format!("{} layer: {}", origin.layer.name(), policy.locate(*origin))]
    });
    table(indent, &rows.collect::<Vec<_>>())
}

fn rule_json(rule: &Rule, policy: &Policy) -> Value {
    json!({
        "name": rule.name,
        "mode": rule.mode,
        "manifest": manifest(rule),
        "failure": rule.program.as_ref().err(),
        "settings": settings_json(&rule_settings(rule), &rule.origins, policy),
    })
}

fn rule_text(rule: &Rule, policy: &Policy, in_full: bool) -> String {
    let manifest = manifest(rule);
    let summary = match (&manifest, &rule.program) {
        (_, Err(cause)) => format!("WILL NOT LOAD: {cause}"),
        (manifest, _) => manifest.as_ref().map(|manifest| manifest.description.clone()).unwrap_or_default(),
    };
    let mut text = format!("{:22}  {:7}  {}\n", rule.name, rule.mode.name(), one_line(&summary, 400));
    text += &setting_rows("    ", &rule_settings(rule), &rule.origins, policy);
    if let Some(manifest) = manifest.filter(|_| in_full) {
        let limits =
            Limit::ALL.map(|limit| (limit.key().to_owned(), limit.show(rule.limits.get(limit)).to_string()));
        for (title, entries) in
            [("Findings", manifest.findings), ("Config", manifest.config), ("Limits", limits.into())]
        {
            let rows: Vec<_> =
                entries.into_iter().map(|(name, meaning)| [name, text::one_line(&meaning, 400)]).collect();
            if !rows.is_empty() {
                text += &format!("\n{title}\n{}", table("  ", &rows));
            }
        }
    }
    text
}
