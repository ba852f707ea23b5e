//! What a rule works out once from its config: when it is needed, and data for every check.

use crate::bindings::prepared::hookward::rule::preparation::Condition;

/// What a rule's `prepare` function returns. The host caches it for each config. The default leaves
/// the manifest's triggers as they are. See [`rule!`](crate::rule) for an example.
#[derive(Default)]
pub struct Prepared<Blob = ()> {
    pub(crate) triggers: Option<Vec<Vec<Condition>>>,
    pub(crate) blob: Blob,
}

impl Prepared {
    /// Loads the rule only when one of these triggers holds, as well as one of the manifest's.
    pub fn when(triggers: impl IntoIterator<Item = Trigger>) -> Self {
        Self { triggers: Some(triggers.into_iter().map(|trigger| trigger.0).collect()), blob: () }
    }

    /// Hands `blob` to every check in place of the config, for `rule!(check, blob = prepare)`.
    pub fn with_blob(self, blob: Vec<u8>) -> Prepared<Vec<u8>> {
        Prepared { triggers: self.triggers, blob }
    }
}

/// Conditions that must all hold, named as in the manifest: `events`, `tools`, `programs`, `words`,
/// `access`, `paths`, `traits` and `calls`. Each holds if any of its values does.
pub struct Trigger(Vec<Condition>);

impl Trigger {
    /// A trigger with one condition.
    pub fn on(condition: &str, values: &[impl AsRef<str>]) -> Self {
        Self(Vec::new()).and(condition, values)
    }

    /// Adds a condition.
    #[must_use]
    pub fn and(mut self, condition: &str, values: &[impl AsRef<str>]) -> Self {
        let values = values.iter().map(|value| value.as_ref().to_owned()).collect();
        self.0.push(Condition { name: condition.to_owned(), values });
        self
    }
}
