//! The [`rule!`](crate::rule) macro, and what its expansion calls.

use serde::de::DeserializeOwned;

use crate::bindings::{self, prepared};
use crate::{Event, Finding, Prepared, Verdict, config};

/// Exports a function as the crate's rule.
///
/// | form | `check` | `prepare` |
/// |---|---|---|
/// | `rule!(check)` | `fn(&Event) -> Verdict` | |
/// | `rule!(check, config = Config)` | `fn(&Event, &Config) -> Verdict` | |
/// | `rule!(check, config = Config, prepare = prepare)` | the same | `fn(&Config) -> Result<Prepared, String>` |
/// | `rule!(check, blob = prepare)` | `fn(&Event, &[u8]) -> Verdict` | `fn(&Config) -> Result<Prepared<Vec<u8>>, String>` |
///
/// `Config` implements `Deserialize` and `Default`. An empty config is `Config::default()`, with no
/// parsing. A config that does not fit, or that `prepare` refuses, is reported as a fault in the policy.
///
/// ```no_run
/// use hookward_sdk::{Event, Prepared, Trigger, Verdict};
///
/// #[derive(Default, serde::Deserialize)]
/// #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
/// struct Config {
///     banned_programs: Vec<String>,
/// }
///
/// fn prepare(config: &Config) -> Result<Prepared, String> {
///     Ok(Prepared::when([Trigger::on("programs", &config.banned_programs)]))
/// }
///
/// fn check(event: &Event, config: &Config) -> Verdict {
///     let banned = event.commands_among(&config.banned_programs);
///     banned.iter().map(|command| Verdict::deny("banned", "not used here").about(command)).collect()
/// }
///
/// hookward_sdk::rule!(check, config = Config, prepare = prepare);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! rule {
    ($check:expr $(,)?) => {
        const _: () = {
            struct HookwardRule;
            impl $crate::bindings::Guest for HookwardRule {
                fn check(event: $crate::bindings::Event, _: Vec<u8>) -> Vec<$crate::Finding> {
                    $crate::export::check(event, $check)
                }
            }
            #[cfg(target_arch = "wasm32")]
    $crate::bindings::export_rule!(HookwardRule with_types_in $crate::bindings);
            #[cfg(not(target_arch = "wasm32"))]
            let _ = <HookwardRule as $crate::bindings::Guest>::check;
        };
    };
    ($check:expr, config = $config:ty $(,)?) => {
        $crate::rule!($check, config = $config, prepare = |_| Ok($crate::Prepared::default()));
    };
    ($check:expr, config = $config:ty, prepare = $prepare:expr $(,)?) => {
        $crate::prepared_rule!(
            |event, json| $check(event, &$crate::export::checked_config::<$config>(json)),
            |json| $crate::export::prepare::<$config, ()>(json, $prepare)
                .map(|done| done.with_blob(json.into()))
        );
    };
    ($check:expr, blob = $prepare:expr $(,)?) => {
        $crate::prepared_rule!($check, |json| $crate::export::prepare(json, $prepare));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! prepared_rule {
    ($check:expr, $prepare:expr) => {
        const _: () = {
            use $crate::bindings::prepared as hookward_world;

            const HOOKWARD_CHECK: fn(&$crate::Event, &[u8]) -> $crate::Verdict = $check;
            const HOOKWARD_PREPARE: fn(&str) -> $crate::export::Answer<$crate::Prepared<Vec<u8>>> = $prepare;

            struct HookwardRule;
            impl hookward_world::Guest for HookwardRule {
                fn check(event: $crate::bindings::Event, blob: Vec<u8>) -> Vec<$crate::Finding> {
                    $crate::export::check(event, |event| HOOKWARD_CHECK(event, &blob))
                }

                fn prepare(config: String) -> $crate::export::Answer<hookward_world::Prepared> {
                    HOOKWARD_PREPARE(&config).map(Into::into)
                }
            }
            #[cfg(target_arch = "wasm32")]
    hookward_world::export_prepared_rule!(HookwardRule with_types_in $crate::bindings::prepared);
            #[cfg(not(target_arch = "wasm32"))]
            let _ = <HookwardRule as hookward_world::Guest>::check;
        };
    };
}

/// A rule's own `Result` alias must not change what the macros mean.
pub type Answer<T> = Result<T, String>;

pub fn check(event: bindings::Event, rule: impl FnOnce(&Event) -> Verdict) -> Vec<Finding> {
    print_panics();
    rule(&Event::new(event)).into_findings()
}

pub fn prepare<C: DeserializeOwned + Default, B>(
    json: &str,
    rule: impl FnOnce(&C) -> Answer<Prepared<B>>,
) -> Answer<Prepared<B>> {
    print_panics();
    rule(&config::read(json.as_bytes())?)
}

/// The config that `prepare` has already accepted.
pub fn checked_config<C: DeserializeOwned + Default>(json: &[u8]) -> C {
    config::read(json).unwrap_or_else(|error| panic!("bad config: {error}"))
}

fn print_panics() {
    std::panic::set_hook(Box::new(|panic| crate::print(&format!("{panic}\n"))));
}

impl From<Prepared<Vec<u8>>> for prepared::Prepared {
    fn from(Prepared { triggers, blob }: Prepared<Vec<u8>>) -> Self {
        Self { triggers, blob }
    }
}
