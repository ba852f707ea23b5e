//! The policy's commands, with a `run` grant.
//!
//! ```no_run
//! let outcome = hookward_sdk::run::command("npm-view").with("package", "left-pad").run()?;
//! let latest = outcome.succeeded().then(|| outcome.stdout_text());
//! # Ok::<(), hookward_sdk::Error>(())
//! ```

use crate::Error;
use crate::bindings::capabilities::hookward::rule::run as raw;
pub use raw::{Outcome, names};

/// A granted command that is about to be run.
#[derive(Debug, Default)]
#[must_use]
pub struct Request<'a> {
    name: &'a str,
    parameters: Vec<(String, String)>,
    stdin: &'a [u8],
    label: &'a str,
}

/// The command that the policy grants under this name.
pub fn command(name: &str) -> Request<'_> {
    Request { name, ..Request::default() }
}

/// Starts `hookward invoke` on this rule with these arguments, and does not wait.
pub fn detach(arguments: &[impl AsRef<str>]) -> Result<(), Error> {
    raw::detach(&crate::read::owned(arguments))
}

impl<'a> Request<'a> {
    /// Gives `{name}` its value, or `{name...}` one more.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.parameters.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Gives `{name...}` these values.
    pub fn with_all(self, name: &str, values: &[impl AsRef<str>]) -> Self {
        values.iter().fold(self, |request, value| request.with(name, value.as_ref()))
    }

    /// Its standard input, which is otherwise empty.
    pub fn stdin(self, stdin: &'a [u8]) -> Self {
        Self { stdin, ..self }
    }

    /// What the name of its output file begins with, in place of the command's name.
    pub fn label(self, label: &'a str) -> Self {
        Self { label, ..self }
    }

    /// Runs it, and waits unless its grant is `detached`.
    pub fn run(self) -> Result<Outcome, Error> {
        raw::command(self.name, &self.parameters, self.stdin, self.label)
    }
}

impl Outcome {
    /// Whether it exited with 0.
    pub fn succeeded(&self) -> bool {
        self.exit_code() == Some(0)
    }

    /// The end of its standard output, as text.
    pub fn stdout_text(&self) -> String {
        String::from_utf8_lossy(&self.stdout()).into_owned()
    }

    /// The end of its standard error, as text.
    pub fn stderr_text(&self) -> String {
        String::from_utf8_lossy(&self.stderr()).into_owned()
    }
}
