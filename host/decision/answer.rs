//! What the agent is told: the verdict, and words that say what happened, why, and what to do.

use serde::{Deserialize, Serialize};

use super::{Fault, Judgement, Verdict};
use crate::event::Kind;
use crate::policy::{Mode, Policy, Rule, Standing};
use crate::sandbox::{Failure, Finding, Strength, Subject};
use crate::text::{harmless, one_line};

const MAX_REASON_BYTES: usize = 4000;
pub(super) const MAX_SUBJECT_BYTES: usize = 200;
const MAX_INSTEAD_BYTES: usize = 600;
/// Agents cut a longer message, or move it to a file.
const MAX_MESSAGE_BYTES: usize = 9000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Answer {
    pub verdict: Verdict,
    /// Why the call is stopped, if it is.
    pub reason: String,
    pub for_model: String,
    pub for_person: String,
}

/// What decides how much an objection or a failure weighs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stance {
    pub kind: Kind,
    pub ask_denies: bool,
    /// Whether this stop follows one that was blocked.
    pub sent_back: bool,
    /// Whether an enforced rule is known to look at this kind of event.
    pub guarded: bool,
}

impl Stance {
    fn failure_blocks(self) -> bool {
        match self.kind {
            Kind::PreTool | Kind::Invoke => true,
            Kind::Prompt => self.guarded,
            Kind::Stop => !self.sent_back,
            Kind::PostTool | Kind::SessionStart | Kind::SessionEnd | Kind::ConfigChange => false,
        }
    }

    fn weigh(self, verdict: Verdict) -> Verdict {
        match (self.kind, verdict) {
            (Kind::SessionStart | Kind::SessionEnd, _) => verdict.min(Verdict::Note),
            (Kind::PreTool, Verdict::Ask) if !self.ask_denies => Verdict::Ask,
            (_, Verdict::Ask) => Verdict::Deny,
            _ => verdict,
        }
    }

    /// After a stop, a note for the model would send it back to work. After the end, none is there.
    fn reaches_model(self) -> bool {
        matches!(self.kind, Kind::PreTool | Kind::PostTool | Kind::Prompt | Kind::SessionStart)
    }
}

impl Answer {
    /// The answer when nothing can be judged or looked up, as when the deadline has passed.
    pub fn to_fault(kind: Kind, repeated_stop: bool, guarded: bool, fault: &Fault) -> Self {
        Self::new(Stance { kind, ask_denies: false, sent_back: repeated_stop, guarded }, &[], Some(fault))
    }

    /// The answer when not even the kind of event is known, so that it may be a tool call.
    pub fn unheaded(fault: &Fault) -> Self {
        Self::to_fault(Kind::PreTool, false, true, fault)
    }

    pub(super) fn new(stance: Stance, judgements: &[Judgement], fault: Option<&Fault>) -> Self {
        let mut answer = Self::default();
        let mut objections: Vec<(Verdict, String)> = Vec::new();
        // The person must still be able to talk to the agent about a broken policy.
        let mut failures: Vec<(bool, String)> = fault
            .iter()
            .map(|fault| {
                (stance.kind != Kind::Prompt || !matches!(fault, Fault::Policy(_)), fault.to_string())
            })
            .collect();
        for judgement in judgements.iter().filter(|judgement| judgement.mode > Mode::Observe) {
            let enforced = judgement.mode == Mode::Enforce;
            if let Err((failure, remedy)) = &judgement.outcome {
                failures.push((enforced, format!("rule {} {failure}.\n{remedy}", judgement.rule)));
            }
            for finding in judgement.findings() {
                let verdict = stance.weigh(finding.verdict.into());
                let label = if judgement.untrusted { "(from this repository, not trusted) " } else { "" };
                let text = format!("{label}{}", describe(&judgement.rule, finding));
                if enforced && verdict.stops() {
                    objections.push((verdict, text));
                } else if finding.verdict != Strength::NotePerson && stance.reaches_model() {
                    answer.verdict = Verdict::Note;
                    add_line(&mut answer.for_model, &format!("hookward: {text}"));
                } else {
                    answer.tell_person(&format!("hookward: {text}"));
                }
            }
        }
        for (enforced, text) in failures {
            if enforced && stance.failure_blocks() {
                objections.push((Verdict::Deny, text));
            } else {
                answer.tell_person(&format!("hookward: {text}"));
            }
        }
        answer.object(stance.kind, objections);
        answer
    }

    /// With an objection to a tool's result as a note. Most agents would put it in the result's place.
    pub fn keeping_the_result(&self, kind: Kind) -> Self {
        let mut answer = self.clone();
        if kind == Kind::PostTool && answer.verdict.stops() {
            answer.verdict = Verdict::Note;
            let notes = std::mem::replace(&mut answer.for_model, std::mem::take(&mut answer.reason));
            notes.lines().for_each(|line| add_line(&mut answer.for_model, line));
        }
        answer
    }

    /// Adds a line for the person, which changes no verdict.
    pub fn warn(&mut self, line: &str) {
        add_line(&mut self.for_person, line);
    }

    /// Turns a blocked stop into a report.
    pub(super) fn let_go(&mut self, why: &str) {
        let reason = std::mem::take(&mut self.reason);
        let objections = reason.strip_prefix(opening(Kind::Stop, Verdict::Deny)).unwrap_or(&reason);
        self.verdict = Verdict::Note;
        self.warn(&format!("hookward let the agent stop {why}. Still open:{objections}"));
    }

