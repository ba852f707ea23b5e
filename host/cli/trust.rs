//! `hookward trust`: a person reviews what a project's policy asks for.

use anyhow::{Context as _, Result};
use clap::Args;
use serde_json::json;

use super::confirm::Confirmation;
use super::output::{print, print_json};
use crate::event::Context;
use crate::journal;
use crate::policy::{Layer, Layers, Mode, Policy, Trust, TrustStore};
use crate::stored::Record;
use crate::text::one_line;

#[derive(Args)]
pub struct Arguments {
    /// Take back all trust in this project, or stop ignoring it
    #[arg(long, conflicts_with_all = ["ignore", "dev"])]
    revoke: bool,
    /// Disregard this project's policy
    #[arg(long, conflicts_with = "dev")]
    ignore: bool,
    /// Also trust later builds of this rule, or of every rule of the project, with the same settings
    #[arg(long, value_name = "RULE", num_args = 0..=1, default_missing_value = "")]
    dev: Option<String>,
    /// Show what waits for trust, and change nothing
    #[arg(long, conflicts_with_all = ["revoke", "ignore", "dev"])]
    json: bool,
    #[command(flatten)]
    confirmation: Confirmation,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let context = super::here()?;
    let root = &context.project.root;
    if arguments.revoke {
        change(&context, "revoke", |trust| *trust = Trust::default())?;
        print(&format!("{root} is not trusted. Its policy can only tighten.\n"))?;
    } else if arguments.ignore {
        arguments
            .confirmation
            .ask(&format!("Disregard the policy of {root}, with any rules that it adds?"))?;
        change(&context, "ignore", |trust| {
            *trust = Trust::default();
            trust.ignored = true;
        })?;
        print(&format!("The policy of {root} is disregarded, until `hookward trust --revoke`.\n"))?;
    } else {
        review(arguments, &context)?;
    }
    Ok(0)
}

fn review(arguments: &Arguments, context: &Context) -> Result<()> {
    let (policy, trust) = as_if_trusted(context)?;
    let asked = &policy.loosenings.asked;
    if let Some(name) = arguments.dev.as_ref().filter(|name| !name.is_empty()) {
        policy.rule(name)?;
    }
    let any_build = |name: &str| arguments.dev.as_ref().is_some_and(|dev| dev.is_empty() || dev == name);
    let news: Vec<(&String, Vec<&String>)> =
        asked.iter().map(|(name, terms)| (name, trust.news(name, terms))).collect();
    let news: Vec<_> = news.into_iter().filter(|(_, terms)| !terms.is_empty()).collect();
    let runs = policy.rules.iter().filter(|rule| rule.mode != Mode::Off && rule.grants.need_project());
    let running: Vec<&str> = runs.filter(|_| !trust.runs_commands).map(|rule| rule.name.as_str()).collect();
    if arguments.json {
        let waiting: serde_json::Map<_, _> =
            news.iter().map(|(name, terms)| ((*name).clone(), json!(terms))).collect();
        return print_json(
            &json!({ "version": 1, "ignored": trust.ignored, "waiting": waiting, "would_run_commands": running }),
        );
    }
    if news.is_empty() && running.is_empty() && arguments.dev.is_none() && !trust.ignored {
        return print("Nothing waits for trust.\n");
    }
    print(&describe(&policy, &news, &running))?;
    if arguments.dev.is_some() {
        print(
            "With --dev, whoever can replace the rule's file gets its grants, with no further question.\n",
        )?;
    }
    arguments.confirmation.ask(&format!("Trust {} with this?", context.project.root))?;
    change(context, "trust", |trust| {
        asked.iter().for_each(|(name, terms)| trust.accept(name, terms, any_build(name)));
        trust.runs_commands |= !running.is_empty();
        trust.ignored = false;
    })?;
    print("Trusted.\n")
}

/// The policy as it will be once the person agrees, and what they have agreed to so far. No rule is run.
fn as_if_trusted(context: &Context) -> Result<(Policy, Trust)> {
    let mut layers = Layers::without_project(&context.places, &context.project)?;
    layers.add_project(&context.project)?;
    let trust = layers.assume_trust();
    Ok((Policy::new(layers)?, trust))
}

fn describe(policy: &Policy, news: &[(&String, Vec<&String>)], running: &[&str]) -> String {
    let mut text = String::new();
    if let Some(file) = policy.files.get(&Layer::Project).filter(|_| !news.is_empty()) {
        text += &format!("{} asks for:\n", file.display());
    }
    for (name, terms) in news {
        text +=
            &if name.is_empty() { "\n  For all rules\n".to_owned() } else { format!("\n  [rules.{name}]\n") };
        // Nothing is cut: what a person does not see, they do not accept.
        text.extend(terms.iter().map(|term| format!("    {}\n", one_line(term, usize::MAX))));
        if let Ok(rule) = policy.rule(name) {
            let kinds = crate::event::Kind::ALL
                .into_iter()
                .filter(|kind| rule.triggers.iter().all(|triggers| triggers.cover(*kind)));
            let kinds: Vec<&str> = kinds.map(|kind| kind.name()).collect();
            text.extend(
                (!kinds.is_empty()).then(|| format!("    It sees these events: {}.\n", kinds.join(", "))),
            );
        }
    }
    if !running.is_empty() {
        text += &format!(
            "\nCommands would run in this project, or its port files be used, for: {}.\n\
             That runs whatever its files say, such as a Makefile or a test, as they are then.\n",
            running.join(", ")
        );
    }
    text + "\n"
}

pub fn change(context: &Context, action: &'static str, change: impl FnOnce(&mut Trust)) -> Result<()> {
    let path = TrustStore::path(&context.places).context("HOME is not set")?;
    TrustStore::update(&path, |store| {
        change(store.0.entry(context.project.identity()).or_default());
        Ok(())
    })?;
    journal::record_action(context, action, &context.project.root)
}
