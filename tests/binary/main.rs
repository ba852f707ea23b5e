//! Tests that drive the real binary, each in a scratch home and project.

mod built_in_rules;
mod cache;
mod capabilities_connect;
mod capabilities_read;
mod capabilities_run;
mod capabilities_wasi;
mod check;
mod dependency_versions;
mod events;
mod failing_rules;
mod isolation;
mod layouts;
mod overrides;
mod patterns;
mod payloads;
mod policy;
mod resources;
mod review_on_push;
mod rule_test;
mod state;
mod stop_checks;
mod support;
mod trust;
