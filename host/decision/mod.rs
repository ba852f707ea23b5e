//! Judges an event by a policy. The hook, `check` and `rule test` all call [`Guard::decide`].
//!
//! Failure is a variant of every outcome here, so that no caller can forget it.

mod answer;
mod plan;
mod stops;

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use answer::{Answer, describe};

use crate::event::{Actions, Event, Kind};
use crate::places::Places;
use crate::policy::{Layers, Mode, Policy, Rule, Settings};
use crate::rule::Digest;
use crate::sandbox::{Cache, Console, Failure, Finding, Run, Sandbox, Strength, Usage};
use crate::text::one_line;

/// From the mildest to the strictest, which wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Pass,
    Note,
    Ask,
    Deny,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["pass", "note", "ask", "deny"][self as usize]
    }

    /// Whether the call does not simply go ahead.
    pub fn stops(self) -> bool {
        self >= Self::Ask
    }
}

impl From<Strength> for Verdict {
    fn from(strength: Strength) -> Self {
        match strength {
            Strength::NoteModel | Strength::NotePerson => Self::Note,
            Strength::Ask => Self::Ask,
            Strength::Deny => Self::Deny,
        }
    }
}

/// What one triggered rule made of an event.
#[derive(Debug)]
pub struct Judgement {
    pub rule: String,
    pub mode: Mode,
    pub digest: Option<Digest>,
    /// The findings that count, or the failure with what a person does about it.
    pub outcome: Result<Vec<Finding>, (Failure, String)>,
    /// The findings that the policy lets pass.
    pub excepted: Vec<Finding>,
    pub usage: Usage,
    pub console: Console,
}

impl Judgement {
    pub fn findings(&self) -> &[Finding] {
        self.outcome.as_deref().unwrap_or_default()
    }

    /// What the rule would decide if it were enforced.
    pub fn verdict(&self) -> Verdict {
        match &self.outcome {
            Ok(findings) => findings.iter().map(|finding| finding.verdict.into()).max().unwrap_or_default(),
            Err(_) => Verdict::Deny,
        }
    }
}

/// Why an event could not be judged at all.
#[derive(Debug, Clone)]
pub enum Fault {
    Payload(String),
    Policy(String),
    Panic,
    Deadline(std::time::Duration),
}

/// What came of one event.
#[derive(Debug)]
pub struct Decision {
    pub judgements: Vec<Judgement>,
    pub fault: Option<Fault>,
    /// What the agent is told.
    pub answer: Answer,
}

impl Decision {
    /// The decision on an event that could not be judged.
    pub fn failed(event: &Event, fault: Fault) -> Self {
        Self::new(event, &Settings::default(), Vec::new(), Some(fault), false)
    }

    fn new(
        event: &Event,
        settings: &Settings,
        judgements: Vec<Judgement>,
        fault: Option<Fault>,
        guarded: bool,
    ) -> Self {
        let stops = stops::Stops::of(event);
        let stance = answer::Stance {
            kind: event.kind,
            ask_denies: settings.ask_denies,
            sent_back: event.repeated_stop || stops.as_ref().is_some_and(|stops| stops.any()),
            guarded,
        };
        let mut answer = Answer::new(stance, &judgements, fault.as_ref());
        if let Some(stops) = stops {
            stops.cap(&mut answer, settings.max_blocked_stops);
        }
        Self { judgements, fault, answer }
    }
}

/// A policy, ready to judge events.
pub struct Guard {
    policy: Policy,
    sandbox: Sandbox,
    /// Why there is no cache.
    cache_fault: Option<String>,
    ignores_triggers: bool,
}

impl Guard {
    /// Loads the policy that holds in these places. An error is a fault in that policy.
    pub fn load(places: &Places) -> Result<Self> {
        Self::with(places, |sandbox| plan::load(places, sandbox))
    }

    /// A guard with just these layers.
    pub fn from_layers(layers: Layers, places: &Places) -> Result<Self> {
        Self::with(places, |sandbox| plan::make(layers, sandbox))
    }

