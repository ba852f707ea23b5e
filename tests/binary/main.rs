//! Tests that drive the real binary, each in a scratch home and project.

mod agents;
mod built_in_rules;
mod cache;
mod check;
mod events;
mod failing_rules;
mod layouts;
mod overrides;
mod payloads;
mod policy;
mod rule_test;
mod support;
mod trust;