    /// Adds a denial to what the rules said.
    pub(super) fn deny(&mut self, kind: Kind, text: String) {
        if self.verdict == Verdict::Deny {
            add_line(&mut self.reason, &text);
        } else {
            self.object(kind, vec![(Verdict::Deny, text)]);
        }
    }

    pub(super) fn tell_person(&mut self, line: &str) {
        self.verdict = Verdict::Note;
        self.warn(line);
    }

    fn object(&mut self, kind: Kind, mut objections: Vec<(Verdict, String)>) {
        objections.sort_by_key(|(verdict, _)| std::cmp::Reverse(*verdict));
        objections.dedup();
        let Some(&(verdict, _)) = objections.first() else { return };
        self.verdict = verdict;
        self.reason = opening(kind, verdict).to_owned();
        match &objections[..] {
            [(_, only)] => self.reason.extend([" ", only]),
            several => several.iter().for_each(|(_, text)| add_line(&mut self.reason, text)),
        }
    }
}

fn opening(kind: Kind, verdict: Verdict) -> &'static str {
    match (kind, verdict) {
        (_, Verdict::Ask) => "hookward needs a person to approve this call:",
        (Kind::Prompt, _) => "hookward blocked this prompt:",
        (Kind::Stop, _) => "hookward blocked this stop:",
        (Kind::ConfigChange, _) => "hookward blocked this change of settings:",
        (Kind::PostTool, _) => "hookward objects to the result of this call:",
        _ => "hookward blocked this call:",
    }
}

fn add_line(message: &mut String, line: &str) {
    const MORE: &str = "\n(and more: `hookward check` lists all)";
    if message.ends_with(MORE) {
        return;
    }
    if message.is_empty() {
        message.push_str(line);
    } else if message.len() + line.len() > MAX_MESSAGE_BYTES {
        message.push_str(MORE);
    } else {
        message.extend(["\n", line]);
    }
}

/// A finding in the rule's words. Each of its lines is marked as the rule's, so that none can pass
/// for hookward's own.
pub fn describe(rule: &str, finding: &Finding) -> String {
    let mut text = format!("[{rule}/{}] ", finding.id);
    if let Some(Subject::Path(subject) | Subject::Command(subject) | Subject::Other(subject)) =
        &finding.subject
    {
        text.push_str(&format!("`{}`: ", one_line(subject, MAX_SUBJECT_BYTES)));
    }
    text.push_str(harmless(&finding.reason, MAX_REASON_BYTES).trim());
    if let Some(instead) = &finding.instead {
        text.push_str(&format!("\nInstead: {}", harmless(instead, MAX_INSTEAD_BYTES).trim()));
    }
    text.replace('\n', "\n  | ")
}

/// What a person does about a rule's failure.
pub(super) fn remedy(failure: &Failure, rule: &Rule, policy: &Policy) -> String {
    if rule.standing != Standing::Trusted {
        return "Retrying will not help. A person can run `hookward trust`, or `hookward trust --ignore`."
            .to_owned();
    }
    let (action, key) = match failure {
        Failure::Load(_) if rule.source.is_remote() && rule.program.is_err() => {
            ("run `hookward update --pinned`, to fetch what is pinned".to_owned(), "source".to_owned())
        }
        Failure::Exceeded(limit, _) => {
            (format!("raise `limits.{}`", limit.key()), format!("limits.{}", limit.key()))
        }
        Failure::Load(_) => {
            ("restore the rule, or set its `mode = \"off\"`,".to_owned(), "source".to_owned())
        }
        Failure::Config(_) => ("correct its `config`".to_owned(), String::new()),
        Failure::Trap(_) => {
            ("tell the rule's author, and set its `mode = \"observe\"`".to_owned(), "mode".to_owned())
        }
    };
    let place = one_line(&policy.where_to_change(rule, &key), 400);
    format!("Retrying will not help. A person can {action} in {place}.")
}

impl Fault {
    /// The kind of fault, with none of the call's text.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Payload(_) => "payload",
            Self::Policy(_) => "policy",
            Self::Panic => "panic",
            Self::SwitchedOff(_) => "switched-off",
            Self::Deadline(_) => "deadline",
        }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Payload(cause) => write!(formatter, "{}.\nWhat hookward cannot read, it cannot let pass.", one_line(cause, 600)),
            Self::Policy(cause) => write!(
                formatter,
                "the policy is not valid. {}\nRetrying will not help. A person can correct it; `hookward rules` checks it.",
                one_line(cause, 1200)
            ),
            Self::SwitchedOff(cause) => write!(
                formatter,
                "it would switch hookward off: {}.\nThe file is changed on disk, and the next session will use it. \
                 A person can undo that, or run `hookward pause` or `hookward uninstall`.",
                one_line(cause, 600)
            ),
            Self::Panic => formatter.write_str(
                "hookward itself panicked.\nThis is a bug in hookward. `hookward check` on the same call shows where.",
            ),
            Self::Deadline(time) => write!(
                formatter,
                "there was no verdict within the deadline ({}).\nIf a new rule is still being compiled, trying again soon will work.",
                humantime::format_duration(*time)
            ),
        }
    }
}
