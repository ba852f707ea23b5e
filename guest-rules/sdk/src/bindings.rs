//! The contract with the host, as generated from the WIT. The crate's own types wrap these.

#![allow(missing_docs)]

wit_bindgen::generate!({
    path: "../../wit",
    world: "rule",
    pub_export_macro: true,
    export_macro_name: "export_rule",
    default_bindings_module: "hookward_sdk::bindings",
});

/// What a rule that also exports `prepare` adds.
pub mod prepared {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "prepared-rule",
        pub_export_macro: true,
        export_macro_name: "export_prepared_rule",
        default_bindings_module: "hookward_sdk::bindings::prepared",
        with: {
            "hookward:rule/console@1.0.0": crate::bindings::hookward::rule::console,
            "hookward:rule/events@1.0.0": crate::bindings::hookward::rule::events,
            "hookward:rule/verdicts@1.0.0": crate::bindings::hookward::rule::verdicts,
        },
    });
}

/// The interfaces that need a grant. A rule imports only those that it calls.
pub mod capabilities {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "capabilities",
        with: { "hookward:rule/events@1.0.0": crate::bindings::hookward::rule::events },
    });
}