    fn with(places: &Places, policy: impl FnOnce(&Sandbox) -> Result<Policy>) -> Result<Self> {
        let cache =
            places.cache.as_deref().map_or_else(|| Err(anyhow::anyhow!("HOME is not set")), Cache::open);
        let cache_fault = cache.as_ref().err().map(|error| format!("{error:#}"));
        let sandbox = Sandbox::new(cache.ok(), places.executable.clone());
        Ok(Self { policy: policy(&sandbox)?, sandbox, cache_fault, ignores_triggers: false })
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Runs every rule on every event of a kind that it names, to show that no trigger is too narrow.
    pub fn ignore_triggers(&mut self, ignore: bool) {
        self.ignores_triggers = ignore;
    }

    /// Why compiled rules cannot be kept, which makes every call slow.
    pub fn cache_fault(&self) -> Option<&str> {
        self.cache_fault.as_deref().or_else(|| self.sandbox.cache()?.write_fault())
    }

    pub fn decide(&self, event: &Arc<Event>) -> Decision {
        let mut judgements = match self.judge_all(event) {
            Ok(judgements) => judgements,
            Err(error) => return self.refuse(event, Fault::Payload(format!("{error:#}"))),
        };
        match event.kind {
            Kind::SessionStart => self.warm(&mut judgements),
            Kind::SessionEnd => stops::end_session(event),
            _ => {}
        }
        Decision::new(event, &self.policy.settings, judgements, None, true)
    }

    /// The decision on an event that this guard could not judge.
    pub fn refuse(&self, event: &Event, fault: Fault) -> Decision {
        Decision::new(event, &self.policy.settings, Vec::new(), Some(fault), self.enforces_on(event.kind))
    }

    /// Whether a rule that can block looks at events of this kind.
    pub fn enforces_on(&self, kind: Kind) -> bool {
        self.rules_for(kind).any(|rule| rule.mode == Mode::Enforce)
    }

    fn rules_for(&self, kind: Kind) -> impl Iterator<Item = &Rule> {
        self.policy.rules.iter().filter(move |rule| rule.triggers.iter().all(|triggers| triggers.cover(kind)))
    }

    fn judge_all(&self, event: &Arc<Event>) -> Result<Vec<Judgement>> {
        let mut judgements = Vec::new();
        for rule in self.rules_for(event.kind) {
            let actions = event.actions()?;
            if self.ignores_triggers || rule.triggers.iter().all(|triggers| triggers.hold(event, actions)) {
                judgements.push(self.judge(rule, event, actions));
            }
        }
        Ok(judgements)
    }

    fn judge(&self, rule: &Rule, event: &Arc<Event>, actions: &Actions) -> Judgement {
        let mut run = self.sandbox.check(rule, event);
        run.result = run.result.and_then(|findings| declared(rule, findings));
        let mut judgement = self.judgement(rule, run);
        if let Ok(findings) = &mut judgement.outcome {
            let excepted = |finding: &mut Finding| {
                let subject = finding.subject.as_ref();
                rule.exceptions
                    .iter()
                    .any(|exception| exception.covers(&finding.id, subject, &event.context, actions))
            };
            judgement.excepted = findings.extract_if(.., excepted).collect();
        }
        judgement
    }

    fn judgement(&self, rule: &Rule, run: Run<Vec<Finding>>) -> Judgement {
        Judgement {
            rule: rule.name.clone(),
            mode: rule.mode,
            digest: rule.program.as_ref().ok().map(|program| program.digest),
            outcome: run.result.map_err(|failure| {
                let remedy = answer::remedy(&failure, rule, &self.policy);
                (failure, remedy)
            }),
            excepted: Vec::new(),
            usage: run.usage,
            console: run.console,
        }
    }

    /// Compiles every rule that is on, and adds a judgement for each that will not load.
    fn warm(&self, judgements: &mut Vec<Judgement>) {
        self.sandbox.cache().inspect(|cache| cache.prune());
        let unjudged =
            |rule: &&Rule| rule.mode != Mode::Off && judgements.iter().all(|done| done.rule != rule.name);
        let rules: Vec<&Rule> = self.policy.rules.iter().filter(unjudged).collect();
        for (rule, loaded) in rules.iter().zip(plan::in_parallel(&rules, |rule| self.sandbox.warm(rule))) {
            judgements.extend(loaded.err().map(|failure| self.judgement(rule, Run::failed(failure))));
        }
    }
}

/// A finding that the manifest does not list could be neither reviewed nor excepted.
fn declared(rule: &Rule, findings: Vec<Finding>) -> Result<Vec<Finding>, Failure> {
    let listed = |id| rule.program.as_ref().is_ok_and(|program| program.findings.contains(id));
    match findings.iter().find(|finding| !listed(&finding.id)) {
        Some(stray) => {
            Err(Failure::Trap(format!("its manifest lists no finding `{}`", one_line(&stray.id, 64))))
        }
        None => Ok(findings),
    }
}
