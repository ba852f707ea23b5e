//! `hookward hook AGENT`: one payload in, one reply out, whatever goes wrong on the way.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::deadline;
use crate::agent::{Agent, Heading, Payload, Reply};
use crate::decision::{Answer, Decision, Fault, Guard};
use crate::event::{Event, Kind};
use crate::journal;
use crate::policy::Settings;
use crate::text::one_line;

/// An agent sends its payload at once.
const PAYLOAD_DEADLINE: Duration = Duration::from_secs(10);

pub fn run(agent: &'static Agent) -> u8 {
    let started = Instant::now();
    deadline::arm(
        PAYLOAD_DEADLINE,
        Reply::refusal("hookward blocked this call: no payload came within the deadline."),
    );
    // A panic's message may quote the payload, and some agents read standard error as the reply.
    std::panic::set_hook(Box::new(|_| {}));
    let reply = catch_unwind(|| reply(agent, started)).unwrap_or_else(|_| refusal(&Fault::Panic));
    deadline::answer(&reply)
}

fn reply(agent: &'static Agent, started: Instant) -> Reply {
    let (agent, payload) = agent.receive(Payload::read(std::io::stdin()));
    let heading = match agent.heading(&payload) {
        Ok(Some(heading)) => heading,
        Ok(None) => return agent.silence(&payload),
        Err(error) => return refusal(&Fault::Payload(format!("{error:#}"))),
    };
    let hook = Hook { agent, heading: &heading, started };
    hook.arm(&Settings::default(), false);
    let judged = catch_unwind(AssertUnwindSafe(|| hook.judge(payload)));
    let answer = judged.unwrap_or_else(|_| fail(&hook.event(), Fault::Panic));
    agent.encode(&heading, &answer)
}

struct Hook<'a> {
    agent: &'a Agent,
    heading: &'a Heading,
    started: Instant,
}

impl Hook<'_> {
    fn judge(&self, payload: Payload) -> Answer {
        let mut event = self.event();
        let decoded = self.agent.decode(payload, &mut event);
        // The process is about to exit, which frees all of this faster.
        let event = ManuallyDrop::new(Arc::new(event));
        let guard = match Guard::load(&event.context) {
            Ok(guard) => ManuallyDrop::new(guard),
            Err(error) => return fail(&event, Fault::Policy(format!("{error:#}"))),
        };
        let settings = &guard.policy().settings;
        if settings.deadline.is_some() || event.kind == Kind::Prompt {
            self.arm(settings, guard.enforces_on(event.kind));
        }
        #[cfg(debug_assertions)]
        assert!(std::env::var_os("HOOKWARD_TEST_PANIC").is_none());
        let decision = match decoded {
            Ok(()) => guard.decide(&event),
            Err(error) => guard.refuse(&event, Fault::Payload(format!("{error:#}"))),
        };
        conclude(&event, decision, guard.cache_fault())
    }

    fn event(&self) -> Event {
        self.agent.event_in_environment(self.heading)
    }

    fn arm(&self, settings: &Settings, guarded: bool) {
        let Heading { kind, repeated_stop, .. } = *self.heading;
        let time = settings.deadline(kind);
        let answer = Answer::to_fault(kind, repeated_stop, guarded, &Fault::Deadline(time));
        deadline::arm(time.saturating_sub(self.started.elapsed()), self.agent.encode(self.heading, &answer));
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

fn refusal(fault: &Fault) -> Reply {
    Reply::refusal(&Answer::to_fault(Kind::PreTool, false, true, fault).reason)
}
