//! What a rule answers.

use std::ops::AddAssign;

use crate::bindings::hookward::rule::verdicts::Verdict as Strength;
pub use crate::bindings::hookward::rule::verdicts::{Finding, Subject};
use crate::{Command, File};

/// No objection, or any number of findings.
///
/// Return every finding, not just the first: a policy's `except` may remove some, and the strictest
/// of the rest wins. Gather them with `+=`, `extend` or `collect`. Each `id` is one that the
/// manifest lists.
///
/// ```
/// # use hookward_sdk::Verdict;
/// let mut verdict = Verdict::Pass;
/// verdict += Verdict::ask("friday", "it is Friday").instead("deploy on Monday");
/// verdict.extend([Verdict::Pass, Verdict::note_model("slow", "this takes an hour")]);
/// assert_eq!(verdict.into_findings().len(), 2);
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub enum Verdict {
    /// No objection.
    #[default]
    Pass,
    /// The objections.
    Findings(Vec<Finding>),
}

impl Verdict {
    /// Stops the call. On a stop event, sends the agent back to work.
    pub fn deny(id: &str, reason: impl Into<String>) -> Self {
        Self::one(Strength::Deny, id, reason.into())
    }

    /// Holds the call for a person. Where the agent cannot ask, this denies.
    pub fn ask(id: &str, reason: impl Into<String>) -> Self {
        Self::one(Strength::Ask, id, reason.into())
    }

    /// Lets the call through, and tells the model.
    pub fn note_model(id: &str, note: impl Into<String>) -> Self {
        Self::one(Strength::NoteModel, id, note.into())
    }

    /// Lets the call through, and tells the person.
    pub fn note_person(id: &str, note: impl Into<String>) -> Self {
        Self::one(Strength::NotePerson, id, note.into())
    }

    fn one(verdict: Strength, id: &str, reason: String) -> Self {
        Self::Findings(vec![Finding { id: id.to_owned(), verdict, subject: None, reason, instead: None }])
    }

    /// Offers a safer way, in each finding that has none yet.
    pub fn instead(mut self, safer_way: impl AsRef<str>) -> Self {
        for finding in self.findings_mut() {
            finding.instead.get_or_insert_with(|| safer_way.as_ref().to_owned());
        }
        self
    }

    /// Names the `&Command`, `&File` or `&str` that a policy's `except` is matched against, in each
    /// finding that has no subject yet. On a pass this costs nothing.
    pub fn about(mut self, subject: impl Into<Subject> + Copy) -> Self {
        for finding in self.findings_mut() {
            finding.subject.get_or_insert_with(|| subject.into());
        }
        self
    }

    /// The findings, in the order in which they were added.
    pub fn into_findings(self) -> Vec<Finding> {
        match self {
            Self::Pass => Vec::new(),
            Self::Findings(findings) => findings,
        }
    }

    fn findings_mut(&mut self) -> &mut [Finding] {
        match self {
            Self::Pass => &mut [],
            Self::Findings(findings) => findings,
        }
    }
}

impl AddAssign for Verdict {
    fn add_assign(&mut self, other: Self) {
        match self {
            Self::Pass => *self = other,
            Self::Findings(findings) => findings.append(&mut other.into_findings()),
        }
    }
}

impl Extend<Verdict> for Verdict {
    fn extend<I: IntoIterator<Item = Verdict>>(&mut self, verdicts: I) {
        for verdict in verdicts {
            *self += verdict;
        }
    }
}

impl FromIterator<Verdict> for Verdict {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        let mut all = Self::Pass;
        all.extend(verdicts);
        all
    }
}

impl From<&Command> for Subject {
    fn from(command: &Command) -> Self {
        Self::Command(command.line())
    }
}

impl From<&File> for Subject {
    fn from(file: &File) -> Self {
        Self::Path(file.path())
    }
}

impl From<&str> for Subject {
    fn from(name: &str) -> Self {
        Self::Other(name.to_owned())
    }
}
