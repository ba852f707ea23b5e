//! Runs one check.

use hookward_sdk::{Error, connect, run};

use crate::config::{Action, Check};
use crate::nrepl;
use crate::output::Output;

pub enum Attempt {
    Passed,
    /// How it failed, and what it wrote.
    Failed(String, Output),
    NotStarted(Error),
}

impl Attempt {
    pub fn of(check: &Check) -> Self {
        let attempt = match &check.action {
            Action::Command(name) => run::command(name).run().map(|outcome| Self::of_command(&outcome)),
            Action::Eval { connection, code } => {
                connect::open(connection).map(|repl| nrepl::eval(&repl, code))
            }
        };
        attempt.unwrap_or_else(|error| match error.is_refused() || error.is_unavailable() {
            true => Self::NotStarted(error),
            // The agent may well have removed the script or the directory.
            false => Self::Failed(format!("could not run ({})", error.message), Output::default()),
        })
    }

    fn of_command(outcome: &run::Outcome) -> Self {
        let how = match outcome.exit_code() {
            Some(0) => return Self::Passed,
            Some(code) => format!("failed with exit code {code}"),
            None if outcome.is_detached() => {
                let message = "its grant is `detached`, so its result cannot be known".to_owned();
                return Self::NotStarted(Error { kind: "refused".to_owned(), message });
            }
            None if outcome.timed_out() => "ran out of time".to_owned(),
            None => "was killed".to_owned(),
        };
        Self::Failed(how, Output { stdout: outcome.stdout(), stderr: outcome.stderr() })
    }
}
