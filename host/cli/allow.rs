//! `hookward allow`: a person lets a stopped call through.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use clap::{ArgGroup, Args};

use super::confirm::Confirmation;
use super::output::print;
use super::policy_edit::PolicyEdit;
use crate::decision::{ALLOWED_FOR, Overrides};
use crate::event::{Context, Project};
use crate::journal::{self, StoppedCall};
use crate::policy::{Exception, Layer, Layers, Policy};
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
    let call = find(arguments.id.as_deref(), &context)?;
    if let Some(objection) = call.objections.iter().find(|objection| objection.locked) {
        bail!("the system policy locks the rule {}, so this call cannot be allowed", objection.rule);
    }
    let mut rules: Vec<String> = call.objections.iter().map(|objection| objection.rule.clone()).collect();
    rules.dedup();
    print(&format!(
        "Stopped by {} at {}, in {}\n  {}\n",
        rules.join(", "),
        call.time,
        call.project,
        call.summary
    ))?;
    if arguments.always {
        except(&call, &context, &arguments.confirmation)?;
    } else {
        arguments.confirmation.ask("Let this call through once?")?;
        let path = Overrides::path(&context.places).context("HOME is not set")?;
        Overrides::update(&path, |overrides| {
            overrides.allow(&call.fingerprint, rules, context.time);
            Ok(())
        })?;
        print(&format!(
            "The same call will pass once, within {}.\n",
            humantime::format_duration(ALLOWED_FOR)
        ))?;
    }
    journal::record_action(
        &context,
        if arguments.always { "allow-always" } else { "allow" },
        &call.fingerprint,
    )?;
    Ok(0)
}

fn find(id: Option<&str>, context: &Context) -> Result<StoppedCall> {
    let mut calls = StoppedCall::recent(&context.places)?;
    match id.map(str::to_lowercase) {
        Some(id) => calls.retain(|call| id.len() >= 4 && call.fingerprint.starts_with(&id)),
        None if Project::holding(&context.cwd).is_some() => {
            calls.retain(|call| call.project == context.project.root)
        }
        None => {}
    }
    let call = calls.pop().with_context(|| match id {
        Some(id) => format!("no call that was stopped lately has the id {id}"),
        None => "no call was stopped here lately".to_owned(),
    })?;
    ensure!(
        id.is_none() || calls.iter().all(|other| other.fingerprint == call.fingerprint),
        "several calls have that id"
    );
    Ok(call)
}

fn except(call: &StoppedCall, context: &Context, confirmation: &Confirmation) -> Result<()> {
    let project = Project { root: call.project.clone() };
    let own = Policy::new(Layers::without_project(&context.places, &project)?)?;
    let whole = Policy::new(Layers::read(&context.places, &project)?)?;
    let mut additions = BTreeMap::<&str, Vec<&Exception>>::new();
    for objection in &call.objections {
        let name = objection.rule.as_str();
        let exception = objection.exception.as_ref();
        additions
            .entry(name)
            .or_default()
            .push(exception.with_context(|| format!("no exception can cover what {name} said"))?);
    }
    let mut edits = BTreeMap::<Layer, PolicyEdit>::new();
    for (name, exceptions) in additions {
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
