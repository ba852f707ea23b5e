//! Asks git what a push has changed, through the `git-*` grants.

use hookward_sdk::run;

use crate::push::Push;

/// A command's whole output, or what went wrong.
fn ask(command: &str, parameters: &[(&str, &str)]) -> Result<String, String> {
    let request =
        parameters.iter().fold(run::command(command), |request, (name, value)| request.with(name, value));
    let outcome = request.run().map_err(|error| error.message)?;
    if outcome.is_truncated() {
        Err(format!("`{command}` wrote more than its `max-output`"))
    } else if outcome.timed_out() {
        Err(format!("`{command}` ran out of time"))
    } else if outcome.succeeded() {
        Ok(outcome.stdout_text().trim_end_matches('\n').to_owned())
    } else {
        Err(format!("`{command}` failed: {}", outcome.stderr_text().lines().next().unwrap_or_default()))
    }
}

impl Push {
    /// The hash of what was pushed, if it is in the project's repository.
    pub fn commit(&self) -> Result<String, String> {
        let repository = |directory| ask("git-repository", &[("directory", directory)]);
        if repository(".")? != repository(&self.directory)? {
            return Err(format!("{} is in another repository", self.directory));
        }
        self.about("git-commit", self.source())
    }

    /// Where the commit leaves the branch that it is to be merged into.
    pub fn merge_base(&self, commit: &str, configured: Option<&str>) -> Result<String, String> {
        let remote = &self.remote;
        let candidates = match Some(self.base.as_str()).filter(|base| !base.is_empty()).or(configured) {
            Some(base) => vec![format!("{remote}/{base}"), format!("origin/{base}"), base.to_owned()],
            None => [remote, "origin"]
                .iter()
                .flat_map(|remote| ["HEAD", "main", "master"].map(|branch| format!("{remote}/{branch}")))
                .chain(["main", "master"].map(str::to_owned))
                .collect(),
        };
        let mut base = candidates
            .iter()
            .find_map(|candidate| self.about("git-name", candidate).ok())
            .ok_or("there is no merge base, since no base branch was found; `config.base` names it")?;
        // A push to the base itself has already moved it.
        if base == format!("{remote}/{}", self.destination()) {
            base += "@{1}";
        }
        ask("git-merge-base", &[("base", &base), ("commit", commit)])
            .map_err(|_| format!("there is no merge base with {base}"))
    }

    fn source(&self) -> &str {
        self.refspec.split_once(':').map_or(&self.refspec, |(source, _)| source)
    }

    fn destination(&self) -> String {
        match self.refspec.split_once(':') {
            Some((_, branch)) => branch.trim_start_matches("refs/heads/").to_owned(),
            None => self.about("git-name", self.source()).unwrap_or_default(),
        }
    }

    fn about(&self, command: &str, revision: &str) -> Result<String, String> {
        ask(command, &[("directory", &self.directory), ("revision", revision)])
    }
}

/// The files that were added or changed, relative to the project's root.
pub fn changes(base: &str, commit: &str) -> Result<Vec<String>, String> {
    let names = ask("git-changes", &[("base", base), ("commit", commit)])?;
    Ok(names.split_terminator('\0').map(str::to_owned).collect())
}
