//! How a request for a capability fails.

pub use crate::bindings::capabilities::hookward::rule::errors::Error;

impl Error {
    /// Whether the policy, the project's trust or a quota stands in the way.
    pub fn is_refused(&self) -> bool {
        matches!(self.kind.as_str(), "refused" | "untrusted" | "limit")
    }

    /// Whether the file or program does not exist.
    pub fn is_not_found(&self) -> bool {
        self.kind == "not-found"
    }

    /// Whether the answer cannot be known before the call runs.
    pub fn is_unknown(&self) -> bool {
        self.kind == "unknown"
    }

    /// Whether there is no port file, or nothing listens on the port.
    pub fn is_unavailable(&self) -> bool {
        self.kind == "unavailable"
    }

    pub(crate) fn new(kind: &str, message: &str) -> Self {
        Self { kind: kind.to_owned(), message: message.to_owned() }
    }
}
