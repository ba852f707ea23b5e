//! Look-ups through each ecosystem's own client. Only a clear answer counts as "does not exist".

use std::collections::BTreeMap;

use hookward_sdk::Event;
use hookward_sdk::run::{self, Outcome};
use serde_json::Value;

use crate::dependency::{Dependency, Ecosystem, Wanted};
use crate::ledger::Ledger;
use crate::version::{self, canonical, without_v};

const CACHE_LIFETIME: u64 = 15 * 60_000;
/// How much of the clients' output one call reads, which bounds its fuel.
const MOST_OUTPUT_BYTES: usize = 640 << 10;
const GO_ABSENT: [&str; 4] = ["404 Not Found", "410 Gone", "no matching versions", "unknown revision"];

/// What the registry says of a dependency.
pub enum Standing {
    /// There is no grant, the look-up failed, or there were too many.
    Unknown,
    NoPackage,
    NoVersion {
        latest: String,
    },
    Latest(String),
    NotLatest {
        latest: String,
    },
}

/// `None` if the look-up failed, and empty if there is no such thing. Otherwise a version.
type Answer = Option<String>;
const ABSENT: Answer = Some(String::new());

pub struct Registry {
    granted: Vec<String>,
    ledger: Ledger,
    cached: BTreeMap<String, String>,
    learned: BTreeMap<String, String>,
    /// The versions of the package that a client listed last.
    listed: Option<(String, Vec<String>)>,
    runs_left: usize,
    output_bytes: usize,
    /// Whether a look-up was left out, for their number or after a timeout.
    pub gave_up: bool,
}

impl Registry {
    pub fn new(event: &Event, most_runs: usize) -> Self {
        let ledger = Ledger { name: "look-ups", now: event.time(), lifetime: CACHE_LIFETIME };
        let granted = run::names();
        let cached = if granted.is_empty() { BTreeMap::new() } else { ledger.load().unwrap_or_default() };
        Self {
            granted,
            ledger,
            cached,
            learned: BTreeMap::new(),
            listed: None,
            runs_left: most_runs,
            output_bytes: 0,
            gave_up: false,
        }
    }

    pub fn is_granted(&self) -> bool {
        !self.granted.is_empty()
    }

    /// Keeps the new answers for later calls. Failing that, they are asked for again.
    pub fn remember(&self) {
        let _ = self.ledger.add(&self.learned);
    }

    pub fn latest(&mut self, dependency: &Dependency) -> Standing {
        let Some(latest) = self.answer(dependency, None) else { return Standing::Unknown };
        match &dependency.wanted {
            _ if latest.is_empty() => Standing::NoPackage,
            Wanted::Version(wanted) if canonical(wanted) != canonical(&latest) => {
                Standing::NotLatest { latest }
            }
            Wanted::Other(_) => Standing::NotLatest { latest },
            _ => Standing::Latest(latest),
        }
    }

    /// Like [`Self::latest`], and asks whether a version that is not the latest exists.
    pub fn standing(&mut self, dependency: &Dependency) -> Standing {
        match (self.latest(dependency), &dependency.wanted) {
            (Standing::NotLatest { latest }, Wanted::Version(wanted))
                if !version::provides(&latest, wanted) && self.answer(dependency, Some(wanted)) == ABSENT =>
            {
                Standing::NoVersion { latest }
            }
            (standing, _) => standing,
        }
    }

    /// The latest version, or one that provides `wanted`.
    fn answer(&mut self, dependency: &Dependency, wanted: Option<&str>) -> Answer {
        let (ecosystem, name) = (dependency.ecosystem, dependency.name.as_str());
        let is_url = dependency.wanted.text().contains([':', '/']);
        if dependency.own_registry || is_url || !self.granted.iter().any(|it| it == ecosystem.name()) {
            return None;
        }
        let question = [ecosystem.name(), name, wanted.unwrap_or("latest")].join(" ");
        if let Some(answer) = self.learned.get(&question).or(self.cached.get(&question)) {
            return Some(answer.clone());
        }
        let answer = match ecosystem {
            Ecosystem::Npm => self.npm(name, wanted),
            Ecosystem::Pypi => self.pypi(name, wanted),
            Ecosystem::Cargo => self.cargo(&dependency.spelled, wanted),
            Ecosystem::Nuget => self.nuget(name, wanted),
            Ecosystem::Go => self.go(name, wanted),
        };
        let answer = answer
            .filter(|answer| answer.is_empty() || (version::is_version(answer) && answer.len() < 100))?;
        self.learned.insert(question, answer.clone());
        Some(answer)
    }

    fn run(&mut self, request: run::Request) -> Option<Outcome> {
        self.gave_up |= self.runs_left == 0;
        self.runs_left = self.runs_left.checked_sub(1)?;
        let outcome = request.run().ok()?;
        self.output_bytes += outcome.stdout().len();
        if self.output_bytes > MOST_OUTPUT_BYTES {
            self.runs_left = 0;
        }
        // The host also ends a command just before the event's deadline, so none may follow.
        if outcome.timed_out() {
            self.runs_left = 0;
            return None;
        }
        Some(outcome)
    }

