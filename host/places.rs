//! Where hookward's own files are on this machine.

use std::path::{Path, PathBuf};

use crate::event::path;

const SYSTEM_POLICY: &str = "/etc/hookward/policy.toml";

/// The directories that hookward reads and writes. Those that hang on a home are `None` without one.
#[derive(Debug, Clone)]
pub struct Places {
    pub home: Option<String>,
    pub system_policy: PathBuf,
    pub config: Option<PathBuf>,
    /// A file that is tried in place of the user's policy.
    pub user_policy_file: Option<PathBuf>,
    pub cache: Option<PathBuf>,
    pub state: Option<PathBuf>,
    /// The first is where `mktemp` leads.
    pub temp: Vec<String>,
    /// The `hookward` binary, which compiles rules in a child process.
    pub executable: PathBuf,
}

impl Places {
    /// The usual places under `home`, whatever the environment says.
    pub fn under(home: Option<String>) -> Self {
        let directory = |usual: &str| home.as_ref().map(|home| Path::new(home).join(usual));
        let mut temp = vec!["/tmp".to_owned(), "/var/tmp".to_owned()];
        if cfg!(target_os = "macos") {
            temp.extend(["/private/tmp".to_owned(), "/private/var/tmp".to_owned()]);
        } else {
            temp.push("/dev/shm".to_owned());
        }
        Self {
            system_policy: SYSTEM_POLICY.into(),
            config: directory(".config/hookward"),
            user_policy_file: None,
            cache: directory(".cache/hookward"),
            state: directory(".local/state/hookward"),
            temp,
            executable: std::env::current_exe().unwrap_or_else(|_| "hookward".into()),
            home,
        }
    }

    /// The places that the environment names, for work in `project_root`.
    pub fn from_environment(project_root: &str) -> Self {
        let mut places = Self::under(directory_variable("HOME"));
        let holds_home =
            |directory: &str| places.home.as_ref().is_some_and(|home| path::is_within(home, directory));
        // A repository's settings can set a hook's environment, and must not stand in for the user's files.
        let in_repository = |directory: &String| {
            ["/proc", "/dev/fd"].iter().any(|links| path::is_within(directory, links))
                || path::is_within(directory, project_root) && !holds_home(project_root)
        };
        for (variable, place) in [
            ("XDG_CONFIG_HOME", &mut places.config),
            ("XDG_CACHE_HOME", &mut places.cache),
            ("XDG_STATE_HOME", &mut places.state),
        ] {
            if let Some(directory) = directory_variable(variable).filter(|named| !in_repository(named)) {
                *place = Some(Path::new(&directory).join("hookward"));
            }
        }
        if let Some(temp) = directory_variable("TMPDIR").filter(|temp| temp != "/" && !holds_home(temp)) {
            places.temp.insert(0, temp);
        }
        // Tests cannot write to /etc. A release must not let the environment shed the system layer.
        #[cfg(debug_assertions)]
        if let Some(file) = std::env::var_os("HOOKWARD_TEST_SYSTEM_POLICY") {
            places.system_policy = file.into();
        }
        places
    }

    pub fn user_policy(&self) -> Option<PathBuf> {
        self.user_policy_file
            .clone()
            .or_else(|| self.config.as_ref().map(|config| config.join("policy.toml")))
    }

    /// Where what belongs to one session is kept until it ends.
    pub fn session_directory(&self, session: Option<&str>) -> Option<PathBuf> {
        Some(self.state.as_ref()?.join("sessions").join(file_name_for(session.unwrap_or_default())))
    }

    /// Everything that an agent must not change.
    pub fn own_paths(&self) -> Vec<String> {
        let directories =
            [&self.config, &self.cache, &self.state].into_iter().flatten().map(PathBuf::as_path);
        let all = directories.chain(self.system_policy.parent()).chain([self.executable.as_path()]);
        all.map(|own| own.to_string_lossy().into_owned()).collect()
    }
}

/// A file name that stands for any text, and that no other text can be made to share.
pub fn file_name_for(text: &str) -> String {
    crate::rule::Digest::of(text.as_bytes()).to_string()[..32].to_owned()
}

fn directory_variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| value.starts_with('/')).map(|value| path::resolve(&value))
}
