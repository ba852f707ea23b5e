//! Sends the agent back to work while the project's checks fail.

mod attempt;
mod bencode;
mod config;
mod memory;
mod nrepl;
mod output;

use hookward_sdk::{Error, Event, Verdict};

use attempt::Attempt;
use config::{Check, Config};
use memory::{Baselines, Tree, Trouble};

/// The host cuts one reason at 4,000 bytes, and all of them together at 9,000.
const ROOM_FOR_ONE: usize = 3400;
const ROOM_FOR_ALL: usize = 6400;

fn check(event: &Event, config: &Config) -> Verdict {
    let checks = config.checks();
    match event.kind().as_str() {
        "session-start" => begin(event, &checks),
        "stop" => stop(event, &checks),
        _ => Verdict::Pass,
    }
}

fn begin(event: &Event, checks: &[Check]) -> Verdict {
    if checks.is_empty() {
        return Verdict::note_person("no-checks", "the rule is on, and has nothing to check")
            .instead("grant it a command: `grant.run.tests = { shell = \"make test\" }`");
    }
    let (mut baselines, mut tree) = (Baselines::load(event), Tree::default());
    // A resumed or compacted session starts again, with whatever it has changed so far.
    if baselines.is_new || event.session_id().is_none() {
        checks.iter().for_each(|check| baselines.set(check, tree.fingerprint(check)));
        baselines.save();
    }
    Verdict::Pass
}

fn stop(event: &Event, checks: &[Check]) -> Verdict {
    let mut baselines = Baselines::load(event);
    let attempts = attempt_changed(checks, &baselines);
    let failures = attempts.iter().filter(|(.., attempt)| matches!(attempt, Attempt::Failed(..))).count();
    let room = ROOM_FOR_ONE.min(ROOM_FOR_ALL / failures.max(1));
    let is_last = !attempts.iter().any(|(check, trouble, attempt)| sends_back(check, trouble, attempt));
    // What the checks themselves wrote is no reason to run them again.
    let mut tree = Tree::default();
    let (mut verdict, has_attempts) = (Verdict::Pass, !attempts.is_empty());
    for (check, before, attempt) in attempts {
        let blocks = sends_back(check, &before, &attempt);
        let fingerprint = tree.fingerprint(check);
        let after = match &attempt {
            Attempt::Passed => {
                baselines.set(check, fingerprint);
                Trouble::default()
            }
            Attempt::Failed(..) if blocks => Trouble { retries: before.retries + 1, ..Trouble::default() },
            Attempt::Failed(..) => {
                Trouble { retries: before.retries, let_go_at: fingerprint, ..Trouble::default() }
            }
            Attempt::NotStarted(_) if blocks => {
                Trouble { asked_to_start: true, told_at: None, ..before.clone() }
            }
            Attempt::NotStarted(_) if is_same(&before.told_at, &fingerprint) => continue,
            Attempt::NotStarted(_) => Trouble { told_at: fingerprint, ..before.clone() },
        };
        let is_counted = after == before || after.save(check);
        let blocks = blocks && (is_counted || !event.is_repeated_stop());
        let finding = match attempt {
            Attempt::Passed => continue,
            Attempt::Failed(how, output) => failed(check, blocks, after.retries, &how, &output.end(room)),
            Attempt::NotStarted(error) => not_started(blocks, &error),
        };
        verdict += finding.about(check.name.as_str());
    }
    if has_attempts {
        baselines.save();
    }
    if is_last {
        checks.iter().for_each(renew_retries);
    }
    verdict
}

/// Spent retries come back only once the agent has stopped, or two failing checks would take turns.
fn renew_retries(check: &Check) {
    let trouble = Trouble::load(check);
    if trouble.retries > 0 {
        Trouble { retries: 0, ..trouble }.save(check);
    }
}

/// Runs, in order, each check whose files have changed since it was last settled.
fn attempt_changed<'a>(checks: &'a [Check], baselines: &Baselines) -> Vec<(&'a Check, Trouble, Attempt)> {
    let (mut tree, mut attempts) = (Tree::default(), Vec::new());
    for check in checks {
        let (fingerprint, trouble) = (tree.fingerprint(check), Trouble::load(check));
        let is_sound = fingerprint.as_ref().is_some_and(|fingerprint| baselines.holds(check, fingerprint));
        if !is_sound && !is_same(&trouble.let_go_at, &fingerprint) {
            attempts.push((check, trouble, Attempt::of(check)));
            tree = Tree::default();
        }
    }
    attempts
}

fn is_same(then: &Option<String>, now: &Option<String>) -> bool {
    now.is_some() && then == now
}

fn sends_back(check: &Check, trouble: &Trouble, attempt: &Attempt) -> bool {
    check.required
        && match attempt {
            Attempt::Passed => false,
            Attempt::Failed(..) => trouble.retries < check.max_retries,
            Attempt::NotStarted(error) => !trouble.asked_to_start && error.kind != "untrusted",
        }
}

fn failed(check: &Check, blocks: bool, retries: u32, how: &str, output: &str) -> Verdict {
    if blocks {
        let reason = format!("this check {how} (retry {retries} of {}).{output}", check.max_retries);
        Verdict::deny("failed", reason).instead("fix the cause, and then finish. The check will run again")
    } else if check.required {
        Verdict::note_person(
            "gave-up",
            format!("this check still {how}, and holds the agent no longer.{output}"),
        )
    } else {
        Verdict::note_person("optional-failed", format!("this optional check {how}.{output}"))
    }
}

fn not_started(blocks: bool, error: &Error) -> Verdict {
    let (id, cause, remedy) = match error.kind.as_str() {
        "unavailable" => (
            "no-server",
            ", since there is no nREPL server",
            "start the project's nREPL server in the background, or ask the user to, and then finish",
        ),
        _ => ("cannot-run", "", "tell the user, who can correct the policy"),
    };
    let reason = format!("this check did not run{cause}: {}", error.message);
    if blocks { Verdict::deny(id, reason).instead(remedy) } else { Verdict::note_person(id, reason) }
}

hookward_sdk::rule!(check, config = Config, prepare = Config::prepare);
