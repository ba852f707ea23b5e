//! From a payload to an answer, with all that goes with it: the project's policy, failure, and the
//! journal. The hook, `serve` and programs that embed hookward all come through here.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::Result;
use serde_json::Value;

use crate::agent::{Agent, DIRECT_API, Heading, Payload};
use crate::decision::{Answer, Decision, Fault, Guard};
use crate::event::{Context, Event, Kind};
use crate::journal;
use crate::places::Places;
use crate::sandbox::Sandbox;
use crate::text::one_line;

/// Past this many projects, their policies are loaded again from the cache.
const MAX_PROJECTS: usize = 256;

/// Judges calls by the policy that holds for each, as the hook would. Make one, and share it between
/// threads. An edit to a policy holds from the next call on.
///
/// ```no_run
/// let hookward = hookward::Handler::new("hookward");
/// let answer = hookward.decide(&serde_json::json!({
///     "event": "pre_tool",
///     "cwd": "/home/dev/project",
///     "action": { "tool": "run_command", "command": "git reset --hard" },
/// }));
/// assert!(answer.verdict.stops());
/// println!("{}", answer.reason);
/// ```
pub struct Handler {
    executable: Option<PathBuf>,
    /// By project root.
    guards: RwLock<BTreeMap<String, Arc<Guard>>>,
}

impl Handler {
    /// `executable` is the `hookward` binary of the same version, by path or by its name on `PATH`.
    /// It compiles rules and supervises granted commands, in child processes.
    pub fn new(executable: impl Into<PathBuf>) -> Self {
        let executable: PathBuf = executable.into();
        let search =
            std::env::var_os("PATH").filter(|_| executable.components().count() == 1).unwrap_or_default();
        let on_path = std::env::split_paths(&search).map(|directory| directory.join(&executable));
        let found = on_path.filter(|file| file.is_absolute()).find(|file| file.is_file());
        Self {
            executable: found.or_else(|| std::path::absolute(&executable).ok()),
            guards: RwLock::default(),
        }
    }

    /// For the binary's one call, which is not worth setting up a pool of instances for.
    pub fn for_one_call() -> Self {
        Self { executable: None, guards: RwLock::default() }
    }

    /// Judges a request in the `direct-api` dialect. Whatever fails, a tool call is then denied.
    pub fn decide(&self, request: &Value) -> Answer {
        let (agent, payload) = DIRECT_API.receive(Payload::from_value(request));
        match agent.heading(&payload) {
            Ok(Some(heading)) => {
                self.answer(agent, &heading, payload, &|_, _| {}).keeping_the_result(heading.kind)
            }
            Ok(None) => Answer::default(),
            Err(error) => Answer::unheaded(&Fault::Payload(format!("{error:#}"))),
        }
    }

    /// Judges any agent's payload. `on_policy` is told once the policy is known, before any rule runs.
    pub fn answer(
        &self,
        agent: &Agent,
        heading: &Heading,
        payload: Payload,
        on_policy: &dyn Fn(&Guard, Kind),
    ) -> Answer {
        let judged = catch_unwind(AssertUnwindSafe(|| self.judge(agent, heading, payload, on_policy)));
        judged.unwrap_or_else(|_| fail(&self.event(agent, heading), Fault::Panic))
    }

    fn judge(
        &self,
        agent: &Agent,
        heading: &Heading,
        payload: Payload,
        on_policy: &dyn Fn(&Guard, Kind),
    ) -> Answer {
        let mut event = self.event(agent, heading);
        let decoded = agent.decode(payload, &mut event);
        let event = Arc::new(event);
        let guard = match self.guard(&event.context) {
            Ok(guard) => guard,
            Err(error) => return fail(&event, Fault::Policy(format!("{error:#}"))),
        };
        on_policy(&guard, event.kind);
        #[cfg(debug_assertions)]
        assert!(std::env::var_os("HOOKWARD_TEST_PANIC").is_none());
        let decision = match decoded {
            #[cfg(feature = "cli")]
            Ok(()) if matches!(event.kind, Kind::SessionStart | Kind::ConfigChange) => {
                crate::setup::reload::decide(&guard, &event)
            }
            Ok(()) => guard.decide(&event),
            Err(error) => guard.refuse(&event, Fault::Payload(format!("{error:#}"))),
        };
        let answer = conclude(&event, decision, guard.cache_fault());
        if self.executable.is_none() {
            // The process is about to exit, which frees it faster.
            std::mem::forget(event);
        }
        answer
    }

    fn event(&self, agent: &Agent, heading: &Heading) -> Event {
        let project = agent.project(heading);
        let known = self.known(&project.root).map(|guard| guard.places().clone());
        let places = known.unwrap_or_else(|| {
            let places = Places::from_environment(&project.root);
            Places { executable: self.executable.clone().unwrap_or(places.executable), ..places }
        });
        let mut event = agent.event(heading, project, places);
        event.context.skip = crate::agent::rules_to_skip();
        event
    }

    fn known(&self, root: &str) -> Option<Arc<Guard>> {
        self.guards.read().unwrap_or_else(PoisonError::into_inner).get(root).cloned()
    }

    fn guard(&self, context: &Context) -> Result<Arc<Guard>> {
        let root = &context.project.root;
        if let Some(current) = self.known(root).filter(|guard| guard.is_current()) {
            return Ok(current);
        }
        let guard = Arc::new(Guard::load_into(context, self.sandbox(&context.places))?);
        let mut guards = self.guards.write().unwrap_or_else(PoisonError::into_inner);
        if guards.len() >= MAX_PROJECTS {
            guards.pop_first();
        }
        guards.insert(root.clone(), guard.clone());
        Ok(guard)
    }

    /// Projects share their compiled rules and their pool.
    fn sandbox(&self, places: &Places) -> Arc<Sandbox> {
        let guards = self.guards.read().unwrap_or_else(PoisonError::into_inner);
        let shared =
            guards.values().find(|guard| guard.places().cache == places.cache).map(|guard| guard.sandbox());
        shared.unwrap_or_else(|| Arc::new(Sandbox::new(places).pooled(self.executable.is_some())))
    }
}

fn fail(event: &Event, fault: Fault) -> Answer {
    conclude(event, Decision::failed(event, fault), None)
}

/// Journals the decision. Trouble with the journal or the cache changes no verdict, and gets one warning.
fn conclude(event: &Event, decision: Decision, cache_fault: Option<&str>) -> Answer {
    let journal_fault = journal::record(event, &decision).err();
    let mut answer = decision.answer;
    let trouble = match (cache_fault, journal_fault) {
        (None, None) => return answer,
        (Some(cache), None) => format!("has no cache, so calls are slow: {cache}"),
        (None, Some(journal)) => format!("keeps no journal: {journal:#}"),
        (Some(cache), Some(_)) => format!("keeps no journal and has no cache, so calls are slow: {cache}"),
    };
    answer.warn(&format!("hookward still guards, but {}", one_line(&trouble, 600)));
    answer
}
