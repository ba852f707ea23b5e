//! Tests that drive the real binary, each in a scratch home and project.

mod agents;
mod built_in_rules;
mod cache;
mod capabilities_connect;
mod capabilities_read;
mod capabilities_run;
mod capabilities_wasi;
mod check;
mod doctor;
mod events;
mod failing_rules;
mod install;
mod isolation;
mod layouts;
mod overrides;
mod payloads;
mod policy;
mod reload;
mod resources;
mod review_on_push;
mod rule_test;
mod serve;
mod state;
mod stop_checks;
mod support;
mod trust;
