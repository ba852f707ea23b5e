//! `hookward allow`: a person lets a stopped call through.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use clap::{ArgGroup, Args};

use super::confirm::Confirmation;
use super::output::print;
use super::policy_edit::PolicyEdit;
use crate::decision::{ALLOWED_FOR, Overrides};
use crate::event::{Context, Project};
use crate::journal::{self, DecisionEntry, Entry, RuleEntry};
use crate::policy::{Layer, Layers, Mode, Policy};
use crate::stored::Record;

#[derive(Args)]
#[command(group = ArgGroup::new("call").required(true))]
pub struct Arguments {
    /// The id in the message that stopped the call
    #[arg(group = "call")]
    id: Option<String>,
    /// The call that was stopped last, in this project if there is one
    #[arg(long, group = "call")]
    last: bool,
    /// Write the narrowest exception that covers it into your policy
    #[arg(long)]
    always: bool,
    #[command(flatten)]
    confirmation: Confirmation,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let context = super::here()?;
    let (id, call) = find(arguments.id.as_deref(), &context)?;
    if let Some(rule) = objections(&call).find(|rule| rule.locked) {
        bail!("the system policy locks the rule {}, so this call cannot be allowed", rule.name);
    }
    let rules: Vec<String> = objections(&call).map(|rule| rule.name.clone()).collect();
    print(&format!(
        "{} by {} at {}, in {}\n  {}{}\n",
        if call.verdict.stops() { "Stopped" } else { "Objected to" },
        rules.join(", "),
        humantime::format_rfc3339_seconds(call.time),
        call.project,
        call.tool.as_deref().unwrap_or(call.event.name()),
        call.subject.as_ref().map(|subject| format!(": {subject}")).unwrap_or_default(),
    ))?;
    if arguments.always {
        except(&call, &context, &arguments.confirmation)?;
    } else {
        arguments.confirmation.ask("Let this call through once?")?;
        let path = Overrides::path(&context.places).context("HOME is not set")?;
        Overrides::update(&path, |overrides| {
            overrides.allow(&id, rules, context.time);
            Ok(())
        })?;
        print(&format!(
            "The same call will pass once, within {}.\n",
            humantime::format_duration(ALLOWED_FOR)
        ))?;
    }
    journal::record_action(&context, if arguments.always { "allow-always" } else { "allow" }, &id)?;
    Ok(0)
}

/// The rules that stopped the call, or that would have.
fn objections(call: &DecisionEntry) -> impl Iterator<Item = &RuleEntry> {
    call.rules
        .iter()
        .filter(|rule| rule.verdict.stops() && (rule.mode == Mode::Enforce || !call.verdict.stops()))
}

/// The call, with its whole id.
fn find(id: Option<&str>, context: &Context) -> Result<(String, DecisionEntry)> {
    let start = id.map(str::to_lowercase);
    let in_project = Project::holding(&context.cwd).is_some();
    let mut entries = journal::read(&context.places)?;
    entries.keep_newest_files(2);
    let mut found: Option<(String, DecisionEntry)> = None;
    while let Some(entry) = entries.next_with("\"id\":")? {
        let Entry::Decision(mut call) = entry else { continue };
        let Some(whole) = call.id.take() else { continue };
        let wanted = match &start {
            Some(start) => start.len() >= 4 && whole.starts_with(start),
            None => call.verdict.stops() && (!in_project || call.project == context.project.root),
        };
        if wanted {
            ensure!(
                id.is_none() || found.is_none_or(|(other, _)| other == whole),
                "several calls have that id"
            );
            found = Some((whole, call));
        }
    }
    found.with_context(|| match id {
        Some(id) => format!("no call that was stopped lately has the id {id}"),
        None => "no call was stopped here lately".to_owned(),
    })
}

fn except(call: &DecisionEntry, context: &Context, confirmation: &Confirmation) -> Result<()> {
    let project = Project { root: call.project.clone() };
    let own = Policy::new(Layers::without_project(&context.places, &project)?)?;
    let whole = Policy::new(Layers::read(&context.places, &project)?)?;
    let mut edits = BTreeMap::<Layer, PolicyEdit>::new();
    for RuleEntry { name, exceptions, .. } in objections(call) {
        ensure!(!exceptions.is_empty(), "no exception can cover what {name} said");
        // A list replaces those before it, so the exception goes where the list in force is.
        let rule = whole.rule(name)?;
        let in_project = own.rule(name).is_err()
            || rule.origins.get("except").is_some_and(|origin| origin.layer == Layer::Project);
        let layer = if in_project { Layer::Project } else { Layer::User };
        let edit = match edits.entry(layer) {
            std::collections::btree_map::Entry::Occupied(open) => open.into_mut(),
            std::collections::btree_map::Entry::Vacant(place) => {
                place.insert(PolicyEdit::open(whole.files.get(&layer).context("HOME is not set")?)?)
            }
        };
        print(&format!("In {}, under [rules.{name}]:\n", whole.files[&layer].display()))?;
        for exception in exceptions {
            if let Some(added) = edit.add_exception(name, &rule.exceptions, exception)? {
                print(&format!("  except {added}\n"))?;
            }
        }
    }
    confirmation.ask("Write this?")?;
    edits.values().try_for_each(PolicyEdit::save)?;
    print(if edits.contains_key(&Layer::Project) {
        "Written. `hookward trust` puts it in force.\n"
    } else {
        "Written.\n"
    })
}