    fn npm(&mut self, name: &str, wanted: Option<&str>) -> Answer {
        let version = wanted.map_or("latest", without_v);
        let outcome = self.run(run::command("npm").with("package", name).with("version", version))?;
        let output = outcome.stdout_text();
        if !outcome.succeeded() {
            return ABSENT.filter(|_| output.contains("E404") || outcome.stderr_text().contains("E404"));
        }
        match output.split(['"', '[', ']', ',', ' ', '\r', '\n']).rfind(|word| !word.is_empty()) {
            Some(version) => Some(version.to_owned()),
            // Older clients say nothing of a version that does not exist.
            None => wanted.and(ABSENT),
        }
    }

    fn cargo(&mut self, name: &str, wanted: Option<&str>) -> Answer {
        let spec = wanted.map_or_else(|| name.to_owned(), |version| format!("{name}@{}", without_v(version)));
        let outcome = self.run(run::command("cargo").with("crate", &spec))?;
        if !outcome.succeeded() {
            return ABSENT.filter(|_| outcome.stderr_text().contains(&format!("could not find `{name}")));
        }
        let output = outcome.stdout_text();
        let line = output.lines().filter_map(|line| line.strip_prefix("version: ")).next_back()?;
        let version = line.split_once("(latest ").map_or(line, |(_, latest)| latest);
        version.split([' ', ')']).next().map(str::to_owned)
    }

    /// `go get` takes a package, whose module may be any start of its path.
    fn go(&mut self, mut path: &str, wanted: Option<&str>) -> Answer {
        let query = wanted.map_or_else(|| "latest".to_owned(), |version| format!("v{}", without_v(version)));
        loop {
            let outcome = self.run(run::command("go").with("package", path).with("version", &query))?;
            if outcome.succeeded() {
                return outcome.stdout_text().split_ascii_whitespace().nth(1).map(str::to_owned);
            }
            let errors = outcome.stderr_text();
            GO_ABSENT.iter().find(|sign| errors.contains(**sign))?;
            match path.rsplit_once('/') {
                Some((parent, last)) if parent.contains('/') && !version::is_version(last) => path = parent,
                _ => return ABSENT,
            }
        }
    }

    fn pypi(&mut self, name: &str, wanted: Option<&str>) -> Answer {
        let found = self.among_listed("pypi", name, wanted, |outcome| {
            if !outcome.succeeded() {
                return outcome.stderr_text().contains("No matching distribution").then(Vec::new);
            }
            let output = outcome.stdout_text();
            let list = output.lines().find_map(|line| line.strip_prefix("Available versions:"))?;
            Some(list.split(',').map(|version| version.trim_ascii().to_owned()).collect())
        });
        if found != ABSENT {
            return found;
        }
        let outcome = self.run(run::command("pypi-log").with("package", name))?;
        if outcome.is_truncated() {
            return None;
        }
        let doubts = |line: &str| match line.trim_ascii_start() {
            line if line.starts_with("Could not fetch URL") => !line.contains(" 404 "),
            line if line.starts_with("WARNING") => line.contains("is ignored") || line.contains("Retrying"),
            line if line.contains("link: not a file") || line.contains("link: wrong project name") => false,
            // A release with no file for this machine, or a yanked one, is in the log but not in the list.
            line if line.starts_with("Skipping link") || line.starts_with("Link requires") => {
                wanted.is_none_or(|version| line.contains(&["-", version].concat()))
            }
            line if line.starts_with("Found link") => {
                wanted.is_none_or(|version| line.rsplit(' ').next() == Some(version))
            }
            line => line.starts_with("Ignoring indexes"),
        };
        ABSENT.filter(|_| {
            ![outcome.stdout_text(), outcome.stderr_text()].iter().any(|log| log.lines().any(doubts))
        })
    }

    fn nuget(&mut self, name: &str, wanted: Option<&str>) -> Answer {
        self.among_listed("nuget", name, wanted, |outcome| {
            let reply: Value = serde_json::from_str(&outcome.stdout_text()).ok()?;
            let sources = reply["searchResult"].as_array().filter(|sources| !sources.is_empty())?;
            let has_problems = |part: &Value| part["problems"].as_array().is_some_and(|all| !all.is_empty());
            if !outcome.succeeded() || has_problems(&reply) || sources.iter().any(has_problems) {
                return None;
            }
            let packages = sources.iter().filter_map(|source| source["packages"].as_array()).flatten();
            let version = |package: &Value| {
                package["version"].as_str().or(package["latestVersion"].as_str()).map(str::to_owned)
            };
            packages.map(version).collect()
        })
    }

    /// Answers from a client that lists every version.
    fn among_listed(
        &mut self,
        command: &str,
        name: &str,
        wanted: Option<&str>,
        read: fn(&Outcome) -> Option<Vec<String>>,
    ) -> Answer {
        let package = [command, name].join(" ");
        if self.listed.as_ref().is_none_or(|(listed, _)| *listed != package) {
            self.listed = Some((package, read(&self.run(run::command(command).with("package", name))?)?));
        }
        let mut versions = self.listed.as_ref()?.1.iter();
        let found = match wanted {
            Some(wanted) => versions.find(|released| version::provides(released, wanted)),
            // Of equals, the first listed: pip puts a post-release before its release.
            None => versions.rev().max_by_key(|it| (!version::is_prerelease(it), version::numbers(it))),
        };
        Some(found.cloned().unwrap_or_default())
    }
}
