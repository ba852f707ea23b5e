//! What each kind of protected file is called, and the safer way to offer.

use hookward_sdk::Verdict;

#[derive(Clone, Copy)]
pub struct Hazard {
    pub id: &'static str,
    denies: bool,
    /// Completes "a path that".
    what: &'static str,
    instead: &'static str,
}

const SHOW_IT: &str = "show the person the change, and let them make it";

const fn ask(id: &'static str, what: &'static str, instead: &'static str) -> Hazard {
    Hazard { id, denies: false, what, instead }
}

pub const SYSTEM: Hazard =
    ask("system-file", "belongs to the system", "keep the file in the project or a temp directory");
pub const ACCOUNTS: Hazard = ask("system-file", "decides who may use this machine", SHOW_IT).denying();
pub const SSH: Hazard = ask(
    "ssh",
    "is part of the SSH set-up",
    "keep a separate file, and name it with ssh's `-i`, `-F` or `-o`",
);
pub const SSH_ACCESS: Hazard = ask("ssh", "decides who may log in", SHOW_IT).denying();
pub const STARTUP: Hazard = ask(
    "shell-startup",
    "runs in every new shell or login",
    "set the variable for the one command, or show the person the line to add",
);
pub const GIT_HOOKS: Hazard = ask(
    "git-hooks",
    "decides what git runs by itself",
    "keep the script in the project, for a person to install",
);
pub const GIT_CONFIG: Hazard = ask(
    "git-config",
    "can make git run any program",
    "use `git config` for plain settings, and `git -c KEY=VALUE` for one command",
);
pub const AGENT: Hazard = ask("agent-settings", "sets what an agent may do", SHOW_IT).denying();
pub const HOOKWARD: Hazard = ask("hookward-files", "is hookward's own", SHOW_IT).denying();
pub const PROJECT_POLICY: Hazard = ask("project-policy", "is part of a project's hookward policy", SHOW_IT);
pub const CONFIGURED: Hazard = ask("configured-path", "the policy protects", SHOW_IT).denying();

impl Hazard {
    const fn denying(self) -> Self {
        Self { denies: true, ..self }
    }

    pub const fn asking(self) -> Self {
        Self { denies: false, ..self }
    }

    /// For a directory that has such a file in it.
    pub const fn held(self) -> Self {
        Self { what: "holds protected settings or files", ..self.asking() }
    }

    pub fn finding(self, verb: &str, object: &str, elsewhere: &str) -> Verdict {
        let reason = [verb, " ", object, " that ", self.what, elsewhere].concat();
        if self.denies { Verdict::deny(self.id, reason) } else { Verdict::ask(self.id, reason) }
            .instead(self.instead)
    }
}
